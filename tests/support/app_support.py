"""Runs the apps, and solves overlap-jacobi's problems again with NumPy."""

import contextlib
import functools
import json
import math
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import numpy as np

APP = str(Path("apps/overlap-jacobi").resolve())
TYPES = {"f32": np.float32, "f64": np.float64}
ON_GPU = os.environ["OVERLAP_DEVICE"] == "gpu"

# Ranks, and options that must change no bit.
SPLITS = (
    (1,),
    (1, "--fuse", 3, "--interval", 3, "--loopback"),
    (4, "--layout", "2x2", "--schedule", "exchange-first"),
    (3, "--layout", "3x1", "--fuse", 2, "--interval", 2, "--schedule", "edges-first"),
    (2, "--layout", "1x2", "--fuse", 1),
    (6, "--layout", "2x3", "--fuse", 5, "--schedule", "serial"),
)


@functools.cache
def unwrapped(app):
    """What sets the libraries' path, and the program. Each rank would run libtool's script for
    that, which takes a fifth of a short run."""
    script = Path(APP).with_name(app)
    if not script.is_file() or b'\nrelink_command=""\n' not in script.read_bytes():
        return (), script
    line = 'LD_LIBRARY_PATH=$0${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} exec "$@"'
    return ("/bin/sh", "-c", line, script.parents[1] / "lib/.libs"), script.parent / ".libs" / app


def command(ranks, words, wrapper, app):
    """With no ranks, there is no launcher."""
    launcher = [*shlex.split(os.environ["MPIEXEC"]), "-n", ranks] if ranks else []
    with_libraries, program = unwrapped(app)
    return [str(word) for word in (*with_libraries, *launcher, *wrapper, program, *words)]


def launch(ranks, *words, env=None, wrapper=(), app="overlap-jacobi"):
    return subprocess.run(
        command(ranks, words, wrapper, app),
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=200,
        check=False,
    )


@functools.cache
def for_nccl(ranks):
    """A wrapper. NCCL accepts ranks that share a GPU if each claims to be a host of its own, but
    then sends through sockets. So ranks that have a GPU each get none, and test its real paths."""
    if ranks == 1:
        return ()
    words = ("--transport", "mpi", "--size", 64, "--steps", 0, "--json")
    probe = launch(ranks, *words, app="overlap-conduction")
    if probe.returncode or json.loads(probe.stdout)["gpus"] == ranks:
        return ()
    return ("sh", "-c", 'NCCL_HOSTID=rank$$ NCCL_SOCKET_IFNAME=lo exec "$@"', "sh")


def await_that(condition):
    deadline = time.monotonic() + 100
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.002)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except OSError:
        return False


