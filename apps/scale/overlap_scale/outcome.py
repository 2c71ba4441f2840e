"""From what a run left behind to its row."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import math
import os
import re
from pathlib import Path
from typing import Any

from overlap_scale import results
from overlap_scale.results import Row
from overlap_scale.store import Logs, Record
from overlap_scale.text import counted, printable

Report = dict[str, Any]

REPORT_FORMAT = 1
MOST_BYTES = 1 << 20
MOST_CHARACTERS = 400
UNFINISHED = "a signal stopped the run"

# An object without any of these keys is some other output.
TELLING = {"report_format", "seconds", "steps", "checksum", "finished"}
# The library knows these best, and a program's `model` or `version` may well be its own.
MACHINE = ["nodes", "gpus", "threads", "shared_gpus", "shared_cores", "device", "model", "version"]
PLAIN = [*MACHINE, "ranks", "type", "transport", "schedule", "fuse", "interval", "graph"]
PLAIN += ["steps", "seconds", "gcells_per_s", "checksum"]
AXES = {"size": "n", "layout": "p", "tile": "tile_n"}
# Where each column is in a report.
PLACES: dict[str, tuple[str | int, ...]] = {
    **{name: (name,) for name in PLAIN},
    **{stem + axis: (key, i) for key, stem in AXES.items() for i, axis in enumerate("xyz")},
    **{name: ("software", name) for name in ("driver", "built_cuda", "nccl", "mpi")},
    **{f"{phase}_seconds": ("timers", phase, "mean") for phase in results.PHASES},
    **{name: ("timers", name, "mean") for name in ("messages", "bytes")},
    "hidden": ("timers", "hidden"),
}


def read_end(path: Path) -> str:
    with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - MOST_BYTES))
        return file.read().decode("utf-8", "surrogateescape")
    return ""


def last_report(text: str) -> Report:
    """It may span lines, stand among other output, and follow a launcher's label."""
    report, end = {}, 0
    for start in re.finditer(r'^[^{\n]*(?=\{\s*")', text, re.MULTILINE):
        if start.end() >= end:
            with contextlib.suppress(ValueError, RecursionError):
                found, end = json.JSONDecoder().raw_decode(text, start.end())
                if TELLING & found.keys():
                    report = found
    return report


def look_up(value: Any, place: tuple[str | int, ...], column: str) -> Any:
    """None if it is absent, or not what the column holds: the key may mean something else."""
    for key in place:
        if not isinstance(value, list if isinstance(key, int) else dict):
            return None
        value = (dict(enumerate(value)) if isinstance(value, list) else value).get(key)
    if isinstance(value, str):
        text = value[:MOST_CHARACTERS].encode("utf-8", "replace").decode()
        return printable(text) if results.KINDS[column] == "str" else None
    if isinstance(value, (int, float)):
        with contextlib.suppress(ValueError):
            return results.parse_cell(column, str(value))
    return None


def columns(report: Report) -> dict[str, Any]:
    found = {name: look_up(report, place, name) for name, place in PLACES.items()}
    iterations = look_up(report, ("iterations",), "steps")
    if iterations is not None:
        found["steps"] = iterations
    elif found["steps"]:
        found["steps"] = max(0, found["steps"] - (look_up(report, ("first_step",), "steps") or 0))
    return {name: value for name, value in found.items() if value is not None}


def cells(found: dict[str, Any], stem: str = "n") -> int:
    """0 if they are unknown."""
    return math.prod(found.get(stem + axis, int(axis != "x")) for axis in "xyz")


def main_report(logs: Logs) -> Report:
    """Each context writes one. The study is of the one with the most ranks, then time."""

    def weight(report: Report) -> list[float]:
        found = columns(report)
        return [found.get("ranks", 0), found.get("seconds", 0), cells(found)]

    return max((last_report(read_end(path)) for path in logs.reports()), key=weight, default={})


def rate(found: dict[str, Any], library: dict[str, Any]) -> float:
    """For the steps and seconds that count, or 0. The library's runs may be on several grids."""
    step = cells(library) / 1e9
    if all(library.get(name) for name in ("gcells_per_s", "seconds", "steps")):
        step = library["gcells_per_s"] * library["seconds"] / library["steps"]
    return float(step * found.get("steps", 0) / (found.get("seconds") or math.inf))


