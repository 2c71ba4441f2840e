"""Sorts runs into points, and points into series."""

from __future__ import annotations

import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from overlap_scale.results import Row

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def distinct(values: Iterable[Key | None]) -> list[Key]:
    """Those that are known, in the order of their first appearance."""
    return [value for value in dict.fromkeys(values) if value is not None and value != ""]


class Spread(NamedTuple):
    low: float
    median: float
    high: float

    def times(self, factor: float) -> Spread:
        return Spread(self.low * factor, self.median * factor, self.high * factor)

    def into(self, dividend: float) -> Spread:
        return Spread(dividend / self.high, dividend / self.median, dividend / self.low)


def spread(values: Iterable[float | None]) -> Spread | None:
    known = [value for value in values if value is not None]
    return Spread(min(known), statistics.median(known), max(known)) if known else None


@dataclass(frozen=True)
class Point:
    """The repeats of one series on one number of ranks."""

    ranks: int
    rows: list[Row]

    @property
    def done(self) -> list[Row]:
        return [row for row in self.rows if row.status == "ok"]

    @property
    def failed(self) -> list[Row]:
        return [row for row in self.rows if row.status != "ok"]

    @property
    def profiled(self) -> list[Row]:
        return [row for row in self.done if row.timers]

    @property
    def timed(self) -> list[Row]:
        """Timers cost time, so their runs count only where there are no others."""
        rows = [row for row in self.done if row.seconds and row.steps != 0]
        return [row for row in rows if not row.timers] or rows

    @property
    def shared(self) -> tuple[str, ...]:
        gpus = any(row.shared_gpus for row in self.done)
        cores = any(row.shared_cores for row in self.done)
        return ("GPU",) * gpus + ("core",) * cores

    @property
    def rate(self) -> Spread | None:
        cost = spread(1 / row.gcells_per_s for row in self.timed if row.gcells_per_s)
        return cost.into(1) if cost else None

    @property
    def hidden(self) -> Spread | None:
        share = spread(row.hidden for row in self.profiled)
        return share.times(100) if share else None


@dataclass(eq=False)
class Series:
    folder: str
    points: list[Point]
    number: int  # from 1, among the series of its kind of study
    label: str = ""

    @property
    def first(self) -> Row:
        """For the columns that all rows of a series share."""
        return self.points[0].rows[0]

    @property
    def done(self) -> list[Row]:
        return [row for point in self.points for row in point.done]

    @property
    def timed(self) -> list[Point]:
        return [point for point in self.points if point.timed]

    @property
    def is_prediction(self) -> bool:
        """Else its ranks were real, even if their link was simulated."""
        return self.first.simulated and not any(row.nodes and row.ranks > 1 for row in self.done)

    @property
    def has_steps(self) -> bool:
        return all(row.steps for row in self.done)

    def phase(self, point: Point, column: str) -> Spread | None:
        """Seconds for a step, or for the whole run if the program counts no steps."""
        each_step = self.has_steps
        return spread(
            getattr(row, column) / (row.steps if each_step else 1)
            for row in point.profiled
            if getattr(row, column) is not None
        )


def identity(row: Row) -> Hashable:
    link = (row.delay_us, row.bandwidth_gb_s) if row.simulated else None
    return (row.series, row.program, link)


def natural_order(row: Row) -> str:
    """So that fuse=2 comes before fuse=16."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), row.series)


def gather(folders: dict[str, list[Row]], study: str) -> list[Series]:
    """The series of one kind of study, `strong` or `weak`."""
    found: list[Series] = []
    for folder, rows in folders.items():
        own = sorted((row for row in rows if row.study == study), key=natural_order)
        for alike in grouped(own, identity).values():
            by_ranks = grouped(alike, lambda row: row.ranks)
            points = [Point(ranks, by_ranks[ranks]) for ranks in sorted(by_ranks)]
            found.append(Series(folder, points, len(found) + 1))
    return found
