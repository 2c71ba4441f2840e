/* How the GPU's fast kernels lay a rule out in threads, registers and shared memory. It is
 * arithmetic only. The kernels get these numbers as macros. */
#ifndef OVL_CODEGEN_CUDA_LAYOUT_H
#define OVL_CODEGEN_CUDA_LAYOUT_H

#include "codegen/codegen.h"
#include "device/cuda_module.h"

enum {
    OVL_SINGLE_THREADS = 128,
    OVL_TILED_THREADS = 256,
    OVL_SCHEDULERS = 4,               /* of a multiprocessor */
    OVL_MOST_REGISTERS = 255,         /* of a thread */
    OVL_SCHEDULER_REGISTERS = 1 << 9, /* for a lane of each of its warps */
    OVL_RESERVED_BYTES = 1024,        /* of shared memory, by the driver for each block */
    OVL_LEAST_TILED = 4 /* cells along each side of a patch that any block must be able to take */
};

/* The registers that a value of a plane takes. */
static inline int ovl_words_of(const ovl_rule *rule, int f) {
    return rule->fields[f].bytes > 4 ? 2 : 1;
}

static inline double ovl_instructions_in(const ovl_instructions *cell) {
    return cell->narrow + cell->wide + cell->special + cell->other + cell->branches + cell->calls;
}

static inline bool ovl_is_sampled(const ovl_sweep_config *config) {
    return ovl_instructions_in(&config->instructions) > 0;
}

/* The cells that a thread moves at once. */
int ovl_cuda_chunk(const ovl_rule *rule);

/* The cells that memory writes as one. Where two strips share those, it must first read them, and
 * a pass loses a fifth of its bandwidth. */
int ovl_fused_sector(const ovl_rule *rule);

/* Of the kernel of one step. */
typedef struct {
    int rows;   /* of a thread; none if even one would not fit the registers */
    int across; /* threads side by side */
} ovl_single_layout;

ovl_single_layout ovl_single_layout_of(const ovl_rule *rule);

/* As the `can_measure` of ovl_codegen. */
bool ovl_single_can_measure(const ovl_rule *rule);

typedef enum { OVL_PLAIN_LOOP, OVL_CAREFUL_LOOP, OVL_GENERAL_LOOP } ovl_loop;

/* Of the fused kernel. kernels/fused2d/ has the terms. */
typedef struct {
    int warps;
    int rim, strip; /* columns of a block: west of those that it stores, and those */
    int skew;
    ovl_loop careful_loop; /* that takes the careful strips */
    int unroll;            /* rows in its loop */
    int gap;               /* the time that it takes to start and end a march, in rows */
    int64_t unrolled;      /* operations in its loop */
    bool one_loop;         /* the cache of instructions has no room for a second */
    int registers;         /* of a thread, roughly */

    /* Shared memory holds the strip, the ring's buffers, two more for each warp, and what
     * the walls need. */
    int ring, buffer_rows, row_chunks, buffer_bytes;
    int in_buffer[OVL_MOST_FIELDS]; /* bytes from the start of a buffer */
    int ghost_rows, ghost_columns, wall_row_bytes;
    /* Bytes from the start of shared memory. */
    int ghost_tables[OVL_MOST_FIELDS], side_walls[OVL_MOST_FIELDS], wall_rows, routes;
    int shared_bytes; /* of a block */
} ovl_fused_layout;

ovl_fused_layout ovl_fused_layout_of(const ovl_rule *rule, const ovl_sweep_config *config);

/* Whether a pass goes to it, and not to the kernel of one step. */
static inline bool ovl_cuda_fuses(const ovl_rule *rule, int steps) {
    return steps > 1 || rule->staged;
}

/* Whether it may add up cells. Its plain loop then takes only whole strips within the tile. */
static inline bool ovl_fused_sums(const ovl_rule *rule, bool tested) {
    return tested || rule->total_count;
}

/* See kernels/fused2d/lean_copies.cuh. */
static inline bool ovl_fused_is_lean(const ovl_rule *rule) {
    return rule->staged || rule->outside || ovl_rule_planes(rule, OVL_IS_INPUT) > 3;
}

/* A profile along x that a thread of the fused kernel keeps in registers. */
typedef struct {
    int table, shift;
} ovl_profile;

enum { OVL_MOST_PROFILES = 8 }; /* any others are loaded at each use */

/* Returns their number. */
int ovl_fused_profiles(const ovl_rule *rule, ovl_profile profiles[OVL_MOST_PROFILES]);

/* What there is among a plane's two walls of an axis, if it is read behind either. */
typedef struct {
    bool framed, constant, reflects;
} ovl_wall_kinds;

ovl_wall_kinds ovl_wall_kinds_of(const ovl_rule *rule, int f, int axis);

/* On a multiprocessor, as far as their registers decide. */
static inline int64_t ovl_resident_warps(const ovl_fused_layout *layout) {
    return ovl_max(OVL_SCHEDULER_REGISTERS / ovl_round_up(layout->registers, 8), 2) *
           OVL_SCHEDULERS;
}

/* The bytes that it may spill, and still be kept. */
int ovl_bearable_spills(const ovl_rule *rule, const ovl_sweep_config *config, bool fused);

/* Whether it can be built. */
bool ovl_fused_fits(const ovl_rule *rule, const ovl_sweep_config *config);

/* For passes of a few steps, in which most warps of that config would idle. It has no cells if
 * there is no need, or no room. */
ovl_sweep_config ovl_fused_shallow(const ovl_rule *rule, const ovl_sweep_config *config);

/* Lowers *fit to a config that takes fewer registers than this one. */
void ovl_fused_lighten(const ovl_rule *rule, const ovl_sweep_config *config, int spilled_bytes,
                       ovl_fit *fit);

/* The words that a step moves from one row of its windows to the next, for each cell. */
int ovl_fused_moves(const ovl_rule *rule);

/* The words that a lane fetches from others for one step of a row. */
int ovl_fused_shuffles(const ovl_rule *rule);

ovl_grain ovl_cuda_grain(const ovl_rule *rule, int steps);

#endif
