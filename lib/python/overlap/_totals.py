"""Reductions of an expression, taken within a run."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import Any, Literal

from . import _abi
from ._axes import Axes, c_centring
from ._rule import code_of
from ._values import choice, integer


@dataclasses.dataclass(frozen=True)
class Total:
    """The sum, the least or the greatest of an expression over the grid, after each step.

    The stages may read it by its name. With `records`, the device keeps so many, one for `every`
    so many steps. `faces` says over which indices it is taken, as for a Field.
    """

    operation: Literal["sum", "min", "max"]
    expression: str
    records: int = 0
    every: int = 1
    faces: Axes = ()

    def _in_c(self, ndim: int, numbers: Iterable[str]) -> Any:
        choice(self.operation, ("sum", "min", "max"), "operation")
        return _abi.total_config(
            operation=_abi.OPERATION.index(self.operation),
            expression=code_of(self.expression, "expression", numbers),
            centring=c_centring(self.faces, ndim),
            every=integer(self.every, "every", 64) or 1,
            records=integer(self.records, "records", 64),
        )
