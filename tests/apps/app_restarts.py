"""The apps' checkpoints: a run that is broken and restarted ends as an unbroken one does."""

import os
import re
import resource
import time

import numpy as np
from app_support import AppTest, Job, launch, need_checkpoints, use_one_depth
from programs import SOURCE, assert_same_bits

use_one_depth(2)

SMALL = ("--size", "14x12")
SAVED = SOURCE / "tests/apps/saved"
need_checkpoints()


class RestartTest(AppTest):
    def setUp(self):
        super().setUp()
        self.path = self.folder / "c.h5"
        self.keep, self.restart = ("--checkpoint", self.path), ("--restart", self.path)


class Bits(RestartTest):
    def compare(self, *words, first=5, total=12, inputs=(), ranks=1):
        """The restart has other ranks and no inputs. Then one more has nothing left to do."""
        unbroken = self.report(1, *words, "--steps", total)
        self.report(2, *words, "--steps", first, *self.keep, "--layout", "1x2")
        for path in inputs:
            path.unlink()
        words = (*self.restart, *self.keep, "--steps", total, "--layout", f"{ranks}x1")
        resumed = self.report(ranks, *words)
        self.assert_same_run(resumed, unbroken)
        assert resumed["first_step"] == first
        idle = self.report(1, *self.restart)
        self.assert_same_run(idle, unbroken)
        assert (idle["seconds"], idle["gcells_per_s"]) == (0, 0)
        return resumed

    def test_frames_that_alternate(self):
        report = self.compare(*SMALL, "--problem", "polybench", ranks=3)
        self.assertAlmostEqual(report["gcells_per_s"] * report["seconds"] * 1e9, 12 * 10 * 7, 2)

    def test_a_run_with_inputs_that_converges(self):
        inputs = [self.save(self.rng.random((12, 14)), name) for name in ("u.npy", "f.npy")]
        words = ("--problem", "poisson", "--input", inputs[0], "--rhs", inputs[1], "--tol", 1e-3)
        report = self.compare(*words, "--check-every", 7, total=1000, inputs=inputs)
        assert report["converged"]
        tighter = self.report(1, *self.restart, "--tol", 1e-6)
        assert tighter["steps"] > report["steps"] and tighter["residual"] <= 1e-06

    def test_life(self):
        self.app = "overlap-life"
        self.compare(*SMALL, "--random", 2**64 - 1)

    def test_lbm(self):
        self.app = "overlap-lbm"
        self.compare(
            *SMALL, "--type", "f32", "--random", 3, "--tol", 1e-9, "--check-every", 4, ranks=2
        )

    def test_lbm_with_obstacles_and_its_own_numbers(self):
        self.app, solid = "overlap-lbm", self.save(self.rng.random((12, 14)) < 0.2)
        words = ("--type", "f32", "--omega", 1.2, "--density", 3, "--forcing", -0.01)
        self.compare("--obstacles", solid, *words, inputs=(solid,), ranks=2)

    def test_fdtd_with_layers_and_a_wavelet_for_each_source(self):
        self.app = "overlap-fdtd"
        epsilon = self.save(self.rng.uniform(1, 3, (12, 14)))
        wavelet = self.save(self.rng.normal(size=(9, 2)), "w.npy")
        words = ("--permittivity", epsilon, "--wavelet", wavelet, "--absorb", 3, "--random", 1)
        words += ("--absorb-axes", "y", "--source", "0.0015,0.002", "--source", "0.013,0")
        words += ("--dt", 2e-12)
        self.compare(*words, inputs=(epsilon, wavelet), ranks=3)
        self.save(np.ones((9, 2)), "w.npy")
        self.assert_refused("w.npy' has other values", *self.restart, *words)
        self.report(1, *self.restart, *words, "--accept-changes")

    def test_layers_keep_the_tuning_that_an_input_gave_them(self):
        self.app = "overlap-fdtd"
        bump = self.save(np.exp(-((np.indices((33, 33)) - 16) ** 2).sum(axis=0) / 32))
        words = ("--input", bump, "--amplitude", 0, "--absorb", 3, "--speed", 1, "--spacing", 1)
        self.compare(*words, inputs=(bump,), ranks=3)

    def test_conduction(self):
        self.app = "overlap-conduction"
        assert self.compare(*SMALL, "--tol", 1e-07, first=1, total=3)["converged"]

    def test_wave_with_its_medium_source_and_traces(self):
        self.app, traces = "overlap-wave", self.folder / "t.npy"
        c = self.save(self.rng.uniform(900, 1800, (12, 14)), "c.npy")
        (listed := self.folder / "list").write_text("3,4\n20,0.1\n")
        words = ("--velocity", c, "--order", 4, "--spacing", 1.7, "--frequency", 300)
        words += ("--allow-dispersion", "--absorb", 4, "--free-surface")
        words += ("--source", "5,1", "--source", "17,17")
        words += ("--receiver", "9,9", "--receivers", listed, "--record-every", 3)
        self.report(1, *words, "--traces", traces, "--steps", 29)
        wanted = np.load(traces)
        self.compare(*words, "--traces", traces, first=11, total=29, inputs=(c,), ranks=3)
        self.report(2, *self.restart, *words, "--traces", traces)
        assert_same_bits(np.load(traces), wanted)

    def test_the_first_format_can_still_be_read(self):
        """Each file has step 3 of a run with these words. They must never be written anew."""
        for name, words in (
            ("jacobi", ("--problem", "ring", "--random", 1, "--tol", 1e-3, "--check-every", 2)),
            ("lbm", ("--type", "f32")),
            ("conduction", ()),
        ):
            self.app = f"overlap-{name}"
            unbroken = self.report(1, *words, "--steps", 8, "--size", "6x5")
            resumed = self.report(1, "--steps", 8, "--restart", SAVED / f"{name}-1.h5")
            self.assert_same_run(resumed, unbroken)
            assert resumed["first_step"] == 3

    def test_a_wave_in_the_first_format_goes_on_with_its_points_on_cells(self):
        """As above, but the second run had --source 4,3.5 and --receiver 3.4,2.7."""
        self.app, traces = "overlap-wave", self.folder / "t.npy"
        c = self.save(1000.0 + np.arange(30).reshape(5, 6))
        words = ("--velocity", c, "--frequency", 500, "--allow-dispersion", "--order", 4)
        end = ("--steps", 8, "--traces", traces)
        wanted = self.result(1, *words, "--receiver", "3,3", *end)[1], np.load(traces)
        for name, source in (("wave-1.h5", "4.5,3"), ("wave-between-1.h5", "4,3.5")):
            saved = ("--restart", SAVED / name, "--source", source)
            self.report(1, *saved, *self.keep, "--overwrite", "--steps", 4)
            got = self.result(2, *self.restart, "--source", source, *end)[1], np.load(traces)
            for array, unbroken in zip(got, wanted, strict=True):
                np.testing.assert_allclose(array, unbroken, rtol=0, atol=1e-11)

    def test_the_second_format_can_still_be_read(self):
        """As above."""
        medium = self.save(1 + np.arange(30).reshape(5, 6) / 30)
        shot = ("--absorb", 2, "--wavelet", self.save(np.arange(5.0), "w.npy"), "--random", 1)
        for name, words in (
            ("wave", (*shot, "--velocity", medium, "--order", 4, "--free-surface", "--dt", 0.46)),
            ("fdtd", (*shot, "--permittivity", medium, "--absorb-axes", "y", "--dt", 2.3e-12)),
            ("lbm", ("--type", "f32", "--obstacles", self.save(np.eye(5), "o.npy"), "--omega", 1)),
        ):
            self.app = f"overlap-{name}"
            resumed = self.report(1, "--steps", 8, "--restart", SAVED / f"{name}-2.h5")
            self.assert_same_run(resumed, self.report(1, *words, "--steps", 8))


