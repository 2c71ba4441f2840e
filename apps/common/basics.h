/* Small helpers of all the programs. */
#ifndef APP_BASICS_H
#define APP_BASICS_H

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

/* Ends the program unless the library's or CUDA's result is 0. */
#define MUST(call) must(call, #call)
void must(int result, const char *call);

static inline int type_bytes(ovl_type type) {
    return type == OVL_F64 ? 8 : type == OVL_U8 ? 1 : 4;
}

/* Leaves the values sorted. */
double median(double *values, int count);

#endif
