"""The tools that hand a matter to staff."""

from voiceapp.desk.agent_tools import additions, messages, people

__all__ = ["additions", "messages", "people"]
