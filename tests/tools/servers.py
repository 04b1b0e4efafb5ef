"""Servers on loopback for tools to reach: a shop's API, and a real MCP server."""

import asyncio
import json
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import uvicorn
from mcp.server import MCPServer
from mcp.types import ToolAnnotations

from tests.support.waiting import eventually


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class WebServer:
    """It keeps each request, and answers as it was last told to."""

    def __init__(self, tls=None):
        self.requests = []
        self.stopping = threading.Event()
        self.answers({})
        web = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def respond(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                web.requests.append(Request(self.command, self.path, self.headers, body))
                with suppress(OSError):
                    web.behave(self)

            do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def answers(self, body, status=200, **headers):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()

        def behave(handler):
            handler.send_response(status)
            for name, value in (headers | {"Content_Length": len(content)}).items():
                handler.send_header(name.replace("_", "-"), value)
            handler.end_headers()
            handler.wfile.write(content)

        self.behave = behave

    def hangs(self):
        self.behave = lambda _: self.stopping.wait()

    def drops(self):
        self.behave = lambda handler: handler.connection.shutdown(socket.SHUT_RDWR)

    def drips(self):
        def behave(handler):
            handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            while not self.stopping.wait(0.05):
                handler.wfile.write(b"z")

        self.behave = behave

    def stop(self):
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()


class Workshop:
    """A bicycle workshop's MCP server, over Streamable HTTP or SSE."""

    def __init__(self, transport="http", path=""):
        self.booked, self.headers = [], []
        self.mcp = mcp = MCPServer("workshop", log_level="CRITICAL")
        read_only = ToolAnnotations(read_only_hint=True)

        @mcp.tool(annotations=read_only)
        def opening_hours() -> str:
            """Gives the opening hours of the bicycle repair workshop."""
            return "The workshop is open from nine to six."

        @mcp.tool(annotations=read_only)
        def spare_parts(count: int) -> list[dict]:
            """Lists the spare parts that are on the shelves."""
            if count < 0:
                raise ValueError("the parts database refused user svc_parts")
            return [{"part": f"spoke {number}"} for number in range(count)]

        @mcp.tool()
        async def book_repair(day: str) -> str:
            """Books a bicycle in for a repair on a given day."""
            self.booked.append(day)
            if day == "never":
                await asyncio.sleep(60)
            return f"Your repair is booked for {day}."

        path = path or {"http": "/mcp", "sse": "/sse"}[transport]
        if transport == "http":
            app = mcp.streamable_http_app(streamable_http_path=path)
        else:
            app = mcp.sse_app(sse_path=path)

        async def recording(scope, receive, send):
            self.headers.append({k.decode(): v.decode() for k, v in scope.get("headers", [])})
            await app(scope, receive, send)

        listener = socket.create_server(("127.0.0.1", 0))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.host = f"127.0.0.1:{listener.getsockname()[1]}"
        self.url = f"http://{self.host}{path}"
        config = uvicorn.Config(recording, log_config=None, timeout_graceful_shutdown=0)
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()
        eventually(lambda: self._server.started)

    def stop(self):
        self._server.should_exit = True
        self._thread.join()
