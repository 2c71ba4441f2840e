#include "scene.h"

#include "formula.h"
#include "places.h"

#include <stdlib.h>

enum { DEEPEST_AUTOMATIC = 16, MOST_PASSES = 20, MOST_SAMPLES = 60 };
enum { TALL_ROWS = 40000, TALL_PLANES = 70 };
enum { DEEPEST_IN_VOLUMES = 4, DEEPEST_HALO = 16 }; /* that a volume makes room for */
enum { CELL_STEPS = 1000000 };                      /* what the oracle may spend on one run */

static int reach_of(const recipe *r) {
    return r->stage_count ? r->step_reach : farthest_of(&r->config.reach);
}

static int depth_wanted(const recipe *r) {
    if (farthest_of(&r->config.reach) > 4)
        return 1;
    if (r->config.fuse)
        return (int)r->config.fuse;
    return r->axes == 3 ? DEEPEST_IN_VOLUMES / (r->stage_count ? 2 : 1)
                        : DEEPEST_AUTOMATIC / (r->stage_count ? 4 : 1);
}

/* Of a tile's cells. */
typedef struct {
    int least[OVL_AXES], most[OVL_AXES];
} bounds;

static bounds draw_plane(extent size, int halo, int interval) {
    if (size == SMALL)
        return (bounds){{halo, halo}, {(interval + 1) * halo + 40, interval * halo + 20}};
    if (size == TALL) {
        int rows = world.gpus ? TALL_ROWS : TALL_ROWS / 100;
        return (bounds){{2 * halo + 32, rows}, {2 * halo + 40, rows + 99}};
    }
    if (size == WALLED) {
        int columns = draw(0, 2) ? 700 : halo;
        return (bounds){{columns, halo}, {columns + halo + 150, interval * halo + 30}};
    }
    int width = larger(draw(0, 1) ? 100 : 450, 2 * halo + 8), height = larger(50, 2 * halo + 8);
    bool many = world.ranks > 2;
    return (bounds){{width, height}, {width + (many ? 150 : 550), height + (many ? 20 : 150)}};
}

static bounds draw_line(extent size, int halo, int interval) {
    bounds b = draw_plane(size, halo, interval);
    b.most[0] *= size == SMALL ? 1 : 20;
    return b;
}

/* Each rank's oracle takes the whole grid, so the more ranks, the smaller their tiles. */
static bounds draw_volume(extent size, int reach, int halo, int interval) {
    static const bounds patches = {{70, 40, 6}, {150, 90, 30}};
    int thinnest = larger(reach, smaller(halo, DEEPEST_HALO));
    int deep = larger(thinnest, smaller(interval * halo, DEEPEST_HALO));
    bounds b = {{thinnest, thinnest, thinnest}, {deep + 24, deep + 12, deep + 6}};
    if (size == SMALL)
        return b;
    int wide = size == LARGE ? 3 : size == WALLED ? draw(0, 2) : 0; /* a bit for x, and for y */
    for (int a = 0; a < OVL_AXES; a++) {
        if (a < 2 && !(wide >> a & 1))
            continue;
        int spread = (patches.most[a] - patches.least[a]) / (a < 2 || world.gpus ? 1 : 3);
        b.least[a] = a == 2 && !wide ? TALL_PLANES : larger(thinnest, patches.least[a]);
        b.most[a] = b.least[a] + spread / world.ranks;
    }
    return b;
}

static bounds draw_bounds(const recipe *r, extent size, int interval, const bool periodic[]) {
    /* A stage's walls may skip a value, and must not reflect past the other end. */
    int reach = larger(reach_of(r), 1) + (r->stage_count > 0), halo = reach * depth_wanted(r);
    if (size != THIN && size != TINY)
        return r->axes == 3   ? draw_volume(size, reach, halo, interval)
               : r->axes == 2 ? draw_plane(size, halo, interval)
                              : draw_line(size, halo, interval);
    bounds b = {0};
    for (int a = 0; a < r->axes; a++) {
        int ample = (a ? 30 : 200) / (r->axes == 3 ? 2 : 1);
        b.least[a] = size == TINY ? reach : 1 + !periodic[a];
        b.most[a] = size == TINY ? 2 * reach + 3 : draw(0, 2) ? draw(2, reach + 1) : ample;
    }
    return b;
}

static domain draw_domain(const recipe *r, extent size, int interval) {
    bool periodic[OVL_AXES] = {0};
    for (int a = 0; a < r->axes; a++)
        periodic[a] = draw(0, 1);
    for (int a = 0; (size == WALLED || size == TALL) && a < r->axes; a++)
        periodic[a] &= size == WALLED && draw(0, 2);
    for (const member *m = r->members; m->name; m++)
        for (int a = 0; a < r->axes; a++)
            periodic[a] &= m->mirrors[a] != MIRRORED;
    bounds b = draw_bounds(r, size, interval, periodic);
    domain d = open_domain(r->axes, periodic, b.least, b.most);
    d.reach = farthest_read(r);
    return d;
}

