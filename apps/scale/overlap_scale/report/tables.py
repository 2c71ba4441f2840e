"""The page's tables, as plain text."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from overlap_scale.report import wording
from overlap_scale.report.charts import PHASE_NAMES
from overlap_scale.report.scaling import Scaling
from overlap_scale.report.series import Point, Series, Spread, distinct, grouped, spread
from overlap_scale.results import Row
from overlap_scale.text import counted


class Column(NamedTuple):
    heading: str
    kind: str  # number, word, prose or code
    cell: Callable[[Series, Point], str]


class Table(NamedTuple):
    title: str
    explanation: str
    headings: list[tuple[str, str]]  # each with its kind
    parts: list[tuple[str, list[list[str]]]]  # rows under a heading, which may be empty


Maker = Callable[[Scaling], Table]


def median(value: Spread | None, scale: float = 1) -> str:
    if value is None:
        return ""
    return wording.number(value.median * scale) if value.median else "0"


def percent(value: Spread | None) -> str:
    return f"{value.median:.1f}%" if value else ""


def used(heading: str, read: Callable[[Row], object], kind: str = "word") -> Column:
    """Repeats that differ show all their values."""

    def show(value: object) -> str:
        return ("no", "yes")[value] if isinstance(value, bool) else str(value)

    return Column(heading, kind, lambda _, p: ", ".join(map(show, distinct(map(read, p.done)))))


def seconds(which: str) -> Callable[[Series, Point], str]:
    def cell(_: Series, point: Point) -> str:
        value = spread(row.seconds for row in point.timed)
        return wording.number(getattr(value, which), 4) if value else ""

    return cell


def remarks(series: Series, point: Point) -> str:
    found = ["simulated"] * series.first.simulated + [f"shared {x}" for x in point.shared]
    found += ["with timers"] * any(row.timers for row in point.timed)
    found += [f"{counted(len(point.failed), 'run')} failed"] * bool(point.failed)
    return ", ".join(found)


def heading(series: Series) -> str:
    return f"Series {series.number}: {series.label}"


def by_point(scaling: Scaling, title: str, explanation: str, columns: list[Column]) -> Table:
    """Without the points and the columns of which nothing is known."""
    cells = {
        series: [[str(p.ranks), *(c.cell(series, p) for c in columns)] for p in series.points]
        for series in scaling.series
    }
    rows = {series: [row for row in own if any(row[1:])] for series, own in cells.items()}
    headings = [("Ranks", "number"), *((column.heading, column.kind) for column in columns)]
    parts = [(heading(series), own) for series, own in rows.items() if own]
    return pruned(Table(title, explanation, headings, parts))


def pruned(table: Table) -> Table:
    rows = [row for _, own in table.parts for row in own]
    keep = [index for index, column in enumerate(zip(*rows)) if any(column)]
    parts = [(name, [[row[i] for i in keep] for row in own]) for name, own in table.parts if own]
    return table._replace(headings=[table.headings[i] for i in keep], parts=parts)


def points_table(scaling: Scaling) -> Table:
    columns = [
        Column("Runs", "number", lambda _, point: str(len(point.timed))),
        Column("Median (s)", "number", seconds("median")),
        Column("Least (s)", "number", seconds("low")),
        Column("Most (s)", "number", seconds("high")),
        Column("10⁹ cells/s", "number", lambda _, point: median(point.rate)),
        Column("Speed-up", "number", lambda s, point: median(scaling.speedup(s, point))),
        Column("Efficiency", "number", lambda s, point: percent(scaling.efficiency(s, point))),
        Column("Hidden", "number", lambda _, point: percent(point.hidden)),
        Column("Remarks", "word", remarks),
    ]
    return by_point(scaling, "Points", "", columns)


def phases_table(scaling: Scaling) -> Table:
    def phase(column: str, name: str) -> Column:
        return Column(name, "number", lambda s, point: median(s.phase(point, column), 1e6))

    def sent(column: str) -> Column:
        return Column(column.capitalize(), "number", lambda s, p: median(s.phase(p, column)))

    columns = [
        Column("Per", "word", lambda s, p: ("run", "step")[s.has_steps] * bool(p.profiled)),
        phase("seconds", "Whole (\N{MICRO SIGN}s)"),
        *(phase(column, name.capitalize()) for column, name in PHASE_NAMES.items()),
        sent("messages"),
        sent("bytes"),
    ]
    explanation = (
        "Microseconds, and what a rank sent, as means over the ranks, from the runs with timers. "
        "Phases run beside each other, so they do not add up to the whole."
    )
    return by_point(scaling, "Time by phase", explanation, columns)


def settings_table(scaling: Scaling) -> Table:
    columns = [
        used("Nodes", lambda row: row.nodes, "number"),
        used("GPUs", lambda row: row.gpus, "number"),
        used("Threads", lambda row: row.threads, "number"),
        used("Grid", lambda row: wording.sides(row.nx, row.ny, row.nz)),
        used("Layout", lambda row: wording.sides(row.px, row.py, row.pz)),
        used("Largest tile", lambda row: wording.sides(row.tile_nx, row.tile_ny, row.tile_nz)),
        used("Steps", lambda row: row.steps, "number"),
        used("Type", lambda row: row.type),
        used("Transport", lambda row: row.transport),
        used("Schedule", lambda row: row.schedule),
        used("Fuse", lambda row: row.fuse, "number"),
        used("Interval", lambda row: row.interval, "number"),
        used("Graph", lambda row: row.graph),
    ]
    return by_point(scaling, "What was really used", "", columns)


def series_table(scaling: Scaling) -> Table:
    headings = [("Series", "number"), ("Label", "prose"), ("Folder", "prose")]
    headings += [("Baseline of the speed-up", "prose"), ("Program", "code")]
    rows = [
        [str(s.number), s.label, s.folder, scaling.describe_baseline(s), s.first.program]
        for s in scaling.series
    ]
    return pruned(Table("Series", "", headings, [("", rows)]))


def commands_table(scaling: Scaling) -> Table:
    def command(_: Series, point: Point) -> str:
        return (point.timed or point.rows)[0].command

    return by_point(
        scaling, "Commands", "One run of each point.", [Column("Command", "code", command)]
    )


def failures_table(scaling: Scaling) -> Table:
    headings = [("Ranks", "number"), ("Runs", "number"), ("Error", "code"), ("Command", "code")]
    headings.append(("Log", "prose"))

    def log(row: Row) -> str:
        return row.log and f"{row.log}.err"

    def rows(series: Series) -> list[list[str]]:
        return [
            [str(point.ranks), str(len(alike)), error or "unknown", alike[0].command, log(alike[0])]
            for point in series.points
            for error, alike in grouped(point.failed, lambda row: row.error).items()
        ]

    return pruned(
        Table("Failed runs", "", headings, [(heading(s), rows(s)) for s in scaling.series])
    )


def machines_table(folders: dict[str, list[Row]]) -> Table:
    def machine(row: Row) -> tuple[str, ...]:
        return (wording.hardware(row), row.driver, row.built_cuda, row.nccl, row.mpi, row.version)

    def dates(rows: Iterable[Row]) -> str:
        days = sorted(distinct(row.started.partition("T")[0] for row in rows))
        return " to ".join(distinct(days[:1] + days[-1:]))

    rows = [
        [folder, *facts, dates(alike)]
        for folder, own in folders.items()
        for facts, alike in grouped((row for row in own if row.status == "ok"), machine).items()
    ]
    names = ("Folder", "Device", "Driver", "CUDA", "NCCL", "MPI", "liboverlap", "Date")
    headings = [
        (name, "prose" if name in ("Folder", "Device", "MPI") else "word") for name in names
    ]
    return pruned(Table("Machines and versions", "", headings, [("", rows)]))
