"""Fields of complex numbers, int64 and bools, against NumPy."""

import math
from pathlib import Path

import numpy as np
import overlap
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from overlap import (
    ArgumentError,
    Checkpoint,
    Field,
    Grid,
    Halo,
    Quantity,
    Reduction,
    Stencil,
    reduce,
    save_checkpoint,
)

SHAPE = (10, 13)
KINDS = [("c16", ()), ("c8", (3,)), ("i8", ()), ("i8", (2,)), ("?", ())]


@pytest.fixture
def grid(context):
    with Grid(context, SHAPE) as made:
        yield made


def drawn(dtype, components=(), seed=0):
    generator, shape = np.random.default_rng(seed), (*SHAPE, *components)
    if dtype == "i8":
        return generator.integers(-(2**63), 2**63, shape)
    values = generator.normal(size=shape) + 1j * generator.normal(size=shape)
    return values.real > 0 if dtype == "?" else values.astype(dtype)


def empty_like(grid, values, **options):
    count = values.shape[-1] if values.ndim > grid.ndim else None
    return Field(grid, values.dtype, components=count, **options)


def field_of(grid, values, **options):
    field = empty_like(grid, values, **options)
    field.scatter(values)
    return field


def assert_holds(field, values):
    assert_array_equal(field.read(), values[field.tile], strict=True)


def assert_ghosts(field, framed):
    wanted = framed[field.stored.within(field.framed)]
    if field.grid.context.ranks == 1:
        assert_array_equal(field.read(field.stored, walls=True), wanted)
    Halo(field).exchange()
    assert_array_equal(field.read(field.stored), wanted)


def write(context, path, values, **attributes):
    h5py = pytest.importorskip("h5py") if path.suffix == ".h5" else None
    with context.together():
        if context.rank == 0 and h5py:
            with h5py.File(path, "w") as file:
                file["u"] = values
                file["u"].attrs.update(attributes)
        elif context.rank == 0:
            np.save(path, values)
    return path


@pytest.fixture(params=[".npy", ".h5"])
def path(request, folder):
    if request.param == ".h5":
        need_hdf5()
    return folder / f"u{request.param}"


def need_hdf5():
    if not overlap.software().hdf5:
        pytest.skip("this build has no HDF5")


@pytest.mark.parametrize(("dtype", "components"), KINDS[2:])
def test_integers_reduce_to_exact_ints(grid, dtype, components):
    values = drawn(dtype, components)
    field, numbers = field_of(grid, values), [int(value) for value in values.flat]
    for operation, function in (("sum", sum), ("min", min), ("max", max)):
        got = reduce(operation, field)
        assert (type(got), got) == (int, function(numbers))
    assert Reduction(Quantity("sum", field)).run()[0] == float(sum(numbers))
    assert_allclose(reduce("l2-norm", field), math.hypot(*numbers), 1e-14)
    assert reduce("min", field, clip=np.s_[:0, :]) == math.inf


@pytest.mark.parametrize(("dtype", "components"), KINDS[:2])
def test_complex_reductions_are_numpys(grid, dtype, components):
    arrays = [drawn(dtype, components, seed) for seed in range(3)]
    (u, v, w), (a, b, c) = (field_of(grid, x) for x in arrays), (x.astype("c16") for x in arrays)
    total = complex(math.fsum(a.real.flat), math.fsum(a.imag.flat))
    assert reduce("sum", u) == total
    assert_allclose(reduce("dot", u, v), np.vdot(a, b), 1e-13)
    assert reduce("dot", u, u).imag == 0
    assert_allclose(reduce("l2-norm", u), np.linalg.norm(a.ravel()), 1e-14)
    assert_allclose(reduce("max-norm", u), abs(a).max(), 1e-15)
    scaled = abs(a) / (0.5 + 2 * np.maximum(abs(b), abs(c)))
    got = reduce("error-norm", u, v, w, atol=0.5, rtol=2)
    assert_allclose(got, np.sqrt(np.mean(scaled**2)), 1e-14)
    if components:
        assert_allclose(reduce("sum", u, components=slice(1, 3)), a[..., 1:].sum(), 1e-13)
    plan = Reduction([Quantity("max-norm", u), Quantity("sum", u)])
    assert_array_equal(plan.run(), np.array([reduce("max-norm", u), total]), strict=True)
    with pytest.raises(ArgumentError, match="no least or greatest"):
        reduce("max", u)
    with pytest.raises(ArgumentError, match="at most 8"):
        Reduction([Quantity("sum", u)] * 9)


