/* The cache, under a context's timeout: it often lies on a network's file system. */
#ifndef OVL_STENCIL_TIMED_CACHE_H
#define OVL_STENCIL_TIMED_CACHE_H

#include "codegen/cache.h"
#include "field/context.h"

static inline bool ovl_timed_cache_load(ovl_context *context, ovl_key key, ovl_blob *entry) {
    ovl_watch_post(&context->watch, OVL_POST_LIBRARY, "the file system, to read the cache");
    bool found = ovl_cache_load(key, entry);
    ovl_watch_post(&context->watch, OVL_POST_LIBRARY, NULL);
    return found;
}

static inline void ovl_timed_cache_store(ovl_context *context, ovl_key key, const ovl_blob *entry) {
    ovl_watch_post(&context->watch, OVL_POST_LIBRARY, "the file system, to write the cache");
    ovl_cache_store(key, entry);
    ovl_watch_post(&context->watch, OVL_POST_LIBRARY, NULL);
}

#endif
