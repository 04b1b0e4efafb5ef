from voiceapp.calls.admin import accounts, agents, tools  # noqa: F401
