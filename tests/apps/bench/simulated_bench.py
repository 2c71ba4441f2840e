"""overlap-bench under the variables that simulate another machine."""

import json

from app_support import AppTest, launch

WORDS = ("exchange", "--bytes", 4000, "--fields", 2, "--repeats", 1)


class Simulated(AppTest):
    app = "overlap-bench"

    def test_a_simulated_link_labels_the_rows_and_slows_the_baseline_too(self):
        link = {"OVERLAP_DELAY": "0.002", "OVERLAP_BANDWIDTH": "2000000"}
        (row,) = json.loads(launch(None, *WORDS, "--json", app=self.app, env=link).stdout)["rows"]
        self.assertEqual(row["simulated"], {"ranks": None, "delay": 0.002, "bandwidth": 2e6})
        for key in ("us_per_exchange", "baseline_us_per_exchange"):
            self.assertGreater(row[key], 0.99 * (2000 + 8000))

    def test_a_bandwidth_alone_is_labelled(self):
        words = ("rules", "--rule", "life", "--size", "131x67", "--fuse", 1, "--plan")
        done = launch(None, *words, "--loopback", app=self.app, env={"OVERLAP_BANDWIDTH": "2e6"})
        self.assertIn("; simulated, with a link of 0.002 GB/s |", done.stdout)

    def test_a_simulated_job_is_refused(self):
        self.assert_refused("OVERLAP_SIMULATE", *WORDS, ranks=None, env={"OVERLAP_SIMULATE": "8"})
