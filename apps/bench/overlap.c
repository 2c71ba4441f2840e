/* How much of an exchange shows when it is overlapped with a program's own kernel. */
#include "arrays.h"
#include "report.h"
#include "sections.h"

/* Both are even, so that a batch leaves the buffers as it found them. */
enum { CALLS = 100, CHECKED_STEPS = 10 };

typedef struct {
    arrays buffers; /* the halo is that of the first one's field, which is rebound */
    bool tall;
    int now;
} solver;

typedef struct {
    solver *solver;
    ovl_role role;
    ovl_schedule schedule;
} variant;

static int launch(const ovl_box *box, void *stream, void *user) {
    const solver *s = user;
    const bench *b = s->buffers.bench;
    const step_arguments arguments = {s->buffers.arrays[s->now], s->buffers.arrays[!s->now]};
    return b->plain->step(&arguments, box, s->tall, b->device.threads, stream);
}

static ovl_status alone(void *user) {
    solver *s = user;
    const int64_t *size = s->buffers.config.size;
    TRY(launch(&(ovl_box){.hi = {size[0], size[1], 1}}, s->buffers.bench->device.stream, s));
    s->now ^= 1;
    return OVL_OK;
}

static ovl_status overlapped_by_hand(void *user) {
    solver *s = user;
    const bench *b = s->buffers.bench;
    int64_t nx = s->buffers.config.size[0], ny = s->buffers.config.size[1];
    int64_t west = s->buffers.config.periodic[0], east = nx - west;
    const ovl_box edges[] = {{{0, 0}, {nx, 1, 1}},
                             {{0, ny - 1}, {nx, ny, 1}},
                             {{0, 1}, {west, ny - 1, 1}},
                             {{east, 1}, {nx, ny - 1, 1}}};
    TRY(bench_order(b, b->device.stream, b->urgent));
    TRY(arrays_exchange_by_hand(&s->buffers, s->now, 1, b->urgent));
    TRY(launch(&(ovl_box){{west, 1}, {east, ny - 1, 1}}, b->device.stream, s));
    for (int e = 0; e < (west ? 4 : 2); e++)
        TRY(launch(&edges[e], b->urgent, s));
    s->now ^= 1;
    return bench_order(b, b->urgent, b->device.stream);
}

static ovl_status rebind(const solver *s, int buffer) {
    return ovl_field_rebind(s->buffers.fields[0], s->buffers.arrays[buffer].data);
}

static ovl_status with_library(void *user) {
    const variant *v = user;
    solver *s = v->solver;
    TRY(rebind(s, s->now ^ (v->role == OVL_OUTPUTS)));
    TRY(ovl_halo_overlap(s->buffers.halo,
                         OVL_KERNEL(.launch = launch, .user = s, .reach = OVL_ALL_SIDES(1),
                                    .role = v->role, .schedule = v->schedule),
                         s->buffers.bench->device.stream));
    s->now ^= 1;
    return OVL_OK;
}

static ovl_status checksum_after_steps(solver *s, task t, uint64_t *checksum) {
    const bench *b = s->buffers.bench;
    TRY(rebind(s, 0));
    for (int i = 0; i < 2; i++)
        TRY(bench_fill(b, s->buffers.fields[i], 0, (noise){0, -1, 1}));
    TRY(arrays_exchange(&s->buffers));
    TRY(run_to_verify(b, t, CHECKED_STEPS));
    TRY(rebind(s, 0));
    return ovl_field_checksum(s->buffers.fields[0], NULL, checksum);
}

/* All contenders but the first, which exchanges nothing, must agree. */
static ovl_status measure(bench *b, solver *s, bool wrap_x, contender *all, int count) {
    TRY(bench_renew(b));
    TRY(arrays_open(&s->buffers, b, (array_config){{16384, 2048}, OVL_F32, {wrap_x, true}, 1, 2}));
    TRY(arrays_plan_by_hand(&s->buffers));
    TRY(arrays_plan_halo(&s->buffers, 1));
    TRY(time_in_turns(b, all, count, CALLS, can_capture(b)));
    uint64_t checksums[MOST_CONTENDERS];
    for (int c = 1; c < count; c++) {
        TRY(checksum_after_steps(s, all[c].task, &checksums[c]));
        if (checksums[c] != checksums[1])
            return ovl_error_set(WRONG_RESULT, "'%s' differs from '%s'", all[c].name, all[1].name);
    }
    return OVL_OK;
}

static void kernel_rows(bench *b, bool tall, bool wrap_x) {
    solver s = {.tall = tall};
    variant serial = {&s, OVL_INPUTS, OVL_SCHEDULE_SERIAL}, inputs = {&s, OVL_INPUTS},
            outputs = {&s, OVL_OUTPUTS};
    contender all[] = {{"the kernel alone", {&s, alone}},
                       {"serial", {&serial, with_library}},
                       {"overlapped by hand", {&s, overlapped_by_hand}},
                       {"overlapped, inputs", {&inputs, with_library}},
                       {"overlapped, outputs", {&outputs, with_library}}};
    ovl_status status = measure(b, &s, wrap_x, all, COUNT(all));
    for (int c = 0; c < (status ? 1 : COUNT(all)); c++) {
        report_arrays(&s.buffers);
        report_count("thread_rows", "rows a thread", tall ? 8 : 1);
        report_flag("verified", NULL, !status && c > 0);
        report_contender(all, c, status);
    }
    arrays_close(&s.buffers);
}

void section_overlap(bench *b) {
    kernel_rows(b, false, false);
    kernel_rows(b, true, false);
    kernel_rows(b, true, true);
}
