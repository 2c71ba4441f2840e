/* Draws steps of several stages. Their boxes, walls, points and tables' values are the scene's. */
#include "invention.h"

#include "results.h"

#include <stdio.h>

enum { MOST_STORED = 4, MOST_TEMPORARIES = 2, MOST_DRAWN = MOST_STORED + MOST_TEMPORARIES };
enum { MOST_TERMS = 40, FARTHEST_STEP = 12 };

static recipe made;
static formula bodies[MOST_STAGES + MOST_TOTALS];
static int field_count, first_sheets[MOST_DRAWN];
static ovl_sides reads[MOST_DRAWN];
static bool linear;

/* What the stage or the total that is being drawn may read. */
typedef struct {
    int reach, centring;
    uint32_t sheets;
    int turns; /* of the loop that it is in, or 0 */
} scope;

static uint32_t sheets_of(int f) {
    return ((1U << made.members[f].components) - 1) << first_sheets[f];
}

static int draw_centring(bool staggered) {
    return staggered ? draw(0, (1 << made.axes) - 1) : 0;
}

static void draw_members(bool staggered) {
    static const char *const names[][2] = {{"u", "u_prev"},   {"v", "v_prev"}, {"rho", "rho_prev"},
                                           {"m2", "m2_prev"}, {"flux"},        {"mu"}};
    int stored = draw(1, made.axes == 3 ? draw(2, MOST_STORED) : MOST_STORED), sheets = 0;
    bool mixed = draw(0, 1), vectors = draw(0, 1);
    field_count = stored + (made.stage_count > 1 ? draw(0, MOST_TEMPORARIES) : 0);
    for (int f = 0; f < field_count; f++) {
        member *m = &made.members[f];
        reads[f] = (ovl_sides){0};
        *m = (member){names[f < stored ? f : MOST_STORED + f - stored][0], .reads = &reads[f]};
        m->role = f >= stored ? TEMPORARY : f && draw(0, 2) ? draw(EVOLVING, INPUT) : EVOLVING;
        m->type = mixed ? draw_type(linear ? OVL_F32 : OVL_U8) : made.config.real;
        m->centring = draw_centring(staggered);
        m->components = vectors && draw(0, 1) ? draw(2, MOST_SHEETS) : 1;
        m->planar = draw(0, 1);
        if (m->role == REMEMBERED && (!f || m[-1].role != EVOLVING))
            m->role = INPUT;
        if (m->role == REMEMBERED) {
            m->name = names[f - 1][1];
            m->type = m[-1].type;
            m->centring = m[-1].centring;
            m->components = m[-1].components;
        }
        m->probed = m->role == EVOLVING && !draw(0, 2);
        m->has_sources = m->role == EVOLVING && m->type <= OVL_F32 && !draw(0, 2);
        first_sheets[f] = sheets;
        sheets += m->components;
    }
}

/* A stage on faces goes one index further than a field at cell centres. */
static void note_read(const scope *s, int f, const node *n) {
    for (int a = 0; a < made.axes; a++) {
        int further = (s->centring >> a & 1) - (made.members[f].centring >> a & 1);
        reads[f].lo[a] = larger(reads[f].lo[a], n->slant[a] - n->offset[a]);
        reads[f].hi[a] = larger(reads[f].hi[a], larger(n->offset[a], 0) + further);
    }
}

static term draw_read(const scope *s, int f, bool centred) {
    const member *m = &made.members[f];
    int reach = centred ? 0 : s->reach, c;
    node n = {READ, m->type, .bound = largest_of(m->type), .index = first_sheets[f]};
    /* Half of a volume's reads lie along one axis, as those of a difference do. */
    int only = made.axes == 3 && draw(0, 1) ? draw(0, 2) : -1, slanted = only < 0 ? 0 : only;
    for (int a = 0; a < made.axes; a++)
        n.offset[a] = only < 0 || a == only ? draw(-reach, reach) : 0;
    char component[32] = "", name[48];
    if (s->turns && m->components > 1 && !(sheets_of(f) & ~s->sheets) && draw(0, 3)) {
        n.components = m->components;
        n.shift = draw(0, 1);
        snprintf(component, sizeof component,
                 n.shift || s->turns > n.components ? "[(c + %d) %% %d]" : "[c]", n.shift,
                 n.components);
    } else if (m->components > 1) {
        do
            c = draw(0, m->components - 1);
        while (!(s->sheets >> (n.index + c) & 1));
        n.index += c;
        snprintf(component, sizeof component, "[%d]", c);
    }
    n.slant[slanted] = s->turns && n.offset[slanted] > -reach && !draw(0, 3);
    note_read(s, f, &n);
    snprintf(name, sizeof name, "%s%s", m->name, component);
    return reading(n, name, made.axes);
}

