"""What the built-in engine says and does next, given the conversation so far. No audio."""
