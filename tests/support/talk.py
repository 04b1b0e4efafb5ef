"""A call with a policy alone: text in, text out, and tools that answer at once."""

import json
from dataclasses import replace

from tools.definitions.toolbox import toolbox_for
from tools.language import embedding
from tools.models import ToolConfig
from tools.results import from_json
from voiceapp.conversation.events import ToolRequested
from voiceapp.conversation.history import Message, ToolUse
from voiceapp.providers.builtin.dialogue.policy import Sentence
from voiceapp.providers.builtin.provider import policy_for
from voiceapp.ready_made.catalogue import ON_REQUEST, shipped_tools


def ready_made_tools():
    """As a provider is given them, without a database."""
    configs = [
        ToolConfig(name=name, **fields)
        for name, fields in shipped_tools().items()
        if name not in ON_REQUEST
    ]
    return [replace(tool.spec, knows=None) for tool in toolbox_for(configs).tools.values()]


class Talk:
    def __init__(self, setup, run_tool):
        """`await run_tool(name, arguments)` gives a tool's output, or None to leave it running."""
        embedding.prepare(setup.language)
        self.setup = setup
        self.policy = policy_for(setup)
        self.run_tool = run_tool
        self.history = [Message("agent", "Hello. How can I help?")]
        self.calls = []  # (name, arguments), in the last turn
        self.words = {}  # by tool: its latest `words` argument, which `calls` leaves out
        self.events = []  # in the last turn

    async def say(self, text, **sound):
        """Everything that the agent says before it is the caller's turn again."""
        self.history.append(Message("caller", text, **sound))
        self.calls, self.events = [], []
        return await self.respond()

    async def respond(self):
        parts = [part async for part in self.policy.reply(self.history)]
        said = [part for part in parts if isinstance(part, Sentence)]
        self.events += [part for part in parts if part not in said]
        if words := " ".join(each.text for each in said):
            self.history.append(Message("agent", words, by_rules=all(s.by_rules for s in said)))
        outputs = []
        for call in (part for part in parts if isinstance(part, ToolRequested)):
            arguments = json.loads(call.arguments)
            outputs.append(await self.run_tool(call.name, dict(arguments)))
            self.words[call.name] = arguments.pop("words", "")
            self.calls.append((call.name, arguments))
            result = None if outputs[-1] is None else from_json(outputs[-1])
            self.history.append(ToolUse(call.tool_call_id, call.name, call.arguments, result))
        if outputs and None not in outputs:
            return f"{words} {await self.respond()}".strip()
        return words
