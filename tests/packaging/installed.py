"""Installs into a temporary folder, and builds and runs programs against that copy."""

import fcntl
import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from programs import BUILD, ON_GPU, SOURCE, call, need, need_tools, output
from runner import launcher

HERE = Path(__file__).parent
CC, FC, NVCC, MAKE = (os.environ[f"BUILD_{name}"].split() for name in ("CC", "FC", "NVCC", "MAKE"))
VERSION = os.environ["VERSION"]
PROGRAMS = "jacobi heat wave life conduction lbm fdtd bench info scale"


def dynamic(*files):
    return output("readelf", "-d", *files)


class Copy:
    def __init__(self, stage, libdir):
        self.stage, self.libdir = stage, Path(f"{stage}{libdir}")
        self.settings = f"DESTDIR={stage}", f"libdir={libdir}"
        self.make("install")
        fcntl.flock(int(os.environ["TEST_LOCK"]), fcntl.LOCK_UN)
        # A library that was built with ASan needs a program that is.
        has_asan = re.search("NEEDED.*libasan", dynamic(self.libdir / "liboverlap.so"))
        self.asan = ["-fsanitize=address"] if has_asan else []
        self.flags = ["-Wall", "-Wextra", "-Werror", *self.asan]
        self.nvcc_flags = os.environ["NVCCFLAGS"].split() + ["-arch=native"] * ON_GPU
        self.nvcc_flags += [f"-Xcompiler={flag}" for flag in self.asan]

    def make(self, goal):
        output(*MAKE, "-s", goal, *self.settings, timeout=None)

    def build(self, *words, **env):
        return output(*words, cwd=self.stage, env=env)

    def pkg_config(self, *words):
        for path in self.libdir.glob("pkgconfig/*.pc"):
            prefix = re.escape(str(self.stage))
            path.write_text(
                re.sub(rf"(?m)^([a-z]*=)(?!{prefix})/", rf"\1{self.stage}/", path.read_text())
            )
        env = {"PKG_CONFIG_LIBDIR": self.libdir / "pkgconfig", "PKG_CONFIG_PATH": ""}
        return self.build("pkg-config", *words, **env).split()

    def cmake(self, project, *words, **env):
        shutil.copyfile(HERE / project, self.stage / "CMakeLists.txt")
        self.build(
            "cmake", "-B", "cmake", ".", f"-DCMAKE_PREFIX_PATH={self.libdir}/cmake", *words, **env
        )
        self.build("cmake", "--build", "cmake")

    def on_two_ranks(self, program):
        path = ":".join(filter(None, (str(self.libdir), os.environ.get("LD_LIBRARY_PATH"))))
        return self.build(*launcher(2), f"./{program}", LD_LIBRARY_PATH=path).splitlines()


@pytest.fixture
def install(monkeypatch):
    need_tools(CC[0])
    need(Path(os.environ["MPI_INCLUDEDIR"] or "/usr/include", "mpi.h").exists(), "MPI's headers")
    need((BUILD / "lib/.libs/liboverlap.so").exists(), "shared libraries")
    for name in "MAKEFLAGS", "MFLAGS", "MAKELEVEL":
        monkeypatch.delenv(name, raising=False)
    with tempfile.TemporaryDirectory() as stage:
        yield lambda above="": Copy(Path(stage), above + os.environ["LIBDIR"])


def test_files(install):
    copy = install()
    stage, libdir = copy.stage, copy.libdir
    for header in "overlap.h", "overlap_io.h":
        assert Path(f"{stage}{os.environ['INCLUDEDIR']}", header).is_file()
    for program in PROGRAMS.split():
        assert os.access(f"{stage}{os.environ['BINDIR']}/overlap-{program}", os.X_OK)
        if shutil.which("lowdown") or (SOURCE / f"packaging/man/overlap-{program}.1").exists():
            assert any(page.stat().st_size for page in stage.rglob(f"man1/overlap-{program}.1"))
    for name in "liboverlap", "liboverlap-io":
        facts = dynamic(libdir / f"{name}.so")
        assert (libdir / re.search(rf"SONAME.*\[({name}\.so\.\d.*)\]", facts)[1]).is_file()
        assert str(BUILD / "lib") not in facts
    assert not re.search("NEEDED.*fort", dynamic(*libdir.glob("*.so")))
    call("grep", "-rF", stage, libdir / "pkgconfig", libdir / "cmake", status=1)
    assert not {"smallest", "prk-stencil", "heat-fortran"} & {
        path.name for path in stage.rglob("*")
    }
    copy.make("uninstall")
    assert not [path for path in stage.rglob("*") if path.is_symlink() or not path.is_dir()]


