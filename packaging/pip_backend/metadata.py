"""What an sdist or a wheel says of itself: pyproject.toml, with its dynamic parts filled in."""

from __future__ import annotations

import runpy
import shutil
import sys
import sysconfig
from pathlib import Path

from pyproject_metadata import StandardMetadata

from .autotools import SOURCE
from .toolchain import Toolchain
from .wheels import PREFIX

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


def _project(filled: dict[str, object], dynamic: list[str]) -> StandardMetadata:
    data = tomllib.loads((SOURCE / "pyproject.toml").read_text())
    version = runpy.run_path(str(SOURCE / "lib/python/overlap/_version.py"))["__version__"]
    data["project"].update(filled, version=version, dynamic=[])
    return StandardMetadata.from_pyproject(data, SOURCE, dynamic_metadata=dynamic)


def _extras(cuda_major: int | None) -> dict[str, list[str]]:
    """A build without CUDA has none, so pip warns whoever asks for it."""
    if not cuda_major:
        return {}
    nvrtc = "nvidia-cuda-nvrtc-cu12" if cuda_major == 12 else "nvidia-cuda-nvrtc"
    return {"cuda": [f"{nvrtc}=={cuda_major}.*", f"nvidia-nccl-cu{cuda_major}>=2.14"]}


def of_sdist() -> bytes:
    return bytes(_project({}, ["Requires-Dist", "Provides-Extra"]).as_rfc822())


def write_dist_info(
    tree: Path, toolchain: Toolchain, cuda_major: int | None, programs: list[str]
) -> None:
    needs = ["numpy>=1.21", *toolchain.mpi_needs()]
    project = _project({"dependencies": needs, "optional-dependencies": _extras(cuda_major)}, [])
    folder = tree / f"{project.name}-{project.version}.dist-info"
    (folder / "licenses").mkdir(parents=True)
    shutil.copyfile(SOURCE / "LICENSE", folder / "licenses/LICENSE")
    (folder / "METADATA").write_bytes(bytes(project.as_rfc822()))
    # ctypes ties it to no version of Python.
    tag = f"py3-none-{sysconfig.get_platform().replace('-', '_')}"
    (folder / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: liboverlap\nRoot-Is-Purelib: false\nTag: {tag}\n"
    )
    scripts = "".join(f"{program} = {PREFIX}:main\n" for program in programs)
    (folder / "entry_points.txt").write_text(f"[console_scripts]\n{scripts}")
