/* Builds a table of moves on the host, and puts it on the device. */
#ifndef OVL_HALO_TABLE_H
#define OVL_HALO_TABLE_H

#include "field/field.h"

typedef struct {
    ovl_move *moves;
    int count, room;
} ovl_move_list;

/* Starts zeroed. */
typedef struct {
    ovl_move_list moves, addends;
    long long base_bits;  /* those that the bases are expected to have set, between them */
    bool short_of_memory; /* uploading reports it */
} ovl_table;

void ovl_table_copy(ovl_table *table, const ovl_view *to, const ovl_view *from, const ovl_box *box);
void ovl_table_negate(ovl_table *table, const ovl_view *to, const ovl_view *from,
                      const ovl_box *box, ovl_type type);
void ovl_table_linear(ovl_table *table, const ovl_view *to, const ovl_view *from,
                      const ovl_box *box, ovl_type type, const ovl_linear *linear);
void ovl_table_fill(ovl_table *table, const ovl_view *to, const ovl_box *box, uint64_t pattern);

/* Sets the box to the sum of several views, from the first to the last. */
void ovl_table_add(ovl_table *table, const ovl_view *to, const ovl_view *from, int count,
                   const ovl_box *box, ovl_type type);

/* Moves that were uploaded before keep their memory. The table may then differ from theirs only in
 * patterns, in linear maps, and in negating where they copied or the reverse. */
ovl_status ovl_table_upload(const ovl_table *table, ovl_context *context, ovl_moves *moves);
void ovl_table_free(ovl_table *table);

#endif
