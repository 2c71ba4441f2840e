"""A run's progress bar."""

from __future__ import annotations

import datetime
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Union

Progress = Union[bool, Callable[[int], object], None]
WIDTH = 24
PAUSE_SECONDS = {True: 0.1, False: 1}  # between drawings, on a terminal and in a log or notebook


class _Bar:
    def __init__(self, steps: int, may_end_early: bool) -> None:
        self._steps, self._bound = steps, "at most " * may_end_early
        self._start = self._drawn = time.monotonic()
        self._taken = self._length = 0
        self._pause = PAUSE_SECONDS[sys.stderr.isatty()]

    def __call__(self, taken: int) -> None:
        self._taken = taken
        if time.monotonic() - self._drawn >= self._pause:
            self.draw()

    def draw(self, end: str = "") -> None:
        self._drawn = time.monotonic()
        share, seconds = self._taken / self._steps if self._steps else 1, self._drawn - self._start
        line = f"[{'#' * int(WIDTH * share):{WIDTH}}] {int(100 * share):3}%"
        line += f", {self._taken} of {self._bound}{self._steps} steps in {_clock(seconds)}"
        if share and not end:
            line += f", {self._bound}{_clock(seconds / share - seconds)} left"
        print(f"\r{line:{self._length}}", end=end, file=sys.stderr, flush=True)
        self._length = len(line)


def _clock(seconds: float) -> datetime.timedelta:
    return datetime.timedelta(seconds=round(seconds))


@contextmanager
def shown(
    progress: Progress, steps: int, may_end_early: bool, rank: int
) -> Iterator[Callable[[int], object] | None]:
    """The function that a run is to call. True asks for a bar, which rank 0 draws."""
    if progress is not True:
        yield progress or None
    elif rank:
        yield lambda _: None
    else:
        bar = _Bar(steps, may_end_early)
        bar.draw()
        try:
            yield bar
        finally:
            bar.draw("\n")
