/* The sizes of what the CPU's fast sweep keeps. kernels/cpu/rings.c has the terms. */
#ifndef OVL_CODEGEN_CPU_RINGS_H
#define OVL_CODEGEN_CPU_RINGS_H

#include "codegen/codegen.h"

enum {
    OVL_CPU_LINE = 64,
    OVL_LONGEST_BLOCK = 128,
    OVL_KEPT_BYTES = 384 << 10 /* of a thread's rows, which are to stay in its second-level cache */
};

typedef struct {
    int shift, row_shift, batch;
    int slices, slice_rows, row_cells, lead_cells;
    /* The greatest patch, along x and y. The last of a band may be wider by less than a block. */
    int largest[2];
    int64_t bytes;
} ovl_rings;

/* A plane's walls are few enough to leave to the tiled sweep, which saves copying to the rings. */
static inline bool ovl_rings_take_walls(const ovl_rule *rule) {
    const bool *periodic = rule->domain.periodic;
    return ovl_is_volume(rule) && !rule->thin && !(periodic[0] && periodic[1] && periodic[2]);
}

/* The planes whose components are interleaved in their buffers. */
uint32_t ovl_rings_interleaved(const ovl_rule *rule);

ovl_rings ovl_rings_of(const ovl_rule *rule, int depth);

/* The definitions that the fast sweep expects. */
ovl_status ovl_rings_write(const ovl_rule *rule, int depth, ovl_blob *source);

#endif
