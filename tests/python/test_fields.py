import copy
import math

import numpy as np
import overlap
import pytest
from numpy.testing import assert_array_equal
from overlap import ArgumentError, Box, Field, Grid, Quantity


@pytest.fixture
def grid(context):
    with Grid(context, (10, 13)) as made:
        yield made


def test_the_context_describes_itself(context):
    info = context.info
    assert (info.rank, info.ranks, info.device) == (context.rank, context.ranks, "cpu")
    assert (info.transport, info.model, info.gpu_id, info.timeout) == ("mpi", "CPU", None, 100)
    overlap.check_cache()
    assert overlap.software().version == overlap.__version__


def test_what_goes_by_axis_is_in_numpys_order(context):
    n, me = context.ranks, context.rank
    cuts = [0, *range(3, 3 * n, 3), 20]
    grid = Grid(context, (20, 7, 5), periodic=(False, False, True), cuts=(cuts, None, None))
    assert (grid.shape, grid.layout, grid.periodic) == ((20, 7, 5), (n, 1, 1), (0, 0, 1))
    assert grid.tile == np.s_[cuts[me] : cuts[me + 1], 0:7, 0:5]
    assert grid.walls == ((me == 0, me == n - 1), (True, True), (False, False))
    assert grid.owner((19, 0, -1)) == n - 1
    field = Field(grid, "i4", ghosts=((1, 2), 0, 3), faces=1, components=4)
    assert field.shape == np.asarray(field).shape == (grid.tile.shape[0] + 3, 8, 11, 4)
    assert field.framed == Box.between((-1, 0, 0), (22, 8, 5))
    assert Grid(context, (8, 9), layout=(1, n)).tile.shape[0] == 8
    with pytest.raises(MemoryError, match="needs"):
        grid.check_room(2**50)


def test_plain_slices_read_as_in_numpy_and_boxes_literally(context, grid, random):
    field, whole = Field(grid, ghosts=1), random((12, 15))
    field.scatter(whole if context.rank == 0 else None, field.framed)
    cells, last = whole[1:-1, 1:-1], context.ranks - 1
    assert_array_equal(field.read(), cells[grid.tile])
    assert_array_equal(field.view(field.owned), whole[field.owned.within(field.framed)])
    for box in (np.s_[-3:, :-2], np.s_[2:99], np.s_[..., 3:], np.s_[5:2, :]):
        got = field.gather(box, root=last)
        assert_array_equal(got, cells[box] if context.rank == last else None)
    top = field.gather(Box(np.s_[-1:0, :]))
    assert_array_equal(top, None if context.rank else whole[:1, 1:-1])


@pytest.mark.parametrize("planar", [False, True])
def test_components_are_last_or_first_in_every_array(context, grid, random, planar):
    whole = random((3, 10, 13) if planar else (10, 13, 3))
    tile = whole[(slice(None), *grid.tile) if planar else grid.tile]
    own = Field(grid, components=3, planar=planar)
    own.scatter(whole)
    assert_array_equal(own.read(), tile)
    assert_array_equal(np.asarray(own), tile)
    wrapped = Field.wrap(grid, tile.copy(), planar=planar)
    assert wrapped.checksum() == own.checksum()
    assert_array_equal(wrapped.gather(), None if context.rank else whole)


def test_fill_covers_the_frame_and_wraps_periodic_faces(context, monkeypatch):
    monkeypatch.setattr(overlap._field, "FILL_CELLS", 20)
    field = Field(Grid(context, (8, 9), periodic=(False, True)), ghosts=1, faces=1)
    field.fill(lambda y, x: 100 * y + x)
    y, x = np.ogrid[field.tile]
    assert_array_equal(field.read(), 100 * y + x % 9)
    y, x = np.ogrid[field.owned]
    assert_array_equal(field.read(field.owned), 100 * y + x)
    for value in (None, 1j):
        with pytest.raises(TypeError, match="cannot hold"):
            field.fill(lambda y, x, value=value: value)


