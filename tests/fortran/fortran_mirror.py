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

SOURCE = Path(os.environ["SOURCE"])
CC, FC = (shlex.split(os.environ[name]) for name in ("BUILD_CC", "BUILD_FC"))

# Public C functions that have no procedure of the same name, each with its reason.
UNBOUND = {}
# Those that Fortran cannot call itself, and reaches through shim.c.
THROUGH_THE_SHIM = {
    "ovl_error_set": "it is variadic",
    "ovl_context_wait_mpi": "requests need MPI_Request_f2c",
}


def read(*patterns):
    paths = sorted(path for pattern in patterns for path in SOURCE.glob(pattern))
    return "".join(path.read_text() for path in paths)


def without_comments(text):
    return re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


HEADERS = without_comments(read("lib/overlap.h", "lib/overlap_io.h"))
DECLARATIONS = re.findall(r"^OVL_API ([^;(]*?)(ovl_\w+)\(([^()]*)\)", HEADERS, re.MULTILINE)
FUNCTIONS = {name for _, name, _ in DECLARATIONS}


def members(body):
    """The names in a struct's declarations."""
    body = re.sub(r"\(\*(\w+)\)\([^)]*\)", r"\1", body)
    return re.findall(r"(\w+)(?:\[[^]]*\])?\s*[,;]", body)


STRUCTS = {
    name: members(body) for body, name in re.findall(r"typedef struct \{([^}]*)\} (\w+);", HEADERS)
}
ENUMERATORS = [
    name
    for body in re.findall(r"\benum \{([^}]*)\}", HEADERS)
    for name in re.findall(r"(?:^|,)\s*(OVL_\w+)", body)
]


def passing(declaration):
    """How a parameter or a result is passed, from C's spelling or gfortran's."""
    if re.search(r"[*\[]|_fn ", declaration):
        return "address"
    words = set(declaration.split())
    kinds = {"void": "void", "double": "double", "long": "long", "int64_t": "long"}
    return next((kind for word, kind in kinds.items() if word in words), "int")


def signature(result, parameters):
    return [passing(part) for part in (result, *(parameters or "void").split(","))]


def c_layout():
    lines = [f'printf("{name} %d\\n", {name});' for name in ENUMERATORS]
    for struct, names in STRUCTS.items():
        lines.append(f'printf("{struct} %zu\\n", sizeof({struct}));')
        for name in names:
            place = f"offsetof({struct}, {name}), sizeof((({struct} *)0)->{name})"
            lines.append(f'printf("{struct}.{name} %zu %zu\\n", {place});')
    return ["#include <overlap_io.h>", "#include <stdio.h>", "int main(void) {", *lines, "}"]


def fortran_layout():
    mirrors = re.findall(r"type, bind\(c\) :: (\w+)", read("lib/fortran/structs.F90"))
    head = ["use overlap_structs", "implicit none"]
    lines = [f"call say('{name}', [int({name}, c_size_t)])" for name in ENUMERATORS]
    for number, (struct, names) in enumerate(STRUCTS.items()):
        v = f"v{number}"
        head.append(f"type({struct if struct in mirrors else 'c' + struct[3:]}), target :: {v}")
        lines.append(f"call say('{struct}', [c_sizeof({v})])")
        for name in names:
            offset = f"transfer(c_loc({v}%{name}), 0_c_size_t) - transfer(c_loc({v}), 0_c_size_t)"
            lines.append(f"call say('{struct}.{name}', &\n[{offset}, &\nc_sizeof({v}%{name})])")
    say = "subroutine say(name, numbers)\ncharacter(*) name\ninteger(c_size_t) numbers(:)"
    return [*head, *lines, "contains", say, "print '(a, *(1x, i0))', name, numbers", "end\nend"]


class Mirror(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def printed(self, compiler, name, lines):
        source, program = self.folder / name, self.folder / "program"
        source.write_text("\n".join(lines) + "\n")
        output(*compiler, "-O0", source, "-o", program)
        return output(program).splitlines()

    def test_every_function_is_bound_and_public_and_tested(self):
        self.assertEqual(len(FUNCTIONS), len(re.findall("^OVL_API", HEADERS, re.MULTILINE)))
        public = set(re.findall(r"ovl_\w+", read("lib/fortran/overlap.f90")))
        self.assertEqual(FUNCTIONS - public, set(UNBOUND))
        symbols = output("nm", "-u", "lib/liboverlap-fortran.a").split()
        self.assertEqual(FUNCTIONS - set(symbols), set(UNBOUND))
        called = set(re.findall(r"(ovl_\w+)\(", read("tests/fortran/*.f90")))
        self.assertEqual(FUNCTIONS - called, set(UNBOUND))

    def test_every_member_of_a_struct_is_used(self):
        layer = read("lib/fortran/*.f90")
        for struct in re.findall(r"type, bind\(c\) :: c(\w+)", read("lib/fortran/structs.F90")):
            unused = [
                name for name in STRUCTS["ovl" + struct] if not re.search(rf"%{name}\b", layer)
            ]
            self.assertEqual(unused, [], struct)

    def test_structs_and_enums_are_as_in_c(self):
        self.assertEqual(len(STRUCTS), HEADERS.count("struct {"))
        includes = (f"-I{SOURCE}/lib", f"-I{os.environ['MPI_INCLUDEDIR']}")
        wanted = self.printed([*CC, *includes], "layout.c", c_layout())
        got = self.printed([*FC, "-Ilib/fortran"], "layout.f90", fortran_layout())
        self.assertEqual(got, wanted)

    def test_arguments_are_passed_as_in_c(self):
        if "GNU Fortran" not in output(*FC, "--version"):
            self.skipTest("only gfortran prints its interfaces as C")
        flags = ("-fc-prototypes", "-fsyntax-only", "-Ilib/fortran", f"-J{self.folder}")
        prototypes = without_comments(output(*FC, *flags, SOURCE / "lib/fortran/calls.f90"))
        found = re.findall(r"^(.*?)(ovl_\w+) \((.*)\);", prototypes, re.MULTILINE)
        got = {name: signature(result, rest) for result, name, rest in found}
        for result, name, parameters in DECLARATIONS:
            if name not in UNBOUND and name not in THROUGH_THE_SHIM:
                self.assertEqual(got.get(name), signature(result, parameters), name)


if __name__ == "__main__":
    if not FC or not shutil.which(FC[0]):
        print("this test needs the Fortran module, and its compiler")
        sys.exit(77)
    unittest.main(verbosity=2)
