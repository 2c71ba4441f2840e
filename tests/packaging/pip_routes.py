"""Installs with pip into fresh environments, and uses them with the source gone. It needs PyPI."""

import json
import os
import re
import shutil
import sys
import tarfile
import venv
import zipfile
from pathlib import Path

import pytest
from programs import QUICK, SOURCE, call, need, need_tools, output

PIP = sys.executable, "-m", "pip", "--disable-pip-version-check"
PYPI_MPI = "--config-settings=mpi=pypi"
RELEASE = f"liboverlap-{os.environ['VERSION']}"
SITE_CC, SITE_LAUNCHER = os.environ["BUILD_CC"], os.environ["MPIEXEC"].split()
BUILD_SECONDS = 550

USE = """
import overlap
with overlap.Context() as context:
    u = overlap.Field(overlap.Grid(context, (8, 8)), "float64", ghosts=1)
    u.fill(lambda y, x: 1.0 + 0 * x)
    overlap.Stencil("u_next = 2 * u(0, 0);", u).run(3)
    total = overlap.reduce("sum", u)
    if overlap.software().png:
        u.save("u.png")
    if context.rank == 0:
        print(context.ranks, total)
"""
LOADED = "print(*{line.split()[-1] for line in open('/proc/self/maps') if 'lib%s' in line})"

full_run = pytest.mark.skipif(QUICK, reason="this needs a full run")


@pytest.fixture(scope="module", autouse=True)
def as_a_user(tmp_path_factory):
    """Without the settings of the build under test, and with a quick build for the CPU."""
    folder = tmp_path_factory.mktemp("download")
    asked = call(*PIP, "download", "--retries=0", "--timeout=10", "-d", folder, "mpich")
    need(asked.returncode == 0, "pip, and PyPI")
    with pytest.MonkeyPatch.context() as patch:
        for name in "LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONPATH", "MPIEXEC", "MPICC", "MAKEFLAGS":
            patch.delenv(name, raising=False)
        patch.setenv("CFLAGS", "-O0")
        patch.setenv("CONFIGURE_FLAGS", "--without-cuda")
        yield


def copy_of_source(folder):
    make = os.environ["BUILD_MAKE"].split()
    output(*make, "-s", "-o", "Makefile", "distdir", f"distdir={folder}/source", "man_pages=")
    return folder / "source"


def with_driver(folder, version):
    """The variables with which a build sees a GPU's driver for that CUDA, and neither a toolkit,
    nor MPI, nor Autotools."""
    (folder / "driver.c").write_text(
        f"int cuDriverGetVersion(int *v) {{ return !(*v = {version}); }}"
    )
    output("cc", "-shared", "-fPIC", "driver.c", "-o", "libcuda.so.1", cwd=folder)
    few = folder / "few"
    few.mkdir()
    for program in Path("/usr/bin").iterdir():
        if not re.match("mpi|nvcc|auto|aclocal|libtool", program.name):
            (few / program.name).symlink_to(program)
    return {
        **dict.fromkeys(("LD_LIBRARY_PATH", "CUDA_HOME", "CUDA_PATH"), folder),
        "PATH": few,
        "CONFIGURE_FLAGS": "--with-cuda-archs=90",
    }


class Environment:
    def __init__(self, folder):
        self.folder, self.bin = folder, folder / "env/bin"
        venv.create(self.bin.parent, symlinks=True)

    def install(self, *words, **env):
        pip = *PIP, "--python", self.bin / "python"
        output(*pip, "install", "--no-compile", *words, env=env, timeout=BUILD_SECONDS)

    def run(self, program, *words):
        return output(self.bin / program, *words, cwd=self.folder)

    def needs(self):
        (metadata,) = self.bin.parent.glob("lib/*/*/liboverlap-*.dist-info/METADATA")
        return re.findall(r"Requires-Dist: ([\w-]+)", metadata.read_text())

    def check(self, *launcher):
        on_two = *(launcher or [self.bin / "mpiexec"]), "-n", 2
        assert output(*on_two, self.bin / "python", "-c", USE, cwd=self.folder) == "2 512.0\n"
        report = output(*on_two, self.bin / "overlap-jacobi", "--size=32", "--steps=2", "--json")
        assert json.loads(report)["ranks"] == 2


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    source = copy_of_source(folder)
    output(*PIP, "wheel", "--no-deps", PYPI_MPI, "-w", folder, source, timeout=BUILD_SECONDS)
    shutil.rmtree(source)
    (path,) = folder.glob("*.whl")
    return path


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("installed"))
    environment.install(wheel, "mpi4py")
    return environment


def test_a_wheel_runs_on_two_ranks(installed):
    installed.check()
    assert installed.needs() == ["numpy", "mpich"]
    if call("pkg-config", "--exists", "libpng").returncode == 0:
        assert (installed.folder / "u.png").read_bytes().startswith(b"\x89PNG")


