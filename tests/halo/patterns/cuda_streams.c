#include "diffusion.h"

enum { PLANS = 3, HOLD_SECONDS = 5 };

/* A call that waits for the stream returns only when the spin has timed out. These are the plans'
 * first exchanges, so that one which is left to connect or to load a kernel shows too. So this
 * case is the first. */
TEST_IF(is_on_stream(), on_the_stream_no_call_waits_for_the_device) {
    for (geometry shape = TORUS; shape <= SLABS; shape++) {
        diffusion d;
        open_geometry(&d.sim, context, shape);
        diffusion_plan(&d);
        void *on_host, *on_device;
        CUDA(cudaHostAlloc(&on_host, sizeof(app_flag), cudaHostAllocMapped));
        CUDA(cudaHostGetDevicePointer(&on_device, on_host, 0));
        app_flag *held = on_host;
        held->raised = held->timed_out = 0;
        OK(device.ops->spin(HOLD_SECONDS, on_device, d.sim.stream));
        diffusion_queue(&d);
        held->raised = 1;
        diffusion_check_and_close(&d, 1);
        ck_assert_msg(!held->timed_out, "%s: a call waited for the device", d.sim.name);
        CUDA(cudaFreeHost(on_host));
    }
}

/* Plan p has the arrays p and PLANS + p. It ends in another stream than it began in, and the
 * streams take turns to be the slowest. */
static void step_three_plans(simulation *sim, ovl_halo *const *halos, void *const *streams,
                             int step) {
    for (int p = 0; p < PLANS; p++)
        OK(ovl_halo_begin(halos[p], streams[(p + step) % PLANS]));
    for (int i = 0; i < PLANS; i++) {
        int p = step % 2 ? i : PLANS - 1 - i;
        void *stream = streams[(p + step + 1) % PLANS];
        OK(ovl_halo_end(halos[p], stream));
        OK(device.ops->spin(300e-6 * ((p + step / 2 + world.rank) % PLANS), NULL, stream));
        sim->job.from = sim->serial.job.from = p;
        sim->job.to = sim->serial.job.to = PLANS + p;
        OK(launch_job(&sim->info.tile, stream, &sim->job));
        swap_arrays(&sim->job, p, PLANS + p);
        rebind(sim, p, p);

        serial_fill_frame(&sim->serial, p);
        serial_run(&sim->serial, UPDATE(diffuse), serial_box(&sim->serial, OVL_CELL));
        swap_arrays(&sim->serial.job, p, PLANS + p);
    }
}

TEST(three_plans_in_flight_wait_for_their_own_delayed_streams) {
    simulation sim;
    ovl_halo *halos[PLANS];
    void *streams[PLANS];
    open_geometry(&sim, context, TORUS);
    for (int array = 0; array < 2 * PLANS; array++)
        add_array(&sim, array, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)), 1, 2);
    for (int p = 0; p < PLANS; p++) {
        ovl_field *field = wrap_array(&sim, p);
        halos[p] = new_halo(OVL_HALO(.fields = &field, .count = 1));
        streams[p] = open_stream();
    }
    sim.job.kernel = UPDATE(diffuse);
    for (int step = 0; step < 12; step++)
        step_three_plans(&sim, halos, streams, step);
    for (int p = 0; p < PLANS; p++)
        OK(ovl_context_wait(context, streams[p]));
    for (int p = 0; p < PLANS; p++) {
        ovl_halo_destroy(halos[p]);
        device.ops->close_stream(streams[p]);
    }
    simulation_check_and_close(&sim);
}

TEST(the_default_streams_order_exchanges) {
    void *const streams[] = {NULL, cudaStreamLegacy, cudaStreamPerThread};
    for (int i = 0; i < COUNT(streams); i++) {
        diffusion d;
        open_geometry(&d.sim, context, TORUS);
        device.ops->close_stream(d.sim.stream);
        d.sim.borrows_stream = true;
        d.sim.stream = streams[i];
        diffusion_plan(&d);
        diffusion_queue(&d);
        diffusion_queue(&d);
        diffusion_check_and_close(&d, 2);
    }
}

typedef struct {
    void *own, *other;
    int64_t own_cells, other_cells;
} census;

static int count_cells(const ovl_box *box, void *stream, void *user) {
    census *seen = user;
    if (stream != seen->own && !seen->other_cells)
        seen->other = stream;
    *(stream == seen->own ? &seen->own_cells : &seen->other_cells) += volume(box);
    return stream != seen->own && stream != seen->other;
}

TEST(edges_go_into_a_more_urgent_stream_than_the_interior) {
    diffusion d;
    open_geometry(&d.sim, context, TORUS);
    diffusion_plan(&d);
    for (ovl_role role = OVL_INPUTS; role <= OVL_OUTPUTS; role++) {
        census seen = {.own = d.sim.stream};
        OK(ovl_halo_overlap(d.halo, OVL_KERNEL(.launch = count_cells, .user = &seen, .role = role),
                            seen.own));
        ck_assert_int_gt(seen.own_cells, 0);
        ck_assert_int_gt(seen.other_cells, 0);
        ck_assert_int_eq(seen.own_cells + seen.other_cells, volume(&d.sim.info.tile));
        int own, other;
        CUDA(cudaStreamGetPriority(seen.own, &own));
        CUDA(cudaStreamGetPriority(seen.other, &other));
        ck_assert_int_lt(other, own);
    }
    diffusion_queue(&d);
    diffusion_check_and_close(&d, 1);
}
