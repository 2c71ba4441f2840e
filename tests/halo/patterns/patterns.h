#ifndef PATTERNS_PATTERNS_H
#define PATTERNS_PATTERNS_H

#include "simulation.h"

/* Runs a pattern on every layout, and varies the periodic axes, the schedule and the checking mode.
 * The pattern gets an open simulation, and advances both it and its twin. */
void on_every_layout(point cells, void (*pattern)(simulation *sim));

/* Check makes each test static, so its file hands it out. */
const TTest *atmosphere_test(void);
const TTest *conjugate_gradients_test(void);
const TTest *hydrodynamics_test(void);
const TTest *lattice_boltzmann_test(void);
const TTest *seismic_test(void);
const TTest *shallow_water_test(void);

#endif
