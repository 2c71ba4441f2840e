"""NumPy's functions in traced rules, on all pairs of some awkward values."""

import numpy as np
import overlap
import pytest

FLOATS = [0.0, -0.0, 1, -1, 2, -3, 0.5, -2.5, 1.5, 0.1, 7.3, 1e-30, -1e30, np.inf, -np.inf, np.nan]
INTEGERS = [0, 1, -1, 2, -3, 7, 8, 31, 32, 63, 64, 100, -128, 2**31 - 1, -(2**31), -(2**63)]

COMMON = """a + b; a - b; a * b; -a; abs(a); a // b; a % b; np.fmod(a, b); a // 3; a % 3; a**2
    np.maximum(a, b); np.minimum(a, b); np.sign(a); a < b; a >= b; a != b; np.clip(a, 1, 5)
    np.where(a, b, 3); np.logical_xor(a, b); np.logical_not(a); a / b; np.isfinite(a)
    np.select([a > 1, b > 1], [a, b], 4); np.full_like(a, 3) - b"""
OF_FLOATS = """np.sqrt(a); np.floor(a); np.ceil(a); np.trunc(a); np.round(a); np.round(a, 1)
    a * 0.1; np.copysign(a, b); np.signbit(a); np.isnan(a); np.isinf(a); np.heaviside(a, b); a**-1
    a + 1e-50; np.deg2rad(a); np.rad2deg(a); a * np.float64(0.1); a.astype("f8") * b
    np.where(a > 1, np.nan, b); np.fmax(a, b) + 0; a - -np.inf; (a > 0) * b; (a > 0) + (b > 0)
    np.stack([a, b, a]).sum(0) + 0; np.median(np.stack([a, b, a * b, -a, b - 1]), 0) + 0
    np.median(np.stack([a, b, 2 * a, -b]), 0) + 0; np.sort(np.stack([b, a, a + b]), 0)[1] + 0
    (np.array([0.1, 3])[:, None, None] * np.stack([a, b])).max(0) + 0
    np.stack([a, b]).mean(0) + 0"""
OF_INTEGERS = """a & b; a | b; a ^ b; ~a; a << b; a >> b; a << 3; a >> 2; a**5; a * 0.5; a < 300
    a.astype("i1") * b.astype("i1"); a.astype("u2") * b.astype("u2"); a.astype("u4") // 5 - 1
    a.astype("i2") - b.astype("u1"); a.astype("u8") >> 60; ~(a > b); a.astype(bool) * 3; a == -1"""
OF_BYTES = """np.clip(a, -5, 300); np.stack([a, b]).sum(0) // 2; np.stack([a > 1, b > 1]).sum(0)"""
EXACT_COMPLEX = """a + b; a - 2; -a; a.conj(); a.real * b; a.imag; a / 3; a / b; a == b; 1j * a
    np.where(a.real > 0, a, 1j); np.isfinite(a)"""
ROUGH_COMPLEX = """a * b; abs(a); np.angle(a); np.exp(a); np.log(a); np.sqrt(a); a**3; a**-2; a**b
    np.sin(a); np.cos(a); np.sinh(a); np.cosh(a); np.log10(a)"""
ROUGH = """np.exp(a); np.log(a); np.log1p(a); np.expm1(a); np.sin(a); np.tanh(a); np.arctan2(a, b)
    np.arcsin(a); np.arcsinh(a); np.arccosh(a); np.arctanh(a); np.hypot(a, b); np.cbrt(a); a**b
    a**3; 2**a; np.logaddexp(a, b)"""


def results(values, dtype, texts):
    """Each expression, with what a rule and NumPy make of it."""
    a, b = (np.array(one) for one in np.meshgrid(*[np.array(values).astype(dtype)] * 2))
    texts = [text.strip() for text in texts.replace("\n", ";").split(";")]
    size = 14 if a.dtype.kind == "c" else 30
    for some in (texts[at : at + size] for at in range(0, len(texts), size)):

        def evaluate(*_, a, b, some=some):
            return [eval(text, {"np": np, "a": a, "b": b}) for text in some]

        with np.errstate(all="ignore"):
            wanted = evaluate(a=a, b=b)
        kinds = {"b": "?", "i": "i8", "u": "i8"}
        wanted = [one.astype(kinds.get(one.dtype.kind, one.dtype)) for one in wanted]
        starts = [np.zeros_like(one) for one in wanted]
        got = overlap.apply(starts, evaluate, inputs={"a": a, "b": b}, measure=False)
        yield from zip(some, got, wanted)


@pytest.mark.parametrize(
    ("values", "dtype", "texts"),
    [
        (FLOATS, "f4", f"{COMMON};{OF_FLOATS}"),
        (FLOATS, "f8", COMMON),
        (INTEGERS, "i8", f"{COMMON};{OF_INTEGERS}"),
        (INTEGERS, "i4", f"{COMMON};a << b;a >> b"),
        (INTEGERS, "u1", f"{COMMON};a << b;a >> b;~a;a < 300;a == -1;{OF_BYTES}"),
        ([1 + 2j, -0.3 + 0.1j, 5 - 7j, 1e20 + 1e-3j, 2j], "c8", EXACT_COMPLEX),
    ],
    ids=["f32", "f64", "i64", "i32", "u8", "complex"],
)
def test_exact_operations_have_numpys_bits(values, dtype, texts):
    for text, got, wanted in results(values, dtype, texts):
        np.testing.assert_array_equal(got, wanted, text)
        if wanted.dtype.kind == "f" and "imum" not in text:  # which zero those give is left open
            numbers = ~np.isnan(wanted)
            np.testing.assert_array_equal(
                np.signbit(got[numbers]), np.signbit(wanted[numbers]), text
            )


@pytest.mark.parametrize(
    ("values", "dtype", "texts"),
    [(FLOATS, "f8", ROUGH), ([1 + 2j, -0.3 + 0.1j, 5 - 7j, -4, 2j], "c16", ROUGH_COMPLEX)],
    ids=["real", "complex"],
)
def test_other_functions_differ_only_by_rounding(values, dtype, texts):
    for text, got, wanted in results(values, dtype, texts):
        np.testing.assert_allclose(got, wanted, 1e-14, err_msg=text)
