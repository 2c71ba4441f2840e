"""What a stencil can infer from its texts, its weights, its numbers and its tables."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable
from typing import Any, Union

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi
from ._axes import Pairs, Widths, pairs
from ._errors import ArgumentError
from ._library import core, declare
from ._values import (
    DTYPES,
    Scalar,
    doubles,
    dtype_of,
    part_of,
    plain_array,
    text,
    type_of,
    unmasked,
)

Number = Union[Scalar, tuple[Scalar, DTypeLike]]
Table = Union[ArrayLike, tuple[ArrayLike, DTypeLike]]
MOST_REACH = 16
_text = ctypes.c_char_p
_outputs = declare(core, "ovl_python_rule_outputs", None, _text, _text)
_floor_division = declare(core, "ovl_python_floor_division", _text, _text, _text)
_is_free = declare(core, "ovl_python_name_is_free", ctypes.c_bool, _text, ctypes.c_int)


def is_free_name(name: str, ndim: int) -> bool:
    return not name.endswith("_next") and bool(_is_free(text(name, "name"), ndim))


def outputs_of(rule: str) -> list[str]:
    code = text(rule, "rule")
    found = ctypes.create_string_buffer(len(code) + 2)
    _outputs(code, found)
    return found.value.decode().split()


def weights_of(given: Any, reach: Widths | None, ndim: int) -> tuple[NDArray[Any], Pairs]:
    unmasked(given, "rule")
    weights = np.asarray(given.tolist() if hasattr(given, "tolist") else given)  # from any device
    if weights.ndim != ndim or not weights.size or weights.dtype.kind not in "biuf":
        raise ArgumentError(
            f"a rule is a string, a list of stages, or on this grid a {ndim}D array of real "
            f"weights, not {weights.dtype} of shape {weights.shape}"
        )
    if max(weights.shape) > (most := 2 * MOST_REACH + 1):
        largest = " by ".join([str(most)] * ndim)
        raise ArgumentError(f"the weights are {weights.shape}, but may be at most {largest}")
    centred = [(length // 2, (length - 1) // 2) for length in weights.shape]
    sides = pairs(centred if reach is None else reach, ndim, "reach")
    if tuple(lo + 1 + hi for lo, hi in sides) != weights.shape:
        raise ArgumentError(f"weights of shape {weights.shape} do not fit a `reach` of {sides}")
    return weights, sides


def code_of(given: str, name: str, numbers: Iterable[str]) -> bytes:
    """Refuses Python's `//`, by a literal or by one of the numbers."""
    code = text(given, name)
    if comment := _floor_division(code, text(f" {' '.join(numbers)} ", "name")):
        raise ArgumentError(
            f"`{comment.decode().splitlines()[0]}` is a comment in a rule, which is C; to divide, "
            "write floor(a / b), and for a comment, /* ... */"
        )
    return code


def statements(rule: str, numbers: Iterable[str]) -> bytes:
    """The last one needs no semicolon."""
    code = code_of(rule, "rule", numbers)
    return code if code.rstrip().endswith((b";", b"}")) else code + b"\n;"


def real_for(dtypes: Iterable[np.dtype[Any]]) -> np.dtype[Any]:
    floats = {part_of(dtype) for dtype in dtypes if dtype.kind in "fc"}
    return DTYPES["f32" if floats == {DTYPES["f32"]} else "f64"]


def _real_type(given: DTypeLike, name: str) -> int:
    if (dtype := dtype_of(given)).kind == "c":
        raise ArgumentError(f"`{name}` cannot be of {dtype}; give its two parts a name each")
    return type_of(dtype, f"`{name}`")


def number(name: str, given: Number, real: int) -> tuple[int, float]:
    """Unless a type is given, integers are as in Python and floats `real`, even np.float64."""
    value, dtype = given if isinstance(given, tuple) else (given, None)
    if not isinstance(value, (int, float, np.integer, np.floating, np.bool_)):
        raise TypeError(f"`{name}` must be a real number, not {type(value).__name__}")
    if isinstance(value, int) and value.bit_length() > 1023:
        raise ArgumentError(f"`{name}` is too large for any type")
    kind = real if isinstance(value, (float, np.floating)) else _abi.TYPE.index("integer")
    return kind if dtype is None else _real_type(dtype, name), float(value)


def table_values(name: str, given: Any) -> tuple[Any, int]:
    array = plain_array(given, name)
    if array.ndim != 1 or not array.size or array.dtype.kind not in "biuf":
        raise ArgumentError(
            f"the table `{name}` must be a row of real numbers, but is {array.dtype} of shape "
            f"{array.shape}" + ("; ravel() it" if array.ndim > 1 else "")
        )
    return doubles(array, name), len(array)


def is_paired(table: Any) -> bool:
    return isinstance(table, tuple) and len(table) == 2 and np.ndim(table[0]) > 0


def table(name: str, given: Any, real: int) -> tuple[int, Any, int]:
    """Unless a type is given, floats are `real`, bools and uint8 stay, and other integers int32."""
    values, dtype = given if is_paired(given) else (given, None)
    array = plain_array(values, name)
    if dtype is None and array.dtype.kind != "f":
        dtype = DTYPES["u8" if array.dtype.kind == "b" or array.dtype == "u1" else "i32"]
    kind = real if dtype is None else _real_type(dtype, name)
    return kind, *table_values(name, array)
