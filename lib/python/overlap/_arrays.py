"""Arrays by their interfaces: those of others, and views of the library's memory."""

from __future__ import annotations

import dataclasses
import math
import sys
import weakref
from typing import Any

import numpy as np

from . import _dlpack, _driver
from ._errors import ArgumentError
from ._streams import LEGACY, Stream
from ._values import dtype_of


@dataclasses.dataclass(frozen=True)
class Layout:
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]

    def part(self, index: tuple[slice, ...]) -> Layout:
        skipped = sum(part.start * stride for part, stride in zip(index, self.strides))
        shape = tuple(part.stop - part.start for part in index)
        return Layout(self.address + skipped, shape, self.strides, self.dtype)

    def is_like(self, other: Layout) -> bool:
        """The stride of an axis of length 1 means nothing."""
        steps = zip(self.shape, self.strides, other.strides)
        alike = (self.shape, self.dtype) == (other.shape, other.dtype)
        return alike and all(ours == theirs for length, ours, theirs in steps if length > 1)

    def is_dense(self) -> bool:
        return self.is_like(
            dataclasses.replace(self, strides=dense_strides(self.shape, self.dtype))
        )

    def interface(self) -> dict[str, Any]:
        return {
            "version": 3,
            "shape": self.shape,
            "strides": self.strides,
            "typestr": self.dtype.str,
            "descr": self.dtype.descr,
            "data": (self.address if math.prod(self.shape) else 0, False),
        }


def dense_strides(shape: tuple[int, ...], dtype: np.dtype[Any]) -> tuple[int, ...]:
    return tuple(dtype.itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def is_tensor(array: object) -> bool:
    return "torch" in sys.modules and isinstance(array, sys.modules["torch"].Tensor)


def is_on_gpu(array: object) -> bool:
    if type(array) in (np.ndarray, str, list, tuple) or callable(array):
        return False
    return _dlpack.gpu_of(array) is not None or hasattr(array, "__cuda_array_interface__")


def adopted(array: Any) -> Any:
    """One that has only DLPack gains an array interface."""
    known = is_tensor(array) or hasattr(array, "__array_interface__")
    if known or hasattr(array, "__cuda_array_interface__") or not hasattr(array, "__dlpack__"):
        return array
    return _dlpack.Imported(array, "array") if is_on_gpu(array) else np.from_dlpack(array)


def _host_interface(array: Any) -> tuple[dict[str, Any], np.dtype[Any]]:
    if not is_tensor(array) and not hasattr(array, "__array_interface__"):
        raise TypeError(f"expected an array, such as NumPy's or CuPy's, not {type(array).__name__}")
    array = np.asarray(array)
    return array.__array_interface__, array.dtype


def _gpu_interface(array: Any) -> tuple[dict[str, Any], np.dtype[Any]]:
    interface = array.__cuda_array_interface__
    if interface.get("stream") == 0:
        raise ArgumentError("the array's interface gives stream 0, which its version 3 forbids")
    if interface.get("mask") is not None:
        raise ArgumentError("the array has a mask, which would be ignored")
    return interface, np.dtype(interface["typestr"])


def expect_plain(array: object, name: str) -> None:
    if getattr(array, "requires_grad", False):
        raise ArgumentError(f"`{name}` requires gradients, which would be lost; detach() it")


def layout_of(array: Any, on_gpu: bool) -> Layout:
    """Of an array that the library is to use as it lies."""
    expect_plain(array, "array")
    if isinstance(array, np.ndarray) and hasattr(array, "mask"):
        raise ArgumentError("`array` has a mask, which would be ignored; use its filled()")
    interface, dtype = (_gpu_interface if is_on_gpu(array) else _host_interface)(array)
    if is_on_gpu(array) != on_gpu:
        here, there = ("gpu", "cpu") if on_gpu else ("cpu", "gpu")
        raise ArgumentError(
            f"the array is on the {there.upper()}, but the context is on the {here.upper()}; "
            f'move the array, or make the context with device="{there}"'
        )
    address, read_only = interface["data"]
    if read_only:
        raise ArgumentError("the array is read-only; use a copy of it")
    shape = tuple(interface["shape"])
    strides = tuple(interface.get("strides") or dense_strides(shape, dtype))
    if any(stride <= 0 for length, stride in zip(shape, strides) if length > 1):
        raise ArgumentError(
            f"the array has a negative or zero stride, {strides}, as a reversed or broadcast one "
            "does; use a copy of it"
        )
    return Layout(address, shape, strides, dtype_of(dtype))


@dataclasses.dataclass
class Pending:
    """The stream in which the library last left work on a field."""

    stream: Stream | None = None


class Binding:
    """The array that a field is bound to, or None for its own, and the views of its own."""

    def __init__(self, views: weakref.WeakSet[Any]) -> None:
        self.array: Any = None
        self.views = views


class _Loan:
    """While it lives, the memory is neither freed nor moved."""

    def __init__(self, layout: Layout, binding: Binding) -> None:
        self._layout = layout
        self.lender: object = _first_lender(binding.array)
        if self.lender is None:
            binding.views.add(self)


def _first_lender(array: object) -> object:
    """Fields that swap arrays at every step must not build a chain of views."""
    base = array
    while isinstance(base, np.ndarray):
        base = base.base
    if not isinstance(base, _Loan):
        return array
    return base if base.lender is None else base.lender


class HostView(_Loan):
    """It serves as the base of a NumPy array."""

    @property
    def __array_interface__(self) -> dict[str, Any]:
        return self._layout.interface()


class DeviceView(_Loan):
    """A part of a field on the GPU, for cupy.asarray, torch.as_tensor and any from_dlpack."""

    def __init__(self, layout: Layout, binding: Binding, pending: Pending) -> None:
        super().__init__(layout, binding)
        self.shape, self.strides, self.dtype = layout.shape, layout.strides, layout.dtype
        self._pending = pending

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        stream = self._pending.stream
        named = None if stream is None else int(stream) or LEGACY
        return {**self._layout.interface(), "stream": named}

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.CUDA, _driver.gpu_at(self._layout.address)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: Any = None,
        dl_device: Any = None,
        copy: Any = None,
    ) -> Any:
        device = self.__dlpack_device__()
        if copy or (dl_device and tuple(dl_device) != device):
            raise BufferError("a view is never copied; copy the array that you make of it")
        if (pending := self._pending.stream) is not None and stream != -1:
            with _driver.current(device[1]):
                _driver.order(pending, stream or LEGACY)
        return _dlpack.exported(self._layout.interface(), self, device[1], max_version)

    def __array__(self, *_: object, **__: object) -> Any:
        raise TypeError("the view is on the GPU; Field.read gives a NumPy array")