@pytest.mark.parametrize(("dtype", "components"), KINDS)
def test_walls_are_numpys_padding(grid, dtype, components):
    values, widths = drawn(dtype, components), [(2, 2), (2, 2), *[(0, 0)] * len(components)]
    constant = {"i8": -(2**62), "?": True}.get(dtype, 2 - 3j)
    for wall, value, options in (
        ("constant", constant, {"constant_values": constant}),
        ("constant", 1, {"constant_values": 1}),
        ("copy", None, {"mode": "edge"}),
        ("mirror", None, {"mode": "symmetric"}),
        ("mirror-cell", None, {"mode": "reflect"}),
    ):
        field = field_of(grid, values, ghosts=2)
        field.set_walls(wall, value)
        assert_ghosts(field, np.pad(values, widths, **options))


@pytest.mark.parametrize(
    ("dtype", "wall", "value", "ghost"),
    [
        ("i8", "mirror", [1, -1], lambda inner: inner * [1, -1]),
        ("c8", "mirror", [-1, 1], lambda inner: inner * [-1, 1]),
        ("c16", "linear", (0.5, [1j, 2]), lambda inner: 0.5 * inner + [1j, 2]),
        ("c16", "value", 1 - 1j, lambda inner: 2 - 2j - inner),
    ],
)
def test_walls_that_compute(grid, dtype, wall, value, ghost):
    values = drawn(dtype, (2,))
    field = field_of(grid, values, ghosts=(1, 0))
    field.set_walls(wall, value, axis=0)
    assert_ghosts(field, np.concatenate([ghost(values[:1]), values, ghost(values[-1:])]))


@pytest.mark.parametrize(
    ("dtype", "wall", "value", "error", "words"),
    [
        ("c16", "linear", (1j, 0), TypeError, "real numbers"),
        ("f8", "constant", 1j, TypeError, "real numbers"),
        ("i8", "constant", 2**53 + 1, ArgumentError, "exact as a float64"),
        ("?", "constant", 2, ArgumentError, "bool takes whole numbers from 0 to 1"),
        ("?", "mirror", -1, ArgumentError, "bool has no sign"),
    ],
)
def test_walls_that_the_type_cannot_have(grid, dtype, wall, value, error, words):
    with pytest.raises(error, match=words):
        Field(grid, dtype, ghosts=1).set_walls(wall, value)


def test_bools_are_not_added(grid):
    with pytest.raises(ArgumentError, match="holds bools"):
        Halo(Field(grid, bool, ghosts=1), reverse=True)


def test_complex_arrays_are_wrapped_and_viewed(context, grid):
    xp = pytest.importorskip("cupy") if context.device == "gpu" else np
    values = drawn("c16", (3,))[grid.tile].copy()
    array = xp.array(values)
    field = Field.wrap(grid, array)
    assert (field.dtype, field.components) == (values.dtype, 3)
    assert_array_equal(field.read(), values)
    assert xp.array_equal(xp.asarray(field.view()), array)
    field.rebind(2 * array)
    assert_allclose(reduce("sum", field), 2 * drawn("c16", (3,)).sum(), 1e-13)


