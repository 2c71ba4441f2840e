"""results.csv, which has a row for each run. An empty cell is unknown or does not apply."""

from __future__ import annotations

import csv
import dataclasses
import io
import math
from collections.abc import Iterable
from pathlib import Path

from overlap_scale import ScaleError
from overlap_scale.sheets import Numbers, Sheet

FORMAT = 1
FILE_NAME = "results.csv"
PHASES = ("pack", "transfer", "unpack", "edges", "interior", "wait", "reduce")

# A spreadsheet takes text that starts with one of the others for a formula.
GUARD = "'"
GUARDED = (GUARD, "=", "+", "-", "@", " ", "\t", "\r", "\n")


@dataclasses.dataclass(frozen=True)
class Row:
    """The members are the columns, in order."""

    format: int = FORMAT
    study: str = ""
    series: str = ""
    simulated: bool = False
    delay_us: float | None = None
    bandwidth_gb_s: float | None = None
    repeat: int = 0
    timers: bool = False
    status: str = ""
    error: str = ""
    ranks: int = 0
    nodes: int | None = None
    gpus: int | None = None
    threads: int | None = None
    shared_gpus: bool | None = None
    shared_cores: bool | None = None
    nx: int | None = None
    ny: int | None = None
    nz: int | None = None
    px: int | None = None
    py: int | None = None
    pz: int | None = None
    tile_nx: int | None = None
    tile_ny: int | None = None
    tile_nz: int | None = None
    type: str = ""
    device: str = ""
    transport: str = ""
    schedule: str = ""
    fuse: int | None = None
    interval: int | None = None
    graph: bool | None = None
    steps: int | None = None
    seconds: float | None = None
    gcells_per_s: float | None = None
    checksum: str = ""
    pack_seconds: float | None = None
    transfer_seconds: float | None = None
    unpack_seconds: float | None = None
    edges_seconds: float | None = None
    interior_seconds: float | None = None
    wait_seconds: float | None = None
    reduce_seconds: float | None = None
    hidden: float | None = None
    messages: float | None = None
    bytes: float | None = None
    model: str = ""
    driver: str = ""
    built_cuda: str = ""
    nccl: str = ""
    mpi: str = ""
    version: str = ""
    started: str = ""
    log: str = ""
    program: str = ""
    command: str = ""


KINDS = {field.name: str(field.type).split()[0] for field in dataclasses.fields(Row)}
CHOICES = {"study": ("strong", "weak"), "status": ("ok", "failed")}
REQUIRED = ("format", "study", "status", "ranks")
TRUTHS = {"false": "0", "true": "1"}
EXPECTED = {"int": "a count", "float": "a finite number of 0 or more", "bool": "0 or 1"}


PLAIN = Numbers((), ",")


def parse_cell(column: str, cell: str, numbers: Numbers = PLAIN) -> str | bool | int | float:
    """Raises ValueError, which says what the column holds."""
    kind = KINDS[column]
    cell = cell.strip().lower() if column in CHOICES else cell
    if column in CHOICES and cell not in CHOICES[column]:
        raise ValueError(f"{column} is {cell!r}, not {' or '.join(CHOICES[column])}")
    if kind == "str":
        return cell[1:] if cell.startswith(GUARD) and cell[1:].startswith(GUARDED) else cell
    try:
        number = numbers.read(TRUTHS.get(cell.strip().lower(), cell))
    except ValueError as error:
        raise ValueError(f"{column} is {cell!r}, {error}") from None
    if number is not None and 0 <= number < math.inf:
        if kind == "float":
            return number
        if kind == "bool" and number in (0, 1):
            return bool(number)
        if kind == "int" and number.is_integer():
            return int(number)
    raise ValueError(f"{column} is {cell!r}, not {EXPECTED[kind]}")


def format_cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return GUARD + value if value.startswith(GUARDED) else value
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    return str(value)


def format_row(row: Row) -> dict[str, str]:
    return {name: format_cell(getattr(row, name)) for name in KINDS}


def parse_row(cells: dict[str, str], numbers: Numbers = PLAIN) -> Row:
    """Columns that a later release adds are ignored."""
    if cells.get("format") and numbers.read(cells["format"]) != FORMAT:
        raise ValueError(f"its format is {cells['format']!r}, and this release reads {FORMAT}")
    for column in REQUIRED:
        if not cells.get(column):
            raise ValueError(f"it has no {column}")
    values = {name: parse_cell(name, cells[name], numbers) for name in KINDS if cells.get(name)}
    if values["ranks"] == 0:
        raise ValueError("ranks is 0")
    return Row(**values)  # type: ignore[arg-type]


def read_results(directory: Path) -> list[Row]:
    """The rows of a study's folder, failed ones included. A spreadsheet may have saved it."""
    path = directory / FILE_NAME
    try:
        text = path.read_bytes().decode("utf-8-sig", "replace")
    except OSError as error:
        raise ScaleError(
            f"cannot read {path}: {error.strerror}; name the folder that --out was given"
        ) from None
    line = 1
    try:
        sheet = Sheet(text, REQUIRED)
        try:
            table = [(sheet.line, cells) for cells in sheet.rows()]
        finally:
            line = sheet.line
        numeric = [name for name, kind in KINDS.items() if kind != "str"]
        numbers = Numbers(
            (cells.get(name, "") for _, cells in table for name in numeric), sheet.separator
        )
        rows = []
        for line, cells in table:  # noqa: B007
            rows.append(parse_row(cells, numbers))
    except ValueError as error:
        raise ScaleError(f"{path}, line {line}: {error}") from None
    return rows


def format_results(rows: Iterable[Row]) -> str:
    """The text of results.csv."""
    text = io.StringIO(newline="")
    writer = csv.writer(text)
    writer.writerow(KINDS)
    writer.writerows(format_row(row).values() for row in rows)
    return text.getvalue()
