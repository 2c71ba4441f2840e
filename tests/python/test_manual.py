"""Runs the manual's snippets, the example and the benchmark."""

import importlib.util
import re

import pytest
from python_support import BUILD, SOURCE, assert_clean, run

EXAMPLE = (SOURCE / "apps/examples/jacobi.py").read_text()


def snippets(on_gpu):
    page = (SOURCE / "README.md").read_text() + (SOURCE / "docs/python.md").read_text()
    found = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    return [snippet for snippet in found if ("import cupy" in snippet) == on_gpu]


def test_the_manual_shows_the_example_of_15_lines():
    assert EXAMPLE in snippets(on_gpu=False)
    assert len(EXAMPLE.splitlines()) <= 15


def test_the_snippets_run_on_two_ranks(tmp_path):
    if not importlib.util.find_spec("mpi4py"):
        pytest.skip("this needs mpi4py")
    program = f"""
import overlap
for snippet in {snippets(on_gpu=False)!r}:
    if overlap.software().hdf5 or ".h5" not in snippet:
        exec(snippet, {{}})
"""
    done = run(2, "-c", program, cwd=tmp_path)
    assert_clean(done)
    assert re.search(r"\d+ steps on 2 ranks", done.stdout)


def test_the_benchmark_gets_the_apps_bits():
    script, app = SOURCE / "apps/bench/python_jacobi.py", BUILD / "apps/overlap-jacobi"
    words = ("--size", 40, "--steps", 9, "--rounds", 1, "--rest", 0, "--no-torch")
    done = run(0, script, "--app", app, *words, OVERLAP_FUSE="1")
    assert done.returncode == 0, done.stderr
    assert "of the app's time" in done.stdout
