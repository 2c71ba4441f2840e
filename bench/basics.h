/* What all the benchmarks share, with or without CUDA. */
#ifndef BENCH_BASICS_H
#define BENCH_BASICS_H

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* Returns the status of a call that fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        ovl_status tried = (call);                                                                 \
        if (tried)                                                                                 \
            return tried;                                                                          \
    } while (0)

/* Ends the program unless the library's or CUDA's result is 0. */
#define MUST(call) must(call, #call)
void must(int result, const char *call);

/* Leaves the values sorted. */
double median(double *values, int count);

#endif
