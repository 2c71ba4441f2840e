/* Whole time steps of real schemes, written as stages. Lengths are in cells. */
#include "problems.h"

#include "common/util.h"

/* clang-format off */
#define LAPLACIAN(f) fma(-4.0, f(0, 0), (f(-1, 0) + f(1, 0)) + (f(0, -1) + f(0, 1)))
#define EXPANDED(...) OVL_RULE(__VA_ARGS__)

/* ---- Diffusion, and Cahn-Hilliard with its chemical potential ---- */

#define HEAT EXPANDED(u_next = fma(k, LAPLACIAN(u), u(0, 0));)

#define POTENTIAL EXPANDED(                                                                        \
    mu_next = fma(-kappa, LAPLACIAN(p), p(0, 0) * fma(p(0, 0), p(0, 0), -1.0));)
#define SEPARATE EXPANDED(p_next = fma(dt, LAPLACIAN(mu), p(0, 0));)

/* ---- Perona and Malik's diffusion, which stops at edges ---- */

static const char flow[] = OVL_RULE(
    static real flow(real difference, real edge) {
        real steepness = difference / edge;
        return difference * exp(-steepness * steepness);
    });

static const char flows[] = OVL_RULE(
    fx_next = flow(u(0, 0) - u(-1, 0), edge);
    fy_next = flow(u(0, 0) - u(0, -1), edge););

static const char denoise[] = OVL_RULE(
    u_next = fma(0.2, (fx(1, 0) - fx(0, 0)) + (fy(0, 1) - fy(0, 0)), u(0, 0)););

/* ---- Maxwell's equations on Yee's grid, in a conducting box ---- */

static const char magnetic_x[] = OVL_RULE(hx_next = fma(-ch, ez(0, 0) - ez(0, -1), hx(0, 0)););
static const char magnetic_y[] = OVL_RULE(hy_next = fma(ch, ez(0, 0) - ez(-1, 0), hy(0, 0)););

static const char electric[] = OVL_RULE(
    ez_next = fma(ce(0, 0), (hy(1, 0) - hy(0, 0)) - (hx(0, 1) - hx(0, 0)), ez(0, 0)););

static const double odd[] = {-1};

/* ---- Lattice Boltzmann: D2Q9, with BGK collisions, and bounce-back from a mask ---- */

static const char stream_and_collide[] = OVL_RULE(
    const real g[9] = {f[0](0, 0),   f[1](-1, 0), f[2](0, -1), f[3](1, 0), f[4](0, 1),
                       f[5](-1, -1), f[6](1, -1), f[7](1, 1),  f[8](-1, 1)};
    real east = g[1] + g[5] + g[8], west = g[3] + g[6] + g[7];
    real rho = (east + west) + (g[0] + g[2] + g[4]), inverse = 1 / rho;
    real ux = (east - west) * inverse;
    real uy = ((g[2] + g[5] + g[6]) - (g[4] + g[7] + g[8])) * inverse;
    real base = fma(-1.5, fma(ux, ux, uy * uy), 1.0), keep = 1 - omega;
    real straight = omega * (1.0 / 9) * rho, diagonal = 0.25 * straight;
    const real along[9] = {0, ux, uy, -ux, -uy, ux + uy, uy - ux, -(ux + uy), -(uy - ux)};
    const real back[9] = {g[0], g[3], g[4], g[1], g[2], g[7], g[8], g[5], g[6]};
    f_next[0] = solid(0, 0) ? g[0] : fma(4 * straight, base, keep * g[0]);
    for (int q = 1; q < 9; q++) {
        real shape = fma(along[q], fma(4.5, along[q], 3.0), base);
        real relaxed = fma(q < 5 ? straight : diagonal, shape, keep * g[q]);
        f_next[q] = solid(0, 0) ? back[q] : relaxed;
    });

static const double at_rest[] = {4.0 / 9,  1.0 / 9,  1.0 / 9,  1.0 / 9, 1.0 / 9,
                                 1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36};

/* ---- Elastic waves: velocities on faces, normal stresses in cells, shear stress on nodes ---- */

static const char slope[] = OVL_RULE(
    static real slope(real a, real b, real c, real d) {
        return fma(-1.0 / 24, d - a, 1.125 * (c - b));
    });

static const char velocity_x[] = OVL_RULE(
    real force = slope(sxx(-2, 0), sxx(-1, 0), sxx(0, 0), sxx(1, 0)) +
                 slope(sxy(0, -1), sxy(0, 0), sxy(0, 1), sxy(0, 2));
    vx_next = fma(buoyancy(0, 0), force, vx(0, 0)););

static const char velocity_y[] = OVL_RULE(
    real force = slope(sxy(-1, 0), sxy(0, 0), sxy(1, 0), sxy(2, 0)) +
                 slope(syy(0, -2), syy(0, -1), syy(0, 0), syy(0, 1));
    vy_next = fma(buoyancy(0, 0), force, vy(0, 0)););

