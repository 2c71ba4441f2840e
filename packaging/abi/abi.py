"""Records the binary interface of the public headers with abidw, or checks it with abidiff.

abidw reads a stand-in for each library, which is compiled from its header alone. So the record has
no private types, and depends neither on the build's options nor on its MPI.
tests/packaging/exports.py ties the real libraries to the headers.
"""

from __future__ import annotations

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

HEADERS = {"liboverlap": "overlap.h", "liboverlap-io": "overlap_io.h"}
SKIPPED = 77

# A handle is an int in MPICH and a pointer in Open MPI. These match no other type, so a member or
# parameter that keeps its type here keeps it under every MPI.
MPI_HEADER = """
typedef struct mpi_comm *MPI_Comm;
typedef struct mpi_request *MPI_Request;
"""

ABIDW = """abidw --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed
    --no-parameter-names --no-write-default-sizes --drop-undefined-syms --type-id-style hash"""


def has_tools() -> bool:
    missing = [tool for tool in ("gcc", "abidw", "abidiff") if not shutil.which(tool)]
    if missing:
        print(f"skipped: this needs gcc and abigail-tools, and {missing[0]} is missing")
    return not missing


def stand_in(header: Path) -> str:
    """C that defines each function, and a variable of each enum: abidw sees only what is used."""
    text = re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.DOTALL)
    lines = [f'#include "{header.name}"']
    for declaration in re.findall(r"^OVL_API\s([^;]*);", text, re.MULTILINE):
        lines.append(declaration.split("__attribute__")[0] + " { __builtin_trap(); }")
    for body, name in re.findall(r"\benum\s*\{([^}]*)\}\s*(\w*);", text):
        if name:
            lines.append(f"{name} a_{name};")
            continue
        # One enum for each, since libabigail confuses enumerators that have equal values.
        for constant in re.findall(r"(?:^|,)\s*(\w+)", body):
            lines.append(f"enum e_{constant} {{ v_{constant} = {constant} }} a_{constant};")
    return "\n".join(lines) + "\n"


def describe(header: Path, scratch: Path) -> str:
    (scratch / "mpi.h").write_text(MPI_HEADER)
    (scratch / "interface.c").write_text(stand_in(header))
    flags = ["-std=c11", "-g", "-fPIC", "-shared", "-nostdlib", "-I.", f"-I{header.parent}"]
    subprocess.run(["gcc", *flags, "interface.c", "-o", "interface.so"], cwd=scratch, check=True)
    return subprocess.check_output([*ABIDW.split(), "interface.so"], cwd=scratch, text=True)


def member_names(struct: ElementTree.Element) -> list[str]:
    return [member.attrib["name"] for member in struct.iterfind("data-member/var-decl")]


def drop_additions(now: ElementTree.Element, record: ElementTree.Element) -> None:
    """Removes new enumerators, and the members that follow a sized struct's recorded ones.

    A suppression for members at the end would hide every other change to that struct too.
    """
    known = {enumerator.get("name") for enumerator in record.iter("enumerator")}
    for enum in now.iter("enum-decl"):
        for enumerator in enum.findall("enumerator"):
            if enumerator.get("name") not in known:
                enum.remove(enumerator)

    recorded = {struct.get("name"): struct for struct in record.iter("class-decl")}
    for struct in now.iter("class-decl"):
        old = recorded.get(struct.get("name"))
        names = [] if old is None else member_names(old)
        if old is None or names[:1] != ["size"] or member_names(struct)[: len(names)] != names:
            continue
        for member in struct.findall("data-member")[len(names) :]:
            struct.remove(member)
            struct.set("size-in-bits", old.attrib["size-in-bits"])


def is_foreign(description: str, record: Path) -> bool:
    ours = ElementTree.fromstring(description).get("architecture")
    theirs = ElementTree.parse(record).getroot().get("architecture")
    if ours != theirs:
        print(f"skipped: {record.name} is for {theirs}, not {ours}")
    return ours != theirs


def write_record(header: Path, record: Path, scratch: Path) -> int:
    description = describe(header, scratch)
    if record.exists() and is_foreign(description, record):
        return SKIPPED
    record.write_text(description)
    return 0


def check(header: Path, record: Path, scratch: Path) -> int:
    description = describe(header, scratch)
    if is_foreign(description, record):
        return SKIPPED
    now, old = ElementTree.fromstring(description), ElementTree.parse(record).getroot()
    drop_additions(now, old)
    kept = scratch / "kept.abi"
    kept.write_text(ElementTree.tostring(now, encoding="unicode"))
    # What abidiff calls harmless, such as a renamed member, breaks programs' sources.
    options = ["--no-default-suppression", "--harmless", "--no-added-syms"]
    if subprocess.run(["abidiff", *options, record, kept], check=False).returncode:
        print(f"{header.name} breaks the interface in {record.name}")
        return 1
    same = description == record.read_text()
    advice = "" if same else "; `make abi-record` would protect what was added"
    print(f"{header.name} keeps the interface in {record.name}{advice}")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("record", "check"))
    parser.add_argument("headers", type=Path, help="the folder of the public headers")
    parser.add_argument("records", type=Path, help="the folder of the .abi files")
    options = parser.parse_args()
    if not has_tools():
        return SKIPPED
    action = write_record if options.action == "record" else check
    headers, records = options.headers.resolve(), options.records
    with tempfile.TemporaryDirectory() as scratch:
        statuses = [
            action(headers / header, records / f"{library}.abi", Path(scratch))
            for library, header in HEADERS.items()
        ]
    return 1 if 1 in statuses else max(statuses)


if __name__ == "__main__":
    sys.exit(main())
