"""overlap-scale with the real launcher, library and apps."""

import os
import re
import shutil
import subprocess
import unittest

from app_support import use_one_depth
from jacobi_model import solve
from overlap_scale.program import APPS
from programs import BUILD, ON_GPU, OVER_NCCL, SOURCE, TRANSPORT, checksum, wrapper_for
from scale_support import ScaleTest

use_one_depth(1)

APP = BUILD / "apps/overlap-jacobi"
PROBLEM = ("--size", "66x48", "--steps", "8")
ON_CPU = unittest.skipIf(ON_GPU, "the device makes no difference")


class Apps(ScaleTest):
    def setUp(self):
        super().setUp()
        self.env["MPIEXEC"] = os.environ["MPIEXEC"]
        self.env["PATH"] = f"{APP.parent}:{os.environ['PATH']}"

    def test_a_strong_study_has_the_apps_own_results(self):
        wrapper = wrapper_for(2)
        said = self.scale("run --strong --ranks 1,2 --repeats 1", *wrapper, APP.name, *PROBLEM)
        assert "the checksums of 4 runs agree" in said
        assert self.cells("ranks timers nx ny type steps") == [
            f"{ranks} {timers} 66 48 f64 8" for ranks in (1, 2) for timers in (1, 0)
        ]
        timed, plain = self.rows()[2:]
        assert int(plain["tile_nx"]) * int(plain["tile_ny"]) == 64 * 48 // 2
        assert float(timed["transfer_seconds"]) * float(timed["bytes"]) > 0
        assert plain["transfer_seconds"] == ""
        assert plain["transport"] == TRANSPORT
        last, _ = solve("laplace", (66, 48), "f64", 8)
        assert plain["checksum"] == checksum(last)
        for name in (
            "nodes",
            "mpi",
            "model",
            *(("driver", "built_cuda", "nccl") if OVER_NCCL else ()),
        ):
            assert plain[name], name
        if ON_GPU:
            assert plain["shared_gpus"] == str(int(plain["gpus"] == "1"))

    @ON_CPU
    def test_a_study_of_format_1_is_extended_and_keeps_every_cell(self):
        shutil.copytree(SOURCE / "tests/apps/scale/study-1", self.out)
        for path in (self.out, *self.out.rglob("*")):
            path.chmod(0o700)  # the sources may be read-only
        self.env |= {"OVERLAP_FUSE": "", "OVERLAP_DEVICE": ""}  # as when it was made
        stored = self.rows()
        (self.out / "results.csv").unlink()
        words = ("--size", "64", "--steps", "10", "--device", "cpu")
        said = self.scale("run --strong --ranks 1,2,3 --repeats 1", APP.name, *words)
        assert "the checksums of 6 runs agree" in said
        assert [{key: row[key] for key in stored[0]} for row in self.rows()[:4]] == stored

    def test_a_prediction_has_the_jobs_size_and_rate(self):
        options = "--ranks 4096 --delay 5us --bandwidth 25GB/s --repeats 0"
        self.scale(f"predict --weak {options}", APP.name, *PROBLEM)
        assert self.cells("simulated ranks nx ny px py tile_nx tile_ny checksum") == [
            "1 1 66 48 1 1 64 48 -",
            "1 4096 4098 3072 64 64 64 48 -",
        ]
        assert self.cells("messages") == ["0", "-"]
        for row in self.rows():
            updates = float(row["gcells_per_s"]) * 1e9 * float(row["seconds"])
            self.assertAlmostEqual(updates / int(row["ranks"]), 64 * 48 * 8, delta=0.1)

    @ON_CPU
    def test_a_linked_program_needs_no_change(self):
        self.scale("run --strong --ranks 2 --repeats 1", APP.parent / "examples/smallest")
        assert self.cells("status timers ranks nx tile_nx") == ["ok 1 2 24 12"] * 2

    @ON_CPU
    def test_an_apps_own_message_says_why_it_failed(self):
        self.scale("run --strong --ranks 1 --repeats 0", APP.name, "--steps=x", status=1)
        assert re.search("^exit status 2: overlap-jacobi: .*--steps", self.rows()[0]["error"])

    @ON_CPU
    def test_the_apps_default_sizes_and_frames_are_known(self):
        """It reads their source: running each would compile its rule."""
        apps = SOURCE / "apps"
        found = {}
        for path in (*apps.glob("*.c"), *apps.glob("*/main.c")):
            text = path.read_text()
            if frame := re.search(r"app_grid\(.*, (\d), [^,]*\);", text):
                name, side = re.search(
                    r'"(overlap-\w+)".*?\.size = {(\d+), \2}', text, re.S
                ).groups()
                found[name] = (int(side), 2 * int(frame[1]))
        assert found == APPS

    @ON_CPU
    def test_an_installed_copy_stands_alone(self):
        stage, moved = self.folder / "stage", self.folder / "moved a&b"
        make = [*os.environ["BUILD_MAKE"].split(), "-s", f"DESTDIR={stage}", "install-scale"]
        env = {name: value for name, value in self.env.items() if "MAKE" not in name}
        subprocess.run(
            [*make, "install-dist_scaleDATA", "install-dist_scale_reportDATA"], env=env, check=True
        )
        stage.rename(moved)
        (script,) = moved.rglob("overlap-scale")
        assert os.environ["SOURCE"] not in script.read_text()
        installed = set(moved.rglob("*"))
        source = SOURCE / "apps/scale"
        self.assertEqual(*(sorted(p.name for p in top.rglob("*.py")) for top in (moved, source)))
        del self.env["PYTHONDONTWRITEBYTECODE"]
        self.program = self.folder / "link"
        self.program.symlink_to(script)
        self.scale("run --strong --ranks 1 --repeats 0", APP.name, *PROBLEM)
        assert self.cells("status") == ["ok"]
        # The tests start it with -S, which leaves it only the standard library.
        assert "matplotlib" in self.scale(["report", self.out], status=2)
        assert set(moved.rglob("*")) == installed
