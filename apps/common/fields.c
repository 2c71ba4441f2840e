/* An app's grid and fields. */
#include "common/app.h"
#include "common/values.h"

#include <assert.h>

void app_grid(app *a, const bool periodic[], int frame, int values) {
    const app_options *o = &a->options;
    ovl_grid_config grid = OVL_INIT(ovl_grid_config);
    for (int axis = 0; axis < OVL_AXES && o->size[axis]; axis++) {
        grid.periodic[axis] = periodic[axis];
        grid.layout[axis] = (int)o->layout[axis];
        grid.cells[axis] = o->size[axis] - (periodic[axis] ? 0 : 2 * frame);
        if (grid.cells[axis] < 1)
            APP_REFUSE(
                a, "the size %s leaves no cell inside the frame; this problem needs at least %d %s",
                COUNTS_TEXT(o->size), 2 * frame + 1,
                (const char *[]){"columns", "rows", "planes"}[axis]);
    }
    app_require(a, ovl_grid_create(a->context, &grid, &a->grid));
    app_check(a, ovl_grid_describe(a->grid, &a->outcome.grid));
    app_require(a, ovl_grid_check_room(a->grid, (int64_t)values * type_bytes(o->type)));
}

ovl_field *app_field(app *a, const ovl_field_config *config) {
    assert(a->field_count < MOST_FIELDS);
    ovl_field **field = &a->fields[a->field_count++];
    app_require(a, ovl_field_create(a->grid, config, field));
    return *field;
}

ovl_field_info app_describe(app *a, const ovl_field *field) {
    ovl_field_info info = OVL_INIT(ovl_field_info);
    app_check(a, ovl_field_describe(field, &info));
    return info;
}

ovl_field *app_state(app *a, const ovl_field_config *config) {
    a->state = app_field(a, config);
    app_check_output(a);
    return a->state;
}

const char *app_state_name(const app *a) {
    return a->spec->state_name ? a->spec->state_name : "u";
}

double app_reduce(app *a, ovl_operation operation, ovl_field *field, const ovl_box *clip) {
    ovl_quantity quantity = {operation, {field}, .clip = clip};
    ovl_reduction *reduction;
    app_require(
        a, ovl_reduction_create(OVL_REDUCTION(.quantities = &quantity, .count = 1), &reduction));
    double result;
    app_check(a, ovl_reduction_run(reduction, &result, NULL));
    ovl_reduction_destroy(reduction);
    return result;
}
