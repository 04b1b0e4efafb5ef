"""What callers are told about orders, in the active language."""
