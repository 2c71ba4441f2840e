"""The command line."""

from __future__ import annotations

import argparse
import importlib
import sys
from pathlib import Path

from overlap_scale import ScaleError


def report(directories: list[Path], out: Path | None) -> int:
    try:
        print(importlib.import_module("overlap_scale.report").write_report(directories, out))
    except ImportError as error:
        raise ScaleError(
            f"report needs matplotlib, which {sys.executable} cannot load ({error}); "
            "install it, or copy the study's folder to a machine that has it"
        ) from None
    return 0


def main(version: str) -> int:
    parser = argparse.ArgumentParser(prog="overlap-scale")
    parser.add_argument("--version", action="version", version=f"%(prog)s (liboverlap) {version}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    command = commands.add_parser("report", help="make a page and figures from studies")
    command.add_argument("directories", nargs="+", type=Path, metavar="DIR")
    command.add_argument("--out", type=Path, metavar="DIR")
    options = parser.parse_args()
    try:
        return report(options.directories, options.out)
    except (ScaleError, OSError) as error:
        print(f"overlap-scale: {error}", file=sys.stderr)
        return 2
