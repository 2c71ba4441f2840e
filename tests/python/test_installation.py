"""How the package is installed, and how it finds its library."""

import importlib
import os
import shutil
import subprocess
import sys

import pytest
from python_support import BUILD, LIBRARY, SOURCE, run

WHERE = "import overlap; print(overlap.__file__, overlap.software().library)"


def test_make_installs_it_with_the_way_to_its_library(tmp_path):
    def make(*targets):
        folders = (f"DESTDIR={tmp_path}", "pythondir=/py thon", "libdir=/opt/lib")
        env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
        command = [os.environ.get("BUILD_MAKE", "make"), "-s", "-o", "Makefile", *targets, *folders]
        subprocess.run(command, cwd=BUILD, env=env, check=True)

    if "\npython_packagedir" not in (BUILD / "Makefile").read_text():
        pytest.skip("the build leaves the package out")
    make("install-python_packageDATA", "install-python")
    site, libdir = tmp_path / "py thon", tmp_path / "opt/lib"
    libdir.mkdir(parents=True)
    for name in ("liboverlap.so.0", "liboverlap-io.so.0"):
        shutil.copy(LIBRARY.with_name(name), libdir)
    names = {path.name for path in (SOURCE / "lib/python/overlap").iterdir() if path.is_file()}
    assert {path.name for path in (site / "overlap").iterdir()} == {*names, "libdir.txt"}
    done = run(0, "-c", WHERE, PYTHONPATH=str(site), OVERLAP_LIBRARY=None)
    assert done.stdout == f"{site}/overlap/__init__.py {libdir}/liboverlap.so.0\n", done.stderr
    (site / "overlap/__pycache__").mkdir(exist_ok=True)
    make("uninstall-python")
    assert not list(site.iterdir())


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (None, "there is no"),
        ("int other;", "is not liboverlap"),
        ('const char *ovl_version(void) { return "0.0.9"; }', "too old for the package"),
        ('const char *ovl_version(void) { return "99.0"; }', "it lacks ovl_"),
    ],
)
def test_an_unfit_library_is_a_message(tmp_path, monkeypatch, source, words):
    if source:
        command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / LIBRARY.name]
        subprocess.run(command, input=source, text=True, check=True)
    monkeypatch.setenv("OVERLAP_LIBRARY", str(tmp_path))
    monkeypatch.syspath_prepend(SOURCE / "lib/python")
    with pytest.raises(ImportError, match=words + ".*make install.*OVERLAP_LIBRARY"):
        importlib.import_module("overlap")
    for name in [name for name in sys.modules if name.startswith("overlap.")]:
        del sys.modules[name]
