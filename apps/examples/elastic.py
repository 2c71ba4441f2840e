"""P and S waves from a vertical force, on a staggered grid: mpiexec -n 4 python3 elastic.py

Lengths are in cells, times in steps, and the density is 1. The differences are of order 4.
"""

import numpy as np
import overlap

SLOPE = """static real slope(real a, real b, real c, real d) {
               return 1.125 * (c - b) - 1.0 / 24 * (d - a);
           }"""
VELOCITIES = """
    vx_next = vx(0, 0) + slope(sxx(-2, 0), sxx(-1, 0), sxx(0, 0), sxx(1, 0))
                       + slope(sxy(0, -1), sxy(0, 0), sxy(0, 1), sxy(0, 2));
    vy_next = vy(0, 0) + slope(sxy(-1, 0), sxy(0, 0), sxy(1, 0), sxy(2, 0))
                       + slope(syy(0, -2), syy(0, -1), syy(0, 0), syy(0, 1));"""
STRESSES = """
    real exx = slope(vx(-1, 0), vx(0, 0), vx(1, 0), vx(2, 0));
    real eyy = slope(vy(0, -1), vy(0, 0), vy(0, 1), vy(0, 2));
    real shear = slope(vx(0, -2), vx(0, -1), vx(0, 0), vx(0, 1))
               + slope(vy(-2, 0), vy(-1, 0), vy(0, 0), vy(1, 0));
    sxx_next = sxx(0, 0) + lam(0, 0) * (exx + eyy) + 2 * mu(0, 0) * exx;
    syy_next = syy(0, 0) + lam(0, 0) * (exx + eyy) + 2 * mu(0, 0) * eyy;
    sxy_next = sxy(0, 0) + mu(0, 0) * shear;"""

FACES = {"vx": (1,), "vy": (0,), "sxx": (), "syy": (), "sxy": (0, 1)}
STEPS = 300
SOURCE = (80, 59.5)  # (y, x), between two values of vy
RECEIVERS = [(60, 59.5), (40, 59.5), (80, 79.5), (80, 99.5)]  # two above it, and two beside it

phase = (np.pi * (np.arange(1, STEPS + 1) - 60) / 50) ** 2
ricker = (1 - 2 * phase) * np.exp(-phase)

with overlap.Context() as context:
    grid = overlap.Grid(context, (150, 140))
    waves = {name: overlap.Field(grid, faces=faces) for name, faces in FACES.items()}
    for field in waves.values():
        field.set_walls("constant", 0)

    # P travels at 0.5 and S at 0.25, and both faster in the rock from row 130 on.
    lam, mu = overlap.Field(grid), overlap.Field(grid)
    lam.fill(lambda y, x: np.where(y < 130, 0.125, 0.15))
    mu.fill(lambda y, x: np.where(y < 130, 0.0625, 0.09))
    mu.set_walls("copy")  # the last nodes lie one index beyond the cells

    stencil = overlap.Stencil(
        [VELOCITIES, STRESSES],
        waves,
        inputs={"lam": lam, "mu": mu},
        prelude=SLOPE,
        sources={"vy": overlap.Sources([SOURCE], ricker)},
        probes={"vy": overlap.Probes(RECEIVERS, records=STEPS)},
    )
    stencil.run(STEPS)
    overlap.save_table(context, "traces.npy", stencil.gather_probes("vy"))
    waves["vy"].save("vy.npy")
