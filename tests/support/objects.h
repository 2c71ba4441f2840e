/* The library's calls that create or describe an object, for tests that need them to succeed. */
#ifndef TESTS_OBJECTS_H
#define TESTS_OBJECTS_H

#include <overlap.h>

ovl_context *new_context(const ovl_context_config *config);
ovl_grid *new_grid(ovl_context *in, const ovl_grid_config *config);
ovl_field *new_field(ovl_grid *grid, const ovl_field_config *config);
ovl_halo *new_halo(const ovl_halo_config *config);
ovl_stencil *new_stencil(ovl_grid *grid, const ovl_stencil_config *config);

/* A planned stencil whose one field is named u. */
ovl_stencil *plan_for_u(ovl_grid *grid, const ovl_stencil_config *config, ovl_field *u);

/* A reduction of one quantity, and the result of one that is run once. */
ovl_reduction *new_reduction(ovl_quantity quantity);
double reduce_one(ovl_quantity quantity);

ovl_context_info context_info(const ovl_context *in);
ovl_grid_info grid_info(const ovl_grid *grid);
ovl_field_info field_info(const ovl_field *field);
ovl_halo_info halo_info(const ovl_halo *halo);

/* The cells of which this rank has the values: those that it owns, and those on its high seams. */
ovl_box held_box(const ovl_field_info *info);

/* A field's values, which differ along both axes. */
double sloping(const int64_t cell[OVL_AXES], int component, void *user);

#endif
