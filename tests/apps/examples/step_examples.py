"""The examples whose steps have several stages, against NumPy and known answers."""

import math

import numpy as np
import python_support
from programs import SOURCE, FolderTest, assert_same_bits, lines, need, run

EULER = "apps/examples/euler"


def laplacian(a):
    a = np.pad(a, 1, "symmetric")
    return a[1:-1, 2:] + a[1:-1, :-2] + a[2:, 1:-1] + a[:-2, 1:-1] - 4 * a[1:-1, 1:-1]


def slope(a, axis, to_faces):
    """Of order 4, with zeros behind the walls."""
    ghosts = 2 if to_faces else 1
    a = np.pad(np.moveaxis(a, axis, 0), ((ghosts, ghosts), (0, 0)))
    return np.moveaxis(9 / 8 * (a[2:-1] - a[1:-2]) - (a[3:] - a[:-3]) / 24, 0, axis)


def elastic():
    """The last vy, and the traces."""
    rock = np.arange(151)[:, None] >= 130
    lam, mu = np.where(rock, 0.15, 0.125), np.where(rock, 0.09, 0.0625)
    vx, vy, sxy = np.zeros((150, 141)), np.zeros((151, 140)), np.zeros((151, 141))
    sxx, syy, traces = np.zeros((150, 140)), np.zeros((150, 140)), []
    for step in range(1, 301):
        vx += slope(sxx, 1, True) + slope(sxy, 0, False)
        vy += slope(sxy, 1, False) + slope(syy, 0, True)
        phase = (np.pi * (step - 60) / 50) ** 2
        vy[80, 59:61] += (1 - 2 * phase) * np.exp(-phase) / 2
        exx, eyy = slope(vx, 1, False), slope(vy, 0, False)
        sxx += (lam + 2 * mu)[:-1] * exx + lam[:-1] * eyy
        syy += (lam + 2 * mu)[:-1] * eyy + lam[:-1] * exx
        sxy += mu * (slope(vx, 0, True) + slope(vy, 1, True))
        traces.append(
            [vy[y, x : x + 2].mean() for y, x in ((60, 59), (40, 59), (80, 79), (80, 99))]
        )
    return vy, np.array(traces)


def rusanov(cells, end):
    """The density, momentum and energy in Sod's tube, and the number of steps."""
    q = np.where(np.arange(cells) < cells / 2, [[1], [0], [2.5]], [[0.125], [0], [0.25]])
    time, steps = 0, 0
    while time < end:
        wide = np.pad(q, ((0, 0), (1, 1)), "edge")
        u = wide[1] / wide[0]
        p = 0.4 * (wide[2] - wide[1] * u / 2)
        speed, flux = abs(u) + np.sqrt(1.4 * p / wide[0]), wide * u + [0 * p, p, p * u]
        flux = (flux[:, 1:] + flux[:, :-1] - np.maximum(speed[1:], speed[:-1]) * np.diff(wide)) / 2
        dt = min(0.4 / cells / speed.max(), end - time)
        q, time, steps = q - dt * cells * np.diff(flux), time + dt, steps + 1
    return q, steps


def sods_density(cells, time):
    """The exact solution. Behind the shock the pressure is 0.30313, and the speed 0.92745."""
    ray = ((np.arange(cells) + 0.5) / cells - 0.5) / time
    sound, p, u = math.sqrt(1.4), 0.30313, 0.92745
    expanded, shocked = p ** (1 / 1.4), 0.125 * (60 * p + 1) / (10 * p + 6)
    fan = np.clip((5 - ray / sound) / 6, expanded**0.2, 1) ** 5
    return np.select([ray < u, ray < u * shocked / (shocked - 0.125)], [fan, shocked], 0.125)


class Euler(FolderTest):
    def tube(self, ranks, nx, ny, time):
        path = self.folder / "q.npy"
        printed = dict(map(str.split, lines(ranks, EULER, nx, ny, time, path)))
        return np.load(path), int(printed["steps"])

    def test_sods_tube_nears_the_exact_solution_at_the_time_asked_for(self):
        q, _ = self.tube(1, 1000, 2, 0.2)
        self.assertLess(abs(q[..., 0] - sods_density(1000, 0.2)).mean(), 0.007)
        # The ends' pressures push with 1 - 0.1.
        np.testing.assert_allclose(q.mean((0, 1)), [0.5625, 0.9 * 0.2, 0, 1.375], atol=1e-12)

    def test_it_takes_numpys_steps_along_either_axis_until_the_shock_has_left(self):
        wanted, count = rusanov(70, 0.35)
        along_x, steps = self.tube(1, 70, 5, 0.35)
        self.assertEqual(steps, count)
        for row in along_x:
            np.testing.assert_allclose(row.T[[0, 1, 3]], wanted, atol=1e-12)
        along_y, steps = self.tube(3, 5, 70, 0.35)
        self.assertEqual(steps, count)
        np.testing.assert_allclose(along_y.swapaxes(0, 1)[..., [0, 2, 1, 3]], along_x, atol=1e-12)

    def test_it_names_a_bad_argument(self):
        for message, *words in (
            ("usage: euler", 8, 8, 1),
            ("TIME must be a number from", 8, 8, "inf", "q.npy"),
            ("cannot write 'q.txt'", 8, 8, 1, "q.txt"),
        ):
            done = run(1, EULER, *words, cwd=self.folder)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(message, done.stderr)


class InPython(FolderTest):
    @classmethod
    def setUpClass(cls):
        need(python_support.LIBRARY.exists(), "shared libraries")
        python_support.prepare()

    def run_example(self, ranks, name):
        done = python_support.run(ranks, SOURCE.resolve() / "apps/examples" / name, cwd=self.folder)
        python_support.assert_clean(done)
        return done.stdout

    def test_cahn_hilliard_has_numpys_bits_separates_and_keeps_its_mass(self):
        *_, masses = self.run_example(2, "cahn_hilliard.py").partition("mass ")
        p = np.random.default_rng(1).uniform(0, 0.2, (96, 128))
        np.testing.assert_allclose([*map(float, masses.split())], [p.sum()] * 4, rtol=1e-13)
        for _ in range(2000):
            p = p + 0.02 * laplacian(p * p * p - p - 0.5 * laplacian(p))
        assert_same_bits(np.load(self.folder / "p.npy"), p)
        self.assertGreater(min((p > 0.8).mean(), (p < -0.8).mean()), 0.15)

    def test_elastic_waves_equal_numpys_and_travel_at_the_speeds_of_p_and_s(self):
        self.run_example(2, "elastic.py")
        vy, traces = elastic()
        got = np.load(self.folder / "traces.npy")
        np.testing.assert_allclose(got, traces, atol=1e-12)
        np.testing.assert_allclose(np.load(self.folder / "vy.npy"), vy, atol=1e-12)
        arrivals = got.argmax(0)
        np.testing.assert_allclose(20 / (arrivals[1::2] - arrivals[::2]), [0.5, 0.25], rtol=0.06)
