"""overlap-fdtd's values against NumPy's and known answers, on the back end under test."""

import math

import numpy as np
from app_support import SPLITS, TYPES
from programs import assert_same_bits
from rule_models import analytic_trace, record, ricker, yee
from shot_support import PLAIN, ShotTest

UNITS = ("--speed", 1, "--spacing", 1)


class FdtdTest(ShotTest):
    app = "overlap-fdtd"


class Results(FdtdTest):
    def test_random_data_match_numpy_and_keep_their_bits_on_any_layout_and_depth(self):
        sources, receivers = [(37.5, 15.25), (0, 31)], [(0, 0), (74, 31), (37.25, 15.5), (3.5, 9)]
        samples = 3 * ricker(0.1 * (np.arange(43) + 0.5), 0.5)
        for kind, (ranks, *split) in zip(TYPES, SPLITS[2:4], strict=True):
            ez = self.rng.normal(size=(32, 75)).astype(TYPES[kind])
            epsilon = self.rng.uniform(0.5, 4, ez.shape)
            epsilon[9, 4] = epsilon[15, 38] = np.inf
            words = (
                *("--speed", 8, "--spacing", 2, "--dt", 0.1, "--steps", 43, "--amplitude", 3),
                *("--frequency", 0.5, "--allow-dispersion", *self.points(sources, receivers, 2)),
                *("--input", self.save(ez), "--permittivity", self.save(epsilon, "e.npy")),
            )
            history = yee(ez, samples, epsilon=epsilon, c=8, h=2, dt=0.1, sources=sources)
            with self.subTest(kind=kind, split=split):
                for got, plain, wanted in zip(
                    self.everything(ranks, *words, *split),
                    self.everything(1, *words, *PLAIN),
                    (history[-1], record(history, receivers)),
                    strict=True,
                ):
                    self.assert_close(got, wanted, kind)
                    assert_same_bits(got, plain)

    def test_a_cavity_rings_at_its_frequency(self):
        i, j = np.indices((20, 30)) + 0.5
        mode = self.save(np.sin(math.pi * i / 20) * np.sin(math.pi * j / 30))
        words = ("--input", mode, "--amplitude", 0, "--receiver", "11,7", "--steps", 500)
        trace = self.everything(2, *UNITS, "--dt", 0.5, *words)[1][:, 0]
        cosine = (trace[2:] + trace[:-2]) @ trace[1:-1] / (2 * trace[1:-1] @ trace[1:-1])
        self.assertAlmostEqual(math.acos(cosine) / 0.5, 0.188695342739, places=11)

    def test_a_current_radiates_as_in_open_space(self):
        """Ez is -1/(2 pi c) of the time derivative of the integral in the acoustic trace."""
        words = ("--size", 61, "--speed", 2000, "--spacing", 1.5, "--frequency", 35, "--absorb", 10)
        words += ("--dt", 5e-4, "--steps", 250, "--source", "0,0", "--receiver", "90,90")
        trace = self.everything(1, *words)[1][:, 0]
        pressure = analytic_trace(5e-4 * (np.arange(251) + 0.5), 90 * math.sqrt(2), h=1)
        exact = -np.diff(pressure) / 5e-4 / (4 * math.pi * 2000)
        assert np.linalg.norm(trace - exact) < 0.01 * np.linalg.norm(exact)


class Layers(FdtdTest):
    def test_echoes_are_small_at_any_angle_and_permittivity(self):
        self.assert_no_echo("--permittivity", (4, 1), 1, *UNITS, "--frequency", 0.03)

    def test_also_far_along_a_side(self):
        self.assert_no_echo_far_along_a_side(1, *UNITS, "--frequency", 1 / 38)

    def test_also_from_an_input(self):
        self.assert_no_echo_from_a_bump(1, *UNITS)

    def test_the_same_bits_on_any_layout_and_depth(self):
        epsilon = self.save(self.rng.uniform(1, 3, (40, 70)))
        self.assert_same_on_splits(1e-3, "--permittivity", epsilon)

    def test_a_wave_dies_out_in_f32_at_the_stable_limit(self):
        self.assert_dies_out(*UNITS, "--dt", 0.7071)

    def test_a_waveguide_absorbs_only_at_its_ends(self):
        words = (*UNITS, "--frequency", 0.05, "--steps", 200)
        for axis, short, long in (("x", "21x31", "421x31"), ("y", "31x21", "31x421")):
            got = self.result(1, *words, "--size", short, "--absorb", 20, "--absorb-axes", axis)[1]
            whole = self.result(1, *words, "--size", long)[1]
            middle = whole[:, 200:221] if axis == "x" else whole[200:221]
            assert np.abs(got - middle).max() < 1e-3 * np.abs(middle).max()
