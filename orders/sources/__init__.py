"""Orders that a shop's system pushes to us."""
