"""Calls a function on traced arrays, and writes what it did as the stages of a rule."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from . import _numpy_calls  # noqa: F401, as it serves the traced arrays
from ._axes import Axes
from ._errors import ArgumentError, TraceError
from ._graph import Graph, Hold, Node, Place, Read, cone
from ._keys import key_of
from ._parameter import NUMBERS, Parameter
from ._rule import Number, is_free_name
from ._schedule import Parts, Schedule, schedule
from ._stack import Stack
from ._stage_text import stage_text
from ._stages import Walls, walls_of
from ._traced import Table, Traced, convert, sample, users_line
from ._values import dtype_of, part_of, text

Function = Callable[..., Any]
INDEX = np.dtype("i8")


@dataclasses.dataclass(frozen=True)
class Array:
    """What a trace knows of a field."""

    dtype: np.dtype[Any]
    components: int | None = None
    faces: tuple[int, ...] = ()


@dataclasses.dataclass(frozen=True)
class Arguments:
    """All that a function may take, by its names for them."""

    periodic: tuple[bool, ...]
    evolve: Mapping[str, Array]
    by_position: bool  # it takes those first, whatever it calls them
    inputs: Mapping[str, Array]  # with the earlier time levels
    parameters: Mapping[str, Number]
    constants: Mapping[str, Number]
    tables: Mapping[str, np.dtype[Any]] = dataclasses.field(default_factory=dict)
    totals: Collection[str] = ()
    sourced: Collection[str] = ()
    real: np.dtype[Any] = INDEX  # of the totals


@dataclasses.dataclass(frozen=True)
class Held:
    """A temporary. Unless the user has said, it is like the fields that it comes from."""

    dtype: np.dtype[Any]
    stored: np.dtype[Any]
    hold: Hold
    sources: tuple[Place, ...]


def temporary(value: Any, walls: Walls = None, *, faces: Axes | None = None) -> Any:
    """Within a traced function: a computed array, with walls or faces of its own.

    Without this call, one that is read at an offset has those of the fields that it comes from.
    """
    if not isinstance(value, Traced):
        raise TypeError(f"`value` must be a traced array, not {type(value).__name__}")
    given = None if walls is None else walls_of(walls, "walls")
    return value.held(Hold(users_line(), given, faces, len(value.graph.nodes)), value.graph.centre)


def _signature(function: Function) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:  # some functions in C have none
        return [inspect.Parameter("u", inspect.Parameter.VAR_POSITIONAL)]


def _title(function: Function) -> str:
    code = getattr(function, "__code__", None)
    name = getattr(function, "__name__", "the function").replace("<lambda>", "the lambda")
    return f"{name} at {code.co_filename}:{code.co_firstlineno}" if code else name


def first_names(function: Function, count: int) -> list[str]:
    """What it calls its first so many arguments."""
    names: list[str] = []
    for one in _signature(function):
        if one.kind == one.VAR_POSITIONAL:
            names += (f"{one.name}{index}" for index in range(count))
        elif one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD):
            names.append(one.name)
    if len(names) < count:
        raise TraceError(
            f"{_title(function)} must take an argument for each of {count} field(s)"
            + "; a tuple or list of arrays is a system" * (count > 1)
        )
    return names[:count]


def _spellings(names: Sequence[str], ndim: int) -> dict[str, str]:
    """As the rule's text has them."""
    spelt: dict[str, str] = {}
    for name in names:
        if name.endswith("_prev") and name.removesuffix("_prev") in spelt:
            spelt[name] = spelt[name.removesuffix("_prev")] + "_prev"
            continue
        text(name, "name")
        one = re.sub(r"\W", lambda found: f"u{ord(found[0]):x}", name, flags=re.ASCII)[:40]
        one = one if is_free_name(f"{one}_", ndim) else f"u_{one}"
        while (
            not is_free_name(one, ndim) or one in spelt.values() or (one != name and one in names)
        ):
            one += "_"
        spelt[name] = one
    return spelt


def number_of(name: str, given: Any) -> Any:
    value, dtype = given if isinstance(given, tuple) else (given, None)
    if getattr(value, "shape", None) == () and not isinstance(value, NUMBERS):
        value = value[()] if isinstance(value, np.ndarray) else value.item()
    if not isinstance(value, NUMBERS):
        raise TypeError(f"`{name}` must be a number, not {type(value).__name__}")
    if dtype is None:
        return value
    with np.errstate(all="ignore"):
        typed = np.asarray(value).astype(dtype_of(dtype))[()]
    if typed != value if typed.dtype.kind in "biu" else np.isinf(typed) != np.isinf(value):
        raise ArgumentError(f"`{name}` is {value}, which {typed.dtype} cannot hold")
    return typed


