"""The command lines and reports of overlap-conduction, which has kernels of its own."""

import json

import numpy as np
from app_support import AppTest, assert_has, launch
from programs import assert_same_bits

SMALL = ("--size", "14x12", "--steps", 3)


class Conduction(AppTest):
    app, side, own_keys = "overlap-conduction", 250, ("value", "iterations")

    def test_the_report_has_the_keys_of_overlap_jacobi_and_its_own(self):
        report = self.report(2, *SMALL, "--fuse", 1, "--check-every", 1, "--layout", "1x2")
        common = json.loads(launch(1, *SMALL, "--json").stdout)
        assert set(report) - set(self.own_keys) == set(common)
        used = {"size": [14, 12], "layout": [1, 2], "fuse": 1, "schedule": "exchange-first"}
        assert_has(report, **used)
        rate = 14 * 12 * report["iterations"] / report["seconds"] / 1e9
        self.assertAlmostEqual(report["gcells_per_s"] / rate, 1, places=6)
        done = launch(3, *SMALL, "--fuse", "auto", "--progress", "bar", app=self.app)
        self.assert_text_agrees(done.stdout, report, self.own_keys)
        assert "step 3 of 3" in done.stderr

    def test_defaults_are_those_in_the_help(self):
        report, text = self.report(1, "--steps", 0), launch(2, "--help", app=self.app).stdout
        assert [report[key] for key in ("size", "type")] == [[self.side] * 2, "f64"]
        assert (report["residual"], report["converged"]) == (None, False)
        assert text.count(f"Usage: mpiexec -n RANKS {self.app}") == 1
        assert f"({self.side}x{self.side})" in text
        assert "NVIDIA" not in text

    def test_the_variable_stands_in_for_an_automatic_schedule(self):
        env = {"OVERLAP_SCHEDULE": "edges-first"}
        for option, used in (("auto", "edges-first"), ("serial", "serial")):
            report = self.report(2, *SMALL, "--schedule", option, env=env)
            assert report["schedule"] == used
        self.assert_refused("OVERLAP_SCHEDULE", *SMALL, env={"OVERLAP_SCHEDULE": "fast"})

    def test_a_seed_gives_the_same_start_on_any_layout(self):
        words = ("--size", "30x20", "--steps", 0, "--random")
        _, one = self.result(1, *words, 7)
        assert_same_bits(self.result(4, *words, 7, "--layout", "2x2")[1], one)
        assert np.unique([one, self.result(1, *words, 8)[1]]).size == 2 * one.size
        assert one.min() >= 0 and one.max() < 1

    def test_what_cannot_apply_is_refused(self):
        for cause, *words in (
            ("--fuse cannot be above 1", "--fuse", 2),
            ("kernels of its own", "--shape", "4x4"),
            ("f64|f32", "--type", "i32"),
            ("--problem", "--problem", "laplace"),
            ("unknown option", "-nx", 8),
            ("needs 6 ranks", "--layout", "2x3"),
            ("bytes", "--size", 10000000),
            ("No such file", "--steps", "1e15", "--output", self.folder / "missing" / "a.npy"),
        ):
            self.assert_refused(cause, *words)

    def test_unfit_requests_are_explained(self):
        self.assert_refused("every iteration is tested", "--check-every", 5)
        self.assert_refused("3 dimensions", "--input", self.save(np.ones((4, 5, 9))))
        self.assert_refused("5x4", "--input", self.save(np.ones((4, 5))), "--size", 7)
