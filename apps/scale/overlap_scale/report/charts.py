"""What each figure shows. Nothing here draws."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from overlap_scale.report import wording
from overlap_scale.report.scaling import Quantity, Scaling
from overlap_scale.report.series import Point, Series, Spread, distinct, grouped
from overlap_scale.results import PHASES

MOST_LINES = 8
PHASE_NAMES = {f"{phase}_seconds": phase for phase in PHASES} | {"wait_seconds": "exposed wait"}


class Mark(NamedTuple):
    ranks: int
    value: Spread
    shared: tuple[str, ...]


class Line(NamedTuple):
    series: Series
    label: str
    style: int | None  # below MOST_LINES; None for a backdrop to the others
    marks: list[Mark]


@dataclass(frozen=True)
class Axis:
    label: str
    logarithmic: bool = True
    ideal: str = ""  # "ranks" or "100"


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    subtitle: str
    x_label: str
    y: Axis
    lines: list[Line]
    extent: list[Mark]  # what the axes must hold: figures that are compared have the same axes
    notes: list[str]
    alarm: str


def marks(series: Series, quantity: Quantity, axis: Axis) -> list[Mark]:
    return [
        Mark(point.ranks, value, point.shared)
        for point in series.points
        if (value := quantity(series, point)) and (value.median > 0 or not axis.logarithmic)
    ]


def baseline_note(scaling: Scaling, shown: list[Series]) -> str:
    users = grouped(shown, scaling.describe_baseline)
    usual = max(users, key=lambda text: len(users[text]))
    others = [
        f"for series {', '.join(str(series.number) for series in alike)}, {text}"
        for text, alike in users.items()
        if text != usual
    ]
    subject = "for the others, " if others else "for each series, " if len(shown) > 1 else ""
    return f"Baseline: {'; '.join([*others, subject + usual])}."


def make_chart(scaling: Scaling, name: str, part: int, axis: Axis, lines: list[Line]) -> Chart:
    shown = distinct(line.series for line in lines)
    origins = sorted({"simulated" if series.first.simulated else "measured" for series in shown})
    rows = [row for series in shown for row in series.done]
    extent = [mark for line in lines for mark in line.marks]
    notes = []
    if any(mark.value.low < mark.value.high for mark in extent):
        notes.append("Medians; bars span the repeats.")
    if lost := [point.ranks for series in shown for point in series.points if not point.done]:
        notes.append(f"Points that failed are left out, on {wording.on_ranks(lost)}.")
    if changed := distinct(what for series in shown for what in wording.changes(series)):
        notes.append(f"Not the same at all points: {', '.join(changed)}.")
    wrong = set(shown) & set(scaling.disagreeing())
    return Chart(
        name=f"{scaling.kind}-{name}" + f"-{part}" * (part > 1),
        title=scaling.title + f", {' and '.join(origins)}" * ("simulated" in origins),
        subtitle=", ".join(wording.common_traits(shown)),
        x_label="GPUs" if all(row.gpus == row.ranks for row in rows) else "Ranks",
        y=axis,
        lines=lines,
        extent=extent,
        notes=notes,
        alarm="Checksums differ: the runs gave different answers." if wrong else "",
    )


def sheets(everyone: list[Series]) -> list[list[Series]]:
    """As few as will hold them, evenly filled."""
    count = -(-len(everyone) // MOST_LINES)
    cuts = [len(everyone) * part // count for part in range(count + 1)]
    return [everyone[start:end] for start, end in zip(cuts, cuts[1:])]


def comparisons(scaling: Scaling, name: str, axis: Axis, quantity: Quantity) -> Iterator[Chart]:
    """A line for each series, which has the same style in all such figures."""
    found = {series: marks(series, quantity, axis) for series in scaling.series}
    extent = [mark for own in found.values() for mark in own]
    for part, sheet in enumerate(sheets(scaling.series), 1):
        lines = [Line(s, s.label, style, found[s]) for style, s in enumerate(sheet) if found[s]]
        if not lines:
            continue
        chart = replace(make_chart(scaling, name, part, axis, lines), extent=extent)
        if axis.ideal:
            note = baseline_note(scaling, [line.series for line in lines])
            chart = replace(chart, notes=[note, *chart.notes])
            if re.search(r"series \d", note):
                numbered = [x._replace(label=f"{x.series.number}: {x.label}") for x in lines]
                chart = replace(chart, lines=numbered)
        yield chart


def phase_chart(scaling: Scaling, series: Series) -> Chart | None:
    """Lines rather than a stack: phases run beside each other, so their sum means nothing."""
    axis = Axis("Seconds for a step" if series.has_steps else "Seconds")

    def line(column: str, label: str, style: int | None) -> Line:
        def quantity(_: Series, point: Point) -> Spread | None:
            return series.phase(point, column)

        return Line(series, label, style, marks(series, quantity, axis))

    phases = [line(*names, style) for style, names in enumerate(PHASE_NAMES.items())]
    if not any(phase.marks for phase in phases):
        return None
    whole = line("seconds", "whole step" if series.has_steps else "whole run", None)
    lines = [one for one in (whole, *phases) if one.marks]
    chart = make_chart(scaling, "phases", series.number, axis, lines)
    apart = [series.label] if series.first.simulated or len(scaling.series) > 1 else []
    traits = [trait for trait in wording.common_traits([series]) if trait not in series.label]
    note = (
        "Means over ranks, with timers on. Phases overlap, and do not add up. Zeros are left out."
    )
    return replace(
        chart, subtitle="; ".join(distinct([*apart, ", ".join(traits)])), notes=[note, *chart.notes]
    )


def plan_charts(scaling: Scaling) -> list[Chart]:
    speedup = Axis("Speed-up" if scaling.kind == "strong" else "Scaled speed-up", ideal="ranks")
    efficiency = Axis("Efficiency (%)", logarithmic=False, ideal="100")
    rate = Axis("10⁹ cell updates a second")
    hidden = Axis("Exchange hidden (%)", logarithmic=False)
    return [
        *comparisons(scaling, "speedup", speedup, scaling.speedup),
        *comparisons(scaling, "efficiency", efficiency, scaling.efficiency),
        *comparisons(scaling, "rate", rate, lambda _, point: point.rate),
        *comparisons(scaling, "hidden", hidden, lambda _, point: point.hidden),
        *(chart for series in scaling.series if (chart := phase_chart(scaling, series))),
    ]
