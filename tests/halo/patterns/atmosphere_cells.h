/* Density, two momenta and heat, advanced along one axis at a time. */
#ifndef PATTERNS_ATMOSPHERE_CELLS_H
#define PATTERNS_ATMOSPHERE_CELLS_H

#include "job.h"

enum { AIR, AIR_STAGE, AIR_TENDENCY };
enum { AIR_COMPONENTS = 4 };

#define ATMOSPHERE_KERNELS(X) X(air_tendency) X(air_advance) X(air_wall)

#define AIR_ALONG(by, component) VALUE(double, j->from, moved(cell, j->axis, by), component)

/* Through the cell's low face. */
APP_INLINE double air_flux(const job *j, point cell, int c) {
    double speed = (AIR_ALONG(-1, 1 + j->axis) + AIR_ALONG(0, 1 + j->axis)) /
                   (AIR_ALONG(-1, 0) + AIR_ALONG(0, 0));
    double value =
        (7 * (AIR_ALONG(-1, c) + AIR_ALONG(0, c)) - AIR_ALONG(-2, c) - AIR_ALONG(1, c)) / 12;
    double ripple = AIR_ALONG(1, c) - AIR_ALONG(-2, c) - 3 * (AIR_ALONG(0, c) - AIR_ALONG(-1, c));
    return speed * value + 0.05 * ripple;
}

APP_INLINE void air_tendency(const job *j, point cell) {
    for (int c = 0; c < AIR_COMPONENTS; c++)
        VALUE(double, AIR_TENDENCY, cell, c) =
            air_flux(j, cell, c) - air_flux(j, moved(cell, j->axis, 1), c);
}

APP_INLINE void air_advance(const job *j, point cell) {
    for (int c = 0; c < AIR_COMPONENTS; c++)
        VALUE(double, j->to, cell, c) =
            VALUE(double, AIR, cell, c) + j->factor * VALUE(double, AIR_TENDENCY, cell, c);
}

/* A wall that the library has no rule for: no flow through it, and a profile behind it. The job's
 * index is that of the cells beside it. */
APP_INLINE void air_wall(const job *j, point cell) {
    int64_t inwards = j->index - (j->axis ? cell.at[1] : cell.at[0]);
    for (int c = 0; c < AIR_COMPONENTS; c++)
        AIR_ALONG(0, c) =
            c == 1 + j->axis ? 0 : AIR_ALONG(inwards, c) * (1 + 0.1 * (double)inwards);
}

#endif
