"""Python's ints in a rule, and numbers that a type cannot hold."""

import numpy as np
import overlap
import pytest
from numpy.testing import assert_array_equal
from overlap import Field, Grid, Stencil

INTEGERS = {"dt": 1, "h": 2, "c": 100000, "k": -7, "big": 2**40 + 1}
# Each is C and Python alike. x is the cell's column.
EXPRESSIONS = [
    "dt / (h * h)",
    "c * c",
    "c * c * c * c",
    "-c * c / 3",
    "k / h + 1 / h + h / 3",
    "k % 5 + (x + k) % h + 7 % k",
    "x / h",
    "(x + 1) * c % 1003 + c * c % 7",
    "big - 1 - (dt << 40)",
    "(x < 5 / h) + abs(k) / h",
    "c * 1000 * 1000 / (x + 1)",
    "(x * c + h + 1) % 7 + (x & ((dt << h) - 1))",
    "(c * x * c - k * c * c + 1) % 1000 + (-(c * c * c) >> h)",
    "(c >> 32) + (k >> c) + (c >> (x + 30)) + (h << (x + 50)) % 1001",
    "0b11 / h",
]


@pytest.mark.parametrize("kind", ["parameters", "constants"])
@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_ints_give_what_python_gives(context, kind, dtype):
    cases = "".join(f"if (y == {y}) u_next = {text};\n" for y, text in enumerate(EXPRESSIONS))
    wanted = [[float(eval(text, {**INTEGERS, "x": x})) for x in range(9)] for text in EXPRESSIONS]
    start = np.zeros_like(wanted, dtype)
    got = overlap.apply(start, f"u_next = 0; {cases}", context=context, fuse=1, **{kind: INTEGERS})
    assert_array_equal(got, np.array(wanted, dtype))


def test_a_quotient_meets_floats_as_in_numpy(context, random):
    start = random((9, 11)).astype("f4")
    prelude = "#define OVER(a, b) a / (b)\nstatic const real w[N + 1] = {1 / N, 2 / N};"
    rule = """
        #if N == 3
        u_next = OVER(dt, h * h) * u(N - 2, 0) + w[1];
        #endif
        for (int i = 0; i < h; i++) u_next += (int)(N / 2);
    """
    numbers = {"parameters": {"dt": 1, "h": 3}, "constants": {"N": 3}, "prelude": prelude}
    got = overlap.apply(start, rule, mode="wrap", reach=1, context=context, fuse=1, **numbers)
    assert_array_equal(got, 1 / 9 * np.roll(start, -1, 1) + 2 / 3 + 1 + 1 + 1)


@pytest.mark.parametrize("kind", ["parameters", "constants"])
def test_ints_among_cs_types(context, kind):
    prelude = "typedef struct { int k; } count;\n#define D(k) (k <= 1 ? u(k, 0) : 0)"
    cases = {
        "uint32_t s = 2654435761u; u_next = s * (2 * h + 1) >> 8;": 2654435761 * 5 % 2**32 >> 8,
        "int64_t square = c * c; u_next = square * c;": 299792458**3,
        "count g = {3}; u_next = 1 / (g.k * h);": 1 / 6,
        "real m = m(0, 0); u_next = m + m(1, 0) / h;": 1.5,
        "u_next = floor(n / 1000000);": 99,
        "u_next = (D(1) + D(2)) / (h * h);": 0.25,
    }
    rule = "u_next = 0;" + "".join(f"if (x == {x}) {{ {text} }}" for x, text in enumerate(cases))
    start = np.ones((9, len(cases)), "f4")
    options = {kind: {"h": 2, "c": 299792458, "n": 99999999}, "inputs": {"m": start.astype("i4")}}
    got = overlap.apply(start, rule, prelude=prelude, reach=1, context=context, fuse=1, **options)
    assert_array_equal(got[0], np.array([float(value) for value in cases.values()], "f4"))


def test_an_int_of_a_given_type_is_cs(context):
    numbers = {"a": (7, "i4"), "b": (2, "i4")}
    got = overlap.apply(np.zeros((9, 9)), "u_next = a / b;", parameters=numbers, context=context)
    assert (got == 3).all()


