#include "arrays.h"

#include <sched.h>
#include <stdlib.h>

enum { GAP = 0x5a, ALIGNMENT = 256 };

int rounds(int on_the_cpu) {
    if (world.gpus)
        return world.gpus < world.ranks ? on_the_cpu / 6 : on_the_cpu;
    return is_quick() && world.ranks > 4 ? on_the_cpu / 2 : on_the_cpu;
}

void draw_grid(drawn_grid *grid, int axes, int thinnest) {
    ovl_grid_config *config = &grid->config;
    *config = *OVL_GRID();
    draw_layout(axes, config->layout);
    for (int a = 0; a < axes; a++) {
        int64_t *cuts = grid->cuts[a];
        cuts[0] = 0;
        for (int i = 0; i < config->layout[a]; i++)
            cuts[i + 1] = cuts[i] + draw(thinnest, thinnest + (axes == 3 ? 3 : 8));
        config->periodic[a] = draw(0, 1);
        config->cells[a] = cuts[config->layout[a]];
        config->cuts[a] = draw(0, 1) ? cuts : NULL;
    }
}

ovl_field_config draw_field(int axes, int widest, bool numbers) {
    ovl_field_config config = *OVL_FIELD(.type = draw_type(numbers ? OVL_U8 : OVL_BYTES));
    if (config.type == OVL_BYTES)
        config.element_bytes = (int[]){1, 2, 3, 8, 16, 36}[draw(0, 5)];
    config.centring = draw(0, 1) ? OVL_CELL : draw(0, (1 << axes) - 1);
    config.components = draw(0, 1) ? 1 : draw(1, 4);
    config.planar = draw(0, 1);
    for (int a = 0; a < axes; a++) {
        config.ghosts.lo[a] = draw(0, 2) ? widest : draw(0, widest);
        config.ghosts.hi[a] = draw(0, 2) ? widest : draw(0, widest);
    }
    return config;
}

ovl_box draw_box(const ovl_box *within) {
    ovl_box box = *within;
    for (int a = 0; a < OVL_AXES; a++) {
        int third = (int)(within->hi[a] - within->lo[a] + 1) / 3;
        box.lo[a] += draw(0, third);
        box.hi[a] -= draw(0, third);
    }
    return box;
}

/* Device memory with no call to CUDA. */
static char *open_store(array *a) {
    ovl_grid *row = new_grid(context_alone(), OVL_GRID(.cells = {a->bytes}));
    a->store = new_field(row, OVL_FIELD(.type = OVL_U8));
    ovl_grid_destroy(row);
    return field_info(a->store).data;
}

/* Sets the strides that it expects in `info`, and gives them in the config unless they are dense.
 */
static void lay_out(array *a, memory how) {
    ovl_field_info *info = &a->info;
    int unit = a->config.type == OVL_BYTES ? 1 : info->element_bytes;
    int64_t *strides[] = {&info->stride[0], &info->stride[1], &info->stride[2],
                          &info->component_stride};
    int64_t step = (int64_t)info->element_bytes * (a->config.planar ? 1 : info->components);
    info->component_stride = info->element_bytes;
    for (int i = 0, dimensions = 3 + a->config.planar, first = how == SHUFFLED ? draw(0, 3) : 0;
         i < dimensions; i++) {
        int d = (first + i) % dimensions;
        if (how == SHUFFLED || (how == PADDED && d))
            step += (int64_t)unit * ((draw(0, 3) + world.rank) % 4);
        if (how == ALIGNED && d)
            step += -step & (ALIGNMENT - 1);
        *strides[d] = step;
        step *= d < OVL_AXES ? info->stored.hi[d] - info->stored.lo[d] : info->components;
    }
    a->start = (int64_t)unit * draw(0, 4);
    if (how == ALIGNED)
        a->start = (info->stored.lo[0] - info->tile.lo[0]) * info->stride[0] & (ALIGNMENT - 1);
    a->bytes = a->start + step + 16;
    if (how == DENSE)
        return;
    memcpy(a->config.stride, info->stride, sizeof info->stride);
    a->config.component_stride = info->component_stride;
}

array open_array(ovl_grid *grid, ovl_field_config config, memory how) {
    array a = {.config = config};
    a.field = new_field(grid, &config);
    a.info = field_info(a.field);
    ck_assert_int_eq(a.info.centring, config.centring);
    if (how == LIBRARYS)
        return a;
    ovl_field_destroy(a.field);
    lay_out(&a, how);
    a.info.data = open_store(&a) + a.start;
    OK(ovl_field_wrap(grid, &a.config, a.info.data, &a.field));
    ck_assert_ptr_eq(field_info(a.field).data, a.info.data);
    return a;
}

