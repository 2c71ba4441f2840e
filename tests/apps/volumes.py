"""The apps on three axes, against known answers and NumPy, on the back end under test."""

import math

import numpy as np
import pytest
import volume_models
from app_support import AppTest, assert_has, can_write, need_checkpoints
from programs import ON_GPU, QUICK, QUICK_CC, assert_same_bits, need
from rule_models import ricker
from shot_support import PLAIN, ShotTest
from volume_models import hat

UNITS = ("--speed", 1, "--spacing", 1)
SPLITS = (
    (2, "--layout", "1x1x2", "--fuse", 1),
    (4, "--layout", "2x2x1", "--fuse", 2, "--schedule", "exchange-first"),
    (1, "--loopback"),
    (8, "--layout", "2x2x2", "--schedule", "edges-first"),
)[: 1 if QUICK and not ON_GPU else None]


def need_full_run():
    need(ON_GPU or not QUICK, "a full run")


def assert_same_on_splits_and_restarts(test, *words):
    """Each split takes half of the steps, and leaves the rest to one rank."""
    need_checkpoints()
    wanted = test.report(1, *words, *PLAIN, "--steps", 21, env=QUICK_CC)
    saved = test.folder / "c.h5"
    for ranks, *split in SPLITS:
        with test.subTest(split=split):
            keep = "--checkpoint", saved, "--overwrite", "--steps", 11
            test.report(ranks, *words, *split, *keep, env=QUICK_CC)
            got = test.report(1, "--restart", saved, "--steps", 21, "--fuse", 1, env=QUICK_CC)
            test.assert_same_run(got, wanted)


class Heat(AppTest):
    app = "overlap-heat"
    START = ("--size", "9x7x6", "--steps", 0, "--fuse", 1)

    def test_each_step_scales_a_product_of_sines(self):
        shape, modes = (12, 17, 40), (1, 2, 3)
        angles = math.pi * np.divide(modes, np.subtract(shape, 1))
        u = np.sin(np.moveaxis(np.indices(shape), 0, -1) * angles).prod(-1)
        ranks, *split = SPLITS[0]
        report, got = self.result(ranks, "--input", self.save(u), "--steps", 25, *split)
        assert_has(report, size=[40, 17, 12], layout=[1, 1, 2])
        np.testing.assert_allclose(got, u * np.cos(angles).mean() ** 25, atol=1e-14)
        assert report["mean"] == pytest.approx(got[1:-1, 1:-1, 1:-1].mean(), abs=1e-15)

    def test_the_same_bits_on_any_layout_and_after_a_restart(self):
        assert_same_on_splits_and_restarts(self, "--size", "37x20x18", "--random", 1)
        self.assert_refused("contradicts", "--restart", self.folder / "c.h5", "--size", "37x20")

    def test_it_starts_from_a_cold_ball(self):
        need_full_run()
        u = self.result(1, "--size", "32x38x26", "--steps", 0)[1]
        z, y, x = np.indices(u.shape)
        wanted = np.where((x - 14) ** 2 + (y - 17) ** 2 + (z - 11) ** 2 < 16, 5.0, 65.0)
        wanted[..., 0], wanted[..., -1], wanted[:, 0], wanted[:, -1] = 20, 70, 85, 5
        assert_same_bits(u, wanted)

    def test_a_picture_shows_the_chosen_plane(self):
        need(can_write("--output", "u.png"), "a build with libpng")
        image = pytest.importorskip("PIL.Image")
        u, path = self.rng.integers(253, size=(6, 7, 9)), self.folder / "u.png"
        words = (*self.START, "--input", self.save(u), "--output", path, "--range", "0,252")
        planes = {("--slice", "x=8"): u[..., 8], (): u[3], ("--slice=y",): u[:, 3]}
        for choice, plane in list(planes.items())[: 1 if QUICK else None]:
            self.report(2, *words, "--layout", "1x1x2", *choice)
            with image.open(path) as picture:
                np.testing.assert_array_equal(picture, plane)

    def test_vtk_opens_the_output_as_a_volume(self):
        need_full_run()
        need_checkpoints()
        reader = pytest.importorskip("vtkmodules.vtkIOXdmf2").vtkXdmfReader()
        to_numpy = pytest.importorskip("vtkmodules.util.numpy_support").vtk_to_numpy
        u = self.rng.random((6, 7, 9))
        self.report(2, *self.START, "--input", self.save(u), "--output", self.folder / "u.h5")
        reader.SetFileName(str(self.folder / "u.xdmf"))
        reader.Update()
        volume = reader.GetOutputDataObject(0)
        assert volume.GetDimensions() == (9, 7, 6)
        assert_same_bits(to_numpy(volume.GetPointData().GetArray("u")), u.ravel())

    def test_options_must_fit_the_axes(self):
        picture, volume = ("--output", self.folder / "u.png"), self.save(np.zeros((4, 5, 6)))
        for cause, *words in (
            ("give PXxPYxPZ", "--size", "8x8x8", "--layout", "1x1"),
            ("give PXxPY", "--size", 8, "--layout", "1x1x1"),
            ("at least 3 planes", "--size", "8x8x2"),
            ("is for a volume", "--size", 8, "--slice", "z", *picture),
            ("is for a picture", "--size", "8x8x8", "--slice", "z"),
            ("outside the size 8x6x8", "--size", "8x6x8", "--slice", "y=6", *picture),
            ("has the size 6x5x4", "--size", "6x5", "--input", volume),
        ):
            self.assert_refused(cause, *words, ranks=1)
        self.app = "overlap-life"
        self.assert_refused("only two axes", "--size", "8x8x8", ranks=1)


