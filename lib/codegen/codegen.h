/* From a rule's description and a kernel config to kernels that take passes: one table of
 * functions, filled in for the CPU and for CUDA. */
#ifndef OVL_CODEGEN_CODEGEN_H
#define OVL_CODEGEN_CODEGEN_H

#include "device/device.h"
#include "rule/rule.h"

enum {
    OVL_MOST_CONFIGS = 16,
    OVL_MOST_RIVALS = 7,
    OVL_MOST_PROGRAMS = 7,
    OVL_SAMPLE = -1, /* in place of a program's number */
    OVL_MOST_PARTS = 3,
    OVL_LAUNCH_BOXES = OVL_SIDES,
    OVL_TARGET_BYTES = 128
};

/* The instructions that the GPU's compiler has made of one cell's step. All 0 if that is not known.
 */
typedef struct {
    float narrow, wide; /* arithmetic in f32, and in f64 */
    float special;      /* for the slow unit that estimates functions and converts types */
    float other;
    float branches, calls;
} ovl_instructions;

/* Of the GPU's sweep for volumes. */
typedef struct {
    int across, threads; /* side by side, and in all */
    int ahead; /* slices on their way to shared memory; with none, threads read global memory */
} ovl_block_shape;

/* One way to build a rule's kernels. It decides their speed, and none of their values. */
typedef struct {
    int depth;        /* the most steps in a pass */
    int lane_cells;   /* of the GPU's fused kernel, or 0 if there is none */
    int warp_steps;   /* likewise */
    int shared_bytes; /* the most that one of its blocks could have */
    bool tested;      /* also build the kernels that sum each step's change */
    bool only_tiled;  /* build no fast kernel */
    /* Many passes may have patches for the tiled sweep. The GPU's fused kernel then has that sweep
     * too, which takes longer to compile and saves a launch. */
    bool mixed;
    bool no_fused;  /* leave out the GPU's fused kernel, to learn whether the single one fits */
    bool measures;  /* a single step of the fast kernel can take the pass's `changes` */
    double seconds; /* of a pass, by the device's model */
    ovl_instructions instructions;
    ovl_block_shape block;
} ovl_sweep_config;

static inline bool ovl_same_config(const ovl_sweep_config *a, const ovl_sweep_config *b) {
    return a->depth == b->depth && a->lane_cells == b->lane_cells &&
           a->warp_steps == b->warp_steps && a->block.across == b->block.across &&
           a->block.threads == b->block.threads && a->block.ahead == b->block.ahead;
}

/* What to build next, if a kernel does not fit the device's registers. All can only fall. */
typedef struct {
    int depth, lane_cells, warp_steps, fast;
} ovl_fit;

/* A fast kernel takes columns in chunks and rows in groups, and is best on boxes that start at a
 * multiple of `start` columns. It is not worth its while on fewer than `least` of them. */
typedef struct {
    int chunk, rows, start, least;
    /* It takes walls. And a box may end within a chunk that lies across
     * or past an end of the tile; the rest of that chunk gets garbage. */
    bool to_the_walls;
    bool wraps; /* it knows the positions of ghosts across the ends of a periodic axis */
} ovl_grain;

/* Beside an exchange, for which no block makes way until it ends. */
typedef enum { OVL_SHORT_BLOCKS, OVL_WAVES_OF_BLOCKS, OVL_ONE_WAVE } ovl_block_life;

/* How the blocks of a config's fast kernel take a box. */
typedef struct {
    int multiprocessors;
    int patch[2]; /* the cells along x and y that one marches through; 0 if they do not march */

    int resident; /* on a multiprocessor */
    int gap;      /* the time that a march takes to start and end, in rows or slices */

    ovl_block_life life;
} ovl_marching;

/* The multiprocessors of the two halves of a pass. */
typedef struct {
    int interior;
    int early;          /* of those, that leave it for the edges */
    double early_share; /* after this part of its time */
    int edges;
    int exchange; /* whole ones that the interior must leave free when it starts */
    bool in_turn; /* the edges do not run beside the interior */
} ovl_shares;

