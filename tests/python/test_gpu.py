"""CuPy and PyTorch on a real GPU."""

import os

import cupy
import numpy as np
import overlap
import pytest
import torch
from numpy.testing import assert_array_equal
from overlap import Field, Grid, Halo, Stencil
from test_apply import JACOBI, LOPSIDED, jacobi
from test_manual import snippets
from test_stencils import after

DAWDLE = """extern "C" __global__ void dawdle() {
    for (long long start = clock64(); clock64() - start < 100000000;) {}
}"""


class CuPy:
    array, to = cupy.ndarray, staticmethod(cupy.asarray)
    back = staticmethod(cupy.asnumpy)

    def own_stream():
        return cupy.cuda.Stream(non_blocking=True)

    def dawdle():
        cupy.RawKernel(DAWDLE, "dawdle")((1,), (1,), ())


class PyTorch:
    array = torch.Tensor

    def to(array):
        return torch.as_tensor(array, device="cuda")

    def back(tensor):
        return tensor.cpu().numpy()

    def own_stream():
        return torch.cuda.stream(torch.cuda.Stream())

    def dawdle():
        torch.cuda._sleep(100_000_000)


@pytest.fixture(params=[CuPy, PyTorch], ids=["cupy", "torch"])
def kind(request, context):
    return request.param


@pytest.fixture
def start(random):
    return random((96, 128))


@pytest.fixture
def grid(context, start):
    return Grid(context, start.shape, periodic=True)


def test_apply_returns_the_kind_that_it_was_given(context, kind, start, correlate):
    for mode in ("wrap", "constant", "reflect"):
        given = kind.to(start.T.copy()).T
        got = overlap.apply(given, kind.to(LOPSIDED), 5, mode=mode, cval=2, context=context, fuse=2)
        assert isinstance(got, kind.array)
        assert got.device == given.device
        np.testing.assert_allclose(
            kind.back(got), correlate(start, LOPSIDED, 5, mode=mode, cval=2), 1e-12
        )


def test_apply_alone_follows_the_current_stream(kind, start):
    with kind.own_stream():
        given = kind.to(start / 2)
        kind.dawdle()
        given *= 2
        got = overlap.apply(given, JACOBI, 3, mode="wrap", fuse=2)
        assert_array_equal(kind.back(got), after(start, 3))


def test_apply_takes_arrays_of_the_host(context, start):
    for given in (start, torch.from_numpy(start)):
        got = overlap.apply(given, JACOBI, 3, mode="wrap", context=context, fuse=2)
        assert type(got) is type(given)
        assert_array_equal(np.asarray(got), after(start, 3))


def test_a_wrapped_array_is_used_in_place_behind_its_streams_work(kind, grid, start):
    with kind.own_stream():
        array = kind.to(np.pad(start[grid.tile] / 2, 2))
        u = Field.wrap(grid, array, ghosts=2)
        stencil, halo = Stencil(JACOBI, u, fuse=2), Halo(u, corners=True)
        kind.dawdle()
        array *= 2
        stencil.run(3)
        kind.dawdle()
        array *= 2
        halo.exchange()
        padded = np.pad(2 * after(start, 3), 2, "wrap")
        assert_array_equal(kind.back(array), padded[u.stored.shift(2, 2)])


def test_arrays_made_from_a_field_follow_its_runs_and_outlive_it(kind, grid, start):
    with kind.own_stream(), Field(grid) as u, Stencil(JACOBI, u, fuse=2) as stencil:
        array, values = kind.to(u), kind.to(start[grid.tile].copy())
        kind.dawdle()
        array[...] = values
        for steps in (1, 2):
            stencil.run(steps)
            assert_array_equal(kind.back(array), after(start, stencil.step)[grid.tile])
    del u, stencil
    grid.context.collect()
    assert_array_equal(kind.back(array), after(start, 3)[grid.tile])


