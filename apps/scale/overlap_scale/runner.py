"""The commands run and predict."""

from __future__ import annotations

import dataclasses
import os
import time
from collections import defaultdict
from datetime import datetime, timedelta, timezone
from pathlib import Path

from overlap_scale import ScaleError
from overlap_scale.launcher import Launcher
from overlap_scale.outcome import UNFINISHED, read_outcome
from overlap_scale.process import Interrupted, Supervisor
from overlap_scale.results import Row
from overlap_scale.store import Record, Store
from overlap_scale.study import Run, Study, tuning_variables, variable
from overlap_scale.text import by_axes, counted, join, note, quote, say, show

EXIT_FAILED, EXIT_CHECKSUMS = 1, 3
UNEVEN_THREADS = (
    "a rank's threads differ between points, as the ranks divide a node's cores; to give each "
    "rank one core, set OVERLAP_THREADS=1 and give another --out"
)
ONE_THREAD = {"threads": "1"}


def summary(row: Row, folder: Path) -> str:
    if row.status != "ok":
        return f"FAILED, {row.error} (see {quote(folder / f'{row.log}.err')})"
    parts = (
        f"{row.seconds:.4g} s",
        row.gcells_per_s and f"{row.gcells_per_s:.4g} Gcell/s",
        row.simulated and "simulated",
        row.shared_gpus and "shared GPUs",
        row.shared_cores and "shared cores",
    )
    return ", ".join(str(part) for part in parts if part)


def overrides(run: Run, row: Row) -> list[str]:
    sides = [row.px, row.py or 1, row.pz or 1][: len(run.layout or ())]
    used = {"transport": row.transport, "schedule": row.schedule, "fuse": str(row.fuse or "")}
    used["layout"] = by_axes(filter(None, sides)) if row.px else ""
    return [
        f"{name} {value} was asked for, but {used[name]} was used: the program's own choice or "
        f"limits override {variable(name)}"
        for name, value in run.asked.items()
        if value != "auto" and used[name] not in ("", value)
    ]


def check_checksums(rows: list[Row]) -> bool:
    groups = defaultdict(list)
    for row in rows:
        if row.checksum:
            groups[row.checksum].append(f"{counted(row.ranks, 'rank')} ({row.series})")
    checked = sum(map(len, groups.values()))
    if len(groups) > 1:
        say("ERROR: THE CHECKSUMS DIFFER, so these runs did not compute the same result:")
        for checksum, points in groups.items():
            say(f"  {checksum}: {', '.join(dict.fromkeys(points))}")
    elif checked > 1:
        say(f"the checksums of {checked} runs agree")
    if checked < len(rows):
        note(f"{counted(len(rows) - checked, 'run')} gave no checksum, and went unchecked")
    return len(groups) <= 1


class Runner:
    def __init__(self, study: Study, store: Store, launcher: Launcher, retry: bool) -> None:
        self.study, self.store, self.launcher, self.retry = study, store, launcher, retry
        self.identity = {**study.identity(), "environment": tuning_variables()}
        told = os.environ.get(variable("threads")) or os.environ.get("OMP_NUM_THREADS")
        self.defaults = store.defaults({} if told else ONE_THREAD)

    def command(self, run: Run, timers: bool, report: Path | None = None) -> list[str]:
        """Beside a GPU, threads only shorten the start."""
        on_gpus = any(row.device == "gpu" for row in self.store.rows())
        return self.launcher.command(run, timers, {} if on_gpus else self.defaults, report)

    def is_due(self, record: Record | None) -> bool:
        if not record or record.row.error == UNFINISHED:
            return True
        return self.retry and record.row.status != "ok"

    def due(self) -> list[Run]:
        runs, records = self.study.runs(), self.store.records()
        due = [run for run in runs if self.is_due(records.get(run.name))]
        title = f"{self.study.kind} study"
        if self.study.link:
            title = f"simulated {title}, on one rank with a link of {self.study.link}"
        done = f", of which {len(runs) - len(due)} done before" if len(due) < len(runs) else ""
        say(f"{title}: {counted(len(runs), 'run')}{done}")
        for text in self.study.left_out():
            note(text)
        program = self.study.program
        if self.study.link and program.app and program.option("--random") is None:
            note("a simulated tile may start as all zeros, which is too easy; add --random 1")
        return due

    def has_timers(self, run: Run) -> bool:
        return not run.repeat or any(r.needs_timers for r in self.store.records().values())

    def rehearse(self) -> int:
        self.store.check(self.identity)
        try:
            self.launcher.find()
        except ScaleError as error:
            note(str(error))
        for run in self.due():
            show(join(self.command(run, self.has_timers(run))))
        return 0

    def attempt(self, run: Run, timers: bool, supervisor: Supervisor) -> Record:
        logs = self.store.new_logs(run.name)
        row = dataclasses.replace(
            self.study.row(run),
            timers=timers,
            started=datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"),
            log=logs.stem,
            command=join(self.command(run, timers)),
        )
        command = self.command(run, timers, logs.report)
        record = read_outcome(row, logs, supervisor.execute(command, logs.out, logs.err))
        if record.needs_timers and not timers:
            return self.attempt(run, True, supervisor)
        return record

    def make(self, run: Run, label: str, supervisor: Supervisor) -> bool:
        """False if it is another job's."""
        with self.store.claim(run.name) as free:
            if not free or not self.is_due(self.store.records().get(run.name)):
                return False
            supervisor.check()
            say(f"{label} {run}: ", end="")
            outcome = "stopped"
            try:
                record = self.attempt(run, self.has_timers(run), supervisor)
                self.store.add(run.name, record)
                outcome = summary(record.row, self.store.folder)
            finally:
                say(outcome)
        for text in overrides(run, record.row):
            note(text)
        if record.needs_timers:
            note("the program gives no time without timers, so every run has them")
        if len({row.threads for row in self.store.rows() if row.device == "cpu"}) > 1:
            note(UNEVEN_THREADS)
        return True

    def make_all(self, supervisor: Supervisor) -> None:
        due, began, made = self.due(), time.monotonic(), 0
        for index, run in enumerate(due):
            left = round((time.monotonic() - began) / made * (len(due) - index)) if made else 0
            estimate = f", {timedelta(seconds=left)} left" if left else ""
            made += self.make(run, f"[{index + 1}/{len(due)}{estimate}]", supervisor)
        if made < len(due):
            note(f"another job took {counted(len(due) - made, 'run')}")

    def conclude(self) -> int:
        """Failures count if they are among the runs asked for; checksums, in the whole folder."""
        records = self.store.records()
        asked = {run.name: run for run in self.study.runs() if run.name in records}
        failed = [name for name in asked if records[name].row.status != "ok"]
        good = [row for row in self.store.rows() if row.status == "ok"]
        simulated = "simulated " if self.study.link else ""
        say(f"{quote(self.store.table)} has {counted(len(good), f'good {simulated}run')}")
        if failed:
            say(f"{counted(len(failed), 'run')} FAILED; add --retry to try again. The first was")
            say(f"  {asked[failed[0]]}: {records[failed[0]].row.error}")
        if self.study.kind == "strong" and not self.study.link and not check_checksums(good):
            return EXIT_CHECKSUMS
        return EXIT_FAILED if failed else 0

    def run(self, timeout: float | None) -> int:
        self.launcher.find()
        supervisor = Supervisor(timeout)
        self.store.open(self.identity, self.defaults)
        self.store.write_table()
        try:
            self.make_all(supervisor)
        except Interrupted as stop:
            self.conclude()
            say(f"stopped by {stop}; the same command resumes the study")
            return stop.status
        return self.conclude()
