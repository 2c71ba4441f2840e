"""Ordinary commands that must neither lose a file nor give a wrong answer without a word."""

import os

import numpy as np
from app_support import AppTest, launch, need_checkpoints, use_one_depth
from programs import assert_same_bits, need

use_one_depth(1)

SMALL = ("--size", 12, "--steps", 4)


class Checkpoints(AppTest):
    app = "overlap-wave"

    def setUp(self):
        super().setUp()
        need_checkpoints()
        self.path = self.folder / "run.h5"
        self.keep, self.restart = ("--checkpoint", self.path), ("--restart", self.path)

    def test_no_option_replaces_one_that_the_run_does_not_continue(self):
        self.report(1, *SMALL, *self.keep)
        before = self.path.read_bytes()
        other, table, frame = (self.folder / n for n in ("other.h5", "t.npy", "u_000000004.npy"))
        for path in other, table, frame:
            path.write_bytes(before[:-1] if path == table else before)
        for words in (
            self.keep,
            ("--restart", other, *self.keep),
            (*self.restart, "--output", self.path),
            ("--output", table),
            ("--receiver", "1,1", "--traces", table),
            ("--output", self.folder / "u.npy", "--output-every", 4),
        ):
            self.assert_refused("--overwrite", *SMALL, *words, ranks=1)
        self.assert_refused("is a checkpoint", *SMALL, env={"OVERLAP_REPORT": str(self.path)})
        assert {path.read_bytes() for path in (self.path, other, frame)} == {before}
        self.report(2, "--size", 12, "--steps", 1, *self.keep, "--output", other, "--overwrite")
        assert self.report(1, *self.restart)["steps"] == 1
        self.assert_refused("no checkpoint", *SMALL, "--checkpoint", other, "--overwrite")

    def test_a_restart_notices_an_edited_input(self):
        start, speeds = self.save(np.ones((9, 9))), self.save(np.full((9, 9), 2e3), "c.npy")
        command = ("--input", start, "--velocity", speeds, *self.keep, "--steps")
        self.report(1, *command, 2)
        unchanged = self.report(2, *command, 4, *self.restart)
        self.save(np.full((9, 9), 5.0))
        self.assert_refused(f"--input '{start}' has other values", *command, 4, *self.restart)
        self.assert_same_run(
            self.report(1, *command, 4, *self.restart, "--accept-changes"), unchanged
        )
        start.unlink()
        self.save(np.full((9, 9), 1900.0), "c.npy")
        self.assert_refused(f"--velocity '{speeds}' has other", *command, 6, *self.restart)
        with_the_old = self.report(1, *self.restart, "--steps", 6)
        with_the_new = self.report(1, *command, 6, *self.restart, "--accept-changes")
        assert with_the_old["checksum"] != with_the_new["checksum"]


class Options(AppTest):
    def test_a_repeated_option_must_agree(self):
        for words in ("--steps", 1, "--steps=2"), ("-niter", 1, "--steps", 2), ("-nx", 9, *SMALL):
            self.assert_refused("contradict each other", *words, ranks=1)
        assert self.report(1, *SMALL, *SMALL)["steps"] == 4
        others = {
            "overlap-wave": ("--speed", 1, "--speed", 2),
            "overlap-info": ("--timeout", 5, "--timeout", 6),
            "overlap-bench": ("rules", "--repeats", 1, "--repeats", 2),
        }
        for app, words in others.items():
            done = launch(1, *words, app=app)
            assert done.returncode == 2, app
            assert "contradict each other" in done.stderr

    def test_missing_cells_get_a_value(self):
        holed = self.save(np.where(np.eye(6), np.nan, 1))
        _, got = self.result(2, "--input", holed, "--missing", -2, "--steps", 0)
        assert_same_bits(got, np.where(np.eye(6), -2.0, 1))
        self.assert_refused("--missing is for an array", *SMALL, "--missing", 0)

    def test_threads_that_openmp_binds_are_all_used(self):
        free = self.report(0, *SMALL, env={"OMP_NUM_THREADS": "2"})["threads"]
        need(free >= 2 and len(os.sched_getaffinity(0)) >= 2, "two cores")
        for name, value in ("OMP_PROC_BIND", "true"), ("OMP_PLACES", "threads"):
            bound = self.report(0, *SMALL, env={"OMP_NUM_THREADS": "2", name: value})
            assert bound["threads"] == 2


