"""Files that belong to no one field: their shapes, tables, and checkpoints."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi
from ._abi import io
from ._axes import from_c
from ._context import Context
from ._errors import ArgumentError, check
from ._field import Field
from ._object import Object
from ._stencil import Stencil
from ._values import (
    Path,
    array_of,
    choice,
    described,
    doubles,
    doubles_at,
    dtype_from_c,
    instance,
    integer,
    path_of,
    plain_array,
    string,
    text,
)


class FileInfo(NamedTuple):
    """The array's shape, and the type of a field that suits it."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]


def describe_file(context: Context, path: Path) -> FileInfo:
    """Collective. Of a .npy, HDF5 or netCDF file, or of "FILE:dataset"."""
    with instance(context, Context, "context").together():
        function, file = io().ovl_file_describe, path_of(path)
    info = described(function, context._group.pointer, file)
    return FileInfo(from_c(info.cells, info.axes), dtype_from_c(info.exact_type, info.meaning))


def save_table(
    context: Context, path: Path, values: ArrayLike | None, *, dry_run: bool = False
) -> None:
    """Collective. Writes rank 0's 2D array as .npy. A dry run only checks that it could."""
    with instance(context, Context, "context").together():
        library, file = io(), path_of(path)
        table = (
            np.zeros((0, 0))
            if context.rank
            else np.ascontiguousarray(plain_array(values, "values"), float)
        )
        if table.ndim != 2:
            raise ArgumentError(f"a table has two axes, not {table.ndim}")
    pointer, address = context._group.pointer, doubles_at(table.ctypes.data)
    if dry_run:
        check(library.ovl_file_check_save_table(pointer, *table.shape, file))
    else:
        check(library.ovl_file_save_table(pointer, address, *table.shape, file))


def _contents(stencil: Stencil | None, fields: Mapping[str, Field] | None) -> Any:
    named = [
        _abi.named_field(text(name, "name"), instance(field, Field, name)._pointer)
        for name, field in (fields or {}).items()
    ]
    return _abi.checkpoint_config(
        stencil=None if stencil is None else instance(stencil, Stencil, "stencil")._pointer,
        fields=array_of(_abi.named_field, named),
        field_count=len(named),
    )


def _c_attribute(name: str, value: str | ArrayLike) -> Any:
    if isinstance(value, str):
        return _abi.attribute(text(name, "name"), text(value, name))
    if value is None or np.ndim(value) > 1:
        raise ArgumentError(f"the attribute {name} must be a string, a number or a row of numbers")
    values = doubles(value, name)
    return _abi.attribute(text(name, "name"), None, values, len(values))


def _value(attribute: Any) -> str | float | NDArray[np.float64]:
    if attribute.text is not None:
        return string(attribute.text)
    values = attribute.values[: attribute.count] if attribute.count else []
    return float(values[0]) if len(values) == 1 else np.array(values, float)


def save_checkpoint(
    context: Context,
    path: Path,
    stencil: Stencil | None = None,
    *,
    fields: Mapping[str, Field] | None = None,
    step: int = 0,
    attributes: Mapping[str, str | ArrayLike] | None = None,
    overwrite: bool = False,
    dry_run: bool = False,
) -> None:
    """Collective. Saves a stencil's state, other fields, and rank 0's attributes.

    `step` is saved if there is no stencil. Only with `overwrite` does it replace a file that
    is no checkpoint. A dry run only checks that it could.
    """
    with instance(context, Context, "context").together():
        function = io().ovl_checkpoint_check_save if dry_run else io().ovl_checkpoint_save
        config, file = _contents(stencil, fields), path_of(path)
        made = [_c_attribute(*item) for item in (attributes or {}).items()]
        config.attributes, config.attribute_count = array_of(_abi.attribute, made), len(made)
        config.step = integer(step, "step", 64)
        config.flags = _abi.OVERWRITE if overwrite else 0
    check(function(context._group.pointer, file, config))


class Checkpoint(Object):
    """Collective. An open checkpoint. An attribute of one number comes back as a float."""

    def __init__(self, context: Context, path: Path) -> None:
        self.context = instance(context, Context, "context")
        self._group = group = context._group
        with group.together():
            library, file = io(), path_of(path)
        self._resource = group.create(
            self, library.ovl_checkpoint_open, library.ovl_checkpoint_close, group.pointer, file
        )
        info = described(library.ovl_checkpoint_describe, self._pointer)
        self.version: int = info.version
        self.step: int = info.step
        saved = (info.attributes[index] for index in range(info.attribute_count))
        self.attributes = {string(attribute.name): _value(attribute) for attribute in saved}

    def load(
        self,
        stencil: Stencil | None = None,
        *,
        fields: Mapping[str, Field] | None = None,
        keep: str | Sequence[str] = (),
    ) -> None:
        """Collective. Sets the stencil's fields, frames, parameters and step, and the other fields.

        It refuses a "rule", "constants", "walls", "periodic" axes or "inputs" that differ from the
        saved ones, unless `keep` names them. That may name the "parameters" too.
        """
        with self._group.together():
            config, flags = _contents(stencil, fields), _abi.flags("KEEP")
            for name in [keep] if isinstance(keep, str) else keep:
                choice(name, tuple(flags), "keep")
                config.flags |= flags[name]
        check(io().ovl_checkpoint_load(self._pointer, config))
        if stencil:
            stencil._forget_records()
