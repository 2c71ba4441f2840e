"""Sums, extremes and norms, with the same bits on any layout and device."""

from __future__ import annotations

import math
from collections.abc import Sequence
from ctypes import c_double, pointer
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._abi import lib
from ._arrays import layout_of
from ._axes import Slices, c_box, listed, resolve
from ._errors import ArgumentError, check
from ._field import Field
from ._object import Object
from ._storage import using
from ._streams import stream_with
from ._values import array_of, choice, doubles_at, instance

Operation = Literal["sum", "dot", "min", "max", "l2-norm", "max-norm", "error-norm"]
OPERANDS = {"dot": 2, "error-norm": 3}
MOST_COMPLEX = 8  # quantities in a plan, where each takes two of the library's


class Quantity:
    """One result of a reduction, as ovl_quantity. A "dot" conjugates its first field, as vdot."""

    def __init__(
        self,
        operation: Operation,
        *fields: Field,
        atol: float = 0,
        rtol: float = 0,
        components: int | slice | None = None,
        clip: Slices | None = None,
    ) -> None:
        self.operation, self.fields, self.atol, self.rtol = operation, fields, atol, rtol
        self.components, self.clip = components, clip
        choice(operation, get_args(Operation), "operation")
        if len(fields) != (count := OPERANDS.get(operation, 1)):
            raise ArgumentError(f"{operation} is of {count} field(s), not of {len(fields)}")
        for field in fields:
            instance(field, Field, "fields")._expect_numbers()

    def _is_complex(self) -> bool:
        return self.fields[0].dtype.kind == "c" and self.operation in ("sum", "dot")

    def _is_whole(self) -> bool:
        return self.fields[0].dtype.kind in "biu" and self.operation in ("sum", "min", "max")

    def _imaginary_in_c(self) -> Any:
        """That of a real result is a sum of nothing."""
        if self._is_complex():
            return self._in_c(rest=True)
        first = self.fields[0]
        return Quantity("sum", first, clip=(slice(0, 0),) * first.grid.ndim)._in_c()

    def _in_c(self, rest: bool = False) -> Any:
        first = self.fields[0]
        clip = None if self.clip is None else c_box(resolve(self.clip, first.cells, "clip"))
        return _abi.quantity(
            operation=_abi.OPERATION.index(f"{self.operation}-rest" if rest else self.operation),
            fields=tuple(field._pointer for field in self.fields),
            atol=self.atol,
            rtol=self.rtol,
            clip=clip and pointer(clip),
            **first._pick(self.components),
        )


class Reduction(Object):
    """Collective. A plan for up to 16 quantities at once, over fields of one context.

    If one is complex, all results are complex128, and there may be 8.
    """

    def __init__(self, quantities: Quantity | Sequence[Quantity]) -> None:
        self.quantities = tuple(instance(one, Quantity, "quantities") for one in listed(quantities))
        if not self.quantities:
            raise ArgumentError("a reduction needs at least one quantity")
        self._fields = [field for quantity in self.quantities for field in quantity.fields]
        self._group = group = self._fields[0]._group
        is_complex = any(quantity._is_complex() for quantity in self.quantities)
        self._dtype: np.dtype[Any] = np.dtype(complex if is_complex else float)
        with group.together():
            if is_complex and len(self.quantities) > MOST_COMPLEX:
                raise ArgumentError(
                    f"a reduction with a complex result has at most {MOST_COMPLEX} quantities"
                )
            made = []
            for quantity in self.quantities:
                made += [quantity._in_c(), *([quantity._imaginary_in_c()] if is_complex else [])]
        config = _abi.reduction_config(quantities=array_of(_abi.quantity, made), count=len(made))
        self._resource = group.create(
            self, lib.ovl_reduction_create, lib.ovl_reduction_destroy, config
        )
        self._resource.needs += [field._binding for field in self._fields]

    def run(self, stream: Any = None) -> NDArray[Any]:
        """Collective. Waits, and gives every rank a result for each quantity."""
        results = np.empty(len(self.quantities), self._dtype)
        with using(self._group, self._fields, stream, waits=True) as chosen:
            check(lib.ovl_reduction_run(self._pointer, doubles_at(results.ctypes.data), chosen))
        return results

    def queue(self, out: Any, stream: Any = None) -> None:
        """Collective. Leaves the results in an array on the device, for later work."""
        layout, count = layout_of(out, self._group.on_gpu), len(self.quantities)
        if layout.dtype != self._dtype or layout.shape != (count,) or not layout.is_dense():
            raise ArgumentError(
                f"`out` must be a contiguous {self._dtype} array of shape ({count},)"
            )
        others = stream_with(out) if self._group.on_gpu else []
        with using(self._group, self._fields, stream, others) as chosen:
            check(lib.ovl_reduction_queue(self._pointer, doubles_at(layout.address), chosen))


def _reduce_once(quantity: Quantity, rest: bool = False) -> float:
    group, result = quantity.fields[0]._group, c_double()
    with group.together():
        given = quantity._in_c(rest)
    with using(group, quantity.fields, None, waits=True) as stream:
        check(lib.ovl_reduce(given, result, stream))
    return result.value


def reduce(operation: Operation, *fields: Field, **options: Any) -> Any:
    """Collective. One Quantity, with no plan. On many ranks a Reduction is quicker in a loop.

    The "sum", "min" and "max" of integers or bools are exact ints, and the "sum" and "dot" of
    complex numbers are complex. All else is a float.
    """
    quantity = Quantity(operation, *fields, **options)
    result = _reduce_once(quantity)
    if quantity._is_complex():
        return complex(result, _reduce_once(quantity, rest=True))
    if not quantity._is_whole() or math.isinf(result):
        return result
    return int(result) + (int(_reduce_once(quantity, rest=True)) if abs(result) >= 2**53 else 0)
