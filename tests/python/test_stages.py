"""Steps of several stages, against NumPy statements, bit for bit."""

import numpy as np
import overlap
import pytest
from numpy.testing import assert_array_equal
from overlap import (
    ArgumentError,
    Field,
    Grid,
    Probes,
    Sources,
    Stage,
    Stencil,
    Temporary,
    Total,
    Wall,
)

SHAPE = (14, 19)
CAHN_HILLIARD = [
    "mu_next = p(0,0) * p(0,0) * p(0,0) - p(0,0)"
    " - kappa * (p(1,0) + p(-1,0) + p(0,1) + p(0,-1) - 4 * p(0,0));",
    "p_next = p(0,0) + dt * (mu(1,0) + mu(-1,0) + mu(0,1) + mu(0,-1) - 4 * mu(0,0));",
]
NUMBERS = {"kappa": 0.5, "dt": 0.01}


@pytest.fixture
def grid(context):
    return Grid(context, SHAPE)


def field_of(grid, values, **options):
    field = Field(grid, values.dtype, **options)
    field.scatter(values)
    return field


def assert_holds(field, values):
    assert_array_equal(field.gather(), None if field.grid.context.rank else values)


def laplacian(u, mode):
    g = np.pad(u, 1, mode)
    return g[1:-1, 2:] + g[1:-1, :-2] + g[2:, 1:-1] + g[:-2, 1:-1] - 4 * u


def cahn_hilliard(p, steps, mode="symmetric"):
    for _ in range(steps):
        p = p + 0.01 * laplacian(p * p * p - p - 0.5 * laplacian(p, "symmetric"), mode)
    return p


def test_a_temporary_has_walls_of_its_own_and_the_type_real(grid, random):
    start = random(SHAPE, "f4")
    p = field_of(grid, start)
    p.set_walls("mirror")
    stencil = Stencil(
        CAHN_HILLIARD, {"p": p}, temporaries={"mu": "mirror-cell"}, parameters=NUMBERS, fuse=2
    )
    stencil.run(5)
    assert_holds(p, cahn_hilliard(start, 5, "reflect"))
    assert (stencil.info.stages, stencil.info.reach) == (2, ((2, 2), (2, 2)))


def test_apply_takes_stages_and_finds_the_field_that_evolves(context, random):
    start, options = random(SHAPE), {"context": context, "parameters": NUMBERS, "fuse": 1}
    got = overlap.apply(start, CAHN_HILLIARD, 3, temporaries={"mu": "mirror"}, **options)
    assert_array_equal(got, cahn_hilliard(start, 3))
    tiny = overlap.apply(start[:3, :3], CAHN_HILLIARD, temporaries={"mu": "mirror"}, **options)
    assert_array_equal(tiny, cahn_hilliard(start[:3, :3], 1))
    with pytest.raises(ArgumentError, match="mu_next, p_next; list the others in `temporaries`"):
        overlap.apply(start, CAHN_HILLIARD, **options)


def test_staggered_fields_take_boxes_and_tables(grid, random):
    (ny, nx), profile = SHAPE, random(SHAPE[0])
    p, vx, vy = random((ny, nx)), random((ny, nx + 1)), random((ny + 1, nx))
    fields = {"p": field_of(grid, p), "vx": field_of(grid, vx, faces=1)}
    fields["vy"] = field_of(grid, vy, faces=0)
    fields["p"].set_walls("constant")
    stages = [
        "vx_next = vx(0, 0) - 0.5 * (p(0, 0) - p(-1, 0))",
        "vy_next = vy(0, 0) - 0.5 * (p(0, 0) - p(0, -1))",
        Stage("vx_next = inflow[y]", np.s_[2:-2, -1]),
        "p_next = p(0, 0) - 0.5 * (vx(1, 0) - vx(0, 0) + vy(0, 1) - vy(0, 0))",
        Stage("p_next = p(0, 0) * 0.75", [np.s_[:3], np.s_[-4:, ..., 5:]]),
        Stage("p_next = 0", []),
    ]
    stencil = Stencil(stages, fields, tables={"inflow": [0.0]}, fuse=2)
    for inflow in (profile, profile[::-1]):
        stencil.set_tables(inflow=inflow)
        stencil.run(3)
        for _ in range(3):
            vx = vx - 0.5 * np.diff(p, axis=1, prepend=0, append=0)
            vy = vy - 0.5 * np.diff(p, axis=0, prepend=0, append=0)
            vx[2:-2, -1] = inflow[2:-2]
            p = p - 0.5 * (vx[:, 1:] - vx[:, :-1] + vy[1:] - vy[:-1])
            p[:3] *= 0.75
            p[-4:, 5:] *= 0.75
    for field, values in zip(fields.values(), (p, vx, vy)):
        assert_holds(field, values)


