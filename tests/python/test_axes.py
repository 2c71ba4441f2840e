"""Lines and volumes, against NumPy's statements bit for bit, and against SciPy."""

import os

import numpy as np
import overlap
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from overlap import ArgumentError, Field, Grid, Probes, Sources, Stage, Stencil, Temporary, Total
from test_stages import assert_holds, field_of

SHAPES = {1: (41,), 3: (9, 10, 13)}
PADS = {
    "wrap": "wrap",
    "constant": "constant",
    "reflect": "symmetric",
    "nearest": "edge",
    "mirror": "reflect",
}
thorough = pytest.mark.skipif(os.environ.get("TEST_QUICK") == "1", reason="not in a quick run")


def sample(*values, quick=False):
    return pytest.param(*values, marks=() if quick else thorough)


def reader(u, modes, cval):
    """A function of offsets up to 2, x first. The walls of x apply first."""
    padded = u
    for axis in reversed(range(u.ndim)):
        widths = [(2, 2) if a == axis else (0, 0) for a in range(u.ndim)]
        value = {"constant_values": cval} if modes[axis] == "constant" else {}
        padded = np.pad(padded, widths, PADS[modes[axis]], **value)
    return lambda *by: padded[tuple(slice(2 + d, 2 + d + n) for d, n in zip(by[::-1], u.shape))]


@pytest.mark.parametrize(
    ("ndim", "mode"),
    [sample(n, mode, quick=(n, mode) == (3, "mirror")) for n in SHAPES for mode in PADS],
)
def test_weights_are_scipys_correlation(context, random, correlate, ndim, mode):
    start, weights = random(SHAPES[ndim]), random((2, 3, 4)[-ndim:]) / 8
    options = {"mode": mode, "cval": 1.5, "origin": (0, 1, -1)[-ndim:]}
    got = overlap.apply(start, weights, 3, context=context, fuse=2, **options)
    assert_allclose(got, correlate(start, weights, 3, **options), 1e-12)


@pytest.mark.parametrize(
    ("shape", "mode"),
    [sample((2,), "reflect"), sample((1, 2, 3), "wrap"), sample((2, 1, 12), "mirror")],
)
def test_tiny_and_thin_arrays_are_scipys_too(context, random, correlate, shape, mode):
    start, weights = random(shape), random((4, 3, 5)[-len(shape) :])
    got = overlap.apply(start.tolist(), weights.tolist(), 2, mode=mode, context=context, fuse=1)
    assert_allclose(got, correlate(start, weights, 2, mode=mode), 1e-12)


@pytest.mark.parametrize(
    "modes",
    [
        *(sample((mode,)) for mode in PADS),
        sample(("constant", "wrap", "reflect")),
        sample(("wrap", "mirror", "nearest")),
    ],
)
def test_a_text_has_numpys_bits_and_modes_go_by_axis(context, random, modes):
    text = {
        1: "0.5 * u(-2) - u(1) + f(1) * (nx - x)",
        3: "0.5 * u(-2, 1, 0) - u(1, -1, 2) + f(0, 0, -1) * (nz - z + 2 * y - x)",
    }[len(modes)]
    shape = SHAPES[len(modes)]
    u, f = random(shape, "f4"), random(shape, "f4")
    options = {"mode": modes, "cval": 7, "inputs": {"f": f}, "context": context, "fuse": 2}
    got = overlap.apply(u, f"u_next = {text}", 3, **options)
    names = dict(zip(("x", "y", "z"), np.indices(shape, "f4")[::-1]), nx=shape[-1], nz=shape[0])
    for _ in range(3):
        u = eval(text, {"u": reader(u, modes, 7), "f": reader(f, modes, 7), **names})
    assert got.dtype == np.float32
    assert_array_equal(got, u)


