"""The values of Poisson's problem, overlap-heat and overlap-life, bit for bit."""

import math

import numpy as np
from app_support import SPLITS, TYPES, AppTest
from programs import assert_same_bits, checksum
from rule_models import live, pentomino, plate, relax


class Poisson(AppTest):
    def solve(self, ranks, f, *words):
        return self.result(ranks, "--problem", "poisson", "--rhs", self.save(f, "f.npy"), *words)

    def test_random_data_on_any_layout_and_depth(self):
        for index, (ranks, *words) in enumerate(SPLITS):
            with self.subTest(words=words):
                u, f = self.rng.normal(size=(2, 67, 211)).astype(TYPES[("f32", "f64")[index % 2]])
                steps = 37 + index
                _, got = self.solve(ranks, f, "--input", self.save(u), "--steps", steps, *words)
                assert_same_bits(got, relax(u, steps, f))

    def test_it_starts_from_zero_and_takes_its_size_from_the_right_hand_side(self):
        f = self.rng.normal(size=(23, 31))
        f[0] = f[:, -1] = np.nan
        report, got = self.solve(2, f, "--steps", 12, "--type", "f32")
        assert_same_bits(got, relax(np.zeros(f.shape, "f4"), 12, f.astype("f4")))
        assert (report["problem"], report["size"]) == ("poisson", [31, 23])

    def test_it_converges_to_the_solution(self):
        u = np.pad(self.rng.random((9, 12)), 1)
        f = 4 * (u - relax(u, 1))
        report, got = self.solve(2, f, "--tol", 1e-13, "--check-every", 10, "--steps", 5000)
        assert report["converged"]
        np.testing.assert_allclose(got, u, rtol=0, atol=1e-11)


class Heat(AppTest):
    app = "overlap-heat"

    def test_random_data_on_any_layout_and_depth(self):
        for index, (ranks, *words) in enumerate(SPLITS):
            with self.subTest(words=words):
                u = self.rng.random((71, 190)).astype(TYPES[("f64", "f32")[index % 2]])
                report, got = self.result(ranks, "--input", self.save(u), "--steps", 41, *words)
                assert_same_bits(got, relax(u, 41))
                assert report["mean"] == math.fsum(got[1:-1, 1:-1].ravel()) / (69 * 188)

    def test_the_plate_scales_with_the_size(self):
        for nx, ny in ((93, 62), (50, 77), (3, 3)):
            _, got = self.result(1, "--size", f"{nx}x{ny}", "--steps", 30)
            assert_same_bits(got, relax(plate(nx, ny), 30))

    def test_the_published_means(self):
        report, got = self.result(2, "--steps", 0)
        assert_same_bits(got, plate(2002, 2002))
        self.assertAlmostEqual(report["mean"], 59.763305, places=6)
        self.assertAlmostEqual(self.report(2)["mean"], 59.281239, places=6)


class Life(AppTest):
    app = "overlap-life"

    def test_random_data_on_any_layout_and_depth(self):
        for index, (ranks, *words) in enumerate(SPLITS):
            with self.subTest(words=words):
                cells = self.rng.random((59, 333)) < 0.4
                given = self.save(cells.astype(("u1", bool, "i8", "f4")[index % 4]))
                report, got = self.result(ranks, "--input", given, "--steps", 35 + index, *words)
                wanted = live(cells.astype(np.uint8), 35 + index)
                assert_same_bits(got, wanted)
                assert [report[key] for key in ("population", "checksum", "type")] == [
                    wanted.sum(),
                    checksum(wanted),
                    "u8",
                ]

    def test_the_published_populations_from_where_four_ranks_meet(self):
        cells, taken = pentomino(640, 640, 320, 320), 0
        for steps, population in ((0, 5), (100, 121), (500, 174), (1000, 156), (1103, 116)):
            cells, taken = live(cells, steps - taken), steps
            report, got = self.result(4, "--layout", "2x2", "--steps", steps)
            assert report["population"] == population
            assert_same_bits(got, cells)
        report = self.report(1)
        assert (report["population"], report["checksum"]) == (116, checksum(cells))

    def test_the_published_population_from_where_the_torus_wraps(self):
        given = self.save(pentomino(640, 640, 0, 0))
        for ranks in (1, 2):
            assert self.report(ranks, "--input", given)["population"] == 116

    def test_the_smallest_tori(self):
        for shape in ((1, 1), (1, 7), (5, 2)):
            cells = (np.arange(math.prod(shape)) % 3 == 0).astype(np.uint8).reshape(shape)
            _, got = self.result(1, "--input", self.save(cells), "--steps", 3)
            assert_same_bits(got, live(cells, 3))

    def test_a_seed_gives_the_same_soup_on_any_layout(self):
        words = ("--size", "90x70", "--steps", 0, "--random")
        _, soup = self.result(1, *words, 7)
        assert_same_bits(self.result(4, *words, 7)[1], soup)
        assert soup.max() == 1
        self.assertAlmostEqual(soup.mean(), 0.5, delta=0.03)
        self.assertAlmostEqual((self.result(1, *words, 8)[1] == soup).mean(), 0.5, delta=0.03)

    def test_the_residual_counts_changes_and_a_tolerance_finds_still_life(self):
        cells = np.zeros((12, 12), np.uint8)
        cells[5, 4:8] = 1  # a beehive from the second generation on
        words = ("--input", self.save(cells))
        changes = (live(cells, 1) != cells).sum()
        assert self.report(2, *words, "--steps", 1)["residual"] == math.sqrt(changes)
        report = self.report(2, *words, "--tol", 0)
        assert [report[key] for key in ("steps", "converged", "population")] == [3, True, 6]
