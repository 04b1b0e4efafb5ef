"""What an OpenAI-compatible server answers, read leniently, since each differs a little."""

import re
from dataclasses import dataclass

from pydantic import BaseModel

from tools.language.sentences import sentences
from voiceapp.conversation.events import Event, UsageReported
from voiceapp.providers.builtin.dialogue.response import tool_requested

THOUGHTS = re.compile(r"<think>.*?</think>", re.DOTALL)
MARKDOWN = re.compile(r"[*`]+|^(?:#+|-) ")


class _Function(BaseModel):
    name: str | None = None
    arguments: str | None = None


class _CallDelta(BaseModel):
    index: int = 0
    id: str | None = None
    function: _Function = _Function()


class _Delta(BaseModel):
    content: str | None = None
    tool_calls: list[_CallDelta] | None = None


class _Choice(BaseModel):
    delta: _Delta = _Delta()
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Chunk(BaseModel):
    choices: list[_Choice]
    usage: _Usage | None = None


class _Model(BaseModel):
    id: str


class Models(BaseModel):
    data: list[_Model]


class Unusable(Exception):
    """Its text says what the server did, and quotes nothing from it."""


@dataclass
class _Call:
    index: int
    id: str | None
    name: str = ""
    arguments: str = ""


class Completion:
    """A streamed completion, put together."""

    def __init__(self) -> None:
        self._text = ""
        self._calls: list[_Call] = []
        self._usage: _Usage | None = None
        self._finish_reason: str | None = None
        self._spoke = False

    def add(self, chunk: Chunk) -> list[str]:
        """The sentences that this chunk completes."""
        self._usage = chunk.usage or self._usage
        for choice in chunk.choices[:1]:
            self._finish_reason = choice.finish_reason or self._finish_reason
            self._text = THOUGHTS.sub("", self._text + (choice.delta.content or ""))
            for delta in choice.delta.tool_calls or ():
                self._add_to_call(delta)
        if "<think>" in self._text:
            return []
        *lines, last = self._text.split("\n")
        *whole, begun = sentences(last) or [""]
        self._text = f"{begun} " if last[-1:].isspace() else begun
        return self._spoken([*lines, *whole])

    def end(self) -> list[str | Event]:
        cut_off = self._finish_reason == "length"
        if not self._finish_reason or (cut_off and (self._calls or not self._spoke)):
            raise Unusable("its reply was cut off")
        parts: list[str | Event] = [*self._spoken([] if cut_off else [self._text])]
        if not (self._spoke or self._calls):
            raise Unusable("its reply was empty")
        parts += [tool_requested(call.name, call.arguments or "{}") for call in self._calls]
        if usage := self._usage:
            parts.append(UsageReported(usage.prompt_tokens, usage.completion_tokens))
        return parts

    def _add_to_call(self, delta: _CallDelta) -> None:
        # Some servers give every call the index 0, and tell them apart by id alone.
        same = [c for c in self._calls if c.index == delta.index and delta.id in (None, "", c.id)]
        call = same[-1] if same else _Call(delta.index, delta.id)
        if not same:
            self._calls.append(call)
        call.name = delta.function.name or call.name
        call.arguments += delta.function.arguments or ""

    def _spoken(self, texts: list[str]) -> list[str]:
        spoken = [each for text in texts for each in sentences(MARKDOWN.sub("", text))]
        self._spoke = self._spoke or bool(spoken)
        return spoken
