"""What callers leave for staff, and sending it to the shop."""
