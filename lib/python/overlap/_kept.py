"""The plans that `apply` keeps for a context, within bounds."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ._errors import OutOfMemoryError
from ._group import Group

MOST_PLANS = 16
MOST_BYTES = 3 << 30  # of their buffers, on a rank


class KeptPlans:
    """The one that was used last comes last. Dropping a plan leaves it to the group to free."""

    def __init__(self, group: Group) -> None:
        self._group, self._made = group, 0
        self._plans: dict[object, tuple[int, Any]] = {}  # each with its number

    def find(self, key: object) -> Any:
        """Collective. None, unless all ranks find the same."""
        number, plan = self._plans.pop(key, (0, None))
        if plan is not None:
            self._plans[key] = number, plan
        most, least = self._group.maximum(number, -number)
        return plan if most == -least else None

    def make(self, key: object, make: Callable[[], Any]) -> Any:
        """Collective. One that has no key, or is too large, is not kept."""
        try:
            plan = make()
        except OutOfMemoryError:
            if not self._group.maximum(len(self._plans))[0]:
                raise
            self.clear()
            plan = make()
        self._made += 1
        if key is not None and plan.bytes <= MOST_BYTES:
            self._plans[key] = self._made, plan
        plans = self._plans
        while len(plans) > MOST_PLANS or sum(one.bytes for _, one in plans.values()) > MOST_BYTES:
            del plans[next(iter(plans))]
        self._group.collect()
        return plan

    def has(self, key: object) -> bool:
        return key in self._plans

    def clear(self) -> None:
        """Collective."""
        self._plans.clear()
        self._group.collect()
