"""Signed webhooks: orders in from a shop, and requests out to it."""
