/* Runs Check tests under mpiexec. tests/launch picks the device and the transport through the
 * OVERLAP_* variables, so one suite covers every back end. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <check.h>
#include <overlap.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

#define OK(call)                                                                                   \
    do {                                                                                           \
        ovl_status got = (call);                                                                   \
        ck_assert_msg(got == OVL_OK, "%s: %s", #call, ovl_error_message());                        \
    } while (0)

/* The call fails with this status, and its message has these words. */
#define REFUSED(call, status, words)                                                               \
    do {                                                                                           \
        ovl_status got = (call);                                                                   \
        ck_assert_msg(got == (status) && strstr(ovl_error_message(), words),                       \
                      "%s gave status %d and '%.500s'", #call, got, ovl_error_message());          \
    } while (0)

#define GIVES(call, status) REFUSED(call, status, "")

extern ovl_context *context;
extern ovl_context_info world;

/* A context of this rank only, which lasts as long as `context`. */
ovl_context *context_alone(void);

/* Runs the tests up to a null, and returns the exit status: 77 if the back end cannot be had. */
int run_under_mpi(const TTest *const *tests);

/* The same for tests that need no MPI. */
int run_alone(const TTest *const *tests);

/* Whether TEST_QUICK is 1. docs/testing.md lists what that leaves out. */
bool is_quick(void);

/* Notes are printed if the test fails, and at once if TEST_VERBOSE is set. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void forget_notes(void);

/* A seeded sequence, the same on all ranks. The first differs with their number. */
void draw_seed(uint64_t seed);
void draw_seed_for_any_ranks(uint64_t seed);
int draw(int least, int most);
double draw_real(void);

/* One of the layouts that use all ranks. */
void draw_layout(int axes, int layout[OVL_AXES]);

/* Element i of an array of numbers. */
void put_element(void *elements, int64_t i, ovl_type type, double value);
double get_element(const void *elements, int64_t i, ovl_type type);

#endif