static const char normal_stresses[] = OVL_RULE(
    real exx = slope(vx(-1, 0), vx(0, 0), vx(1, 0), vx(2, 0));
    real eyy = slope(vy(0, -1), vy(0, 0), vy(0, 1), vy(0, 2));
    real swelling = exx + eyy, twice = 2 * mu(0, 0);
    sxx_next = fma(twice, exx, fma(lambda(0, 0), swelling, sxx(0, 0)));
    syy_next = fma(twice, eyy, fma(lambda(0, 0), swelling, syy(0, 0))););

static const char shear_stress[] = OVL_RULE(
    real shear = slope(vx(0, -2), vx(0, -1), vx(0, 0), vx(0, 1)) +
                 slope(vy(-2, 0), vy(-1, 0), vy(0, 0), vy(1, 0));
    sxy_next = fma(mu(0, 0), shear, sxy(0, 0)););

/* ---- Euler's equations, with Rusanov's flux; q is the density, the momentum and the energy ---- */

static const char gas[] = OVL_RULE(
    static real pressure(real mx, real my, real energy, real ux, real uy) {
        return 0.4 * fma(-0.5, fma(mx, ux, my * uy), energy);
    }
    static real signal_speed(real density, real mx, real my, real energy) {
        real inverse = 1 / density, ux = mx * inverse, uy = my * inverse;
        return fmax(fabs(ux), fabs(uy)) + sqrt(1.4 * pressure(mx, my, energy, ux, uy) * inverse);
    });

static const char primitives[] = OVL_RULE(
    real inverse = 1 / q[0](0, 0), ux = q[1](0, 0) * inverse, uy = q[2](0, 0) * inverse;
    real here = pressure(q[1](0, 0), q[2](0, 0), q[3](0, 0), ux, uy);
    u_next = ux;
    v_next = uy;
    p_next = here;
    c_next = sqrt(1.4 * here * inverse););

/* Twice the flux through the low face. The cell beyond it is at (dx, dy). */
#define RUSANOV(flux, w, normal, dx, dy) OVL_RULE({                                                \
    real speed = fmax(fabs(w(dx, dy)) + c(dx, dy), fabs(w(0, 0)) + c(0, 0));                       \
    for (int k = 0; k < 4; k++) {                                                                  \
        real sum = fma(q[k](dx, dy), w(dx, dy) + speed, q[k](0, 0) * (w(0, 0) - speed));           \
        if (k == (normal))                                                                         \
            sum += p(dx, dy) + p(0, 0);                                                            \
        if (k == 3)                                                                                \
            sum = fma(p(dx, dy), w(dx, dy), fma(p(0, 0), w(0, 0), sum));                           \
        flux##_next[k] = sum;                                                                      \
    }                                                                                              \
})

static const char conserve[] = OVL_RULE(
    real half_dt = 0.5 * cfl / fastest;
    for (int k = 0; k < 4; k++)
        q_next[k] = fma(-half_dt, (fx[k](1, 0) - fx[k](0, 0)) + (fy[k](0, 1) - fy[k](0, 0)),
                        q[k](0, 0)););

static const double subsonic[] = {1, 0.2, 0.2, 2.5};

/* ---- Advection: Jiang and Shu's WENO5, and three stages of Runge-Kutta ---- */

/* The value between c and d. The weights are brought to one denominator, to divide only once. */
static const char weno[] = OVL_RULE(
    static real roughness(real bend, real slope) {
        real beta = fma(13.0 / 3 * bend, bend, fma(slope, slope, 4e-6));
        return beta * beta;
    }
    static real weno(real a, real b, real c, real d, real e) {
        real ab = b - a, bc = c - b, cd = d - c, de = e - d;
        real r0 = roughness(bc - ab, fma(3.0, bc, -ab)), r1 = roughness(cd - bc, bc + cd);
        real r2 = roughness(de - cd, fma(3.0, cd, -de));
        real w0 = r1 * r2, w1 = 6 * r0 * r2, w2 = 3 * r0 * r1;
        real rise = fma(w0, fma(5.0, bc, -2 * ab), w1 * fma(2.0, cd, bc));
        return fma(fma(w2, fma(4.0, cd, -de), rise), 1.0 / 6 / (w0 + w1 + w2), c);
    });

#define FACES(f) OVL_RULE(                                                                         \
    fx_next = weno(f(-3, 0), f(-2, 0), f(-1, 0), f(0, 0), f(1, 0));                                \
    fy_next = weno(f(0, -3), f(0, -2), f(0, -1), f(0, 0), f(0, 1));)
