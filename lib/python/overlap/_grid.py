"""The cells, and which rank owns which."""

from __future__ import annotations

from collections.abc import Sequence
from ctypes import c_int, c_int64
from typing import Any

from . import _abi
from ._abi import lib
from ._axes import box_from_c, c_cell, from_c, listed, per_axis, walls_from_c
from ._context import Context
from ._errors import ArgumentError, check
from ._object import Object
from ._values import array_of, described, instance, integer


def _configure(shape: tuple[Any, ...], periodic: Any, layout: Any, cuts: Any) -> Any:
    axes = len(shape)
    cells = c_cell(shape, axes, "shape")
    if not 1 <= axes <= _abi.AXES or min(cells) < 1:
        raise ArgumentError(f"`shape` is {shape}, but needs 1 to 3 positive lengths")
    ranks = per_axis(None if layout is None else listed(layout), axes, "layout")[::-1]
    config = _abi.grid_config(
        cells=cells,
        periodic=per_axis(periodic, axes, "periodic")[::-1],
        layout=tuple(integer(count or 0, "layout") for count in ranks),
    )
    for axis, given in enumerate(per_axis(cuts, axes, "cuts")[::-1]):
        if given is not None:
            indices = [integer(index, "cuts", 64) for index in listed(given)]
            if len(indices) < 2 or config.layout[axis] not in (0, len(indices) - 1):
                raise ArgumentError("`cuts` needs one more index than its axis has ranks")
            config.layout[axis], config.cuts[axis] = len(indices) - 1, array_of(c_int64, indices)
    return config


class Grid(Object):
    """Collective. Cells of that shape, without the frame, cut into a tile for each rank.

    `layout` has the ranks along each axis; 0 lets the library choose. `cuts` has for each axis
    None, or the indices at which tiles meet, from 0 to the axis's length.
    """

    def __init__(
        self,
        context: Context,
        shape: int | Sequence[int],
        *,
        periodic: bool | Sequence[bool] = False,
        layout: Sequence[int] | None = None,
        cuts: Sequence[Sequence[int] | None] | None = None,
    ) -> None:
        self.context = instance(context, Context, "context")
        self._group = group = context._group
        with group.together():
            config = _configure(listed(shape), periodic, layout, cuts)
        self._resource = group.create(
            self, lib.ovl_grid_create, lib.ovl_grid_destroy, group.pointer, config
        )
        info = described(lib.ovl_grid_describe, self._pointer)
        self.ndim: int = info.axes
        self.cells = box_from_c(info.cells, self.ndim)
        self.shape = self.cells.shape
        self.tile = box_from_c(info.tile, self.ndim)
        """This rank's part."""
        self.layout: tuple[int, ...] = from_c(info.layout, self.ndim)
        self.periodic: tuple[bool, ...] = from_c(config.periodic, self.ndim)
        self.walls = walls_from_c(info.walls, self.ndim)
        """For each axis, whether the tile starts and ends at a wall."""

    def owner(self, cell: int | Sequence[int]) -> int:
        """The rank whose tile has the cell. Periodic axes wrap."""
        rank, index = c_int(), (c_int64 * _abi.AXES)(*c_cell(cell, self.ndim, "cell"))
        check(lib.ovl_grid_owner(self._pointer, index, rank))
        return rank.value

    def check_room(self, cell_bytes: int) -> None:
        """Collective. Raises OutOfMemoryError unless so many bytes for each cell would fit."""
        with self._group.together():
            count = integer(cell_bytes, "cell_bytes", 64)
        check(lib.ovl_grid_check_room(self._pointer, count))
