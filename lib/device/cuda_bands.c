#include "device/cuda_bands.h"

enum {
    MOST_BOXES = 4,
    MOST_HALVINGS = 2,
    LEAST_SPREADS = 2, /* the last wave's patches are at least this many spreads tall */
    LEAST_STAGED = 16  /* cells along each side, to which patches shrink to fill the GPU */
};
_Static_assert((4 + MOST_HALVINGS + 1) * MOST_BOXES <= OVL_MOST_BANDS, "each box has four layers");

typedef struct {
    ovl_bands *bands;
    int64_t blocks;
} cutter;

typedef struct {
    int width;     /* of a patch */
    int64_t share; /* rows of work for each block that the GPU runs at once */
    int64_t rows;  /* of the first patches */
    int halvings;  /* last waves, each half as tall as the one before */
} march;

static void add_band(cutter *c, const ovl_box *box, int columns, int rows, bool staged) {
    int64_t across = ovl_divide_up(ovl_box_length(box, 0), columns);
    c->bands->band[c->bands->count++] = (ovl_band){
        .area = {{(int)box->lo[0], (int)box->lo[1]}, {(int)box->hi[0], (int)box->hi[1]}},
        .patch = {columns, rows},
        .across = (int)across,
        .first = (int)c->blocks,
        .staged = staged,
    };
    c->blocks += across * ovl_divide_up(ovl_box_length(box, 1), rows);
}

static void cut_march(cutter *c, ovl_box box, const march *m) {
    int64_t end = box.hi[1];
    int64_t wave = (ovl_box_length(&box, 1) + m->share / 2) / m->share; /* rows of patches */
    for (int halved = 0; halved <= m->halvings; halved++) {
        box.hi[1] = end;
        for (int later = halved + 1; later <= m->halvings; later++)
            box.hi[1] = ovl_max(box.hi[1] - wave * (m->rows >> later), box.lo[1]);
        int64_t height = ovl_box_length(&box, 1);
        if (height)
            add_band(c, &box, m->width,
                     (int)ovl_divide_up(height, ovl_divide_up(height, m->rows >> halved)), false);
        box.lo[1] = box.hi[1];
    }
}

/* A march starts a spread of rows early, so tall patches waste least. But a launch ends with its
 * last block. So the last waves of blocks get shorter and shorter; and where there is too little
 * work for that, the patches are made just tall enough to run in one wave. */
static void add_marches(cutter *c, const ovl_sweep_spec *spec, int slots, const ovl_box *boxes,
                        int count) {
    ovl_cuda_shape shape = ovl_cuda_shape_of(spec);
    march m = {.width = shape.strip * (OVL_SWEEP_THREADS / OVL_WARP)};
    int64_t work = 0, spread = ovl_sweep_spread(spec, 1, spec->depth) + 1;
    int64_t tallest = OVL_MOST_TERMS / (shape.cells * spec->changing);
    for (const ovl_box *box = boxes; box < boxes + count; box++)
        work += ovl_divide_up(ovl_box_length(box, 0), m.width) * ovl_box_length(box, 1);
    m.share = ovl_divide_up(work, slots);
    while (m.halvings < MOST_HALVINGS &&
           m.share / ((4 << m.halvings) - 1) >= LEAST_SPREADS * spread)
        m.halvings++;
    m.rows = ovl_divide_up(m.share << m.halvings, (2 << m.halvings) - 1);
    m.rows = ovl_min(ovl_max(m.rows, ovl_divide_up(spread, 8)), tallest);
    const int64_t first_block = c->blocks;
    for (const int first_band = c->bands->count;; c->bands->count = first_band) {
        c->blocks = first_block;
        for (int b = 0; b < count; b++)
            cut_march(c, boxes[b], &m);
        if (c->blocks - first_block <= slots || m.halvings || m.rows == tallest)
            return;
        m.rows = ovl_min(m.rows + m.rows / 16 + 1, tallest);
    }
}

/* Where few cells are staged, smaller patches finish sooner. */
static void add_staged(cutter *c, const ovl_sweep_spec *spec, const ovl_kernel_room *room,
                       int steps, const ovl_box *box) {
    int64_t side = LEAST_STAGED;
    while (side * side * room->slots < ovl_box_cells(box))
        side += side / 4;
    int64_t bytes = ovl_min(ovl_staged_bytes(spec, steps, side, side), room->shared_bytes);
    int size[2];
    ovl_staged_size(spec, steps, box, bytes, size);
    add_band(c, box, size[0], size[1], true);
}

bool ovl_bands_can_be_fast(const ovl_sweep_spec *spec, const ovl_sweep *sweep) {
    ovl_box fast = sweep->clear, layers[OVL_SIDES];
    ovl_sweep_divide(spec, sweep, ovl_cuda_grain(spec, sweep->pass.steps), &fast, layers);
    return ovl_box_cells(&fast) > 0;
}

/* Staged patches are slow for their size, so they go first. */
int64_t ovl_bands_plan(const ovl_sweep_spec *spec, const ovl_kernel_room *room,
                       const ovl_sweep *sweep, ovl_bands *bands) {
    bands->count = 0;
    bands->probes = sweep->probes;
    cutter c = {bands, sweep->probes};
    int steps = sweep->pass.steps, count = 0;
    ovl_box fast[MOST_BOXES];
    for (int b = 0; b < sweep->count; b++) {
        ovl_box layers[OVL_SIDES] = {fast[count] = sweep->boxes[b]};
        int staged = 1;
        if (room->fast) {
            staged =
                ovl_sweep_divide(spec, sweep, ovl_cuda_grain(spec, steps), &fast[count], layers);
            count += ovl_box_cells(&fast[count]) > 0;
        }
        for (int i = 0; i < staged; i++)
            add_staged(&c, spec, room, steps, &layers[i]);
    }
    if (steps > 1 && count)
        add_marches(&c, spec, room->slots, fast, count);
    ovl_cuda_shape shape = ovl_cuda_shape_of(spec);
    for (int b = 0; steps == 1 && b < count; b++)
        add_band(&c, &fast[b], shape.single_across * shape.cells,
                 OVL_SWEEP_THREADS / shape.single_across * shape.single_rows, false);
    return c.blocks;
}
