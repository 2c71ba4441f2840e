"""Runs the build's commands."""

from __future__ import annotations

import shlex
import subprocess
from pathlib import Path


def run(*words: str | Path, cwd: Path | None = None) -> None:
    """A failure ends the build without a traceback, so that the command's own message is last."""
    command = [str(word) for word in words]
    print("+", shlex.join(command), flush=True)
    try:
        status = subprocess.run(command, cwd=cwd, check=False).returncode
    except FileNotFoundError:
        raise SystemExit(
            f"liboverlap: the build needs {command[0]}; see Requirements in docs/building.md"
        ) from None
    if status:
        raise SystemExit(f"liboverlap: {Path(command[0]).name} failed with status {status}")
