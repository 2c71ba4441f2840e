import math
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import overlap
import pytest
from numpy.testing import assert_array_equal
from overlap import ArgumentError, Field, Grid, Probes, Stencil
from test_apply import JACOBI, jacobi


def after(start, steps):
    for _ in range(steps):
        start = jacobi(start)
    return start


@pytest.fixture
def start(random):
    return random((15, 17))


@pytest.fixture
def u(context, start):
    field = Field(Grid(context, start.shape, periodic=True), ghosts=2)
    field.scatter(start)
    return field


@pytest.fixture(params=[1e-9, 1e9])
def batchs(request, monkeypatch):
    """Of single passes, or as long as can be."""
    monkeypatch.setattr(overlap._run, "AIMED_SECONDS", request.param)


def test_a_run_does_not_depend_on_its_batchs(u, start, batchs):
    stencil, seen = Stencil(JACOBI, u, fuse=2, residual=True), []
    report = stencil.run(21, progress=seen.append)
    assert (report.steps, report.converged, stencil.step) == (21, False, 21)
    assert report.residual == pytest.approx(np.linalg.norm(after(start, 21) - after(start, 20)))
    assert seen == sorted(seen)
    assert seen[-1] == 21
    assert_array_equal(u.read(), after(start, 21)[u.tile])

    tolerance = 1.0001 * np.linalg.norm(after(start, 37) - after(start, 36))
    report = stencil.run(1000, tolerance=tolerance, check_every=5)
    assert (report.steps, report.converged, stencil.step) == (19, True, 40)
    assert math.isnan(stencil.run(7, measure=False).residual)
    assert stencil.run(0).steps == 0
    assert_array_equal(u.read(), after(start, 47)[u.tile])


def test_a_divergence_is_found_at_a_tested_step(u, batchs):
    stencil = Stencil(JACOBI, u, fuse=2, residual=True)
    u.fill(np.nan)
    with pytest.raises(overlap.DivergedError, match="step 9 "):
        stencil.run(100, check_every=9)
    assert stencil.step == 9


def test_a_rule_with_no_reach_is_fused(u):
    narrow = Field(u.grid, "f4")
    assert Stencil(JACOBI, narrow, fuse=2).info.fuse == 2


@pytest.mark.parametrize("by_signal", [True, False])
def test_one_rank_stops_all_at_one_step(context, u, start, monkeypatch, by_signal):
    monkeypatch.setattr(overlap._run, "AIMED_SECONDS", 1e-9)
    stencil, last = Stencil(JACOBI, u, fuse=2, residual=True), context.rank == context.ranks - 1

    def progress(taken):
        if last and taken > 4:
            signal.raise_signal(signal.SIGINT) if by_signal else {}["mine"]

    kind = KeyboardInterrupt if by_signal else KeyError if last else overlap.CallbackError
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(kind):
        stencil.run(10**12, progress=progress)
    signal.signal(signal.SIGINT, before)
    assert stencil.step == 6
    assert_array_equal(u.read(), after(start, 6)[u.tile])
    stencil.run(3)
    assert_array_equal(u.read(), after(start, 9)[u.tile])


