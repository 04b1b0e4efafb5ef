"""What a caller's turn asks for: tools, or nothing but an answer to a remark."""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import lru_cache

from tools.specs import ToolSpec
from tools.spoken import answer, find
from voiceapp.providers.builtin.thinking.router import Router
from voiceapp.providers.builtin.thinking.wording import name_in_words, wording_for

# Router scores. A tool is chosen if it is likely and leads; a sure one may interrupt a question.
POSSIBLE = 0.2
LIKELY = 0.25
SURE = 0.55
LEAD = 0.04
MAX_CLAUSES = 8
FEW_EXAMPLES = 20
MAX_EXAMPLES = 300


class Remark(StrEnum):
    """A turn that asks for no tool. Each has examples in `languages/*/remarks.toml`."""

    GIVING = auto()  # a value, or a choice from a list
    GREETING = auto()
    THANKS = auto()
    REPEAT = auto()
    NEVER_MIND = auto()
    WAIT = auto()
    UNKNOWN = auto()
    HELP = auto()
    IDENTITY = auto()
    OUT_OF_SCOPE = auto()


@dataclass(frozen=True)
class Request:
    tool: str
    words: str  # the part of the turn that asks for it


@dataclass(frozen=True)
class Meaning:
    """One of: requests, a remark, or the tools that it might be."""

    text: str
    requests: tuple[Request, ...] = ()
    remark: Remark | None = None
    maybe: tuple[str, ...] = ()
    sure: bool = False
    refused: str = ""  # a tool that the caller said not to use
    yes: bool | None = None  # if it can be read as a yes or a no
    opens_with_value: bool = False

    @property
    def tools(self) -> tuple[str, ...]:
        return tuple(request.tool for request in self.requests)


