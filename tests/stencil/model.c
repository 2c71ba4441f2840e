#include "model.h"

#include <math.h>
#include <stdlib.h>

const char *const model_rule_text[] = {
    [FOUR_POINTS] = "u_next = 0.25 * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1));",
    [FIVE_POINTS] = "u_next = 0.2 * (u(0, 0) + u(-1, 0) + u(1, 0) + u(0, 1) + u(0, -1));",
    [SKEWED_BOX] = "u_next = .07 * u(-1,-1) + 9e-2 * u(0,-1) + 0.11 * u(+1,-1) + 0.13 * u(-1,0)\n"
                   "  /* u(2, 2) is not read */ + 0.17 * u(0,0) + 0.19 * u(1,0) // nor u(3, 3)\n"
                   "  + 0.05 * u(- 1, 1) + 0.03 * u (0, 1) + 0.15 * u(1, 1);",
    [BRANCHES] = "real c = u(0, 0);"
                 "if (c > u(0, -1)) u_next = sqrt(fma(0.3, u(1, 1), c * c / 3));"
                 "else u_next = fmax(u(-1, 0), 0.1) / (1 + fabs(c - u(0, 1)));",
};

#define AT(dx, dy) rows[(dy) + 1][columns[(dx) + 1]]

/* K(literal) and F(function) give those the type T. */
#define DEFINE_UPDATE(name, T, K, F)                                                               \
    static T name(model_rule rule, const double *rows[3], const long columns[3]) {                 \
        T c = (T)AT(0, 0), w = (T)AT(-1, 0), e = (T)AT(1, 0), n = (T)AT(0, -1), s = (T)AT(0, 1);   \
        if (rule == FOUR_POINTS)                                                                   \
            return K(0.25) * (e + w + s + n);                                                      \
        if (rule == FIVE_POINTS)                                                                   \
            return K(0.2) * (c + w + e + s + n);                                                   \
        if (rule == SKEWED_BOX)                                                                    \
            return K(0.07) * (T)AT(-1, -1) + K(0.09) * n + K(0.11) * (T)AT(1, -1) + K(0.13) * w +  \
                   K(0.17) * c + K(0.19) * e + K(0.05) * (T)AT(-1, 1) + K(0.03) * s +              \
                   K(0.15) * (T)AT(1, 1);                                                          \
        if (c > n)                                                                                 \
            return F(sqrt)(F(fma)(K(0.3), (T)AT(1, 1), c * c / 3));                                \
        return F(fmax)(w, K(0.1)) / (1 + F(fabs)(c - s));                                          \
    }

#define NARROW(token) token##f
#define WIDE(token) token
DEFINE_UPDATE(update_narrow, float, NARROW, NARROW)
DEFINE_UPDATE(update_wide, double, WIDE, WIDE)

void model_allocate(model *m) {
    for (int b = 0; b < 2; b++)
        m->buffers[b] = calloc((size_t)(m->cells[0] + 2) * (m->cells[1] + 2), sizeof(double));
}

void model_free(model *m) {
    free(m->buffers[0]);
    free(m->buffers[1]);
}

static long wrap(const model *m, int axis, long at) {
    if (!m->periodic[axis])
        return at;
    return at < 0 ? m->cells[axis] - 1 : at == m->cells[axis] ? 0 : at;
}

double *model_at(const model *m, long step, long x, long y) {
    return &m->buffers[step % 2][(wrap(m, 1, y) + 1) * (m->cells[0] + 2) + wrap(m, 0, x) + 1];
}

double model_step(model *m) {
    long double sum = 0;
    for (int y = 0; y < m->cells[1]; y++) {
        const double *rows[3];
        for (int dy = -1; dy <= 1; dy++)
            rows[dy + 1] = model_at(m, m->step, 0, y + dy);
        double *next = model_at(m, m->step + 1, 0, y);
        for (int x = 0; x < m->cells[0]; x++) {
            const long columns[3] = {wrap(m, 0, x - 1), x, wrap(m, 0, x + 1)};
            next[x] = m->narrow ? update_narrow(m->rule, rows, columns)
                                : update_wide(m->rule, rows, columns);
            double change = m->narrow ? (float)next[x] - (float)AT(0, 0) : next[x] - AT(0, 0);
            sum += change * change;
        }
    }
    m->step++;
    return sqrt((double)sum);
}
