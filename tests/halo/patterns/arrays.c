/* A simulation's arrays: laid out by the user, filled from the twin's and compared with them. */
#include "simulation.h"

#include <stdlib.h>

/* Huge as a number of any type. It varies, so that a gap which is sent along shows. */
static char poison(int64_t offset) {
    return (char)(0xe0 + (offset + world.rank) % 23);
}

static ovl_box stored_box(const simulation *sim, const array_shape *shape) {
    return widened(&sim->serial, tile_of(sim, shape->centring), shape->ghosts);
}

static ovl_box tile_with_frame(const simulation *sim, const array_shape *shape) {
    ovl_sides frame;
    for (int a = 0; a < OVL_AXES; a++) {
        frame.lo[a] = shape->ghosts.lo[a] * sim->info.walls.lo[a];
        frame.hi[a] = shape->ghosts.hi[a] * sim->info.walls.hi[a];
    }
    return widened(&sim->serial, tile_of(sim, shape->centring), frame);
}

/* Rows, layers and planes each end in a gap, unless the simulation is dense. */
static void allocate(simulation *sim, int array) {
    const array_shape *shape = &sim->serial.shapes[array];
    ovl_field_config *config = &sim->configs[array];
    ovl_box box = stored_box(sim, shape);
    int64_t adjacent = config->planar ? 1 : shape->components, gap = !sim->dense;
    int64_t row = ((box.hi[0] - box.lo[0]) * adjacent + gap * (1 + world.rank)) | gap;
    int64_t layer_rows = box.hi[1] - box.lo[1] + gap;
    int64_t plane_rows = layer_rows * (box.hi[2] - box.lo[2]) + gap;
    int64_t rows = plane_rows * shape->components / adjacent;
    size_t bytes_a_row = row * shape->bytes;
    char *data = sim->allocate(&bytes_a_row, rows, sim->stream);
    int64_t pitch = (int64_t)bytes_a_row;

    view *values = &sim->job.arrays[array];
    *values = (view){.data = data,
                     .first = nth_cell(&box, 0),
                     .stride = {adjacent * shape->bytes, pitch, pitch * layer_rows},
                     .component_stride = config->planar ? pitch * plane_rows : shape->bytes};
    sim->bytes[array] = pitch * rows;
    for (int a = 1; a < sim->serial.axes; a++)
        config->stride[a] = values->stride[a];
    if (config->planar)
        config->component_stride = values->component_stride;
}

void add_array(simulation *sim, int array, const ovl_field_config *config, double least,
               double most) {
    static const int sizes[] = {[OVL_F64] = 8, [OVL_F32] = 4, [OVL_U8] = 1};
    array_shape *shape = &sim->serial.shapes[array];
    *shape = (array_shape){.type = config->type,
                           .ghosts = config->ghosts,
                           .centring = config->centring,
                           .components = config->components ? config->components : 1,
                           .bytes = sizes[config->type]};
    sim->configs[array] = *config;
    serial_allocate(&sim->serial, array, least, most);
    allocate(sim, array);

    view host = sim->job.arrays[array];
    host.data = malloc(sim->bytes[array]);
    for (int64_t i = 0; i < sim->bytes[array]; i++)
        host.data[i] = poison(i);
    ovl_box box = least == most ? stored_box(sim, shape) : tile_with_frame(sim, shape);
    for (int64_t n = 0; n < volume(&box); n++)
        for (int c = 0; c < shape->components; c++)
            memcpy(element(&host, nth_cell(&box, n), c),
                   element(&sim->serial.job.arrays[array], nth_cell(&box, n), c), shape->bytes);
    copy_and_wait(sim, sim->job.arrays[array].data, host.data, sim->bytes[array]);
    free(host.data);
}

static void check_tile(const simulation *sim, int array, const view *host) {
    const array_shape *shape = &sim->serial.shapes[array];
    const view *twin = &sim->serial.job.arrays[array];
    ovl_box box = tile_of(sim, shape->centring);
    for (int64_t n = 0; n < volume(&box); n++) {
        point cell = nth_cell(&box, n);
        for (int c = 0; c < shape->components; c++) {
            double wanted = get_value(twin, shape->type, cell, c);
            if (!isfinite(wanted) ||
                memcmp(element(host, cell, c), element(twin, cell, c), shape->bytes) != 0)
                ck_abort_msg("%s: array %d, cell (%d, %d, %d), component %d is %.17g, not %.17g",
                             sim->name, array, (int)cell.at[0], (int)cell.at[1], (int)cell.at[2], c,
                             get_value(host, shape->type, cell, c), wanted);
        }
    }
}

static void check_gaps(const simulation *sim, int array, const view *host) {
    const array_shape *shape = &sim->serial.shapes[array];
    bool *stored = calloc(sim->bytes[array], sizeof *stored);
    ovl_box box = stored_box(sim, shape);
    for (int64_t n = 0; n < volume(&box); n++)
        for (int c = 0; c < shape->components; c++)
            memset(stored + (element(host, nth_cell(&box, n), c) - host->data), true, shape->bytes);
    for (int64_t i = 0; i < sim->bytes[array]; i++)
        if (!stored[i] && host->data[i] != poison(i))
            ck_abort_msg("%s: byte %d of array %d is in a gap, and was written", sim->name, (int)i,
                         array);
    free(stored);
}

void check_and_free_array(simulation *sim, int array) {
    view host = sim->job.arrays[array];
    host.data = malloc(sim->bytes[array]);
    copy_and_wait(sim, host.data, sim->job.arrays[array].data, sim->bytes[array]);
    check_tile(sim, array, &host);
    check_gaps(sim, array, &host);
    free(host.data);
    free(sim->serial.job.arrays[array].data);
    device.ops->release(sim->job.arrays[array].data);
}
