/* A step with all that stages allow is saved and restarted, on other layouts and in other arrays.
 */
#include "saving.h"

enum { NX = 26, NY = 22, NZ = 12, LAST_STEP = 14, FIELDS = 4, STAGES = 4 };

/* clang-format off */
static const char *const in_a_plane[STAGES] = {
    OVL_RULE(flux_next = 0.3 * (h(0, 0) - h(-1, 0)) * damping[x] + 0.001 * peak;),
    OVL_RULE(for (int c = 0; c < 2; c++)
                 v_next[c] = 0.9 * v[c](0, 0) + 0.1 * flux(c, 0) - 0.05 * v[1 - c](0, -1) * bed(0, 1);),
    OVL_RULE(h_next = 0.5 * (h(0, 1) + h_prev(0, 0)) - 0.2 * (v[0](1, 0) - v[1](0, 0));),
    OVL_RULE(h_next = 0.5 * h(0, 0);)};
static const char *const in_a_volume[STAGES] = {
    OVL_RULE(flux_next = 0.3 * (h(0, 0, 1) - h(-1, 0, 0)) * damping[z] + 0.001 * peak;),
    OVL_RULE(for (int c = 0; c < 2; c++)
                 v_next[c] = 0.9 * v[c](0, 0, -1) + 0.1 * flux(c, 0, 0) - 0.05 * v[1 - c](0, -1, 1) * bed(0, 1, 1);),
    OVL_RULE(h_next = 0.5 * (h(0, 1, -1) + h_prev(0, 0, 0)) - 0.2 * (v[0](1, 0, 0) - v[1](0, 0, 0));),
    OVL_RULE(h_next = 0.5 * h(0, 0, 0);)};
/* clang-format on */

typedef enum { NOTHING, BOX, WALL, POINT, EXPRESSION, CHANGES } change; /* along the last axis */

typedef struct {
    int ranks, layout[OVL_AXES];
    bool planar;
} split;

typedef struct {
    int axes;
    ovl_grid *grid;
    ovl_field *fields[FIELDS];
    ovl_stencil *stencil;
} run;

static double scaled(const int64_t cell[OVL_AXES], int component, void *user) {
    return numbered(cell, component, user) / 256;
}

static void create_fields(run *r, bool planar, bool blank) {
    r->fields[0] = new_field(r->grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)));
    r->fields[1] = new_field(r->grid, OVL_FIELD());
    r->fields[2] =
        new_field(r->grid, OVL_FIELD(.type = OVL_F32, .centring = OVL_X_FACE, .components = 2,
                                     .planar = planar, .ghosts = OVL_ALL_SIDES(1)));
    r->fields[3] = new_field(r->grid, OVL_FIELD(.centring = (1 << r->axes) - 1));
    OK(ovl_field_set_walls(r->fields[0], OVL_Y_HI, OVL_WALL_MIRROR_CELL, NULL));
    OK(ovl_field_set_walls(r->fields[2], OVL_Y_LO, OVL_WALL_LINEAR, (double[]){-1, 0.3, 0.7, 0.1}));
    if (r->axes == 3)
        OK(ovl_field_set_walls(r->fields[0], OVL_Z_LO, OVL_WALL_MIRROR, NULL));
    for (int f = 0; f < FIELDS && !blank; f++)
        OK(ovl_field_fill(r->fields[f], scaled, &f));
}

static void add_series(ovl_stencil *stencil, int axes, change other) {
    static const char *const peaks[][2] = {{"h(0, 0) - h_prev(0, 0)", "h(0, 0)"},
                                           {"h(0, 0, 0) - h_prev(0, 0, 0)", "h(0, 0, 0)"}};
    double points[2 * OVL_AXES];
    for (int a = 0; a < axes; a++) {
        points[a] = (double[]){25.5, 10.25, 5.75}[a];
        points[axes + a] = (double[]){13, 11, 6}[a] + (other == POINT && a == axes - 1 ? 0.5 : 0);
    }
    double numbers[2 * NX];
    for (int i = 0; i < COUNT(numbers); i++)
        numbers[i] = 1.0 / (i + 2);
    OK(ovl_stencil_table(stencil, "damping", OVL_F64, numbers, NX));
    OK(ovl_stencil_source(
        stencil, "v[1]",
        OVL_SOURCES(.points = points, .count = 2, .samples = numbers, .steps = LAST_STEP - 2)));
    OK(ovl_stencil_total(stencil, "peak",
                         OVL_TOTAL(.operation = OVL_MAX, .records = 20,
                                   .expression = peaks[axes - 2][other == EXPRESSION])));
}

