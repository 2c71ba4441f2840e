"""The Fortran heat example, and how a Fortran program ends."""

import json
import os
import unittest

from programs import lines, need, run

HEAT = "apps/examples/heat-fortran"
need(os.environ["BUILD_FC"], "the Fortran module")


class Programs(unittest.TestCase):
    def test_the_heat_example_has_the_bits_of_overlap_heat(self):
        words = ("--json", "--size", "61x48", "--steps", 75, "--fuse", 1)
        wanted = json.loads("".join(lines(1, "apps/overlap-heat", *words)))
        for ranks, layout in ((1, "1x1"), (2, "1x2"), (3, "3x1"), (4, "2x2")):
            got = dict(map(str.split, lines(ranks, HEAT, 61, 48, 75, OVERLAP_LAYOUT=layout)))
            self.assertEqual(got["checksum"].lower(), wanted["checksum"])
            self.assertEqual(float(got["mean"]), wanted["mean"])

    def test_a_timeout_calls_back_and_a_failure_without_stat_ends_all_ranks(self):
        done = run(2, "tests/fortran/fortran_calls", "fail")
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("ovl_halo_exchange: the argument `halo` is null", done.stderr)
        self.assertIn("the bell", done.stdout)
        self.assertNotIn("went on", done.stdout)
