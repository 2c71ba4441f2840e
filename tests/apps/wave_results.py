"""overlap-wave's values against NumPy's and the analytic trace, on the back end under test."""

import math

import numpy as np
from app_support import SPLITS, TYPES
from programs import ON_GPU, QUICK, QUICK_CC, assert_same_bits, need
from rule_models import analytic_trace, propagate, record, ricker
from shot_support import PLAIN, ShotTest


class WaveTest(ShotTest):
    app = "overlap-wave"


class Results(WaveTest):
    def test_random_data_match_numpy_and_keep_their_bits_on_any_layout_and_depth(self):
        x, y = np.transpose([(0, 0), (149, 63), (74, 31), (75, 32), (75, 32), (3, 60), (140, 1)])
        for index, (ranks, *split) in enumerate(SPLITS):
            order, kind = (2, 4, 8)[index % 3], ("f64", "f32")[index % 2]
            u, before = self.rng.normal(size=(2, 64, 150)).astype(TYPES[kind])
            c = self.rng.uniform(900, 1800, u.shape) if index % 4 in (1, 2) else 1700
            words = (
                *("--order", order, "--spacing", 2, "--dt", 5e-4, "--steps", 43),
                *("--source", "150,62", "--frequency", 110, "--amplitude", 3, "--allow-dispersion"),
                *("--input", self.save(u), "--input-previous", self.save(before, "before.npy")),
                *(("--velocity", self.save(c, "c.npy")) if np.ndim(c) else ("--speed", c)),
                *self.receivers(np.transpose([x, y]), 2),
            )
            physics = {"order": order, "c": c, "h": 2, "dt": 5e-4, "sources": [(75, 31)]}
            history = propagate(u, before, 3 * ricker(5e-4 * np.arange(43), 110), **physics)
            with self.subTest(order=order, kind=kind, split=split):
                for got, plain, wanted in zip(
                    self.everything(ranks, *words, *split),
                    self.everything(1, *words, *PLAIN, env=QUICK_CC),
                    (history[-1], history[:, y, x]),
                    strict=True,
                ):
                    self.assert_close(got, wanted, kind)
                    assert_same_bits(got, plain)

    def test_the_source_is_central_and_follows_the_wavelet_to_its_end(self):
        words = ("--size", "9x6", "--steps", 250, "--receiver", "6,4.5")
        physics = {"order": 2, "c": 2000, "h": 1.5, "dt": 5.2e-4, "sources": [(4, 3)]}
        history = propagate(np.zeros((6, 9)), 0, ricker(5.2e-4 * np.arange(250)), **physics)
        for kind in TYPES:
            last, traces = self.everything(1, *words, "--type", kind)
            self.assert_close(traces, history[:, 3, 4:5], kind)
            assert traces[-1, 0] == last[3, 4]
        self.assert_close(self.everything(1, *words, "--amplitude", -2)[0], -2 * history[-1])
        assert not self.everything(1, *words, "--amplitude", 0)[1].any()

    def test_without_a_source_the_bits_are_those_of_1_0(self):
        for order, kind, checksum in (
            (2, "f64", "44bbb31a5ba4469d"),
            (8, "f32", "9c895d3d4207ec35"),
        ):
            words = ("--order", order, "--type", kind, "--size", "150x64", "--steps", 99)
            assert self.report(1, *words, "--random", 1, "--amplitude", 0)["checksum"] == checksum

    def test_points_between_cells_under_a_free_surface_with_a_wavelet_for_each_source(self):
        u, c = self.rng.normal(size=(21, 30)), self.rng.uniform(900, 1800, (21, 30))
        sources = [(14.25, 10.5), (14.5, 10), (3, 0.75), (29, 20)]
        receivers = [(14.75, 10.125), (0, 0), (7.5, 0.5), (28.5, 20)]
        samples = self.rng.normal(size=(17, 4))
        words = ("--order", 4, "--spacing", 2, "--dt", 5e-4, "--steps", 25, "--free-surface")
        words += ("--input", self.save(u), "--velocity", self.save(c, "c.npy"))
        words += ("--wavelet", self.save(samples, "w.npy"), *self.points(sources, receivers, 2))
        physics = {"order": 4, "c": c, "h": 2, "dt": 5e-4, "sources": sources}
        history = propagate(u, u, np.pad(samples, ((0, 8), (0, 0))), **physics, free_surface=True)
        last, traces = self.everything(4, *words, "--layout", "2x2", "--fuse", 2, env=QUICK_CC)
        self.assert_close(last, history[-1])
        self.assert_close(traces, record(history, receivers))
        assert not last[0].any()

    def test_more_samples_than_the_device_keeps_come_in_portions(self):
        words = ("--size", 24, "--steps", 1200, "--dt", 5e-4, "--receiver", "3,6")
        words += ("--wavelet", self.save(self.rng.normal(size=1150)))
        one = self.everything(1, *words, "--source", "10,20", "--amplitude", 1000)
        many = self.everything(0, *words, *["--source=10,20"] * 1000)  # too many for mpiexec
        self.assert_close(many[1], one[1])

    def test_one_level_stands_for_both(self):
        u = self.rng.normal(size=(20, 30))
        last, traces = self.everything(
            2, "--steps", 0, "--receiver", "0,0", "--input", self.save(u)
        )
        assert_same_bits(last, u)
        assert traces.shape == (0, 1)
        seeded = ("--size", "30x20", "--random", 1)
        path = self.save(self.result(2, *seeded, "--steps", 0)[1])
        assert np.unique(np.load(path)).size == 600
        both = self.result(1, "--input", path, "--input-previous", path, "--steps", 2)[1]
        for start in (seeded, ("--input", path)):
            assert_same_bits(self.result(2, *start, "--steps", 2)[1], both)

    def test_more_records_than_the_device_keeps_come_in_portions(self):
        cells = self.rng.integers(0, 24, (9000, 2))
        words = ("--size", 24, "--random", 5, "--steps", 1501, "--receiver", "3,6")
        few = self.everything(1, *words, *self.receivers(cells[-3:], 1.5))
        many = self.everything(2, *words, *self.receivers(cells, 1.5), "--record-every", 3)
        assert many[1].shape == (500, 9001)
        assert_same_bits(many[1][:, [0, -3, -2, -1]].copy(), few[1][2::3].copy())
        assert_same_bits(many[0], few[0])

    def test_steps_up_to_the_limit_are_stable_and_longer_ones_refused(self):
        for order, default, courant in (
            (2, 5.2e-4, 0.7071),
            (4, 4.5e-4, 0.6123),
            (8, 4.1e-4, 0.5546),
        ):
            words, limit = ("--order", order, "--size", 40, "--random", 1), courant * 1.5 / 2000
            report = self.report(1, *words, "--steps", 0)
            assert (report["order"], report["dt"]) == (order, default)
            assert np.abs(self.result(1, *words, "--dt", limit)[1]).max() < 100
            self.assert_refused("unstable", *words, "--dt", limit * 1.001, ranks=1)


