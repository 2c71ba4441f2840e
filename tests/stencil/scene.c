#include "scene.h"

enum { DEEPEST_AUTOMATIC = 16, MOST_PASSES = 20, MOST_PROBES = 12 };
enum { TALL_ROWS = 40000 };
enum { CELL_STEPS = 1000000 }; /* what the oracle may spend on one run */

static int larger(int a, int b) {
    return a > b ? a : b;
}

static int depth_wanted(const recipe *r) {
    if (farthest_of(&r->config.reach) > 4)
        return 1;
    return r->config.fuse ? (int)r->config.fuse : DEEPEST_AUTOMATIC;
}

static domain draw_domain(const recipe *r, extent size, int interval) {
    int reach = larger(farthest_of(&r->config.reach), 1), halo = reach * depth_wanted(r);
    bool periodic[] = {draw(0, 1), draw(0, 1)};
    for (int a = 0; size >= WALLED && a < 2; a++)
        periodic[a] &= size == WALLED && draw(0, 2);
    for (const member *m = r->members; m->name; m++)
        for (int a = 0; a < 2; a++)
            periodic[a] &= m->mirrors[a] != MIRRORED;
    if (size == TINY)
        return open_domain(periodic, (int[]){reach, reach}, (int[]){2 * reach + 3, 2 * reach + 3});
    if (size == SMALL)
        return open_domain(periodic, (int[]){halo, halo},
                           (int[]){(interval + 1) * halo + 40, interval * halo + 20});
    if (size == TALL) {
        int rows = world.gpus ? TALL_ROWS : TALL_ROWS / 100;
        return open_domain(periodic, (int[]){2 * halo + 32, rows},
                           (int[]){2 * halo + 40, rows + 99});
    }
    if (size == WALLED) {
        int columns = draw(0, 2) ? 700 : halo;
        return open_domain(periodic, (int[]){columns, halo},
                           (int[]){columns + halo + 150, interval * halo + 30});
    }
    int width = larger(draw(0, 1) ? 100 : 450, 2 * halo + 8), height = larger(50, 2 * halo + 8);
    bool many = world.ranks > 2;
    return open_domain(periodic, (int[]){width, height},
                       (int[]){width + (many ? 150 : 550), height + (many ? 20 : 150)});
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

static field_design draw_design(const scene *s, const member *m, extent size, bool wrapped,
                                int steps) {
    const ovl_sides *reach = &s->recipe.config.reach, *reads = m->reads ? m->reads : reach;
    bool fixed = size >= WALLED;
    field_design design = {m->type, wrapped ? draw(fixed ? ALIGNED : DENSE, ALIGNED) : LIBRARYS};
    bool framed = !draw(0, 3);
    for (int a = 0; a < 2; a++) {
        bool mirrored = draw_walls(m, a, framed, fixed, design.walls[a]) && !s->domain.periodic[a];
        for (int side = 0; side < 2; side++) {
            int read = side ? reads->hi[a] : reads->lo[a];
            int ghosts = s->domain.periodic[a] || design.walls[a][side].kind ? 0 : read;
            if (mirrored)
                read = larger(reads->lo[a], reads->hi[a]);
            if (wrapped && s->domain.seams[a])
                ghosts = steps > 1 ? steps * farthest_of(reach) : read;
            *(side ? &design.ghosts.hi[a] : &design.ghosts.lo[a]) =
                ghosts + (draw(0, 2) ? 0 : draw(1, 3));
        }
    }
    return design;
}

/* Two time levels that lie alike may trade arrays. */
static void make_alike(field_design *now, field_design *before) {
    for (int a = 0; a < 2; a++) {
        now->ghosts.lo[a] = larger(now->ghosts.lo[a], before->ghosts.lo[a]);
        now->ghosts.hi[a] = larger(now->ghosts.hi[a], before->ghosts.hi[a]);
    }
    before->ghosts = now->ghosts;
}

void scene_open(scene *s, const recipe *r, extent size) {
    int interval = draw(0, 4);
    *s = (scene){*r, draw_domain(r, size, larger(interval, 1))};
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
    s->twin = twin_open(&s->domain, &s->recipe, fields);
}

void scene_close(scene *s) {
    twin_close(&s->twin);
    for (int f = 0; f < s->twin.oracle.count; f++)
        close_field(&s->fields[f]);
    ovl_grid_destroy(s->domain.grid);
}

static void draw_probes(scene *s, int field) {
    int64_t cells[MOST_PROBES][2];
    int count = draw(1, MOST_PROBES), every = draw(0, 1) ? draw(0, 1) : draw(2, 7);
    for (int i = 0; i < count; i++) {
        for (int a = 0; a < 2; a++) {
            int last = s->domain.cells[a] - 1;
            cells[i][a] = draw(0, 3) ? draw(0, last) : last * draw(0, 1);
        }
    }
    int records = (MOST_PASSES + 1) * 2 * larger(depth_wanted(&s->recipe), 2) / larger(every, 1);
    twin_probe(&s->twin, field,
               OVL_PROBES(.cells = cells[0], .count = count, .every = every, .records = records));
}

static int draw_steps(const scene *s, int run) {
    int depth = s->depth, affordable = CELL_STEPS / (s->domain.cells[0] * s->domain.cells[1]);
    int steps = run == 0   ? draw(depth, 3 * depth)
                : run == 1 ? draw(9 * depth, MOST_PASSES * depth)
                           : draw(1, draw(0, 1) ? depth : 1);
    return steps <= larger(affordable, depth + 1) ? steps : depth + draw(0, 2);
}

static void gather_before(scene *s, int steps) {
    for (int f = 0; f < s->twin.oracle.count; f++) {
        const probes *p = &s->twin.probes[f];
        if (p->cells && (p->records + steps / p->config.every >= p->config.records || !draw(0, 2)))
            twin_gather(&s->twin, f, draw(0, world.ranks - 1));
    }
}

static void meddle(scene *s) {
    for (int f = 0; f < s->twin.oracle.count; f++) {
        if (!draw(0, 5)) {
            note("%s is written\n", s->fields[f].name);
            scramble_field(&s->fields[f]);
        }
        if (s->recipe.members[f].role == EVOLVING && !draw(0, 5))
            alternate_frame(&s->fields[f], s->twin.stencil);
    }
    for (int i = 0; s->recipe.numbers[i].name; i++)
        if (!s->recipe.numbers[i].constant && draw(0, 1))
            twin_set(&s->twin, i, draw_value(s->recipe.numbers[i].type));
}

int play(const recipe *r, extent size) {
    scene s;
    scene_open(&s, r, size);
    for (int f = 0; r->members[f].name; f++)
        if (r->members[f].probed)
            draw_probes(&s, f);
    s.depth = twin_plan(&s.twin);
    if (size >= WALLED && draw(0, 1))
        alternate_frame(&s.fields[0], s.twin.stencil);
    for (int run = 0, first = draw(0, 2); run < 3; run++) {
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
    gather_before(&s, INT32_MAX);
    scene_close(&s);
    return s.depth;
}

int play_both(const recipe *r) {
    int small = play(r, SMALL), large = play(r, LARGE);
    return small < large ? small : large;
}
