"""What the Python tests of HDF5 files share."""

import importlib
import os
import shlex
import subprocess
import sys
from pathlib import Path

SKIP = 77


def need(module):
    """Imports it, or skips the whole test, as it does in a build without HDF5."""
    if "#define OVL_HAVE_HDF5" not in Path("config.h").read_text():
        print("this test needs a build with HDF5")
        sys.exit(SKIP)
    try:
        return importlib.import_module(module)
    except ImportError:
        print(f"this test needs the Python module {module}")
        sys.exit(SKIP)


def run(ranks, program, *words):
    """The lines that it prints. It must succeed, and HDF5 must say nothing."""
    command = [
        *shlex.split(os.environ["MPIEXEC"]),
        "-n",
        str(ranks),
        f"tests/io/hdf5/{program}",
        *words,
    ]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode or b"HDF5" in done.stderr:
        raise AssertionError(f"{program} gave {done.returncode}:\n{os.fsdecode(done.stderr)}")
    return os.fsdecode(done.stdout).splitlines()
