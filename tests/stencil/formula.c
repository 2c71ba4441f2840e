#include "formula.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SPAN = 128 }; /* cells interpreted at a time */

const char formula_prelude[] =
    "static const real table[4] = {0.3, -0.7, 1e-1, .9};\n"
    "static inline real fold(real v) { return v - floor(v); }\n"
    "real blend(real a, real b) { if (a < b) return 0.3 * a + 0.7 * b; return a - b; }\n";

const char *const formula_tables[] = {"by_x", "by_y", "by_z", "gains"};

/* A digit stands for that operand, T for the type, and N for the table. */
static const char *const patterns[] = {
    [ADD] = "(0 + 1)",
    [SUBTRACT] = "(0 - 1)",
    [MULTIPLY] = "(0 * 1)",
    [DIVIDE] = "(0 / 1)",
    [REMAINDER] = "(0 % 1)",
    [XOR] = "(0 ^ 1)",
    [LESS] = "(0 < 1)",
    [CHOOSE] = "(0 ? 1 : 2)",
    [SQRT] = "sqrt(0)",
    [FMA] = "fma(0, 1, 2)",
    [FABS] = "fabs(0)",
    [FMIN] = "fmin(0, 1)",
    [FMAX] = "fmax(0, 1)",
    [FLOOR] = "floor(0)",
    [FOLD] = "fold(0)",
    [BLEND] = "blend(0, 1)",
    [LOOK_UP] = "table[0 & 3]",
    [CAST] = "(T)0",
    [CONVERT] = "0",
    [RESULT] = "0",
    [TABLE] = "N[0]",
};

static const char *type_of(const formula *f, const node *n) {
    static const char *const names[] = {"double", "float", "int"};
    return n->type == f->real ? "real" : names[n->type];
}

static void print_node(const formula *f, const node *n, FILE *out) { // NOLINT(misc-no-recursion)
    if (n->text[0]) {
        fputs(n->text, out);
        return;
    }
    for (const char *at = patterns[n->operation]; *at; at++) {
        if (*at >= '0' && *at <= '2')
            print_node(f, n->of[*at - '0'], out);
        else if (*at == 'T')
            fputs(type_of(f, n), out);
        else if (*at == 'N')
            fputs(formula_tables[n->index], out);
        else
            fputc(*at, out);
    }
}

static void print_assignment(const formula *f, const node *to, const node *value, FILE *out) {
    fprintf(out, "%s = ", to->text);
    print_node(f, value, out);
    fputs(";\n", out);
}

static void print_statement(const formula *f, const node *n, FILE *out) {
    const node *value = n->of[0];
    bool branches = value->operation == CHOOSE;
    if (n->operation == LOCAL)
        fprintf(out, branches ? "%s %s;\n" : "const %s ", type_of(f, n), n->text);
    if (!branches) {
        print_assignment(f, n, value, out);
        return;
    }
    fputs("if ", out);
    print_node(f, value->of[0], out);
    fputs("\n    ", out);
    print_assignment(f, n, value->of[1], out);
    fputs("else\n    ", out);
    print_assignment(f, n, value->of[2], out);
}

void formula_print(formula *f) {
    FILE *out = fmemopen(f->text, sizeof f->text, "w");
    for (const node *n = f->nodes; n < f->nodes + f->count; n++) {
        if (n->operation == LOOP)
            fprintf(out, "for (int c = 0; c < %d; c++) {\n", (int)n->value);
        if (n->operation == LOCAL || n->operation == OUTPUT)
            print_statement(f, n, out);
        if (n->operation == OUTPUT && n->components)
            fputs("}\n", out);
        if (n->operation == RESULT)
            print_node(f, n, out);
    }
    fclose(out);
}

static double blend(double a, double b, bool narrow) {
    if (a < b)
        return narrow ? 0.3f * (float)a + 0.7f * (float)b : 0.3 * a + 0.7 * b;
    return a - b;
}

static double position(const oracle *o, const node *n, int64_t x, int64_t y) {
    const int64_t cell[] = {x, y, o->z};
    int i = n->index;
    int64_t value = i < o->axes ? cell[i] : i == o->axes ? o->step : o->cells[i - o->axes - 1];
    return (double)(value % (int64_t)n->value);
}

