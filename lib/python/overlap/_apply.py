"""The one call: an array and a rule in, an array out."""

from __future__ import annotations

import functools
import math
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any, Literal, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from . import _abi, _mpi
from ._arrays import expect_plain, is_on_gpu, is_tensor
from ._axes import listed, per_axis
from ._context import Context, Device
from ._errors import ArgumentError, DivergedError, NotConvergedError
from ._field import Field
from ._fit import fit_layout, fit_reach
from ._grid import Grid
from ._reduction import reduce
from ._stages import Rule, walls_of
from ._stencil import Stencil
from ._streams import stream_with
from ._values import Count, by_name, choice, instance, plain_array, type_of
from ._walls import OF_SCIPY, Wall

Array = TypeVar("Array")
Mode = Literal["reflect", "constant", "nearest", "mirror", "wrap"]

MOST_STEPS = 10**6  # towards a tolerance, unless `steps` is given

_one_at_a_time = threading.RLock()  # may use a context


@functools.cache
def _own_context(gpu: int | None, device: Device) -> Context:
    """For the arrays on that GPU, which is current, or for those on the host."""
    return Context(_mpi.SELF, device=device if gpu is None else "gpu")


def _enter_gpu(stack: ExitStack, array: Any) -> int | None:
    if not is_on_gpu(array):
        return None
    if is_tensor(array):
        stack.enter_context(sys.modules["torch"].cuda.device(array.device))
        return int(array.device.index)
    return int(stack.enter_context(array.device).id)


def _take(given: Any, name: str) -> tuple[Any, np.dtype[Any]]:
    """It is only copied, so it may lie in any way."""
    expect_plain(given, name)
    if not is_on_gpu(given):
        array = plain_array(given, name)
        dtype = array.dtype.newbyteorder("=")
    elif is_tensor(given) or isinstance(given, getattr(sys.modules.get("cupy"), "ndarray", ())):
        array, dtype = given, np.dtype(given.__cuda_array_interface__["typestr"])
    else:
        raise TypeError(f"on the GPU, `{name}` must be a CuPy or PyTorch array; try cupy.asarray")
    if not 1 <= array.ndim <= _abi.AXES:
        raise ArgumentError(f"`{name}` must have 1 to 3 axes, as grids do, not {array.ndim}")
    type_of(dtype, f"`{name}`")
    return array, dtype


def _as_kind_of(model: Any, array: Any) -> Any:
    if is_tensor(model):
        return sys.modules["torch"].as_tensor(array, device=model.device)
    return sys.modules["cupy"].asarray(array) if is_on_gpu(model) else array


def _finish(field: Field, array: Any) -> None:
    """Waits for a copy between the two."""
    for stream in stream_with(array):
        field.grid.context.wait(stream)


def _load(field: Field, array: Any) -> None:
    if is_on_gpu(array):
        _as_kind_of(array, field.view(field.tile))[...] = array[tuple(field.tile)]
        _finish(field, array)
    else:
        field.write(array[field.tile])


def _unload(field: Field, model: Any) -> Any:
    group = field._group
    if is_on_gpu(model) and group.ranks == 1:
        view = _as_kind_of(model, field.view(field.tile))
        copy = view.clone() if is_tensor(model) else view.copy()
        _finish(field, copy)
        return copy
    whole = field.gather()
    with group.together():
        whole = np.empty(field.cells.shape, field.dtype) if whole is None else whole
    group.broadcast(whole)
    return _as_kind_of(model, whole)


