"""Makes a page and figures from the results of studies. docs/scaling.md is the manual."""

from __future__ import annotations

from pathlib import Path

from overlap_scale import ScaleError
from overlap_scale.report.charts import plan_charts
from overlap_scale.report.notices import find_notices
from overlap_scale.report.page import FIGURE, Figure, make_page
from overlap_scale.report.scaling import sort_by_kind
from overlap_scale.results import FILE_NAME, Row, read_results
from overlap_scale.text import quote, say

PAGE = "report.html"


def read_folder(directory: Path) -> list[Row]:
    rows, table = read_results(directory), quote(directory / FILE_NAME)
    if not rows:
        raise ScaleError(f"{table} has no runs yet; run the study first")
    for index, row in enumerate(rows, 1):
        for column, value in vars(row).items():
            # No run gives such a number, and it would overflow on its way to an axis.
            if isinstance(value, (int, float)) and value and not 1e-40 < value < 1e18:
                raise ScaleError(f"{table} is damaged: {column} is {value:g} in run {index}")
    return rows


def read_folders(directories: list[Path]) -> dict[str, list[Row]]:
    """By the shortest ends of their paths that tell them apart."""
    given = {directory.resolve(): directory for directory in directories}
    depth = 1
    while len({path.parts[-depth:] for path in given}) < len(given):
        depth += 1
    return {str(Path(*path.parts[-depth:])): read_folder(given[path]) for path in given}


def save(out: Path, files: dict[str, bytes]) -> None:
    """An earlier page's figures that are not made again would pass for new ones, so they go."""
    out.mkdir(parents=True, exist_ok=True)
    earlier = (out / PAGE).read_text("utf-8", "replace") if (out / PAGE).is_file() else ""
    drafts = {name: out / f".{name}.part" for name in files}
    try:
        for name, draft in drafts.items():
            draft.write_bytes(files[name])
        for name, draft in drafts.items():
            draft.replace(out / name)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
    old = {f"{name}.{suffix}" for name in FIGURE.findall(earlier) for suffix in ("png", "pdf")}
    for name in old - set(files):
        (out / name).unlink(missing_ok=True)


def write_report(directories: list[Path], out: Path | None) -> Path:
    """Fills the folder `out`, by default `report` in the first study, and returns the page."""
    folders = read_folders(directories)
    from overlap_scale.report.drawing import render  # only this needs matplotlib

    scalings = sort_by_kind(folders)
    notices = find_notices(scalings)
    figures = {s: [Figure(chart, render(chart)) for chart in plan_charts(s)] for s in scalings}
    files = {
        f"{figure.chart.name}.{suffix}": content
        for own in figures.values()
        for figure in own
        for suffix, content in figure.files.items()
    }
    files[PAGE] = make_page(folders, figures, notices).encode()
    out = out or directories[0] / "report"
    try:
        save(out, files)
    except OSError as error:
        raise ScaleError(
            f"cannot write the report in {quote(out)}: {error.strerror}; give another --out"
        ) from None
    for notice in notices:
        if notice.level == "alarm":
            say(f"WARNING: {notice.headline} The page names the runs.")
    return out / PAGE