def test_planar_complex_components_are_only_moved(grid, folder):
    values = np.moveaxis(drawn("c16", (2,)), -1, 0)
    field = Field(grid, complex, ghosts=1, components=2, planar=True)
    field.scatter(values)
    field.set_walls("mirror")
    Halo(field).exchange()
    framed = np.pad(values, [(0, 0), (1, 1), (1, 1)], "symmetric")
    assert_array_equal(field.read(field.stored), framed[(..., *field.stored.within(field.framed))])
    for refused in (
        lambda: reduce("sum", field),
        lambda: field.set_walls("mirror", -1),
        lambda: field.save(folder / "u.npy"),
    ):
        with pytest.raises(ArgumentError, match=r"planar.*last axis"):
            refused()


@pytest.mark.parametrize(("dtype", "components"), KINDS)
def test_files_keep_the_type(context, grid, path, dtype, components):
    values = drawn(dtype, components)
    field_of(grid, values).save(path)
    if path.suffix == ".npy":
        assert_array_equal(np.load(path), values, strict=True)
    else:
        with pytest.importorskip("h5py").File(path) as file:
            assert_array_equal(file["u"][()], values, strict=True)
    assert overlap.describe_file(context, path) == (values.shape, values.dtype)
    loaded = empty_like(grid, values)
    loaded.load(path)
    assert_holds(loaded, values)


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        (np.asfortranarray(drawn("i8").astype(">i8")), "i8"),
        (drawn("i8").astype("u8") >> 1, "i8"),
        (np.asfortranarray(drawn("c16", (2,)).astype(">c16")), "c8"),
        (drawn("c8"), "c16"),
        (drawn("c16", (2,)).real, "c16"),
        (drawn("i8") % 3 * 100, "?"),
        ((drawn("i8") % 3).astype("u1"), "?"),
    ],
)
def test_loads_convert_as_astype_does(context, grid, path, values, dtype):
    wanted = np.ascontiguousarray(values, dtype)
    field = empty_like(grid, wanted)
    field.load(write(context, path, values))
    assert field.read().tobytes() == wanted[field.tile].tobytes()


@pytest.mark.parametrize(
    ("values", "dtype", "words"),
    [
        (drawn("c16"), "f8", "complex numbers, which a field of f64 cannot"),
        (np.full(SHAPE, 2**63, "u8"), "i8", "i64 cannot hold"),
        (np.full(SHAPE, np.nan), "?", "bool cannot hold"),
        (np.full(SHAPE, 1e300j), "c8", "complex f32 cannot hold"),
    ],
)
def test_loads_that_would_lose_values_are_refused(context, grid, path, values, dtype, words):
    with pytest.raises(ArgumentError, match=words):
        Field(grid, dtype).load(write(context, path, values))


def test_missing_values_leave_the_others_exact(context, grid, folder):
    need_hdf5()
    holes, counts, waves = drawn("?"), drawn("i8"), drawn("c16")
    field = Field(grid, "i8")
    field.load(
        write(context, folder / "u.h5", np.where(holes, -9, counts), _FillValue=-9), missing=7
    )
    assert_holds(field, np.where(holes, 7, counts))
    field = Field(grid, "c16")
    holed = np.where(holes, complex(1, math.nan), waves)
    field.load(write(context, folder / "u.npy", holed), missing=7)
    assert_holds(field, np.where(holes, 7, waves))


@pytest.mark.parametrize("dtype", ["i8", "c16"])
def test_pictures_show_the_value_or_the_modulus(grid, folder, dtype):
    if not overlap.software().png:
        pytest.skip("this build has no PNG")
    sizes = np.arange(130).reshape(SHAPE) * 2**40
    field_of(grid, 5.0 * sizes).save(folder / "real.png")
    field_of(grid, sizes * (5 if dtype == "i8" else 3 - 4j)).save(folder / "u.png")
    assert (folder / "u.png").read_bytes() == (folder / "real.png").read_bytes()


