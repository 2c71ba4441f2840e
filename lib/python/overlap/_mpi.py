"""The library's MPI: starting and ending it, and sharing it with mpi4py."""

from __future__ import annotations

import ctypes
import os
import signal
import sys
import time
from contextlib import suppress
from ctypes import byref, c_int
from typing import Any, NoReturn

from ._errors import TransportError, UnavailableError
from ._library import address_in, core, file_of, mpi, mpi_clashes, mpi_handle, mpi_value

Comm, Request = mpi_handle("MPI_Comm"), mpi_handle("MPI_Request")
Datatype, Op = mpi_handle("MPI_Datatype"), mpi_handle("MPI_Op")
WORLD, SELF = Comm(mpi_value("MPI_COMM_WORLD")), Comm(mpi_value("MPI_COMM_SELF"))
BYTE, DOUBLE = Datatype(mpi_value("MPI_BYTE")), Datatype(mpi_value("MPI_DOUBLE"))
MAX = Op(mpi_value("MPI_MAX"))
SAME_RANKS = (mpi_value("MPI_IDENT"), mpi_value("MPI_CONGRUENT"))
STATUS_BYTES = mpi_value("sizeof(MPI_Status)")

# The variables of MPIs' own launchers, and of the batch systems that those may run in, with the
# values that a lone process has.
INNER = {"OMPI_COMM_WORLD_SIZE": 1, "PMI_SIZE": 1, "MV2_COMM_WORLD_SIZE": 1}
OUTER = {"SLURM_STEP_NUM_TASKS": 1, "SLURM_PROCID": 0, "PMIX_RANK": 0, "PALS_RANKID": 0}
JOINING_SECONDS = 5
started_here = False
_used = _forked = False  # by this process; and from one that had used it
_finalised = c_int()
_finalised_at = byref(_finalised)


def call(function: str, *arguments: Any) -> None:
    if code := getattr(mpi, function)(*arguments):
        raise TransportError(f"{function} failed with error {code}")


def ask(function: str, *arguments: Any) -> int:
    answer = c_int()
    call(function, *arguments, byref(answer))
    return answer.value


def has_ended() -> str | None:
    """Why, if so. A forked child lacks the threads of MPI, of CUDA and of the library."""
    if _forked:
        return (
            "this process was forked from one that had a Context, and MPI and CUDA do not survive "
            'that; start workers with multiprocessing.get_context("spawn")'
        )
    mpi.MPI_Finalized(_finalised_at)  # every call of the package comes here, and `ask` is slower
    return "MPI has been finalised, and cannot start again" if _finalised else None


def _note_fork() -> None:
    global _forked
    _forked = _used


os.register_at_fork(after_in_child=_note_fork)


def is_running() -> bool:
    return not mpi_clashes and bool(ask("MPI_Initialized")) and not has_ended()


def world_size() -> int:
    return ask("MPI_Comm_size", WORLD)


def _file(library: ctypes.CDLL) -> str:
    return os.path.realpath(file_of(library, "PMPI_Initialized"))


def check_match() -> None:
    """It compares files, as any call with the other MPI's handles would crash."""
    other, user = mpi if mpi_clashes else None, "this process"
    if extension := getattr(sys.modules.get("mpi4py.MPI"), "__file__", None):
        theirs = ctypes.CDLL(extension)
        if address_in(theirs, "PMPI_Initialized") and _file(theirs) not in map(_file, (core, mpi)):
            other, user = theirs, "mpi4py"
    if other:
        raise UnavailableError(
            f"{user} and liboverlap use different MPIs: {_file(other)} and {_file(core)}. Build "
            "liboverlap with the first (./configure CC=its mpicc, or MPICC=its mpicc pip install "
            "from the source), or mpi4py with the second (MPICC=its mpicc pip install "
            "--force-reinstall --no-binary mpi4py mpi4py), or import no mpi4py"
        )


def _sign_of_others() -> str | None:
    texts = {name: os.environ.get(name, "") for name in INNER | OUTER}
    numbers = {name: int(text) for name, text in texts.items() if text.isdecimal()}
    # The shell of srun --pty starts plain runs.
    signs = INNER if numbers.keys() & INNER or "SLURM_PTY_PORT" in os.environ else OUTER
    return next((name for name, alone in signs.items() if numbers.get(name, 0) > alone), None)


def _check_launcher() -> None:
    name = _sign_of_others()
    if not name or world_size() > 1:
        return
    if os.environ.get("OVERLAP_ALLOW_COPIES") != "1":
        raise UnavailableError(
            f"a launcher started several ranks ({name} is {os.environ[name]}), but liboverlap's "
            f"MPI ({_file(core)}) sees only one, so each would run as rank 0; use that MPI's own "
            "launcher or srun's --mpi option, or set OVERLAP_ALLOW_COPIES=1 for independent runs"
        )


def start() -> None:
    global started_here, _used
    check_match()
    if reason := has_ended():
        raise UnavailableError(reason)
    _used = True
    if not ask("MPI_Initialized"):
        ask("MPI_Init_thread", None, None, mpi_value("MPI_THREAD_MULTIPLE"))
        started_here = True


def handle_of(given: Any, kind: str) -> Any:
    module = sys.modules.get("mpi4py.MPI")
    if not module or not isinstance(given, getattr(module, kind)):
        raise TypeError(f"expected an mpi4py.MPI.{kind}, not {type(given).__name__}")
    return mpi_handle(f"MPI_{kind}").from_address(module._addressof(given))


def communicator(comm: Any) -> Any:
    if comm is None:
        _check_launcher()
        return WORLD
    return SELF if comm is SELF else handle_of(comm, "Comm")


def others_wait() -> bool:
    """For this rank. MPICH's launcher lets them wait in MPI_Init even for one that has exited."""
    if is_running():
        return world_size() > 1
    alone = os.environ.get("PMI_SIZE", "1") == "1" or os.environ.get("OVERLAP_ALLOW_COPIES") == "1"
    return not (alone or mpi_clashes or has_ended())


def abort(code: int) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()
    time.sleep(0.5)  # for the launcher to pass the messages on
    if others_wait() and not is_running():
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(JOINING_SECONDS)  # from then on, the launcher minds this rank's death
        mpi.MPI_Init(None, None)
    if is_running():
        mpi.MPI_Abort(WORLD, code)
    os._exit(code)
