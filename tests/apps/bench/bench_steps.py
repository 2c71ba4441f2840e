"""overlap-bench steps: the schemes that are written as stages."""

import json

from app_support import AppTest, launch
from programs import ON_GPU

# The values that a step reads and writes for a cell, and the bytes of its mask.
MOVED = {
    "heat": (2, 0),
    "cahn-hilliard": (2, 0),
    "perona-malik": (2, 0),
    "fdtd": (7, 0),
    "lbm": (18, 1),
    "elastic": (13, 0),
    "euler": (8, 0),
    "weno": (2, 0),
}


class Steps(AppTest):
    app = "overlap-bench"

    def rows(self, ranks, *words):
        words = ("steps", "--size", "131x67", "--repeats", 1, "--json", *words)
        done = launch(ranks, *words, app=self.app)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.head = json.loads(done.stdout)
        return self.head["rows"]

    def test_every_scheme_is_verified_and_has_its_copy_bound(self):
        rows = self.rows(1, "--type", "f32", "--no-baseline", "--steps", 29 if ON_GPU else 1)
        self.assertEqual([row["rule"] for row in rows], list(MOVED))
        for row, (values, mask) in zip(rows, MOVED.values(), strict=True):
            self.assertEqual((row["verified"], row["x_baseline"]), (True, None))
            moved = self.head["copy_bytes_per_s"] / row["copy_bound_gcells_per_s"] / 1e9
            self.assertAlmostEqual(moved, 4 * values + mask, places=2)
            self.assertAlmostEqual(row["gcells_per_s"] * row["us_per_step"] / 8.777, 1, places=4)
            self.assertGreater(row["plan_seconds"], 0)

    def test_fused_steps_on_two_ranks_stand_beside_single_ones(self):
        (row,) = self.rows(2, "--rule", "fdtd", "--type", "f64", "--fuse", 3, "--steps", 7)
        self.assertEqual((row["verified"], row["fuse"], row["steps"]), (True, 3, 7))
        speedup = row["baseline_us_per_step"] / row["us_per_step"]
        self.assertAlmostEqual(row["x_baseline"] / speedup, 1, places=4)