class Refusals(RestartTest):
    def test_an_option_that_contradicts_the_file_is_named(self):
        words = (*SMALL, "--random", 7, "--steps", 4, "--problem", "polybench")
        self.report(1, *words, *self.keep)
        self.report(1, *words, *self.restart, "--type", "f64", "-nx", 14, "-ny", 14)
        for option, value in (
            ("--size", "12x14"),
            ("-ny", 12),
            ("--problem", "laplace"),
            ("--type", "f32"),
            ("--random", 8),
            ("--input", "u.npy"),
        ):
            self.assert_refused(f"jacobi: {option} ", *self.restart, option, value, ranks=1)
        self.assert_refused("already at step 4", *self.restart, "--steps", 3)
        self.assert_refused("is a checkpoint", *self.restart, "--output", self.path, ranks=1)
        self.app = "overlap-heat"
        self.assert_refused("of overlap-jacobi, not of overlap-heat", *self.restart)

    def test_an_apps_own_options_too(self):
        for name, option, value in (
            ("wave", "--dt", 1e-4),
            ("wave", "--source", "0,0"),
            ("wave", "--receiver", "3,4.5"),
            ("wave", "--record-every", 2),
            ("wave", "--absorb", 2),
            ("wave", "--free-surface", "--json"),
            ("lbm", "--omega", 1),
            ("conduction", "--tol", 1e-3),
        ):
            self.app, words = f"overlap-{name}", ("--restart", SAVED / f"{name}-1.h5")
            self.assert_refused(f"{name}: {option} ", *words, option, value, ranks=1)

    def test_unfit_files_are_refused_before_the_run(self):
        endless = (*SMALL, "--steps", "1e15")
        missing = self.folder / "missing" / "c.h5"
        self.assert_refused("No such file", *endless, "--checkpoint", missing)
        self.assert_refused("needs a file", *endless, "--checkpoint-every", 5, ranks=1)
        self.assert_refused("would both write", *self.keep, "--output", self.path, ranks=1)
        self.assert_refused("No such file", *self.restart, ranks=1)
        self.path.write_bytes((SAVED / "jacobi-1.h5").read_bytes()[:-100])
        self.assert_refused("c.h5", *self.restart)


