"""Ghosts that must not be stale, and axes that are thinner than they are deep."""

import ctypes

import numpy as np
import overlap
import pytest
from numpy.testing import assert_array_equal
from overlap import Field, Grid, Halo, HaloEntry, Stencil


def wrapped(whole, box):
    return whole[np.ix_(*(np.arange(s.start, s.stop) % n for s, n in zip(box, whole.shape)))]


@pytest.fixture
def checking(context):
    with overlap.Context(check=True) as made:
        yield made


@pytest.mark.parametrize("shape", [(8, 8), (12, 1, 12), (2, 12)])
def test_a_plain_field_gets_all_its_ghosts_on_the_automatic_layout(context, random, shape):
    whole = random(shape)
    field = Field(Grid(context, shape, periodic=True), ghosts=2 if context.ranks == 3 else 3)
    field.scatter(whole)
    Halo(field).exchange()
    assert_array_equal(field.read(field.stored), wrapped(whole, field.stored))


def test_the_checking_mode_poisons_what_a_star_leaves(checking):
    field = Field(Grid(checking, (12, 12), periodic=True), ghosts=1)
    for star in Halo(HaloEntry(field)), Halo(field, corners=False):
        field.write(1, field.stored)
        star.exchange()
        assert np.isnan(values := field.read(field.stored)).sum() == 4 and np.isnan(values[0, 0])


def test_the_checking_mode_poisons_the_buffer_that_a_run_leaves(checking):
    field = Field(Grid(checking, (12, 12)))
    stencil = Stencil("u_next = u(0, 0) + 1;", field, fuse=1)
    before = overlap._abi.field_info()
    overlap._abi.lib.ovl_field_describe(field._pointer, before)
    stencil.run(1)
    assert (field.read() == 1).all()
    if checking.device == "cpu":
        assert np.isnan(ctypes.c_double.from_address(before.data).value)
    stencil.run(2)
    assert (field.read() == 3).all()


def test_files_gathers_and_checksums_show_the_walls_as_set(context, folder, random):
    grid = Grid(context, (8, 9))
    field, plain = Field(grid, ghosts=1), Field(grid, ghosts=1)
    field.set_walls("mirror", -1, axis=1)
    field.set_walls("constant", 100, axis=0)
    field.scatter(random((8, 9)))
    Stencil("u_next = 0.5 * u(1, 1);", field, fuse=1).run(3)
    field.save(folder / "u.npy")
    saved = np.load(folder / "u.npy")
    assert (saved[[0, -1]] == 100).all()
    assert_array_equal(saved[1:-1, [0, -1]], -saved[1:-1, [1, -2]])
    gathered = field.gather(field.framed)
    assert gathered is None or np.array_equal(gathered, saved)
    assert_array_equal(field.read(field.owned, walls=True), saved[field.owned.shift(1, 1)])
    plain.load(folder / "u.npy")
    assert field.checksum(field.framed) == plain.checksum(plain.framed)


@pytest.mark.parametrize(("mode", "padding"), [("wrap", "wrap"), ("reflect", "symmetric")])
@pytest.mark.parametrize("shape", [(1, 40), (40, 2), (1, 1)])
def test_a_rule_reads_past_a_thin_axis(context, random, shape, mode, padding):
    wanted = start = random(shape)
    rule = "u_next = u(3, -4) - 0.5 * u(-4, 2);"
    for _ in range(5):
        wide, (ny, nx) = np.pad(wanted, 4, padding), shape
        wanted = wide[:ny, 7 : 7 + nx] - 0.5 * wide[6 : 6 + ny, :nx]
    got = overlap.apply(start, rule, 5, mode=mode, reach=4, context=context, fuse=2)
    assert_array_equal(got, wanted)


def test_a_mirror_may_show_the_frame_at_the_other_end(context):
    grid = Grid(context, (12, 1), layout=(0, 1))
    for frame in 2, 1:
        field = Field(grid, ghosts=((0, 0), (0, frame)))
        field.set_walls("mirror", -1, axis=1, side="low")
        field.fill(lambda y, x: y + 100 * x)
        if frame == 1:
            with pytest.raises(overlap.ArgumentError, match="widen that frame"):
                Stencil("u_next = u(-3, 0);", field)
        else:
            Stencil("u_next = u(-3, 0);", field, fuse=1).run(1)
            assert_array_equal(field.read()[:, 0], -np.arange(200, 212)[field.tile[0]])
