"""The program under study: what is known of the bundled apps, and its words for a size."""

from __future__ import annotations

import dataclasses
import os
import re
import shutil
import sys
from argparse import ArgumentTypeError
from pathlib import Path

from overlap_scale import ScaleError, values
from overlap_scale.text import by_axes, quote

# The default size's side, and the cells of it that are a frame.
APPS = {
    "overlap-jacobi": (2048, 2),
    "overlap-heat": (2002, 2),
    "overlap-wave": (2001, 0),
    "overlap-life": (640, 0),
    "overlap-conduction": (250, 0),
    "overlap-lbm": (128, 0),
    "overlap-fdtd": (1001, 0),
}
PERIODIC_ROWS = ("laplace", "ring")
MODELS = ("--input", "--rhs", "--velocity", "--permittivity", "--obstacles")
FIXING_THE_SIZE = (*MODELS, "--restart", "-nx", "-ny")
SIZE_FIELDS = ("size", "nx", "ny", "nz")
PLACEHOLDER = re.compile(r"(?<!\$)\{(ranks|size|nx|ny|nz)\}")


def own_path() -> Path:
    return Path(sys.argv[0]).resolve()


@dataclasses.dataclass(frozen=True)
class Program:
    words: tuple[str, ...]

    @property
    def app(self) -> str | None:
        """It may follow a wrapper, such as numactl."""
        return next((name for name in map(os.path.basename, self.words) if name in APPS), None)

    @property
    def placeholders(self) -> set[str]:
        return {name for word in self.words for name in PLACEHOLDER.findall(word)}

    @property
    def size_placeholders(self) -> list[str]:
        return [name for name in SIZE_FIELDS if name in self.placeholders]

    @property
    def frame(self) -> tuple[int, int, int]:
        cells = APPS[self.app][1] if self.app else 0
        problem = self.option("--problem") or PERIODIC_ROWS[0]
        wraps = self.app == "overlap-jacobi" and problem in PERIODIC_ROWS
        return cells, 0 if wraps else cells, cells

    def option(self, name: str) -> str | None:
        given = set()
        for word, following in zip(self.words, (*self.words[1:], "")):
            if word == name:
                given.add(following)
            elif word.startswith(f"{name}="):
                given.add(word.partition("=")[2])
        if len(given) > 1:
            raise ScaleError(f"the program has {name} twice, with different values; give it once")
        return next(iter(given), None)

    def first_size(self, given: tuple[int, ...] | None, grows: bool) -> tuple[int, ...] | None:
        """The size on one rank, from overlap-scale's --size or the program's. None if unused."""
        own = self.option("--size")
        if self.size_placeholders:
            if not given or ("nz" in self.placeholders and len(given) < 3):
                name = self.size_placeholders[-1]
                raise ScaleError(f"{{{name}}} has no value; give it with --size, before the --")
            return given
        if given and own is not None:
            raise ScaleError("there is a --size on both sides of the --; keep one")
        if not given and not grows:
            return None
        if self.app:
            self.check_size_is_free()
        if own is not None:
            try:
                return values.size(own)
            except ArgumentTypeError as error:
                raise ScaleError(f"the program's --size: {error}") from None
        if not self.app:
            raise ScaleError(
                "the program's arguments have no place for the size; write {size}, or {nx}, {ny} "
                "and {nz}, among them, and give one rank's size with --size, before the --"
            )
        return given or (APPS[self.app][0],) * 2

    def check_size_is_free(self) -> None:
        for name in FIXING_THE_SIZE:
            if self.option(name) is not None:
                raise ScaleError(f"{name} fixes the size, which this study sets; use --size")

    def grow(self, size: tuple[int, ...], layout: tuple[int, ...]) -> tuple[int, ...]:
        """Each rank updates as many cells as one does in `size`."""
        axes = zip(size, (*layout, 1), self.frame)
        return tuple(max(cells - frame, 0) * ranks + frame for cells, ranks, frame in axes)

    def arguments(self, ranks: int, size: tuple[int, ...] | None) -> list[str]:
        words = list(self.words[1:])
        fields = {"ranks": str(ranks)}
        if size:
            fields.update(zip(SIZE_FIELDS, (by_axes(size), *map(str, size))))
        if size and not self.size_placeholders:
            words = with_option(words, "--size", "{size}")
        if self.app and not {"--json", "-csv"} & set(words):  # an app refuses both together
            words.append("--json")
        return [PLACEHOLDER.sub(lambda found: fields[found[1]], word) for word in words]

    def find(self) -> str:
        """A whole path, as remote ranks may have another PATH."""
        name = self.words[0]
        path = shutil.which(name) or shutil.which(name, path=own_path().parent)
        if not path:
            hint = f"; write ./{quote(name)}" if shutil.which(f"./{name}") else ""
            raise ScaleError(f"cannot find a program {quote(name)} that may be run{hint}")
        return str(Path(path).absolute())


def with_option(words: list[str], name: str, value: str) -> list[str]:
    changed = [
        value if before == name else f"{name}={value}" if word.startswith(f"{name}=") else word
        for before, word in zip(("", *words), words)
    ]
    return changed if changed != words else [*words, name, value]