def test_a_graph_holds_a_queued_run_between_the_programs_kernels(context, grid, start):
    if context.ranks > 1 and context.info.transport == "mpi":
        pytest.skip("a graph cannot hold MPI's messages")
    u = Field(grid)
    stencil = Stencil(JACOBI, u, fuse=2)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        array = cupy.asarray(u.view())
        array[...] = cupy.asarray(start[grid.tile] / 2)
        array *= 2
        stream.begin_capture()
        stencil.queue(1, stream=stream)
        array *= 2
        graph = stream.end_capture()
        for _ in range(3):
            graph.launch(stream)
        assert stencil.step == 3
        assert_array_equal(array.get(), 8 * after(start, 3)[grid.tile])
    del graph


def test_slices_overlap_in_the_streams_that_the_library_picks(kind, grid, start):
    a, b = (kind.to(np.pad(start[grid.tile], 1)) for _ in range(2))
    u, current = Field.wrap(grid, a, ghosts=1), []

    def launch(box, stream):
        mine = cupy.cuda.get_current_stream().ptr, torch.cuda.current_stream().cuda_stream
        current.append(mine == (stream, stream) if kind is PyTorch else mine[0] == stream)
        e, w, s, n = (a[u.local(box.shift(*by))] for by in ((0, 1), (0, -1), (1, 0), (-1, 0)))
        b[u.local(box)] = 0.25 * (e + w + s + n)

    Halo(u).overlap(launch, reach=1, schedule="exchange-first")
    assert_array_equal(kind.back(b)[1:-1, 1:-1], jacobi(start)[grid.tile])
    assert all(current)


def test_a_sum_stays_on_the_device(kind, grid):
    u, out = Field(grid), kind.to(np.zeros(1))
    u.fill(2)
    with overlap.Reduction(overlap.Quantity("sum", u)) as reduction:
        reduction.queue(out)
        assert kind.back(out)[0] == 2 * 96 * 128


def test_unfit_arrays_are_refused(context, grid):
    shape = grid.tile.shape
    for array, words in (
        (cupy.zeros(shape)[::-1], "negative"),
        (torch.zeros(shape[::-1], device="cuda").T, "not C-contiguous"),
        (torch.zeros(shape, device="cuda", requires_grad=True), "gradients"),
        (torch.zeros(shape), "on the CPU"),
    ):
        with pytest.raises(overlap.ArgumentError, match=words):
            Field.wrap(grid, array)


def test_a_tensor_on_the_host_is_wrapped_without_a_copy(context):
    with overlap.Context(device="cpu", transport="mpi") as cpu:
        grid = Grid(cpu, (8, 8))
        tensor = torch.zeros(grid.tile.shape)
        Field.wrap(grid, tensor).fill(3)
    assert (tensor == 3).all()


def test_the_manuals_gpu_snippets(context, tmp_path):
    os.chdir(tmp_path)
    found = snippets(on_gpu=True)
    assert found
    for snippet in found:
        exec(snippet, {})


def test_many_fields_are_fused(context):
    start = np.random.default_rng(1).random((9, 90, 300))
    grid = Grid(context, start.shape[1:], periodic=True)
    fields = {f"u{k}": Field(grid) for k in range(9)}
    for field, values in zip(fields.values(), start):
        field.scatter(values)
    around = "u{0}(1, 0) + u{0}(-1, 0) + u{0}(0, 1) + u{0}(0, -1)"
    rule = "".join(f"u{k}_next = 0.25 * ({around.format((k + 1) % 9)});" for k in range(9))
    stencil = Stencil(rule, fields, fuse=2)
    assert stencil.info.lane_cells > 0
    stencil.run(3)
    for _ in range(3):
        east, west, south, north = (np.roll(start, by, a) for a in (2, 1) for by in (-1, 1))
        start = np.roll(0.25 * (east + west + south + north), -1, 0)
    for field, values in zip(fields.values(), start):
        assert_array_equal(field.read(), values[grid.tile])
