"""Runs the Python package's tests under MPI: pytest once for each number of ranks."""

import os
import sys

import app_support
from python_support import SKIP, prepare, pytest

ON_ANY_RANKS = ("apply", "fields", "halos", "stencils", "lifetimes", "ghosts")


def on_gpu():
    prepare("pytest", "scipy", "cupy", "torch")
    probe = app_support.launch(1, "--size", 64, "--steps", 0)
    if probe.returncode:
        print(probe.stderr)
        return 1 if os.environ.get("OVERLAP_REQUIRE_GPU") == "1" else SKIP
    if os.environ["OVERLAP_TRANSPORT"] == "nccl":
        return pytest(2, "gpu", wrapper=app_support.for_nccl(2))
    return pytest(1, "gpu", "ghosts", "numbers", "saving")


def on_cpu():
    prepare("pytest", "scipy")
    plans = {ranks: [*ON_ANY_RANKS] for ranks in (1, 2, 3, 4)}
    if os.environ.get("TEST_QUICK"):
        plans.update({2: ["apply"], 4: ["apply", "halos", "ghosts"]})
    plans[1] += ["files", "mirror", "numbers", "saving", "streams"]
    plans[2] += ["files", "saving"]
    return any([pytest(ranks, *names) for ranks, names in plans.items()])


sys.exit(on_gpu() if app_support.ON_GPU else on_cpu())
