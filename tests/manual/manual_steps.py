"""Runs the Python of docs/steps.md, beside the same scheme in NumPy."""

import numpy as np
import python_support
from manual_support import DOCS, fenced
from programs import FolderTest, is_built_with, need

need(python_support.LIBRARY.exists(), "shared libraries")
need(is_built_with("OVL_HAVE_HDF5"), "a build with HDF5")
python_support.prepare()

BLOCKS = fenced(DOCS / "steps.md", "python")
AFTERWARDS = """
assert maxwell.info.reach == ((1, 1), (1, 1)), maxwell.info.reach
p.save("p.npy")
"""


def program(name):
    return "".join(text for block, text in BLOCKS if block == name)


def waveguide(steps):
    """The last Ez, the traces and the energies."""
    ez, hx, hy = np.zeros((40, 300)), np.zeros((41, 300)), np.zeros((40, 301))
    permittivity, keep = np.ones_like(ez), np.ones(300)
    permittivity[10:, 180:220] = 2.25
    keep[:30] = keep[:-31:-1] = 1 - 0.2 * (np.arange(29, -1, -1) / 29) ** 2
    traces, energies = [], []
    for step in range(1, steps + 1):
        hx -= 0.5 * np.diff(ez, axis=0, prepend=-ez[:1], append=-ez[-1:])
        hy += 0.5 * np.diff(ez, axis=1, prepend=-ez[:, :1], append=-ez[:, -1:])
        ez += 0.5 / permittivity * (np.diff(hy, axis=1) - np.diff(hx, axis=0))
        ez *= keep
        if step <= 400:
            ez[19:21, 60] += np.sin(0.15 * step) * np.exp(-(((step - 200) / 60) ** 2)) / 2
        traces.append(ez[19:21, [120, 250]].mean(0))
        energies.append((permittivity * ez**2 + hx[:-1] ** 2 + hy[:, :-1] ** 2).sum())
    return ez, np.array(traces), energies[99::100]


class Guide(FolderTest):
    def energies(self, ranks, text):
        done = python_support.run(ranks, "-c", text, cwd=self.folder)
        python_support.assert_clean(done)
        rows = [line.split()[3:] for line in done.stdout.splitlines() if line.startswith("step ")]
        return [float(word) for row in rows for word in row]

    def test_every_block_of_python_is_run(self):
        self.assertEqual({name for name, _ in BLOCKS}, {"guide", "temporary"})

    def test_the_guide_restarts_on_other_ranks_and_its_ends_absorb(self):
        # The first run ends in the middle of the pulse.
        short = program("guide").replace("0.5, 1200", "0.5, 200").replace("run(400)", "run(200)")
        energies = self.energies(1, short)
        energies += self.energies(2, program("guide") + program("temporary") + AFTERWARDS)
        ez, traces, wanted = waveguide(1400)
        parts = [np.load(self.folder / f"traces-{step}.npy") for step in range(200, 1401, 400)]
        np.testing.assert_allclose(np.concatenate(parts), traces, atol=1e-12)
        np.testing.assert_allclose(np.load(self.folder / "ez.npy"), ez, atol=1e-12)
        np.testing.assert_allclose(energies, wanted, rtol=1e-10)
        self.assertGreater(abs(traces[:, 1]).max(), 0.01)
        self.assertLess(energies[-1], 0.25 * max(energies))

        p, start = np.load(self.folder / "p.npy"), 0.1 + np.sin(np.outer(range(40), range(300))) / 2
        self.assertAlmostEqual(p.sum(), start.sum(), places=9)
        self.assertLess(np.diff(p).std(), np.diff(start).std() / 2)
