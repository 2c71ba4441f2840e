/* A user's kernel around an exchange, in each of the three schedules. The interior stays in the
 * caller's stream, so that nothing but an event that has long since passed lies between two. */
#include "core/sized.h"
#include "halo/halo.h"

typedef struct {
    ovl_halo *halo;
    ovl_context *context;
    ovl_kernel_config kernel;
    ovl_division boxes;
    void *stream;
    ovl_status callbacks; /* their failure, which does not stop the exchange */
} overlap;

static void launch(overlap *o, const ovl_box *box, void *stream) {
    if (o->callbacks || !ovl_box_cells(box))
        return;
    ovl_callback_begin(o->context);
    o->callbacks =
        ovl_callback_end(o->context, "launch", o->kernel.launch(box, stream, o->kernel.user));
}

static void launch_interior(overlap *o, const ovl_box *box) {
    ovl_halo_leave_alone(o->halo);
    ovl_phase_begin(o->context, OVL_PHASE_INTERIOR, o->stream);
    launch(o, box, o->stream);
    ovl_phase_end(o->context, OVL_PHASE_INTERIOR, o->stream, OVL_OK);
}

static void launch_edges(overlap *o) {
    void *edge = o->context->edge;
    ovl_phase_begin(o->context, OVL_PHASE_EDGES, edge);
    for (int i = 0; i < o->boxes.edge_count; i++)
        launch(o, &o->boxes.edges[i], edge);
    ovl_phase_end(o->context, OVL_PHASE_EDGES, edge, OVL_OK);
}

static ovl_status apply_walls(overlap *o, void *stream) {
    ovl_status status = ovl_halo_apply_walls(o->halo, stream);
    if (status != OVL_ERR_CALLBACK)
        return status;
    o->callbacks = status;
    return OVL_OK;
}

/* In the checking mode the interior runs wholly between the poison and the unpack. */
static ovl_status exchange_beside_interior(overlap *o) {
    void *edge = o->context->edge;
    if (o->halo->at_once) {
        OVL_TRY(ovl_halo_fill_seams(o->halo, edge));
        launch_interior(o, &o->boxes.interior);
        return OVL_OK;
    }
    OVL_TRY(ovl_halo_pack(o->halo, edge));
    if (o->halo->poisons)
        OVL_TRY(ovl_context_order(o->context, edge, o->stream));
    OVL_TRY(ovl_halo_send(o->halo, edge));
    launch_interior(o, &o->boxes.interior);
    if (o->halo->poisons)
        OVL_TRY(ovl_context_order(o->context, o->stream, edge));
    return ovl_halo_receive(o->halo, edge);
}

static ovl_status exchange_first(overlap *o) {
    OVL_TRY(ovl_context_order(o->context, o->stream, o->context->edge));
    OVL_TRY(exchange_beside_interior(o));
    OVL_TRY(apply_walls(o, o->context->edge));
    launch_edges(o);
    return ovl_context_order(o->context, o->context->edge, o->stream);
}

/* The walls come last, since they read cells that are not edges. */
static ovl_status edges_first(overlap *o) {
    OVL_TRY(ovl_context_order(o->context, o->stream, o->context->edge));
    launch_edges(o);
    OVL_TRY(exchange_beside_interior(o));
    OVL_TRY(ovl_context_order(o->context, o->context->edge, o->stream));
    return apply_walls(o, o->stream);
}

static ovl_status serial(overlap *o) {
    if (o->kernel.role == OVL_OUTPUTS)
        launch_interior(o, &o->boxes.whole);
    OVL_TRY(ovl_halo_fill_seams(o->halo, o->stream));
    OVL_TRY(apply_walls(o, o->stream));
    if (o->kernel.role == OVL_INPUTS)
        launch_interior(o, &o->boxes.whole);
    return OVL_OK;
}

static ovl_schedule overlapped(ovl_role role) {
    return role == OVL_INPUTS ? OVL_SCHEDULE_EXCHANGE_FIRST : OVL_SCHEDULE_EDGES_FIRST;
}