class Layers(WaveTest):
    def test_echoes_are_small_at_any_angle_and_speed(self):
        self.assert_no_echo("--velocity", (2000, 4000), 1.5, "--frequency", 80)

    def test_also_at_order_8_under_a_free_surface(self):
        words = ("--order", 8, "--frequency", 200, "--free-surface")
        self.assert_no_echo("--velocity", (2000, 4000), 1.5, *words)

    def test_also_far_along_a_side(self):
        need(ON_GPU or not QUICK, "a full run")
        self.assert_no_echo_far_along_a_side(1.5)

    def test_also_from_an_input(self):
        self.assert_no_echo_from_a_bump(1.5)

    def test_also_for_the_shortest_waves_in_soil_over_rock(self):
        need(ON_GPU or not QUICK, "a full run")
        c = np.where(np.indices((50, 40))[0] < 25, 200.0, 4000.0)
        words = ("--order", 8, "--spacing", 1, "--frequency", 200 / 6.5, "--steps", 2500)
        traces = []
        for layers, pad in ((20, 0), (60, 40)):
            model = "--absorb", layers, "--velocity", self.save(np.pad(c, pad, "edge"))
            points = self.points([(10 + pad, 3 + pad)], [(pad, 5 + pad)], 1)
            traces.append(self.everything(1, *words, *model, *points, "--fuse", 2)[1])
        assert np.abs(traces[0] - traces[1]).max() < 7e-3 * np.abs(traces[1]).max()

    def test_a_wavelets_samples_get_the_same_layers_as_it_does(self):
        words = ("--size", 9, "--absorb", 4, "--steps", 200, "--receiver", "0,0", "--fuse", 1)
        samples = self.save(ricker(5.2e-4 * np.arange(200)))
        got = self.everything(1, *words, "--wavelet", samples, "--dt", 5.2e-4, env=QUICK_CC)[1]
        self.assert_close(got, self.everything(1, *words, env=QUICK_CC)[1])

    def test_the_same_bits_on_any_layout_and_depth(self):
        c = self.save(self.rng.uniform(1500, 2000, (40, 70)))
        self.assert_same_on_splits(1.5, "--velocity", c, "--free-surface", "--allow-dispersion")

    def test_a_wave_dies_out_in_f32_at_the_stable_limit(self):
        for order, courant in ((2, 0.7071), (8, 0.5546)):
            self.assert_dies_out("--order", order, "--dt", courant * 1.5 / 2000)


class Analytic(WaveTest):
    def compare(self, *words):
        """The trace 801 m along both axes, the analytic one, and their relative distance in L2."""
        path = self.folder / "traces.npy"
        report = self.report(2, "--traces", path, *words)
        trace = np.load(path)[:, 0]
        times = report["dt"] * np.arange(1, report["steps"] + 1)
        exact = analytic_trace(times, 801 * math.sqrt(2))
        return trace, exact, np.linalg.norm(trace - exact) / np.linalg.norm(exact)

    def test_the_published_trace(self):
        trace, exact, error = self.compare("--receiver", "2301,2301")
        assert (round(exact.max(), 5), exact.argmax() + 1) == (0.48907, 1161)
        assert trace.argmax() + 1 == 1161
        self.assertAlmostEqual(trace.max() / 0.48907, 1, delta=0.0073)
        assert round(error, 4) <= 0.0073

    def test_higher_orders_reach_it_at_twice_the_spacing_with_shorter_steps(self):
        """The grid is just large enough that no echo arrives. The source scales with h^2."""
        words = ("--size", 388, "--spacing", 3, "--source", "180,180", "--receiver", "981,981")
        words += ("--amplitude", 1 / 4, "--dt", 5.2e-4 / 4, "--steps", 5200)
        for order in (4, 8):
            with self.subTest(order=order):
                trace, _, error = self.compare(*words, "--order", order)
                self.assertAlmostEqual(trace.argmax() + 1, 4 * 1161, delta=2)
                self.assertAlmostEqual(trace.max() / 0.48907, 1, delta=0.0073)
                assert error < 0.008
