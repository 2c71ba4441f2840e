"""How numbers, problems and series are named, in the page and the figures alike."""

from __future__ import annotations

import shlex
from collections.abc import Iterable
from pathlib import PurePosixPath

from overlap_scale.report.series import Series, distinct, grouped
from overlap_scale.results import Row
from overlap_scale.text import counted

BY = "\N{MULTIPLICATION SIGN}"


def number(value: float, digits: int = 3) -> str:
    """With that many significant digits, or all those before the point."""
    return f"{value:.0f}" if 10 ** (digits - 1) - 0.05 <= value < 1e15 else f"{value:#.{digits}g}"


def on_ranks(counts: Iterable[int]) -> str:
    *others, last = sorted(set(counts))
    return ", ".join(map(str, others)) + " and " * bool(others) + counted(last, "rank")


def sides(*counts: int | None) -> str:
    return BY.join(str(count) for count in counts if count is not None)


def hardware(row: Row) -> str:
    return row.model or row.device.upper()


def size(row: Row) -> str:
    """What a study holds constant. A rank's share counts the frame, as the user's size did."""
    if row.study == "strong":
        return sides(row.nx, row.ny, row.nz)
    axes = zip(
        (row.nx, row.ny, row.nz), (row.px, row.py, row.pz), (row.tile_nx, row.tile_ny, row.tile_nz)
    )
    share = [n - (p - 1) * (tile or n // p) for n, p, tile in axes if n and p]
    return f"{sides(*share)} a rank" if share else ""


def changes(series: Series) -> dict[str, list[str]]:
    """The values of what differs among its points, though a speed-up takes it to be constant."""
    found = {
        "device": [hardware(row) for row in series.done],
        "type": [row.type for row in series.done],
        "grid": [size(row) for row in series.done if row.study == "strong"],
        "threads a rank": [str(row.threads or "") for row in series.done if row.device == "cpu"],
    }
    return {what: distinct(values) for what, values in found.items() if len(distinct(values)) > 1}


def program_words(series: Series) -> list[str]:
    """The command, without the program's folder."""
    try:
        words = shlex.split(series.first.program)
    except ValueError:
        words = series.first.program.split()
    return [PurePosixPath(word).name for word in words[:1]] + words[1:]


def traits(series: Series) -> tuple[str, ...]:
    row = next(iter(series.done), series.first)
    return ("".join(program_words(series)[:1]), size(row), row.type, hardware(row))


def common_traits(everyone: list[Series]) -> list[str]:
    values = (distinct(column) for column in zip(*map(traits, everyone)))
    return [known[0] for known in values if len(known) == 1]


def origin(row: Row) -> str:
    if not row.simulated:
        return "measured"
    link = {"\N{MICRO SIGN}s": row.delay_us, "GB/s": row.bandwidth_gb_s}
    known = [f"{value:g} {unit}" for unit, value in link.items() if value is not None]
    return f"simulated ({', '.join(known)})" if known else "simulated"


def assign_labels(everyone: list[Series]) -> None:
    """Each says what sets its series apart. `simulated` comes first, where no cut can reach it."""
    common = common_traits(everyone)
    any_simulated = any(series.first.simulated for series in everyone)
    for series in everyone:
        parts = [origin(series.first)] if any_simulated else []
        parts += [trait for trait in traits(series) if trait not in common]
        parts += [series.first.series] if series.first.series != "default" else []
        series.label = ", ".join(distinct(parts))
    for last_resort in (lambda s: s.folder, lambda s: f"series {s.number}"):
        for label, alike in grouped(everyone, lambda series: series.label).items():
            if len(alike) > 1 or (not label and len(everyone) > 1):
                for series in alike:
                    series.label = ", ".join(distinct([label, last_resort(series)]))
    for series in everyone:
        series.label = series.label or "measured"
