/* Rules and schemes on three axes. Lengths are in cells. */
#include "problems.h"

#include "common/util.h"

/* clang-format off */
#define EXPANDED(...) OVL_RULE(__VA_ARGS__)
#define SIX_AT(k)                                                                                  \
    (((u(-(k), 0, 0) + u(k, 0, 0)) + (u(0, -(k), 0) + u(0, k, 0))) +                               \
     (u(0, 0, -(k)) + u(0, 0, k)))

#define HEAT EXPANDED(u_next = fma(k, fma(-6.0, u(0, 0, 0), SIX_AT(1)), u(0, 0, 0));)

#define RELAX OVL_RULE(                                                                            \
    u_next = 1.0 / 6 * (u(1, 0, 0) + u(-1, 0, 0) + u(0, 1, 0) + u(0, -1, 0) + u(0, 0, 1) +         \
                        u(0, 0, -1));)

/* They all differ and sum to 1, and none is a power of two. */
#define THREE_FROM(k) (k) / 1080.0, ((k) + 1) / 1080.0, ((k) + 2) / 1080.0
#define NINE_FROM(k) THREE_FROM(k), THREE_FROM((k) + 3), THREE_FROM((k) + 6)
static const double box[] = {NINE_FROM(27), NINE_FROM(36), NINE_FROM(45)};

/* ---- Acoustic waves of order 8. c is (v dt / dx)^2, which is stable up to 0.205. ---- */

#define ACOUSTIC EXPANDED(                                                                         \
    real laplacian = -205.0 / 24 * u(0, 0, 0);                                                     \
    laplacian = fma(8.0 / 5, SIX_AT(1), laplacian);                                                \
    laplacian = fma(-1.0 / 5, SIX_AT(2), laplacian);                                               \
    laplacian = fma(8.0 / 315, SIX_AT(3), laplacian);                                              \
    laplacian = fma(-1.0 / 560, SIX_AT(4), laplacian);                                             \
    u_next = fma(c(0, 0, 0), laplacian, fma(2.0, u(0, 0, 0), -u_prev(0, 0, 0)));)

/* ---- Maxwell's equations on Yee's grid: E on faces, odd about the sides, and H on edges ---- */

static const char faraday[] = OVL_RULE(
    hx_next = fma(-ch, (ez(0, 0, 0) - ez(0, -1, 0)) - (ey(0, 0, 0) - ey(0, 0, -1)), hx(0, 0, 0));
    hy_next = fma(-ch, (ex(0, 0, 0) - ex(0, 0, -1)) - (ez(0, 0, 0) - ez(-1, 0, 0)), hy(0, 0, 0));
    hz_next = fma(-ch, (ey(0, 0, 0) - ey(-1, 0, 0)) - (ex(0, 0, 0) - ex(0, -1, 0)), hz(0, 0, 0)););

static const char ampere[] = OVL_RULE(
    ex_next = fma(ce, (hz(0, 1, 0) - hz(0, 0, 0)) - (hy(0, 0, 1) - hy(0, 0, 0)), ex(0, 0, 0));
    ey_next = fma(ce, (hx(0, 0, 1) - hx(0, 0, 0)) - (hz(1, 0, 0) - hz(0, 0, 0)), ey(0, 0, 0));
    ez_next = fma(ce, (hy(1, 0, 0) - hy(0, 0, 0)) - (hx(0, 1, 0) - hx(0, 0, 0)), ez(0, 0, 0)););

static const double odd[] = {-1};

/* ---- Lattice Boltzmann: D3Q19, with BGK collisions, and bounce-back from a mask ---- */

