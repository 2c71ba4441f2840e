"""The apps' schemes on three axes in NumPy, in f64. Arrays are (z, y, x), and points (x, y, z)."""

import math

import lbm_model
import numpy as np

LINKS = (
    *((x, y, 0) for x, y in lbm_model.LINKS),
    *((0, 0, 1), (0, 0, -1)),
    *((1, 0, 1), (-1, 0, 1), (-1, 0, -1), (1, 0, -1)),
    *((0, 1, 1), (0, -1, 1), (0, -1, -1), (0, 1, -1)),
)
WEIGHTS = np.array([1 / 3, 1 / 18, 1 / 36])[np.abs(LINKS).sum(axis=1)]


def hat(point, shape):
    """The trilinear weight of every cell."""
    sides = zip(np.indices(shape), point[::-1], strict=True)
    return math.prod((1 - abs(index - at)).clip(0) for index, at in sides)


def acoustic(u, samples, *, order, c, dt, source):
    """The pressure after each step, for a spacing of 1, below a free surface."""
    r, u, c = order // 2, u.copy(), c.copy()
    u[0] = c[0] = 0
    before = u
    for sample in samples:
        padded, forcing = np.pad(u, r), 4 * math.pi * sample * hat(source, u.shape)
        padded[:r] = -padded[2 * r : r : -1]
        for k in (*range(-r, 0), *range(1, r + 1)):
            weight = -2 * (-1) ** k * math.comb(2 * r, r + k) / (k * k * math.comb(2 * r, r))
            for axis in range(3):
                forcing += weight * (np.roll(padded, k, axis)[r:-r, r:-r, r:-r] - u)
        u, before = 2 * u - before + (c * dt) ** 2 * forcing, u
        yield u


def beside_faces(cells, axis, sign=1):
    """The values below and above each face, with mirrors at the ends."""
    padded = np.concatenate(
        [sign * cells.take([0], axis), cells, sign * cells.take([-1], axis)], axis
    )
    return np.delete(padded, -1, axis), np.delete(padded, 0, axis)


def maxwell(ez, samples, *, epsilon, dt, source):
    """Ez after each step in a conducting box, for a spacing and a speed of 1."""

    def slope(cells, axis, sign):
        below, above = beside_faces(cells, axis, sign)
        return above - below

    def among(axis):
        with np.errstate(divide="ignore"):
            return 2 / sum(beside_faces(2 / sum(beside_faces(1 / epsilon, axis)), 0))

    z, y, x = range(3)
    at_x, at_y = among(x), among(y)
    ex, ey, hx, hy, hz = 0 * at_x, 0 * at_y, 0, 0, 0
    for sample in samples:
        hx = hx - dt * (slope(ez, y, -1) - np.diff(ey, axis=z))
        hy = hy - dt * (np.diff(ex, axis=z) - slope(ez, x, -1))
        hz = hz - dt * (slope(ey, x, -1) - slope(ex, y, -1))
        ex = ex + dt * at_x * (np.diff(hz, axis=y) - slope(hy, z, 1))
        ey = ey + dt * at_y * (slope(hx, z, 1) - np.diff(hz, axis=x))
        current = sample * hat(source, ez.shape)
        ez = ez + dt / epsilon * (np.diff(hy, axis=x) - np.diff(hx, axis=y) - current)
        yield ez


def equilibrium(rho, velocity):
    along, squared = velocity @ np.transpose(LINKS), (velocity**2).sum(-1, keepdims=True)
    return WEIGHTS * rho * (1 + 3 * along + 4.5 * along**2 - 1.5 * squared)


def velocity_of(f):
    return f @ np.array(LINKS) / f.sum(-1, keepdims=True)


def d3q19(f, steps, *, solid, push, omega):
    backs = [LINKS.index((-x, -y, -z)) for x, y, z in LINKS]
    for _ in range(steps):
        f = np.stack([np.roll(f[..., k], link, (2, 1, 0)) for k, link in enumerate(LINKS)], -1)
        new = f + omega * (equilibrium(f.sum(-1, keepdims=True), velocity_of(f)) - f)
        new[:, -2] += push * WEIGHTS * np.array(LINKS)[:, 0]
        f = np.where(solid[..., None], f[..., backs], new)
    return f
