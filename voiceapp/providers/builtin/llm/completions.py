"""What an OpenAI-compatible server answers, read leniently, since each differs a little."""

import re
from dataclasses import dataclass

from pydantic import BaseModel

from tools.language.sentences import sentences

# The opening tag may be in the server's template, and so never reach us.
END_OF_THOUGHTS = re.compile(r"[<\[]/(?:\w+:)?(?:think|thought|reason)\w*[>\]]", re.IGNORECASE)
# Tags, JSON and code, in any model's syntax, have characters that speech does not.
MARK_UP = re.compile(r'[<>{}\[\]|\\=◁]|```|":|[^\W_]_[^\W_]|\w\((?!e?s\)|e\))')
MARKDOWN = re.compile(r"[*`_]+|^(?:#+|-) ", re.MULTILINE)


class _Function(BaseModel):
    name: str | None = None
    arguments: str | None = None


class _CallDelta(BaseModel):
    index: int = 0
    id: str | None = None
    function: _Function = _Function()


class _Part(BaseModel):
    text: str = ""  # one of Mistral's thoughts has none


class _Delta(BaseModel):
    content: str | list[_Part] | None = None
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
    """A streamed completion, put together. Until it ends, any of its text may be a thought."""

    def __init__(self) -> None:
        self.calls: list[_Call] = []
        self.prompt_tokens = self.completion_tokens = 0
        self._text = ""
        self._finish_reason: str | None = None

    def add(self, chunk: Chunk) -> None:
        if usage := chunk.usage:
            self.prompt_tokens = usage.prompt_tokens
            self.completion_tokens = usage.completion_tokens
        for choice in chunk.choices[:1]:
            self._finish_reason = choice.finish_reason or self._finish_reason
            content = choice.delta.content or ""
            self._text += content if isinstance(content, str) else "".join(p.text for p in content)
            for delta in choice.delta.tool_calls or ():
                self._add_to_call(delta)

    def check_finished(self) -> None:
        if self._finish_reason in (None, "length"):
            raise Unusable("its reply was cut off")

    def said(self) -> list[str]:
        """The sentences that follow its thoughts."""
        text = END_OF_THOUGHTS.split(self._text)[-1]
        if MARK_UP.search(text):
            raise Unusable("its reply held mark-up")
        lines = MARKDOWN.sub("", text).splitlines()
        if said := [each for line in lines for each in sentences(line)]:
            return said
        raise Unusable("its reply was empty")

    def _add_to_call(self, delta: _CallDelta) -> None:
        # Some servers give every call the index 0, and tell them apart by id alone.
        same = [c for c in self.calls if c.index == delta.index and delta.id in (None, "", c.id)]
        call = same[-1] if same else _Call(delta.index, delta.id)
        if not same:
            self.calls.append(call)
        call.name = delta.function.name or call.name
        call.arguments += delta.function.arguments or ""
