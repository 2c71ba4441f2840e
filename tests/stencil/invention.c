/* Draws rules of one stage. */
#include "invention.h"

#include "results.h"

#include <stdlib.h>

enum { MOST_DRAWN = 4, MOST_TERMS = 200, LARGEST_BOX = 64 };

typedef enum { STAR, BOX, SPARSE } shape;

static recipe made;
static formula body;
static ovl_sides reads[MOST_DRAWN];
static int field_count;

/* Volumes fuse only rules of a short reach. */
static int draw_farthest(void) {
    if (made.axes == 3)
        return (int[]){0, 1, 1, 1, 1, 1, 1, 1, 2, 2, draw(3, 4), draw(4, 8)}[draw(0, 11)];
    return (int[]){0, 1, 1, 1, 1, 2, 2, 2, 3, 4, 4, draw(5, FARTHEST)}[draw(0, 11)];
}

static int *side_of(ovl_sides *sides, int side) {
    return &(side % 2 ? sides->hi : sides->lo)[side / 2];
}

static void draw_reach(void) {
    int farthest = draw_farthest(), deepest = farthest > 2 ? 4 : 8;
    bool even = draw(0, 1);
    for (int side = 0; side < 2 * made.axes; side++)
        *side_of(&made.config.reach, side) = even ? farthest : draw(0, farthest);
    *side_of(&made.config.reach, draw(0, 2 * made.axes - 1)) = farthest;
    if (made.axes == 3 && (farthest > 1 || draw(0, 1)))
        deepest /= 2;
    if (draw(0, 4))
        made.config.fuse = draw(0, 5) ? draw(2, deepest) : 1;
}

static void draw_members(bool floats) {
    static const char *const names[][2] = {
        {"u", "u_prev"}, {"v", "v_prev"}, {"rho", "rho_prev"}, {"m2", "m2_prev"}};
    bool mixed = draw(0, 2), mirrors[OVL_AXES] = {0};
    for (int a = 0; a < made.axes; a++)
        mirrors[a] = draw(0, 4) < 2;
    field_count = draw(1, made.axes == 3 ? draw(2, MOST_DRAWN) : MOST_DRAWN);
    for (int f = 0; f < field_count; f++) {
        member *m = &made.members[f];
        reads[f] = (ovl_sides){0};
        *m = (member){names[f][0], f ? draw(EVOLVING, INPUT) : EVOLVING, .reads = &reads[f]};
        m->type = mixed ? draw_type(floats ? OVL_F32 : OVL_U8) : body.real;
        if (m->role == REMEMBERED && (!f || m[-1].role != EVOLVING))
            m->role = INPUT;
        if (m->role == REMEMBERED) {
            m->name = names[f - 1][1];
            m->type = m[-1].type;
        }
        for (int a = 0; a < made.axes; a++)
            m->mirrors[a] = mirrors[a] && draw(0, 2) ? MIRRORED : NEVER_MIRRORED;
        m->probed = m->role == EVOLVING && !draw(0, 2);
    }
}

static term read_cell(int f, const int64_t offset[OVL_AXES]) {
    const member *m = &made.members[f];
    node n = {READ, m->type, .bound = largest_of(m->type), .index = f};
    for (int a = 0; a < made.axes; a++) {
        int d = n.offset[a] = (int)offset[a];
        reads[f].lo[a] = larger(reads[f].lo[a], -d);
        reads[f].hi[a] = larger(reads[f].hi[a], d);
    }
    return reading(n, m->name, made.axes);
}

/* Appends reads of a field in a shape, and returns the new count. */
static int read_shape(int f, shape form, term terms[], int count) {
    const ovl_sides *reach = &made.config.reach;
    for (int left = draw(1, 4); form == SPARSE && left; left--) {
        int64_t offset[OVL_AXES] = {0};
        for (int a = 0; a < made.axes; a++)
            offset[a] = draw(-reach->lo[a], reach->hi[a]);
        terms[count++] = read_cell(f, offset);
    }
    ovl_box box = offsets_within(reach);
    for (place p = first_place(&box, 1); form != SPARSE && !p.done; next_place(&p))
        if (form == BOX || !p.cell[0] + !p.cell[1] + !p.cell[2] >= 2)
            terms[count++] = read_cell(f, p.cell);
    return count;
}

/* Only the first output reads a large shape, which keeps compilation short. */
static int draw_reads(int output, term terms[]) {
    int farthest = farthest_of(&made.config.reach), count = 0;
    ovl_box box = offsets_within(&made.config.reach);
    for (int f = 0; f < field_count; f++) {
        shape form = draw(STAR, SPARSE);
        bool too_many = made.axes == 3 && (f || output || elements_in(&box, 1) > LARGEST_BOX);
        if (form == BOX && (farthest > 4 || too_many))
            form = STAR;
        if (output && f != output && draw(0, 1))
            continue;
        if (f != output && draw(0, 1))
            terms[count++] = read_cell(f, (int64_t[OVL_AXES]){0});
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

const recipe *invent(uint64_t seed, int axes) {
    draw_seed_for_any_ranks(seed);
    body.real = draw(OVL_F64, OVL_F32);
    made = (recipe){{.rule = body.text, .real = body.real}, formula_update, &body, .axes = axes};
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
    if (draw(0, axes == 3 ? 1 : 4)) {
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

int chosen_axes(void) {
    const char *text = getenv("TEST_AXES");
    return text ? (int)strtol(text, NULL, 10) : 0;
}

/* The period shares no factor with those by which tests choose sizes. */
int axes_for(long seed) {
    static const int axes[] = {2, 3, 2, 1, 3, 2, 3, 2, 3, 2, 3};
    ck_assert_msg(chosen_axes() >= 0 && chosen_axes() <= OVL_AXES, "TEST_AXES must be 1, 2 or 3");
    if (chosen_axes())
        return chosen_axes();
    return world.ranks == BLOCK_RANKS ? 3 : axes[seed % COUNT(axes)];
}