def test_a_wrapped_array_is_shared_in_any_layout_that_is_asked_for(grid, random):
    whole = random((10, 13))
    dense = np.zeros(grid.tile.shape)
    records = np.zeros(grid.tile.shape, "f8,f8")
    for array in (dense, np.asfortranarray(dense), records["f1"]):
        Field.wrap(grid, array, strided=True).scatter(whole)
        assert_array_equal(array, whole[grid.tile])
    assert not records["f0"].any()
    assert_array_equal(np.asarray(Field.wrap(grid, records)), records)


def read_only(array):
    array.flags.writeable = False
    return array


class OnGpu:
    def __init__(self, array):
        self.__cuda_array_interface__ = array.__array_interface__


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (read_only, "read-only"),
        (np.asfortranarray, "not C-contiguous"),
        (lambda a: a.repeat(2, 1)[:, ::2], "not C-contiguous"),
        (lambda a: a[::-1], "negative or zero stride"),
        (lambda a: a.astype(a.dtype.newbyteorder()), "byte order"),
        (lambda a: a.astype(object), "cannot hold object"),
        (lambda a: a[1:], "shape is .* needs"),
        (lambda a: a[0], "shape is .* needs"),
        (np.ma.array, "mask"),
        (OnGpu, "array is on the GPU, but the context is on the CPU"),
        (np.ndarray.tolist, "not list"),
    ],
)
def test_one_ranks_unfit_array_is_refused_on_all(context, grid, spoil, words):
    array = np.zeros(grid.tile.shape)
    with pytest.raises((ArgumentError, TypeError), match=words):
        Field.wrap(grid, spoil(array) if context.rank == context.ranks - 1 else array)


def test_bad_values_are_refused(context, grid):
    field = Field(grid, "u1", ghosts=1)
    for call, words in (
        (lambda: Grid(context, (9, 9), layout=(2**32 + 1, 1)), "too large"),
        (lambda: Grid(context, (9, 9), cuts=([0, 9], None), layout=(2, 0)), "one more index"),
        (lambda: Grid(context, (9, 9), periodic=(True,)), "each of 2 axes"),
        (lambda: Field(grid, faces=2), "has 2 axes"),
        (lambda: field.write(np.zeros((99, 1))), "do not fit"),
        (lambda: field.fill(256), "uint8 can hold"),
        (lambda: field.view(field.stored.grow(1)), "does not lie within"),
        (lambda: field.scatter(None), "null"),
        (lambda: field.rebind(np.zeros(field.shape, "u1")), "strides"),
    ):
        with pytest.raises(ArgumentError, match=words):
            call()
    for call in (lambda: Field(context), lambda: field.read(np.s_[::2]), lambda: copy.copy(field)):
        with pytest.raises(TypeError):
            call()


def test_a_failure_in_a_block_reaches_all_ranks(context):
    kind = KeyError if context.rank == 0 else overlap.CallbackError
    with pytest.raises(kind, match="100%s"), context.together():
        if context.rank == 0:
            raise KeyError("100%s")


def test_reductions_are_exact(grid, random):
    a, b = random((10, 13, 2)) - 0.5, random((10, 13, 2))
    u, v = (Field.wrap(grid, whole[grid.tile].copy()) for whole in (a, b))
    reduction = overlap.Reduction(
        [
            Quantity("dot", u, v),
            Quantity("max", u, components=1, clip=np.s_[-4:, :3]),
            Quantity("error-norm", u, v, v, atol=2),
        ]
    )
    norm = pytest.approx(np.sqrt(np.mean((a / 2) ** 2)))
    expected = [math.fsum((a * b).flat), a[-4:, :3, 1].max(), norm]
    assert list(reduction.run()) == expected
    reduction.queue(out := np.zeros(3))
    assert list(out) == expected
    assert overlap.reduce("sum", u) == math.fsum(a.flat)
    with pytest.raises(ArgumentError, match=r"shape \(3,\)"):
        reduction.queue(np.zeros(2))
