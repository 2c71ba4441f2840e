/* Under another MPI's launcher each process is rank 0 of 1. All would then solve the whole problem,
 * and write the same files. */
#include "common/job.h"
#include "common/values.h"

#include <string.h>

typedef struct {
    const char *variable, *launcher;
    int64_t alone; /* its value for a lone process: a count is 1, and a rank 0 */
    bool outer;    /* it may be left from the batch system that an MPI's own launcher runs in */
} sign;

/* SLURM_NTASKS is no sign: a batch script has it, whatever it goes on to start. */
static const sign signs[] = {
    {"OMPI_COMM_WORLD_SIZE", "Open MPI's mpiexec", 1},
    {"PMI_SIZE", "a PMI launcher, such as MPICH's mpiexec,", 1},
    {"MV2_COMM_WORLD_SIZE", "MVAPICH's mpirun_rsh", 1},
    {"SLURM_STEP_NUM_TASKS", "srun", 1, .outer = true},
    {"SLURM_PROCID", "srun", 0, .outer = true},
    {"PMIX_RANK", "a PMIx launcher", 0, .outer = true},
    {"PALS_RANKID", "Cray's mpiexec", 0, .outer = true},
    {NULL},
};

/* Null if this process was meant to run alone. */
static const sign *sign_of_others(void) {
    bool inner = getenv("SLURM_PTY_PORT"); /* the shell of srun --pty starts plain runs */
    for (const sign *s = signs; s->variable && !(inner && s->outer); s++) {
        const char *text = getenv(s->variable);
        int64_t value;
        if (!text || !parse_count(text, &value))
            continue;
        if (value > s->alone)
            return s;
        inner |= !s->outer;
    }
    return NULL;
}

ovl_status job_check_launcher(void) {
    int ranks, length;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *allowed = getenv("OVERLAP_ALLOW_COPIES");
    const sign *s = ranks > 1 || (allowed && strcmp(allowed, "1") == 0) ? NULL : sign_of_others();
    if (!s)
        return OVL_OK;
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = 0;
    for (char *tab = version; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return ovl_error_set(OVL_ERR_ARGUMENT,
                         "%s started several ranks (%s is %s), but this program's MPI (%.60s) sees "
                         "only one, so each would run as rank 0; use that MPI's own launcher or "
                         "srun's --mpi option, or set OVERLAP_ALLOW_COPIES=1 for independent runs",
                         s->launcher, s->variable, getenv(s->variable), version);
}
