"""Makes a wheel of what `make install` wrote. In site-packages it has:

overlap/          the package
_liboverlap/      the libraries and programs, and the module that starts a program
liboverlap.libs/  with PyPI's MPI, copies of the libraries that another machine may lack
"""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .commands import run
from .toolchain import Toolchain

PREFIX = "_liboverlap"
LIBDIR = f"/{PREFIX}/lib"
FOLDERS = f"--prefix=/{PREFIX}", f"--libdir={LIBDIR}", "--with-python-dir=/"

# Run paths, from the prefix's bin and lib alike.
SITE = "$ORIGIN/../.."
OWN_PATHS = ["$ORIGIN/../lib"]
NVIDIA_PATHS = [f"{SITE}/nvidia/{name}/lib" for name in ("cu13", "cuda_nvrtc", "nccl")]
MPICH_PATHS = [f"{SITE}/../../../lib"]  # the environment's own lib


def build_needs(toolchain: Toolchain) -> list[str]:
    return ["wheel>=0.41", "patchelf>=0.17", *([] if toolchain.site_mpicc else ["auditwheel>=6.3"])]


def arrange(tree: Path) -> list[str]:
    """Leaves what is needed at run time, and returns the programs' names."""
    prefix = tree / PREFIX
    for folder in "include", "lib/cmake", "lib/pkgconfig", "share/doc":
        shutil.rmtree(prefix / folder)
    # A wheel holds no links, so each library takes the name by which it is loaded.
    for soname in list(prefix.glob("lib/*.so.?")):
        soname.resolve().replace(soname)
    for path in *prefix.glob("lib/*.so"), *prefix.glob("lib/*.la"):
        path.unlink()
    shutil.copyfile(Path(__file__).with_name("launcher.py"), prefix / "__init__.py")
    return sorted(path.name for path in prefix.glob("bin/*"))


def _pack(tree: Path, folder: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        run(sys.executable, "-m", "wheel", "pack", "--dest-dir", scratch, tree)
        (wheel,) = Path(scratch).iterdir()
        return Path(shutil.copy(wheel, folder))


def _bundle(tree: Path) -> Path:
    """auditwheel adds the libraries, and tags the wheel with the oldest glibc that it runs on."""
    plain, repaired = _pack(tree, tree.parent), tree.with_name("repaired")
    others = "--exclude=libmpi.so.*", "--exclude=liboverlap*"
    run(sys.executable, "-m", "auditwheel", "repair", *others, "--wheel-dir", repaired, plain)
    run(sys.executable, "-m", "wheel", "unpack", "--dest", repaired, *repaired.iterdir())
    return next(path for path in repaired.iterdir() if path.is_dir())


def _set_run_path(binary: Path, toolchain: Toolchain) -> None:
    """As RPATH, which precedes LD_LIBRARY_PATH. A process has one NCCL and one MPI, and PyTorch and
    mpi4py expect those of the wheels, even if this library is the first to load them."""
    printed = subprocess.check_output(["patchelf", "--print-rpath", binary], text=True)
    linked = [path for path in printed.strip().split(":") if path not in ("", LIBDIR)]
    if not toolchain.site_mpicc:
        linked = [path for path in linked if path.startswith("$ORIGIN")] + MPICH_PATHS
    paths = ":".join(OWN_PATHS + NVIDIA_PATHS + linked)
    run("patchelf", "--force-rpath", "--set-rpath", paths, binary)


def finish(tree: Path, toolchain: Toolchain, folder: Path) -> Path:
    # The run paths come second, as auditwheel removes those that lead out of the wheel.
    if not toolchain.site_mpicc:
        tree = _bundle(tree)
    for path in *tree.glob(f"{PREFIX}/bin/*"), *tree.glob(f"{PREFIX}/lib/*"):
        if path.read_bytes().startswith(b"\x7fELF"):
            _set_run_path(path, toolchain)
    return _pack(tree, folder)
