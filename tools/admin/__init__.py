"""The admin of tools and documents. `voiceapp.calls.admin` adds agents to it, and registers it."""
