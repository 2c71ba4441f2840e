"""Rules as Python functions. Each is also run by NumPy, on arrays that take offsets."""

import math

import numpy as np
import overlap
import pytest

PADS = {"reflect": "symmetric", "nearest": "edge", "mirror": "reflect", "wrap": "wrap"}


def twin(mode, cval=0):
    """A class of arrays in which u[dy, dx] is a padded shift."""

    class Shifting(np.ndarray):
        def __getitem__(self, offsets):
            pad = {"mode": PADS[mode]} if mode in PADS else {"constant_values": cval}
            padded = np.pad(np.asarray(self), 4, **pad)
            offsets = np.atleast_1d(offsets)
            cut = (slice(4 + by, 4 + by + n) for by, n in zip(offsets, self.shape))
            return padded[tuple(cut)].view(Shifting)

        def __array_function__(self, function, types, operands, options):
            result = super().__array_function__(function, types, operands, options)
            return result.view(Shifting) if isinstance(result, np.ndarray) else result

    return Shifting


def by_numpy(function, arrays, steps, mode, cval=0, **others):
    kind = twin(mode, cval)
    others = {name: x.view(kind) if np.ndim(x) > 1 else x for name, x in others.items()}
    for _ in range(steps):
        made = function(*(array.copy().view(kind) for array in arrays), **others)
        made = made if isinstance(made, tuple) else (made,)
        arrays = [np.asarray(new).astype(old.dtype) for new, old in zip(made, arrays)]
    return arrays


def assert_same_bits(got, wanted):
    assert (type(got), got.dtype) == (np.ndarray, wanted.dtype)
    np.testing.assert_array_equal(got, wanted)


def laplacian(u):
    return u[1, 0] + u[-1, 0] + u[0, 1] + u[0, -1] - 4 * u


def cahn_hilliard(p, kappa, dt):
    return p + dt * laplacian(p * p * p - p - kappa * laplacian(p))


def yee(ez, hx, hy, ce, dt):
    hx -= dt * (ez - ez[-1, 0])
    hy += dt * (ez - ez[0, -1])
    return ez + ce * (hy[0, 1] - hy - hx[1, 0] + hx), hx, hy


def rk3(u, dt):
    def rate(v):
        return np.where(v > 0.5, v[0, -1] - v, v - v[0, 1]) * v + laplacian(v) / 8

    u1 = u + dt * rate(u)
    u2 = 3 / 4 * u + (u1 + dt * rate(u1)) / 4
    return u / 3 + 2 / 3 * (u2 + dt * rate(u2))


def rk4(u, dt):
    k1 = laplacian(u)
    k2 = laplacian(u + dt / 2 * k1)
    k3 = laplacian(u + dt / 2 * k2)
    return u + dt / 6 * (k1 + 2 * k2 + 2 * k3 + laplacian(u + dt * k3))


def reads_old_and_new(a, b):
    new = a[0, 1] - b
    return new, new[1, 0] + a[0, -1]


def schroedinger(psi, dt, phase):
    half = psi + 0.5j * dt * laplacian(psi)
    return psi + phase * dt * laplacian(half)


SCHEMES = [
    (lambda u: 0.25 * (u[1, 0] + u[-1, 0] + u[0, 2] + u[0, -1]), ["f4"], "wrap", {}),
    (cahn_hilliard, ["f4"], "reflect", {"kappa": 0.5, "dt": 0.01}),
    (yee, ["f4"] * 3, "constant", {"dt": 0.3}),
    (rk3, ["f8"], "nearest", {"dt": 0.1}),
    (rk4, ["f4"], "mirror", {"dt": np.float64(0.1)}),
    (reads_old_and_new, ["f8", "f4"], "constant", {}),
]


@pytest.mark.parametrize(("function", "dtypes", "mode", "numbers"), SCHEMES)
def test_schemes_have_numpys_bits(context, random, function, dtypes, mode, numbers):
    arrays = tuple(random((26, 31)).astype(dtype) for dtype in dtypes)
    inputs = {"ce": random((26, 31)).astype("f4")} if function is yee else {}
    options = {"mode": mode, "cval": 0.5, "inputs": inputs, "context": context, "fuse": 2}
    for scale in (1, 0.7):
        numbers = {name: scale * value for name, value in numbers.items()}
        got = overlap.apply(arrays, function, 3, parameters=numbers, **options)
        for pair in zip(got, by_numpy(function, arrays, 3, mode, 0.5, **inputs, **numbers)):
            assert_same_bits(*pair)


