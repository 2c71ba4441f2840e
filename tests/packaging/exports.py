"""The libraries' binary interface."""

import re
import sys

import pytest
from programs import BUILD, SOURCE, call, need, output

HEADERS = {"liboverlap": ("overlap.h", "python/support.h"), "liboverlap-io": ("overlap_io.h",)}


@pytest.mark.parametrize("name", HEADERS)
def test_a_library_keeps_its_name_exports_its_headers_and_needs_no_vendors_library(name):
    library = BUILD / f"lib/.libs/{name}.so"
    need(library.exists(), "shared libraries")
    text = "".join((SOURCE / "lib" / header).read_text() for header in HEADERS[name])
    declared = re.findall(r"^OVL_API.*[ *](ovl_\w*)\(", text, re.MULTILINE)
    exported = re.findall(r" ([^_.\s]\S+)$", output("nm", "-D", "--defined-only", library), re.M)
    assert declared
    assert sorted(exported) == sorted(declared)
    dynamic = output("readelf", "-d", library)
    assert re.search(rf"SONAME.*\[{name}\.so\.0\]", dynamic), "older programs would not find it"
    assert not re.search("NEEDED.*lib(cuda|nvrtc|nccl)", dynamic)


def test_the_headers_keep_the_recorded_interface():
    records = SOURCE / "packaging/abi"
    done = call(sys.executable, records / "abi.py", "check", SOURCE / "lib", records)
    if done.returncode == 77:
        pytest.skip(done.stdout)
    assert done.returncode == 0, done.stdout + done.stderr
