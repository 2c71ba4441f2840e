"""A run's command line."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from overlap_scale import ScaleError
from overlap_scale.study import Run, Study, variable
from overlap_scale.text import quote

FORWARDED = ("OVERLAP_", "NCCL_")
RANKS = "{ranks}"


def forwarded_variables() -> dict[str, str]:
    return {
        name: value
        for name, value in sorted(os.environ.items())
        if name.startswith(FORWARDED) and name not in (variable("report"), variable("timers"))
    }


class Launcher:
    def __init__(self, study: Study, words: tuple[str, ...]) -> None:
        self.study, self.words = study, words
        if not words and not study.link and max(study.ranks) > 1:
            raise ScaleError("an empty --launcher can start only one rank")
        for name in ("simulate", "delay", "bandwidth") if study.link else ("simulate",):
            if os.environ.get(variable(name)):
                raise ScaleError(f"unset {variable(name)}; predict sets it for each run")
        self.path = study.program.words[0]

    def find(self) -> None:
        self.path = self.study.program.find()
        if self.words and not shutil.which(self.words[0]):
            raise ScaleError(
                f"cannot find the launcher {quote(self.words[0])}; name yours with --launcher"
            )

    def prefix(self, ranks: int) -> list[str]:
        if self.words and not any(RANKS in word for word in self.words):
            return [*self.words, "-n", str(ranks)]
        return [word.replace(RANKS, str(ranks)) for word in self.words]

    def settings(self, run: Run, timers: bool) -> dict[str, str]:
        settings = {**run.asked, "timers": str(int(timers))}
        if (link := self.study.link) and run.ranks > 1:
            settings["simulate"] = str(run.ranks)
            settings["delay"] = f"{link.delay_us / 1e6:.12g}"
            settings["bandwidth"] = f"{link.bandwidth_gb_s * 1e9:.12g}"
        return settings

    def command(
        self, run: Run, timers: bool, defaults: dict[str, str], report: Path | None
    ) -> list[str]:
        """Variables go through env, as launchers differ in what they pass to remote ranks."""
        variables = forwarded_variables()
        settings = {**defaults, **self.settings(run, timers)}
        variables.update({variable(name): value for name, value in settings.items()})
        if report:
            variables[variable("report")] = str(report.absolute())
        # env would take such a path for one more variable.
        shield = ["sh", "-c", 'exec "$@"', "sh"] if "=" in self.path else []
        return [
            *self.prefix(1 if self.study.link else run.ranks),
            "env",
            *(f"{name}={value}" for name, value in variables.items()),
            *shield,
            self.path,
            *self.study.program.arguments(run.ranks, run.size),
        ]
