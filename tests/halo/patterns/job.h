/* What a kernel works on. This and the *_cells.h files are both C and CUDA C++, so that a cell's
 * update is written once for the CPU, the GPU and the serial loop. */
#ifndef PATTERNS_JOB_H
#define PATTERNS_JOB_H

#include "kernel/kernel.h"

#include <math.h>

enum { MOST_ARRAYS = 15 };

typedef struct {
    int64_t at[OVL_AXES];
} point;

typedef struct {
    char *data; /* holds the cell `first` */
    point first;
    int64_t stride[OVL_AXES], component_stride;
} view;

typedef struct {
    int kernel; /* an UPDATE() of kernels.h */
    view arrays[MOST_ARRAYS];
    int from, to; /* arrays, for the kernels that work on more than one pair */
    int axis;
    int64_t index;
    double factor;
    const double *numerator, *denominator;
} job;

APP_INLINE int64_t volume(const ovl_box *box) {
    int64_t cells = 1;
    for (int a = 0; a < OVL_AXES; a++)
        cells *= box->hi[a] > box->lo[a] ? box->hi[a] - box->lo[a] : 0;
    return cells;
}

APP_INLINE point nth_cell(const ovl_box *box, int64_t n) {
    point cell;
    for (int a = 0; a < OVL_AXES; a++) {
        cell.at[a] = box->lo[a] + n % (box->hi[a] - box->lo[a]);
        n /= box->hi[a] - box->lo[a];
    }
    return cell;
}

APP_INLINE point moved(point cell, int axis, int64_t by) {
    for (int a = 0; a < OVL_AXES; a++)
        cell.at[a] += a == axis ? by : 0;
    return cell;
}

APP_INLINE char *element(const view *array, point cell, int component) {
    int64_t offset = component * array->component_stride;
    for (int a = 0; a < OVL_AXES; a++)
        offset += (cell.at[a] - array->first.at[a]) * array->stride[a];
    return array->data + offset;
}

/* For an update of `cell` in the job `j`. */
#define VALUE(type, array, where, component) (*(type *)element(&j->arrays[array], where, component))
#define NEAR(dx, dy) moved(moved(cell, 0, dx), 1, dy)
#define BESIDE(array, dx, dy) VALUE(double, array, NEAR(dx, dy), 0)
#define HERE(array) BESIDE(array, 0, 0)

#endif
