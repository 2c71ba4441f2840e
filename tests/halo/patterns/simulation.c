#include "simulation.h"

#include <stdio.h>
#include <stdlib.h>

app_device device;

int launch_job(const ovl_box *box, void *stream, void *user) {
    return volume(box) ? (int)device.ops->launch(&device, 0, user, box, stream) : 0;
}

/* A kernel's first launch may wait for all that are running, so it is made here. */
void *open_stream(void) {
    void *stream;
    OK(device.ops->open_stream(false, &stream));
    OK(launch_job(&(ovl_box){.hi = {1, 1, 1}}, stream, &(job){NO_KERNEL}));
    OK(device.ops->spin(0, NULL, stream));
    return stream;
}

static void *allocate(size_t *pitch, size_t rows, void *stream) {
    void *data;
    OK(device.ops->allocate(*pitch * rows, &data));
    return data;
}

void copy_and_wait(const simulation *sim, void *to, const void *from, size_t bytes) {
    OK(device.ops->copy(&device, to, from, bytes, sim->stream));
    OK(device.ops->finish(sim->stream));
}

void simulation_open(simulation *sim, ovl_context *in, const ovl_grid_config *config) {
    device = app_device_of(&world, OVL_F64);
    *sim = (simulation){
        .context = in, .info = OVL_INIT(ovl_grid_info), .allocate = allocate, .launch = launch_job};
    sim->grid = new_grid(in, config);
    sim->info = grid_info(sim->grid);
    sim->stream = open_stream();
    for (int a = 0; a < OVL_AXES; a++) {
        sim->serial.axes += config->cells[a] > 0;
        sim->serial.cells[a] = config->cells[a] ? config->cells[a] : 1;
        sim->serial.periodic[a] = config->periodic[a];
    }
    snprintf(sim->name, sizeof sim->name, "rank %d of %dx%dx%d, periodic %d%d%d", world.rank,
             sim->info.layout[0], sim->info.layout[1], sim->info.layout[2], config->periodic[0],
             config->periodic[1], config->periodic[2]);
}

void simulation_check_and_close(simulation *sim) {
    OK(ovl_context_wait(sim->context, sim->stream));
    for (int array = 0; array < MOST_ARRAYS; array++)
        ovl_field_destroy(sim->fields[array]);
    for (int array = 0; array < MOST_ARRAYS; array++)
        if (sim->bytes[array])
            check_and_free_array(sim, array);
    if (!sim->borrows_stream)
        device.ops->close_stream(sim->stream);
    ovl_grid_destroy(sim->grid);
}

ovl_field *wrap_array(simulation *sim, int array) {
    OK(ovl_field_wrap(sim->grid, &sim->configs[array], sim->job.arrays[array].data,
                      &sim->fields[array]));
    return sim->fields[array];
}

void set_walls(simulation *sim, int array, int axis, ovl_wall wall, const double *values) {
    OK(ovl_field_set_walls(sim->fields[array], OVL_X_SIDES << 2 * axis, wall, values));
    array_shape *shape = &sim->serial.shapes[array];
    shape->walls[axis] = wall;
    for (int c = 0; c < shape->components; c++)
        shape->wall_values[axis][c] = values ? values[c] : wall == OVL_WALL_MIRROR;
}

void rebind(simulation *sim, int wrapped, int array) {
    OK(ovl_field_rebind(sim->fields[wrapped], sim->job.arrays[array].data));
}

void swap_arrays(job *j, int one, int other) {
    view kept = j->arrays[one];
    j->arrays[one] = j->arrays[other];
    j->arrays[other] = kept;
}

ovl_box tile_of(const simulation *sim, int centring) {
    return centred(&sim->serial, sim->info.tile, centring);
}

void run(simulation *sim, int kernel, ovl_box box) {
    sim->job.kernel = kernel;
    ck_assert_int_eq(sim->launch(&box, sim->stream, &sim->job), 0);
}

void overlap(simulation *sim, ovl_halo *halo, int kernel, const ovl_kernel_config *config) {
    ovl_kernel_config whole = *config;
    if (!whole.launch) {
        whole.launch = sim->launch;
        whole.user = &sim->job;
    }
    if (sim->scheduling == SERIAL)
        whole.schedule = OVL_SCHEDULE_SERIAL;
    if (sim->scheduling == OVERLAPPED)
        whole.schedule =
            whole.role == OVL_INPUTS ? OVL_SCHEDULE_EXCHANGE_FIRST : OVL_SCHEDULE_EDGES_FIRST;
    sim->job.kernel = kernel;
    OK(ovl_halo_overlap(halo, &whole, sim->stream));
}

double *allocate_results(simulation *sim, int count) {
    size_t bytes = count * sizeof(double);
    double *results = sim->allocate(&bytes, 1, sim->stream);
    double *zeros = calloc(count, sizeof *zeros);
    copy_and_wait(sim, results, zeros, count * sizeof *zeros);
    free(zeros);
    return results;
}

void check_and_free_results(simulation *sim, double *results, const double *wanted, int count) {
    OK(ovl_context_wait(sim->context, sim->stream));
    double *got = calloc(count, sizeof *got);
    copy_and_wait(sim, got, results, count * sizeof *got);
    for (int i = 0; i < count; i++)
        ck_assert_msg(got[i] == wanted[i], "%s: result %d is %a, not %a", sim->name, i, got[i],
                      wanted[i]);
    free(got);
    device.ops->release(results);
}
