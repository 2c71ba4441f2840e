/* The stages of a Lagrangian step and a remap on a staggered grid, cut down to what they read. Node
 * (x, y) is the low corner of cell (x, y). */
#ifndef PATTERNS_HYDRODYNAMICS_CELLS_H
#define PATTERNS_HYDRODYNAMICS_CELLS_H

#include "job.h"

/* clang-format off */
enum {
    DENSITY, ENERGY, NEW_DENSITY, NEW_ENERGY, PRESSURE, SOUND, VISCOSITY, /* at cells */
    X_SPEED, Y_SPEED, NEW_X_SPEED, NEW_Y_SPEED,                           /* at nodes */
    X_VOLUME, X_MASS,                                                     /* at x faces */
    Y_VOLUME, Y_MASS,                                                     /* at y faces */
    HYDRO_ARRAYS
};

#define HYDRO_KERNELS(X)                                                                           \
    X(hydro_state) X(hydro_viscosity) X(hydro_accelerate) X(hydro_x_volume) X(hydro_y_volume)      \
    X(hydro_x_mass) X(hydro_y_mass) X(hydro_remap_cells) X(hydro_remap_nodes) X(hydro_finish)
/* clang-format on */

#define HYDRO_DT 0.02

APP_INLINE double around_node(const job *j, point cell, int array) {
    return 0.25 *
           (BESIDE(array, -1, -1) + BESIDE(array, 0, -1) + BESIDE(array, -1, 0) + HERE(array));
}

/* From the two cells on each side of a face. Lopsided, so that swapped ghosts show. */
APP_INLINE double at_face(const job *j, point cell, int array, int64_t dx, int64_t dy) {
    return 0.7 * BESIDE(array, -dx, -dy) + 0.5 * HERE(array) -
           0.15 * BESIDE(array, -2 * dx, -2 * dy) - 0.05 * BESIDE(array, dx, dy);
}

APP_INLINE double slope(const job *j, point cell, int array, int64_t dx, int64_t dy) {
    return (8 * (BESIDE(array, dx, dy) - BESIDE(array, -dx, -dy)) - BESIDE(array, 2 * dx, 2 * dy) +
            BESIDE(array, -2 * dx, -2 * dy)) /
           12;
}

APP_INLINE void hydro_state(const job *j, point cell) {
    HERE(PRESSURE) = 0.4 * HERE(DENSITY) * HERE(ENERGY);
    HERE(SOUND) = sqrt(1.4 * HERE(PRESSURE) / HERE(DENSITY));
}

APP_INLINE void hydro_viscosity(const job *j, point cell) {
    double spread = BESIDE(X_SPEED, 1, 0) + BESIDE(X_SPEED, 1, 1) - HERE(X_SPEED) -
                    BESIDE(X_SPEED, 0, 1) + BESIDE(Y_SPEED, 0, 1) + BESIDE(Y_SPEED, 1, 1) -
                    HERE(Y_SPEED) - BESIDE(Y_SPEED, 1, 0);
    double sound =
        BESIDE(SOUND, -1, 0) + BESIDE(SOUND, 1, 0) + BESIDE(SOUND, 0, -1) + BESIDE(SOUND, 0, 1);
    HERE(VISCOSITY) = -0.05 * HERE(DENSITY) * sound * spread;
}

APP_INLINE void hydro_accelerate(const job *j, point cell) {
    double low = BESIDE(PRESSURE, -1, -1) + BESIDE(VISCOSITY, -1, -1);
    double right = BESIDE(PRESSURE, 0, -1) + BESIDE(VISCOSITY, 0, -1);
    double left = BESIDE(PRESSURE, -1, 0) + BESIDE(VISCOSITY, -1, 0);
    double high = HERE(PRESSURE) + HERE(VISCOSITY);
    double rate = 0.5 * HYDRO_DT / around_node(j, cell, DENSITY);
    HERE(NEW_X_SPEED) = HERE(X_SPEED) - rate * (right + high - low - left);
    HERE(NEW_Y_SPEED) = HERE(Y_SPEED) - rate * (left + high - low - right);
}

APP_INLINE void hydro_x_volume(const job *j, point cell) {
    HERE(X_VOLUME) = 0.5 * HYDRO_DT * (BESIDE(NEW_X_SPEED, -1, 0) + BESIDE(NEW_X_SPEED, 1, 1));
}

APP_INLINE void hydro_y_volume(const job *j, point cell) {
    HERE(Y_VOLUME) = 0.5 * HYDRO_DT * (BESIDE(NEW_Y_SPEED, 0, -1) + BESIDE(NEW_Y_SPEED, 1, 1));
}

/* A tile's last face reads two ghosts of the density, at offsets of only 0 and 1. */
APP_INLINE void hydro_x_mass(const job *j, point cell) {
    HERE(X_MASS) = at_face(j, cell, X_VOLUME, 1, 0) * at_face(j, cell, DENSITY, 1, 0);
}

APP_INLINE void hydro_y_mass(const job *j, point cell) {
    HERE(Y_MASS) =
        (HERE(Y_VOLUME) + slope(j, cell, Y_VOLUME, 0, 1)) * at_face(j, cell, DENSITY, 0, 1);
}

APP_INLINE void hydro_remap_cells(const job *j, point cell) {
    HERE(NEW_DENSITY) =
        HERE(DENSITY) + HERE(X_MASS) - BESIDE(X_MASS, 1, 0) + HERE(Y_MASS) - BESIDE(Y_MASS, 0, 1);
    HERE(NEW_ENERGY) = HERE(ENERGY) - HERE(X_MASS) * slope(j, cell, ENERGY, 1, 0) -
                       HERE(Y_MASS) * slope(j, cell, ENERGY, 0, 1);
}

APP_INLINE void hydro_remap_nodes(const job *j, point cell) {
    double mass = 2 * around_node(j, cell, NEW_DENSITY);
    double x_flow = (BESIDE(X_MASS, -1, -1) + BESIDE(X_MASS, 1, 0)) / mass;
    double y_flow = (BESIDE(Y_MASS, -1, -1) + BESIDE(Y_MASS, 0, 1)) / mass;
    for (int a = 0; a < 2; a++)
        HERE(X_SPEED + a) = HERE(NEW_X_SPEED + a) - x_flow * slope(j, cell, NEW_X_SPEED + a, 1, 0) -
                            y_flow * slope(j, cell, NEW_X_SPEED + a, 0, 1);
}

APP_INLINE void hydro_finish(const job *j, point cell) {
    HERE(DENSITY) = HERE(NEW_DENSITY);
    HERE(ENERGY) =
        0.8 * HERE(NEW_ENERGY) + 0.1 * (BESIDE(NEW_ENERGY, -1, 1) + BESIDE(NEW_ENERGY, 1, -1));
}

#endif
