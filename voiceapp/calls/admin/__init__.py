from voiceapp.calls.admin import accounts, agents, documents, tools  # noqa: F401