/* A coordinate, which along z may be shifted. */
static term draw_profile_index(int axis, number *table) {
    int shift = axis == 2 ? draw(0, 2) : 0;
    term index =
        named((node){POSITION, OVL_I32, .index = axis, .value = INT32_MAX}, "%c", 'x' + axis);
    table->value = larger((int)table->value, shift);
    if (!shift)
        return index;
    return named((node){ADD, OVL_I32, {index, whole(shift)}}, "%s + %d", index->text, shift);
}

/* `known` may give the index. */
static term draw_table(term known) {
    int axis = draw(0, made.axes), i = axis < made.axes ? axis : OVL_AXES;
    number *table = &made.tables[i];
    if (!table->name)
        *table = (number){formula_tables[i], draw_type(linear ? OVL_F32 : OVL_U8)};
    term index = i < OVL_AXES ? draw_profile_index(axis, table) : draw_position(made.axes);
    if (i == OVL_AXES && known->type == OVL_I32) {
        term half = whole(SHORT_TABLE / 2);
        index = apply(ADD, apply(REMAINDER, known, half, NULL), half, NULL);
    }
    return append((node){TABLE, table->type, {index}, largest_of(table->type), i});
}

static term read_total(int i) {
    made.totals[i].is_read = true;
    return named((node){TOTAL, made.config.real, .bound = 1, .index = i}, "%s",
                 made.totals[i].name);
}

/* An output always reads its own field and the temporaries, so that no fault of theirs is lost. */
static int draw_terms(const scope *s, int output, bool feeds, term terms[]) {
    int count = 0;
    for (int f = 0; f < field_count; f++) {
        bool wanted = f == output || made.members[f].role == TEMPORARY || draw(0, 1);
        if (!(s->sheets & sheets_of(f)) || !wanted)
            continue;
        bool centred = !draw(0, 3);
        for (int left = centred ? 1 : draw(1, 3); left; left--)
            terms[count++] = draw_read(s, f, centred);
    }
    if (!count || !draw(0, 3))
        terms[count++] = draw_read(s, 0, false);
    if (!draw(0, 4)) {
        term element = draw_table(terms[draw(0, count - 1)]);
        terms[count++] = element;
    }
    if (feeds && draw(0, 1))
        terms[count++] = apply(FOLD, read_total(draw(0, made.total_count - 1)), NULL, NULL);
    return count;
}

/* `earlier` is an output or a local of the stage, or null. Returns one for the next output. */
static term draw_output(scope s, int f, int component, bool feeds, term earlier) {
    const member *m = &made.members[f];
    if (s.turns)
        append((node){LOOP, .value = s.turns});
    term terms[MOST_TERMS];
    int count = draw_terms(&s, f, feeds, terms);
    if (earlier && !draw(0, 2))
        terms[count++] = earlier;
    node n = {OUTPUT,
              m->type,
              {draw_result(&made, terms, count, m->type, linear)},
              largest_of(m->type),
              first_sheets[f] + component,
              .components = s.turns};
    term output = named(n,
                        s.turns             ? "%s_next[c]"
                        : m->components > 1 ? "%s_next[%d]"
                                            : "%s_next",
                        m->name, component);
    term local = output;
    while (!linear && local->operation != LOCAL)
        local--;
    return s.turns ? earlier : draw(0, 1) ? output : local;
}

static int draw_reach(void) {
    int reach = (int[]){0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3, draw(4, 5)}[draw(0, 11)];
    return made.step_reach + reach < (made.axes == 3 ? FARTHEST_STEP / 2 : FARTHEST_STEP) ? reach
                                                                                          : 0;
}

/* `fields` has a bit for each one that it assigns. */
static void draw_stage(int i, uint32_t fields, uint32_t readable, bool feeds) {
    oracle_stage *stage = &made.stages[i];
    *stage = (oracle_stage){bodies[i].text, formula_update, &bodies[i]};
    stage->box_count = draw(0, 2) ? 0 : draw(1, MOST_STAGE_BOXES);
    scope s = {draw_reach(), .sheets = readable};
    for (int f = 0; f < field_count; f++)
        s.centring |= fields >> f & 1 ? made.members[f].centring : 0;
    terms_start(&bodies[i]);
    term earlier = NULL;
    for (int f = 0; f < field_count; f++) {
        int components = made.members[f].components, all = (1 << components) - 1;
        if (!(fields >> f & 1))
            continue;
        s.turns = components > 1 && draw(0, 1) ? components : 0;
        int assigned = s.turns ? all : draw(1, all);
        stage->outputs |= (uint32_t)assigned << first_sheets[f];
        for (int c = 0; c < (s.turns ? 1 : components); c++)
            if (assigned >> c & 1)
                earlier = draw_output(s, f, c, feeds, earlier);
    }
    formula_print(&bodies[i]);
    made.step_reach += s.reach;
}

