"""The problem of overlap-lbm in NumPy, on one whole array."""

import math

import numpy as np

LINKS = ((0, 0), (1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1))
WEIGHTS = np.array([4 / 9] + [1 / 9] * 4 + [1 / 36] * 4)


def at_rest(nx, ny, density=0.1):
    return np.tile(density * WEIGHTS, (ny, nx, 1))


def moments(f):
    rest, e, n, w, s, ne, nw, sw, se = np.moveaxis(f, -1, 0)
    rho = rest + e + n + w + s + ne + nw + sw + se
    return rho, ((e + ne + se) - (w + nw + sw)) / rho, ((n + ne + nw) - (s + sw + se)) / rho


def lbm_step(f, solid, push, omega):
    real, f = f.dtype.type, f.copy()
    pushed = f[-2] + (push * WEIGHTS * [x for x, _ in LINKS]).astype(real)
    f[-2] = np.where(((pushed > 0).all(axis=1) & ~solid[-2])[:, None], pushed, f[-2])
    f = np.stack([np.roll(f[..., k], link, (1, 0)) for k, link in enumerate(LINKS)], axis=-1)
    new = f[..., [LINKS.index((-x, -y)) for x, y in LINKS]]
    fluid = f[~solid]
    rho, ux, uy = moments(fluid)
    still = real(1) - real(1.5) * (ux * ux + uy * uy)
    for k, (x, y) in enumerate(LINKS):
        along = real(x) * ux + real(y) * uy
        balanced = real(WEIGHTS[k]) * rho * (still + along * (real(3) + real(4.5) * along))
        new[~solid, k] = fluid[:, k] + real(omega) * (balanced - fluid[:, k])
    return np.ascontiguousarray(new)


def lbm(f, steps, solid=None, density=0.1, forcing=0.005, omega=1.85):
    """The last populations, and their mean speed."""
    if solid is None:
        solid = np.pad(np.zeros(np.subtract(f.shape[:2], 2), bool), 1, constant_values=True)
    for _ in range(steps):
        f = lbm_step(f, solid, density * forcing, omega)
    _, ux, uy = (moment.astype(np.float64) for moment in moments(f[~solid]))
    speeds = np.sqrt(ux * ux + uy * uy)
    return f, math.fsum(speeds) / speeds.size
