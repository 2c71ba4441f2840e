"""A rule, compiled for the device and applied in fused passes."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from ctypes import c_int64
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _abi
from ._abi import lib
from ._axes import Widths, c_cell
from ._context import Schedule
from ._errors import ArgumentError, check
from ._field import Field
from ._guard import Guard
from ._object import Object
from ._rule import Number, Rule, evolving_name, number, real_for, rule_members
from ._run import BatchSize, Report, Run
from ._storage import using
from ._values import (
    Count,
    Scalar,
    array_of,
    choice,
    described,
    doubles_at,
    dtype_of,
    instance,
    integer,
    string,
    switch,
    text,
    type_of,
    unmasked,
    unpack,
)
from ._views import ViewKeeper, pin_viewed


@dataclasses.dataclass(frozen=True)
class Probes:
    """Cells (y, x) to record after every so many steps, and how many records the device keeps."""

    cells: Sequence[Sequence[int]] | NDArray[np.integer[Any]]
    records: int
    every: int = 1

    def _in_c(self) -> Any:
        indices = [
            index for cell in unmasked(self.cells, "cells") for index in c_cell(cell, 2, "cells")
        ]
        return _abi.probes_config(
            cells=array_of(c_int64, indices),
            count=len(indices) // 2,
            every=integer(self.every, "every", 64) or 1,
            records=integer(self.records, "records", 64),
        )


@dataclasses.dataclass(frozen=True)
class StencilInfo:
    """As ovl_stencil_info. `changes` and `alternates` name the fields that do."""

    fuse: int
    schedule: Schedule
    graph: bool
    step: int
    interval: int
    lane_cells: int
    warp_steps: int
    origin: Literal["modelled", "tuned", "cached"]
    trials: int
    modelled_seconds: float
    chosen_seconds: float
    fingerprint: int
    changes: tuple[str, ...]
    alternates: tuple[str, ...]


class Stencil(Object):
    """Collective. Compiles and plans a rule: C text, or a 2D array of weights to correlate with.

    The rule assigns NAME_next for each field of `evolve`, which may be just one, and reads these
    and `inputs` as NAME(dx, dy), and those of `remember` as NAME_prev(dx, dy). A number is an int,
    a float, or a pair of a value and its dtype. The settings are those of ovl_stencil_config;
    `reach` and `real` are inferred.
    """

    def __init__(
        self,
        rule: Rule,
        evolve: Field | Mapping[str, Field],
        *,
        remember: Mapping[str, Field] | None = None,
        inputs: Mapping[str, Field] | None = None,
        constants: Mapping[str, Number] | None = None,
        parameters: Mapping[str, Number] | None = None,
        probes: Mapping[str, Probes] | None = None,
        prelude: str | None = None,
        reach: Widths | None = None,
        real: DTypeLike | None = None,
        residual: bool = False,
        schedule: Schedule = "auto",
        fuse: int = 0,
        interval: int = 0,
        lane_cells: int = 0,
        warp_steps: int = 0,
        graph: bool | None = None,
        omit: Literal["nothing", "exchanges", "sweeps"] = "nothing",
        tune: float = 0,
    ) -> None:
        first = next(iter(evolve.values()), None) if isinstance(evolve, Mapping) else evolve
        self.grid = instance(first, Field, "evolve").grid
        self._group = group = self.grid._group
        with group.together():
            evolve = evolve if isinstance(evolve, Mapping) else {evolving_name(rule): evolve}
            changing = {**evolve, **{f"{n}_prev": field for n, field in (remember or {}).items()}}
            self.fields = {**changing, **(inputs or {})}
            """By the names that the rule reads."""
            calls: list[tuple[Any, ...]] = [
                (function, text(name, "name"), instance(field, Field, name)._pointer)
                for function, fields in (
                    (lib.ovl_stencil_evolve, evolve),
                    (lib.ovl_stencil_remember, remember or {}),
                    (lib.ovl_stencil_input, inputs or {}),
                )
                for name, field in fields.items()
            ]
            inferred = real_for(field.dtype for field in self.fields.values())
            config = _abi.stencil_config(
                **rule_members(rule, reach, map(str, [*(parameters or ()), *(constants or ())])),
                real=type_of(inferred if real is None else dtype_of(real)),
                prelude=None if prelude is None else text(prelude, "prelude"),
                residual=residual,
                schedule=choice(schedule, _abi.SCHEDULE, "schedule"),
                fuse=integer(fuse, "fuse", 64),
                interval=integer(interval, "interval", 64),
                lane_cells=integer(lane_cells, "lane_cells"),
                warp_steps=integer(warp_steps, "warp_steps"),
                graph=switch(graph),
                omit=choice(omit, _abi.OMISSION, "omit"),
                tune=tune,
            )
            for function, numbers in (
                (lib.ovl_stencil_constant, constants or {}),
                (lib.ovl_stencil_parameter, parameters or {}),
            ):
                calls += [(function, *number(*item, config.real)) for item in numbers.items()]
            self._probes = {n: instance(p, Probes, n)._in_c() for n, p in (probes or {}).items()}
            calls += [(lib.ovl_stencil_probe, text(n, "name"), p) for n, p in self._probes.items()]
        group.match(the_number_of_fields_numbers_and_probes=len(calls))
        try:
            with group.together(), Guard():  # planning is long enough for Ctrl-C
                create, destroy = lib.ovl_stencil_create, lib.ovl_stencil_destroy
                self._resource = group.create(self, create, destroy, self.grid._pointer, config)
                for function, *arguments in calls:
                    check(function(self._pointer, *arguments))
                pin_viewed(group, self.fields)
                self._plan(changing, bool(remember))
        except BaseException:
            super().close()
            raise

    def _plan(self, changing: dict[str, Field], remembers: bool) -> None:
        fields = list(self.fields.values())
        with using(self._group, fields, None, waits=True) as stream:
            self.grid.context.wait(stream)
            check(lib.ovl_stencil_plan(self._pointer))
        self._live.needs += [field._binding for field in fields]
        for field in fields:
            field._stencils.append(self._live)
        info = self._describe()
        self._batch_size = BatchSize(info.fuse, info.interval)
        self._view_keeper = ViewKeeper(self._group, changing, trades=remembers and info.fuse == 1)
        self._forget_records()

    def _describe(self) -> Any:
        return described(lib.ovl_stencil_describe, self._pointer)

    @property
    def info(self) -> StencilInfo:
        info = self._describe()
        describe = lib.ovl_stencil_describe_field
        fields = [described(describe, self._pointer, index) for index in range(info.fields)]
        return unpack(
            StencilInfo,
            info,
            schedule=_abi.SCHEDULE[info.schedule],
            origin=_abi.ORIGIN[info.origin],
            changes=tuple(string(field.name) for field in fields if field.changes),
            alternates=tuple(string(field.name) for field in fields if field.alternates),
        )

    @property
    def step(self) -> int:
        """The steps that all runs have taken."""
        return int(self._describe().step)

    def set_step(self, step: int) -> None:
        """Collective. Declares that the fields hold that step, and drops the probes' records."""
        with self._group.together():
            step = integer(step, "step", 64)
        check(lib.ovl_stencil_set_step(self._pointer, step))
        self._forget_records()

    @property
    def parameters(self) -> dict[str, float]:
        """Their present values."""
        describe, count = lib.ovl_stencil_describe_number, self._describe().numbers
        numbers = [described(describe, self._pointer, index) for index in range(count)]
        return {string(one.name): one.value for one in numbers if not one.constant}

    def set_parameters(self, /, **parameters: Scalar) -> None:
        """Changes parameters for later runs. Nothing is compiled or sent."""
        for name, value in parameters.items():
            given = float(unmasked(value, name))
            check(lib.ovl_stencil_set_parameter(self._pointer, text(name, "name"), given))

    def alternate_frame(self, name: str, value: float | Callable[[int, int], float]) -> None:
        """Collective. Gives an evolving field a second frame: a value, or value(y, x) of a cell."""

        def evaluate(cell: Any, *_: object) -> float:
            def compute() -> None:
                given = value(cell[1], cell[0]) if callable(value) else value
                found.append(float(unmasked(given, "value")))

            found: list[float] = []
            return 0 if guard.error or guard.call(compute) else found[0]

        with self._group.together():
            spelt = text(name, "name")
        with self._group.together(), Guard() as guard, self._group.calling():
            function = _abi.value_fn(evaluate)
            guard.check(lib.ovl_stencil_alternate_frame(self._pointer, spelt, function, None))

    def swap_frames(self, name: str) -> None:
        """Collective. Swaps an evolving field's frame with the next step's, to read or write it."""
        with self._group.together():
            spelt = text(name, "name")
        check(lib.ovl_stencil_swap_frames(self._pointer, spelt))

    def run(
        self,
        steps: Count,
        *,
        tolerance: float = 0,
        check_every: int = 0,
        measure: bool = True,
        progress: Callable[[int], object] | None = None,
        stream: Any = None,
    ) -> Report:
        """Collective. Takes so many steps, or stops at the first tested one within the tolerance.

        Without `measure` it saves the last step's residual, and so lets NaNs pass. Ctrl-C, or an
        exception in `progress(steps_taken)`, on any rank stops all at one step, which `step` then
        gives, with the fields valid. While `progress` runs they are between steps, and not for use.
        """
        group, fields = self._group, list(self.fields.values())
        with Guard() as guard, group.running():
            with group.together():
                steps, every = integer(steps, "steps", 64), integer(check_every, "check_every", 64)
                settings = (steps, float(tolerance), every, measure, progress)
                run = Run(group, self._pointer, self._batch_size, self.step, *settings)
                self._admit_records(run.first + steps)
            with using(group, fields, stream, waits=True) as chosen, self._view_keeper.holding():
                return run.take(chosen, guard)

    def _forget_records(self) -> None:
        self._gathered = dict.fromkeys(self._probes, self.step)

    def _records_until(self, name: str, step: int) -> int:
        every: int = self._probes[name].every
        return step // every - self._gathered[name] // every

    def _admit_records(self, last: int) -> None:
        """The library would notice only in the batch that overflows."""
        for name, probes in self._probes.items():
            if (needed := self._records_until(name, last)) > probes.records:
                raise ArgumentError(
                    f"the probes of {name} would hold {needed} records, but `records` is "
                    f"{probes.records}; gather them between shorter runs"
                )

    def gather_probes(self, name: str, root: int = 0) -> NDArray[np.float64] | None:
        """Collective. The root gets a field's new records, a row for each; the others get None."""
        with self._group.together():
            if name not in self._probes:
                raise ArgumentError(f"the stencil has no probes of {name!r}")
            root, probes, count = integer(root, "root"), self._probes[name], c_int64()
            values = np.empty((probes.records if root == self._group.rank else 0, probes.count))
        spelt, address = text(name, "name"), doubles_at(values.ctypes.data)
        check(lib.ovl_stencil_gather_probes(self._pointer, spelt, root, address, count))
        self._gathered[name] = self.step
        return values[: count.value].copy() if root == self._group.rank else None

    def close(self) -> None:
        """Collective. The fields stay open."""
        self._group.release(list(self._view_keeper.copiers.values()))
        super().close()
