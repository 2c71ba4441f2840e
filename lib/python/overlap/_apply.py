"""The one call: arrays and a rule in, arrays out."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, overload

from numpy.typing import NDArray

from . import _driver, _mpi
from ._context import Context, Device
from ._errors import NotConvergedError
from ._fit import fit_layout
from ._plan import Plan
from ._progress import Progress
from ._repeat import note, repeated
from ._request import Request, on_host
from ._stages import Rule, Walls
from ._system import Modes, System
from ._tracer import Function
from ._values import Count, instance

Arrays = TypeVar("Arrays")

MOST_STEPS = 10**6  # towards a tolerance, unless `steps` is given
ALONE = contextlib.nullcontext()

_one_at_a_time = threading.RLock()  # may use a context
_own_contexts: dict[tuple[int | None, Device], Context] = {}


def _own_context(gpu: int | None, device: Device = "auto") -> Context:
    """For the arrays on that GPU, which is current, or for those on the host."""
    key: tuple[int | None, Device] = (gpu, device if gpu is None else "gpu")
    if key not in _own_contexts:
        _own_contexts[key] = Context(_mpi.SELF, device=key[1])
    return _own_contexts[key]


def _new_plan(context: Context, request: Request) -> Plan:
    """Collective. Arrays that are too small to cut get one on each rank."""
    system, shape = request.system, request.system.first.shape
    with context.together():
        system.check(context)
        problem = request.problem()
        walls = [wall for given in problem.walls.values() for wall in given]
        mirrors_cell = "mirror" in problem.modes or any(one.kind == "mirror-cell" for one in walls)
        reach = problem.options["reach"]
        layout = fit_layout(shape, problem.rule, reach, context.ranks, mirrors_cell)
    planes, rows, columns = (1, 1, *shape)[-3:]
    counts = {"the_axes": len(shape), "the_planes": planes, "the_rows": rows}
    counts.update(the_columns=columns, the_fields=system.changing)
    counts.update(the_inputs=len(system.arrays) - system.changing, the_walls=len(walls))
    context._group.match(**counts, whether_the_reach_allows_tiles=bool(layout))
    if not layout:
        context, layout = _own_context(system.first.gpu, context.device), (1,) * len(shape)
    return Plan(context, problem, layout)


def _plan_for(context: Context, request: Request) -> Plan:
    plan: Plan = context._plans.find(request.key)
    if plan is None:
        plan = context._plans.make(request.key, functools.partial(_new_plan, context, request))
    elif request.parameters:
        with context.together() if context.ranks > 1 else ALONE:
            plan.set_parameters(request.parameters)
    return plan


@overload
def apply(
    array: Sequence[float] | Sequence[Sequence[float]],
    rule: Rule | Function,
    steps: Count | None = None,
    **options: Any,
) -> NDArray[Any]: ...
@overload
def apply(
    array: Arrays,
    rule: Rule | Function,
    steps: Count | None = None,
    *,
    mode: Modes = "reflect",
    cval: complex = 0,
    origin: int | Sequence[int] = 0,
    walls: Walls | Mapping[str, Walls] = (),
    inputs: Mapping[str, Any] | None = None,
    out: Arrays | None = None,
    tolerance: float = 0,
    measure: bool = True,
    progress: Progress = None,
    context: Context | None = None,
    **options: Any,
) -> Arrays: ...
def apply(
    array: Any,
    rule: Rule | Function,
    steps: Count | None = None,
    *,
    mode: Modes = "reflect",
    cval: complex = 0,
    origin: int | Sequence[int] = 0,
    walls: Walls | Mapping[str, Walls] = (),
    inputs: Mapping[str, Any] | None = None,
    out: Any = None,
    tolerance: float = 0,
    measure: bool = True,
    progress: Progress = None,
    context: Context | None = None,
    **options: Any,
) -> Any:
    """Applies a function, a text or weights to an array of 1 to 3 axes. Returns one of its kind.

    A system of arrays is a dict, or for a function also a tuple. The result is new, or else `out`,
    which may be `array`. The rule may also read the arrays of `inputs`. Other options, such as
    `parameters`, are those of Stencil. The plan is kept for later calls; see clear_plans.

    With weights, a step is scipy.ndimage.correlate, whose `mode`, `cval` and `origin` these are;
    `mode` may differ by axis. `walls` take its place on their sides: of the arrays that change, or
    of those that a dict names.

    It takes one step by default. With a tolerance it goes on to the first step whose residual is
    within that, and raises NotConvergedError after `steps`, or a million. If finite values give NaN
    or infinity it raises DivergedError, unless `measure` is False or it is one step of weights.
    `progress=True` shows a bar.

    It runs on this rank alone. With a context it is collective: all ranks give the same array,
    share the work unless it is too small to cut, and get the whole result.
    """
    steps = (MOST_STEPS if tolerance else 1) if steps is None else steps
    is_short = not (tolerance or progress)
    is_simple = type(cval) is type(origin) is int and type(mode) is str and is_short
    is_simple = is_simple and not (cval or origin or options or inputs or walls or context)
    rule = on_host(rule)
    with _one_at_a_time:
        if is_simple and (result := repeated(array, rule, steps, mode, out, measure)) is not None:
            return result
        settings = (cval, origin, walls, bool(tolerance), steps == 1 and not tolerance)
        with ALONE if context is None else instance(context, Context, "context").together():
            system = System(array, rule, inputs)
            request = Request(rule, system, mode, settings, options)
            with _driver.current(system.first.gpu):
                results, targets = system.outs(out)
        given, report = list(system.arrays.values()), None
        # After a step that is not finite, the arrays must still show whether they were.
        is_lost = out is not None and measure and any(a.overlaps(b) for a in given for b in targets)
        with _driver.current(system.first.gpu if context is None else None):
            context = context or _own_context(system.first.gpu)
            plan = _plan_for(context, request)
            try:
                if is_lost or not (is_short and plan.run_whole(given + targets, steps, measure)):
                    report = plan.run(given, steps, tolerance, measure, progress)
                    plan.store(targets, _own_context)
            finally:
                if not context._plans.has(request.key):
                    plan.close()
        if is_simple and not report and context._plans.has(request.key):
            note(array, system.first, rule, steps, mode, plan)
        result = system.packed(results, out is None)
        if tolerance and report and not report.converged:
            error = NotConvergedError(report.steps, report.residual, tolerance, result)
            raise context._group.shared(error)
        return result


def trace(
    array: Any,
    function: Function,
    *,
    mode: Modes = "reflect",
    inputs: Mapping[str, Any] | None = None,
    **options: Any,
) -> str:
    """The text that `apply` makes of a function, given the same arguments. Nothing is compiled."""
    return str(System(array, function, inputs).trace(function, mode, options))


def clear_plans(context: Context | None = None) -> None:
    """Frees the plans that `apply` has kept for a context, which is collective, or for none."""
    with _one_at_a_time:
        for one in [instance(context, Context, "context")] if context else _own_contexts.values():
            one._plans.clear()
