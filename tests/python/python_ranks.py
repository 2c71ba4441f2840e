"""Runs the Python package's tests under MPI: pytest once for each number of ranks."""

import os
import sys

import app_support
from python_support import SKIP, prepare, pytest

ON_ANY_RANKS = ("apply", "fields", "halos", "stencils", "lifetimes")


def on_gpu():
    prepare("pytest", "scipy", "cupy", "torch")
    probe = app_support.launch(1, "--size", 64, "--steps", 0)
    if probe.returncode:
        print(probe.stderr)
        return 1 if os.environ.get("OVERLAP_REQUIRE_GPU") == "1" else SKIP
    if os.environ["OVERLAP_TRANSPORT"] == "nccl":
        return pytest(2, "gpu", wrapper=app_support.for_nccl(2))
    return pytest(1, "gpu")


def on_cpu():
    prepare("pytest", "scipy")
    more = {1: ("files", "mirror", "streams"), 2: ("files",), 3: (), 4: ()}
    return any([pytest(ranks, *ON_ANY_RANKS, *names) for ranks, names in more.items()])


sys.exit(on_gpu() if app_support.ON_GPU else on_cpu())
