/* The linker takes this for a program that has no main of its own. */
#include "harness.h"

int main(void) {
    return run_mpi_tests();
}
