/* How the GPU's sweep for volumes lays a rule out in slices, threads, registers and shared memory.
 * It is arithmetic only. kernels/fused3d/ gets these numbers as macros.
 *
 * In a turn of the march each stage of each step makes one slice. Slices here count from the
 * step's, which is that of its last stage, and `lag` behind that of the step before. */
#ifndef OVL_CODEGEN_CUDA_SLICES_H
#define OVL_CODEGEN_CUDA_SLICES_H

#include "codegen/cuda/layout.h"

enum { OVL_MOST_SLICED_VERSIONS = 128, OVL_MOST_SLICED_REACH = 8, OVL_MOST_SLICED_DEPTH = 8 };

/* What a stage's window has of a plane in one slice: a cross, or with its corners a rectangle. */
typedef struct {
    bool read, corners;
    int beside[2][2];
} ovl_extent;

/* From the least dz that any stage reads. They include what mirrors show. */
typedef ovl_extent ovl_extents[2 * OVL_MOST_SLICED_REACH + 1];

/* The slices of a version that a step reads. */
typedef struct {
    bool any;
    int oldest, newest;
} ovl_slice_range;

typedef struct {
    int made;                                 /* the slice in which it arrives */
    ovl_slice_range read, beside, other_rows; /* the last two: beyond a thread's own cells */
    int reach[2][2];
} ovl_version_reads;

/* The order of work, which no shape changes. */
typedef struct {
    int lag;
    int stage_slices[OVL_ALL_STAGES];
    ovl_slice_range all; /* that are read or made */
    ovl_version_reads versions[OVL_MOST_SLICED_VERSIONS];
} ovl_slice_order;

/* A version in a thread's registers; and in the ring through which threads share `north` and
 * `south` of their rows, at the slice `shared`. */
typedef struct {
    int oldest, newest;
    int shared, slots, north, south, at;
} ovl_holding;

/* A plane as the pass finds it. Its slices before `loaded` are held in registers. Those from
 * `oldest` on lie in a ring, with an apron of so many chunks and rows. */
typedef struct {
    int oldest, loaded, newest, slots;
    int apron[2][2], at;
} ovl_ring;

typedef struct {
    ovl_slice_order order;
    int rows;               /* of a thread */
    int span[2], rim[2][2]; /* of a block, in cells */
    int unit[2];            /* patches start at multiples of these */
    int wall_phase[2];      /* the place of a high wall among a thread's cells */
    int lead;               /* turns before the first step reaches the first slice that it needs */
    int unroll;             /* of the plain loop, or 0 if there is none */
    bool flat;              /* a block takes one slice, in one turn */
    bool shares;            /* a turn needs a barrier */
    ovl_holding holdings[OVL_MOST_SLICED_VERSIONS];
    ovl_ring rings[OVL_MOST_FIELDS];
    int frame_slots, frame_margin;
    int walls[OVL_MOST_FIELDS], frame_rings[OVL_MOST_FIELDS],
        frame_routes[OVL_MOST_FIELDS]; /* as each `at`, in bytes; or -1 */
    bool mapped;                       /* the rings can be filled from maps of the arrays */
    int box_copies;                    /* the barriers for that */
    int shared_bytes;
    int held_registers, registers; /* of a thread, roughly: between turns, and in all */
} ovl_sliced_layout;

/* Whether a version comes from memory in every step. */
static inline bool ovl_is_unchanged(const ovl_rule *rule, int version) {
    return version < rule->field_count && rule->last[version] == version;
}

/* ---- slice_order.c ---- */

/* Whether the sweep can take the rule at all. */
bool ovl_can_slice(const ovl_rule *rule);

/* The wall behind which a plane is read on that side, or OVL_NONE. */
int ovl_wall_read(const ovl_rule *rule, int f, int side);

/* Those of the plain loop lack what the mirrors along z show. */
void ovl_extents_of(const ovl_rule *rule, const ovl_stage *stage, int f, bool general,
                    ovl_extents extents);

