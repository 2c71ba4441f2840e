"""overlap-lbm against published values, and against NumPy bit for bit."""

import unittest

import numpy as np
from app_support import SPLITS, AppTest, assert_has
from lbm_model import at_rest, lbm
from programs import ON_GPU, QUICK, assert_same_bits, checksum


class Lbm(AppTest):
    app = "overlap-lbm"

    def stirred(self, nx, ny, real=np.float64):
        f = at_rest(nx, ny) * self.rng.uniform(0.9, 1.1, (ny, nx, 9))
        f[-2, ::3, 3] = 5e-5  # too little to be pushed
        return f.astype(real)

    def check(self, wanted, ranks, *words):
        with self.subTest(words=words):
            report, got = self.result(ranks, *words)
            assert_same_bits(got, wanted[0])
            assert_has(report, mean_speed=wanted[1], checksum=checksum(got))
            return report

    def channel(self):
        """Bristol's 128x256 case, as a list: two side walls, and a bar between them."""
        solid = np.zeros((256, 128), bool)
        solid[127] = solid[:, 0] = solid[:, -1] = True
        path = self.folder / "obstacles.dat"
        path.write_text("".join(f"{x} {y} 1\n" for y, x in np.argwhere(solid)))
        return solid, ("--size", "128x256", "--obstacles", path)

    def test_the_published_values(self):
        for ranks, steps, speed in ((1, 1000, 2.914442536012e-03), (4, 1, 1.094269153342e-05)):
            report = self.report(ranks, "--steps", steps, "--fuse", 2)
            self.assertAlmostEqual(report["mean_speed"] / speed, 1, delta=1e-10)

    @unittest.skipIf(QUICK and not ON_GPU, "it takes a billion cell updates")
    def test_the_published_value_of_the_channel(self):
        report = self.report(1, *self.channel()[1], "--steps", 40000)
        self.assertAlmostEqual(report["mean_speed"] / 5.024978144194e-02, 1, delta=1e-9)

    def test_the_channel_wraps_in_y(self):
        solid, words = self.channel()
        self.check(lbm(at_rest(128, 256), 9, solid), 2, *words, "--steps", 9, "--fuse", 2)

    def test_random_input_on_any_layout_and_depth(self):
        for index, (ranks, *split) in enumerate(SPLITS[1:3] if ON_GPU or QUICK else SPLITS):
            given = self.stirred(150, 37, (np.float32, np.float64)[index % 2])
            words = ("--input", self.save(given), "--steps", 20 + index)
            self.check(lbm(given, 20 + index), ranks, *words, *split)

    def test_obstacles_from_an_array_with_other_numbers(self):
        solid = self.rng.random((23, 41)) < 0.2
        for forcing in (-0.02, 0):
            numbers = {"density": 1.3, "forcing": forcing, "omega": 0.9}
            words = [f"--{name}={value}" for name, value in numbers.items()]
            words += ("--obstacles", self.save(solid), "--steps", 15, "--fuse", 2)
            self.check(lbm(at_rest(41, 23, 1.3), 15, solid, **numbers), 2, *words)

    @unittest.skipIf(ON_GPU, "the device plays no part")
    def test_the_driven_row_on_a_seam_and_tiles_of_one_cell(self):
        for size, ranks, layout in (((9, 5), 5, "1x5"), ((3, 3), 6, "3x2")):
            given = self.stirred(*size)
            words = ("--input", self.save(given), "--steps", 6, "--layout", layout)
            self.check(lbm(given, 6), ranks, *words)

    def test_a_tolerance_stops_at_the_first_tested_step_that_meets_it(self):
        given = self.stirred(12, 10)
        states = [lbm(given, steps) for steps in range(41)]
        changes = [np.linalg.norm(states[n][0] - states[n - 1][0]) for n in range(41)]
        tolerance = changes[21] * (1 + 1e-9)
        steps = next(n for n in range(4, 41, 4) if changes[n] <= tolerance)
        words = ("--input", self.save(given), "--tol", tolerance, "--check-every", 4, "--fuse", 2)
        report = self.check(states[steps], 2, *words)
        assert_has(report, steps=steps, converged=True)
        self.assertAlmostEqual(report["residual"] / changes[steps], 1, places=12)
