"""DLPack, for arrays on a GPU. NumPy has it for the host."""

from __future__ import annotations

import ctypes
import types
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64
from typing import Any

import numpy as np

from ._errors import ArgumentError
from ._streams import LEGACY

CUDA, CUDA_MANAGED = 2, 13
KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
PLAIN, VERSIONED = b"dltensor", b"dltensor_versioned"
READ_ONLY, IS_COPIED = 1, 2


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_uint64),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("version", c_uint32 * 2),
        ("manager_and_deleter", c_uint64 * 2),
        ("flags", c_uint64),
        ("tensor", _Tensor),
    )


_name_of = ctypes.PYFUNCTYPE(c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_address_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _opened(capsule: object) -> tuple[_Tensor, int]:
    """With its flags."""
    if _name_of(capsule) != VERSIONED:
        return _Tensor.from_address(_address_in(capsule, PLAIN)), 0
    managed = _Versioned.from_address(_address_in(capsule, VERSIONED))
    return managed.tensor, managed.flags


def gpu_of(array: Any) -> int | None:
    kind, gpu = array.__dlpack_device__() if hasattr(array, "__dlpack_device__") else (0, 0)
    return int(gpu) if kind in (CUDA, CUDA_MANAGED) else None


def unknown_type(array: Any, name: str) -> ArgumentError:
    kind = getattr(array, "dtype", "a type")
    return ArgumentError(f"`{name}` is of {kind}, which NumPy lacks; convert it to float32")


class Imported:
    """Keeps another package's array alive, and ready for work in the default stream."""

    def __init__(self, array: Any, name: str) -> None:
        try:
            self._capsule = array.__dlpack__(stream=LEGACY, max_version=(1, 0))
        except TypeError:  # the protocol's way to tell that a producer precedes 1.0
            self._capsule = array.__dlpack__(stream=LEGACY)
        tensor, flags = _opened(self._capsule)
        if tensor.code not in KINDS or tensor.lanes != 1 or tensor.bits < 8:
            raise unknown_type(array, name)
        size, ndim = tensor.bits // 8, tensor.ndim
        strides = tuple(size * step for step in tensor.strides[:ndim]) if tensor.strides else None
        self.__cuda_array_interface__ = {
            "version": 3,
            "shape": tuple(tensor.shape[:ndim]),
            "strides": strides,
            "typestr": f"<{KINDS[tensor.code]}{size}",
            "data": (tensor.data + tensor.byte_offset, bool(flags & (READ_ONLY | IS_COPIED))),
            "stream": LEGACY,
        }


def exported(interface: dict[str, Any], owner: object, gpu: int, max_version: Any) -> Any:
    """NumPy makes the capsule, with a deleter that is safe on any thread. It reads no element."""
    array = np.asarray(types.SimpleNamespace(__array_interface__=interface, owner=owner))
    versioned = max_version and np.lib.NumpyVersion(np.__version__) >= "2.1.0"
    capsule = array.__dlpack__(max_version=max_version) if versioned else array.__dlpack__()
    tensor, _ = _opened(capsule)
    tensor.device_type, tensor.device_id = CUDA, gpu
    return capsule
