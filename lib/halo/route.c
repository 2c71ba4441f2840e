/* Which boxes go to which rank. NCCL has no tags, so both ends list the boxes between them in one
 * order, by direction of travel and then by field, and join them into one message. */
#include "halo/halo.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DIRECTIONS = 27, MESSAGE_ALIGNMENT = 256 };

typedef struct {
    const ovl_field *field;
    ovl_sides widths;
    ovl_sides walls; /* the wall ghosts that travel with the cells beside them */
    int travel[OVL_AXES];
} journey;

/* The cells that leave in the direction of travel, or the ghosts that such cells arrive in. */
static ovl_box box_of(const journey *j, bool leaving) {
    const ovl_box *tile = &j->field->grid->tile;
    ovl_box box = ovl_box_grow(*tile, &j->walls);
    for (int a = 0; a < OVL_AXES; a++) {
        if (j->travel[a] > 0) {
            box.hi[a] = leaving ? tile->hi[a] : tile->lo[a];
            box.lo[a] = box.hi[a] - j->widths.lo[a];
        } else if (j->travel[a] < 0) {
            box.lo[a] = leaving ? tile->lo[a] : tile->hi[a];
            box.hi[a] = box.lo[a] + j->widths.hi[a];
        }
    }
    return box;
}

static void add_parts(ovl_halo *halo, const journey *j) {
    const ovl_split *split = &j->field->grid->split;
    int rank = halo->context->world.rank;
    int back[OVL_AXES] = {-j->travel[0], -j->travel[1], -j->travel[2]};
    int to = ovl_split_neighbour(split, rank, j->travel),
        from = ovl_split_neighbour(split, rank, back);
    ovl_box cells = box_of(j, true), ghosts = box_of(j, false);
    bool local = to == rank && !halo->context->loopback;
    if (!ovl_box_cells(&cells))
        return;
    if (to != OVL_NO_RANK)
        halo->leaving.parts[halo->leaving.count++] = (ovl_part){
            .field = j->field, .box = cells, .peer = to, .local = local, .ghosts = ghosts};
    if (from != OVL_NO_RANK && !local)
        halo->arriving.parts[halo->arriving.count++] =
            (ovl_part){.field = j->field, .box = ghosts, .peer = from};
}

static ovl_status check_widths(const journey *j) {
    for (int a = 0; a < OVL_AXES; a++) {
        int64_t widest = ovl_max(j->widths.lo[a], j->widths.hi[a]);
        int64_t thinnest = ovl_split_thinnest(&j->field->grid->split, a);
        OVL_REQUIRE(widest <= thinnest,
                    "ghosts are %" PRId64 " wide on axis %d, but the thinnest tile has %" PRId64
                    " cells there; use fewer ranks along it",
                    widest, a, thinnest);
    }
    return OVL_OK;
}

static ovl_status list_parts(ovl_halo *halo, bool corners, int depth) {
    for (int d = 0; d < DIRECTIONS; d++) {
        journey j = {.travel = {d % 3 - 1, d / 3 % 3 - 1, d / 9 - 1}};
        int turns = abs(j.travel[0]) + abs(j.travel[1]) + abs(j.travel[2]);
        for (int f = 0; f < halo->count && turns && (corners || turns == 1); f++) {
            j.field = halo->fields[f];
            j.widths = depth ? (ovl_sides)OVL_ALL_SIDES(depth) : j.field->ghosts;
            if (corners)
                j.walls = ovl_grid_walls(j.field->grid, &j.field->ghosts);
            OVL_TRY(check_widths(&j));
            add_parts(halo, &j);
        }
    }
    return OVL_OK;
}

/* Places each peer's parts side by side from *bytes on. Counts their messages, and lists them too
 * once there is a buffer. */
static void join_parts(ovl_halo *halo, ovl_parts *list, bool outgoing, size_t *bytes) {
    for (ovl_part *first = list->parts, *end = first + list->count; first < end; first++) {
        const ovl_part *earliest = list->parts;
        while (earliest->peer != first->peer)
            earliest++;
        if (first->local || earliest != first)
            continue;
        size_t start = *bytes = ovl_round_up((int64_t)*bytes, MESSAGE_ALIGNMENT);
        for (ovl_part *part = first; part < end; part++) {
            if (part->peer != first->peer)
                continue;
            part->offset = *bytes;
            *bytes += ovl_round_up(ovl_box_cells(&part->box) * ovl_type_bytes(part->field->type),
                                   OVL_CHUNK_BYTES);
        }
        ovl_exchange *exchange = &halo->exchange;
        for (size_t at = start; at < *bytes; at += OVL_LONGEST_MESSAGE, exchange->count++)
            if (halo->buffer.data)
                exchange->messages[exchange->count] =
                    (ovl_message){first->peer, outgoing, (char *)halo->buffer.data + at,
                                  ovl_min((int64_t)(*bytes - at), OVL_LONGEST_MESSAGE)};
    }
}

static size_t list_messages(ovl_halo *halo) {
    size_t bytes = 0;
    halo->exchange.count = 0;
    join_parts(halo, &halo->arriving, false, &bytes);
    join_parts(halo, &halo->leaving, true, &bytes);
    return bytes;
}

ovl_status ovl_halo_route(ovl_halo *halo, bool corners, int depth) {
    size_t most = (size_t)DIRECTIONS * halo->count;
    halo->leaving.parts = calloc(most, sizeof(ovl_part));
    halo->arriving.parts = calloc(most, sizeof(ovl_part));
    halo->copies = calloc(most, sizeof *halo->copies);
    OVL_TRY(OVL_ALLOCATED(halo->leaving.parts && halo->arriving.parts && halo->copies));
    OVL_TRY(list_parts(halo, corners, depth));

    ovl_context *context = halo->context;
    ovl_exchange *exchange = &halo->exchange;
    size_t bytes = list_messages(halo);
    exchange->messages = calloc(exchange->count + 1, sizeof *exchange->messages);
    exchange->requests = calloc(exchange->count + 1, sizeof(MPI_Request));
    OVL_TRY(OVL_ALLOCATED(exchange->messages && exchange->requests));
    OVL_TRY(
        ovl_memory_allocate(&context->device, context->transport.ops->place, bytes, &halo->buffer));
    list_messages(halo);
    return OVL_OK;
}
