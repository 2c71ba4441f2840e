"""Configures and makes, in a build folder outside the source."""

from __future__ import annotations

import os
import shlex
import shutil
import sysconfig
from pathlib import Path

from .commands import run

SOURCE = Path(__file__).resolve().parents[2]


def configure(build: Path, options: list[str]) -> None:
    if (SOURCE / ".git").exists() or not (SOURCE / "configure").exists():
        run("autoreconf", "--install", cwd=SOURCE)
    # Not every front end keeps the times of an sdist's files, and make would then need Autotools.
    fixed = "--disable-maintainer-mode", "--disable-dependency-tracking", "--without-fortran"
    users = shlex.split(os.environ.get("CONFIGURE_FLAGS", ""))
    run(SOURCE / "configure", *fixed, *options, *users, cwd=build)


def make(build: Path, *words: str) -> None:
    jobs = [] if "-j" in os.environ.get("MAKEFLAGS", "") else [f"-j{len(os.sched_getaffinity(0))}"]
    run("make", *jobs, *words, cwd=build)


def distdir(build: Path) -> Path:
    """The content of the release's tarball."""
    make(build, "distdir", *([] if shutil.which("lowdown") else ["man_pages="]))
    (tree,) = build.glob("liboverlap-*")
    return tree


def install(build: Path, root: Path) -> None:
    """Without the examples and the man pages."""
    make(build, "install-strip", f"DESTDIR={root}", "noinst_PROGRAMS=", "man_pages=")


def cuda_major(build: Path) -> int | None:
    with (build / "config.h").open() as header:
        return sysconfig.parse_config_h(header).get("OVL_CUDA_MAJOR")
