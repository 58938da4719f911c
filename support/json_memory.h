// YAJL, with its memory taken from ours. It does not check for a failed allocation.
#ifndef VLIW_SUPPORT_JSON_MEMORY_H
#define VLIW_SUPPORT_JSON_MEMORY_H

#include "support/memory.h"

#include <yajl/yajl_common.h>

static inline void *json_resize(void *context, void *block, size_t bytes) {
    (void)context;
    return memory_resize(block, bytes, 1);
}

static inline void *json_allocate(void *context, size_t bytes) {
    return json_resize(context, NULL, bytes);
}

static inline void json_release(void *context, void *block) {
    (void)context;
    memory_free(block);
}

#define JSON_MEMORY (&(yajl_alloc_funcs){json_allocate, json_resize, json_release, NULL})

#endif
