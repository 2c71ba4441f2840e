"""Times overlap.apply: a repeated 3x3 filter beside SciPy's or CuPy's, and functions beside texts.

The arrays are CuPy's on a GPU, and else NumPy's. The contenders take turns, and must agree.
"""

from __future__ import annotations

import argparse
import functools
import importlib
import json
import os
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import overlap

Calls = dict[str, Callable[[], Any]]
WEIGHTS = np.random.default_rng(1).random((3, 3), "f4")
OFFSETS = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]


def filtered(u: Any) -> Any:
    return sum(WEIGHTS[dy + 1, dx + 1] * u[dy, dx] for dy, dx in OFFSETS)


def laplacian(u: Any) -> Any:
    return u[0, 1] + u[0, -1] + u[1, 0] + u[-1, 0] - 4 * u


def heat(u: Any, k: Any) -> Any:
    return u + k * laplacian(u)


def cahn_hilliard(u: Any, k: Any) -> Any:
    return u + k * laplacian(u * u * u - u - 0.5 * laplacian(u))


def yee(u: Any, hx: Any, hy: Any, k: Any) -> Any:
    hx, hy = hx - k * (u - u[-1, 0]), hy + k * (u - u[0, -1])
    return u + k * (hy[0, 1] - hy - hx[1, 0] + hx), hx, hy


def rk3(u: Any, k: Any) -> Any:
    a = heat(u, k)
    b = 0.75 * u + 0.25 * heat(a, k)
    return 0.3125 * u + 0.6875 * heat(b, k)


def life(u: Any, k: Any) -> Any:
    count = sum(u[at] for at in OFFSETS if any(at))
    return (count == 3) | ((count == 2) & (u == 1))


LAPLACIAN = "({0}(1, 0) + {0}(-1, 0) + {0}(0, 1) + {0}(0, -1) - 4 * {0}(0, 0))"
HEAT = "({0}(0, 0) + k * " + LAPLACIAN + ")"
COUNT = " + ".join(f"u({dx}, {dy})" for dy, dx in OFFSETS if dx or dy)
# Each function, with the stages that one would write for it, and their temporaries.
SCHEMES: list[tuple[Callable[..., Any], list[str], str]] = [
    (heat, [f"u_next = {HEAT.format('u')};"], ""),
    (
        cahn_hilliard,
        [
            f"a_next = u(0, 0) * u(0, 0) * u(0, 0) - u(0, 0) - 0.5 * {LAPLACIAN.format('u')};",
            f"u_next = u(0, 0) + k * {LAPLACIAN.format('a')};",
        ],
        "a",
    ),
    (
        yee,
        [
            "hx_next = hx(0, 0) - k * (u(0, 0) - u(0, -1));",
            "hy_next = hy(0, 0) + k * (u(0, 0) - u(-1, 0));",
            "u_next = u(0, 0) + k * (hy(1, 0) - hy(0, 0) - hx(0, 1) + hx(0, 0));",
        ],
        "",
    ),
    (
        rk3,
        [
            f"a_next = {HEAT.format('u')};",
            f"b_next = 0.75 * u(0, 0) + 0.25 * {HEAT.format('a')};",
            f"u_next = 0.3125 * u(0, 0) + 0.6875 * {HEAT.format('b')};",
        ],
        "ab",
    ),
    (life, [f"int n = {COUNT}; u_next = (n == 3) | ((n == 2) & (u(0, 0) == 1));"], ""),
]


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.on_gpu = options, options.device == "gpu"
        self.xp = importlib.import_module("cupy" if self.on_gpu else "numpy")
        self.peer = importlib.import_module("cupyx." * self.on_gpu + "scipy.ndimage")
        self.random = self.xp.random.default_rng(2)

    def batch(self, call: Callable[[], Any], count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            call()
        if self.on_gpu:
            self.xp.cuda.Device().synchronize()
        return (time.perf_counter() - start) / count

    def rows(self, calls: Calls, **labels: Any) -> Iterator[dict[str, Any]]:
        """The first call is the one that the others are compared with."""
        counts = {}
        for name, call in calls.items():
            self.batch(call, 2)
            counts[name] = 1 + int(self.options.seconds / self.batch(call, 1))
        rounds = [
            [self.batch(call, counts[name]) for name, call in calls.items()]
            for _ in range(self.options.rounds)
        ]
        medians = [statistics.median(times) for times in zip(*rounds)]
        for name, seconds in zip(calls, medians):
            yield {**labels, "call": name, "us": 1e6 * seconds, "x_first": seconds / medians[0]}

    def filters(self, size: int, mode: overlap.Mode) -> Iterator[dict[str, Any]]:
        image, weights = self.random.random((size, size), "f4"), self.xp.asarray(WEIGHTS)
        apply = functools.partial(overlap.apply, image, mode=mode)
        calls: Calls = {
            "correlate": lambda: self.peer.correlate(image, weights, mode=mode),
            "apply": lambda: apply(weights),
            "apply, NumPy's weights": lambda: apply(WEIGHTS),
            "apply, a function": lambda: apply(filtered),
            "apply, measure=False": lambda: apply(WEIGHTS, measure=False),
        }
        wanted = calls["correlate"]()
        assert all(self.xp.allclose(call(), wanted, 1e-5) for call in calls.values())
        return self.rows(calls, work=f"3x3, {mode}", size=size)

    def scheme(self, function: Any, stages: list[str], others: str) -> Iterator[dict[str, Any]]:
        size, names = self.options.scheme_size, ("u", "hx", "hy")[: 3 if function is yee else 1]
        arrays = {name: self.random.random((size, size), "f4") for name in names}
        if function is life:
            arrays = {"u": (arrays["u"] < 0.4).astype("u1")}
        apply = functools.partial(
            overlap.apply, arrays, steps=self.options.steps, parameters={"k": 0.01}, measure=False
        )
        calls: Calls = {
            "text": lambda: apply(stages, temporaries=dict.fromkeys(others, "mirror")),
            "function": lambda: apply(function),
        }
        assert self.xp.array_equal(calls["text"]()["u"], calls["function"]()["u"])
        return self.rows(calls, work=function.__name__, size=size)

    def all_rows(self) -> Iterator[dict[str, Any]]:
        for size in self.options.sizes:
            for mode in self.options.modes:
                yield from self.filters(size, mode)
        for function, *text in SCHEMES:
            if function.__name__ in self.options.schemes:
                yield from self.scheme(function, *text)  # type: ignore[arg-type]


def main() -> None:
    names = [function.__name__ for function, *_ in SCHEMES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=("gpu", "cpu"), default="gpu")
    parser.add_argument("--sizes", type=int, nargs="*", default=[512, 3000, 8191, 8192])
    parser.add_argument("--modes", nargs="+", default=["reflect", "wrap"])
    parser.add_argument("--schemes", nargs="*", choices=names, default=names)
    parser.add_argument("--scheme-size", type=int, default=8192)
    parser.add_argument("--steps", type=int, default=480, help="of a scheme")
    parser.add_argument("--rounds", type=int, default=5, help="the medians are reported")
    parser.add_argument("--seconds", type=float, default=0.02, help="of a batch of calls")
    parser.add_argument("--json", action="store_true", help="an object for each row")
    options = parser.parse_args()
    os.environ["OVERLAP_DEVICE"] = options.device
    for row in Bench(options).all_rows():
        line = "{work:14} {size:6} {call:24} {us:11.1f} us {x_first:6.2f}".format(**row)
        print(json.dumps(row) if options.json else line, flush=True)


if __name__ == "__main__":
    main()
