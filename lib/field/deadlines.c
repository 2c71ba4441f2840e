/* The waits that are not the transport's: for MPI, for the whole device, and the user's own. */
#include "comm/requests.h"
#include "comm/thread.h"
#include "field/context.h"

#include <stdio.h>

ovl_status ovl_context_wait_mpi(ovl_context *context, MPI_Request *requests, int count,
                                const char *what) {
    OVL_NOT_NULL(context);
    OVL_NOT_NULL(what);
    OVL_REQUIRE(count >= 0 && (requests || !count), "`count` is negative, or `requests` is null");
    return ovl_requests_wait(&context->watch, requests, count, what);
}

ovl_status ovl_context_watch(ovl_context *context, const char *what) {
    OVL_NOT_NULL(context);
    ovl_watch *watch = &context->watch;
    OVL_TRY(ovl_watch_status(watch));
    OVL_REQUIRE(!what || *what, "`what` is empty");
    OVL_REQUIRE(what || watch->depth, "there is no watch to end");
    OVL_REQUIRE(!what || watch->depth < OVL_MOST_NESTED,
                "%d watches are open; end each with a null `what`", OVL_MOST_NESTED);
    if (what)
        snprintf(watch->nested[watch->depth], OVL_WHAT_BYTES, "%s", what);
    watch->depth += what ? 1 : -1;
    ovl_watch_post(watch, OVL_POST_USER, watch->depth ? watch->nested[watch->depth - 1] : NULL);
    return OVL_OK;
}

static void *synchronise(void *subject) {
    ovl_context *context = subject;
    context->settled.status = context->device.ops->synchronise(&context->device);
    snprintf(context->settled.message, sizeof context->settled.message, "%s", ovl_error_message());
    return NULL;
}

/* The device may have work of the user's that never ends, so another thread waits for it. After a
 * failure that one gets a few seconds, and the device is then given up: freeing would wait too. */
static ovl_status await_device(ovl_context *context, bool failed) {
    pthread_t thread;
    ovl_status started = ovl_thread_start(&thread, synchronise, context);
    context->device.abandoned |= started && failed;
    OVL_TRY(started);
    for (ovl_timer timer = {0}; !ovl_thread_join(thread, 0.001);) {
        char what[OVL_WHAT_BYTES] = "its GPU to finish all its work";
        ovl_group_progress(&context->world);
        if (!failed && ovl_watch_is_due(&context->watch, &timer)) {
            ovl_watch_blame_queue(&context->watch, what);
            ovl_watch_expire(&context->watch, what);
        }
        if (failed || context->watch.expired) {
            context->device.abandoned |= !ovl_thread_finish(thread);
            break;
        }
    }
    OVL_TRY(ovl_transport_status(&context->transport));
    ovl_status status = context->settled.status;
    return status ? OVL_FAIL(status, "%s", context->settled.message) : OVL_OK;
}

/* The library's stream is polled first, as only that would notice a failed exchange. */
ovl_status ovl_context_quiesce(ovl_context *context) {
    ovl_device *device = &context->device;
    ovl_status status = ovl_transport_status(&context->transport);
    if (!status)
        status = ovl_context_await(context, context->edge);
    bool failed = ovl_context_has_failed(context);
    if (!device->ops->is_host && !device->abandoned && (failed || !status))
        return await_device(context, failed);
    OVL_TRY(status);
    return device->abandoned ? OVL_OK : device->ops->synchronise(device);
}

ovl_status ovl_context_settle(ovl_context *context) {
    OVL_TRY(ovl_context_quiesce(context));
    return ovl_context_find_fault(context);
}
