#include "objects.h"

#include "harness.h"

ovl_context *new_context(const ovl_context_config *config) {
    ovl_context *made;
    OK(ovl_context_create(config, &made));
    return made;
}

ovl_grid *new_grid(ovl_context *in, const ovl_grid_config *config) {
    ovl_grid *made;
    OK(ovl_grid_create(in, config, &made));
    return made;
}

ovl_field *new_field(ovl_grid *grid, const ovl_field_config *config) {
    ovl_field *made;
    OK(ovl_field_create(grid, config, &made));
    return made;
}

ovl_halo *new_halo(const ovl_halo_config *config) {
    ovl_halo *made;
    OK(ovl_halo_create(config, &made));
    return made;
}

ovl_stencil *new_stencil(ovl_grid *grid, const ovl_stencil_config *config) {
    ovl_stencil *made;
    OK(ovl_stencil_create(grid, config, &made));
    return made;
}

ovl_stencil *plan_for_u(ovl_grid *grid, const ovl_stencil_config *config, ovl_field *u) {
    ovl_stencil *stencil = new_stencil(grid, config);
    OK(ovl_stencil_evolve(stencil, "u", u));
    OK(ovl_stencil_plan(stencil));
    return stencil;
}

ovl_reduction *new_reduction(ovl_quantity quantity) {
    ovl_reduction *made;
    OK(ovl_reduction_create(OVL_REDUCTION(.quantities = &quantity, .count = 1), &made));
    return made;
}

double reduce_one(ovl_quantity quantity) {
    ovl_reduction *reduction = new_reduction(quantity);
    double result;
    OK(ovl_reduction_run(reduction, &result, NULL));
    ovl_reduction_destroy(reduction);
    return result;
}

ovl_context_info context_info(const ovl_context *in) {
    ovl_context_info info = OVL_INIT(ovl_context_info);
    OK(ovl_context_describe(in, &info));
    return info;
}

ovl_grid_info grid_info(const ovl_grid *grid) {
    ovl_grid_info info = OVL_INIT(ovl_grid_info);
    OK(ovl_grid_describe(grid, &info));
    return info;
}

ovl_field_info field_info(const ovl_field *field) {
    ovl_field_info info = OVL_INIT(ovl_field_info);
    OK(ovl_field_describe(field, &info));
    return info;
}

ovl_halo_info halo_info(const ovl_halo *halo) {
    ovl_halo_info info = OVL_INIT(ovl_halo_info);
    OK(ovl_halo_describe(halo, &info));
    return info;
}

ovl_box held_box(const ovl_field_info *info) {
    ovl_box held = info->owned;
    for (int a = 0; a < OVL_AXES; a++)
        if (held.hi[a] < info->tile.hi[a])
            held.hi[a] = info->tile.hi[a];
    return held;
}

double sloping(const int64_t cell[OVL_AXES], int component, void *user) {
    return (double)(cell[0] + cell[1] * cell[1]);
}
