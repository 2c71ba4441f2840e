"""The library's features, each added to one light rule, and its calls. wide.py times them."""

from __future__ import annotations

import ctypes
import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np
import overlap
from drawn_rules import scramble
from overlap import _abi
from overlap._abi import lib
from overlap._axes import c_box

STEPS = 480
FOREVER = 1 << 17  # steps that the samples and the tables last
PLAIN_BYTES = 8


def mean(u: str = "u") -> str:
    return f"0.25 * ({u}(1, 0) + {u}(-1, 0) + {u}(0, 1) + {u}(0, -1))"


PLAIN = f"u_next = {mean()};"
EACH = f"for (int c = 0; c < 2; c++) u_next[c] = {mean('u[c]')};"


@dataclasses.dataclass
class Work:
    """One call, from Python and straight to C. A fused call's bytes are those of each step."""

    python: Callable[[], object]
    c: Callable[[], int]
    cell_bytes: int
    limit: str = "memory"  # or "fused", or "host"
    tidy: Callable[[], object] = lambda: None  # after each call


class Scene:
    def __init__(self, context: overlap.Context, size: int) -> None:
        self.context, self.size = context, size
        self.grids = {p: overlap.Grid(context, (size, size), periodic=p) for p in (False, True)}
        self.made: list[Any] = []

    def close(self) -> None:
        while self.made:
            self.made.pop().close()

    def keep(self, made: Any) -> Any:
        self.made.append(made)
        return made

    def field(self, *wall: Any, dtype: str = "f4", **options: Any) -> Any:
        """With no wall, it is periodic."""
        field = self.keep(overlap.Field(self.grids[not wall], dtype, **options))
        if wall:
            field.set_walls(*wall)
        scramble({"u": field})
        return field

    def stencil(self, rule: Any = PLAIN, u: Any = None, **options: Any) -> Any:
        return self.keep(overlap.Stencil(rule, u or self.field(), **options))

    def points(self, count: int) -> Any:
        return np.random.default_rng(1).integers(0, self.size, (count, 2))


def running(
    stencil: Any,
    steps: int,
    cell_bytes: int,
    limit: str,
    measure: bool = False,
    tolerance: float = 0,
) -> Work:
    config = _abi.run_config(steps=steps, tolerance=tolerance)
    report = _abi.run_report() if measure else None
    return Work(
        lambda: stencil.run(steps, measure=measure, tolerance=tolerance),
        lambda: lib.ovl_stencil_run(stencil._pointer, config, report),
        cell_bytes,
        limit,
    )


def fused(stencil: Any, cell_bytes: int = PLAIN_BYTES) -> Work:
    return running(stencil, STEPS, cell_bytes, "fused")


def wall(*kind: Any, **options: Any) -> Callable[[Scene], Work]:
    return lambda s: fused(s.stencil(u=s.field(*kind, **options)))


def with_input(dtype: str, rule: str) -> Callable[[Scene], Work]:
    return lambda s: fused(
        s.stencil(rule, inputs={"k": s.field(dtype=dtype)}), PLAIN_BYTES + np.dtype(dtype).itemsize
    )


def with_table(index: str) -> Callable[[Scene], Work]:
    table = {"w": np.full(FOREVER, 1e-6)}
    return lambda s: fused(s.stencil(f"u_next = {mean()} + w[{index}];", tables=table))


def tolerance(s: Scene) -> Work:
    stencil = s.stencil(f"u_next = 2.5 - {mean()};", residual=True)
    return running(stencil, STEPS, PLAIN_BYTES, "fused", measure=True, tolerance=1e-9)


def probes(s: Scene) -> Work:
    stencil = s.stencil(probes={"u": overlap.Probes(s.points(8), STEPS)})
    return dataclasses.replace(fused(stencil), tidy=lambda: stencil.gather_probes("u"))


def recorded_total(s: Scene) -> Work:
    stencil = s.stencil(totals={"mass": overlap.Total("sum", "u(0, 0)", STEPS, every=96)})
    return dataclasses.replace(fused(stencil), tidy=lambda: stencil.gather_total("mass"))


def fed_total(s: Scene) -> Work:
    totals = {"top": overlap.Total("max", "u(0, 0)")}
    stencil = s.stencil(f"u_next = {mean()} + 1e-6 * top;", totals=totals)
    return running(stencil, 16, 16 * PLAIN_BYTES, "memory")


