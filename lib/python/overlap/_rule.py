"""What a stencil can infer from its rule, its weights and its numbers."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, Union

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi
from ._axes import Pairs, Widths, c_sides, pairs
from ._errors import ArgumentError
from ._values import DTYPES, Scalar, doubles, dtype_of, text, type_of, unmasked

Rule = Union[str, ArrayLike]
Number = Union[Scalar, tuple[Scalar, DTypeLike]]
MOST_REACH = 16


def evolving_name(rule: Rule) -> str:
    if not isinstance(rule, str):
        return "u"
    code = re.sub(r"//[^\n]*|/\*.*?\*/", " ", rule, flags=re.DOTALL)
    names = sorted(set(re.findall(r"\b(\w+)_next\s*=(?!=)", code)))
    if len(names) != 1:
        raise ArgumentError(
            'for one field, the rule must assign one NAME_next, as in "u_next = u(1, 0);", but '
            f"it assigns {', '.join(name + '_next' for name in names) or 'none'}"
        )
    return str(names[0])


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


def _refuse_floor_division(rule: str, numbers: Iterable[str]) -> None:
    """A comment that reads as a divisor, in the middle of a statement."""
    divisor = "|".join([r"\d+(?:\.\d+)?", *map(re.escape, numbers)])
    if found := re.search(
        rf"(?m)^(?:(?!//).)*?[\w)] *(//(?:[-+*() ]*(?:{divisor})\b)+[); ]*)$", rule
    ):
        raise ArgumentError(
            f"`{found[1]}` is a comment in a rule, which is C; to divide, write floor(a / b), and "
            "for a comment, /* ... */"
        )


def rule_members(rule: Rule, reach: Widths | None, numbers: Iterable[str]) -> dict[str, Any]:
    """Of ovl_stencil_config. The library plans for what a text reads, not for what it may."""
    if not isinstance(rule, str):
        weights, reach = weights_of(rule, reach)
        return {"weights": doubles(weights, "rule"), "reach": c_sides(reach, 2, "reach")}
    _refuse_floor_division(rule, numbers)
    ending = "" if rule.rstrip().endswith((";", "}")) else "\n;"
    sides = c_sides(MOST_REACH if reach is None else reach, 2, "reach")
    return {"rule": text(rule + ending, "rule"), "reach": sides}


def advise_on_reach(error: BaseException) -> None:
    """For a plan that was given no reach, and so may have failed for the widest."""
    if isinstance(error, ArgumentError) and f" {MOST_REACH} " in str(error):
        error.args = (f"{error}. If the rule computes its offsets, give its `reach`",)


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
