"""The mirror of overlap.h and overlap_io.h. A test compares it with them."""

from __future__ import annotations

import functools
from ctypes import (
    CDLL,
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_uint64,
    c_void_p,
    sizeof,
)
from typing import Any

from ._library import MPI_Handle, core, declare, load_io

AXES = 3

# An enum is its names, in order.
Enum = tuple[str, ...]
STATUS: Enum = (
    *("ok", "argument", "unavailable", "memory", "compile"),
    *("device", "transport", "io", "callback", "timeout", "diverged"),
)
DEVICE_KIND: Enum = ("auto", "gpu", "cpu")
TRANSPORT_KIND: Enum = ("auto", "nccl", "mpi")
SCHEDULE: Enum = ("auto", "edges-first", "exchange-first", "serial")
SWITCH: Enum = ("auto", "on", "off")
TYPE: Enum = ("f64", "f32", "i32", "u8", "bytes", "integer")
WALL: Enum = ("untouched", "constant", "copy", "mirror")
ROLE: Enum = ("inputs", "outputs")
OPERATION: Enum = ("sum", "dot", "min", "max", "l2-norm", "max-norm", "error-norm")
OMISSION: Enum = ("nothing", "exchanges", "sweeps")
ORIGIN: Enum = ("modelled", "tuned", "cached")
OVERWRITE = 1
KEEP: Enum = ("rule", "constants", "walls", "periodic", "inputs", "parameters")  # from bit 1 on


def face_bit(axis: int) -> int:
    return 1 << axis


def side_bit(axis: int, high: bool) -> int:
    return 1 << 2 * axis + high


class _Sized(Structure):
    def __init__(self, **members: Any) -> None:
        super().__init__(size=sizeof(self), **members)


def _plain(**members: Any) -> Any:
    return type("struct", (Structure,), {"_fields_": list(members.items())})


def _sized(**members: Any) -> Any:
    return type("struct", (_Sized,), {"_fields_": [("size", c_size_t), *members.items()]})


def _all(kind: Any, names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), kind)


# fmt: off
_text, _pointer, _cell = c_char_p, c_void_p, c_int64 * AXES
box = _plain(lo=_cell, hi=_cell)
sides = _plain(lo=c_int * AXES, hi=c_int * AXES)
spread = _plain(min=c_double, mean=c_double, max=c_double)

timeout_fn = CFUNCTYPE(None, _text, _pointer)
value_fn = CFUNCTYPE(c_double, POINTER(c_int64), c_int, _pointer)
walls_fn = CFUNCTYPE(c_int, POINTER(sides), _pointer, _pointer)
launch_fn = CFUNCTYPE(c_int, POINTER(box), _pointer, _pointer)
progress_fn = CFUNCTYPE(None, c_int64, _pointer)

software_info = _sized(
    **_all(_text, "compiler built_cuda built_nccl mpi driver cuda nvrtc nccl"), gpus=c_int64)
context_config = _sized(
    comm=MPI_Handle, device=c_int, transport=c_int, loopback=c_bool, check=c_bool, gpu_aware=c_int,
    threads=c_int64, timers=c_int, delay=c_double, bandwidth=c_double, simulate=c_int64,
    timeout=c_double, on_timeout=timeout_fn, user=_pointer)
context_info = _sized(
    comm=MPI_Handle, **_all(c_int, "rank ranks gpus threads device transport"),
    **_all(c_bool, "loopback check gpu_aware timers"), **_all(c_double, "delay bandwidth timeout"),
    simulate=c_int64, nodes=c_int, shared_gpus=c_bool, shared_cores=c_bool,
    **_all(_text, "host cores model gpu_id gpu_bus"))
timers_report = _sized(
    **_all(spread, "span pack transfer unpack edges interior wait reduce exchanges messages bytes"),
    hidden=c_double)
grid_config = _sized(
    periodic=c_bool * AXES, layout=c_int * AXES, cells=_cell, cuts=POINTER(c_int64) * AXES)
grid_info = _sized(axes=c_int, layout=c_int * AXES, cells=box, tile=box, walls=sides)
field_config = _sized(
    type=c_int, ghosts=sides, centring=c_int, components=c_int, planar=c_bool, element_bytes=c_int,
    stride=_cell, component_stride=c_int64)
