"""Draws rules that nobody has tuned for: light and heavy, with one field or many.

Each is weak diffusion plus small drawn terms, so values that start between 1 and 2 stay rough, and
within reach of those, for thousands of steps.
"""

from __future__ import annotations

import dataclasses
import random
from collections.abc import Callable
from typing import Any

import overlap

NOISE = """for (int c = 0; c < {}; c++) {{
    unsigned drawn = (x * 2654435761 + y * 40503 + salt + c) * (x + 7 * y + 13);
    {} = 1 + drawn % 1021 / 1021.0;
}}"""
PARAMETERS = {"dt": 1e-4, "a": 0.7, "b": 1.3}

# Of one or two values near 1.5. The third is a drawn number.
TERMS = {
    "product": ("{0} * {1}", "{0} * ({2} - {1} * {1})", "a * {0} - {2} * {1}", "fma({0}, {1}, b)"),
    "division": (
        "{0} / {1}", "({0} - {1}) / b", "{0} / (1 + {2} * {1} * {1})", "{0} / {2}", "1 / {0}",
    ),
    "root": ("sqrt({0} * {0} + {1})", "sqrt(fabs({0} - {1}) + a)"),
    "maths": (
        "exp(-a * {0} * {1})",
        "log({0} + {1})",
        "tanh({0} - {1})",
        "sin({0} * {2})",
        "cos({0} - {1})",
        "pow({0}, {2})",
        "atan({0} - {1})",
    ),
    "branch": (
        "({0} > {1} ? {0} - {1} : {2} * {1})",
        "fmin({0}, fmax({1}, b))",
        "minmod({0} - {1}, {1} - 1.5)",
        "({0} < b ? {0} * {0} * {1} : 0)",
    ),
    "position": (
        "(x == nx / 2 && y == ny / 2 ? sin(0.1 * step) : 0)",
        "(x < 40 || y >= ny - 40 ? -{0} : {1})",
        "((x + y + step) % 2 ? {0} : {2} * {1})",
        "{0} * (real)x / nx",
        "{0} * cos(b * step)",
    ),
}  # fmt: skip
PRELUDE = """static real minmod(real p, real q) {
    if (p * q <= 0)
        return 0;
    return fabs(p) < fabs(q) ? p : q;
}"""


@dataclasses.dataclass(frozen=True)
class Rule:
    seed: int
    dtype: str
    wall: str
    evolving: tuple[str, ...]
    inputs: tuple[str, ...]
    temporaries: tuple[str, ...]
    stages: tuple[str, ...]
    kinds: tuple[str, ...]

    def fields(self, context: overlap.Context, size: int) -> dict[str, overlap.Field]:
        grid = overlap.Grid(context, (size, size), periodic=self.wall == "periodic")
        fields = {name: overlap.Field(grid, self.dtype) for name in self.evolving + self.inputs}
        for field in fields.values() if self.wall != "periodic" else ():
            field.set_walls(*self._wall())
        return fields

    def _wall(self) -> Any:
        return (self.wall, 1.5) if self.wall == "constant" else (self.wall,)

    def plan(self, fields: dict[str, overlap.Field], **settings: Any) -> overlap.Stencil:
        wall = None if self.wall == "periodic" else overlap.Wall(*self._wall())
        return overlap.Stencil(
            self.stages,
            {name: fields[name] for name in self.evolving},
            inputs={name: fields[name] for name in self.inputs},
            temporaries=dict.fromkeys(self.temporaries, wall),
            parameters=PARAMETERS,
            prelude=PRELUDE,
            **settings,
        )


def scramble(fields: dict[str, overlap.Field]) -> None:
    """On the device, which is much quicker than sending the values."""
    for salt, field in enumerate(fields.values()):
        count = field.components or 1
        rule = NOISE.format(count, "u_next[c]" if count > 1 else "u_next")
        with overlap.Stencil(rule, field, parameters={"salt": (salt, "i4")}, fuse=1) as noise:
            noise.run(1, measure=False)


def _offsets(draws: random.Random, reach: int) -> list[tuple[int, int]]:
    star = [
        (k * i, k * j) for k in range(1, reach + 1) for i, j in ((1, 0), (-1, 0), (0, 1), (0, -1))
    ]
    corners = [(i, j) for i in (-1, 1) for j in (-1, 1)]
    upwind = [(i, j) for i, j in star if i + j < 0]
    return draws.choice([star, star, star, star + corners, upwind])


def _terms(draws: random.Random, kinds: list[str], count: int, read: Callable[[], str]) -> str:
    forms = [draws.choice(TERMS[draws.choice(kinds)]) for _ in range(count)]
    return "".join(
        f" {draws.choice('+-')} " + form.format(read(), read(), f"{draws.uniform(0.2, 1.9):.2f}")
        for form in forms
    )


def draw(seed: int) -> Rule:
    draws = random.Random(seed)
    count = draws.choice([1, 1, 1, 1, 2, 2, 2, 3, 4, 6, 9])
    evolving = tuple(f"u{f}" for f in range(count))
    inputs = tuple(f"k{f}" for f in range(draws.choice([0, 0, 1, 1, 2])))
    temporaries = tuple(f"t{f}" for f in range(draws.choice([0, 0, 0, 0, 1, min(count, 2)])))
    offsets = _offsets(draws, draws.choice([1, 1, 1, 2, 2, 4] if count < 3 else [1]))
    kinds = ["product", *draws.sample(list(TERMS)[1:], draws.choice([0, 1, 1, 2, 2, 3]))]
    terms = max(draws.choice([1, 2, 4, 4, 8, 16]) // count, 1)

    def reader(names: tuple[str, ...]) -> Callable[[], str]:
        def read() -> str:
            name = draws.choice(names)
            near = name not in inputs and draws.random() < 0.5
            return "{}({}, {})".format(name, *(draws.choice(offsets) if near else (0, 0)))

        return read

    def update(output: str, of: str, names: tuple[str, ...]) -> str:
        around = " + ".join(f"{of}({i}, {j})" for i, j in offsets)
        change = (
            f"{around} - {len(offsets)} * {of}(0, 0){_terms(draws, kinds, terms, reader(names))}"
        )
        return f"{output}_next = {of}(0, 0) + dt * ({change});\n"

    first = "".join(update(t, evolving[f], evolving + inputs) for f, t in enumerate(temporaries))
    sources = temporaries + evolving[len(temporaries) :]
    last = "".join(update(u, of, sources + inputs) for u, of in zip(evolving, sources))
    return Rule(
        seed,
        draws.choice(["float32", "float32", "float64"]),
        draws.choice(["periodic", "constant", "mirror", "copy"]),
        evolving,
        inputs,
        temporaries,
        (first, last) if first else (last,),
        tuple(kinds[1:]),
    )
