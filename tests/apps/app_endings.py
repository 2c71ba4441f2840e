"""Runs that cannot finish: a foreign launcher, a divergence, a signal, and a lost rank."""

import json
import re
import signal
import time

import numpy as np
from app_support import APP, AppTest, Job, launch, need_checkpoints, use_one_depth
from lbm_model import at_rest

use_one_depth(2)

TINY = ("--size", 8, "--steps", 1)
ENDLESS = ("--size", "40x30", "--steps", "1e15", "--progress", "bar")
UNFINISHED = 3


class Launchers(AppTest):
    app = "overlap-conduction"

    def test_copies_of_rank_0_refuse_to_run(self):
        for name, value in (
            ("OMPI_COMM_WORLD_SIZE", "4"),
            ("PMI_SIZE", "2"),
            ("PMIX_RANK", "1"),
            ("SLURM_STEP_NUM_TASKS", "4"),
            ("SLURM_PROCID", "3"),
        ):
            self.assert_refused(f"{name} is {value}", *TINY, ranks=0, env={name: value})
        self.app = "overlap-bench"
        self.assert_refused("as rank 0", "rules", ranks=0, env={"OMPI_COMM_WORLD_SIZE": "2"})

    def test_lone_runs_and_whole_jobs_raise_no_alarm(self):
        batch = {"SLURM_NTASKS": "8", "SLURM_NPROCS": "8", "SLURM_PROCID": "0"}
        step = {**batch, "SLURM_STEP_NUM_TASKS": "2"}
        for ranks, env in (
            (0, batch),
            (0, {**step, "SLURM_PTY_PORT": "1"}),
            (0, {**step, "OVERLAP_ALLOW_COPIES": "1"}),
            (1, step),  # mpiexec starts its own helpers with srun
            (2, step),
        ):
            assert self.report(ranks, *TINY, env=env)["ranks"] == max(ranks, 1)

    def test_ranks_that_were_given_different_options_say_which(self):
        other = (":", "-n", 1, APP.replace("jacobi", "conduction"), "--size", 8, "--steps", 2)
        self.assert_refused("disagree on --steps", *TINY, *other, ranks=1)
        self.assert_refused("--colour", *TINY, *other, "--colour", ranks=1)


class Divergence(AppTest):
    def test_it_ends_a_run_that_tests_no_tolerance_and_leaves_no_output(self):
        for self.app, start in (
            ("overlap-heat", np.ones((6, 6))),
            ("overlap-wave", np.ones((6, 6))),
            ("overlap-lbm", at_rest(6, 6)),
        ):
            start[3, 3] = np.nan
            words = ("--input", self.save(start), "--output", self.folder / "out.npy")
            self.assert_refused("diverged", *words, "--steps", 9, status=1)

    def test_an_infinite_residual_is_one_too(self):
        self.app, start = "overlap-heat", np.zeros((6, 6))
        start[3, 3] = 1e200
        words = ("--input", self.save(start), "--steps", 1)
        self.assert_refused("step 1 is infinite", *words, status=1)
        self.app, start = "overlap-lbm", at_rest(6, 6)
        start[3, 3] = np.inf
        words = ("--input", self.save(start), "--tol", 1.7e308, "--check-every", 4)
        self.assert_refused("of step 4 is", *words, "--steps", "1e15", status=1)

    def test_an_endless_run_notices_it(self):
        self.app = "overlap-heat"
        words = ("--input", self.save(np.full((6, 6), np.nan)), "--steps", "1e15")
        self.assert_refused("diverged", *words, status=1, ranks=1)


