"""`apply`, views and wraps on a real GPU, with the arrays of CuPy, PyTorch and JAX."""

import os

import cupy
import numpy as np
import overlap
import pytest
import torch
from numpy.testing import assert_array_equal
from test_calls import RULE, Foreign, kept, step
from test_gpu import CuPy, PyTorch

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"


@pytest.fixture
def start(random):
    return random((90, 2052)).astype("f4")


@pytest.mark.parametrize("kind", [CuPy, PyTorch])
def test_arrays_may_lie_in_any_way_behind_their_streams_work(context, kind, start):
    for steps in (1, 2, 5, 40):
        for cut in (np.s_[:, :], np.s_[:, 1:-3], np.s_[::2, :301]):
            with kind.own_stream():
                given, around = kind.to(start / 2)[cut], kind.to(start)
                kind.dawdle() if steps == 2 else None
                given *= 2
                got = overlap.apply(given, RULE, steps, context=context, fuse=2)
                overlap.apply(given, RULE, steps, context=context, fuse=2, out=around[cut])
                overlap.apply(given, RULE, steps, context=context, fuse=2, out=given)
                wanted = start.copy()
                wanted[cut] = step(start[cut], steps)
                assert_array_equal(kind.back(around), wanted)
                assert_array_equal([kind.back(got), kind.back(given)], [wanted[cut]] * 2)


@pytest.mark.parametrize("kind", [CuPy, PyTorch])
@pytest.mark.parametrize(("dtype", "width"), [("f4", 2052), ("f4", 301), ("c8", 301), ("u1", 99)])
def test_queued_filters_keep_their_order_across_streams(kind, start, dtype, width):
    wanted = (200 * start[:, :width]).astype(dtype)
    got = kind.to(wanted)
    for rule in ([[0, 0, 1]], lambda u: u[0, 1]):
        for _ in range(2):
            with kind.own_stream():
                for call in range(4):
                    kind.dawdle() if call == 2 else None
                    got = overlap.apply(got, rule, measure=False)
                    wanted = np.pad(wanted, ((0, 0), (0, 1)), "edge")[:, 1:]
                assert_array_equal(kind.back(got), wanted)


def test_a_short_run_leaves_the_plans_buffers_alone(context, start):
    if context.ranks > 1:
        pytest.skip("only one rank reads arrays where they lie")
    overlap.clear_plans(context)
    for values in (start, start[:, 1:].copy()):
        got = overlap.apply(cupy.asarray(values), RULE, context=context)
        assert_array_equal(got.get(), step(values))
        assert not kept(context)[-1].stencil.fields["u"].read().any()


def test_complex_and_bool_tensors_serve_a_function(context, start):
    psi, mask = torch.as_tensor(start + 2j * start, device="cuda"), start > 0.5
    for given in (mask, cupy.asarray(mask), torch.as_tensor(mask, device="cuda")):
        got = overlap.apply(psi, lambda u, m: np.where(m, 1j * u, u), inputs={"m": given})
        assert_array_equal(got.cpu(), np.where(mask, 1j * psi.cpu().numpy(), psi.cpu()))


def test_jax_arrays_come_back_as_such_and_stay_as_they_were(context, start):
    jax = pytest.importorskip("jax")
    for device in ("gpu", "cpu"):
        given = jax.device_put(start / 2, jax.devices(device)[0]) * 2
        results = [overlap.apply(given, RULE, steps, context=context, fuse=2) for steps in (1, 3)]
        assert all(isinstance(got, jax.Array) and got.device == given.device for got in results)
        assert_array_equal([given, *results], [start, step(start), step(start, 3)])
        with pytest.raises(overlap.ArgumentError, match="cannot be written"):
            overlap.apply(given, RULE, out=given, context=context)


def test_dlpack_alone_serves_in_and_out(context, start):
    given, out = cupy.asarray(start), cupy.empty(start.shape, "f4")
    overlap.apply(Foreign(given), RULE, out=Foreign(out), context=context)
    assert_array_equal(out.get(), step(start))
    with pytest.raises(TypeError, match="give an array as `out`"):
        overlap.apply(Foreign(given), RULE, context=context)
    grid = overlap.Grid(context, start.shape)
    tile = given[tuple(grid.tile)].copy()
    overlap.Field.wrap(grid, Foreign(tile)).fill(3)
    assert (tile == 3).all()


@pytest.mark.parametrize("package", [cupy, torch])
def test_a_field_goes_out_by_dlpack_and_outlives_its_closing(context, start, package):
    u = overlap.Field(overlap.Grid(context, start.shape), "f4")
    u.write(start[u.tile])
    u.set_walls("mirror")
    stencil, wanted = overlap.Stencil(RULE, u, fuse=2), step(start, 3)[u.tile]
    with cupy.cuda.Stream(non_blocking=True) as stream:
        CuPy.dawdle()
        stencil.queue(3, stream=stream)
    array = package.from_dlpack(u)
    assert_array_equal(cupy.asarray(array).get(), wanted)
    stencil.close()
    u.close()
    assert_array_equal(cupy.asarray(array).get(), wanted)
