"""What to say and which tool to call next, by rules."""
