#include "arrays.h"

#include "report.h"

ovl_status arrays_launch(const arrays *a, bench_kernel kernel, const void *arguments) {
    return bench_launch(a->bench, kernel, a->config.type, arguments, a->stored,
                        a->bench->device.stream);
}

/* A field's first and last rows or planes, each from its first cell to its last. */
static line_swap rows_of(const ovl_field_info *f, int cut) {
    int64_t pitch = f->stride[cut], bytes = f->stride[0];
    char *low = f->data;
    for (int axis = 0; axis <= cut; axis++)
        low += (f->tile.lo[axis] - f->stored.lo[axis]) * f->stride[axis];
    for (int axis = 0; axis < cut; axis++)
        bytes += (f->tile.hi[axis] - 1 - f->tile.lo[axis]) * f->stride[axis];
    char *high = low + (f->tile.hi[cut] - 1 - f->tile.lo[cut]) * pitch;
    return (line_swap){low, high, low - pitch, high + pitch, bytes};
}

static ovl_status wrap_own_array(arrays *a, int i, const ovl_field_config *config) {
    bench *b = a->bench;
    const int64_t *size = a->config.size;
    a->bytes = (size[0] + 2L * a->config.x_ghosts) * (size[1] + 2) * type_bytes(config->type);
    TRY(ovl_grid_check_room(a->grid, type_bytes(config->type)));
    TRY(b->device.ops->allocate(a->bytes, &a->arrays[i].data));
    TRY(ovl_field_wrap(a->grid, config, a->arrays[i].data, &a->fields[i]));
    TRY(bench_fill(b, a->fields[i], 0, (noise){++b->seed, -1, 1}));
    return b->device.ops->finish(b->device.stream);
}

ovl_status arrays_open(arrays *a, bench *b, array_config config) {
    for (int axis = 0; axis < 2 && b->options.sizes.count && !config.in_library; axis++)
        config.size[axis] = b->options.sizes.items[0][axis];
    *a = (arrays){b, config};
    const int cut = axes_of(config.size) - 1;
    ovl_grid_config grid = OVL_INIT(ovl_grid_config);
    for (int axis = 0; axis <= cut; axis++) {
        grid.cells[axis] = config.size[axis];
        grid.periodic[axis] = config.periodic[axis];
        grid.layout[axis] = axis < cut;
    }
    TRY(ovl_grid_create(b->context, &grid, &a->grid));
    const ovl_field_config *field =
        OVL_FIELD(.type = config.type,
                  .ghosts = {{config.x_ghosts, 1, 1}, {config.x_ghosts, 1, 1}});
    for (int i = 0; i < config.count; i++) {
        TRY(config.in_library ? ovl_field_create(a->grid, field, &a->fields[i])
                              : wrap_own_array(a, i, field));
        ovl_field_info info = describe(a->fields[i]);
        a->arrays[i] = planes_array(&info);
        a->rows[i] = rows_of(&info, cut);
        a->tile = info.tile;
        a->stored = info.stored;
    }
    return OVL_OK;
}

void arrays_close(arrays *a) {
    if (!a->grid)
        return;
    slabs_close(&a->slabs);
    ovl_halo_destroy(a->halo);
    for (int i = 0; i < a->config.count; i++)
        ovl_field_destroy(a->fields[i]);
    /* Only now, as a field may have been rebound to another's array. */
    for (int i = 0; i < a->config.count && !a->config.in_library; i++)
        a->bench->device.ops->release(a->arrays[i].data);
    a->bench->device.ops->release(a->columns);
    ovl_grid_destroy(a->grid);
}

ovl_status arrays_plan_halo(arrays *a, int count) {
    if (a->config.corners)
        return ovl_halo_create(OVL_HALO(.fields = a->fields, .count = count), &a->halo);
    ovl_halo_entry stars[MOST_FIELDS];
    for (int i = 0; i < count; i++)
        stars[i] =
            (ovl_halo_entry){a->fields[i], {{a->config.x_ghosts, 1}, {a->config.x_ghosts, 1}}};
    return ovl_halo_create(OVL_HALO(.entries = stars, .count = count), &a->halo);
}