static ovl_status check_widths(const ovl_halo *halo, const ovl_kernel_config *kernel) {
    for (int a = 0; a < halo->entries[0].field->grid->split.axes; a++) {
        int lo = 0, hi = 0;
        for (int e = 0; e < halo->count; e++) {
            lo = (int)ovl_max(lo, halo->entries[e].field->ghosts.lo[a]);
            hi = (int)ovl_max(hi, halo->entries[e].field->ghosts.hi[a]);
        }
        int grow_lo = kernel->grow.lo[a], grow_hi = kernel->grow.hi[a];
        OVL_REQUIRE(kernel->reach.lo[a] >= 0 && kernel->reach.hi[a] >= 0,
                    "`reach` is negative on axis %d", a);
        OVL_REQUIRE(grow_lo >= 0 && grow_hi >= 0 && grow_lo <= lo && grow_hi <= hi,
                    "`grow` on axis %d is negative, or more than the fields' ghosts", a);
        OVL_REQUIRE(kernel->role == OVL_INPUTS || !(grow_lo || grow_hi),
                    "`grow` needs OVL_INPUTS: an exchange of outputs overwrites the ghosts");
    }
    return OVL_OK;
}

static ovl_status configure(const ovl_halo *halo, const ovl_kernel_config *given,
                            ovl_kernel_config *kernel) {
    const ovl_grid *grid = halo->entries[0].field->grid;
    OVL_REQUIRE(given, "the argument `kernel` is null");
    OVL_TRY(ovl_sized_import(kernel, sizeof *kernel, given));
    OVL_REQUIRE(!halo->reverse, "`halo` is a reverse plan; overlap it with begin and end");
    OVL_REQUIRE(kernel->launch, "`launch` is null");
    OVL_REQUIRE((unsigned)kernel->role <= OVL_OUTPUTS, "`role` is %d, which is no ovl_role",
                kernel->role);
    ovl_schedule fitting = overlapped(kernel->role);
    OVL_REQUIRE(!kernel->schedule || kernel->schedule == OVL_SCHEDULE_SERIAL ||
                    kernel->schedule == fitting,
                "`schedule` does not fit an exchange of %s, which takes %s or serial",
                kernel->role == OVL_INPUTS ? "inputs" : "outputs", ovl_schedule_name(fitting));
    OVL_TRY(ovl_grid_read_centring(grid, kernel->centring, &kernel->centring));
    OVL_TRY(ovl_grid_check_clip(grid, kernel->clip));
    return check_widths(halo, kernel);
}

/* The variable can switch overlap off or on. Which way it overlaps is the kernel's to say. */
static ovl_schedule choose(const ovl_halo *halo, const ovl_kernel_config *kernel) {
    if (kernel->schedule)
        return kernel->schedule;
    bool overlaps =
        halo->wanted ? halo->wanted != OVL_SCHEDULE_SERIAL : halo->exchange.count || halo->poisons;
    return overlaps ? overlapped(kernel->role) : OVL_SCHEDULE_SERIAL;
}

ovl_status ovl_halo_overlap(ovl_halo *halo, const ovl_kernel_config *kernel, void *stream) {
    static ovl_status (*const schedules[])(overlap *) = {
        [OVL_SCHEDULE_EDGES_FIRST] = edges_first,
        [OVL_SCHEDULE_EXCHANGE_FIRST] = exchange_first,
        [OVL_SCHEDULE_SERIAL] = serial,
    };
    OVL_NOT_NULL(halo);
    overlap o = {halo, halo->context, .stream = stream};
    OVL_TRY(ovl_halo_admit(halo, configure(halo, kernel, &o.kernel), stream));
    o.boxes = ovl_halo_divide(halo, &o.kernel);
    halo->context->report.schedule = halo->used = choose(halo, &o.kernel);
    OVL_TRY(schedules[halo->used](&o));
    return o.callbacks;
}
