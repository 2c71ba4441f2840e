"""A field's memory: whose it is, who has views of it, and in which streams it is used."""

from __future__ import annotations

import dataclasses
import weakref
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeVar

import numpy as np

from ._abi import COMPLEX, lib
from ._arrays import Binding, DeviceView, HostView, Layout, Pending, adopted, layout_of
from ._axes import Box, Slices, box_from_c, from_c, resolve
from ._errors import ArgumentError, check
from ._grid import Grid
from ._group import Group, Resource
from ._object import Object
from ._streams import DEFAULT, Stream, current_streams, stream_of, stream_with
from ._values import described

T = TypeVar("T")


@dataclasses.dataclass(frozen=True)
class Components:
    """Whether a field's arrays have an axis of components, and where."""

    count: int
    place: Literal["first", "last", None]

    def join(self, per_axis: tuple[T, ...], own: T) -> tuple[T, ...]:
        return {"first": (own, *per_axis), "last": (*per_axis, own), None: per_axis}[self.place]

    def split(self, joined: tuple[int, ...]) -> tuple[tuple[int, ...], int]:
        if self.place == "first":
            return joined[1:], joined[0]
        return (joined[:-1], joined[-1]) if self.place else (joined, 0)


def set_strides(config: Any, layout: Layout, components: Components) -> None:
    steps = (stride if length > 1 else 0 for length, stride in zip(layout.shape, layout.strides))
    strides, config.component_stride = components.split(tuple(steps))
    config.stride = strides[::-1]
    config.planar |= config.component_stride not in (0, layout.dtype.itemsize)
    if config.meaning == COMPLEX:  # its parts are the library's components, and adjacent
        config.component_stride = 0


def describe(pointer: int) -> Any:
    return described(lib.ovl_field_describe, pointer)


class Storage(Object):
    grid: Grid
    dtype: np.dtype[Any]
    _components: Components
    _config: Any

    def _create(self, function: Any, *data: int) -> None:
        self._resource = self._group.create(
            self, function, lib.ovl_field_destroy, self.grid._pointer, self._config, *data
        )
        binding = Binding(self._resource.views)
        self._resource.needs.append(binding)
        self._kept = weakref.ref(binding)  # once it is closed, by the plans that hold it
        self._own_address: int | None = None
        self._pending = Pending()
        self._exported: dict[Layout, DeviceView] = {}
        self._pin: Resource | None = None
        self._stencils: list[Resource] = []
        info, axes = self._describe(), self.grid.ndim
        self.cells = box_from_c(info.cells, axes)
        """All of the field, each value once."""
        self.framed = box_from_c(info.framed, axes)
        """That with its frame."""
        self.owned = box_from_c(info.owned, axes)
        """This rank's part of `framed`."""
        self.tile = box_from_c(info.tile, axes)
        """What this rank computes."""
        self.stored = box_from_c(info.stored, axes)
        """`tile` with all its ghosts: what this rank's array holds."""
        self.shape = self._shape_of(self.stored)
        """Of this rank's array."""

    @property
    def _binding(self) -> Binding:
        binding: Binding = self._live.needs[0]
        return binding

    def _describe(self) -> Any:
        return describe(self._pointer)

    def _shape_of(self, box: Box) -> tuple[int, ...]:
        return self._components.join(box.shape, self._components.count)

    def _layout(self) -> Layout:
        info = self._describe()
        step = self.dtype.itemsize if info.meaning == COMPLEX else info.component_stride
        strides = self._components.join(from_c(info.stride, info.axes), step)
        return Layout(info.data, self.shape, strides, self.dtype)

    def _box(self, given: Slices | None, default: Box) -> Box:
        return default if given is None else resolve(given, self.cells)

    @property
    def wrapped(self) -> Any:
        """The array that it wraps or was rebound to, or None."""
        return self._binding.array

    def local(self, box: Slices) -> tuple[slice, ...]:
        """The slices that pick a box from this rank's array."""
        index = resolve(box, self.cells).within(self.stored)
        return self._components.join(index, slice(0, self._components.count))

    def view(self, box: Slices | None = None) -> Any:
        """A box within `stored`, or all that, without a copy: a NumPy array, or a DeviceView.

        It stays valid, and goes on showing the field through a stencil's plan and runs.
        """
        if self._group.runner:
            raise ArgumentError(
                "during a run a field has no one array to view; look at it between shorter runs"
            )
        layout = self._layout().part(self.local(self._box(box, self.stored)))
        if self._group.on_gpu:
            return DeviceView(layout, self._binding, self._pending)
        plain = dataclasses.replace(layout, dtype=np.dtype(f"V{self.dtype.itemsize}"))
        return np.asarray(HostView(plain, self._binding)).view(self.dtype)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if self._group.on_gpu:
            raise TypeError("the Field is on the GPU; its read and gather give NumPy arrays")
        return np.array(self.view(), dtype) if copy else np.asarray(self.view(), dtype)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if not self._group.on_gpu:
            raise AttributeError("a Field on the CPU has no __cuda_array_interface__")
        # A consumer holds only the field, so there is no telling when its array goes.
        return self._exported.setdefault(self._layout(), self.view()).__cuda_array_interface__

    def __dlpack_device__(self) -> Any:
        return self.view().__dlpack_device__()

    def __dlpack__(self, **options: Any) -> Any:
        return self.view().__dlpack__(**options)

    def rebind(self, array: Any) -> None:
        """Points the field at another array of the same shape and strides. Nothing is sent.

        Given a field, it takes the array that that one has now. Views keep the old array.
        """
        array = unwrap(array)
        theirs, ours = layout_of(array, self._group.on_gpu), self._layout()
        if not theirs.is_like(ours):
            raise ArgumentError(
                f"the field needs {ours.dtype} of shape {ours.shape} and strides {ours.strides}, "
                f"but the array is {theirs.dtype} of {theirs.shape} and {theirs.strides}"
            )
        check(lib.ovl_field_rebind(self._pointer, theirs.address))
        if self.wrapped is None:
            self._own_address = ours.address
        self._binding.array = None if theirs.address == self._own_address else array

    def swap(self, other: Storage) -> None:
        """Rebinds each field to the other's array, as after a time step."""
        if not isinstance(other, Storage):
            raise ArgumentError(f"`other` must be a Field, not {type(other).__name__}")
        ours = unwrap(self)
        self.rebind(other)
        try:
            other.rebind(ours)
        except BaseException:
            self.rebind(ours)
            raise

    def _is_viewed_and_movable(self) -> bool:
        binding = self._kept()
        return bool(binding and binding.views and binding.array is None and not self._pin)

    def _is_planned(self) -> bool:
        self._stencils = [stencil for stencil in self._stencils if stencil.open]
        return bool(self._stencils)

    def _unpin(self) -> None:
        if self._pin and not self._is_planned():
            self._group.release([self._pin])
            self._pin = None

    def close(self) -> None:
        """Collective. Its memory lasts while a view, or a plan that holds the field, does."""
        self._unpin()
        super().close()


