"""Both ends of a relayed call, light enough to share one core: callers, and OpenAI's side.

Every ten seconds the caller takes two turns of two seconds. The model answers one at once and the
other after a tool, so it speaks half the time. Each piece of audio carries the time it was sent.
"""

import asyncio
import random
import struct
import time
from dataclasses import dataclass, field
from itertools import count

import orjson
from picows import WSListener, WSMsgType
from pybase64 import b64decode, b64encode

BYTES_PER_MS = 48
FRAME_MS, DELTA_MS, ANSWER_MS, CYCLE_S = 20, 80, 2480, 10
STAMP = struct.Struct("<8sd")
MAGIC = b"stamped!"
NOISE = random.Random(0).randbytes(DELTA_MS * BYTES_PER_MS)
USAGE = {"total_tokens": 30, "input_tokens": 20, "output_tokens": 10}

_ids = map("id_{}".format, count())


@dataclass
class Samples:
    """Seconds, one for each frame or turn."""

    up: list = field(default_factory=list)
    down: list = field(default_factory=list)
    tool_turn: list = field(default_factory=list)
    silence: list = field(default_factory=list)
    sent_up: int = 0
    sent_down: int = 0
    faults: int = 0


def stamped(ms):
    return STAMP.pack(MAGIC, time.monotonic()) + NOISE[STAMP.size : ms * BYTES_PER_MS]


def delays(audio):
    return [time.monotonic() - STAMP.unpack_from(audio)[1]] if audio[:8] == MAGIC else []


async def until(moment):
    await asyncio.sleep(moment - time.monotonic())


class End(WSListener):
    def __init__(self, scene):
        self.scene, self.tasks = scene, []

    def start(self, work):
        self.tasks = [*(task for task in self.tasks if not task.done()), asyncio.create_task(work)]

    def on_ws_frame(self, transport, frame):
        if frame.msg_type == WSMsgType.CLOSE:
            transport.disconnect()
        elif frame.msg_type in (WSMsgType.TEXT, WSMsgType.BINARY):
            self.receive(frame.get_payload_as_bytes(), frame.msg_type == WSMsgType.TEXT)

    def on_ws_disconnected(self, transport):
        for task in self.tasks:
            task.cancel()


class Caller(End):
    silent_at = None

    def on_ws_connected(self, transport):
        self.start(self.talk(transport))

    async def talk(self, transport):
        began = time.monotonic()
        for frame in count():
            await until(began + frame * FRAME_MS / 1000)
            transport.send(WSMsgType.BINARY, stamped(FRAME_MS))
            self.scene.samples.sent_up += 1

    def receive(self, payload, is_text):
        if is_text:
            return
        now, samples = time.monotonic(), self.scene.samples
        samples.down += delays(payload)
        if self.scene.tool_s and self.scene.tool_called_at:
            samples.silence.append(now - max(self.silent_at or 0, self.scene.tool_called_at))
        self.silent_at = max(now, self.silent_at or 0) + len(payload) / BYTES_PER_MS / 1000


