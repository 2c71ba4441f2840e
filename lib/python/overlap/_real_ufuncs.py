"""NumPy's elementwise functions of real numbers, as C. The operands have the loop's type.

None may trap or be undefined for any values, as the GPU also applies a rule to garbage.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ._errors import TraceError
from ._traced import Traced, cast, operate

Ufuncs = dict[str, Callable[..., Any]]
MOST_FACTORS = 5  # of a power, within the error of pow and many times faster


def call(name: str, *operands: Traced) -> Traced:
    return operate("call", operands[0].dtype, name, *operands)


def _calls(**names: str) -> Ufuncs:
    return {ours: functools.partial(call, theirs) for ours, theirs in names.items()}


def _infix(sign: str, dtype: Any = None) -> Callable[[Traced, Traced], Traced]:
    return lambda a, b: operate(sign, dtype or a.dtype, None, a, b)


def _prefix(sign: str) -> Callable[[Traced], Traced]:
    return lambda a: operate("prefix", a.dtype, sign, a)


def choose(condition: Any, a: Any, b: Any) -> Traced:
    return operate("choice", a.dtype, None, condition, a, a.like(b))


def constant_of(a: Traced) -> float | None:
    node = a.parts[0]
    return float(node.detail.rstrip("fUL")) if node.operation == "literal" else None


def product(a: Any, factors: int) -> Any:
    """By squaring."""
    if factors < 2:
        return a if factors else a.like(1)
    half = product(a, factors // 2)
    return half * half * a if factors % 2 else half * half


def _float_power(a: Traced, b: Traced) -> Any:
    exponent = constant_of(b)
    if exponent in range(MOST_FACTORS + 1):
        return product(a, int(exponent or 0))
    return np.sqrt(a) if exponent == 0.5 else 1 / a if exponent == -1 else call("pow", a, b)


def _float_remainder(a: Traced, b: Traced) -> Traced:
    rest = call("fmod", a, b)
    return choose(rest == 0, np.copysign(0, b), choose((b < 0) != (rest < 0), rest + b, rest))


def _float_quotient(a: Traced, b: Traced) -> Traced:
    rest = call("fmod", a, b)
    exact = (a - rest) / b
    exact = choose((rest != 0) & ((b < 0) != (rest < 0)), exact - 1, exact)
    whole = choose(exact - np.floor(exact) > 0.5, np.floor(exact) + 1, np.floor(exact))
    return choose(b == 0, a / b, choose(exact == 0, np.copysign(0, a / b), whole))


def _arcsinh(a: Any) -> Any:
    size = abs(a)
    near = np.log1p(size + size * (size / (1 + np.hypot(1, size))))
    return np.copysign(choose(size > 1e9, np.log(size) + math.log(2), near), a)


def _arccosh(a: Any) -> Traced:
    near = np.log1p(a - 1 + np.sqrt(a - 1) * np.sqrt(a + 1))
    return choose(a > 1e9, np.log(a) + math.log(2), near)


def _logaddexp(a: Any, b: Any) -> Traced:
    return choose(a == b, a + math.log(2), np.maximum(a, b) + np.log1p(np.exp(-abs(a - b))))


def _wrapping(sign: str) -> Callable[[Traced, Traced], Traced]:
    """Signed overflow is undefined in C, which also computes narrow types as int."""

    def function(a: Traced, b: Traced) -> Traced:
        dtype, offset = a.dtype, constant_of(b)
        if a.parts[0].operation == "name" and sign in "+-" and abs(offset or math.inf) < 1 << 16:
            return operate(sign, dtype, None, a, a.astype("i4").like(offset))  # as in w[x + 1]
        wide = np.dtype("u8" if dtype.itemsize == 8 else "u4")
        if dtype == wide:
            return operate(sign, dtype, None, a, b)
        if dtype.itemsize > 2 or (dtype.itemsize == 2 and sign == "*") or sign == "<<":
            a, b = a.astype(wide), b.astype(wide)
        return _narrowed(operate(sign, a.dtype, None, a, b), dtype)

    return function


def _narrowed(a: Traced, dtype: np.dtype[Any]) -> Traced:
    return Traced(a.graph, cast(a.graph, a.parts[0], dtype))


def _divisor(b: Traced) -> Traced:
    """1 in place of those by which C's division may trap."""
    if (constant_of(b) or 0) > 0:
        return b
    return choose((b == 0) | (b == -1) if b.dtype.kind == "i" else b == 0, b.like(1), b)


def _integer_fmod(a: Traced, b: Traced) -> Traced:
    return operate("%", a.dtype, None, a, _divisor(b))


def _rounds_up(a: Traced, b: Traced) -> Any:
    rest = _integer_fmod(a, b)
    return rest < 0 if (constant_of(b) or 0) > 0 else (rest != 0) & ((rest < 0) != (b < 0))


def _integer_remainder(a: Traced, b: Traced) -> Traced:
    rest = _integer_fmod(a, b)
    return rest if a.dtype.kind == "u" else choose(_rounds_up(a, b), rest + b, rest)


