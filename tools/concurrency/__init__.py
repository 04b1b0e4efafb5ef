"""Sharing threads, event loops and work between tools and between processes."""