def test_complex_fields_have_stages_and_parameters(context, random):
    psi = (random((20, 22)) + 1j * random((20, 22))).astype("c8")
    for numbers in ({"dt": 0.1, "phase": 1j}, {"dt": 0.2, "phase": 0.6 - 0.8j}):
        options = {"mode": "constant", "cval": 1 - 2j, "parameters": numbers, "context": context}
        got = overlap.apply(psi, schroedinger, 3, fuse=2, **options)
        (wanted,) = by_numpy(schroedinger, [psi], 3, "constant", 1 - 2j, **numbers)
        assert got.dtype == psi.dtype
        np.testing.assert_allclose(got, wanted, 1e-5)


def test_lines_volumes_positions_and_tables(context, random):
    def volume(u, x, z, ny, step, w):
        return u[1, 0, -1] * w[x + 1] + (z * ny + step) % 3

    start, w = random((6, 7, 8)), random(9)
    z, _, x = np.ogrid[:6, :7, :8]
    wanted = start
    for step in (1, 2):
        wanted = np.roll(wanted, (-1, 1), (0, 2)) * w[x + 1] + (z * 7 + step) % 3
    for _ in range(2):  # the steps count from 1 again
        got = overlap.apply(start, volume, 2, mode="wrap", tables={"w": w}, context=context, fuse=1)
        assert_same_bits(got, wanted)
    line = overlap.apply(w, lambda x: x[2] - np.roll(x, 1), mode="wrap", context=context)
    assert_same_bits(line, np.roll(w, -2) - np.roll(w, 1))


def test_life_on_any_type_of_integer(context, random):
    def life(cells):
        count = sum(cells[j, i].astype("u1") for j in (-1, 0, 1) for i in (-1, 0, 1) if i or j)
        return np.where((count == 3) | ((count == 2) & (cells == 1)), 1, 0)

    for dtype in (bool, int):
        start = (random((12, 14)) < 0.4).astype(dtype)
        got = overlap.apply(start, life, 4, mode="wrap", context=context, fuse=1)
        assert_same_bits(got, *by_numpy(life, [start], 4, "wrap"))


def test_a_stencil_takes_faces_components_levels_and_totals(context, random):
    def step(u, v, u_prev, top, k):
        flux = overlap.temporary(k * (u - u[0, -1]), faces=1)
        return {"u": u_prev + (flux[0, 1] - flux) / top, "v": v[::-1] * u + v.sum(0)}

    grid = overlap.Grid(context, (12, 16))
    u, before, v = overlap.Field(grid), overlap.Field(grid), overlap.Field(grid, components=2)
    values = [random((12, 16)), random((12, 16)), random((12, 16, 2))]
    for field, start in zip((u, before, v), values):
        field.write(start[field.tile])
    u.set_walls("mirror")
    totals = {"top": overlap.Total("max", "u(0, 0)")}
    options = {"remember": {"u": before}, "totals": totals, "parameters": {"k": 1.0}}
    stencil = overlap.Stencil(step, {"u": u, "v": v}, fuse=1, **options)
    stencil.set_parameters(k=0.25)
    stencil.run(2)
    now, old, pair = values
    for _ in range(2):
        flux = 0.25 * np.diff(np.pad(now, ((0, 0), (1, 1)), "edge"))
        pair = pair[..., ::-1] * now[..., None] + pair.sum(-1, keepdims=True)
        now, old = old + np.diff(flux) / now.max(), now
    assert stencil.parameters == {"k": 0.25}
    assert_same_bits(u.read(), now[u.tile])
    assert_same_bits(v.read(), pair[v.tile])


def test_stages_follow_the_numbers_of_walls_and_parameters(context, random):
    u = overlap.Field(overlap.Grid(context, (24, 26)), "f4")
    start = random((24, 26)).astype("f4")
    u.write(start[u.tile])
    u.set_walls("constant", 1)
    stencil = overlap.Stencil(cahn_hilliard, u, parameters={"kappa": 1, "dt": 0.0}, fuse=1)
    u.set_walls("constant", 0.25)
    stencil.set_parameters(dt=0.01)
    stencil.run(2)
    (wanted,) = by_numpy(cahn_hilliard, [start], 2, "constant", 0.25, kappa=1, dt=0.01)
    assert_same_bits(u.read(), wanted[u.tile])
    with pytest.raises(overlap.ArgumentError, match=r"`kappa` is now 0\.5, but was whole"):
        stencil.set_parameters(kappa=0.5)


