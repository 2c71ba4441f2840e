"""Checkpoints that pass between the GPU and the CPU, and a run on the GPU that is stopped."""

import json
import signal

import numpy as np
from app_support import AppTest, Job, need_checkpoints
from programs import assert_same_bits

SIZE = ("--size", "150x64")
CPU = ("--device", "cpu")
need_checkpoints()


class Devices(AppTest):
    def test_a_run_goes_to_the_cpu_and_back_with_the_same_bits(self):
        path, traces = self.folder / "c.h5", self.folder / "t.npy"
        keep, restart = ("--checkpoint", path), ("--restart", path)
        wave = (
            "--frequency",
            300,
            "--allow-dispersion",
            "--receiver",
            "110,50",
            "--traces",
            traces,
        )
        apps = {"jacobi": ("--problem", "polybench"), "lbm": ("--random", 1)}
        apps |= {"fdtd": ("--random", 1, "--absorb", 5), "wave": wave}
        for name, words in apps.items():
            self.app = f"overlap-{name}"
            unbroken = self.report(1, *SIZE, *words, *CPU, "--steps", 90)
            wanted = np.load(traces) if traces in words else None
            self.report(
                1, *SIZE, *words, *keep, "--overwrite", "--steps", 31, "--checkpoint-every", 9
            )
            self.report(2, *restart, *keep, *CPU, "--steps", 56)
            self.assert_same_run(self.report(2, *restart, *words, "--steps", 90), unbroken)
        assert_same_bits(np.load(traces), wanted)

    def test_a_signal_stops_a_run_at_a_step_that_a_plain_run_reaches_too(self):
        path = self.folder / "c.h5"
        keep = ("--checkpoint", path, "--overwrite")
        for self.app in ("overlap-heat", "overlap-conduction"):
            words = ("--steps", "1e15", "--progress", "bar", "--json", *keep)
            job = Job(self, 1, *SIZE, *words).await_steps()
            job.signal(signal.SIGTERM, 0)
            assert job.finish() == 3, job.text("err")
            steps = ("--steps", json.loads(job.text("out"))["steps"] + 1)
            resumed = self.report(1, "--restart", path, *CPU, *steps)
            self.assert_same_run(resumed, self.report(1, *SIZE, *steps))