static int draw_total(int i, uint32_t stored, bool staggered) {
    formula *body = &bodies[MOST_STAGES + i];
    scope s = {draw(0, 1), draw_centring(staggered), stored};
    terms_start(body);
    term terms[MOST_TERMS];
    int count = draw_terms(&s, 0, false, terms);
    term value = tamed(terms[count - 1]);
    for (int t = 0; t < count - 1 && t < 2; t++)
        value = draw_binary(terms[t], value);
    if (!draw(0, 3))
        value = apply(ADD, value, draw_position(made.axes), NULL);
    append((node){RESULT, body->real, {cast(value, body->real)}});
    formula_print(body);
    oracle_total *total = &made.totals[i];
    total->update = formula_update;
    total->user = body;
    total->config = *OVL_TOTAL(.expression = body->text, .centring = s.centring);
    total->config.operation = (ovl_operation[]){OVL_SUM, OVL_SUM, OVL_MIN, OVL_MAX}[draw(0, 3)];
    total->config.every = draw(0, 1) ? draw(0, 1) : draw(2, 7);
    return s.reach;
}

static bool is_output(int f) {
    return made.members[f].role == EVOLVING || made.members[f].role == TEMPORARY;
}

/* Every field that can be assigned is, and a temporary first before the last stage. */
static void share_outputs(uint32_t fields[MOST_STAGES]) {
    for (int f = 0; f < field_count; f++) {
        int last = made.stage_count - 1 - (made.members[f].role == TEMPORARY);
        for (int left = draw(0, 3) ? 1 : 2; left && is_output(f); left--)
            fields[draw(0, last)] |= 1U << f;
    }
    for (int i = 0; i < made.stage_count; i++) {
        int f = draw(0, field_count - 1);
        if (!fields[i])
            fields[i] = 1U << (is_output(f) ? f : 0);
    }
}

static void draw_config(void) {
    ovl_stencil_config *config = &made.config;
    int deepest = (made.step_reach > 4 ? 3 : 6) * (made.axes == 3 ? 2 : 3) / 3;
    config->prelude = formula_prelude;
    config->residual = !draw(0, 2);
    config->fuse = !draw(0, 4) ? draw(0, 1) : draw(2, deepest);
    if (!made.stages[0].box_count && !draw(0, 3))
        config->rule = made.stages[0].text;
    if (draw(0, made.axes == 3 ? 1 : 2)) {
        config->lane_cells = draw(2, 8);
        config->warp_steps = draw(1, 3);
    }
}

const recipe *invent_step(uint64_t seed, int axes) {
    static const char *const total_names[] = {"cfl", "mass", "energy"};
    draw_seed_for_any_ranks(seed);
    made = (recipe){{.real = draw(OVL_F64, OVL_F32)}, .axes = axes};
    for (int i = 0; i < COUNT(bodies); i++)
        bodies[i].real = made.config.real;
    made.stage_count = (int[]){1, 2, 2, 2, 3, 3, 4, draw(5, MOST_STAGES)}[draw(0, 7)];
    if (axes == 3 && draw(0, 1)) /* few stages, so that it fuses */
        made.stage_count = draw(1, 2);
    made.total_count = draw(0, 2) ? 0 : draw(1, MOST_TOTALS);
    for (int i = 0; i < made.total_count; i++)
        made.totals[i].name = total_names[i];
    linear = !draw(0, 3);
    bool staggered = draw(0, 1), feeds = made.total_count && !draw(0, 2);
    draw_members(staggered);
    uint32_t fields[MOST_STAGES] = {0}, stored = 0;
    for (int f = 0; f < field_count; f++)
        stored |= made.members[f].role == TEMPORARY ? 0 : sheets_of(f);
    share_outputs(fields);
    for (uint32_t i = 0, readable = stored; (int)i < made.stage_count; i++) {
        draw_stage((int)i, fields[i], readable, feeds);
        readable |= made.stages[i].outputs;
    }
    int farthest_total = 0;
    for (int i = 0; i < made.total_count; i++)
        farthest_total = larger(farthest_total, draw_total(i, stored, staggered));
    made.step_reach += farthest_total + (staggered ? made.stage_count + 1 : 0);
    draw_config();
    return &made;
}
