/* The one way to report an error and the one way to pass it on. */
#ifndef OVL_CORE_STATUS_H
#define OVL_CORE_STATUS_H

#include "overlap.h"

enum { OVL_MESSAGE_BYTES = 4096 };

/* How many failures this thread has had. */
unsigned ovl_error_count(void);

/* Repeats the status, so that static analysis can see that a failure is one. */
#define OVL_FAIL(status, ...) (ovl_error_set(status, __VA_ARGS__), status)

#define OVL_TRY(call)                                                                              \
    do {                                                                                           \
        ovl_status tried = (call);                                                                 \
        if (tried != OVL_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

#define OVL_REQUIRE(condition, ...)                                                                \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return OVL_FAIL(OVL_ERR_ARGUMENT, __VA_ARGS__);                                        \
    } while (0)

/* The status of an argument that may not be null. */
#define OVL_GIVEN(argument)                                                                        \
    ((argument) ? OVL_OK : OVL_FAIL(OVL_ERR_ARGUMENT, "the argument `%s` is null", #argument))
#define OVL_NOT_NULL(argument) OVL_TRY(OVL_GIVEN(argument))

/* The status of an allocation on the host. */
#define OVL_ALLOCATED(pointer) ((pointer) ? OVL_OK : OVL_FAIL(OVL_ERR_MEMORY, "out of host memory"))

#define OVL_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static inline int64_t ovl_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t ovl_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

#endif
