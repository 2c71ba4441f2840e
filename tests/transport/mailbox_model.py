"""spin searches all orders of the peer transport's stores and flags."""

import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("spin"), reason="this test needs spin")


def search(folder, ranks, plans, places, fault=0):
    settings = {"RANKS": ranks, "PLANS": plans, "PLACES": places, "FAULT": fault}
    shutil.copy(Path(__file__).with_name("mailbox.pml"), folder)
    defined = [f"-D{name}={value}" for name, value in settings.items()]
    subprocess.run(["spin", *defined, "-a", "mailbox.pml"], cwd=folder, check=True)
    subprocess.run(["cc", "-w", "-DSAFETY", "-o", "pan", "pan.c"], cwd=folder, check=True)
    return subprocess.run(["./pan", "-w20"], cwd=folder, capture_output=True, text=True).stdout


@pytest.mark.parametrize(("ranks", "plans"), [(3, 1), (2, 2)])
def test_every_message_is_read_in_its_turn_and_all_streams_end(tmp_path, ranks, plans):
    found = search(tmp_path, ranks, plans, places=2)
    assert "errors: 0" in found
    assert "Search not completed" not in found
    assert "depth too small" not in found


@pytest.mark.parametrize("fault", ["ONE_SLOT", "NO_EMPTY_FLAGS", "NO_FENCE"])
def test_the_search_finds_a_planted_fault(tmp_path, fault):
    assert "assertion violated" in search(tmp_path, 2, 1, places=2, fault=fault)


def test_receivers_that_fill_a_gpu_would_deadlock(tmp_path):
    assert "pan:1: invalid end state" in search(tmp_path, 2, 2, places=1)
