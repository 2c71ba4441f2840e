/* Compiles programs side by side, each on a thread of its own. */
#include "codegen/codegen.h"
#include "comm/thread.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { STACK_BYTES = 64 << 20 }; /* NVRTC recurses as deeply as a rule's expressions nest */

/* NVRTC parses one program at a time, for about a tenth of a second. So the slowest start first,
 * each early enough to get its place in that queue. */
enum { HEAD_START_NANOSECONDS = 3000000 };

typedef struct {
    const ovl_device *device;
    double timeout;
    ovl_program *program;
    pthread_t thread;
    bool started;
    ovl_status status;
    char message[OVL_MESSAGE_BYTES];
} job;

static void *compile(void *argument) {
    job *j = argument;
    j->status =
        ovl_codegen_of(j->device)->compile(j->device, j->program->rule, j->timeout, j->program);
    snprintf(j->message, sizeof j->message, "%s", j->status ? ovl_error_message() : "");
    return NULL;
}

static int first_alike(const ovl_program *programs, int p) {
    int first = 0;
    while (strcmp(programs[first].source.data, programs[p].source.data) != 0)
        first++;
    return first;
}

static ovl_status copy_code(ovl_program *programs, int count) {
    for (int p = 0; p < count; p++) {
        if (programs[p].code.data)
            continue;
        const ovl_blob *code = &programs[first_alike(programs, p)].code;
        OVL_TRY(ovl_blob_allocate(&programs[p].code, code->bytes));
        memcpy(programs[p].code.data, code->data, code->bytes);
    }
    return OVL_OK;
}

/* A program that gets no thread is compiled on the caller's. A C compiler inherits a thread's
 * blocked signals, and so outlives a batch system's warning to the job. */
ovl_status ovl_programs_compile(const ovl_device *device, double timeout, ovl_program *programs,
                                int count) {
    job *jobs = calloc(count, sizeof *jobs);
    OVL_TRY(OVL_ALLOCATED(jobs));
    int wanted = 0;
    for (int i = 0; i < 2 * count; i++) {
        int p = i < count ? i : 2 * count - 1 - i;
        if (programs[p].is_slowest != (i < count) || programs[p].code.data ||
            first_alike(programs, p) < p)
            continue;
        if (wanted)
            nanosleep(&(struct timespec){.tv_nsec = HEAD_START_NANOSECONDS}, NULL);
        job *j = &jobs[wanted++];
        *j = (job){device, timeout, &programs[p]};
        j->started = !ovl_thread_start_with(&j->thread, STACK_BYTES, compile, j);
    }
    const job *failed = NULL;
    for (job *j = jobs; j < jobs + wanted; j++) {
        if (j->started)
            pthread_join(j->thread, NULL);
        else if (!failed)
            compile(j);
        failed = j->status ? j : failed;
    }
    ovl_status status =
        failed ? OVL_FAIL(failed->status, "%s", failed->message) : copy_code(programs, count);
    free(jobs);
    return status;
}
