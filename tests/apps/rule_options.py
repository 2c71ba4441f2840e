"""The command lines, reports and files of the apps that are rules, where they have their own."""

import json
import os

import numpy as np
from app_support import SMALL_FILES, AppTest, assert_has, launch
from lbm_model import at_rest
from programs import assert_same_bits

SMALL = ("--size", "14x12", "--steps", 3)
ENDLESS = ("--size", 64, "--steps", "1e15")


class EachApp:
    def test_the_report_has_the_keys_of_overlap_jacobi_and_its_own(self):
        report = self.report(2, *SMALL, "--fuse", 2, "--layout", "1x2", "--schedule", "serial")
        common = json.loads(launch(1, *SMALL, "--json").stdout)
        assert set(report) == {*common, *self.own_keys}
        used = {"size": [14, 12], "steps": 3, "layout": [1, 2], "fuse": 2, "schedule": "serial"}
        assert_has(report, **used)
        done = launch(1, *SMALL, "--progress", "bar", app=self.app)
        self.assert_text_agrees(done.stdout, report, self.own_keys)
        assert "step 3 of 3" in done.stderr

    def test_defaults_are_those_in_the_help(self):
        text = launch(2, "--help", app=self.app).stdout
        assert text.count(f"Usage: mpiexec -n RANKS {self.app}") == 1
        assert "({}x{})".format(*self.report(1, "--steps", 0)["size"]) in text
        assert "({})".format(self.report(1, "--size", 8)["steps"]) in text

    def test_the_options_of_other_apps_are_refused(self):
        self.assert_refused("unknown option", "--rhs", "f.npy")
        self.assert_refused("unknown option", "-nx", 8)
        self.assert_refused("--problem", "--problem", "laplace")


class Poisson(AppTest):
    def test_the_right_hand_side_must_be_there_and_fit(self):
        assert "--rhs FILE" in launch(1, "--help").stdout
        f, poisson = self.save(np.ones((4, 5)), "f.npy"), ("--problem", "poisson")
        for cause, *words in (
            ("needs its right-hand side", *poisson),
            ("laplace has no right-hand side", "--rhs", f),
            ("No such file", *poisson, "--rhs", self.folder / "missing.npy"),
            ("5x4", *poisson, "--rhs", f, "--size", 7),
            ("f.npy' has 5x4", *poisson, "--rhs", f, "--input", self.save(np.ones((5, 4)))),
            ("1 dimension", *poisson, "--rhs", self.save(np.ones(9), "row.npy")),
            ("3 rows", *poisson, "--rhs", self.save(np.ones((2, 9)), "thin.npy")),
        ):
            self.assert_refused(cause, *words)


class Heat(EachApp, AppTest):
    app, own_keys = "overlap-heat", ("mean",)


class Life(EachApp, AppTest):
    app, own_keys = "overlap-life", ("population",)

    def test_cells_are_bytes_of_0_or_1(self):
        assert self.report(1, *SMALL, "--type", "u8")["type"] == "u8"
        self.assert_refused("--type takes u8", "--type", "f32")
        self.assert_refused("at least 3x3", "--size", "2x9")
        for value in (2, 255, 256, -1, 0.5, np.nan):
            cells = np.zeros((6, 6), type(value))
            cells[5, 5] = value
            self.assert_refused(f"the value {value}", "--input", self.save(cells))


class Lbm(EachApp, AppTest):
    app, own_keys = "overlap-lbm", ("mean_speed",)

    def test_a_seed_gives_the_same_start_on_any_layout(self):
        words = ("--size", "30x20", "--steps", 0, "--random", 7, "--density", 2)
        _, f = self.result(1, *words)
        assert_same_bits(self.result(4, *words, "--layout", "2x2")[1], f)
        assert np.unique(f).size == f.size
        assert np.abs(f / at_rest(30, 20, 2) - 1).max() <= 0.05

    def test_unfit_requests_are_explained(self):
        self.assert_refused("at least 3x3", "--size", "2x9")
        self.assert_refused("below 2", "--omega", 2)
        self.assert_refused("would drive no cell", "--forcing", -1, ranks=1)
        wild = ("--size", 30, "--omega", 1.999, "--forcing", 0.5, "--steps", 5000)
        self.assert_refused("lower --omega or --forcing", *wild, status=1, ranks=1)
        for shape in ((4, 9), (9, 4, 5), (2, 4, 5, 9)):
            self.assert_refused("(NY, NX, 9)", "--input", self.save(np.ones(shape)))
        start = ("--input", self.save(at_rest(5, 4), "f.npy"))
        self.assert_refused("5x4", *start, "--size", 7)
        self.assert_refused("has 4x4", *start, "--obstacles", self.save(np.eye(4)))
        self.assert_refused("no fluid", "--obstacles", self.save(np.ones((4, 4))))
        self.assert_refused("2 rows", "--obstacles", self.save(np.zeros((1, 4))))


class Fdtd(EachApp, AppTest):
    app, own_keys = "overlap-fdtd", ("dt",)

    def test_a_permittivity_sets_the_size_and_the_step_and_must_be_physical(self):
        epsilon = np.full((12, 14), 2.25)
        epsilon[0, 0] = np.inf
        words = ("--permittivity", self.save(epsilon), "--steps", 1)
        assert_has(self.report(2, *words), size=[14, 12], dt=3.5e-12)
        self.assert_refused("unstable", *words, "--dt", 3.6e-12)
        self.assert_refused("in a conductor", *words, "--source", "0,0")
        self.assert_refused("is 13.3 cells", *words, "--frequency", 1.5e10)
        for epsilon[-1, -1] in (0, -1, np.nan):
            self.assert_refused("must be above 0", "--permittivity", self.save(epsilon))

    def test_layers_need_a_width_and_sides(self):
        self.assert_refused("--absorb CELLS", "--absorb-axes", "x", ranks=1)
        self.assert_refused("from 0 to 10000", "--absorb", -1, ranks=1)
        simulated = {"OVERLAP_SIMULATE": "4"}
        assert self.report(1, *SMALL, env=simulated)["simulated"]["ranks"] == 4
        self.assert_refused("OVERLAP_SIMULATE", *SMALL, "--absorb", 2, env=simulated, ranks=1)


