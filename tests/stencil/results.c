/* Most rules keep only the fraction of a sum, so values stay bounded and one wrong bit grows. */
#include "results.h"

double largest_of(ovl_type type) {
    return type == OVL_U8 ? 255 : type >= OVL_I32 ? 2.0 * LARGEST_I32 : 1;
}

/* The names of axes that the grid lacks are free. */
static term draw_number(recipe *r) {
    const char *const names[] = {"alpha", r->axes < 2 ? "y" : "dt", r->axes < 3 ? "z" : "K",
                                 r->axes < 3 ? "nz" : "omega"};
    int i = draw(0, COUNT(names) - 1);
    while (i && !r->numbers[i - 1].name)
        i--;
    number *n = &r->numbers[i];
    if (!n->name) {
        *n = (number){names[i], draw_type(OVL_U8)};
        n->value = draw_value(n->type == OVL_F32 ? OVL_F64 : n->type);
        n->constant = draw(0, 1);
    }
    return named((node){NUMBER, n->type, .bound = largest_of(n->type), .index = i}, "%s", n->name);
}

term draw_position(int axes) {
    static const char *const coordinates[] = {"x", "y", "z"}, *const sizes[] = {"nx", "ny", "nz"};
    int i = draw(0, 3 * axes + 1) % (2 * axes + 1), modulus = 2 * draw(2, 6) + 1;
    const char *name = i < axes ? coordinates[i] : i == axes ? "step" : sizes[i - axes - 1];
    return named((node){POSITION, OVL_I32, .bound = modulus, .index = i, .value = modulus},
                 "(int)(%s %% %d)", name, modulus);
}

static term perhaps_local(term t) {
    return draw(0, 1) ? t : named((node){LOCAL, t->type, {t}, t->bound}, "t%d", terms_count());
}

/* Weights that add up to 1. */
static term average(const term terms[], int count) {
    term sum = NULL;
    double tilt = 0.8 * draw_real();
    for (int i = 0; i < count; i++) {
        double share = count > 1 ? 1 + tilt * (2.0 * i / (count - 1) - 1) : 1;
        term product = apply(MULTIPLY, decimal(share / count), terms[i], NULL);
        sum = sum ? apply(ADD, sum, product, NULL) : product;
    }
    return sum;
}

static term draw_sum(recipe *r, term terms[], int count) {
    for (int left = draw(0, 3); left; left--)
        terms[count++] = draw(0, 1) ? draw_number(r) : draw_position(r->axes);
    for (int left = draw(0, 4); left; left--) {
        int i = draw(0, count - 1), j = draw(0, count - 1);
        terms[i] = perhaps_local(i == j ? draw_unary(terms[i]) : draw_binary(terms[i], terms[j]));
    }
    term sum = decimal(draw_real());
    for (int i = 0; i < count; i++) {
        term value = tamed(terms[i]), weight = decimal(1 + draw_real());
        term product = apply(MULTIPLY, weight, value, NULL);
        sum = apply(draw(ADD, SUBTRACT), sum, product, NULL);
    }
    return named((node){LOCAL, sum->type, {sum}, sum->bound}, "sum%d", terms_count());
}

static term fitted(term sum, ovl_type type) {
    term share = draw(0, 1) ? apply(FOLD, sum, NULL, NULL)
                            : apply(SUBTRACT, sum, apply(FLOOR, sum, NULL, NULL), NULL);
    if (type == OVL_F64 || type == OVL_F32)
        return share;
    term scaled = apply(MULTIPLY, share, whole(type != OVL_U8 ? LARGEST_I32 : 1000), NULL);
    term integer = cast(scaled, OVL_I32);
    return apply(SUBTRACT, integer, whole(type != OVL_U8 ? LARGEST_I32 / 3 : 77), NULL);
}

term draw_result(recipe *r, term terms[], int count, ovl_type type, bool linear) {
    if (linear)
        return average(terms, count);
    term sum = draw_sum(r, terms, count), value = fitted(sum, type);
    if (draw(0, 2))
        return value;
    term condition = apply(LESS, terms[0], terms[count - 1], NULL);
    return apply(CHOOSE, condition, fitted(draw_unary(sum), type), value);
}
