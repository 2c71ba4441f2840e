"""overlap-scale run and predict, on mocks: what is run, and what is recorded."""

import json
import os
import re
import shutil
import subprocess

from scale_support import AWKWARD, MOCK, ScaleTest

ONCE = "--repeats 1 --no-timers"
LINK = "--delay 5us --bandwidth 200Gb/s"


class Studies(ScaleTest):
    def test_a_point_has_a_run_with_timers_and_repeats_without(self):
        said = self.mock("run --strong --ranks 2,1 --repeats 2")
        assert self.cells("ranks repeat timers seconds wait_seconds hidden shared_gpus") == [
            *("1 0 1 8 2 0.75 0", "1 1 0 8 - - 0", "1 2 0 8 - - 0"),
            *("2 0 1 4 2 0.75 1", "2 1 0 4 - - 1", "2 2 0 4 - - 1"),
        ]
        assert (
            self.cells("study series simulated nx ny px py tile_ny model driver nccl checksum")[-1]
            == "strong default 0 100 200 1 2 100 Mock GPU 580.1 - 00000000000000ab"
        )
        assert "[6/6" in said
        assert "note:" not in said
        assert "the checksums of 6 runs agree" in said
        for row in self.rows():
            report = json.loads((self.out / f"{row['log']}.json").read_text())
            assert str(report["ranks"]) == row["ranks"]

    def test_transports_are_series_whose_checksums_are_compared(self):
        said = self.mock(f"run --strong --ranks 2 {ONCE} --transport nccl,peer")
        assert self.cells("series transport") == ["transport=nccl nccl", "transport=peer peer"]
        assert "the checksums of 2 runs agree" in said

    def test_sweeps_reach_the_ranks_and_unfit_layouts_are_left_out(self):
        options = f"run --strong --ranks 1,4 {ONCE} --transport nccl --layout Nx1,2x2 --fuse 1,16"
        said = self.mock(f"{options} --schedule serial", env={"OVERLAP_THREADS": "3"})
        keys = ("transport", "schedule", "threads", "layout", "fuse")
        assert [tuple(call[key] for key in keys) for call in self.calls()] == [
            ("nccl", "serial", "3", at, k) for at in ("1x1", "4x1", "2x2") for k in ("1", "16")
        ]
        assert "transport=nccl schedule=serial layout=2x2 fuse=1" in self.cells("series")
        assert "the layout 2x2 is left out where ranks are 1" in said
        assert said.count("was asked for") == 1
        assert "fuse 16 was asked for, but 4 was used" in said

    def test_a_weak_study_keeps_the_tile(self):
        words = ("{size}", "-x{nx},{ny}", "{ranks}", "${nx}{}")
        self.mock(f"run --weak --ranks 1,2,6 --size 10x20 {ONCE}", *words)
        assert [(call["layout"], *call["words"]) for call in self.calls()] == [
            ("1x1", "10x20", "-x10,20", "1", "${nx}{}"),
            ("1x2", "10x40", "-x10,40", "2", "${nx}{}"),
            ("2x3", "20x60", "-x20,60", "6", "${nx}{}"),
        ]

    def test_a_dry_run_prints_the_commands_and_writes_nothing(self):
        for options, program, ending in (
            ("", "overlap-jacobi", "overlap-jacobi --size 6140x8192 --json"),
            ("--layout Nx1", "overlap-jacobi --size=12x8 --json", "--size=122x8 --json"),
            ("", "overlap-jacobi --problem polybench --size 12", "--size 32x42 --json"),
            ("--size 12", "nice overlap-heat", "overlap-heat --size 32x42 --json"),
            ("", "overlap-heat --size 10x20x30", "--size 18x38x86 --json"),
            ("--layout Nx1x2", "overlap-heat --size 10x20x30", "--size 50x20x58 --json"),
            ("--layout 1xN", "overlap-lbm --size 4x5x6", "--size 4x60x6 --json"),
            ("--size 12", "overlap-jacobi -csv", "-csv --size 32x48"),
            ("", "./mine --size 1e1 -v", "./mine --size 30x40 -v"),
            ("--size 2x3x4", "./mine {size} {nz}", "./mine 4x6x12 12"),
        ):
            words = f"run --weak --ranks 12 {ONCE} --dry-run {options}".split()
            self.scale([*words, "--launcher", "srun --ntasks={ranks} -l"], *program.split())
            assert re.search(r"\Asrun --ntasks=12 -l env OVERLAP_.*\n\Z", self.printed)
            assert self.printed.endswith(f"{ending}\n"), self.printed
        assert not self.out.exists()

    def test_printed_keys_take_precedence_if_they_fit(self):
        printed = {"seconds": 2, "iterations": 75, "size": 3, "fuse": -1, "type": "=A1\n\ud800"}
        printed.update(model="ocean", checksum=255)
        self.mock(f"run --strong --ranks 1 {ONCE}", print=printed, text='{"seconds": 9}\n0: ')
        assert self.cells("seconds steps gcells_per_s nx fuse type model checksum") == [
            "2 75 30 100 1 '=A1\\x0a? Mock GPU 00000000000000ff"
        ]

    def test_the_context_with_most_ranks_and_time_counts(self):
        contexts = [{"ranks": 1, "seconds": 9}, {"seconds": 7}, {"seconds": None}]
        self.mock(f"run --strong --ranks 2 {ONCE}", contexts=contexts)
        assert self.cells("status seconds") == ["ok 7"]

    def test_a_rank_on_the_cpu_has_one_thread_unless_told_otherwise(self):
        unset = {"OVERLAP_THREADS": "", "OMP_NUM_THREADS": ""}
        for env, report in (
            ({}, {}),
            ({"OVERLAP_THREADS": "auto"}, {}),
            ({"OMP_NUM_THREADS": "4"}, {}),
            ({}, {"device": "gpu"}),
        ):
            self.mock(f"run --strong --ranks 1,2 {ONCE}", env=unset | env, report=report)
            shutil.rmtree(self.out)
        threads = [call["threads"] for call in self.calls()]
        assert threads == ["1", "1", "auto", "auto", "", "", "1", ""]

    def test_a_resumed_study_keeps_the_threads_that_it_began_with(self):
        env = {"OVERLAP_THREADS": "", "OMP_NUM_THREADS": ""}
        self.mock(f"run --strong --ranks 1 {ONCE}", env=env)
        self.mock(f"run --strong --ranks 2 {ONCE}", env=env | {"OMP_NUM_THREADS": "4"})
        description = self.out / "study.json"
        stored = json.loads(description.read_text())
        del stored["defaults"]
        description.write_text(json.dumps(stored))
        self.mock(f"run --strong --ranks 4 {ONCE}", env=env)
        assert [call["threads"] for call in self.calls()] == ["1", "1", ""]

    def test_threads_that_change_with_the_ranks_are_noted(self):
        said = self.mock(f"run --strong --ranks 1,2 {ONCE}", on=2, report={"threads": 4})
        assert "OVERLAP_THREADS=1" in said

    def test_a_program_may_only_print(self):
        printed = {"seconds": 2, "steps": 30, "first_step": 10, "timers": {"wait": {"mean": 1}}}
        said = self.mock(f"run --strong --ranks 2 {ONCE}", print=printed, report=None)
        assert self.cells("status ranks seconds steps timers") == ["ok 2 2 20 1"]
        assert "1 run gave no checksum" in said

    def test_timers_stay_on_for_a_program_that_has_no_time_without(self):
        self.mock(f"run --strong --ranks 1,2 {ONCE}", report={"steps": None})
        self.mock("run --strong --ranks 1,2 --repeats 2 --no-timers", report={"steps": None})
        assert [call["timers"] for call in self.calls()] == ["0", "1", "1", "1", "1"]
        assert self.cells("status timers") == ["ok 1"] * 4

    def test_a_failed_point_is_recorded_and_repeated_only_on_request(self):
        options = f"run --strong --ranks 1,2,4 {ONCE}"
        for more, made in (("", [1, 2, 4]), ("", [1, 2, 4]), ("--retry", [1, 2, 4, 2])):
            said = self.mock(f"{options} {more}", on=2, exit=7, status=1)
            assert "1 run FAILED" in said
            assert [call["ranks"] for call in self.calls()] == made
        assert f"(see {self.out}/logs/ranks-2_repeat-1.2.err)" in said
        assert self.cells("status seconds") == ["ok 8", "failed -", "ok 2"]
        assert self.rows()[1]["error"] == 'exit status 7: =error: "no", \\xff\\x00 room'

    def test_a_run_that_exits_with_0_may_still_have_failed(self):
        for cause, plan in (
            ("a signal stopped", {"print": {"finished": False, "seconds": 1}}),
            ("printed no JSON report", {"report": None}),
            ("ran on 1 rank, not 2", {"report": {"ranks": 1}}),
            ("has no time", {"report": {"seconds": float("nan")}}),
            ("a later format", {"report": {"report_format": 2}}),
        ):
            self.out = self.folder / cause
            self.mock(f"run --strong --ranks 2 {ONCE}", status=1, **plan)
            assert cause in self.rows()[0]["error"]

    def test_differing_checksums_fail_a_strong_study_every_time(self):
        plan = {"on": 2, "report": {"checksum": "00000000000000cd"}}
        for ranks in ("1,2", "1,2", "4"):
            said = self.mock(f"run --strong --ranks {ranks} {ONCE}", status=3, **plan)
            assert "THE CHECKSUMS DIFFER" in said
            assert "00000000000000cd: 2 ranks" in said
        self.out = self.folder / "weak"
        self.mock(f"run --weak --ranks 1,2 {ONCE}", "--size=8", **plan)

    def test_users_text_stays_text(self):
        self.out = self.folder / os.fsdecode(b"a \xff'b")
        program = self.folder / "=a b"
        program.write_text('#!/bin/sh\nexec "$@"\n')
        program.chmod(0o755)
        path = {"PATH": f"{self.folder}:{os.environ['PATH']}"}
        self.scale(f"run --strong --ranks 1 {ONCE}", program.name, *MOCK, *AWKWARD, env=path)
        (row,) = self.rows()
        assert row["program"].startswith("''=a b' ")
        subprocess.run(["bash", "-c", row["command"] + " report=null"], env=self.env, check=True)
        assert [call["words"][:5] for call in self.calls()] == [list(AWKWARD)] * 2

    def test_a_prediction_runs_one_rank_and_describes_the_job(self):
        printed = {"ranks": 1, "layout": [1, 1], "size": [102, 200], "checksum": "1" * 16}
        printed.update(steps=10, gcells_per_s=99)
        said = self.mock(f"predict --strong --ranks 4 {LINK} {ONCE}", print=printed)
        first, second = self.calls()
        assert not {"simulate", "delay", "bandwidth"} & set(first)
        assert (second["ranks"], second["simulate"]) == (1, "4")
        assert (float(second["delay"]), float(second["bandwidth"])) == (5e-06, 25000000000.0)
        columns = "simulated delay_us bandwidth_gb_s ranks gpus nx ny py tile_ny seconds"
        assert self.cells(columns) == ["1 5 25 1 1 102 200 1 200 8", "1 5 25 4 4 102 200 4 50 2"]
        assert self.cells("gcells_per_s checksum nodes") == ["1 - -", "4 - -"]
        assert all("simulated" in line for line in said.splitlines()), said

    def test_a_program_that_does_not_simulate_predicts_nothing(self):
        options = f"predict --strong --ranks 4 {LINK} {ONCE}"
        assert "did not simulate" in self.mock(options, report={"simulated": None}, status=1)

    def test_a_simulated_link_is_labelled_in_a_measured_study(self):
        link = {"ranks": None, "delay": 2e-5, "bandwidth": 0}
        self.mock(f"run --strong --ranks 2 {ONCE}", report={"simulated": link})
        assert self.cells("simulated delay_us bandwidth_gb_s ranks") == ["1 20 - 2"]

    def test_bad_input_is_refused_before_anything_is_written(self):
        run = "run --strong --ranks 2"
        for cause, options, program in (
            ("'0' is not a count of 1", "run --strong --ranks 1,0", "true"),
            ("is not auto, nccl, peer or mpi", f"{run} --transport ucx", "true"),
            ("a layout such as", f"{run} --layout NxN", "true"),
            ("no --layout fits", f"{run} --layout 2x2", "true"),
            ("nothing to run", f"{run} --repeats 0 --no-timers", "true"),
            ("seconds above 0", f"{run} --timeout nan", "true"),
            ("come after --", f"{run} overlap-jacobi", ""),
            ("name the program", run, ""),
            ("write ./launcher", run, "launcher"),
            ("cannot find the launcher", f"{run} --launcher ./none", "true"),
            ("only one rank", f"{run} --launcher=", "true"),
            ("is not a folder", f"{run} --out launcher", "true"),
            ("Not a directory", f"{run} --out launcher/a", "true"),
            ("own --fuse would override", f"{run} --fuse 1,2", "overlap-life --fuse=3"),
            ("{nx} has no value", run, "true {nx}"),
            ("--ranks is given twice", f"{run} --ranks 4", "true"),
            ("has --size twice", "run --weak --ranks 2", "overlap-life --size 8 --size=9"),
            ("both sides", f"{run} --size 8", "overlap-life --size 9"),
            ("no place for the size", "run --weak --ranks 2", "true"),
            ("--input fixes the size", "run --weak --ranks 2", "overlap-life --input a.npy"),
            ("with its unit", "predict --weak --delay 5 --bandwidth 1GB/s", "true"),
            ("up to 4096", f"predict --strong --ranks 4097 {LINK}", "true"),
        ):
            with self.subTest(cause):
                assert cause in self.scale(options, *program.split(), status=2)
        said = self.scale(run, "true", status=2, env={"OVERLAP_SIMULATE": "4"})
        assert "unset OVERLAP_SIMULATE" in said
        assert not self.out.exists()
