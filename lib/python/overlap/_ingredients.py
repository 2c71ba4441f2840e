"""What a stencil is made from."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

from ._errors import ArgumentError
from ._field import Field
from ._points import Sources
from ._rule import Number, Table, real_for
from ._stages import Temporary, Walls, evolving_name, stages_of
from ._totals import Total
from ._tracer import first_names
from ._values import dtype_of, instance


@dataclasses.dataclass
class Ingredients:
    """Stencil's arguments of those names. `evolve` becomes a dict, and `real` a dtype."""

    rule: Any
    evolve: Any
    remember: Mapping[str, Field]
    inputs: Mapping[str, Field]
    temporaries: Mapping[str, Temporary | Walls]
    constants: Mapping[str, Number]
    parameters: Mapping[str, Number]
    tables: Mapping[str, Table]
    totals: Mapping[str, Total]
    sources: Mapping[str, Sources]
    real: Any

    def __post_init__(self) -> None:
        self.by_position = not isinstance(self.evolve, Mapping)
        if self.by_position:
            fields = self.evolve if isinstance(self.evolve, (tuple, list)) else [self.evolve]
            self.evolve = dict(zip(self._names(len(fields)), fields))
        self.changing = {**self.evolve, **{f"{n}_prev": one for n, one in self.remember.items()}}
        self.fields: dict[str, Field] = {**self.changing, **self.inputs}
        for name, field in self.fields.items():
            instance(field, Field, name)._expect_numbers(f"`{name}`")
        inferred = real_for(field.dtype for field in self.fields.values())
        self.real = inferred if self.real is None else dtype_of(self.real)

    def _names(self, count: int) -> list[str]:
        if callable(self.rule):
            return first_names(self.rule, count)
        if count > 1:
            raise ArgumentError("for a text, `evolve` must be a dict with its names for the fields")
        return [evolving_name(stages_of(self.rule), self.temporaries)]
