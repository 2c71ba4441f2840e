import numpy as np
import overlap
import pytest

JACOBI = "u_next = 0.25 * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1));"
LOPSIDED = np.array([[1, 0, 2, 0.5], [-1, 3, 0, 1], [0.25, 0, 1, 2]]) / 10


def jacobi(u):
    return 0.25 * (np.roll(u, -1, 1) + np.roll(u, 1, 1) + np.roll(u, -1, 0) + np.roll(u, 1, 0))


@pytest.mark.parametrize("mode", ["wrap", "constant", "reflect", "nearest", "mirror"])
def test_weights_are_scipys_correlation(context, random, correlate, mode):
    start = random((23, 31))
    got = overlap.apply(start, LOPSIDED, 5, mode=mode, cval=1.5, context=context, fuse=2)
    np.testing.assert_allclose(got, correlate(start, LOPSIDED, 5, mode=mode, cval=1.5), 1e-12)


def test_weights_serve_complex_arrays(context, random, correlate):
    start = random((9, 11)) + 1j * random((9, 11))
    got = overlap.apply(start, LOPSIDED, origin=(1, -1), context=context)
    np.testing.assert_allclose(got, correlate(start, LOPSIDED, 1, origin=(1, -1)), 1e-12)


@pytest.mark.parametrize(
    ("shape", "mode", "origin"),
    [
        ((1, 2), "wrap", 0),
        ((1, 2), "reflect", 0),
        ((3, 12), "nearest", (-1, 1)),
        ((1, 3), "mirror", 0),
        ((2, 9), "mirror", 0),
    ],
)
def test_tiny_and_thin_arrays_are_scipys_too(context, random, correlate, shape, mode, origin):
    start, weights, options = random(shape), random((4, 7)), {"mode": mode, "origin": origin}
    got = overlap.apply(start.tolist(), weights, 2, context=context, fuse=1, **options)
    np.testing.assert_allclose(got, correlate(start, weights, 2, **options), 1e-12)


def test_ranks_that_give_other_inputs_are_refused(context):
    if context.ranks == 1:
        pytest.skip("this needs several ranks")
    start = np.zeros((9, 9))
    with pytest.raises(overlap.ArgumentError, match="disagree on the inputs"):
        overlap.apply(start, JACOBI, inputs={"f": start} if context.rank else {}, context=context)


def test_a_rule_has_numpys_bits_and_leaves_its_input(context, random):
    start = random((20, 27)).astype("f4")
    before = start.copy()
    got = overlap.apply(start, JACOBI, 3, mode="wrap", context=context, fuse=2)
    assert (type(got), got.dtype) == (np.ndarray, np.float32)
    np.testing.assert_array_equal(got, jacobi(jacobi(jacobi(start))))
    np.testing.assert_array_equal(start, before)


def test_modes_go_by_axis_and_inputs_and_numbers_by_name(context, random):
    start, source = random((12, 17)), random((12, 17))
    rule = "/* u_next = 0; */ heat_next = heat(1, -1) + k * f(0, 0) + N"
    numbers = {"parameters": {"k": 0.5}, "constants": {"N": 2}}
    got = overlap.apply(
        start,
        rule,
        mode=("wrap", "constant"),
        cval=7,
        inputs={"f": source},
        context=context,
        fuse=1,
        **numbers,
    )
    padded = np.pad(np.roll(start, 1, 0), ((0, 0), (0, 1)), constant_values=7)
    np.testing.assert_array_equal(got, padded[:, 1:] + 0.5 * source + 2)


def test_without_a_context_a_rank_works_alone_on_any_array(context, random):
    start = random((20, 27)).astype(">f4")[::-1].T
    start[3, 3] = np.nan
    start.flags.writeable = False
    if context.rank == context.ranks - 1:
        got = overlap.apply(start, JACOBI, mode="wrap", fuse=2)
        np.testing.assert_array_equal(got, jacobi(start))


def test_a_tolerance_stops_it(context, random):
    old = start = random((9, 11))
    while np.linalg.norm((new := jacobi(old)) - old) > 0.1:
        old = new
    got = overlap.apply(start, JACOBI, 1e6, mode="wrap", tolerance=0.1, context=context, fuse=2)
    np.testing.assert_array_equal(got, new)
    options = {"mode": "wrap", "tolerance": 0.1, "context": context, "fuse": 2}
    np.testing.assert_array_equal(overlap.apply(start, JACOBI, **options), new)
    with pytest.raises(overlap.NotConvergedError, match="after 1 steps") as raised:
        overlap.apply(start, JACOBI, 1, **options)
    np.testing.assert_array_equal(raised.value.result, jacobi(start))


def test_divergence_raises_unless_it_is_wanted(context):
    start, options = np.full((9, 9), 1e300), {"context": context, "fuse": 1}
    with pytest.raises(overlap.DivergedError, match="by step 30"):
        overlap.apply(start, [[2]], 30, **options)
    assert np.isinf(overlap.apply(start, [[2]], 30, measure=False, **options)).all()


def test_only_offsets_without_bounds_are_told_to_give_their_reach(context):
    field = overlap.Field(overlap.Grid(context, (9, 9)))
    with pytest.raises(overlap.ArgumentError, match="give its `reach`"):
        overlap.Stencil("u_next = u(k, 0);", field, parameters={"k": 1})


def test_a_loop_over_offsets_is_fused_without_a_reach(context):
    field = overlap.Field(overlap.Grid(context, (64, 64), periodic=True))
    values = np.random.default_rng(1).integers(0, 9, (64, 64)).astype(float)
    field.write(values[field.tile])
    rule = "real s = 0; for (int k = -1; k <= 2; k++) s += u(k, 0); u_next = s;"
    stencil = overlap.Stencil(rule, field, fuse=3)
    stencil.run(3)
    for _ in range(3):
        values = sum(np.roll(values, -k, 1) for k in range(-1, 3))
    assert stencil.info.fuse == 3
    np.testing.assert_array_equal(field.read(), values[field.tile])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"array": np.zeros((2, 2, 2, 2))}, "1 to 3 axes"),
        ({"array": np.zeros((9, 9), "i2")}, "convert it to float64"),
        ({"array": np.zeros((0, 9))}, "is empty"),
        ({"array": np.ma.masked_all((9, 9))}, "has a mask"),
        ({"rule": [1, 2, 1]}, "2D array"),
        ({"rule": np.ones((3, 35))}, "at most 33 by 33"),
        ({"rule": "u(0, 0)"}, "assigns none"),
        ({"rule": JACOBI + "\0"}, "null character"),
        ({"rule": LOPSIDED, "origin": 2}, "outside the weights"),
        ({"origin": 1}, "goes with weights"),
        ({"array": np.zeros((9, 9), "u1"), "mode": "constant", "cval": 0.5}, "`cval` is 0.5"),
        ({"mode": "symmetric"}, "choose among 'reflect'"),
        ({"inputs": {"f": np.zeros((9, 8))}}, r"`f` has the shape \(9, 8\)"),
        ({"fuse": 2**64}, "too large"),
    ],
)
def test_refusals_name_the_cause_and_leave_nothing(context, changes, words):
    context._group.collect()
    before = len(context._group._resources)
    with pytest.raises(overlap.ArgumentError, match=words):
        overlap.apply(**{"array": np.zeros((9, 9)), "rule": JACOBI, **changes}, context=context)
    assert len(context._group._resources) == before
