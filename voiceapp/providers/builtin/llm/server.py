"""The connection to an OpenAI-compatible chat server, and what staff are told when it fails."""

from functools import cached_property

import httpx2
from django.conf import settings
from pydantic import ValidationError

from tools.results import Json
from voiceapp.providers.builtin.llm.completions import Chunk, Completion, Models, Unusable
from voiceapp.providers.quoting import quoted

FAILURES = (
    httpx2.HTTPError,
    httpx2.InvalidURL,
    UnicodeError,
    TimeoutError,
    ValidationError,
    Unusable,
)


class ChatServer:
    def __init__(self, model: str) -> None:
        """A blank model means the configured one, or else the first that the server lists."""
        self._model = model or settings.LLM_MODEL
        self.id = (settings.LLM_URL, self._model)

    @cached_property
    def _client(self) -> httpx2.AsyncClient:
        """Made on first use, so that a mistyped address or key is a failure like any other."""
        address = httpx2.URL(settings.LLM_URL.rstrip("/").removesuffix("/chat/completions"))
        key = settings.LLM_API_KEY
        return httpx2.AsyncClient(
            base_url=address.copy_with(path="/v1") if address.path == "/" else address,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=None,
            # A connection that the server closes just as we reuse it would lose the request.
            limits=httpx2.Limits(max_keepalive_connections=0),
        )

    async def aclose(self) -> None:
        if "_client" in vars(self):
            await self._client.aclose()

    async def complete(self, request: Json) -> Completion:
        self._model = self._model or await self._first_model()
        # Streamed, since a server then stops work on a reply as soon as we hang up.
        request = request | {"model": self._model, "stream": True}
        completion = Completion()
        async with self._client.sse("chat/completions", method="POST", json=request) as stream:
            if not stream.response.is_success:
                await stream.response.aread()
                stream.response.raise_for_status()
            async for event in stream:
                if event.data not in ("", "[DONE]"):
                    completion.add(Chunk.model_validate_json(event.data))
        return completion

    async def _first_model(self) -> str:
        response = (await self._client.get("models")).raise_for_status()
        for model in Models.model_validate_json(response.content).data:
            return model.id
        raise Unusable("it lists no model")


def explain(error: Exception) -> str:
    """One of the `FAILURES`, for staff."""
    return (
        f"The language model failed ({_cause(error)}), so the built-in rules answer. "
        "Check VOICEAPP_LLM_URL, VOICEAPP_LLM_MODEL and VOICEAPP_LLM_API_KEY."
    )


def _cause(error: Exception) -> str:
    match error:
        case httpx2.HTTPStatusError(response=response):
            words = quoted(response.text, [settings.LLM_API_KEY])
            return f"it answered {response.status_code} {words}".strip()
        case TimeoutError():
            return "it did not answer in time"
        case ValidationError():
            return "its reply was not a chat completion"
        case Unusable():
            return str(error)
    return type(error).__name__
