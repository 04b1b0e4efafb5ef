"""The one HTTP client for addresses that staff type: public hosts only, a deadline, a size cap.

Requests run on one lasting event loop. That keeps connections open between tool runs, and makes
the deadline cover everything: the name lookup, redirects, and a reply that arrives drop by drop.
"""

import asyncio
import logging
import socket
import threading
from collections.abc import AsyncIterator, Coroutine, Mapping
from functools import cache
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any, TypeVar

import httpcore2
import httpx2
from django.conf import settings

from tools.concurrency.event_loop import background_loop

T = TypeVar("T")

MAX_REPLY_BYTES = 2_000_000
MAX_REDIRECTS = 5
_CONNECT_S = 4  # for each of a host's addresses
_GLOBAL_UNICAST = ip_network("2000::/3")  # leaves out mapped and NAT64 forms of IPv4 addresses

# At any log level: these quote addresses and messages, which hold credentials and callers' words.
for _library in ("httpx2", "httpcore2", "mcp.client"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)


class OutboundError(Exception):
    """Its text is for staff, and holds no path or credential.

    `unsure` means that the server may have acted on the request.
    """

    def __init__(
        self, cause: str, *, unsure: bool = False, timed_out: bool = False, too_large: bool = False
    ) -> None:
        super().__init__(cause)
        self.unsure = unsure
        self.timed_out = timed_out
        self.too_large = too_large


def send(
    method: str,
    url: str,
    *,
    timeout_s: float,
    headers: Mapping[str, str] | None = None,
    trusted: bool = False,
    **body: Any,
) -> httpx2.Response:
    """The whole reply, whatever its status, or `OutboundError`.

    `body` is httpx's `content`, `data`, `json` or `params`. Only an address that comes from the
    environment is `trusted`, and so may be private without being listed.
    """
    sent = threading.Event()

    async def trace(step: str, _: Any) -> None:
        if step.endswith("send_request_headers.started"):
            sent.set()

    async def exchange() -> httpx2.Response:
        http = client(trusted=trusted)
        request = http.build_request(
            method, url, headers=headers, extensions={"trace": trace}, **body
        )
        for _ in range(MAX_REDIRECTS + 1):
            response = await http.send(request)
            if not response.next_request:
                return response
            request = _redirected(response, response.next_request)
        raise OutboundError("The server redirects too many times.")

    return complete(exchange(), timeout_s, sent)


def client(headers: Mapping[str, str] | None = None, trusted: bool = False) -> httpx2.AsyncClient:
    """A guarded client for use inside `complete`. It shares connections, but never cookies."""
    return httpx2.AsyncClient(
        transport=_transport(trusted),
        headers={"User-Agent": "voiceapp", **(headers or {})},
        timeout=None,
        trust_env=False,
    )


def complete(work: Coroutine[Any, Any, T], timeout_s: float, sent: threading.Event) -> T:
    """Wait for `work`, which sets `sent` once the server could act, or raise `OutboundError`."""
    future = asyncio.run_coroutine_threadsafe(work, background_loop())
    try:
        return future.result(timeout_s)
    except TimeoutError:
        future.cancel()
        cause = f"The server did not answer within {timeout_s:.2g} s."
        raise OutboundError(cause, unsure=sent.is_set(), timed_out=True) from None
    except Exception as error:
        first = first_error(error)
        too_large = isinstance(first, OutboundError) and first.too_large
        raise OutboundError(_cause(first), unsure=sent.is_set(), too_large=too_large) from error


def is_listed(host: str, port: int) -> bool:
    """Whether the installer lets us reach this host even at a private address."""
    listed = {each.strip().lower() for each in settings.ALLOWED_PRIVATE_HOSTS}
    return bool(listed & {host, f"{host}:{port}"})


def is_public(address: str) -> bool:
    """Whether an IP address is an ordinary one on the internet."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address) and (ip not in _GLOBAL_UNICAST or ip.sixtofour or ip.teredo):
        return False
    return ip.is_global and not ip.is_multicast


def _redirected(response: httpx2.Response, onward: httpx2.Request) -> httpx2.Request:
    """The next request. Our headers and body go to no other server, and a change is not lost."""
    old, new = response.request.url, onward.url
    upgraded = (new.scheme, new.host, new.port) == ("https", old.host, old.port)
    same_server = upgraded or (new.scheme, new.netloc) == (old.scheme, old.netloc)
    only_fetches = response.request.method == "GET" or response.status_code == 303
    if same_server and (only_fetches or onward.method == response.request.method):
        return onward
    if only_fetches:
        return httpx2.Request("GET", new)
    raise OutboundError(f"The server redirects to {new.scheme}://{new.host}: use that address.")


def status_error(status: int) -> OutboundError:
    """A server that reports a fault of its own may have met it after making the change."""
    return OutboundError(f"The server answered with status {status}.", unsure=status >= 500)


def first_error(error: BaseException) -> BaseException:
    return first_error(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _cause(error: BaseException) -> str:
    match error:
        case OutboundError():
            return str(error)
        case httpx2.HTTPStatusError():
            return str(status_error(error.response.status_code))
        case httpx2.ConnectError() | httpx2.ConnectTimeout():
            return f"The server could not be reached ({error})."
        case httpx2.InvalidURL() | httpx2.UnsupportedProtocol():
            return "The address is not a valid http or https one."
    return f"The exchange with the server broke off ({type(error).__name__})."


class _GuardedNetwork(httpcore2.AnyIOBackend):
    """Connects to the very addresses that it checked, so a second lookup cannot change them."""

    async def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> Any:
        try:
            found = await background_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except socket.gaierror:
            raise OutboundError(f"No server is named {host}.") from None
        *others, last = addresses = [str(each[4][0]) for each in found]
        if not is_listed(host, port) and not all(map(is_public, addresses)):
            raise OutboundError(
                f"{host} is a private address. "
                "The installer can allow it in VOICEAPP_ALLOWED_PRIVATE_HOSTS."
            )
        for address in others:
            try:
                return await super().connect_tcp(address, port, _CONNECT_S)
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
                continue
        return await super().connect_tcp(last, port)


class _CappedBody(httpx2.AsyncByteStream):
    """A body, measured after it is decompressed."""

    def __init__(self, response: httpx2.Response) -> None:
        self.response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self.response.aiter_bytes():
            if (size := size + len(chunk)) > MAX_REPLY_BYTES:
                cause = f"The reply is over {MAX_REPLY_BYTES // 10**6} MB."
                raise OutboundError(cause, too_large=True)
            yield chunk

    async def aclose(self) -> None:
        await self.response.aclose()


class _Transport(httpx2.AsyncHTTPTransport):
    def __init__(self, trusted: bool) -> None:
        # httpx has no argument for the network under its pool.
        self._pool = httpcore2.AsyncConnectionPool(
            ssl_context=httpx2.create_ssl_context(),
            max_connections=None,  # each tool has its share of runs: see `shares`
            max_keepalive_connections=100,
            keepalive_expiry=4,  # many servers close an idle connection at 5 s
            network_backend=None if trusted else _GuardedNetwork(),
        )

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        response = await super().handle_async_request(request)
        headers = response.headers.copy()
        headers.pop("Content-Encoding", None)
        return httpx2.Response(response.status_code, headers=headers, stream=_CappedBody(response))

    async def __aexit__(self, *_: Any) -> None:
        """The connections outlive each client."""


_transport = cache(_Transport)
