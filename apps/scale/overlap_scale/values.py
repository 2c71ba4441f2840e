"""The values of options. Each reader raises an error that says what it takes."""

from __future__ import annotations

import math
import re
import shlex
from argparse import ArgumentTypeError
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

POSITIVE = "[1-9][0-9]{0,8}"
MICROSECONDS = {"ns": 1e-3, "us": 1, "\u00b5s": 1, "\u03bcs": 1, "ms": 1e3, "s": 1e6}
GIGABYTES_A_SECOND = {"MB/s": 1e-3, "GB/s": 1, "TB/s": 1e3, "Mb/s": 1.25e-4, "Gb/s": 0.125}


def matching(pattern: str, wanted: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ArgumentTypeError(f"{text!r} is not {wanted}")
        return text

    return read


def listed(read: Callable[[str], T]) -> Callable[[str], tuple[T, ...]]:
    return lambda text: tuple(dict.fromkeys(read(item.strip()) for item in text.split(",")))


def count(text: str) -> int:
    return int(matching(f"0|{POSITIVE}", "a count")(text))


def positive(text: str) -> int:
    return int(matching(POSITIVE, "a count of 1 or more")(text))


def number(text: str) -> float:
    """NaN, which fails every comparison, if it is none."""
    try:
        return float(text)
    except ValueError:
        return math.nan


def seconds(text: str) -> float:
    if not 0 < number(text) < math.inf:
        raise ArgumentTypeError(f"{text!r} is not a number of seconds above 0")
    return float(text)


def size(text: str) -> tuple[int, ...]:
    """One count is a square, and 1e3 is a count, as in the apps."""
    sides = [number(side) for side in text.split("x")]
    if len(sides) > 3 or not all(side >= 1 and side.is_integer() for side in sides):
        raise ArgumentTypeError(f"{text!r} is not a size such as 512, 512x256 or 64x64x64")
    return tuple(map(int, sides if len(sides) > 1 else sides * 2))


def with_unit(text: str, units: dict[str, float]) -> float:
    for unit, factor in units.items():
        if text.endswith(unit):
            return float(f"{number(text.removesuffix(unit)) * factor:.12g}")
    return math.nan


def delay(text: str) -> float:
    value = with_unit(text, MICROSECONDS)
    if not 0 <= value <= 1e6:
        raise ArgumentTypeError(f"{text!r} is not a time up to 1 s with its unit, such as 5us")
    return value


def bandwidth(text: str) -> float:
    value = with_unit(text, GIGABYTES_A_SECOND)
    if not 1e-3 <= value <= 1e6:
        raise ArgumentTypeError(f"{text!r} is not a link's rate with its unit, such as 25GB/s")
    return value


def words(text: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(text))
    except ValueError as error:
        raise ArgumentTypeError(f"{text!r} is not a command: {str(error).lower()}") from None
