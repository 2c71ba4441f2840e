"""overlap-bench: its reports, and that its verification notices a wrong result."""

import json
import unittest

from app_support import AppTest, launch
from programs import ON_GPU, OVER_NCCL, QUICK, TRANSPORT, need, wrapper_for

BRIEF = ("--steps", 19, "--repeats", 1)
SMALL = ("--size", "131x67", *BRIEF)
COMPARED = {"nccl": ["nccl", "peer", "mpi"], "peer": ["peer", "mpi"], "mpi": ["mpi"]}[TRANSPORT]
WITHOUT_PEER = [TRANSPORT, "mpi"]  # where GPUs cannot map each other


class Bench(AppTest):
    app = "overlap-bench"

    def run_bench(self, ranks, *words, status=0, env=None):
        done = launch(ranks, *words, app=self.app, env=env, wrapper=wrapper_for(ranks))
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def rows(self, ranks, *words, **settings):
        self.head = json.loads(self.run_bench(ranks, *words, "--json", **settings))
        return self.head["rows"]

    def assert_column(self, rows, key, values):
        self.assertEqual([row[key] for row in rows], values)

    def assert_close(self, got, wanted):
        self.assertAlmostEqual(got / wanted, 1, places=4)

    def test_rules_on_three_ranks_equal_the_baseline_and_their_figures_agree(self):
        words = ("--rule", "laplace,polybench,box", "--type", "f64", "--repeats", 2)
        rows = self.rows(3, "rules", *SMALL[:4], *words)
        self.assertEqual((self.head["ranks"], self.head["repeats"]), (3, 2))
        self.assertEqual(self.head["shared_gpus"], ON_GPU and self.head["gpus"] < 3)
        self.assert_column(rows, "rule", ["laplace", "polybench", "box"])
        for row, cells in zip(rows, (129 * 67, 129 * 65, 129 * 65), strict=True):
            wanted = {"size": [131, 67], "steps": 19, "verified": True, "simulated": None}
            self.assertEqual({key: row[key] for key in wanted}, wanted)
            rate = row["gcells_per_s"]
            self.assert_close(rate, cells / row["us_per_step"] / 1e3)
            self.assert_close(row["us_per_step"], sum(row["us_per_step_range"]) / 2)
            self.assert_close(row["x_copy_bound"], 16e9 * rate / self.head["copy_bytes_per_s"])
            self.assert_close(row["x_baseline"], row["baseline_us_per_step"] / row["us_per_step"])

    def test_each_combination_of_settings_is_a_row_of_whole_passes(self):
        words = ("--rule", "life", "--size", "131x67", "--repeats", 1)
        rows = self.rows(1, "rules", *words, "--fuse", "1,5", "--graph", "on,off")
        self.assert_column(rows, "fuse", [1, 1, 5, 5])
        self.assert_column(rows, "graph", [ON_GPU, False] * 2)
        self.assert_column(rows, "type", ["u8"] * 4)
        self.assert_column(rows, "x_baseline", [None] * 4)
        for row in rows:
            self.assertGreaterEqual(row["steps"], 960 if ON_GPU else 96)
            self.assertEqual(row["steps"] % row["fuse"], 0)

    def test_a_pass_has_its_modes_and_a_delay_is_labelled(self):
        rows = self.rows(1, "pass", *SMALL, "--delay", "5us")[:6]
        modes = ["compute only", "exchange only", "serial", "overlapped", "overlapped", "auto"]
        self.assert_column(rows, "mode", modes)
        self.assert_column(rows[2:5], "schedule", ["serial", "edges-first", "exchange-first"])
        self.assert_column(rows[:5], "fuse", [rows[0]["fuse"]] * 5)
        self.assert_column(rows, "verified", [False] * 2 + [True] * 4)
        self.assertIsNone(rows[1]["gcells_per_s"])
        link = {"ranks": None, "delay": 5e-6, "bandwidth": None}
        for row in rows:
            self.assertEqual((row["loopback"], row["simulated"]), (True, link))
            self.assert_close(row["x_compute_only"], row["us_per_step"] / rows[0]["us_per_step"])

    def test_a_late_neighbour_is_simulated_in_both_schedules_and_then_forgotten(self):
        rows = self.rows(1, "pass", "--size", "131x515", *BRIEF, "--fuse", "2,3")
        self.assert_column(rows[8:14], "simulated", [None] * 6)
        compute, late = rows[0], rows[6:8]
        self.assert_column(late, "mode", ["late neighbour"] * 2)
        self.assert_column(late, "schedule", ["edges-first", "exchange-first"])
        for row in late:
            self.assertEqual((row["fuse"], row["interval"], row["verified"]), (2, 1, True))
            self.assertGreater(1e6 * row["simulated"]["delay"], 3 * 2 * compute["us_per_step"])
            ratio = row["interior_us_per_pass"] / row["prompt_interior_us_per_pass"]
            self.assert_close(row["x_prompt_interior"], ratio)

    def test_exchanges_by_size_and_field_count(self):
        rows = self.rows(3, "exchange", "--bytes", "4,4100", "--fields", "1,3", "--repeats", 1)
        transports = [row["transport"] for row in rows[::4]]
        self.assertIn(transports, (COMPARED, WITHOUT_PEER))
        self.assert_column(rows, "bytes", [4, 4100] * 2 * len(transports))
        self.assert_column(rows, "fields", [1, 1, 3, 3] * len(transports))
        for row in rows:
            self.assertTrue(row["verified"])
            for who in ("", "baseline_"):
                rate = 2 * row["bytes"] * row["fields"] / row[f"{who}us_per_exchange"] / 1e3
                self.assert_close(row[f"{who}gbytes_per_s"], rate)

    def own_rows(self, section, *words):
        """Of a section that times a program's own calls, on one rank."""
        rows = self.rows(1, section, "--size", "67x35", "--repeats", 2, *words)
        for row in rows:
            self.assertEqual((row["size"], row["error"]), ([67, 35], None))
            if section != "reduce":
                self.assertGreater(row["us_per_call"], 0)
                self.assertEqual(bool(row["graph_us_per_call"]), row["transport"] != "mpi")
        return rows

    def test_own_arrays_are_exchanged_beside_the_baseline_and_each_other(self):
        need(ON_GPU or not QUICK, "a full run")
        rows = self.own_rows("halo")
        modes = ["by hand", "exchange", "by hand, in a second stream", "begin and end"]
        self.assert_column(rows, "mode", modes * 5 + ["exchange"] * 6)
        self.assert_column(rows, "verified", [True] * 26)
        self.assert_column(rows[16:20], "corners", [True] * 4)
        self.assert_column(rows[16:], "fields", [16] * 4 + [1, 16, 1, 16, 1, 1])
        self.assert_column(rows[23:], "wrapped", ["x and y", "y", "x"])
        self.assert_close(rows[3]["x_first"], rows[3]["us_per_call"] / rows[0]["us_per_call"])

    def test_all_ways_to_overlap_an_own_kernel_agree(self):
        self.assert_column(self.own_rows("overlap"), "verified", ([False] + [True] * 4) * 3)

    def test_nccl_and_peer_each_have_the_baseline_beside_them_in_one_run(self):
        need(OVER_NCCL, "NCCL")
        rows = self.own_rows("overlap", "--transport", "peer,nccl")
        self.assert_column(rows, "transport", ["peer"] * 15 + ["nccl"] * 15)
        self.assert_column(rows, "verified", ([False] + [True] * 4) * 6)

    def test_each_reduction_has_its_share_for_each_kind_of_values(self):
        rows = self.own_rows("reduce")
        self.assert_column(rows, "type", ["f32"] * 3 + ["f64"] * 4)
        for key in ("read_gbytes_per_s", "sum", "dot", "l2_norm", "error_norm"):
            self.assertTrue(all(row[key] > 0 for row in rows), key)

    def test_exchanges_are_timed_without_and_with_a_timeout(self):
        self.assert_column(self.own_rows("timeout"), "timeout", [False, True] * 2)

    def test_short_runs_are_verified_and_timed_in_each_way(self):
        rows = self.rows(1, "calls", "--size", "67x35", "--repeats", 1)
        self.assert_column(rows[:3], "steps", [1, 2, 3])
        for row in rows:
            self.assertEqual(row["error"], None)
            for key in ("run_us", "reported_us", "queued_us", "queued_host_us"):
                self.assertGreater(row[key], 0)
            self.assertEqual(bool(row["graph_us"]), row["transport"] != "mpi")
            self.assertEqual(bool(row["reduce_us"]), row["steps"] == 1)

    def test_a_table_labels_each_row_with_a_delay(self):
        text = self.run_bench(1, "exchange", "--bytes", "8,64", "--fields", 2, "--delay", "2500ns")
        headings, _, *rows = [line for line in text.splitlines() if line.startswith("|")]
        self.assertEqual(len(rows), 2 * len(COMPARED))
        for row in rows:
            self.assertEqual(row.count("|"), headings.count("|"))
            self.assertIn("loop-back; simulated, with a delay of 2.5 us", row)

    def test_targets_can_be_picked_and_planned(self):
        rows = self.rows(1, "targets", "--size", 256, *BRIEF)
        self.assert_column(rows, "residual_tested", [False, True])
        for key in ("loopback", "verified"):
            self.assert_column(rows, key, [True, True])
        planned = self.rows(1, "targets", "--size", 256, "--plan")
        self.assert_column(planned, "fuse", [row["fuse"] for row in rows])
        self.assertNotIn("us_per_step", planned[0])

    def test_a_row_that_does_not_fit_stops_no_other(self):
        words = ("--rule", "laplace", "--type", "f32", "--size", "2,10000000,131x67")
        thin, huge, fit = self.rows(1, "rules", *words, *BRIEF, status=2)
        self.assertIn("at least 3 columns", thin["error"])
        self.assertIn("bytes", huge["error"])
        self.assertEqual((huge["gcells_per_s"], huge["verified"]), (None, False))
        self.assertEqual((fit["error"], fit["verified"]), (None, True))

    @unittest.skipIf(ON_GPU, "only the CPU's compiler can be replaced")
    def test_a_miscompiled_rule_gets_no_figure(self):
        compiler = self.folder / "cc"
        compiler.write_text(MISCOMPILER)
        compiler.chmod(0o755)
        env = {"OVERLAP_CC": str(compiler), "OVERLAP_CACHE_DIR": str(self.folder)}
        words = ("--rule", "laplace,star-text", "--type", "f32", "--fuse", 2)
        rows = self.rows(1, "rules", *words, *SMALL, status=1, env=env)
        self.assertIn("differs from the baseline", rows[0]["error"])
        self.assertIn("differs from single steps", rows[1]["error"])
        self.assert_column(rows, "verified", [False, False])
        self.assert_column(rows, "gcells_per_s", [None, None])

    def test_bad_options_are_refused(self):
        for cause, *words in (
            ("must be a section",),
            ("must be a section", "rule"),
            ("unknown option '--only'", "rules", "--only", "box"),
            ("laplace|polybench", "rules", "--rule", "box,"),
            ("heat|cahn-hilliard", "steps", "--rule", "laplace"),
            ("N or NXxNYxNZ, not 64x32", "volumes", "--size", "64x32"),
            ("only the section volumes", "rules", "--size", "64x32x16"),
            ("--fuse takes auto|K from 1", "rules", "--fuse", "4,0"),
            ("--shape takes auto|CxS", "pass", "--shape", 4),
            ("--delay takes", "pass", "--delay", "-1us"),
            ("with its unit", "pass", "--delay", 5),
            ("--repeats needs a value", "rules", "--repeats", "--json"),
            ("--json takes no value", "rules", "--json=1"),
            ("at most 32 values", "rules", "--size", ",".join(["64"] * 33)),
            ("multiples of 4", "exchange", "--bytes", 6),
            ("from 1 to 128", "exchange", "--fields", 129),
            ("does not apply to the section targets", "targets", "--delay", "1us"),
            ("takes one --size, of at least 3x3", "overlap", "--size", "64x2"),
            ("runs on one rank", "halo"),
        ):
            self.assert_refused(cause, *words)
        words = ("rules", "--rule", "life", "--type", "f32", "--plan")
        self.assert_refused("no row has", *words, ranks=1)

    def test_help_is_printed_once(self):
        self.assertEqual(self.run_bench(2, "--help").count("Usage: "), 1)


# It always changes a weight of laplace, and one of star-text from the second time on.
MISCOMPILER = r"""#!/bin/sh
for word; do
    case $word in *.c)
        sed -i 's/0\.25\(f* \*\)/0.24\1/' "$word"
        [ -e "$0.seen" ] && sed -i 's/0\.28/0.27/' "$word"
        grep -q '0\.28' "$word" && touch "$0.seen"
    esac
done
exec cc "$@"
"""