def test_a_value_of_fields_whose_walls_differ_needs_its_own(context, random):
    arrays = (random((9, 9)), random((9, 9)))
    options = {"walls": {"b": overlap.Wall("mirror", -1)}, "context": context}
    with pytest.raises(overlap.ArgumentError, match=r"test_functions.py:\d+ is read 1 behind the"):
        overlap.apply(arrays, lambda a, b: ((a + b)[0, 1], b), **options)
    got, _ = overlap.apply(
        arrays, lambda a, b: (overlap.temporary(a + b, "constant")[0, 1], b), **options
    )
    assert_same_bits(got, np.pad(sum(arrays), ((0, 0), (0, 1)))[:, 1:])


def test_the_text_is_what_one_would_write():
    u = np.zeros((4, 4), "f4")
    text = overlap.trace(u, lambda u: 0.25 * (u[1, 0] + u[0, -1]))
    assert text == "u_next = 0.25f * (u(0, 1) + u(-1, 0));"
    stages = overlap.trace((u, u, u), yee, inputs={"ce": u}, parameters={"dt": 1.0}).split("/*")
    assigned = [[line.split()[0] for line in one.splitlines()[1:]] for one in stages[1:]]
    assert [sorted({*one} - {"const"}) for one in assigned] == [
        ["hx_next", "hy_next"],
        ["ez_next"],
    ]
    assert overlap.trace(u, rk4, parameters={"dt": 0.1}).count("(0, 1)") == 4


def test_any_name_of_pythons_serves(context, random):
    start = random((5, 6))
    got = overlap.apply(
        {"θ": start},
        lambda θ, float, _k, t1: (θ * _k)[0, 1] + float + t1,
        mode="wrap",
        inputs={"float": start},
        parameters={"_k": 2, "t1": 0.5},
        context=context,
    )
    assert_same_bits(got["θ"], np.roll(start * 2, -1, 1) + start + 0.5)


def test_stacks_act_as_arrays_with_one_more_axis(context, random):
    weights = np.array([0.1, 0.2, 0.7], "f4")[:, None, None]

    def relax(f, k):
        shifted = np.zeros_like(f)
        for c in range(3):
            shifted[c] = f[c][0, c - 1]
        shifted -= k * (shifted - weights * shifted.sum(axis=0))
        return np.where(shifted > 0.2, shifted, f[[2, 1, 0]][:, 1, 0])

    start = random((3, 8, 9)).astype("f4")
    f = overlap.Field(overlap.Grid(context, (8, 9), periodic=True), "f4", components=3, planar=True)
    f.write(start[(..., *f.tile)])
    overlap.Stencil(relax, f, parameters={"k": 0.6}, fuse=1).run(1)
    g = np.stack([np.roll(start[c], 1 - c, 1) for c in range(3)])
    g -= 0.6 * (g - weights * g.sum(0))
    assert_same_bits(f.read(), np.where(g > 0.2, g, np.roll(start[::-1], -1, 1))[(..., *f.tile)])


@pytest.mark.parametrize("count", range(1, 14))
def test_a_stack_of_any_length_is_sorted(count):
    bits = (np.arange(2**count) >> np.arange(count)[:, None] & 1).astype(bool)
    np.testing.assert_array_equal(overlap._stack._ordered(bits, np.minimum), np.sort(bits, 0))


