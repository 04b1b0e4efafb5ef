"""From the caller's audio to their turns, as text."""
