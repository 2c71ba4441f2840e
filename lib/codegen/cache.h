/* Compiled rules on disk. A cache that is missing, damaged or open to others is just a miss. */
#ifndef OVL_CODEGEN_CACHE_H
#define OVL_CODEGEN_CACHE_H

#include "core/blob.h"

typedef struct {
    uint64_t half[2];
} ovl_key;

ovl_key ovl_cache_key(const char *target, const ovl_blob *source);
bool ovl_cache_load(ovl_key key, ovl_blob *code);
void ovl_cache_store(ovl_key key, const ovl_blob *code);

#endif