@overload
def apply(
    array: Sequence[Any],
    rule: Rule,
    steps: Count | None = None,
    *,
    mode: Mode | Sequence[Mode] = "reflect",
    cval: float = 0,
    origin: int | Sequence[int] = 0,
    walls: Wall | Sequence[Wall] = (),
    inputs: Mapping[str, Any] | None = None,
    tolerance: float = 0,
    measure: bool = True,
    context: Context | None = None,
    **options: Any,
) -> NDArray[Any]: ...
@overload
def apply(
    array: Array,
    rule: Rule,
    steps: Count | None = None,
    *,
    mode: Mode | Sequence[Mode] = "reflect",
    cval: float = 0,
    origin: int | Sequence[int] = 0,
    walls: Wall | Sequence[Wall] = (),
    inputs: Mapping[str, Any] | None = None,
    tolerance: float = 0,
    measure: bool = True,
    context: Context | None = None,
    **options: Any,
) -> Array: ...
def apply(
    array: Any,
    rule: Rule,
    steps: Count | None = None,
    *,
    mode: Mode | Sequence[Mode] = "reflect",
    cval: float = 0,
    origin: int | Sequence[int] = 0,
    walls: Wall | Sequence[Wall] = (),
    inputs: Mapping[str, Any] | None = None,
    tolerance: float = 0,
    measure: bool = True,
    context: Context | None = None,
    **options: Any,
) -> Any:
    """Applies a rule or weights to an array of 1 to 3 axes, and returns a new one of its kind.

    With weights, a step is scipy.ndimage.correlate, whose `mode`, `cval` and `origin` these are;
    `mode` may differ by axis. `walls` take its place on their sides of `array`. The rule may also
    read the arrays of `inputs`. Other options are those of Stencil.

    It takes one step by default. With a tolerance it goes on to the first step whose residual is
    within that, and raises NotConvergedError after `steps`, or a million. If finite values give NaN
    or infinity it raises DivergedError, unless `measure` is False.

    It runs on this rank alone. With a context it is collective: all ranks give the same array,
    share the work unless it is too small to cut, and get the whole result.
    """
    with _one_at_a_time, ExitStack() as stack:
        if context is None:
            context = _own_context(_enter_gpu(stack, _take(array, "array")[0]), "auto")
        with instance(context, Context, "context").together():
            given = [("array", array), *by_name(inputs, "inputs").items()]
            arrays = [_take(one, name) for name, one in given]
            shape = tuple(arrays[0][0].shape)
            modes = per_axis(mode, len(shape), "mode")
            for name in modes:
                choice(name, (*OF_SCIPY, "wrap"), "mode")
            for (name, _), (one, _) in zip(given, arrays):
                _check_fit(name, one, shape, context)
            walls = walls_of(listed(walls), "walls")
            options["reach"] = fit_reach(rule, options.get("reach"), origin, len(shape))
            mirrors_cell = "mirror" in modes or any(one.kind == "mirror-cell" for one in walls)
            layout = fit_layout(shape, rule, options["reach"], context.ranks, mirrors_cell)
        planes, rows, columns = (1, 1, *shape)[-3:]
        counts = {"the_axes": len(shape), "the_planes": planes, "the_rows": rows}
        counts.update(the_columns=columns, the_inputs=len(given) - 1, the_walls=len(walls))
        context._group.match(**counts, whether_the_reach_allows_tiles=bool(layout))
        if not layout:
            context = _own_context(_enter_gpu(stack, array), context.device)
            layout = (1,) * len(shape)
        periodic = [name == "wrap" for name in modes]
        grid = stack.enter_context(Grid(context, shape, periodic=periodic, layout=layout))
        fields = [stack.enter_context(Field(grid, dtype)) for _, dtype in arrays]
        for field in fields:
            _set_walls(field, modes, cval)
        for wall in walls:
            fields[0].set_walls(wall)
        named = dict(zip(inputs or {}, fields[1:]))
        options["residual"] = bool(tolerance)
        stencil = stack.enter_context(Stencil(rule, fields[0], inputs=named, **options))
        with context.together():
            for field, (one, _) in zip(fields, arrays):
                _load(field, one)
        steps = (MOST_STEPS if tolerance else 1) if steps is None else steps
        report = stencil.run(steps, tolerance=tolerance, measure=False)
        result = _unload(fields[0], array)
        if tolerance and not report.converged:
            raise context._group.shared(
                NotConvergedError(report.steps, report.residual, tolerance, result)
            )
        if measure and math.isfinite(cval) and not _is_finite(fields[0]):
            _load(fields[0], arrays[0][0])
            if all(map(_is_finite, fields)):
                raise context._group.shared(
                    DivergedError(
                        f"finite values have given NaN or infinity by step {report.steps}: the "
                        "rule is unstable, or divides by zero. To allow that, give measure=False"
                    )
                )
        return result


def _is_finite(field: Field) -> bool:
    return field.dtype.kind != "f" or math.isfinite(reduce("max-norm", field))


def _set_walls(field: Field, modes: Sequence[str], cval: float) -> None:
    try:
        for axis, name in enumerate(modes):
            if name == "mirror" and field.grid.shape[axis] == 1:
                name = "nearest"
            if name != "wrap":
                field.set_walls(OF_SCIPY[name], cval if name == "constant" else None, axis=axis)
    except ArgumentError as error:
        raise ArgumentError(str(error).replace("`value`", "`cval`")) from None


def _check_fit(name: str, array: Any, shape: tuple[int, ...], context: Context) -> None:
    if 0 in shape:
        raise ArgumentError(f"`{name}` is empty: its shape is {shape}")
    if tuple(array.shape) != shape:
        raise ArgumentError(f"`{name}` has the shape {tuple(array.shape)}, not {shape}")
    if is_on_gpu(array) and context.device != "gpu":
        raise ArgumentError(f"`{name}` is on the GPU, but the context is on the CPU")
