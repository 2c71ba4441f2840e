"""Includes point one way, and only the back ends know their vendors. docs/architecture.md has the
folders' jobs."""

import os
import re

import pytest
from programs import SOURCE

TEXTS = {
    str(path.relative_to(SOURCE)): path.read_text()
    for top in ("lib", "kernels", "apps")
    for path in (SOURCE / top).rglob("*")
    if path.suffix in (".c", ".h", ".cu", ".cuh")
}

# What a file may include of the tree, beside the public headers and its own folder. The first
# pattern that matches the start of its path counts.
ALLOWED = {
    "lib/(grid|watch|rule)/": "lib/core/",
    "lib/device/": "kernels/|lib/(core|grid)/",
    "lib/transport/": "lib/(core|watch)/|lib/device/device.h",
    "lib/domain/": "lib/(core|grid|watch)/|lib/(device/device|transport/transport).h",
    "lib/(halo|reduce)/": "lib/(core|grid|domain)/",
    "lib/stencil/": "lib/(core|grid|watch|domain|halo|reduce|rule)/|lib/device/(device|embedded).h",
    "lib/io/": "lib/io/|lib/grid/box.h|"
    "lib/core/(arithmetic|file|group|hash|loader|match|sized|status|text).h",
    "kernels/": "kernels/",
    "apps/bench/": "apps/(common|kernel|bench)/",
    "apps/(examples|common)/": None,
    "apps/.*/": "apps/(common|kernel)/",
    "apps/": "apps/common/",
}

# Within the libraries, only files whose path in lib/ starts with a value have its key.
CONFINED = {
    'include *[<"](device/)?(cuda|nvrtc)': "device/cuda",
    'include *[<"](transport/)?nccl': "transport/nccl",
    'include *[<"](io/)?hdf5': "io/hdf5/",
    'include *[<"](io/)?netcdf': "io/netcdf/",
    'include *[<"](io/)?png': "io/png/",
    "include *<nvtx|HAVE_(CUDA|NCCL|HDF5|PNG)": "core/ranges.c",
    # The others ask the tables what a back end can do. These choose one, or describe it.
    "[=!]= OVL_(DEVICE_[CG]PU|TRANSPORT_(NCCL|MPI))": (
        "domain/(budget|choices|context|place|report).c"
    ),
}


def includes(file):
    for name in re.findall(r'^ *# *include *["<]([^">]*)', TEXTS[file], re.MULTILINE):
        paths = (f"{top}/{name}" for top in (os.path.dirname(file), "lib", "kernels", "apps"))
        yield from [os.path.normpath(path) for path in paths if (SOURCE / path).is_file()][:1]


def may_include(file, header):
    allowed = next((value for key, value in ALLOWED.items() if re.match(key, file)), None)
    beside = os.path.dirname(header) == os.path.dirname(file)
    return beside or re.match("|".join(filter(None, ("lib/overlap(_io)?.h", allowed))), header)


def test_includes_point_one_way():
    pairs = [(file, header) for file in TEXTS for header in includes(file)]
    assert pairs
    assert not [pair for pair in pairs if not may_include(*pair)]


@pytest.mark.parametrize("pattern", CONFINED)
def test_only_the_back_ends_know_their_vendors(pattern):
    files = [
        f for f, text in TEXTS.items() if not f.startswith("apps/") and re.search(pattern, text)
    ]
    assert files, "this rule is out of date"
    assert not [file for file in files if not re.match(f"lib/({CONFINED[pattern]})", file)]
