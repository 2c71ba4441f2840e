import numpy as np
import overlap
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from overlap import ArgumentError, Field, Grid, Halo, Stencil, Wall


def exchanged(field):
    """With its frame, on all ranks."""
    Halo(field).exchange()
    whole = field.gather(field.framed)
    if field.grid.context.rank:
        whole = np.empty(field._shape_of(field.framed))
    field._group.broadcast(whole)
    assert_array_equal(field.read(field.stored), whole[field.stored.within(field.framed)])
    return whole


def test_a_mirror_about_the_last_cell_is_numpys_reflect(context, random):
    field, start = Field(Grid(context, (12, 13)), ghosts=2), random((12, 13))
    field.scatter(start)
    field.set_walls("mirror-cell")
    assert_array_equal(exchanged(field), np.pad(start, 2, "reflect"))


@pytest.mark.parametrize("faces", [(), 1])
def test_a_value_a_gradient_and_robin_hold_for_each_component(context, random, faces):
    field = Field(Grid(context, (12, 13)), ghosts=1, faces=faces, components=2)
    field.scatter(random((*field.cells.shape, 2)))
    field.set_walls("gradient", [3, -4], spacing=(0.5, 0.1))
    field.set_walls(Wall("value", 5, axis=0, side="high"))
    field.set_walls("robin", (2, [3, 1], 7), axis=1, side="high", spacing=0.1)
    u, (image, gap) = exchanged(field), (2, 0.2) if faces else (1, 0.1)
    assert_array_equal(u[0], u[1] + np.array([3, -4]) * 0.5)
    assert_array_equal(u[-1], 10 - u[-2])
    assert_array_equal(u[1:-1, 0], u[1:-1, image] + np.array([3, -4]) * gap)
    ghost, inner = u[1:-1, -1], u[1:-1, -1 - image]
    assert_allclose(2 * (ghost + inner) / 2 + np.array([3, 1]) * (ghost - inner) / gap, 7, 1e-13)


def test_numbers_change_between_runs_but_kinds_do_not(context, random):
    field, u = Field(Grid(context, (12, 13)), "f4"), random((12, 13), "f4")
    field.scatter(u)
    field.set_walls("linear", (1, 0))
    stencil = Stencil("u_next = u(0, -1)", field, fuse=2)
    for a, b in ((0.3, 0.7), (-1.1, 2)):
        field.set_walls("linear", (a, b))
        stencil.run(3)
        for _ in range(3):
            u = np.vstack([a * u[:1] + b, u[:-1]])
    assert_array_equal(field.read(), u[field.tile])
    with pytest.raises(ArgumentError, match="stays 'linear'"):
        field.set_walls("copy")


def test_apply_takes_walls_by_side(context, random):
    u, walls = random((12, 13)), Wall("value", 1, axis=1, side="low")
    got = overlap.apply(u, "u_next = u(-1, 0) + u(1, 0)", walls=walls, context=context, fuse=1)
    padded = np.hstack([2 - u[:, :1], u, u[:, -1:]])
    assert_array_equal(got, padded[:, :-2] + padded[:, 2:])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("linear", 1), r"needs the `value` \(a, b\)"),
        (("gradient",), "needs the `value` g"),
        (("value", [1, 2]), "for 1 component"),
        (("copy", 1), "takes no `value`"),
        (("mirror-cell", 2), "`value` is a sign"),
        (("robin", (2, -1, 0)), "no ghost meets"),
        ((Wall("gradient", 1, spacing=0),), "`spacing` is 0"),
        ((Wall("value"), 1), "has its own `value`"),
        (("dirichlet",), "'value', 'gradient', 'robin'"),
    ],
)
def test_bad_walls_are_refused(context, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        Field(Grid(context, (12, 13))).set_walls(*arguments)
