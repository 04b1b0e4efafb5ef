"""A server of chat completions, as Ollama, llama.cpp and vLLM are, that plays scripted replies.

What it is sent and what it answers are both checked against the `openai` package's types.
"""

import json
import queue
import re
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise

from openai.types import Model
from openai.types.chat import ChatCompletionChunk
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from pydantic import TypeAdapter

MODEL = "small-model"
MOST_TOKENS_OF_A_CHECK = 100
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


def end(reason="stop", prompt_tokens=120):
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 8, "total_tokens": 128}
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
        self.requests = []  # those for a reply
        self.checks = []  # those for a few tokens, which it answers unscripted
        self.keys = []

        self.drops_tools = False  # as llama.cpp does where the model's template has none
        self.calls_tools = True  # in a check
        self.counts_tokens = True
        self.unknown_fields = set()  # that it refuses, as Mistral does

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

    def fault_in(self, request):
        """Why one real server or another would refuse it, or ""."""
        messages = request["messages"]
        ids = [each["tool_call_id"] for each in messages if each["role"] == "tool"]
        bounds = re.findall(r'"maxLength": (\d+)', json.dumps(request.get("tools")))
        if extra := self.unknown_fields & request.keys():
            return f"Extra inputs are not permitted: {extra}"
        if not all(re.fullmatch("[a-zA-Z0-9]{9}", each) for each in ids):
            return "Tool call id must be a-z, A-Z, 0-9, with a length of 9."
        if ("tool", "user") in pairwise(each["role"] for each in messages):
            return "Unexpected role 'user' after role 'tool'"
        return "Failed to parse grammar" if any(int(each) > 2000 for each in bounds) else ""

    def answer_check(self, request):
        self.checks.append(request)
        tools = [] if self.drops_tools else request.get("tools", [])
        tokens = len(json.dumps([request["messages"], tools])) // 4 if self.counts_tokens else 0
        if tools and self.calls_tools:
            return [*call(tools[0]["function"]["name"], {}), *end("tool_calls", tokens)]
        return [*words("Sure"), *end("length", tokens)]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        model = Model(id=MODEL, created=1, object="model", owned_by="shop").model_dump()
        self._start(200 if self.path == "/v1/models" else 404, "application/json")
        self.wfile.write(json.dumps({"object": "list", "data": [model]}).encode())

    def do_POST(self):
        assert self.path == "/v1/chat/completions"
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        _exhaust(REQUEST.validate_python(request))
        if fault := self.server.fault_in(request):
            return self._refuse(400, fault)
        if request["max_tokens"] <= MOST_TOKENS_OF_A_CHECK:
            return self._stream(self.server.answer_check(request))
        self.server.requests.append(request)
        self.server.keys.append(key := self.headers["Authorization"])
        reply = self.server.replies.get_nowait()
        return (
            self._refuse(reply, f"Refused {key}") if isinstance(reply, int) else self._stream(reply)
        )

    def _refuse(self, status, message):
        self._start(status, "application/json")
        self.wfile.write(json.dumps({"error": {"message": message}}).encode())

    def _stream(self, reply):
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