def unwrap(array: Any) -> Any:
    if isinstance(array, Storage):
        return array.view() if array.wrapped is None else array.wrapped
    return adopted(array)


class using:
    """The stream for work on these fields, by the rule of the CUDA array interface.

    If it `follows`, it is behind the arrays' producers. Unless one is given, they follow it too.
    That costs nothing where all have one stream. Otherwise the host waits.
    """

    __slots__ = ("_fields", "_followers", "_group", "_stream", "_waits")

    def __init__(
        self,
        group: Group,
        fields: Sequence[Storage],
        given: Any,
        others: Iterable[Stream] = (),
        waits: bool = False,
        follows: bool = True,
    ) -> None:
        producers = _producers(fields) if follows and group.on_gpu else []
        producers += others
        if given is None:
            for field in fields:
                if (pending := field._pending.stream) is not None:
                    producers.append(pending)
            stream = producers[0] if producers else DEFAULT
        else:
            stream = stream_of(given)
        waited = [stream]
        for other in producers:
            if other not in waited:
                check(lib.ovl_context_wait(group.pointer, other))
                waited.append(other)
        self._group, self._fields, self._stream, self._waits = group, fields, stream, waits
        self._followers = given is None and len(waited) > 1

    def __enter__(self) -> Stream:
        for field in self._fields:
            field._pending.stream = None  # what a callback takes is in order already
        return self._stream

    def __exit__(self, failure: object, error: object, trace: object) -> None:
        if not self._waits:
            for field in self._fields:
                field._pending.stream = self._stream
        if self._followers and not failure:
            check(lib.ovl_context_wait(self._group.pointer, self._stream))


def _producers(fields: Sequence[Storage]) -> list[Stream]:
    """Where the program may have queued work on the fields."""
    streams: list[Stream] = []
    has_current = False
    for field in fields:
        if not (binding := field._kept()):
            continue
        array = binding.array
        if array is not None and not isinstance(array, DeviceView):
            streams += stream_with(array)
        elif not has_current and (array or binding.views):
            streams += current_streams()
            has_current = True
    return streams
