"""NumPy's elementwise functions of complex numbers, from those of their parts."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ._real_ufuncs import Ufuncs, call, choose, constant_of, product
from ._traced import Traced, joined

MOST_FACTORS = 99  # as in NumPy


def _is_real(a: Traced) -> bool:
    return constant_of(a.imag) == 0


def _multiply(a: Traced, b: Traced) -> Traced:
    """It rounds as NumPy does on processors with fused multiply-adds."""
    if _is_real(a) or _is_real(b):
        factor, other = (a.real, b) if _is_real(a) else (b.real, a)
        return joined(factor * other.real, factor * other.imag)
    real = call("fma", a.real, b.real, -(a.imag * b.imag))
    return joined(real, call("fma", a.real, b.imag, a.imag * b.real))


def _divide(a: Traced, b: Traced) -> Traced:
    """By Smith's method, as NumPy does."""
    if _is_real(b):
        return _multiply(a, a.like(1 / b.real))
    wide = abs(b.real) >= abs(b.imag)
    large, small = choose(wide, b.real, b.imag), choose(wide, b.imag, b.real)
    ratio = choose(large == 0, b.real.like(0), small / large)
    scale = 1 / choose(large == 0, abs(large), large + small * ratio)
    real = choose(wide, a.real + a.imag * ratio, a.real * ratio + a.imag)
    imag = choose(wide, a.imag - a.real * ratio, a.imag * ratio - a.real)
    return joined(real * scale, imag * scale)


def _sqrt(a: Any) -> Traced:
    large = np.sqrt(abs(a.real) / 2 + abs(a) / 2)
    small = choose(large == 0, large, abs(a.imag) / (2 * large))
    left = a.real < 0
    return joined(choose(left, small, large), np.copysign(choose(left, large, small), a.imag))


def _power(a: Any, b: Any) -> Any:
    exponent = constant_of(b.real) if _is_real(b) else None
    if exponent in range(-MOST_FACTORS, MOST_FACTORS + 1):
        whole = product(a, abs(int(exponent or 0)))
        return 1 / whole if exponent and exponent < 0 else whole
    return _sqrt(a) if exponent == 0.5 else np.where(a == 0, b == 0, np.exp(b * np.log(a)))


def _exp(a: Any) -> Traced:
    size = np.exp(a.real)
    return joined(size * np.cos(a.imag), choose(a.imag == 0, a.imag, size * np.sin(a.imag)))


def _cosh(a: Any) -> Traced:
    return joined(np.cosh(a.real) * np.cos(a.imag), np.sinh(a.real) * np.sin(a.imag))


def _sinh(a: Any) -> Traced:
    return joined(np.sinh(a.real) * np.cos(a.imag), np.cosh(a.real) * np.sin(a.imag))


def _times_i(a: Traced) -> Traced:
    return joined(-a.imag, a.real)


COMPLEX: Ufuncs = {
    "add": lambda a, b: joined(a.real + b.real, a.imag + b.imag),
    "subtract": lambda a, b: joined(a.real - b.real, a.imag - b.imag),
    "multiply": _multiply,
    **dict.fromkeys(("divide", "true_divide"), _divide),
    "reciprocal": lambda a: 1 / a,
    "positive": lambda a: a,
    "negative": lambda a: joined(-a.real, -a.imag),
    "conjugate": lambda a: joined(a.real, -a.imag),
    "absolute": lambda a: np.hypot(a.real, a.imag),
    "square": lambda a: a * a,
    "power": _power,
    "sqrt": _sqrt,
    "exp": _exp,
    "log": lambda a: joined(np.log(abs(a)), np.arctan2(a.imag, a.real)),
    "log10": lambda a: np.log(a) / math.log(10),
    "cosh": _cosh,
    "sinh": _sinh,
    "cos": lambda a: _cosh(_times_i(a)),
    "sin": lambda a: -_times_i(_sinh(_times_i(a))),
    "equal": lambda a, b: (a.real == b.real) & (a.imag == b.imag),
    "not_equal": lambda a, b: (a.real != b.real) | (a.imag != b.imag),
    "isnan": lambda a: np.isnan(a.real) | np.isnan(a.imag),
    "isinf": lambda a: np.isinf(a.real) | np.isinf(a.imag),
    "isfinite": lambda a: np.isfinite(a.real) & np.isfinite(a.imag),
}
