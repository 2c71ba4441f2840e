#include "device/cuda_bands.h"
#include <stdlib.h>
#define KNOB(n, d) (getenv(n) ? atoi(getenv(n)) : (d))

typedef struct {
    const ovl_patch_shape *shape;
    ovl_bands *bands;
    int64_t blocks;
} cutter;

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

/* A march starts 2 * depth rows early, so tall patches waste least. But the launch ends with its
 * last block, and an exchange waits for running blocks to end, so there should be a few waves. */
static int64_t march_rows(const ovl_patch_shape *shape, const ovl_sweep *sweep) {
    int64_t work = 0;
    for (const ovl_box *box = sweep->boxes; box < sweep->boxes + sweep->count; box++)
        work += ovl_divide_up(ovl_box_length(box, 0), shape->grain.width) * ovl_box_length(box, 1);
    int64_t one_wave = ovl_divide_up(work, shape->slots);
    int64_t waves = ovl_max(ovl_min(one_wave / (KNOB("X_MINH", 6) * (int64_t)shape->depth), KNOB("X_WAVES", 4)), 1);
    int64_t rows = ovl_max(ovl_divide_up(one_wave, waves), shape->depth);
    return ovl_min(KNOB("X_ROWS", rows), KNOB("X_CAP", OVL_MOST_TERMS / shape->grain.align));
}

/* The layers of a box whose patches take the kernel's slower path. */
static ovl_sides near_walls(const ovl_patch_shape *shape, const ovl_pass *pass, const ovl_box *box,
                            int64_t rows) {
    int align = shape->grain.align, thickness[2] = {shape->grain.width, (int)rows};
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

int64_t ovl_bands_plan(const ovl_patch_shape *shape, const ovl_sweep *sweep, ovl_bands *bands) {
    cutter c = {shape, bands, 0};
    bands->count = 0;
    if (shape->rows) {
        for (int b = 0; b < sweep->count; b++)
            add_band(&c, &sweep->boxes[b], shape->rows);
        return c.blocks;
    }
    int64_t rows = march_rows(shape, sweep), shorter = ovl_max(rows / 2, shape->depth);
    for (int b = 0; b < sweep->count; b++) {
        /* Slow patches go first and are shorter, so that they do not finish last. */
        ovl_box rest = sweep->boxes[b], layers[OVL_SIDES];
        ovl_sides walls = near_walls(shape, &sweep->pass, &rest, shorter);
        int count = ovl_box_peel(&rest, &walls, layers);
        for (int i = 0; i < count; i++)
            add_band(&c, &layers[i], shorter);
        int taper = KNOB("X_TAPER", 0);
        if (taper && sweep->count == 1 && ovl_box_length(&rest, 1) > 8 * rows) {
            int64_t wave = (int64_t)shape->slots / ovl_divide_up(ovl_box_length(&rest, 0), shape->grain.width) + 1;
            ovl_box t1 = rest, t2 = rest;
            t2.lo[1] = t1.hi[1] = rest.hi[1] - wave * (rows / 4) * taper / 2;
            t1.lo[1] = rest.hi[1] = t1.hi[1] - wave * (rows / 2) * taper / 2;
            add_band(&c, &rest, rows); add_band(&c, &t1, rows / 2); add_band(&c, &t2, rows / 4);
        } else
        add_band(&c, &rest, rows);
    }
    return c.blocks;
}
