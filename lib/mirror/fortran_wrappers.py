"""The public Fortran procedures and info types that follow from their C declarations alone.

Any other, and any that lib/fortran defines by hand, is left out.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from c_header import Function, Interface, Variable
from fortran_mirror import c_name, c_type, is_public, is_sized, struct_name, with_shape

COUNTS_FROM_ONE = re.compile(r"(\w+_)?(index|axis|component|stage)")
STAYS_64_BITS = re.compile(r"(\w+_)?(step|stride|checksum|fingerprint)")


class NotPlainError(Exception):
    """The declaration does not say how Fortran should have it."""


class Value(NamedTuple):
    """A type as users see it, and formats that convert it to C's and back."""

    type: str
    to_c: str = "{}"
    from_c: str = "{}"


def _value(interface: Interface, one: Variable) -> Value:
    kind = c_type(interface, one)
    if one.is_text and not one.lengths:
        return Value("character(:), allocatable", "c_text({})", "text_at({})")
    if one.stars or one.callback or one.type == "char":
        raise NotPlainError
    if one.type == "MPI_Comm":
        return Value("type(MPI_Comm)", "", "MPI_Comm(c_fortran_comm_from_c({}))")
    if one.type == "ovl_box":
        return Value("type(ovl_box)", "box_to_c({})", "box_from_c({})")
    if one.kind == "struct" and not is_public(interface, one.type):
        raise NotPlainError
    if one.type == "bool":
        return Value("logical", "logical({}, c_bool)")
    if kind.startswith("integer") and not ("64" in kind and STAYS_64_BITS.fullmatch(one.name)):
        shift = int(bool(COUNTS_FROM_ONE.fullmatch(one.name)))
        return Value("integer", f"int({{}} - {shift}, {kind[8:-1]})", f"int({{}} + {shift})")
    return Value(kind)


def _info_type(interface: Interface, struct: str) -> Iterator[str]:
    """Members of one type stand together."""
    members: dict[str, list[str]] = {}
    for member in interface.structs[struct][1:]:
        members.setdefault(_value(interface, member).type, []).append(with_shape(member))
    yield f"type :: {struct}"
    yield from (f"    {kind} :: {', '.join(names)}" for kind, names in members.items())
    yield "end type"


class Wrapper:
    """The parts of a procedure. `types` has the info types that it needs."""

    def __init__(self, interface: Interface, function: Function, by_hand: set[str]) -> None:
        self.interface, self.function, self.by_hand = interface, function, by_hand
        self.types: dict[str, list[str]] = {}
        self.declarations: list[str] = []
        self.before: list[str] = []
        self.after: list[str] = []
        result = function.result
        if function.variadic or not (result.is_void or result.is_text or self._can_fail()):
            raise NotPlainError
        arguments = ", ".join(map(self._argument, function.parameters))
        self.call = f"{c_name(function.name)}({arguments})"

    def _can_fail(self) -> bool:
        return self.function.result.type == "ovl_status"

    def _argument(self, one: Variable) -> str:
        """Declares a dummy argument, and returns what C gets for it."""
        if (one.kind, one.stars) == ("handle", 1):
            if one.type not in self.by_hand:
                raise NotPlainError
            ends = self.function.name in (f"{one.type}_destroy", f"{one.type}_close")
            self.after += [f"{one.name} = {one.type}()"] if ends else []
            kind, passed = f"type({one.type}), intent({'inout' if ends else 'in'})", "{}%handle"
        elif (one.type, one.stars, one.name) == ("void", 1, "stream"):
            kind, passed = "type(c_ptr), intent(in), optional", "or_null({})"
        elif (one.kind, one.stars, one.const) == ("struct", 1, False):
            kind, passed = f"type({one.type}), intent(out)", self._info(one)
        elif one.type == "ovl_status" and not one.stars:  # it may be the same variable as `stat`
            kind, passed = "integer, value", "{}"
        else:
            kind, passed, _ = _value(self.interface, one)
            kind = f"{'character(*)' if one.is_text else kind}, intent(in)"
        if not passed:
            raise NotPlainError
        self.declarations.append(f"{kind} :: {one.name}")
        return passed.format(one.name)

    def _info(self, one: Variable) -> str:
        if one.type in self.by_hand or not is_sized(self.interface, one.type):
            raise NotPlainError
        filled = one.name
        if not is_public(self.interface, one.type):
            filled = f"{one.name}_in_c"
            self.types[one.type] = list(_info_type(self.interface, one.type))
            self.declarations.append(f"type({struct_name(self.interface, one.type)}) :: {filled}")
            for member in self.interface.structs[one.type][1:]:
                converted = _value(self.interface, member).from_c.format(f"{filled}%{member.name}")
                self.after.append(f"{one.name}%{member.name} = {converted}")
        self.before.append(f"{filled}%size = c_sizeof({filled})")
        return filled

    def lines(self) -> Iterator[str]:
        name, names = self.function.name, [one.name for one in self.function.parameters]
        kind, own, call = "subroutine", [], f"call {self.call}"
        if self._can_fail():
            names += ["stat", "errmsg"]
            own += ["integer, intent(out), optional :: stat"]
            own += ["character(*), intent(inout), optional :: errmsg"]
            call = f"call finish('{name}', {self.call}, stat, errmsg)"
        elif self.function.result.is_text:
            kind, own = "function", [f"character(:), allocatable :: {name}"]
            call = f"{name} = text_at({self.call})"
        yield f"{kind} {name}({', '.join(names)})"
        body = (*self.declarations, *own, *self.before, call, *self.after)
        yield from (f"    {line}" for line in body)
        yield f"end {kind}"


def module(interface: Interface, header: str, name: str, by_hand: set[str]) -> Iterator[str]:
    types: dict[str, list[str]] = {}
    procedures: list[str] = []
    for function in interface.functions[header]:
        try:
            wrapper = Wrapper(interface, function, by_hand)
        except NotPlainError:
            continue
        if function.name not in by_hand:
            types.update(wrapper.types)
            procedures += wrapper.lines()
    yield f"module overlap_{name}"
    yield "use mpi_f08, only: MPI_Comm"
    yield "use overlap_objects"
    yield "implicit none"
    yield "private :: MPI_Comm"
    yield from (line for lines in types.values() for line in lines)
    yield from ("contains", *procedures, "end module")
