"""Compares the package with the headers: by their text, and by what a C compiler makes of them."""

import ctypes
import os
import re
import shlex
import shutil
import subprocess

import pytest
from overlap import _abi, _errors, _library, _mpi
from python_support import SOURCE

UNBOUND = {
    "ovl_field_fill": "Field.fill calls its function with arrays, rather than for each cell",
    "ovl_field_fill_rows": "likewise; its threads would only queue for the interpreter",
    "ovl_field_swap": "Field.swap rebinds, which also keeps the arrays alive",
    "ovl_field_reduce": "reduce takes any Quantity",
    "ovl_field_describe_wall": "only checkpoints need it",
    "ovl_must": "a failure is an exception",
    "ovl_checkpoint_attribute": "Checkpoint.attributes is a dict",
    **{
        f"ovl_{kind}_name": "the package takes and gives these names themselves"
        for kind in ("device", "transport", "schedule", "type")
    },
}

HEADERS = "".join((SOURCE / "lib" / name).read_text() for name in ("overlap.h", "overlap_io.h"))
HEADERS = re.sub(r"/\*.*?\*/", "", HEADERS, flags=re.DOTALL)
FUNCTIONS = re.findall(r"^OVL_API [^(]*?(ovl_\w+)\(", HEADERS, re.MULTILINE)
STRUCTS = re.findall(r"typedef struct \{([^}]*)\} ovl_(\w+);", HEADERS)
ENUMS = re.findall(r"typedef enum \{([^}]*)\} ovl_(\w+);", HEADERS)
PROTOTYPES = {**_abi.CORE_FUNCTIONS, **_abi.IO_FUNCTIONS}


def test_every_function_is_bound_and_used_or_excused():
    assert len(FUNCTIONS) == HEADERS.count("\nOVL_API ")
    assert sorted(FUNCTIONS) == sorted([*PROTOTYPES, *UNBOUND])
    files = (path for path in (SOURCE / "lib/python/overlap").glob("*.py") if path.stem != "_abi")
    used = {name for path in files for name in re.findall(r"\.(ovl_\w+)", path.read_text())}
    assert used == set(PROTOTYPES)


@pytest.mark.parametrize(("body", "name"), ENUMS, ids=[name for _, name in ENUMS])
def test_enums_have_the_same_names_in_order(body, name):
    assert "=" not in body
    words = [word.lower().replace("_", "-") for word in re.findall(r"OVL_(\w+)", body)]
    prefix = re.compile("^(err|device|transport|schedule|switch|wall|omit)-")
    assert tuple(prefix.sub("", word) for word in words) == getattr(_abi, name.upper())


def test_every_failure_has_an_exception():
    assert tuple(_errors.ERRORS) == _abi.STATUS[1:]


def members_of(body):
    body = re.sub(r"\(\*(\w+)\)\([^)]*\)|\[[^]]*\]", r"\1", body)
    return re.findall(r"(\w+)\s*[,;]", body)


def kind_of(mirror):
    """Size, and whether it is floating, of a scalar or an array's element."""
    while issubclass(mirror, ctypes.Array):
        mirror = mirror._type_
    return ctypes.sizeof(mirror), mirror is ctypes.c_double


def claims():
    for body, name in STRUCTS:
        mirror = getattr(_abi, name)
        assert members_of(body) == [member for member, _ in mirror._fields_]
        yield f"sizeof(ovl_{name}) == {ctypes.sizeof(mirror)}"
        for member, kind in mirror._fields_:
            value = f"((ovl_{name} *)0)->{member}"
            yield f"offsetof(ovl_{name}, {member}) == {getattr(mirror, member).offset}"
            yield f"sizeof({value}) == {ctypes.sizeof(kind)}"
            value += "[0]" * issubclass(kind, ctypes.Array)
            size, floating = kind_of(kind)
            yield f"sizeof({value}) == {size}"
            yield f"_Generic({value}, double: 1, default: 0) == {floating:d}"
    yield f"OVL_OVERWRITE == {_abi.OVERWRITE}"
    for bit, name in enumerate(_abi.KEEP):
        yield f"OVL_KEEP_{name.upper()} == {2 << bit}"
    yield f"OVL_AXES == {_abi.AXES}"
    for axis, letter in enumerate("XYZ"):
        yield f"OVL_{letter}_FACE == {_abi.face_bit(axis)}"
        yield f"OVL_{letter}_LO == {_abi.side_bit(axis, False)}"
        yield f"OVL_{letter}_HI == {_abi.side_bit(axis, True)}"
    yield f"MPI_THREAD_MULTIPLE == {_mpi.THREAD_MULTIPLE} && MPI_CONGRUENT == {_mpi.CONGRUENT}"
    yield f"sizeof(MPI_Request) == {ctypes.sizeof(_library.MPI_Handle)}"


def test_structs_have_the_same_layout(tmp_path):
    compiler = shlex.split(os.environ.get("BUILD_CC", "mpicc"))
    if not shutil.which(compiler[0]):
        pytest.skip("this needs the build's compiler")
    assert len(STRUCTS) == HEADERS.count("typedef struct {")
    lines = [f'_Static_assert({claim}, "{claim}");\n' for claim in claims()]
    source = tmp_path / "claims.c"
    source.write_text('#include "overlap_io.h"\n' + "".join(lines))
    include = os.environ.get("MPI_INCLUDEDIR") or "."
    command = [*compiler, f"-I{SOURCE}/lib", f"-I{include}", "-fsyntax-only", source]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def class_of(declaration):
    if re.search(r"[*\[]|_fn\b", declaration):
        return "pointer"
    word = declaration.split()[0]
    return {"void": None, "double": ctypes.c_double, "int64_t": ctypes.c_int64}.get(
        word, ctypes.c_int
    )


def test_prototypes_have_the_same_scalars_and_pointers():
    scalars = (None, ctypes.c_int, ctypes.c_int64, ctypes.c_double)
    for name, mirror in PROTOTYPES.items():
        result, listing = re.search(rf"OVL_API ([^(]*?){name}\(([^)]*)\)", HEADERS).groups()
        arguments = [one for one in listing.split(",") if one.strip() not in ("void", "...")]
        expected = [class_of(one) for one in (result, *arguments)]
        assert [kind if kind in scalars else "pointer" for kind in mirror] == expected, name
