"""The programs in apps/examples, and the one in docs/library.md."""

import math
import os
import unittest

import numpy as np
from app_support import main
from usage_support import lines, run

PRK = "apps/examples/prk-stencil"
DEVICE = os.environ["OVERLAP_DEVICE"]
TRANSPORT = os.environ.get("OVERLAP_TRANSPORT", "mpi")
only_on_the_cpu = unittest.skipUnless(DEVICE == "cpu", "the GPU plays no part")


def prk(ranks, *words, **variables):
    return dict(line.split(maxsplit=1) for line in lines(ranks, PRK, *words, **variables))


def prk_mean(radius, size, sweeps, noise):
    y, x = np.indices((size, size))
    u = x + y + noise * ((x * x + 3 * y * y + 5 * x * y) % 127) / 128
    out = np.zeros_like(u)
    for _ in range(sweeps):
        for k in range(1, radius + 1):
            for axis in (0, 1):
                out += (np.roll(u, -k, axis) - np.roll(u, k, axis)) / (2 * k * radius)
        u += 1
    active = out[radius:-radius, radius:-radius]
    return math.fsum(active.ravel()) / active.size


class Examples(unittest.TestCase):
    @only_on_the_cpu
    def test_the_smallest_program_gives_the_cells_of_a_serial_loop(self):
        u = np.arange(24.0) ** 2
        for _ in range(10):
            u = (np.roll(u, 1) + 2 * u + np.roll(u, -1)) / 4
        for ranks in (1, 2, 5):
            got = [float(line) for line in lines(ranks, "apps/examples/smallest")]
            self.assertEqual(got, list(u))

    def test_the_prk_stencil_gains_two_a_sweep(self):
        for ranks, radius, size, sweeps in ((1, 1, 3, 1), (2, 2, 101, 7)):
            got = prk(ranks, radius, size, sweeps)
            self.assertEqual((got["device"], got["transport"]), (DEVICE, TRANSPORT))
            self.assertEqual((got["ranks"], got["verified"]), (str(ranks), "every cell"))
            self.assertAlmostEqual(float(got["mean"]), 2 * sweeps, delta=1e-12)

    def test_the_prk_stencil_on_noise_has_the_bits_of_one_cpu(self):
        problem = (3, 67, 5, 100)
        wanted = prk(1, *problem, OVERLAP_DEVICE="cpu", OVERLAP_TRANSPORT="mpi")
        self.assertAlmostEqual(float(wanted["mean"]), prk_mean(*problem), delta=1e-10)
        for ranks, layout, check in ((3, "3x1", "0"), (4, "2x2", "1")):
            got = prk(ranks, *problem, OVERLAP_LAYOUT=layout, OVERLAP_CHECK=check)
            self.assertEqual((got["mean"], got["checksum"]), (wanted["mean"], wanted["checksum"]))

    @only_on_the_cpu
    def test_the_prk_stencil_refuses_bad_arguments(self):
        for words in ((), (2, 4, 1), (0, 9, 1), (1, "9x", 1), (1, 9, -1)):
            done = run(1, PRK, *words)
            self.assertEqual((done.returncode, done.stdout), (2, ""), words)
            self.assertIn("usage: prk-stencil", done.stderr)

    def test_the_manuals_program_prints_the_same_on_any_ranks(self):
        one, two = (set(lines(ranks, "tests/usage/library")) for ranks in (1, 2))
        self.assertTrue(one)
        self.assertEqual(two, one)


if __name__ == "__main__":
    main()