def stand_for(found: dict[str, Any], job: dict[str, Any], own: dict[str, Any]) -> None:
    """Turns the columns of a tile's run into those of the simulated job."""
    tile, tile_rate = cells(found, "tile_n"), found.get("gcells_per_s")
    found["gcells_per_s"] = tile_rate * cells(job) / tile if tile_rate and tile else None
    found.update(job, messages=None)  # in loop-back, all of an exchange's messages are one
    if cells(own) >= cells(job):  # with its frame, as in a measured row
        found.update({name: own[name] for name in ("nx", "ny", "nz") if name in own})
    if found.get("gpus"):
        found["gpus"] = job["ranks"]


def merge(row: Row, written: Report, printed: Report) -> dict[str, Any]:
    """The columns that the library's report and the program's own give together."""
    library, own = columns(written), columns(printed)
    found = {**library, **own, **{name: library[name] for name in MACHINE if name in library}}
    if own and (row.simulated or "gcells_per_s" not in own):  # its rate may be the tile's or not
        found["gcells_per_s"] = rate(found, library) or found.get("gcells_per_s")
    if re.fullmatch(r"\d{1,15}|\d{17,}", found.get("checksum", "")):  # would pass for rounded
        found["checksum"] = f"{int(found['checksum']):016x}"
    simulated = written.get("simulated") or printed.get("simulated")
    if isinstance(simulated, dict):
        if "ranks" in (job := columns(simulated)):
            stand_for(found, job, own)
        delay, speed = (look_up(simulated, (key,), "seconds") for key in ("delay", "bandwidth"))
        if not row.simulated:
            found.update(simulated=True, delay_us=delay and round(delay * 1e6, 6))
            found.update(bandwidth_gb_s=speed / 1e9 if speed else None)
    if "wait_seconds" in found:  # the program may turn them on itself
        found["timers"] = True
    if row.simulated:
        found.update(nodes=None, checksum="")
    return found


def cause(logs: Logs) -> str:
    """The line of stderr that most likely says why a run failed."""
    lines = [line.strip() for line in read_end(logs.err).splitlines() if re.search(r"\w", line)]
    telling = (line for line in lines if re.match(r"(lt-)?overlap-\w+: |\w*Error: ", line))
    errors = (line for line in lines if "error" in line.lower())
    line = next(telling, None) or next(errors, None) or next(iter(lines), "")
    return line and f": {printable(line[:MOST_CHARACTERS])}"


def fault(found: dict[str, Any], row: Row, written: Report, printed: Report) -> str:
    """Why a run that ended well does not count."""
    if written.get("report_format", REPORT_FORMAT) != REPORT_FORMAT:
        return "the program's report has a later format; use the overlap-scale of its liboverlap"
    if not written and not printed:
        return (
            "the program printed no JSON report and wrote none; it must use liboverlap, reach "
            "MPI_Finalize, and see the study's folder from rank 0"
        )
    if row.simulated and found.get("ranks", 1) != row.ranks:
        return "the program did not simulate; its liboverlap must follow OVERLAP_SIMULATE"
    if found.get("ranks", row.ranks) != row.ranks:
        return (
            f"the program ran on {counted(found['ranks'], 'rank')}, not {row.ranks}; use the "
            "launcher of its own MPI, or srun's --mpi option"
        )
    if not found.get("seconds") or found.get("steps") == 0:
        return "the program's report has no time; it must take steps, or print `seconds`"
    return ""


def read_outcome(row: Row, logs: Logs, status: int | None) -> Record:
    """`row` has what was known before the run; `status` is None after a timeout."""
    written, printed = main_report(logs), last_report(read_end(logs.out))
    found = merge(row, written, printed)
    if status is None:
        error = "the run outlasted --timeout"
    elif printed.get("finished") is False:
        error = UNFINISHED
    elif status:
        error = (f"exit status {status}" if status > 0 else f"signal {-status}") + cause(logs)
    else:
        error = fault(found, row, written, printed)
    timed = "seconds" in columns(printed) or "steps" in columns(written)
    needs_timers = status == 0 and error != UNFINISHED and bool(written) and not timed
    if error:
        return Record(dataclasses.replace(row, status="failed", error=error), needs_timers)
    return Record(dataclasses.replace(row, **found, status="ok"), needs_timers)
