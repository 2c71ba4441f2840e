/* Random fills, and the baseline's kernels, in the terms of kernel/compile.h. */
#include "kernels.h"

/* The library compiles for the processor at hand. So that the baseline is no narrower, it has a
 * second version, which is chosen when the program starts. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__CUDACC__) && !defined(__clang__)
#define WIDE __attribute__((target_clones("fma", "default")))
#else
#define WIDE
#endif

#define fma_f32 fmaf
#define fma_f64 fma
#define U(dx, dy) AT(a.from, x + (dx), y + (dy))

KERNEL(fill_reals, fill_arguments) {
    EACH_CELL(x, y) {
        const row_place p = place_of(box, y);
        ((real *)a.to.data)[ELEMENT(a.to, p.z, x, p.y)] = (real)noise_at(a.values, x, p.y, p.z);
    }
}

KERNEL(fill_bytes, fill_arguments) {
    EACH_CELL(x, y) {
        const row_place p = place_of(box, y);
        ((uint8_t *)a.to.data)[ELEMENT(a.to, p.z, x, p.y)] =
            (uint8_t)noise_at(a.values, x, p.y, p.z);
    }
}

KERNEL(fill_second_frame, fill_arguments) {
    EACH_CELL(x, y) {
        AT(a.to, x, y) = (real)second_frame_at(a.columns, x, y);
    }
}

KERNEL(spread, spread_arguments) {
    EACH_CELL(x, y) {
        double across = (double)(x - box.lo[0]) / (double)(box.hi[0] - box.lo[0]) - 0.5;
        double down = (double)(y - box.lo[1]) / (double)(box.hi[1] - box.lo[1]) - 0.5;
        double power =
            noise_at(a.decades, x, y, 0) + 2 * a.corner * (across * across + down * down);
        AT(a.to, x, y) = (real)(AT(a.to, x, y) * exp10(power));
    }
}

KERNEL(move_columns, column_arguments) {
    EACH_CELL(x, y) {
        real *line = (real *)a.lines + y * a.pitch + x;
        if (a.packing)
            *line = AT(a.cells, y ? a.columns - 1 : 0, x);
        else
            AT(a.cells, y ? a.columns : -1, x) = *line;
    }
}

WIDE KERNEL(step_laplace, step_arguments) {
    EACH_CELL(x, y) {
        AT(a.to, x, y) = (real)0.25 * (U(1, 0) + U(-1, 0) + U(0, 1) + U(0, -1));
    }
}

WIDE KERNEL(step_polybench, step_arguments) {
    EACH_CELL(x, y) {
        AT(a.to, x, y) = (real)0.2 * (U(0, 0) + U(-1, 0) + U(1, 0) + U(0, 1) + U(0, -1));
    }
}

WIDE KERNEL(step_box, step_arguments) {
    EACH_CELL(x, y) {
        real sum = (real)BOX_CORNER * U(-1, -1);
        sum = TYPED(fma)((real)BOX_SIDE, U(0, -1), sum);
        sum = TYPED(fma)((real)BOX_CORNER, U(1, -1), sum);
        sum = TYPED(fma)((real)BOX_SIDE, U(-1, 0), sum);
        sum = TYPED(fma)((real)BOX_CENTRE, U(0, 0), sum);
        sum = TYPED(fma)((real)BOX_SIDE, U(1, 0), sum);
        sum = TYPED(fma)((real)BOX_CORNER, U(-1, 1), sum);
        sum = TYPED(fma)((real)BOX_SIDE, U(0, 1), sum);
        AT(a.to, x, y) = TYPED(fma)((real)BOX_CORNER, U(1, 1), sum);
    }
}

WIDE KERNEL(step_laplace_volume, step_arguments) {
    EACH_CELL(x, y) {
        const row_place p = place_of(box, y);
        const int64_t dy = a.from.pitch, dz = a.from.plane;
        const real *u = (const real *)a.from.data + ELEMENT(a.from, p.z, x, p.y);
        ((real *)a.to.data)[ELEMENT(a.to, p.z, x, p.y)] =
            (real)1 / 6 * (u[1] + u[-1] + u[dy] + u[-dy] + u[dz] + u[-dz]);
    }
}

/* In the order of bench_kernel. */
KERNELS(ENTRY(fill_reals), ENTRY(fill_bytes), ENTRY(fill_second_frame), ENTRY(spread),
        ENTRY(move_columns), ENTRY(step_laplace), ENTRY(step_polybench), ENTRY(step_box),
        ENTRY(step_laplace_volume));
