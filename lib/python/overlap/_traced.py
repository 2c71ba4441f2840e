"""The arrays that a traced function is given. They record what NumPy is asked to do with them."""

from __future__ import annotations

import dataclasses
import functools
import math
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike

from ._errors import ArgumentError, TraceError, axis_names
from ._graph import Graph, Hold, Node, Shift
from ._parameter import Parameter, is_number, own_type
from ._rule import MOST_REACH
from ._values import part_of

C_TYPES = {
    "bool": "bool",
    "float32": "float",
    "float64": "double",
    **{f"{sign}int{bits}": f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)},
}
SUFFIXES = {"float32": "f", "uint32": "U", "int64": "LL", "uint64": "ULL"}
WHERE = "write np.where(condition, a, b)"
TOTAL = (
    "it would span the grid. For that, give the rule a Total in `totals`; for neighbours, "
    "write np.stack([u[0, -1], u, u[0, 1]]).sum(axis=0), or likewise max, mean or np.median"
)

FUNCTIONS: dict[Any, Callable[..., Any]] = {}
"""NumPy's, each with its version for traced arrays. np.ufunc stands for all of those."""


def users_line() -> str:
    frame: Any = sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") in (__package__, "numpy.lib"):
        frame = frame.f_back
    return f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}"


def c_type(dtype: np.dtype[Any]) -> str:
    if (name := part_of(dtype).name) not in C_TYPES:
        raise TraceError(
            f"NumPy would compute this in {dtype}, which rules lack; convert an operand first, as "
            "with u.astype(np.float32)"
        )
    return C_TYPES[name]