def by_pkgconfig(copy, language, source):
    copy.pkg_config(f"--exact-version={VERSION}", "overlap")
    rest = source, *copy.pkg_config("--cflags", "--libs", "overlap-io"), "-o", "outside"
    if language == "c":
        copy.build("cc", "-std=c11", "-Wpedantic", *copy.flags, *rest)
    elif language == "cuda":
        warnings = "-Werror", "all-warnings", "-Xcompiler", "-Wall,-Wextra,-Werror"
        copy.build(*NVCC, *copy.nvcc_flags, *warnings, *rest)
    else:
        copy.build("c++", "-std=c++17", *copy.flags, *rest)
        newer = "c++", "-std=c++20", source, *copy.pkg_config("--cflags", "overlap")
        copy.build(*newer, "-Wpedantic", *copy.flags, "-fsyntax-only")
        # nvcc 12.0 would miscompile a config in C++20.
        old_nvcc = "-D__NVCC__", "-D__CUDACC_VER_MAJOR__=12", "-D__CUDACC_VER_MINOR__=0"
        assert re.search("error.*nvcc 12.0", call(*newer, *old_nvcc, "-E").stderr)
    return "outside"


def by_cmake(copy, language, source):
    words = f"-DVERSION={VERSION}", f"-DLANGUAGE={language.upper()}", f"-DPROGRAM={source}"
    env = {
        "CC": "cc",
        "CXX": "c++",
        "CUDACXX": "".join(NVCC),
        "CUDAFLAGS": " ".join(copy.nvcc_flags),
    }
    env |= dict.fromkeys(("CFLAGS", "CXXFLAGS"), " ".join(copy.flags))
    if language == "cuda" and copy.asan:
        env["LDFLAGS"] = copy.asan[0]
    copy.cmake("CMakeLists.txt", *words, "-DCMAKE_CUDA_ARCHITECTURES=OFF", **env)
    return "cmake/outside"


@pytest.mark.parametrize("language", ["c", "cxx", "cuda"])
@pytest.mark.parametrize("tool", ["pkgconfig", "cmake"])
def test_outside(install, tool, language):
    need_tools("cmake" if tool == "cmake" else "pkg-config")
    need_tools({"c": "cc", "cxx": "c++", "cuda": "".join(NVCC) or "CUDA"}[language])
    # C++ gets a libdir outside the prefix. libtool wants it to end as the configured one does.
    copy = install("/elsewhere" if language == "cxx" else "")
    source = copy.stage / f"outside.{language.removesuffix('da')}"
    shutil.copyfile(HERE / "outside.c", source)
    program = (by_cmake if tool == "cmake" else by_pkgconfig)(copy, language, source)
    assert copy.on_two_ranks(program) == [f"{VERSION} on 2 ranks, {os.environ['OVERLAP_DEVICE']}"]


def test_fortran(install):
    """With the compiler behind MPI's wrapper, as the packages must bring MPI's flags. Each of the
    manual's programs is linked both ways, and run from one."""
    need(FC, "the Fortran module")
    need_tools(FC[0], "pkg-config", "cmake")
    copy, manual, shown = install(), SOURCE / "docs/fortran.md", call(*FC, "-show")
    compiler = FC[0] if shown.returncode else shown.stdout.split()[0]
    sanitizers = os.environ["FORTRAN_SANITIZERS"]
    for name in "smooth", "relax":
        text = output("awk", "-v", f"program={name}", "-f", HERE / "../manual/extract.awk", manual)
        (copy.stage / f"{name}.f90").write_text(re.sub("(?m)^#line.*\n", "", text))
    copy.cmake("fortran.cmake", FC=compiler, FFLAGS=sanitizers)
    for name, package, *more in ("smooth", "", "-Wl,--no-as-needed"), ("relax", "-io"):
        flags = copy.pkg_config("--cflags", "--libs", f"overlap-fortran{package}")
        copy.build(compiler, *sanitizers.split(), *more, f"{name}.f90", "-o", name, *flags)
    assert not re.search(
        "overlap-io|hdf5", dynamic(copy.stage / "smooth", copy.stage / "cmake/smooth")
    )
    for program in "smooth", "cmake/relax":
        (said,) = copy.on_two_ranks(program)
        assert f"It prints `{said}`" in manual.read_text()
    assert (copy.stage / "u.npy").stat().st_size
