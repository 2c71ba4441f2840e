/* The speed of rules on one GPU, fused and unfused, beside the copy bound of the same run. */
#include "arguments.h"
#include "problems.h"
#include "support.h"

#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { RUNS = 5, TRIAL_PASSES = 4, CHECKED_PASSES = 3, COPIED_SIZE = 16384 };
static const double SECONDS_A_RUN = 0.08;

/* Primes, so that strips and patches end raggedly. */
static const int64_t checked_size[2] = {2039, 1021};

static list chosen_problems, chosen_types, depths = {2, {AUTOMATIC_DEPTH, 1}};
static int64_t size[2] = {16384, 16384};
static bool only_plan;

static const char *type_name(int type) {
    return type == OVL_I32 || type == OVL_BYTES ? "" : ovl_type_name(type);
}

static bool parse_option(int option) {
    switch (option) {
    case 'o':
        return parse_names(optarg, problem_name, &chosen_problems);
    case 't':
        return parse_names(optarg, type_name, &chosen_types);
    case 's':
        return parse_pair(optarg, true, size);
    case 'f':
        return parse_depths(optarg, &depths);
    case 'p':
        only_plan = true;
        return true;
    default:
        return false;
    }
}

static bool is_chosen(int index, ovl_type type) {
    return list_allows(&chosen_problems, index) && list_allows(&chosen_types, type) &&
           (problems[index].bytes ? type == OVL_U8 : type == OVL_F32 || type == OVL_F64);
}

static bool parse_arguments(int argc, char **argv) {
    static const struct option options[] = {
        {"only", required_argument, NULL, 'o'}, {"type", required_argument, NULL, 't'},
        {"size", required_argument, NULL, 's'}, {"fuse", required_argument, NULL, 'f'},
        {"plan", no_argument, NULL, 'p'},       {0}};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
        if (!parse_option(option))
            return false;
    bool any = false;
    for (int index = 0; problem_name(index); index++)
        for (ovl_type type = 0; type < OVL_BYTES; type++)
            any |= is_chosen(index, type);
    return any && optind == argc;
}

static void print_usage(void) {
    fputs("usage: rules [--only RULE,...] [--type f32,f64,u8] [--size N|NXxNY]\n"
          "             [--fuse auto,1,...] [--plan]\n"
          "--plan compiles into the cache, and runs nothing. Only life has type u8. The rules:\n ",
          stderr);
    for (int index = 0; problem_name(index); index++)
        fprintf(stderr, " %s", problem_name(index));
    fputs("\n", stderr);
}

static void copy(void *user) {
    const array *pair = user;
    MUST(
        cudaMemcpyAsync(pair[1].data, pair[0].data, pair->bytes, cudaMemcpyDeviceToDevice, stream));
}

/* Bytes read plus bytes written, a second. */
static double measure_copy_rate(void) {
    ovl_grid *grid = open_grid(COPIED_SIZE, COPIED_SIZE, false, false);
    array pair[2] = {open_array(grid, OVL_F64, 0), open_array(grid, OVL_F64, 0)};
    contender copier = {NULL, copy, pair};
    race(&copier, 1, 2);
    close_array(&pair[0]);
    close_array(&pair[1]);
    ovl_grid_destroy(grid);
    return 2e6 * (double)pair->bytes / copier.microseconds[0];
}

static ovl_field_info describe(const ovl_field *field) {
    ovl_field_info info = OVL_INIT(ovl_field_info);
    MUST(ovl_field_describe(field, &info));
    return info;
}

static void fill(const instance *it) {
    for (int f = 0; f < operands_of(it->problem); f++) {
        const operand *o = &it->problem->operands[f];
        ovl_field_info info = describe(it->fields[f]);
        MUST(launch_fill_field(&info, o->low, o->high, f, stream));
    }
    MUST(cudaStreamSynchronize(stream));
}

static uint64_t checksum_after(const instance *it, int64_t steps) {
    uint64_t checksum;
    fill(it);
    time_steps(it, steps);
    MUST(ovl_field_checksum(it->fields[0], NULL, &checksum));
    return checksum;
}

