"""A context's ranks: how they agree, and how they free the same C objects at the same point."""

from __future__ import annotations

import atexit
import ctypes
import math
import os
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from ctypes import byref, c_double, c_void_p
from typing import Any, TypeVar

from . import _abi, _mpi
from ._abi import lib
from ._errors import ArgumentError, check, statuses_seen, to_status
from ._guard import Guard
from ._values import array_of, described

E = TypeVar("E", bound=BaseException)
PATIENCE_SECONDS = 2  # for the other ranks, when an exception leaves a context's block

groups: list[Group] = []  # those whose C context still exists


class Resource:
    """A C object. Its group frees it, on all ranks at once; the garbage collector never does."""

    def __init__(self, pointer: int, destroy: Callable[[int], None], owner: object) -> None:
        self.pointer, self.destroy = pointer, destroy
        self.owner = weakref.ref(owner)
        self.open = True
        self.needs: list[Any] = []  # all that C may use, while it is open
        self.views: weakref.WeakSet[Any] = weakref.WeakSet()  # of memory that it holds


def _is_shared(error: object) -> bool:
    return bool(getattr(error, "_on_all_ranks", False))


class Group:
    """The C context, its ranks, and the C objects that were made from it."""

    def __init__(self, pointer: int, needs: object) -> None:
        info = described(lib.ovl_context_describe, pointer)
        self._pointer, self._needs = pointer, needs
        self.comm = _mpi.Comm(info.comm)
        self.rank: int = info.rank
        self.ranks: int = info.ranks
        self.on_gpu = _abi.DEVICE_KIND[info.device] == "gpu"
        self.open = True
        self.exits_alone = False
        self._may_call_back = False
        self.runner: int | None = None  # the thread that is in a stencil's run
        self._resources: list[Resource] = []  # the same on all ranks
        self._viewed: list[Resource] = []  # closed, but this rank has views of them
        self._buffers: list[Any] = []  # that MPI may use still, after a timeout
        # Ranks may reach the end while others are elsewhere, so that has its own communicator.
        self._closing_comm = _mpi.Comm()
        self._closing_barrier: Any = None
        if self.ranks > 1:
            self._complete("MPI_Comm_idup", self.comm, byref(self._closing_comm))
        groups.append(self)

    @property
    def pointer(self) -> int:
        self.expect_usable()
        return self._pointer

    def expect_usable(self) -> None:
        if not self.open:
            raise ArgumentError("the Context is closed")
        if reason := _mpi.has_ended():
            raise ArgumentError(f"the Context cannot be used: {reason}")
        self._expect_no_other_thread()

    def _expect_no_other_thread(self) -> None:
        if self.runner not in (None, threading.get_ident()):
            raise ArgumentError("another thread is running a stencil of this Context; wait for it")

    def _complete(self, function: str, *arguments: Any) -> None:
        request = _mpi.Request()
        self._buffers.append(arguments)
        _mpi.call(function, *arguments, byref(request))
        what = b"the other ranks to make the same collective call"
        check(lib.ovl_context_wait_mpi(self._pointer, request, 1, what))
        self._buffers.pop()

    def maximum(self, *values: float) -> list[float]:
        if self.ranks == 1 or not values:
            return list(values)
        mine, most = array_of(c_double, values), array_of(c_double, values)
        self._complete("MPI_Iallreduce", mine, most, len(values), _mpi.DOUBLE, _mpi.MAX, self.comm)
        return list(most)

    def match(self, **numbers: float) -> None:
        most = self.maximum(*numbers.values(), *(-number for number in numbers.values()))
        for name, high, low in zip(numbers, most, most[len(numbers) :]):
            if high != -low and self.ranks > 1:
                raise ArgumentError(
                    f"the ranks disagree on {name.replace('_', ' ')}, from {0 - low:.17g} to "
                    f"{high:.17g}; all must make the same collective calls"
                )

    def broadcast(self, array: Any) -> None:
        """From rank 0."""
        flat = array.reshape(-1).view("u1")
        for at in range(0, flat.size if self.ranks > 1 else 0, 1 << 30):
            piece = flat[at : at + (1 << 30)]
            self._complete("MPI_Ibcast", piece.ctypes, piece.size, _mpi.BYTE, 0, self.comm)

    @contextmanager
    def together(self) -> Iterator[None]:
        """If the block fails on any rank, it fails on all."""
        pointer = self.pointer
        self.expect_idle()
        try:
            yield
        except (Exception, KeyboardInterrupt, SystemExit) as error:
            if self._is_interrupted(lib.ovl_context_agree(pointer, to_status(error)), error):
                self.shared(error)
            raise
        if self._is_interrupted(status := lib.ovl_context_agree(pointer, 0), None):
            raise self.shared(KeyboardInterrupt())
        check(status)

    def _is_interrupted(self, agreed: int, error: object) -> bool:
        foreign = agreed == _abi.STATUS.index("callback")
        return foreign and bool(self.maximum(isinstance(error, KeyboardInterrupt))[0])

    def shared(self, error: E) -> E:
        """Notes that all ranks raise it. If they are the whole job, that can end in good order."""
        error.__dict__["_on_all_ranks"] = self.ranks == _mpi.world_size()
        return error

    def create(self, owner: object, function: Any, destroy: Any, *arguments: Any) -> Resource:
        self.collect()
        made = c_void_p()
        with Guard():  # or Ctrl-C would lose it
            check(function(*arguments, made))
            self._resources.append(Resource(made.value or 0, destroy, owner))
        return self._resources[-1]

    def expect_idle(self) -> None:
        self._expect_no_other_thread()
        if self._may_call_back:
            raise ArgumentError("a callback may only describe the objects of its context")

    @contextmanager
    def calling(self) -> Iterator[None]:
        """Around a call that may call back."""
        self.expect_idle()
        self._may_call_back = True
        try:
            yield
        finally:
            self._may_call_back = False

    @contextmanager
    def running(self) -> Iterator[None]:
        self.expect_idle()
        self.runner = threading.get_ident()
        try:
            yield
        finally:
            self.runner = None

    def release(self, resources: Sequence[Resource]) -> None:
        self.expect_idle()
        for resource in reversed(resources):
            if resource.open:
                resource.open = False
                self._resources.remove(resource)
                self._viewed.append(resource)
        if _mpi.has_ended():
            return
        for _ in range(2):  # what one object needs may be a view of another
            for resource in list(self._viewed):
                if not resource.views:
                    self._viewed.remove(resource)
                    resource.destroy(resource.pointer)
                resource.needs = []

    def collect(self) -> None:
        """Collective. Frees the objects that all ranks have dropped."""
        self.expect_idle()
        self.match(the_number_of_open_objects=len(self._resources))
        resources = list(self._resources)
        held = self.maximum(*(resource.owner() is not None for resource in resources))
        self.release([resource for resource, kept in zip(resources, held) if not kept])

    def _all_are_closing(self, patience: float) -> bool:
        """The timeout does not hold here, as the others may be at work of their own."""
        if self.ranks == 1 or "timeout" in statuses_seen:
            return True
        if self._closing_barrier is None:
            self._closing_barrier = _mpi.Request()
            _mpi.call("MPI_Ibarrier", self._closing_comm, byref(self._closing_barrier))
        end, done = time.monotonic() + patience, ctypes.c_int()
        status = ctypes.create_string_buffer(_mpi.STATUS_BYTES)
        while True:
            _mpi.call("MPI_Test", byref(self._closing_barrier), byref(done), status)
            if done or time.monotonic() >= end:
                return bool(done)
            time.sleep(0.001)

    def close(self, patience: float = math.inf) -> None:
        """Frees nothing while a rank is absent, and no memory with views; a later call can."""
        self.expect_idle()
        self.open = False
        if self not in groups or _mpi.has_ended() or not self._all_are_closing(patience):
            return
        self.release(list(self._resources))
        healthy = self.ranks > 1 and "timeout" not in statuses_seen
        # A field holds its context, whose end is collective.
        if self.maximum(len(self._viewed))[0] if healthy else self._viewed:
            return
        if healthy:
            _mpi.call("MPI_Comm_free", byref(self._closing_comm))
        groups.remove(self)
        lib.ovl_context_destroy(self._pointer)

    def close_after(self, error: object) -> None:
        """An exception may be this rank's alone, and must then get out to end the job."""
        if error is None or _is_shared(error):
            return self.close()
        self.close(PATIENCE_SECONDS)
        if isinstance(error, SystemExit) and error.code and not _mpi.has_ended():
            self.exits_alone = not self._all_are_closing(0)

    def close_leftovers(self) -> None:
        """Collective. Tries again to free the closed contexts of the same ranks."""
        for group in [group for group in groups if not group.open]:
            if _mpi.ask("MPI_Comm_compare", group.comm, self.comm) in _mpi.SAME_RANKS:
                group.close()


def _end(process: int) -> None:
    if os.getpid() != process:
        return
    error = getattr(sys, "last_value", None)  # what ended the program
    failed = error is not None and not _is_shared(error)
    failed |= "timeout" in statuses_seen or any(group.exits_alone for group in groups)
    busy = any(group.runner for group in groups)  # with a daemon thread's run
    if (failed or busy) and _mpi.others_wait():
        print("overlap: this rank has failed, so the job is aborted", file=sys.stderr)
        _mpi.abort(130 if isinstance(error, KeyboardInterrupt) else 1)
    if busy or not _mpi.is_running():
        return
    for group in groups[::-1]:
        group.close()
    if _mpi.started_here:
        _mpi.call("MPI_Finalize")


atexit.register(_end, os.getpid())
