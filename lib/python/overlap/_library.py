"""Finds and loads liboverlap, and the MPI that comes with it."""

from __future__ import annotations

import ctypes
import functools
import os
import re
import sys
from pathlib import Path
from typing import Any

from ._version import __version__

CORE, IO = "liboverlap.so.0", "liboverlap-io.so.0"
REMEDY = (
    "Install liboverlap from its source (pip install . or ./configure && make install), or set "
    "OVERLAP_LIBRARY to the folder that holds " + CORE
)
_process = ctypes.CDLL(None)


class _SymbolInfo(ctypes.Structure):
    _fields_ = (("file", ctypes.c_char_p), ("rest", ctypes.c_void_p * 3))


def address_in(library: ctypes.CDLL, symbol: str) -> int | None:
    """Looks in the library and in those that it needs."""
    found = getattr(library, symbol, None)
    return None if found is None else ctypes.cast(found, ctypes.c_void_p).value


def file_of(library: ctypes.CDLL, symbol: str) -> str:
    info = _SymbolInfo()
    _process.dladdr(ctypes.c_void_p(address_in(library, symbol)), ctypes.byref(info))
    return os.path.abspath(os.fsdecode(info.file))


def _open(path: str) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(path)
    except OSError as error:
        advice = "If it needs a library that is missing, add that one's folder to LD_LIBRARY_PATH"
        if "mpi4py.MPI" in sys.modules:
            advice += ". If mpi4py has loaded another MPI than liboverlap's, build both with one"
        raise ImportError(f"cannot load {path}: {error}. {advice}") from None


def _find() -> ctypes.CDLL:
    if named := os.environ.get("OVERLAP_LIBRARY"):
        path = os.path.abspath(os.path.join(named, CORE) if os.path.isdir(named) else named)
        if not os.path.exists(path):
            raise ImportError(f"OVERLAP_LIBRARY is {named}, but there is no {path}. {REMEDY}")
        return _open(path)
    record = Path(__file__).with_name("libdir.txt")  # from `make install`, which pip runs too
    for folder in record.read_text().splitlines() if record.exists() else ():
        if (installed := record.parent / folder / CORE).exists():
            return _open(str(installed))
    raise ImportError(f"the package overlap needs the C library {CORE}, and finds none. {REMEDY}")


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:2]]


def _load() -> ctypes.CDLL:
    library = _find()
    if not address_in(library, "ovl_version"):
        raise ImportError(f"{library._name} is not liboverlap. {REMEDY}")
    library.ovl_version.restype = ctypes.c_char_p
    version = library.ovl_version().decode()
    if _release(version) < _release(__version__):
        raise _too_old(library, f"it is version {version}")
    return library


def _too_old(library: ctypes.CDLL, sign: str) -> ImportError:
    return ImportError(
        f"{library._name} is too old for the package overlap {__version__}: {sign}. {REMEDY}"
    )


def declare(library: ctypes.CDLL, name: str, result: Any, *arguments: Any) -> Any:
    if not address_in(library, name):
        raise _too_old(library, f"it lacks {name}")
    function = getattr(library, name)
    function.restype, function.argtypes = result, arguments
    return function


@functools.cache
def load_io() -> ctypes.CDLL:
    """It comes on first need, as it brings HDF5 along."""
    return _open(os.path.join(os.path.dirname(file_of(core, "ovl_version")), IO))


def mpi_value(expression: str) -> int:
    """What C makes of it with the library's mpi.h. lib/python/mpi_facts.c lists those it knows."""
    value = ctypes.c_ssize_t()
    function = declare(
        core, "ovl_python_mpi_value", ctypes.c_bool, ctypes.c_char_p, ctypes.c_void_p
    )
    if not function(expression.encode(), ctypes.byref(value)):
        raise _too_old(core, f"it lacks {expression}")
    return value.value


def mpi_handle(name: str) -> Any:
    """An integer type of the size of a handle such as MPI_Comm."""
    return {4: ctypes.c_int32, 8: ctypes.c_int64}[mpi_value(f"sizeof({name})")]


core = _load()
# An MPI that the process has made global takes the place of the one that the library names.
mpi = _process if address_in(_process, "PMPI_Initialized") else core
mpi_clashes: bool = declare(core, "ovl_python_mpi_clashes", ctypes.c_bool)()
