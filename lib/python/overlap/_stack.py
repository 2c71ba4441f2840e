"""A row of traced arrays: a field's components, or what np.stack gives."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike

from ._errors import TraceError
from ._traced import FUNCTIONS, Traced, convert, graph_of, sample

REDUCTIONS: dict[Any, Callable[[Any, Any], Any]] = {
    **dict.fromkeys((np.sum, np.mean), operator.add),
    **dict.fromkeys((np.max, np.amax), np.maximum),
    **dict.fromkeys((np.min, np.amin), np.minimum),
    np.prod: operator.mul,
    np.any: operator.or_,
    np.all: operator.and_,
}


class Stack(NDArrayOperatorsMixin):
    """As an array with one more axis, the first. stack[c] is a traced array."""

    def __init__(self, arrays: Iterable[Any], axis: int = 0) -> None:
        given = list(arrays)
        _expect_first(axis, "stack")
        graph, dtype = graph_of(given), np.result_type(*map(sample, given))
        self._rows = [convert(graph, one, dtype) for one in given]

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._rows[0].dtype

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Traced]:
        return iter(self._rows)

    def __getitem__(self, index: Any) -> Any:
        index, *offsets = index if isinstance(index, tuple) else (index,)
        if offsets and len(offsets) != self._rows[0].ndim:
            raise TraceError("a component comes before the offsets: f[c][dy, dx], or f[:, dy, dx]")
        picked = np.arange(len(self))[index]
        rows = [self._rows[at] for at in picked.flat]
        rows = [row[tuple(offsets)] for row in rows] if offsets else rows
        return Stack(rows) if picked.ndim else rows[0]

    def __setitem__(self, index: Any, value: Any) -> None:
        picked = np.arange(len(self))[index].ravel()
        rows = [self._rows[0].like(one) for one in _spread(value, len(picked))]
        for at, row in zip(picked, rows):
            self._rows[at].parts = row.parts

    def astype(self, dtype: DTypeLike) -> Stack:
        return Stack(row.astype(dtype) for row in self)

    def copy(self) -> Stack:
        return Stack(self)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or getattr(np, name, None) not in REDUCTIONS:
            raise AttributeError(f"a stack of traced arrays has no attribute {name!r}")
        return functools.partial(getattr(np, name), self)

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **options: Any) -> Any:
        if method != "__call__" or ufunc.signature:
            raise TraceError("write this with the stack's rows, or as np.sum(weights * f, axis=0)")
        return FUNCTIONS[np.ufunc](ufunc, *operands, **options)

    def __array_function__(self, function: Any, kinds: Any, operands: Any, options: Any) -> Any:
        if function in REDUCTIONS:
            return _reduced(function, *operands, **options)
        if function in (np.sort, np.median):
            return (_sort if function is np.sort else _median)(*operands, **options)
        if function in (np.stack, np.roll):
            raise TraceError(f"np.{function.__name__} takes a stack's rows, one at a time")
        call = functools.partial(self._rows[0].__array_function__, function, kinds)
        return by_rows(lambda *row: call(row, options), operands)

    def __bool__(self) -> bool:
        return bool(self._rows[0])


def has_rows(given: object, ndim: int) -> bool:
    """NumPy's array of a number for each row counts if it would broadcast as a stack does."""
    is_column = isinstance(given, np.ndarray) and given.shape[1:] == (1,) * ndim
    return is_column or isinstance(given, Stack)


def _spread(given: Any, count: int) -> list[Any]:
    if not isinstance(given, (Stack, np.ndarray, list)) or getattr(given, "shape", 1) == ():
        return [given] * count
    rows = list(given.flat if isinstance(given, np.ndarray) else given)
    if len(rows) not in (1, count):
        raise TraceError(f"a stack of {count} arrays cannot be combined with {len(rows)} values")
    return rows * (count // len(rows))


def by_rows(function: Callable[..., Any], operands: Iterable[Any]) -> Stack:
    given = list(operands)
    lengths = [len(one) for one in given if isinstance(one, Stack)]
    count = max(lengths or [one.size for one in given if isinstance(one, np.ndarray)])
    return Stack(function(*row) for row in zip(*(_spread(one, count) for one in given)))


def _expect_first(axis: Any, name: str) -> None:
    if axis != 0:
        raise TraceError(f"np.{name} needs axis=0 here, along which a stack's arrays lie")


def _reduced(function: Any, a: Stack, axis: Any = None) -> Any:
    _expect_first(axis, function.__name__)
    dtype = function(np.ones((1, 1), a.dtype), 0).dtype
    result = functools.reduce(REDUCTIONS[function], a.astype(dtype))
    return result / len(a) if function is np.mean else result


def _ordered(a: Stack, least: Callable[[Any, Any], Any]) -> list[Any]:
    """By Batcher's merge exchange. What no result needs is never computed."""
    rows: list[Any] = list(a)
    top = part = 1 << (len(rows) - 1).bit_length() >> 1
    while part:
        merged, side, distance = top, 0, part
        while distance:
            for i in (i for i in range(len(rows) - distance) if i & part == side):
                pair = rows[i], rows[i + distance]
                rows[i], rows[i + distance] = least(*pair), np.maximum(*pair)
            distance, merged, side = merged - part, merged >> 1, part
        part >>= 1
    return rows


def _sort(a: Stack, axis: Any = -1) -> Stack:
    """NaNs go last."""
    _expect_first(axis, "sort")
    return Stack(_ordered(a, np.fmin))


def _median(a: Stack, axis: Any = None) -> Any:
    """A NaN spreads to all."""
    _expect_first(axis, "median")
    middle = _ordered(a, np.minimum)[(len(a) - 1) // 2 : len(a) // 2 + 1]
    return _reduced(np.mean, Stack(middle), 0)
