"""Gives a stencil a traced function's stages, and keeps its numbers and walls up to date."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from ctypes import c_double, c_int
from typing import Any

import numpy as np

from . import _abi
from ._abi import lib
from ._errors import ArgumentError, check
from ._field import Field
from ._ingredients import Ingredients
from ._parameter import own_type
from ._rule import Number, is_paired
from ._stages import Temporary
from ._tracer import Arguments, Array, Held, Trace, number_of
from ._values import plain_array
from ._walls import Side, Wall

SIDES: tuple[Side, ...] = ("low", "high")


def _arrays_of(fields: Mapping[str, Field]) -> dict[str, Array]:
    return {
        name: Array(field.dtype, field._components.place and field.components, field.faces)
        for name, field in fields.items()
    }


def table_type(name: str, given: Any) -> np.dtype[Any]:
    return np.dtype(given[1]) if is_paired(given) else plain_array(given, name).dtype


def _trace(given: Ingredients) -> Trace:
    if given.temporaries:
        raise ArgumentError("a function needs no `temporaries`; see overlap.temporary")
    arguments = Arguments(
        next(iter(given.evolve.values())).grid.periodic,
        _arrays_of(given.evolve),
        given.by_position,
        _arrays_of({n: one for n, one in given.fields.items() if n not in given.evolve}),
        given.parameters,
        given.constants,
        {name: table_type(name, table) for name, table in given.tables.items()},
        tuple(given.totals),
        {name.partition("[")[0] for name in given.sources},
        given.real,
    )
    return Trace(given.rule, arguments)


def _wall_of(field: Field, component: int, axis: int, high: int, dtype: Any) -> Wall | None:
    """As the library has it now, for one component, and as a value of that type can have it."""
    kind, values = c_int(), (c_double * (2 * field._config.components))()
    side = _abi.side_bit(field.grid.ndim - 1 - axis, bool(high))
    check(lib.ovl_field_describe_wall(field._pointer, side, kind, values))
    name, parts = _abi.WALL[kind.value], 2 if field.dtype.kind == "c" else 1
    count = 2 if name == "linear" else 1
    numbers = np.array(values)[: count * field._config.components].reshape(-1, parts, count)
    first, last = numbers[component, 0, 0], numbers[component, :, -1]
    addend = complex(*last) if dtype.kind == "c" else last[0]
    if dtype.kind in "biu":
        with np.errstate(all="ignore"):
            addend = last[0].astype(dtype)  # as by np.pad
        if name == "linear" or (name.startswith("mirror") and first < 0 and dtype.kind != "i"):
            return None
    value = {"copy": None, "constant": addend, "linear": (first, addend)}.get(name, first)
    return None if name == "untouched" else Wall(name, value, axis, SIDES[high])


def _agreed(values: Iterable[Any], otherwise: Any) -> Any:
    first, *rest = values
    return first if all(repr(one) == repr(first) for one in rest) else otherwise


class FunctionRule:
    def __init__(self, given: Ingredients) -> None:
        self.trace = given.rule if isinstance(given.rule, Trace) else _trace(given)
        self._fields = given.fields
        self._wall_changes = self._count_wall_changes()
        self._wall_counts = {n: len(walls) for n, walls in self._all_walls().items()}

    def spelt(self, name: str) -> str:
        """Of a field or a component, a table or a total, as the text has it."""
        stem, bracket, rest = name.partition("[")
        return self.trace.names.get(stem, stem) + bracket + rest

    def as_text(self, given: Ingredients) -> Ingredients:
        def spelt(things: Mapping[str, Any]) -> dict[str, Any]:
            return {self.spelt(name): one for name, one in things.items()}

        dtypes = {name: table_type(name, table) for name, table in given.tables.items()}
        tables = {n: t if is_paired(t) else (t, dtypes[n]) for n, t in given.tables.items()}
        return Ingredients(
            self.trace.stages,
            spelt(given.evolve),
            spelt(given.remember),
            spelt(given.inputs),
            self._temporaries(),
            given.constants if given.totals else {},
            self._numbers({n: number_of(n, one) for n, one in given.parameters.items()}),
            spelt(tables),
            spelt(given.totals),
            spelt(given.sources),
            self.trace.real,
        )

    def _count_wall_changes(self) -> int:
        return sum(field._wall_changes for field in self._fields.values())

    def _walls(self, held: Held) -> list[Wall]:
        if held.hold.walls is not None:
            return list(held.hold.walls)
        sources = [(self._fields[name], component) for name, component in held.sources]
        dtype, grid = held.dtype, sources[0][0].grid
        sides = [(a, high) for a in range(grid.ndim) for high in (0, 1) if not grid.periodic[a]]
        walls = (_agreed((_wall_of(*one, *side, dtype) for one in sources), None) for side in sides)
        return [wall for wall in walls if wall]

    def _temporaries(self) -> dict[str, Temporary]:
        made = {}
        for name, held in self.trace.temporaries.items():
            faces = _agreed((self._fields[source].faces for source, _ in held.sources), ())
            faces = faces if held.hold.faces is None else held.hold.faces
            made[name] = Temporary(
                self._walls(held) if held.hold.line else None, held.stored, faces
            )
        return made

    def _all_walls(self) -> dict[str, list[Wall]]:
        held = self.trace.temporaries
        return {name: self._walls(one) for name, one in held.items() if one.hold.line}

    def changed_walls(self) -> list[tuple[str, Wall]]:
        """Those that temporaries have from fields, if any has been set since the last call."""
        if (changes := self._count_wall_changes()) == self._wall_changes:
            return []
        found = self._all_walls()
        for name, walls in found.items():
            if len(walls) < self._wall_counts[name]:
                raise ArgumentError(self._lacks_wall(name, "behind a wall that has changed"))
        self._wall_changes = changes
        return [(name, wall) for name, walls in found.items() for wall in walls]

    def _numbers(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """The text's, for these values of the function's parameters. It has those whole too."""
        names = self.trace.names
        numbers: dict[str, Any] = {}
        for name, value in parameters.items():
            if isinstance(value, (complex, np.complexfloating)):
                numbers[f"{names[name]}_imag"] = float(value.imag), "f8"
            numbers[names[name]] = value.real, own_type(value)
        for name, number, dtype in self.trace.derived:
            numbers[name] = _typed(number.text, number.evaluate(parameters), dtype)
        return numbers

    def parameters(self, numbers: Mapping[str, float]) -> dict[str, Any]:
        """The other way round, as a checkpoint may have set them."""
        found = {}
        for name, first in self.trace.parameters.items():
            own = self.trace.names[name]
            imag = numbers.get(f"{own}_imag") if np.iscomplexobj(first) else None
            found[name] = type(first)(numbers[own] if imag is None else complex(numbers[own], imag))
        return found

    def numbers_with(
        self, given: Mapping[str, Any], present: Callable[[], dict[str, Any]]
    ) -> dict[str, Any]:
        """The text's, once some parameters have changed. Those keep their types."""
        first = self.trace.parameters
        values = {} if given.keys() == first.keys() else present()
        for name, one in given.items():
            if name not in first:
                raise ArgumentError(f"`{name}` is none of the parameters, {list(first)}")
            value, kind = number_of(name, one), type(first[name])
            if type(value) is not kind and not np.iscomplexobj(first[name]):
                _typed(name, value, own_type(first[name]))
            values[name] = kind(value)
        return {name: value for name, (value, _) in self._numbers(values).items()}

    def _lacks_wall(self, name: str, where: str) -> str:
        held = self.trace.temporaries[name]
        start = f"the value at {held.hold.line} is read {where}"
        if held.hold.walls is not None:
            return f"{start}, but the `walls` that it was given have none there"
        names = ", ".join(dict.fromkeys(source for source, _ in held.sources))
        return (
            f"{start}, and gets no one wall for {held.dtype} there from {names}; give it its own, "
            'as in overlap.temporary(value, "mirror")'
        )

    def explain(self, message: str) -> str:
        """The library's, with the function's names."""
        found = re.search(r"the temporary (\w+) (\d+ behind the \w+ \w wall)", message)
        if found and found[1] in self.trace.temporaries:
            return self._lacks_wall(found[1], found[2])
        names = {spelt: name for name, spelt in self.trace.names.items()}
        names.update((name, number.text) for name, number, _ in self.trace.derived)
        message = re.sub(r"\w+", lambda word: names.get(word[0], word[0]), message)
        if message.startswith("a step has at most"):
            message += (
                ". Each computed value that is read at an offset is a temporary, and starts a "
                "stage; take the offsets of the fields first, and compute with those"
            )
        return message


def _typed(name: str, value: Any, dtype: Any) -> Number:
    is_whole = np.dtype(dtype).kind != "f"
    if np.iscomplexobj(value) or (is_whole and not float(value).is_integer()):
        raise ArgumentError(
            f"`{name}` is now {value}, but was {'whole' if is_whole else 'real'} when the function "
            "was traced; give each parameter a first value of its type, as 1.0 for 1"
        )
    return (int(value) if is_whole else float(np.dtype(dtype).type(value))), dtype
