/* How a timeout's message names an exchange. */
#include "transport/transport.h"

#include <inttypes.h>
#include <stdio.h>

void ovl_label_add_peer(ovl_label *label, int peer) {
    for (int p = 0; p < label->peer_count; p++)
        if (label->peers[p] == peer)
            return;
    if (label->peer_count < OVL_COUNT(label->peers))
        label->peers[label->peer_count++] = peer;
}

void ovl_label_of(const ovl_exchange *exchange, ovl_label *label) {
    *label = (ovl_label){exchange ? exchange->name : (ovl_exchange_name){0}};
    for (int i = 0; exchange && i < exchange->count; i++)
        ovl_label_add_peer(label, exchange->messages[i].peer);
}

static int spell_name(const ovl_label *label, char *text, size_t room) {
    const ovl_exchange_name *name = &label->name;
    if (label->replayed && name->halo)
        return snprintf(text, room, "a graph of yours with an exchange of halo %" PRId64,
                        name->halo);
    if (!name->halo)
        return snprintf(text, room, "%sa reduction over all ranks",
                        label->replayed ? "a graph of yours with " : "");
    if (name->halo == OVL_LINK_TEST)
        return snprintf(text, room, "the exchanges that measure the link");
    if (!name->turn)
        return snprintf(text, room, "the first connection of halo %" PRId64, name->halo);
    if (name->of_stencil && name->step == OVL_UNKNOWN_STEP)
        return snprintf(text, room, "a stencil's exchange");
    if (name->of_stencil)
        return snprintf(text, room, "a stencil's exchange after step %" PRId64, name->step);
    return snprintf(text, room, "exchange %" PRId64 " of halo %" PRId64, name->turn, name->halo);
}

void ovl_label_spell(const ovl_label *label, char what[OVL_WHAT_BYTES]) {
    int at = spell_name(label, what, OVL_WHAT_BYTES), count = label->peer_count;
    for (int p = 0; p < count; p++) {
        const char *first = count > 1 ? ", with ranks" : ", with rank";
        const char *later = p + 1 < count ? "," : " and";
        if (p + 1 < OVL_COUNT(label->peers))
            at += snprintf(what + at, OVL_WHAT_BYTES - at, "%s %d", p ? later : first,
                           label->peers[p]);
        else
            snprintf(what + at, OVL_WHAT_BYTES - at, " and others");
    }
}

void ovl_exchange_spell(const ovl_exchange *exchange, char what[OVL_WHAT_BYTES]) {
    ovl_label label;
    ovl_label_of(exchange, &label);
    ovl_label_spell(&label, what);
}
