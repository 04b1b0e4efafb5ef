"""Calls made from the terminal, by the `call` and `rehearse` commands."""
