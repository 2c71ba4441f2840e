/* Draws rules of one stage. */
#include "invention.h"

#include "results.h"

#include <stdlib.h>

enum { MOST_DRAWN = 4, MOST_TERMS = 200 };

typedef enum { STAR, BOX, SPARSE } shape;

static recipe made;
static formula body;
static ovl_sides reads[MOST_DRAWN];
static int field_count;

static void draw_reach(void) {
    int farthest = (int[]){0, 1, 1, 1, 1, 2, 2, 2, 3, 4, 4, draw(5, FARTHEST)}[draw(0, 11)];
    bool even = draw(0, 1);
    int *sides[] = {&made.config.reach.lo[0], &made.config.reach.hi[0], &made.config.reach.lo[1],
                    &made.config.reach.hi[1]};
    for (int i = 0; i < 4; i++)
        *sides[i] = even ? farthest : draw(0, farthest);
    *sides[draw(0, 3)] = farthest;
    if (draw(0, 4))
        made.config.fuse = draw(0, 5) ? draw(2, farthest > 2 ? 4 : 8) : 1;
}

static void draw_members(bool floats) {
    static const char *const names[][2] = {
        {"u", "u_prev"}, {"v", "v_prev"}, {"rho", "rho_prev"}, {"m2", "m2_prev"}};
    bool mixed = draw(0, 2), mirrors[] = {draw(0, 4) < 2, draw(0, 4) < 2};
    field_count = draw(1, MOST_DRAWN);
    for (int f = 0; f < field_count; f++) {
        member *m = &made.members[f];
        reads[f] = (ovl_sides){0};
        *m = (member){names[f][0], f ? draw(EVOLVING, INPUT) : EVOLVING, .reads = &reads[f]};
        m->type = mixed ? (ovl_type)draw(OVL_F64, floats ? OVL_F32 : OVL_U8) : body.real;
        if (m->role == REMEMBERED && (!f || m[-1].role != EVOLVING))
            m->role = INPUT;
        if (m->role == REMEMBERED) {
            m->name = names[f - 1][1];
            m->type = m[-1].type;
        }
        for (int a = 0; a < 2; a++)
            m->mirrors[a] = mirrors[a] && draw(0, 2) ? MIRRORED : NEVER_MIRRORED;
        m->probed = m->role == EVOLVING && !draw(0, 2);
    }
}

static term read_cell(int f, int dx, int dy) {
    const int d[] = {dx, dy};
    for (int a = 0; a < 2; a++) {
        reads[f].lo[a] = -d[a] > reads[f].lo[a] ? -d[a] : reads[f].lo[a];
        reads[f].hi[a] = d[a] > reads[f].hi[a] ? d[a] : reads[f].hi[a];
    }
    const member *m = &made.members[f];
    node n = {READ, m->type, .bound = largest_of(m->type), .index = f, .dx = dx, .dy = dy};
    return named(n, "%s(%d, %d)", m->name, dx, dy);
}

/* Appends reads of a field in a shape, and returns the new count. */
static int read_shape(int f, shape form, term terms[], int count) {
    const ovl_sides *reach = &made.config.reach;
    for (int left = draw(1, 4); form == SPARSE && left; left--) {
        int dx = draw(-reach->lo[0], reach->hi[0]);
        terms[count++] = read_cell(f, dx, draw(-reach->lo[1], reach->hi[1]));
    }
    for (int dy = -reach->lo[1]; form != SPARSE && dy <= reach->hi[1]; dy++)
        for (int dx = -reach->lo[0]; dx <= reach->hi[0]; dx++)
            if (form == BOX || !dx || !dy)
                terms[count++] = read_cell(f, dx, dy);
    return count;
}

/* Only the first output reads a large shape, which keeps compilation short. */
static int draw_reads(int output, term terms[]) {
    int farthest = farthest_of(&made.config.reach), count = 0;
    for (int f = 0; f < field_count; f++) {
        shape form = draw(STAR, SPARSE);
        if (form == BOX && farthest > 4)
            form = STAR;
        if (output && f != output && draw(0, 1))
            continue;
        if (f != output && draw(0, 1))
            terms[count++] = read_cell(f, 0, 0);
        else
            count = read_shape(f, (f || output) && farthest > 1 ? SPARSE : form, terms, count);
    }
    return count;
}

/* `earlier` is the output before this one, if any. */
static term draw_output(int f, bool linear, term earlier) {
    const member *m = &made.members[f];
    term terms[MOST_TERMS] = {0};
    int count = draw_reads(f, terms);
    if (earlier && draw(0, 1))
        terms[count++] = earlier;
    term value = draw_result(&made, terms, count, m->type, linear);
    return named((node){OUTPUT, m->type, {value}, largest_of(m->type), f}, "%s_next", m->name);
}

const recipe *invent(uint64_t seed) {
    draw_seed_for_any_ranks(seed);
    body.real = draw(OVL_F64, OVL_F32);
    made = (recipe){{.rule = body.text, .real = body.real}, formula_update, &body};
    made.config.residual = !draw(0, 2);
    bool linear = !draw(0, 4);
    made.config.prelude = linear ? NULL : formula_prelude;
    draw_reach();
    draw_members(linear);
    terms_start(&body);
    term output = NULL;
    for (int f = 0; f < field_count; f++)
        if (made.members[f].role == EVOLVING)
            output = draw_output(f, linear, output);
    formula_print(&body);
    if (draw(0, 4)) {
        made.config.lane_cells = draw(2, 12);
        made.config.warp_steps = draw(1, 3);
    }
    return &made;
}

bool choose_seeds(long *first, long *last) {
    char *seeds = getenv("TEST_SEEDS");
    if (seeds)
        *first = *last = strtol(seeds, &seeds, 10);
    if (seeds && *seeds == '-')
        *last = strtol(seeds + 1, NULL, 10);
    return seeds;
}
