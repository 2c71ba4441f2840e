"""The commonest call of `apply`, made again: one array, no options, and a short run.

On a small array, going through all the arguments would take several times as long as the step.
"""

from __future__ import annotations

import weakref
from typing import Any

from . import _driver
from ._borrowed import Borrowed, borrow, borrow_out, new_like
from ._keys import NoKey, key_of
from ._plan import Plan

MOST_CALLS = 256

_plans: weakref.WeakValueDictionary[object, Plan] = weakref.WeakValueDictionary()
_kinds: set[type] = set()  # of arrays whose results need no conversion


def _key(given: Borrowed, rule: Any, steps: Any, mode: object) -> object:
    try:
        return given.shape, given.dtype, given.gpu, key_of(rule), steps == 1, mode
    except NoKey:
        return None


def note(array: Any, given: Borrowed, rule: Any, steps: Any, mode: object, plan: Plan) -> None:
    if len(_plans) >= MOST_CALLS:
        _plans.clear()
    if given.array is array and (key := _key(given, rule, steps, mode)):
        _kinds.add(type(array))
        _plans[key] = plan


def repeated(array: Any, rule: Any, steps: Any, mode: object, out: Any, measure: bool) -> Any:
    """Its result, or None if the call must be made in full."""
    if type(array) not in _kinds:
        return None
    given = borrow(array, "array")
    plan = _plans.get(_key(given, rule, steps, mode))
    if plan is None or not (given.gpu is None or _driver.is_current(given.gpu)):
        return None
    if out is None:
        target = borrow(out := new_like(array, given, "array"), "out")
    elif given.overlaps(target := borrow_out(out, given, "out")):
        return None
    return out if plan.run_whole((given, target), steps, measure) else None
