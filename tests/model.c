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

#define AT(dx, dy) near[(dy) + 1][(dx) + 1]

/* K(literal) and F(function) give those the type T. */
#define DEFINE_UPDATE(name, T, K, F)                                                               \
    static T name(model_rule rule, const double wide[3][3]) {                                      \
        T near[3][3];                                                                              \
        for (int i = 0; i < 9; i++)                                                                \
            near[i / 3][i % 3] = (T)wide[i / 3][i % 3];                                            \
        T c = AT(0, 0), w = AT(-1, 0), e = AT(1, 0), n = AT(0, -1), s = AT(0, 1);                  \
        if (rule == FOUR_POINTS)                                                                   \
            return K(0.25) * (e + w + s + n);                                                      \
        if (rule == FIVE_POINTS)                                                                   \
            return K(0.2) * (c + w + e + s + n);                                                   \
        if (rule == SKEWED_BOX)                                                                    \
            return K(0.07) * AT(-1, -1) + K(0.09) * n + K(0.11) * AT(1, -1) + K(0.13) * w +        \
                   K(0.17) * c + K(0.19) * e + K(0.05) * AT(-1, 1) + K(0.03) * s +                 \
                   K(0.15) * AT(1, 1);                                                             \
        if (c > n)                                                                                 \
            return F(sqrt)(F(fma)(K(0.3), AT(1, 1), c * c / 3));                                   \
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

double *model_at(const model *m, long step, long x, long y) {
    if (m->periodic[0])
        x = x < 0 ? m->cells[0] - 1 : x == m->cells[0] ? 0 : x;
    if (m->periodic[1])
        y = y < 0 ? m->cells[1] - 1 : y == m->cells[1] ? 0 : y;
    return &m->buffers[step % 2][(y + 1) * (m->cells[0] + 2) + x + 1];
}

double model_step(model *m) {
    long double sum = 0;
    for (int y = 0; y < m->cells[1]; y++) {
        for (int x = 0; x < m->cells[0]; x++) {
            double near[3][3];
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++)
                    AT(dx, dy) = *model_at(m, m->step, x + dx, y + dy);
            double next = m->narrow ? update_narrow(m->rule, near) : update_wide(m->rule, near);
            double change = m->narrow ? (float)next - (float)AT(0, 0) : next - AT(0, 0);
            *model_at(m, m->step + 1, x, y) = next;
            sum += change * change;
        }
    }
    m->step++;
    return sqrt((double)sum);
}
