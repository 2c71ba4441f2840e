"""All the strong series of a report, or all the weak ones."""

from __future__ import annotations

import re
from collections.abc import Callable

from overlap_scale.report import wording
from overlap_scale.report.series import Point, Series, Spread, gather, grouped
from overlap_scale.report.speedup import choose_baseline
from overlap_scale.results import Row

Quantity = Callable[[Series, Point], "Spread | None"]

# What a spreadsheet makes of a checksum that happens to read as a number.
ROUNDED = re.compile(r"\d+([.,]\d+)?E[+-]\d+|\d{1,15}|\d{17,}")


class Scaling:
    def __init__(self, folders: dict[str, list[Row]], kind: str) -> None:
        self.kind = kind
        self.title = f"{kind.capitalize()} scaling"
        self.series = gather(folders, kind)
        wording.assign_labels(self.series)
        self.baselines = {series: choose_baseline(series, self.series) for series in self.series}

    def speedup(self, series: Series, point: Point) -> Spread | None:
        baseline = self.baselines[series]
        return baseline.speedup(point) if baseline else None

    def efficiency(self, series: Series, point: Point) -> Spread | None:
        baseline = self.baselines[series]
        return baseline.efficiency(point) if baseline else None

    def describe_baseline(self, series: Series) -> str:
        baseline = self.baselines[series]
        return baseline.describe(series) if baseline else ""

    def repetitions(self) -> list[list[Series]]:
        """The sets of series whose runs must all give one answer."""
        real = [s for s in self.series if self.kind == "strong" and not s.is_prediction]
        return list(grouped(real, lambda s: (s.folder, s.first.program)).values())

    def disagreeing(self) -> list[Series]:
        return [s for alike in self.repetitions() if len(checksums(alike)) > 1 for s in alike]


def checksums(alike: list[Series]) -> dict[str, list[tuple[Series, Row]]]:
    """The runs that gave each, of those that have one."""
    runs = [(series, row) for series in alike for row in series.done]
    usable = [run for run in runs if run[1].checksum and not ROUNDED.fullmatch(run[1].checksum)]
    return grouped(usable, lambda run: run[1].checksum.lower())


def sort_by_kind(folders: dict[str, list[Row]]) -> list[Scaling]:
    return [scaling for kind in ("strong", "weak") if (scaling := Scaling(folders, kind)).series]
