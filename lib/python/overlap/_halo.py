"""Halo exchanges, and their overlap with a kernel of yours."""

from __future__ import annotations

import dataclasses
import weakref
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from ctypes import pointer
from typing import Any, Literal

from . import _abi
from ._abi import lib
from ._axes import (
    Axes,
    Box,
    Slices,
    Widths,
    box_from_c,
    c_box,
    c_centring,
    c_sides,
    listed,
    on_faces,
    resolve,
    walls_from_c,
)
from ._context import Schedule
from ._errors import ArgumentError, check
from ._field import Field
from ._guard import Guard
from ._object import Object
from ._storage import using
from ._streams import Stream, made_current
from ._values import array_of, choice, described, instance, unpack

Walls = tuple[tuple[bool, bool], ...]


@dataclasses.dataclass(frozen=True)
class HaloEntry:
    """A field in a halo, with the depth to fill if that is not all its ghosts.

    Without `corners` it is a star, which leaves the diagonal ghosts alone.
    """

    field: Field
    depth: Widths | None = None
    corners: bool = False


@dataclasses.dataclass(frozen=True)
class HaloInfo:
    """As ovl_halo_info."""

    peers: int
    messages: int
    bytes: int
    launches: int
    direct: bool
    schedule: Schedule


def _c_entry(entry: HaloEntry, corners: bool) -> Any:
    field = instance(entry.field, Field, "fields")
    depth = c_sides(field.ghosts if entry.depth is None else entry.depth, field.grid.ndim, "depth")
    return _abi.halo_entry(field._pointer, depth, corners or entry.corners)


class Halo(Object):
    """Collective. A plan to fill the ghosts of fields of one grid, as in ovl_halo_config.

    A plain field gets all its ghosts, unless `corners` is False. If it is True, so do entries.
    Every exchange calls `fill_walls(walls, stream)`, where `walls` is as in Grid.
    """

    def __init__(
        self,
        fields: Field | HaloEntry | Sequence[Field | HaloEntry],
        *,
        corners: bool | None = None,
        reverse: bool = False,
        fill_walls: Callable[[Walls, Stream], object] | None = None,
    ) -> None:
        given = listed(fields)
        entries = [
            one if isinstance(one, HaloEntry) else HaloEntry(one, None, corners is None)
            for one in given
        ]
        if not entries:
            raise ArgumentError("a halo needs at least one field")
        self.fields = tuple(entry.field for entry in entries)
        self.grid = instance(self.fields[0], Field, "fields").grid
        self._group, self._fill_walls = self.grid._group, fill_walls
        self._guard = Guard()
        with self._group.together():
            listing = array_of(
                _abi.halo_entry, [_c_entry(entry, bool(corners)) for entry in entries]
            )
            config = _abi.halo_config(entries=listing, count=len(listing), reverse=reverse)
        if fill_walls:
            _abi.set_callback(config, "fill_walls", _relay_walls(weakref.proxy(self)))
        self._resource = self._group.create(self, lib.ovl_halo_create, lib.ovl_halo_destroy, config)
        self._in_flight: list[Any] = []
        self._resource.needs += [config, self._in_flight, *(f._binding for f in self.fields)]

    @property
    def info(self) -> HaloInfo:
        info = described(lib.ovl_halo_describe, self._pointer)
        return unpack(HaloInfo, info, schedule=_abi.SCHEDULE[info.schedule])

    def _call_back(self, function: Any, subject: object, handle: int | None) -> bool:
        def call() -> None:
            with made_current(stream) if self._group.on_gpu else nullcontext():
                function(subject, stream)

        stream = Stream(handle or 0)
        return self._guard.call(call)

    def _call(self, function: Any, given: Any, *kernel: Any) -> None:
        handle = self._pointer
        self._group.expect_idle()
        with using(self._group, self.fields, given) as stream:
            if not kernel and not self._fill_walls:
                check(function(handle, stream))
                return
            with self._guard, self._group.calling():
                self._guard.check(function(handle, *kernel, stream))

    def exchange(self, stream: Any = None) -> None:
        """Collective. A whole exchange."""
        self._call(lib.ovl_halo_exchange, stream)

    def begin(self, stream: Any = None) -> None:
        """Collective. Until `end`, leave the ghosts alone, and write no cell that is sent."""
        self._call(lib.ovl_halo_begin, stream)
        bindings = (field._kept() for field in self.fields)  # which a rebind would change
        self._in_flight[:] = [binding.array for binding in bindings if binding]

    def end(self, stream: Any = None) -> None:
        """Collective. Later work in the stream sees the ghosts."""
        self._call(lib.ovl_halo_end, stream)
        self._in_flight.clear()

    def overlap(
        self,
        launch: Callable[[Box, Stream], object],
        *,
        role: Literal["inputs", "outputs"] = "inputs",
        reach: Widths = 0,
        schedule: Schedule = "auto",
        faces: Axes = (),
        grow: Widths = 0,
        clip: Slices | None = None,
        stream: Any = None,
    ) -> None:
        """Collective. One exchange, hidden behind calls of `launch(box, stream)`.

        The boxes cover the tile. In a call, its stream is the current one of CuPy and PyTorch. The
        settings are those of ovl_kernel_config.
        """
        axes = self.grid.ndim
        kernel = _abi.kernel_config(
            role=choice(role, _abi.ROLE, "role"),
            schedule=choice(schedule, _abi.SCHEDULE, "schedule"),
        )
        _abi.set_callback(
            kernel,
            "launch",
            lambda box, handle, _: self._call_back(launch, box_from_c(box[0], axes), handle),
        )
        if not isinstance(reach, int) or reach:
            kernel.reach = c_sides(reach, axes, "reach")
        if not isinstance(grow, int) or grow:
            kernel.grow = c_sides(grow, axes, "grow")
        if listed(faces):
            kernel.centring = c_centring(faces, axes)
        if clip is not None:
            cells = on_faces(self.grid.cells, faces)
            kernel.clip = pointer(c_box(resolve(clip, cells, "clip")))
        self._call(lib.ovl_halo_overlap, stream, kernel)


def _relay_walls(halo: Halo) -> Callable[..., bool]:
    """C keeps it, so it must not keep the halo."""
    return lambda walls, handle, _: halo._call_back(
        halo._fill_walls, walls_from_c(walls[0], halo.grid.ndim), handle
    )
