"""spin searches all orders of the peer transport's stores and flags."""

import shutil
import subprocess
from pathlib import Path

import pytest
from programs import QUICK

USUAL = {"RANKS": 2, "PLANS": 1, "PLACES": 2, "TURNS": 4, "ABORTS": 0, "FAULT": 0}
pytestmark = pytest.mark.skipif(not shutil.which("spin"), reason="this test needs spin")


def search(folder, settings):
    shutil.copy(Path(__file__).with_name("mailbox.pml"), folder)
    defined = [f"-D{name}={value}" for name, value in (USUAL | settings).items()]
    subprocess.run(["spin", *defined, "-a", "mailbox.pml"], cwd=folder, check=True)
    subprocess.run(["cc", "-w", "-DSAFETY", "-o", "pan", "pan.c"], cwd=folder, check=True)
    return subprocess.run(["./pan"], cwd=folder, capture_output=True, text=True).stdout


# Slots are first used again in the third turn, which for two plans takes long to search.
@pytest.mark.parametrize(
    "settings", [{"RANKS": 3}, {"PLANS": 2, "TURNS": 1 if QUICK else 3}, {"ABORTS": 1}], ids=str
)
def test_every_message_is_read_in_its_turn_and_all_streams_end(tmp_path, settings):
    found = search(tmp_path, settings)
    assert "errors: 0" in found
    assert "Search not completed" not in found
    assert "depth too small" not in found


@pytest.mark.parametrize("fault", ["ONE_SLOT", "NO_EMPTY_FLAGS", "NO_FENCE", "SENDS_WHEN_BROKEN"])
def test_the_search_finds_a_planted_fault(tmp_path, fault):
    settings = {"FAULT": fault, "ABORTS": int(fault == "SENDS_WHEN_BROKEN")}
    assert "pan:1: assertion violated" in search(tmp_path, settings)


def test_receivers_that_fill_a_gpu_would_deadlock(tmp_path):
    assert "pan:1: invalid end state" in search(tmp_path, {"PLANS": 2, "PLACES": 1, "TURNS": 1})