static wall draw_fixed_wall(ovl_type type) {
    return draw(0, 2) ? (wall){OVL_WALL_UNTOUCHED} : (wall){OVL_WALL_CONSTANT, draw_value(type)};
}

/* Returns whether either wall is a mirror. */
static bool draw_walls(const member *m, int axis, bool framed, bool fixed, wall walls[2]) {
    bool mirrored;
    do {
        for (int side = 0; side < 2; side++)
            walls[side] = m->mirrors[axis] == MIRRORED ? draw_wall(m->type)
                          : framed                     ? (wall){0}
                          : fixed                      ? draw_fixed_wall(m->type)
                                                       : draw_wall(m->type);
        mirrored = walls[0].kind == OVL_WALL_MIRROR || walls[1].kind == OVL_WALL_MIRROR;
    } while (m->mirrors[axis] == (mirrored ? NEVER_MIRRORED : MIRRORED));
    return mirrored;
}

static wall draw_any_wall(const member *m, bool framed) {
    int least = m->role == TEMPORARY ? OVL_WALL_CONSTANT : OVL_WALL_UNTOUCHED;
    int most = m->type <= OVL_F32 ? OVL_WALL_LINEAR : OVL_WALL_MIRROR_CELL;
    return draw_numbers(framed && !least ? OVL_WALL_UNTOUCHED : draw(least, most), m->type);
}

/* What a wrapped array needs at seams for so many steps. */
static int room_at_seams(const recipe *r, int steps) {
    return reach_of(r) * (r->axes == 3
                              ? smaller(steps, larger(DEEPEST_HALO / larger(reach_of(r), 1), 1))
                              : steps);
}

static field_design draw_staged_design(const scene *s, const member *m, const ovl_sides *reads,
                                       memory how, int steps) {
    field_design design = {m->type,       how,       .centring = m->centring,
                           m->components, m->planar, m->role == TEMPORARY};
    bool framed = !draw(0, 3);
    for (int side = 0; side < 2 * s->domain.axes; side++) {
        int a = side / 2, read = side % 2 ? reads->hi[a] : reads->lo[a];
        wall *w = &design.walls[a][side % 2];
        *w = read || draw(0, 1) ? draw_any_wall(m, framed) : (wall){0};
        int ghosts = s->domain.periodic[a] || w->kind ? 0 : read;
        if (how && s->domain.seams[a])
            ghosts = room_at_seams(&s->recipe, steps);
        (side % 2 ? design.ghosts.hi : design.ghosts.lo)[a] =
            ghosts + (draw(0, 2) ? 0 : draw(1, 3));
    }
    return design;
}

static field_design draw_design(const scene *s, const member *m, extent size, bool wrapped,
                                int steps) {
    const ovl_sides *reach = &s->recipe.config.reach, *reads = m->reads ? m->reads : reach;
    bool fixed = size == WALLED || size == TALL;
    field_design design = {m->type, wrapped ? draw(fixed ? ALIGNED : DENSE, ALIGNED) : LIBRARYS};
    if (s->recipe.stage_count)
        return draw_staged_design(s, m, reads, design.how, steps);
    bool framed = !draw(0, 3);
    for (int a = 0; a < s->domain.axes; a++) {
        bool mirrored = draw_walls(m, a, framed, fixed, design.walls[a]) && !s->domain.periodic[a];
        for (int side = 0; side < 2; side++) {
            int read = side ? reads->hi[a] : reads->lo[a];
            int ghosts = s->domain.periodic[a] || design.walls[a][side].kind ? 0 : read;
            if (mirrored)
                read = larger(reads->lo[a], reads->hi[a]);
            if (wrapped && s->domain.seams[a])
                ghosts = steps > 1 ? room_at_seams(&s->recipe, steps) : read;
            *(side ? &design.ghosts.hi[a] : &design.ghosts.lo[a]) =
                ghosts + (draw(0, 2) ? 0 : draw(1, 3));
        }
    }
    return design;
}

/* Records for two of the longest runs. */
static int64_t room_for(const recipe *r, int64_t every) {
    return (MOST_PASSES + 1) * 2 * larger(depth_wanted(r), 2) / larger((int)every, 1);
}

/* Two time levels that lie alike may trade arrays. */
static void make_alike(field_design *now, field_design *before) {
    for (int a = 0; a < OVL_AXES; a++) {
        now->ghosts.lo[a] = larger(now->ghosts.lo[a], before->ghosts.lo[a]);
        now->ghosts.hi[a] = larger(now->ghosts.hi[a], before->ghosts.hi[a]);
    }
    before->ghosts = now->ghosts;
}

