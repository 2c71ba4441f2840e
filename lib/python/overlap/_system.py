"""The arrays of a call of `apply`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Union

from . import _abi
from ._axes import per_axis
from ._borrowed import Borrowed, as_kind_of, borrow, borrow_out, new_like
from ._context import Context
from ._errors import ArgumentError
from ._function_rule import table_type
from ._rule import real_for
from ._tracer import Arguments, Array, Function, Trace, first_names
from ._values import by_name, choice, type_of
from ._walls import OF_SCIPY

Mode = Literal["reflect", "constant", "nearest", "mirror", "wrap"]
Modes = Union[Mode, Sequence[Mode]]


class System:
    """Those that change may come alone, in a dict, or in a tuple or list."""

    def __init__(self, given: Any, rule: Any, inputs: Mapping[str, Any] | None) -> None:
        self.form: type | None = None
        if isinstance(given, (tuple, list)):
            if callable(rule) and given and all(getattr(one, "shape", ()) for one in given):
                self.form = list if isinstance(given, list) else tuple
        elif not hasattr(given, "shape") and isinstance(given, Mapping):
            self.form = dict
        self.given = self.unpacked(given, "array")
        self.changing = len(self.given)
        self.arrays = {name: borrow(one, name) for name, one in self.given.items()}
        for name, one in by_name(inputs, "inputs").items() if inputs is not None else ():
            if name in self.arrays:
                raise ArgumentError(f"the name `{name}` is given twice")
            self.arrays[name] = borrow(one, name)
        if not self.changing:
            raise ArgumentError("`array` is empty; give at least one field")
        self.first = next(iter(self.arrays.values()))

    def unpacked(self, given: Any, name: str) -> dict[str, Any]:
        if self.form is None:
            return {name: given}
        if not isinstance(given, Mapping if self.form is dict else (tuple, list)):
            raise TypeError(f"`{name}` must be a {self.form.__name__} of arrays, as `array` is")
        if isinstance(given, Mapping):
            return dict(given)
        return {f"{name}[{at}]": one for at, one in enumerate(given)}

    def outs(self, out: Any) -> tuple[list[Any], list[Borrowed]]:
        """The arrays for the results, as the caller and as the library see them."""
        if out is None:
            made = [new_like(one, self.arrays[name], name) for name, one in self.given.items()]
            return made, [borrow(one, "out") for one in made]
        outs = self.unpacked(out, "out")
        if len(outs) != self.changing or (self.form is dict and outs.keys() != self.given.keys()):
            raise ArgumentError(f"`out` needs an array for each of {', '.join(self.given)}")
        names = list(self.given if self.form is dict else outs)
        label = "out['{}']" if self.form is dict else "{}"
        pairs = zip(names, self.arrays.values())
        targets = [borrow_out(outs[name], like, label.format(name)) for name, like in pairs]
        if len({one.address for one in targets}) < len(targets):
            raise ArgumentError("`out` has the same array twice")
        return [outs[name] for name in names], targets

    def packed(self, results: list[Any], are_new: bool) -> Any:
        results = [*map(as_kind_of, self.given.values(), results)] if are_new else results
        if self.form is None:
            return results[0]
        return self.form(zip(self.given, results) if self.form is dict else results)

    def check(self, context: Context | None) -> None:
        first = self.first
        for name, one in self.arrays.items():
            if not 1 <= (ndim := len(one.shape)) <= _abi.AXES:
                raise ArgumentError(f"`{name}` must have 1 to 3 axes, as grids do, not {ndim}")
            type_of(one.dtype, f"`{name}`")
            if 0 in one.shape:
                raise ArgumentError(f"`{name}` is empty: its shape is {one.shape}")
            if one.shape != first.shape:
                raise ArgumentError(f"`{name}` has the shape {one.shape}, not {first.shape}")
            if context and one.gpu is not None and context.device != "gpu":
                raise ArgumentError(f"`{name}` is on the GPU, but the context is on the CPU")

    def modes(self, mode: Modes) -> tuple[str, ...]:
        modes = per_axis(mode, len(self.first.shape), "mode")
        for name in modes:
            choice(name, (*OF_SCIPY, "wrap"), "mode")
        return modes

    def trace(self, function: Function, mode: Modes, options: Mapping[str, Any]) -> Trace:
        self.check(None)
        names, arrays = list(self.arrays), [Array(one.dtype) for one in self.arrays.values()]
        if self.form is not dict:
            names[: self.changing] = first_names(function, self.changing)
        if twice := [name for name in names if names.count(name) > 1]:
            raise ArgumentError(f"the name `{twice[0]}` is given twice")
        fields = [*zip(names, arrays)]
        tables = by_name(options.get("tables"), "tables")
        arguments = Arguments(
            tuple(name == "wrap" for name in self.modes(mode)),
            dict(fields[: self.changing]),
            self.form is not dict,
            dict(fields[self.changing :]),
            by_name(options.get("parameters"), "parameters"),
            by_name(options.get("constants"), "constants"),
            {name: table_type(name, table) for name, table in tables.items()},
            tuple(by_name(options.get("totals"), "totals")),
            tuple(by_name(options.get("sources"), "sources")),
            real_for(one.dtype for one in arrays),
        )
        return Trace(function, arguments)
