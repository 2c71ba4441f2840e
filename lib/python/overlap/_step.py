"""A stencil's arguments, as the calls that describe its step to the library."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ._abi import lib
from ._axes import Box
from ._field import Field
from ._grid import Grid
from ._points import Probes, Sources
from ._rule import Number, Table, number, table
from ._stages import Stage, Temporary, Walls, walls_of
from ._totals import Total
from ._values import instance, text


class Step:
    """Making the calls is collective, so all arguments are converted before the first."""

    def __init__(self, grid: Grid, real: int) -> None:
        self._grid, self._real = grid, real
        self._cells: dict[str, Box] = {}
        self._numbers: list[str] = []
        self.calls: list[tuple[Any, ...]] = []
        """Each is a function, and its arguments after the stencil."""
        # The C configs, by name.
        self.temporaries: dict[str, Any] = {}
        self.probes: dict[str, Any] = {}
        self.totals: dict[str, Any] = {}
        self.source_counts: dict[str, int] = {}

    def _call(self, function: Any, name: str, *arguments: Any) -> None:
        self.calls.append((function, text(name, "name"), *arguments))

    def add_fields(
        self,
        evolve: Mapping[str, Field],
        remember: Mapping[str, Field],
        inputs: Mapping[str, Field],
    ) -> None:
        self._cells.update((name, field.cells) for name, field in evolve.items())
        for function, fields in (
            (lib.ovl_stencil_evolve, evolve),
            (lib.ovl_stencil_remember, remember),
            (lib.ovl_stencil_input, inputs),
        ):
            for name, field in fields.items():
                self._call(function, name, field._pointer)

    def add_temporaries(self, temporaries: Mapping[str, Temporary | Walls]) -> None:
        ndim = self._grid.ndim
        for name, given in temporaries.items():
            temporary = given if isinstance(given, Temporary) else Temporary(given)
            config = self.temporaries[name] = temporary._in_c(ndim, self._real)
            self._cells[name] = temporary._cells(self._grid)
            self._call(lib.ovl_stencil_temporary, name, config)
            for wall in walls_of(temporary.walls, name):
                for arguments in wall._calls(ndim, config.components, config.centring, config):
                    self._call(lib.ovl_stencil_set_walls, name, *arguments)

    def add_numbers(
        self, constants: Mapping[str, Number], parameters: Mapping[str, Number]
    ) -> None:
        for function, numbers in (
            (lib.ovl_stencil_constant, constants),
            (lib.ovl_stencil_parameter, parameters),
        ):
            for name, given in numbers.items():
                self._call(function, name, *number(name, given, self._real))
                self._numbers.append(name)

    def add_tables(self, tables: Mapping[str, Table]) -> None:
        for name, given in tables.items():
            self._call(lib.ovl_stencil_table, name, *table(name, given, self._real))

    def add_totals(self, totals: Mapping[str, Total]) -> None:
        for name, total in totals.items():
            self.totals[name] = instance(total, Total, name)._in_c(self._grid.ndim, self._numbers)
            self._call(lib.ovl_stencil_total, name, self.totals[name])
            self._numbers.append(name)

    def add_stages(self, stages: Sequence[Stage]) -> None:
        """After all that they name."""
        for stage in stages:
            config = stage._in_c(self._cells, self._numbers)
            self.calls.append((lib.ovl_stencil_stage, config))

    def add_probes(self, probes: Mapping[str, Probes]) -> None:
        for name, given in probes.items():
            self.probes[name] = instance(given, Probes, name)._in_c(self._grid.ndim)
            self._call(lib.ovl_stencil_probe, name, self.probes[name])

    def add_sources(self, sources: Mapping[str, Sources], stages: int) -> None:
        for name, given in sources.items():
            config = instance(given, Sources, name)._in_c(self._grid.ndim, stages)
            self.source_counts[name] = config.count
            self._call(lib.ovl_stencil_source, name, config)
