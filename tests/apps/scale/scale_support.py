"""Runs overlap-scale, with a mock launcher and a mock program unless told otherwise."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

from programs import FolderTest

MOCK = (sys.executable, "-SE", str(Path(__file__).resolve().with_name("scale_mock.py")))
# Like a launcher's remote side, it passes on none of the library's variables.
LAUNCHER = """#!/bin/sh
ranks=$2
shift 2
exec env -i PATH="$PATH" MOCK_CALLS="$MOCK_CALLS" MOCK_RANKS="$ranks" "$@"
"""
AWKWARD = ("=1+1", "a b\t\"c\" 'd' \\", "$(touch made) `touch made`", "1\n#SBATCH -x\r", "\udcff,é")


def setting(**plan):
    return [f"{key}={json.dumps(value)}" for key, value in plan.items()]


class ScaleTest(FolderTest):
    program = Path("apps/overlap-scale").resolve()

    def setUp(self):
        super().setUp()
        self.out = self.folder / "study"
        launcher = self.script("launcher", LAUNCHER)
        self.env = {**os.environ, "MPIEXEC": str(launcher), "MOCK_CALLS": f"{self.folder}/calls"}

    def start(self, options, *program, env=None):
        command, *rest = options.split() if isinstance(options, str) else options
        out = () if "--out" in rest else ("--out", self.out)
        process = subprocess.Popen(
            [sys.executable, "-S", self.program, command, *out, *rest, "--", *program],
            cwd=self.folder,
            env={**self.env, **(env or {})},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.terminate)
        return process

    def finish(self, process, status=0):
        """Returns stderr, and keeps stdout."""
        self.printed, said = process.communicate(timeout=300)
        assert process.returncode == status, said
        assert "Traceback" not in said
        return said

    def scale(self, options, *program, status=0, env=None):
        return self.finish(self.start(options, *program, env=env), status)

    def mock(self, options, *words, status=0, env=None, **plan):
        return self.scale(options, *MOCK, *words, *setting(**plan), status=status, env=env)

    def calls(self):
        path = self.folder / "calls"
        lines = path.read_text().split("\n")[:-1] if path.exists() else []
        return [json.loads(line) for line in lines]

    def rows(self):
        with (self.out / "results.csv").open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def cells(self, columns):
        return [" ".join(row[name] or "-" for name in columns.split()) for row in self.rows()]
