"""The problems of the apps that are rules in NumPy, on one whole array."""

import math

import numpy as np

R_PENTOMINO = ((1, 0), (2, 0), (0, 1), (1, 1), (1, 2))


def relax(u, steps, f=None):
    """Poisson's problem, or with no f that of overlap-heat."""
    u = u.copy()
    for _ in range(steps):
        total = u[1:-1, 2:] + u[1:-1, :-2] + u[2:, 1:-1] + u[:-2, 1:-1]
        u[1:-1, 1:-1] = u.dtype.type(0.25) * (total if f is None else total + f[1:-1, 1:-1])
    return u


def plate(nx, ny):
    i, j = np.indices((ny, nx))
    distance = (i - (ny - 2) // 2 + 1) ** 2 + (j - (nx - 2) // 2 + 1) ** 2
    u = np.where(distance < (min(nx - 2, ny - 2) / 6) ** 2, 5.0, 65.0)
    u[:, 0], u[:, -1], u[0], u[-1] = 20, 70, 85, 5
    return u


def pentomino(nx, ny, x, y):
    """With its middle cell at x, y."""
    cells = np.zeros((ny, nx), np.uint8)
    for dx, dy in R_PENTOMINO:
        cells[(y + dy - 1) % ny, (x + dx - 1) % nx] = 1
    return cells


def live(cells, steps):
    for _ in range(steps):
        block = sum(np.roll(cells, (dy, dx), (0, 1)) for dy in (-1, 0, 1) for dx in (-1, 0, 1))
        around = block - cells
        cells = ((around == 3) | (around == 2) & (cells == 1)).astype(np.uint8)
    return cells


def ricker(t, frequency=35):
    a = (math.pi * frequency * (t - 1.2 / frequency)) ** 2
    return (1 - 2 * a) * np.exp(-a)


def laplacian(u, order, free_surface):
    """For spacing 1, with zeros beyond the array, or the image of a free surface above it."""
    r, (ny, nx) = order // 2, u.shape
    padded, total = np.pad(u, r), 0
    if free_surface:
        padded[:r] = -padded[2 * r : r : -1]
    for k in range(1, r + 1):
        weight = -2 * (-1) ** k * math.comb(2 * r, r + k) / (k * k * math.comb(2 * r, r))
        for dy, dx in ((0, k), (0, -k), (k, 0), (-k, 0)):
            total = total + weight * (padded[r + dy : r + dy + ny, r + dx : r + dx + nx] - u)
    return total


def hats(points, shape):
    """For each point, given in cells, the bilinear weight of every cell."""
    i, j = np.indices(shape)
    return np.array([(1 - abs(j - x)).clip(0) * (1 - abs(i - y)).clip(0) for x, y in points])


def record(history, points):
    return np.tensordot(history, hats(points, history.shape[1:]), ((1, 2), (1, 2)))


def propagate(u, before, samples, *, order, c, h, dt, sources, free_surface=False):
    """The pressure after each step, in f64. A step has a sample, or one for each source."""
    u, before, c = (np.broadcast_to(array, u.shape).astype(float) for array in (u, before, c))
    if free_surface:
        u[0] = before[0] = c[0] = 0
    history, weights = [], hats(sources, u.shape).T
    for row in samples:
        forcing = laplacian(u, order, free_surface) / h**2 + 4 * math.pi * (weights * row).sum(2).T
        u, before = 2 * u - before + (c * dt) ** 2 * forcing, u
        history.append(u)
    return np.array(history)


def yee(ez, samples, *, epsilon, c, h, dt, sources):
    """Likewise Ez, between conducting sides."""
    ez, (ny, nx) = ez.astype(float), ez.shape
    hx, hy = np.zeros((ny + 1, nx)), np.zeros((ny, nx + 1))
    history, weights = [], hats(sources, ez.shape).T
    for row in samples:
        hx -= c * dt / h * np.diff(ez, axis=0, prepend=-ez[:1], append=-ez[-1:])
        hy += c * dt / h * np.diff(ez, axis=1, prepend=-ez[:, :1], append=-ez[:, -1:])
        curl = (np.diff(hy, axis=1) - np.diff(hx, axis=0)) / h
        ez = ez + c * dt / epsilon * (curl - (weights * row).sum(2).T / h**2)
        history.append(ez)
    return np.array(history)


def analytic_trace(times, distance, c=2000, h=1.5):
    """The integrand is smooth and even in q, so the midpoint rule converges fast."""
    dq = 1e-3
    q = np.arange(dq / 2, math.acosh(times.max() * c / distance) + 0.5, dq)
    return 2 * h * h * dq * ricker(times[:, None] - distance / c * np.cosh(q)).sum(axis=1)
