/* The waits that are not the transport's: for MPI, for the whole device, and the user's own. */
#include "domain/context.h"
#include "watch/requests.h"
#include "watch/thread.h"

ovl_status ovl_context_wait_mpi(ovl_context *context, MPI_Request *requests, int count,
                                const char *what) {
    OVL_NOT_NULL(context);
    OVL_NOT_NULL(what);
    OVL_REQUIRE(count >= 0 && (requests || !count), "`count` is negative, or `requests` is null");
    return ovl_requests_wait(&context->watch, requests, count, what);
}

ovl_status ovl_context_watch(ovl_context *context, const char *what) {
    OVL_NOT_NULL(context);
    OVL_REQUIRE(!what || *what, "`what` is empty");
    ovl_watch_post(&context->watch, OVL_POST_USER, what);
    return ovl_watch_status(&context->watch);
}

ovl_status ovl_group_rest(const ovl_group *group) {
    return ovl_requests_rest(&group->context->watch, group,
                             "its node's first rank to compile a rule");
}

static void *synchronise(void *subject) {
    ovl_device *device = subject;
    device->ops->synchronise(device);
    return NULL;
}

/* Freeing memory waits for the device's work, which after a failure may never end. */
static void drain(ovl_device *device) {
    pthread_t thread;
    if (device->ops->kind == OVL_DEVICE_GPU && !device->abandoned)
        device->abandoned =
            ovl_thread_start(&thread, synchronise, device) || !ovl_thread_finish(thread);
}

/* The library's stream is polled first, as only that would notice a failed exchange. */
ovl_status ovl_context_settle(ovl_context *context) {
    ovl_status status = ovl_context_wait(context, context->edge);
    if (status && (context->watch.expired || context->transport.failure))
        drain(&context->device);
    OVL_TRY(status);
    ovl_watch_post(&context->watch, OVL_POST_LIBRARY, "its GPU to finish all its work");
    status = context->device.ops->synchronise(&context->device);
    ovl_watch_post(&context->watch, OVL_POST_LIBRARY, NULL);
    return status ? status : ovl_watch_status(&context->watch);
}
