/* What libFuzzer calls. replay.c calls it too, with the seeds. */
#ifndef TESTS_FILES_FUZZ_H
#define TESTS_FILES_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A pattern of paths from the top of the sources. */
extern const char fuzz_seeds[];

#define INSIST(condition)                                                                          \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition);                \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#endif