class VolumeShotTest(ShotTest):
    def assert_matches(self, history, receivers, *words):
        ranks, *split = SPLITS[0]
        history = np.array(list(history))
        words += (*self.receivers(receivers, 1), "--steps", len(history), *split)
        last, traces = self.everything(ranks, *words, env=QUICK_CC)
        self.assert_close(last, history[-1])
        weights = [hat(point, last.shape) for point in receivers]
        self.assert_close(traces, np.einsum("nzyx,rzyx->nr", history, weights))

    def assert_layers_absorb(self, option, values, *words):
        """Against a model that goes on. The wave starts by a corner, in one of two materials."""
        need_full_run()
        shape, far = (16, 12, 60), 40
        medium = np.where(sum(np.indices(shape)) > 55, *values[::-1]).astype("f4")
        corners = np.array([(x, y, z) for x in (0, 30, 59) for y in (0, 11) for z in (0, 15)])
        words += ("--type", "f32", "--steps", 330, "--absorb", 20, "--fuse", 1)
        traces = []
        for pad in (0, far):
            model = option, self.save(np.pad(medium, pad, "edge"))
            source = "--source", f"{pad + 6},{pad + 2},{pad + 1}"
            traces.append(
                self.everything(1, *words, *model, *source, *self.receivers(corners + pad, 1))[1]
            )
        echoes = np.abs(traces[0] - traces[1]).max(axis=0) / np.abs(traces[1]).max(axis=0)
        assert echoes.max() < 1e-2, echoes

    def assert_stable(self, *words):
        need_full_run()
        words += ("--size", "6x5x4", "--type", "f32", "--steps", 3000, "--receiver", "3,2,2")
        words += ("--wavelet", self.save(ricker(np.arange(300) / 100, 1)), "--fuse", 1)
        for width in (3, 12):
            last, trace = self.everything(1, *words, "--absorb", width)
            assert np.abs(last).max() < 1e-3 * np.abs(trace).max()


