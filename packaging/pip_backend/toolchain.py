"""Whether a build takes its MPI and its CUDA from the site or from PyPI."""

from __future__ import annotations

import ctypes
import importlib.metadata
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

Settings = Optional[Mapping[str, str]]

MPICH = "mpich>=5,<6"
# The oldest of its generation, so that any driver for that generation runs the result.
CUDA = ["cuda-toolkit[cccl,crt,cudart,nvcc,nvrtc,nvvm]==13.0.*", "nvidia-nccl-cu13==2.28.*"]
CUDA_DRIVER = 13000
CHOICES = {"mpi": ("site", "pypi"), "cuda": ("site", "pypi", "none")}


def _installed(distribution: str, pattern: str) -> Path:
    files = importlib.metadata.files(distribution) or ()
    return next(Path(file.locate()).resolve() for file in files if file.match(pattern))


def _site_mpicc() -> str | None:
    """It passes over that of PyPI's mpich, which an earlier installation may have brought."""
    if named := os.environ.get("MPICC"):
        return named
    for folder in os.get_exec_path():
        found = shutil.which("mpicc", path=folder)
        if found and not any(Path(folder).parent.glob("lib*/python*/*/mpich-*.dist-info")):
            return found
    return None


def _driver_version() -> int:
    version = ctypes.c_int()
    try:
        ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(version))
    except OSError:
        return 0
    return version.value


def _origins(settings: Settings) -> Mapping[str, str]:
    for name, value in (settings or {}).items():
        if value not in CHOICES.get(name, ()):
            raise SystemExit(
                f"liboverlap: unknown setting {name}={value}. The settings are mpi=site|pypi and "
                "cuda=site|pypi|none; options for configure go in the variable CONFIGURE_FLAGS"
            )
    return settings or {}


def _choose_mpicc(settings: Settings) -> str | None:
    origin = _origins(settings).get("mpi")
    mpicc = None if origin == "pypi" else _site_mpicc()
    if origin == "site" and not mpicc:
        raise SystemExit("liboverlap: mpi=site needs an mpicc in PATH, or its name in MPICC")
    return mpicc


def _choose_cuda(settings: Settings) -> str:
    """With a GPU's driver, no toolkit is an error: pip would hide a warning."""
    if origin := _origins(settings).get("cuda"):
        return origin
    driver = _driver_version()
    if driver >= CUDA_DRIVER and not (os.environ.get("NVCC") or shutil.which("nvcc")):
        return "pypi"
    return "site" if driver else "if found"


@dataclass(frozen=True)
class Toolchain:
    site_mpicc: str | None
    cuda: str

    @classmethod
    def for_sdist(cls, settings: Settings) -> Toolchain:
        return cls(_choose_mpicc(settings), "none")

    @classmethod
    def for_wheel(cls, settings: Settings) -> Toolchain:
        return cls(_choose_mpicc(settings), _choose_cuda(settings))

    def mpi_needs(self) -> list[str]:
        return [] if self.site_mpicc else [MPICH]

    def build_needs(self) -> list[str]:
        return self.mpi_needs() + (CUDA if self.cuda == "pypi" else [])

    def configure_options(self) -> list[str]:
        return self._mpi_options() + self._cuda_options()

    def _mpi_options(self) -> list[str]:
        if self.site_mpicc:
            return [f"CC={self.site_mpicc}"]
        return [f"CC={_installed('mpich', 'bin/mpicc')}", "MPIEXEC=mpiexec"]

    def _cuda_options(self) -> list[str]:
        if self.cuda != "pypi":
            return {"site": ["--with-cuda"], "none": ["--without-cuda"], "if found": []}[self.cuda]
        cuda = _installed("nvidia-cuda-nvcc", "bin/nvcc").parents[1]
        nccl = _installed("nvidia-nccl-cu13", "include/nccl.h").parent
        return [
            f"--with-cuda={cuda}",
            # Given as --with-nccl=DIR, the library would remember this temporary folder.
            f"CPPFLAGS=-isystem {nccl} {os.environ.get('CPPFLAGS', '')}",
            f"LDFLAGS=-L{cuda}/lib {os.environ.get('LDFLAGS', '')}",
        ]
