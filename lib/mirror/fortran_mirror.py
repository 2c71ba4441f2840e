"""The interface as a Fortran module: constants, bind(c) types, and c_NAME for each ovl_NAME."""

from __future__ import annotations

from collections.abc import Iterator

from c_header import SCALARS, Function, Interface, Variable

# Fortran 2008 cannot pass null for a reference, so these parameters are addresses.
MAY_BE_NULL = {("ovl_context_watch", "what"), ("ovl_stencil_run", "report")}
ZEROS = {
    "logical(c_bool)": ".false.",
    "character(kind=c_char)": "c_null_char",
    "type(c_ptr)": "c_null_ptr",
    "type(c_funptr)": "c_null_funptr",
}


def c_name(name: str) -> str:
    return "c_" + name.removeprefix("ovl_")


def is_sized(interface: Interface, struct: str) -> bool:
    return interface.structs[struct][0].name == "size"


def is_public(interface: Interface, struct: str) -> bool:
    """Whether users get the struct as it is. Configs become keywords, and boxes count from 1."""
    return not struct.endswith(("_config", "ovl_box")) and not any(
        member.stars
        or member.callback
        or member.type.startswith("MPI_")
        or (member.kind == "struct" and not is_public(interface, member.type))
        for member in interface.structs[struct]
    )


def struct_name(interface: Interface, struct: str) -> str:
    return struct if is_public(interface, struct) else c_name(struct)


def c_type(interface: Interface, variable: Variable) -> str:
    if variable.stars or variable.callback:
        return "type(c_ptr)" if variable.stars else "type(c_funptr)"
    if variable.kind == "struct":
        return f"type({struct_name(interface, variable.type)})"
    return SCALARS["int" if variable.kind == "enum" else variable.type][1]


def with_shape(member: Variable) -> str:
    shape = ", ".join(map(str, reversed(member.lengths)))
    return f"{member.name}({shape})" if shape else member.name


def _struct(interface: Interface, name: str) -> Iterator[str]:
    yield f"type, bind(c) :: {struct_name(interface, name)}"
    for member in interface.structs[name]:
        kind, nested = c_type(interface, member), member.kind == "struct" and not member.stars
        yield f"    {kind} :: {with_shape(member)}" + ("" if nested else f" = {ZEROS.get(kind, 0)}")
    yield "end type"


def _parameter(interface: Interface, function: Function, one: Variable) -> str:
    """Texts, sized structs and new handles go by reference. Any other pointer is a c_ptr."""
    if (function.name, one.name) not in MAY_BE_NULL:
        if one.is_text:
            return f"character(kind=c_char), intent(in) :: {one.name}(*)"
        if (one.kind, one.stars) == ("struct", 1) and is_sized(interface, one.type):
            intent = "in" if one.const else "inout"
            return f"type({struct_name(interface, one.type)}), intent({intent}) :: {one.name}"
        if (one.kind, one.stars) == ("handle", 2):
            return f"type(c_ptr), intent(out) :: {one.name}"
    return f"{c_type(interface, one)}, value :: {one.name}"


def _prototype(interface: Interface, function: Function) -> Iterator[str]:
    kind = "subroutine" if function.result.is_void else "function"
    names = ", ".join(one.name for one in function.parameters)
    head = f"{c_type(interface, function.result)} {kind} {c_name(function.name)}({names})"
    yield f"{head.strip()} bind(c, name='{function.name}')"
    yield "    import"
    yield from (f"    {_parameter(interface, function, one)}" for one in function.parameters)
    yield f"end {kind}"


def module(interface: Interface) -> Iterator[str]:
    yield "module overlap_mirror"
    yield "use, intrinsic :: iso_c_binding"
    yield "implicit none"
    yield "integer, parameter :: comm_kind = merge(c_int, c_intptr_t, OVL_COMM_BYTES == 4)"
    for name, value in interface.constants.items():
        yield f"integer(c_int), parameter :: {name} = {value}"
    for name in interface.structs:
        yield from _struct(interface, name)
    yield "interface"
    for functions in interface.functions.values():
        for function in functions:
            if not function.variadic:
                yield from _prototype(interface, function)
    yield "end interface"
    yield "end module"
