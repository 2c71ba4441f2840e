"""What a traced function computes for one cell, as operations of C on real numbers."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np

Place = tuple[str, int]  # a field's name, and one of its components


@dataclasses.dataclass(frozen=True, eq=False)
class Node:
    """`operation` is a binary operator of C, or one of these, with its `detail`:

    "literal"  its text                  "prefix"  a unary operator or a cast
    "name"     a number, such as `step`  "call"    a function's name
    "read"     a Read                    "choice"  none; it is C's ?:
    "hold"     a Hold                    "element" a table's name
    "shift"    a Shift, of a hold
    """

    index: int  # its operands have lower ones
    operation: str
    dtype: np.dtype[Any]
    detail: Any
    operands: tuple[Node, ...]
    stage: int  # the first that can compute it
    places: frozenset[Place]  # that it depends on


@dataclasses.dataclass(frozen=True)
class Read:
    place: Place
    plane: str  # as the text spells it
    offsets: tuple[int, ...]


@dataclasses.dataclass(frozen=True)
class Shift:
    part: int
    offsets: tuple[int, ...]


@dataclasses.dataclass(frozen=True)
class Hold:
    """A computed value that later stages read. Its node's operands are its parts."""

    line: str = dataclasses.field(default="", compare=False)  # the user's
    walls: Any = dataclasses.field(default=None, compare=False)
    faces: Any = dataclasses.field(default=None, compare=False)
    declared: int = 0  # tells apart those that the user gave walls or faces


class Graph:
    """Has each operation once."""

    def __init__(self, periodic: tuple[bool, ...]) -> None:
        self.periodic, self.ndim = periodic, len(periodic)
        self.centre = (0,) * self.ndim
        self.nodes: dict[Hashable, Node] = {}
        self.derived: dict[object, Any] = {}
        """The numbers that the host computes from the parameters."""
        self.names: set[str] = set()

    def node(self, operation: str, dtype: Any, detail: Hashable, *operands: Node) -> Node:
        key = (operation, np.dtype(dtype), detail, operands)
        if key not in self.nodes:
            stage = max((one.stage for one in operands), default=0) + (operation == "shift")
            own = frozenset([detail.place] if isinstance(detail, Read) else [])
            places = own.union(*(one.places for one in operands))
            self.nodes[key] = Node(len(self.nodes), *key, stage, places)
        return self.nodes[key]

    def new_name(self, stem: str) -> str:
        number = 1
        while (name := f"{stem}{number}") in self.names:
            number += 1
        self.names.add(name)
        return name


def cone(roots: Iterable[Node], enters: Callable[[Node], bool]) -> list[Node]:
    """The roots, and the operands of each node that it enters; operands first."""
    found, waiting = set(), list(roots)
    while waiting:
        if (node := waiting.pop()) not in found:
            found.add(node)
            waiting += node.operands if enters(node) else ()
    return sorted(found, key=lambda node: node.index)
