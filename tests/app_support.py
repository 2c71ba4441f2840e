"""Runs overlap-jacobi, and solves its problems again with NumPy."""

import json
import math
import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

APP = str(Path("apps/overlap-jacobi").resolve())
TYPES = {"f32": np.float32, "f64": np.float64}


def launch(ranks, *words, env=None, wrapper=()):
    command = [*shlex.split(os.environ["MPIEXEC"]), "-n", ranks, *wrapper, APP, *words]
    return subprocess.run(
        [str(word) for word in command],
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=200,
        check=False,
    )


def start(problem, nx, ny):
    """The two buffers, in f64."""
    i, j = np.indices((ny, nx), dtype=np.float64)
    if problem == "polybench":
        return (i * (j + 2) + 2) / nx, (i * (j + 3) + 3) / nx
    if problem == "ring":
        return i * (j + 2) / nx, np.zeros((ny, nx))
    first = np.zeros((ny, nx))
    first[:, 0] = first[:, -1] = [math.sin(2 * math.pi * (row + 1) / (ny + 1)) for row in range(ny)]
    return first, first


def solve(problem, size, kind, steps, given=None):
    """The last buffer written, and the residual of each step."""
    real = TYPES[kind]
    old, new = start(problem, *size)
    if given is not None:
        old, new = given, given if problem == "laplace" else new
    old, new = old.astype(real), new.astype(real)
    inner = np.s_[1:-1, 1:-1] if problem == "polybench" else np.s_[:, 1:-1]
    residuals = []
    for _ in range(steps):
        w, e, n, s = (np.roll(old, by, axis) for axis in (1, 0) for by in (1, -1))
        if problem == "laplace":
            new[inner] = (real(0.25) * (e + w + s + n))[inner]
        else:
            new[inner] = (real(0.2) * (old + w + e + s + n))[inner]
        change = (new[inner] - old[inner]).astype(np.float64)
        residuals.append(math.sqrt(math.fsum((change * change).ravel())))
        old, new = new, old
    return old, residuals


class AppTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.rng = np.random.default_rng(1)

    def save(self, array, name="in.npy"):
        np.save(self.folder / name, array)
        return self.folder / name

    def report(self, ranks, *words, **settings):
        done = launch(ranks, "--json", *words, **settings)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def result(self, ranks, *words, **settings):
        """The report and the output array."""
        path = self.folder / "out.npy"
        report = self.report(ranks, "--output", path, *words, **settings)
        return report, np.load(path)

    def assert_same_bits(self, got, wanted):
        self.assertEqual((got.dtype, got.shape), (wanted.dtype, wanted.shape))
        np.testing.assert_array_equal(got, wanted)
        self.assertEqual(got.tobytes(), wanted.tobytes())

    def assert_refused(self, cause, *words, ranks=2, status=2, **settings):
        """One message names the cause, and no file comes or goes."""
        with self.subTest(words=words):
            before = set(self.folder.iterdir())
            done = launch(ranks, *words, **settings)
            self.assertEqual(done.returncode, status, done.stderr)
            self.assertEqual(done.stdout, "")
            self.assertEqual(done.stderr.count("overlap-jacobi:"), 1, done.stderr)
            self.assertIn(cause, done.stderr)
            self.assertEqual(set(self.folder.iterdir()), before)


def main():
    if os.environ["OVERLAP_DEVICE"] == "gpu" and os.environ.get("OVERLAP_REQUIRE_GPU") != "1":
        probe = launch(1, "--size", 64, "--steps", 0)
        if probe.returncode == 2:
            print(probe.stderr)
            sys.exit(77)
    unittest.main(verbosity=2)
