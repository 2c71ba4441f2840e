"""NumPy's functions on traced arrays. NumPy itself, given samples, says what type each gives."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._complex_ufuncs import COMPLEX
from ._errors import TraceError
from ._real_ufuncs import BOOL, FLOAT, INTEGER, choose
from ._traced import FUNCTIONS, TOTAL, Traced, convert, graph_of, joined, sample

UFUNCS = {"b": BOOL, "i": INTEGER, "u": INTEGER, "f": FLOAT, "c": COMPLEX}


def _holds_traced(given: object) -> bool:
    return isinstance(given, np.ndarray) and given.dtype == object


def _boxed(given: Any) -> Any:
    """So that NumPy takes it as an element, and asks no traced array."""
    return given if _holds_traced(given) else np.array([given, None], object)[:1].reshape(())


def _loop_type(ufunc: Any, samples: Sequence[Any]) -> np.dtype[Any]:
    with np.errstate(all="ignore"):
        result: np.dtype[Any] = ufunc(*samples).dtype
    if ufunc.__name__.startswith("logical") or (result.kind != "b" and ufunc is not np.absolute):
        return result
    common = np.result_type(*samples)
    whole = [one for one in samples if type(one) is int]
    if common.kind in "iu" and any(np.array(one).astype(common) != one for one in whole):
        common = np.result_type(common, *map(np.min_scalar_type, whole))
    if common.kind == "f" and all(np.asarray(one).dtype.kind in "iu" for one in samples):
        raise TraceError("no type holds both these integers; convert one with astype")
    return common


def _ufunc(ufunc: Any, *operands: Any, out: Any = None, **options: Any) -> Any:
    name = ufunc.__name__
    if options or (out and not isinstance(out[0], Traced)):
        raise TraceError(f"np.{name} takes no keywords here; use np.where, and astype")
    if ufunc is np.divmod:
        return operands[0] // operands[1], operands[0] % operands[1]
    if any(map(_holds_traced, operands)):
        return np.frompyfunc(ufunc, len(operands), 1)(*map(_boxed, operands))
    if ufunc.nout != 1 or ufunc.signature:
        raise TraceError(f"np.{name} cannot be traced; write it for one cell")
    graph, loop = graph_of([*operands, *(out or ())]), _loop_type(ufunc, [*map(sample, operands)])
    if name not in UFUNCS[loop.kind]:
        raise TraceError(f"np.{name} of {loop} cannot be traced; write it with other functions")
    result = UFUNCS[loop.kind][name](*(convert(graph, one, loop) for one in operands))
    if not out:
        return result
    if not np.can_cast(result.dtype, out[0].dtype, "same_kind"):
        raise TraceError(f"{out[0].dtype} cannot take {result.dtype} in place; write a = a + b")
    out[0].parts = out[0].like(result).parts
    return out[0]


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
    a = a if least is None else np.maximum(a, least)
    return a if most is None else np.minimum(a, most)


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
        np.stack: lambda arrays: np.array(arrays, object),
        **{
            getattr(np, name): functools.partial(_spans_grid, name)
            for name in ["sum", "prod", "mean", "std", "max", "min", "amax", "amin", "any", "all"]
        },
    }
)
