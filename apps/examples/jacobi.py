"""Laplace's equation on any number of GPUs or CPUs: mpiexec -n 4 python3 jacobi.py"""

import overlap

RULE = "u_next = 0.25 * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1));"

with overlap.Context() as context:
    grid = overlap.Grid(context, (512, 768))
    u = overlap.Field(grid, "float32", ghosts=1)
    u.fill(lambda y, x: 100.0 * (x < 0))  # the west wall is hot
    report = overlap.Stencil(RULE, u, residual=True).run(100_000, tolerance=5.0)
    u.save("u.npy")
    if context.rank == 0:
        print(f"{report.steps} steps on {context.ranks} ranks, residual {report.residual:.3g}")
