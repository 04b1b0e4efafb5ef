"""Getting an agent ready for calls: its profile, tools, fixed phrases and their clips."""
