/* Sound in three dimensions, to fourth order. Each update is in place: a second visit shows. */
#ifndef PATTERNS_SEISMIC_CELLS_H
#define PATTERNS_SEISMIC_CELLS_H

#include "job.h"

enum { STRESS, VELOCITY };

#define SEISMIC_KERNELS(X) X(wave_damp) X(wave_stress) X(wave_source) X(wave_velocity)

#define WAVE_ALONG(array, by, component) VALUE(float, array, moved(cell, axis, by), component)

/* Across the cell's low face. */
APP_INLINE float wave_slope(const job *j, point cell, int array, int axis, int c) {
    return 1.125F * (WAVE_ALONG(array, 0, c) - WAVE_ALONG(array, -1, c)) -
           (WAVE_ALONG(array, 1, c) - WAVE_ALONG(array, -2, c)) / 24;
}

APP_INLINE void wave_damp(const job *j, point cell) {
    VALUE(float, STRESS, cell, 0) *= 0.95F;
}

APP_INLINE void wave_stress(const job *j, point cell) {
    for (int a = 0; a < OVL_AXES; a++)
        VALUE(float, STRESS, cell, 0) += 0.3F * wave_slope(j, moved(cell, a, 1), VELOCITY, a, a);
}

APP_INLINE void wave_source(const job *j, point cell) {
    VALUE(float, STRESS, cell, 0) += (float)j->factor;
}

APP_INLINE void wave_velocity(const job *j, point cell) {
    for (int a = 0; a < OVL_AXES; a++)
        VALUE(float, VELOCITY, cell, a) += 0.3F * wave_slope(j, cell, STRESS, a, 0);
}

#endif