/* A stage's boxes and a total's room depend on the scene. */
static void complete_recipe(scene *s) {
    recipe *r = &s->recipe;
    bool thin = r->stage_count && draw(0, 1); /* the rest then gets kernels without those stages */
    for (oracle_stage *stage = r->stages; stage < r->stages + r->stage_count; stage++)
        for (int b = 0; b < stage->box_count; b++)
            stage->boxes[b] = draw_stage_box(&s->domain, thin);
    for (oracle_total *total = r->totals; total < r->totals + r->total_count; total++)
        if (!total->is_read || draw(0, 1))
            total->config.records = room_for(r, total->config.every);
}

void scene_open(scene *s, const recipe *r, extent size) {
    *s = (scene){*r};
    s->recipe.axes = r->axes ? r->axes : 2;
    r = &s->recipe;
    int interval = draw(0, r->axes == 3 ? 3 : 4);
    s->domain = draw_domain(r, size, larger(interval, 1));
    s->recipe.config.interval = interval;
    s->recipe.config.schedule = draw(OVL_SCHEDULE_AUTO, OVL_SCHEDULE_SERIAL);
    int steps = (size == TINY ? draw(1, 2) : depth_wanted(r)) * draw(1, larger(interval, 1));
    bool wraps = draw(0, 1);
    field_design designs[MOST_FIELDS];
    int count = 0;
    for (const member *m = r->members; m->name; m++, count++) {
        designs[count] = draw_design(s, m, size, wraps && draw(0, 2), steps);
        if (count && m->role == REMEMBERED && draw(0, 2))
            make_alike(&designs[count - 1], &designs[count]);
    }
    twin_field *fields[MOST_FIELDS];
    for (int f = 0; f < count; f++) {
        s->fields[f] = open_field(&s->domain, r->members[f].name, designs[f]);
        fields[f] = &s->fields[f];
    }
    complete_recipe(s);
    s->twin = twin_open(&s->domain, &s->recipe, fields);
}

void scene_close(scene *s) {
    twin_close(&s->twin);
    for (int f = 0; f < s->twin.count; f++)
        close_field(&s->fields[f]);
    ovl_grid_destroy(s->domain.grid);
}

static void draw_probes(scene *s, int f) {
    double points[MOST_POINTS * OVL_AXES];
    int64_t cells[MOST_POINTS * OVL_AXES];
    int count = draw(1, MOST_POINTS), every = draw(0, 1) ? draw(0, 1) : draw(2, 7);
    bool whole = !s->recipe.stage_count || !draw(0, 2);
    draw_points(&s->domain, s->twin.oracle.sheets[f], whole, points, count);
    for (int i = 0; i < s->domain.axes * count; i++)
        cells[i] = (int64_t)points[i];
    twin_probe(&s->twin, f,
               OVL_PROBES(.cells = whole ? cells : NULL, .points = whole ? NULL : points,
                          .count = count, .every = every, .records = room_for(&s->recipe, every)));
}

