"""Whole calls, made by a simulated caller and judged by their end state."""
