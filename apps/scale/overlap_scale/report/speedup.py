"""Speed-up and efficiency, and the choice of what they are relative to."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass

from overlap_scale.report import wording
from overlap_scale.report.series import Point, Series, Spread, spread
from overlap_scale.results import Row


def cost(point: Point, beside: Point) -> Spread | None:
    """Seconds for a unit of work, in the best unit that the runs of both points know."""
    both = point.timed + beside.timed
    by_step = all(row.steps for row in both)
    by_rate = all(row.gcells_per_s and (row.study == "weak" or not by_step) for row in both)

    def of(row: Row) -> float:
        if by_rate and row.gcells_per_s:
            return 1 / row.gcells_per_s
        work = row.ranks if row.study == "weak" else 1
        return (row.seconds or 0) / (work * (row.steps if by_step and row.steps else 1))

    return spread(map(of, point.timed))


@dataclass(frozen=True)
class Baseline:
    """A point whose efficiency is taken to be 100%."""

    series: Series
    point: Point

    def speedup(self, point: Point) -> Spread | None:
        own, base = cost(point, self.point), cost(self.point, point)
        return own.into(base.median * self.point.ranks) if own and base else None

    def efficiency(self, point: Point) -> Spread | None:
        speedup = self.speedup(point)
        return speedup.times(100 / point.ranks) if speedup else None

    def describe(self, user: Series) -> str:
        kind = "simulated" if self.series.first.simulated else "measured"
        owner = "its own" if self.series is user else f"series {self.series.number}'s"
        text = f"{owner} time on {wording.on_ranks([self.point.ranks])}"
        if self.point.ranks > 1 or self.series is not user:
            text = text.replace(" time ", f" {kind} time ")
        return text + ", taken as ideal" * (self.point.ranks > 1)


def problem(series: Series) -> Hashable:
    """Times for a step can be compared where this is the same."""
    command = re.sub(r" --steps[ =]\S+", "", " ".join(wording.program_words(series)))
    return (command, wording.traits(series))


def may_rest_on(series: Series, peer: Series) -> bool:
    """A measurement never rests on a simulation, nor a measured curve on other settings."""
    if not peer.timed or problem(peer) != problem(series):
        return False
    if series.first.simulated:
        return True
    same_settings = peer.first.series == series.first.series
    return not peer.first.simulated and (same_settings or len(series.timed) == 1)


def choose_baseline(series: Series, everyone: list[Series]) -> Baseline | None:
    """A series' own first point, unless a peer starts sooner or the series has no other point."""
    if not series.timed:
        return None
    own = Baseline(series, series.timed[0])
    if own.point.ranks == 1:
        return own
    peers = [Baseline(peer, peer.timed[0]) for peer in everyone if may_rest_on(series, peer)]

    def merit(peer: Baseline) -> tuple[int, bool, float]:
        speedup = own.speedup(peer.point)
        return (
            -peer.point.ranks,
            not peer.series.first.simulated,
            speedup.median if speedup else 0,
        )

    best = max(peers, key=merit)
    return best if best.point.ranks < own.point.ranks or len(series.timed) == 1 else own
