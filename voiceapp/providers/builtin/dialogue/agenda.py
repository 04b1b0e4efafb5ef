"""What the caller has asked for and not yet had, and what "it" and "the second one" mean.

A request is pending until it has its arguments, and then becomes a tool call. If the result
wants more (a proof, a yes), the request is rebuilt from that call. So nothing here
depends on a call having really been made, or on these rules having been the ones that made it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from tools.definitions.spec import ToolSpec
from tools.results import Done, Json, NeedsConfirmation, NeedsInput, Result
from tools.spoken import plain
from voiceapp.providers.builtin.understanding.meaning import Meaning, Remark, Request
from voiceapp.providers.builtin.understanding.parameters import UTTERANCE, Parameter
from voiceapp.providers.builtin.understanding.phrasebook import Phrasebook
from voiceapp.providers.builtin.understanding.slots import SlotFiller

MAX_PENDING = 4


@dataclass(frozen=True)
class PendingRequest:
    tool: str
    arguments: Json = field(default_factory=dict)
    question: str = ""  # that must be answered before it can go on
    asked: tuple[str, ...] = ()  # parameters, any one of which answers the question
    confirming: bool = False  # the question is a read-back
    guess: Json = field(default_factory=dict)  # what a yes to the question would mean


class Agenda:
    """Its fields are replaced and never changed in place, so a shallow copy is a snapshot."""

    def __init__(self, tools: Mapping[str, ToolSpec], phrasebook: Phrasebook) -> None:
        self._tools = tools
        self._phrasebook = phrasebook
        self._fillers = {name: SlotFiller(tool, phrasebook) for name, tool in tools.items()}
        self.pending: tuple[PendingRequest, ...] = ()  # the first is the one being asked about
        self.last_tool = ""
        self._set_aside: tuple[PendingRequest, ...] = ()
        self._known: Json = {}
        self._listed: Sequence[Json] = ()

    @property
    def awaited(self) -> list[Parameter]:
        return [self.parameters(t.tool)[name] for t in self.pending[:1] for name in t.asked]

    @property
    def confirming(self) -> bool:
        return bool(self.pending) and self.pending[0].confirming

    def parameters(self, tool: str) -> dict[str, Parameter]:
        return self._fillers[tool].parameters

    def start(self, requests: Sequence[Request], text: str) -> None:
        """Take up a new subject."""
        self._set_aside = ()
        self.set_aside()
        self._add(requests, text)

    def set_aside(self) -> None:
        """Stop asking. A value that comes later can still take a request up again."""
        for request in self.pending:
            self._remember(request.tool, request.arguments)
        self._set_aside = tuple(each for each in self.pending if each.asked) or self._set_aside
        self.pending = ()

    def drop(self) -> None:
        self.pending = self._set_aside = ()

    def pop(self) -> PendingRequest:
        first, self.pending = self.pending[0], self.pending[1:]
        return first

    def take_answer(self, meaning: Meaning) -> bool:
        """Fill the requests from a turn. False if it is no answer to the first one."""
        if not self.pending or self._changes_subject(meaning):
            return False
        may_ask_more = meaning.sure and meaning.yes is None and not meaning.is_leaving
        may_ask_more &= not any(each.is_free_text for each in self.awaited)
        if not self._fill(meaning.text, is_value=meaning.remark is Remark.GIVING):
            return False
        if may_ask_more:
            under_way = {request.tool for request in self.pending}
            more = [each for each in meaning.requests if each.tool not in under_way]
            self._add(more, meaning.text, self.pending[0].arguments)
        return True

    def take_guess(self, *, right: bool) -> None:
        """The caller said yes or no to "Did you mean order 1042?"."""
        first = self.pop()
        request = PendingRequest(first.tool, first.arguments | first.guess)
        self.pending = (request if right else self._asking(first, *first.asked), *self.pending)

    def ask_again(self, *, skip: int = 0) -> bool:
        """Ask briefly for the first thing awaited, past any to `skip`. False if there is none."""
        if names := [each.name for each in self.awaited[skip:]]:
            self.pending = (self._asking(self.pop(), *names), *self.pending)
        return bool(names)

    def ask_instead(self, text: str) -> bool:
        """Ask for what a turn speaks of but does not give: "my email?", or "not that order"."""
        if not self.pending:
            return False
        patterns, first = self._phrasebook.patterns, self.pending[0]
        named = [p.name for p in self.awaited if self._phrasebook.speaks_of(text, p.format)]
        if named:
            request = self._asking(first, *dict.fromkeys([named[-1], *first.asked]))
        elif patterns["another"].search(text) and (code := self._code_of(first.tool)):
            request = self._asking(PendingRequest(first.tool), code)
        else:
            return False
        self.pending = (request, *self.pending[1:])
        return True

    def take_value(self, text: str) -> bool:
        """An unprompted number is for a request set aside, or else for the likeliest look-up."""
        self.pending, self._set_aside = self._set_aside, ()
        if self.pending and self._fill(text, is_value=False):
            return True
        self.pending = ()
        picked = self._picked(text)
        another = self._phrasebook.patterns["another"].search(text)

        def takes(name: str) -> bool:
            given = self._fillers[name].values(text, {})[0]
            return not self._tools[name].changes_things and any(
                (each.is_code and (each.name in given or another))
                or (each.is_secret and each.name in given)
                or (each.identifies and each.name in picked)
                for each in self.parameters(name).values()
            )

        def likelihood(name: str) -> tuple[bool, int]:
            examples = self._tools[name].examples.get(self._phrasebook.language, ())
            return name == self.last_tool, len(examples)

        if tool := max(filter(takes, self._tools), key=likelihood, default=""):
            self._add([Request(tool, text)], text)
        return bool(tool)

    def take_result(self, tool: str, arguments: Json, result: Result) -> bool:
        """Note what a call gave. True if it has a question, which is now a request's."""
        ask = result.ask if isinstance(result, NeedsInput) else ()
        listed = self._list_in(result.json)
        self._listed = listed or self._listed
        if isinstance(result, NeedsConfirmation):
            request = PendingRequest(tool, arguments, result.read_back, confirming=True)
        elif isinstance(result, Done):
            self._remember(tool, arguments | result.json)
            if listed:
                self._known = listed[0] if len(listed) == 1 else {}
            self.last_tool = tool
            return False
        elif asked := tuple(name for name in ask if name in self.parameters(tool)):
            guess = self._for(tool, listed[0]) if len(listed) == 1 else {}
            request = PendingRequest(tool, arguments, result.message, asked, guess=guess)
        else:
            self._remember(tool, arguments)
            return False
        # Its question comes next, unless a read-back awaits its answer.
        begun = int(self.confirming)
        self.pending = (*self.pending[:begun], request, *self.pending[begun:])
        return True

    def take_ready(self) -> tuple[PendingRequest, ...]:
        """Remove the requests that can be called now. Each of the rest gets its question."""
        ready: list[PendingRequest] = []
        waiting: list[PendingRequest] = []
        changing = False
        for request in self.pending:
            for each in self.parameters(request.tool).values():
                if each.required and each.name not in request.arguments and not request.question:
                    request = self._asking(request, each.name)
            # One change at a time, so that a yes can only mean one thing.
            changes = self._tools[request.tool].changes_things
            (waiting if request.question or (changes and changing) else ready).append(request)
            changing = changing or changes
        self.pending = tuple(waiting)
        return tuple(ready)

    def _changes_subject(self, meaning: Meaning) -> bool:
        awaited = self.awaited
        if meaning.yes is not None and any(each.type == "boolean" for each in awaited):
            return False
        is_elsewhere = (
            meaning.sure and bool(meaning.tools) and self.pending[0].tool not in meaning.tools
        )
        if not any(each.is_free_text for each in awaited):
            return bool(meaning.refused) or (is_elsewhere and not meaning.opens_with_value)
        if meaning.is_aside or meaning.is_yes_or_no:
            return True
        words = plain(meaning.text, self._phrasebook.language)
        if not any(map(str.isdigit, words)):  # and so it is seldom a code or an address
            if any(each.is_code for each in awaited):
                return is_elsewhere or meaning.is_question
            if any(each.is_address for each in awaited):
                return is_elsewhere or meaning.text.endswith("?")
        # A reason may sound like any request, so it takes more than that.
        is_command = meaning.is_command and " " in words
        return is_elsewhere and (meaning.is_question or is_command or meaning.is_leaving)

    def _fill(self, text: str, *, is_value: bool) -> bool:
        first = self.pending[0]
        answered = [self._answered(each, text, first.asked, is_value) for each in self.pending]
        if answered[0] == [first]:
            return False
        self.pending = tuple(request for group in answered for request in group)[:MAX_PENDING]
        return True

    def _add(self, requests: Sequence[Request], text: str, given: Json | None = None) -> None:
        """`given` are the arguments of a request that the same turn has answered."""
        added = [one for each in requests for one in self._pending_for(each, text, given or {})]
        self.pending = (*self.pending, *added)[:MAX_PENDING]

    def _pending_for(self, new: Request, text: str, given: Json) -> list[PendingRequest]:
        tool, filler = new.tool, self._fillers[new.tool]
        parameters = filler.parameters.values()
        own = {each.name: new.words for each in parameters if each.format == UTTERANCE}
        own |= {
            p.name: given[p.name]
            for p in parameters
            if p.name in given and (p.is_code or p.is_secret)
        }
        # In "where is 1042, and cancel it", the number is in the other request's words.
        shared = filler.values(text, own)[0] | self._for(tool, self._picked(text))
        shared |= self._for(tool, self._picked(new.words))
        code = self._code_of(tool)
        if code and code not in shared and self._phrasebook.patterns["another"].search(new.words):
            return [self._asking(PendingRequest(tool, own | shared), code)]
        shared = self._for(tool, self._known) | own | shared
        return [PendingRequest(tool, shared | values) for values in filler.values(new.words, own)]

    def _answered(
        self, request: PendingRequest, text: str, aloud: Sequence[str], is_value: bool
    ) -> list[PendingRequest]:
        """Only one question was put aloud, but its answer serves each request that has the same."""
        filler = self._fillers[request.tool]
        asked = [name for name in request.asked if name in aloud]
        found = filler.values(text, request.arguments, asked)
        if picked := self._for(request.tool, self._picked(text)):
            found = [picked | found[0]]
        elif is_value and asked and not found[0]:
            # Too short or odd to be recognised alone, but it is what was asked for.
            noun = filler.parameters[asked[0]].noun(self._phrasebook)
            found = filler.values(f"{noun} {text}", request.arguments, asked)
        if not found[0]:
            return [request]
        # A new proof replaces the one that failed, but a new number is tried with it.
        secrets = {name for name in asked if filler.parameters[name].is_secret}
        stale = secrets if secrets & found[0].keys() else set()
        kept = {name: value for name, value in request.arguments.items() if name not in stale}
        return [PendingRequest(request.tool, kept | values) for values in found]

    def _asking(self, request: PendingRequest, *names: str) -> PendingRequest:
        question = self.parameters(request.tool)[names[0]].question(self._phrasebook)
        return replace(request, question=question, asked=names, guess={})

    def _code_of(self, tool: str) -> str:
        return next((each.name for each in self.parameters(tool).values() if each.is_code), "")

    def _remember(self, tool: str, values: Json) -> None:
        # One tool's `order_number` is another's, but its `id` or `code` need not be.
        codes = [p.name for p in self.parameters(tool).values() if p.is_code and " " in p.words]
        self._known = self._known | {name: values[name] for name in codes if values.get(name)}

    def _list_in(self, output: Json) -> list[Json]:
        """Things to choose from: objects with a field that some tool takes."""
        for items in output.values():
            if isinstance(items, list) and items and all(isinstance(each, dict) for each in items):
                names = {name for tool in self._tools for name in self._for(tool, items[0])}
                if names:
                    return [{name: each[name] for name in names & each.keys()} for each in items]
        return []

    def _picked(self, text: str) -> Json:
        others = [each for each in self._listed if not each.items() <= self._known.items()]
        is_a_pair = len(self._listed) == 2 and len(others) == 1
        if is_a_pair and self._phrasebook.patterns["the_other"].search(text):
            return others[0]
        place = self._phrasebook.place(text, len(self._listed))
        return {} if place is None else self._listed[place]

    def _for(self, tool: str, values: Json) -> Json:
        identifying = (each.name for each in self.parameters(tool).values() if each.identifies)
        return {name: values[name] for name in identifying if name in values}
