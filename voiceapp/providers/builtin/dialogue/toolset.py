"""An agent's tools, as the dialogue needs to know them."""

from collections.abc import Sequence

from tools.definitions.spec import ToolSpec
from tools.results import Json
from voiceapp.providers.builtin.dialogue.state import Request, State
from voiceapp.providers.builtin.understanding.parameters import UTTERANCE, Parameter, parameters_of


class Toolset:
    def __init__(self, tools: Sequence[ToolSpec]) -> None:
        self.specs = {tool.name: tool for tool in tools}
        self.parameters = {tool.name: parameters_of(tool) for tool in tools}
        roles = {tool.role: tool.name for tool in tools}
        # Each is blank if the agent has no tool in that role.
        self.person, self.message = roles.get("person", ""), roles.get("message", "")
        self.goodbye, self.documents = roles.get("goodbye", ""), roles.get("documents", "")
        self.lister, self.adder = roles.get("lists_orders", ""), roles.get("adds_words", "")
        having_facts = (tool.name for tool in tools if tool.follow_ups and not tool.changes_things)
        self.look_up = next(filter(self.words_of, having_facts), "")

    def changes(self, tool: str) -> bool:
        return self.specs[tool].changes_things

    def brings_a_person(self, tool: str) -> bool:
        """Now, or by a callback."""
        return self.specs[tool].role in ("person", "callback")

    def awaited(self, state: State) -> list[Parameter]:
        return [self.parameters[r.tool][name] for r in state.requests[:1] for name in r.asked]

    def in_focus(self, state: State) -> str:
        """The tool whose facts a turn may be asking for, though it was not the last to be used."""
        if self.specs.get(tool := state.focus.tool) and self.specs[tool].follow_ups:
            return tool
        named = {
            *state.focus.codes,
            self.code_of(state.read_back.tool) if state.read_back else None,
        }
        having = (name for name, spec in self.specs.items() if spec.follow_ups)
        return next((name for name in having if self.code_of(name) in named), tool)

    def awaits_code(self, state: State) -> bool:
        awaited = self.awaited(state)
        return bool(awaited) and awaited[0].is_code and not state.requests[0].failures

    def code_of(self, tool: str) -> str:
        """The parameter that names what the tool acts on, or ""."""
        return next((p.name for p in self.parameters[tool].values() if p.is_code), "")

    def words_of(self, tool: str) -> list[str]:
        """The parameters that take the caller's own words."""
        return [p.name for p in self.parameters[tool].values() if p.format == UTTERANCE]

    def sayable(self, tool: str) -> list[Parameter]:
        """The parameters whose values may be said back."""
        return [each for each in self.parameters[tool].values() if not each.is_secret]

    def identifying(self, tool: str, values: Json) -> Json:
        names = (p.name for p in self.parameters[tool].values() if p.identifies)
        return {name: values[name] for name in names if name in values}

    def shared_codes(self, tool: str, values: Json) -> Json:
        """One tool's `order_number` is another's, but its `id` or `code` need not be."""
        names = (p.name for p in self.parameters[tool].values() if p.is_code and " " in p.words)
        return {name: values[name] for name in names if values.get(name)}

    def details(self, state: State, tool: str) -> Json:
        """What the last look-up went by, if it had no code. Only they can find its answer again."""
        found = state.answered
        if not found or self.code_of(found.tool) in found.arguments:
            return {}
        names = {each.name for each in self.parameters[tool].values() if each.is_secret}
        return {name: value for name, value in found.arguments.items() if name in names}

    def without_identity(self, request: Request) -> Request:
        """For another order, the number and the proofs that were given are of no use."""
        stale = {p.name for p in self.parameters[request.tool].values() if p.is_code or p.is_secret}
        return request.having({n: v for n, v in request.arguments.items() if n not in stale})

    def list_in(self, output: Json) -> tuple[Json, ...]:
        """Things to choose from: objects with a field that some tool takes."""
        for items in output.values():
            if isinstance(items, list) and items and all(isinstance(each, dict) for each in items):
                names = {name for tool in self.specs for name in self.identifying(tool, items[0])}
                if names:
                    return tuple({n: each[n] for n in names & each.keys()} for each in items)
        return ()