def test_checkpoints_keep_the_type(context, grid, folder):
    need_hdf5()
    path, arrays = folder / "run.h5", {str(k): drawn(*kind) for k, kind in enumerate(KINDS)}
    save_checkpoint(context, path, fields={name: field_of(grid, a) for name, a in arrays.items()})
    fields = {name: empty_like(grid, values) for name, values in arrays.items()}
    planar = Field(grid, "c8", components=3, planar=True)
    with Checkpoint(context, path) as checkpoint:
        checkpoint.load(fields=fields)
        checkpoint.load(fields={"1": planar})
        with pytest.raises(ArgumentError, match="the type complex f64, and this run's has f64"):
            checkpoint.load(fields={"0": Field(grid, components=2)})
    assert_array_equal(np.moveaxis(planar.read(), 0, -1), arrays["1"][planar.tile])
    for name, values in arrays.items():
        assert_holds(fields[name], values)
    with pytest.importorskip("h5py").File(path) as file:
        for name, values in arrays.items():
            assert_array_equal(file["fields"][name][()], values, strict=True)


def test_a_checkpoint_of_bytes_gives_valid_bools(context, grid, folder):
    need_hdf5()
    values, mask = (drawn("i8") % 3).astype("u1"), Field(grid, bool)
    save_checkpoint(context, folder / "run.h5", fields={"mask": field_of(grid, values)})
    with Checkpoint(context, folder / "run.h5") as checkpoint:
        checkpoint.load(fields={"mask": mask})
    assert reduce("sum", mask) == np.count_nonzero(values)


def test_a_checkpoint_of_release_1_0_opens(context):
    need_hdf5()
    grid, n = Grid(context, (4, 6)), np.arange(24).reshape(4, 6)
    z = n + 1j / (n + 1)
    arrays = {"int64": 2**62 + n, "bool": n % 3 == 0, "complex64": z.astype("c8")}
    arrays["complex128"] = np.stack([z, -z], -1)
    fields = {name: empty_like(grid, values) for name, values in arrays.items()}
    with Checkpoint(context, Path(__file__).with_name("types1.h5")) as checkpoint:
        checkpoint.load(fields=fields)
    for name, values in arrays.items():
        assert_holds(fields[name], values)


def test_life_runs_on_numpys_default_integers(context):
    cells = np.random.default_rng(1).integers(0, 2, SHAPE)
    rule = """
        int n = 0;
        for (int k = 0; k < 9; k++) n += u(k % 3 - 1, k / 3 - 1);
        u_next = n == 3 || (n == 4 && u(0, 0));
    """
    got = overlap.apply(cells, rule, 3, mode="wrap", context=context)
    for _ in range(3):
        n = sum(np.roll(cells, (j, i), (0, 1)) for j in (-1, 0, 1) for i in (-1, 0, 1))
        cells = ((n == 3) | (n == 4) & (cells == 1)).astype(cells.dtype)
    assert_array_equal(got, cells, strict=True)


def test_a_rule_rounds_no_int64(grid):
    values = 2**62 + drawn("i8") % 3
    field = field_of(grid, values)
    rule = "int64_t a = u(0, 0); u_next = a + k * (u(0, 0) + k > 1024 * w[0] + k) + (a + k == a);"
    big = {"w": ([2**52], "i8")}
    stencil = Stencil(rule, field, residual=True, parameters={"k": 3}, tables=big)
    result = stencil.run(1)
    assert_holds(field, values + 3 * (values > 2**62))
    assert result.residual == math.sqrt(9 * np.count_nonzero(values > 2**62))


def test_a_rule_reads_the_parts_of_complex_numbers(grid):
    values = drawn("c8")
    field = field_of(grid, values)
    field.set_walls("constant", 2 + 1j)
    Stencil("u_next[0] = -u[1](1, 0); u_next[1] = u[0](1, 0);", field).run(1)
    assert_holds(field, 1j * np.pad(values, [(0, 0), (0, 1)], constant_values=2 + 1j)[:, 1:])
