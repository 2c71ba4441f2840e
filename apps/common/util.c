#include "common/util.h"

#include <stdio.h>
#include <stdlib.h>

void must(int result, const char *call) {
    if (!result)
        return;
    fprintf(stderr, "%s gave %d. %s\n", call, result, ovl_error_message());
    exit(EXIT_FAILURE);
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, int count) {
    qsort(values, count, sizeof *values, by_size);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
