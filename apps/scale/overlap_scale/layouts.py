"""Ranks along each axis."""

from __future__ import annotations

import math

from overlap_scale import values

REST = "N"
read_pattern = values.matching(
    rf"auto|(?!.*{REST}.*{REST})({values.POSITIVE}|{REST})(x({values.POSITIVE}|{REST})){{1,2}}",
    f"auto or a layout such as 2x4 or 1x{REST}",
)


def fit(pattern: str, ranks: int) -> tuple[int, ...] | None:
    """None if the pattern cannot hold that many."""
    sides = pattern.split("x")
    rest = ranks // math.prod(int(side) for side in sides if side != REST)
    layout = tuple(rest if side == REST else int(side) for side in sides)
    return layout if math.prod(layout) == ranks else None


def squarest(ranks: int, axes: int) -> tuple[int, ...]:
    """Later axes get more, as their halos are contiguous."""
    if axes == 1:
        return (ranks,)
    divisors = (d for d in range(1, math.isqrt(ranks) + 1) if ranks % d == 0)
    layouts = (tuple(sorted((d, *squarest(ranks // d, axes - 1)))) for d in divisors)
    return min(layouts, key=sum)
