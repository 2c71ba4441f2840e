"""Includes and calls point one way, and only the back ends know their vendors.
docs/architecture.md has the folders' jobs."""

import os
import re
import subprocess

import pytest
from programs import BUILD, SOURCE

TEXTS = {
    str(path.relative_to(SOURCE)): path.read_text()
    for top in ("lib", "kernels", "apps")
    for path in (SOURCE / top).rglob("*")
    if path.suffix in (".c", ".h", ".cu", ".cuh")
}

# What a file may include of the tree, beside the public headers and its own folder. The first
# pattern that matches the start of its path counts.
ALLOWED = {
    "lib/(comm|grid)/": "lib/core/",
    "lib/rule/": "lib/(core|grid)/|kernels/(common/pass|embedded).h",
    "lib/device/": "kernels/(builtin/|embedded.h)|lib/(core|comm|grid)/",
    "lib/codegen/": "lib/(core|comm|rule|codegen)/|lib/device/(device|cuda_module).h|"
    "kernels/(emb|cpu/sleef_names.h)",
    "lib/transport/": "lib/(core|comm)/|lib/device/device.h",
    "lib/(field|observe)/": "lib/(core|comm|grid|field|observe)/|"
    "lib/(device/device|codegen/codegen|transport/transport).h",
    "lib/(halo|reduce)/": "lib/(core|comm|grid|field)/",
    "lib/stencil/": "lib/(core|comm|grid|field|halo|reduce)/|lib/codegen/(codegen|cache).h",
    "lib/io/": "lib/io/|lib/grid/box.h|lib/comm/(group|match).h|"
    "lib/core/(arithmetic|file|hash|loader|sized|status|text|types).h",
    "lib/python/": "lib/rule/(lexemes|spec).h",
    "kernels/builtin/": "lib/core/hash.h",
    "kernels/": "kernels/",
    "apps/bench/": "apps/(common|kernel|bench)/",
    "apps/(examples|common)/": None,
    "apps/.*/": "apps/(common|kernel)/",
    "apps/": "apps/common/",
}

# Within the libraries, only files whose path in lib/ starts with a value have its key.
CONFINED = {
    'include *[<"](device/)?cuda(?!_module|/)': "device/cuda|codegen/cuda/compiler.c",
    'include *[<"](codegen/cuda/|nvrtc)': "codegen/cuda/",
    'include *[<"](transport/)?nccl': "transport/nccl",
    'include *[<"](io/)?hdf5': "io/hdf5/",
    'include *[<"](io/)?netcdf': "io/netcdf/",
    'include *[<"](io/)?png': "io/png/",
    "include *<nvtx|HAVE_(CUDA|NCCL|HDF5|PNG)": "core/ranges.c",
    # The others ask the tables what a back end can do. These choose one, or describe it.
    "[=!]= OVL_(DEVICE_[CG]PU|TRANSPORT_(NCCL|MPI))": (
        "field/(budget|choices|context|place).c|observe/report.c"
    ),
}


def includes(file):
    for name in re.findall(r'^ *# *include *["<]([^">]*)', TEXTS[file], re.MULTILINE):
        paths = (f"{top}/{name}" for top in (os.path.dirname(file), ".", "lib", "apps"))
        yield from [os.path.normpath(path) for path in paths if (SOURCE / path).is_file()][:1]


def may_include(file, header):
    allowed = next((value for key, value in ALLOWED.items() if re.match(key, file)), None)
    beside = os.path.dirname(header) == os.path.dirname(file)
    return beside or re.match("|".join(filter(None, ("lib/overlap(_io)?.h", allowed))), header)


def test_includes_point_one_way():
    pairs = [(file, header) for file in TEXTS for header in includes(file)]
    assert pairs
    assert not [pair for pair in pairs if not may_include(*pair)]


def test_calls_point_down_even_through_the_public_header():
    order = "core comm grid rule device codegen transport field|observe halo reduce stencil"
    layers = order.split()
    defined, used = {}, []
    for level, folders in enumerate(layers):
        sources = [file for file in TEXTS if re.match(rf"lib/({folders})/.*\.c$", file)]
        objects = [BUILD / re.sub(r"(\w+)\.c$", r".libs/\1.o", file) for file in sources]
        listing = subprocess.check_output(
            ["nm", "-gP", *filter(os.path.exists, objects)], text=True
        )
        for name, kind in re.findall(r"^(ovl_\w+) (\w)", listing, re.MULTILINE):
            if kind == "U":
                used.append((name, level))
            else:
                defined[name] = level
    assert used
    assert not [(layers[level], name) for name, level in used if defined.get(name, 0) > level]


@pytest.mark.parametrize("pattern", CONFINED)
def test_only_the_back_ends_know_their_vendors(pattern):
    files = [
        f for f, text in TEXTS.items() if not f.startswith("apps/") and re.search(pattern, text)
    ]
    assert files, "this rule is out of date"
    assert not [file for file in files if not re.match(f"lib/({CONFINED[pattern]})", file)]