class Traced(NDArrayOperatorsMixin):
    """A whole array, of which u[dy, dx] has in each cell the value at those offsets."""

    def __init__(self, graph: Graph, *parts: Node) -> None:
        self.graph, self.parts = graph, parts  # two if it is complex

    @property
    def dtype(self) -> np.dtype[Any]:
        part = self.parts[0].dtype
        return part if len(self.parts) == 1 else np.dtype(f"c{2 * part.itemsize}")

    @property
    def ndim(self) -> int:
        return self.graph.ndim

    @property
    def real(self) -> Traced:
        return Traced(self.graph, self.parts[0]) if self.parts[1:] else self

    @property
    def imag(self) -> Traced:
        return Traced(self.graph, self.parts[1]) if self.parts[1:] else self.like(0)

    def like(self, given: Any) -> Traced:
        """An operand, in this one's type."""
        return convert(self.graph, given, self.dtype)

    def astype(self, dtype: DTypeLike, copy: bool = True) -> Traced:
        return convert(self.graph, self, np.dtype(dtype))

    def copy(self) -> Traced:
        return Traced(self.graph, *self.parts)

    def conjugate(self) -> Any:
        return np.conjugate(self)

    conj = conjugate

    def clip(self, min: Any = None, max: Any = None) -> Any:
        return FUNCTIONS[np.clip](self, min, max)

    def round(self, decimals: int = 0) -> Any:
        return FUNCTIONS[np.round](self, decimals)

    def __getitem__(self, index: Any) -> Traced:
        offsets = self._offsets(index)
        if offsets == self.graph.centre:
            return self.copy()
        if all(_is_stored(part, self.graph) for part in self.parts):
            return Traced(self.graph, *(_moved(part, offsets, self.graph) for part in self.parts))
        return self.held(Hold(users_line()), offsets)

    def held(self, hold: Hold, offsets: tuple[int, ...]) -> Traced:
        graph, dtype = self.graph, self.parts[0].dtype
        node = graph.node("hold", self.dtype, hold, *self.parts)
        shifts = (Shift(part, offsets) for part in range(len(self.parts)))
        return Traced(graph, *(graph.node("shift", dtype, shift, node) for shift in shifts))

    def _offsets(self, index: Any) -> tuple[int, ...]:
        given = index if isinstance(index, tuple) else (index,)
        form = "u[" + ", ".join(f"d{axis}" for axis in "zyx"[-self.ndim :]) + "]"
        if any(isinstance(one, (Traced, Parameter)) for one in given):
            raise TraceError(
                f"an offset must be a fixed integer; to choose among neighbours or cells, {WHERE}"
            )
        if len(given) != self.ndim or not all(isinstance(one, (int, np.integer)) for one in given):
            raise TraceError(
                f"a traced array takes no slices, but a whole offset for each axis "
                f"{axis_names(self.ndim)}: {form} is each cell's neighbour, and u the cell itself"
            )
        if max(map(abs, given)) > MOST_REACH:
            raise TraceError(f"in {form}, an offset may be at most {MOST_REACH} each way")
        return tuple(map(int, given))

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **options: Any) -> Any:
        if method != "__call__":
            raise TraceError(f"np.{ufunc.__name__}.{method} cannot be traced, as {TOTAL}")
        return FUNCTIONS[np.ufunc](ufunc, *operands, **options)

    def __array_function__(self, function: Any, _: Any, operands: Any, options: Any) -> Any:
        if any(
            isinstance(one, NDArrayOperatorsMixin) and type(one) is not Traced for one in operands
        ):
            return NotImplemented  # for a stack to take it
        if function not in FUNCTIONS:
            raise TraceError(
                f"np.{function.__name__} cannot be traced; write it for one cell, with offsets "
                "such as u[0, 1], NumPy's elementwise functions and np.where"
            )
        return FUNCTIONS[function](*operands, **options)

    def __setitem__(self, index: Any, value: Any) -> NoReturn:
        raise TraceError(
            f"a traced array cannot be assigned to; return its next value. For some cells, {WHERE}"
        )

    def __bool__(self) -> NoReturn:
        raise TraceError(
            f"this differs from cell to cell, so Python cannot decide on it. For `if`, {WHERE}; "
            "for max and min, np.maximum and np.minimum; for `and`, `or` and `not`, &, | and ~"
        )

    def __float__(self) -> NoReturn:
        raise TraceError(
            "this differs from cell to cell, so it is no plain number. Use NumPy's functions, "
            "such as np.exp for math.exp, and u.astype(float) for float(u); to look it up in an "
            "array, give that in `tables`"
        )

    __int__ = __index__ = __complex__ = __round__ = __float__

    def __iter__(self) -> NoReturn:
        raise TraceError(f"Python cannot go through a traced array, as {TOTAL}")

    __len__ = __iter__

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise TraceError(
            "a traced array has no values yet, so only NumPy's own functions take it. Give those "
            "no list, but a stack: np.mean(np.stack([a, b]), axis=0)"
        )

    __jax_array__ = __array__

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"a traced array has no attribute {name!r}")
        if name in ("shape", "size"):
            raise TraceError("a rule serves any shape; give the function the arguments nx, ny, nz")
        raise TraceError(f"an array's `{name}` cannot be traced, as {TOTAL}")

    def __repr__(self) -> str:
        return f"<traced array of {self.dtype}>"


def _is_stored(node: Node, graph: Graph) -> bool:
    return node.operation in ("read", "shift") and node.detail.offsets == graph.centre


def _moved(node: Node, offsets: tuple[int, ...], graph: Graph) -> Node:
    detail = dataclasses.replace(node.detail, offsets=offsets)
    return graph.node(node.operation, node.dtype, detail, *node.operands)


class Table:
    """A row of numbers, which a traced array of integers may index."""

    def __init__(self, graph: Graph, name: str, dtype: np.dtype[Any]) -> None:
        self._graph, self._name, self.dtype = graph, name, dtype

    def __getitem__(self, index: Any) -> Traced:
        dtype = np.asarray(sample(index)).dtype
        if dtype.kind not in "iu" or (is_number(index) and index < 0):
            raise TraceError(f"the table `{self._name}` takes an integer index, from 0 on")
        (node,) = convert(self._graph, index, dtype).parts
        return Traced(self._graph, self._graph.node("element", self.dtype, self._name, node))

    def __iter__(self) -> NoReturn:
        raise TraceError(f"the table `{self._name}` may change its length; loop over a range")


