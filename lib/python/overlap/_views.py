"""Keeps views of fields valid, though a plan moves a field's array."""

from __future__ import annotations

import gc
import warnings
from collections.abc import Mapping

from . import _abi
from ._abi import lib
from ._errors import ArgumentError
from ._field import Field
from ._group import Group
from ._storage import set_strides

REMEDY = (
    "delete the views, or take them before the first stencil is made (an array made straight "
    "from a Field on the GPU counts for good; make it from field.view())"
)


def viewed(group: Group, fields: Mapping[str, Field]) -> list[str]:
    """Collective. Those in movable arrays, of which any rank has a view."""
    votes = group.maximum(*(field._is_viewed_and_movable() for field in fields.values()))
    return [name for name, vote in zip(fields, votes) if vote]


def _really_viewed(group: Group, fields: Mapping[str, Field]) -> list[str]:
    if not viewed(group, fields):
        return []
    gc.collect()
    return viewed(group, fields)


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
