"""The clock of the test's own server, its callers and its fake providers. It can skip ahead."""

import asyncio
import threading
import time

_skipped_s = 0.0
_skipping = threading.Condition()


def now():
    return time.monotonic() + _skipped_s


def skip(seconds):
    global _skipped_s
    with _skipping:
        _skipped_s += seconds
        _skipping.notify_all()


def sleep_until(moment):
    with _skipping:
        while (left_s := moment - now()) > 0:
            _skipping.wait(left_s)


class EventLoop(asyncio.SelectorEventLoop):
    def time(self):
        return now()