def sample(given: Any) -> Any:
    """What stands for an operand where NumPy is asked for the type of a result."""
    if isinstance(given, Traced):
        return np.ones(1, given.dtype)
    if isinstance(given, Parameter):
        return type(given.value)(1)
    if is_number(given):
        return given
    if isinstance(given, Table):
        raise TraceError("a table must be indexed, as in w[x]")
    if not hasattr(given, "shape"):
        raise TraceError(f"a traced array cannot be combined with {type(given).__name__}")
    raise TraceError(
        f"an array of shape {tuple(given.shape)} cannot be part of the function. Give it in "
        "`inputs`, or a row in `tables`, and take it as an argument. For a stack with an array for "
        "each of its elements, give it more axes: w[:, None, None]"
    )


def graph_of(operands: Sequence[Any]) -> Graph:
    graphs = {one.graph for one in operands if isinstance(one, Traced)}
    if len(graphs) != 1:
        raise TraceError("a traced array serves only within the call that it was given to")
    return graphs.pop()


def cast(graph: Graph, node: Node, dtype: np.dtype[Any]) -> Node:
    """Always, as C may have computed it in a wider type than its own."""
    return graph.node("prefix", dtype, f"({c_type(dtype)})", node)


def _literal(graph: Graph, value: Any) -> Node:
    dtype = value.dtype
    if dtype.kind == "f" and not math.isfinite(value):
        text = "NAN" if math.isnan(value) else "INFINITY" if value > 0 else "-INFINITY"
        return cast(graph, graph.node("literal", dtype, text), dtype)
    if dtype.kind == "i" and value == np.iinfo(dtype).min:  # C has no literal for it
        return graph.node("prefix", dtype, "~", _literal(graph, ~value))
    digits = str(value if dtype.kind == "f" else int(value))
    return graph.node("literal", dtype, digits + SUFFIXES.get(dtype.name, ""))


def _number(graph: Graph, given: Parameter, dtype: np.dtype[Any]) -> Node:
    if given.name:
        own = own_type(given.value)
        node = graph.node("name", own, given.name)
    else:
        own = dtype if dtype.kind == "f" else np.dtype("i8")
        if (key := (given.text, type(given.value), own)) not in graph.derived:
            graph.derived[key] = (graph.new_name("p"), given, own)
        node = graph.node("name", own, graph.derived[key][0])
    return node if own == dtype else cast(graph, node, dtype)


def _within(dtype: np.dtype[Any], value: Any) -> Any:
    if not np.iinfo(dtype).min <= value <= np.iinfo(dtype).max:
        raise ArgumentError(
            f"a parameter gives {value}, which is too large for the {dtype} that it meets; convert "
            "that array with astype"
        )
    return value


def convert(graph: Graph, given: Any, dtype: np.dtype[Any]) -> Traced:
    """Any operand as a traced array of that type, as by astype."""
    c_type(dtype)
    is_complex = np.iscomplexobj(sample(given))
    if dtype.kind == "c":
        parts = (given.real, given.imag) if is_complex else (given, 0)
        return Traced(graph, *(convert(graph, one, part_of(dtype)).parts[0] for one in parts))
    if is_complex and dtype.kind != "b":
        raise TraceError(f"{dtype} would lose the imaginary part; take .real, or abs()")
    if isinstance(given, Parameter):
        if dtype.kind == "b":
            given = Parameter.of(bool, "bool({})", given)
        elif dtype.kind in "iu" and dtype != "i8":
            given = Parameter.of(functools.partial(_within, dtype), f"{dtype}({{}})", given)
        return Traced(graph, _number(graph, given, dtype))
    if not isinstance(given, Traced):
        with np.errstate(over="ignore"):
            return Traced(graph, _literal(graph, np.asarray(given).astype(dtype)[()]))
    graph_of([given, Traced(graph)])
    if given.dtype == dtype:
        return given.copy()
    if dtype.kind == "b":
        return convert(graph, given != 0, dtype)
    return Traced(graph, cast(graph, given.parts[0], dtype))


def operate(operation: str, dtype: Any, detail: str | None, *operands: Traced) -> Traced:
    """One operation of C, on real operands."""
    graph = operands[0].graph
    return Traced(graph, graph.node(operation, dtype, detail, *(x.parts[0] for x in operands)))


def joined(real: Traced, imag: Traced) -> Traced:
    return Traced(real.graph, *real.parts, *imag.parts)
