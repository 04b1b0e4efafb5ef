"""Reading EMAIL_URL and VOICEAPP_EMAIL_FROM. No error quotes the URL, which holds a password."""

from dataclasses import dataclass, field
from email.utils import parseaddr
from ipaddress import ip_address
from typing import Literal
from urllib.parse import unquote, urlsplit

SHAPE = "write it as smtp://user:password@host:port, with any / ? # or @ in the password %-encoded"
IMPLICIT_TLS_PORT = 465

Tls = Literal["implicit", "required", "if_offered", "off"]


@dataclass(frozen=True)
class MailServer:
    host: str
    port: int
    tls: Tls
    username: str = ""
    password: str = field(default="", repr=False)

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def mail_server(text: str) -> MailServer:
    try:
        url = urlsplit(text)
        host, port = url.hostname, url.port
    except ValueError:
        raise ValueError(SHAPE) from None
    is_whole = url.path in ("", "/") and url.query in ("", "tls=off") and not url.fragment
    if not (url.scheme in ("smtp", "smtps") and host and is_whole):
        raise ValueError(SHAPE)
    username, password = unquote(url.username or ""), unquote(url.password or "")
    tls: Tls
    if url.scheme == "smtps" or port == IMPLICIT_TLS_PORT:
        tls, port = "implicit", port or IMPLICIT_TLS_PORT
    elif url.query or (_is_this_machine(host) and not password):
        tls = "off"
    else:
        tls = "required" if password and not _is_this_machine(host) else "if_offered"
    return MailServer(host, port or (587 if password else 25), tls, username, password)


def sender(text: str) -> str:
    local, _at, domain = parseaddr(text)[1].rpartition("@")
    if not (local and domain and text.isprintable()):
        raise ValueError("write it as help@shop.example, or as Shop <help@shop.example>")
    return text


def _is_this_machine(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
