/* How the programs start and end as an MPI job, without ever waiting for good. */
#ifndef APP_JOB_H
#define APP_JOB_H

#include <overlap.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2, EXIT_UNFINISHED = 3 };

/* What cannot be had or does not fit is a fault of the request. */
static inline int exit_status_of(ovl_status status) {
    bool request =
        status == OVL_ERR_ARGUMENT || status == OVL_ERR_UNAVAILABLE || status == OVL_ERR_MEMORY;
    return request ? EXIT_USAGE : EXIT_FAILURE;
}

/* Starts MPI, and returns the rank. The name heads all messages. */
int job_start(const char *name, int *argc, char ***argv);

/* As ovl_context_agree, before there is a context. */
ovl_status job_agree(ovl_status status);

/* job_start calls this first, as a lone MPI_Init of Open MPI 4 overwrites PMIX_RANK. */
void job_note_launcher(void);

/* Fails if a launcher has started several ranks, but MPI sees only this one. */
ovl_status job_check_launcher(void);

/* A process's number by its launcher, for when MPI cannot tell. */
typedef struct {
    int64_t number;
    bool counted; /* the launcher says how many it started, so even the first knows of the others */
} job_copy;

job_copy job_find_copy(void);

/* Prints the message, and ends all ranks with EXIT_FAILURE whatever they are doing. Any thread may
 * call it: it is the context's `on_timeout`, and ignores `user`. */
_Noreturn void job_abort(const char *message, void *user);

/* An allreduce in place, under the context's deadline. */
ovl_status job_reduce(ovl_context *context, void *values, int count, MPI_Datatype type, MPI_Op op,
                      const char *what);

/* Ends MPI. Returns rank 0's exit status on all ranks, as mpiexec ORs theirs. */
int job_end(int code);

#endif
