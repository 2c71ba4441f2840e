"""Measures Devito on the 5- or 7-point rule in f64 within a frame, as in overlap-bench on a CPU.

It needs `pip install devito`. It tunes each of several sets of options, checks each against NumPy,
and prints a Markdown table. Rates come from Devito's own timer around its loops, which leaves out
compiling, tuning and Python.
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import argparse
import itertools
import math
import mmap
import os
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import devito
import numpy as np
from devito.data.allocators import DataReference

CHECKED_STEPS = 4
TUNING_STEPS = 4
TOLERANCE = 1e-14  # Devito may re-associate the sum, and no value exceeds 1

# Devito blocks the innermost loop, or any in 2D, only if asked. Its skewing shifts the indices by
# the step, but leaves the time loop outermost: the open release has no option that tiles time.
OPTIONS: tuple[dict[str, Any], ...] = (
    {},
    {"linearize": True},
    {"blockrelax": True},
    {"blockrelax": True, "blocklevels": 2},
    {"skewing": True},
    {"skewing": True, "blockinner": True},
)


@dataclass
class Contender:
    options: dict[str, Any]
    operator: Any
    blocks: dict[str, int] = field(default_factory=dict)
    rates: list[float] = field(default_factory=list)

    def settings(self) -> str:
        return ", ".join(f"{k}={v}" for k, v in (self.options | self.blocks).items()) or "defaults"


def step(axes: int, at: Callable[[list[int]], Any]) -> Any:
    """`polybench` on a plane, and `laplace` in a volume. `at` gives the value at some offsets."""
    sides = itertools.product(reversed(range(axes)), (-1, 1))
    total = sum(at([side * (a == axis) for a in range(axes)]) for axis, side in sides)
    return 0.2 * (at([0, 0]) + total) if axes == 2 else 1 / 6 * total


class Problem:
    def __init__(self, axes: int, size: int, threads: int) -> None:
        self.axes, self.size, self.threads = axes, size, threads
        grid = devito.Grid(shape=(size,) * axes, dtype=np.float64)
        # Its own allocator asks for no huge pages, which both of overlap-bench's contenders have.
        shape = (2, *(size + 2,) * axes)
        memory = mmap.mmap(-1, 8 * math.prod(shape), flags=mmap.MAP_PRIVATE)
        memory.madvise(mmap.MADV_HUGEPAGE)
        self.buffers = np.frombuffer(memory, dtype=np.float64).reshape(shape)
        u = devito.TimeFunction(
            name="u", grid=grid, space_order=1, allocator=DataReference(self.buffers)
        )

        def symbol(offsets: list[int]) -> Any:
            return u[(grid.stepping_dim, *(d + k for d, k in zip(grid.dimensions, offsets)))]

        def cells(offsets: list[int]) -> Any:
            return self.expected[tuple(slice(1 + k, 1 + k + size) for k in offsets)]

        self.equation = devito.Eq(u.forward, step(axes, symbol))
        self.start = np.random.default_rng(1).uniform(-1, 1, shape[1:])
        self.expected = self.start.copy()
        for _ in range(CHECKED_STEPS):
            cells([0] * axes)[...] = step(axes, cells)

    def compile(self, options: dict[str, Any]) -> Contender:
        opt = ("advanced", dict(options))
        return Contender(options, devito.Operator(self.equation, language="openmp", opt=opt))

    def rate(self, operator: Any, blocks: dict[str, int], steps: int) -> float:
        """Gcell/s of one run."""
        summary = operator.apply(time_M=steps - 1, nthreads=self.threads, **blocks)
        seconds: float = sum(section.time for section in summary.values())
        return math.pow(self.size, self.axes) * steps / seconds / 1e9

    def reset(self) -> None:
        self.buffers[:] = self.start

    def check(self, contender: Contender) -> None:
        self.reset()
        self.rate(contender.operator, contender.blocks, CHECKED_STEPS)
        error = np.abs(self.buffers[CHECKED_STEPS % 2] - self.expected).max()
        if not error <= TOLERANCE:
            sys.exit(f"Devito differs from NumPy by {error:.3g} with {contender.settings()}")


def tune(problem: Problem, contender: Contender) -> None:
    """Keeps the best of the autotuner's blocks and of wide ones, which it never tries."""
    operator = contender.operator
    names = [p.name for p in operator.parameters if "_blk" in p.name]
    if not names:
        return
    problem.reset()
    effort = "aggressive" if problem.axes == 2 else "basic"  # the first takes very long on a volume
    tuned = operator.arguments(
        time_M=TUNING_STEPS, nthreads=problem.threads, autotune=(effort, "destructive")
    )
    shapes = [{name: int(tuned[name]) for name in names}]
    tried = ((8, 64, 512), (512, 2048, problem.size)) if problem.axes == 2 else ((512,), (8, 32))
    for sides in itertools.product(*tried, [problem.size]):  # its x is the slowest
        shape = {name: min(sides["xyz".index(name[0])], problem.size) for name in names}
        if shape not in shapes:
            shapes.append(shape)
    contender.blocks = max(shapes, key=lambda shape: problem.rate(operator, shape, TUNING_STEPS))


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--axes", type=int, choices=(2, 3), default=2)
    parser.add_argument("--size", type=positive, help="cells along each axis (8192, or 512)")
    parser.add_argument("--steps", type=positive, help="in a timed run (96, or 24)")
    parser.add_argument("--repeats", type=positive, default=5)
    parser.add_argument("--threads", type=positive, default=len(os.sched_getaffinity(0)))
    args = parser.parse_args()
    size, steps = (8192, 96) if args.axes == 2 else (512, 24)
    size, steps = args.size or size, args.steps or steps
    devito.configuration["log-level"] = "WARNING"

    problem = Problem(args.axes, size, args.threads)
    contenders = [problem.compile(options) for options in OPTIONS]
    compiler = devito.configuration["compiler"]
    print(f"Devito {devito.__version__}, advanced mode, {compiler.cc} {' '.join(compiler.cflags)}")
    print(
        f"{2 * args.axes + 1}-point f64, {size}^{args.axes}, {args.threads} threads; "
        f"medians of {args.repeats} runs of {steps} steps.\n",
        flush=True,
    )
    for contender in contenders:
        tune(problem, contender)
        problem.check(contender)
    for _, contender in itertools.product(range(args.repeats), contenders):
        contender.rates.append(problem.rate(contender.operator, contender.blocks, steps))

    print("| settings | Gcell/s | range |\n|---|---|---|")
    for contender in contenders:
        rates = contender.rates
        print(
            f"| {contender.settings()} | {statistics.median(rates):.2f} "
            f"| {min(rates):.2f}-{max(rates):.2f} |"
        )
    best = max(contenders, key=lambda contender: statistics.median(contender.rates))
    print(f"\nBest: {statistics.median(best.rates):.2f} Gcell/s, with {best.settings()}.")


if __name__ == "__main__":
    main()
