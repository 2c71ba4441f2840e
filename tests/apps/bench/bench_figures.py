"""What `make bench` runs and keeps, with scripts that stand in for the launcher and Python."""

import os
import shlex
import subprocess
from pathlib import Path

from app_support import AppTest, launch

SOURCE = Path(os.environ["SOURCE"])
STAND_IN = """#!/bin/sh
case $* in *find_spec*"${MISSING:-nothing}"*) exit 1 ;; *find_spec*) exit ;; esac
echo "$*" >>calls
[ -z "$CUDA_CACHE_PATH" ] || mkdir "$CUDA_CACHE_PATH" "$OVERLAP_CACHE_DIR" 2>/dev/null || echo warm
echo "on the $OVERLAP_DEVICE, timeout '$OVERLAP_TIMEOUT', delay '$OVERLAP_DELAY'"
case $* in *"${FAILING:-nothing}"*) exit 3 ;; esac
"""


class Figures(AppTest):
    def take(self, *parts, status=0, **env):
        """Returns the commands that were run."""
        (self.folder / "stand-in").write_text(STAND_IN)
        (self.folder / "stand-in").chmod(0o755)
        (self.folder / "calls").write_text("")
        env |= {"PATH": os.environ["PATH"], "SOURCE": "source", "RESULTS": "results"}
        env |= {"MPIEXEC": "./stand-in", "PYTHON": "./stand-in"}
        script = SOURCE / "apps/bench/figures.sh"
        done = subprocess.run(
            ["sh", script, *parts], cwd=self.folder, env=env, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.printed = done.stdout + done.stderr
        return (self.folder / "calls").read_text().splitlines()

    def kept(self, name):
        return (self.folder / "results" / f"{name}.txt").read_text()

    def test_the_programs_know_all_its_options(self):
        calls = {call for call in self.take() if call.startswith("-n 1 apps/")}
        self.assertGreater(len(calls), 20)
        for call in calls:
            program, *words = shlex.split(call.removeprefix("-n 1 apps/"))
            done = launch(0, *words, "--help", app=program)
            self.assertEqual(done.returncode, 0, call + done.stderr)

    def test_the_manual_names_each_part_and_no_part_sets_anothers_variables(self):
        self.take()
        manual = (SOURCE / "docs/performance.md").read_text()
        parts = {path.stem for path in (self.folder / "results").iterdir()} - {"machine"}
        self.assertEqual({part for part in parts if f"`{part}`" not in manual}, set())
        self.assertIn("on the gpu, timeout '', delay ''", self.kept("reductions"))

    def test_each_first_start_finds_empty_caches(self):
        self.take("startup")
        starts = self.kept("startup").split("With the caches ")[1:]
        states = [(start.split(":")[0], "warm" in start) for start in starts]
        self.assertEqual(states, [("empty", False), ("filled", True)] * 3)

    def test_a_failure_stops_nothing_else_and_is_reported(self):
        calls = self.take("overlap", "reductions", status=1, FAILING="bench overlap")
        sections = [call.split()[3] for call in calls[1:]]
        self.assertEqual(sections, ["overlap", "overlap", "pass", "reduce"])
        for text in (self.kept("overlap"), self.printed.splitlines()[-1]):
            self.assertIn("FAILED with status 3: ./stand-in -n 1 apps/overlap-bench overlap", text)

    def test_an_unfit_machine_is_not_timed(self):
        self.assertEqual(len(self.take(status=1, FAILING="overlap-info")), 1)

    def test_a_missing_module_is_reported_as_skipped(self):
        self.assertIn("--no-torch --type f32", self.take("python", MISSING="torch")[-2])
        self.assertIn("SKIPPED", self.kept("python"))

    def test_an_unknown_part_and_a_used_folder_are_refused(self):
        self.assertEqual(self.take("overlap", "fast", status=2), [])
        self.assertIn("There is no part 'fast'", self.printed)
        self.take("overlap")
        self.assertEqual(self.take("overlap", status=2), [])
        self.assertIn("not empty", self.printed)
