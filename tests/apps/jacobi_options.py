"""overlap-jacobi's command line, reports and environment."""

import json
import os
import re
import time

from app_support import AppTest, assert_has, launch
from jacobi_model import solve
from programs import assert_same_bits

SMALL = ("--size", "40x30", "--steps", 9)


class Options(AppTest):
    def test_the_report_says_what_was_really_used(self):
        report = self.report(2, *SMALL, "--fuse=99", "--layout=1x2", "--schedule", "serial")
        used = {"layout": [1, 2], "fuse": 15, "schedule": "serial", "gpus": 0, "transport": "mpi"}
        assert_has(report, **used)
        rate = 38 * 30 * 9 / report["seconds"] / 1e9
        self.assertAlmostEqual(report["gcells_per_s"] / rate, 1, places=6)
        assert report["checksum"] in launch(3, *SMALL).stdout

    def test_the_start_up_and_the_steps_fit_within_the_launch(self):
        for app in ("overlap-jacobi", "overlap-lbm"):
            before = time.monotonic()
            done = launch(2, "--json", "--size", 32, "--steps", 3, app=app)
            whole, report = time.monotonic() - before, json.loads(done.stdout)
            assert report["startup_seconds"] > 0
            assert report["startup_seconds"] + report["seconds"] < whole
        assert re.search(r"\nstart-up +[0-9.]+ s\n", launch(1, *SMALL).stdout)

    def test_defaults(self):
        report = self.report(1, "--steps", 0)
        assert [report[key] for key in ("problem", "type", "size")] == [
            "laplace",
            "f64",
            [2048, 2048],
        ]
        assert self.report(1, "--size", 8)["steps"] == 1000
        assert self.report(1, "--size", "8X9", "--steps", "1e2")["steps"] == 100

    def test_variables_stand_in_for_options_that_are_left_automatic(self):
        env = {
            "OVERLAP_LAYOUT": "2x1",
            "OVERLAP_FUSE": "3",
            "OVERLAP_INTERVAL": "4",
            "OVERLAP_SCHEDULE": "exchange-first",
            "OVERLAP_LOOPBACK": "1",
        }
        keys = ("layout", "fuse", "interval", "schedule", "loopback")
        report = self.report(2, *SMALL, env=env)
        assert [report[key] for key in keys] == [[2, 1], 3, 4, "exchange-first", True]
        report = self.report(2, *SMALL, "--layout", "1x2", "--fuse", 2, "--interval", 5, env=env)
        assert [report[key] for key in keys] == [[1, 2], 2, 5, "exchange-first", True]
        others = ("DEVICE", "TRANSPORT", "THREADS", "SHAPE", "TUNE")
        for name in (*env, *(f"OVERLAP_{other}" for other in others)):
            self.assert_refused(name, *SMALL, env={name: "2x"})

    def test_ranks_share_the_cores_and_threads_change_no_bit(self):
        words = ("--size", "2300x900", "--steps", 19, "--random", 1, "--tol", 0)
        shared = self.report(3, *words)
        assert shared["threads"] <= max(len(os.sched_getaffinity(0)) // 3, 1)
        for threads in (1, 5):
            report = self.report(1, *words, env={"OVERLAP_THREADS": str(threads)})
            assert report["threads"] == threads
            for key in ("checksum", "residual"):
                assert report[key] == shared[key]

    def test_nvidias_options_bring_their_defaults(self):
        _, residuals = solve("laplace", (6, 8), "f32", 1000)
        steps = next(n for n in range(5, 1001, 5) if residuals[n - 1] <= 1e-8)
        report, got = self.result(2, "-nx", 6, "-ny", 10, "-nccheck", 5)
        assert (report["steps"], report["converged"]) == (steps, True)
        assert_same_bits(got, solve("laplace", (6, 8), "f32", steps)[0])
        assert self.report(1, "-nx", 5, "-niter", 0)["size"] == [5, 16382]
        assert self.report(1, "-ny", 5, "-niter", 0)["size"] == [16384, 3]
        line = launch(2, "-nx", 12, "-ny", 14, "-niter", 5000, "-nccheck", 10, "-csv").stdout
        assert re.search(r"\Aoverlap-jacobi, 12, 14, 5000, 10, 2, 1, \d+\.\d+, nan\n\Z", line)

    def test_help_and_version_come_from_one_rank(self):
        done = launch(2, "--help")
        assert (done.returncode, done.stdout.count("Usage:")) == (0, 1)
        assert "laplace|ring|polybench|poisson" in done.stdout
        assert re.search(r"\Aoverlap-jacobi .* \d+\.\d+\.\d+\n\Z", launch(2, "--version").stdout)

    def test_progress_goes_to_stderr(self):
        done = launch(2, *SMALL, "--json", "--progress", "bar")
        assert len(re.findall(r"\[#+\] step 9 of 9 \(100%\).* left *\n\Z", done.stderr)) == 1
        assert done.stdout.count("\n") == 1
        assert launch(2, *SMALL, "--progress", "off").stderr == ""

    def test_bad_options_are_named(self):
        for words in (
            ("--colour",),
            ("stray",),
            ("--steps",),
            ("--output", "--json"),
            ("--output", "--steps=5"),
            ("--json=yes",),
            ("--steps", -1),
            ("--steps", 1.5),
            ("--steps", "9" * 30),
            ("--size", "0x8"),
            ("--size", "8x"),
            ("--size", "8x8x8"),
            ("--type", "f16"),
            ("--problem", "heat"),
            ("--tol", "nan"),
            ("--tol", -1),
            ("--check-every", 0),
            ("--random", -1),
            ("--fuse", 0),
            ("--interval", 0),
            ("--shape", 4),
            ("--tune", -1),
            ("--layout", 2),
            ("--schedule", "fast"),
            ("-ny", 2),
            ("--json", "-csv"),
            ("--random", 1, "--input", "a.npy"),
        ):
            self.assert_refused(words[0].split("=")[0], *words)

    def test_bad_sizes_layouts_and_devices_are_explained(self):
        self.assert_refused("at least 3 columns", "--size", "2x9")
        self.assert_refused("at least 3 rows", "--size", "9x2", "--problem", "polybench")
        self.assert_refused("too large", "--size", "4000000000x4000000000")
        # Its rows are too long for a field, where there is the memory to get that far.
        self.assert_refused("", "--size", "4000000000x2", "--layout", "1x2")
        self.assert_refused(f"{2 * 8 * 10**14} bytes", "--size", "10000002x10000000", ranks=1)
        self.assert_refused("needs 6 ranks, but there are 2", "--layout", "2x3")
        self.assert_refused("only 1 updated", "--size", "3x9", "--layout", "2x1")
        self.assert_refused("no layout", "--size", "3x1")
        self.assert_refused("nccl", "--transport", "nccl")
        self.assert_refused("the peer transport needs", "--transport", "peer")
        self.assert_refused("auto|nccl|mpi|peer", "--transport", "ib")
        self.assert_refused("no GPU", "--device", "gpu", env={"CUDA_VISIBLE_DEVICES": ""})