class Wave(VolumeShotTest):
    app = "overlap-wave"

    def test_a_source_radiates_as_greens_function(self):
        words = ("--size", "13x9x7", *UNITS, "--order", 8, "--frequency", 0.08, "--dt", 0.2)
        words += ("--absorb", 10, "--source", "0,0,0", "--receiver", "12,8,6", "--steps", 220)
        trace = self.everything(1, *words, "--type", "f32", "--fuse", 1)[1][:, 0]
        distance = math.hypot(12, 8, 6)
        exact = ricker(0.2 * np.arange(1, 221) - distance, 0.08) / distance
        assert np.linalg.norm(trace - exact) < 0.02 * np.linalg.norm(exact)

    def test_random_data_match_numpy(self):
        need_full_run()
        u, c = self.rng.normal(size=(18, 11, 35)), self.rng.uniform(0.5, 2, (18, 11, 35))
        samples, source = self.rng.normal(size=12), (20.5, 3.25, 8.5)
        words = ("--input", self.save(u), "--velocity", self.save(c, "c.npy"), "--free-surface")
        words += ("--wavelet", self.save(samples, "s.npy"), "--source", "20.5,3.25,8.5")
        for order in (2, 4, 8):
            history = volume_models.acoustic(u, samples, order=order, c=c, dt=0.2, source=source)
            settings = "--order", order, "--spacing", 1, "--dt", 0.2
            self.assert_matches(history, [(34, 10, 17), (1.5, 2.25, 8.75)], *words, *settings)

    def test_the_same_bits_on_any_layout_and_after_a_restart(self):
        need_full_run()
        c = self.save(self.rng.uniform(1500, 2000, (18, 17, 30)))
        words = ("--velocity", c, "--order", 8, "--absorb", 5, "--free-surface", "--random", 1)
        assert_same_on_splits_and_restarts(self, *words, "--source", "3,4,5")

    def test_echoes_are_small(self):
        words = ("--spacing", 1, "--order", 8, "--frequency", 0.1)
        self.assert_layers_absorb("--velocity", (1, 1.5), *words)

    def test_a_wave_dies_out_at_the_stable_limit(self):
        self.assert_stable(*UNITS, "--order", 8, "--dt", 0.4528)

    def test_points_must_fit_the_axes(self):
        traces = "--traces", self.folder / "t.npy"
        (pairs := self.folder / "pairs.txt").write_text("1 2\n")
        (flat := self.folder / "flat.csv").write_text("id,x,y\n1,2,3\n")
        (named := self.folder / "named.csv").write_text("name;depth;X (m);y\na;99,5;1;2\n")
        for cause, *words in (
            ("give X,Y,Z", "--source", "1,2"),
            ("needs three numbers", "--receivers", pairs, *traces),
            ("names two axes", "--receivers", flat, *traces),
            ("at 1,2,99.5 is off the grid", "--receivers", named, *traces),
            ("as at z = 1.5", "--free-surface", "--receiver", "3,3,0", *traces),
            ("the limit is 0.000433", "--dt", 5e-4),
        ):
            self.assert_refused(cause, "--size", "8x8x8", *words, ranks=1)
        self.assert_refused("give X,Y", "--size", 8, "--source", "1,2,3", ranks=1)