/* Each odd direction is followed by its opposite. */
static const char stream_and_collide[] = OVL_RULE(
    const real g[19] = {f[0](0, 0, 0),
                        f[1](-1, 0, 0),   f[2](1, 0, 0),  f[3](0, -1, 0),  f[4](0, 1, 0),
                        f[5](0, 0, -1),   f[6](0, 0, 1),
                        f[7](-1, -1, 0),  f[8](1, 1, 0),  f[9](-1, 1, 0),  f[10](1, -1, 0),
                        f[11](-1, 0, -1), f[12](1, 0, 1), f[13](-1, 0, 1), f[14](1, 0, -1),
                        f[15](0, -1, -1), f[16](0, 1, 1), f[17](0, -1, 1), f[18](0, 1, -1)};
    real rho = g[0], net[9];
    for (int q = 0; q < 9; q++) {
        rho += g[2 * q + 1] + g[2 * q + 2];
        net[q] = g[2 * q + 1] - g[2 * q + 2];
    }
    real inverse = 1 / rho;
    real ux = (net[0] + (net[3] + net[4]) + (net[5] + net[6])) * inverse;
    real uy = (net[1] + (net[3] - net[4]) + (net[7] + net[8])) * inverse;
    real uz = (net[2] + (net[5] - net[6]) + (net[7] - net[8])) * inverse;
    real base = fma(-1.5, fma(ux, ux, fma(uy, uy, uz * uz)), 1.0), keep = 1 - omega;
    real straight = omega * (1.0 / 18) * rho, diagonal = 0.5 * straight;
    const real along[9] = {ux, uy, uz, ux + uy, ux - uy, ux + uz, ux - uz, uy + uz, uy - uz};
    f_next[0] = solid(0, 0, 0) ? g[0] : fma(6 * straight, base, keep * g[0]);
    for (int q = 0; q < 9; q++) {
        real weight = q < 3 ? straight : diagonal, even = fma(4.5 * along[q], along[q], base);
        real forth = fma(weight, fma(3.0, along[q], even), keep * g[2 * q + 1]);
        real back = fma(weight, fma(-3.0, along[q], even), keep * g[2 * q + 2]);
        f_next[2 * q + 1] = solid(0, 0, 0) ? g[2 * q + 2] : forth;
        f_next[2 * q + 2] = solid(0, 0, 0) ? g[2 * q + 1] : back;
    });

#define SIX_OF(weight) weight, weight, weight, weight, weight, weight
static const double at_rest[] = {1.0 / 3, SIX_OF(1.0 / 18), SIX_OF(1.0 / 36), SIX_OF(1.0 / 36)};

#define EVOLVE ovl_stencil_evolve
#define INPUT ovl_stencil_input

const problem volumes[] = {
    {"heat", .stages = {HEAT}, .parameters = {{"k", 0.15}},
     .operands = {{EVOLVE, "u", 1, 2, OVL_WALL_MIRROR}}},

    {"laplace", RELAX, .reach = OVL_ALL_SIDES(1), {{EVOLVE, "u", 0, 1}},
     .baseline = STEP_LAPLACE_VOLUME},

    {"box", .weights = box, OVL_ALL_SIDES(1), {{EVOLVE, "u", 1, 2, OVL_WALL_CONSTANT}}},

    {"wave8v", .stages = {ACOUSTIC},
     .operands = {{EVOLVE, "u", -1, 1, OVL_WALL_CONSTANT}, {ovl_stencil_remember, "u", -1, 1},
                  {INPUT, "c", 0.05, 0.2}}},

    {"fdtd", .stages = {faraday, ampere}, .parameters = {{"ch", 0.55}, {"ce", 0.55}},
     .operands = {{EVOLVE, "ex", -1, 1, OVL_WALL_MIRROR, OVL_X_FACE, .wall_values = odd},
                  {EVOLVE, "ey", -1, 1, OVL_WALL_MIRROR, OVL_Y_FACE, .wall_values = odd},
                  {EVOLVE, "ez", -1, 1, OVL_WALL_MIRROR, OVL_Z_FACE, .wall_values = odd},
                  {EVOLVE, "hx", -1, 1, .centring = OVL_Y_FACE | OVL_Z_FACE},
                  {EVOLVE, "hy", -1, 1, .centring = OVL_X_FACE | OVL_Z_FACE},
                  {EVOLVE, "hz", -1, 1, .centring = OVL_X_FACE | OVL_Y_FACE}}},

    {"lbm", .stages = {stream_and_collide}, .parameters = {{"omega", 1.5}},
     .periodic = {true, true, true},
     .operands = {{EVOLVE, "f", 0.95, 1.05, .components = 19, .scales = at_rest},
                  {INPUT, "solid", 0, 1 / 0.95, .is_mask = true}}}, /* one cell in 20 */
};
/* clang-format on */

const char *volume_name(int index) {
    return index < COUNT(volumes) ? volumes[index].name : NULL;
}