/* A pass in two launches that run side by side. An exchange comes before the edges, or after. */
typedef struct {
    ovl_box interior, edges[OVL_SIDES];
    int edge_count;
    ovl_shares shares;
} ovl_halves;

/* As many as a tile has edges. */
static inline int ovl_launch_boxes(const ovl_rule *rule) {
    return 2 * (ovl_march_axis(rule) + 1);
}

/* One launch: a pass over some boxes, in the tile's coordinates. */
typedef struct {
    ovl_pass pass;
    const ovl_box *boxes;
    int count;                /* at most ovl_launch_boxes */
    ovl_box fast_region;      /* where the fast kernel may go */
    const ovl_halves *halves; /* if the boxes are of its interior or its edges */
    bool of_edges;
    void (*attend)(void *halo); /* if not null, the host must call it to move messages on */
    void *halo;
} ovl_sweep;

static inline int ovl_sweep_leaves(const ovl_sweep *sweep) {
    return sweep->halves && !sweep->of_edges ? sweep->halves->shares.exchange : 0;
}

/* Each kernel is a program of its own, so that they can be compiled side by side. */
typedef struct {
    ovl_blob source, code;
    const ovl_rule *rule;
    bool is_sample;
    bool is_slowest; /* to compile, of its config */
} ovl_program;

typedef struct {
    bool splits_weights; /* see ovl_spec_can_split */
    /* Whether the fast kernels can work on an array, which may have interleaved components. */
    bool (*is_fast_on)(const ovl_view *array, int axes, bool interleaved);
    /* Lists at least one config for a tile, the fastest first. Their limits are the given depth,
     * and its cells and steps unless 0. With `insist`, all are as deep as the device allows. */
    int (*configs)(const ovl_device *device, const ovl_rule *rule, const ovl_sweep_config *limit,
                   const ovl_box *tile, bool insist, ovl_sweep_config configs[OVL_MOST_CONFIGS]);
    /* Null on a device whose model needs no trials. Lists up to OVL_MOST_RIVALS of those configs
     * that are worth timing, the same one first. */
    int (*rivals)(const ovl_device *device, const ovl_rule *rule, const ovl_sweep_config *limit,
                  const ovl_box *tile, ovl_sweep_config configs[OVL_MOST_CONFIGS]);
    /* Whether a config's `measures` may be set. Null if never. */
    bool (*can_measure)(const ovl_rule *rule);
    ovl_grain (*grain)(const ovl_rule *rule, int steps);
    /* Null on the host. */
    ovl_marching (*marching)(const ovl_device *device, const ovl_rule *rule,
                             const ovl_sweep_config *config);

    /* How many programs a config has, and the device's part of the source of one. The first is the
     * tiled kernel, and the last is the slowest to compile. */
    int (*programs)(const ovl_rule *rule, const ovl_sweep_config *config);
    ovl_status (*write)(const ovl_rule *rule, const ovl_sweep_config *config, int program,
                        ovl_blob *source);
    /* Names all that compiled code depends on, besides its source. It precedes compiling. */
    ovl_status (*target)(const ovl_device *device, char target[OVL_TARGET_BYTES]);
    /* On any thread. The timeout is in seconds, and may be infinite. */
    ovl_status (*compile)(const ovl_device *device, const ovl_rule *rule, double timeout,
                          ovl_program *program);

    /* Null on a device whose model has no use for them. The first says whether the program
     * OVL_SAMPLE is worth compiling, and with which config. The second reads its code. */
    bool (*wants_sample)(const ovl_rule *rule, ovl_sweep_config *config);
    ovl_instructions (*count_sample)(const ovl_rule *rule, const char *code);

    /* Lowers *fit if a fast kernel spills registers. Unload follows a failure too. The rule must
     * outlast the kernels. */
    ovl_status (*load)(ovl_device *device, const ovl_rule *rule, const ovl_sweep_config *config,
                       const ovl_program *programs, void **kernels, ovl_fit *fit);
    void (*unload)(ovl_device *device, void *kernels);
    ovl_status (*launch)(ovl_device *device, void *kernels, const ovl_sweep *sweep, void *stream);
    /* See kernels/common/residual.h. */
    ovl_status (*test_residual)(ovl_device *device, void *kernels, ovl_control *control, int offset,
                                int steps, void *stream);
    ovl_status (*deliver_totals)(ovl_device *device, void *kernels, ovl_control *control, int steps,
                                 int which, void *stream);
} ovl_codegen;

