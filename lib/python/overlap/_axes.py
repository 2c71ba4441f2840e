"""Boxes and widths. NumPy's last axis is the library's axis 0, so everything here is reversed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Union

from . import _abi
from ._errors import ArgumentError
from ._values import integer

# One width for all sides, or for each axis one width or a pair (low, high).
Widths = Union[int, Sequence[Union[int, Sequence[int]]]]
Pairs = tuple[tuple[int, int], ...]
Slices = Union[slice, tuple[Any, ...]]  # with at most one Ellipsis
Axes = Union[int, Iterable[int]]


class Box(tuple[slice, ...]):
    """Cells by their global indices: a slice for each axis, so it can index a whole array.

    Its numbers are meant literally: the frame starts at -1.
    """

    __slots__ = ()

    @classmethod
    def between(cls, start: Iterable[int], stop: Iterable[int]) -> Box:
        return cls(map(slice, start, stop))

    @property
    def start(self) -> tuple[int, ...]:
        return tuple(part.start for part in self)

    @property
    def stop(self) -> tuple[int, ...]:
        return tuple(part.stop for part in self)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(part.stop - part.start for part in self)

    def shift(self, *offsets: int) -> Box:
        """The box so many cells further along each axis."""
        moves = zip(self, per_axis(offsets, len(self), "offsets"))
        return Box(slice(part.start + by, part.stop + by) for part, by in moves)

    def grow(self, widths: Widths) -> Box:
        """The box with so many more cells on each side."""
        sides = zip(self, pairs(widths, len(self), "widths"))
        return Box(slice(part.start - lo, part.stop + hi) for part, (lo, hi) in sides)

    def within(self, outer: Box) -> tuple[slice, ...]:
        """The slices that pick this box from an array that holds `outer`."""
        if len(self) != len(outer) or not all(
            whole.start <= part.start <= part.stop <= whole.stop for part, whole in zip(self, outer)
        ):
            raise ArgumentError(f"{self} does not lie within {outer}")
        return tuple(self.shift(*(-first for first in outer.start)))

    def __repr__(self) -> str:
        return f"Box[{', '.join(f'{part.start}:{part.stop}' for part in self)}]"


def _is_list(value: object) -> bool:
    return isinstance(value, (tuple, list, range)) or getattr(value, "ndim", 0) > 0


def listed(value: Any) -> tuple[Any, ...]:
    return tuple(value) if _is_list(value) else (value,)


def per_axis(value: Any, axes: int, name: str) -> tuple[Any, ...]:
    values = tuple(value) if _is_list(value) else (value,) * axes
    if len(values) != axes:
        raise ArgumentError(f"`{name}` needs an entry for each of {axes} axes, but is {value!r}")
    return values


def pairs(widths: Widths, axes: int, name: str) -> Pairs:
    given = [listed(width) for width in per_axis(widths, axes, name)]
    if any(len(pair) not in (1, 2) for pair in given):
        raise ArgumentError(f"`{name}` needs a width or a pair for each axis, but is {widths!r}")
    return tuple((integer(pair[0], name), integer(pair[-1], name)) for pair in given)


def c_axes(given: Axes, axes: int, name: str) -> set[int]:
    numbers = [integer(axis, name) for axis in listed(given)]
    if not all(-axes <= axis < axes for axis in numbers):
        raise ArgumentError(f"`{name}` is {given!r}, but the grid has {axes} axes")
    return {axes - 1 - axis % axes for axis in numbers}


def c_centring(faces: Axes, axes: int) -> int:
    return sum(map(_abi.face_bit, c_axes(faces, axes, "faces")))


def on_faces(cells: Box, faces: Axes) -> Box:
    """The values of those cells, of which there is one more along each of those axes."""
    chosen = c_axes(faces, len(cells), "faces")
    return cells.grow([(0, int(axis in chosen)) for axis in reversed(range(len(cells)))])


def c_sides(widths: Widths, axes: int, name: str) -> Any:
    return _abi.sides(*zip(*reversed(pairs(widths, axes, name))))


def c_cell(cell: Any, axes: int, name: str) -> tuple[int, ...]:
    return tuple(integer(index, name, 64) for index in per_axis(listed(cell), axes, name))[::-1]


def c_box(box: Box) -> Any:
    ones = (1,) * (_abi.AXES - len(box))
    return _abi.box(c_cell(box.start, len(box), "box"), c_cell(box.stop, len(box), "box") + ones)


def from_c(values: Any, axes: int) -> tuple[Any, ...]:
    return tuple(values[:axes][::-1])


def box_from_c(box: Any, axes: int) -> Box:
    return Box.between(from_c(box.lo, axes), from_c(box.hi, axes))


def walls_from_c(walls: Any, axes: int) -> tuple[tuple[bool, bool], ...]:
    return tuple(zip(map(bool, from_c(walls.lo, axes)), map(bool, from_c(walls.hi, axes))))


def resolve(given: Slices, cells: Box, name: str = "box") -> Box:
    """Plain slices mean what they would in an array of all the cells."""
    parts: list[Any] = list(given) if isinstance(given, tuple) else [given]
    at = next((at for at, part in enumerate(parts) if part is ...), len(parts))
    del parts[at : at + 1]
    parts[at:at] = [slice(None)] * (len(cells) - len(parts))
    slices = per_axis(parts, len(cells), name)
    if not all(isinstance(part, slice) and part.step in (None, 1) for part in slices):
        raise TypeError(f"`{name}` must be a Box or slices without steps, such as np.s_[2:5, :]")
    if isinstance(given, Box):
        return Box(
            slice(part.start or 0, length if part.stop is None else part.stop)
            for part, length in zip(slices, cells.shape)
        )
    ends = [part.indices(length)[:2] for part, length in zip(slices, cells.shape)]
    return Box(slice(start, max(start, stop)) for start, stop in ends)
