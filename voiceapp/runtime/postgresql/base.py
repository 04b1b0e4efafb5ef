"""Django's pooled backend, but no tool can empty the pool.

Django keeps a thread's connection until its work ends. Inside `share_of`, the connection goes back
after each query or transaction, so a tool that waits for something else holds none. A tool that
hangs in a query or a transaction holds at most a quarter of the pool.
"""

import threading
from typing import Any
from weakref import WeakSet

from django.db import OperationalError
from django.db.backends import utils
from django.db.backends.postgresql import base

from tools.concurrency.shares import running_as

_shares: dict[str, threading.Semaphore] = {}


class Cursor(utils.CursorWrapper):
    def close(self) -> None:
        self.cursor.close()
        self.db.open_cursors.discard(self)
        self.db.release_if_idle()


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.open_cursors: WeakSet[Cursor] = WeakSet()
        self._share: threading.Semaphore | None = None
        self._is_ready = False  # connected, and set up

    def connect(self) -> None:
        self._is_ready = False
        self._take_share()
        try:
            super().connect()
        except BaseException:
            self._return_share()
            raise
        self._is_ready = True

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._return_share()

    def make_cursor(self, cursor: Any) -> Cursor:
        self.open_cursors.add(wrapped := Cursor(cursor, self))
        return wrapped

    def set_autocommit(self, *args: Any, **kwargs: Any) -> None:
        """Turning it back on is the last step of a transaction."""
        super().set_autocommit(*args, **kwargs)
        self.release_if_idle()

    def release_if_idle(self) -> None:
        if running_as.get() and self._is_ready and self.autocommit and not self.open_cursors:
            self.close()

    def _take_share(self) -> None:
        if (name := running_as.get()) and (pool := self.settings_dict["OPTIONS"].get("pool")):
            share = _shares.setdefault(name, threading.Semaphore(max(1, pool["max_size"] // 4)))
            if not share.acquire(timeout=pool["timeout"]):
                raise OperationalError(f"{name} is using all its database connections.")
            self._share = share

    def _return_share(self) -> None:
        if self._share:
            self._share.release()
            self._share = None