def test_a_volume_has_all_that_a_step_may(context, random):
    """Its numbers are whole or halves, so that sums are exact in any order."""
    shape = SHAPES[3]
    u, profile, samples = np.floor(8 * random(shape)), np.arange(9.0), [[8, 16], [-24, 8], [0, 32]]
    field = field_of(Grid(context, shape), u)
    field.set_walls("mirror", -1, axis=0)
    stencil = Stencil(
        [
            "flux_next = u(0, 0, 0) - u(0, 0, -1);",
            "u_next = flux(0, 0, 1) - flux(-1, 0, 0) + most;",
            Stage("u_next = u(0, 0, 0) * w[z];", [np.s_[-3:, 2:5], np.s_[0, ..., -1]]),
        ],
        {"u": field},
        temporaries={"flux": Temporary(overlap.Wall("constant", 3, axis=2), faces=0)},
        tables={"w": profile},
        sources={"u": Sources([(8, 0, 12), (3.5, 4.5, 6.5)], samples)},
        probes={"u": Probes([(7, 3, 11), (2.5, 9, 0.25)], records=3)},
        totals={
            "most": Total("max", "u(0, 0, 0)"),
            "moment": Total("sum", "z * u(0, 0, 0)", records=3),
        },
        fuse=1,
    )
    assert stencil.info.reach == ((1, 1), (0, 0), (1, 0))
    stencil.run(3)
    traces, moments = [], []
    for first, second in samples:
        flux = np.diff(np.concatenate([-u[:1], u, -u[-1:]]), axis=0)
        u = (
            flux[1:]
            - np.pad(flux, ((0, 0), (0, 0), (1, 0)), constant_values=3)[:-1, :, :-1]
            + u.max()
        )
        u[-3:, 2:5] *= profile[-3:, None, None]
        u[0, :, -1] *= profile[0]
        u[8, 0, 12] += first
        u[3:5, 4:6, 6:8] += second / 8
        traces.append([u[7, 3, 11], (u[2:4, 9, :2] @ [0.75, 0.25]).mean()])
        moments.append((np.indices(shape)[0] * u).sum())
    assert_holds(field, u)
    assert_array_equal(stencil.gather_probes("u"), None if context.rank else traces)
    assert_array_equal(stencil.gather_total("moment"), moments)


def test_points_and_boxes_on_a_line_are_plain_numbers_and_slices(context, random):
    u = np.floor(8 * random(SHAPES[1]))
    field = field_of(Grid(context, len(u), periodic=True), u)
    stencil = Stencil(
        ["u_next = u(-2) + y * u(1);", Stage("u_next = -u(0);", [np.s_[3:20], -1])],
        field,
        parameters={"y": 2.0},
        sources={"u": Sources(13.5, [2, 4])},
        probes={"u": Probes([0, 14, 40], records=3)},
        reach=[(2, 1)],
        fuse=2,
    )
    assert stencil.info.reach == ((2, 1),)
    stencil.run(3)
    traces = []
    for added in (1, 2, 0):
        u = np.roll(u, 2) + 2 * np.roll(u, -1)
        u[[*range(3, 20), -1]] *= -1
        u[13:15] += added
        traces.append(u[[0, 14, 40]])
    assert_holds(field, u)
    assert_array_equal(stencil.gather_probes("u"), None if context.rank else traces)


@pytest.mark.parametrize("ndim", [sample(1), sample(3)])
def test_a_second_frame_gets_the_indices_in_numpys_order(context, ndim):
    field = Field(Grid(context, SHAPES[ndim]), ghosts=1)
    stencil = Stencil(np.ones((3,) * ndim), field, fuse=1)
    stencil.alternate_frame("u", lambda *cell: np.polyval(cell, 100))
    stencil.swap_frames("u")
    frame = np.polyval(np.mgrid[field.framed].reshape(ndim, *field.framed.shape), 100)
    frame[field.cells.within(field.framed)] = 0
    assert_array_equal(field.gather(field.framed), None if context.rank else frame)


@pytest.mark.parametrize(
    ("ndim", "changes", "words"),
    [
        (
            1,
            {"rule": np.ones((3, 3))},
            r"a 1D array of real weights, not float64 of shape \(3, 3\)",
        ),
        (3, {"rule": [1, 2, 1]}, "a 3D array"),
        (3, {"rule": np.ones((35, 1, 1))}, "at most 33 by 33 by 33"),
        (3, {"reach": (1, 1)}, "each of 3 axes"),
        (3, {"mode": ("wrap", "wrap")}, "each of 3 axes"),
        (1, {"probes": {"u": Probes([(1, 2)], 1)}}, r"needs a row \(x\) for each"),
        (3, {"sources": {"u": Sources([(1, 2)], [1])}}, r"needs a row \(z, y, x\) for each"),
        (1, {"probes": {"u": Probes([41], 1)}}, r"at \(x\) = \(41\), outside"),
        (3, {"probes": {"u": Probes((9, 1, 2), 1)}}, r"at \(z, y, x\) = \(9, 1, 2\), outside"),
        (3, {"rule": Stage("u_next = 0;", np.s_[:, :, 13])}, "index 13, on an axis of 13"),
        (3, {"parameters": {"nz": 1}}, "has a meaning in every rule"),
    ],
)
def test_refusals_count_the_grids_axes(context, ndim, changes, words):
    with pytest.raises(ArgumentError, match=words):
        overlap.apply(np.zeros(SHAPES[ndim]), **{"rule": "u_next = 0;", **changes}, context=context)


def test_ranks_whose_arrays_differ_in_their_axes_are_refused(context):
    if context.ranks == 1:
        pytest.skip("this needs several ranks")
    with pytest.raises(ArgumentError, match="disagree on the axes"):
        overlap.apply(np.zeros((1, 1, 9) if context.rank else 9), "u_next = 0;", context=context)