#define FORWARD(f) fma(-cy, fy(0, 1) - fy(0, 0), fma(-cx, fx(1, 0) - fx(0, 0), f(0, 0)))

#define EVOLVE ovl_stencil_evolve
#define INPUT ovl_stencil_input

const problem schemes[] = {
    {"heat", .stages = {HEAT}, .parameters = {{"k", 0.2}},
     .operands = {{EVOLVE, "u", 1, 2, OVL_WALL_MIRROR}}},

    {"cahn-hilliard", .stages = {POTENTIAL, SEPARATE}, .parameters = {{"kappa", 0.5}, {"dt", 0.01}},
     .operands = {{EVOLVE, "p", -0.5, 0.5, OVL_WALL_MIRROR}},
     .temporaries = {{.name = "mu", .wall = OVL_WALL_MIRROR}}},

    {"perona-malik", .prelude = flow, .stages = {flows, denoise}, .parameters = {{"edge", 0.6}},
     .operands = {{EVOLVE, "u", 1, 2, OVL_WALL_COPY}},
     .temporaries = {{.name = "fx", .centring = OVL_X_FACE}, {.name = "fy", .centring = OVL_Y_FACE}}},

    {"fdtd", .stages = {magnetic_x, magnetic_y, electric}, .parameters = {{"ch", 0.5}}, .source = "ez",
     .operands = {{EVOLVE, "ez", -1, 1, OVL_WALL_MIRROR, .wall_values = odd},
                  {EVOLVE, "hx", -1, 1, .centring = OVL_Y_FACE},
                  {EVOLVE, "hy", -1, 1, .centring = OVL_X_FACE},
                  {INPUT, "ce", 0.1, 0.5}}},

    {"lbm", .stages = {stream_and_collide}, .parameters = {{"omega", 1.5}},
     .periodic = {true, true},
     .operands = {{EVOLVE, "f", 0.95, 1.05, .components = 9, .scales = at_rest},
                  {INPUT, "solid", 0, 1 / 0.95, .is_mask = true}}}, /* one cell in 20 */

    {"elastic", .prelude = slope, .stages = {velocity_x, velocity_y, normal_stresses, shear_stress},
     .operands = {{EVOLVE, "vx", -1, 1, OVL_WALL_CONSTANT, OVL_X_FACE},
                  {EVOLVE, "vy", -1, 1, OVL_WALL_CONSTANT, OVL_Y_FACE},
                  {EVOLVE, "sxx", -1, 1, OVL_WALL_CONSTANT},
                  {EVOLVE, "syy", -1, 1, OVL_WALL_CONSTANT},
                  {EVOLVE, "sxy", -1, 1, OVL_WALL_CONSTANT, OVL_NODE},
                  {INPUT, "buoyancy", 0.2, 0.3, OVL_WALL_COPY},
                  {INPUT, "lambda", 0.2, 0.3, OVL_WALL_COPY},
                  {INPUT, "mu", 0.1, 0.2, OVL_WALL_COPY}}},

    {"euler", .prelude = gas, .parameters = {{"cfl", 0.4}},
     .stages = {primitives, RUSANOV(fx, u, 1, -1, 0) RUSANOV(fy, v, 2, 0, -1), conserve},
     .greatest = {"fastest", "signal_speed(q[0](0, 0), q[1](0, 0), q[2](0, 0), q[3](0, 0))"},
     .operands = {{EVOLVE, "q", 0.9, 1.1, OVL_WALL_COPY, .components = 4, .scales = subsonic}},
     .temporaries = {{.name = "u", .wall = OVL_WALL_COPY}, {.name = "v", .wall = OVL_WALL_COPY},
                     {.name = "p", .wall = OVL_WALL_COPY}, {.name = "c", .wall = OVL_WALL_COPY},
                     {.name = "fx", .centring = OVL_X_FACE, .components = 4},
                     {.name = "fy", .centring = OVL_Y_FACE, .components = 4}}},

    {"weno", .prelude = weno, .parameters = {{"cx", 0.3}, {"cy", 0.2}},
     .stages = {FACES(u), EXPANDED(v_next = FORWARD(u);),
                FACES(v), EXPANDED(v_next = fma(0.25, FORWARD(v), 0.75 * u(0, 0));),
                FACES(v), EXPANDED(u_next = fma(2.0 / 3, FORWARD(v) - u(0, 0), u(0, 0));)},
     .operands = {{EVOLVE, "u", 1, 2, OVL_WALL_COPY}},
     .temporaries = {{.name = "v", .wall = OVL_WALL_COPY}, {.name = "fx", .centring = OVL_X_FACE},
                     {.name = "fy", .centring = OVL_Y_FACE}}},
};
/* clang-format on */

const char *scheme_name(int index) {
    return index < COUNT(schemes) ? schemes[index].name : NULL;
}