field_info = _sized(
    context=_pointer, **_all(c_int, "axes type centring components element_bytes"),
    **_all(box, "cells framed owned tile stored"), data=_pointer, stride=_cell,
    component_stride=c_int64, periodic=c_bool * AXES)
halo_entry = _plain(field=_pointer, depth=sides, corners=c_bool)
halo_config = _sized(
    fields=POINTER(_pointer), entries=POINTER(halo_entry), count=c_int, corners=c_bool,
    reverse=c_bool, fill_walls=walls_fn, user=_pointer)
halo_info = _sized(
    peers=c_int, messages=c_int, bytes=c_int64, launches=c_int, direct=c_bool, schedule=c_int)
kernel_config = _sized(
    launch=launch_fn, user=_pointer, reach=sides, role=c_int, schedule=c_int, centring=c_int,
    grow=sides, clip=POINTER(box))
quantity = _plain(
    operation=c_int, fields=_pointer * 3, atol=c_double, rtol=c_double, first_component=c_int,
    components=c_int, clip=POINTER(box))
reduction_config = _sized(quantities=POINTER(quantity), count=c_int64)
stencil_config = _sized(
    rule=_text, real=c_int, reach=sides, residual=c_bool, schedule=c_int, fuse=c_int64,
    prelude=_text, weights=POINTER(c_double), interval=c_int64,
    **_all(c_int, "lane_cells warp_steps graph omit"), tune=c_double)
stencil_info = _sized(
    fuse=c_int, schedule=c_int, graph=c_bool, step=c_int64,
    **_all(c_int, "interval lane_cells warp_steps origin trials"),
    modelled_seconds=c_double, chosen_seconds=c_double, fields=c_int, fingerprint=c_uint64,
    numbers=c_int)
stencil_field_info = _sized(
    name=_text, field=_pointer, **_all(c_bool, "changes alternates driven written"))
stencil_number_info = _sized(name=_text, value=c_double, type=c_int, constant=c_bool)
run_config = _sized(
    steps=c_int64, tolerance=c_double, check_every=c_int64, stream=_pointer, progress=progress_fn,
    user=_pointer)
run_report = _sized(steps=c_int64, converged=c_bool, residual=c_double, seconds=c_double)
probes_config = _sized(cells=POINTER(c_int64), count=c_int64, every=c_int64, records=c_int64)

formats_info = _sized(hdf5=_text, png=_text, netcdf=_text)
file_info = _sized(type=c_int, axes=c_int, cells=c_int64 * (AXES + 1))
save_config = _sized(
    name=_text, time=c_double, range=c_double * 2, pixels=c_int64, first_component=c_int,
    components=c_int, flags=c_int64)
named_field = _plain(name=_text, field=_pointer)
attribute = _plain(name=_text, text=_text, values=POINTER(c_double), count=c_int64)
checkpoint_config = _sized(
    stencil=_pointer, fields=POINTER(named_field), field_count=c_int64, step=c_int64,
    attributes=POINTER(attribute), attribute_count=c_int64, flags=c_int64)
checkpoint_info = _sized(
    version=c_int, step=c_int64, attributes=POINTER(attribute), attribute_count=c_int64)
# fmt: on

_made = POINTER(_pointer)
_destroy = (None, _pointer)


def _method(*arguments: Any) -> tuple[Any, ...]:
    """It takes a handle first, and returns a status."""
    return (c_int, _pointer, *arguments)