void close_array(array *a) {
    ovl_field_destroy(a->field);
    ovl_field_destroy(a->store);
}

static int64_t offset_of(const array *a, const place *p) {
    int64_t offset = a->start + p->component * a->info.component_stride;
    for (int d = 0; d < OVL_AXES; d++)
        offset += (p->cell[d] - a->info.stored.lo[d]) * a->info.stride[d];
    return offset;
}

void write_array(const array *a, const char *elements) {
    if (!a->store) {
        OK(ovl_field_write(a->field, &a->info.stored, elements));
        return;
    }
    char *bytes = memset(malloc(a->bytes), GAP, a->bytes);
    int size = a->info.element_bytes;
    for (place p = first_place(&a->info.stored, a->info.components); !p.done; next_place(&p))
        memcpy(bytes + offset_of(a, &p), elements + p.index * size, size);
    OK(ovl_field_write(a->store, &(ovl_box){.hi = {a->bytes, 1, 1}}, bytes));
    free(bytes);
}

char *read_array(const array *a) {
    int size = a->info.element_bytes;
    char *elements = calloc(elements_in(&a->info.stored, a->info.components) + 1, size);
    if (!a->store) {
        OK(ovl_field_read(a->field, &a->info.stored, elements));
        return elements;
    }
    char *bytes = malloc(a->bytes);
    OK(ovl_field_read(a->store, &(ovl_box){.hi = {a->bytes, 1, 1}}, bytes));
    for (place p = first_place(&a->info.stored, a->info.components); !p.done; next_place(&p)) {
        memcpy(elements + p.index * size, bytes + offset_of(a, &p), size);
        memset(bytes + offset_of(a, &p), GAP, size);
    }
    for (int64_t i = 0; i < a->bytes; i++)
        if (bytes[i] != GAP)
            ck_abort_msg("byte %d, in a gap of the array, was written", (int)i);
    free(bytes);
    return elements;
}

void expect_elements(const array *a, const char *wanted) {
    char *got = read_array(a);
    int size = a->info.element_bytes;
    for (place p = first_place(&a->info.stored, a->info.components); !p.done; next_place(&p))
        if (memcmp(got + p.index * size, wanted + p.index * size, size) != 0)
            ck_abort_msg("rank %d: component %d of cell (%d, %d, %d) of a %s field of %dx%dx%d, "
                         "centring %d, is wrong",
                         world.rank, p.component, (int)p.cell[0], (int)p.cell[1], (int)p.cell[2],
                         ovl_type_name(a->info.type), (int)a->info.cells.hi[0],
                         (int)a->info.cells.hi[1], (int)a->info.cells.hi[2], a->info.centring);
    free(got);
}

/* A blocking call would spin, and starve the ranks that share its core. */
void gather_boxes(const ovl_box *mine, ovl_box all[MOST_RANKS]) {
    MPI_Request request;
    MPI_Iallgather(mine, sizeof *mine, MPI_BYTE, all, sizeof *mine, MPI_BYTE, world.comm, &request);
    for (int done = 0; !done; sched_yield())
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

place first_place(const ovl_box *box, int components) {
    return (place){*box, components, .cell = {box->lo[0], box->lo[1], box->lo[2]},
                   .done = !elements_in(box, components)};
}

void next_place(place *p) {
    p->index++;
    if (++p->component < p->components)
        return;
    p->component = 0;
    for (int a = 0; a < OVL_AXES; a++) {
        if (++p->cell[a] < p->box.hi[a])
            return;
        p->cell[a] = p->box.lo[a];
    }
    p->done = true;
}

int64_t elements_in(const ovl_box *box, int components) {
    int64_t count = components;
    for (int a = 0; a < OVL_AXES; a++)
        count *= box->hi[a] > box->lo[a] ? box->hi[a] - box->lo[a] : 0;
    return count;
}

bool is_inside(const ovl_box *box, const int64_t cell[OVL_AXES]) {
    for (int a = 0; a < OVL_AXES; a++)
        if (cell[a] < box->lo[a] || cell[a] >= box->hi[a])
            return false;
    return true;
}

uint64_t code_of(uint64_t seed, const int64_t cell[OVL_AXES], int component) {
    for (int i = 0; i <= OVL_AXES; i++) {
        seed = (seed + (i < OVL_AXES ? cell[i] : component) + 77) * 0xd1342543de82ef95;
        seed ^= seed >> 29;
    }
    return seed;
}
