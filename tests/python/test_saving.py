"""Saves that must lose nothing, and restarts that must notice a change."""

import numpy as np
import overlap
import pytest
from numpy.testing import assert_array_equal
from overlap import Checkpoint, Field, Grid, Stencil, save_checkpoint

pytestmark = pytest.mark.skipif(not overlap.software().hdf5, reason="the library has no HDF5")
RULE = "u_next = u(1, 0) + dt * f(0, 0) * N;"


def model(context, rule=RULE, n=2, wall=0, periodic=False, f=1, dt=1.0):
    grid = Grid(context, (8, 9), periodic=(periodic, False))
    u, source = Field(grid), Field(grid)
    u.set_walls("constant", wall)
    if f is not None:
        source.fill(f)
    numbers = {"parameters": {"dt": dt}, "constants": {"N": n}}
    return Stencil(rule, u, inputs={"f": source}, fuse=1, **numbers)


@pytest.fixture
def saved(context, folder):
    first = model(context)
    first.set_parameters(dt=0.25)
    first.run(4)
    save_checkpoint(context, folder / "run.h5", first)
    with Checkpoint(context, folder / "run.h5") as checkpoint:
        yield checkpoint


def greatest(stencil):
    return overlap.reduce("max", stencil.fields["u"])


@pytest.mark.parametrize(
    "changes", [{}, {"f": None}, {"rule": "u_next=u(1,0)\n+dt*f(0,0)*N // the same"}]
)
def test_a_restart_has_the_parameters_that_were_set(context, saved, changes):
    stencil = model(context, **changes)
    saved.load(stencil)
    stencil.run(4)
    assert (saved.version, stencil.parameters, greatest(stencil)) == (2, {"dt": 0.25}, 4)
    stencil.set_parameters(dt=3)
    saved.load(stencil, keep="parameters")
    assert (stencil.parameters, stencil.step) == ({"dt": 3}, 4)


@pytest.mark.parametrize(
    ("keep", "changes", "words", "then"),
    [
        ("rule", {"rule": RULE.replace("+", "-")}, "another rule", 1.5),
        ("constants", {"n": 3}, "constant N is 2, and this run's is 3", 2.75),
        ("walls", {"wall": 7}, "field 'u' has another wall on the low x side", 7.5),
        ("periodic", {"periodic": True}, "y axis is not periodic", 2.5),
        ("inputs", {"f": 5}, "input 'f' has other values", 4.5),
        ("inputs", {"f": 0}, "input 'f' has other values", 2),
    ],
)
def test_a_restart_refuses_a_difference_by_name(context, saved, keep, changes, words, then):
    stencil = model(context, **changes)
    with pytest.raises(overlap.ArgumentError, match=f'{words}.*keep="{keep}"'):
        saved.load(stencil)
    assert (stencil.step, stencil.parameters, greatest(stencil)) == (0, {"dt": 1}, 0)
    saved.load(stencil, keep=[keep])
    stencil.run(1)
    assert greatest(stencil) == then


def test_a_wall_that_the_frame_holds_is_compared_too(context, folder):
    def plate(hot):
        u = Field(Grid(context, (8, 9)), ghosts=1)
        u.fill(lambda y, x: np.where(x < 0, hot, 0 * y))
        return Stencil("u_next = u(-1, 0);", u, fuse=1)

    first = plate(100)
    first.run(3)
    save_checkpoint(context, folder / "run.h5", first)
    with Checkpoint(context, folder / "run.h5") as saved:
        with pytest.raises(overlap.ArgumentError, match=r'in its frame.*keep="walls"'):
            saved.load(plate(200))
        for hot, keep, then in (100, (), 100), (0, (), 100), (200, "walls", 200):
            stencil = plate(hot)
            saved.load(stencil, keep=keep)
            stencil.run(2)
            assert overlap.reduce("sum", stencil.fields["u"]) == 8 * (2 * then + 3 * 100)


def test_an_input_that_another_stencil_changes_is_restored(context, saved):
    stencil = model(context, f=5)
    with Stencil("f_next = 2 * f(0, 0);", stencil.fields["f"], fuse=1):
        saved.load(stencil)
    assert (stencil.fields["f"].read() == 1).all()


def test_a_field_alone_can_be_taken_out(context, saved):
    field = Field(Grid(context, (8, 9)))
    saved.load(fields={"u": field})
    assert overlap.reduce("max", field) == 2


