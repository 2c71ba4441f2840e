"""overlap-wave's values against NumPy's and the analytic trace, on the back end under test."""

import math

import numpy as np
from app_support import SPLITS, TYPES, AppTest
from programs import QUICK_CC, assert_same_bits
from rule_models import analytic_trace, propagate

PLAIN = ("--device", "cpu", "--transport", "mpi", "--fuse", 1)
ROUNDING = {"f32": 1e-4, "f64": 1e-12}


class WaveTest(AppTest):
    app = "overlap-wave"

    def everything(self, ranks, *words, env=None):
        """The last pressure, and the traces."""
        traces = self.folder / "traces.npy"
        return self.result(ranks, "--traces", traces, *words, env=env)[1], np.load(traces)

    def receivers(self, cells, h):
        np.savetxt(self.folder / "receivers.txt", np.asarray(cells) * h)
        return "--receivers", self.folder / "receivers.txt"

    def assert_close(self, got, wanted, kind="f64"):
        assert got.shape == wanted.shape
        np.testing.assert_allclose(got, wanted, rtol=0, atol=ROUNDING[kind] * np.abs(wanted).max())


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
            physics = {"order": order, "c": c, "h": 2, "dt": 5e-4, "source": (75, 31)}
            history = propagate(u, before, 43, **physics, frequency=110, amplitude=3)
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
        words = ("--size", "9x6", "--steps", 250, "--receiver", "6.7,3.8")
        physics = {"order": 2, "c": 2000, "h": 1.5, "dt": 5.2e-4, "source": (4, 3)}
        history = propagate(np.zeros((6, 9)), 0, 250, **physics)
        for kind in TYPES:
            last, traces = self.everything(1, *words, "--type", kind)
            self.assert_close(traces, history[:, 3, 4:5], kind)
            assert traces[-1, 0] == last[3, 4]
        assert not self.everything(1, *words, "--amplitude", 0)[1].any()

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