class Trace:
    """A function as a rule. Printed, it shows the text of each stage."""

    def __init__(self, function: Function, arguments: Arguments) -> None:
        self._function, self._arguments = function, arguments
        self._graph = graph = Graph(arguments.periodic)
        self.fields = {**arguments.evolve, **arguments.inputs}
        given = [*self.fields, *arguments.parameters, *arguments.tables, *arguments.totals]
        if twice := [n for n in given if [*given, *arguments.constants].count(n) > 1]:
            raise ArgumentError(f"the name `{twice[0]}` is given twice")
        self.names = _spellings(given, graph.ndim)
        """As the text has them."""
        graph.names.update(self.names.values())
        self.parameters = {n: number_of(n, one) for n, one in arguments.parameters.items()}
        self._given = {name: self._field(name) for name in self.fields}
        results = self._results(self._call())
        planes = sum(len(self._planes(place)) for place in self._places(self.fields))
        alike = len({field.faces for field in self.fields.values()}) == 1
        plan = schedule(graph, results, arguments.sourced, planes + len(arguments.totals), alike)
        self.temporaries: dict[str, Held] = {}
        self._planes_of = {hold: self._place(hold, plan) for hold in plan.holds}
        self.stages = [self._stage(stage, plan, results) for stage in range(plan.last + 1)]
        self.derived = list(graph.derived.values())
        """Each number that follows from the parameters: its name, Parameter and type."""
        nodes = cone((node for parts in results.values() for node in parts), lambda _: True)
        is_wide = any(node.operation == "literal" and node.dtype == "f8" for node in nodes)
        self.real = np.dtype("f8") if is_wide else arguments.real
        """The type of the text's plain literals."""
        self.reach = _reach(nodes, graph.ndim)

    @functools.cached_property
    def key(self) -> object:
        """Equal for traces that give the same stencil."""
        held = [(x.dtype, x.sources, x.hold.walls, x.hold.faces) for x in self.temporaries.values()]
        return str(self), tuple(self.fields), key_of(held)

    def __str__(self) -> str:
        numbers = [f"/* {name} = {number} */" for name, number, _ in self.derived]
        stages = [f"/* stage {at + 1} */\n{one}" for at, one in enumerate(self.stages)]
        return "\n".join(numbers + (stages if len(stages) > 1 else self.stages))

    def _places(self, fields: Mapping[str, Array]) -> list[Place]:
        return [(name, c) for name, field in fields.items() for c in range(field.components or 1)]

    def _planes(self, place: Place) -> list[tuple[str, str]]:
        """Each is a name, and its index if it needs one."""
        field, name = self.fields[place[0]], self.names[place[0]]
        return _planes(name, field.dtype, field.components or 1, place[1])

    def _field(self, name: str) -> Any:
        graph, field = self._graph, self.fields[name]

        def component(place: Place) -> Traced:
            reads = (Read(place, "".join(plane), graph.centre) for plane in self._planes(place))
            return Traced(graph, *(graph.node("read", part_of(field.dtype), one) for one in reads))

        each = [component(place) for place in self._places({name: field})]
        return each[0] if field.components is None else Stack(each)

    def _parameter(self, name: str, value: Any) -> Parameter:
        own = "" if np.iscomplexobj(value) else self.names[name]
        return Parameter(name, value, lambda values: values[name], own)

    def _call(self) -> Any:
        graph, given = self._graph, self._arguments

        def named(name: str, dtype: np.dtype[Any]) -> Traced:
            return Traced(graph, graph.node("name", dtype, name))

        offered = dict(self._given)
        offered.update((n, self._parameter(n, value)) for n, value in self.parameters.items())
        offered.update((n, number_of(n, value)) for n, value in given.constants.items())
        offered.update((n, Table(graph, self.names[n], dtype)) for n, dtype in given.tables.items())
        for name in given.totals:  # the text's `real` may yet become wider
            offered[name] = named(self.names[name], np.dtype("f8")).astype(given.real)
        axes = "xyz"[: graph.ndim]
        positions = {n: named(n, INDEX) for n in (*axes, *(f"n{axis}" for axis in axes), "step")}
        first = [offered.pop(name) for name in given.evolve] if given.by_position else []
        taken = {}
        for at, one in enumerate(_signature(self._function)):
            is_first = at < len(first) and one.kind <= one.POSITIONAL_OR_KEYWORD
            if one.kind == one.VAR_KEYWORD:
                taken.update(offered)
            elif is_first or one.kind == one.VAR_POSITIONAL:
                continue
            elif one.name in offered:
                taken[one.name] = offered[one.name]
            elif one.default is one.empty and one.name in positions:
                taken[one.name] = positions[one.name]
            elif one.default is one.empty:
                raise TraceError(
                    f"{_title(self._function)} takes `{one.name}`; give that in `inputs` or "
                    f"`parameters`. There are only {', '.join([*offered, *positions])}"
                )
        unused = [name for name in (*given.parameters, *given.constants) if name not in taken]
        if unused and not given.totals:
            raise TraceError(f"{_title(self._function)} must take `{unused[0]}` as an argument")
        try:
            return self._function(*first, **taken)
        except ValueError as error:  # as NumPy makes of a failed float()
            if not isinstance(error.__cause__, TraceError):
                raise
            raise error.__cause__.with_traceback(error.__traceback__) from None

    def _results(self, returned: Any) -> dict[Place, Parts]:
        evolve, title = self._arguments.evolve, _title(self._function)
        if not isinstance(returned, Mapping):
            only, *others = evolve.values()
            is_list = isinstance(returned, (tuple, list))
            is_one = not others and not (is_list and (only.components or 0) != len(returned))
            values = [returned] if is_one or not is_list else returned
            if returned is None or len(values) != len(evolve):
                raise TraceError(f"{title} must return the next value of {', '.join(evolve)}")
            returned = dict(zip(evolve, values))
        if strays := [name for name in returned if name not in evolve]:
            raise TraceError(f"{title} returns `{strays[0]}`, which is none of {', '.join(evolve)}")
        results = {}
        for name, field in evolve.items():
            value = returned.get(name, self._given[name])
            each = [value] if field.components is None else value
            if not isinstance(each, (Sequence, Stack)) or len(each) != (field.components or 1):
                raise TraceError(f"{title} must return {field.components} components for `{name}`")
            for component, one in enumerate(each):
                kind = np.asarray(sample(one)).dtype
                if "biufc".index(kind.kind) > max("biufc".index(field.dtype.kind), 2):
                    raise TraceError(
                        f"{title} returns {kind} for `{name}`, which is of {field.dtype}; convert "
                        f"the array to {kind} first, or the result with astype, .real or abs()"
                    )
                results[name, component] = convert(self._graph, one, field.dtype).parts
        return results

    def _place(self, hold: Node, plan: Schedule) -> list[tuple[str, str]]:
        if hold in plan.early:
            return self._planes(plan.early[hold])
        evolving = self._places(self._arguments.evolve)
        sources = [place for place in evolving if place in hold.places] or sorted(hold.places)
        sources = [plan.results[hold]] if hold in plan.results else sources or evolving
        name, dtype = self._graph.new_name("t"), hold.dtype
        if dtype.kind in "iu" and dtype != "u1":
            dtype = np.dtype("i4" if np.can_cast(dtype, "i4") else "i8")
        self.temporaries[name] = Held(hold.dtype, dtype, hold.detail, tuple(sources))
        return _planes(name, dtype, 1, 0)

    def _reading(self, plan: Schedule, stage: int, node: Node) -> str | None:
        if not plan.is_read(node, stage):
            return None
        if node.operation == "read":
            plane, offsets = node.detail.plane, node.detail.offsets
        elif node.operation == "shift":
            plane = "".join(self._planes_of[node.operands[0]][node.detail.part])
            offsets = node.detail.offsets
        else:
            hold, part = plan.kept[node]
            plane, offsets = "".join(self._planes_of[hold][part]), self._graph.centre
        read = f"{plane}({', '.join(map(str, offsets[::-1]))})"
        return f"((uint{8 * node.dtype.itemsize}_t){read})" if node.dtype in ("u4", "u8") else read

    def _stage(self, stage: int, plan: Schedule, results: Mapping[Place, Parts]) -> str:
        assigned = [(self._planes_of[h], h.operands) for h in plan.holds if h.stage == stage]
        if stage == plan.last:
            left = (place for place in results if place not in plan.early.values())
            assigned = [(self._planes(place), results[place]) for place in left]
        outputs = {
            f"{name}_next{index}": node
            for planes, parts in assigned
            for (name, index), node in zip(planes, parts)
        }
        return stage_text(self._graph, outputs, functools.partial(self._reading, plan, stage))


def _planes(name: str, dtype: np.dtype[Any], count: int, which: int) -> list[tuple[str, str]]:
    parts = 2 if dtype.kind == "c" else 1
    return [(name, f"[{which * parts + p}]" if count * parts > 1 else "") for p in range(parts)]


def _reach(nodes: list[Node], ndim: int) -> list[int]:
    """The farthest that a step reads along each axis."""
    far: dict[Node, Any] = {}
    for node in nodes:
        own = np.abs(getattr(node.detail, "offsets", (0,) * ndim))
        far[node] = own + np.max([own * 0, *(far[one] for one in node.operands)], 0)
    return list(np.max([*far.values()], 0))
