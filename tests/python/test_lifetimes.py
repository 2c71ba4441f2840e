import gc
import weakref

import numpy as np
import overlap
import pytest
from numpy.testing import assert_array_equal
from overlap import ArgumentError, Field, Grid, Halo, Stencil, _abi, _group
from test_apply import JACOBI
from test_stencils import after, start, u  # noqa: F401

# ruff: noqa: F811


@pytest.fixture
def destroyed(context, monkeypatch):
    """The fields that go."""
    context._group.collect()
    calls, destroy = [], _abi.lib.ovl_field_destroy
    monkeypatch.setattr(_abi.lib, "ovl_field_destroy", lambda p: calls.append(p) or destroy(p))
    return calls


def test_dropped_objects_go_at_a_collective_call_once_all_ranks_drop_them(context, destroyed):
    grid = Grid(context, 64)
    fields = [Field(grid), Field(grid)]
    fields.append(fields)
    kept = fields[0] if context.rank == 0 else None
    del fields
    gc.collect()
    assert not destroyed
    context.collect()
    assert len(destroyed) == 1
    del kept
    for _ in range(10):
        Halo(Field(grid, ghosts=1))
    assert len(destroyed) == 11


def test_a_plan_keeps_the_array_of_a_closed_field(context):
    grid = Grid(context, 64, periodic=True)
    array = np.ones(grid.tile.shape[0] + 2)
    alive = weakref.ref(array)
    with Field.wrap(grid, array, ghosts=1) as field:
        halo = Halo(field)
    del array
    grid.close()
    with halo:
        halo.exchange()
        assert alive() is not None
    assert alive() is None
    for call in (field.read, halo.exchange, lambda: Field(grid)):
        with pytest.raises(ArgumentError, match="is closed"):
            call()
    halo.close()


def test_an_exchange_keeps_the_array_that_it_began_with(context):
    grid = Grid(context, 64, periodic=True)
    field = Field.wrap(grid, np.ones(grid.tile.shape[0] + 2), ghosts=1)
    alive, halo = weakref.ref(field.wrapped), Halo(field)
    halo.begin()
    field.rebind(np.zeros(field.shape))
    assert alive() is not None
    halo.end()
    assert alive() is None


def test_one_ranks_view_outlives_its_field_and_context(context, destroyed):
    with overlap.Context() as other:
        field = Field(Grid(other, (64, 64)))
        field.fill(3)
        view = np.asarray(field)[1:].T if other.rank == 0 else None
    assert field.closed
    assert other._group in _group.groups
    if other.rank == 0:
        assert not destroyed
        assert (view == 3).all()
    del view
    overlap.Context().close()
    assert len(destroyed) == 1
    assert other._group not in _group.groups


def test_fields_that_have_swapped_arrays_go(destroyed):
    with overlap.Context() as other:
        grid = Grid(other, 64)
        a, b = Field(grid), Field(grid)
        for _ in range(99):
            a.swap(b)
    assert len(destroyed) == 2
    assert other._group not in _group.groups


def test_a_refused_swap_changes_neither_field(context):
    grid = Grid(context, (16, 16), periodic=True)
    a, b = (Field.wrap(grid, np.full(Field(grid).shape, value)) for value in (1.0, 2.0))
    with Stencil("u_next = u(0, 0);", b, reach=0, fuse=1):
        for other, words in ((b, "planned stencil"), (np.zeros(a.shape), "Field")):
            with pytest.raises(overlap.ArgumentError, match=words):
                a.swap(other)
        assert (a.read().max(), b.read().min()) == (1, 2)


def test_a_view_from_before_the_plan_shows_every_run(context, u, start):
    u.rebind(u)
    view = u.view(u.tile) if context.rank == 0 else None
    with pytest.warns(RuntimeWarning, match="u has a view"):
        stencil = Stencil(JACOBI, u, fuse=2, residual=True)
    for steps in (1, 2, 3):
        stencil.run(steps)
        assert_array_equal(u.read() if view is None else view, after(start, stencil.step)[u.tile])


def test_a_view_from_after_the_plan_shows_every_run(context, u, start):
    stencil = Stencil(JACOBI, u, fuse=2, residual=True)
    view = u.view(u.tile) if context.rank == 0 else None
    for steps in (1, 2, 3):
        stencil.run(steps)
        assert_array_equal(u.read() if view is None else view, after(start, stencil.step)[u.tile])
    with pytest.raises(ArgumentError, match="may move u"):
        Stencil(JACOBI, u, fuse=4)
