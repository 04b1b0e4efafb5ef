"""Where a call comes from."""

import ipaddress
import re

from django.http import HttpRequest

from tools.addresses import WITHHELD

_CALLER_ID = re.compile(r"\+?[0-9]{3,15}|(client|sips?):[!-~]+")
# Carriers send a word for a withheld number, or its letters as a keypad's digits: ANONYMOUS,
# RESTRICTED, UNAVAILABLE, BLOCKED and UNKNOWN.
_PLACEHOLDER = re.compile(
    r"\+?1?(0+|266696687|7378742833|86282452253|2562533|8656696)"
    r"|\w+:(anonymous|restricted|unavailable|blocked|unknown|private)(@.*)?",
    re.IGNORECASE,
)
_FORWARDING_HEADERS = ("X-Forwarded-For", "Forwarded", "X-Real-IP")


def network_of(address: str) -> str:
    """One IPv6 subscriber has a whole /64 to call from, so that is what limits must count."""
    try:
        ip = ipaddress.IPv6Address(address)
    except ValueError:
        return address[:64]
    return str(ip.ipv4_mapped or ipaddress.ip_network((ip, 64), strict=False))


def phone_address(caller_id: str) -> str:
    """One end of a phone call, or `WITHHELD` for anything that names nobody."""
    is_named = _CALLER_ID.fullmatch(caller_id) and not _PLACEHOLDER.fullmatch(caller_id)
    return caller_id if is_named else WITHHELD


def is_from_unlisted_proxy(request: HttpRequest) -> bool:
    """Had its proxy been trusted, the request's address would be one that the proxy forwarded."""
    forwarded = " ".join(request.headers.get(name, "") for name in _FORWARDING_HEADERS).strip()
    address = re.escape(request.META.get("REMOTE_ADDR", ""))
    return bool(forwarded) and not re.search(rf"(?<![\w.]){address}(?![\w.])", forwarded)
