#ifndef PATTERNS_KERNELS_H
#define PATTERNS_KERNELS_H

#include "atmosphere_cells.h"
#include "conjugate_gradients_cells.h"
#include "diffusion_cells.h"
#include "hydrodynamics_cells.h"
#include "lattice_boltzmann_cells.h"
#include "seismic_cells.h"
#include "shallow_water_cells.h"

#define ALL_KERNELS(X)                                                                             \
    ATMOSPHERE_KERNELS(X)                                                                          \
    CG_KERNELS(X)                                                                                  \
    HYDRO_KERNELS(X) SEISMIC_KERNELS(X) WATER_KERNELS(X) X(diffuse) X(stream_and_collide)

/* Kernels go by number, since a host function's address means nothing on the GPU. */
#define UPDATE(update) UPDATE_##update
#define ENUMERATOR(update) UPDATE(update),
enum { NO_KERNEL, ALL_KERNELS(ENUMERATOR) };

#define CASE(update)                                                                               \
    case UPDATE(update):                                                                           \
        update(j, cell);                                                                           \
        break;

APP_INLINE void update_cell(const job *j, point cell) {
    switch (j->kernel) { ALL_KERNELS(CASE) }
}

#endif
