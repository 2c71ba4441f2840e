/* Gather and scatter. Pieces pass through the staging memory of both ranks, one rank after another.
 * A rank whose device fails still passes all its pieces, so that nobody waits for ever. */
#include "field/field.h"

#include <string.h>

typedef struct {
    ovl_field *field;
    ovl_box box;
    int root;
    char *values;
    bool scattering;
    ovl_status device; /* its first failure */
} transfer;

static void copy_with_root(const transfer *t, const ovl_box *piece) {
    char *staged = t->field->grid->context->staging.data;
    int64_t cell_bytes = ovl_field_cell_bytes(t->field);
    size_t bytes = ovl_box_length(piece, 0) * cell_bytes;
    for (ovl_box row = {0}; ovl_box_next_row(piece, &row); staged += bytes) {
        char *theirs = t->values + ovl_box_index(&t->box, row.lo) * cell_bytes;
        memcpy(t->scattering ? staged : theirs, t->scattering ? theirs : staged, bytes);
    }
}

/* `piece` has the root's indices, and `local` those of the rank that holds it. */
static ovl_status pass_piece(transfer *t, int rank, const ovl_box *piece, const ovl_box *local) {
    ovl_context *context = t->field->grid->context;
    bool root = context->world.rank == t->root, holder = context->world.rank == rank;
    if (root && t->scattering)
        copy_with_root(t, piece);
    if (holder && !t->scattering && !t->device)
        t->device = ovl_field_stage(t->field, local, OVL_READING_WITH_WALLS);
    if (root != holder)
        OVL_TRY(ovl_group_pass(&context->world, context->staging.data,
                               ovl_box_cells(piece) * ovl_field_cell_bytes(t->field),
                               root ? rank : t->root, root == t->scattering));
    if (holder && t->scattering && !t->device)
        t->device = ovl_field_stage(t->field, local, OVL_WRITING);
    if (root && !t->scattering)
        copy_with_root(t, piece);
    return OVL_OK;
}

static ovl_box moved(ovl_box box, const ovl_split *split, int axes, int64_t sign) {
    for (int a = 0; a < OVL_AXES; a++) {
        box.lo[a] += (axes >> a & 1) * sign * split->cells[a];
        box.hi[a] += (axes >> a & 1) * sign * split->cells[a];
    }
    return box;
}

/* A rank may hold value n of a periodic axis, which is value 0: it is wrapped along a set of axes.
 */
static ovl_status pass_rank(transfer *t, int rank) {
    const ovl_field *field = t->field;
    const ovl_split *split = &field->grid->split;
    ovl_box theirs = t->scattering ? ovl_field_held(field, rank) : ovl_field_owned(field, rank);
    int periodic = split->periodic[0] | split->periodic[1] << 1 | split->periodic[2] << 2;
    for (int wrapped = 0; wrapped < 1 << OVL_AXES; wrapped++) {
        if (wrapped & ~periodic)
            continue;
        ovl_box part = ovl_box_clip(moved(theirs, split, wrapped, -1), &t->box);
        for (ovl_box piece = {0};
             ovl_box_next_piece(&part, ovl_field_piece_cells(field), &piece);) {
            ovl_box local = moved(piece, split, wrapped, 1);
            OVL_TRY(pass_piece(t, rank, &piece, &local));
        }
    }
    return OVL_OK;
}

static ovl_status check(const ovl_group *world, int root, const void *values) {
    OVL_REQUIRE(root >= 0 && root < world->size, "`root` is %d, but the ranks are 0 to %d", root,
                world->size - 1);
    return world->rank == root ? OVL_GIVEN(values) : OVL_OK;
}

static ovl_status pass_all(ovl_field *field, const ovl_box *box, int root, void *values,
                           bool scattering) {
    OVL_NOT_NULL(field);
    ovl_context *context = field->grid->context;
    const ovl_group *world = &context->world;
    transfer t = {field, .root = root, .values = values, .scattering = scattering};
    OVL_TRY(ovl_context_idle(context));
    OVL_TRY(ovl_group_agree(world, check(world, root, values)));
    OVL_TRY(ovl_group_match(world, &(ovl_fact){"`root`", root}, 1));
    OVL_TRY(ovl_field_choose_box(field, box, &t.box));
    t.device = ovl_context_settle(context);
    for (int rank = 0; rank < world->size; rank++)
        if (world->rank == root || world->rank == rank)
            OVL_TRY(pass_rank(&t, rank));
    return ovl_group_agree(world, t.device);
}

ovl_status ovl_field_gather(ovl_field *field, const ovl_box *box, int root, void *values) {
    return pass_all(field, box, root, values, false);
}

ovl_status ovl_field_scatter(ovl_field *field, const ovl_box *box, int root, const void *values) {
    return pass_all(field, box, root, (void *)values, true);
}
