from voiceapp.calls.models.agent import Agent
from voiceapp.calls.models.call import Call, Entry

__all__ = ["Agent", "Call", "Entry"]
