#include "comm/thread.h"
#include "transport/peer.h"

static bool is_of(const volatile ovl_stall *stall, const ovl_exchange_name *name) {
    return stall->waiting && stall->halo == name->halo && stall->turn == name->turn;
}

bool ovl_stalls_find(const ovl_transport *transport, ovl_label *label) {
    const volatile ovl_stall *first = ((ovl_stalls *)transport->peers->stalls.data)->stalls;
    const volatile ovl_stall *end = first + OVL_STALLS, *found = first;
    while (found < end && !is_of(found, &label->name))
        found++;
    for (found = found < end ? found : first; found < end && !found->waiting;)
        found++;
    if (found == end)
        return false;
    *label = (ovl_label){{found->halo, found->turn, found->of_stencil, OVL_UNKNOWN_STEP}};
    for (const volatile ovl_stall *stall = first; stall < end; stall++)
        if (is_of(stall, &label->name))
            ovl_label_add_peer(label, stall->rank);
    return label->peer_count;
}

/* A stencil's run times its own exchanges, and knows their step. */
static void *follow_stalls(void *subject) {
    ovl_transport *transport = subject;
    ovl_label posted = {0}, label = {0};
    while (ovl_watch_doze(transport->watch, &transport->peers->stop)) {
        if (transport->attended || !ovl_stalls_find(transport, &label))
            label = (ovl_label){0};
        if (label.peer_count == posted.peer_count && label.name.halo == posted.name.halo &&
            label.name.turn == posted.name.turn)
            continue;
        char what[OVL_WHAT_BYTES];
        ovl_label_spell(&label, what);
        ovl_watch_post(transport->watch, OVL_POST_PEER, label.peer_count ? what : NULL);
        posted = label;
    }
    ovl_watch_post(transport->watch, OVL_POST_PEER, NULL);
    return NULL;
}

ovl_status ovl_stalls_open(ovl_transport *transport) {
    ovl_peers *peers = transport->peers;
    OVL_TRY(
        ovl_memory_allocate(transport->device, OVL_ON_HOST, sizeof(ovl_stalls), &peers->stalls));
    ovl_watch_set_abort(transport->watch, &((ovl_stalls *)peers->stalls.data)->abort);
    if (isinf(transport->watch->timeout))
        return OVL_OK;
    OVL_TRY(ovl_thread_start(&peers->thread, follow_stalls, transport));
    peers->running = true;
    return OVL_OK;
}

void ovl_stalls_close(ovl_transport *transport) {
    ovl_peers *peers = transport->peers;
    ovl_watch_stop(transport->watch, &peers->stop);
    if (peers->running)
        pthread_join(peers->thread, NULL);
    ovl_watch_set_abort(transport->watch, NULL);
    ovl_memory_release(transport->device, &peers->stalls);
}
