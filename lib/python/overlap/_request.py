"""What a call of `apply` asks for, and the key by which its plan is found again."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import is_on_gpu
from ._errors import ArgumentError
from ._fit import fit_reach
from ._keys import NoKey, key_of
from ._plan import Problem
from ._stages import walls_of
from ._system import Modes, System
from ._tracer import Trace, number_of
from ._values import by_name

MOST_TRACES = 64

_traces: dict[object, Trace] = {}  # the one that was used last comes last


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
        self.rule, self.system, self._mode = rule, system, mode
        self._settings, self._options = settings, options
        self._parameters = by_name(options.get("parameters"), "parameters")
        self.parameters = {name: number_of(name, one) for name, one in self._parameters.items()}
        if is_on_gpu(rule):
            self.rule = rule.get() if hasattr(rule, "get") else np.array(rule.tolist())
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
        if not isinstance(walls, Mapping):
            walls = dict.fromkeys(names[: system.changing], walls)
        if strays := [name for name in walls if name not in names]:
            raise ArgumentError(f"`walls` names `{strays[0]}`, which is none of {', '.join(names)}")
        modes = system.modes(self._mode)
        reach = fit_reach(rule, self._options.get("reach"), origin, len(modes))
        return Problem(
            rule,
            dict(zip(names, system.arrays.values())),
            system.changing,
            system.form is not None or isinstance(rule, Trace),
            modes,
            cval,
            {name: walls_of(given, "walls") for name, given in walls.items()},
            {"fuse": int(single), **self._options, "reach": reach, "residual": tested},
        )
