"""What a call of `apply` asks for, and the key by which its plan is found again."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import is_on_gpu
from ._errors import ArgumentError
from ._fit import fit_reach
from ._keys import NoKey, key_of
from ._plan import Problem
from ._rule import weights_of
from ._stages import evolving_name, stages_of, walls_of
from ._system import Modes, System
from ._tracer import Function, Trace, number_of
from ._values import by_name

MOST_TRACES = 64

_traces: dict[object, Trace] = {}  # the one that was used last comes last


def on_host(rule: Any) -> Any:
    """Weights may be on a GPU."""
    if not is_on_gpu(rule):
        return rule
    return rule.get() if hasattr(rule, "get") else np.array(rule.tolist())


def _as_function(given: Any, reach: Any, origin: Any, ndim: int) -> Function:
    """The library's weights are for one real component."""
    weights, sides = weights_of(given, fit_reach(given, reach, origin, ndim), ndim)
    places = np.argwhere(weights) - [lo for lo, _ in sides]
    terms = [*zip(weights[weights != 0].tolist(), map(tuple, places.tolist()))]
    return lambda u: sum(weight * u[place] for weight, place in terms)


class Request:
    """`key` is None if there is no telling whether a later request is the same."""

    def __init__(
        self,
        rule: Any,
        system: System,
        mode: Modes,
        settings: tuple[complex, Any, Any, bool, bool],
        options: dict[str, Any],
    ) -> None:
        """`settings` are cval, origin, walls, and whether it is tested and is of one step."""
        if system.first.dtype.kind == "c" and not callable(rule) and not stages_of(rule):
            rule = _as_function(rule, options.get("reach"), settings[1], len(system.first.shape))
            settings = (settings[0], 0, *settings[2:])
        self.rule, self.system, self._mode = rule, system, mode
        self._settings, self._options = settings, options
        self._parameters = by_name(options.get("parameters"), "parameters")
        self.parameters = {name: number_of(name, one) for name, one in self._parameters.items()}
        self.key: object = None
        try:
            self.key = self._key_of_arguments()
            if not callable(rule):
                self.key = self.key, key_of(self.rule)
        except NoKey:
            self.key = None
        if callable(rule):
            self.rule = self._trace()
            self.key = self.key and (self.key, self.rule.key)

    def _key_of_arguments(self) -> object:
        system, options = self.system, self._options
        key: list[object] = [(n, a.shape, a.dtype, a.gpu) for n, a in system.arrays.items()]
        for name, value in self.parameters.items():  # which may change, within their kind
            is_large = isinstance(value, int) and abs(value) >= 1 << 31
            key.append((name, type(value), isinstance(self._parameters[name], tuple), is_large))
        others = options and {name: one for name, one in options.items() if name != "parameters"}
        return system.form, system.changing, key_of((self._mode, others, *self._settings)), *key

    def _key_of_function(self) -> object:
        try:
            return self.key and (self.key, key_of(self.rule))
        except NoKey:
            return None

    def _trace(self) -> Trace:
        """The function is traced again only if something else has changed what it sees."""
        key = self._key_of_function()
        if (made := _traces.pop(key, None)) is None:
            made = self.system.trace(self.rule, self._mode, self._options)
            key = self._key_of_function()
        if key:
            _traces[key] = made
        if len(_traces) > MOST_TRACES:
            del _traces[next(iter(_traces))]
        return made

    def problem(self) -> Problem:
        rule, system = self.rule, self.system
        cval, origin, walls, tested, single = self._settings
        names = list(rule.fields if isinstance(rule, Trace) else system.arrays)
        if system.form is None and not isinstance(rule, Trace):
            temporaries = by_name(self._options.get("temporaries"), "temporaries")
            names[0] = evolving_name(stages_of(rule), temporaries)
            if names[0] in names[1:]:
                raise ArgumentError(f"the name `{names[0]}` is given twice")
        if not isinstance(walls, Mapping):
            walls = dict.fromkeys(names[: system.changing], walls)
        if strays := [name for name in walls if name not in names]:
            raise ArgumentError(f"`walls` names `{strays[0]}`, which is none of {', '.join(names)}")
        modes = system.modes(self._mode)
        reach = fit_reach(rule, self._options.get("reach"), origin, len(modes))
        shape = {"fuse": 1} if single else {}
        row_bytes = (one.shape[-1] * one.dtype.itemsize for one in system.arrays.values())
        if single and len(modes) == 2 and "wrap" not in modes and math.gcd(16, *row_bytes) < 16:
            shape["lane_cells"] = 1  # so that a GPU can read the rows where they lie
        return Problem(
            rule,
            dict(zip(names, system.arrays.values())),
            system.changing,
            modes,
            cval,
            {name: walls_of(given, "walls") for name, given in walls.items()},
            {**shape, **self._options, "reach": reach, "residual": tested},
        )
