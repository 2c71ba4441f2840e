"""Reads the declarations of C headers: enums, structs, handles, callback types and functions."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

# The ctypes and Fortran types of each scalar. MPI's handles get their sizes when they are used.
SCALARS = {
    "void": ("", ""),
    "bool": ("c_bool", "logical(c_bool)"),
    "char": ("c_char", "character(kind=c_char)"),
    "int": ("c_int", "integer(c_int)"),
    "size_t": ("c_size_t", "integer(c_size_t)"),
    "float": ("c_float", "real(c_float)"),
    "double": ("c_double", "real(c_double)"),
    **{f"int{n}_t": (f"c_int{n}", f"integer(c_int{n}_t)") for n in (8, 16, 32, 64)},
    **{f"uint{n}_t": (f"c_uint{n}", f"integer(c_int{n}_t)") for n in (8, 16, 32, 64)},
    "MPI_Fint": ("c_int", "integer(c_int)"),
    "MPI_Comm": ("MPI_Comm", "integer(comm_kind)"),
    "MPI_Request": ("MPI_Request", ""),
}
Kind = Literal["scalar", "enum", "struct", "handle", "callback"]


@dataclasses.dataclass(frozen=True)
class Variable:
    """A member, a parameter or a result. `type` is without stars; an array parameter has one."""

    name: str
    type: str
    kind: Kind
    stars: int = 0
    const: bool = False
    lengths: tuple[int, ...] = ()
    callback: Function | None = None

    @property
    def is_text(self) -> bool:
        return (self.type, self.stars, self.const) == ("char", 1, True)

    @property
    def is_void(self) -> bool:
        return (self.type, self.stars) == ("void", 0)


@dataclasses.dataclass(frozen=True)
class Function:
    name: str
    result: Variable
    parameters: list[Variable]
    variadic: bool


def _without_directives(text: str) -> Iterator[str]:
    """The lines that a C compiler sees, given no conditions but for C++ and the include guard."""
    seen: list[bool] = []
    for line in text.replace("\\\n", " ").splitlines():
        directive = " ".join(line.replace("#", "# ", 1).split())
        if directive.startswith("# if"):
            if all(seen) and not re.fullmatch(r"# (ifdef __cplusplus|ifndef \w+_H)", directive):
                raise ValueError(f"cannot follow `{line}`: the interface may not be conditional")
            seen.append("__cplusplus" not in line)
        elif directive == "# else":
            seen[-1] = not seen[-1]
        elif directive == "# endif":
            seen.pop()
        elif all(seen) and not directive.startswith("#"):
            yield line


def _split(text: str, separator: str) -> list[str]:
    """Splits outside of all brackets."""
    parts, depth = [""], 0
    for letter in text:
        depth += (letter in "([{") - (letter in ")]}")
        if letter == separator and not depth:
            parts.append("")
        else:
            parts[-1] += letter
    return [" ".join(part.split()) for part in parts if part.strip()]


class Interface:
    """What the headers declare, in their order. `functions` goes by the header's file name."""

    def __init__(self, *headers: Path) -> None:
        self.constants: dict[str, int] = {}
        self.enums: dict[str, list[str]] = {}
        self.structs: dict[str, list[Variable]] = {}
        self.callbacks: dict[str, Function] = {}
        self.functions: dict[str, list[Function]] = {header.name: [] for header in headers}
        self._kinds: dict[str, Kind] = dict.fromkeys(SCALARS, "scalar")
        for header in headers:
            text = re.sub(r"/\*.*?\*/|//[^\n]*", " ", header.read_text("utf-8"), flags=re.DOTALL)
            for statement in _split("\n".join(_without_directives(text)), ";"):
                try:
                    self._declare(statement, header.name)
                except ValueError as error:
                    raise ValueError(f"{header}: cannot follow `{statement}`: {error}") from None

    def _declare(self, text: str, header: str) -> None:
        if found := re.fullmatch(r"(?:typedef )?enum \{(.*)\} ?(\w*)", text):
            names = self._enumerators(found[1])
            if found[2]:
                self.enums[found[2]], self._kinds[found[2]] = names, "enum"
        elif found := re.fullmatch(r"typedef struct \{(.*)\} (\w+)", text):
            members = [one for line in _split(found[1], ";") for one in self._variables(line)]
            self.structs[found[2]], self._kinds[found[2]] = members, "struct"
        elif found := re.fullmatch(r"typedef struct (\w+) \1", text):
            self._kinds[found[1]] = "handle"
        elif text.startswith("typedef "):
            named = self._variables(text.removeprefix("typedef "))[0]
            if not named.callback:
                raise ValueError("a typedef must be of an enum, a struct or a function pointer")
            self.callbacks[named.name], self._kinds[named.name] = named.callback, "callback"
        elif found := re.fullmatch(
            r"(?:OVL_API )?([\w *]+[ *])(\w+)\(([^{}]*?)\)(?: __attribute__ ?\(.*\))?", text
        ):
            self.functions[header].append(self._function(*found.groups()))
        else:
            raise ValueError("it is no enum, typedef or prototype")

    def _enumerators(self, body: str) -> list[str]:
        names, value = [], -1
        for enumerator in _split(body, ","):
            name, _, given = map(str.strip, enumerator.partition("="))
            value = self.constants[name] = self._evaluate(given) if given else value + 1
            names.append(name)
        return names

    def _evaluate(self, expression: str) -> int:
        numbers = re.sub(r"\w+", lambda word: str(self.constants.get(word[0], word[0])), expression)
        if not re.fullmatch(r"(\b(0|[1-9]\d*|0x[\da-fA-F]+)\b|[-+*|() ]|<<)+", numbers):
            raise ValueError(f"`{expression}` is not made of integers, enumerators and + - * | <<")
        return int(eval(numbers))

    def _function(self, result: str, name: str, listing: str) -> Function:
        given = [one for one in _split(listing, ",") if one not in ("void", "...")]
        parameters = [self._variables(re.sub(r"(\w+)\[[^]]*\]$", r"*\1", one))[0] for one in given]
        return Function(name, self._variables(result + "result")[0], parameters, "..." in listing)

    def _variables(self, text: str) -> list[Variable]:
        """Of a declaration such as `const char *a, *b[3]` or `int (*f)(void *user)`."""
        if found := re.fullmatch(r"([\w *]+[ *])\(\*(\w+)\)\((.*)\)", text):
            return [Variable(found[2], "", "callback", callback=self._function(*found.groups()))]
        found = re.fullmatch(r"(const )?(\w+) (.*)", text)
        if not found or found[2] not in self._kinds:
            raise ValueError(f"`{text}` needs a name, and a type of the headers or of SCALARS")
        const, base, variables = bool(found[1]), found[2], []
        for declarator in _split(found[3], ","):
            parts = re.fullmatch(r"((?:\*(?:const )?)*)(\w+)((?:\[[^]]+\])*)", declarator)
            if not parts:
                raise ValueError(f"`{declarator}` is no name, pointer or array of a known length")
            lengths = tuple(map(self._evaluate, re.findall(r"\[(.*?)\]", parts[3])))
            kind, stars, callback = self._kinds[base], parts[1].count("*"), self.callbacks.get(base)
            if not stars and (kind == "handle" or base == "MPI_Request"):
                raise ValueError(f"`{declarator}` must be a pointer")
            variables.append(Variable(parts[2], base, kind, stars, const, lengths, callback))
        return variables
