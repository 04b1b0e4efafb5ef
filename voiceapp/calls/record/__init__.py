"""What a call leaves behind: its timeline, its audio and its metrics."""
