"""The dialogue's next response, as the sentences and events that a provider gives."""

import json
import uuid
from collections.abc import Iterator

from tools.language.sentences import sentences
from tools.spoken.markup import without_markup
from voiceapp.conversation.events import Event, ToolChosen, ToolRequested
from voiceapp.providers.builtin.dialogue.state import Expects, State


def parts_of(state: State) -> Iterator[str | Event]:
    response = state.next
    yield from response.events
    is_asking = response.expects in (Expects.VALUE, Expects.CONSENT) and not response.is_repeat
    for request in (response.calls or (state.requests if is_asking else ()))[:1]:
        yield ToolChosen(request.tool)
    for request in response.calls:
        yield tool_requested(request.tool, json.dumps(request.arguments, ensure_ascii=False))
    if not response.calls:
        for words in (*response.statements, response.question):
            yield from sentences(without_markup(words))


def tool_requested(name: str, arguments: str) -> ToolRequested:
    return ToolRequested(f"call_{uuid.uuid4().hex[:20]}", name, arguments)
