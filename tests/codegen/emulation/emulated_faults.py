"""The emulation catches faults that are planted in the GPU's kernels. device.c plants them."""

import os
import re

import pytest
from programs import QUICK, need, run

need("/emulated_rules" in os.environ["TEST_PROGRAMS"], "Check")

WRONG = "wrong cells|is NaN|the residual is"
THEN = ";\n        "

# The kernel, its text, what that becomes, and the failure. All kernels have the tiled sweep.
FAULTS = {
    "wall_without_ghosts": ("fused", "first == i - k ?", "false ?", WRONG),
    "wall_without_its_frame": ("fused", "load_if(framed &", "load_if(0 &", WRONG),
    "wall_without_its_constant": ("fused", "constant ? (T)wall", "false ? (T)wall", WRONG),
    "wall_of_the_other_parity": ("fused", "parity * wall->odd", "0", WRONG),
    "wall_longer_than_its_table": ("fused", "(goal, y + TABLED)", "(goal, y + 2 * TABLED)", WRONG),
    "wall_without_its_sign": ("fused", "return factor * value", "return value", WRONG),
    "rim_short_in_the_west": ("fused", "-CHUNK) - OVL_RIM", "-CHUNK) - OVL_RIM + CHUNK", WRONG),
    "rim_short_in_the_east": ("fused", "-CHUNK) - OVL_RIM", "-CHUNK) - OVL_RIM - CHUNK", WRONG),
    "rim_short_in_the_north": ("fused", "top = max(all.lo[1]", "top = max(all.lo[1] + 1", WRONG),
    "rim_short_in_the_south": ("fused", "last = patch.hi[1]", "last = patch.hi[1] - 1", WRONG),
    "rim_of_a_single_step": ("single", "+ i >= -west", "+ i > -west", WRONG),
    "barrier_not_awaited": ("fused", "barrier.wait(++phase)", "++phase", f"{WRONG}|deadlock"),
    "barrier_not_reached": ("fused", "barrier.arrive()", "", "deadlock.* wait in begin_phase"),
    "barrier_reached_early": ("fused", "LOOSE && done == 1", "LOOSE && done == 0", WRONG),
    "barrier_before_the_table": ("fused", "block_barrier();\n#define F", "\n#define F", WRONG),
    "barrier_after_the_table": ("fused", f"copies(){THEN}block_barrier()", "copies()", WRONG),
    "barrier_of_a_warp": ("fused", f"range{THEN}__syncwarp()", "range", f"{WRONG}|deadlock"),
    "barrier_between_tiled_steps": ("", f"OVL_BARRIER(){THEN}if (!OVL_S", "if (!OVL_S", WRONG),
    "copy_of_a_row_not_awaited": ("fused", "batches<RING - 2>", "batches<RING - 1>", WRONG),
    "copy_of_the_table_not_awaited": ("fused", f"await_copies(){THEN}block_", "block_", WRONG),
    "copy_of_a_patch_not_awaited": ("", "OVL_AWAIT_FETCHES();", "", "before its copies"),
    "copy_into_a_buffer_in_use": ("fused", "prefetch((phase - 1)", "prefetch((phase)", WRONG),
    "slice_without_a_barrier": ("sliced", "constexpr (OVL_SHARES)", "(0)", f"{WRONG}|deadlock"),
    "slice_without_ghosts": ("sliced", "wanted ? made : ghosts[i]", "ghosts[i]", WRONG),
    "stack_that_starts_late": ("sliced", "lo[2] - OVL_LEAD", "lo[2] - OVL_LEAD + 1", WRONG),
}


def run_with(kernel, sound, faulty):
    env = {"TEST_FAULTY_KERNEL": kernel, "TEST_SOUND": sound, "TEST_FAULTY": faulty}
    env |= {"TEST_JOURNAL": os.devnull, "TEST_FIRST_CASE": 0}
    return run(1, "tests/codegen/emulation/emulated_rules", env=env)


@pytest.mark.parametrize(
    ("kernel", "text"), [("fused", "barrier.arrive()"), ("sliced", "maps.await(0)")]
)
def test_a_change_that_is_no_fault_passes(kernel, text):
    done = run_with(kernel, text, f"({text})")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_caught(name):
    need(not QUICK or list(FAULTS).index(name) % 8 == 5, "a full run")
    *fault, failure = FAULTS[name]
    done = run_with(*fault)
    assert done.returncode, "the fault went unnoticed"
    assert re.search(failure, done.stdout), done.stdout + done.stderr
