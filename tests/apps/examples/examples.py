"""The programs in apps/examples, and the one in docs/library.md."""

import math
import os
import tempfile
import unittest

import numpy as np
from programs import TRANSPORT, checksum, lines, run

PRK = "apps/examples/prk-stencil"
WATER = "apps/examples/shallow-water"
GRAY_SCOTT = "apps/examples/gray-scott"
DEVICE = os.environ["OVERLAP_DEVICE"]
only_on_the_cpu = unittest.skipUnless(DEVICE == "cpu", "the GPU plays no part")


def report(ranks, program, *words, **variables):
    return dict(line.split(maxsplit=1) for line in lines(ranks, program, *words, **variables))


def prk(ranks, *words, **variables):
    return report(ranks, PRK, *words, **variables)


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


def accelerated(u, v, h):
    """The next u. The water stands still on the walls, and slides freely along them."""
    a = u[:, 1:-1]
    b = (v[:-1, 1:] + v[1:, 1:] + v[:-1, :-1] + v[1:, :-1]) / 4
    along, across = np.diff(u), np.pad(np.diff(a, axis=0), ((1, 1), (0, 0)))
    carried = a * np.where(a > 0, along[:, :-1], along[:, 1:])
    carried += b * np.where(b > 0, across[:-1], across[1:])
    return np.pad(a - 0.1 * (carried + 9.81 * np.diff(h)), ((0, 0), (1, 1)))


def flux(u, h):
    a = u[:, 1:-1]
    return np.pad(a * np.where(a > 0, h[:, :-1], h[:, 1:]), ((0, 0), (1, 1)))


def depths(nx, ny, steps):
    """Those of shallow-water at each step, from step 0."""
    x, y = (np.arange(nx) + 0.5) / nx - 0.4, (np.arange(ny)[:, None] + 0.5) / ny - 0.3
    rise = np.maximum(1 - 25 * (x * x + y * y), 0)
    series, u, v = [1 + 0.5 * rise * rise], np.zeros((ny, nx + 1)), np.zeros((ny + 1, nx))
    for _ in range(steps):
        h = series[-1]
        u, v = accelerated(u, v, h), accelerated(v.T, u.T, h.T).T
        series.append(h - 0.1 * (np.diff(flux(u, h)) + np.diff(flux(v.T, h.T)).T))
    return series


def gray_scott(size, steps, feed, kill):
    def laplacian(a):
        return np.roll(a, 1, 1) + np.roll(a, -1, 1) + np.roll(a, 1, 0) + np.roll(a, -1, 0) - 4 * a

    u, v = np.ones((size, size)), np.zeros((size, size))
    u[:8, :12], v[:8, :12] = 0.5, 0.25
    for _ in range(steps):
        reaction = u * v * v
        u = u + 0.16 * laplacian(u) - reaction + feed * (1 - u)
        v = v + 0.08 * laplacian(v) + reaction - (feed + kill) * v
    return v


