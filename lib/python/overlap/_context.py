"""The ranks, a device for each, and the transport between them."""

from __future__ import annotations

import dataclasses
import gc
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from ctypes import c_void_p
from typing import Any, Literal, NamedTuple, NoReturn

from . import _abi, _mpi
from ._abi import lib
from ._errors import check
from ._group import Group
from ._guard import Guard
from ._kept import KeptPlans
from ._library import core, file_of
from ._object import Closable
from ._streams import stream_of
from ._values import array_of, choice, described, integer, string, switch, text, unpack

Device = Literal["auto", "gpu", "cpu"]
Transport = Literal["auto", "nccl", "mpi", "peer"]
Schedule = Literal["auto", "edges-first", "exchange-first", "serial"]


@dataclasses.dataclass(frozen=True)
class Software:
    """The library's version and file, and the members of ovl_software_info and ovl_formats_info."""

    version: str
    library: str
    compiler: str
    built_cuda: str | None
    built_nccl: str | None
    mpi: str
    driver: str | None
    cuda: str | None
    nvrtc: str | None
    nccl: str | None
    gpus: int
    hdf5: str | None
    png: str | None
    netcdf: str | None


def software() -> Software:
    """What the library was built with, and what it can open now. It does not start MPI."""
    _mpi.check_match()
    info, formats = described(lib.ovl_software_describe), described(_abi.io().ovl_formats_describe)
    return unpack(
        Software,
        info,
        version=string(lib.ovl_version()),
        library=os.path.realpath(file_of(core, "ovl_version")),
        hdf5=formats.hdf5 and string(formats.hdf5),
        png=formats.png and string(formats.png),
        netcdf=formats.netcdf and string(formats.netcdf),
    )


def check_cache() -> None:
    """Raises an Error that says why, if compiled rules cannot be kept. It does not start MPI."""
    check(lib.ovl_cache_check())


@dataclasses.dataclass(frozen=True)
class ContextInfo:
    """As ovl_context_info."""

    rank: int
    ranks: int
    gpus: int
    threads: int
    device: Device
    transport: Transport
    loopback: bool
    check: bool
    gpu_aware: bool
    timers: bool
    delay: float
    bandwidth: float
    timeout: float
    simulate: int
    nodes: int
    shared_gpus: bool
    shared_cores: bool
    host: str
    cores: str
    model: str
    gpu_id: str | None
    gpu_bus: str | None


class Spread(NamedTuple):
    """Over the ranks."""

    min: float
    mean: float
    max: float


@dataclasses.dataclass(frozen=True)
class Timers:
    """As ovl_timers_report."""

    span: Spread
    pack: Spread
    transfer: Spread
    unpack: Spread
    edges: Spread
    interior: Spread
    wait: Spread
    reduce: Spread
    exchanges: Spread
    messages: Spread
    bytes: Spread
    hidden: float


class Context(Closable):
    """Collective. The ranks of an mpi4py communicator, or of the whole job.

    It starts MPI if need be. The settings are those of ovl_context_config. Make it before any
    array on a GPU: it picks this rank's GPU, which CuPy and PyTorch then use.
    """

    def __init__(
        self,
        comm: Any = None,
        *,
        device: Device = "auto",
        transport: Transport = "auto",
        loopback: bool = False,
        check: bool = False,
        gpu_aware: bool | None = None,
        threads: int = 0,
        timers: bool | None = None,
        delay: float = 0,
        bandwidth: float = 0,
        simulate: int = 0,
        timeout: float = 0,
        on_timeout: Callable[[str], object] | None = None,
    ) -> None:
        config = _abi.context_config(
            device=choice(device, _abi.DEVICE_KIND, "device"),
            transport=choice(transport, _abi.TRANSPORT_KIND, "transport"),
            loopback=loopback,
            check=check,
            gpu_aware=switch(gpu_aware),
            threads=integer(threads, "threads"),
            timers=switch(timers),
            delay=delay,
            bandwidth=bandwidth,
            simulate=integer(simulate, "simulate", 64),
            timeout=timeout,
        )
        if on_timeout:
            _abi.set_callback(config, "on_timeout", lambda message, _: on_timeout(string(message)))
        self._group = _form_group(config, comm)
        self._plans = KeptPlans(self._group)
        self.rank, self.ranks = self._group.rank, self._group.ranks
        self.device: Device = "gpu" if self._group.on_gpu else "cpu"

    @property
    def closed(self) -> bool:
        return not self._group.open

    @property
    def info(self) -> ContextInfo:
        info = described(lib.ovl_context_describe, self._group.pointer)
        transport = _abi.TRANSPORT_KIND[info.transport]
        return unpack(ContextInfo, info, device=self.device, transport=transport)

    def together(self) -> AbstractContextManager[None]:
        """Collective. If the block raises an exception on any rank, all ranks raise one."""
        return self._group.together()

    def wait(self, stream: Any = 0) -> None:
        """Waits for the work in a stream, within the timeout."""
        check(lib.ovl_context_wait(self._group.pointer, stream_of(stream)))

    def wait_mpi(self, requests: Sequence[Any], what: str = "your MPI requests") -> None:
        """Waits for mpi4py's requests, within the timeout."""
        handles = [_mpi.handle_of(request, "Request") for request in requests]
        copies = array_of(_mpi.Request, handles)
        try:
            name = text(what, "what")
            check(lib.ovl_context_wait_mpi(self._group.pointer, copies, len(copies), name))
        finally:
            for handle, value in zip(handles, copies):
                handle.value = value

    @contextmanager
    def watch(self, what: str) -> Iterator[None]:
        """Puts the timeout on a block of yours. Only `on_timeout` can end it."""
        name = text(what, "what")
        check(lib.ovl_context_watch(self._group.pointer, name))
        try:
            yield
        finally:
            if not self.closed:
                check(lib.ovl_context_watch(self._group.pointer, None))

    def read_timers(self) -> Timers:
        """Collective. The sums since the context's creation or the last reset."""
        report = described(lib.ovl_timers_read, self._group.pointer)
        names = (name for name, kind in report._fields_ if kind is _abi.spread)
        spreads = {name: getattr(report, name) for name in names}
        return unpack(
            Timers, report, **{n: Spread(s.min, s.mean, s.max) for n, s in spreads.items()}
        )

    def reset_timers(self) -> None:
        """Collective."""
        check(lib.ovl_timers_reset(self._group.pointer))

    def collect(self) -> None:
        """Collective. Frees the objects that all ranks have dropped, those in cycles too."""
        gc.collect()
        with self._group.together():
            pass
        self._group.collect()

    def close(self) -> None:
        """Collective. Closes all that was made from it."""
        if not self.closed:
            self._group.close()

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        if not self.closed:
            self._group.close_after(error)


def _form_group(config: Any, comm: Any) -> Group:
    with Guard():  # or Ctrl-C would keep the program's end from undoing these
        _mpi.start()
        config.comm = _mpi.communicator(comm)
        made = c_void_p()
        check(lib.ovl_context_create(config, made))
        group = Group(made.value or 0, config)
    group.close_leftovers()
    return group


def abort(code: int = 1) -> NoReturn:
    """Ends all ranks of the job at once, from any one."""
    _mpi.abort(integer(code, "code"))