def test_a_save_keeps_all_that_it_does_not_replace(context, folder, random):
    h5py = pytest.importorskip("h5py")
    path, values, grid = folder / "model.h5", random((8, 9)), Grid(context, (8, 9))
    with context.together():
        if context.rank == 0:
            with h5py.File(path, "w", userblock_size=512) as file:
                file.attrs["title"] = "a model"
                file.create_dataset("rock/rho", data=values, compression="gzip")
                file["u"] = np.ones((8, 9))
                file["u"].attrs.update(units="m/s", scale_factor=2.0, steps=[1, 2])
    u, v = Field(grid), Field(grid, "f4", ghosts=1)
    u.scatter(-values)
    v.fill(3)
    u.save(path)
    v.save(path, name="v")
    size = path.stat().st_size
    for _ in range(5):
        u.save(path)
    with context.together(), h5py.File(path) as file:
        assert path.stat().st_size < size + 4096
        assert (file.attrs["title"], file["u"].attrs["units"]) == ("a model", "m/s")
        assert list(file["u"].attrs["steps"]) == [1, 2] and "scale_factor" not in file["u"].attrs
        assert_array_equal(file["rock/rho"], values)
        assert_array_equal(file["u"], -values)
        assert_array_equal(file["v"], np.full((10, 11), 3))
        assert path.with_suffix(".xdmf").read_text().count("<Attribute") == 2
    with pytest.raises(overlap.ArgumentError, match="'rock' is a group"):
        u.save(path, name="rock")
    with pytest.raises(overlap.ArgumentError, match="no checkpoint, and its data would be lost"):
        save_checkpoint(context, path, fields={"u": u})
    u.save(path, overwrite=True)
    assert overlap.describe_file(context, path).shape == (8, 9)


def test_a_save_is_refused_where_it_would_lose_something(context, folder, saved):
    h5py = pytest.importorskip("h5py")
    field = Field(Grid(context, (8, 9)))
    field.save(folder / "two.h5", name="a")
    field.save(folder / "u.npy")
    with context.together():
        if context.rank == 0:
            with h5py.File(folder / "series.h5", "w") as file:
                file["u"] = np.ones((3, 8, 9))
            with h5py.File(folder / "dated.h5", "w") as file:
                file.create_dataset("u", (8, 9), "f8").attrs["time"] = "noon"
            (folder / "new.xdmf").write_text("<Xdmf>by hand</Xdmf>")
            (folder / "short.h5").write_bytes((folder / "two.h5").read_bytes()[:-8])
            (folder / "two.xdmf").write_text("<Xdmf>by hand</Xdmf>")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    causes = {"run": "it is a checkpoint", "short": "truncated", "two": "did not write"}
    causes |= {"new": "did not write", "series": "another shape", "dated": "such as `time`"}
    with pytest.raises(overlap.ArgumentError, match="it is no checkpoint"):
        save_checkpoint(context, folder / "u.npy", fields={"u": field})
    for name, words in causes.items():
        for dry_run in True, False:
            with context.together():
                pass
            with pytest.raises(overlap.ArgumentError, match=words):
                field.save(folder / f"{name}.h5", dry_run=dry_run)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_missing_cells_get_the_value_that_is_named(context, folder):
    h5py = pytest.importorskip("h5py")
    with context.together():
        if context.rank == 0:
            with h5py.File(folder / "holes.h5", "w") as file:
                file["u"] = np.tile(np.uint8([1, 255, 200, 4]), (4, 1))
                file["u"].attrs.update(_FillValue=np.uint8(255), valid_max=np.uint8(100))
    field = Field(Grid(context, (4, 4)))
    with pytest.raises(overlap.ArgumentError, match="missing values"):
        field.load(folder / "holes.h5")
    field.load(folder / "holes.h5", missing=-0.5)
    assert_array_equal(field.read(), np.tile([1, -0.5, -0.5, 4], (4, 1))[field.tile])


def test_a_mask_takes_the_single_bytes_of_a_checkpoint(context, folder, random):
    grid, values = Grid(context, (8, 9)), random((8, 9)) < 0.5
    saved, mask = Field(grid, "i1"), Field(grid, bool)
    saved.scatter(values)
    save_checkpoint(context, folder / "mask.h5", fields={"mask": saved})
    with Checkpoint(context, folder / "mask.h5") as checkpoint:
        checkpoint.load(fields={"mask": mask})
    assert_array_equal(mask.read(), values[mask.tile])
