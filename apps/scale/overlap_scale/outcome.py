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

PLAIN = ["ranks", "nodes", "gpus", "threads", "shared_gpus", "shared_cores", "type", "device"]
PLAIN += ["transport", "schedule", "fuse", "interval", "graph", "steps", "seconds"]
PLAIN += ["gcells_per_s", "checksum", "model", "version"]
AXES = {"size": "n", "layout": "p", "tile": "tile_n"}
# Where each column is in a report.
PLACES: dict[str, tuple[str | int, ...]] = {
    **{name: (name,) for name in PLAIN},
    **{stem + axis: (key, i) for key, stem in AXES.items() for i, axis in enumerate("xyz")},
    **{name: ("software", name) for name in ("driver", "cuda", "nccl", "mpi")},
    **{f"{phase}_s": ("timers", phase, "mean") for phase in results.PHASES},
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
                if "finished" in found or columns(found):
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


def cells(found: dict[str, Any]) -> int | None:
    return math.prod(found.get(name, 1) for name in ("nx", "ny", "nz")) if "nx" in found else None


def stand_for(found: dict[str, Any], job: dict[str, Any], printed: Report) -> None:
    """Turns the columns of a tile's run into those of the simulated job."""
    tile_cells = math.prod(found.get(f"tile_n{axis}", 1) for axis in "xyz")
    rate = found.pop("gcells_per_s", None)
    if (job_cells := cells(job)) and found.get("steps") and found.get("seconds"):
        found["gcells_per_s"] = job_cells * found["steps"] / found["seconds"] / 1e9
    elif job_cells and rate and "tile_nx" in found:
        found["gcells_per_s"] = rate * job_cells / tile_cells
    found.update(job)
    own = columns(printed)
    if (cells(own) or 0) >= (job_cells or 0):  # with its frame, as in a measured row
        found.update({name: own[name] for name in ("nx", "ny", "nz") if name in own})
    if found.get("gpus"):
        found["gpus"] = job["ranks"]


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
    written, printed = last_report(read_end(logs.report)), last_report(read_end(logs.out))
    found = {**columns(written), **columns(printed)}
    simulated = written.get("simulated") or printed.get("simulated")
    if isinstance(simulated, dict):
        if "ranks" in (job := columns(simulated)):
            stand_for(found, job, printed)
        delay, rate = (look_up(simulated, (key,), "seconds") for key in ("delay", "bandwidth"))
        if not row.simulated:
            found.update(simulated=True, latency_us=delay and round(delay * 1e6, 6))
            found.update(bandwidth_gb_s=rate / 1e9 if rate else None)
    if "wait_s" in found:  # the program may turn them on itself
        found["timers"] = True
    if row.simulated:
        found.update(nodes=None, checksum="")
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
