"""NumPy's functions on traced arrays. NumPy itself, given samples, says what type each gives."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._complex_ufuncs import COMPLEX
from ._errors import TraceError
from ._parameter import Parameter
from ._real_ufuncs import BOOL, FLOAT, INTEGER, choose
from ._stack import Stack, by_rows, has_rows
from ._traced import FUNCTIONS, TOTAL, Traced, convert, graph_of, joined, sample

UFUNCS = {"b": BOOL, "i": INTEGER, "u": INTEGER, "f": FLOAT, "c": COMPLEX}


def _loop_type(ufunc: Any, operands: Sequence[Any]) -> np.dtype[Any]:
    samples = [*map(sample, operands)]
    with np.errstate(all="ignore"):
        result: np.dtype[Any] = ufunc(*samples).dtype
    if ufunc.__name__.startswith("logical") or (result.kind != "b" and ufunc is not np.absolute):
        return result
    common = np.result_type(*samples)
    if common.kind in "iu" and any(isinstance(one, Parameter) for one in operands):
        common = np.result_type(common, "i8")  # as it may get any value
    whole = [one for one in samples if type(one) is int]
    if common.kind in "iu" and any(np.array(one).astype(common) != one for one in whole):
        common = np.result_type(common, *map(np.min_scalar_type, whole))
    if common.kind == "f" and all(np.asarray(one).dtype.kind in "iu" for one in samples):
        raise TraceError("no type holds both these integers; convert one with astype")
    return common


def _ufunc(ufunc: Any, *operands: Any, out: Any = None, **options: Any) -> Any:
    name = ufunc.__name__
    if options or (out and not isinstance(out[0], (Traced, Stack))):
        raise TraceError(f"np.{name} takes no keywords here; use np.where, and astype")
    if ufunc is np.divmod:
        return operands[0] // operands[1], operands[0] % operands[1]
    ndim = next((one.ndim for one in operands if isinstance(one, Traced)), 0)
    if any(has_rows(one, ndim) for one in operands):
        result = by_rows(ufunc, operands)
        return _assigned(out[0], result) if out else result
    if ufunc.nout != 1 or ufunc.signature:
        raise TraceError(f"np.{name} cannot be traced; write it for one cell")
    graph, loop = graph_of([*operands, *(out or ())]), _loop_type(ufunc, operands)
    if name not in UFUNCS[loop.kind]:
        raise TraceError(f"np.{name} of {loop} cannot be traced; write it with other functions")
    result = UFUNCS[loop.kind][name](*(convert(graph, one, loop) for one in operands))
    return _assigned(out[0], result) if out else result


def _assigned(out: Any, result: Any) -> Any:
    if type(out) is not type(result) or not np.can_cast(result.dtype, out.dtype, "same_kind"):
        raise TraceError(f"{out.dtype} cannot take this {result.dtype} in place; write a = a + b")
    if isinstance(out, Stack):
        out[:] = result
    else:
        out.parts = out.like(result).parts
    return out


def _where(condition: Any, *arms: Any) -> Traced:
    if len(arms) != 2:
        raise TraceError("np.where cannot list cells here; write np.where(condition, a, b)")
    graph, dtype = graph_of([condition, *arms]), np.where([True], *map(sample, arms)).dtype
    truth = convert(graph, condition, np.dtype(bool))
    a, b = (convert(graph, arm, dtype) for arm in arms)
    real = choose(truth, a.real, b.real)
    return joined(real, choose(truth, a.imag, b.imag)) if dtype.kind == "c" else real


def _select(condlist: Sequence[Any], choicelist: Sequence[Any], default: Any = 0) -> Any:
    dtype = np.select([[True]] * len(condlist), [*map(sample, choicelist)], sample(default)).dtype
    result = convert(graph_of([*condlist, *choicelist]), default, dtype)
    for condition, value in reversed([*zip(condlist, choicelist)]):
        result = _where(condition, result.like(value), result)
    return result


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    least, most = min if a_min is None else a_min, max if a_max is None else a_max
    result = a.copy() if isinstance(a, Traced) else a
    for function, bound in ((np.maximum, least), (np.minimum, most)):
        if bound is not None:
            result = function(result, _in_range(bound, np.asarray(sample(result)).dtype))
    return result


def _in_range(bound: Any, dtype: np.dtype[Any]) -> Any:
    """A Python int beyond the array's type is no bound."""
    if dtype.kind not in "iu" or type(sample(bound)) is not int:
        return bound
    limits = np.iinfo(dtype).min, np.iinfo(dtype).max
    if isinstance(bound, Parameter):
        return Parameter.of(lambda *all: sorted(all)[1], "clip({}, {}, {})", bound, *limits)
    return sorted((bound, *limits))[1]


def _round(a: Any, decimals: int = 0) -> Any:
    if a.dtype.kind in "iu" and decimals >= 0:
        return a.copy()
    scale = 10.0 ** abs(decimals)
    whole = np.rint(a * scale) / scale if decimals > 0 else np.rint(a / scale) * scale
    return a.like(whole if decimals else np.rint(a))


def _full_like(a: Traced, fill_value: Any, dtype: DTypeLike | None = None) -> Traced:
    return convert(a.graph, fill_value, a.dtype if dtype is None else np.dtype(dtype))


def _roll(a: Traced, shift: Any, axis: Any = None) -> Traced:
    offsets = [0] * a.ndim
    if axis is not None or a.ndim == 1:
        for by, along in np.broadcast(shift, axis or 0):
            offsets[along] -= by
        if all(wraps or not offset for offset, wraps in zip(offsets, a.graph.periodic)):
            return a[tuple(offsets)]
    raise TraceError(
        'np.roll needs an `axis` that is periodic, as with mode="wrap"; u[0, -1] is '
        "np.roll(u, 1, 1) with any walls"
    )


def _spans_grid(name: str, *_: Any, **__: Any) -> Any:
    raise TraceError(f"np.{name} of a traced array cannot be traced, as {TOTAL}")


FUNCTIONS.update(
    {
        np.ufunc: _ufunc,
        np.where: _where,
        np.select: _select,
        np.clip: _clip,
        np.round: _round,
        np.around: _round,
        np.roll: _roll,
        np.full_like: _full_like,
        np.zeros_like: lambda a, dtype=None: _full_like(a, 0, dtype),
        np.ones_like: lambda a, dtype=None: _full_like(a, 1, dtype),
        np.copy: Traced.copy,
        np.real: lambda a: a.real,
        np.imag: lambda a: a.imag,
        np.angle: lambda a: np.arctan2(a.imag, a.real),
        np.stack: Stack,
        **{
            getattr(np, name): functools.partial(_spans_grid, name)
            for name in [
                "sum",
                "prod",
                "mean",
                "std",
                "max",
                "min",
                "amax",
                "amin",
                "any",
                "all",
                "median",
            ]
        },
    }
)
