"""Log lines carry the call's id, and nothing that a caller said."""

import logging
import traceback
from contextvars import ContextVar
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError

from tools.masking import without_written_cards

# The messages of these are about the code or the installation, and quote no caller's data.
IMPERSONAL = (AttributeError, ImportError, ImproperlyConfigured, NameError, OperationalError)

current_call: ContextVar[str] = ContextVar("current_call", default="-")


class CallFilter(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        record.call = getattr(record, "call", None) or current_call.get()
        return True


class PrivateFormatter(logging.Formatter):
    """Shows where an exception came from but, outside DEBUG, not text that may quote data."""

    def format(self, record: logging.LogRecord) -> str:
        return without_written_cards(super().format(record))

    def formatException(self, ei: Any) -> str:
        kind, error, trace = ei
        if settings.DEBUG or isinstance(error, IMPERSONAL):
            ending = traceback.format_exception_only(error)
        else:
            ending = [getattr(kind, "__name__", "")]
        for each in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
            ending += ["\n", self.formatException((type(each), each, each.__traceback__))]
        return "".join([*traceback.format_tb(trace), *ending]).rstrip()
