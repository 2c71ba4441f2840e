"""The ported programs of docs/porting.md print what the single-GPU one does."""

import os
import unittest

import numpy as np
from programs import TRANSPORT, lines

RANKS = (1,) if os.environ.get("OVERLAP_LOOPBACK") else (1, 2, 4)


def numbers(ranks, program, **variables):
    """The peak, then each cell."""
    printed = lines(ranks, f"tests/manual/porting_{program}", **variables)
    return np.array([float(line.removeprefix("peak ")) for line in printed])


class Porting(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.before = numbers(1, "before")

    def assert_as_before(self, ranks, program, **variables):
        with self.subTest(ranks=ranks):
            np.testing.assert_array_equal(numbers(ranks, program, **variables), self.before)

    def test_the_original_solves_the_problem_on_the_page(self):
        u = (np.arange(150 * 100) ** 2 % 1009).reshape(100, 150).astype(float)
        for _ in range(200):
            walled = np.pad(u, ((1, 1), (0, 0)), mode="edge")
            u = 0.2 * (u + np.roll(u, 1, 1) + np.roll(u, -1, 1) + walled[:-2] + walled[2:])
        np.testing.assert_array_equal(self.before, [u.max(), *u.ravel()])

    def test_the_port_prints_the_same(self):
        for ranks in RANKS:
            self.assert_as_before(ranks, "after")

    def test_the_checking_mode_finds_no_fault(self):
        self.assert_as_before(min(2, RANKS[-1]), "after", OVERLAP_CHECK="1")

    @unittest.skipIf(TRANSPORT == "mpi", "MPI cannot be captured")
    def test_the_graph_prints_the_same(self):
        for ranks in RANKS[:2]:
            self.assert_as_before(ranks, "graph")