def test_a_wheel_names_no_folder_of_the_machine_that_built_it(wheel, installed):
    assert re.fullmatch(rf"{RELEASE}-py3-none-manylinux.*\.whl", wheel.name)
    binaries = [*installed.folder.glob("env/lib/*/*/_liboverlap/*/*overlap*")]
    dynamic = call("readelf", "-d", *binaries).stdout
    paths = ":".join(re.findall(r"\(R\w*PATH\).*\[(.*)\]", dynamic)).split(":")
    assert all(path.startswith("$ORIGIN/") for path in paths)
    assert not re.search(r"NEEDED.*\[lib(gomp|png16|sleef)\.so", dynamic)
    with zipfile.ZipFile(wheel) as archive:
        assert not [name for name in archive.namelist() if b"pip-build-env" in archive.read(name)]


@pytest.mark.parametrize("modules", ["overlap, mpi4py.MPI", "mpi4py.MPI, overlap"])
def test_mpi4py_shares_its_mpi(installed, modules):
    script = f"import {modules}; overlap.Context(mpi4py.MPI.COMM_SELF).close(); {LOADED % 'mpi.'}"
    assert installed.run("python", "-c", script) == f"{installed.folder}/env/lib/libmpi.so.12\n"


def test_every_program_is_there_and_a_study_finds_its_launcher(installed):
    pages = re.findall(r"man/(overlap-\w+)\.1", (SOURCE / "packaging/man/Makefile.am").read_text())
    assert {path.name for path in installed.bin.glob("overlap-*")} == set(pages)
    study = "run --strong --ranks 2 --repeats 1 --out study -- overlap-jacobi --size 32 --steps 2"
    installed.run("overlap-scale", *study.split())
    assert ",ok," in (installed.folder / "study/results.csv").read_text()


def test_without_a_c_compiler_the_message_says_to_install_one(installed, tmp_path):
    bare = {"PATH": tmp_path, "OVERLAP_CACHE_DIR": tmp_path, "OVERLAP_CC": ""}
    done = call(installed.bin / "python", "-c", USE, env=bare, status=1)
    assert re.search("cannot run the C compiler 'cc'.*install gcc", done.stderr)


@full_run
def test_a_wheel_works_in_the_users_folder(wheel, tmp_path):
    python, env = Path(sys.base_prefix, "bin/python3"), {"PYTHONUSERBASE": tmp_path}
    options = "--user", "--ignore-installed", "--no-compile", "--break-system-packages"
    output(*PIP, "--python", python, "install", *options, wheel, env=env)
    on_two = tmp_path / "bin/mpiexec", "-n", 2
    assert output(*on_two, python, "-c", USE, env=env, cwd=tmp_path) == "2 512.0\n"
    output(*on_two, tmp_path / "bin/overlap-heat", "--size=32", "--steps=2", env=env)


@full_run
def test_a_git_url_uses_the_sites_mpi(tmp_path):
    need_tools("git", "autoreconf")
    source, environment = copy_of_source(tmp_path), Environment(tmp_path)
    (source / "configure").unlink()
    git = "git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org"
    for words in ["init"], ["add", "."], ["commit", "-m", "All"]:
        output(*git, *words)
    environment.install(f"git+{source.as_uri()}", MPICC=SITE_CC)
    shutil.rmtree(source)
    environment.check(*SITE_LAUNCHER)
    assert environment.needs() == ["numpy"]


@full_run
def test_an_sdist_needs_neither_autotools_nor_mpi_nor_a_cuda_toolkit(tmp_path):
    need_tools("g++")
    source, environment = copy_of_source(tmp_path), Environment(tmp_path)
    environment.install("build")
    environment.run("python", "-m", "build", "--sdist", "--outdir", tmp_path, source)
    shutil.rmtree(source)
    sdist = tmp_path / f"{RELEASE}.tar.gz"
    with tarfile.open(sdist) as archive:
        assert b"Name: liboverlap" in archive.extractfile(f"{RELEASE}/PKG-INFO").read()
    environment.install(sdist, **with_driver(tmp_path, 13000))
    environment.check()

    environment.install("liboverlap[cuda]")
    for name in "nvrtc.", "nvrtc-builtins", "nccl":
        script = f"import overlap; overlap.software(); {LOADED % name}"
        assert environment.run("python", "-c", script).startswith(f"{tmp_path}/env/")


@full_run
def test_a_gpu_that_no_toolkit_serves_is_a_message(tmp_path):
    source, env = copy_of_source(tmp_path), with_driver(tmp_path, 12040)
    done = call(*PIP, "wheel", "--no-deps", source, env=env, status=1, cwd=tmp_path)
    assert re.search("no working CUDA toolkit.*cuda=none", done.stdout + done.stderr)


@full_run
def test_a_wrong_setting_is_a_message(tmp_path):
    done = call(*PIP, "wheel", "--config-settings=mpi=mine", copy_of_source(tmp_path), status=1)
    assert "unknown setting mpi=mine" in done.stdout + done.stderr
