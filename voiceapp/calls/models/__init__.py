from voiceapp.calls.models.agent import Agent
from voiceapp.calls.models.call import Call, Entry
from voiceapp.calls.models.refusal import Refusal

__all__ = ["Agent", "Call", "Entry", "Refusal"]
