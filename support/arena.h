// Many small allocations with one lifetime. All zeros is the empty arena.
#ifndef VLIW_SUPPORT_ARENA_H
#define VLIW_SUPPORT_ARENA_H

#include <stddef.h>

typedef struct ArenaBlock ArenaBlock;
typedef struct {
    ArenaBlock *newest;
} Arena;

// `count` zeroed items, aligned for any type.
void *arena_new(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, type, count) ((type *)arena_new(arena, count, sizeof(type)))
// A zero-terminated copy.
char *arena_string(Arena *arena, const char *chars, size_t length);
void arena_free(Arena *arena);

#endif