class Signals(AppTest):
    def stop(self, job, number, rank):
        """Returns what the job printed."""
        job.signal(number, rank)
        before = time.monotonic()
        assert job.finish() == UNFINISHED, job.text("err")
        assert time.monotonic() - before < 15
        assert job.text("err").count(f"stopped by {number.name}") == 1
        return job.text("out")

    def test_one_ranks_signal_stops_all_at_a_step_from_which_the_run_goes_on(self):
        need_checkpoints()
        path, output = self.folder / "c.h5", self.folder / "never.npy"
        for self.app, number, rank in (
            ("overlap-heat", signal.SIGTERM, 1),
            ("overlap-lbm", signal.SIGUSR1, 0),
        ):
            words = ("--json", "--checkpoint", path, "--overwrite", "--output", output)
            job = Job(self, 2, *ENDLESS, *words).await_steps()
            stopped = json.loads(self.stop(job, number, rank))
            assert (stopped["finished"], output.exists()) == (False, False)
            steps = ("--steps", stopped["steps"])
            unbroken = self.report(1, *ENDLESS[:2], *steps)
            self.assert_same_run({**stopped, "finished": True}, unbroken)
            self.assert_same_run(self.report(1, "--restart", path, *steps), unbroken)

    def test_without_a_checkpoint_the_text_says_that_the_run_is_unfinished(self):
        self.app = "overlap-life"
        text = self.stop(Job(self, 1, *ENDLESS).await_steps(), signal.SIGINT, 0)
        assert re.search(r"steps +\d+ of 1000000000000000, unfinished", text)

    def test_a_long_solve_is_undone(self):
        self.app, words = "overlap-conduction", ("--size", "40000x4", "--json")
        job = Job(self, 2, *words, "--output", self.folder / "u.npy", "--output-every", 1)
        job.await_((self.folder / "u_000000000.npy").exists)
        time.sleep(0.2)
        stopped = json.loads(self.stop(job, signal.SIGTERM, 1))
        self.assert_same_run({**stopped, "finished": True}, self.report(1, *words, "--steps", 0))

    def test_a_signal_during_the_set_up_spares_the_compiler_and_saves_step_0(self):
        need_checkpoints()
        self.app, path = "overlap-heat", self.folder / "c.h5"
        env = self.compiler("kill -TERM $PPID $$")
        done = launch(
            2, *TINY, "--json", "--checkpoint", path, app=self.app, env=env, status=UNFINISHED
        )
        assert json.loads(done.stdout)["steps"] == 0
        self.assert_same_run(self.report(1, "--restart", path), self.report(1, *TINY))

    def test_a_second_interrupt_ends_a_rank_that_waits(self):
        self.app = "overlap-life"
        job = Job(self, 2, *ENDLESS).await_steps()
        job.signal(signal.SIGSTOP, 1)
        job.signal(signal.SIGINT, 0)
        time.sleep(0.8)
        job.signal(signal.SIGINT, 0)
        assert job.finish() not in (0, UNFINISHED)


class LostRanks(AppTest):
    app = "overlap-life"

    def setUp(self):
        """Fills the cache, as a compiler could outlast the timeout."""
        super().setUp()
        self.report(2, *ENDLESS[:2], "--steps", 0)

    def lose(self, job, number, rank):
        job.signal(number, rank)
        before = time.monotonic()
        status = job.finish()
        assert time.monotonic() - before < 2 + 10
        assert status not in (0, UNFINISHED)
        return status

    def test_a_stopped_rank_ends_the_job(self):
        env = {"OVERLAP_TIMEOUT": "2"}
        for app, rank in (("overlap-life", 0), ("overlap-lbm", 1)):
            job = Job(self, 2, *ENDLESS, env=env, app=app).await_steps()
            assert self.lose(job, signal.SIGSTOP, rank) == 1
            assert re.search(f"{app}: .*OVERLAP_TIMEOUT", job.text("err"))

    def test_a_stopped_rank_ends_the_benchmark(self):
        words, env = ("exchange", "--repeats", 1), {"OVERLAP_TIMEOUT": "2"}
        job = Job(self, 2, *words, env=env, app="overlap-bench")
        job.await_(lambda: job.text("out"))
        assert self.lose(job, signal.SIGSTOP, 1) == 1
        assert re.search("overlap-bench: .*OVERLAP_TIMEOUT", job.text("err"))

    def test_a_killed_rank_ends_the_job(self):
        job = Job(self, 2, *ENDLESS, env={"OVERLAP_TIMEOUT": "2"})
        self.lose(job.await_steps(), signal.SIGKILL, 1)

    def test_a_rank_that_never_starts_ends_the_job(self):
        job = Job(self, 1, *TINY, ":", "-n", 1, "sleep", 100, env={"OVERLAP_TIMEOUT": "1"})
        assert job.finish() != 0
        assert "MPI_Init timed out" in job.text("err")
