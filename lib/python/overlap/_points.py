"""Probes and sources, on cells or between them."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from ctypes import c_int64
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi
from ._errors import ArgumentError, axis_names
from ._values import c_array, doubles, integer, real_array


def _c_points(given: ArrayLike, ndim: int, name: str) -> NDArray[np.float64]:
    points = real_array(list(given) if isinstance(given, Iterator) else given, name)
    if ndim == 1 and points.ndim < 2:
        points = points.reshape(-1, 1)
    if not points.size or points.ndim > 2 or points.shape[-1:] != (ndim,):
        raise ArgumentError(
            f"`{name}` needs a row {axis_names(ndim)} for each, but has the shape {points.shape}"
        )
    return points.reshape(-1, ndim)[:, ::-1]


@dataclasses.dataclass(frozen=True)
class Probes:
    """Cells to record after every so many steps, and how many records the device keeps.

    A cell is x, (y, x) or (z, y, x). Indices that are not whole interpolate linearly on each axis.
    """

    cells: ArrayLike
    records: int
    every: int = 1

    def _in_c(self, ndim: int) -> Any:
        points = _c_points(self.cells, ndim, "cells")
        config = _abi.probes_config(
            count=len(points),
            every=integer(self.every, "every", 64) or 1,
            records=integer(self.records, "records", 64),
        )
        if ((points == np.floor(points)) & (abs(points) < 2**53)).all():
            config.cells = c_array(c_int64, points)
        else:
            config.points = doubles(points, "cells")
        return config


@dataclasses.dataclass(frozen=True)
class Sources:
    """Points, given as the cells of Probes are, and what each adds at each step from the first.

    `samples` has a row for each step and a column for each point, or is one wavelet for all. They
    are added after the stage with the index `stage`; by default, the last that assigns the field.
    """

    points: ArrayLike
    samples: ArrayLike
    stage: int | None = None

    def _in_c(self, ndim: int, stages: int) -> Any:
        points = _c_points(self.points, ndim, "points")
        config = _abi.sources_config(points=doubles(points, "points"), count=len(points))
        config.samples, config.steps = c_samples(self.samples, len(points))
        if self.stage is not None:
            if not -stages <= (index := integer(self.stage, "stage")) < stages:
                raise ArgumentError(f"`stage` is {index}, which is no index of {stages} stage(s)")
            config.stage = index % stages + 1
        return config


def c_samples(given: ArrayLike, count: int) -> tuple[Any, int]:
    """With the number of their steps."""
    samples = real_array(given, "samples")
    if samples.ndim != 1 and samples.shape[1:] != (count,):
        raise ArgumentError(
            f"`samples` has the shape {samples.shape}, but needs (steps, {count}), or (steps,) for "
            "one wavelet at every point"
        )
    columns = samples[:, None] if samples.ndim == 1 else samples
    return doubles(np.broadcast_to(columns, (len(samples), count)), "samples"), len(samples)
