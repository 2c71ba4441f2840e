"""Deals a traced step's operations out to stages, each as early as its operands allow."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Collection, Mapping

from ._graph import Graph, Hold, Node, Place, cone

MOST_PLANES = 32
CHEAP = 2  # operations, which a later stage repeats rather than have them kept

Parts = tuple[Node, ...]


@dataclasses.dataclass
class Schedule:
    last: int  # stage
    holds: list[Node]
    kept: dict[Node, tuple[Node, int]]
    """The nodes that later stages read from a hold, each with that and its part there."""
    results: dict[Node, Place]
    """The holds that are a field's next value."""
    early: dict[Node, Place]
    """Those of them that can lie in the field itself, as no later stage reads what it had."""

    def is_read(self, node: Node, stage: int) -> bool:
        """Rather than computed."""
        kept = node in self.kept and self.kept[node][0].stage < stage
        return kept or node.operation in ("read", "shift")

    def keep(self, hold: Node) -> None:
        for part, node in enumerate(hold.operands):
            if node.operands and node.operation != "shift":
                self.kept.setdefault(node, (hold, part))


def _is_cheap(node: Node) -> bool:
    work = cone([node], lambda one: one.operation != "shift")
    return sum(bool(one.operands) and one.operation != "shift" for one in work) <= CHEAP


def schedule(
    graph: Graph, results: Mapping[Place, Parts], late: Collection[str], planes: int, alike: bool
) -> Schedule:
    """`late` fields are assigned in the last stage. `planes` counts the fields' components.

    Unless the fields are `alike` in centring, stages cover different indices, and share no work.
    """
    outputs = [node for parts in results.values() for node in parts]
    holds = [node for node in cone(outputs, lambda _: True) if node.operation == "hold"]
    alike &= all(hold.detail.faces is None for hold in holds)
    plan = Schedule(max(node.stage for node in outputs), holds, {}, {}, {})
    owners = {parts: place for place, parts in reversed(list(results.items()))}
    for hold in holds:
        if not hold.detail.declared and (alike or hold.operands in owners):
            plan.keep(hold)
    planes += sum(len(hold.operands) for hold in holds if hold.operands not in owners)
    computed: dict[Node, int] = {}
    last_reads: dict[Place, int] = {}

    def enters(stage: int, node: Node) -> bool:
        nonlocal planes
        if node.operation == "read":
            last_reads[node.detail.place] = stage
        if plan.is_read(node, stage):
            return False
        first = computed.setdefault(node, stage)
        if first == stage or not alike or planes >= MOST_PLANES or _is_cheap(node):
            return True
        hold = dataclasses.replace(graph.node("hold", node.dtype, Hold(), node), stage=first)
        holds.append(hold)
        plan.keep(hold)
        planes += 1
        return False

    for stage in range(plan.last + 1):
        roots = [node for hold in holds if hold.stage == stage for node in hold.operands]
        cone(outputs if stage == plan.last else roots, functools.partial(enters, stage))
    for hold in holds:
        place = None if hold.detail.declared else owners.pop(hold.operands, None)
        if place:
            plan.results[hold] = place
            if place[0] not in late and last_reads.get(place, 0) <= hold.stage:
                plan.early[hold] = place
    return plan