CORE_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "ovl_error_message": (_text,),
    "ovl_error_set": (c_int, c_int, _text),
    "ovl_version": (_text,),
    "ovl_software_describe": (c_int, POINTER(software_info)),
    "ovl_cache_check": (c_int,),
    "ovl_context_create": (c_int, POINTER(context_config), _made),
    "ovl_context_describe": _method(POINTER(context_info)),
    "ovl_context_agree": _method(c_int),
    "ovl_context_wait": _method(_pointer),
    "ovl_context_wait_mpi": _method(POINTER(MPI_Handle), c_int, _text),
    "ovl_context_watch": _method(_text),
    "ovl_context_destroy": _destroy,
    "ovl_timers_read": _method(POINTER(timers_report)),
    "ovl_timers_reset": _method(),
    "ovl_grid_create": _method(POINTER(grid_config), _made),
    "ovl_grid_describe": _method(POINTER(grid_info)),
    "ovl_grid_owner": _method(POINTER(c_int64), POINTER(c_int)),
    "ovl_grid_check_room": _method(c_int64),
    "ovl_grid_destroy": _destroy,
    "ovl_field_create": _method(POINTER(field_config), _made),
    "ovl_field_wrap": _method(POINTER(field_config), _pointer, _made),
    "ovl_field_rebind": _method(_pointer),
    "ovl_field_describe": _method(POINTER(field_info)),
    "ovl_field_set_walls": _method(c_int, c_int, POINTER(c_double)),
    "ovl_field_write": _method(POINTER(box), _pointer),
    "ovl_field_read": _method(POINTER(box), _pointer),
    "ovl_field_read_with_walls": _method(POINTER(box), _pointer),
    "ovl_field_gather": _method(POINTER(box), c_int, _pointer),
    "ovl_field_scatter": _method(POINTER(box), c_int, _pointer),
    "ovl_field_checksum": _method(POINTER(box), POINTER(c_uint64)),
    "ovl_field_destroy": _destroy,
    "ovl_halo_create": (c_int, POINTER(halo_config), _made),
    "ovl_halo_describe": _method(POINTER(halo_info)),
    "ovl_halo_begin": _method(_pointer),
    "ovl_halo_end": _method(_pointer),
    "ovl_halo_exchange": _method(_pointer),
    "ovl_halo_overlap": _method(POINTER(kernel_config), _pointer),
    "ovl_halo_destroy": _destroy,
    "ovl_reduction_create": (c_int, POINTER(reduction_config), _made),
    "ovl_reduction_run": _method(POINTER(c_double), _pointer),
    "ovl_reduction_queue": _method(_pointer, _pointer),
    "ovl_reduction_destroy": _destroy,
    "ovl_stencil_create": _method(POINTER(stencil_config), _made),
    "ovl_stencil_evolve": _method(_text, _pointer),
    "ovl_stencil_remember": _method(_text, _pointer),
    "ovl_stencil_input": _method(_text, _pointer),
    "ovl_stencil_constant": _method(_text, c_int, c_double),
    "ovl_stencil_parameter": _method(_text, c_int, c_double),
    "ovl_stencil_set_parameter": _method(_text, c_double),
    "ovl_stencil_probe": _method(_text, POINTER(probes_config)),
    "ovl_stencil_plan": _method(),
    "ovl_stencil_describe": _method(POINTER(stencil_info)),
    "ovl_stencil_describe_field": _method(c_int, POINTER(stencil_field_info)),
    "ovl_stencil_describe_number": _method(c_int, POINTER(stencil_number_info)),
    "ovl_stencil_set_step": _method(c_int64),
    "ovl_stencil_alternate_frame": _method(_text, value_fn, _pointer),
    "ovl_stencil_swap_frames": _method(_text),
    "ovl_stencil_run": _method(POINTER(run_config), POINTER(run_report)),
    "ovl_stencil_gather_probes": _method(_text, c_int, _pointer, POINTER(c_int64)),
    "ovl_stencil_destroy": _destroy,
}

IO_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "ovl_formats_describe": (c_int, POINTER(formats_info)),
    "ovl_file_describe": _method(_text, POINTER(file_info)),
    "ovl_file_load": _method(_text),
    "ovl_file_load_filled": _method(_text, c_double),
    "ovl_file_save": _method(_text, POINTER(save_config)),
    "ovl_file_check_save": _method(_text, POINTER(save_config)),
    "ovl_file_save_table": _method(_pointer, c_int64, c_int64, _text),
    "ovl_file_check_save_table": _method(c_int64, c_int64, _text),
    "ovl_checkpoint_save": _method(_text, POINTER(checkpoint_config)),
    "ovl_checkpoint_check_save": _method(_text, POINTER(checkpoint_config)),
    "ovl_checkpoint_open": _method(_text, _made),
    "ovl_checkpoint_describe": _method(POINTER(checkpoint_info)),
    "ovl_checkpoint_load": _method(POINTER(checkpoint_config)),
    "ovl_checkpoint_close": _destroy,
}

lib = declare(core, CORE_FUNCTIONS)


@functools.cache
def io() -> CDLL:
    return declare(load_io(), IO_FUNCTIONS)
