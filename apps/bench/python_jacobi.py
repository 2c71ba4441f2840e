"""Times one Jacobi problem from Python, in overlap-jacobi, and with torch.compile.

The problem is the app's `laplace` on random values. The contenders take turns, with a rest before
each, as runs of seconds meet a GPU's power limit. All start from the same values, and their results
are compared.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import overlap

RULE = "u_next = 0.25 * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1));"
Result = tuple[float, str]  # seconds, and the checksum with the frame


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--app", default="overlap-jacobi", help="the C app's path")
    parser.add_argument("--size", type=int, default=16384, help="with the frame, as in the app")
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--type", choices=("f32", "f64"), default="f64")
    parser.add_argument("--rounds", type=int, default=5, help="the medians are reported")
    parser.add_argument("--rest", type=float, default=1, help="seconds before each run")
    parser.add_argument("--no-torch", action="store_true", help="leave torch.compile out")
    options = parser.parse_args()
    if options.size < 3 or min(options.steps, options.rounds) < 1 or not options.rest >= 0:
        parser.error("it needs a size of at least 3, a step, a round, and no negative rest")
    return options


def run_app(options: argparse.Namespace, *words: object) -> Result:
    command = [options.app, "--json", "--random", 1, "--size", options.size, "--type", options.type]
    try:  # os.environ lacks the variables that MPI has since set for this process
        done = subprocess.run(
            list(map(str, (*command, *words))), env=os.environ, stdout=subprocess.PIPE, check=True
        )
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"cannot run the app, which --app names: {error}")
    report = json.loads(done.stdout)
    return report["seconds"], report["checksum"]


def checksum(field: overlap.Field) -> str:
    return f"{field.checksum(field.framed):016x}"


class Problem:
    def __init__(self, options: argparse.Namespace, start: Path) -> None:
        self.options, self.start = options, np.load(start, mmap_mode="r")
        self.context = overlap.Context()
        shape = (options.size, options.size - 2)
        self.grid = overlap.Grid(self.context, shape, periodic=(True, False))

    def fresh_field(self) -> overlap.Field:
        return overlap.Field(self.grid, self.start.dtype, ghosts=1)

    def app(self) -> Result:
        return run_app(self.options, "--steps", self.options.steps)

    def python(self) -> Result:
        """As in the app, this is a new stencil's first run, with the last step's residual."""
        with self.fresh_field() as u:
            u.write(self.start, u.framed)
            with overlap.Stencil(RULE, u) as stencil:
                begin = time.perf_counter()
                stencil.run(self.options.steps)
                return time.perf_counter() - begin, checksum(u)

    def prepare_torch(self) -> Callable[[], Result]:
        torch = importlib.import_module("torch")
        device = "cuda" if self.context.device == "gpu" else "cpu"
        start = torch.from_numpy(np.array(self.start)).to(device)
        frame = torch.zeros(self.options.size, dtype=torch.bool, device=device)
        frame[0] = frame[-1] = True

        def update(u: Any) -> Any:
            """It compiles to one kernel, which reads and writes the array once."""
            total = u.roll(-1, 1) + u.roll(1, 1) + u.roll(-1, 0) + u.roll(1, 0)
            return torch.where(frame, u, 0.25 * total)

        step = torch.compile(update, fullgraph=True, dynamic=False)
        step(step(start))

        def run() -> Result:
            self.context.wait()
            begin, u = time.perf_counter(), start
            for _ in range(self.options.steps):
                u = step(u)
            self.context.wait()
            seconds = time.perf_counter() - begin
            with overlap.Field.wrap(self.grid, u, ghosts=(0, 1)) as result:
                return seconds, checksum(result)

        return run


def show(options: argparse.Namespace, model: str, results: dict[str, list[Result]]) -> None:
    size, steps = options.size, options.steps
    print(f"{size}x{size} {options.type}, {steps} steps on {model}, median of {options.rounds}")
    medians = {}
    for name, runs in results.items():
        times = [seconds for seconds, _ in runs]
        medians[name] = median = statistics.median(times)
        rate = size * (size - 2) * steps / median / 1e9
        spread = f"({min(times):.4f} to {max(times):.4f})"
        print(f"{name:15} {median:.4f} s {spread} {rate:8.1f} Gcell/s  {runs[0][1]}")
    print(f"Python takes {medians['Python'] / medians['overlap-jacobi']:.3f} of the app's time")
    if "torch.compile" in medians:
        print(f"torch.compile takes {medians['torch.compile'] / medians['Python']:.2f} of Python's")


def main() -> None:
    options = parse()
    with tempfile.TemporaryDirectory() as folder:
        start = Path(folder, "start.npy")
        run_app(options, "--steps", 0, "--output", start)
        problem = Problem(options, start)
        contenders = {"overlap-jacobi": problem.app, "Python": problem.python}
        if not options.no_torch:
            try:
                contenders["torch.compile"] = problem.prepare_torch()
            except ModuleNotFoundError as error:
                sys.exit(f"{error}; install PyTorch, or give --no-torch")
        results: dict[str, list[Result]] = {name: [] for name in contenders}
        for _ in range(options.rounds):
            for name, contender in contenders.items():
                time.sleep(options.rest)
                results[name].append(contender())
    show(options, problem.context.info.model, results)
    if len({digest for name in ("overlap-jacobi", "Python") for _, digest in results[name]}) > 1:
        sys.exit("Python's results differ from the app's")


if __name__ == "__main__":
    main()