def _integer_quotient(a: Traced, b: Traced) -> Traced:
    whole = operate("/", a.dtype, None, a, _divisor(b))
    if a.dtype.kind == "i":
        whole = whole - _rounds_up(a, b)
    return whole if (constant_of(b) or 0) > 0 else choose(_divisor(b) != b, a * b, whole)


def _integer_power(a: Traced, b: Traced) -> Any:
    if (exponent := constant_of(b)) is None:
        raise TraceError("an integer's exponent must be fixed; write 1 << n, or convert to float")
    return product(a, int(exponent))


def _shifted(sign: str) -> Callable[[Traced, Traced], Traced]:
    def function(a: Traced, b: Traced) -> Traced:
        bits = 8 * a.dtype.itemsize
        fixed = constant_of(b) in range(bits)
        count = b if fixed else b & (bits - 1)
        near = (_wrapping if sign == "<<" else _infix)(sign)(a, count)
        far = a >> (bits - 1) if sign == ">>" and a.dtype.kind == "i" and not fixed else 0
        return near if fixed else choose(count == b, near, far)

    return function


def _same(a: Traced) -> Traced:
    return a


def _never(a: Traced) -> Any:
    return a != a


ANY: Ufuncs = {
    **{
        name: _infix(sign, bool)
        for name, sign in zip(
            ("less", "less_equal", "greater", "greater_equal", "equal", "not_equal"),
            ("<", "<=", ">", ">=", "==", "!="),
        )
    },
    **dict.fromkeys(("positive", "conjugate"), _same),
    "square": lambda a: a * a,
    "isnan": _never,
}
WHOLE: Ufuncs = {
    **ANY,
    **{f"bitwise_{name}": _infix(sign) for name, sign in zip(("and", "or", "xor"), "&|^")},
    **dict.fromkeys(("floor", "ceil", "trunc"), _same),
    **dict.fromkeys(("maximum", "fmax"), lambda a, b: choose(a > b, a, b)),
    **dict.fromkeys(("minimum", "fmin"), lambda a, b: choose(a < b, a, b)),
    "isinf": _never,
    "isfinite": lambda a: a == a,
    "signbit": lambda a: a < 0,
}
BOOL: Ufuncs = {
    **WHOLE,
    **dict.fromkeys(("add", "logical_or"), _infix("|")),
    **dict.fromkeys(("multiply", "logical_and"), _infix("&")),
    **dict.fromkeys(("invert", "logical_not"), _prefix("!")),
    "logical_xor": _infix("^"),
    "absolute": _same,
}
INTEGER: Ufuncs = {
    **WHOLE,
    **{name: _wrapping(sign) for name, sign in zip(("add", "subtract", "multiply"), "+-*")},
    "negative": lambda a: 0 - a,
    "absolute": lambda a: choose(a < 0, -a, a),
    "sign": lambda a: (a > 0).astype(a.dtype) - (a < 0),
    "invert": lambda a: _narrowed(_prefix("~")(a), a.dtype),
    "fmod": _integer_fmod,
    "remainder": _integer_remainder,
    "floor_divide": _integer_quotient,
    "power": _integer_power,
    "left_shift": _shifted("<<"),
    "right_shift": _shifted(">>"),
}
SAME_IN_C = (
    "sqrt cbrt fabs floor ceil trunc rint exp exp2 expm1 log log2 log10 log1p sin cos tan sinh "
    "cosh tanh erf erfc fmod copysign hypot fmin fmax"
)
FLOAT: Ufuncs = {
    **ANY,
    **{name: _infix(sign) for name, sign in zip(("add", "subtract", "multiply"), "+-*")},
    **dict.fromkeys(("divide", "true_divide"), _infix("/")),
    **_calls(**{name: name for name in SAME_IN_C.split()}),
    **_calls(absolute="fabs", arcsin="asin", arccos="acos", arctan="atan", arctan2="atan2"),
    **dict.fromkeys(("power", "float_power"), _float_power),
    **dict.fromkeys(("deg2rad", "radians"), lambda a: a * np.deg2rad(a.dtype.type(1))),
    **dict.fromkeys(("rad2deg", "degrees"), lambda a: a * np.rad2deg(a.dtype.type(1))),
    "negative": _prefix("-"),
    "reciprocal": lambda a: 1 / a,
    "maximum": lambda a, b: choose((a > b) | (a != a), a, b),
    "minimum": lambda a, b: choose((a < b) | (a != a), a, b),
    "sign": lambda a: choose(a > 0, a.like(1), choose(a < 0, a.like(-1), abs(a))),
    "heaviside": lambda a, b: choose(a == 0, b, choose(a != a, a, a > 0)),
    "isinf": lambda a: abs(a) == math.inf,
    "isfinite": lambda a: abs(a) < math.inf,
    "signbit": lambda a: np.copysign(1, a) < 0,
    "remainder": _float_remainder,
    "floor_divide": _float_quotient,
    "arcsinh": _arcsinh,
    "arccosh": _arccosh,
    "arctanh": lambda a: np.copysign(np.log1p(2 * abs(a) / (1 - abs(a))) / 2, a),
    "logaddexp": _logaddexp,
    "expit": lambda a: 1 / (1 + np.exp(-a)),
}
