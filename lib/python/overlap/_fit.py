"""Fits `apply` to small arrays, as the library reads no further than a tile or its image."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._axes import Widths, pairs, per_axis
from ._errors import ArgumentError
from ._rule import Rule, weights_of
from ._values import integer

PERIODS = {"wrap": 1, "reflect": 2}  # of the array as a mode extends it, in lengths


def _fold(offsets: NDArray[Any], length: int, mode: str) -> NDArray[Any]:
    """The nearest offsets that read the same cells."""
    if mode not in PERIODS or abs(offsets).max() <= length:
        return offsets
    period = PERIODS[mode] * length
    return np.asarray((offsets + period // 2) % period - period // 2)


def fit_rule(
    rule: Rule, reach: Widths | None, origin: Any, shape: Sequence[int], modes: Sequence[str]
) -> tuple[Rule, Widths | None]:
    """The same rule, and its reach. Weights that reach past the array are folded."""
    shifts = [integer(shift, "origin") for shift in per_axis(origin, 2, "origin")]
    if isinstance(rule, str):
        if any(shifts):
            raise ArgumentError("`origin` goes with weights; a text has its own offsets")
        return rule, reach
    weights, sides = weights_of(rule, reach)
    offsets = []
    for (lo, hi), shift, length, mode in zip(sides, shifts, shape, modes):
        if not -lo <= shift <= hi:
            raise ArgumentError(f"`origin` is {origin}, which lies outside the weights")
        offsets.append(_fold(np.arange(-lo, hi + 1) - shift, length, mode))
    places = [axis - axis.min() for axis in offsets]
    folded = np.zeros([axis.max() + 1 for axis in places])
    np.add.at(folded, np.ix_(*places), weights)
    return folded, [(-axis.min(), axis.max()) for axis in offsets]


def fit_layout(shape: Sequence[int], reach: Widths | None, ranks: int) -> tuple[int, int] | None:
    """One whose tiles are as thick as the reach, if any is. Zeros leave it to the library."""
    needs = [max(*side, 1) for side in pairs(1 if reach is None else reach, 2, "reach")]
    every = [(rows, ranks // rows) for rows in range(1, ranks + 1) if ranks % rows == 0]
    fitting = [
        layout
        for layout in every
        if all(n == 1 or length // n >= need for n, length, need in zip(layout, shape, needs))
    ]
    if fitting == every and ranks > 1:
        return 0, 0
    return min(fitting, key=lambda n: shape[0] / n[0] + shape[1] / n[1], default=None)
