"""Writing, merging and reading orders."""
