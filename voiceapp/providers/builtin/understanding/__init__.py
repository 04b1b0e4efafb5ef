"""From a caller's words to the tools and values that they mean."""
