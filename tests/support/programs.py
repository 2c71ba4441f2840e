"""What all Python tests share: they run programs, in a folder of their own."""

import functools
import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import numpy as np
import pytest
from runner import launcher, unwrapped

SOURCE = Path(os.environ["SOURCE"])
BUILD = Path.cwd()
ON_GPU = os.environ["OVERLAP_DEVICE"] == "gpu"
TRANSPORT = os.environ.get("OVERLAP_TRANSPORT", "mpi")
OVER_NCCL = TRANSPORT == "nccl"
QUICK = os.environ.get("TEST_QUICK") == "1"
QUICK_CC = {"OVERLAP_CC": str(SOURCE / "tests/support/quick_cc.sh")}


def need(condition, what):
    """Skips the case, or outside one the whole module."""
    if not condition:
        pytest.skip(f"this needs {what}", allow_module_level=True)


def need_tools(*names):
    for name in names:
        need(shutil.which(name), name)


def is_built_with(macro):
    return f"#define {macro} " in (BUILD / "config.h").read_text()


def shell(script):
    """A wrapper: each rank runs this first."""
    return "sh", "-c", f'{script}; exec "$@"', "sh"


def command(ranks, program, *words, wrapper=()):
    """The program's path starts in the build folder. With no ranks, there is no launcher."""
    return [str(word) for word in (*launcher(ranks), *wrapper, unwrapped(BUILD / program), *words)]


def call(*words, env=None, status=None, **options):
    """Runs a command, with `env` added to the variables, and checks its status if one is given."""
    done = subprocess.run(
        [str(word) for word in words],
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="surrogateescape",
        **{"timeout": 200, **options},
    )
    assert status in (None, done.returncode), done.stdout + done.stderr
    return done


def output(*words, **options):
    return call(*words, status=0, **options).stdout


def run(ranks, program, *words, wrapper=(), **options):
    return call(*command(ranks, program, *words, wrapper=wrapper), **options)


def lines(ranks, program, *words, **variables):
    """What a run on the back end under test prints. It must succeed."""
    env = {"NCCL_DEBUG": "WARN", "NCCL_DEBUG_FILE": "/dev/stderr", **os.environ, **variables}
    wrapper = wrapper_for(ranks, env.get("OVERLAP_TRANSPORT"))
    return run(ranks, program, *words, env=env, wrapper=wrapper, status=0).stdout.splitlines()


def wrapper_for(ranks, transport=TRANSPORT):
    """What ranks need to use that transport, even if they share a GPU."""
    return for_nccl(ranks) if transport == "nccl" else ()


@functools.cache
def for_nccl(ranks):
    """A wrapper. NCCL accepts ranks that share a GPU if each claims to be a host of its own, but
    then sends through sockets. So ranks that have a GPU each get none, and test its real paths."""
    if ranks == 1:
        return ()
    words = ("--transport", "mpi", "--size", 64, "--steps", 0, "--json")
    libraries = f"{BUILD}/lib/.libs:{os.environ.get('LD_LIBRARY_PATH', '')}".rstrip(":")
    env = {"LD_LIBRARY_PATH": libraries}  # which the tests of the Python package lack
    probe = run(ranks, "apps/overlap-conduction", *words, env=env, status=0)
    if json.loads(probe.stdout)["gpus"] == ranks:
        return ()
    return shell("export NCCL_HOSTID=rank$$ NCCL_SOCKET_IFNAME=lo")


def await_that(condition, pause=0.002):
    deadline = time.monotonic() + 100
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(pause)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except OSError:
        return False


def assert_same_bits(got, wanted):
    assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape)
    np.testing.assert_array_equal(got, wanted)
    assert got.tobytes() == wanted.tobytes()


def checksum(array):
    """That of the apps' reports and of checkpoints, as the manual defines it."""
    bits = array.ravel().view(f"u{array.itemsize}").astype(np.uint64)
    z = bits + np.arange(1, bits.size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return f"{int((z ^ z >> np.uint64(31)).sum()):016x}"


class FolderTest(unittest.TestCase):
    suffix = ""  # of the folder's name

    def setUp(self):
        folder = tempfile.TemporaryDirectory(self.suffix)
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def script(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text if text.startswith("#!") else f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return path