class Examples(unittest.TestCase):
    @only_on_the_cpu
    def test_the_smallest_program_gives_the_cells_of_a_serial_loop(self):
        u = np.arange(24.0) ** 2
        for _ in range(10):
            u = (np.roll(u, 1) + 2 * u + np.roll(u, -1)) / 4
        for ranks in (1, 2, 5):
            got = [float(line) for line in lines(ranks, "apps/examples/smallest")]
            assert got == list(u)

    def test_the_prk_stencil_gains_two_a_sweep(self):
        for ranks, radius, size, sweeps in ((1, 1, 3, 1), (2, 2, 101, 7)):
            got = prk(ranks, radius, size, sweeps)
            assert (got["device"], got["transport"]) == (DEVICE, TRANSPORT)
            assert (got["ranks"], got["verified"]) == (str(ranks), "every cell")
            self.assertAlmostEqual(float(got["mean"]), 2 * sweeps, delta=1e-12)

    def test_the_prk_stencil_on_noise_has_the_bits_of_one_cpu(self):
        problem = (3, 67, 5, 100)
        wanted = prk(1, *problem, OVERLAP_DEVICE="cpu", OVERLAP_TRANSPORT="mpi")
        self.assertAlmostEqual(float(wanted["mean"]), prk_mean(*problem), delta=1e-10)
        for ranks, layout, check in ((3, "3x1", "0"), (4, "2x2", "1")):
            got = prk(ranks, *problem, OVERLAP_LAYOUT=layout, OVERLAP_CHECK=check)
            assert (got["mean"], got["checksum"]) == (wanted["mean"], wanted["checksum"])

    @only_on_the_cpu
    def test_the_prk_stencil_refuses_bad_arguments(self):
        for words in ((), (2, 4, 1), (0, 9, 1), (1, "9x", 1), (1, 9, -1)):
            done = run(1, PRK, *words)
            assert (done.returncode, done.stdout) == (2, ""), words
            assert "usage: prk-stencil" in done.stderr

    def test_shallow_water_has_the_bits_of_a_serial_loop_and_keeps_its_mass(self):
        h = depths(45, 37, 142)
        for ranks, layout, check, steps in (
            (1, "1x1", "0", 142),
            (3, "3x1", "0", 71),
            (4, "2x2", "1", 20),
        ):
            got = report(ranks, WATER, 45, 37, steps, OVERLAP_LAYOUT=layout, OVERLAP_CHECK=check)
            assert (got["device"], got["checksum"]) == (DEVICE, checksum(h[steps]))
            assert float(got["mass"]) == math.fsum(h[steps].ravel())
            self.assertAlmostEqual(float(got["mass"]), math.fsum(h[0].ravel()), delta=1e-11)

        # At the speed sqrt(g h), waves cross the basin in 142 steps, and so mirror the hump.
        # Ones this high are a few percent faster.
        x = (np.arange(45) + 0.5) / 45
        for step, centre in ((0, 0.4), (71, 0.5), (142, 0.6)):
            self.assertAlmostEqual(np.average(x, weights=(h[step] - 1).sum(0)), centre, delta=0.03)

    def test_gray_scott_has_the_bits_of_a_serial_loop_and_grows_a_pattern(self):
        with tempfile.TemporaryDirectory() as folder:
            got = report(1, GRAY_SCOTT, 41, 1500, 0.035, 0.06, f"{folder}/v.npy")
            v = np.load(f"{folder}/v.npy")
        np.testing.assert_array_equal(v, gray_scott(41, 1500, 0.035, 0.06))
        assert got == {"device": DEVICE, "checksum": checksum(v)}
        assert (v > 0.2).sum() > 4 * 8 * 12  # four times the seed
        assert (v < 0.1).sum() > 4 * 8 * 12

        problem = (41, 101, 0.02, 0.05)
        for ranks, layout in ((2, "2x1"), (4, "2x2")):
            got = report(ranks, GRAY_SCOTT, *problem, OVERLAP_LAYOUT=layout)
            assert got["checksum"] == checksum(gray_scott(*problem))

    @only_on_the_cpu
    def test_shallow_water_and_gray_scott_name_a_bad_argument(self):
        for message, *command in (
            ("usage: shallow-water", WATER, 8, 8),
            ("NY must be a whole number from 2 to 500000, not '8x'", WATER, 8, "8x", 1),
            ("STEPS must be", WATER, 8, 8, -1),
            ("usage: gray-scott", GRAY_SCOTT),
            ("SIZE must be a whole number", GRAY_SCOTT, 16.5, 1, 0.03, 0.06),
            ("KILL must be a number from 0 to 0.1, not 'nan'", GRAY_SCOTT, 16, 1, 0.03, "nan"),
            ("cannot write 'v.txt'", GRAY_SCOTT, 16, 10**12, 0.03, 0.06, "v.txt"),
        ):
            done = run(1, *command)
            assert done.returncode != 0, command
            assert message in done.stderr

    def test_the_manuals_program_prints_the_same_on_any_ranks(self):
        one, two = (set(lines(ranks, "tests/manual/library")) for ranks in (1, 2))
        assert one
        assert two == one
