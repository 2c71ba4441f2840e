"""The hooks by which pip and other front ends (PEP 517) run the Autotools build."""

from __future__ import annotations

import tarfile
import tempfile
from pathlib import Path

from . import autotools, metadata, wheels
from .toolchain import Settings, Toolchain


def get_requires_for_build_sdist(config_settings: Settings = None) -> list[str]:
    return Toolchain.for_sdist(config_settings).build_needs()


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        build = Path(scratch)
        autotools.configure(build, Toolchain.for_sdist(config_settings).configure_options())
        tree = autotools.distdir(build)
        (tree / "PKG-INFO").write_bytes(metadata.of_sdist())
        path = Path(sdist_directory, f"{tree.name}.tar.gz")
        with tarfile.open(path, "w:gz") as archive:
            archive.add(tree, tree.name)
    return path.name


def get_requires_for_build_wheel(config_settings: Settings = None) -> list[str]:
    toolchain = Toolchain.for_wheel(config_settings)
    return toolchain.build_needs() + wheels.build_needs(toolchain)


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    toolchain = Toolchain.for_wheel(config_settings)
    with tempfile.TemporaryDirectory() as scratch:
        build, tree = Path(scratch, "build"), Path(scratch, "tree")
        build.mkdir()
        autotools.configure(build, [*toolchain.configure_options(), *wheels.FOLDERS])
        autotools.install(build, tree)
        programs = wheels.arrange(tree)
        metadata.write_dist_info(tree, toolchain, autotools.cuda_major(build), programs)
        return wheels.finish(tree, toolchain, Path(wheel_directory)).name
