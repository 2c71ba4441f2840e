"""Keys that are equal only if two arguments give the same rule, whatever has changed since."""

from __future__ import annotations

import dataclasses
import dis
import functools
import types
from typing import Any

import numpy as np

from ._walls import Wall

PLAIN = (int, float, complex, bool, str, bytes, range, type(...))
LONGEST = 1 << 16  # elements
PURE_MODULES = (
    *("numpy", "scipy.special", "overlap", "overlap._tracer"),
    *("math", "cmath", "operator", "_operator", "functools", "_functools", "itertools"),
)
# Those names in them, and among the built-in ones, that lead to anything else.
IMPURE = {
    *("open", "input", "eval", "exec", "globals", "vars", "getattr", "next", "id", "__import__"),
    *("random", "load", "loadtxt", "genfromtxt", "fromfile", "memmap"),
}
FUNCTIONS = (types.BuiltinFunctionType, types.FunctionType, type(np.where))


class NoKey(Exception):
    """There is no telling whether it has changed."""


def key_of(given: Any, within: tuple[Any, ...] = ()) -> object:
    """`within` has the functions that lead to it."""
    kind = type(given)
    if given is None:
        return None
    if kind is types.FunctionType:
        return _function_key(given, within)
    if kind is np.ndarray or isinstance(given, np.generic):
        if given.size > LONGEST or given.dtype.hasobject:
            raise NoKey
        return kind, given.dtype, given.shape, given.tobytes()
    if kind in PLAIN:
        return repr(given)  # which tells 0.0 from -0.0, and 1 from True
    if kind in (tuple, list) and len(given) <= LONGEST:
        return kind, *[key_of(one, within) for one in given]
    if kind is slice:
        return kind, key_of((given.start, given.stop, given.step))
    if kind is dict:
        return kind, *[(key_of(name), key_of(one, within)) for name, one in given.items()]
    if isinstance(given, (np.ufunc, np.dtype)) or _is_pure(given):
        return kind, given
    if kind is functools.partial:
        return kind, key_of((given.func, given.args, given.keywords), within)
    if dataclasses.is_dataclass(given) and kind.__module__.startswith("overlap."):
        return kind, key_of(vars(given), within)
    raise NoKey


def _is_pure(given: Any) -> bool:
    if isinstance(given, type):
        return given in PLAIN or issubclass(given, np.generic) or given is Wall
    if isinstance(given, types.ModuleType):
        return given.__name__ in PURE_MODULES
    is_known = isinstance(given, FUNCTIONS) and given.__module__ in PURE_MODULES
    return is_known and given.__name__ not in IMPURE


@functools.lru_cache(256)
def _names_in(code: types.CodeType) -> tuple[str, ...]:
    inner = (one for one in code.co_consts if isinstance(one, types.CodeType))
    imports = ("__import__" for one in dis.get_instructions(code) if "import" in one.opname.lower())
    return (*code.co_names, *imports, *(name for one in inner for name in _names_in(one)))


def _function_key(function: types.FunctionType, within: tuple[Any, ...]) -> object:
    """Its code, and all that this can see."""
    code, scope = function.__code__, function.__globals__
    if function in within or _is_pure(function):
        return code
    if not IMPURE.isdisjoint(names := _names_in(code)):
        raise NoKey
    try:
        seen = [cell.cell_contents for cell in function.__closure__ or ()]
    except ValueError:  # one is not set yet
        raise NoKey from None
    seen += [scope.get(name) for name in names]
    seen += filter(None, (function.__defaults__, function.__kwdefaults__, vars(function)))
    return (code, key_of(seen, (*within, function))) if seen else code
