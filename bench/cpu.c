/* The speed of the 5-point rule in f64 on the CPU, beside a plain OpenMP loop in the same run. */
#include "arguments.h"
#include "basics.h"
#include "plain_loop.h"
#include "problems.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RUNS = 5 };

static list depths = {2, {AUTOMATIC_DEPTH, 1}};
static int64_t size[2] = {8192, 8192}, steps = 96;

static bool parse_option(int option) {
    switch (option) {
    case 's':
        return parse_pair(optarg, true, size);
    case 'f':
        return parse_depths(optarg, &depths);
    case 'n':
        return parse_count(optarg, &steps) && steps > 0;
    default:
        return false;
    }
}

static bool parse_arguments(int argc, char **argv) {
    static const struct option options[] = {{"size", required_argument, NULL, 's'},
                                            {"fuse", required_argument, NULL, 'f'},
                                            {"steps", required_argument, NULL, 'n'},
                                            {0}};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
        if (!parse_option(option))
            return false;
    return optind == argc;
}

static ovl_box framed(void) {
    return (ovl_box){{-1, -1, 0}, {size[0] + 1, size[1] + 1, 1}};
}

static double time_plain_loop(plain_loop *loop) {
    double start = MPI_Wtime();
    run_plain_loop(loop, steps);
    return MPI_Wtime() - start;
}

/* Overwrites the loop's spare buffer. */
static bool has_same_bits(const instance *it, const plain_loop *loop) {
    ovl_box box = framed();
    MUST(ovl_field_read(it->fields[0], &box, loop->next));
    return memcmp((const void *)loop->now, (const void *)loop->next, loop->bytes) == 0;
}

static void print_speed(double seconds[RUNS], double baseline) {
    double gcells = (double)size[0] * (double)size[1] * (double)steps / 1e9;
    double taken = median(seconds, RUNS);
    printf(" %.2f | %.2f-%.2f | %.2f |", gcells / taken, gcells / seconds[RUNS - 1],
           gcells / seconds[0], baseline / taken);
}

/* The contenders take turns, so that other work on the machine slows them alike. */
static bool compare(plain_loop *loop, const instance *instances, int count) {
    double plain[RUNS], library[MOST_ITEMS][RUNS];
    for (int run = 0; run < RUNS; run++) {
        plain[run] = time_plain_loop(loop);
        for (int d = 0; d < count; d++)
            library[d][run] = time_steps(&instances[d], steps);
    }
    double baseline = median(plain, RUNS);
    printf("| | fuse | Gcell/s | range | x plain loop | bits |\n|---|---|---|---|---|---|\n"
           "| plain loop | 1 |");
    print_speed(plain, baseline);
    printf(" |\n");
    bool right = true;
    for (int d = 0; d < count; d++) {
        bool same = has_same_bits(&instances[d], loop);
        printf("| library |");
        print_depth(&instances[d]);
        print_speed(library[d], baseline);
        printf(" %s |\n", same ? "the same" : "DIFFERENT");
        right &= same;
    }
    return right;
}

int main(int argc, char **argv) {
    if (!parse_arguments(argc, argv)) {
        fputs("usage: cpu [--size N|NXxNY] [--fuse auto,1,...] [--steps N]\n"
              "OVERLAP_THREADS sets the threads of both the library and the plain loop.\n",
              stderr);
        return 2;
    }
    MPI_Init(NULL, NULL);
    ovl_context *context;
    ovl_context_info info = OVL_INIT(ovl_context_info);
    MUST(
        ovl_context_create(OVL_CONTEXT(.comm = MPI_COMM_SELF, .device = OVL_DEVICE_CPU), &context));
    MUST(ovl_context_describe(context, &info));
    printf("5-point f64, %" PRId64 "x%" PRId64 ", %d threads; medians of %d runs of %" PRId64
           " steps, with no residual.\n\n",
           size[0], size[1], info.threads, RUNS, steps);
    fflush(stdout);

    instance instances[MOST_ITEMS];
    int count = depths.count;
    for (int d = 0; d < count; d++)
        instances[d] = open_instance(context, &problems[0], OVL_F64, size, depths.items[d]);
    plain_loop loop = open_plain_loop(size[0], size[1], info.threads);
    ovl_box box = framed();
    for (int d = 0; d < count; d++)
        MUST(ovl_field_write(instances[d].fields[0], &box, loop.now));

    bool right = compare(&loop, instances, count);

    close_plain_loop(&loop);
    for (int d = 0; d < count; d++)
        close_instance(&instances[d]);
    ovl_context_destroy(context);
    MPI_Finalize();
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
