#include "python/support.h"

#include <dlfcn.h>
#include <string.h>

#define FACT(expression)                                                                           \
    { #expression, (intptr_t)(expression) }

bool ovl_python_mpi_value(const char *expression, intptr_t *value) {
    const struct {
        const char *expression;
        intptr_t value;
    } facts[] = {FACT(sizeof(MPI_Comm)),
                 FACT(sizeof(MPI_Request)),
                 FACT(sizeof(MPI_Datatype)),
                 FACT(sizeof(MPI_Op)),
                 FACT(sizeof(MPI_Status)),
                 FACT(MPI_COMM_WORLD),
                 FACT(MPI_COMM_SELF),
                 FACT(MPI_BYTE),
                 FACT(MPI_DOUBLE),
                 FACT(MPI_MAX),
                 FACT(MPI_IDENT),
                 FACT(MPI_CONGRUENT),
                 FACT(MPI_THREAD_MULTIPLE)};
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        if (!strcmp(facts[i].expression, expression)) {
            *value = facts[i].value;
            return true;
        }
    return false;
}

/* MPICH and its descendants share their handles, so one may stand in for another. */
bool ovl_python_mpi_clashes(void) {
#ifdef OPEN_MPI
    const bool ours_is_open_mpi = true;
#else
    const bool ours_is_open_mpi = false;
#endif
    void *process = dlopen(NULL, RTLD_LAZY);
    bool has_mpi = dlsym(process, "PMPI_Initialized") != NULL;
    bool is_open_mpi = dlsym(process, "ompi_mpi_comm_world") != NULL;
    dlclose(process);
    return has_mpi && is_open_mpi != ours_is_open_mpi;
}
