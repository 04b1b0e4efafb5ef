"""How the caller's audio travels."""
