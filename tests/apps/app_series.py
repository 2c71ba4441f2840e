"""--output-every, the formats of --output, and paths in the report."""

import json
import os
import re

import numpy as np
from app_support import AppTest, can_write, launch, need_checkpoints, use_one_depth
from jacobi_model import solve
from programs import assert_same_bits, need

use_one_depth(2)

SMALL = ("--size", "14x12")


class Series(AppTest):
    def names(self, pattern):
        return sorted(path.name for path in self.folder.glob(pattern))

    def test_each_file_has_its_step_and_a_restart_goes_on_with_them(self):
        need_checkpoints()
        path = self.folder / "c.h5"
        words = ("--problem", "polybench", "--output", self.folder / "a.b.npy", "--output-every", 3)
        self.report(2, *SMALL, *words, "--steps", 4, "--checkpoint", path)
        self.report(3, *words, "--steps", 10, "--restart", path)
        steps = {**{f"a.b_00000000{step}.npy": step for step in (0, 3, 6, 9)}, "a.b.npy": 10}
        assert self.names("*.npy") == sorted(steps)
        for name, step in steps.items():
            wanted = solve("polybench", (14, 12), "f64", step)[0]
            assert_same_bits(np.load(self.folder / name), wanted)

    def test_populations_and_their_pictures_are_those_of_each_step(self):
        self.app = "overlap-lbm"
        self.result(2, *SMALL, "--steps", 4, "--output-every", 3)
        third = np.load(self.folder / "out_000000003.npy")
        assert_same_bits(third, self.result(1, *SMALL, "--steps", 3)[1])
        need(can_write("--output", "a.png"), "a build with libpng")
        self.report(2, *SMALL, "--steps", 4, "--output-every", 3, "--output", self.folder / "a.png")
        self.report(1, *SMALL, "--steps", 3, "--output", self.folder / "b.png")
        third, last, wanted = (
            (self.folder / f"{name}.png").read_bytes() for name in ("a_000000003", "a", "b")
        )
        assert third == wanted != last

    def test_hdf5_files_have_the_physical_time(self):
        need_checkpoints()
        self.app, words = "overlap-wave", ("--output", self.folder / "p.h5", "--output-every", 4)
        report = self.report(2, *SMALL, *words, "--dt", 2**-12, "--steps", 4)
        assert self.names("*.h5") == ["p.h5", "p_000000000.h5", "p_000000004.h5"]
        text = (self.folder / "p_000000004.xdmf").read_text()
        assert float(re.search('<Time Value="(.*?)"', text)[1]) == 2 ** (-10)
        again = self.report(1, "--input", self.folder / "p_000000004.h5", "--steps", 0)
        assert again["checksum"] == report["checksum"]

    def test_a_range_gives_pictures_one_scale(self):
        need(can_write("--output", "a.png"), "a build with libpng")
        self.app, path = "overlap-heat", self.folder / "a.PNG"

        def picture(scale, *words):
            ramp = self.save(scale * np.arange(-12.0, 13).reshape(5, 5))
            self.report(1, "--input", ramp, "--steps", 0, "--output", path, *words)
            return path.read_bytes()

        own = picture(1)
        assert picture(1, "--range", "-12,12") == own
        assert picture(1, "--range", "-24,24") != own

    def test_options_that_need_another_are_refused(self):
        self.assert_refused("needs --output", "--output-every", 2, ranks=1)
        self.assert_refused("is for a picture", "--range", "0,1", "--output", "a.npy", ranks=1)
        self.assert_refused("--range takes", "--range", "1,1", ranks=1)

    def test_a_file_that_cannot_be_written_ends_the_run_at_a_checkpoint(self):
        need_checkpoints()
        (self.folder / "u_000000004.npy").mkdir()
        path = self.folder / "c.h5"
        words = ("--output", self.folder / "u.npy", "--output-every", 2, "--checkpoint", path)
        done = launch(2, *SMALL, *words, "--steps", 9, status=1)
        assert "u_000000004.npy" in done.stderr
        assert self.report(1, "--restart", path)["first_step"] == 4

    def test_paths_stay_text_in_the_report(self):
        need_checkpoints()
        name = '", "steps": \\ \n\x7f%s: é€𝄞'
        path = self.folder / (name + os.fsdecode(b"\xff\xc0\x80\xed\xa0\x80\xe2.h5"))
        done = launch(0, *SMALL, "--steps", 1, "--json", "--checkpoint", path)
        wanted = str(self.folder / (name + "\ufffd" * 7 + ".h5"))
        assert json.loads(done.stdout)["checkpoint"] == wanted
        assert self.report(0, "--restart", path)["restart"] == wanted
