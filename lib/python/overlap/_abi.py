"""The declarations of overlap.h and overlap_io.h, from the mirror that the library holds.

They are this module's attributes, without their prefix: the struct `grid_info`, the callback type
`value_fn`, the constant `AXES`, and for an enum such as `SCHEDULE` its words in order.
"""

from __future__ import annotations

import ctypes
import functools
import json
from collections.abc import Callable
from typing import Any

from ._library import core, declare, load_io, mpi_handle

Enum = tuple[str, ...]

_mirror = json.loads(declare(core, "ovl_python_mirror", ctypes.c_char_p)())
_constants: dict[str, int] = _mirror["constants"]


class _Sized(ctypes.Structure):
    def __init__(self, **members: Any) -> None:
        super().__init__(size=ctypes.sizeof(self), **members)


@functools.cache
def _named_type(name: str) -> Any:
    if members := _mirror["structs"].get(name):
        base = _Sized if next(iter(members)) == "size" else ctypes.Structure
        return type(name, (base,), {"_fields_": [(n, _type(t)) for n, t in members.items()]})
    return mpi_handle(name) if name.startswith("MPI_") else getattr(ctypes, name)


def _type(spelt: Any) -> Any:
    """lib/mirror/python_mirror.py has the format."""
    if not isinstance(spelt, list):
        return spelt and _named_type(spelt)
    if spelt[0] == "function":
        return ctypes.CFUNCTYPE(*map(_type, spelt[1:]))
    return ctypes.POINTER(_type(spelt[1])) if spelt[0] == "pointer" else _type(spelt[1]) * spelt[2]


def _words(enum: list[str]) -> Enum:
    """OVL_SCHEDULE_EDGES_FIRST is "edges-first", and OVL_ERR_IO is "io".

    The prefix is what the first two share, so that later additions change no word.
    """
    words = [name.lower().replace("_", "-").removeprefix("ovl-") for name in enum]
    shared = len({word.split("-")[0] for word in words[:2]}) == 1
    prefix = words[0].split("-")[0] if shared else "err"
    return tuple(word.removeprefix(f"{prefix}-") for word in words)


def __getattr__(name: str) -> Any:
    c_name, value = f"ovl_{name.lower()}", None
    if name.isupper():
        enum = _mirror["enums"].get(c_name)
        value = _words(enum) if enum else _constants.get(c_name.upper())
    elif c_name in _mirror["structs"]:
        value = _named_type(c_name)
    elif c_name in _mirror["callbacks"]:
        value = _type(["function", *_mirror["callbacks"][c_name]])
    if value is None:
        raise AttributeError(f"{core._name} declares no {name}")
    return globals().setdefault(name, value)


def flags(prefix: str) -> dict[str, int]:
    """The constants that start with OVL_ and the prefix, by the rest of their names."""
    start = f"OVL_{prefix}_"
    return {n[len(start) :].lower(): v for n, v in _constants.items() if n.startswith(start)}


def face_bit(axis: int) -> int:
    return _constants[f"OVL_{'XYZ'[axis]}_FACE"]


def side_bit(axis: int, high: bool) -> int:
    return _constants[f"OVL_{'XYZ'[axis]}_{'HI' if high else 'LO'}"]


def set_callback(config: Any, member: str, function: Callable[..., object]) -> None:
    setattr(config, member, dict(config._fields_)[member](function))


def _declared(library: ctypes.CDLL, header: str) -> ctypes.CDLL:
    for name, signature in _mirror["functions"][header].items():
        declare(library, name, *map(_type, signature))
    return library


lib = _declared(core, "overlap.h")


@functools.cache
def io() -> ctypes.CDLL:
    return _declared(load_io(), "overlap_io.h")
