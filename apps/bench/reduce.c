/* The rate at which reductions read, beside a kernel that only reads. */
#include "support.h"

#include <stdio.h>

enum { SIZE = 16384, CALLS = 2, OPERATIONS = OVL_ERROR_NORM + 1 };

static double *results;

static void read_only(void *user) {
    const array *a = user;
    MUST(launch_read(a->data, a->bytes, stream));
}

static void reduce(void *reduction) {
    MUST(ovl_reduction_queue(reduction, results, stream));
}

static int arrays_of(int operation) {
    return operation == OVL_ERROR_NORM ? 3 : operation == OVL_DOT ? 2 : 1;
}

static void measure(ovl_grid *grid, ovl_type type, spread how) {
    static const char *const names[] = {"-1 to 1", "a bump", "1e-20 to 1e20", "1e-150 to 1e150"};
    array arrays[3];
    for (int a = 0; a < 3; a++) {
        arrays[a] = open_array(grid, type, 1);
        MUST(launch_fill(arrays[a].data, type, SIZE + 2, SIZE + 2, how, stream));
    }
    contender all[1 + OPERATIONS] = {{NULL, read_only, arrays}};
    for (int operation = 0; operation < OPERATIONS; operation++) {
        ovl_quantity quantity = {operation, .atol = 1e-6, .rtol = 1e-3};
        for (int a = 0; a < arrays_of(operation); a++)
            quantity.fields[a] = arrays[a].field;
        ovl_reduction *reduction;
        MUST(ovl_reduction_create(OVL_REDUCTION(.quantities = &quantity, .count = 1), &reduction));
        all[1 + operation] = (contender){NULL, reduce, reduction};
    }
    race(all, COUNT(all), CALLS);
    double bound = all[0].microseconds[0];
    printf("| %s | %s | %.2f |", ovl_type_name(type), names[how],
           (double)arrays[0].bytes / bound / 1e6);
    for (int operation = 0; operation < OPERATIONS; operation++) {
        printf(" %.2f |", arrays_of(operation) * bound / all[1 + operation].microseconds[0]);
        ovl_reduction_destroy(all[1 + operation].user);
    }
    printf("\n");
    for (int a = 0; a < 3; a++)
        close_array(&arrays[a]);
}

int main(void) {
    bench_open();
    MUST(cudaMalloc((void **)&results, sizeof *results));
    ovl_grid *grid = open_grid(SIZE, SIZE, false, false);
    printf(
        "\n| %dx%d | values | plain read, TB/s | sum | dot | min | max | L2 | max norm | error |\n"
        "|---|---|---|---|---|---|---|---|---|---|\n",
        SIZE, SIZE);
    for (spread how = UNIFORM; how <= WIDE; how++)
        measure(grid, OVL_F32, how);
    for (spread how = UNIFORM; how <= EXTREME; how++)
        measure(grid, OVL_F64, how);
    ovl_grid_destroy(grid);
    bench_close();
}
