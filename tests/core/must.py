"""How ovl_must ends a job."""

import unittest

from usage_support import run


class Must(unittest.TestCase):
    def expect_failure(self, ranks, when, line):
        done = run(ranks, "tests/core/failing", when)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn(line + ": the disk is 100% full\n", done.stderr)
        self.assertNotIn("went on", done.stdout)
        return done

    def test_success_is_silent(self):
        done = run(2, "tests/core/failing")
        self.assertEqual((done.returncode, done.stdout.count("went on")), (0, 2))
        self.assertNotIn("failing", done.stderr)

    def test_rank_0_reports_a_failure_of_all(self):
        self.expect_failure(3, "all", "failing")

    def test_one_rank_s_failure_names_it_and_keeps_its_output(self):
        self.assertIn("rank 2 began", self.expect_failure(3, "last", "failing, rank 2").stdout)

    def test_it_needs_no_mpi(self):
        for when in ("early", "late"):
            self.expect_failure(1, when, "failing")


if __name__ == "__main__":
    unittest.main(verbosity=2)
