"""The CUDA array interface, with a context on the CPU that is taken for one on a GPU."""

import sys
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import overlap
import pytest
from overlap import Field, Grid, Halo, Stencil, _abi
from test_apply import JACOBI, jacobi


class Array:
    def __init__(self, stream):
        self.values, self.stream = np.zeros((10, 10)), stream

    @property
    def __cuda_array_interface__(self):
        return {**self.values.__array_interface__, "stream": self.stream}


@pytest.fixture
def grid(context, monkeypatch):
    monkeypatch.setattr(context._group, "on_gpu", True)
    return Grid(context, (8, 8))


@pytest.fixture
def calls(monkeypatch):
    """The names and streams of the calls that take one."""
    seen = []

    def spy(name, stream_in):
        function = getattr(_abi.lib, name)
        record = lambda *a: seen.append((name.split("_")[-1], stream_in(a))) or function(*a)  # noqa: E731
        monkeypatch.setattr(_abi.lib, name, record)

    for name in ("ovl_context_wait", "ovl_halo_exchange", "ovl_reduction_queue"):
        spy(name, lambda arguments: arguments[-1])
    for name in ("ovl_stencil_run", "ovl_stencil_queue"):
        spy(name, lambda arguments: arguments[1].stream)
    return seen


@pytest.mark.parametrize(
    ("streams", "given", "expected"),
    [
        ([None], None, [("exchange", 0)]),
        ([1, None], None, [("exchange", 0)]),
        ([2], None, [("exchange", 2)]),
        ([64, 64], None, [("exchange", 64)]),
        ([64, 1], None, [("wait", 0), ("exchange", 64), ("wait", 64)]),
        ([64], SimpleNamespace(ptr=64), [("exchange", 64)]),
        ([64], SimpleNamespace(cuda_stream=96), [("wait", 64), ("exchange", 96)]),
    ],
)
def test_work_follows_the_producers_streams(grid, calls, streams, given, expected):
    Halo([Field.wrap(grid, Array(stream), ghosts=1) for stream in streams]).exchange(given)
    assert calls == expected


def test_the_stream_is_asked_for_at_every_call(grid, calls):
    field = Field.wrap(grid, array := Array(64), ghosts=1)
    stencil = Stencil(JACOBI, field, fuse=2, residual=True)
    array.stream = 96
    stencil.run(1)
    assert calls == [("wait", 64), ("run", 96)]


def test_a_tensor_has_pytorchs_current_stream(grid, calls, monkeypatch):
    current = lambda device=None: SimpleNamespace(cuda_stream=128)  # noqa: E731
    cuda = SimpleNamespace(is_initialized=lambda: True, current_stream=current)
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(Tensor=Array, cuda=cuda))
    monkeypatch.setattr(Array, "device", 0, raising=False)
    Halo(Field.wrap(grid, Array(None), ghosts=1)).exchange()
    own = Field(grid, ghosts=1)
    view = own.view()
    Halo(own).exchange()
    assert calls == [("exchange", 128)] * 2
    assert view.__cuda_array_interface__["stream"] == 128


def test_a_field_names_the_stream_of_its_pending_work(grid):
    field = Field(grid, "f4", ghosts=1)
    interface, halo = field.__cuda_array_interface__, Halo(field)
    assert (interface["version"], interface["stream"]) == (3, None)
    assert (interface["shape"], interface["typestr"]) == ((10, 10), "<f4")
    corner = field.view(np.s_[:2, :3]).__cuda_array_interface__
    assert corner["data"][0] == interface["data"][0] + sum(interface["strides"])
    for given, named in ((None, 1), (64, 64)):
        halo.exchange(given)
        assert field.__cuda_array_interface__["stream"] == named
    overlap.reduce("sum", field)
    assert field.__cuda_array_interface__["stream"] is None


def test_a_field_that_gave_its_interface_stays_in_place(grid):
    field = Field(grid, ghosts=1)
    address = field.__cuda_array_interface__["data"]
    Stencil(JACOBI, field, fuse=2, residual=True).run(1)
    assert field.__cuda_array_interface__["data"] == address


def test_unfit_arrays_are_refused(grid):
    for array, words in ((Array(0), "stream 0"), (np.zeros((10, 10)), "array is on the CPU")):
        with pytest.raises(overlap.ArgumentError, match=words):
            Field.wrap(grid, array, ghosts=1)
    with pytest.raises(TypeError, match="on the GPU"):
        np.asarray(Field(grid))


@pytest.fixture
def cupy(monkeypatch):
    """As much of CuPy as the package uses, on the host."""
    current = [SimpleNamespace(ptr=64)]

    class ndarray(np.ndarray):
        @property
        def __cuda_array_interface__(self):
            return {**self.__array_interface__, "stream": current[-1].ptr or 1}

        @property
        def data(self):
            return SimpleNamespace(ptr=self.ctypes.data, device_id=0)

    def asarray(source):
        held = SimpleNamespace(__array_interface__=source.__cuda_array_interface__, source=source)
        return np.asarray(held).view(ndarray)

    @contextmanager
    def from_external(stream):
        current.append(SimpleNamespace(ptr=stream.__cuda_stream__()[1]))
        yield
        current.pop()

    stream = SimpleNamespace(from_external=from_external)
    cuda = SimpleNamespace(get_current_stream=lambda gpu=0: current[-1], Stream=stream)
    module = SimpleNamespace(ndarray=ndarray, asarray=asarray, cuda=cuda)
    monkeypatch.setitem(sys.modules, "cupy", module)
    return module


def test_a_callbacks_stream_is_cupys_current_one(grid, cupy):
    seen = []

    def launch(box, stream):
        seen.append((stream, cupy.cuda.get_current_stream().ptr))

    Halo(Field(grid, ghosts=1)).overlap(launch, stream=96)
    assert seen == [(96, 96)]
    assert cupy.cuda.get_current_stream().ptr == 64


def test_apply_queues_only_what_needs_no_check_in_the_stream_of_its_last_run(
    grid, cupy, calls, random, monkeypatch
):
    monkeypatch.setattr(grid.context, "device", "gpu")
    monkeypatch.setattr(overlap._driver, "is_current", lambda gpu: True)
    monkeypatch.setattr(overlap._driver, "is_captured", lambda stream: stream == 128)
    start, out = random((8, 8)), np.empty((8, 8))
    options = {"mode": "wrap", "context": grid.context, "out": out.view(cupy.ndarray)}
    weights = [[0, 0.25, 0], [0.25, 0, 0.25], [0, 0.25, 0]]
    for rule, stream, call in [
        (weights, 64, "run"),
        (weights, 64, "queue"),
        (weights, 96, "run"),
        (weights, 128, "run"),
        (weights, 128, "run"),
        (JACOBI, 64, "run"),
        (JACOBI, 64, "run"),
    ]:
        cupy.cuda.get_current_stream().ptr, out[...] = stream, 0
        overlap.apply(start.view(cupy.ndarray), rule, **options)
        assert calls[-1] == (call, stream)
        np.testing.assert_allclose(out, jacobi(start))