static int sheet_of(const node *n, int turn) {
    return n->index + (n->components ? (turn + n->shift) % n->components : 0);
}

#define EACH(value)                                                                                \
    for (int i = 0; i < count; i++)                                                                \
        to[i] = (value);                                                                           \
    break

/* A loop would become memmove, which ASan does a byte at a time. */
#define COPY(from)                                                                                 \
    memcpy(to, from, count * sizeof *to);                                                          \
    break

/* Rounding a double's sum, product, quotient or root to float gives what floats would have. */
static void operate(const oracle *o, const node *n, int64_t x, int64_t y, int count, int turn,
                    const double *const of[3], double *restrict to) {
    static const double table[] = {0.3, -0.7, 0.1, 0.9};
    const double *a = of[0], *b = of[1], *c = of[2];
    bool narrow = n->type == OVL_F32;
    int offset[OVL_AXES];
    for (int axis = 0; axis < OVL_AXES; axis++)
        offset[axis] = n->offset[axis] - n->slant[axis] * (turn % 2);
    /* clang-format off */
    switch (n->operation) {
    case READ: COPY(oracle_read(o, sheet_of(n, turn), x, y, offset));
    case LITERAL: EACH(n->value);
    case NUMBER: EACH(o->numbers[n->index]);
    case TOTAL: EACH(o->total_values[n->index]);
    case TABLE: EACH(o->tables[n->index][(int)a[i]]);
    case LOOP: break;
    case POSITION: EACH(position(o, n, x + i, y));
    case ADD: EACH(a[i] + b[i]);
    case SUBTRACT: EACH(a[i] - b[i]);
    case MULTIPLY: EACH(a[i] * b[i]);
    case DIVIDE: EACH(a[i] / b[i]);
    case REMAINDER: EACH((int)a[i] % (int)b[i]);
    case XOR: EACH((int)a[i] ^ (int)b[i]);
    case LESS: EACH(a[i] < b[i]);
    case CHOOSE: EACH(a[i] != 0 ? b[i] : c[i]);
    case SQRT: EACH(sqrt(a[i]));
    case FMA: EACH(narrow ? fmaf((float)a[i], (float)b[i], (float)c[i]) : fma(a[i], b[i], c[i]));
    case FABS: EACH(fabs(a[i]));
    case FMIN: EACH(a[i] < b[i] ? a[i] : b[i]);
    case FMAX: EACH(a[i] > b[i] ? a[i] : b[i]);
    case FLOOR: EACH(floor(a[i]));
    case FOLD: EACH(a[i] - floor(a[i]));
    case BLEND: EACH(blend(a[i], b[i], narrow));
    case LOOK_UP: EACH(table[(int)a[i] & 3]);
    default: COPY(a);
    }
    /* clang-format on */
    ovl_type type = n->operation == OUTPUT ? o->sheets[n->index]->type : n->type;
    for (int i = 0; type == OVL_F32 && i < count; i++)
        to[i] = (float)to[i];
    for (int i = 0; type >= OVL_I32 && i < count; i++)
        to[i] = (int)to[i] & (type == OVL_U8 ? 255 : -1);
}

/* Plain x86-64 has no instruction for fma or floor. */
#if defined(__x86_64__) && !defined(__clang__)
__attribute__((flatten, target_clones("fma", "default")))
#endif
void formula_update(const oracle *o, int64_t y, double *const next[]) {
    static double spans[MOST_NODES][SPAN];
    const formula *f = o->user;
    for (int x = 0; x < o->width; x += SPAN) {
        int count = o->width - x < SPAN ? o->width - x : SPAN;
        for (int k = 0, loop = 0, turn = 0; k < f->count; k++) {
            const node *n = &f->nodes[k];
            const double *of[3];
            for (int i = 0; i < 3; i++)
                of[i] = spans[n->of[i] ? n->of[i] - f->nodes : 0];
            operate(o, n, x, y, count, turn, of, spans[k]);
            if (n->operation == OUTPUT || n->operation == RESULT)
                memcpy(next[sheet_of(n, turn)] + x, spans[k], count * sizeof(double));
            if (n->operation == LOOP) {
                loop = k;
                turn = 0;
            }
            if (n->operation == OUTPUT && n->components && ++turn < n->components)
                k = loop;
        }
    }
}
