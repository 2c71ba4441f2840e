"""overlap-jacobi's problems in NumPy, on one whole array."""

import math

import numpy as np
from app_support import TYPES


def start(problem, nx, ny):
    """The two buffers, in f64."""
    i, j = np.indices((ny, nx), dtype=np.float64)
    if problem == "polybench":
        return (i * (j + 2) + 2) / nx, (i * (j + 3) + 3) / nx
    if problem == "ring":
        return i * (j + 2) / nx, np.zeros((ny, nx))
    first = np.zeros((ny, nx))
    first[:, 0] = first[:, -1] = [math.sin(2 * math.pi * (row + 1) / (ny + 1)) for row in range(ny)]
    return first, first


def solve(problem, size, kind, steps, given=None):
    """The last buffer written, and the residual of each step."""
    real = TYPES[kind]
    old, new = start(problem, *size)
    if given is not None:
        old, new = given, given if problem == "laplace" else new
    old, new = old.astype(real), new.astype(real)
    inner = np.s_[1:-1, 1:-1] if problem == "polybench" else np.s_[:, 1:-1]
    residuals = []
    for _ in range(steps):
        w, e, n, s = (np.roll(old, by, axis) for axis in (1, 0) for by in (1, -1))
        if problem == "laplace":
            new[inner] = (real(0.25) * (e + w + s + n))[inner]
        else:
            new[inner] = (real(0.2) * (old + w + e + s + n))[inner]
        change = (new[inner] - old[inner]).astype(np.float64)
        residuals.append(math.sqrt(math.fsum((change * change).ravel())))
        old, new = new, old
    return old, residuals
