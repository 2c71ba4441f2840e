"""What `apply` does with its caller's arrays, and the plans that it keeps."""

import contextlib
import types

import numpy as np
import overlap
import pytest

RULE = "u_next = 0.5 * u(1, 0) + 0.25 * u(0, -1);"
SETTINGS = types.ModuleType("settings")
SCALE = 2.0


def step(u, steps=1):
    for _ in range(steps):
        padded = np.pad(u, 1, "symmetric")
        u = 0.5 * padded[1:-1, 2:] + 0.25 * padded[:-2, 1:-1]
    return u


def kept(context):
    return [plan for _, plan in context._plans._plans.values()]


@pytest.fixture(autouse=True)
def no_plans(context):
    overlap.clear_plans(context)


class Foreign:
    """An array that has nothing but DLPack."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize("steps", [0, 1, 2, 5, 40])
def test_arrays_may_lie_in_any_way_and_out_may_be_the_array(context, random, steps):
    whole, options = random((44, 72)), {"context": context, "fuse": 2}
    for cut in (np.s_[:22, :], np.s_[::2, ::-1], np.s_[21::-1]):
        start = whole[cut]
        before, wanted = start.copy(), step(start, steps)
        start.flags.writeable = False
        np.testing.assert_array_equal(overlap.apply(start, RULE, steps, **options), wanted)
        np.testing.assert_array_equal(start, before)
        around = np.full((24, 72), 7.0)
        for out in (around[1:-1], np.empty((72, 22)).T, before):
            assert overlap.apply(before, RULE, steps, out=out, **options) is out
            np.testing.assert_array_equal(out, wanted)
        assert (around[[0, -1]] == 7).all()
    before = whole[:22].copy()
    overlap.apply(whole[:22], RULE, steps, out=whole[1:23], measure=False, **options)
    np.testing.assert_array_equal(whole[1:23], step(before, steps))
    assert len(kept(context)) == 1


def test_a_short_run_leaves_the_plans_buffers_alone(context, random):
    if context.ranks > 1 or context.device == "gpu":
        pytest.skip("only arrays on the device of one rank are read where they lie")
    overlap.apply(random((9, 11)), RULE, context=context)
    assert not kept(context)[0].stencil.fields["u"].read().any()


def test_a_system_comes_back_in_its_form(context, random):
    a, b = random((9, 11)), random((9, 11)).astype("f4")
    got = overlap.apply({"a": a, "b": b}, "a_next = b(0, 0); b_next = a(0, 0);", context=context)
    assert list(got) == ["a", "b"]
    np.testing.assert_array_equal(got["a"], b)
    out = [a.copy(), b.copy()]
    got = overlap.apply(out, lambda a, b: (b, a), out=out, context=context, measure=False)
    assert got[0] is out[0] and type(got) is list
    np.testing.assert_array_equal(got, [b, a.astype("f4")])


@pytest.mark.parametrize(
    ("out", "words"),
    [
        (np.zeros((9, 8)), r"`out` must be float64 of shape \(9, 9\), not float64 of \(9, 8\)"),
        (np.zeros((9, 9), "f4"), "not float32"),
        (np.zeros((9, 9), ">f8"), "cannot be written where it lies"),
        (np.zeros((9, 9)).tolist(), "cannot be written where it lies"),
        (np.broadcast_to(0.0, (9, 9)), "cannot be written where it lies"),
    ],
)
def test_an_out_that_would_not_get_the_result_is_refused(context, out, words):
    with pytest.raises(overlap.ArgumentError, match=words):
        overlap.apply(np.zeros((9, 9)), RULE, out=out, context=context)


def test_divergence_names_the_field_and_spares_an_array_that_is_also_out(context):
    arrays = (np.ones((9, 9)), np.ones((9, 9), complex))
    for out in (None, arrays):
        with pytest.raises(overlap.DivergedError, match="in `psi` by step 1"):
            overlap.apply(arrays, lambda h, psi: (h, psi / (h - 1)), out=out, context=context)
    assert (arrays[1] == 1).all()


def test_dlpack_serves_in_and_out(context, random):
    start, out = random((9, 11)), np.empty((9, 11))
    overlap.apply(Foreign(start), RULE, out=Foreign(out), context=context)
    np.testing.assert_array_equal(out, step(start))
    if context.device == "cpu":
        grid = overlap.Grid(context, (9, 11))
        tile = start[grid.tile].copy()
        assert np.shares_memory(np.from_dlpack(overlap.Field.wrap(grid, Foreign(tile))), tile)


def test_a_plan_serves_other_values_and_parameters(context, random):
    for rule in ("u_next = k * u(0, 0);", lambda u, k: k * u):
        for k in (2.0, 3.0, 2, 2**40):
            start = random((9, 11))
            got = overlap.apply(start, rule, parameters={"k": k}, context=context)
            np.testing.assert_array_equal(got, k * start)
    assert len(kept(context)) == 6  # one for each kind of number


def test_a_function_is_traced_once(context):
    calls = []

    def function(u):
        calls.append(1)
        return np.maximum(u, SCALE * u[0, 1])

    for _ in range(3):
        overlap.apply(np.ones((9, 9)), function, 2, context=context, fuse=1)
    assert len(calls) == len(kept(context)) == 1


def test_no_change_that_a_rule_can_see_is_missed(context, monkeypatch):
    def helper(u):
        return SCALE * u

    def scaled(u, settings):
        return settings.k * u

    def imports(u):
        from test_calls import SCALE

        return SCALE * u

    numbers, array, holder = [2.0], np.array([[2.0]]), types.SimpleNamespace(k=2.0)
    rules = (
        array,
        lambda u: SCALE * u,
        lambda u: helper(u),
        lambda u: numbers[0] * u,
        lambda u, by=array: by[0, 0] * u,
        lambda u: holder.k * u,
        lambda u: SETTINGS.k * u,
        lambda u: scaled(u, SETTINGS),
        imports,
    )
    for k in (2.0, 3.0):
        numbers[0] = array[0, 0] = holder.k = SETTINGS.k = k
        monkeypatch.setitem(globals(), "SCALE", k)
        for rule in rules:
            assert (overlap.apply(np.ones((9, 9)), rule, context=context) == k).all()


def test_kept_plans_are_bounded_and_can_be_freed(context, monkeypatch):
    def open_objects():
        return len(context._group._resources)

    before = open_objects()
    monkeypatch.setattr(overlap._kept, "MOST_PLANS", 3)
    monkeypatch.setattr(overlap._kept, "MOST_BYTES", 16 * 100 * 100 // context.ranks)
    for rows, left in ((10, 1), (11, 2), (12, 3), (13, 3), (80, 2), (101, 2)):
        overlap.apply(np.ones((rows, 100)), RULE, context=context)
        assert len(kept(context)) == left and open_objects() == before + 3 * left
    overlap.clear_plans(context)
    assert open_objects() == before


def test_a_bar_shows_the_progress_on_one_rank(context, capsys):
    overlap.apply(np.ones((9, 9)), RULE, 500, progress=True, context=context, fuse=2)
    shown = capsys.readouterr().err
    assert (
        "100%, 500 of 500 steps" in shown and shown[-1] == "\n" if not context.rank else not shown
    )
    taken = []
    overlap.apply(np.ones((9, 9)), RULE, 500, progress=taken.append, context=context, fuse=2)
    assert taken[-1] == 500


def test_a_repeated_call_misses_no_change(random):
    weights, numbers = random((3, 3)), [2.0]
    for _ in range(3):
        weights[1, 1] = numbers[0] = numbers[0] + 1
        for shape, dtype, mode in 2 * [((9, 11), "f8", "wrap"), ((9, 11), ">f8", "nearest")]:
            start, options = random(shape).astype(dtype), {"mode": mode}
            for rule in (weights, lambda u: numbers[0] * u[0, 1]):
                wanted = overlap.apply(start, rule, **options, fuse=1)
                np.testing.assert_array_equal(overlap.apply(start, rule, **options), wanted)
                out = start.astype("f8")
                np.testing.assert_array_equal(overlap.apply(out, rule, out=out, **options), wanted)
    overlap.clear_plans()
    assert not overlap._repeat._plans
    for start in (np.ones((9, 11)), np.ones((9, 11)), np.zeros((9, 11))):
        with contextlib.nullcontext() if start.any() else pytest.raises(overlap.DivergedError):
            overlap.apply(start, lambda u: 1 / u)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda u: overlap.Halo(overlap.HaloEntry(u, (0, 3))), r"`depth` of `fields\[0\]` along x"),
        (lambda u: overlap.Grid(u.grid.context, (9, 9), layout=(-1, 1)), "`layout` along y is"),
        (lambda u: overlap.Stencil(RULE, u, real="i4"), "`real` must be float64 or float32"),
        (lambda u: overlap.Stencil(lambda x: x[0, 1], u), r"read x up to 1 .* Field\.set_walls"),
        (lambda u: overlap.Stencil(RULE, u, inputs={"f": u}), "^`f` is in the stencil already"),
        (lambda u: overlap.Stencil(RULE, u, parameters={"x": 1}), "^`x` has a meaning"),
        (lambda u: overlap.apply([1.0], lambda u: u, inputs={"u": [1.0]}), "`u` is given twice"),
    ],
)
def test_messages_have_pythons_names(context, call, words):
    with pytest.raises(overlap.ArgumentError, match=words):
        call(overlap.Field(overlap.Grid(context, (9, 9))))


def test_a_rule_leaves_only_valid_bools(context):
    got = overlap.apply(np.arange(9) > 5, [1, 1, 1], context=context)
    assert got.view("u1").tolist() == [0] * 5 + [1] * 4