ovl_status arrays_exchange(void *a) {
    const arrays *it = a;
    return ovl_halo_exchange(it->halo, it->bench->device.stream);
}

static size_t column_bytes(const arrays *a) {
    return a->config.size[1] * type_bytes(a->config.type);
}

static line_swap with_ghosts(const arrays *a, line_swap r) {
    size_t ghosts = (size_t)a->config.x_ghosts * type_bytes(a->config.type);
    return (line_swap){(char *)r.low - ghosts, (char *)r.high - ghosts,
                       (char *)r.low_ghosts - ghosts, (char *)r.high_ghosts - ghosts,
                       r.bytes + 2 * ghosts};
}

ovl_status arrays_plan_by_hand(arrays *a) {
    size_t columns = a->config.count * column_bytes(a);
    size_t rows = a->config.count * with_ghosts(a, a->rows[0]).bytes;
    TRY(a->bench->device.ops->allocate(4 * columns, (void **)&a->columns));
    TRY(slabs_open(&a->slabs, a->bench, a->grid, rows + columns));
    return bench_open_urgent(a->bench);
}

static ovl_status move_columns(const arrays *a, int first, int count, char *lines, bool packing,
                               void *stream) {
    const int64_t *size = a->config.size;
    for (int i = 0; i < count; i++)
        TRY(bench_launch(a->bench, MOVE_COLUMNS, a->config.type,
                         &(column_arguments){a->arrays[first + i], size[0],
                                             lines + i * column_bytes(a), count * size[1], packing},
                         (ovl_box){.hi = {size[1], 2, 1}}, stream));
    return OVL_OK;
}

/* The one rank is its own neighbour along both axes, so columns can travel as further rows. */
ovl_status arrays_exchange_by_hand(const arrays *a, int first, int count, void *stream) {
    if (!a->config.periodic[0])
        return slabs_exchange(&a->slabs, &a->rows[first], count, stream);
    const bool corners = a->config.corners;
    size_t bytes = count * column_bytes(a);
    char *at = a->columns;
    line_swap lines[MOST_FIELDS + 1];
    for (int i = 0; i < count; i++)
        lines[i] = corners ? with_ghosts(a, a->rows[first + i]) : a->rows[first + i];
    line_swap *columns = &lines[count];
    *columns = (line_swap){at, at + bytes, at + 2 * bytes, at + 3 * bytes, bytes};
    TRY(move_columns(a, first, count, columns->low, true, stream));
    TRY(slabs_exchange(&a->slabs, corners ? columns : lines, corners ? 1 : count + 1, stream));
    TRY(move_columns(a, first, count, columns->low_ghosts, false, stream));
    return corners ? slabs_exchange(&a->slabs, lines, count, stream) : OVL_OK;
}

void report_arrays(const arrays *a) {
    static const char *const wrapped[2][2] = {{"no", "y"}, {"x", "x and y"}};
    const array_config *c = &a->config;
    report_size("size", "size", c->size);
    report_text("type", "type", ovl_type_name(c->type));
    report_text("wrapped", "wrapped", wrapped[c->periodic[0]][c->periodic[1]]);
}

void report_contender(const contender *all, int index, ovl_status status) {
    const timing *times = status ? (timing[2]){0} : all[index].times;
    report_text("mode", "mode", all[index].name);
    report_timing("us_per_call", "plain calls, us", &times[PLAIN]);
    report_figure("x_first", "ratio", times[PLAIN].median / all->times[PLAIN].median);
    report_timing("graph_us_per_call", "graph, us", &times[REPLAYED]);
    report_figure("graph_x_first", "ratio", times[REPLAYED].median / all->times[REPLAYED].median);
    report_row(status, false);
}
