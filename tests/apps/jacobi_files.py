"""The files that overlap-jacobi reads and writes: arrays, and its cache of compiled rules."""

import os
import signal
import subprocess
import time

import numpy as np
from app_support import APP, SMALL_FILES, AppTest, launch
from jacobi_model import solve
from programs import assert_same_bits
from runner import launcher

SMALL = ("--size", "40x30", "--steps", 9)


class Arrays(AppTest):
    def test_an_input_of_f32_sets_the_type_and_any_other_gives_f64(self):
        values = self.rng.random((9, 14)) * 100
        for kind, real in ((">f4", "f4"), ("f2", "f8"), ("u1", "f8"), ("i4", "f8")):
            array = values.astype(kind)
            words = ("--input", self.save(array, "a: ü.npy"), "--steps", 0, "--layout", "2x1")
            assert_same_bits(self.result(2, *words)[1], array.astype(real))

    def test_arrays_of_many_pieces_keep_their_order(self):
        for shape, order in (((3, 1100003), "C"), ((1201, 1103), "C"), ((1201, 1103), "F")):
            values = np.asarray(self.rng.random(shape), order=order)
            words = ("--input", self.save(values), "--steps", 0, "--layout", "2x1", "--type", "f32")
            assert_same_bits(self.result(2, *words)[1], values.astype("f4", order="C"))

    def test_unfit_inputs_are_explained(self):
        values = self.rng.random((9, 14))
        for cause, array in (
            ("complex", values.astype(complex)),
            ("1 dimension", values[0]),
            ("3 dimensions", np.ones((3, 4, 5))),
            ("empty", values[:0]),
            ("3 columns", values[:, :2]),
        ):
            self.assert_refused(cause, "--input", self.save(array))
        self.assert_refused("14x9", "--input", self.save(values), "--size", "9x14")
        self.assert_refused("No such file", "--input", self.folder / "missing.npy")
        os.mkfifo(self.folder / "pipe")
        self.assert_refused("is a folder", "--input", self.folder)
        self.assert_refused("is a pipe", "--input", self.folder / "pipe")

    def test_an_unfit_output_is_refused_before_the_run(self):
        endless = ("--size", 64, "--steps", "1e15", "--output")
        self.assert_refused("No such file", *endless, self.folder / "missing" / "a.npy")
        (self.folder / "folder.npy").mkdir()
        self.assert_refused("not a regular file", *endless, self.folder / "folder.npy")
        self.assert_refused(".png", *endless, self.folder / "a.txt")
        self.assert_refused("too long", *endless, self.folder / ("a" * 300 + ".npy"))
        (self.folder / "link.npy").symlink_to("nowhere")
        self.assert_refused("broken link", *endless, self.folder / "link.npy")

    def test_a_request_to_stop_leaves_no_draft(self):
        path = self.folder / "out.npy"
        words = ["--size", "18x400000", "--layout", "2x1", "--steps", "0", "--output", path]
        command = [*launcher(2), APP, *words]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as job:
            while job.poll() is None and not (drafts := os.listdir(self.folder)):
                time.sleep(0.001)
            if drafts[0].startswith(".overlap-"):  # which goes on with rank 0's process number
                os.kill(int(drafts[0].split("-")[1]), signal.SIGTERM)
        assert set(self.folder.iterdir()) <= {path}
        if path.exists():
            assert np.load(path).shape == (400000, 18)

    def test_an_output_with_no_room_fails_before_the_run_and_leaves_the_old_file(self):
        path = self.save(np.ones(3))
        words = ("--size", 3000, "--steps", "1e15", "--output", path)
        self.assert_refused("cannot write", *words, status=1, wrapper=SMALL_FILES)
        assert_same_bits(np.load(path), np.ones(3))

    def test_the_output_may_replace_the_input_through_a_link(self):
        values = self.rng.random((30, 40))
        path, link = self.save(values), self.folder / "link.npy"
        path.chmod(0o640)
        link.symlink_to(path.name)
        self.report(3, "--input", path, "--output", link, "--steps", 4)
        assert_same_bits(np.load(path), solve("laplace", (40, 30), "f64", 4, values)[0])
        assert (link.is_symlink(), path.stat().st_mode & 511) == (True, 416)
        assert set(self.folder.iterdir()) == {path, link}


KERNELS = 2  # of a rule on the CPU, each compiled and cached by itself


class Cache(AppTest):
    def setUp(self):
        super().setUp()
        self.cache, self.log = self.folder / "new" / "cache", self.folder / "log"
        self.cc = self.script("my cc", f'echo >>"{self.log}"\nexec cc "$@" -Og')
        self.env = {"OVERLAP_CACHE_DIR": str(self.cache), "OVERLAP_CC": str(self.cc)}

    def compilations(self):
        self.log.write_text("")
        _, got = self.result(3, *SMALL, env=self.env)
        assert_same_bits(got, solve("laplace", (40, 30), "f64", 9)[0])
        return len(self.log.read_text())

    def test_one_rank_compiles_and_a_full_cache_needs_no_compiler(self):
        assert self.compilations() == KERNELS
        self.cc.unlink()
        assert self.compilations() == 0
        self.assert_refused("OVERLAP_CC", *SMALL, "--type", "f32", status=1, env=self.env)

    def test_a_damaged_entry_is_replaced(self):
        self.compilations()
        entry, _ = self.cache.iterdir()
        entry.write_bytes(entry.read_bytes()[:-900])
        assert [self.compilations(), self.compilations()] == [1, 0]

    def test_what_tuning_finds_is_cached_unless_the_record_is_damaged(self):
        words = (*SMALL, "--fuse", 2, "--interval", 2, "--problem", "polybench")

        def origin(*more, **env):
            report, got = self.result(4, *words, *more, env={**self.env, **env})
            assert_same_bits(got, solve("polybench", (40, 30), "f64", 9)[0])
            assert (report["trials"] > 0) == (report["origin"] == "tuned")
            assert (report["chosen_seconds"] is None) == (report["origin"] == "modelled")
            return report["origin"]

        assert origin() == "modelled"
        code = set(self.cache.iterdir())
        assert origin("--tune", 100) == "tuned"
        assert [origin(OVERLAP_TUNE="0.5"), origin()] == ["cached", "modelled"]
        assert "cached" in launch(4, *words, "--tune", 1, env=self.env).stdout
        (record,) = set(self.cache.iterdir()) - code
        record.write_bytes(b"\xff" + record.read_bytes()[1:])
        assert origin("--tune", 100) == "tuned"

    def test_a_cache_that_others_can_write_or_that_cannot_exist_is_not_used(self):
        self.compilations()
        self.cache.chmod(0o777)
        assert self.compilations() == KERNELS
        self.env["OVERLAP_CACHE_DIR"] = str(self.log / "under a file")
        assert [self.compilations(), self.compilations()] == [KERNELS, KERNELS]
