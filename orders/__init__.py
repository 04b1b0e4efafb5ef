"""Orders, where they come from, who may hear them, and the tools that read them out."""
