"""Whole jobs: who starts and ends MPI, and what a failure does to the other ranks."""

import importlib.util
import os
import shlex
import subprocess

import pytest
from python_support import assert_clean, needed, run

needs_mpi4py = pytest.mark.skipif(not importlib.util.find_spec("mpi4py"), reason="needs mpi4py")

SUM = """
def total(context):
    field = overlap.Field(overlap.Grid(context, 8))
    field.fill(context.ranks)
    return overlap.reduce("sum", field)
"""


def job(ranks, text, **variables):
    return run(ranks, "-c", SUM + text, **variables)


@needs_mpi4py
def test_mpi4py_may_start_and_end_mpi():
    done = job(
        2,
        """
from mpi4py import MPI
import overlap
assert total(overlap.Context(MPI.COMM_WORLD.Split(MPI.COMM_WORLD.rank))) == 8
context = overlap.Context(MPI.COMM_WORLD)
assert total(context) == 16
request = MPI.COMM_WORLD.Ibarrier()
context.wait_mpi([request])
assert request == MPI.REQUEST_NULL
for comm, kind in ((MPI.COMM_NULL, overlap.ArgumentError), (0, TypeError)):
    try: overlap.Context(comm)
    except kind: print("refused")
""",
    )
    assert_clean(done)
    assert done.stdout.count("refused") == 4


@needs_mpi4py
def test_mpi4py_may_come_second_and_the_program_may_finalise():
    done = job(
        0,
        """
import overlap
context = overlap.Context()
from mpi4py import MPI
assert total(overlap.Context(MPI.COMM_SELF)) == 8
MPI.Finalize()
try: total(context)
except overlap.ArgumentError as error: print(error)
context.close()
""",
    )
    assert_clean(done)
    assert "finalised" in done.stdout


@pytest.mark.parametrize("is_global", [False, True])
def test_another_mpi_is_a_message(tmp_path, is_global):
    symbol = "ompi_mpi_comm_world" if needed("libmpich") else "MPIR_Dup_fn"
    source = f"int {symbol}; int PMPI_Initialized, MPI_Initialized, MPI_Finalized;"
    compiler, other = shlex.split(os.environ.get("OVERLAP_CC", "cc")), tmp_path / "other.so"
    command = [*compiler, "-shared", "-fPIC", "-xc", "-", "-o", other]
    subprocess.run(command, input=source, text=True, check=True)
    load = f"sys.modules['mpi4py.MPI'] = types.SimpleNamespace(__file__='{other}')"
    load = f"ctypes.CDLL('{other}', ctypes.RTLD_GLOBAL)" if is_global else load
    done = job(0, f"import ctypes, sys, types\n{load}\nimport overlap\noverlap.Context()")
    assert done.returncode == 1
    assert f"use different MPIs: {other} and " in done.stderr


@pytest.mark.parametrize("gives_size", [True, False])
def test_another_mpis_launcher_is_a_message(gives_size):
    size = "OMPI_COMM_WORLD_SIZE" if needed("libmpich") else "MV2_COMM_WORLD_SIZE"
    variable = size if gives_size else "PALS_RANKID"
    done = job(0, "import overlap; overlap.Context()", **{variable: "2"})
    assert done.returncode == 1
    assert "sees only one" in done.stderr


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("raise KeyError('mine')", "pass"),
        ("pass", "raise KeyError('mine')"),
        ("pass", "exit('mine')"),
    ],
)
def test_a_failure_on_one_rank_ends_the_job(early, late):
    text = f"""
import os, overlap
overlap._group.PATIENCE_SECONDS = 0.1
if "1" in (os.environ.get("PMI_RANK"), os.environ.get("OMPI_COMM_WORLD_RANK")): {early}
with overlap.Context() as context:
    if context.rank == 1: {late}
    total(context)
"""
    done = job(2, text, OVERLAP_TIMEOUT="0")
    assert done.returncode != 0
    assert "mine" in done.stderr


def test_a_real_ctrl_c_stops_all_and_lets_each_finish_without_mpi4py():
    done = job(
        2,
        """
import os, signal, sys, threading, time
sys.modules["mpi4py"] = None
import overlap
signal.signal(signal.SIGINT, signal.default_int_handler)
overlap._run.AIMED_SECONDS = 0.02
context = overlap.Context()
u = overlap.Field(overlap.Grid(context, (15, 17), periodic=True))
stencil = overlap.Stencil("u_next = u(1, 0) + 1;", u, fuse=1)
under_way = threading.Event()
if context.rank == 1:
    threading.Thread(target=lambda: under_way.wait() and os.kill(os.getpid(), 2)).start()
try:
    stencil.run(10**12, progress=lambda taken: taken > 9 and under_way.set())
finally:
    assert (u.read() == stencil.step).all()
    sys.stdout.write(f"step {stencil.step}\\n")
""",
    )
    first, second = (line for line in done.stdout.splitlines() if line.startswith("step"))
    assert first == second
    assert done.stderr.count("KeyboardInterrupt") == 2
    assert "so the job is aborted" not in done.stderr


def test_a_forked_child_is_told_so_and_a_daemon_thread_may_be_left_running():
    done = job(
        0,
        """
import os, threading, warnings, overlap
warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads
import numpy as np
blur = lambda: overlap.apply(np.ones(9), np.ones(3))
with overlap.Context() as context:
    blur()
    if not os.fork():
        for call in (overlap.Context, lambda: total(context), blur):
            try: call()
            except overlap.Error as error: print(error, flush=True)
        context.close()
        os._exit(0)
    assert os.wait()[1] == 0
u = overlap.Field(overlap.Grid(overlap.Context(), (15, 17), periodic=True))
stencil, under_way = overlap.Stencil("u_next = u(1, 0) + 1;", u, fuse=1), threading.Event()
run = lambda: stencil.run(10**12, progress=lambda _: under_way.set())
threading.Thread(target=run, daemon=True).start()
under_way.wait()
""",
    )
    assert_clean(done)
    assert done.stdout.count('get_context("spawn")') == 3


def test_a_timeout_is_an_exception_and_ends_the_job_even_if_caught():
    done = job(
        2,
        """
import time, overlap
context = overlap.Context(timeout=3, on_timeout=lambda message: print("told", flush=True))
if context.rank == 1:
    time.sleep(1000)
try: total(context)
except TimeoutError: print("raised")
""",
    )
    assert done.returncode != 0
    assert done.stdout.startswith("told\nraised\n")


def test_a_rank_may_work_on_long_after_the_others_have_closed():
    done = job(
        2,
        """
import overlap, time
with overlap.Context() as context:
    total(context)
    if context.rank == 0:
        time.sleep(5)
        print("done")
""",
        OVERLAP_TIMEOUT="1",
    )
    assert_clean(done)
    assert "done" in done.stdout
