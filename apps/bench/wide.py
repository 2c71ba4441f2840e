"""Times each feature through C and Python, at two sizes, and sorts by the share of its limit.

A fused run's limit is the plain rule's time for as many bytes. Another call's is the time to copy
its bytes, on the device or by NumPy, or that of the shortest run if that is more. C is called
through ctypes. Start it without mpiexec.
"""

from __future__ import annotations

import argparse
import json
import multiprocessing
import statistics
import time
from collections.abc import Callable

import numpy as np
import overlap
from choices import context
from features import FEATURES, PLAIN_BYTES, Scene, Work

SAMPLE_SECONDS, MOST_CALLS, SAMPLES = 0.01, 16, 3


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[300, 8000])
    parser.add_argument("--features", nargs="+", choices=FEATURES, default=list(FEATURES))
    parser.add_argument("--json", action="store_true", help="print an object for each row")
    options = parser.parse_args()
    if min(options.sizes) < 32:
        parser.error("a size must be at least 32")
    return options


def seconds_of(call: Callable[[], object], tidy: Callable[[], object] = lambda: None) -> float:
    """The median of some calls, each until the device has finished."""
    times: list[float] = []
    while len(times) < 2 + SAMPLES or (sum(times[2:]) < SAMPLE_SECONDS and len(times) < MOST_CALLS):
        start = time.perf_counter()
        call()
        context().wait()
        times.append(time.perf_counter() - start)
        tidy()
    return statistics.median(times[2:])


def c_seconds(work: Work) -> float:
    def call() -> None:
        if status := work.c():
            raise RuntimeError(f"a call to C has failed with status {status}")

    return seconds_of(call, work.tidy)


def compile_into_cache(name: str, size: int) -> None:
    scene = Scene(context(), size)
    FEATURES[name](scene)
    scene.close()


def timed(name: str, size: int) -> tuple[Work, dict[str, float]]:
    scene = Scene(context(), size)
    work = FEATURES[name](scene)
    times = {"Python": seconds_of(work.python, work.tidy), "C": c_seconds(work)}
    scene.close()
    return work, times


def limits(size: int, shortest: float) -> Callable[[Work], float]:
    plain = timed("plain", size)[1]["C"]
    scene = Scene(context(), size)
    copier = scene.stencil("u_next = u(0, 0);", fuse=1)
    copy = seconds_of(lambda: copier.run(32, measure=False)) / 32
    scene.close()
    values, room = np.ones((2, size, size), "f4")
    host = seconds_of(lambda: np.copyto(room, values))
    each_byte = {"fused": plain / PLAIN_BYTES, "memory": copy / PLAIN_BYTES, "host": host / 4}
    return lambda work: max(each_byte[work.limit] * work.cell_bytes, shortest)


def main() -> None:
    options = parse()
    with multiprocessing.get_context("spawn").Pool() as pool:
        jobs = [(name, size) for size in options.sizes for name in options.features]
        pool.starmap(compile_into_cache, jobs, 1)
    shortest, rows = timed("one step", 32)[1]["C"], []
    for size in options.sizes:
        limit_of = limits(size, shortest)
        for name in options.features:
            work, times = timed(name, size)
            limit = limit_of(work)
            rows += [(limit / took, name, size, way, 1e6 * took) for way, took in times.items()]
    if not options.json:
        print(f"overlap {overlap.__version__} on the {context().device}")
        print("| Share of the limit | Feature | Size | Through | us |\n|---|---|---|---|---|")
    for row in sorted(rows):
        if options.json:
            print(json.dumps(dict(zip(("share", "feature", "size", "through", "us"), row))))
        else:
            print("| {:.2f} | {} | {} | {} | {:.1f} |".format(*row))


if __name__ == "__main__":
    main()
