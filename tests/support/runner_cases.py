"""runner.py goes on after a case that fails, crashes or hangs, and names each."""

import os
import re
import shutil
import sys

from programs import SOURCE, FolderTest, call, need

CASES = """import os, time
def test_fails(): assert not "as it should"
def test_crashes(): os.kill(os.getpid(), 9)
def test_passes_between(): pass
def test_hangs(): time.sleep(1000)
def test_passes_last(): pass
"""


class Runner(FolderTest):
    def run_test(self, name, status, **env):
        runner = SOURCE / "tests/support/runner.py"
        return call(sys.executable, runner, name, env=env, status=status).stdout

    def run_module(self, text, status, **env):
        shutil.copytree(SOURCE / "tests/support", self.folder / "tests/support", dirs_exist_ok=True)
        shutil.copyfile(SOURCE / "tests/pytest.ini", self.folder / "tests/pytest.ini")
        (self.folder / "tests/sample.py").write_text(text)
        return self.run_test("sample-cpu.app", status, SOURCE=self.folder, **env)

    def assert_all_ran(self, log, passed):
        failures = re.findall(r"^FAILED: \S*?([a-z]+) \((exit|no end)", log, re.MULTILINE)
        assert failures == [("fails", "exit"), ("crashes", "exit"), ("hangs", "no end")], log
        assert re.findall(passed, log) == ["between", "last"], log
        assert "as it should" in log

    def test_cases_in_c(self):
        need("/sample_cases" in os.environ["TEST_PROGRAMS"], "Check")
        log = self.run_test("sample_cases-cpu-2.mpi", 1, TEST_SECONDS=10)
        self.assert_all_ran(log, r"ok passes_(\w+)")
        assert "skipped is_skipped" in log

    def test_cases_in_python(self):
        self.assert_all_ran(self.run_module(CASES, 1, TEST_SECONDS=10), r"passes_(\w+) PASSED")

    def test_a_module_whose_cases_are_all_skipped_is_skipped(self):
        self.run_module("import pytest\npytest.skip('no', allow_module_level=True)", 77)
        self.run_module("import pytest\ndef test_it(): pytest.skip('no')", 77)

    def test_a_module_that_is_broken_or_has_no_cases_fails(self):
        for text in "import no_such_module", "":
            assert "FAILED: sample, outside its cases" in self.run_module(text, 1)

    def test_a_test_of_a_gpu_that_cannot_run_fails_only_if_one_is_required(self):
        for required, status in ("", 77), ("1", 1):
            self.run_test("unbuilt-nccl-2.mpi", status, OVERLAP_REQUIRE_GPU=required)
