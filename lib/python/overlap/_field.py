"""Values for each cell, in the device's memory."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from ctypes import c_uint64
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi
from ._abi import io, lib
from ._arrays import Layout, is_on_gpu, layout_of
from ._axes import (
    Axes,
    Box,
    Slices,
    Widths,
    c_axes,
    c_box,
    c_centring,
    c_sides,
    listed,
    on_faces,
    pairs,
)
from ._errors import ArgumentError, check
from ._grid import Grid
from ._storage import Components, Storage, set_strides, unwrap
from ._values import (
    Path,
    bytes_of,
    dtype_of,
    elements_of,
    instance,
    integer,
    part_of,
    path_of,
    plain_array,
    text,
)
from ._walls import Side, Wall, WallKind, one_wall

FILL_CELLS = 1 << 20  # at a time, so that a function's temporaries stay small
MOST_COMPONENTS = 4096  # as C counts them


class Field(Storage):
    """Collective. A field in the library's own memory, which starts as zeros.

    Types other than float64, float32, complex128, complex64, int64, int32, uint8 and bool can be
    exchanged, but not computed with; so can complex components that are `planar`. In a rule a
    bool is a uint8, which becomes 1 unless it is 0, and a complex number is two components.
    `faces` lists the axes along which values lie on the cells' faces. With `components`, arrays
    have one more axis: the last, or the first if `planar`.
    """

    def __init__(
        self,
        grid: Grid,
        dtype: DTypeLike = np.float64,
        *,
        ghosts: Widths = 0,
        faces: Axes = (),
        components: int | None = None,
        planar: bool = False,
    ) -> None:
        with instance(grid, Grid, "grid")._group.together():
            self._configure(grid, dtype_of(dtype), ghosts, faces, components, planar)
        self._create(lib.ovl_field_create)

    @classmethod
    def wrap(
        cls,
        grid: Grid,
        array: Any,
        *,
        ghosts: Widths = 0,
        faces: Axes = (),
        planar: bool = False,
        strided: bool = False,
    ) -> Field:
        """Collective. A field in your array, which holds this rank's tile with its ghosts.

        Nothing is copied. One more axis than the grid has is that of the components. The array
        must be C-contiguous unless `strided`.
        """
        self = cls.__new__(cls)
        with instance(grid, Grid, "grid")._group.together():
            array = unwrap(array)
            layout = layout_of(array, grid._group.on_gpu)
            count = layout.shape[0 if planar else -1] if len(layout.shape) > grid.ndim else None
            self._configure(grid, layout.dtype, ghosts, faces, count, planar, layout)
            shape = self._shape_of(on_faces(grid.tile, faces).grow(ghosts))
            if layout.shape != shape:
                raise ArgumentError(
                    f"the array's shape is {layout.shape}, but this rank's tile with its ghosts "
                    f"needs {shape}"
                )
            if not strided and not layout.is_dense():
                raise ArgumentError(
                    "the array is not C-contiguous; wrap a contiguous copy, or give strided=True "
                    "to use it as it lies, which can be slower"
                )
            set_strides(self._config, layout, self._components)
        self._create(lib.ovl_field_wrap, layout.address)
        self._binding.array = array
        return self

    def _configure(
        self,
        grid: Grid,
        dtype: np.dtype[Any],
        ghosts: Widths,
        faces: Axes,
        count: int | None,
        planar: bool,
        layout: Layout | None = None,
    ) -> None:
        self.grid, self._group, self.dtype = grid, grid._group, dtype
        self._wall_changes = 0
        self.components = 1 if count is None else integer(count, "components")
        if self.components < 1:
            raise ArgumentError(f"`components` is {count}, but must be positive")
        place: Literal["first", "last"] = "first" if planar else "last"
        self._components = Components(self.components, None if count is None else place)
        self.ghosts = pairs(ghosts, grid.ndim, "ghosts")
        self.faces = tuple(sorted(grid.ndim - 1 - a for a in c_axes(faces, grid.ndim, "faces")))
        elements = elements_of(dtype, self.components)
        self._obstacle = self._find_obstacle(elements, layout)
        self._config = _abi.field_config(
            ghosts=c_sides(ghosts, grid.ndim, "ghosts"),
            centring=c_centring(faces, grid.ndim),
            planar=planar and self.components > 1,
            **(bytes_of(dtype, self.components) if self._obstacle else elements),
        )

    def _find_obstacle(self, elements: dict[str, int], layout: Layout | None) -> str:
        """What leaves the library only moving the elements, with a remedy; or nothing."""
        if elements["type"] == _abi.TYPE.index("bytes"):
            return f"is of {self.dtype}; use float64, complex128, int64 or the like"
        if self.dtype.kind == "c" and self.components > 1:
            apart = layout and self._components.split(layout.strides)[1] != self.dtype.itemsize
            if apart or self._components.place == "first":
                return (
                    "has complex components that are planar or lie apart; put them together on "
                    "the last axis, or make a field of each"
                )
        if elements["components"] > MOST_COMPONENTS >= self.components:
            return f"has more than {MOST_COMPONENTS // 2} complex components; use several fields"
        if layout and math.gcd(layout.address, *layout.strides) % elements["element_bytes"]:
            return f"wraps an array that is not aligned for {self.dtype}; wrap a copy"
        return ""

    def _expect_numbers(self, name: str = "the field") -> None:
        if self._obstacle:
            raise ArgumentError(
                f"the library can only move the values of {name}, which {self._obstacle}"
            )

    def set_walls(
        self,
        wall: WallKind | Wall,
        value: Any = None,
        *,
        axis: Axes | None = None,
        side: Side = "both",
        spacing: float | tuple[float, ...] = 1,
    ) -> None:
        """Collective. Says what lies behind walls, by a Wall or by its arguments.

        Once the field is in a halo or a stencil, only the numbers can change.
        """
        with self._group.together():
            given = one_wall(wall, value, axis, side, spacing)
            if given._computes():
                self._expect_numbers()
            config = self._config
            calls = given._calls(self.grid.ndim, config.components, config.centring, config)
        self._wall_changes += 1
        for arguments in calls:
            check(lib.ovl_field_set_walls(self._pointer, *arguments))

    def _empty(self, box: Box) -> tuple[NDArray[Any], int]:
        """The library's arrays on the host have the components last."""
        if self._components.place != "first":
            array = np.empty(self._shape_of(box), self.dtype)
            return array, array.ctypes.data
        array = np.empty((*box.shape, self.components), self.dtype)
        return np.moveaxis(array, -1, 0), array.ctypes.data

    def _dense(self, values: ArrayLike, box: Box) -> NDArray[Any]:
        if is_on_gpu(values):
            raise TypeError("the values must be on the host; on the GPU, assign them to a view")
        given, shape = plain_array(values, "values"), self._shape_of(box)
        if values is None or (given.dtype.kind == "c" and self.dtype.kind != "c"):
            kind = "None" if values is None else given.dtype
            raise TypeError(f"a field of {self.dtype} cannot hold {kind}")
        try:
            array = np.broadcast_to(given, shape)
        except ValueError:
            raise ArgumentError(f"values of shape {given.shape} do not fit {shape}") from None
        array = np.moveaxis(array, 0, -1) if self._components.place == "first" else array
        with np.errstate(invalid="ignore", over="ignore"):
            dense = np.ascontiguousarray(array, self.dtype)
        narrowed = (
            self.dtype.kind in "fc"
            and given.dtype.kind in "fc"
            and part_of(self.dtype) < part_of(given.dtype)
        )
        if narrowed and np.isinf(dense).any() and (np.isinf(dense) != np.isinf(array)).any():
            raise ArgumentError(f"some values are too large for {self.dtype}; scale them")
        if self.dtype.kind in "iu" and given.dtype != self.dtype and (dense != array).any():
            raise ArgumentError(f"the values are not all whole numbers that {self.dtype} can hold")
        return dense

    def read(self, box: Slices | None = None, *, walls: bool = False) -> NDArray[Any]:
        """A copy of a box within `stored`; by default, of the tile.

        With `walls`, the ghosts behind walls that were set are as an exchange would make them.
        """
        box = self._box(box, self.tile)
        box.within(self.stored)
        array, address = self._empty(box)
        function = lib.ovl_field_read_with_walls if walls else lib.ovl_field_read
        check(function(self._pointer, c_box(box), address))
        return array

    def write(self, values: ArrayLike, box: Slices | None = None) -> None:
        """Sets a box within `stored`; by default, the tile."""
        box = self._box(box, self.tile)
        box.within(self.stored)
        dense = self._dense(values, box)
        check(lib.ovl_field_write(self._pointer, c_box(box), dense.ctypes.data))

    def _common_box(self, given: Slices | None) -> Box:
        box = self._box(given, self.cells)
        box.within(self.framed)
        return box

    def gather(self, box: Slices | None = None, root: int = 0) -> NDArray[Any] | None:
        """Collective. The root gets a box within `framed`, or `cells`; the others get None."""
        with self._group.together():
            box, root = self._common_box(box), integer(root, "root")
            array, address = self._empty(box) if root == self._group.rank else (None, None)
        check(lib.ovl_field_gather(self._pointer, c_box(box), root, address))
        return array

    def scatter(self, values: ArrayLike | None, box: Slices | None = None, root: int = 0) -> None:
        """Collective. Sets a box within `framed`, or `cells`, from the root's values."""
        with self._group.together():
            box, root, dense = self._common_box(box), integer(root, "root"), None
            if root == self._group.rank and values is not None:
                dense = self._dense(values, box)
        address = None if dense is None else dense.ctypes.data
        check(lib.ovl_field_scatter(self._pointer, c_box(box), root, address))

    def fill(self, value: ArrayLike | Callable[..., ArrayLike]) -> None:
        """Collective. Sets `framed` to a value, or to a function of the global indices.

        That gets an array for each axis, which broadcast as those of np.ogrid do, for a part of
        the tile at a time.
        """
        with self._group.together():
            for piece in self._held_pieces():
                self.write(value(*self._indices(piece)) if callable(value) else value, piece)

    def _held_pieces(self) -> Iterator[Box]:
        sides = zip(self.ghosts, self.grid.walls)
        first, *rest = held = self.tile.grow([(lo * a, hi * b) for (lo, hi), (a, b) in sides])
        rows = max(FILL_CELLS // math.prod(held.shape[1:]), 1)
        for row in range(first.start, first.stop, rows):
            yield Box((slice(row, min(row + rows, first.stop)), *rest))

    def _indices(self, box: Box) -> tuple[NDArray[Any], ...]:
        axes = zip(map(np.arange, box.start, box.stop), self.grid.shape, self.grid.periodic)
        return np.ix_(*(index % length if wraps else index for index, length, wraps in axes))

    def checksum(self, box: Slices | None = None) -> int:
        """Collective. A hash of a box, or of `cells`, that depends on no layout or device."""
        with self._group.together():
            box, result = self._common_box(box), c_uint64()
        check(lib.ovl_field_checksum(self._pointer, c_box(box), result))
        return result.value

    def load(self, path: Path, *, missing: float | None = None) -> None:
        """Collective. Sets `framed` from a .npy, HDF5, netCDF or MATLAB 7.3 file.

        Cells that the file marks as missing are refused, unless `missing` is the value for them.
        """
        with self._group.together():
            self._expect_numbers()
            library, name = io(), path_of(path)
            filling = None if missing is None else float(missing)
        if filling is None:
            check(library.ovl_file_load(self._pointer, name))
        else:
            check(library.ovl_file_load_filled(self._pointer, name, filling))

    def save(
        self,
        path: Path,
        *,
        name: str | None = None,
        time: float = 0,
        range: tuple[float, float] = (0, 0),
        pixels: int = 0,
        components: int | slice | None = None,
        slice: tuple[int, int] | None = None,
        overwrite: bool = False,
        dry_run: bool = False,
    ) -> None:
        """Collective. Writes `framed` as .npy, .h5 or .png, with ovl_save_config's settings.

        An HDF5 file keeps its other data, unless `overwrite`. A dry run only checks that it could.
        `slice` is the axis and the index, as in a Box, of the plane that a volume's picture shows.
        """
        with self._group.together():
            self._expect_numbers()
            function = io().ovl_file_check_save if dry_run else io().ovl_file_save
            config = _abi.save_config(
                name=None if name is None else text(name, "name"),
                time=time,
                range=tuple(range),
                pixels=integer(pixels, "pixels", 64),
                flags=_abi.OVERWRITE if overwrite else 0,
                **self._pick(components),
            )
            if slice is not None:
                if len(listed(slice)) != 2:
                    raise ArgumentError(f"`slice` is {slice!r}, but must be a pair (axis, index)")
                (axis,) = c_axes(integer(slice[0], "slice"), self.grid.ndim, "slice[0]")
                config.slice_normal = _abi.face_bit(axis)
                config.slice = integer(slice[1], "slice", 64)
            file = path_of(path)
        check(function(self._pointer, file, config))

    def _pick(self, components: int | slice | None) -> dict[str, int]:
        if components is None:
            return {}
        try:
            picked = range(self.components)[components]
        except IndexError:
            picked = range(0)
        picked = range(picked, picked + 1) if isinstance(picked, int) else picked
        if not picked or picked.step != 1:
            raise ArgumentError(f"`components` must pick adjacent ones among {self.components}")
        parts = self._config.components // self.components
        return {"first_component": parts * picked.start, "components": parts * len(picked)}
