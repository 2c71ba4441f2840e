"""What a reader must know before trusting the figures."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from overlap_scale.report import wording
from overlap_scale.report.scaling import Scaling, checksums
from overlap_scale.report.series import Series, distinct, grouped
from overlap_scale.results import Row
from overlap_scale.text import counted


class Notice(NamedTuple):
    level: str  # alarm, warning, simulated or good
    headline: str
    text: str
    items: tuple[str, ...] = ()


PREDICTION = (
    "In a prediction, one rank ran each point's tile and exchanged with itself, delayed as by a "
    "link of the stated delay and bandwidth. That leaves out contention in the network, and "
    "ranks that run at different speeds."
)
LINK = "In a measured study with OVERLAP_DELAY or OVERLAP_BANDWIDTH, only the link was simulated."


def name(scaling: Scaling, series: Series) -> str:
    return f"{scaling.title}, {series.label}"


def where(runs: list[tuple[Series, Row]]) -> str:
    return "; ".join(
        f"{series.label} on {wording.on_ranks(row.ranks for _, row in own)}"
        for series, own in grouped(runs, lambda run: run[0]).items()
    )


def checksum_notices(alike: list[Series]) -> Iterator[Notice]:
    folder, found = alike[0].folder, checksums(alike)
    checked = sum(map(len, found.values()))
    unchecked = sum(len(series.done) for series in alike) - checked
    if len(found) > 1:
        yield Notice(
            "alarm",
            f"Checksums differ in {folder}.",
            "Every run of a strong study must give the same bits. These did not, so some answers "
            "are wrong, or the program depends on more than its input. Do not use these times.",
            tuple(f"{checksum}: {where(runs)}" for checksum, runs in found.items()),
        )
    elif checked > 1:
        text = f"{checked} runs gave {next(iter(found))}."
        yield Notice("good", f"Checksums agree in {folder}.", text)
    if unchecked:
        yield Notice(
            "warning",
            f"The answer of {counted(unchecked, 'run')} in {folder} is unchecked.",
            "The program gave no checksum, or a spreadsheet has rounded it.",
        )


def flaws(scalings: list[Scaling]) -> Iterator[Notice]:
    everyone = [(scaling, series) for scaling in scalings for series in scaling.series]
    points = [point for _, series in everyone for point in series.points]
    if failed := sum(len(point.failed) for point in points):
        headline = f"{failed} of {counted(sum(len(p.rows) for p in points), 'run')} failed."
        yield Notice("warning", headline, "They are listed under Failed runs, and are not drawn.")
    if shared := [point for point in points if point.shared]:
        what = " or a ".join(distinct(thing for point in shared for thing in point.shared))
        yield Notice(
            "warning",
            f"Ranks shared a {what} at {counted(len(shared), 'point')}.",
            "Such ranks take turns, so their times do not show how the machine scales. "
            "The figures and the tables mark those points.",
        )
    if changes := tuple(
        f"{name(scaling, series)}: {what} {', '.join(values)}"
        for scaling, series in everyone
        for what, values in wording.changes(series).items()
    ):
        text = "Their speed-up mixes both changes. OVERLAP_THREADS holds the threads fixed."
        yield Notice("warning", "More than the ranks changed along some series.", text, changes)
    if untimed := sum(bool(point.done) and not point.timed for point in points):
        headline = f"No time is known for {counted(untimed, 'point')}."
        yield Notice("warning", headline, "The program reported no seconds, or took no step.")
    if slowed := sum(any(row.timers for row in point.timed) for point in points):
        headline = f"The times of {counted(slowed, 'point')} include the cost of timers."
        yield Notice("warning", headline, "No run without timers gave a time there.")


def find_notices(scalings: list[Scaling]) -> list[Notice]:
    """The gravest first."""
    notices = list(flaws(scalings))
    for scaling in scalings:
        for alike in scaling.repetitions():
            notices += checksum_notices(alike)
    simulated = [s for scaling in scalings for s in scaling.series if s.first.simulated]
    if texts := distinct(PREDICTION if s.is_prediction else LINK for s in simulated):
        notices.append(Notice("simulated", "Simulated series are estimates.", " ".join(texts)))
    order = ("alarm", "simulated", "warning", "good")
    return sorted(notices, key=lambda notice: order.index(notice.level))
