"""The few calls of CUDA's driver that arrays of any package need."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_int, c_void_p
from typing import Any

from ._errors import DeviceError

DEVICE_ORDINAL, DISABLE_TIMING = 9, 2


@functools.cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def _call(name: str, *arguments: Any) -> None:
    if status := getattr(_library(), name)(*arguments):
        raise DeviceError(f"{name} has failed, with CUDA's error {status}")


def gpu_at(address: int) -> int:
    gpu = c_int()
    _call("cuPointerGetAttribute", byref(gpu), DEVICE_ORDINAL, c_void_p(address))
    return gpu.value


@functools.cache
def _primary_context(gpu: int) -> c_void_p:
    device, context = c_int(), c_void_p()
    _call("cuInit", 0)
    _call("cuDeviceGet", byref(device), gpu)
    _call("cuDevicePrimaryCtxRetain", byref(context), device)
    return context


def is_current(gpu: int) -> bool:
    context = c_void_p()
    _library().cuCtxGetCurrent(byref(context))
    return context.value == _primary_context(gpu).value


@contextmanager
def current(gpu: int | None) -> Iterator[None]:
    """Within it that GPU is the current one, unless it is None."""
    if gpu is None or is_current(gpu):
        yield
        return
    _call("cuCtxPushCurrent_v2", _primary_context(gpu))
    try:
        yield
    finally:
        _call("cuCtxPopCurrent_v2", None)


def is_captured(stream: int) -> bool:
    status = c_int()
    _call("cuStreamIsCapturing", c_void_p(stream), byref(status))
    return bool(status.value)


def order(first: int, then: int) -> None:
    """Later work in one stream waits for that which is in the other now."""
    event = c_void_p()
    _call("cuEventCreate", byref(event), DISABLE_TIMING)
    try:
        _call("cuEventRecord", event, c_void_p(first))
        _call("cuStreamWaitEvent", c_void_p(then), event, 0)
    finally:
        _call("cuEventDestroy_v2", event)