/* Of the config, only whether it is tested and deeper than one step counts. */
void ovl_slice_order_of(const ovl_rule *rule, const ovl_sweep_config *config,
                        ovl_slice_order *order);

/* ---- slice_layout.c ---- */

/* The first takes a layout that has its order. */
void ovl_sliced_lay_out(const ovl_rule *rule, const ovl_sweep_config *config,
                        ovl_sliced_layout *layout);
ovl_sliced_layout ovl_sliced_layout_of(const ovl_rule *rule, const ovl_sweep_config *config);

/* The longest side of a patch that meets no wall. */
int ovl_sliced_patch(const ovl_sliced_layout *layout, int axis);

/* Whether it can be built, and its registers are likely to suffice. */
bool ovl_sliced_fits(const ovl_rule *rule, const ovl_sweep_config *config,
                     const ovl_sliced_layout *layout);

/* For passes of one step. It has no cells if that config takes those itself. */
ovl_sweep_config ovl_sliced_single(const ovl_rule *rule, const ovl_sweep_config *config);

/* Lowers *fit if a kernel of this config spills too many bytes, and there is a lighter one. */
void ovl_sliced_lighten(const ovl_rule *rule, const ovl_sweep_config *config, int spilled_bytes,
                        ovl_fit *fit);

/* Lowers *fit for a kernel that cannot be loaded: to a lighter one, or else to the tiled sweep. */
void ovl_sliced_reject(const ovl_rule *rule, const ovl_sweep_config *config, ovl_fit *fit);

/* ---- slice_source.c ---- */

ovl_status ovl_sliced_write(const ovl_rule *rule, const ovl_sweep_config *config, ovl_blob *source);

/* ---- stacks.c ---- */

/* What cutting a box into stacks needs of a layout. */
typedef struct {
    int span[2], rim[2][2], unit[2], patch[2], faces[2];
    int chunk;
    int gap;     /* turns of a stack beyond its slices */
    int longest; /* slices of a stack */
} ovl_stack_shape;

ovl_stack_shape ovl_stack_shape_of(const ovl_rule *rule, const ovl_sweep_config *config,
                                   const ovl_sliced_layout *layout);

/* Cuts boxes into stacks for so many blocks at a time. Returns their number, and sets *turns to
 * the time that they take. */
int64_t ovl_stacks_plan(const ovl_stack_shape *shape, const ovl_pass *pass, const ovl_box *boxes,
                        int count, int slots, ovl_volume_blocks *blocks, double *turns);

/* ---- maps.c ---- */

/* What a launch needs to map the arrays of the planes that have rings. */
typedef struct {
    int count;
    struct {
        int plane, box[2];
    } of[OVL_MOST_MAPS];
} ovl_map_plan;

/* It has none if the kernel will not use them. */
ovl_map_plan ovl_maps_plan(const ovl_gpu_model *gpu, const ovl_rule *rule,
                           const ovl_sliced_layout *layout);

/* Takes blocks that have their stacks. */
ovl_status ovl_maps_make(const ovl_map_plan *plan, const ovl_rule *rule, const ovl_pass *pass,
                         ovl_volume_blocks *blocks);

/* ---- slice_model.c ---- */

/* As the `configs` and the `rivals` of ovl_codegen. They list none if the sweep cannot be built. */
int ovl_sliced_configs(const ovl_gpu_model *gpu, const ovl_rule *rule,
                       const ovl_sweep_config *limit, const ovl_box *tile, bool insist,
                       ovl_sweep_config configs[OVL_MOST_CONFIGS]);
int ovl_sliced_rivals(const ovl_gpu_model *gpu, const ovl_rule *rule, const ovl_sweep_config *limit,
                      const ovl_box *tile, ovl_sweep_config configs[OVL_MOST_CONFIGS]);

#endif
