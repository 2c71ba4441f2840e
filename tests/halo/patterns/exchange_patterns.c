/* The exchanges of six kinds of simulation code, each written as its user would write it, and
 * compared bit for bit with a serial loop. */
#include "patterns.h"

int main(void) {
    const TTest *tests[] = {
        lattice_boltzmann_test(),
        shallow_water_test(),
        atmosphere_test(),
        seismic_test(),
        conjugate_gradients_test(),
        hydrodynamics_test(),
        NULL,
    };
    return run_under_mpi(tests);
}