@pytest.mark.parametrize(
    ("rule", "options", "words"),
    [
        ("u_next = a;", {"parameters": {"a": 1e-50}}, "a is f32, in which that is 0"),
        ("u_next = a;", {"constants": {"a": 1e39}}, "infinite"),
        ("u_next = a;", {"parameters": {"a": 2**53 + 1}}, "whole numbers from"),
        ("u_next = a;", {"parameters": {"a": 10**400}}, "too large"),
        ("u_next = u(a / 2, 0);", {"parameters": {"a": 2}}, "an integer is needed"),
        ("u_next = 1 << a;", {"parameters": {"a": 64}}, "outgrew 64 bits"),
        ("u_next = a * a * a % 7;", {"parameters": {"a": 2**22}}, "outgrew 64 bits"),
        ("u_next = step % a;", {"parameters": {"a": 0}}, "remainder by 0"),
        ("u_next = u(0, 0) * a // 2", {"parameters": {"a": 8}}, "write floor"),
        ("u_next = u(2, 0) + 1 / a;", {"parameters": {"a": 8}, "reach": 1}, r"u\(2, 0\), which"),
        ("u_next = 1 / 4 * u(1, 0);", {}, "divides integers"),
        ("real s; u_next = s;", {}, "read before it is set"),
        ("u_next = u(1, 0);", {"mode": "constant", "cval": 1e39}, "f32 cannot hold"),
        ([[1e-50, 2e-50]], {}, "0 in f32"),
    ],
)
def test_what_f32_would_get_wrong_is_refused(context, rule, options, words):
    with pytest.raises(overlap.Error, match=words):
        overlap.apply(np.ones((9, 9), "f4"), rule, context=context, **options)


def test_a_tolerance_whose_square_vanishes_is_refused(context):
    with pytest.raises(overlap.ArgumentError, match="below 1e-150"):
        overlap.apply(np.full((9, 9), 1e-170), [[0.5]], tolerance=1e-180, context=context, fuse=1)


def test_an_int_parameter_takes_no_fraction_later(context):
    stencil = Stencil("u_next = 1 / h;", Field(Grid(context, (9, 9))), parameters={"h": 2}, fuse=1)
    with pytest.raises(overlap.ArgumentError, match="make it a float"):
        stencil.set_parameters(h=0.5)
    stencil.set_parameters(h=8)
    stencil.run(1)
    assert (stencil.fields["u"].read() == 0.125).all()
    assert stencil.parameters == {"h": 8}


def test_masked_and_huge_values_are_not_stored(context):
    field = Field(Grid(context, (4, 4)), "f4")
    masked = np.ma.masked_greater(np.diag([1, 1, 1, 9e36]), 1e30)

    class Variable:  # as netCDF4's
        def __array__(self, dtype=None, copy=None):
            return masked

    for store in (
        lambda: field.scatter(Variable()),
        lambda: overlap.apply(Variable(), [[1]]),
        lambda: field.scatter(masked),
        lambda: field.scatter(list(masked)),
        lambda: field.fill(np.ma.masked),
        lambda: field.fill(lambda y, x: np.ma.masked_less(x + y, 99)),
        lambda: field.set_walls("constant", np.ma.masked),
        lambda: Stencil(masked, field),
    ):
        with pytest.raises(overlap.ArgumentError, match="has a mask"):
            store()
    with pytest.raises(overlap.ArgumentError, match="too large for float32"):
        field.fill(1e39)
    assert not field.read().any()
    field.scatter(np.ma.masked_less(np.ones((4, 4)), 0))
    assert field.read().all()


@pytest.mark.parametrize("comment", ["2D", "3x3", "1e-3", "1.", "half of a"])
def test_a_comment_that_is_no_divisor_is_a_comment(context, comment):
    rule = f"u_next = u(0, 0) // {comment}\n + a;"
    got = overlap.apply(np.ones((9, 9)), rule, context=context, parameters={"a": 2})
    assert_array_equal(got, np.full((9, 9), 3.0))
