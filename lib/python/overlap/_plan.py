"""What `apply` makes for a rule and arrays of one shape, and its runs on the caller's arrays."""

from __future__ import annotations

import cmath
import dataclasses
import math
import re
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np

from . import _abi, _driver
from ._abi import lib
from ._borrowed import Borrowed
from ._context import Context
from ._errors import ArgumentError, DivergedError, check
from ._field import Field
from ._grid import Grid
from ._keys import key_of
from ._parameter import NUMBERS
from ._progress import Progress
from ._reduction import reduce
from ._run import Report
from ._stages import stages_of, walls_of
from ._stencil import Stencil
from ._tracer import Trace
from ._walls import OF_SCIPY

DIVERGED = _abi.STATUS.index("diverged")
INPUTS, OUTPUTS = map(_abi.ROLE.index, ("inputs", "outputs"))


@dataclasses.dataclass
class Problem:
    """All that a plan is made from."""

    rule: Any
    arrays: dict[str, Borrowed]  # those that change come first
    changing: int
    modes: Sequence[str]
    cval: complex
    walls: Mapping[str, Any]
    options: dict[str, Any]


class Plan:
    """Collective."""

    def __init__(self, context: Context, problem: Problem, layout: Sequence[int]) -> None:
        names, arrays = list(problem.arrays), list(problem.arrays.values())
        periodic = [mode == "wrap" for mode in problem.modes]
        self.context, self._group, self._names = context, context._group, names
        with ExitStack() as stack:
            grid = Grid(context, arrays[0].shape, periodic=periodic, layout=layout)
            stack.enter_context(grid)
            self._fields = [stack.enter_context(Field(grid, one.dtype)) for one in arrays]
            for name, field in zip(names, self._fields):
                _set_modes(field, problem.modes, problem.cval, name, field is self._fields[0])
                for wall in walls_of(problem.walls.get(name), "walls"):
                    field.set_walls(wall)
            self._changing = self._fields[: problem.changing]
            evolve = dict(zip(names, self._changing))
            inputs = dict([*zip(names, self._fields)][problem.changing :])
            self.stencil = Stencil(problem.rule, evolve, inputs=inputs, **problem.options)
            stack.enter_context(self.stencil)
            self.close = stack.pop_all().close
        sizes = [one.dtype.itemsize for one in (*arrays, *arrays[: problem.changing])]
        self.bytes = math.prod(grid.shape) * sum(sizes) // context.ranks
        self._parameters: object = None  # the key of those that were last set
        self._counts_steps = _counts_steps(problem)
        has_floats = any(field.dtype.kind in "fc" for field in self._changing)
        self._may_diverge = has_floats and cmath.isfinite(problem.cval)
        self._is_linear = not self.stencil.text
        is_checked = self._is_linear or isinstance(problem.rule, Trace)
        self._may_fault = (
            not is_checked or self._counts_steps or bool(problem.options.get("tables"))
        )
        self._place: object = None  # the stream and the thread of the last whole run
        self._all = (_abi.run_array * (len(arrays) + problem.changing))()
        self._slots = list(self._all)
        self._strides: list[tuple[int, ...]] = [()] * len(self._slots)
        for at, (slot, field) in enumerate(zip(self._all, self._fields + self._changing)):
            slot.field, slot.role = field._pointer, INPUTS if at < len(arrays) else OUTPUTS
            slot.component_stride = field._config.element_bytes
        self._whole = _abi.run_config(arrays=self._all, count=len(self._all))
        self._report, self._pointer = _abi.run_report(), self.stencil._pointer

    def _aim(self, at: int, array: Borrowed) -> None:
        slot = self._slots[at]
        slot.data = array.address
        if self._strides[at] != array.strides:
            slot.stride, self._strides[at] = array.strides[::-1], array.strides

    def _is_here(self, array: Borrowed) -> bool:
        return (array.gpu is not None) is self._group.on_gpu

    def _wait_for_other_streams(self, arrays: Sequence[Borrowed]) -> None:
        for array in arrays:
            if array.stream != arrays[0].stream and array.gpu is not None:
                self.context.wait(array.stream)

    def set_parameters(self, parameters: Mapping[str, Any]) -> None:
        if (key := key_of(parameters)) != self._parameters:
            self._parameters = None
            self.stencil.set_parameters(**parameters)
            self._parameters = key

    def _restart(self) -> None:
        if self._counts_steps:
            self.stencil.set_step(0)

    def run_whole(self, arrays: Sequence[Borrowed], steps: Any, measure: bool) -> bool:
        """One call of the library, from the first arrays to the last. Says if that has done.

        It has not if the run is long, or is measured and gives values that are not finite.
        """
        group, config, stream = self._group, self._whole, arrays[0].stream
        group.expect_usable()
        if group.ranks > 1 or not self.stencil._batch_size.takes_whole(steps):
            return False
        measures = self._measures(measure, steps)
        queues = not (measures or self._may_fault)
        for at, array in enumerate(arrays):
            if (array.gpu is not None) is not group.on_gpu:
                return False
            self._aim(at, array)
            queues = queues and array.follows and array.stream == stream
        config.steps, config.stream = steps, stream
        # Queued runs must be in one stream, and a run waits for them. A graph may outlive the plan.
        place, last = (stream, threading.get_ident()), self._place
        self._place = place
        if queues and place == last and not (stream and _driver.is_captured(stream)):
            check(lib.ovl_stencil_queue(self._pointer, config))
            return True
        self._wait_for_other_streams(arrays)
        self._restart()
        # A GPU sums the residual as it goes. On the CPU that would take ten times the step.
        report = self._report if measures and group.on_gpu else None
        if (status := lib.ovl_stencil_run(self._pointer, config, report)) == DIVERGED:
            return False
        check(status)
        outs = arrays[len(self._fields) :] if measures and not group.on_gpu else ()
        return all(np.isfinite(out.array).all() for out in outs)

    def _measures(self, measure: bool, steps: Any) -> bool:
        """One step of weights is a filter, which cannot be unstable."""
        return measure and self._may_diverge and not (self._is_linear and steps == 1)

    def _copy(self, first: int, arrays: Sequence[Borrowed]) -> None:
        """Collective. A run of no steps copies between the fields and those on their device."""
        slots = []
        for at, array in enumerate(arrays, first):
            if self._is_here(array):
                corner = zip(self._fields[0].tile.start, array.strides)
                skipped = sum(index * stride for index, stride in corner)
                self._aim(at, array._replace(address=array.address + skipped))
                slots.append(self._slots[at])
        config = _abi.run_config(arrays=(_abi.run_array * len(slots))(*slots), count=len(slots))
        config.stream = arrays[0].stream
        self._wait_for_other_streams(arrays)
        check(lib.ovl_stencil_run(self._pointer, config, None))

    def _not_finite(self, fields: Sequence[Field]) -> list[str]:
        floating = ((n, one) for n, one in zip(self._names, fields) if one.dtype.kind in "fc")
        return [name for name, one in floating if not math.isfinite(reduce("max-norm", one))]

    def run(
        self,
        arrays: Sequence[Borrowed],
        steps: Any,
        tolerance: float,
        measure: bool,
        progress: Progress,
    ) -> Report:
        """Collective. It leaves the result in the fields."""
        self._copy(0, arrays)
        with self.context.together():
            for field, array in zip(self._fields, arrays):
                if not self._is_here(array):
                    field.write(array.array[field.tile])
        measures = self._measures(measure, steps) and not self._not_finite(self._fields)
        self._restart()
        report = self.stencil.run(steps, tolerance=tolerance, measure=False, progress=progress)
        if measures and (names := self._not_finite(self._changing)):
            raise self._group.shared(
                DivergedError(
                    f"finite values have given NaN or infinity in `{names[0]}` by step "
                    f"{report.steps}: the rule is unstable, or divides by zero. To allow that, "
                    "give measure=False"
                )
            )
        return report

    def store(self, outs: Sequence[Borrowed], alone: Any) -> None:
        """Collective. `alone` gives a context of this rank, for a GPU."""
        group = self._group
        if group.ranks == 1:
            self._copy(len(self._fields), outs)
        for field, out in zip(self._changing, outs):
            if group.ranks == 1 and self._is_here(out):
                continue
            fits = out.gpu is None and out.array.flags.c_contiguous
            with group.together():
                whole = out.array if fits else np.empty(out.shape, out.dtype)
            check(lib.ovl_field_gather(field._pointer, None, 0, whole.ctypes.data))
            group.broadcast(whole)
            if out.gpu is not None:
                grid = Grid(alone(out.gpu), out.shape)
                with grid, Field.wrap(grid, out.array, strided=True) as target:
                    target.write(whole)
            elif not fits:
                out.array[...] = whole


def _counts_steps(problem: Problem) -> bool:
    rule, options = problem.rule, problem.options
    texts = rule.stages if isinstance(rule, Trace) else [stage.rule for stage in stages_of(rule)]
    named = re.search(r"\bstep\b|##", " ".join([*texts, options.get("prelude") or ""]))
    return bool(named) or any(options.get(name) for name in ("sources", "probes", "totals"))


def _set_modes(field: Field, modes: Sequence[str], cval: Any, name: str, is_first: bool) -> None:
    """Arrays after the first, such as masks, take `cval` as in np.pad."""
    if not is_first and isinstance(cval, NUMBERS):
        with np.errstate(all="ignore"):
            part = cval if field.dtype.kind == "c" else cval.real
            cval = np.asarray(part).astype(field.dtype)[()]
    try:
        for axis, mode in enumerate(modes):
            if mode == "mirror" and field.grid.shape[axis] == 1:
                mode = "nearest"
            if mode != "wrap":
                field.set_walls(OF_SCIPY[mode], cval if mode == "constant" else None, axis=axis)
    except (ArgumentError, TypeError) as error:
        raise type(error)(f"for `{name}`, " + str(error).replace("`value`", "`cval`")) from None
