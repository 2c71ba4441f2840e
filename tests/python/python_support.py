"""Starts Python with the package of the source folder and the library of the build folder."""

import functools
import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

from runner import SKIP, SOURCE, launcher, prepend

BUILD = Path(os.environ.setdefault("TEST_BUILD", os.getcwd()))
LIBRARY = BUILD / "lib/.libs/liboverlap.so.0"
ON_ANY_RANKS = "apply fields halos stencils lifetimes ghosts stages walls"


@functools.cache
def needed(name):
    """The path of a library that liboverlap needs, by the start of its name."""
    listing = subprocess.run(["ldd", LIBRARY], capture_output=True, text=True, check=True).stdout
    found = re.search(rf"^\s*{name}\S* => (/\S+)", listing, re.MULTILINE)
    return found and found[1]


def prepare(*modules):
    missing = [name for name in modules if not importlib.util.find_spec(name)]
    if missing or not LIBRARY.exists():
        print(f"this test needs {' and '.join(missing) or 'shared libraries'}")
        sys.exit(SKIP)
    cache = BUILD / "tests/cache/python"
    cache.mkdir(parents=True, exist_ok=True)
    prepend("PYTHONPATH", SOURCE / "lib/python")
    prepend("ASAN_OPTIONS", "detect_leaks=0")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every rank compiles pytest anew
    os.environ.update(OVERLAP_LIBRARY=str(LIBRARY.parent), OVERLAP_TIMEOUT="100")
    # The wheels of mpi4py know MPICH by another name than Debian's.
    if mpich := needed("libmpich.so"):
        link = cache / f"link{os.getpid()}"
        link.symlink_to(mpich)
        link.replace(cache / "libmpi.so.12")
        prepend("LD_LIBRARY_PATH", cache)
    os.environ["MPI4PY_LIBMPI"] = needed("libmpi") or ""


def python(ranks, *words, wrapper=()):
    """A command. With no ranks, there is no launcher."""
    preload = ":".join(filter(None, (needed("libasan"), os.environ.get("LD_PRELOAD"))))
    command = (*launcher(ranks), *wrapper, "env", f"LD_PRELOAD={preload}", sys.executable, *words)
    return [str(word) for word in command]


def pytest(ranks, names, wrapper=()):
    files = [Path(__file__).with_name(f"test_{name}.py") for name in names.split()]
    return python(ranks, "-m", "pytest", *files, wrapper=wrapper)


def commands(test):
    """What runner.py runs for a test of this name."""
    quick = os.environ.get("TEST_QUICK") == "1"
    if test == "python_jobs-cpu":  # these start programs of their own
        prepare()
        return [pytest(0, "endings installation manual benchmarks")]
    if test == "python_ranks-gpu":
        prepare("scipy", "cupy", "torch")
        return [pytest(1, "gpu ghosts numbers saving stages walls axes types")]
    if test == "python_functions-gpu":
        prepare("cupy", "torch")
        return [pytest(1, "gpu_calls calls functions ufuncs")]
    if test == "python_functions-cpu":
        prepare()
        return [
            pytest(1, "calls functions ufuncs"),
            pytest(3, "calls" if quick else "calls functions"),
        ]
    if test in ("python_ranks-nccl", "python_ranks-peer"):
        from programs import wrapper_for

        prepare("scipy", "cupy", "torch")
        return [pytest(2, "gpu gpu_calls" if test.endswith("nccl") else "gpu", wrapper_for(2))]
    prepare("scipy")
    return [
        pytest(1, f"{ON_ANY_RANKS} files mirror numbers saving streams types"),
        pytest(2, f"{'apply' if quick else ON_ANY_RANKS + ' types'} files saving axes"),
        pytest(3, ON_ANY_RANKS),
        pytest(4, "apply halos ghosts" if quick else f"{ON_ANY_RANKS} axes"),
    ]


def run(ranks, *words, cwd=None, **variables):
    """A variable of None is unset."""
    env = {name: value for name, value in {**os.environ, **variables}.items() if value is not None}
    return subprocess.run(
        python(ranks, *words),
        env=env,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=80,
        check=False,
    )


def assert_clean(done):
    """An exception at exit leaves the status 0. MPI may chatter."""
    assert done.returncode == 0 and not re.search("Traceback|Warning:", done.stderr), done.stderr
