/* A checksum adds up a hash of each value and its place, so its terms may come in any order. */
#ifndef OVL_KERNELS_CHECKSUM_H
#define OVL_KERNELS_CHECKSUM_H

#include "builtin.h"
#include "core/hash.h"

enum { OVL_PARTIAL_CHECKSUMS = 1024 };

/* Numbers along x, y, z and the components. */
typedef struct {
    const char *data;
    long long size[4], stride[4];
    uint64_t place, place_stride[4];
    ovl_type type;
} ovl_hashed;

/* All NaNs count as one. */
OVL_SHARED uint64_t ovl_checksum_term(ovl_type type, uint64_t bits, uint64_t place) {
    if (type == OVL_F64 && (bits & INT64_MAX) > 0x7ff0000000000000)
        bits = 0x7ff8000000000000;
    if (type == OVL_F32 && (bits & INT32_MAX) > 0x7f800000)
        bits = 0x7fc00000;
    return ovl_hash_mix(bits + (place + 1) * OVL_HASH_STEP);
}

#endif
