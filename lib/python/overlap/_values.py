"""Plain values, on their way to C and back. ctypes would cut numbers and texts short."""

from __future__ import annotations

import ctypes
import dataclasses
import operator
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, Union

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._abi import BOOL, COMPLEX, PLAIN, SWITCH, TYPE, Enum
from ._errors import ArgumentError, check

T = TypeVar("T")
Path = Union[str, "os.PathLike[str]"]
Count = Union[float, "np.integer[Any]"]  # a whole number, even if it is written 1e6
Scalar = Union[Count, "np.floating[Any]"]
DTYPES: dict[str, np.dtype[Any]] = {
    "f64": np.dtype("f8"),
    "f32": np.dtype("f4"),
    "i64": np.dtype("i8"),
    "i32": np.dtype("i4"),
    "u8": np.dtype("u1"),
}


def integer(value: Any, name: str, bits: int = 32) -> int:
    """It takes 1e6 too."""
    try:
        whole = isinstance(value, float) and value.is_integer()
        number = int(value) if whole else operator.index(value)
    except TypeError:
        raise TypeError(f"`{name}` must be an integer, not {value!r}") from None
    if abs(number) >> bits - 1:
        raise ArgumentError(f"`{name}` is {number}, which is too large")
    return number


def text(value: str, name: str) -> bytes:
    if not isinstance(value, str):
        raise TypeError(f"`{name}` must be a string, not {type(value).__name__}")
    if "\0" in value:
        raise ArgumentError(f"`{name}` has a null character")
    return value.encode(errors="surrogateescape")


def path_of(path: Path) -> bytes:
    return text(os.fsdecode(path), "path")


def string(value: bytes) -> str:
    return value.decode(errors="surrogateescape")


def choice(value: str, names: Enum, name: str) -> int:
    if value not in names:
        raise ArgumentError(f"`{name}` is {value!r}; choose among {', '.join(map(repr, names))}")
    return names.index(value)


def switch(value: bool | None) -> int:
    return choice("auto" if value is None else "on" if value else "off", SWITCH, "switch")


def instance(value: object, kind: type[T], name: str) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"`{name}` must be an overlap.{kind.__name__}, not {type(value).__name__}")
    return value


def by_name(given: Mapping[str, T] | None, name: str) -> Mapping[str, T]:
    if given is not None and not isinstance(given, Mapping):
        raise TypeError(
            f"`{name}` must be a dict with the rule's names as keys, not {type(given).__name__}"
        )
    return given or {}


def array_of(kind: Any, items: Sequence[Any]) -> Any:
    return (kind * len(items))(*items)


def _is_masked(values: object) -> bool:
    if isinstance(values, (list, tuple)):
        return any(map(_is_masked, values))
    return isinstance(values, np.ndarray) and sys.modules["numpy.ma"].is_masked(values)


def unmasked(values: T, name: str) -> T:
    """NumPy's conversions drop a mask, and leave whatever lay under it."""
    if "numpy.ma" in sys.modules and _is_masked(values):
        raise ArgumentError(
            f"`{name}` has a mask over some values; give those one, as with filled(0)"
        )
    return values


def plain_array(values: Any, name: str) -> NDArray[Any]:
    """A netCDF variable shows its mask only once it is converted."""
    return np.asarray(unmasked(np.asanyarray(unmasked(values, name)), name))


def real_array(values: Any, name: str) -> NDArray[np.float64]:
    array = plain_array(values, name)
    if values is None or array.dtype.kind == "c":
        kind = "None" if values is None else array.dtype
        raise TypeError(f"`{name}` must be real numbers, not {kind}")
    return np.asarray(array, float)


def c_array(kind: Any, values: NDArray[Any]) -> Any:
    """A flat copy."""
    made = (kind * values.size)()
    np.frombuffer(made, kind).reshape(values.shape)[...] = values
    return made


def doubles(values: Any, name: str) -> Any:
    return c_array(ctypes.c_double, real_array(values, name))


def doubles_at(address: int) -> Any:
    return ctypes.cast(address, ctypes.POINTER(ctypes.c_double))


def dtype_of(given: DTypeLike) -> np.dtype[Any]:
    dtype = np.dtype(given)
    if dtype.hasobject or dtype.shape or not dtype.itemsize:
        raise ArgumentError(f"a field cannot hold {dtype}; its elements are plain values")
    if not dtype.isnative:
        raise ArgumentError(
            f"{dtype.str} is not in this machine's byte order; convert the array with "
            'astype(array.dtype.newbyteorder("="))'
        )
    return dtype


def part_of(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """That of either part of a complex number; any other stays as it is."""
    return np.empty(0, dtype).real.dtype


def type_of(dtype: np.dtype[Any], computed: str = "") -> int:
    """A bool is a u8, and a complex number has the type of its parts.

    `computed` names what is of that type, if it may not be just bytes.
    """
    part = DTYPES["u8"] if dtype.kind == "b" else part_of(dtype)
    name = next((name for name in DTYPES if DTYPES[name] == part), "bytes")
    if computed and name == "bytes":
        raise ArgumentError(
            f"{computed} is of {dtype}, in which the library cannot compute; convert it to "
            "float64, float32, complex128, complex64, int64, int32, uint8 or bool"
        )
    return choice(name, TYPE, "dtype")


def elements_of(dtype: np.dtype[Any], components: int, computed: str = "") -> dict[str, int]:
    """The members of an ovl_field_config for so many components of this type."""
    kind = type_of(dtype, computed)
    if TYPE[kind] == "bytes":
        return bytes_of(dtype, components)
    return {
        "type": kind,
        "meaning": {"c": COMPLEX, "b": BOOL}.get(dtype.kind, PLAIN),
        "components": components * (2 if dtype.kind == "c" else 1),
        "element_bytes": part_of(dtype).itemsize,
    }


def bytes_of(dtype: np.dtype[Any], components: int) -> dict[str, int]:
    """The same for elements that the library only moves."""
    return {
        "type": TYPE.index("bytes"),
        "meaning": PLAIN,
        "components": components,
        "element_bytes": dtype.itemsize,
    }


def dtype_from_c(kind: int, meaning: int) -> np.dtype[Any]:
    part = DTYPES[TYPE[kind]]
    return np.dtype({COMPLEX: f"c{2 * part.itemsize}", BOOL: "?"}.get(meaning, part.str))


def described(function: Any, *arguments: Any) -> Any:
    """Calls a function that fills an info or a report, its last argument, and returns that."""
    info = function.argtypes[-1]._type_()
    check(function(*arguments, info))
    return info


def unpack(kind: type[T], struct: Any, **converted: Any) -> T:
    """Makes a dataclass of the struct's members that have the same names."""
    for field in dataclasses.fields(kind):  # type: ignore[arg-type]
        if field.name not in converted:
            value = getattr(struct, field.name)
            converted[field.name] = string(value) if isinstance(value, bytes) else value
    return kind(**converted)
