"""Log lines carry the call's id, and nothing that a caller said."""

import logging
import traceback
from contextvars import ContextVar
from typing import Any

from django.conf import settings

current_call: ContextVar[str] = ContextVar("current_call", default="-")


class CallFilter(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        record.call = getattr(record, "call", None) or current_call.get()
        return True


class PrivateFormatter(logging.Formatter):
    """Shows where an exception came from but, outside DEBUG, not its text, which quotes data."""

    def formatException(self, ei: Any) -> str:
        if settings.DEBUG:
            return super().formatException(ei)
        kind, _, trace = ei
        return "".join(traceback.format_tb(trace)) + getattr(kind, "__name__", "")
