"""A time step, compiled for the device and applied in fused passes."""

from __future__ import annotations

import dataclasses
import math
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from ctypes import c_int64
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi
from ._abi import lib
from ._axes import Axes, Pairs, Widths, c_sides, from_c, listed
from ._context import Schedule
from ._errors import ArgumentError, DivergedError, Error, check
from ._field import Field
from ._function_rule import FunctionRule
from ._guard import Guard
from ._ingredients import Ingredients
from ._object import Object
from ._points import Probes, Sources, c_samples
from ._progress import Progress, shown
from ._rule import Number, Table, table_values, weights_of
from ._run import BatchSize, Report, Run
from ._stages import Rule, Temporary, Walls, stages_of
from ._step import Step
from ._storage import using
from ._totals import Total
from ._tracer import Function, Trace
from ._values import (
    Count,
    by_name,
    choice,
    described,
    doubles,
    doubles_at,
    instance,
    integer,
    string,
    switch,
    text,
    type_of,
    unmasked,
    unpack,
)
from ._views import pin_viewed, viewed
from ._walls import Side, Wall, WallKind, one_wall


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
    stages: int
    reach: Pairs


class Stencil(Object):
    """Collective. Compiles and plans a rule: a function, C text, a list of stages, or weights.

    A function takes the fields of `evolve`, by name or else in order, and returns their next
    values. By name it takes NAME_prev, inputs, numbers, tables, totals, and x, nx, step and so on.

    A text assigns NAME_next for each field of `evolve`, which may be just one, and reads these
    and `inputs` as NAME(dx), NAME(dx, dy) or NAME(dx, dy, dz), by the grid's axes, and those of
    `remember` as NAME_prev. A stage is a text or a Stage, and reads what the earlier ones have
    assigned. A temporary is given by its kind of wall, by None if it needs none, by Walls, or by a
    Temporary.

    A number is an int or a float, and a table a row of them; either may be paired with a dtype.
    Probes and sources go by the name of a field or of a component, as in "v[1]". The settings are
    those of ovl_stencil_config; `reach` and `real` are inferred. Closing leaves the fields open.
    """

    def __init__(
        self,
        rule: Rule | Function | Trace,
        evolve: Field | Sequence[Field] | Mapping[str, Field],
        *,
        remember: Mapping[str, Field] | None = None,
        inputs: Mapping[str, Field] | None = None,
        temporaries: Mapping[str, Temporary | Walls] | None = None,
        constants: Mapping[str, Number] | None = None,
        parameters: Mapping[str, Number] | None = None,
        tables: Mapping[str, Table] | None = None,
        sources: Mapping[str, Sources] | None = None,
        probes: Mapping[str, Probes] | None = None,
        totals: Mapping[str, Total] | None = None,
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
        flush_subnormals: bool = False,
    ) -> None:
        listing = [*evolve.values()] if isinstance(evolve, Mapping) else listed(evolve)
        self.grid = instance(next(iter(listing), None), Field, "evolve").grid
        self._group = group = self.grid._group
        with group.together():
            given = Ingredients(
                rule,
                evolve,
                by_name(remember, "remember"),
                by_name(inputs, "inputs"),
                by_name(temporaries, "temporaries"),
                by_name(constants, "constants"),
                by_name(parameters, "parameters"),
                by_name(tables, "tables"),
                by_name(totals, "totals"),
                by_name(sources, "sources"),
                real,
            )
            self.fields = given.fields
            """By the names that the rule reads."""
            self._function = None
            if callable(rule) or isinstance(rule, Trace):
                self._function = FunctionRule(given)
                given = self._function.as_text(given)
            stages, weights = stages_of(given.rule), None
            if not stages:
                weights, reach = weights_of(rule, reach, self.grid.ndim)
            texts = "\n".join(stage.rule for stage in stages)
            self.text = str(self._function.trace) if self._function else texts
            """The rule's, which for a function is what it was traced into."""
            config = _abi.stencil_config(
                weights=None if weights is None else doubles(weights, "rule"),
                reach=c_sides(0 if reach is None else reach, self.grid.ndim, "reach"),
                real=type_of(given.real),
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
                flush_subnormals=bool(flush_subnormals),
            )
            step = Step(self.grid, config.real)
            step.add_fields(given.evolve, given.remember, given.inputs)
            step.add_temporaries(given.temporaries)
            step.add_numbers(given.constants, given.parameters)
            step.add_tables(given.tables)
            step.add_totals(given.totals)
            step.add_stages(stages)
            step.add_sources(given.sources, len(stages) or 1)
            step.add_probes({self._spelt(n): one for n, one in by_name(probes, "probes").items()})
        self._temporaries, self._source_counts = step.temporaries, step.source_counts
        self._probes, self._changing = step.probes, given.changing
        self._stored = [*self.fields.values()]
        self._config, self._report = _abi.run_config(), _abi.run_report()  # of short calls
        self._totals = {name: total for name, total in step.totals.items() if total.records}
        group.match(the_number_of_stages_fields_and_other_names=len(step.calls))
        try:
            with group.together(), Guard():  # planning is long enough for Ctrl-C
                create, destroy = lib.ovl_stencil_create, lib.ovl_stencil_destroy
                self._resource = group.create(self, create, destroy, self.grid._pointer, config)
                for function, *arguments in step.calls:
                    _check_naming(function(self._pointer, *arguments), arguments[0])
                pin_viewed(group, self.fields)
                self._plan()
        except BaseException as error:
            super().close()
            if self._function and isinstance(error, Error):
                error.args = (self._function.explain(str(error)),)
            raise

    def _plan(self) -> None:
        fields = self._stored
        with using(self._group, fields, None, waits=True) as stream:
            self.grid.context.wait(stream)
            check(lib.ovl_stencil_plan(self._pointer))
        self._live.needs += [field._binding for field in fields]
        for field in fields:
            field._stencils.append(self._live)
        info = self._describe()
        self._batch_size = BatchSize(info.fuse, info.interval)
        self._forget_records()

    def _spelt(self, name: str) -> str:
        return self._function.spelt(name) if self._function else name

    def _describe(self) -> Any:
        return described(lib.ovl_stencil_describe, self._pointer)

    @property
    def info(self) -> StencilInfo:
        info, ndim = self._describe(), self.grid.ndim
        describe = lib.ovl_stencil_describe_field
        fields = [described(describe, self._pointer, index) for index in range(info.fields)]
        names = {self._spelt(name): name for name in self.fields}
        return unpack(
            StencilInfo,
            info,
            schedule=_abi.SCHEDULE[info.schedule],
            origin=_abi.ORIGIN[info.origin],
            changes=tuple(names[string(field.name)] for field in fields if field.changes),
            alternates=tuple(names[string(field.name)] for field in fields if field.alternates),
            reach=tuple(zip(from_c(info.reach.lo, ndim), from_c(info.reach.hi, ndim))),
        )

    @property
    def step(self) -> int:
        """The steps that all runs have taken."""
        return int(self._describe().step)

    def set_step(self, step: int) -> None:
        """Collective. Declares that the fields hold that step, and drops all records."""
        with self._group.together():
            step = integer(step, "step", 64)
        check(lib.ovl_stencil_set_step(self._pointer, step))
        self._forget_records()

    @property
    def parameters(self) -> dict[str, Any]:
        """Their present values."""
        return self._function.parameters(self._numbers()) if self._function else self._numbers()

    def _numbers(self) -> dict[str, float]:
        describe, count = lib.ovl_stencil_describe_number, self._describe().numbers
        numbers = [described(describe, self._pointer, index) for index in range(count)]
        return {string(one.name): one.value for one in numbers if not one.constant}

    def set_parameters(self, /, **parameters: Any) -> None:
        """Changes parameters for later runs. Nothing is compiled or sent."""
        if self._function:
            parameters = self._function.numbers_with(parameters, lambda: self.parameters)
        for name, value in parameters.items():
            given = float(unmasked(value, name))
            check(lib.ovl_stencil_set_parameter(self._pointer, text(name, "name"), given))

    def _follow_walls(self) -> None:
        """A function's temporaries have the walls of its fields."""
        for name, wall in self._function.changed_walls() if self._function else ():
            self.set_walls(name, wall)

    def set_tables(self, /, **tables: ArrayLike) -> None:
        """Collective. Gives tables other values, of any number. Nothing is compiled."""
        with self._group.together():
            spelt = {name: text(self._spelt(name), "name") for name in sorted(tables)}
            given = [(spelt[name], *table_values(name, tables[name])) for name in spelt]
        self._group.match(the_number_of_tables=len(given))
        for arguments in given:
            check(lib.ovl_stencil_set_table(self._pointer, *arguments))

    def set_samples(self, name: str, samples: ArrayLike, first: int | None = None) -> None:
        """Collective. Replaces sources' samples, from the step numbered `first`, or the next."""
        name = self._spelt(name)
        with self._group.together():
            given = c_samples(samples, _named(self._source_counts, name, "sources"))
            first = self.step + 1 if first is None else integer(first, "first", 64)
        check(lib.ovl_stencil_set_samples(self._pointer, text(name, "name"), first, *given))

    def set_walls(
        self,
        name: str,
        wall: WallKind | Wall,
        value: Any = None,
        *,
        axis: Axes | None = None,
        side: Side = "both",
        spacing: float | tuple[float, ...] = 1,
    ) -> None:
        """Collective. Changes the numbers of a temporary's walls, as Field.set_walls does."""
        with self._group.together():
            config = _named(self._temporaries, name, "temporary")
            given = one_wall(wall, value, axis, side, spacing)
            calls = given._calls(self.grid.ndim, config.components, config.centring, config)
        for arguments in calls:
            check(lib.ovl_stencil_set_walls(self._pointer, text(name, "name"), *arguments))

    def alternate_frame(self, name: str, value: float | Callable[..., float]) -> None:
        """Collective. Gives an evolving field a second frame: a value, or value(*indices)."""

        def evaluate(cell: Any, *_: object) -> float:
            def compute() -> None:
                given = value(*from_c(cell, self.grid.ndim)) if callable(value) else value
                found.append(float(unmasked(given, "value")))

            found: list[float] = []
            return 0 if guard.error or guard.call(compute) else found[0]

        with self._group.together():
            spelt = text(self._spelt(name), "name")
        with self._group.together(), Guard() as guard, self._group.calling():
            function = _abi.value_fn(evaluate)
            guard.check(lib.ovl_stencil_alternate_frame(self._pointer, spelt, function, None))

    def swap_frames(self, name: str) -> None:
        """Collective. Swaps an evolving field's frame with the next step's, to read or write it."""
        with self._group.together():
            spelt = text(self._spelt(name), "name")
        check(lib.ovl_stencil_swap_frames(self._pointer, spelt))

    def run(
        self,
        steps: Count,
        *,
        tolerance: float = 0,
        check_every: int = 0,
        measure: bool = True,
        progress: Progress = None,
        stream: Any = None,
        same_inputs: bool = False,
    ) -> Report:
        """Collective. Takes so many steps, or stops at the first tested one within the tolerance.

        Without `measure` it saves the last step's residual, and so lets NaNs pass. Ctrl-C, or an
        exception in `progress(steps_taken)`, on any rank stops all at one step, which `step` then
        gives, with the fields valid. While `progress` runs they are between steps, and not for use.
        `progress=True` shows a bar.
        """
        group = self._group
        self._follow_walls()
        plain = not (tolerance or check_every or progress or self._gathered)
        if plain and group.ranks == 1 and self._batch_size.takes_whole(steps):
            return self._run_whole(int(steps), measure, stream, same_inputs)
        with Guard() as guard, group.running(), ExitStack() as stack:
            with group.together():
                steps, every = integer(steps, "steps", 64), integer(check_every, "check_every", 64)
                told = stack.enter_context(shown(progress, steps, bool(tolerance), group.rank))
                settings = (steps, float(tolerance), every, measure, told, bool(same_inputs))
                run = Run(group, self._pointer, self._batch_size, self.step, *settings)
                self._admit_records(run.first + steps)
            with using(group, self._stored, stream, waits=True) as chosen:
                report = run.take(chosen, bool(viewed(group, self._changing)), guard)
            if progress is True and told:
                told(report.steps)
            return report

    def _is_viewed(self) -> bool:
        return any(map(Field._is_viewed_and_movable, self._changing.values()))

    def _run_whole(self, steps: int, measure: bool, stream: Any, same_inputs: bool) -> Report:
        """With one rank and one batch there is nothing to agree on, and no way to stop halfway."""
        group, config, report, pointer = self._group, self._config, self._report, self._pointer
        group.expect_idle()
        config.steps, config.same_inputs, config.in_place = steps, same_inputs, self._is_viewed()
        try:
            group.runner = threading.get_ident()
            with using(group, self._stored, stream, waits=True) as config.stream:
                start = time.perf_counter()
                check(lib.ovl_stencil_run(pointer, config, report if measure else None))
                seconds = time.perf_counter() - start
        except DivergedError as error:
            raise group.shared(error) from None
        finally:
            group.runner = None
        self._batch_size.note(steps, seconds)
        return Report(steps, False, report.residual if measure else math.nan, seconds)

    def queue(
        self, steps: Count, *, stream: Any = None, in_place: bool = True, same_inputs: bool = False
    ) -> None:
        """Collective. Puts so many steps into the stream, as ovl_stencil_queue does.

        With a `stream`, as a capture needs, it waits for no other.
        Without `in_place` it may save a copy, but the fields that change may then have no views.
        """
        config, pointer = self._config, self._pointer
        self._follow_walls()
        config.steps, config.in_place = integer(steps, "steps", 64), in_place
        config.same_inputs = same_inputs
        if not in_place and self._is_viewed():
            raise ArgumentError("a field that changes has a view, so the run must be `in_place`")
        with using(self._group, self._stored, stream, follows=stream is None) as config.stream:
            check(lib.ovl_stencil_queue(pointer, config))

    def _forget_records(self) -> None:
        self._gathered = dict.fromkeys((*self._probes, *self._totals), self.step)

    def _admit_records(self, last: int) -> None:
        """The library would notice only in the batch that overflows."""
        for kind, configs in (("the probes of", self._probes), ("the total", self._totals)):
            for name, config in configs.items():
                needed = last // config.every - self._gathered[name] // config.every
                if needed > config.records:
                    raise ArgumentError(
                        f"{kind} {name} would hold {needed} records, but `records` is "
                        f"{config.records}; gather them between shorter runs"
                    )

    def gather_probes(self, name: str, root: int = 0) -> NDArray[np.float64] | None:
        """Collective. The root gets a field's new records, a row for each; the others get None."""
        name = self._spelt(name)
        with self._group.together():
            probes, count = _named(self._probes, name, "probes"), c_int64()
            root = integer(root, "root")
            values = np.empty((probes.records if root == self._group.rank else 0, probes.count))
        spelt, address = text(name, "name"), doubles_at(values.ctypes.data)
        check(lib.ovl_stencil_gather_probes(self._pointer, spelt, root, address, count))
        self._gathered[name] = self.step
        return values[: count.value].copy() if root == self._group.rank else None

    def gather_total(self, name: str) -> NDArray[np.float64]:
        """Collective. Every rank gets a total's new records."""
        name = self._spelt(name)
        with self._group.together():
            total, count = _named(self._totals, name, "total with `records`"), c_int64()
            values = np.empty(total.records)
        spelt, address = text(name, "name"), doubles_at(values.ctypes.data)
        check(lib.ovl_stencil_gather_total(self._pointer, spelt, address, count))
        self._gathered[name] = self.step
        return values[: count.value].copy()


def _check_naming(status: int, name: object) -> None:
    """For a call that adds something by that name."""
    try:
        check(status)
    except ArgumentError as error:
        if isinstance(name, bytes):
            error.args = (str(error).replace("`field`", f"`{string(name)}`"),)
        raise


def _named(things: Mapping[str, Any], name: str, kind: str) -> Any:
    if name not in things:
        others = f", only {', '.join(map(repr, things))}" if things else ""
        raise ArgumentError(f"the stencil has no {kind} named {name!r}{others}")
    return things[name]
