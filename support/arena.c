#include "support/arena.h"

#include "support/memory.h"

#include <string.h>

enum { BLOCK_UNITS = 2048 };

struct ArenaBlock {
    ArenaBlock *older;
    size_t used, capacity;
    max_align_t units[];
};

void *arena_new(Arena *arena, size_t count, size_t size) {
    size_t units = CEIL_DIV(count * size, sizeof(max_align_t));
    ArenaBlock *block = arena->newest;
    if (!block || block->capacity - block->used < units) {
        size_t capacity = MAX(units, BLOCK_UNITS);
        block = memory_new(1, sizeof *block + capacity * sizeof(max_align_t));
        block->older = arena->newest;
        block->capacity = capacity;
        arena->newest = block;
    }
    block->used += units;
    return block->units + block->used - units;
}

char *arena_string(Arena *arena, const char *chars, size_t length) {
    char *copy = ARENA_NEW(arena, char, length + 1);
    return length ? memcpy(copy, chars, length) : copy;
}

void arena_free(Arena *arena) {
    while (arena->newest) {
        ArenaBlock *block = arena->newest;
        arena->newest = block->older;
        memory_free(block);
    }
}