extern const ovl_codegen ovl_cpu_codegen, ovl_cuda_codegen;

static inline const ovl_codegen *ovl_codegen_of(const ovl_device *device) {
    return device->ops->is_host ? &ovl_cpu_codegen : &ovl_cuda_codegen;
}

static inline double ovl_step_seconds(const ovl_sweep_config *config) {
    return config->seconds / config->depth;
}

/* Adds a config to a list that has the fastest first, unless it is full of faster ones. */
static inline void ovl_configs_rank(ovl_sweep_config *list, int *count, ovl_sweep_config config) {
    int place = *count;
    *count += *count < OVL_MOST_CONFIGS;
    for (; place && ovl_step_seconds(&config) < ovl_step_seconds(&list[place - 1]); place--)
        if (place < OVL_MOST_CONFIGS)
            list[place] = list[place - 1];
    if (place < OVL_MOST_CONFIGS)
        list[place] = config;
}

/* Null if NVRTC is missing. */
const char *ovl_nvrtc_version_text(void);

/* ---- traits.c ---- */

const char *ovl_c_type(ovl_type type);
const char *ovl_number_c_type(const ovl_number *number);

ovl_status ovl_traits_write(const ovl_rule *rule, ovl_blob *source);

/* As the `rows` of ovl_use_traits. */
ovl_status ovl_traits_write_footprint(const ovl_rule *rule, const ovl_footprint *footprint,
                                      ovl_blob *source);

/* A list of (index, type), as a macro of that name. */
ovl_status ovl_traits_write_planes(const ovl_rule *rule, const char *name, uint32_t planes,
                                   ovl_blob *source);

/* ---- source.c ---- */

/* The whole source of one of a config's programs. */
ovl_status ovl_source_write(const ovl_codegen *codegen, const ovl_rule *rule,
                            const ovl_sweep_config *config, int program, ovl_blob *source);

/* ---- compile.c ---- */

/* Compiles those of the programs that have no code, side by side, and each source only once. */
ovl_status ovl_programs_compile(const ovl_device *device, double timeout, ovl_program *programs,
                                int count);

/* ---- patches.c ---- */

/* Boxes reach into the ghosts, where columns are negative. */
static inline int64_t ovl_round_down(int64_t column, int unit) {
    return column - (column % unit + unit) % unit;
}

/* Leaves in *box what the fast kernel takes, and returns the layers that the tiled one gets. */
int ovl_sweep_divide(const ovl_sweep_config *config, const ovl_sweep *sweep, ovl_grain grain,
                     ovl_box *box, ovl_box layers[OVL_SIDES]);

/* The scratch memory that the tiled kernel takes for a patch of so many columns, and so many cells
 * along each other axis of the rule. */
int64_t ovl_tiled_bytes(const ovl_rule *rule, int steps, int64_t columns, int64_t others);

/* A good size for the patches of a box, given scratch memory that fits at least one cell. */
void ovl_tiled_size(const ovl_rule *rule, int steps, const ovl_box *box, int64_t bytes,
                    int size[OVL_AXES]);

static inline ovl_patch ovl_patch_of(const ovl_box *box) {
    return (ovl_patch){{(int)box->lo[0], (int)box->lo[1], (int)box->lo[2]},
                       {(int)box->hi[0], (int)box->hi[1], (int)box->hi[2]}};
}

#endif
