/* What all sections work with: the options, a context and the device. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "common/util.h"
#include "kernel/device.h"
#include "kernels.h"
#include "options.h"

enum {
    GPU_SIZE = 16384,
    CPU_SIZE = 8192,
    SCHEME_SIZE = 8192,
    VOLUME_SIZE = 512
}; /* the defaults */

/* The status of a result that fails its verification. */
#define WRONG_RESULT OVL_ERR_CALLBACK

/* How halos travel. */
typedef struct {
    ovl_transport_kind transport;
    bool loopback;
    double delay_us;
    bool timers;
} connection;

typedef struct {
    options options;
    ovl_context *context;
    ovl_context_info info;
    connection connection; /* as asked for */
    app_device device;     /* it has the main stream */
    const plain_kernels *plain;
    void *start, *stop; /* the timer's events */
    /* The baseline's: a stream of the highest priority, an event, and NCCL's communicator. */
    void *urgent, *event, *nccl;
    double copy_rate; /* bytes read plus written a second, by all ranks together */
    uint64_t seed;    /* the last that a timed run has used */
} bench;

/* Collective. Gives the benchmark a context with this connection, unless it has one. The first call
 * opens the device. After a failure the old context remains. */
ovl_status bench_connect(bench *b, connection wanted);
void bench_close(bench *b);

/* Replaces the context, and closes the baseline's stream and communicator. Once NCCL has seen a
 * graph it slows later plain calls with events, so each set of rows with graphs starts anew. */
ovl_status bench_renew(bench *b);

/* Opens the baseline's stream and event. */
ovl_status bench_open_urgent(bench *b);

/* Later work in `then` follows the work that is now in `first`. */
ovl_status bench_order(const bench *b, void *first, void *then);

/* The same both ways, for the main stream and the baseline's. */
ovl_status bench_join(const bench *b);

/* For a status that may be this rank's alone while others wait for it: a failure of the device or
 * the transport then ends the job, as does a timeout. Otherwise it returns the status. */
ovl_status bench_check(const bench *b, ovl_status status);

/* Collective. An allreduce of one value, in place. */
ovl_status bench_reduce(const bench *b, void *value, MPI_Datatype type, MPI_Op op,
                        const char *what);

/* For the main stream. */
ovl_status bench_wait(const bench *b);

/* An empty box is skipped. */
ovl_status bench_launch(const bench *b, bench_kernel kernel, ovl_type type, const void *arguments,
                        ovl_box box, void *stream);

/* Queues random values for a planar component and its ghosts in the main stream. */
ovl_status bench_fill(const bench *b, const ovl_field *field, int component, noise values);

/* Collective. Of a field with its frame. */
ovl_status framed_checksum(ovl_field *field, uint64_t *checksum);

ovl_field_info describe(const ovl_field *field);

/* A field's first component, in an array whose planes are those along z. */
app_array planes_array(const ovl_field_info *field);

/* A size has 0 for each axis that it lacks. */
int axes_of(const int64_t size[OVL_AXES]);
double cells_in(const int64_t size[OVL_AXES]);

#endif
