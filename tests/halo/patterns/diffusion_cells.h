#ifndef PATTERNS_DIFFUSION_CELLS_H
#define PATTERNS_DIFFUSION_CELLS_H

#include "job.h"

/* Lopsided, so that swapped sides show. */
APP_INLINE void diffuse(const job *j, point cell) {
    HERE(j->to) = 0.4 * HERE(j->from) + 0.05 * BESIDE(j->from, -1, 0) +
                  0.1 * BESIDE(j->from, 1, 0) + 0.2 * BESIDE(j->from, 0, -1) +
                  0.25 * BESIDE(j->from, 0, 1);
}

#endif
