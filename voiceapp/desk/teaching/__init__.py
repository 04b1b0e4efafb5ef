"""Teaching the agent: the turns that went wrong, and trying a lesson before it takes effect."""
