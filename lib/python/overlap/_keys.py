"""Keys that are equal only if two arguments give the same rule, whatever has changed since."""

from __future__ import annotations

import dataclasses
import functools
import sys
import types
from typing import Any

import numpy as np

from ._walls import Wall

PLAIN = (int, float, complex, bool, str, bytes, range, slice, type(None), type(...))
LONGEST = 1 << 16  # elements
PURE_MODULES = ("math", "cmath", "_operator", "_functools", "overlap._tracer")
IMPURE = frozenset(("open", "input", "eval", "exec", "globals", "vars", "getattr", "next", "id"))


class NoKey(Exception):
    """There is no telling whether it has changed."""


def key_of(given: Any, within: tuple[Any, ...] = ()) -> object:
    """`within` has the functions that lead to it, and the names that the last of them uses."""
    kind = type(given)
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
    if kind is dict:
        return kind, *[(key_of(name), key_of(one, within)) for name, one in given.items()]
    if isinstance(given, (np.ufunc, np.dtype)) or _is_pure(given):
        return kind, given
    if kind is types.ModuleType and within:  # by those of its attributes that may be used
        names = [name for name in within[-1] if name in vars(given)]
        inner = (*within[:-1], given, within[-1])
        return given if given in within else key_of({n: vars(given)[n] for n in names}, inner)
    if kind is functools.partial:
        return kind, key_of((given.func, given.args, given.keywords), within)
    if dataclasses.is_dataclass(given) and kind.__module__.startswith("overlap."):
        return kind, key_of(vars(given), within)
    raise NoKey


def _is_pure(given: Any) -> bool:
    if isinstance(given, type):
        return given in PLAIN or issubclass(given, np.generic) or given is Wall
    module = getattr(given, "__module__", None) if callable(given) else None
    return module in PURE_MODULES or (module == "numpy" and not hasattr(given, "__code__"))


@functools.lru_cache(256)
def _names_in(code: types.CodeType) -> tuple[str, ...]:
    inner = (one for one in code.co_consts if isinstance(one, types.CodeType))
    return tuple(sorted({*code.co_names, *(name for one in inner for name in _names_in(one))}))


def _function_key(function: types.FunctionType, within: tuple[Any, ...]) -> object:
    """Its code, and all that this can see."""
    code, scope = function.__code__, function.__globals__
    if function in within or function.__module__ in PURE_MODULES:
        return code
    names = _names_in(code)
    if not (names or function.__closure__ or function.__defaults__ or function.__kwdefaults__):
        return code
    if any(name not in scope and (name in IMPURE or name in sys.modules) for name in names):
        raise NoKey
    try:
        seen = [cell.cell_contents for cell in function.__closure__ or ()]
    except ValueError:  # one is not set yet
        raise NoKey from None
    seen += [(name, scope[name]) for name in names if name in scope]
    seen += filter(None, (function.__defaults__, function.__kwdefaults__, vars(function)))
    used = tuple(sorted({*names, *within[-1]})) if within else names
    return code, key_of(seen, (*within[:-1], function, used))