def test_an_integer_parameter_is_not_cut_to_the_arrays_type(context):
    start = np.array([0, 50, 200, 255], "u1")
    for k in (60, 300, -1):
        options = {"parameters": {"k": k}, "context": context}
        got = overlap.apply(start, lambda u, k: np.clip(u, 0, abs(k)) // 2 + (u < k), **options)
        assert_same_bits(
            got, (start.astype(int).clip(0, abs(k)) // 2 + (start.astype(int) < k)).astype("u1")
        )
    with pytest.raises(overlap.ArgumentError, match="gives -1, which is too large for the uint8"):
        overlap.apply(start, lambda u, k: u + k, **options)
    for rule in ("u_next = u(0) + k;", lambda u, k: u + k):
        overlap.apply(start, rule, parameters={"k": (1, "u1")}, context=context)
        with pytest.raises(overlap.ArgumentError, match=r"`k` is 2\.5, which uint8 cannot hold"):
            overlap.apply(start, rule, parameters={"k": (2.5, "u1")}, context=context)


def test_values_and_inputs_take_a_constant_wall_in_their_own_type(context):
    start, options = np.arange(4.0), {"mode": "constant", "context": context}
    got = overlap.apply(
        start, lambda u, m: (u > 2)[1] + 2.0 * m[1], cval=20, inputs={"m": start < 2}, **options
    )
    assert got.tolist() == [2, 0, 1, 3]
    got, _ = overlap.apply((start, start), lambda a, b: ((a + b)[1], b), cval=np.nan, **options)
    assert_same_bits(got, np.array([2, 4, 6, np.nan]))


def test_walls_that_come_to_differ_are_refused(context):
    grid = overlap.Grid(context, 12)
    fields = overlap.Field(grid), overlap.Field(grid)
    for field in fields:
        field.set_walls("constant", 1)
    stencil = overlap.Stencil(lambda a, b: ((a + b)[1], b), fields, fuse=1)
    fields[0].set_walls("constant", 5)
    for _ in range(2):
        with pytest.raises(overlap.ArgumentError, match="a wall that has changed"):
            stencil.run(1)


def test_points_and_changes_in_place_go_by_the_functions_names(context):
    def step(x, x_):
        x_ += x
        return {"x": x}

    grid = overlap.Grid(context, 12)
    fields = {"x": overlap.Field(grid), "x_": overlap.Field(grid)}
    points = {"sources": {"x": overlap.Sources([3], [2])}, "probes": {"x_": overlap.Probes([3], 3)}}
    stencil = overlap.Stencil(step, fields, fuse=1, **points)
    stencil.run(3)
    assert stencil.info.changes == ("x", "x_")
    records = stencil.gather_probes("x_")
    assert context.rank or records.ravel().tolist() == [0, 2, 4]


def assigns(u):
    u[0, 0] = 1


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda u: u if u > 0 else 0, r"np\.where\(condition, a, b\)"),
        (lambda u: max(u, u[0, 1]), r"np\.maximum"),
        (lambda u: (u > 0) and (u < 1), "&, | and ~"),
        (lambda u: math.exp(u), r"np\.exp for math\.exp"),
        (lambda u: np.mean([u, u[0, 1]], 0), r"no list, but a stack"),
        (lambda u: np.sum([u > 0, u > 1], 0), r"no list, but a stack"),
        (lambda u: np.stack([u, u]).sum(), "axis=0"),
        (lambda u: np.stack([u, u])[0, 1], r"f\[c\]\[dy, dx\]"),
        (lambda u: u[1:-1, 1:-1], r"no slices.*u\[dy, dx\]"),
        (lambda u: u[1], "for each axis"),
        (lambda u: u[0, 17], "at most 16"),
        (lambda u: u[u > 0], "fixed integer"),
        (lambda u: u / u.max(), "Total"),
        (lambda u: u - np.mean(u), "Total"),
        (lambda u: sum(u), "cannot go through"),
        (lambda u: u * np.ones((4, 4)), "`inputs`"),
        (lambda u: np.ones(4) * u, "`tables`"),
        (lambda u: np.gradient(u), r"np\.gradient cannot be traced"),
        (lambda u: np.nextafter(u, 1), r"np\.nextafter of float64"),
        (lambda u: np.roll(u, 1, 0), 'mode="wrap"'),
        (lambda u: np.sqrt(u > 0), "float16"),
        (lambda u: u / u.shape[0], "nx"),
        (lambda u, k: u if k else -u, "`k` may change"),
        (lambda u, k: u * math.sqrt(k + 1), r"`\(k \+ 1\)` may change.*np\.sqrt"),
        (assigns, "return its next value"),
    ],
)
def test_what_cannot_be_traced_raises_at_its_line_with_advice(function, words):
    numbers = {"k": 1.0} if function.__code__.co_argcount > 1 else {}
    with pytest.raises(overlap.TraceError, match=words) as raised:
        overlap.trace(np.zeros((4, 4)), function, parameters=numbers)
    assert function.__code__ in [entry.frame.code.raw for entry in raised.traceback]


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda u: None, "must return the next value of u"),
        (lambda u: (u, u), "must return the next value of u"),
        (lambda u: {"v": u}, "returns `v`"),
        (lambda u: u / 2, "returns float64 for `u`, which is of int32"),
        (lambda u, dt: u, "takes `dt`; give that in `inputs` or `parameters`"),
        (lambda: 1, "must take an argument"),
    ],
)
def test_a_function_that_does_not_fit_is_named(context, function, words):
    with pytest.raises(overlap.TraceError, match=rf"test_functions.py:\d+ {words}"):
        overlap.apply(np.zeros((4, 4), "i4"), function, context=context)
