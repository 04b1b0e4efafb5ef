"""The tools that hand a matter to staff."""

from voiceapp.desk.agent_tools import messages, people

__all__ = ["messages", "people"]
