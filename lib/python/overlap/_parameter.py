"""A traced function's parameters. The host computes with them, so they keep Python's meaning."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

import numpy as np

from ._errors import TraceError

NUMBERS = (int, float, complex, np.number, np.bool_)
BINARY = {
    **dict(add="+", sub="-", mul="*", truediv="/", floordiv="//", mod="%", pow="**"),
    **dict(and_="&", or_="|", xor="^", lshift="<<", rshift=">>"),
    **dict(lt="<", le="<=", gt=">", ge=">=", eq="==", ne="!="),
}
UNARY = {"neg": "-{}", "pos": "+{}", "invert": "~{}", "abs": "abs({})"}


def is_number(given: object) -> bool:
    return isinstance(given[()] if isinstance(given, np.ndarray) else given, NUMBERS)


def own_type(value: Any) -> np.dtype[Any]:
    """That which holds a parameter's value whole, or either part of it."""
    return np.dtype("i8" if isinstance(value, (int, np.integer, np.bool_)) else "f8")


class Parameter:
    """A parameter, or an expression of parameters and numbers. `value` is its present one."""

    def __init__(
        self, text: str, value: Any, evaluate: Callable[[Mapping[str, Any]], Any], name: str = ""
    ) -> None:
        self.text, self.value, self.evaluate = text, value, evaluate
        self.name = name  # in the rule's text, if it has one there

    @classmethod
    def of(cls, function: Callable[..., Any], form: str, *operands: Any) -> Parameter:
        operands = tuple(one[()] if isinstance(one, np.ndarray) else one for one in operands)

        def evaluate(values: Mapping[str, Any]) -> Any:
            return function(*(x.evaluate(values) if isinstance(x, cls) else x for x in operands))

        value = function(*(x.value if isinstance(x, cls) else x for x in operands))
        return cls(form.format(*map(repr, operands)), value, evaluate)

    def __repr__(self) -> str:
        return self.text

    @property
    def real(self) -> Parameter:
        return self.of(np.real, "{}.real", self)

    @property
    def imag(self) -> Parameter:
        return self.of(np.imag, "{}.imag", self)

    def _call(self, function: Any, operands: Any, options: Mapping[str, Any]) -> Any:
        others = [one for one in operands if not (isinstance(one, Parameter) or is_number(one))]
        if not all(isinstance(one, np.ndarray) for one in others):
            return NotImplemented
        if options or others:
            raise TraceError(
                f"`{self}` combines only with numbers and traced arrays, as in w * ({self} * f); "
                "or give it in `constants`"
            )
        form = f"np.{function.__name__}({', '.join(['{}'] * len(operands))})"
        return self.of(lambda *values: np.asarray(function(*values))[()], form, *operands)

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **options: Any) -> Any:
        return self._call(ufunc, operands, options) if method == "__call__" else NotImplemented

    def __array_function__(self, function: Any, _: Any, operands: Any, options: Any) -> Any:
        return self._call(function, operands, options)

    def __bool__(self) -> NoReturn:
        raise TraceError(
            f"`{self}` may change between runs, so Python cannot decide on it; write "
            "np.where(condition, a, b), np.maximum or np.minimum, or give it in `constants`"
        )

    def __float__(self) -> NoReturn:
        raise TraceError(
            f"`{self}` may change between runs, so it is no plain number; use NumPy's functions "
            "on it, such as np.sqrt for math.sqrt, or give it in `constants`"
        )

    __int__ = __index__ = __complex__ = __float__


def _binary(function: Callable[..., Any], sign: str, reflected: bool) -> Callable[..., Any]:
    def method(self: Parameter, other: Any) -> Any:
        if not isinstance(other, Parameter) and not is_number(other):
            return NotImplemented
        operands = (other, self) if reflected else (self, other)
        return Parameter.of(function, f"({{}} {sign} {{}})", *operands)

    return method


def _unary(function: Callable[..., Any], form: str) -> Callable[..., Any]:
    return lambda self: Parameter.of(function, form, self)


for _name, _sign in BINARY.items():
    for _prefix in ("", "r"):
        _method = _binary(getattr(operator, _name), _sign, bool(_prefix))
        setattr(Parameter, f"__{_prefix}{_name.rstrip('_')}__", _method)
for _name, _form in UNARY.items():
    setattr(Parameter, f"__{_name}__", _unary(getattr(operator, _name), _form))
