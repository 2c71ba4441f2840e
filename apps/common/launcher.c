/* Under another MPI's launcher each process is rank 0 of 1. All would then solve the whole problem,
 * and write the same files. */
#include "common/job.h"
#include "common/util.h"
#include "common/values.h"

#include <string.h>

typedef struct {
    const char *name, *count, *rank; /* it sets these two variables; the first may be null */
    bool outer; /* they may be left from the batch system that an MPI's own launcher runs in */
} launcher;

/* SLURM_NTASKS is no sign: a batch script has it, whatever it goes on to start. */
static const launcher launchers[] = {
    {"Open MPI's mpiexec", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
    {"a PMI launcher, such as MPICH's mpiexec,", "PMI_SIZE", "PMI_RANK"},
    {"MVAPICH's mpirun_rsh", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_RANK"},
    {"srun", "SLURM_STEP_NUM_TASKS", "SLURM_PROCID", .outer = true},
    {"a PMIx launcher", NULL, "PMIX_RANK", .outer = true},
    {"Cray's mpiexec", NULL, "PALS_RANKID", .outer = true},
    {NULL},
};

/* -1 if it has none. */
static int64_t number_in(const char *variable) {
    const char *text = variable ? getenv(variable) : NULL;
    int64_t number;
    return text && parse_count(text, &number) ? number : -1;
}

/* Null if this process was meant to run alone. Otherwise *sign is the variable that shows it. */
static const launcher *launcher_of_others(const char **sign) {
    bool inner = getenv("SLURM_PTY_PORT"); /* the shell of srun --pty starts plain runs */
    for (const launcher *l = launchers; l->name && !(inner && l->outer); l++) {
        int64_t count = number_in(l->count);
        *sign = count > 1 ? l->count : l->rank;
        if (count > 1 || (l->outer && number_in(l->rank) > 0))
            return l;
        inner |= !l->outer && count >= 0;
    }
    return NULL;
}

static job_copy find_copy(void) {
    for (const launcher *l = launchers; l->name; l++) {
        job_copy found = {number_in(l->rank), l->count && getenv(l->count)};
        if (found.number > 0 || (found.number == 0 && found.counted))
            return found;
    }
    return (job_copy){0};
}

static struct {
    bool taken;
    const launcher *of_others;
    const char *sign;
    int64_t value;
    job_copy copy;
} noted;

void job_note_launcher(void) {
    if (noted.taken)
        return;
    noted.taken = true;
    noted.of_others = launcher_of_others(&noted.sign);
    noted.value = number_in(noted.sign);
    noted.copy = find_copy();
}

job_copy job_find_copy(void) {
    job_note_launcher();
    return noted.copy;
}

ovl_status job_check_launcher(void) {
    int ranks, length;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *allowed = getenv("OVERLAP_ALLOW_COPIES");
    if (!noted.of_others || ranks > 1 || (allowed && strcmp(allowed, "1") == 0))
        return OVL_OK;
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = 0;
    for (char *tab = version; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return REFUSE("%s started several ranks (%s is %lld), but this program's MPI (%.60s) sees "
                  "only one, so each would run as rank 0; use that MPI's own launcher or "
                  "srun's --mpi option, or set OVERLAP_ALLOW_COPIES=1 for independent runs",
                  noted.of_others->name, noted.sign, (long long)noted.value, version);
}
