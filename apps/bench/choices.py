"""Times drawn rules with automatic settings, unfused, and with the best that a search finds.

The search tries each depth, and then every shape at the best two. Other processes compile its
kernels side by side, while nothing is timed. Start it without mpiexec.
"""

from __future__ import annotations

import argparse
import functools
import json
import math
import multiprocessing
import statistics
import time
from collections.abc import Iterable
from multiprocessing.pool import Pool

import drawn_rules
import overlap

Setting = tuple[int, int, int]  # fuse, lane_cells and warp_steps; 0 is automatic
Rates = dict[Setting, float]  # Gcell/s, by what was planned
AUTO, UNFUSED = (0, 0, 0), (1, 0, 0)
DEPTHS = (2, 3, 4, 6, 8, 12, 16, 24)
SMALL = 1024  # cells along each side of a grid that has the kernels of a large one
SAMPLE_SECONDS = 0.004


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="of the first rule")
    parser.add_argument("--rules", type=int, default=30)
    parser.add_argument("--size", type=int, default=8192)
    parser.add_argument("--json", action="store_true", help="print every rate, a line a rule")
    options = parser.parse_args()
    if min(options.rules, options.size) < 1:
        parser.error("it needs a rule and a cell")
    return options


@functools.cache
def context() -> overlap.Context:
    return overlap.Context()


def plan(
    seed: int, fields: dict[str, overlap.Field], setting: Setting, **others: bool
) -> overlap.Stencil:
    settings = dict(zip(("fuse", "lane_cells", "warp_steps"), setting))
    return drawn_rules.draw(seed).plan(fields, **settings, **others)


def planned(stencil: overlap.Stencil) -> Setting:
    info = stencil.info
    return info.fuse, info.lane_cells, info.warp_steps


def compile_into_cache(seed: int, size: int, setting: Setting) -> Setting:
    """The size counts only where a setting is automatic. Trials here are disturbed by the other
    processes; without a graph, their outcome is not the one that a later plan looks for."""
    fields = drawn_rules.draw(seed).fields(context(), min(SMALL, size) if all(setting) else size)
    with plan(seed, fields, setting, graph=False) as stencil:
        found = planned(stencil)
    for field in fields.values():
        field.close()
    return found


def rate_of(stencil: overlap.Stencil, size: int) -> float:
    steps = 2 * stencil.info.fuse
    steps *= math.ceil(SAMPLE_SECONDS / stencil.run(steps, measure=False).seconds)
    seconds = statistics.median(stencil.run(steps, measure=False).seconds for _ in range(3))
    return size * size * steps / seconds / 1e9


def measure(
    pool: Pool, size: int, wanted: dict[int, list[Setting]], rates: dict[int, Rates]
) -> dict[tuple[int, Setting], Setting]:
    """Adds the rates that are new, and returns what each setting has come to."""
    jobs = sorted((s.index(one), seed, one) for seed, s in wanted.items() for one in s)
    found = pool.starmap(compile_into_cache, [(seed, size, one) for _, seed, one in jobs], 1)
    outcomes = {(seed, one): it for (_, seed, one), it in zip(jobs, found)}
    for seed, settings in wanted.items():
        fields = drawn_rules.draw(seed).fields(context(), size)
        if AUTO in settings:  # as in a program that fills its fields after planning
            with plan(seed, fields, AUTO) as stencil:
                outcomes[seed, AUTO] = planned(stencil)
        drawn_rules.scramble(fields)
        for setting in settings:
            if outcomes[seed, setting] not in rates[seed]:
                with plan(seed, fields, setting) as stencil:
                    rates[seed][planned(stencil)] = rate_of(stencil, size)
        for field in fields.values():
            field.close()
    return outcomes


def shapes(seed: int, rates: Rates) -> Iterable[Setting]:
    """For the best two of the depths that have a shape."""
    chunk = 4 if drawn_rules.draw(seed).dtype == "float32" else 2
    ranked = [depth for depth, cells, _ in sorted(rates, key=lambda s: -rates[s]) if cells]
    for depth in list(dict.fromkeys(ranked))[:2]:
        steps = [s for s in (1, 2, 3, 4, 6) if depth % s == 0 and depth <= 8 * s]
        yield from ((depth, chunk * c, s) for c in (1, 2, 3, 5) for s in steps[:3])


def spell(setting: Setting) -> str:
    return "{} {}x{}".format(*setting) if setting[1] else str(setting[0])


def main() -> None:
    options, start = parse(), time.perf_counter()
    seeds = range(options.seed, options.seed + options.rules)
    rates: dict[int, Rates] = {seed: {} for seed in seeds}
    with multiprocessing.get_context("spawn").Pool() as pool:
        depths = [AUTO, UNFUSED, *((depth, 0, 0) for depth in DEPTHS)]
        outcomes = measure(pool, options.size, dict.fromkeys(seeds, depths), rates)
        if context().device == "gpu":
            measure(pool, options.size, {s: list(shapes(s, rates[s])) for s in seeds}, rates)
    shares, gains = [], []
    for seed, of in rates.items():
        rule, best = drawn_rules.draw(seed), max(of, key=of.__getitem__)
        auto, unfused = outcomes[seed, AUTO], outcomes[seed, UNFUSED]
        shares.append(of[auto] / of[best])
        gains.append(of[auto] / of[unfused])
        if options.json:
            tried = [[*setting, rate] for setting, rate in of.items()]
            print(json.dumps({"seed": seed, "auto": auto, "unfused": unfused, "rates": tried}))
            continue
        print(
            f"{seed:5} {rule.dtype} {len(rule.evolving)} fields, {len(rule.stages)} stages: "
            f"unfused {of[unfused]:7.1f}, auto {of[auto]:7.1f} ({spell(auto)}), best of {len(of)} "
            f"{of[best]:7.1f} ({spell(best)})  {' '.join(rule.kinds)}"
        )
    if not options.json:
        print(
            f"auto is {min(gains):.2f} times unfused at least, and {min(shares):.2f} of the best; "
            f"the medians are {statistics.median(gains):.2f} and {statistics.median(shares):.2f}. "
            f"That took {time.perf_counter() - start:.0f} s."
        )


if __name__ == "__main__":
    main()
