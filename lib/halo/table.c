#include "halo/table.h"

#include <stdlib.h>

enum { FEW_SHARES = 32, MOST_SHARES = 512, MOST_MOVES = 1 << 28 };

static void append(ovl_table *table, ovl_move_list *list, const ovl_move *move) {
    if (list->count == list->room) {
        int room = 2 * list->room + 16;
        ovl_move *moves = room < MOST_MOVES ? realloc(list->moves, room * sizeof *moves) : NULL;
        if (!moves) {
            table->short_of_memory = true;
            return;
        }
        list->moves = moves;
        list->room = room;
    }
    list->moves[list->count++] = *move;
}

static ovl_move move_of(ovl_action action, const ovl_view *to, const ovl_view *from,
                        const ovl_box *box) {
    ovl_shape shape = ovl_shape_of(to, from, box);
    return (ovl_move){
        .shape = action == OVL_MOVE_ADD ? shape : ovl_shape_join(shape), /* addends must match */
        .to = ovl_view_offset(to, box->lo),
        .from = ovl_view_offset(from, box->lo),
        .to_flip = to->flip,
        .from_flip = from->flip,
        .to_base = to->base,
        .from_base = from->base,
        .action = action,
    };
}

void ovl_table_copy(ovl_table *table, const ovl_view *to, const ovl_view *from,
                    const ovl_box *box) {
    ovl_move move = move_of(OVL_MOVE_COPY, to, from, box);
    append(table, &table->moves, &move);
}

void ovl_table_negate(ovl_table *table, const ovl_view *to, const ovl_view *from,
                      const ovl_box *box, ovl_type type) {
    ovl_move move = move_of(OVL_MOVE_NEGATE, to, from, box);
    move.type = type;
    append(table, &table->moves, &move);
}

void ovl_table_linear(ovl_table *table, const ovl_view *to, const ovl_view *from,
                      const ovl_box *box, ovl_type type, const ovl_linear *linear) {
    ovl_move move = move_of(OVL_MOVE_LINEAR, to, from, box);
    move.type = type;
    move.linear = *linear;
    append(table, &table->moves, &move);
}

void ovl_table_fill(ovl_table *table, const ovl_view *to, const ovl_box *box, uint64_t pattern) {
    ovl_move move = move_of(OVL_MOVE_FILL, to, to, box);
    move.pattern = pattern;
    append(table, &table->moves, &move);
}

void ovl_table_add(ovl_table *table, const ovl_view *to, const ovl_view *from, int count,
                   const ovl_box *box, ovl_type type) {
    ovl_move move = move_of(OVL_MOVE_ADD, to, from, box);
    move.type = type;
    move.first_addend = table->addends.count;
    move.addends = count - 1;
    append(table, &table->moves, &move);
    for (int i = 1; i < count; i++) {
        move = move_of(OVL_MOVE_ADD, to, &from[i], box);
        append(table, &table->addends, &move);
    }
}

/* If the bases are less aligned than expected, each share is only more work. A negation has
 * those of a copy, so that one can take the other's place. A large move has larger shares. */
static int shares_of(const ovl_move *move, long long base_bits, int words_a_share) {
    bool computes = move->action == OVL_MOVE_LINEAR || move->action == OVL_MOVE_ADD;
    int word = computes ? ovl_type_bytes(move->type)
                        : ovl_word_bytes(&move->shape, move->to | base_bits, move->from);
    int64_t shares = ovl_divide_up(ovl_shape_bytes(&move->shape), (int64_t)word * words_a_share);
    return (int)ovl_min(shares > FEW_SHARES ? ovl_divide_up(shares, OVL_BATCH_WORDS) : shares,
                        MOST_SHARES);
}

ovl_status ovl_table_upload(const ovl_table *table, ovl_context *context, ovl_moves *moves) {
    ovl_table shared = {.short_of_memory = table->short_of_memory};
    int64_t written = 0;
    for (int i = 0; i < table->moves.count; i++) {
        ovl_move move = table->moves.moves[i];
        written += ovl_shape_bytes(&move.shape);
        move.shares = shares_of(&move, table->base_bits, context->device.ops->move_words);
        for (; move.share < move.shares; move.share++)
            append(&shared, &shared.moves, &move);
    }
    int count = shared.moves.count;
    for (int i = 0; i < table->addends.count; i++)
        append(&shared, &shared.moves, &table->addends.moves[i]);
    size_t bytes = shared.moves.count * sizeof(ovl_move);
    ovl_status status = OVL_ALLOCATED(!shared.short_of_memory);
    if (!status && !moves->memory.data) {
        *moves = (ovl_moves){.count = count, .bytes = written};
        status = ovl_memory_allocate(&context->device, OVL_ON_DEVICE, bytes, &moves->memory);
    }
    if (!status)
        status = ovl_context_upload(context, moves->memory.data, shared.moves.moves, bytes);
    ovl_table_free(&shared);
    return status;
}

void ovl_table_free(ovl_table *table) {
    free(table->moves.moves);
    free(table->addends.moves);
}
