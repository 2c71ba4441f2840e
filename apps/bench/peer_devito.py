"""Measures Devito on the 5-point rule in f64 within a fixed frame, as in overlap-bench on a CPU.

It needs `pip install devito`. It tunes each of several sets of options, checks each against NumPy,
and prints a Markdown table. Rates come from Devito's own timer around its loops, which leaves out
compiling, tuning and Python.
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import argparse
import itertools
import mmap
import os
import statistics
import sys
from dataclasses import dataclass, field
from typing import Any

import devito
import numpy as np
from devito.data.allocators import DataReference

CHECKED_STEPS = 4
TUNING_STEPS = 4
TOLERANCE = 1e-14  # Devito may re-associate the sum, and no value exceeds 1

# In 2D, Devito blocks loops only if asked. Its skewing shifts the indices by the step, but leaves
# the time loop outermost: the open release has no option that tiles time.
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


class Problem:
    def __init__(self, size: int, threads: int) -> None:
        self.size, self.threads = size, threads
        grid = devito.Grid(shape=(size, size), dtype=np.float64)
        # Its own allocator asks for no huge pages, which both of overlap-bench's contenders have.
        shape = (2, size + 2, size + 2)
        memory = mmap.mmap(-1, 8 * 2 * (size + 2) ** 2, flags=mmap.MAP_PRIVATE)
        memory.madvise(mmap.MADV_HUGEPAGE)
        self.buffers = np.frombuffer(memory, dtype=np.float64).reshape(shape)
        u = devito.TimeFunction(
            name="u", grid=grid, space_order=1, allocator=DataReference(self.buffers)
        )
        t, (x, y) = grid.stepping_dim, grid.dimensions
        total = u[t, x, y] + u[t, x, y - 1] + u[t, x, y + 1] + u[t, x - 1, y] + u[t, x + 1, y]
        self.equation = devito.Eq(u.forward, 0.2 * total)

        self.start = np.random.default_rng(1).uniform(-1, 1, shape[1:])
        self.expected = self.start.copy()
        for _ in range(CHECKED_STEPS):
            v = self.expected
            v[1:-1, 1:-1] = 0.2 * (
                v[1:-1, 1:-1] + v[1:-1, :-2] + v[1:-1, 2:] + v[:-2, 1:-1] + v[2:, 1:-1]
            )

    def compile(self, options: dict[str, Any]) -> Contender:
        opt = ("advanced", dict(options))
        return Contender(options, devito.Operator(self.equation, language="openmp", opt=opt))

    def rate(self, operator: Any, blocks: dict[str, int], steps: int) -> float:
        """Gcell/s of one run."""
        summary = operator.apply(time_M=steps - 1, nthreads=self.threads, **blocks)
        seconds: float = sum(section.time for section in summary.values())
        return self.size**2 * steps / seconds / 1e9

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
    tuned = operator.arguments(
        time_M=TUNING_STEPS, nthreads=problem.threads, autotune=("aggressive", "destructive")
    )
    shapes = [{name: int(tuned[name]) for name in names}]
    for rows, columns in itertools.product((8, 64, 512), (512, 2048, problem.size)):
        shape = {name: min(rows if name[0] == "x" else columns, problem.size) for name in names}
        if shape not in shapes:
            shapes.append(shape)
    contender.blocks = max(shapes, key=lambda shape: problem.rate(operator, shape, TUNING_STEPS))


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=positive, default=8192, help="cells along each axis")
    parser.add_argument("--steps", type=positive, default=96)
    parser.add_argument("--repeats", type=positive, default=5)
    parser.add_argument("--threads", type=positive, default=len(os.sched_getaffinity(0)))
    args = parser.parse_args()
    devito.configuration["log-level"] = "WARNING"

    problem = Problem(args.size, args.threads)
    contenders = [problem.compile(options) for options in OPTIONS]
    compiler = devito.configuration["compiler"]
    print(f"Devito {devito.__version__}, advanced mode, {compiler.cc} {' '.join(compiler.cflags)}")
    print(
        f"5-point f64, {args.size}x{args.size}, {args.threads} threads; "
        f"medians of {args.repeats} runs of {args.steps} steps.\n",
        flush=True,
    )
    for contender in contenders:
        tune(problem, contender)
        problem.check(contender)
    for _, contender in itertools.product(range(args.repeats), contenders):
        contender.rates.append(problem.rate(contender.operator, contender.blocks, args.steps))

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