class Wave(AppTest):
    app = "overlap-wave"

    def test_a_wavelet_needs_enough_cells_and_a_source_that_moves(self):
        coarse = (*SMALL, "--spacing", 10, "--speed", 1500)
        self.assert_refused("4.29 cells, and order 2 needs 16", *coarse)
        self.report(1, *coarse, "--allow-dispersion")
        self.report(1, *coarse, "--amplitude", 0)
        speeds = np.full((9, 9), 2000.0)
        speeds[4, 4], speeds[8, 8] = 0, 300
        self.assert_refused("cell of speed 0", "--velocity", self.save(speeds))
        self.assert_refused("at 300 m/s", "--velocity", self.save(speeds), "--source", "0,0")
        rounded = ("--velocity", self.save(np.full((9, 9), 0.35)), "--type", "f32", "--steps", 1)
        self.report(1, *rounded, "--spacing", 1, "--frequency", 0.35 / 16)

    def test_a_source_on_the_free_surface_would_be_silent(self):
        self.assert_refused("on the free surface", *SMALL, "--free-surface", "--source", "3,0")

    def test_so_would_receivers_that_all_lie_on_it(self):
        words = ("--free-surface", "--receiver", "3,0", "--traces", self.folder / "t.npy")
        self.assert_refused("all receivers lie on the free surface", *SMALL, *words)

    def test_layers_that_are_too_thin_to_be_stable(self):
        self.assert_refused("can blow up", *SMALL, "--absorb", 1, "--order", 4, ranks=1)

    def traces(self, *words):
        self.report(1, "--size", 20, "--steps", 30, "--traces", self.folder / "t.npy", *words)
        return np.load(self.folder / "t.npy")

    def listing(self, text):
        (self.folder / "r.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return "--receivers", self.folder / "r.csv"

    def test_receivers_as_spreadsheets_save_them(self):
        wanted = self.traces("--receiver", "10.5,12", "--receiver", "21,22.5")
        for text in (
            "\ufeffx,y\r\n10.5,12\r\n21,22.5\r\n",
            'Line 7 of the survey,\r"10.5", "12",\r,,\r"21","22.5"',
            "sep=;\nX (m);Y (m)\n10,5;12\n21;22,5\n",
            "name\ty\tx\nR1\t12\t10,5\nR2\t22,5\t21\n",
            '"10,5",12\n21,"22,5" # as typed\n',
            "# y x\n12 10.5\n22.5 21\n",
            "Receivers along x and y\n10.5,12\n21,22.5\n",
            "id x (m) y (m)\n1 10.5 12\n2 21 22.5\n",
            "x y\n 10.5   12\n21,\t22.5\n",
        ):
            with self.subTest(text):
                assert_same_bits(self.traces(*self.listing(text)), wanted)

    def test_receivers_that_are_unclear(self):
        for text, cause in {
            "1O,12\n21,22\n": "line 1 of",
            "1,10,12\n2,21,22\n": "a header that names x and y",
            "10,12\nx,y\n": "line 2 of",
            '"1,500",12\n': "ambiguous",
            "1.500;12\n": "ambiguous",
            "1,500;12.5\n": "ambiguous",
            "#DIV/0!,12\n1,2\n": "a spreadsheet's error",
            '"1,500.25",3\n': "receiver at 1500.25,3 is off",
            "1.500,25;2 000\n": "receiver at 1500.25,2000 is off",
            "x (km),y (km)\n1,2\n": "positions are in metres",
            "10,12\n".encode("utf-16"): "UTF-16",
        }.items():
            words = (*self.listing(text), "--traces", self.folder / "t.npy")
            self.assert_refused(cause, *SMALL, *words, ranks=1)

    def wavelet(self, content):
        if isinstance(content, np.ndarray):
            return "--dt", 5e-4, "--wavelet", self.save(content)
        return "--dt", 5e-4, "--wavelet", self.listing(content)[1]

    def test_wavelets_as_arrays_and_as_text(self):
        samples, near = np.array([-0.5, 2, 0.125]), ("--receiver", "15,12")
        wanted = self.traces(*near, *self.wavelet(samples))
        assert wanted.any()
        for content in (
            samples.astype("f4")[None],
            samples[:, None],
            "\ufeffamplitude\r\n-0.5\r\n2\r\n1.25E-01\r\n\r\n",
            '# from the sheet\n"-0,5"\n2\n"0,125"',
            "t (s);amplitude\n-0,0005;-0,5\n0;2\n0,0005;0,125\n",
            np.transpose([5e-4 * np.arange(3), samples]).astype("f4"),
        ):
            with self.subTest(content):
                assert_same_bits(self.traces(*near, *self.wavelet(content)), wanted)

    def test_a_column_of_times_drives_no_source(self):
        words = ("--source", "3,3", "--source", "9,9", "--receiver", "15,12")
        times, samples = 5e-4 * np.arange(5), self.rng.normal(size=(5, 2))
        for columns in (samples, samples[:, 0]):
            got = self.traces(*words, *self.wavelet(np.column_stack([times, columns])))
            assert_same_bits(got, self.traces(*words, *self.wavelet(columns)))

    def test_wavelets_that_are_unclear(self):
        for content, cause in (
            ("0,1.5\n0.004,2\n0.008,1\n", "0.004 s apart, but --dt is 0.0005"),
            ("0,5\n-0,25\n0,1\n", "write decimals with a point"),
            ("ms,s\n0,-0.5\n1,2\n2,0.125\n", "if it is not in seconds"),
            ("0 1\n1\n", "line 2 of"),
            ("10\n" + "0.5\n" * 10, "the count of its samples"),
            ("nan\n1\n", "line 1 of"),
            ("1\n#N/A\n2\n", "a spreadsheet's error"),
            ("amplitude\nn/a\n1\n", "line 2 of"),
            ('1\n""\n2\n', "an empty cell"),
            ("samples\n", "has no sample"),
            (np.ones((5, 2)), "needs the shape (STEPS,), after"),
            (np.array([1, np.inf]), "inf for step 2"),
        ):
            self.assert_refused(cause, *SMALL, *self.wavelet(content))
        self.assert_refused("give one", *SMALL, *self.wavelet("1"), "--frequency", 35, ranks=1)


class Lbm(AppTest):
    app = "overlap-lbm"

    def obstacles(self, text):
        (self.folder / "o.dat").write_bytes(text.encode())
        return "--obstacles", self.folder / "o.dat"

    def test_obstacles_as_people_save_them(self):
        solid = np.zeros((12, 12), np.uint8)
        solid[10, 3] = solid[2, 11] = 255
        wanted = self.report(1, "--steps", 4, "--obstacles", self.save(solid))
        for text in (
            "3 10 1\n11 2 1\n5 5 0\n3 10 1",
            "\ufeffid;y;x;solid\r\n1;10;3;1\r\n2;2;11;1\r\n;;\r\n",
            "# y x solid\n1.0e+01 3.0e+00 1.0e+00\n2 11 1\n",
        ):
            with self.subTest(text):
                self.assert_same_run(self.report(1, *SMALL, *self.obstacles(text)), wanted)

    def test_obstacles_that_are_unclear(self):
        for text, cause in {
            "1 1 1\n3 12 1\n": "cell 3,12, but the size is 12x12",
            "1 1 1\n3 1": "line 2 of",
            "1.5 1 1\n": "line 1 of",
            "1 1 2\n": "line 1 of",
            "0 0 1 0\n0 1 1 0\n": "save a whole mask as an array",
            "": "has no cell",
        }.items():
            self.assert_refused(cause, *SMALL, *self.obstacles(text))


class Life(AppTest):
    app = "overlap-life"

    def pattern(self, text):
        (self.folder / "p.RLE").write_bytes(text.encode())
        return "--input", self.folder / "p.RLE"

    def test_a_pattern_lies_in_the_middle_of_the_board(self):
        board = ("--size", "15x12", "--steps", 9)
        wanted = self.report(1, *board)
        for text in (
            "#N R-pentomino\nx = 3, y = 3, rule = B3/S23\nb2o$2ob$bo!\n",
            "\ufeffx=3,y=3,rule=23/3:T15,12\r\nb2o$2\r\no$bo!\r\nfound in 1969",
            "b2o$2o$bo!",
        ):
            self.assert_same_run(self.report(3, *board, *self.pattern(text)), wanted)
        _, got = self.result(2, "--size", "14x5", "--steps", 0, *self.pattern("12o3$11bo!"))
        assert got.sum(axis=1).tolist() == [12, 0, 0, 1, 0]
        assert got[3].argmax() == 12

    def test_a_pattern_that_would_run_wrongly_is_refused(self):
        for text, cause in {
            "x = 3, y = 1, rule = B36/S23\n3o!": "for the rule B36/S23",
            "x = 3, y = 1, rule = B3/S23:P12,12\n3o!": "for the board P12,12",
            "x = 2, y = 1\n3o!": "outside the x and y",
            "x = 3, y = 1\n3o": "truncated",
            "3A!": "other than counts",
            "13o!": "a larger --size",
            "9" * 30 + "o!": "longer than any board",
        }.items():
            self.assert_refused(cause, *SMALL, *self.pattern(text), ranks=1)
