"""Starts Python with the package of the source folder and the library of the build folder."""

import functools
import importlib.util
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

SOURCE = Path(os.environ["SOURCE"])
BUILD = Path(os.environ.setdefault("TEST_BUILD", os.getcwd()))
LIBRARY = BUILD / "lib/.libs/liboverlap.so.0"
SKIP = 77


@functools.cache
def needed(name):
    """The path of a library that liboverlap needs, by the start of its name."""
    listing = subprocess.run(["ldd", LIBRARY], capture_output=True, text=True, check=True).stdout
    found = re.search(rf"^\s*{name}\S* => (/\S+)", listing, re.MULTILINE)
    return found and found[1]


def prepend(variable, value):
    os.environ[variable] = os.pathsep.join(filter(None, (str(value), os.environ.get(variable))))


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
    os.environ.update(
        OVERLAP_LIBRARY=str(LIBRARY.parent),
        PYTEST_DISABLE_PLUGIN_AUTOLOAD="1",
        OPENBLAS_NUM_THREADS="1",
        OVERLAP_TIMEOUT="100",
    )
    if os.environ.get("TEST_QUICK"):
        os.environ["OVERLAP_CC"] = str(SOURCE / "tests/support/quick_cc.sh")
    # The wheels of mpi4py know MPICH by another name than Debian's.
    if mpich := needed("libmpich.so"):
        link = cache / f"link{os.getpid()}"
        link.symlink_to(mpich)
        link.replace(cache / "libmpi.so.12")
        prepend("LD_LIBRARY_PATH", cache)
    os.environ["MPI4PY_LIBMPI"] = needed("libmpi") or ""


def python(ranks, *words, wrapper=()):
    """A command. With no ranks, there is no launcher."""
    launcher = [*shlex.split(os.environ["MPIEXEC"]), "-n", ranks] if ranks else []
    preload = ":".join(filter(None, (needed("libasan"), os.environ.get("LD_PRELOAD"))))
    command = (*launcher, *wrapper, "env", f"LD_PRELOAD={preload}", sys.executable, *words)
    return [str(word) for word in command]


def pytest(ranks, *names, wrapper=()):
    files = [Path(__file__).with_name(f"test_{name}.py") for name in names]
    command = python(ranks, "-m", "pytest", *files, wrapper=wrapper)
    return subprocess.run(command, stdin=subprocess.DEVNULL, check=False).returncode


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
