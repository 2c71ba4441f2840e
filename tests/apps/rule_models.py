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


def laplacian(u, order):
    """For spacing 1, with zeros beyond the array."""
    r, (ny, nx) = order // 2, u.shape
    padded, total = np.pad(u, r), 0
    for k in range(1, r + 1):
        weight = -2 * (-1) ** k * math.comb(2 * r, r + k) / (k * k * math.comb(2 * r, r))
        for dy, dx in ((0, k), (0, -k), (k, 0), (-k, 0)):
            total = total + weight * (padded[r + dy : r + dy + ny, r + dx : r + dx + nx] - u)
    return total


def propagate(u, before, steps, *, order, c, h, dt, source, frequency=35, amplitude=1):
    """The pressure after each step, in f64."""
    u, before, c = (np.broadcast_to(array, u.shape).astype(float) for array in (u, before, c))
    x, y = source
    history = []
    for n in range(1, steps + 1):
        u, before = 2 * u - before + (c * dt / h) ** 2 * laplacian(u, order), u
        u[y, x] += amplitude * 4 * math.pi * (c[y, x] * dt) ** 2 * ricker((n - 1) * dt, frequency)
        history.append(u)
    return np.array(history)


def analytic_trace(times, distance, c=2000, h=1.5):
    """The integrand is smooth and even in q, so the midpoint rule converges fast."""
    dq = 1e-3
    q = np.arange(dq / 2, math.acosh(times.max() * c / distance) + 0.5, dq)
    return 2 * h * h * dq * ricker(times[:, None] - distance / c * np.cosh(q)).sum(axis=1)
