"""Starts a launcher, and ends it with all that it started."""

from __future__ import annotations

import contextlib
import ctypes
import math
import os
import signal
import subprocess
import time
from pathlib import Path

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36
GRACE_SECONDS = 5
POLL_SECONDS = 0.05


class Interrupted(Exception):
    def __init__(self, number: int) -> None:
        super().__init__(signal.Signals(number).name)
        self.status = 128 + number


def prctl(option: int, value: int) -> None:
    ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def families() -> dict[int, list[int]]:
    """The live children of each process."""
    children: dict[int, list[int]] = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, ValueError):
            state, parent = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[:2]
            if state not in b"ZX":
                children.setdefault(int(parent), []).append(int(pid))
    return children


def descendants(spared: list[int]) -> list[int]:
    children = families()
    found = [pid for pid in children.get(os.getpid(), []) if pid not in spared]
    for pid in found:
        found += children.get(pid, [])
    return found


def end(launcher: subprocess.Popen[bytes], spared: list[int]) -> None:
    """SIGTERM comes first, as only the launcher can reach its remote ranks."""
    if launcher.returncode is None:
        os.killpg(launcher.pid, signal.SIGTERM)
    with contextlib.suppress(subprocess.TimeoutExpired):
        launcher.wait(GRACE_SECONDS)
    deadline = time.monotonic() + GRACE_SECONDS
    while (left := descendants(spared)) and time.monotonic() < deadline:
        for pid in left:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(POLL_SECONDS)
    launcher.poll()


class Supervisor:
    """Once there is one, a signal takes effect only in `execute`, and so tears no file."""

    def __init__(self, timeout: float | None) -> None:
        self.timeout = timeout or math.inf
        self.stop = 0
        # MPICH's ranks have sessions of their own, so they are found as descendants, orphans too.
        prctl(PR_SET_CHILD_SUBREAPER, 1)
        under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        for number in (signal.SIGINT, signal.SIGTERM, *(() if under_nohup else (signal.SIGHUP,))):
            signal.signal(number, lambda number, frame: setattr(self, "stop", number))

    def check(self) -> None:
        if self.stop:
            raise Interrupted(self.stop)

    def execute(self, command: list[str], out: Path, err: Path) -> int | None:
        """The exit status, or None after a timeout."""
        spared = families().get(os.getpid(), [])
        with out.open("wb") as stdout, err.open("wb") as stderr:
            launcher = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
                preexec_fn=lambda: prctl(PR_SET_PDEATHSIG, signal.SIGTERM),
            )
        deadline = time.monotonic() + self.timeout
        while launcher.returncode is None and not self.stop and time.monotonic() < deadline:
            with contextlib.suppress(subprocess.TimeoutExpired):
                launcher.wait(POLL_SECONDS)
        status: int | None = launcher.returncode
        if status != 0:  # ranks that outlive a failed launcher would slow the next run
            end(launcher, spared)
        self.check()
        return status
