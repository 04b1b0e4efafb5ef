"""A call while it lasts: its session, its provider, and its handover to staff."""
