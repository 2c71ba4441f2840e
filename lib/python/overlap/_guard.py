"""Holds exceptions back while C is on the stack, where ctypes would print and drop them."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable
from typing import Any

from ._errors import check

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGALRM)


class Guard:
    """Keeps the first exception of a callback or a signal's handler, and raises it on leaving.

    Handlers count because Python runs them at a callback's very entry, before any `try`.
    """

    def __init__(self) -> None:
        self.error: BaseException | None = None
        self._handlers: dict[int, Any] = {}

    def __enter__(self) -> Guard:
        if threading.current_thread() is threading.main_thread():
            for number in SIGNALS:
                if callable(handler := signal.getsignal(number)):
                    self._handlers[number] = handler
                    signal.signal(number, self._handle)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            if (replaced := signal.signal(number, handler)) != self._handle:
                signal.signal(number, replaced)  # a callback or a handler has set its own
        error, self.error = self.error, None
        if error is not None:
            try:
                raise error
            finally:
                del error  # a cycle would keep the traceback's arrays

    def _handle(self, number: int, frame: object) -> None:
        self.call(self._handlers[number], number, frame)

    def call(self, function: Callable[..., object], *arguments: object) -> bool:
        """Returns whether it failed."""
        try:
            function(*arguments)
        except BaseException as error:
            if self.error is None:
                self.error = error
            return True
        return False

    def check(self, status: int) -> None:
        """The library's word for a failed callback would only clutter the traceback."""
        if self.error is None:
            check(status)