class Understanding:
    """It blocks, for a second when its tools are new and then for milliseconds a turn."""

    def __init__(self, tools: Sequence[ToolSpec], language: str) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.wording = wording_for(language)
        with _training:
            self._router = _router(tuple((t.name, _examples(t, language)) for t in tools), language)
        self._whole = lru_cache(maxsize=64)(self._routed)
        # It knows no tool by name, so it asks which would serve these requests.
        self.person = self.tool_for(self.wording.requests["person"])
        self.goodbye = self.tool_for(self.wording.requests["goodbye"])

    def tool_for(self, request: str) -> str:
        """The tool that this surely asks for, or ""."""
        meaning = self._whole(request)
        return meaning.requests[0].tool if meaning.requests and meaning.sure else ""

    def read(self, text: str) -> Meaning:
        clauses = self._clauses(text)
        opening = self._whole(clauses[0]).remark if len(clauses) > 1 else None
        return replace(
            self._asked_for(text, clauses),
            text=text,
            yes=answer(text, self.wording.language),
            opens_with_value=opening is Remark.GIVING,
        )

    def title(self, name: str) -> str:
        """What to call a tool when speaking to the caller: its first example."""
        examples = self.tools[name].examples.get(self.wording.language)
        return examples[0].rstrip(" .?!") if examples else name_in_words(name)

    def main_titles(self) -> list[str]:
        def size(name: str) -> int:
            return len(self.tools[name].examples.get(self.wording.language, ()))

        names = sorted((name for name in self.tools if name != self.goodbye), key=size)
        return [self.title(name) for name in names[:-4:-1]]

    def _asked_for(self, text: str, clauses: list[str]) -> Meaning:
        refusals = {clause: tool for clause in clauses if (tool := self._refused(clause))}
        if not refusals:
            return self._with_parts(self._whole(text), clauses)
        refused = next(iter(refusals.values()))
        rest = self._whole(", ".join(clause for clause in clauses if clause not in refusals))
        if not (rest.requests and rest.sure):
            rest = Meaning(text, remark=Remark.NEVER_MIND, sure=True)
        return replace(rest, refused=refused)

    def _routed(self, text: str) -> Meaning:
        scores = self._router.scores(self._in_digits(text))
        (best, score), (second, next_score) = list(scores.items())[:2]
        if score < POSSIBLE:
            return Meaning(text, remark=Remark.OUT_OF_SCOPE)
        if best not in self.tools:
            return Meaning(text, remark=Remark(best.removeprefix(":")), sure=score >= SURE)
        if score - next_score < LEAD and second in self.tools:
            return Meaning(text, maybe=(best, second))
        if score < LIKELY:
            return Meaning(text, maybe=(best,))
        return Meaning(text, requests=(Request(best, text),), sure=score >= SURE)

    def _with_parts(self, whole: Meaning, clauses: list[str]) -> Meaning:
        """Find two requests in one turn, or one that a long story has buried."""
        if len(clauses) < 2:
            return whole
        parts: dict[str, Request] = {}
        for clause in clauses:
            tool = self.tool_for(clause)
            if tool and tool != self.goodbye and self._is_asking(clause, tool):
                parts.setdefault(tool, Request(tool, clause))
        if len(parts) > 1:
            return Meaning(whole.text, tuple(parts.values()), sure=True)
        if parts and whole.tools != tuple(parts):
            return Meaning(whole.text, (Request(next(iter(parts)), whole.text),), sure=True)
        return whole

    def _is_asking(self, clause: str, tool: str) -> bool:
        """A question or an order, unlike "it arrived broken", which only gives the background."""
        if self.wording.patterns["asking"].search(clause):
            return True
        return self.tool_for(clause.split()[0]) == tool

    def _refused(self, clause: str) -> str:
        """Embeddings hardly see a "don't", so what follows one is read by itself."""
        if refusal := self.wording.patterns["refusal"].search(clause):
            verb = clause[refusal.end() :].split()[:3]
            tool = self.tool_for(" ".join(verb))
            if tool and self.tools[tool].changes_things:
                return tool
        return ""

    def _clauses(self, text: str) -> list[str]:
        """Cut at punctuation and at "and", but never inside a number or a list of them."""
        joint = self.wording.patterns["joint"].pattern
        numbers = find("order-number", text, self.wording.language)
        clauses, start = [], 0
        for cut in re.finditer(rf"(?:[.,;!?]+\s|{joint})(?!\s*[\w#-]*\d)", text, re.IGNORECASE):
            if not any(number.start <= cut.start() < number.end for number in numbers):
                clauses.append(text[start : cut.start()].strip())
                start = cut.end()
        clauses = [clause for clause in (*clauses, text[start:].strip()) if clause]
        return clauses[-MAX_CLAUSES:]

    def _in_digits(self, text: str) -> str:
        """A spoken number, as the examples write it."""
        numbers = find("order-number", text, self.wording.language)
        for number in sorted(numbers, key=lambda number: -number.start):
            if not number.value.isalpha():
                text = f"{text[: number.start]}1234{text[number.end :]}"
        return text


def _examples(tool: ToolSpec, language: str) -> tuple[str, ...]:
    own = tool.examples.get(language) or [text for each in tool.examples.values() for text in each]
    if len(own) >= FEW_EXAMPLES:
        return tuple(own[:MAX_EXAMPLES])
    described = [name_in_words(tool.name), tool.description.partition(". ")[0]]
    return tuple(filter(None, [*own, *described]))


_training = threading.Lock()


@lru_cache(maxsize=16)
def _router(tools: tuple[tuple[str, tuple[str, ...]], ...], language: str) -> Router:
    """Calls with the same examples share one. No tool's name has a colon in it."""
    remarks = {f":{name}": texts for name, texts in wording_for(language).remarks.items()}
    return Router(
        {**dict(tools), **remarks},
        language,
        background=f":{Remark.OUT_OF_SCOPE}",
        newcomers=[name for name, examples in tools if len(examples) < FEW_EXAMPLES],
    )
