import numpy as np
import overlap
import pytest
from numpy.testing import assert_array_equal
from overlap import Field, Grid, Stencil
from test_apply import JACOBI
from test_stencils import after, start, u  # noqa: F401

# ruff: noqa: F811


def test_files_have_numpys_shapes(context, folder, random):
    field, whole = Field(Grid(context, (6, 9)), "f4", ghosts=1), random((8, 11)).astype("f4")
    field.scatter(whole, field.framed)
    field.save(folder / "u.npy", dry_run=True)
    overlap.save_table(context, folder / "table.npy", whole, dry_run=True)
    with context.together():
        assert not list(folder.glob("*.npy"))
    field.save(folder / "u.npy")
    overlap.save_table(context, folder / "table.npy", None if context.rank else -whole)
    assert_array_equal(np.load(folder / "u.npy"), whole)
    assert overlap.describe_file(context, folder / "u.npy") == ((8, 11), np.float32)
    field.load(folder / "table.npy")
    assert_array_equal(field.read(), -whole[field.tile.shift(1, 1)])
    with pytest.raises(overlap.ArgumentError, match="absent"):
        field.load(folder / "absent.npy")


def test_a_run_goes_on_from_a_checkpoint(context, folder, u, start):
    if not overlap.software().hdf5:
        pytest.skip("the library has no HDF5")
    stencil, mask = Stencil(JACOBI, u, fuse=2, residual=True), Field(u.grid, "u1")
    stencil.run(5)
    mask.fill(7)
    attributes = {"title": "é", "dt": 0.5, "row": [1, 2]}
    path = folder / "run.h5"
    overlap.save_checkpoint(context, path, stencil, fields={"mask": mask}, attributes=attributes)
    stencil.run(3)
    mask.fill(0)
    with overlap.Checkpoint(context, path) as saved:
        saved.load(stencil, fields={"mask": mask})
    assert saved.step == stencil.step == 5
    np.testing.assert_equal(saved.attributes, attributes)
    assert (mask.read() == 7).all()
    stencil.run(2)
    assert_array_equal(u.read(), after(start, 7)[u.tile])


def test_a_file_needs_no_frame_behind_walls_that_were_set(context, folder, random):
    field, whole = Field(Grid(context, (6, 9)), ghosts=2), random((6, 9))
    overlap.save_table(context, folder / "bare.npy", whole)
    with pytest.raises(overlap.ArgumentError, match="set the field's walls first"):
        field.load(folder / "bare.npy")
    field.set_walls("mirror")
    field.load(folder / "bare.npy")
    assert_array_equal(field.read(), whole[field.tile])


@pytest.mark.parametrize("axis", range(3))
def test_a_volumes_picture_is_that_of_its_slice(context, folder, random, axis):
    if not overlap.software().png:
        pytest.skip("the library has no PNG")
    whole = random((5, 6, 7))
    for name, values, chosen in (("a", whole, (axis, 1)), ("b", whole.take(1, axis), None)):
        field = Field(Grid(context, values.shape))
        field.scatter(values)
        field.save(folder / f"{name}.png", range=(0, 1), slice=chosen)
    assert (folder / "a.png").read_bytes() == (folder / "b.png").read_bytes()
    with pytest.raises(overlap.ArgumentError, match="a pair"):
        field.save(folder / "a.png", slice=1)
