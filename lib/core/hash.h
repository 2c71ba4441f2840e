/* Hashes for checksums and cache keys. They guard against accidents, not against an adversary. */
#ifndef OVL_CORE_HASH_H
#define OVL_CORE_HASH_H

#include <stddef.h>
#include <stdint.h>

#define OVL_HASH_STEP UINT64_C(0x9e3779b97f4a7c15)

#ifdef __CUDACC__
#define OVL_HASH_INLINE static __host__ __device__ inline
#else
#define OVL_HASH_INLINE static inline
#endif

/* The finaliser of SplitMix64. */
OVL_HASH_INLINE uint64_t ovl_hash_mix(uint64_t z) {
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

/* Continues the hash `seed` over some bytes. */
static inline uint64_t ovl_hash_bytes(uint64_t seed, const void *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        seed = ovl_hash_mix(seed + OVL_HASH_STEP + ((const unsigned char *)data)[i]);
    return ovl_hash_mix(seed + bytes);
}

#endif
