"""Cuts a run into batches of under a second, between which the ranks can agree to stop."""

from __future__ import annotations

import dataclasses
import math
import time
from collections.abc import Callable

from . import _abi
from ._abi import lib
from ._errors import ArgumentError, CallbackError, DivergedError, check
from ._group import Group
from ._guard import Guard

AIMED_SECONDS = 0.7
STRETCH = 1.3  # of a batch that then reaches the end
GO_ON, FAILED, INTERRUPTED = range(3)


@dataclasses.dataclass(frozen=True)
class Report:
    """As ovl_run_report. The residual is NaN if it was not measured."""

    steps: int = 0
    converged: bool = False
    residual: float = math.nan
    seconds: float = 0


@dataclasses.dataclass
class BatchSize:
    """How many steps to take in one call of the library. The same on all ranks."""

    fuse: int
    interval: int
    seconds: float = math.inf  # a step's, in the last batch

    def note(self, steps: int, seconds: float) -> None:
        if steps:
            self.seconds = seconds / steps

    def takes_whole(self, steps: object) -> bool:
        """Whether it is plainly a number of steps that make one batch."""
        return (
            type(steps) is int
            and steps > 0
            and (steps <= self.fuse or steps * self.seconds <= AIMED_SECONDS)
        )

    def next_steps(self, left: int) -> int:
        """An even number of exchanges if time allows, as that leaves the arrays in place."""
        affordable = AIMED_SECONDS / self.seconds
        rounds = 2 * self.fuse * self.interval
        unit = rounds if rounds <= affordable else self.fuse
        steps = unit * max(int(affordable / unit), 1)
        return left if STRETCH * steps >= left else steps


@dataclasses.dataclass
class Run:
    group: Group
    stencil: int
    batch_size: BatchSize
    first: int  # the stencil's step
    steps: int
    tolerance: float
    check_every: int
    measure: bool
    progress: Callable[[int], object] | None
    same_inputs: bool
    in_place: bool = False

    def __post_init__(self) -> None:
        if min(self.steps, self.check_every) < 0 or not self.tolerance >= 0:
            raise ArgumentError("`steps`, `tolerance` and `check_every` may not be negative or NaN")
        self.check_every = self.check_every or int(self.tolerance > 0)

    def _next_batch(self, taken: int) -> tuple[int, bool]:
        """Its steps, and whether it tests any.

        A report on an untested step could find a divergence there, and so depend on the cut.
        """
        left, step = self.steps - taken, self.first + taken
        steps = self.batch_size.next_steps(left)
        if steps == left or not self.check_every:
            return steps, bool(self.check_every)
        to_last_tested = steps - (step + steps) % self.check_every
        return (to_last_tested, True) if to_last_tested > 0 else (steps, False)

    def _take_batch(self, done: Report, stream: int, guard: Guard) -> tuple[Report, int]:
        steps, tested = self._next_batch(done.steps)
        config = _abi.run_config(steps=steps, stream=stream, in_place=self.in_place)
        config.same_inputs = self.same_inputs
        if tested:
            config.tolerance, config.check_every = self.tolerance, self.check_every
        if progress := self.progress:
            _abi.set_callback(
                config,
                "progress",
                lambda taken, _: guard.error or guard.call(progress, done.steps + taken),
            )
        report = _abi.run_report(steps=steps, residual=math.nan)
        reports = tested or (self.measure and done.steps + steps == self.steps)
        start = time.perf_counter()
        with self.group.calling():
            check(lib.ovl_stencil_run(self.stencil, config, report if reports else None))
        failure = INTERRUPTED if isinstance(guard.error, KeyboardInterrupt) else FAILED
        seconds, vote = self.group.maximum(
            time.perf_counter() - start, GO_ON if guard.error is None else failure
        )
        self.batch_size.note(report.steps, seconds)
        taken = done.steps + report.steps
        return Report(taken, report.converged, report.residual, done.seconds + seconds), int(vote)

    def take(self, stream: int, in_place: bool, guard: Guard) -> Report:
        """A stop is left in the guard, on all ranks."""
        self.in_place = in_place
        self.group.match(steps=self.steps, tolerance=self.tolerance, check_every=self.check_every)
        try:
            done, vote = self._take_batch(Report(), stream, guard)
            while vote == GO_ON and done.steps < self.steps and not done.converged:
                done, vote = self._take_batch(done, stream, guard)
        except DivergedError as error:
            raise self.group.shared(error) from None
        if vote == INTERRUPTED:
            guard.error = self.group.shared(guard.error or KeyboardInterrupt())
        elif vote == FAILED:
            others = CallbackError("an exception on another rank has stopped the run")
            guard.error = self.group.shared(guard.error or others)
        return done
