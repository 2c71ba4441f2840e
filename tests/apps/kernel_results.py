"""overlap-conduction, which has kernels of its own, against published values, and NumPy's bits."""

import unittest

import numpy as np
from app_support import AppTest, assert_has
from kernel_models import conduction, tealeaf
from programs import ON_GPU, OVER_NCCL, TRANSPORT, assert_same_bits, checksum, wrapper_for

CHECKED = {"OVERLAP_CHECK": "1"}

# Each run on a GPU takes a second or two to start, so it gets the few cases that differ most.
cpu_only = unittest.skipIf(ON_GPU, "the device plays no part")
one_transport = unittest.skipIf(ON_GPU and not OVER_NCCL, "it runs over NCCL")


class KernelTest(AppTest):
    def check(self, layout, schedule, given, steps, wanted, *words, **settings):
        with self.subTest(layout=layout, schedule=schedule, shape=given.shape, type=given.dtype):
            (px, py), (array, figures) = layout, wanted
            settings["wrapper"] = wrapper_for(px * py)
            words += ("--input", self.save(given), "--steps", steps, "--schedule", schedule)
            report, got = self.result(px * py, *words, "--layout", f"{px}x{py}", **settings)
            assert_same_bits(got, np.ascontiguousarray(array))
            figures = {**figures, "checksum": checksum(array), "schedule": schedule}
            assert_has(report, **figures)

    def check_layouts(self, draw):
        """`draw` gives the rest of a case, for a type."""
        cases = [((2, 2), "exchange-first", np.float64), ((2, 1), "edges-first", np.float32)]
        if not ON_GPU:
            cases += [
                ((1, 1), "edges-first", np.float64),
                ((1, 3), "serial", np.float32),
                ((3, 2), "edges-first", np.float64),
                ((5, 1), "exchange-first", np.float32),
            ]
        for index, (layout, schedule, real) in enumerate(cases):
            self.check(layout, schedule, *draw(real), env=CHECKED if index % 2 else None)


class Conduction(KernelTest):
    app = "overlap-conduction"

    @one_transport
    def test_the_published_values(self):
        for ranks, words, value in (
            (1, (), 106.27221178646569),
            (4, ("--size", 10), 157.55084183279294),
        )[: 1 if ON_GPU else 2]:
            report = self.report(ranks, *words)
            self.assertAlmostEqual(report["value"] / value, 1, delta=1e-12)
            assert (report["steps"], report["converged"]) == (10, True)

    def test_random_input_on_slabs_and_blocks(self):
        steps, tolerance = (1, 1e-4) if ON_GPU else (3, 1e-15)

        def draw(real):
            given = self.rng.random((23, 37)).astype(real)
            return given, steps, conduction(given, steps, tolerance), "--tol", tolerance

        self.check_layouts(draw)

    def test_a_long_solve_is_replayed_from_a_graph_unless_mpi_carries_it(self):
        given, tolerance = self.rng.random((23, 37)), 1e-40
        array, figures = conduction(given, 1, tolerance)
        assert figures["iterations"] > 64, "two batches, on a GPU"
        wanted = array, {**figures, "graph": TRANSPORT != "mpi"}
        self.check((2, 1), "exchange-first", given, 1, wanted, "--tol", tolerance)

    @one_transport
    def test_a_tile_of_many_blocks_or_threads(self):
        given = self.rng.random((8203, 257) if ON_GPU else (150, 301))
        wanted, env = conduction(given, 1, 0.1), {"OVERLAP_THREADS": "3"}
        self.check((1, 1), "serial", given, 1, wanted, "--tol", 0.1, env=env)

    @cpu_only
    def test_its_own_start_on_cells_that_straddle_the_rectangles(self):
        for nx, ny, ranks in ((33, 47, 3), (1, 9, 2), (1, 1, 1)):
            report, got = self.result(ranks, "--size", f"{nx}x{ny}", "--steps", 2)
            wanted, figures = conduction(tealeaf(nx, ny)[1], 2)
            assert_same_bits(got, wanted)
            assert_has(report, **figures)

    @cpu_only
    def test_a_solve_stops_at_the_exact_iteration_wherever_that_is_in_a_batch(self):
        given, places = self.rng.random((40, 40)), {}
        for tolerance in (1, *(0.6**n for n in range(1, 40))):
            wanted = conduction(given, 1, tolerance)
            places.setdefault(wanted[1]["iterations"], (wanted, "--tol", tolerance))
        for iterations in (0, 1, 7, 8, 9, 16):
            self.check((2, 1), "exchange-first", given, 1, *places[iterations])

    @cpu_only
    def test_a_tolerance_that_cannot_be_met_ends_with_the_right_value(self):
        for kind, error in (("f64", 1e-12), ("f32", 1e-6)):
            report = self.report(2, "--size", 10, "--tol", 0, "--type", kind)
            assert not report["converged"]
            self.assertAlmostEqual(report["value"] / 157.55084183279294, 1, delta=error)
        for spoiler in (np.nan, np.inf):
            given = self.rng.random((9, 9))
            given[3, 3] = spoiler
            self.assert_refused("step 1 is NaN", "--input", self.save(given), status=1)
