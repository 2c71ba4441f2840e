"""What a stencil can infer from its rule, its weights and its numbers."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable
from typing import Any, Union

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi
from ._axes import Pairs, Widths, c_sides, pairs
from ._errors import ArgumentError
from ._library import core, declare
from ._values import DTYPES, Scalar, doubles, dtype_of, text, type_of, unmasked

Rule = Union[str, ArrayLike]
Number = Union[Scalar, tuple[Scalar, DTypeLike]]
MOST_REACH = 16
_text = ctypes.c_char_p
_outputs = declare(core, "ovl_python_rule_outputs", None, _text, _text)
_floor_division = declare(core, "ovl_python_floor_division", _text, _text, _text)


def evolving_name(rule: Rule) -> str:
    if not isinstance(rule, str):
        return "u"
    code = text(rule, "rule")
    found = ctypes.create_string_buffer(len(code) + 2)
    _outputs(code, found)
    names = sorted(found.value.decode().split())
    if len(names) != 1:
        raise ArgumentError(
            'for one field, the rule must assign one NAME_next, as in "u_next = u(1, 0);", but '
            f"it assigns {', '.join(name + '_next' for name in names) or 'none'}"
        )
    return names[0]


def weights_of(given: ArrayLike, reach: Widths | None) -> tuple[NDArray[Any], Pairs]:
    unmasked(given, "rule")
    weights = np.asarray(given.tolist() if hasattr(given, "tolist") else given)  # from any device
    if weights.ndim != 2 or not weights.size or weights.dtype.kind not in "biuf":
        raise ArgumentError("a rule is a string, or a 2D array of real weights")
    if max(weights.shape) > (most := 2 * MOST_REACH + 1):
        raise ArgumentError(f"the weights are {weights.shape}, but may be at most {most} by {most}")
    centred = [(length // 2, (length - 1) // 2) for length in weights.shape]
    sides = pairs(centred if reach is None else reach, 2, "reach")
    if tuple(lo + 1 + hi for lo, hi in sides) != weights.shape:
        raise ArgumentError(f"weights of shape {weights.shape} do not fit a `reach` of {sides}")
    return weights, sides


def rule_members(rule: Rule, reach: Widths | None, numbers: Iterable[str]) -> dict[str, Any]:
    """Of ovl_stencil_config."""
    if not isinstance(rule, str):
        weights, reach = weights_of(rule, reach)
        return {"weights": doubles(weights, "rule"), "reach": c_sides(reach, 2, "reach")}
    code = text(rule + ("" if rule.rstrip().endswith((";", "}")) else "\n;"), "rule")
    if comment := _floor_division(code, text(f" {' '.join(numbers)} ", "name")):
        raise ArgumentError(
            f"`{comment.decode().splitlines()[0]}` is a comment in a rule, which is C; to divide, "
            "write floor(a / b), and for a comment, /* ... */"
        )
    return {"rule": code, "reach": c_sides(0 if reach is None else reach, 2, "reach")}


def real_for(dtypes: Iterable[np.dtype[Any]]) -> np.dtype[Any]:
    floats = {dtype for dtype in dtypes if dtype.kind == "f"}
    return DTYPES["f32" if floats == {DTYPES["f32"]} else "f64"]


def number(name: str, given: Number, real: int) -> tuple[bytes, int, float]:
    """Unless a type is given, integers are as in Python and floats `real`, even np.float64."""
    value, dtype = given if isinstance(given, tuple) else (given, None)
    if not isinstance(value, (int, float, np.integer, np.floating, np.bool_)):
        raise TypeError(f"`{name}` must be a real number, not {type(value).__name__}")
    if isinstance(value, int) and value.bit_length() > 1023:
        raise ArgumentError(f"`{name}` is too large for any type")
    kind = real if isinstance(value, (float, np.floating)) else _abi.TYPE.index("integer")
    return text(name, "name"), kind if dtype is None else type_of(dtype_of(dtype)), float(value)
