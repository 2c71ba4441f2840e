"""The Fortran module keeps up with the C headers."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from programs import need

SOURCE = Path(os.environ["SOURCE"])
CC, FC = (shlex.split(os.environ[name]) for name in ("BUILD_CC", "BUILD_FC"))

sys.path.insert(0, str(SOURCE / "lib/mirror"))
from c_header import Interface  # noqa: E402
from fortran_mirror import is_public, struct_name  # noqa: E402

need(FC and shutil.which(FC[0]), "the Fortran module, and its compiler")
C = Interface(SOURCE / "lib/overlap.h", SOURCE / "lib/overlap_io.h")


def read(*patterns):
    """Generated sources are in the build folder, unless they came with a tarball."""
    paths = {p for folder in (SOURCE, Path.cwd()) for one in patterns for p in folder.glob(one)}
    return "".join(path.read_text() for path in paths)


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def printing_program():
    """It prints C's assertions of what Fortran has."""
    head = ["use overlap_mirror", "implicit none"]
    lines = [f"call say('{name}', int({name}, c_size_t))" for name in C.constants]
    for number, (struct, members) in enumerate(C.structs.items()):
        v = f"v{number}"
        head.append(f"type({struct_name(C, struct)}), target :: {v}")
        lines.append(f"call say('sizeof({struct})', c_sizeof({v}))")
        for name in (member.name for member in members):
            offset = f"transfer(c_loc({v}%{name}), 0_c_size_t) - transfer(c_loc({v}), 0_c_size_t)"
            lines.append(f"call say('offsetof({struct}, {name})', &\n{offset})")
            lines.append(f"call say('sizeof(({struct}){{0}}.{name})', &\nc_sizeof({v}%{name}))")
    say = """subroutine say(what, value)
        character(*) what
        integer(c_size_t) value
        print '(3a, i0, 3a)', '_Static_assert(', what, ' == ', value, ', "', what, '");'
        end"""
    return "\n".join([*head, *lines, "contains", say, "end\n"])


class Mirror(unittest.TestCase):
    def test_every_function_has_a_procedure_and_a_test(self):
        functions = set(re.findall(r"^OVL_API [^(]*?(\w+)\(", read("lib/overlap*.h"), re.MULTILINE))
        for names in (
            re.findall(r"ovl_\w+", read("lib/fortran/overlap.f90")),
            output("nm", "-u", "lib/liboverlap-fortran.a").split(),
            re.findall(r"(ovl_\w+)\(", read("tests/fortran/*.f90")),
        ):
            self.assertEqual(functions - set(names), set())

    def test_every_member_of_a_converted_struct_is_used(self):
        used = set(re.findall(r"%(\w+)", read("lib/fortran/*.f90")))
        for struct, members in C.structs.items():
            if not is_public(C, struct):
                self.assertEqual({member.name for member in members} - used, set(), struct)

    def test_structs_and_enums_are_as_in_c(self):
        with tempfile.TemporaryDirectory() as folder:
            source, program, claims = (Path(folder, name) for name in ("a.f90", "a", "claims.c"))
            source.write_text(printing_program())
            output(*FC, "-Ilib/fortran", "-O0", source, "-o", program)
            claims.write_text('#include "overlap_io.h"\n' + output(program))
            self.assertIn("offsetof(ovl_box, hi) == 24", claims.read_text())
            includes = (f"-I{SOURCE}/lib", f"-I{os.environ['MPI_INCLUDEDIR']}")
            output(*CC, *includes, "-fsyntax-only", claims)
