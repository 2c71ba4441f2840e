/* D2Q9. Link i points to (i % 3 - 1, i / 3 - 1), so link 8 - i is its opposite. */
#ifndef PATTERNS_LATTICE_BOLTZMANN_CELLS_H
#define PATTERNS_LATTICE_BOLTZMANN_CELLS_H

#include "job.h"

enum { POPULATIONS, NEW_POPULATIONS, SOLID };
enum { LINKS = 9 };

/* What would come from a solid neighbour is the cell's own population, bounced back. */
APP_INLINE void stream_and_collide(const job *j, point cell) {
    float arrived[LINKS], density = 0, x_flow = 0, y_flow = 0;
    for (int i = 0; i < LINKS; i++) {
        int dx = i % 3 - 1, dy = i / 3 - 1;
        arrived[i] = VALUE(uint8_t, SOLID, NEAR(-dx, -dy), 0)
                         ? VALUE(float, POPULATIONS, cell, LINKS - 1 - i)
                         : VALUE(float, POPULATIONS, NEAR(-dx, -dy), i);
        density += arrived[i];
        x_flow += (float)dx * arrived[i];
        y_flow += (float)dy * arrived[i];
    }
    float u = x_flow / density, v = y_flow / density;
    for (int i = 0; i < LINKS; i++) {
        int dx = i % 3 - 1, dy = i / 3 - 1;
        float weight = (dx ? 1.0F : 4.0F) * (dy ? 1.0F : 4.0F) / 36;
        float along = 3 * ((float)dx * u + (float)dy * v);
        float rest = weight * density * (1 + along + along * along / 2 - 1.5F * (u * u + v * v));
        VALUE(float, NEW_POPULATIONS, cell, i) = arrived[i] + 0.8F * (rest - arrived[i]);
    }
}

#endif
