/* Runs Check tests under mpiexec. runner.py picks the device and the transport through the
 * OVERLAP_* variables, so one suite covers every back end. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include "objects.h"

#include <check.h>
#include <overlap.h>
#include <string.h>

/* For what this thread allocates from here on. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define EXCUSE_LEAKS() __lsan_disable()
#else
#define EXCUSE_LEAKS()
#endif

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* A case. They run in the order of their file, and the files in that of the Makefile. One whose
 * condition is false is reported as skipped. After a failure the runner starts the program again
 * behind that case, so a case that makes what later ones use is a SETUP, which runs each time. */
#define TEST(name) DEFINE_CASE(name, true, false)
#define TEST_IF(condition, name) DEFINE_CASE(name, condition, false)
#define SETUP(name) DEFINE_CASE(name, true, true)

#define DEFINE_CASE(name, condition, is_setup)                                                     \
    static void name(int iteration);                                                               \
    static bool name##_applies(void) {                                                             \
        return condition;                                                                          \
    }                                                                                              \
    __attribute__((constructor)) static void name##_add(void) {                                    \
        add_case((TTest){#name, name, __FILE__, __LINE__}, name##_applies, is_setup);              \
    }                                                                                              \
    static void name(int iteration)

void add_case(TTest test, bool (*applies)(void), bool is_setup);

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
#define BAD(call, words) REFUSED(call, OVL_ERR_ARGUMENT, words)

extern ovl_context *context;
extern ovl_context_info world;

/* Whether its transport works on the stream, and so in graphs. */
static inline bool is_on_stream(void) {
    return world.device == OVL_DEVICE_GPU && world.transport != OVL_TRANSPORT_MPI;
}

/* A context of this rank only, which lasts as long as `context`. */
ovl_context *context_alone(void);

enum { SKIP = 77 };

/* Runs the cases up to the first failure, and returns the exit status: SKIP if the back end cannot
 * be had. A program with no main of its own does this. */
int run_mpi_tests(void);

/* The same for cases that need no MPI. */
int run_unit_tests(void);

/* A barrier outside the library. It sleeps, and so starves no rank that shares its core. */
void meet_all_ranks(void);

/* Sets a locale that writes 1234.5 as 1.234,5, or says why it cannot. */
bool use_decimal_commas(void);

/* Whether TEST_QUICK is 1. */
bool is_quick(void);

/* Notes are printed if the test fails, and at once if TEST_VERBOSE is set. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void forget_notes(void);

/* A seeded sequence, the same on all ranks. The first differs with their number. */
void draw_seed(uint64_t seed);
void draw_seed_for_any_ranks(uint64_t seed);
int draw(int least, int most);
double draw_real(void);

/* Up to `last` in the order of ovl_type, with OVL_I64 for half of the OVL_I32. */
ovl_type draw_type(ovl_type last);

/* One of the layouts that use all ranks. */
void draw_layout(int axes, int layout[OVL_AXES]);

/* Element i of an array of numbers. */
void put_element(void *elements, int64_t i, ovl_type type, double value);
double get_element(const void *elements, int64_t i, ovl_type type);

#endif
