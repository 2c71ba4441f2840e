"""The problem of overlap-conduction in NumPy, on one whole array."""

import math

import numpy as np


def dot(a, b):
    return math.fsum((a.astype(np.float64) * b.astype(np.float64)).ravel())


def tealeaf(nx, ny):
    """The density and the first u."""
    density, energy = np.full((ny, nx), 100.0), np.full((ny, nx), 1e-4)

    def covered(lo, hi, cells):
        edges, margin = np.arange(cells + 1) * (10 / cells), 10 / cells / 100
        return (edges[1:] >= lo + margin) & (edges[:-1] < hi - margin)

    for x, y, heat in (
        ((0, 1), (1, 2), 25),
        ((1, 6), (1, 2), 0.1),
        ((5, 6), (1, 8), 0.1),
        ((5, 10), (7, 8), 0.1),
    ):
        inside = np.outer(covered(*y, ny), covered(*x, nx))
        density[inside], energy[inside] = 0.1, heat
    return density, density * energy


def conduction_matrix(density, real):
    (ny, nx), inverse = density.shape, 1 / density
    hx, hy = 10 / nx, 10 / ny
    kx, ky = np.zeros((ny, nx + 1), real), np.zeros((ny + 1, nx), real)
    kx[:, 1:-1] = 0.004 / (hx * hx) * ((inverse[:, :-1] + inverse[:, 1:]) / 2)
    ky[1:-1] = 0.004 / (hy * hy) * ((inverse[:-1] + inverse[1:]) / 2)

    def times(p):
        wide = np.pad(p, 1)
        across = kx[:, :-1] * (p - wide[1:-1, :-2]) + kx[:, 1:] * (p - wide[1:-1, 2:])
        along = ky[:-1] * (p - wide[:-2, 1:-1]) + ky[1:] * (p - wide[2:, 1:-1])
        return p + (across + along)

    return times


def conduction(u, steps, tolerance=1e-15):
    """The last u, and the figures of the report."""
    (ny, nx), real = u.shape, u.dtype.type
    density = tealeaf(nx, ny)[0]
    times, iterations, residual = conduction_matrix(density, real), 0, None
    for _ in range(steps):
        p = r = u - times(u)
        first = rr = dot(r, r)
        while rr > tolerance * tolerance * first:
            w = times(p)
            alpha = real(rr / dot(p, w))
            u, r = u + alpha * p, r - alpha * w
            before, rr = rr, dot(r, r)
            p = r + real(rr / before) * p
            iterations += 1
        residual = math.sqrt(rr / first) if first else 0
    value = (10 / nx) * (10 / ny) * dot(density.astype(real), u)
    return u, {"value": value, "iterations": iterations, "residual": residual}