@pytest.fixture
def ctrl_c(context):
    """On the last rank."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda *_: context.rank == context.ranks - 1 and signal.raise_signal(signal.SIGINT)
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("call", ["ovl_stencil_create", "ovl_stencil_plan"])
def test_ctrl_c_in_planning_stops_all_and_leaves_no_plan(context, u, ctrl_c, monkeypatch, call):
    context._group.collect()
    function, before = getattr(overlap._abi.lib, call), len(context._group._resources)
    monkeypatch.setattr(overlap._abi.lib, call, lambda *given: (function(*given), ctrl_c())[0])
    with pytest.raises(KeyboardInterrupt):
        Stencil(JACOBI, u, fuse=2, residual=True)
    assert len(context._group._resources) == before
    u.rebind(u)  # which a planned stencil would forbid


def test_ctrl_c_or_an_exit_in_a_block_reaches_all_ranks(context, u, ctrl_c):
    with pytest.raises(KeyboardInterrupt):
        u.fill(lambda y, x: ctrl_c() or 0)
    with pytest.raises(overlap.CallbackError if context.rank else SystemExit), context.together():
        if context.rank == 0:
            raise SystemExit
    u.fill(1)
    assert overlap.reduce("sum", u) == 15 * 17


def test_a_run_admits_no_view_and_no_other_thread(context, u):
    stencil = Stencil(JACOBI, u, fuse=2, residual=True)
    with pytest.raises(ArgumentError, match="during a run"):
        stencil.run(1, progress=lambda _: u.view())
    with ThreadPoolExecutor(1) as pool:
        for call in (u.read, context.close):
            with pytest.raises(ArgumentError, match="another thread"):
                stencil.run(1, progress=lambda _, call=call: pool.submit(call).result())
        assert pool.submit(u.view).result().shape == u.shape


def test_ranks_that_disagree_take_no_step(context, u):
    stencil = Stencil(JACOBI, u, fuse=2, residual=True)
    with pytest.raises(ArgumentError, match="negative"):
        stencil.run(-1 if context.rank == 0 else 1)
    if context.ranks > 1:
        with pytest.raises(ArgumentError, match="disagree on steps"):
            stencil.run(100 + context.rank)
    assert stencil.step == 0


def test_time_levels_parameters_and_probes(context, u, start, batchs):
    previous = Field(u.grid, ghosts=2)
    stencil = Stencil(
        "u_next = k * u(0, 1) - u_prev(0, 0);",
        {"u": u},
        remember={"u": previous},
        parameters={"k": (1, "f8")},
        probes={"u": Probes(zip((14, 0), (2, 16)), records=4, every=2)},
        fuse=1,
    )
    assert stencil.info.changes == ("u", "u_prev")
    stencil.set_parameters(k=0.5)
    with pytest.raises(ArgumentError, match="would hold 5 records"):
        stencil.run(10)
    levels = [np.zeros_like(start), start]
    for first in (0, 8):
        stencil.run(8)
        for _ in range(8):
            levels.append(0.5 * np.roll(levels[-1], -1, 0) - levels[-2])
        traces = [[level[14, 2], level[0, 16]] for level in levels[first + 3 :: 2]]
        assert_array_equal(stencil.gather_probes("u"), None if context.rank else traces)
    assert_array_equal(previous.read(), levels[-2][u.tile])
    view, address = u.view(), u._layout().address
    stencil.run(1)
    assert_array_equal(previous.read(), levels[-1][u.tile])
    assert_array_equal(u.read(), (0.5 * np.roll(levels[-1], -1, 0) - levels[-2])[u.tile])
    assert u._layout().address == address
    del view
    stencil.set_step(100)
    assert stencil.run(8).steps == 8


def test_queued_runs_follow_one_another_under_a_view(u, start):
    stencil = Stencil(JACOBI, u, fuse=2)
    stencil.queue(3, in_place=False)
    _view, address = u.view(), u._layout().address
    for steps in (1, 1, 1, 2, 41):
        stencil.queue(steps)
    assert stencil.step == 49
    assert stencil.run(1).residual == pytest.approx(
        np.linalg.norm(after(start, 50) - after(start, 49))
    )
    assert_array_equal(u.read(), after(start, 50)[u.tile])
    assert u._layout().address == address
    with pytest.raises(ArgumentError, match="must be `in_place`"):
        stencil.queue(1, in_place=False)


@pytest.mark.parametrize("flushes", [False, True])
def test_subnormals_are_flushed_on_request(u, flushes):
    u.fill(1e-308)
    Stencil("u_next = u(0, 0) / 2;", u, flush_subnormals=flushes, fuse=1).run(1)
    assert_array_equal(u.read(), 0 if flushes else 1e-308 / 2)


def test_frames_alternate(context):
    u = Field(Grid(context, (8, 9)), ghosts=1)
    stencil = Stencil(JACOBI, u, fuse=2, residual=True)
    with pytest.raises(ZeroDivisionError):
        stencil.alternate_frame("u", lambda y, x: 1 / 0)
    stencil.alternate_frame("u", lambda y, x: 10 * y + x)
    assert stencil.info.alternates == ("u",)
    stencil.swap_frames("u")
    y, x = np.ogrid[u.framed]
    frame = np.where((y % 9 == 8) | (x % 10 == 9), 10 * y + x, 0)
    assert_array_equal(u.gather(u.framed), None if context.rank else frame)


def test_a_wrong_rule_is_a_compile_error(u):
    with pytest.raises(overlap.CompileError, match="past its `reach`"):
        Stencil("u_next = u(2, 0);", u, reach=(2, 1))
