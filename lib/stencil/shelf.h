/* The cache, under a context's timeout: it often lies on a network's file system. */
#ifndef OVL_STENCIL_SHELF_H
#define OVL_STENCIL_SHELF_H

#include "domain/context.h"
#include "stencil/cache.h"

static inline bool ovl_shelf_load(ovl_context *context, ovl_key key, ovl_blob *entry) {
    ovl_watch_post(&context->watch, OVL_POST_LIBRARY, "the file system, to read the cache");
    bool found = ovl_cache_load(key, entry);
    ovl_watch_post(&context->watch, OVL_POST_LIBRARY, NULL);
    return found;
}

static inline void ovl_shelf_store(ovl_context *context, ovl_key key, const ovl_blob *entry) {
    ovl_watch_post(&context->watch, OVL_POST_LIBRARY, "the file system, to write the cache");
    ovl_cache_store(key, entry);
    ovl_watch_post(&context->watch, OVL_POST_LIBRARY, NULL);
}

#endif
