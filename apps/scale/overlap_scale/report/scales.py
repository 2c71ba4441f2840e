"""The limits and ticks of the axes."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from overlap_scale.report.charts import Chart

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
MOST_TICKS = 8


class Scale(NamedTuple):
    low: float
    high: float
    ticks: dict[float, str]


def around(values: Iterable[float], margin: float) -> tuple[float, float]:
    """Limits for a log axis. They span a factor of 2 or more, so that noise looks small."""
    ends = [math.log2(value) for value in values if value > 0]
    span = max(ends) - min(ends)
    room = max(margin * span, (1.1 - span) / 2)
    return 2 ** (min(ends) - room), 2 ** (max(ends) + room)


def powers(base: int, low: float, high: float) -> list[float]:
    first, last = math.ceil(math.log(low, base)), math.floor(math.log(high, base))
    stride = max(1, math.ceil((last - first + 1) / MOST_TICKS))
    return [float(base) ** power for power in range(first, last + 1) if power % stride == 0]


def labelled(ticks: list[float]) -> dict[float, str]:
    if all(1e-3 <= tick < 1e6 for tick in ticks):
        return {tick: f"{tick:.6g}" if tick >= 1 else f"{tick:.3g}" for tick in ticks}
    labels = {}
    for tick in ticks:
        digits, power = f"{tick:.0e}".split("e")
        factor = f"{digits}\N{MULTIPLICATION SIGN}" * (digits != "1")
        labels[tick] = factor + "10" + str(int(power)).translate(SUPERSCRIPTS)
    return labels


def rank_scale(chart: Chart) -> Scale:
    """A tick at each count that was run, or at powers of two if those would collide."""
    counts = sorted({mark.ranks for mark in chart.extent})
    low, high = around(counts, 0.06)
    crowded = any(
        math.log(right / left) / math.log(high / low) < 0.016 * (len(f"{left}{right}") + 1)
        for left, right in zip(counts, counts[1:])
    )
    ticks = powers(2, low, high) if crowded else counts
    return Scale(low, high, {tick: f"{tick:.0f}" for tick in ticks})


def decimal_ticks(low: float, high: float) -> list[float]:
    if high / low > 200:
        return powers(10, low, high)
    factors = (1, 2, 5) if high / low > 8 else (1, 2, 3, 4, 6, 8)
    ticks = [factor * decade for decade in powers(10, low / 10, high) for factor in factors]
    return [tick for tick in ticks if low <= tick <= high]


def value_scale(chart: Chart) -> Scale:
    """Percentages always show all of 0 to 100, and no axis cuts off a bar, but one to zero."""
    values = [value for mark in chart.extent for value in mark.value]
    if not chart.y.logarithmic:
        top = max(100, *values)
        step = 20 if top < 160 else 50 * math.ceil(top / 400)
        ticks = {float(tick): f"{tick:g}" for tick in range(0, int(top * 1.06) + 1, step)}
        return Scale(0, top * 1.06, ticks)
    if chart.y.ideal:
        low, high = around(values + [mark.ranks for mark in chart.extent], 0.06)
        if high / low < 8:
            return Scale(low, high, labelled(decimal_ticks(low, high)))
        doubling = low > 1e-3 and high < 1e5
        return Scale(low, high, labelled(powers(2 if doubling else 10, low, high)))
    low, high = around(values, 0.07)
    return Scale(low, high, labelled(decimal_ticks(low, high)))
