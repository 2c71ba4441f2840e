"""Sums, extremes and norms, with the same bits on any layout and device."""

from __future__ import annotations

from collections.abc import Sequence
from ctypes import c_double, pointer
from typing import Any, Literal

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


class Quantity:
    """One result of a reduction, as ovl_quantity."""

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
        choice(operation, _abi.OPERATION, "operation")
        if len(fields) != (count := OPERANDS.get(operation, 1)):
            raise ArgumentError(f"{operation} is of {count} field(s), not of {len(fields)}")
        for field in fields:
            instance(field, Field, "fields")

    def _in_c(self) -> Any:
        first = self.fields[0]
        clip = None if self.clip is None else c_box(resolve(self.clip, first.cells, "clip"))
        return _abi.quantity(
            operation=_abi.OPERATION.index(self.operation),
            fields=tuple(field._pointer for field in self.fields),
            atol=self.atol,
            rtol=self.rtol,
            clip=clip and pointer(clip),
            **first._pick(self.components),
        )


class Reduction(Object):
    """Collective. A plan for up to 16 quantities at once, over fields of one context."""

    def __init__(self, quantities: Quantity | Sequence[Quantity]) -> None:
        self.quantities = tuple(instance(one, Quantity, "quantities") for one in listed(quantities))
        if not self.quantities:
            raise ArgumentError("a reduction needs at least one quantity")
        self._fields = [field for quantity in self.quantities for field in quantity.fields]
        self._group = group = self._fields[0]._group
        with group.together():
            made = [quantity._in_c() for quantity in self.quantities]
        config = _abi.reduction_config(quantities=array_of(_abi.quantity, made), count=len(made))
        self._resource = group.create(
            self, lib.ovl_reduction_create, lib.ovl_reduction_destroy, config
        )
        self._resource.needs += [field._binding for field in self._fields]

    def run(self, stream: Any = None) -> NDArray[np.float64]:
        """Collective. Waits, and gives every rank a result for each quantity."""
        results = (c_double * len(self.quantities))()
        with using(self._group, self._fields, stream, waits=True) as chosen:
            check(lib.ovl_reduction_run(self._pointer, results, chosen))
        return np.array(results)

    def queue(self, out: Any, stream: Any = None) -> None:
        """Collective. Leaves the results in a float64 array on the device, for later work."""
        layout, count = layout_of(out, self._group.on_gpu), len(self.quantities)
        if layout.dtype != np.float64 or layout.shape != (count,) or not layout.is_dense():
            raise ArgumentError(f"`out` must be a contiguous float64 array of shape ({count},)")
        others = stream_with(out) if self._group.on_gpu else []
        with using(self._group, self._fields, stream, others) as chosen:
            check(lib.ovl_reduction_queue(self._pointer, doubles_at(layout.address), chosen))


def reduce(operation: Operation, *fields: Field, **options: Any) -> float:
    """Collective. One Quantity, with no plan. On many ranks a Reduction is quicker in a loop."""
    quantity, result = Quantity(operation, *fields, **options), c_double()
    group = fields[0]._group
    with group.together():
        given = quantity._in_c()
    with using(group, fields, None, waits=True) as stream:
        check(lib.ovl_reduce(given, result, stream))
    return result.value
