"""How ovl_must ends a job."""

from programs import run


class TestMust:
    def expect_failure(self, ranks, when, line):
        done = run(ranks, "tests/core/failing", when)
        assert done.returncode != 0
        assert line + ": the disk is 100% full\n" in done.stderr
        assert "went on" not in done.stdout
        return done

    def test_success_is_silent(self):
        done = run(2, "tests/core/failing")
        assert (done.returncode, done.stdout.count("went on")) == (0, 2)
        assert "failing" not in done.stderr

    def test_rank_0_reports_a_failure_of_all(self):
        self.expect_failure(3, "all", "failing")

    def test_one_rank_s_failure_names_it_and_keeps_its_output(self):
        assert "rank 2 began" in self.expect_failure(3, "last", "failing, rank 2").stdout

    def test_it_needs_no_mpi(self):
        for when in ("early", "late"):
            self.expect_failure(1, when, "failing")