class Wave(EachApp, AppTest):
    app, own_keys = "overlap-wave", ("order", "dt")

    def test_the_help_has_its_own_options_and_not_those_that_it_refuses(self):
        text = launch(1, "--help", app=self.app).stdout
        assert "--order 2|4|8" in text
        for option in ("--tol", "--check-every"):
            assert option not in text
            self.assert_refused(f"{option} does not apply here", option, 1)

    def test_bad_options_are_named(self):
        for words in (
            ("--order", 6),
            ("--dt", 0),
            ("--spacing", -1),
            ("--speed", "inf"),
            ("--frequency", "high"),
            ("--record-every", 0),
            ("--traces", "--order"),
            *(("--source", text) for text in ("1", "1,", "1,2,3", "1,-2", "1x2", "0x1,2", "nan,1")),
            ("--speed", 1, "--velocity", self.save(np.ones((4, 4)))),
            ("--input-previous", self.folder / "in.npy"),
        ):
            self.assert_refused(words[0], *words, ranks=1)
        for words in (("--amplitude", 1e300), ("--speed", 1e30)):
            self.assert_refused("beyond the range of f32", *SMALL, "--type", "f32", *words)

    def test_a_velocity_model_sets_the_size_and_the_step_and_must_be_physical(self):
        c = np.full((12, 14), 1500.0)
        c[0, 0], c[-1, -1] = 0, 4000
        words = ("--velocity", self.save(c), "--steps", 1)
        report = self.report(2, *words)
        assert (report["size"], report["dt"]) == ([14, 12], 0.00026)
        self.assert_refused("speeds up to 4000", *words, "--dt", 5.2e-4)
        self.assert_refused("in.npy' has 14x12", *words, "--input", self.save(c.T, "u.npy"))
        for c[-1, -1] in (-1, np.nan, np.inf):
            self.assert_refused("must be finite", "--velocity", self.save(c))
        self.assert_refused("not all 0", "--velocity", self.save(np.zeros((4, 4))))

    def test_receivers_and_traces_need_each_other_and_points_lie_on_the_grid(self):
        traces = ("--traces", self.folder / "traces.npy")
        for cause, *words in (
            ("--traces needs", *traces),
            ("needs a file", "--receiver", "1,1"),
            ("needs a file", "--record-every", 2),
            ("source at 20.3,0 is off the grid, which ends at 19.5,16.5", "--source", "20.3,0"),
            ("receiver at 0,1e+300 is off", *traces, "--receiver", "1,1", "--receiver", "0,1e300"),
        ):
            self.assert_refused(cause, *SMALL, *words)
        endless = (*SMALL[:2], *traces, "--receiver", "1,1", "--steps", "9e18")
        self.assert_refused("bytes of host memory", *endless)

    def test_a_list_of_receivers_is_text_and_follows_those_of_the_command_line(self):
        path, traces = self.folder / "list", self.folder / "traces.npy"
        words = (*SMALL, "--random", 1, "--traces", traces, "--receivers", path)
        path.write_bytes(b"# x, y\n\n 3 , 6 # well\r\n20.2\t1.5e1\n0,.0")
        _, u = self.result(2, *words, "--receiver", "9,0")
        assert_same_bits(np.load(traces)[-1], u[[0, 4, 10, 0], [6, 2, 13, 0]])
        for cause, content in (
            ("line 2 of", b"1,2\n3\n"),
            ("line 1 of", b"x,2\n1,2\n"),
            ("no text", traces.read_bytes()),
            ("no position", b"# none\n"),
        ):
            path.write_bytes(content)
            self.assert_refused(cause, *words)
        path.unlink()
        self.assert_refused("No such file", *words)
        os.mkfifo(path)
        self.assert_refused("not a regular file", *words)

    def test_unfit_outputs_are_refused_before_the_run(self):
        words = (*ENDLESS, "--receiver", "0,0", "--record-every", "1e14")
        fit, old, link = self.folder / "new.npy", self.save(np.ones(3)), self.folder / "link.npy"
        link.symlink_to(old)
        (folder := self.folder / "folder.npy").mkdir()
        missing, same = self.folder / "missing" / "a.npy", f"{self.folder}/./new.npy"
        for cause, *outputs in (
            ("No such file", "--traces", missing),
            ("not a regular file", "--traces", folder),
            ("No such file", "--traces", fit, "--output", missing),
            ("would both write", "--traces", fit, "--output", same),
            ("would both write", "--traces", link, "--output", old),
        ):
            self.assert_refused(cause, *words, *outputs)
        many = (*words[:-2], "--record-every", "1e8", "--traces", old)
        self.assert_refused("cannot write", *many, status=1, wrapper=SMALL_FILES)
        assert_same_bits(np.load(old), np.ones(3))

    def test_an_output_that_fails_after_the_run_does_not_cost_the_traces(self):
        gone, traces = self.folder / "gone", self.folder / "traces.npy"
        gone.mkdir()
        env = self.compiler(f'rm -rf "{gone}"')  # it runs after the outputs have been checked
        words = ("--output", gone / "u.npy", "--traces", traces, "--receiver", "0,0")
        done = launch(2, *SMALL, *words, app=self.app, env=env, status=1)
        assert "u.npy': No such file" in done.stderr
        assert np.load(traces).shape == (3, 1)
