/* A run on the caller's arrays gives what the same run gives on the fields. */
#include "../support/arrays.h"

#include <stdlib.h>

enum { GUARD = 256 }; /* bytes around an array, which must stay as they are */
static const int64_t step_counts[] = {1, 2, 3, 5, 0, 40};

typedef struct {
    ovl_grid *grid;
    ovl_field *u, *f;
    ovl_stencil *stencil;
} problem;

/* An array in a row of bytes on this rank alone. */
typedef struct {
    ovl_field *store;
    ovl_run_array given;
    int64_t bytes;
} dense;

static ovl_box row_of(const dense *a) {
    return (ovl_box){{0}, {a->bytes + 2 * (int64_t)GUARD, 1, 1}};
}

/* With the tile's values, or for an output with zeros. */
static dense open_dense(ovl_field *field, bool planar, ovl_role role) {
    ovl_field_info info = field_info(field);
    int64_t cells = elements_in(&info.tile, 1), size = info.element_bytes, count = info.components;
    dense a = {.given = {field, role, .component_stride = planar ? cells * size : size},
               cells * count * size};
    for (int axis = 0; axis < OVL_AXES; axis++)
        a.given.stride[axis] =
            axis ? a.given.stride[axis - 1] * (info.tile.hi[axis - 1] - info.tile.lo[axis - 1])
                 : size * (planar ? 1 : count);
    ovl_box row = row_of(&a);
    ovl_grid *line = new_grid(context_alone(), OVL_GRID(.cells = {row.hi[0]}));
    a.store = new_field(line, OVL_FIELD(.type = OVL_U8));
    ovl_grid_destroy(line);
    a.given.data = (char *)field_info(a.store).data + GUARD;
    char *values = malloc(a.bytes), *laid = calloc(row.hi[0], 1);
    OK(ovl_field_read(field, &info.tile, values));
    for (int64_t i = 0; role == OVL_INPUTS && i < cells * count; i++)
        memcpy(laid + GUARD + (planar ? i % count * cells + i / count : i) * size,
               values + i * size, size);
    OK(ovl_field_write(a.store, &row, laid));
    free(values);
    free(laid);
    return a;
}

static void expect_alike_and_close(dense *found, dense *wanted) {
    ovl_box row = row_of(found);
    char *bytes = malloc(2 * row.hi[0]);
    OK(ovl_field_read(found->store, &row, bytes));
    OK(ovl_field_read(wanted->store, &row, bytes + row.hi[0]));
    ck_assert_mem_eq(bytes, bytes + row.hi[0], row.hi[0]);
    free(bytes);
    ovl_field_destroy(found->store);
    ovl_field_destroy(wanted->store);
}

static double zero(const int64_t cell[OVL_AXES], int component, void *user) {
    return 0;
}

static problem open_problem(const ovl_grid_config *cells, const ovl_field_config *config,
                            const ovl_stencil_config *rule) {
    problem p = {new_grid(context, cells)};
    p.u = new_field(p.grid, config);
    p.f = new_field(p.grid, OVL_FIELD(.type = OVL_F32, .centring = config->centring));
    OK(ovl_field_set_walls(p.u, OVL_EVERY_SIDE, OVL_WALL_MIRROR, NULL));
    p.stencil = new_stencil(p.grid, rule);
    OK(ovl_stencil_evolve(p.stencil, "u", p.u));
    OK(ovl_stencil_input(p.stencil, "f", p.f));
    OK(ovl_stencil_plan(p.stencil));
    return p;
}

static void close_problem(problem *p) {
    ovl_stencil_destroy(p->stencil);
    ovl_field_destroy(p->u);
    ovl_field_destroy(p->f);
    ovl_grid_destroy(p->grid);
}

static void expect_same_run(const problem *p, int64_t steps, bool planar, bool queued) {
    note("%d steps, planar %d, queued %d", (int)steps, planar, queued);
    OK(ovl_field_fill(p->u, sloping, NULL));
    OK(ovl_field_fill(p->f, sloping, NULL));
    dense u = open_dense(p->u, planar, OVL_INPUTS), kept = open_dense(p->u, planar, OVL_INPUTS);
    dense f = open_dense(p->f, false, OVL_INPUTS), out = open_dense(p->u, planar, OVL_OUTPUTS);
    ovl_run_report plain = OVL_INIT(ovl_run_report), report = plain;
    OK(ovl_stencil_run(p->stencil, OVL_RUN(.steps = steps), &plain));
    dense wanted = open_dense(p->u, planar, OVL_INPUTS);
    OK(ovl_field_fill(p->u, zero, NULL));
    OK(ovl_field_fill(p->f, zero, NULL));
    ovl_run_config run = {sizeof run, steps,
                          .arrays = (ovl_run_array[]){out.given, u.given, f.given}, .count = 3};
    OK(queued ? ovl_stencil_queue(p->stencil, &run) : ovl_stencil_run(p->stencil, &run, &report));
    OK(ovl_context_wait(context, NULL));
    ck_assert(queued || !steps || report.residual == plain.residual);
    expect_alike_and_close(&out, &wanted);
    expect_alike_and_close(&u, &kept);
    ovl_field_destroy(f.store);
}

