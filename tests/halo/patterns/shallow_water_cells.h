/* Leapfrog steps on a C grid whose arrays all have one value a cell: U lies on its low x face, V on
 * its low y face and the vorticity on its low corner. So each is read to one side only. */
#ifndef PATTERNS_SHALLOW_WATER_CELLS_H
#define PATTERNS_SHALLOW_WATER_CELLS_H

#include "job.h"

/* clang-format off */
enum {
    U, V, HEIGHT,
    OLD_U, OLD_V, OLD_HEIGHT,
    NEW_U, NEW_V, NEW_HEIGHT,
    U_FLUX, V_FLUX, HEAD, VORTICITY,
    WATER_ARRAYS
};
/* clang-format on */

#define WATER_KERNELS(X) X(water_fluxes) X(water_leap)

APP_INLINE void water_fluxes(const job *j, point cell) {
    HERE(U_FLUX) = 0.5 * (BESIDE(HEIGHT, -1, 0) + HERE(HEIGHT)) * HERE(U);
    HERE(V_FLUX) = 0.5 * (BESIDE(HEIGHT, 0, -1) + HERE(HEIGHT)) * HERE(V);
    HERE(HEAD) = HERE(HEIGHT) + 0.25 * (HERE(U) * HERE(U) + BESIDE(U, 1, 0) * BESIDE(U, 1, 0) +
                                        HERE(V) * HERE(V) + BESIDE(V, 0, 1) * BESIDE(V, 0, 1));
    HERE(VORTICITY) =
        4 * (HERE(V) - BESIDE(V, -1, 0) - HERE(U) + BESIDE(U, 0, -1)) /
        (BESIDE(HEIGHT, -1, -1) + BESIDE(HEIGHT, 0, -1) + BESIDE(HEIGHT, -1, 0) + HERE(HEIGHT));
}

APP_INLINE void water_leap(const job *j, point cell) {
    const double dt = 0.02;
    double v_flux =
        BESIDE(V_FLUX, -1, 0) + HERE(V_FLUX) + BESIDE(V_FLUX, -1, 1) + BESIDE(V_FLUX, 0, 1);
    double u_flux =
        BESIDE(U_FLUX, 0, -1) + HERE(U_FLUX) + BESIDE(U_FLUX, 1, -1) + BESIDE(U_FLUX, 1, 0);
    HERE(NEW_U) = HERE(OLD_U) + dt * ((HERE(VORTICITY) + BESIDE(VORTICITY, 0, 1)) * v_flux / 8 -
                                      HERE(HEAD) + BESIDE(HEAD, -1, 0));
    HERE(NEW_V) = HERE(OLD_V) - dt * ((HERE(VORTICITY) + BESIDE(VORTICITY, 1, 0)) * u_flux / 8 +
                                      HERE(HEAD) - BESIDE(HEAD, 0, -1));
    HERE(NEW_HEIGHT) = HERE(OLD_HEIGHT) - dt * (BESIDE(U_FLUX, 1, 0) - HERE(U_FLUX) +
                                                BESIDE(V_FLUX, 0, 1) - HERE(V_FLUX));
}

#endif