/* A blank run gets all its values from the file. */
static run create(ovl_context *in, int axes, const split *how, bool blank, change other) {
    const char *const *texts = axes == 3 ? in_a_volume : in_a_plane;
    ovl_grid_config grid = *OVL_GRID(.cells = {NX, NY, axes == 3 ? NZ : 0}, .periodic = {true});
    memcpy(grid.layout, how->layout, sizeof grid.layout);
    run r = {axes, new_grid(in, &grid)};
    create_fields(&r, how->planar, blank);
    r.stencil = new_stencil(r.grid, OVL_STENCIL());
    for (int i = 0; i < STAGES - 1; i++)
        OK(ovl_stencil_stage(r.stencil, OVL_STAGE(.rule = texts[i])));
    ovl_box box = {{3, 0, 2}, {15, 12, 8}};
    box.hi[axes - 1] += other == BOX;
    OK(ovl_stencil_stage(r.stencil,
                         OVL_STAGE(.rule = texts[STAGES - 1], .count = 1, .boxes = &box)));
    OK(ovl_stencil_evolve(r.stencil, "h", r.fields[0]));
    OK(ovl_stencil_remember(r.stencil, "h", r.fields[1]));
    OK(ovl_stencil_evolve(r.stencil, "v", r.fields[2]));
    OK(ovl_stencil_input(r.stencil, "bed", r.fields[3]));
    OK(ovl_stencil_temporary(r.stencil, "flux", OVL_FIELD(.centring = OVL_X_FACE)));
    if (other == WALL)
        OK(ovl_stencil_set_walls(r.stencil, "flux", axes == 3 ? OVL_Z_LO : OVL_Y_LO, OVL_WALL_COPY,
                                 NULL));
    add_series(r.stencil, axes, other);
    OK(ovl_stencil_plan(r.stencil));
    return r;
}

static void run_to(const run *r, int64_t step) {
    ovl_stencil_info info = OVL_INIT(ovl_stencil_info);
    OK(ovl_stencil_describe(r->stencil, &info));
    OK(ovl_stencil_run(r->stencil, OVL_RUN(.steps = step - info.step), NULL));
}

static void destroy(const run *r) {
    ovl_stencil_destroy(r->stencil);
    for (int f = 0; f < FIELDS; f++)
        ovl_field_destroy(r->fields[f]);
    ovl_grid_destroy(r->grid);
}

/* Returns a digest of the fields, and sets the total's last record. */
static uint64_t finish(const run *r, double *peak) {
    double records[20];
    int64_t count;
    run_to(r, LAST_STEP);
    OK(ovl_stencil_gather_total(r->stencil, "peak", records, &count));
    *peak = records[count - 1];
    uint64_t digest = 0;
    for (int f = 0; f < FIELDS; f++)
        digest = 31 * digest + checksum_with_frame(r->fields[f]);
    destroy(r);
    return digest;
}

static void restart_on(int axes, const split splits[], int count) {
    double wanted_peak, peak;
    run unbroken = create(context, axes, &(split){0}, false, NOTHING);
    uint64_t wanted = finish(&unbroken, &wanted_peak);
    make_folder();
    for (int leg = 0; leg < count; leg++) {
        split how = splits[leg];
        if (how.ranks > world.ranks)
            memset(how.layout, 0, sizeof how.layout);
        ovl_context *some = first_ranks(how.ranks);
        if (some) {
            run r = create(some, axes, &how, leg > 0, NOTHING);
            if (leg > 0)
                OK(restore(some, path, OVL_CHECKPOINT(.stencil = r.stencil)));
            run_to(&r, 3L * (leg + 1));
            OK(ovl_checkpoint_save(some, path, OVL_CHECKPOINT(.stencil = r.stencil)));
            ck_assert_uint_eq(finish(&r, &peak), wanted);
            ck_assert(peak == wanted_peak);
        }
        leave_ranks(some);
    }
    remove_folder(1);
}

TEST(a_step_of_stages_goes_on_from_one_split_to_the_next) {
    static const split splits[] = {{4, {2, 2}}, {1, {1, 1}, true}, {3, {3, 1}}, {2, {1, 2}, true}};
    restart_on(2, splits, COUNT(splits));
}

TEST(a_volume_goes_on_from_pencils_to_slabs) {
    static const split splits[] = {{4, {2, 1, 2}}, {3, {1, 3, 1}, true}, {2, {1, 1, 2}}};
    restart_on(3, splits, COUNT(splits));
}

TEST(boxes_temporaries_sources_and_totals_that_are_read_belong_to_the_rule) {
    make_folder();
    for (change other = NOTHING; other < CHANGES; other++) {
        run r = create(context, 3, &(split){0}, other != NOTHING, other);
        const ovl_checkpoint_config *config = OVL_CHECKPOINT(.stencil = r.stencil);
        if (other)
            BAD(restore(context, path, config), "another rule, which includes");
        else
            OK(ovl_checkpoint_save(context, path, config));
        destroy(&r);
    }
    remove_folder(1);
}