static void expect_same_runs(const ovl_grid_config *cells, const ovl_field_config *config,
                             const ovl_stencil_config *rule) {
    problem p = open_problem(cells, config, rule);
    for (int s = 0; s < COUNT(step_counts); s++)
        for (int way = 0; way < 3; way++)
            expect_same_run(&p, step_counts[s], config->planar != (way == 1), way == 2);
    close_problem(&p);
}

#define FUSED(text) OVL_STENCIL(.rule = (text), .real = OVL_F32, .fuse = 2)
#define NARROW(text) OVL_STENCIL(.rule = (text), .real = OVL_F32, .fuse = 1, .lane_cells = 1)
#define PLANE "u_next = 0.5 * u(1, 0) - 0.25 * u(0, -1) + f(0, 0);"
#define PAIR "u_next[0] = u[1](1, 0) + f(0, 0); u_next[1] = 0.5 * u[0](0, -1);"

TEST(planes_of_any_width_with_walls_or_seams) {
    const ovl_field_config *f32 = OVL_FIELD(.type = OVL_F32);
    expect_same_runs(OVL_GRID(.cells = {2052, 40}), f32, FUSED(PLANE));
    expect_same_runs(OVL_GRID(.cells = {151, 40}), f32, FUSED(PLANE));
    expect_same_runs(OVL_GRID(.cells = {151, 40}), f32, NARROW(PLANE));
    expect_same_runs(OVL_GRID(.cells = {152, 40}, .periodic = {false, true}), f32, FUSED(PLANE));
}

TEST(components_lie_either_way_and_faces_have_one_more) {
    expect_same_runs(OVL_GRID(.cells = {2052, 33}), OVL_FIELD(.components = 2), FUSED(PAIR));
    expect_same_runs(OVL_GRID(.cells = {2051, 33}),
                     OVL_FIELD(.components = 2, .planar = true, .centring = OVL_X_FACE),
                     FUSED(PAIR));
}

TEST(lines_and_volumes) {
    expect_same_runs(OVL_GRID(.cells = {1001}), OVL_FIELD(), FUSED("u_next = 0.5 * u(1) + f(0);"));
    expect_same_runs(OVL_GRID(.cells = {260, 20, 12}), OVL_FIELD(.type = OVL_F32),
                     FUSED("u_next = 0.5 * u(1, 0, -1) - 0.25 * u(0, 1, 0) + f(0, 0, 0);"));
}

TEST(unfit_arrays_are_refused) {
    problem p =
        open_problem(OVL_GRID(.cells = {151, 40}), OVL_FIELD(.type = OVL_F32), FUSED(PLANE));
    dense u = open_dense(p.u, false, OVL_INPUTS), f = open_dense(p.f, false, OVL_OUTPUTS);
    ovl_run_array twice[] = {u.given, u.given}, stray = u.given;
    stray.field = u.store;
    BAD(ovl_stencil_run(p.stencil, OVL_RUN(.count = 1), NULL), "`arrays` is null");
    BAD(ovl_stencil_run(p.stencil, OVL_RUN(.arrays = twice, .count = 2), NULL), "two inputs for u");
    BAD(ovl_stencil_run(p.stencil, OVL_RUN(.arrays = &stray, .count = 1), NULL), "of this stencil");
    BAD(ovl_stencil_queue(p.stencil, OVL_RUN(.arrays = &f.given, .count = 1)), "f does not change");
    f.given.role = OVL_INPUTS;
    BAD(ovl_stencil_run(p.stencil, OVL_RUN(.same_inputs = 1, .arrays = &f.given, .count = 1), NULL),
        "`same_inputs` cannot hold");
    ovl_field_destroy(u.store);
    ovl_field_destroy(f.store);
    close_problem(&p);
}
