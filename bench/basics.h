/* What all the benchmarks share, with or without CUDA. */
#ifndef BENCH_BASICS_H
#define BENCH_BASICS_H

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* Ends the program unless the library's, CUDA's or NCCL's result is 0. */
#define MUST(call) must(call, #call)
void must(int result, const char *call);

/* Leaves the values sorted. Their count is odd. */
double median(double *values, int count);

#endif
