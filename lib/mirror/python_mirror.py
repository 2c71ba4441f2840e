"""The interface as JSON in a C string, from which lib/python/overlap/_abi.py makes ctypes' types.

A type is null, a name, ["pointer", type], ["array", type, length] or ["function", result, ...].
A package also reads the mirrors of later libraries, so this format may only gain keys.
"""

from __future__ import annotations

import json
import textwrap

from c_header import SCALARS, Function, Interface, Variable


def _signature(function: Function) -> list[object]:
    return [_type(one) for one in (function.result, *function.parameters)]


def _type(variable: Variable) -> object:
    stars = variable.stars
    made: object
    if variable.callback:
        made = ["function", *_signature(variable.callback)]
    elif stars and (variable.kind == "handle" or variable.type in ("void", "char")):
        made, stars = "c_char_p" if variable.type == "char" else "c_void_p", stars - 1
    elif variable.kind == "scalar":
        made = SCALARS[variable.type][0] or None
    else:
        made = "c_int" if variable.kind == "enum" else variable.type
    for _ in range(stars):
        made = ["pointer", made]
    for length in reversed(variable.lengths):
        made = ["array", made, length]
    return made


def source(interface: Interface) -> str:
    mirror = {
        "constants": interface.constants,
        "enums": {  # that count from 0
            name: names
            for name, names in interface.enums.items()
            if all(interface.constants[one] == index for index, one in enumerate(names))
        },
        "structs": {
            name: {member.name: _type(member) for member in members}
            for name, members in interface.structs.items()
        },
        "callbacks": {name: _signature(one) for name, one in interface.callbacks.items()},
        "functions": {
            header: {function.name: _signature(function) for function in functions}
            for header, functions in interface.functions.items()
        },
    }
    pieces = textwrap.wrap(json.dumps(mirror), break_long_words=False)
    lines = "\n".join(f"        {json.dumps(line)}" for line in pieces)
    head = '#include "python/support.h"\n\nconst char *ovl_python_mirror(void) {\n'
    return f"{head}    return\n{lines};\n}}\n"