class Accidents(RestartTest):
    app = "overlap-heat"

    def saving(self, *words):
        """A job that has written a checkpoint, and goes on doing so."""
        before = self.path.stat().st_mtime_ns if self.path.exists() else 0
        job = Job(self, 2, *words, "--steps", "1e15", *self.keep, "--checkpoint-every", 3)
        return job.await_(lambda: self.path.exists() and self.path.stat().st_mtime_ns != before)

    def assert_whole(self):
        """The file has some step of the run."""
        message = launch(1, *self.restart, "--steps", 0, app=self.app).stderr
        steps = ("--steps", int(message.partition("already at step ")[2].partition(";")[0]) + 2)
        unbroken = self.report(1, "--size", 200, *steps)
        self.assert_same_run(self.report(1, *self.restart, *steps), unbroken)

    def test_a_kill_at_any_moment_leaves_a_whole_checkpoint(self):
        for attempt in range(int(os.environ.get("TEST_KILLS", "5"))):
            job = self.saving(*(self.restart if attempt else ("--size", 200)))
            time.sleep(np.random.default_rng().uniform(0, 0.05))
            job.kill()
        self.assert_whole()

    def test_a_disk_that_fills_ends_the_run_and_leaves_the_last_checkpoint(self):
        job = self.saving("--size", 200)
        for pid in job.pids():
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (100000, 100000))
        assert job.finish() == 1, job.text("err")
        assert re.search("overlap-heat: .*c.h5", job.text("err"))
        assert set(self.folder.iterdir()) == {self.path, job.folder}
        self.assert_whole()

    def test_a_diverged_state_does_not_replace_a_good_checkpoint(self):
        """The source's growth makes the residual infinite after some steps."""
        self.app = "overlap-wave"
        words = (*SMALL, "--amplitude", 1e155, "--steps", 99)
        done = launch(2, *words, *self.keep, "--checkpoint-every", 1, app=self.app, status=1)
        last = int(done.stderr.partition("residual of step ")[2].split()[0]) - 1
        assert last > 1
        report, u = self.result(1, *self.restart, "--steps", last)
        assert (report["first_step"], np.isfinite(u).all()) == (last, True)