def test_a_field_needs_only_the_walls_behind_which_it_is_read(grid, random):
    u = random(SHAPE)
    field = field_of(grid, u)
    field.set_walls("constant", 2, axis=1, side="low")
    stages = [
        "f_next = 0.3 * u(-1, 0)",
        "u_next = u(0, 0) - (f(1, 0) - f(0, 0))",
        Stage("u_next = 0.25 * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1))", np.s_[1:-1, 1:-1]),
        Stage("u_next = 2 * u(0, -1) - u(0, -2)", -1),
    ]
    options = {"temporaries": {"f": Temporary(faces=1)}, "fuse": 2}
    for more, side in (
        ("f_next = u(-1, 0) + u(0, 0)", "high x"),
        (Stage("u_next = u(1, 0)", np.s_[:, -1]), "high x"),
        (Stage("u_next = u(0, -2)", [5, 1]), "low y"),
        (Stage("u_next = u(0, 2)", -2), "high y"),
    ):
        with pytest.raises(ArgumentError, match=f"behind the {side} wall"):
            Stencil([*stages, more], field, **options)
    Stencil(stages, field, **options).run(5)
    for _ in range(5):
        u = u - np.diff(0.3 * np.pad(u, ((0, 0), (1, 0)), constant_values=2))
        u[1:-1, 1:-1] = 0.25 * (u[1:-1, 2:] + u[1:-1, :-2] + u[2:, 1:-1] + u[:-2, 1:-1])
        u[-1] = 2 * u[-2] - u[-3]
    assert_holds(field, u)


@pytest.mark.parametrize("planar", [False, True])
def test_components_stream_around_a_mask_under_a_view(context, random, planar):
    grid, f = Grid(context, SHAPE, periodic=True), random((3, *SHAPE))
    solid, weights = random(SHAPE) < 0.3, random(3)
    field = field_of(grid, f if planar else np.moveaxis(f, 0, -1), components=3, planar=planar)
    rule = """for (int c = 0; c < 3; c++)
                  f_next[c] = solid(0, 0) ? f[2 - c](0, 0) : w[c] * f[c](1 - c, moves[c]) / 2;"""
    tables = {"w": (weights, "f4"), "moves": [False, True, False]}
    mask = field_of(grid, solid)
    stencil = Stencil(rule, field, inputs={"solid": mask}, tables=tables, reach=1, fuse=1)
    view = field.view(field.tile) if context.device == "cpu" else None
    stencil.run(3)
    for _ in range(3):
        moved = [np.roll(f[c], (-(c == 1), c - 1), (0, 1)) for c in range(3)]
        f = np.where(solid, f[::-1], weights.astype("f4")[:, None, None] * np.array(moved) / 2)
    assert_holds(field, f if planar else np.moveaxis(f, 0, -1))
    assert_holds(mask, solid)
    assert view is None or np.array_equal(view, field.read())


def test_apply_takes_and_gives_bools(context, random):
    a, b = random(SHAPE) < 0.5, random(SHAPE) < 0.5
    rule = "a_next = a(1, 0) != b(0, 0)"
    got = overlap.apply(a, rule, inputs={"b": b}, mode="wrap", context=context, fuse=1)
    assert got.dtype == bool
    assert_array_equal(got, np.roll(a, -1, 1) != b)


def test_a_temporary_has_a_type_a_centring_components_and_walls_by_side(grid, random):
    u = random(SHAPE)
    field = field_of(grid, u)
    field.set_walls("copy")
    walls = [Wall("constant", [1, 2]), Wall("mirror", -1, axis=1, side="high")]
    temporaries = {"d": Temporary(walls, "f4", faces=0, components=2), "s": None}
    stages = [
        "d_next[0] = u(0, 0); d_next[1] = u(0, -1);",
        Stage("d_next[0] = 3", -1),
        "s_next = (real)d[0](1, 1) - d[1](-1, 0);",
        "u_next = s(0, 0) / 2",
    ]
    stencil = Stencil(stages, field, temporaries=temporaries, fuse=2)
    for constant in (2, 7):
        stencil.set_walls("d", "constant", [1, constant], axis=1, side="low")
        stencil.run(2)
        for _ in range(2):
            d = np.pad(u, ((1, 1), (0, 0)), "edge").astype("f4").astype("f8")
            d[-1] = 3
            ahead = np.hstack([d[2:, 1:], -d[2:, -1:]])
            u = (ahead - np.pad(d[:-2, :-1], ((0, 0), (1, 0)), constant_values=constant)) / 2
    assert_holds(field, u)


def around(point):
    """The cells and their weights, row by row."""
    (y, v), (x, h) = (divmod(index, 1) for index in point)
    rows, columns = ((int(y), 1 - v), (int(y) + 1, v)), ((int(x), 1 - h), (int(x) + 1, h))
    return [((j, i), a * b) for j, a in rows for i, b in columns if a * b]


