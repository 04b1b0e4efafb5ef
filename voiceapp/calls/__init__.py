"""Agents and their calls: the session that runs one, and the record that it leaves."""
