"""Exporting and erasing one customer's orders."""
