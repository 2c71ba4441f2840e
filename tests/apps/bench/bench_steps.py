"""overlap-bench steps and volumes: the schemes that are written as stages, and three axes."""

import json
import math

from app_support import AppTest, launch
from programs import ON_GPU, QUICK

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
MOVED_IN_VOLUMES = {
    "heat": (2, 0),
    "laplace": (2, 0),
    "box": (2, 0),
    "wave8v": (4, 0),
    "fdtd": (12, 0),
    "lbm": (38, 1),
}
SIZES = {"steps": [131, 67], "volumes": [71, 13, 19]}


class Steps(AppTest):
    app = "overlap-bench"

    def rows(self, ranks, section, *words, size=None):
        size = size or "x".join(map(str, SIZES[section]))
        words = (section, "--size", size, "--repeats", 1, "--json", *words)
        done = launch(ranks, *words, app=self.app)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.head = json.loads(done.stdout)
        return self.head["rows"]

    def check_section(self, section, expected, *words):
        steps = 29 if ON_GPU else 1
        rows = self.rows(1, section, "--type", "f32", "--no-baseline", "--steps", steps, *words)
        self.assertEqual([row["rule"] for row in rows], list(expected))
        for row, (values, mask) in zip(rows, expected.values(), strict=True):
            self.assertEqual(row["size"], SIZES[section])
            cells = math.prod(side - 2 * (row["rule"] == "laplace") for side in row["size"])
            self.assertEqual((row["verified"], row["x_baseline"]), (True, None))
            moved = self.head["copy_bytes_per_s"] / row["copy_bound_gcells_per_s"] / 1e9
            self.assertAlmostEqual(moved, 4 * values + mask, places=2)
            self.assertAlmostEqual(row["gcells_per_s"] * row["us_per_step"] * 1e3 / cells, 1, 4)
            self.assertGreater(row["plan_seconds"], 0)

    def test_every_scheme_is_verified_and_has_its_copy_bound(self):
        self.check_section("steps", MOVED)

    def test_volumes_are_verified_and_have_their_copy_bound(self):
        names = ["wave8v"] if QUICK else list(MOVED_IN_VOLUMES)
        expected = {name: MOVED_IN_VOLUMES[name] for name in names}
        self.check_section("volumes", expected, "--rule", ",".join(names))

    def test_a_volume_on_two_ranks_has_the_bits_of_its_baseline(self):
        """The size is of several of the CPU's patches along x and y."""
        words = ("--rule", "laplace", "--type", "f64", "--fuse", 4, "--steps", 7)
        (row,) = self.rows(2, "volumes", *words, size="541x131x19")
        self.assertEqual((row["verified"], row["steps"]), (True, 7))
        self.assertGreater(row["x_baseline"], 0)

    def test_fused_steps_on_two_ranks_stand_beside_single_ones(self):
        (row,) = self.rows(2, "steps", "--rule", "fdtd", "--type", "f64", "--fuse", 3, "--steps", 7)
        self.assertEqual((row["verified"], row["fuse"], row["steps"]), (True, 3, 7))
        speedup = row["baseline_us_per_step"] / row["us_per_step"]
        self.assertAlmostEqual(row["x_baseline"] / speedup, 1, places=4)
