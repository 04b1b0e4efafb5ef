"""What a provider's errors mean, and what staff are told of them.

xAI's codes mostly repeat the error's type, and nothing documents how it refuses a key or an empty
account, so the words of the message count as much as the code.
"""

import re
from collections.abc import Iterable
from http import HTTPStatus
from typing import Literal

from tools.results import Json
from voiceapp.providers.quoting import quoted

Kind = Literal[
    "key", "credit", "busy", "settings", "address", "unreachable", "lost", "expired", "other"
]

_EXPLANATIONS: dict[Kind, str] = {
    "key": "{label} refused the key. Check {prefix}_API_KEY, and that it may use this model.",
    "credit": "The {label} account has no credit left. Add some, or raise its spending limit.",
    "busy": "{label} is at the account's limit of simultaneous calls or requests. "
    "Ask for a higher limit, or lower {prefix}_MAX_CALLS.",
    "settings": "{label} rejected the agent's settings. Check its model, voice and tools.",
    "address": "{label} refused the connection. Check {prefix}_REALTIME_URL and the agent's model.",
    "unreachable": "{label} could not be reached. Check the network and {prefix}_REALTIME_URL.",
    "lost": "The connection to {label} was lost.",
    "expired": "{label} ended the connection at its time limit.",
    "other": "{label} reported an error.",
}
_PATTERNS: dict[Kind, str] = {
    "credit": r"insufficient.quota|billing.hard.limit|spending limit"
    r"|(any|no|out of|enough|available|insufficient) credits?\b",
    "key": r"(invalid|incorrect).api.key|account.deactivated",
    "expired": r"^(max_duration|timeout) |session_expired",
    "busy": r"rate.limit|too many (concurrent|requests|connections)|concurrency",
}
# Races that cannot be avoided: we cancelled, truncated or asked just as the provider moved on.
_HARMLESS = (
    r"no active response|response_cancel_not_active|already.has.(an.)?active.response"
    r"|truncat|already shorter|unsupported_content_type"
)


class Fault(Exception):
    """Its detail is in the provider's own words, and may hold a secret: show only `explain`."""

    def __init__(self, kind: Kind, detail: str = "") -> None:
        super().__init__(kind)
        self.kind = kind
        self.detail = detail

    @classmethod
    def of_error(cls, error: Json, *, ready: bool) -> "Fault | None":
        """For an `error` event or a failed response. A harmless one is no fault."""
        message = str(error.get("message") or error.get("code") or "")
        words = f"{error.get('type')} {error.get('code')} {message}"
        if ready:
            if re.search(_HARMLESS, words, re.IGNORECASE):
                return None
            # An MCP server's own complaint, of a bad key for one, says nothing of our account.
            return cls(("mcp" not in words.lower() and _recognise(words)) or "other", message)
        transient = error.get("type") in ("server_error", "internal_error")
        return cls(_recognise(words) or ("lost" if transient else "settings"), message)

    @classmethod
    def of_handshake(cls, status: int, body: str) -> "Fault":
        by_status: dict[int, Kind] = {
            HTTPStatus.UNAUTHORIZED: "key",
            HTTPStatus.PAYMENT_REQUIRED: "credit",
            HTTPStatus.FORBIDDEN: "key",
            HTTPStatus.REQUEST_TIMEOUT: "unreachable",
            HTTPStatus.TOO_MANY_REQUESTS: "busy",
        }
        otherwise: Kind = "address" if 200 <= status < 500 else "unreachable"
        return cls(_recognise(body) or by_status.get(status, otherwise), f"HTTP {status:d} {body}")

    @classmethod
    def of_close(cls, code: int, reason: str) -> "Fault":
        return cls(_recognise(reason) or "lost", f"closed with code {code:d} {reason}")

    @property
    def retry(self) -> bool:
        return self.kind not in ("key", "credit", "settings", "address")

    @property
    def survivable(self) -> bool:
        """Whether a working connection is still of use after it."""
        return self.kind in ("busy", "other")

    def explain(self, label: str, prefix: str, secrets: Iterable[str]) -> str:
        explanation = _EXPLANATIONS[self.kind].format(label=label, prefix=prefix)
        detail = quoted(self.detail, secrets)
        return f"{explanation} ({detail})" if detail else explanation


def _recognise(words: str) -> Kind | None:
    patterns = _PATTERNS.items()
    return next((kind for kind, regex in patterns if re.search(regex, words, re.IGNORECASE)), None)
