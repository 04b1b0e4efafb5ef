"""Pipecat's local chain with its defaults: Silero, Smart Turn, faster-whisper and Piper.

It runs in an environment of its own, and speaks as much of our protocol as a benchmark's caller
needs. In place of a language model it answers at once, with one short sentence that is always new.
"""

import itertools
import sys
from functools import cache
from pathlib import Path

import numpy as np
import soxr
import uvicorn
from fastapi import FastAPI, WebSocket
from loguru import logger
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators import llm_response_universal as aggregators
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.serializers.base_serializer import FrameSerializer
from pipecat.services.piper import tts
from pipecat.services.whisper import stt
from pipecat.transcriptions.language import Language
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pipecat.workers.runner import WorkerRunner

PORT, LANGUAGE, WHISPER, VOICE = int(sys.argv[1]), sys.argv[2], sys.argv[3], Path(sys.argv[4])
LINE_RATE, HEARING_RATE = 24_000, 16_000

# As ours are, its models are loaded once and not for each call.
stt.WhisperModel, tts.PiperVoice.load = cache(stt.WhisperModel), cache(tts.PiperVoice.load)
logger.disable("pipecat")
app, answers = FastAPI(), itertools.count(2)


class Pcm(FrameSerializer):
    def __init__(self):
        super().__init__()
        self._resampler = soxr.ResampleStream(LINE_RATE, HEARING_RATE, 1, "int16", "LQ")  # as ours

    async def serialize(self, frame):
        return frame.audio if isinstance(frame, frames.OutputAudioRawFrame) else None

    async def deserialize(self, data):
        samples = np.frombuffer(data if isinstance(data, bytes) else b"", "<i2")
        audio = self._resampler.resample_chunk(samples).tobytes()
        return frames.InputAudioRawFrame(audio, HEARING_RATE, 1) if audio else None


class Answerer(FrameProcessor):
    def __init__(self, socket):
        super().__init__()
        self._socket, self._text = socket, ""

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if isinstance(frame, frames.LLMContextFrame):
            self._text = f"It ships in {next(answers)} days."
            await self._caption(final=False)
            await self.push_frame(frames.LLMFullResponseStartFrame())
            await self.push_frame(frames.LLMTextFrame(self._text))
            frame = frames.LLMFullResponseEndFrame()
        elif isinstance(frame, frames.BotStoppedSpeakingFrame):
            await self._caption(final=True)
            await self._socket.send_json({"type": "mark", "name": self._text})
        await self.push_frame(frame, direction)

    async def _caption(self, final):
        caption = {"key": self._text, "speaker": "agent", "text": self._text, "final": final}
        await self._socket.send_json({"type": "caption", **caption})


@app.post("/api/calls/", status_code=201)
def dial():
    return {"call": "", "socket_url": f"ws://127.0.0.1:{PORT}/call"}


@app.websocket("/call")
async def call(socket: WebSocket):
    await socket.accept()
    audio = FastAPIWebsocketParams(audio_in_enabled=True, audio_out_enabled=True, serializer=Pcm())
    line = FastAPIWebsocketTransport(socket, audio)
    whisper = stt.WhisperSTTService.Settings(model=WHISPER, language=Language(LANGUAGE))
    piper = tts.PiperTTSService.Settings(voice=VOICE.stem)
    turns = aggregators.LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer())
    caller, agent = aggregators.LLMContextAggregatorPair(LLMContext(), user_params=turns)
    chain = [
        line.input(),
        stt.WhisperSTTService(device="cpu", compute_type="int8", settings=whisper),
        caller,
        Answerer(socket),
        tts.PiperTTSService(download_dir=VOICE.parent, settings=piper),
        line.output(),
        agent,
    ]
    rates = PipelineParams(audio_in_sample_rate=HEARING_RATE, audio_out_sample_rate=LINE_RATE)
    worker = PipelineWorker(Pipeline(chain), params=rates, enable_rtvi=False)

    async def greet(*_):
        await socket.send_json({"type": "mark", "name": "ready"})

    async def hang_up(*_):
        await worker.cancel()

    worker.add_event_handler("on_pipeline_started", greet)
    line.add_event_handler("on_client_disconnected", hang_up)
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()


uvicorn.run(app, host="127.0.0.1", port=PORT, loop="uvloop", log_level="warning")
