/* The checksum of a checkpoint. It is part of the format, so it never changes. Each element gives a
 * term of its bits and its place, so ranks can add up their own in any order. Unlike
 * ovl_field_checksum, it tells one NaN from another. */
#ifndef OVL_IO_HDF5_SUM_H
#define OVL_IO_HDF5_SUM_H

#include "core/hash.h"

#include <string.h>

static inline uint64_t ovl_sum_bits(const char *element, int bytes) {
    uint64_t wide;
    uint32_t narrow;
    if (bytes == sizeof wide)
        return *(uint64_t *)memcpy(&wide, element, sizeof wide);
    if (bytes == sizeof narrow)
        return *(uint32_t *)memcpy(&narrow, element, sizeof narrow);
    return (uint8_t)*element;
}

/* Of `count` elements of 1, 4 or 8 bytes, the first of which has the place `first`. */
static inline uint64_t ovl_sum(const void *elements, int bytes, int64_t first, int64_t count) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += ovl_hash_mix(ovl_sum_bits((const char *)elements + i * bytes, bytes) +
                            (uint64_t)(first + i + 1) * OVL_HASH_STEP);
    return sum;
}

#endif
