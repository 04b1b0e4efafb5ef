"""A server of chat completions, as Ollama, llama.cpp and vLLM are, that plays scripted replies.

What it is sent and what it answers are both checked against the `openai` package's types.
"""

import json
import queue
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from openai.types import Model
from openai.types.chat import ChatCompletionChunk
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from pydantic import TypeAdapter

MODEL = "small-model"
REQUEST = TypeAdapter(CompletionCreateParamsStreaming)


def chunk(finish_reason=None, **delta):
    return _checked(choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}])


def words(text):
    return [chunk(content=text[at : at + 3]) for at in range(0, len(text), 3)]


def call(name, arguments, *, index=0):
    function = {"name": name, "arguments": ""}
    opening = {"index": index, "id": f"call_{name}", "type": "function", "function": function}
    pieces = [{"index": index, "function": {"arguments": each}} for each in json.dumps(arguments)]
    return [chunk(tool_calls=[each]) for each in (opening, *pieces)]


def end(reason="stop"):
    usage = {"prompt_tokens": 120, "completion_tokens": 8, "total_tokens": 128}
    return [chunk(reason), _checked(choices=[], usage=usage), "[DONE]"]


def _checked(**fields):
    whole = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": MODEL}
    return ChatCompletionChunk.model_validate(whole | fields).model_dump_json(exclude_unset=True)


class FakeChat(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies = queue.SimpleQueue()
        self.requests = []
        self.keys = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def will_send(self, *events):
        """One reply: the data of each event, or a `threading.Event` to wait for."""
        self.replies.put(events)

    def will_refuse(self, status):
        self.replies.put(status)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        model = Model(id=MODEL, created=1, object="model", owned_by="shop").model_dump()
        self._start(200 if self.path == "/v1/models" else 404, "application/json")
        self.wfile.write(json.dumps({"object": "list", "data": [model]}).encode())

    def do_POST(self):
        assert self.path == "/v1/chat/completions"
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        _exhaust(REQUEST.validate_python(request))
        self.server.requests.append(request)
        self.server.keys.append(self.headers["Authorization"])
        reply = self.server.replies.get_nowait()
        if isinstance(reply, int):
            self._start(reply, "application/json")
            self.wfile.write(b'{"error": {"message": "Refused.", "type": "server_error"}}')
            return
        self._start(200, "text/event-stream")
        for event in reply:
            if isinstance(event, threading.Event):
                event.wait()
            else:
                self.wfile.write(f"data: {event}\n\n".encode())

    def _start(self, status, content_type):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()

    def log_message(self, *_):
        pass


def _exhaust(value):
    """Pydantic checks an `Iterable` only as it is read."""
    if isinstance(value, dict | list | Iterator):
        for each in value.values() if isinstance(value, dict) else value:
            _exhaust(each)
