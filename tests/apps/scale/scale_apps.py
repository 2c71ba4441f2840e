"""overlap-scale with the real launcher, library and apps."""

import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import app_support
from scale_support import ScaleTest

sys.path.insert(0, f"{os.environ['SOURCE']}/apps/scale")
from overlap_scale.program import APPS

APP = Path(app_support.APP)
PROBLEM = ("--size", "66x48", "--steps", "8")
NCCL = os.environ.get("OVERLAP_TRANSPORT") == "nccl"
ON_CPU = unittest.skipIf(app_support.ON_GPU, "the device makes no difference")


class Apps(ScaleTest):
    def setUp(self):
        super().setUp()
        self.env["MPIEXEC"] = os.environ["MPIEXEC"]
        self.env["PATH"] = f"{APP.parent}:{os.environ['PATH']}"

    def test_a_strong_study_has_the_apps_own_results(self):
        wrapper = app_support.for_nccl(2) if NCCL else ()
        said = self.scale("run --strong --ranks 1,2 --repeats 1", *wrapper, APP.name, *PROBLEM)
        self.assertIn("the checksums of 4 runs agree", said)
        self.assertEqual(
            self.cells("ranks timers nx ny type steps"),
            [f"{ranks} {timers} 66 48 f64 8" for ranks in (1, 2) for timers in (1, 0)],
        )
        timed, plain = self.rows()[2:]
        self.assertEqual(int(plain["tile_nx"]) * int(plain["tile_ny"]), 64 * 48 // 2)
        self.assertGreater(float(timed["transfer_seconds"]) * float(timed["bytes"]), 0)
        self.assertEqual(plain["transfer_seconds"], "")
        self.assertEqual(plain["transport"], "nccl" if NCCL else "mpi")
        last, _ = app_support.solve("laplace", (66, 48), "f64", 8)
        self.assertEqual(plain["checksum"], app_support.checksum(last))
        for name in ("nodes", "mpi", "model", *(("driver", "built_cuda", "nccl") if NCCL else ())):
            self.assertTrue(plain[name], name)
        if NCCL:
            self.assertEqual(plain["shared_gpus"], str(int(plain["gpus"] == "1")))

    @ON_CPU
    def test_a_study_of_format_1_is_extended_and_keeps_every_cell(self):
        shutil.copytree(Path(os.environ["SOURCE"], "tests/apps/scale/study-1"), self.out)
        for path in (self.out, *self.out.rglob("*")):
            path.chmod(0o700)  # the sources may be read-only
        self.env |= {"OVERLAP_FUSE": "", "OVERLAP_DEVICE": ""}  # as when it was made
        stored = self.rows()
        (self.out / "results.csv").unlink()
        words = ("--size", "64", "--steps", "10", "--device", "cpu")
        said = self.scale("run --strong --ranks 1,2,3 --repeats 1", APP.name, *words)
        self.assertIn("the checksums of 6 runs agree", said)
        self.assertEqual([{key: row[key] for key in stored[0]} for row in self.rows()[:4]], stored)

    def test_a_prediction_has_the_jobs_size_and_rate(self):
        options = "--ranks 4096 --delay 5us --bandwidth 25GB/s --repeats 0"
        self.scale(f"predict --weak {options}", APP.name, *PROBLEM)
        self.assertEqual(
            self.cells("simulated ranks nx ny px py tile_nx tile_ny checksum"),
            ["1 1 66 48 1 1 64 48 -", "1 4096 4098 3072 64 64 64 48 -"],
        )
        self.assertEqual(self.cells("messages"), ["0", "-"])
        for row in self.rows():
            updates = float(row["gcells_per_s"]) * 1e9 * float(row["seconds"])
            self.assertAlmostEqual(updates / int(row["ranks"]), 64 * 48 * 8, delta=0.1)

    @ON_CPU
    def test_a_linked_program_needs_no_change(self):
        self.scale("run --strong --ranks 2 --repeats 1", APP.parent / "examples/smallest")
        self.assertEqual(self.cells("status timers ranks nx tile_nx"), ["ok 1 2 24 12"] * 2)

    @ON_CPU
    def test_an_apps_own_message_says_why_it_failed(self):
        self.scale("run --strong --ranks 1 --repeats 0", APP.name, "--steps=x", status=1)
        self.assertRegex(self.rows()[0]["error"], "^exit status 2: overlap-jacobi: .*--steps")

    @ON_CPU
    def test_the_apps_default_sizes_and_frames_are_known(self):
        """It reads their source: running each would compile its rule."""
        apps = Path(os.environ["SOURCE"], "apps")
        found = {}
        for path in (*apps.glob("*.c"), *apps.glob("*/main.c")):
            text = path.read_text()
            if frame := re.search(r"app_grid\(.*, (\d), [^,]*\);", text):
                name, side = re.search(
                    r'"(overlap-\w+)".*?\.size = {(\d+), \2}', text, re.S
                ).groups()
                found[name] = (int(side), 2 * int(frame[1]))
        self.assertEqual(found, APPS)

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
        self.assertNotIn(os.environ["SOURCE"], script.read_text())
        installed = set(moved.rglob("*"))
        source = Path(os.environ["SOURCE"], "apps/scale")
        self.assertEqual(*(sorted(p.name for p in top.rglob("*.py")) for top in (moved, source)))
        del self.env["PYTHONDONTWRITEBYTECODE"]
        self.script = self.folder / "link"
        self.script.symlink_to(script)
        self.scale("run --strong --ranks 1 --repeats 0", APP.name, *PROBLEM)
        self.assertEqual(self.cells("status"), ["ok"])
        # The tests start it with -S, which leaves it only the standard library.
        self.assertIn("matplotlib", self.scale(["report", self.out], status=2))
        self.assertEqual(set(moved.rglob("*")), installed)


app_support.main(fuse=1)
