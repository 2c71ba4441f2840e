/* A pass over one patch on the CPU, compiled with each rule.
 *
 * The sweep goes down the patch once. Each row that it reads lets step 1 make the row above, which
 * lets step 2 make the row above that, and so on. A step keeps only its last three rows, so all
 * but the first read and the last write stay in cache. Earlier steps cover a wider area, one cell
 * more on each side for each step still to come. */

typedef struct {
    const ovl_pass *pass;
    const int *lo, *hi;
    long long step; /* taken before the pass */
    real *scratch;
    long long scratch_pitch;
    const real *rows[OVL_MOST_STEPS][3]; /* each step's last rows, from the patch's first column */
} sweep;

static void update_row(const real *restrict north, const real *restrict middle,
                       const real *restrict south, real *restrict out, long from, long to) {
#pragma omp simd
    for (long x = from; x < to; x++)
        out[x] = ovl_rule((ovl_near){{{north[x - 1], north[x], north[x + 1]},
                                      {middle[x - 1], middle[x], middle[x + 1]},
                                      {south[x - 1], south[x], south[x + 1]}}});
}

static real squared_change(const real *before, const real *after, long count) {
    real sum = 0;
#pragma omp simd reduction(+ : sum)
    for (long x = 0; x < count; x++)
        sum += (after[x] - before[x]) * (after[x] - before[x]);
    return sum;
}

static int slot(int y) {
    return (y + 3 * OVL_MOST_STEPS) % 3;
}

/* Makes row y as it is after t steps of the pass. */
static void make_row(sweep *s, int t, int y, double *sums) {
    const ovl_pass *pass = s->pass;
    const int x0 = s->lo[0], width = s->hi[0] - x0, spare = pass->steps - t;
    const int last = t == pass->steps;

    for (int side = 0; side < 2; side++) {
        if (pass->frame[1][side] && (side ? y >= pass->size[1] : y < 0)) {
            s->rows[t][slot(y)] = ovl_frame(pass, 1, side, s->step + t) + x0;
            return;
        }
    }

    const int west = pass->frame[0][0] && x0 - spare < 0;
    const int east = pass->frame[0][1] && s->hi[0] + spare > pass->size[0];
    const int from = west ? -x0 : -spare, to = east ? pass->size[0] - x0 : width + spare;
    real *out = last ? (real *)pass->to + y * pass->pitch + x0
                     : s->scratch + (3 * t + slot(y)) * s->scratch_pitch + OVL_MOST_STEPS;
    if (t > 0) {
        const real *const *in = s->rows[t - 1];
        update_row(in[slot(y - 1)], in[slot(y)], in[slot(y + 1)], out, from, to);
        if (sums && y >= s->lo[1] && y < s->hi[1])
            sums[t - 1] += squared_change(in[slot(y)], out, width);
    } else {
        const real *in = (const real *)pass->from + y * pass->pitch + x0;
        if (!west && !east) {
            s->rows[0][slot(y)] = in;
            return;
        }
        __builtin_memcpy(out + from, in + from, (to - from) * sizeof *in);
    }
    if (west)
        out[from - 1] = ovl_frame(pass, 0, 0, s->step + t)[y];
    if (east)
        out[to] = ovl_frame(pass, 0, 1, s->step + t)[y];
    if (!last)
        s->rows[t][slot(y)] = out;
}

/* Scratch has three rows a step, each the patch's width plus OVL_MOST_STEPS on both sides.
 * If sums is not null, each step's squared change is added to it. */
void ovl_sweep(const ovl_pass *pass, const int lo[2], const int hi[2], void *scratch,
               long long scratch_pitch, double *sums) {
    sweep s = {pass, lo, hi, pass->control->step + pass->offset, scratch, scratch_pitch, {{0}}};
    const int top = lo[1] - pass->steps;
    for (int y = top; y < hi[1] + pass->steps; y++)
        for (int t = 0; t <= pass->steps && y - t >= top + t; t++)
            make_row(&s, t, y - t, sums);
}
