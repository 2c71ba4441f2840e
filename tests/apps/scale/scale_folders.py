"""A study's folder through interruptions, other jobs and other studies, on mocks."""

import signal

import pytest
from overlap_scale import ScaleError, results
from programs import await_that, is_alive
from scale_support import MOCK, ScaleTest, setting

STUDY = "run --strong --repeats 1 --no-timers --ranks"


class Folders(ScaleTest):
    def hold_at_two_ranks(self, ranks):
        """Returns the program, and the study once it waits there for the file `go`."""
        program = (*MOCK, *setting(on=2, **{"await": str(self.out / "go")}))
        before = len(self.calls())
        study = self.start(f"{STUDY} {ranks}", *program)
        await_that(lambda: any(call["ranks"] == 2 for call in self.calls()[before:]))
        return program, study

    def await_no_ranks(self):
        await_that(lambda: not any(is_alive(pid) for call in self.calls() for pid in call["pids"]))

    def test_a_study_resumes_after_any_signal(self):
        for number, status in ((signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)):
            self.out = self.folder / number.name
            program, study = self.hold_at_two_ranks("1,2,4")
            study.send_signal(number)
            self.finish(study, status)
            self.await_no_ranks()
            assert self.cells("ranks status") == ["1 ok"]
            (self.out / "go").touch()
            assert "1 done before" in self.scale(f"{STUDY} 1,2,4", *program)
            assert self.cells("ranks status") == ["1 ok", "2 ok", "4 ok"]
        assert [call["ranks"] for call in self.calls()] == [1, 2, 2, 4] * 3

    def test_a_run_that_a_signal_stopped_is_made_again(self):
        for _ in range(2):
            self.mock(f"{STUDY} 1", print={"finished": False}, status=1)
        assert (len(self.calls()), len(self.rows())) == (2, 1)

    def test_torn_files_cost_only_their_own_runs(self):
        self.mock(f"{STUDY} 1,2")
        record = self.out / "runs/ranks-2_repeat-1.json"
        (self.out / "runs/.ranks-4_repeat-1.json.draft").write_text(record.read_text())
        for path in (record, self.out / "results.csv"):
            path.write_bytes(path.read_bytes()[:100])
        assert "is damaged" in self.mock(f"{STUDY} 1,2")
        assert [call["ranks"] for call in self.calls()] == [1, 2, 2]
        assert self.cells("ranks seconds") == ["1 8", "2 4"]

    def test_a_timeout_ends_the_whole_tree_and_the_study_goes_on(self):
        program = (*MOCK, *setting(on=2, hang=True))
        while not self.calls():  # a busy machine may take longer than that to start it
            self.scale(f"{STUDY} 2 --timeout 1 --retry", *program, status=1)
        assert [is_alive(pid) for pid in self.calls()[0]["pids"]] == [False, False]
        self.scale(f"{STUDY} 2,4", *program, status=1)
        assert self.cells("error") == ["the run outlasted --timeout", "-"]

    def test_a_failed_launcher_leaves_no_rank_behind(self):
        self.mock(f"{STUDY} 1", hang=True, exit=1, status=1)
        assert [is_alive(pid) for pid in self.calls()[0]["pids"]] == [False, False]

    def test_jobs_share_a_folder(self):
        program, held = self.hold_at_two_ranks("2,3")
        others = [self.start(f"{STUDY} {ranks}", *program) for ranks in ("1,2,3", "4,5", "5,6")]
        for other in others:
            self.finish(other)
        (self.out / "go").touch()
        assert "another job took 1 run" in self.finish(held)
        assert self.cells("ranks") == list("123456")
        assert len(self.calls()) == 6

    def test_another_study_is_refused(self):
        self.mock(f"{STUDY} 1", "--size=8")
        table = (self.out / "results.csv").read_bytes()
        for cause, options, word, env in (
            ("its program", f"{STUDY} 2", "--size=9", {}),
            ("its study is strong, not weak", "run --weak --ranks 2", "--size=8", {}),
            ("its study", "jobs --pbs --weak --ranks 2", "--size=8", {}),
            ("its link", "predict --strong --delay 1us --bandwidth 1GB/s", "--size=8", {}),
            ("its environment", f"{STUDY} 2 --dry-run", "--size=8", {"OVERLAP_GRAPH": "0"}),
        ):
            assert cause in self.mock(options, word, env=env, status=2)
        (self.out / "runs").rename(self.out / "moved")
        assert "would be replaced" in self.mock(f"{STUDY} 2", "--size=8", status=2)
        assert (self.out / "results.csv").read_bytes() == table

    def read(self, text):
        (self.folder / "results.csv").write_bytes(text.encode())
        return results.read_results(self.folder)

    def test_the_reader_gets_back_what_was_written(self):
        texts = ("=1", "'=1", "'a", "-", " @a", '"a",\r\n\tb;', "é" * 200000)
        rows = [
            results.Row(study="weak", status="ok", ranks=2, graph=False, seconds=0.1, error=text)
            for text in texts
        ]
        assert self.read(results.format_results(rows)) == rows

    def test_the_reader_takes_a_spreadsheets_copy(self):
        text = "\ufeffformat;study;status;ranks;graph;seconds;new\r\n"
        text += "1;weak;ok;4,0;TRUE;1,5;a\r\n;;\r\n"
        row = results.Row(study="weak", status="ok", ranks=4, graph=True, seconds=1.5)
        assert self.read(text) == [row]

    def test_the_reader_tells_thousands_from_decimals(self):
        head = "Our study,,\n\nFormat,study,status,ranks,steps,messages,seconds\n1,weak,ok,4,"
        row = results.Row(
            study="weak", status="ok", ranks=4, steps=1000, messages=59904, seconds=1.5
        )
        for separator, cells in (
            (",", '"1,000","59,904",1.5'),
            (",", '1.000,59.904,"1,5"'),
            (";", "1 000;59\u00a0904;1,5"),
            (";", "1.000;59.904,0;1,500"),
            ("\t", "1000\t59,904.00\t1.500"),
        ):
            assert self.read(head.replace(",", separator) + cells) == [row]
        with pytest.raises(ScaleError, match="line 4: messages is '59,904', which is ambiguous"):
            self.read(head + '1000,"59,904",2')

    def test_the_reader_names_the_damage(self):
        for line, cause in (
            ("2,weak,ok,1,1", "its format is '2'"),
            ("1,weak,ok,1", "4 cells for 5"),
            ("1,weak,ok,1,inf", "seconds is 'inf'"),
            ("1,weak,ok,0,1", "ranks is 0"),
            ("1,wide,ok,1,1", "not strong or weak"),
            ('1,weak,ok,1,"1', "unexpected end"),
        ):
            with pytest.raises(ScaleError, match=f"line 2: .*{cause}"):
                self.read(f"format,study,status,ranks,seconds\n{line}")
        with pytest.raises(ScaleError, match="cannot read"):
            results.read_results(self.out)
