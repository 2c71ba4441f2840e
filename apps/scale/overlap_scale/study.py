"""What a study is, and the runs that make it up."""

from __future__ import annotations

import dataclasses
import itertools
import os
from collections.abc import Iterator

from overlap_scale import ScaleError, layouts, values
from overlap_scale.program import Program
from overlap_scale.results import Row
from overlap_scale.text import by_axes, counted, join

SWEEPS = {
    "transport": values.matching("auto|nccl|peer|mpi", "auto, nccl, peer or mpi"),
    "schedule": values.matching(
        "auto|edges-first|exchange-first|serial", "auto, edges-first, exchange-first or serial"
    ),
    "layout": layouts.read_pattern,
    "fuse": values.matching(f"auto|{values.POSITIVE}", "auto or a count of 1 or more"),
}
# The library's other variables that change a run's time.
TUNING = ["device", "interval", "shape", "tune", "loopback", "graph", "check", "gpu_aware"]
TUNING += ["threads", "delay", "bandwidth"]


def variable(setting: str) -> str:
    return f"OVERLAP_{setting.upper()}"


def tuning_variables() -> dict[str, str]:
    names = map(variable, (*SWEEPS, *TUNING))
    return {name: os.environ[name] for name in names if os.environ.get(name)}


@dataclasses.dataclass(frozen=True)
class Link:
    delay_us: float
    bandwidth_gb_s: float

    def __str__(self) -> str:
        return f"{self.delay_us:g} us and {self.bandwidth_gb_s:g} GB/s"


@dataclasses.dataclass(frozen=True)
class Run:
    """Repeat 0 is the point's run for the phases."""

    ranks: int
    settings: dict[str, str]
    layout: tuple[int, ...] | None
    size: tuple[int, ...] | None
    repeat: int = 0

    @property
    def series(self) -> str:
        return " ".join(f"{name}={value}" for name, value in self.settings.items()) or "default"

    @property
    def name(self) -> str:
        parts = {"ranks": self.ranks, **self.settings, "repeat": self.repeat}
        return "_".join(f"{name}-{value}" for name, value in parts.items())

    @property
    def asked(self) -> dict[str, str]:
        """The settings as the library takes them."""
        return {**self.settings, **({"layout": by_axes(self.layout)} if self.layout else {})}

    def __str__(self) -> str:
        parts = (
            counted(self.ranks, "rank"),
            self.size and by_axes(self.size),
            self.settings and self.series,
            f"repeat {self.repeat}" if self.repeat else "timers",
        )
        return ", ".join(str(part) for part in parts if part)


@dataclasses.dataclass(frozen=True)
class Study:
    kind: str
    program: Program
    size: tuple[int, ...] | None
    link: Link | None  # if it is simulated
    ranks: tuple[int, ...]
    sweeps: dict[str, tuple[str, ...]]
    repeats: int
    timers: bool

    def __post_init__(self) -> None:
        if not self.repeats and not self.timers:
            raise ScaleError("--repeats 0 with --no-timers leaves nothing to run")
        for name in self.sweeps if self.program.app else ():
            if self.program.option(f"--{name}") not in (None, "auto"):
                raise ScaleError(
                    f"{self.program.app}'s own --{name} would override the one before the --; "
                    "keep one"
                )
        for pattern in self.sweeps.get("layout", ()):
            if self.size and pattern.count("x") >= len(self.size):
                raise ScaleError(f"the layout {pattern} has more axes than the size")
        if not any(self.points()):
            raise ScaleError("no --layout fits any of --ranks; 1xN and Nx1 fit all")

    def identity(self) -> dict[str, object]:
        """What all runs in one folder share. Ranks, sweeps and repeats may be added."""
        return {
            "study": self.kind,
            "program": join(self.program.words),
            "size": self.size and by_axes(self.size),
            "link": self.link and dataclasses.asdict(self.link),
        }

    def point(self, ranks: int, settings: dict[str, str]) -> Run | None:
        pattern, layout, size = settings.get("layout", "auto"), None, self.size
        if pattern != "auto" and not (layout := layouts.fit(pattern, ranks)):
            return None
        if size and self.kind == "weak":
            layout = layout or layouts.squarest(ranks, len(size))
            size = self.program.grow(size, layout)
        return Run(ranks, settings, layout, size)

    def points(self) -> Iterator[Run]:
        for ranks in self.ranks:
            for chosen in itertools.product(*self.sweeps.values()):
                if point := self.point(ranks, dict(zip(self.sweeps, chosen))):
                    yield point

    def runs(self) -> list[Run]:
        """Round by round, so that a passing disturbance spoils no point's every repeat."""
        repeats = range(0 if self.timers else 1, self.repeats + 1)
        return [dataclasses.replace(p, repeat=repeat) for repeat in repeats for p in self.points()]

    def left_out(self) -> Iterator[str]:
        for pattern in self.sweeps.get("layout", ()):
            unfit = [str(n) for n in self.ranks if not self.point(n, {"layout": pattern})]
            if unfit:
                yield f"the layout {pattern} is left out where ranks are {', '.join(unfit)}"

    def row(self, run: Run) -> Row:
        """What is known before the run."""
        nx, ny, nz = (*(run.size or ()), None, None, None)[:3]
        return Row(
            study=self.kind,
            series=run.series,
            simulated=bool(self.link),
            delay_us=self.link.delay_us if self.link else None,
            bandwidth_gb_s=self.link.bandwidth_gb_s if self.link else None,
            repeat=run.repeat,
            ranks=run.ranks,
            nx=nx,
            ny=ny,
            nz=nz,
            program=join(self.program.words),
        )
