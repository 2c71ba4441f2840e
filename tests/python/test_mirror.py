"""The generator of the mirrors, and the package's mirror against the C compiler."""

import ctypes
import importlib
import os
import re
import shlex
import shutil
import subprocess
import typing

import pytest
from overlap import Transport, _abi, _errors
from python_support import SOURCE

UNBOUND = {
    "ovl_field_fill": "Field.fill calls its function with arrays, rather than for each cell",
    "ovl_field_fill_rows": "likewise; its threads would only queue for the interpreter",
    "ovl_field_swap": "Field.swap rebinds, which also keeps the arrays alive",
    "ovl_field_reduce": "reduce takes any Quantity, through ovl_reduce",
    "ovl_must": "a failure is an exception",
    "ovl_checkpoint_attribute": "Checkpoint.attributes is a dict",
    **{
        f"ovl_{kind}_name": "the package takes and gives these names themselves"
        for kind in ("device", "transport", "schedule", "type")
    },
}

HEADERS = "".join((SOURCE / "lib" / name).read_text() for name in ("overlap.h", "overlap_io.h"))


def test_the_type_of_a_transport_names_each_of_the_librarys():
    assert typing.get_args(Transport) == tuple(_abi.TRANSPORT_KIND)


def test_every_function_is_used_or_excused_and_every_name_exists():
    package = "".join(path.read_text() for path in (SOURCE / "lib/python/overlap").glob("*.py"))
    functions = [name for names in _abi._mirror["functions"].values() for name in names]
    assert len(functions) == HEADERS.count("\nOVL_API ")
    assert sorted(functions) == sorted([*set(re.findall(r"\.(ovl_\w+)", package)), *UNBOUND])
    assert all(hasattr(_abi, name) for name in re.findall(r"\b_abi\.(\w+)", package))


def test_every_failure_has_an_exception():
    assert tuple(_errors.ERRORS) == _abi.STATUS[1:]


def claims():
    yield from (f"{name} == {value}" for name, value in _abi._mirror["constants"].items())
    for name in _abi._mirror["structs"]:
        struct = getattr(_abi, name.removeprefix("ovl_"))
        yield f"sizeof({name}) == {ctypes.sizeof(struct)}"
        for member, kind in struct._fields_:
            value = f"(({name} *)0)->{member}"
            yield f"offsetof({name}, {member}) == {getattr(struct, member).offset}"
            yield f"sizeof({value}) == {ctypes.sizeof(kind)}"
            while issubclass(kind, ctypes.Array):
                value, kind = value + "[0]", kind._type_
            yield f"sizeof({value}) == {ctypes.sizeof(kind)}"
            yield f"_Generic({value}, double: 1, default: 0) == {kind is ctypes.c_double:d}"


def test_structs_and_enums_are_as_in_c(tmp_path):
    compiler = shlex.split(os.environ.get("BUILD_CC", "mpicc"))
    if not shutil.which(compiler[0]):
        pytest.skip("this needs the build's compiler")
    assert len(_abi._mirror["structs"]) == HEADERS.count("typedef struct {")
    lines = [f'_Static_assert({claim}, "{claim}");\n' for claim in claims()]
    source = tmp_path / "claims.c"
    source.write_text('#include "overlap_io.h"\n' + "".join(lines))
    include = os.environ.get("MPI_INCLUDEDIR") or "."
    command = [*compiler, f"-I{SOURCE}/lib", f"-I{include}", "-fsyntax-only", source]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "text",
    [
        "typedef union { int a; } ovl_odd;",
        "typedef struct { int odd : 3; } ovl_bits;",
        "typedef struct { long odd; } ovl_long;",
        "typedef int ovl_odd;",
        "enum { OVL_ODD = sizeof(int) };",
        "static inline int ovl_odd(void) { return 1; }",
        "OVL_API void ovl_odd(int);",
        "#if OVL_ODD\n#endif",
    ],
)
def test_a_declaration_that_cannot_be_mirrored_is_named(text, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(SOURCE / "lib/mirror")
    (tmp_path / "odd.h").write_text(text)
    with pytest.raises(ValueError, match=r"(?i)cannot follow `[^`]*odd"):
        importlib.import_module("c_header").Interface(tmp_path / "odd.h")
