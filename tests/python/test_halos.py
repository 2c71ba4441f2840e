import signal

import numpy as np
import overlap
import pytest
from numpy.testing import assert_array_equal
from overlap import Field, Grid, Halo, HaloEntry


@pytest.fixture
def ring(context):
    return Grid(context, (40, 48), periodic=True)


def stored(field, padded):
    return padded[field.stored.within(field.cells.grow(field.ghosts))]


@pytest.mark.parametrize("shape", [(17,), (9, 11), (8, 5, 6)])
def test_ghosts_of_any_type_wrap_as_in_numpy(context, random, shape):
    grid, whole = Grid(context, shape, periodic=True), random(shape) + 1j * random(shape)
    field = Field.wrap(grid, np.pad(whole[grid.tile], 2), ghosts=2)
    Halo(field, corners=True).exchange()
    assert_array_equal(field.wrapped, stored(field, np.pad(whole, 2, "wrap")))


def test_walls_and_depths_go_by_numpys_axes(context, random):
    grid, whole = Grid(context, (9, 11)), random((9, 11))
    u, v = Field(grid, ghosts=2), Field(grid, ghosts=2)
    for field in (u, v):
        field.scatter(whole)
        field.set_walls("constant", 5)
        field.set_walls("mirror", axis=-1, side="low")
    told = []
    entries = [HaloEntry(u, corners=True), HaloEntry(v, (0, (2, 0)))]
    halo = Halo(entries, fill_walls=lambda walls, stream: told.append(walls))
    halo.begin()
    halo.end()
    padded = np.pad(np.pad(whole, ((0, 0), (2, 0)), "symmetric"), (2, 2), constant_values=5)[:, 2:]
    assert_array_equal(u.view(), stored(u, padded))
    filled = v.tile.grow((0, (2, 0)))
    assert np.count_nonzero(v.view()) == v.view(filled).size
    assert_array_equal(v.view(filled), u.view(filled))
    assert told == [grid.walls]
    assert (halo.info.peers > 0) == (context.ranks > 1)


def test_a_reverse_exchange_adds_the_ghosts(context, ring):
    field = Field(ring, ghosts=1)
    field.view()[...] = 1
    Halo(field, corners=True, reverse=True).exchange()
    assert field.read()[0, 0] == 4
    assert field.read()[1, 1] == 1


@pytest.mark.parametrize("role", ["inputs", "outputs"])
def test_numpy_slices_overlap_with_the_exchange(ring, random, correlate, role):
    start = random(ring.shape)
    u, v = Field(ring, ghosts=1), Field(ring, ghosts=1)
    u.scatter(start)
    halo = Halo(u if role == "inputs" else v)
    Halo(u).exchange()

    def launch(box, stream):
        v.view(box)[...] = u.view(box.shift(0, 1)) + 2 * u.view(box.shift(-1, 0))

    for _ in range(5):
        halo.overlap(launch, role=role, reach=1)
        u.swap(v)
    weights = [[0, 2, 0], [0, 0, 1], [0, 0, 0]]
    assert_array_equal(u.read(), correlate(start, weights, 5, mode="wrap")[ring.tile])


def test_boxes_cover_the_grown_and_clipped_tile_once(ring):
    u = Field(ring, ghosts=2, faces=0)
    halo = Halo(Field(ring, ghosts=2), corners=True)

    def count(box, stream):
        u.view(box)[...] += 1

    halo.overlap(
        count,
        faces=np.array([0]),
        grow=np.array([0, 1]),
        clip=overlap.Box.between((0, -9), (41, 30)),
    )
    y, x = np.ogrid[u.stored]
    (top, left), (bottom, right) = u.tile.start, u.tile.stop
    inside = (top <= y) & (y < bottom) & (left - 1 <= x) & (x < min(right + 1, 30))
    assert_array_equal(u.view(), inside)


class Mine(Exception):
    pass


def test_exceptions_in_callbacks_come_back_as_themselves(ring):
    def fail(*_):
        raise mine

    mine, field = Mine(), Field(ring, ghosts=1)
    for call in (lambda: Halo(field).overlap(fail), Halo(field, fill_walls=fail).exchange):
        with pytest.raises(Mine) as caught:
            call()
        assert caught.value is mine
    with pytest.raises(Mine):
        field.fill(fail)


def test_a_callback_may_not_close_or_exchange(context, ring):
    halo = Halo(Field(ring, ghosts=1))
    for call in (halo.close, halo.exchange, context.close, lambda: Field(ring)):
        with pytest.raises(overlap.ArgumentError, match="a callback may only"):
            halo.overlap(lambda *_, call=call: call())
    halo.exchange()


def test_ctrl_c_waits_until_every_box_is_done(ring):
    field = Field(ring, ghosts=1)

    def launch(box, stream):
        signal.raise_signal(signal.SIGINT)
        field.view(box)[...] = 1

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        Halo(field).overlap(launch)
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    assert field.read().all()


def test_timers_count_exchanges():
    with overlap.Context(timers=True, loopback=True) as context:
        halo = Halo(Field(Grid(context, 16, periodic=True), ghosts=1))
        halo.exchange()
        context.reset_timers()
        with context.watch("two exchanges"):
            halo.exchange()
            halo.exchange()
        timers, sent = context.read_timers(), halo.info.bytes
    assert timers.exchanges == (2, 2, 2)
    assert timers.bytes.mean == 2 * sent > 0
