"""From our commands to the provider's events. It does no I/O."""

import json
from collections.abc import Iterator
from hashlib import sha256

from tools.results import Json, for_model
from voiceapp.conversation import commands
from voiceapp.conversation.history import Item, Message
from voiceapp.providers.realtime.dialect import Dialect
from voiceapp.providers.realtime.ledger import Ledger

_ROLES = {
    "caller": ("user", "input_text"),
    "agent": ("assistant", "output_text"),
    "system": ("system", "input_text"),
}


class Writer:
    def __init__(self, dialect: Dialect, ledger: Ledger) -> None:
        self._dialect = dialect
        self._ledger = ledger

    def write(self, command: commands.ProviderCommand) -> Iterator[Json]:
        match command:
            case commands.Replay(history):
                for item in history:
                    yield from self._items(item)
            case commands.AddItem(item):
                yield from self._items(item)
            case commands.SubmitOutput(tool_call_id, result):
                yield self._output(tool_call_id, for_model(result))
            case commands.RequestResponse():
                self._ledger.request_sent()
                yield {"type": "response.create", "response": {"metadata": {"asked": "yes"}}}
            case commands.CancelResponse(response_id):
                yield {"type": "response.cancel", "response_id": response_id}
            case commands.Truncate(item_id, heard_ms):
                where = {"item_id": item_id, "content_index": 0, "audio_end_ms": heard_ms}
                yield {"type": "conversation.item.truncate", **where}

    def _items(self, item: Item) -> Iterator[Json]:
        if isinstance(item, Message):
            role, kind = _ROLES[item.role]
            if item.text:
                yield self._create(
                    "message", role=role, content=[{"type": kind, "text": item.text}]
                )
            return
        call_id = item.tool_call_id
        if len(call_id) > self._dialect.max_call_id_chars:  # it came from another provider
            call_id = f"call_{sha256(call_id.encode()).hexdigest()[:24]}"
        self._ledger.replayed_calls[item.tool_call_id] = call_id
        yield self._create(
            "function_call", call_id=call_id, name=item.name, arguments=item.arguments
        )
        if item.result:
            yield self._output(item.tool_call_id, for_model(item.result))

    def _output(self, tool_call_id: str, output: Json) -> Json:
        call_id = self._ledger.replayed_calls.get(tool_call_id, tool_call_id)
        text = json.dumps(output, ensure_ascii=False, separators=(",", ":"))
        return self._create("function_call_output", call_id=call_id, output=text)

    def _create(self, kind: str, **fields: object) -> Json:
        item = {"type": kind, **fields}
        self._ledger.item_sent(item)
        self._dialect.item_sent(item)
        return {"type": "conversation.item.create", "item": item}
