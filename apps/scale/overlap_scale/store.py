"""A study's folder. Each run has a file of its own, and results.csv is rebuilt from those, so
jobs on several hosts can add to it, and need no lock that their file system may lack."""

from __future__ import annotations

import contextlib
import dataclasses
import fcntl
import json
import os
import uuid
from collections.abc import Iterator
from pathlib import Path

from overlap_scale import ScaleError, results
from overlap_scale.text import note, quote

FORMAT = 1


@dataclasses.dataclass(frozen=True)
class Record:
    row: results.Row
    needs_timers: bool = False  # the program gives no time without them


@dataclasses.dataclass(frozen=True)
class Logs:
    stem: str
    out: Path
    err: Path
    report: Path

    def reports(self) -> list[Path]:
        """The library adds an ending for each context but the first."""
        return sorted(self.report.parent.glob(f"{self.report.name}*"))


def write_whole(path: Path, text: str, replace: bool = True, mode: int = 0o666) -> None:
    """No reader, and no kill, ever meets a part of the file."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(text.encode("utf-8", "surrogateescape"))
            file.flush()
            os.fsync(file.fileno())
        if not replace:
            with contextlib.suppress(OSError):  # it exists, or there are no links here
                os.link(draft, path)
        if replace or not path.exists():
            draft.replace(path)
    except OSError as error:
        raise ScaleError(f"cannot write {quote(path)}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)


def read_record(path: Path) -> Record | None:
    """None if it is damaged, or just gone."""
    try:
        stored = json.loads(path.read_bytes())
        return Record(results.parse_row(stored["row"]), bool(stored["needs_timers"]))
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return None


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder, self.runs = folder, folder / "runs"
        self.description, self.table = folder / "study.json", folder / results.FILE_NAME
        self.settled: dict[str, Record] = {}  # good runs are never replaced, so read once

    def stored(self) -> dict[str, object]:
        try:
            return dict(json.loads(self.description.read_bytes()))
        except (ValueError, TypeError):
            raise ScaleError(f"{quote(self.description)} is damaged; give another --out") from None

    def defaults(self, if_new: dict[str, str]) -> dict[str, str]:
        """The settings that the study was begun with, though the user gave none."""
        if not self.description.exists():
            return if_new
        stored = self.stored().get("defaults")
        return {k: str(v) for k, v in stored.items()} if isinstance(stored, dict) else {}

    def check(self, identity: dict[str, object]) -> None:
        """Refuses a folder that holds another study, or results that would be lost."""
        if self.table.exists() and not (self.description.exists() and self.runs.is_dir()):
            raise ScaleError(
                f"{quote(self.table)} would be replaced, as study.json or runs/ is not beside it; "
                "give another --out"
            )
        if not self.description.exists():
            return
        stored = self.stored()
        for key, value in {"format": FORMAT, **identity}.items():
            if stored.get(key) != value:
                raise ScaleError(
                    f"{quote(self.folder)} holds another study: its {key} is "
                    f"{stored.get(key) or 'none'}, not {value or 'none'}; "
                    "give another --out, or remove that folder"
                )

    def open(self, identity: dict[str, object], defaults: dict[str, str]) -> None:
        self.check(identity)
        for folder in (self.runs, self.folder / "logs"):
            folder.mkdir(parents=True, exist_ok=True)
        text = json.dumps({"format": FORMAT, **identity, "defaults": defaults}, indent=1)
        write_whole(self.description, text + "\n", replace=False)
        self.check(identity)

    def records(self) -> dict[str, Record]:
        found = {}
        for path in self.runs.glob("ranks-*.json"):
            if record := self.settled.get(path.stem) or read_record(path):
                found[path.stem] = record
            else:
                note(f"{quote(path)} is damaged, so its run counts as not done")
        self.settled = {name: r for name, r in found.items() if r.row.status == "ok"}
        return found

    @contextlib.contextmanager
    def claim(self, name: str) -> Iterator[bool]:
        """False if another job is at that run. Without locks both make it, and one counts."""
        with (self.runs / f".{name}.lock").open("a") as lock:
            free = True
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:
                free = not isinstance(error, BlockingIOError)
            yield free

    def new_logs(self, name: str) -> Logs:
        """Each attempt has its own, so that none reads another's report."""
        attempt = 1
        while True:
            stem = f"logs/{name}.{attempt}"
            logs = Logs(stem, *(self.folder / f"{stem}.{end}" for end in ("out", "err", "json")))
            with contextlib.suppress(FileExistsError):
                logs.out.touch(exist_ok=False)
                for stale in logs.reports():
                    stale.unlink()
                return logs
            attempt += 1

    def add(self, name: str, record: Record) -> None:
        earlier = self.records().get(name)
        if not earlier or earlier.row.status != "ok":
            stored = {"needs_timers": record.needs_timers, "row": results.format_row(record.row)}
            write_whole(self.runs / f"{name}.json", json.dumps(stored, indent=1) + "\n")
        self.write_table()

    def rows(self) -> list[results.Row]:
        rows = (record.row for record in self.records().values())
        return sorted(rows, key=lambda row: (row.series, row.ranks, row.repeat))

    def write_table(self) -> None:
        """It looks again afterwards, as it may have replaced another job's newer table."""
        written = None
        while (rows := self.rows()) != written:
            write_whole(self.table, results.format_results(rows))
            written = rows
