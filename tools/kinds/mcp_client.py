"""Talking to an MCP server, through the official SDK and our guarded client."""

from __future__ import annotations

import threading
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import httpx2

from tools import outbound
from tools.registry import Json

if TYPE_CHECKING:
    from mcp import Client
    from mcp.types import CallToolResult, Tool

T = TypeVar("T")

MAX_TOOLS = 200


@dataclass(frozen=True)
class Server:
    url: str
    headers: dict[str, str]
    transport: str  # "http" or "sse"
    timeout_s: float

    def list_tools(self) -> list[Tool]:
        async def every_page(client: Client) -> list[Tool]:
            page = await client.list_tools()
            tools = page.tools
            while page.next_cursor and len(tools) <= MAX_TOOLS:
                page = await client.list_tools(cursor=page.next_cursor)
                tools += page.tools
            if len(tools) > MAX_TOOLS:
                raise outbound.OutboundError(f"The server has more than {MAX_TOOLS} tools.")
            return tools

        return self._use(every_page)

    def call_tool(self, name: str, arguments: Json) -> CallToolResult:
        return self._use(lambda client: client.call_tool(name, arguments))

    def _use(self, work: Callable[[Client], Awaitable[T]]) -> T:
        # Slow to load: see `tasks.load_mcp_sdk`.
        from mcp import Client, MCPError
        from mcp.client.sse import sse_client
        from mcp.client.streamable_http import streamable_http_client

        sent = threading.Event()
        refusals: list[int] = []

        async def note(response: httpx2.Response) -> None:
            if response.request.method == "POST":  # the SDK's errors leave the status out
                refusals[:] = [response.status_code] if response.is_error else []

        async def session() -> T:
            http = outbound.client(self.headers)
            http.event_hooks["response"].append(note)
            transport = (
                sse_client(self.url, httpx_client_factory=lambda *_, **__: http)
                if self.transport == "sse"
                else streamable_http_client(self.url, http_client=http)
            )
            try:
                async with Client(transport, validate_tool_results=False) as client:
                    sent.set()
                    return await work(client)
            except* MCPError as errors:
                if refusals:
                    raise outbound.status_error(refusals[0]) from None
                cause = str(outbound.first_error(errors))[:200]
                raise outbound.OutboundError(f"The MCP exchange failed: {cause}") from None

        return outbound.complete(session(), self.timeout_s, sent)
