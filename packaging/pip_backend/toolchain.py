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

Settings = Optional[Mapping[str, object]]

MPICH = "mpich>=5,<6"
# The oldest of its generation, so that any driver for that generation runs the result.
CUDA = ["cuda-toolkit[cccl,crt,cudart,nvcc,nvrtc,nvvm]==13.0.*", "nvidia-nccl-cu13==2.28.*"]
CUDA_DRIVER = 13000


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


def _origins(settings: Settings) -> Mapping[str, object]:
    for name, value in (settings or {}).items():
        if name not in ("mpi", "cuda") or value not in ("site", "pypi"):
            raise SystemExit(
                f"liboverlap: unknown setting {name}={value}. The settings are mpi and cuda, each "
                "site or pypi; options for configure go in the variable CONFIGURE_FLAGS"
            )
    return settings or {}


def _choose_mpicc(settings: Settings) -> str | None:
    origin = _origins(settings).get("mpi")
    mpicc = None if origin == "pypi" else _site_mpicc()
    if origin == "site" and not mpicc:
        raise SystemExit("liboverlap: mpi=site needs an mpicc in PATH, or its name in MPICC")
    return mpicc


@dataclass(frozen=True)
class Toolchain:
    site_mpicc: str | None
    pypi_cuda: bool

    @classmethod
    def for_sdist(cls, settings: Settings) -> Toolchain:
        return cls(_choose_mpicc(settings), pypi_cuda=False)

    @classmethod
    def for_wheel(cls, settings: Settings) -> Toolchain:
        origin = _origins(settings).get("cuda")
        lacks_nvcc = not (os.environ.get("NVCC") or shutil.which("nvcc"))
        pypi_cuda = origin == "pypi" if origin else lacks_nvcc and _driver_version() >= CUDA_DRIVER
        return cls(_choose_mpicc(settings), pypi_cuda)

    def mpi_needs(self) -> list[str]:
        return [] if self.site_mpicc else [MPICH]

    def build_needs(self) -> list[str]:
        return self.mpi_needs() + (CUDA if self.pypi_cuda else [])

    def configure_options(self) -> list[str]:
        if self.site_mpicc:
            options = [f"CC={self.site_mpicc}"]
        else:
            options = [f"CC={_installed('mpich', 'bin/mpicc')}", "MPIEXEC=mpiexec"]
        if self.pypi_cuda:
            cuda = _installed("nvidia-cuda-nvcc", "bin/nvcc").parents[1]
            nccl = _installed("nvidia-nccl-cu13", "include/nccl.h").parent
            # Given as --with-nccl=DIR, the library would remember this temporary folder.
            options += [
                f"--with-cuda={cuda}",
                "--with-nccl",
                f"CPPFLAGS=-isystem {nccl} {os.environ.get('CPPFLAGS', '')}",
                f"LDFLAGS=-L{cuda}/lib {os.environ.get('LDFLAGS', '')}",
            ]
        return options
