"""Runs the apps, and reads their reports."""

import contextlib
import functools
import json
import os
import signal
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import programs
from programs import BUILD, FolderTest, await_that, is_alive, need, shell

APP = str(BUILD / "apps/overlap-jacobi")
TYPES = {"f32": np.float32, "f64": np.float64}
AUTOMATIC = {"OVERLAP_DEVICE": "", "OVERLAP_TRANSPORT": ""}
SMALL_FILES = shell("ulimit -f 65536")  # 32 or 64 MiB
ONLY_RANK_0_SEES_A_GPU = shell('[ "${PMI_RANK:-$PMIX_RANK}" = 0 ] || export CUDA_VISIBLE_DEVICES=')

# Ranks, and options that must change no bit.
SPLITS = (
    (1,),
    (1, "--fuse", 3, "--interval", 3, "--loopback"),
    (4, "--layout", "2x2", "--schedule", "exchange-first"),
    (3, "--layout", "3x1", "--fuse", 2, "--interval", 2, "--schedule", "edges-first"),
    (2, "--layout", "1x2", "--fuse", 1),
    (6, "--layout", "2x3", "--fuse", 5, "--schedule", "serial"),
)


def use_one_depth(fuse):
    """One depth for all runs of a module, whatever their tiles, saves compiling."""
    os.environ["OVERLAP_FUSE"] = str(fuse)


def command(ranks, words, wrapper, app):
    return programs.command(ranks, f"apps/{app}", *words, wrapper=wrapper)


def launch(ranks, *words, app="overlap-jacobi", **options):
    return programs.run(ranks, f"apps/{app}", *words, **options)


def assert_has(report, **wanted):
    assert {key: report[key] for key in wanted} == wanted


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


def need_checkpoints():
    need(can_write("--checkpoint", "c.h5"), "a build with HDF5")


class AppTest(FolderTest):
    app = "overlap-jacobi"

    def setUp(self):
        super().setUp()
        self.rng = np.random.default_rng(1)

    def compiler(self, script):
        """The variables for a compiler of rules that first runs this, and for an empty cache."""
        path = self.script("cc", f'#!/bin/bash\n{script}\nexec cc "$@"\n')
        return {"OVERLAP_CC": str(path), "OVERLAP_CACHE_DIR": str(self.folder / "cache")}

    def save(self, array, name="in.npy"):
        np.save(self.folder / name, array)
        return self.folder / name

    def report(self, ranks, *words, **settings):
        return json.loads(
            launch(ranks, "--json", *words, app=self.app, status=0, **settings).stdout
        )

    def result(self, ranks, *words, **settings):
        """The report and the output array."""
        path = self.folder / "out.npy"
        report = self.report(ranks, "--output", path, *words, **settings)
        return report, np.load(path)

    def assert_same_run(self, got, wanted):
        """Two reports agree on all but how, and how fast, they were run."""
        keys = ("problem", "type", "size", "steps", "finished", "converged", "residual", "checksum")
        keys += ("mean", "population", "order", "dt", "value", "iterations", "mean_speed")
        assert {key: got.get(key) for key in keys} == {key: wanted.get(key) for key in keys}

    def assert_text_agrees(self, text, report, keys):
        """The text report has the JSON one's checksum, and its figures under these keys."""
        lines = dict(line.split(maxsplit=1) for line in text.splitlines())
        assert lines["checksum"] == report["checksum"]
        for key in keys:
            assert float(lines[key]) == report[key]

    def assert_refused(self, cause, *words, ranks=2, status=2, **settings):
        """One message names the cause, and no file comes or goes."""
        with self.subTest(words=words):
            before = set(self.folder.iterdir())
            done = launch(ranks, *words, app=self.app, status=status, **settings)
            assert done.stdout == ""
            assert done.stderr.count(f"{self.app}:") == 1, done.stderr
            assert cause in done.stderr
            assert set(self.folder.iterdir()) == before
