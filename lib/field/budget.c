#include "field/budget.h"

#include "core/text.h"

#include <stdlib.h>

typedef struct {
    ovl_gpu_identity pool;
    double bytes;
} claim;

typedef struct {
    double own, shared, job; /* bytes */
    int sharers;
    size_t free;
} budget;

typedef struct {
    char text[64];
} amount;

static amount amount_of(double bytes) {
    static const char *const units[] = {"kB", "MB", "GB", "TB", "PB", "EB"};
    int unit = 0;
    double scaled = bytes / 1000;
    for (; scaled >= 999.5 && unit + 1 < OVL_COUNT(units); unit++)
        scaled /= 1000;
    amount a;
    ovl_format(a.text, sizeof a.text, "%.0f bytes (%.3g %s)", bytes, scaled, units[unit]);
    return a;
}

static ovl_status refuse(const ovl_context *context, const char *what, const budget *b) {
    bool gpu = context->device.ops->kind == OVL_DEVICE_GPU;
    bool limited = !gpu && memcmp(&context->device.identity, &(ovl_gpu_identity){0},
                                  sizeof(ovl_gpu_identity)) != 0;
    const char *pool = gpu ? "GPU" : "node";
    char together[160] = "", job[160] = "";
    if (b->sharers > 1)
        ovl_format(together, sizeof together, ", and %s on the %d ranks that share its %s",
                   amount_of(b->shared).text, b->sharers, pool);
    if (b->sharers < context->world.size)
        ovl_format(job, sizeof job, " All %d ranks together need %s.", context->world.size,
                   amount_of(b->job).text);
    return OVL_FAIL(OVL_ERR_MEMORY,
                    "%s needs %s on a rank%s, but the %s has %s free%s.%s Use a smaller size or "
                    "more %ss",
                    what, amount_of(b->own).text, together, pool, amount_of((double)b->free).text,
                    limited ? " within the job's memory limit" : "", job, pool);
}

static ovl_status add_claims(ovl_context *context, claim *claims, budget *b) {
    claim ours = {context->device.identity, b->own};
    OVL_TRY(ovl_group_gather(&context->node, &ours, sizeof ours, claims));
    for (const claim *c = claims; c < claims + context->node.size; c++) {
        if (memcmp(c->pool.uuid, ours.pool.uuid, sizeof ours.pool.uuid) == 0) {
            b->shared += c->bytes;
            b->sharers++;
        }
    }
    return OVL_OK;
}

/* The first agreement lets all ranks finish freeing, and the last keeps them from allocating. */
ovl_status ovl_budget_check(ovl_context *context, const char *what, double bytes) {
    const ovl_group *world = &context->world;
    budget b = {bytes, .job = bytes};
    claim *claims = calloc(context->node.size, sizeof *claims);
    ovl_status status = ovl_group_agree(world, OVL_ALLOCATED(claims));
    if (!status)
        status = add_claims(context, claims, &b);
    free(claims);
    OVL_TRY(status);
    OVL_TRY(ovl_group_reduce(world, &b.job, 1, MPI_DOUBLE, MPI_SUM));
    status = context->device.ops->free_bytes(&context->device, &b.free);
    if (!status && b.shared > (double)b.free)
        status = refuse(context, what, &b);
    return ovl_group_agree(world, status);
}