class Fdtd(VolumeShotTest):
    app = "overlap-fdtd"

    def test_a_cavity_rings_at_its_frequency(self):
        """Ez alone also holds a static field, which differences in time remove."""
        shape, modes = (10, 8, 12), (1, 1, 2)
        angles = math.pi * np.divide(modes, shape)
        z, y, x = (np.indices(shape) + 0.5) * angles[:, None, None, None]
        words = ("--input", self.save(np.cos(z) * np.sin(y) * np.sin(x)), "--amplitude", 0)
        words += ("--dt", 0.5, "--receiver", "3,2,1", "--steps", 200, "--fuse", 1)
        trace = np.diff(self.everything(1, *UNITS, *words, env=QUICK_CC)[1][:, 0])
        cosine = (trace[2:] + trace[:-2]) @ trace[1:-1] / (2 * trace[1:-1] @ trace[1:-1])
        exact = 2 * math.asin(0.5 * np.linalg.norm(np.sin(angles / 2)))
        self.assertAlmostEqual(math.acos(cosine), exact, places=11)

    def test_random_data_match_numpy(self):
        need_full_run()
        ez, epsilon = self.rng.normal(size=(14, 11, 35)), self.rng.uniform(0.5, 4, (14, 11, 35))
        epsilon[5:8, 3:6, 10:14] = np.inf
        samples, source = self.rng.normal(size=12), (20.5, 3.25, 6.5)
        history = volume_models.maxwell(ez, samples, epsilon=epsilon, dt=0.3, source=source)
        words = ("--input", self.save(ez), "--permittivity", self.save(epsilon, "e.npy"))
        words += ("--wavelet", self.save(samples, "s.npy"), "--source", "20.5,3.25,6.5")
        self.assert_matches(history, [(34, 10, 13), (1.5, 2.25, 6.75)], *words, *UNITS, "--dt", 0.3)

    def test_the_same_bits_on_any_layout_and_after_a_restart(self):
        need_full_run()
        epsilon = self.save(self.rng.uniform(1, 3, (14, 13, 30)))
        words = ("--permittivity", epsilon, "--absorb", 4, "--absorb-axes", "xz", "--random", 1)
        assert_same_on_splits_and_restarts(self, *words)

    def test_echoes_are_small(self):
        self.assert_layers_absorb("--permittivity", (2, 1), *UNITS, "--frequency", 0.04)

    def test_a_wave_dies_out_at_the_stable_limit(self):
        self.assert_stable(*UNITS, "--dt", 0.5773)


class Lbm(AppTest):
    app = "overlap-lbm"

    def test_a_shear_wave_decays_with_the_viscosity(self):
        """It runs along the diagonal of y and z, and moves the fluid along x."""
        z, y, _ = np.indices((32, 32, 3))
        wave = 1e-3 * np.sin(2 * math.pi * (y + z) / 32)
        f = volume_models.equilibrium(1, wave[..., None] * (1, 0, 0))
        words = ("--input", self.save(f), "--obstacles", self.save(0 * y, "none.npy"), "--fuse", 1)
        words += ("--forcing", 0, "--omega", 1, "--steps", 80)
        got = volume_models.velocity_of(self.result(1, *words, env=QUICK_CC)[1])[..., 0]
        np.testing.assert_allclose(
            got, wave * math.exp(-2 * (math.pi / 16) ** 2 * 80 / 6), atol=2e-6
        )

    def test_random_data_match_numpy(self):
        need_full_run()
        f = volume_models.WEIGHTS * self.rng.uniform(0.09, 0.11, (8, 9, 35, 19))
        solid = self.rng.random(f.shape[:3]) < 0.1
        cells = np.pad(np.argwhere(solid), ((0, 0), (0, 1)), constant_values=1)
        np.savetxt(path := self.folder / "solid.txt", cells, "%d", header="z y x solid")
        ranks, *split = SPLITS[0]
        words = ("--input", self.save(f), "--obstacles", path, "--steps", 9, *split)
        report, got = self.result(ranks, *words, env=QUICK_CC)
        wanted = volume_models.d3q19(f, 9, solid=solid, push=0.1 * 0.005, omega=1.85)
        np.testing.assert_allclose(got, wanted, rtol=1e-12)
        speeds = np.linalg.norm(volume_models.velocity_of(wanted[~solid]), axis=-1)
        assert report["mean_speed"] == pytest.approx(speeds.mean(), rel=1e-12)

    def test_the_same_bits_on_any_layout_and_after_a_restart(self):
        need_full_run()
        assert_same_on_splits_and_restarts(
            self, "--size", "21x10x9", "--random", 1, "--type", "f32"
        )
