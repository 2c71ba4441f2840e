"""What `make confirm` runs and concludes, in a folder where scripts stand in for the programs."""

import os
import subprocess

from programs import SOURCE, FolderTest

SCRIPT = SOURCE / "tests/packaging/confirm.sh"
TESTS = ("tests/a-cpu-2.mpi", "tests/a-nccl-2.mpi", "tests/cuda.unit", "tests/b-gpuloop.app")
TESTS += ("tests/a-peer-2.mpi",)

STAND_INS = {
    "mpiexec": """echo "$*" >>calls; [ "$FAILING" != mpiexec ] || exit 1
        [ "$OMPI_ALLOW_RUN_AS_ROOT$OMPI_ALLOW_RUN_AS_ROOT_CONFIRM" = 11 ] || exit 1
        shift 2; exec "$@" """,
    "apps/overlap-info": """case $FAILING:$* in *"--device cpu"*) ;; gpu-crash:*) exit 139 ;; esac
        case $FAILING:$* in *--json) ;; peer:*) echo 'Note [no-peer]: why' ;; esac
        echo '{"places": [{"visible_gpus": '$GPUS'}]}'
        [ -z "$NCCL_DEBUG_FILE" ] || echo '0[0] -> 1[1] via P2P/CUMEM' >"$NCCL_DEBUG_FILE" """,
    "python": """case $* in *json*) exec "$REAL_PYTHON" -S "$@" ;; esac
        case $1 in *runner.py) echo "$2 $OVERLAP_REQUIRE_GPU" ;; *) echo "$*" ;; esac | tee -a calls
        case $* in *"${FAILING:-nothing}"*) exit 1 ;; esac""",
}


class Confirm(FolderTest):
    def confirm(self, gpus, status, verdict, tests=TESTS, failing=""):
        for name, text in STAND_INS.items():
            self.script(name, text)
        env = {"PATH": os.environ["PATH"], "REAL_PYTHON": os.environ["PYTHON"], "SOURCE": "."}
        env |= {"MPIEXEC": "./mpiexec", "PYTHON": "./python", "RESULTS": "my results"}
        env |= {"GPUS": str(gpus), "FAILING": failing, "TEST_PROGRAMS": "tests/folder/a"}
        done = subprocess.run(
            ["sh", SCRIPT, *tests], cwd=self.folder, env=env, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        self.results = self.folder / "my results"
        self.summary = (self.results / "summary.txt").read_text()
        assert self.summary.splitlines()[-1].startswith(verdict), self.summary
        return (self.folder / "calls").read_text()

    def test_several_gpus_run_all_and_the_results_are_kept(self):
        calls = self.confirm(6, 0, "CONFIRMED on 6 GPUs (tests passed: 3;")
        ran = [line for line in calls.splitlines() if line.startswith("tests/")]
        assert ran == ["tests/a-nccl-2.mpi 1", "tests/b-gpuloop.app 1", "tests/a-peer-2.mpi 1"]
        for words in (
            "-n 6 apps/overlap-info",
            "--strong --ranks 1,2,4,6",
            "--weak --ranks 1,2,4,6",
            "--transport nccl,peer --out",
        ):
            assert words in calls
        assert "paths between ranks: P2P/CUMEM\n" in self.summary
        assert "a-nccl" in (self.results / "tests/a-nccl-2.mpi.log").read_text()
        assert self.confirm(6, 2, "CONFIRMED") == calls

    def test_gpus_that_cannot_map_each_other_are_confirmed_over_nccl_alone(self):
        calls = self.confirm(2, 0, "CONFIRMED", failing="peer")
        assert "--transport nccl --out" in calls
        assert "Note [no-peer]: why\n" in self.summary
        assert "SKIP tests/a-peer-2.mpi" in self.summary

    def test_one_gpu_confirms_nothing(self):
        calls = self.confirm(1, 0, "NOT CONFIRMED: nothing failed, but there is only one GPU")
        assert "--strong --ranks 1 " in calls

    def test_no_gpu_runs_nothing(self):
        assert "tests/" not in self.confirm(0, 1, "NOT CONFIRMED: no GPU")

    def test_a_broken_launcher_is_not_taken_for_a_lack_of_gpus(self):
        self.confirm(2, 1, "NOT CONFIRMED: './mpiexec' cannot run", failing="mpiexec")

    def test_a_transport_that_crashes_stops_nothing_else(self):
        assert "--weak" in self.confirm(2, 1, "NOT CONFIRMED: something", failing="gpu-crash")

    def test_tests_that_are_not_built_are_skipped_and_confirm_nothing(self):
        tests = (*TESTS[:2], "tests/unbuilt-gpu-2.mpi")
        self.confirm(2, 0, "NOT CONFIRMED: nothing failed, but too few tests ran", tests=tests)
        assert "SKIP tests/unbuilt-gpu-2.mpi" in self.summary

    def test_a_failed_test_stops_nothing_else(self):
        assert "--weak" in self.confirm(2, 1, "NOT CONFIRMED: something", failing="a-nccl")
        assert "FAIL tests/a-nccl-2.mpi" in self.summary

    def test_a_failed_study_counts(self):
        self.confirm(2, 1, "NOT CONFIRMED: something", failing="--strong")

    def test_without_matplotlib_the_report_is_skipped(self):
        self.confirm(2, 0, "CONFIRMED", failing="matplotlib")
        assert "SKIP the studies' report" in self.summary