def queued(s: Scene) -> Work:
    stencil, config = s.stencil(), _abi.run_config(steps=2)
    return Work(
        lambda: stencil.queue(2),
        lambda: lib.ovl_stencil_queue(stencil._pointer, config),
        PLAIN_BYTES,
    )


def reduction(operation: Any, count: int = 1, dtype: str = "f4") -> Callable[[Scene], Work]:
    def make(s: Scene) -> Work:
        fields = [s.field(dtype=dtype) for _ in range(count)]
        quantity, result = overlap.Quantity(operation, *fields)._in_c(), ctypes.c_double()
        return Work(
            lambda: overlap.reduce(operation, *fields),
            lambda: lib.ovl_reduce(quantity, result, None),
            count * np.dtype(dtype).itemsize,
        )

    return make


def checksum(s: Scene) -> Work:
    u, result = s.field(), ctypes.c_uint64()
    return Work(u.checksum, lambda: lib.ovl_field_checksum(u._pointer, None, result), 4)


def exchange(s: Scene) -> Work:
    halo = s.keep(overlap.Halo(s.field(ghosts=1)))
    return Work(halo.exchange, lambda: lib.ovl_halo_exchange(halo._pointer, None), 0)


def transfer(writes: bool) -> Callable[[Scene], Work]:
    def make(s: Scene) -> Work:
        u = s.field()
        values, box = u.read(), c_box(u.tile)
        function = lib.ovl_field_write if writes else lib.ovl_field_read
        python = (lambda: u.write(values)) if writes else u.read
        return Work(python, lambda: function(u._pointer, box, values.ctypes.data), 4, "host")

    return make


FEATURES: dict[str, Callable[[Scene], Work]] = {
    "plain": lambda s: fused(s.stencil()),
    "frame": wall("untouched", ghosts=1),
    "constant wall": wall("constant", 1.5),
    "mirror wall": wall("mirror"),
    "linear wall": wall("value", 1.5),
    "faces": wall("mirror", faces=1),
    "f64": lambda s: fused(s.stencil(u=s.field(dtype="f8")), 16),
    "weights": lambda s: fused(s.stencil(np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]) / 4)),
    "flushing": lambda s: fused(s.stencil(flush_subnormals=True)),
    "tolerance": tolerance,
    "input": with_input("f4", f"u_next = {mean()} + 1e-6 * k(0, 0);"),
    "mask": with_input("u1", f"u_next = k(0, 0) ? {mean()} : 1;"),
    "computed offset": with_input("u1", "u_next = u(k(0, 0) ? -1 : 1, 0) * 0.5 + 0.75;"),
    "earlier level": lambda s: fused(
        s.stencil(f"u_next = {mean()} + 0.1 * u_prev(0, 0) - 0.15;", remember={"u": s.field()}), 16
    ),
    "stages": lambda s: fused(
        s.stencil(
            ["t_next = u(1, 0) + u(-1, 0);", "u_next = 0.25 * (t(0, 1) + t(0, -1));"],
            temporaries={"t": None},
        )
    ),
    "planar components": lambda s: fused(s.stencil(EACH, s.field(components=2, planar=True)), 16),
    "interleaved components": lambda s: fused(s.stencil(EACH, s.field(components=2)), 16),
    "box": lambda s: fused(s.stencil([PLAIN, overlap.Stage("u_next = 1;", np.s_[:20, :])])),
    "table by position": with_table("x"),
    "table by step": with_table("step"),
    "sources": lambda s: fused(
        s.stencil(sources={"u": overlap.Sources(s.points(8), np.full(FOREVER, 1e-3))})
    ),
    "probes": probes,
    "recorded total": recorded_total,
    "fed total": fed_total,
    "one step": lambda s: running(s.stencil(), 1, PLAIN_BYTES, "memory"),
    "one step, reported": lambda s: running(s.stencil(), 1, PLAIN_BYTES, "memory", True),
    "two steps, queued": queued,
    "sum": reduction("sum"),
    "sum of u8": reduction("sum", dtype="u1"),
    "dot": reduction("dot", 2),
    "max": reduction("max"),
    "checksum": checksum,
    "exchange": exchange,
    "read": transfer(False),
    "write": transfer(True),
}
