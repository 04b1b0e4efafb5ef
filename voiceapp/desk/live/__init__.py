"""Calls in progress, as operators see, hear and take them."""