class Model(End):
    listening = responding = False
    called_at = None

    def on_ws_connected(self, transport):
        self.transport = transport
        self.send("session.created", session={"type": "realtime"})

    def send(self, kind, **fields):
        event = {"type": kind, "event_id": next(_ids), **fields}
        self.transport.send(WSMsgType.TEXT, orjson.dumps(event))

    def receive(self, payload, is_text):
        samples = self.scene.samples
        match orjson.loads(payload):
            case {"type": "input_audio_buffer.append", "audio": audio}:
                samples.up += delays(b64decode(audio[:24]))
                if not self.listening:
                    self.listening = True
                    self.start(self.converse())
            case {"type": "session.update", "session": session}:
                self.send("session.updated", session=session)
            case {"type": "conversation.item.create", "item": item}:
                self.add_item(item | {"id": next(_ids), "status": "completed"})
            case {"type": "response.create", "response": {"conversation": "none"}}:
                self.start(self.respond(self.read_aloud))
            case {"type": "response.create"}:
                samples.faults += self.responding or self.called_at is None
                samples.tool_turn.append(time.monotonic() - (self.called_at or 0))
                self.called_at = None
                self.start(self.respond(self.speak))

    def add_item(self, item):
        self.send("conversation.item.added", item=item)
        self.send("conversation.item.done", item=item)

    async def converse(self):
        if self.scene.tool_s:
            await asyncio.sleep(2)
            return await self.take_turn(self.call_tool)
        began = time.monotonic() + random.uniform(0, CYCLE_S / 2)
        for turn in count(first := random.randrange(2)):
            await until(began + (turn - first) * CYCLE_S / 2)
            await self.take_turn(self.call_tool if turn % 2 else self.speak)
        return None

    async def take_turn(self, answer):
        self.scene.samples.faults += self.called_at is not None
        which = {"item_id": next(_ids)}
        self.send("input_audio_buffer.speech_started", **which, audio_start_ms=0)
        await asyncio.sleep(2)
        self.send("input_audio_buffer.speech_stopped", **which, audio_end_ms=0)
        self.send("input_audio_buffer.committed", **which)
        content = [{"type": "input_audio"}]
        self.add_item(
            {"id": which["item_id"], "type": "message", "role": "user", "content": content}
        )
        heard = {"transcript": "Where is my order?", "usage": {"type": "duration", "seconds": 2}}
        self.send(
            "conversation.item.input_audio_transcription.completed",
            **which,
            **heard,
            content_index=0,
        )
        await self.respond(answer)

    async def respond(self, answer):
        response = {"id": next(_ids), "object": "realtime.response"}
        self.responding = True
        self.send("response.created", response=response | {"status": "in_progress", "output": []})
        where = {"response_id": response["id"], "output_index": 0}
        item = await answer(where) | {"status": "completed"}
        self.send("conversation.item.done", item=item)
        self.send("response.output_item.done", **where, item=item)
        self.responding = False
        if item["type"] == "function_call":
            self.called_at = self.scene.tool_called_at = time.monotonic()
        ending = {"status": "completed", "output": [item], "usage": USAGE}
        self.send("response.done", response=response | ending)

    def open_item(self, where, **fields):
        item = {"id": next(_ids), "status": "in_progress", **fields}
        self.send("response.output_item.added", **where, item=item)
        self.send("conversation.item.added", item=item)
        return item, where | {"item_id": item["id"]}

    async def call_tool(self, where):
        call = {"call_id": next(_ids), "name": "lookup"}
        item, where = self.open_item(where, type="function_call", arguments="", **call)
        arguments = orjson.dumps({"delay_s": self.scene.tool_s}).decode()
        for piece in (arguments[:8], arguments[8:]):
            self.send(
                "response.function_call_arguments.delta",
                **where,
                call_id=call["call_id"],
                delta=piece,
            )
        self.send("response.function_call_arguments.done", **where, **call, arguments=arguments)
        return item | {"arguments": arguments}

    async def speak(self, where):
        item, where = self.open_item(where, type="message", role="assistant", content=[])
        where, began, said = where | {"content_index": 0}, time.monotonic(), ""
        for at_ms in range(0, ANSWER_MS, DELTA_MS):
            await until(began + at_ms / 1000)
            if at_ms % 320 == 0:
                said += "word "
                self.send("response.output_audio_transcript.delta", **where, delta="word ")
            audio = b64encode(stamped(DELTA_MS)).decode()
            self.send("response.output_audio.delta", **where, delta=audio)
            self.scene.samples.sent_down += 1
        self.send("response.output_audio.done", **where)
        self.send("response.output_audio_transcript.done", **where, transcript=said)
        return item | {"content": [{"type": "output_audio", "transcript": said}]}

    async def read_aloud(self, where):
        item, where = self.open_item(where, type="message", role="assistant", content=[])
        audio = b64encode(NOISE * 15).decode()
        self.send("response.output_audio.delta", **where, content_index=0, delta=audio)
        return item
