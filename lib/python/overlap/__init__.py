"""Stencils and halo exchange on many GPUs or CPUs, through liboverlap.

`apply` runs a rule on an array. For more, make a Context, a Grid and Fields, and then a Stencil for
a rule or a Halo for your own kernels. All ranks make a call marked "Collective", in the same order.
Shapes and all else that goes by axis are in NumPy's order.
"""

from ._apply import apply, clear_plans, trace
from ._arrays import DeviceView
from ._axes import Box
from ._context import (
    Context,
    ContextInfo,
    Device,
    Schedule,
    Software,
    Spread,
    Timers,
    Transport,
    abort,
    check_cache,
    software,
)
from ._errors import (
    ArgumentError,
    CallbackError,
    CompileError,
    DeviceError,
    DivergedError,
    Error,
    FileError,
    NotConvergedError,
    OutOfMemoryError,
    TimedOutError,
    TraceError,
    TransportError,
    UnavailableError,
)
from ._field import Field
from ._files import Checkpoint, FileInfo, describe_file, save_checkpoint, save_table
from ._grid import Grid
from ._halo import Halo, HaloEntry, HaloInfo
from ._points import Probes, Sources
from ._reduction import Operation, Quantity, Reduction, reduce
from ._run import Report
from ._stages import Rule, Stage, Temporary
from ._stencil import Stencil, StencilInfo
from ._streams import Stream
from ._system import Mode
from ._totals import Total
from ._tracer import temporary
from ._version import __version__
from ._walls import Wall, WallKind

__all__ = [
    "ArgumentError",
    "Box",
    "CallbackError",
    "Checkpoint",
    "CompileError",
    "Context",
    "ContextInfo",
    "Device",
    "DeviceError",
    "DeviceView",
    "DivergedError",
    "Error",
    "Field",
    "FileError",
    "FileInfo",
    "Grid",
    "Halo",
    "HaloEntry",
    "HaloInfo",
    "Mode",
    "NotConvergedError",
    "Operation",
    "OutOfMemoryError",
    "Probes",
    "Quantity",
    "Reduction",
    "Report",
    "Rule",
    "Schedule",
    "Software",
    "Sources",
    "Spread",
    "Stage",
    "Stencil",
    "StencilInfo",
    "Stream",
    "Temporary",
    "TimedOutError",
    "Timers",
    "Total",
    "TraceError",
    "Transport",
    "TransportError",
    "UnavailableError",
    "Wall",
    "WallKind",
    "__version__",
    "abort",
    "apply",
    "check_cache",
    "clear_plans",
    "describe_file",
    "reduce",
    "save_checkpoint",
    "save_table",
    "software",
    "temporary",
    "trace",
]

for _kind in (Error, *Error.__subclasses__()):
    _kind.__module__ = __name__  # as tracebacks name it
