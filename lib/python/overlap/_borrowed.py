"""The arrays that `apply` is given, of any package, and those that it returns."""

from __future__ import annotations

import functools
import sys
from typing import Any, NamedTuple

import numpy as np

from . import _dlpack
from ._arrays import adopted, dense_strides, expect_plain, is_on_gpu, is_tensor
from ._errors import ArgumentError
from ._values import plain_array


class Borrowed(NamedTuple):
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]
    gpu: int | None
    stream: int  # that has the work on it
    array: Any  # NumPy's on the host, and else one with CUDA's array interface
    follows: bool = False  # its package's later work on it, and on its memory, is in that stream

    def overlaps(self, other: Borrowed) -> bool:
        (start, end), (others_start, others_end) = self._extent(), other._extent()
        return start < others_end and others_start < end

    def _extent(self) -> tuple[int, int]:
        spans = [(length - 1) * stride for length, stride in zip(self.shape, self.strides)]
        start = self.address + sum(span for span in spans if span < 0)
        return start, start + sum(map(abs, spans)) + self.dtype.itemsize


def borrow(given: Any, name: str) -> Borrowed:
    """To be read, so it may lie in any way. DLPack would take much of a short call's time."""
    cupy = sys.modules.get("cupy")
    if cupy and isinstance(given, cupy.ndarray):
        data = given.data
        stream = cupy.cuda.get_current_stream(gpu := data.device_id).ptr
        return Borrowed(data.ptr, given.shape, given.strides, given.dtype, gpu, stream, given, True)
    if type(given) is not np.ndarray:
        expect_plain(given, name)
        if is_tensor(given) and given.is_cuda:
            return _borrow_tensor(given, name)
        if is_on_gpu(given):
            return _borrow_by_dlpack(given, name)
        given = plain_array(adopted(given), name)
    array = given if given.dtype.isnative else given.astype(given.dtype.newbyteorder("="))
    return Borrowed(array.ctypes.data, array.shape, array.strides, array.dtype, None, 0, array)


@functools.cache
def _dtype_of_tensors(dtype: Any) -> np.dtype[Any] | None:
    name = str(dtype).removeprefix("torch.")
    return np.dtype(name) if name in np.sctypeDict else None


def _borrow_tensor(given: Any, name: str) -> Borrowed:
    if (dtype := _dtype_of_tensors(given.dtype)) is None:
        raise _dlpack.unknown_type(given, name)
    array, gpu = given.resolve_conj().resolve_neg(), given.get_device()
    strides = tuple([dtype.itemsize * step for step in array.stride()])
    stream = sys.modules["torch"].cuda.current_stream(gpu).cuda_stream
    return Borrowed(array.data_ptr(), tuple(array.shape), strides, dtype, gpu, stream, array, True)


def _borrow_by_dlpack(given: Any, name: str) -> Borrowed:
    if (gpu := _dlpack.gpu_of(given)) is None:
        raise TypeError(f"on the GPU, `{name}` must have DLPack; try cupy.asarray")
    array = _dlpack.Imported(given, name)
    it: Any = array.__cuda_array_interface__
    shape, dtype = it["shape"], np.dtype(it["typestr"])
    strides = it["strides"] or dense_strides(shape, dtype)
    return Borrowed(it["data"][0], shape, strides, dtype, gpu, 0, array)


def borrow_out(given: Any, like: Borrowed, name: str) -> Borrowed:
    """To be written."""
    out = borrow(given, name)
    if (out.shape, out.dtype) != (like.shape, like.dtype):
        raise ArgumentError(
            f"`{name}` must be {like.dtype} of shape {like.shape}, not {out.dtype} of {out.shape}"
        )
    if (out.gpu is None) != (like.gpu is None):
        raise ArgumentError(f"`{name}` must be on the {'CPU' if like.gpu is None else 'GPU'} too")
    if out.gpu is None:
        again = borrow(given, name).array  # another, if it had to be converted
        fixed = not out.array.flags.writeable or not np.may_share_memory(out.array, again)
    elif out.follows:
        fixed = out.array is not given
    else:
        interfaces = (getattr(one, "__cuda_array_interface__", None) for one in (given, out.array))
        fixed = any(interface["data"][1] for interface in interfaces if interface)
    if fixed or any(length > 1 and not step for length, step in zip(out.shape, out.strides)):
        raise ArgumentError(
            f"`{name}` cannot be written where it lies; leave it out, and take the result"
        )
    return out


def _package_of(array: Any) -> Any:
    """That which makes arrays of its kind, or None for NumPy."""
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack__"):
        return None
    for kind in type(array).__mro__:
        if hasattr(package := sys.modules.get(kind.__module__.partition(".")[0]), "from_dlpack"):
            return package
    return array.__array_namespace__() if hasattr(array, "__array_namespace__") else None


def new_like(given: Any, like: Borrowed, name: str) -> Any:
    """On a GPU, which is current, it comes from its package's own pool."""
    if like.gpu is None:
        return np.empty(like.shape, like.dtype)
    cupy = sys.modules.get("cupy")
    if cupy and type(given) is cupy.ndarray:
        return cupy.ndarray(like.shape, like.dtype)
    if not hasattr(package := _package_of(given), "empty_like"):
        raise TypeError(f"the package of `{name}` has no empty_like; give an array as `out`")
    return package.empty_like(given)


def as_kind_of(given: Any, result: Any) -> Any:
    package = _package_of(given) if isinstance(result, np.ndarray) else None
    return package.from_dlpack(result) if package else result
