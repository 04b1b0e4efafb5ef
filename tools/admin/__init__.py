"""Registers the documents' admin. `voiceapp.calls.admin` registers the tools', with agents."""

from tools.admin import documents  # noqa: F401