static double *draw_values(ovl_type type, int count) {
    double *values = calloc(count + 1, sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = draw_value(type == OVL_F32 ? OVL_F64 : type);
    return values;
}

static void draw_sources(scene *s, int f) {
    int stage = 0, count = draw(1, MOST_POINTS), steps = draw(1, MOST_SAMPLES);
    for (int i = s->recipe.stage_count - 1; i >= 0; i--)
        stage = s->recipe.stages[i].outputs >> f & 1 && (!stage || draw(0, 1)) ? i + 1 : stage;
    if (!stage)
        return;
    double points[MOST_POINTS * OVL_AXES], *samples = draw_values(OVL_F64, steps * count);
    draw_points(&s->domain, s->twin.oracle.sheets[f], !draw(0, 3), points, count);
    twin_source(&s->twin, f,
                OVL_SOURCES(.points = points, .count = count, .samples = samples, .steps = steps,
                            .stage = draw(0, 1) ? stage : 0));
    free(samples);
}

static void draw_samples(scene *s, int f) {
    int steps = draw(1, MOST_SAMPLES), first = larger((int)s->twin.oracle.step + draw(-2, 1), 1);
    double *samples = draw_values(OVL_F64, steps * s->twin.oracle.sources[f].count);
    twin_set_samples(&s->twin, f, first, samples, steps);
    free(samples);
}

/* At first it has no value to spare, so that an index from outside the grid would fail the run. */
static void draw_table(scene *s, int i) {
    int faces = 0;
    for (const member *m = s->recipe.members; m->name; m++)
        faces |= m->centring;
    for (int total = 0; total < s->recipe.total_count; total++)
        faces |= s->recipe.totals[total].config.centring;
    int count = SHORT_TABLE, shift = (int)s->recipe.tables[i].value;
    if (i < OVL_AXES)
        count = s->domain.cells[i] + (faces >> i & 1 && !s->domain.periodic[i]) + shift;
    count += s->twin.oracle.tables[i] ? draw(0, 500) : 0;
    double *values = draw_values(s->recipe.tables[i].type, count);
    twin_table(&s->twin, i, values, count);
    free(values);
}

static void draw_series(scene *s) {
    for (int f = 0, at = 0; f < s->twin.count; f++) {
        for (int c = 0, components = s->fields[f].components; c < components; c++, at++) {
            if (s->recipe.members[f].probed && (components == 1 || draw(0, 1)))
                draw_probes(s, at);
            if (s->recipe.members[f].has_sources && (components == 1 || draw(0, 1)))
                draw_sources(s, at);
        }
    }
    for (int i = 0; i < MOST_TABLES; i++)
        if (s->recipe.tables[i].name)
            draw_table(s, i);
}

static int draw_steps(const scene *s, int run) {
    int depth = s->depth < depth_wanted(&s->recipe) ? s->depth : depth_wanted(&s->recipe);
    const int *cells = s->domain.cells;
    int affordable = CELL_STEPS / (cells[0] * cells[1] * cells[2]) / s->twin.oracle.stage_count;
    int steps = run == 0   ? draw(depth, 3 * depth)
                : run == 1 ? draw(9 * depth, MOST_PASSES * depth)
                           : draw(1, draw(0, 1) ? depth : 1);
    return steps <= larger(affordable, depth + 1) ? steps : depth + draw(0, 2);
}

static bool is_gathered(const probes *p, int steps) {
    return p->values && (p->records + steps / p->config.every >= p->config.records || !draw(0, 2));
}

static void gather_before(scene *s, int steps) {
    for (int f = 0; f < s->twin.oracle.count; f++)
        if (is_gathered(&s->twin.probes[f], steps))
            twin_gather(&s->twin, f, draw(0, world.ranks - 1));
    for (int i = 0; i < s->recipe.total_count; i++)
        if (is_gathered(&s->twin.totals[i], steps))
            twin_gather_total(&s->twin, i);
}

static void meddle(scene *s) {
    if (s->recipe.stage_count && !draw(0, 5))
        twin_set_step(&s->twin, draw(0, MOST_SAMPLES));
    for (int f = 0; f < s->twin.count; f++) {
        role kind = s->recipe.members[f].role;
        if (kind != TEMPORARY && !draw(0, 5)) {
            note("%s is written\n", s->fields[f].name);
            scramble_field(&s->fields[f]);
        }
        if (kind == EVOLVING && !draw(0, s->recipe.stage_count ? 2 : 5))
            alternate_frame(&s->fields[f], s->twin.stencil);
        if (s->recipe.stage_count && !draw(0, 3))
            renumber_walls(&s->fields[f]);
    }
    for (int f = 0; f < s->twin.oracle.count; f++)
        if (s->twin.oracle.sources[f].count && !draw(0, 2))
            draw_samples(s, f);
    for (int i = 0; i < MOST_TABLES; i++)
        if (s->recipe.tables[i].name && !draw(0, 2))
            draw_table(s, i);
    for (int i = 0; s->recipe.numbers[i].name; i++)
        if (!s->recipe.numbers[i].constant && draw(0, 1))
            twin_set(&s->twin, i, draw_value(s->recipe.numbers[i].type));
}

int play(const recipe *r, extent size) {
    scene s;
    scene_open(&s, r, size);
    draw_series(&s);
    s.twin.may_be_refused = size == THIN;
    s.depth = twin_plan(&s.twin);
    if (s.depth && size >= WALLED && draw(0, 1))
        alternate_frame(&s.fields[0], s.twin.stencil);
    for (int run = 0, first = draw(0, 2); s.depth && run < 3; run++) {
        int steps = draw_steps(&s, (first + run) % 3);
        meddle(&s);
        gather_before(&s, steps);
        if (r->config.residual && draw(0, 2)) {
            int least = draw(1, steps);
            twin_converge(&s.twin, least, steps, draw(0, 1) ? 1 : draw(2, s.depth + 2));
        } else {
            twin_run(&s.twin, steps, draw(0, 1));
        }
    }
    if (s.depth)
        gather_before(&s, INT32_MAX);
    scene_close(&s);
    return s.depth;
}

int play_both(const recipe *r) {
    int small = play(r, SMALL), large = play(r, LARGE);
    return small < large ? small : large;
}
