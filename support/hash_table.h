// uthash, with its memory taken from ours. On its own it exits when an allocation fails.
#ifndef VLIW_SUPPORT_HASH_TABLE_H
#define VLIW_SUPPORT_HASH_TABLE_H

#include "support/memory.h"

#define uthash_malloc(bytes) memory_resize(NULL, bytes, 1)
#define uthash_free(items, bytes) memory_free(items)
#include <uthash.h>

#endif
