#include "device/cuda_bands.h"

enum {
    MOST_HALVINGS = 2,
    LEAST_DEPTHS = 4 /* the last wave's patches are at least this many depths tall */
};
_Static_assert(4 * (4 + MOST_HALVINGS + 1) <= OVL_MOST_BANDS, "four boxes, each with four walls");

typedef struct {
    const ovl_patch_shape *shape;
    ovl_bands *bands;
    int64_t blocks;
} cutter;

typedef struct {
    int64_t share; /* rows of work for each block that the GPU runs at once */
    int64_t rows;  /* of the first patches */
    int halvings;  /* last waves, each half as tall as the one before */
} march;

static void add_band(cutter *c, const ovl_box *box, int64_t most_rows) {
    if (!ovl_box_cells(box))
        return;
    int64_t height = ovl_box_length(box, 1), down = ovl_divide_up(height, most_rows);
    int64_t rows = c->shape->rows ? most_rows : ovl_divide_up(height, down);
    int64_t across = ovl_divide_up(ovl_box_length(box, 0), c->shape->grain.width);
    c->bands->band[c->bands->count++] = (ovl_band){
        .lo = {(int)box->lo[0], (int)box->lo[1]},
        .hi = {(int)box->hi[0], (int)box->hi[1]},
        .rows = (int)rows,
        .across = (int)across,
        .first = (int)c->blocks,
    };
    c->blocks += across * ovl_divide_up(height, rows);
}

/* The layers of a box whose patches take the kernel's slower path. */
static ovl_sides near_walls(const ovl_patch_shape *shape, const ovl_pass *pass, const ovl_box *box,
                            int64_t rows) {
    int align = shape->grain.align;
    int thickness[2] = {shape->grain.width, (int)ovl_max(rows, shape->depth)};
    ovl_sides layers = {0};
    for (int a = 0; a < 2; a++) {
        if (pass->frame[a][0] && box->lo[a] < shape->depth)
            layers.lo[a] = thickness[a];
        if (pass->frame[a][1] && box->hi[a] + shape->depth > pass->size[a])
            layers.hi[a] = thickness[a];
    }
    if (layers.hi[0]) /* the east layer must start on a chunk */
        layers.hi[0] -= (int)(ovl_round_up(box->hi[0], align) - box->hi[0]);
    return layers;
}

static int64_t least_rows(const ovl_patch_shape *shape) {
    return ovl_divide_up(shape->depth, 4);
}

/* Patches at a wall take two to three times as long a row. They go first and are shorter, so that
 * they do not finish last. */
static void cut_box(cutter *c, const ovl_pass *pass, ovl_box box, const march *m) {
    int64_t shorter = ovl_max(m->rows / (m->halvings ? 2 : 3), least_rows(c->shape));
    ovl_box layers[OVL_SIDES];
    ovl_sides walls = near_walls(c->shape, pass, &box, shorter);
    int count = ovl_box_peel(&box, &walls, layers);
    for (int i = 0; i < count; i++)
        add_band(c, &layers[i], shorter);

    int64_t end = box.hi[1];
    int64_t wave = (ovl_box_length(&box, 1) + m->share / 2) / m->share; /* rows of patches */
    for (int halved = 0; halved <= m->halvings; halved++) {
        box.hi[1] = end;
        for (int later = halved + 1; later <= m->halvings; later++)
            box.hi[1] = ovl_max(box.hi[1] - wave * (m->rows >> later), box.lo[1]);
        add_band(c, &box, m->rows >> halved);
        box.lo[1] = box.hi[1];
    }
}

static int64_t cut(const ovl_patch_shape *shape, const ovl_sweep *sweep, const march *m,
                   ovl_bands *bands) {
    cutter c = {shape, bands, 0};
    bands->count = 0;
    for (int b = 0; b < sweep->count; b++) {
        if (shape->rows)
            add_band(&c, &sweep->boxes[b], shape->rows);
        else
            cut_box(&c, &sweep->pass, sweep->boxes[b], m);
    }
    return c.blocks;
}

/* A march starts 2 * depth rows early, so tall patches waste least. But a launch ends with its last
 * block. So the last waves of blocks get shorter and shorter; and where there is too little work
 * for that, the patches are made just tall enough to run in one wave. */
int64_t ovl_bands_plan(const ovl_patch_shape *shape, const ovl_sweep *sweep, ovl_bands *bands) {
    if (shape->rows)
        return cut(shape, sweep, NULL, bands);
    int64_t work = 0, tallest = OVL_MOST_TERMS / shape->grain.align;
    for (const ovl_box *box = sweep->boxes; box < sweep->boxes + sweep->count; box++)
        work += ovl_divide_up(ovl_box_length(box, 0), shape->grain.width) * ovl_box_length(box, 1);
    march m = {.share = ovl_divide_up(work, shape->slots)};
    while (m.halvings < MOST_HALVINGS &&
           m.share / ((4 << m.halvings) - 1) >= (int64_t)LEAST_DEPTHS * shape->depth)
        m.halvings++;
    m.rows = ovl_divide_up(m.share << m.halvings, (2 << m.halvings) - 1);
    m.rows = ovl_min(ovl_max(m.rows, least_rows(shape)), tallest);
    int64_t blocks;
    while ((blocks = cut(shape, sweep, &m, bands)) > shape->slots && !m.halvings &&
           m.rows < tallest)
        m.rows = ovl_min(m.rows + m.rows / 16 + 1, tallest);
    return blocks;
}