class Job:
    """A run in the background, whose ranks can be signalled one by one."""

    def __init__(self, test, ranks, *words, env=None, app=None):
        self.folder, self.ranks = Path(tempfile.mkdtemp(dir=test.folder)), ranks
        enrol = 'echo $$ >"$0/rank${PMI_RANK:-$OMPI_COMM_WORLD_RANK}"; exec "$@"'
        with (self.folder / "out").open("w") as out, (self.folder / "err").open("w") as err:
            self.process = subprocess.Popen(
                command(ranks, words, ("sh", "-c", enrol, self.folder), app or test.app),
                env={**os.environ, **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        test.addCleanup(self.kill)

    def text(self, name):
        return (self.folder / name).read_text()

    def pids(self):
        return [
            int(pid)
            for path in sorted(self.folder.glob("rank*"))
            for pid in self.text(path).split()
        ]

    def await_(self, condition):
        await_that(lambda: condition() or self.process.poll() is not None)
        if not condition():
            raise ChildProcessError(self.text("err"))
        return self

    def await_steps(self):
        """It needs --progress bar."""
        return self.await_(lambda: "step" in self.text("err"))

    def signal(self, number, rank):
        os.kill(self.pids()[rank], number)

    def finish(self):
        """Returns the exit status, once no rank is left."""
        status = self.process.wait(100)
        await_that(lambda: not any(is_alive(pid) for pid in self.pids()))
        return status

    def kill(self):
        for pid in self.pids() if self.process.poll() is None else ():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.finish()


@functools.cache
def can_write(option, name):
    """Whether this build has the format."""
    with tempfile.TemporaryDirectory() as folder:
        words = ("--size", 4, "--steps", 0, option, Path(folder) / name)
        return "this build lacks" not in launch(1, *words, app="overlap-conduction").stderr


def start(problem, nx, ny):
    """The two buffers, in f64."""
    i, j = np.indices((ny, nx), dtype=np.float64)
    if problem == "polybench":
        return (i * (j + 2) + 2) / nx, (i * (j + 3) + 3) / nx
    if problem == "ring":
        return i * (j + 2) / nx, np.zeros((ny, nx))
    first = np.zeros((ny, nx))
    first[:, 0] = first[:, -1] = [math.sin(2 * math.pi * (row + 1) / (ny + 1)) for row in range(ny)]
    return first, first


def solve(problem, size, kind, steps, given=None):
    """The last buffer written, and the residual of each step."""
    real = TYPES[kind]
    old, new = start(problem, *size)
    if given is not None:
        old, new = given, given if problem == "laplace" else new
    old, new = old.astype(real), new.astype(real)
    inner = np.s_[1:-1, 1:-1] if problem == "polybench" else np.s_[:, 1:-1]
    residuals = []
    for _ in range(steps):
        w, e, n, s = (np.roll(old, by, axis) for axis in (1, 0) for by in (1, -1))
        if problem == "laplace":
            new[inner] = (real(0.25) * (e + w + s + n))[inner]
        else:
            new[inner] = (real(0.2) * (old + w + e + s + n))[inner]
        change = (new[inner] - old[inner]).astype(np.float64)
        residuals.append(math.sqrt(math.fsum((change * change).ravel())))
        old, new = new, old
    return old, residuals


def checksum(array):
    """As docs/apps.md defines it."""
    bits = array.ravel().view(f"u{array.itemsize}").astype(np.uint64)
    z = bits + np.arange(1, bits.size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return f"{int((z ^ z >> np.uint64(31)).sum()):016x}"


class AppTest(unittest.TestCase):
    app = "overlap-jacobi"

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.rng = np.random.default_rng(1)

    def save(self, array, name="in.npy"):
        np.save(self.folder / name, array)
        return self.folder / name

    def report(self, ranks, *words, **settings):
        done = launch(ranks, "--json", *words, app=self.app, **settings)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def result(self, ranks, *words, **settings):
        """The report and the output array."""
        path = self.folder / "out.npy"
        report = self.report(ranks, "--output", path, *words, **settings)
        return report, np.load(path)

    def assert_same_bits(self, got, wanted):
        self.assertEqual((got.dtype, got.shape), (wanted.dtype, wanted.shape))
        np.testing.assert_array_equal(got, wanted)
        self.assertEqual(got.tobytes(), wanted.tobytes())

    def assert_same_run(self, got, wanted):
        """Two reports agree on all but how, and how fast, they were run."""
        keys = ("problem", "type", "size", "steps", "finished", "converged", "residual", "checksum")
        keys += ("mean", "population", "order", "dt", "value", "iterations", "mean_speed")
        self.assertEqual(*({key: run.get(key) for key in keys} for run in (got, wanted)))

    def need_checkpoints(self):
        if not can_write("--checkpoint", "c.h5"):
            self.skipTest("this build has no HDF5")

    def assert_text_agrees(self, text, report, keys):
        """The text report has the JSON one's checksum, and its figures under these keys."""
        lines = dict(line.split(maxsplit=1) for line in text.splitlines())
        self.assertEqual(lines["checksum"], report["checksum"])
        for key in keys:
            self.assertEqual(float(lines[key]), report[key])

    def assert_refused(self, cause, *words, ranks=2, status=2, **settings):
        """One message names the cause, and no file comes or goes."""
        with self.subTest(words=words):
            before = set(self.folder.iterdir())
            done = launch(ranks, *words, app=self.app, **settings)
            self.assertEqual(done.returncode, status, done.stderr)
            self.assertEqual(done.stdout, "")
            self.assertEqual(done.stderr.count(f"{self.app}:"), 1, done.stderr)
            self.assertIn(cause, done.stderr)
            self.assertEqual(set(self.folder.iterdir()), before)


def main(fuse=None):
    """One depth for all runs, whatever their tiles, saves compiling."""
    if fuse:
        os.environ["OVERLAP_FUSE"] = str(fuse)
    if ON_GPU and os.environ.get("OVERLAP_REQUIRE_GPU") != "1":
        probe = launch(1, "--size", 64, "--steps", 0)
        if probe.returncode == 2:
            print(probe.stderr)
            sys.exit(77)
    unittest.main(verbosity=2)
