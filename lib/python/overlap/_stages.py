"""The stages of a step, and its temporaries."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Union, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _abi
from ._axes import Axes, Box, Slices, c_box, c_centring, listed, on_faces, resolve
from ._errors import ArgumentError
from ._grid import Grid
from ._rule import outputs_of, statements
from ._values import DTYPES, array_of, dtype_of, elements_of, instance, integer
from ._walls import Wall, WallKind

Walls = Union[WallKind, Wall, Sequence[Wall], None]


@dataclasses.dataclass(frozen=True)
class Stage:
    """A rule that assigns only within a box, such as np.s_[:20, :], or within a list of boxes.

    Slices mean what they would in an array of the whole field that it assigns.
    """

    rule: str
    boxes: Slices | int | Sequence[Slices | int] | None = None

    def _in_c(self, cells: Mapping[str, Box], numbers: Iterable[str]) -> Any:
        """`cells` has those of each field and temporary."""
        config = _abi.stage_config(rule=statements(self.rule, numbers))
        if self.boxes is not None:
            assigned = {name: cells[name] for name in outputs_of(self.rule) if name in cells}
            given = self.boxes if _is_several(self.boxes) else [self.boxes]
            nowhere = [np.s_[:0]]  # with no box, C would assign everywhere
            boxes = [_common_box(box, assigned or cells) for box in listed(given) or nowhere]
            config.boxes, config.count = array_of(_abi.box, [*map(c_box, boxes)]), len(boxes)
        return config


Rule = Union[str, Stage, Sequence[Union[str, Stage]], ArrayLike]


def stages_of(rule: Rule) -> list[Stage]:
    """Weights have none."""
    given = list(rule) if isinstance(rule, (list, tuple)) else [rule]
    if not given:
        raise ArgumentError("`rule` is empty; a step needs at least one stage")
    if not any(isinstance(one, (str, Stage)) for one in given):
        return []
    return [Stage(one) if isinstance(one, str) else instance(one, Stage, "rule") for one in given]


def evolving_name(stages: Sequence[Stage], temporaries: Iterable[str]) -> str:
    names = {name for stage in stages for name in outputs_of(stage.rule)} - set(temporaries)
    if stages and len(names) != 1:
        raise ArgumentError(
            'for one field, the rule must assign one NAME_next, as in "u_next = u(1, 0);", but '
            f"it assigns {', '.join(name + '_next' for name in sorted(names)) or 'none'}"
            + ("; list the others in `temporaries`, or give a dict of fields" if names else "")
        )
    return names.pop() if stages else "u"


def _is_several(boxes: object) -> bool:
    if isinstance(boxes, tuple):
        return not boxes or any(isinstance(box, tuple) for box in boxes)
    return isinstance(boxes, list)


def _box_in(given: Any, cells: Box) -> Box:
    """An integer picks one layer."""
    if isinstance(given, Box):
        return resolve(given, cells, "boxes")
    parts = given if isinstance(given, tuple) else (given,)
    slices = (slice(part, part + 1 or None) if _is_index(part) else part for part in parts)
    return resolve(tuple(slices), cells, "boxes")


def _is_index(part: object) -> bool:
    return isinstance(part, (int, np.integer))


def _common_box(given: Any, fields: Mapping[str, Box]) -> Box:
    """A field on faces has one more index, so -1 may be another in each field of a stage."""
    ends = [max(stops) for stops in zip(*(cells.stop for cells in fields.values()))]
    box = _box_in(given, Box.between([0] * len(ends), ends))
    for name, cells in fields.items():
        own = _box_in(given, cells)
        if any(range(n)[a] != range(n)[b] for n, a, b in zip(cells.shape, own, box)):
            raise ArgumentError(
                f"a stage's box is {own} of {name}, but {box} of its longer fields; count the "
                "indices from the start, or give each field a stage"
            )
    parts = given if isinstance(given, tuple) else (given,)
    for at, part in enumerate(parts):
        axis = at - len(parts) if ... in parts[:at] else at
        if _is_index(part) and not box.shape[axis]:
            raise ArgumentError(f"`boxes` has the index {part}, on an axis of {ends[axis]}")
    return box


@dataclasses.dataclass(frozen=True)
class Temporary:
    """A field that lives within a step. `walls` is a kind, a Wall or a list of them.

    The rest is as for a Field, but `dtype` defaults to the stencil's `real`.
    """

    walls: Walls = None
    dtype: DTypeLike | None = None
    faces: Axes = ()
    components: int = 1

    def _in_c(self, ndim: int, real: int) -> Any:
        if (count := integer(self.components, "components")) < 1:
            raise ArgumentError(f"`components` is {count}, but must be positive")
        dtype = DTYPES[_abi.TYPE[real]] if self.dtype is None else dtype_of(self.dtype)
        return _abi.field_config(
            centring=c_centring(self.faces, ndim), **elements_of(dtype, count, "a temporary")
        )

    def _cells(self, grid: Grid) -> Box:
        axes = zip(grid.periodic, grid.cells, on_faces(grid.cells, self.faces))
        return Box(cells if wraps else values for wraps, cells, values in axes)


def walls_of(given: object, name: str) -> list[Wall]:
    if given is None:
        return []
    if isinstance(given, str):
        return [Wall(cast(WallKind, given))]
    walls: list[Any] = list(given) if isinstance(given, (list, tuple)) else [given]
    if not all(isinstance(wall, Wall) for wall in walls):
        raise TypeError(
            f"`{name}` is {given!r}; give a wall as in Wall('constant', 1), and a temporary's "
            "type as in Temporary(dtype='f4')"
        )
    return walls
