"""What the tests of overlap-wave and overlap-fdtd share."""

import numpy as np
from app_support import SPLITS, AppTest
from programs import ON_GPU, QUICK, QUICK_CC, assert_same_bits

PLAIN = ("--device", "cpu", "--transport", "mpi", "--fuse", 1)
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
        far, (i, j) = 150, np.indices((130, 50))
        medium = np.where(i + j > 120, *values[::-1]).astype(float)
        receivers = np.array([(x, y) for x in (0, 25, 49) for y in (1, 30, 70, 129)])
        top = 0 if "--free-surface" in words else far
        words += ("--type", "f32", "--steps", 700, "--absorb", 20, "--fuse", 2)
        traces = []
        for pads in (((0, 0), (0, 0)), ((top, far), (far, far))):
            shift = np.array([pads[1][0], pads[0][0]])
            model = option, self.save(np.pad(medium, pads, "edge"))
            points = self.points([np.add(shift, (1, 8))], shift + receivers, h)
            traces.append(self.everything(1, *words, *model, *points)[1])
        echoes = np.abs(traces[0] - traces[1]).max(axis=0) / np.abs(traces[1]).max(axis=0)
        assert echoes.max() < 1e-3, echoes

    def assert_same_on_splits(self, h, *words):
        """With layers, around a model of 70x40 cells."""
        words += ("--random", 1, "--absorb", 6, "--steps", 41)
        words += self.points([(34.5, 19.5), (0, 39)], [(0, 1), (69, 39), (34.5, 19.5)], h)
        wanted = self.everything(1, *words, *PLAIN, env=QUICK_CC)
        for ranks, *split in SPLITS[:3] if ON_GPU else SPLITS[2:4] if QUICK else SPLITS:
            with self.subTest(split=split):
                got = self.everything(ranks, *words, *split, env=QUICK_CC)
                for array, plain in zip(got, wanted, strict=True):
                    assert_same_bits(array, plain)

    def assert_dies_out(self, *words):
        words += ("--size", "20x14", "--random", 1, "--absorb", 20, "--type", "f32", "--fuse", 1)
        steps = 1e4 if QUICK else 1e6
        assert np.abs(self.result(1, *words, "--steps", steps, env=QUICK_CC)[1]).max() < 1e-2
