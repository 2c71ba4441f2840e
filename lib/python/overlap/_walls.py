"""What lies behind walls."""

from __future__ import annotations

import dataclasses
import math
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._axes import Axes, c_axes, listed, per_axis
from ._errors import ArgumentError
from ._values import choice, doubles, plain_array, real_array

WallKind = Literal[
    "untouched", "constant", "copy", "mirror", "mirror-cell", "linear", "value", "gradient", "robin"
]
Side = Literal["both", "low", "high"]

# The kinds that become a linear wall, and the numbers that each takes.
LINEAR = {"linear": "(a, b)", "value": "v", "gradient": "g", "robin": "(alpha, beta, gamma)"}
OF_SCIPY: dict[str, WallKind] = {
    "reflect": "mirror",
    "constant": "constant",
    "nearest": "copy",
    "mirror": "mirror-cell",
}


@dataclasses.dataclass(frozen=True)
class _Components:
    """Spreads a wall's numbers over a field's components, and over the parts of complex ones."""

    count: int
    parts: int

    def factors(self, given: Any) -> NDArray[np.float64]:
        """Both parts have the same one, which must be real."""
        return np.repeat(self._for_each(real_array(given, "value"), given), self.parts)

    def addends(self, given: Any) -> NDArray[np.float64]:
        if self.parts == 1:
            return self.factors(given)
        read = plain_array if np.iscomplexobj(given) else real_array
        return np.array(self._for_each(read(given, "value"), given), complex).view(float)

    def _for_each(self, numbers: NDArray[Any], given: Any) -> NDArray[Any]:
        if numbers.shape not in ((), (1,), (self.count,)):
            raise ArgumentError(
                f"`value` has {given!r} for {self.count} component(s); give one number, or one "
                "for each"
            )
        return np.broadcast_to(numbers, self.count)


@dataclasses.dataclass(frozen=True)
class Wall:
    """What lies behind some walls; by default, behind all. The kinds, with their `value`:

    "untouched"                    the frame
    "constant", c                  c, by default 0
    "copy"                         the last value; SciPy's "nearest"
    "mirror", sign                 c b a | a b c; SciPy's "reflect"
    "mirror-cell", sign            d c b | a b c; SciPy's "mirror"
    "linear", (a, b)               a * inner + b, where inner is what "mirror" gives
    "value", v                     linear, with u = v on the wall
    "gradient", g                  linear, with du/dn = g, where n points out of the grid
    "robin", (alpha, beta, gamma)  linear, with alpha * u + beta * du/dn = gamma

    Each number is for all components, or is a list with one for each. `spacing` is a cell's width,
    or that on each axis. The last two kinds hold for the first ghost and its mirror image.
    For a complex field, c, b, v, g and gamma may be complex.
    """

    kind: WallKind
    value: Any = None
    axis: Axes | None = None
    side: Side = "both"
    spacing: float | tuple[float, ...] = 1

    def _calls(
        self, ndim: int, components: int, centring: int, config: Any = None
    ) -> list[tuple[int, int, Any]]:
        """The sides, kinds and values for ovl_field_set_walls.

        `components` is as C counts them. Complex and int64 values need the ovl_field_config.
        """
        if self.kind in ("reflect", "nearest"):
            raise ArgumentError(f"SciPy's mode {self.kind!r} is the wall {OF_SCIPY[self.kind]!r}")
        choice(self.kind, tuple(dict.fromkeys((*_abi.WALL, *LINEAR))), "wall")
        kind = _abi.WALL.index("linear" if self.kind in LINEAR else self.kind)
        ends = ((0, 1), (0,), (1,))[choice(self.side, ("both", "low", "high"), "side")]
        sides: dict[float, int] = {}
        for axis in sorted(c_axes(range(ndim) if self.axis is None else self.axis, ndim, "axis")):
            gap = self._gap(axis, ndim, centring)
            sides[gap] = sides.get(gap, 0) + sum(_abi.side_bit(axis, bool(end)) for end in ends)
        if config is not None and self.kind == "constant" and _abi.TYPE[config.type] == "i64":
            _expect_no_rounding(self.value)
        parts = 2 if config is not None and config.meaning == _abi.COMPLEX else 1
        each = _Components(components // parts, parts)
        return [(bits, kind, self._values(each, gap)) for gap, bits in sides.items()]

    def _computes(self) -> bool:
        """Whether it does more than copy values, or set them to zero."""
        plain = 0 if self.kind == "constant" else 1
        return self.kind in LINEAR or (
            self.value is not None and bool(np.any(np.array(self.value, object) != plain))
        )

    def _gap(self, axis: int, ndim: int, centring: int) -> float:
        """From the first ghost to its image, which is the second value if one lies on the wall."""
        if self.kind not in ("gradient", "robin"):
            return 1
        spacing = float(per_axis(self.spacing, ndim, "spacing")[ndim - 1 - axis])
        if not 0 < spacing < math.inf:
            raise ArgumentError(f"`spacing` is {spacing}, but must be positive and finite")
        return 2 * spacing if centring & _abi.face_bit(axis) else spacing

    def _values(self, components: _Components, gap: float) -> Any:
        if self.kind in LINEAR:
            return doubles(np.stack(self._a_and_b(components, gap), -1), "value")
        if self.value is None:
            return None
        if self.kind in ("untouched", "copy"):
            raise ArgumentError(f"a {self.kind!r} wall takes no `value`")
        spread = components.addends if self.kind == "constant" else components.factors
        return doubles(spread(self.value), "value")

    def _a_and_b(self, components: _Components, gap: float) -> list[NDArray[np.float64]]:
        count = LINEAR[self.kind].count(",") + 1
        given = listed(self.value) if count > 1 else (self.value,)
        if self.value is None or len(given) != count:
            raise ArgumentError(f"a {self.kind!r} wall needs the `value` {LINEAR[self.kind]}")
        numbers = [*map(components.factors, given[:-1]), components.addends(given[-1])]
        if self.kind == "linear":
            return numbers
        if self.kind != "robin":
            weights = (1, 0) if self.kind == "value" else (0, 1)
            numbers[:0] = map(components.factors, weights)
        alpha, beta, gamma = numbers
        of_ghost, of_inner = beta + alpha * gap / 2, beta - alpha * gap / 2
        if not of_ghost.all():
            raise ArgumentError(f"no ghost meets {self.value}: beta + alpha * {gap / 2:g} is 0")
        return [of_inner / of_ghost, gamma * gap / of_ghost]


def one_wall(wall: WallKind | Wall, *settings: Any) -> Wall:
    """For a call that takes a Wall, or its arguments."""
    if not isinstance(wall, Wall):
        return Wall(wall, *settings)
    if any(map(np.ndim, settings)) or settings != (None, None, "both", 1):
        raise ArgumentError("a Wall has its own `value`, `axis`, `side` and `spacing`")
    return wall


def _expect_no_rounding(given: Any) -> None:
    for number in np.array(given, object).flat:
        if isinstance(number, (int, np.integer)) and float(number) != int(number):
            raise ArgumentError(
                f"`value` has {number}, but a wall's constant must be exact as a float64; use one "
                "that is, such as 2**62, or put it in the frame"
            )
