#include "terms.h"

#include "../support/harness.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_TAME = 16 };

static formula *current;

void terms_start(formula *f) {
    current = f;
    f->count = 0;
}

int terms_count(void) {
    return current->count;
}

term append(node n) {
    if (current->count == MOST_NODES)
        ck_abort_msg("the formula is too long");
    if (n.type == OVL_U8 || n.type == OVL_I64) /* drawn values fit an int */
        n.type = OVL_I32;
    current->nodes[current->count] = n;
    return &current->nodes[current->count++];
}

term named(node n, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(n.text, sizeof n.text, format, arguments);
    va_end(arguments);
    return append(n);
}

term reading(node n, const char *name, int axes) {
    char offsets[48] = "";
    for (int a = 0, used = 0; a < axes; a++)
        used += snprintf(offsets + used, sizeof offsets - used, "%s%d%s", a ? ", " : "",
                         n.offset[a], n.slant[a] ? " - c % 2" : "");
    return named(n, "%s(%s)", name, offsets);
}

term whole(int value) {
    return named((node){LITERAL, OVL_I32, .bound = value, .value = value}, "%d", value);
}

term decimal(double value) {
    char text[32];
    snprintf(text, sizeof text, draw(0, 3) ? "%.5f" : "%.4e", value);
    bool suffix = !draw(0, 7), narrow = suffix || current->real == OVL_F32;
    node n = {LITERAL, narrow ? OVL_F32 : OVL_F64, .bound = fabs(value),
              .value = narrow ? strtof(text, NULL) : strtod(text, NULL)};
    return named(n, suffix ? "%sf" : "%s", text);
}

term cast(term a, ovl_type type) {
    return append((node){CAST, type, {a}, a->bound});
}

static term convert(term a, ovl_type type) {
    return !a || a->type == type ? a : append((node){CONVERT, type, {a}, a->bound});
}

static double bound_of(operation what, double a, double b, double c) {
    switch (what) {
    case MULTIPLY:
    case FMA:
        return a * b + c;
    case REMAINDER:
        return b;
    case XOR:
        return 2 * fmax(a, b);
    case LESS:
    case FOLD:
    case LOOK_UP:
        return 1;
    case CHOOSE:
        return fmax(b, c);
    case SQRT:
    case FLOOR:
        return a + 1;
    default:
        return a + b;
    }
}

/* The types are numbered from the widest. */
static ovl_type common_type(const term of[3], int first) {
    ovl_type type = OVL_I32;
    for (int i = first; i < 3; i++)
        if (of[i] && of[i]->type < type)
            type = of[i]->type;
    return type;
}

term apply(operation what, term a, term b, term c) {
    node n = {what, .of = {a, b, c}};
    n.bound = bound_of(what, a->bound, b ? b->bound : 0, c ? c->bound : 0);
    for (int i = 0; i < 3 && b && what >= SQRT && what <= FLOOR; i++)
        if (n.of[i] && n.of[i]->type == OVL_I32)
            n.of[i] = cast(n.of[i], current->real);
    n.type = common_type(n.of, what == CHOOSE);
    if (what >= FOLD || (what >= SQRT && n.type == OVL_I32))
        n.type = current->real;
    for (int i = what == CHOOSE; i < 3 && what != LOOK_UP; i++)
        n.of[i] = convert(n.of[i], n.type);
    if (what == LESS)
        n.type = OVL_I32;
    return append(n);
}

term tamed(term a) {
    if (a->bound <= LARGEST_TAME)
        return a;
    if (a->type == OVL_I32)
        return apply(REMAINDER, a, whole(2 * draw(3, 7) + 1), NULL);
    return apply(DIVIDE, a, decimal(a->bound / 2), NULL);
}

static term magnitude(term a) {
    return apply(FABS, a, NULL, NULL);
}

term draw_unary(term a) {
    a = tamed(a);
    switch (draw(0, 3)) {
    case 0:
        return apply(SQRT, magnitude(a), NULL, NULL);
    case 1:
        return a->type == OVL_I32 ? apply(LOOK_UP, a, NULL, NULL) : magnitude(a);
    case 2:
        return cast(a, draw(OVL_F64, OVL_F32));
    default:
        return apply(DIVIDE, a, whole(draw(2, 3)), NULL);
    }
}

term draw_binary(term a, term b) {
    a = tamed(a);
    b = tamed(b);
    term first, second;
    switch (draw(0, 8)) {
    case 0:
    case 1:
        return apply(MULTIPLY, a, b, NULL);
    case 2:
        first = magnitude(b);
        return apply(DIVIDE, a, apply(ADD, first, whole(1), NULL), NULL);
    case 3:
        return apply(FMA, a, decimal(0.5 + draw_real()), b);
    case 4:
        return apply(draw(FMIN, FMAX), a, b, NULL);
    case 5:
        return apply(BLEND, a, b, NULL);
    case 6:
        first = apply(LESS, a, b, NULL);
        second = apply(SUBTRACT, b, a, NULL);
        return apply(CHOOSE, first, second, apply(ADD, a, b, NULL));
    default:
        return apply(a->type == OVL_I32 && b->type == OVL_I32 ? XOR : SUBTRACT, a, b, NULL);
    }
}
