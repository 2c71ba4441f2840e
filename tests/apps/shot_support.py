"""What the tests of overlap-wave and overlap-fdtd share."""

import numpy as np
from app_support import SPLITS, AppTest
from programs import ON_GPU, QUICK, QUICK_CC, assert_same_bits, need
from rule_models import ricker

PLAIN = ("--device", "cpu", "--transport", "mpi", "--fuse", 1)
SMALL = {"OVERLAP_THREADS": 1}  # for many steps on a small grid
ROUNDING = {"f32": 1e-4, "f64": 1e-12}


class ShotTest(AppTest):
    def everything(self, ranks, *words, env=None):
        """The last field, and the traces."""
        traces = self.folder / "traces.npy"
        return self.result(ranks, "--traces", traces, *words, env=env)[1], np.load(traces)

    def receivers(self, cells, h):
        np.savetxt(self.folder / "receivers.txt", np.asarray(cells) * h)
        return "--receivers", self.folder / "receivers.txt"

    def assert_close(self, got, wanted, kind="f64"):
        assert got.shape == wanted.shape
        np.testing.assert_allclose(got, wanted, rtol=0, atol=ROUNDING[kind] * np.abs(wanted).max())

    def points(self, sources, receivers, h):
        return *(f"--source={x * h},{y * h}" for x, y in sources), *self.receivers(receivers, h)

    def assert_no_echo(self, option, values, h, *words):
        """Against a model that goes on so far that no echo comes back. Its material changes along
        two sides. The wave starts beside the left side, which it grazes, and meets the others."""
        nx, ny, far, steps = (20, 60, 60, 260) if QUICK else (50, 130, 200, 700)
        medium = np.where(sum(np.indices((ny, nx))) > ny - 10, *values[::-1]).astype(float)
        receivers = np.array([(x, y) for x in (0, nx // 2, nx - 1) for y in (1, ny // 2, ny - 1)])
        top = 0 if "--free-surface" in words else far
        words += ("--type", "f32", "--steps", steps, "--fuse", 2)
        traces = []
        for layers, pads in ((20, ((0, 0), (0, 0))), (2, ((top, far), (far, far)))):
            shift = np.array([pads[1][0], pads[0][0]])
            model = "--absorb", layers, option, self.save(np.pad(medium, pads, "edge"))
            points = self.points([np.add(shift, (1, 8))], shift + receivers, h)
            traces.append(self.everything(1, *words, *model, *points, env=SMALL)[1])
        echoes = np.abs(traces[0] - traces[1]).max(axis=0) / np.abs(traces[1]).max(axis=0)
        assert echoes.max() < 5e-3, echoes

    def assert_no_echo_far_along_a_side(self, h, *words):
        """The wave runs along a model of three rows, for 12 wavelengths of 38 cells."""
        need(ON_GPU or not QUICK, "a full run")
        words += ("--type", "f32", "--steps", 800, "--absorb", 20, "--fuse", 2)
        traces = []
        for pad in (0, 100):
            points = self.points([(0, pad)], [(450, pad)], h)
            traces.append(self.everything(1, *words, "--size", f"451x{3 + 2 * pad}", *points)[1])
        assert np.abs(traces[0] - traces[1]).max() < 2e-3 * np.abs(traces[1]).max()

    def assert_no_echo_from_a_bump(self, h, *words):
        """It lies beside a side, along which its wave runs for 1500 cells."""
        need(ON_GPU or not QUICK, "a full run")
        y, x = np.indices((25, 1513)) - 12
        bump = np.exp(-(x * x + y * y) / 18).astype("f4")
        words += ("--amplitude", 0, "--steps", 2300, "--absorb", 20, "--fuse", 2)
        traces = []
        for pad in (0, 120):
            start = "--input", self.save(np.pad(bump, ((pad, pad), (0, 0))))
            traces.append(self.everything(1, *words, *start, *self.receivers([(1512, pad)], h))[1])
        assert np.abs(traces[0] - traces[1]).max() < 5e-3 * np.abs(traces[1]).max()

    def assert_same_on_splits(self, h, *words):
        """With layers, around a model of 70x40 cells."""
        words += ("--random", 1, "--absorb", 6, "--steps", 41)
        words += self.points([(34.5, 19.5), (0, 39)], [(0, 1), (69, 39), (34.5, 19.5)], h)
        wanted = self.everything(1, *words, *PLAIN, env=QUICK_CC)
        for ranks, *split in SPLITS[:3] if ON_GPU else SPLITS[2:3] if QUICK else SPLITS:
            with self.subTest(split=split):
                got = self.everything(ranks, *words, *split, env=QUICK_CC)
                for array, plain in zip(got, wanted, strict=True):
                    assert_same_bits(array, plain)

    def assert_dies_out(self, *words):
        """After a pulse, alone or with a random start, which stretches the layers less."""
        size, layers, steps = ("6x5", 8, 1500) if QUICK else ("20x14", 20, 1e5)
        words += ("--size", size, "--absorb", layers, "--steps", steps, "--type", "f32")
        words += ("--wavelet", self.save(ricker(np.arange(300) / 100, 1)), "--receiver", "0,0")
        for start in ((), ("--random", 1)):
            last, trace = self.everything(1, *words, *start, "--fuse", 1, env=SMALL)
            assert np.abs(last).max() < 1e-3 * np.abs(trace).max()
