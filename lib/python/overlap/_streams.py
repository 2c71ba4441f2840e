"""CUDA streams, among CuPy, PyTorch and the library. Neither is imported unless the program has."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

LEGACY = 1  # the array interface's number for the library's null stream


class Stream(int):
    """A CUDA stream's handle. 0 is the legacy default stream."""

    owner: object = None  # keeps the stream alive

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, int(self)


DEFAULT = Stream(0)


def stream_of(given: Any) -> Stream:
    if isinstance(given, int) and given >= 0:
        handle = given
    elif hasattr(given, "ptr"):
        handle = given.ptr
    elif hasattr(given, "cuda_stream"):
        handle = given.cuda_stream
    elif hasattr(given, "__cuda_stream__"):
        handle = given.__cuda_stream__()[1]
    else:
        raise TypeError(f"`stream` must be a CUDA stream or its handle, not {given!r}")
    stream = Stream(0 if handle == LEGACY else handle)
    stream.owner = given
    return stream


def _torch() -> Any:
    torch = sys.modules.get("torch")
    return torch if torch and torch.cuda.is_initialized() else None


def current_streams() -> list[Stream]:
    """Where the program may have queued work on a view."""
    cupy, torch = sys.modules.get("cupy"), _torch()
    streams = [cupy.cuda.get_current_stream()] if cupy else []
    return [stream_of(one) for one in streams + ([torch.cuda.current_stream()] if torch else [])]


def stream_with(array: Any) -> list[Stream]:
    """Where an array's producer has its work. PyTorch's interface does not say."""
    if (torch := _torch()) and isinstance(array, torch.Tensor):
        return [stream_of(torch.cuda.current_stream(array.device))]
    handle = array.__cuda_array_interface__.get("stream")
    if handle is None:
        return []
    named = stream_of(handle)
    return [next((one for one in current_streams() if one == named), named)]  # with its owner


@contextmanager
def made_current(stream: Stream) -> Iterator[None]:
    """So that a callback's kernels go where the library needs them."""
    with ExitStack() as stack:
        cupy, torch = sys.modules.get("cupy"), _torch()
        if cupy and stream_of(cupy.cuda.get_current_stream()) != stream:
            adopt: Any = getattr(cupy.cuda.Stream, "from_external", None)  # from CuPy 14 on
            adopt = adopt or cupy.cuda.ExternalStream
            stack.enter_context(adopt(stream) if stream else cupy.cuda.Stream.null)
        if torch and stream_of(torch.cuda.current_stream()) != stream:
            chosen = torch.cuda.ExternalStream(stream) if stream else torch.cuda.default_stream()
            stack.enter_context(torch.cuda.stream(chosen))
        yield
