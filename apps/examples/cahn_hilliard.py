"""A mixture separates in a closed box, and keeps its mass: mpiexec -n 4 python3 cahn_hilliard.py"""

import numpy as np
import overlap

STAGES = [
    """real laplacian = p(1, 0) + p(-1, 0) + p(0, 1) + p(0, -1) - 4 * p(0, 0);
       mu_next = p(0, 0) * p(0, 0) * p(0, 0) - p(0, 0) - kappa * laplacian;""",
    "p_next = p(0, 0) + dt * (mu(1, 0) + mu(-1, 0) + mu(0, 1) + mu(0, -1) - 4 * mu(0, 0));",
]
SHAPE = (96, 128)

with overlap.Context() as context:
    p = overlap.Field(overlap.Grid(context, SHAPE))
    p.scatter(np.random.default_rng(1).uniform(0, 0.2, SHAPE))
    p.set_walls("mirror")
    stencil = overlap.Stencil(
        STAGES,
        {"p": p},
        temporaries={"mu": "mirror"},  # so that nothing flows through a wall
        parameters={"kappa": 0.5, "dt": 0.02},
        totals={"mass": overlap.Total("sum", "p(0, 0)", records=4, every=500)},
    )
    stencil.run(2000)
    masses = stencil.gather_total("mass")
    p.save("p.npy")
    if context.rank == 0:
        print("mass", *masses)