def test_sources_and_probes_lie_between_cells(context, grid, random):
    points, probes = [(6.75, 2.5), (1, 17)], [(7.25, 3), (6.5, 2.25), (0, 18)]
    u, samples = random((*SHAPE, 2), "f4"), random((5, 2))
    field = field_of(grid, u, components=2)
    stencil = Stencil(
        ["u_next[1] = 0.5 * u[0](0, 0)", "u_next[0] = u[1](0, 0); u_next[1] = -u[1](0, 0)"],
        field,
        sources={"u[1]": Sources(points, samples[:3], stage=0)},
        probes={"u[0]": Probes(probes, records=6)},
        fuse=2,
    )
    stencil.run(3)
    samples[3:] = samples[3:, :1]
    stencil.set_samples("u[1]", samples[3:, 0])
    stencil.run(3)
    first, traces = u[..., 0], []
    for row in (*samples, (0, 0)):
        first = 0.5 * first
        for point, sample in zip(points, row):
            for cell, weight in around(point):
                first[cell] += np.float32(weight * sample)
        traces.append([sum(w * float(first[cell]) for cell, w in around(at)) for at in probes])
    assert_holds(field, np.stack([first, -first], -1))
    assert_array_equal(stencil.gather_probes("u[0]"), None if context.rank else traces)


def test_totals_are_fed_to_the_step_and_recorded(grid, random, monkeypatch):
    monkeypatch.setattr(overlap._run, "AIMED_SECONDS", 1e-9)
    u = random((SHAPE[0], SHAPE[1] + 1))
    field = field_of(grid, u, faces=1)
    totals = {
        "peak": Total("max", "fabs(u(0, 0))", faces=1),
        "steps": Total("sum", "floor(64 * u(0, 0))", records=3, every=2),
    }
    stencil = Stencil("u_next = u(0, 0) / peak - k", field, totals=totals, parameters={"k": 0.7})
    assert stencil.parameters == {"k": 0.7}
    with pytest.raises(ArgumentError, match="the total steps would hold 4 records"):
        stencil.run(8)
    for _ in range(2):
        stencil.run(6)
        sums = []
        for _ in range(6):
            u = u / abs(u).max() - 0.7
            sums.append(np.floor(64 * u[:, :-1]).sum())
        assert_array_equal(stencil.gather_total("steps"), sums[1::2])
    assert_holds(field, u)
    with pytest.raises(ArgumentError, match="no total with `records` named 'peak', only 'steps'"):
        stencil.gather_total("peak")


def test_a_tile_that_is_too_thin_is_named_by_its_direction(context):
    if context.ranks == 1:
        pytest.skip("no axis is cut")
    grid = Grid(context, (2 * context.ranks, 8), periodic=True, layout=(context.ranks, 1))
    with pytest.raises(ArgumentError, match="3 cells away along y, but the thinnest tile has 2"):
        Stencil(["u_next = u(0, 1)"] * 3, Field(grid))


COPY = "u_next = u(0, 0)"
BOTH = "u_next = 0; v_next = 0"


@pytest.mark.parametrize(
    ("rule", "options", "message"),
    [
        ([], {}, "at least one stage"),
        ([COPY, np.ones((3, 3))], {}, "must be an overlap.Stage"),
        (Stage(COPY, np.s_[::2]), {}, "without steps"),
        (Stage(COPY, np.s_[..., 19]), {}, "the index 19, on an axis of 19"),
        (Stage(BOTH, np.s_[:, -1]), {"temporaries": {"v": Temporary(faces=1)}}, "from the start"),
        (COPY, {"temporaries": ["v"]}, "`temporaries` must be a dict"),
        (COPY, {"probes": Probes((1, 2), 1)}, "`probes` must be a dict.*not Probes"),
        (COPY, {"temporaries": {"v": np.float32}}, r"Temporary\(dtype="),
        (Stage(COPY, [0] * 33), {}, "`boxes` gives the step more than 32"),
        (COPY, {"temporaries": {"v": "reflect"}}, "'reflect' is the wall 'mirror'"),
        (COPY, {"temporaries": {"v": Temporary(dtype="i2")}}, "cannot compute"),
        (COPY, {"tables": {"w": np.ones((2, 2))}}, r"`w` must be a row.*ravel\(\)"),
        (COPY, {"tables": {"w": [2**40]}}, r"\bw\b"),
        (COPY, {"sources": {"u": Sources([(1, 2, 3)], [1])}}, r"a row \(y, x\)"),
        (COPY, {"sources": {"u": Sources((1, 2), [[1, 2]])}}, r"needs \(steps, 1\)"),
        (COPY, {"sources": {"u": Sources((1, 2), [1], stage=1)}}, "no index of 1 stage"),
        (COPY, {"probes": {"u": Probes((1.5, 30), 1)}}, r"\(y, x\) = \(1.5, 30\), outside"),
        ("u_next = u(1, 0)", {}, "call Field.set_walls"),
        (COPY, {"totals": {"t": Total("dot", "1")}}, "among 'sum', 'min', 'max'"),
        (COPY, {"totals": {"t": Total("sum", "u(0, 0) // 2")}}, "is a comment"),
        (["v_next = 1", "u_next = v(1, 0)"], {"temporaries": {"v": None}}, "temporary v.*wall"),
    ],
)
def test_mistakes_are_named_as_in_python(grid, rule, options, message):
    with pytest.raises((overlap.Error, TypeError), match=message) as caught:
        Stencil(rule, Field(grid), **options)
    assert "ovl_" not in str(caught.value).lower()
