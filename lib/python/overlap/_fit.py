"""The reach and the layout for `apply`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from operator import truediv
from typing import Any

from ._axes import Widths, pairs, per_axis
from ._errors import ArgumentError
from ._rule import weights_of
from ._stages import Rule, stages_of
from ._tracer import Trace
from ._values import integer


def fit_reach(rule: Rule | Trace, reach: Widths | None, origin: Any, ndim: int) -> Widths | None:
    shifts = [integer(shift, "origin") for shift in per_axis(origin, ndim, "origin")]
    if isinstance(rule, Trace) or stages_of(rule):
        if any(shifts):
            raise ArgumentError("`origin` goes with weights; other rules have their own offsets")
        return reach
    sides = [(lo + by, hi - by) for (lo, hi), by in zip(weights_of(rule, reach, ndim)[1], shifts)]
    if min(map(min, sides)) < 0:
        raise ArgumentError(f"`origin` is {origin}, which lies outside the weights")
    return sides


def _layouts(ranks: int, ndim: int) -> Iterator[tuple[int, ...]]:
    if ndim == 1:
        yield (ranks,)
        return
    for first in range(1, ranks + 1):
        if ranks % first == 0:
            yield from ((first, *rest) for rest in _layouts(ranks // first, ndim - 1))


def fit_layout(
    shape: Sequence[int], rule: Rule | Trace, reach: Widths | None, ranks: int, mirrors_cell: bool
) -> tuple[int, ...] | None:
    """One whose tiles are as thick as a step's reach, if any is. Zeros leave it to the library."""
    sides = pairs(1 if reach is None else reach, len(shape), "reach")
    if isinstance(rule, Trace):
        needs = [max(far, 1) + mirrors_cell for far in rule.reach]
    else:
        needs = [max(*side, 1) * (len(stages_of(rule)) or 1) + mirrors_cell for side in sides]
    every = list(_layouts(ranks, len(shape)))
    fitting = [
        layout
        for layout in every
        if all(n == 1 or length // n >= need for n, length, need in zip(layout, shape, needs))
    ]
    if fitting == every and ranks > 1:
        return (0,) * len(shape)
    # A tile's surface is in proportion to this sum.
    return min(fitting, key=lambda layout: sum(map(truediv, layout, shape)), default=None)
