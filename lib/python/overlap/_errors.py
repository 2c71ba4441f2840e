"""An exception for each of the library's statuses."""

from __future__ import annotations

import re
from collections.abc import Callable

from ._abi import STATUS, lib


class Error(Exception):
    """The base of the library's exceptions."""


class ArgumentError(Error, ValueError):
    """A bad argument, setting or input file, or ranks that disagree."""


class UnavailableError(Error):
    """The device, transport, format or MPI that was asked for cannot be had here."""


class OutOfMemoryError(Error, MemoryError):
    """The device or the host has no room."""


class CompileError(Error):
    """The rule is wrong, or there is no compiler."""


class TraceError(Error, TypeError):
    """A function does something that cannot become a rule."""


class DeviceError(Error):
    """The GPU has failed."""


class TransportError(Error):
    """MPI or NCCL has failed."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class CallbackError(Error):
    """A function of yours has raised an exception on another rank."""


class TimedOutError(Error, TimeoutError):
    """A wait outlasted the context's timeout. The context is only fit to be closed."""


class DivergedError(Error, ArithmeticError):
    """A run's residual is NaN or infinite. The fields hold that step."""


class NotConvergedError(Error, ArithmeticError):
    """`apply` has taken all its steps short of its tolerance. `result` is the last of them."""

    def __init__(self, steps: int, residual: float, tolerance: float, result: object) -> None:
        super().__init__(steps, residual, tolerance, None)
        self.result = result

    def __str__(self) -> str:
        steps, residual, tolerance, _ = self.args
        return (
            f"the residual is still {residual:g} after {steps} steps, above the tolerance of "
            f"{tolerance:g}; give more `steps` or a larger one, or take this error's `result`"
        )


ERRORS: dict[str, type[Error]] = {
    "argument": ArgumentError,
    "unavailable": UnavailableError,
    "memory": OutOfMemoryError,
    "compile": CompileError,
    "device": DeviceError,
    "transport": TransportError,
    "io": FileError,
    "callback": CallbackError,
    "timeout": TimedOutError,
    "diverged": DivergedError,
}
statuses_seen: set[str] = set()


def axis_names(ndim: int) -> str:
    """In NumPy's order, as in "(y, x)"."""
    return f"({', '.join('zyx'[-ndim:])})"


def _point_in_python(found: re.Match[str]) -> str:
    coordinates = found[1].split(", ")[::-1]
    return f"{axis_names(len(coordinates))} = ({', '.join(coordinates)})"


KINDS = {"f": "float", "i": "int", "u": "uint"}
# Patterns of C's ways in the library's messages, and Python's for them.
NAMES: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"ovl_field_set_walls": "Field.set_walls",
    r"ovl_stencil_(queue|run|gather_probes|gather_total)": lambda found: f"Stencil.{found[1]}",
    r"`count` is negative, or gives": "`boxes` gives",
    r"OVL_WALL_(\w+)": lambda found: repr(found[1].lower().replace("_", "-")),
    r"`values\[\d+\]`": "`value`",
    r"`entries\[(\d+)\]\.depth`": r"the `depth` of `fields[\1]`",
    r"`entries\[": "`fields[",
    r"the flag OVL_KEEP_\w+ \(in Python, (keep=\S+)\)": r"\1",
    r"\(a program can, with `overwrite` or OVL_OVERWRITE\)": "(overwrite=True does that)",
    r"--missing, `missing` or ovl_file_load_filled": "`missing`",
    r"`quantities\[(\d+)\]\.(\w+)`": r"in quantity \1, `\2`",
    r"`weights\[\d+\]`": "a weight",
    r"`name` is (\w+), which": r"`\1`",
    r"with `residual` set": "with residual=True",
    r"OVL_(INPUTS|OUTPUTS)": lambda found: f'role="{found[1].lower()}"',
    r"(?:OVL_|(?<=the type ))([FIUfiu])(8|32|64)\b": lambda found: (
        KINDS[found[1].lower()] + found[2]
    ),
    r"`(cuts|layout|cells)\[([012])\]`": lambda found: f"`{found[1]}` along {'xyz'[int(found[2])]}",
    r"on axis ([012])\b": lambda found: f"along {'xyz'[int(found[1])]}",
    r"(?<=is at )\(([^()]+)\)(?=, outside the grid)": _point_in_python,
}


def _in_python(message: str) -> str:
    for pattern, name in NAMES.items():
        message = re.sub(pattern, name, message)
    return message


def check(status: int) -> None:
    if status:
        name = STATUS[status] if status < len(STATUS) else "of a newer library"
        statuses_seen.add(name)
        message = lib.ovl_error_message().decode(errors="replace")
        raise ERRORS.get(name, Error)(_in_python(message))


def to_status(error: BaseException) -> int:
    """Keeps it as this thread's last failure."""
    name = next((name for name, kind in ERRORS.items() if isinstance(error, kind)), None)
    prefix = "" if name else f"{type(error).__name__}: "
    name = name or ("argument" if isinstance(error, (TypeError, ValueError)) else "callback")
    text = f"{prefix}{error}".replace("%", "%%").encode(errors="replace")
    return int(lib.ovl_error_set(STATUS.index(name), text))
