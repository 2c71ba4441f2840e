"""OVERLAP_REPORT, the apps' timers and simulations, and the ranges for Nsight."""

import itertools
import json
import os
import re
import subprocess
import unittest
from pathlib import Path

from app_support import AppTest, launch, use_one_depth
from programs import ON_GPU, need, run

use_one_depth(4)

REPORTER = Path("tests/observe/reporter").resolve()
PROFILER = Path("tests/observe/profiler.so").resolve()
RUN = ("--size", "130x96", "--steps", 21, "--random", 1)
PHASES = ("pack", "transfer", "unpack", "edges", "interior", "wait", "reduce")


def run_reporter(ranks, *endings, **env):
    return run(ranks, REPORTER, *endings, env=env)


class Report(AppTest):
    def setUp(self):
        super().setUp()
        self.path = self.folder / "report.json"

    def both(self, ranks, *words, **env):
        """What the app prints, and what the library writes."""
        printed = self.report(ranks, *words, env={"OVERLAP_REPORT": str(self.path), **env})
        return printed, json.loads(self.path.read_text())

    def test_it_agrees_with_the_app_and_replaces_a_longer_file(self):
        self.path.write_text("x" * 9999)
        overlapped = ("--schedule", "exchange-first", "--interval", 1)
        app, library = self.both(2, *RUN, "--layout", "2x1", *overlapped)
        for key in app.keys() & library.keys() - {"size", "seconds", "gcells_per_s", "timers"}:
            assert library[key] == app[key], key
        assert (library["size"], library["tile"]) == ([128, 96], [64, 96])
        assert (library["steps"], library["simulated"]) == (21, None)
        self.assertAlmostEqual(library["gcells_per_s"] * library["seconds"], 128 * 96 * 21e-9, 10)
        assert library["seconds"] <= app["seconds"]
        assert library["timers"]["bytes"] == app["timers"]["bytes"]
        assert library["timers"].keys() == app["timers"].keys()
        for phase in PHASES:
            spread = library["timers"][phase]
            assert 0 < spread["min"] <= spread["mean"] <= spread["max"], phase
        assert re.search(r"\d\.\d", library["software"]["mpi"])
        for part in ("driver", "built_cuda") if ON_GPU else ():
            assert re.search(r"^\d+\.\d", library["software"][part])

    def test_a_simulation_says_so_and_has_no_checksum(self):
        env = {"OVERLAP_SIMULATE": "6", "OVERLAP_DELAY": "5e-6", "OVERLAP_BANDWIDTH": "25e9"}
        app, library = self.both(1, *RUN, "--layout", "2x3", OVERLAP_TIMERS="0", **env)
        job = {"ranks": 6, "size": [128, 96], "layout": [2, 3], "delay": 5e-6, "bandwidth": 25e9}
        assert (library["simulated"], library["size"]) == (job, [64, 32])
        assert app["simulated"] == {"ranks": 6, "delay": 5e-06, "bandwidth": 25000000000.0}
        for report, key in itertools.product((app, library), ("checksum", "timers")):
            assert report[key] is None
        text = launch(1, *RUN, "--timers", env=env).stdout
        assert re.search(
            r"(?s)simulated .* 6 ranks.*simulated: 5 us, 25 GB/s.*\nwait .*hidden", text
        )
        assert "checksum" not in text
        line = launch(1, *RUN, "-csv", env={"OVERLAP_DELAY": "5e-6"})  # it could not say so
        assert (line.returncode, line.stdout) == (0, "")
        self.assert_refused("needs one rank", *RUN, env=env)

    def test_each_context_gets_a_file_even_if_it_is_never_destroyed(self):
        leaky = {"ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":detect_leaks=0"}  # as is the point
        endings = ("forget", "destroy", "forget")
        done = run_reporter(2, *endings, OVERLAP_REPORT=str(self.path), **leaky)
        assert done.returncode == 0, done.stderr
        for number, suffix in enumerate(("", ".0.1", ".0.2"), 1):
            report = json.loads(Path(f"{self.path}{suffix}").read_text())
            assert (report["size"], report["ranks"]) == ([10 * number, 40, 3], 2)
            assert report["timers"]["exchanges"]["min"] == 3
            assert report["seconds"] == report["timers"]["span"]["max"]
            assert [report[key] for key in ("steps", "checksum", "fuse")] == [None] * 3

    def test_the_programs_own_output_stays(self):
        script = 'OVERLAP_REPORT=/dev/stdout "$0" destroy forget >>"$1"'
        self.path.write_text("before\n")
        subprocess.run(["sh", "-c", script, REPORTER, self.path], check=True, timeout=100)
        before, first, done, second = self.path.read_text().splitlines()
        assert (before, done) == ("before", "done")
        assert [json.loads(line)["size"][0] for line in (first, second)] == [10, 20]

    def test_a_bad_path_is_an_error_before_the_run(self):
        self.assert_refused("OVERLAP_REPORT", *RUN, env={"OVERLAP_REPORT": f"{self.folder}/no/r"})

    def test_a_report_that_finds_no_room_goes_to_stderr(self):
        said = run_reporter(1, "destroy", OVERLAP_REPORT="/dev/full").stderr
        assert "No space left" in said
        assert json.loads(said.partition("report:\n")[2].splitlines()[0])["ranks"] == 1

    @unittest.skipUnless(ON_GPU, "it needs a GPU")
    def test_a_gpu_that_was_reset_costs_only_the_timers(self):
        done = run_reporter(1, "reset", OVERLAP_REPORT=str(self.path))
        assert done.returncode == 0, done.stderr
        report = json.loads(self.path.read_text())
        assert (report["size"], report["timers"]) == ([10, 40, 3], None)

    def test_a_profiler_sees_the_phases_with_the_timers_off(self):
        need(PROFILER.exists() and b"InitializeInjectionNvtx2" in PROFILER.read_bytes(), "NVTX")
        words = (*RUN, "--schedule", "edges-first", "--interval", 1)
        env = {"NVTX_INJECTION64_PATH": str(PROFILER), "OVERLAP_SIMULATE": "16"}
        lines = [x for x in launch(1, *words, env=env).stderr.splitlines() if x[:1] in ("(", ")")]
        assert set(lines[::2]) == {f"(liboverlap:{phase}" for phase in PHASES}
        assert set(lines[1::2]) == {")"}
