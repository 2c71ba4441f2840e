"""Runs the manual's commands of our programs, with small sizes and on one rank."""

import importlib.util
import os
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from app_support import can_write, command, use_one_depth
from manual_support import DOCS, PAGES, PROGRAMS, fenced, unfenced
from programs import QUICK_CC

use_one_depth(1)
os.environ.update(QUICK_CC)
# overlap-scale is to run under the Python that was searched for matplotlib.
os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"

NAMES = {f"overlap-{name}" for name in PROGRAMS}
LAUNCHER = r"(mpiexec -n \d+ |srun --mpi=\w+ )?"
OURS = re.compile(rf"((?:\w+=\S+ )*){LAUNCHER}(?:\S*/)?({'|'.join(NAMES)})(?: (.*))?")
# It has words to replace, as a synopsis does, or only names an option.
FORM = re.compile(r"\.\.\.|--\S+ [A-Z]{3,}\b|^overlap-bench --")
SIZE_SETTERS = {"--restart", "--rhs", "--velocity", "--permittivity", "--obstacles"}
BUILD = Path.cwd()


def commands(page):
    """Those in indented blocks, and those in backquotes that have an option."""
    text = re.sub(r"\\\n +", "", unfenced(page))
    for line, span in re.findall(r"^    (.*)|`(overlap-\w+ [^`]*?--[^`]*)`", text, re.MULTILINE):
        found = OURS.fullmatch(line or span)
        if found and not FORM.search(found[0]):
            yield found


def put(words, option, value):
    """Replaces an option's value, or adds it."""
    if option not in words:
        return [*words, option, value]
    at = words.index(option) + 1
    return [*words[:at], value, *words[at + 1 :]]


def shrink_app(words):
    for option in {"--output-every", "--checkpoint-every"} & set(words):
        words = put(words, option, "2")
    if "--restart" in words:
        return words
    if "--slice" in words:
        return put(put(words, "--size", "9x9x9"), "--steps", "2")
    if "--receiver" in words:  # the grid must reach it
        return put(put(words, "--size", "1540"), "--steps", "1")
    return put(words if SIZE_SETTERS & set(words) else put(words, "--size", "34"), "--steps", "2")


def shrink_bench(words):
    """Its verification has a fixed size, so stencils are only planned."""
    if words[0] == "exchange":
        return put(words, "--fields", "1")
    if words[0] == "calls":
        return put(put(words, "--size", "64"), "--repeats", "1")
    if "--tune" in words:
        words = put(words, "--tune", "0.001")
    rule = "heat" if words[0] == "steps" else "laplace"
    return [*put(put(words, "--size", "256"), "--rule", rule), "--plan"]


def shrink_study(words):
    if "--" not in words:
        return words
    end = words.index("--")
    program = words[end + 1 :]
    if program[0] in NAMES:
        program = shrink_app(program)
    return [*put(put(words[:end], "--ranks", "1"), "--repeats", "0"), "--", *program]


def shrink(program, words):
    ways = {"overlap-bench": shrink_bench, "overlap-scale": shrink_study, "overlap-info": list}
    return words if "--version" in words else ways.get(program, shrink_app)(words)


def lack(program, words):
    """What the command needs, and is not here."""
    if "gpu" in words:
        return "a GPU"
    if words[:1] == ["report"] and not importlib.util.find_spec("matplotlib"):
        return "matplotlib"
    for ending, option, library in (
        (".h5", "--checkpoint", "HDF5"),
        (".png", "--output", "libpng"),
    ):
        if any(word.endswith(ending) for word in words) and not can_write(option, f"c{ending}"):
            return library
    return None


class Commands(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)

    def enter(self, topic):
        """Goes to a topic's folder, which has the files that the pages take for granted."""
        self.folder = self.scratch / topic
        if self.folder.exists():
            return
        self.folder.mkdir()
        np.save(self.folder / "f.npy", np.ones((34, 34)))
        np.save(self.folder / "c.npy", np.full((24, 520), 2000.0))
        np.save(self.folder / "lens.npy", np.full((24, 520), 2.0))
        np.save(self.folder / "wing.npy", np.eye(34, dtype=bool))
        (self.folder / "line.txt").write_text("100,50\n200,50\n")
        (self.folder / "mine").symlink_to(BUILD / "apps/overlap-heat")

    def run_one(self, found):
        variables, launcher, program, rest = found.groups("")
        words = [word for word in shlex.split(rest, comments=True) if word[0] not in ">$"]
        if missing := lack(program, words):
            self.skipTest(f"this needs {missing}")
        done = subprocess.run(
            command(1 if launcher else 0, shrink(program, words), (), program),
            env={**os.environ, **dict(pair.split("=") for pair in variables.split())},
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=200,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        for option in {"--output", "--traces", "--checkpoint"} & set(words):
            self.assertTrue((self.folder / words[words.index(option) + 1]).exists())

    def test_they_succeed_and_write_their_files(self):
        tried = set()
        for page in PAGES:
            self.enter(page.stem)
            for found in commands(page):
                tried.add(found[3])
                with self.subTest(page=page.name, command=found[0]):
                    self.run_one(found)
        self.assertEqual(tried, NAMES)

    def test_h5py_reads_a_checkpoint_as_the_page_says(self):
        if not importlib.util.find_spec("h5py"):
            self.skipTest("this needs h5py")
        self.enter("checkpoints")
        self.run_one(OURS.fullmatch("overlap-heat --checkpoint run.h5"))
        [(_, snippet)] = fenced(DOCS / "checkpoints.md", "python")
        program = snippet + "print(step, u.shape, problem)"
        printed = subprocess.check_output([sys.executable, "-c", program], cwd=self.folder)
        self.assertEqual(printed, b"2 (34, 34) csc\n")
