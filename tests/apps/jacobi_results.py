"""overlap-jacobi's values against NumPy's, bit for bit, on the back end under test."""

import numpy as np
from app_support import TYPES, AppTest
from jacobi_model import solve
from programs import assert_same_bits, checksum

PROBLEMS = ("laplace", "ring", "polybench")


class Results(AppTest):
    def check(self, ranks, problem, kind, size, steps, *words, given=None):
        with self.subTest(ranks=ranks, problem=problem, kind=kind, size=size, words=words):
            source = ["--size", f"{size[0]}x{size[1]}", "--type", kind]
            if given is not None:
                source = ["--input", self.save(given)]
            report, got = self.result(
                ranks, "--problem", problem, "--steps", steps, *source, *words
            )
            wanted, residuals = solve(problem, size, kind, steps, given)
            assert_same_bits(got, wanted)
            assert report["residual"] == (residuals[-1] if steps else None)
            assert report["checksum"] == checksum(wanted)
            assert [
                report[key] for key in ("problem", "type", "size", "steps", "ranks", "converged")
            ] == [problem, kind, list(size), steps, ranks, False]

    def test_each_problem_from_its_own_start(self):
        for index, problem in enumerate(PROBLEMS):
            self.check(1 + index, problem, "f64", (61, 47), 40 + index)
            self.check(1, problem, "f32", (250, 131), 125 + index)

    def test_each_problem_from_random_input_on_slabs_and_blocks(self):
        layouts = ((1, 4), (2, 2), (5, 1), (3, 2), (1, 1), (2, 1))
        schedules = ("edges-first", "exchange-first", "serial")
        for index, (px, py) in enumerate(layouts):
            kind = ("f32", "f64")[index % 2]
            given = self.rng.random((67, 311)).astype(TYPES[kind])
            words = ("--layout", f"{px}x{py}", "--schedule", schedules[index // 2])
            self.check(
                px * py, PROBLEMS[index % 3], kind, (311, 67), 37 + index, *words, given=given
            )

    def test_the_smallest_sizes_and_no_steps(self):
        self.check(1, "laplace", "f64", (3, 1), 3)
        self.check(1, "polybench", "f32", (3, 3), 5)
        self.check(4, "polybench", "f32", (4, 4), 4)
        self.check(2, "ring", "f64", (30, 26), 0)

    def test_a_tolerance_is_exact_to_the_last_bit(self):
        given = self.rng.random((53, 71), dtype=np.float32)
        words = ("--input", self.save(given))
        _, residuals = solve("laplace", (71, 53), "f32", 140, given)
        for ranks, tolerance, every, steps in (
            (1, residuals[129], 1, 130),
            (3, np.nextafter(residuals[129], 0), 1, 131),
            (2, residuals[129], 7, 133),
        ):
            report, got = self.result(
                ranks, *words, "--tol", repr(float(tolerance)), "--check-every", every
            )
            assert (report["steps"], report["converged"]) == (steps, True)
            assert report["residual"] == residuals[steps - 1]
            assert_same_bits(got, solve("laplace", (71, 53), "f32", steps, given)[0])

    def test_random_values_depend_on_seed_and_position_alone(self):
        words = ("--steps", 0, "--random")
        _, wide = self.result(1, *words, 7, "--size", "90x70")
        _, narrow = self.result(4, *words, 7, "--size", "50x60", "--type", "f32", "--layout", "2x2")
        _, other = self.result(1, *words, 8, "--size", "90x70")
        assert_same_bits(narrow, wide[:60, :50].astype(np.float32))
        assert wide.min() >= 0 and wide.max() < 1 and abs(wide.mean() - 0.5) < 0.02
        assert np.unique([wide, other]).size == 2 * wide.size

    def test_infinity_and_nan_stop_the_run_at_the_first_tested_step(self):
        given = self.rng.random((40, 40))
        given[5, 5], given[30, 30], given[30, 32] = np.nan, np.inf, -np.inf
        words = ("--input", self.save(given), "--steps", 50, "--tol", 1e300, "--check-every", 7)
        self.assert_refused("the residual of step 7 is NaN", *words, status=1)
