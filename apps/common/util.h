/* Small helpers of all the programs. */
#ifndef APP_UTIL_H
#define APP_UTIL_H

#include <overlap.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* Returns the status of a call that fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        ovl_status tried = (call);                                                                 \
        if (tried)                                                                                 \
            return tried;                                                                          \
    } while (0)

#define REFUSE(...) ovl_error_set(OVL_ERR_ARGUMENT, __VA_ARGS__)

/* Ends the program unless the call succeeds. */
#define MUST(call) must(call, #call)
void must(int result, const char *call);

static inline int type_bytes(ovl_type type) {
    return type == OVL_F64 ? 8 : type == OVL_U8 ? 1 : 4;
}

/* 0 if it is empty. */
static inline int64_t box_cells(const ovl_box *box) {
    int64_t cells = 1;
    for (int axis = 0; axis < OVL_AXES; axis++)
        cells *= box->hi[axis] > box->lo[axis] ? box->hi[axis] - box->lo[axis] : 0;
    return cells;
}

static inline const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

static inline const char *origin_name(ovl_origin origin) {
    return (const char *[]){"modelled", "tuned", "cached"}[origin];
}

/* Its link or its job. */
static inline bool is_simulated(const ovl_context_info *context) {
    return context->simulate || context->delay > 0 || context->bandwidth > 0;
}

/* Leaves the values sorted. */
double median(double *values, int count);

#endif
