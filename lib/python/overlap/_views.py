"""Keeps views of fields valid, though a plan moves a field's array and a run swaps its two."""

from __future__ import annotations

import gc
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from . import _abi
from ._abi import lib
from ._errors import ArgumentError, DivergedError, check
from ._field import Field
from ._group import Group, Resource
from ._storage import describe, set_strides

REMEDY = (
    "delete the views, or take them before the first stencil is made (an array made straight "
    "from a Field on the GPU counts for good; make it from field.view())"
)


def _viewed(group: Group, fields: Mapping[str, Field]) -> list[str]:
    """Collective. Those in movable arrays, of which any rank has a view."""
    votes = group.maximum(*(field._is_viewed_and_movable() for field in fields.values()))
    return [name for name, vote in zip(fields, votes) if vote]


def _really_viewed(group: Group, fields: Mapping[str, Field]) -> list[str]:
    if not _viewed(group, fields):
        return []
    gc.collect()
    return _viewed(group, fields)


def pin_viewed(group: Group, fields: Mapping[str, Field]) -> None:
    """Collective, before planning. The library moves no array that a second field is bound to."""
    for field in fields.values():
        field._unpin()
    for name in _really_viewed(group, fields):
        field, grid = fields[name], fields[name].grid
        has_seams = group.ranks > 1 or not all(map(all, grid.walls))
        if field._is_planned():
            if has_seams:
                raise ArgumentError(f"this plan may move {name}, which has views; {REMEDY}")
            continue
        config, layout = _abi.field_config.from_buffer_copy(field._config), field._layout()
        set_strides(config, layout, field._components)
        field._pin = group.create(
            field, lib.ovl_field_wrap, lib.ovl_field_destroy, grid._pointer, config, layout.address
        )
        if has_seams:
            warnings.warn(
                f"{name} has a view, so it stays in place and fuses only as many steps as its "
                "ghosts allow; for full speed, delete the view before making the stencil (an "
                "array made straight from a Field on the GPU counts for good; use field.view())",
                RuntimeWarning,
                stacklevel=3,
            )


class ViewKeeper:
    """After a run, copies the values back to the viewed buffer, by one step of another stencil."""

    def __init__(self, group: Group, changing: Mapping[str, Field], trades: bool) -> None:
        self._group, self._changing, self._trades = group, changing, trades
        # The stencil holds the fields and their grid, even if they are closed.
        self._pointers = {name: field._pointer for name, field in changing.items()}
        self._grid = next(iter(changing.values())).grid._pointer
        self.copiers: dict[str, Resource] = {}

    def _plan_copier(self, field: int) -> Resource:
        """The least time for tuning overrides OVERLAP_TUNE."""
        count = describe(field).components
        each = f"for (int c = 0; c < {count}; c++) u_next[c] = u[c](0, 0);"
        rule = each.encode() if count > 1 else b"u_next = u(0, 0);"
        config = _abi.stencil_config(rule=rule, fuse=1, interval=1, tune=1e-300)
        copier = self._group.create(
            self, lib.ovl_stencil_create, lib.ovl_stencil_destroy, self._grid, config
        )
        check(lib.ovl_stencil_evolve(copier.pointer, b"u", field))
        check(lib.ovl_stencil_plan(copier.pointer))
        return copier

    @contextmanager
    def holding(self) -> Iterator[None]:
        """Collective, around a run."""
        names = _viewed(self._group, self._changing)
        if names and self._trades and (names := _really_viewed(self._group, self._changing)):
            raise ArgumentError(
                f"this stencil trades arrays between its time levels, and {names[0]} has views; "
                + REMEDY
            )
        for name in names:
            if name not in self.copiers:
                self.copiers[name] = self._plan_copier(self._pointers[name])
        addresses = {name: describe(self._pointers[name]).data for name in names}
        try:
            yield
        except DivergedError:
            self._copy_back(addresses)
            raise
        self._copy_back(addresses)

    def _copy_back(self, addresses: Mapping[str, int]) -> None:
        for name, address in addresses.items():
            if describe(self._pointers[name]).data != address:
                step = _abi.run_config(steps=1)
                check(lib.ovl_stencil_run(self.copiers[name].pointer, step, None))