static bool equals_single_steps(const problem *p, ovl_type type, int depth) {
    if (depth == 1)
        return true;
    instance fused = open_instance(context, p, type, checked_size, depth);
    instance single = open_instance(context, p, type, checked_size, 1);
    int64_t steps = (int64_t)CHECKED_PASSES * depth;
    bool equal = only_plan || (fused.depth == depth &&
                               checksum_after(&fused, steps) == checksum_after(&single, steps));
    close_instance(&fused);
    close_instance(&single);
    return equal;
}

/* Zeros and NaNs would give equal checksums too, and may run at another speed. */
static bool has_ordinary_values(const instance *it) {
    ovl_quantity greatest = {OVL_MAX_NORM, {it->fields[0]}};
    ovl_reduction *reduction;
    double norm;
    MUST(ovl_reduction_create(OVL_REDUCTION(.quantities = &greatest, .count = 1), &reduction));
    MUST(ovl_reduction_run(reduction, &norm, stream));
    ovl_reduction_destroy(reduction);
    return isnormal(norm);
}

/* An even number of whole passes. The first run only warms up. */
static int64_t choose_steps(const instance *it) {
    int64_t steps = (int64_t)TRIAL_PASSES * it->depth;
    fill(it);
    time_steps(it, steps);
    return steps * (int64_t)ceil(SECONDS_A_RUN / time_steps(it, steps));
}

static void print_speed(const instance *it, double copy_rate) {
    int64_t steps = choose_steps(it);
    double rates[RUNS];
    for (int run = 0; run < RUNS; run++) {
        fill(it); /* smoothed values draw less power */
        rates[run] = (double)size[0] * (double)size[1] * (double)steps / time_steps(it, steps);
    }
    double rate = median(rates, RUNS);
    int cell_bytes = (operands_of(it->problem) + 1) * describe(it->fields[0]).element_bytes;
    printf(" %" PRId64 " | %.0f | %.0f-%.0f | %d | %.2f |", steps, rate / 1e9, rates[0] / 1e9,
           rates[RUNS - 1] / 1e9, cell_bytes, rate * cell_bytes / copy_rate);
}

/* A wrong row does not end the program, so that the others are still measured. */
static bool print_row(const problem *p, ovl_type type, int depth, double copy_rate) {
    instance it = open_instance(context, p, type, size, depth);
    printf("| %s | %s |", p->name, ovl_type_name(type));
    print_depth(&it);
    const char *fault = equals_single_steps(p, type, it.depth) ? NULL : "differs from single steps";
    if (!fault && !only_plan) {
        print_speed(&it, copy_rate);
        fault = has_ordinary_values(&it) ? NULL : "the values vanished or are not finite";
    }
    if (fault)
        printf(" FAILED: %s", fault);
    printf("\n");
    fflush(stdout);
    close_instance(&it);
    return !fault;
}

static bool print_rows_of(const problem *p, ovl_type type, double copy_rate) {
    if (p->unfused)
        return print_row(p, type, 1, copy_rate);
    bool right = true;
    for (int d = 0; d < depths.count; d++)
        right &= print_row(p, type, depths.items[d], copy_rate);
    return right;
}

int main(int argc, char **argv) {
    static const ovl_type types[] = {OVL_F32, OVL_F64, OVL_U8};
    if (!parse_arguments(argc, argv)) {
        print_usage();
        return 2;
    }
    const char *model =
        bench_open_with(OVL_CONTEXT(.comm = MPI_COMM_SELF, .device = OVL_DEVICE_GPU));
    double copy_rate = only_plan ? 0 : measure_copy_rate();
    if (!only_plan)
        printf("%s: copies %.2f TB/s, read plus written.\n"
               "%" PRId64 "x%" PRId64 "; medians of %d runs of whole passes, with no residual.\n\n"
               "| rule | type | fuse | steps | Gcell/s | range | bytes a cell | x copy bound |\n"
               "|---|---|---|---|---|---|---|---|\n",
               model, copy_rate / 1e12, size[0], size[1], RUNS);
    bool right = true;
    for (int index = 0; problem_name(index); index++)
        for (int t = 0; t < COUNT(types); t++)
            if (is_chosen(index, types[t]))
                right &= print_rows_of(&problems[index], types[t], copy_rate);
    bench_close();
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
