"""The same relay on the OpenAI Agents SDK, tracing off. It runs in an environment of its own."""

import asyncio
import sys

import uvicorn
from agents import function_tool, set_tracing_disabled
from agents.realtime import RealtimeAgent, RealtimeRunner
from fastapi import FastAPI, WebSocket

PORT, PROVIDER_URL = int(sys.argv[1]), sys.argv[2]

set_tracing_disabled(True)
app = FastAPI()


@function_tool
async def lookup(delay_s: float) -> str:
    """Looks an order up in the warehouse and returns its shipping status."""
    if delay_s:
        await asyncio.sleep(delay_s)
    return "shipped"


AGENT = RealtimeAgent(name="support", instructions="You serve a shop's customers.", tools=[lookup])


@app.websocket("/call")
async def call(socket: WebSocket):
    await socket.accept()
    runner = RealtimeRunner(AGENT, config={"tracing_disabled": True})
    async with await runner.run(model_config={"url": PROVIDER_URL, "api_key": "none"}) as session:

        async def to_caller():
            async for event in session:
                if event.type == "audio":
                    await socket.send_bytes(event.audio.data)
                elif event.type == "audio_interrupted":
                    await socket.send_text('{"type": "clear"}')

        speaking = asyncio.create_task(to_caller())
        async for audio in socket.iter_bytes():
            await session.send_audio(audio)
        speaking.cancel()


uvicorn.run(app, host="127.0.0.1", port=PORT, loop="uvloop", log_level="warning")
