#include "judge/proof/forms/pool.h"

#include <string.h>

enum {
    FIRST_BUCKETS = 256,
    LOOKUP_UNITS = 6, // beside the words: mostly a miss in the cache
    ENTRY_UNITS = 10, // its place among the entries and the buckets
};

static uint32_t hash_words(const uint32_t *words, size_t count) {
    uint64_t hash = count;
    for (size_t i = 0; i < count; i++) {
        hash = (hash + words[i]) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 29;
    }
    return (uint32_t)((hash * 0xBF58476D1CE4E5B9U) >> 32);
}

static void grow(Pool *pool) {
    size_t count = MAX(2 * pool->bucket_count, FIRST_BUCKETS);
    PoolBucket *buckets = NEW(PoolBucket, count);
    for (size_t i = 0; i < pool->bucket_count; i++) {
        if (!pool->buckets[i].number)
            continue;
        size_t at = pool->buckets[i].hash & (count - 1);
        while (buckets[at].number)
            at = (at + 1) & (count - 1);
        buckets[at] = pool->buckets[i];
    }
    memory_free(pool->buckets);
    pool->buckets = buckets;
    pool->bucket_count = count;
}

static uint32_t *list_of(const Pool *pool, void *entry) {
    return (uint32_t *)entry + pool->list_offset / sizeof(uint32_t);
}

uint32_t pool_intern(Pool *pool, const uint32_t *words, size_t count, bool *is_new) {
    work_spend(pool->work, LOOKUP_UNITS + count);
    if (2 * pool->entries.count >= pool->bucket_count)
        grow(pool);
    uint32_t hash = hash_words(words, count);
    size_t at = hash & (pool->bucket_count - 1);
    for (; pool->buckets[at].number; at = (at + 1) & (pool->bucket_count - 1)) {
        if (pool->buckets[at].hash != hash)
            continue;
        uint32_t number = pool->buckets[at].number - 1;
        const uint32_t *list = list_of(pool, pool->entries.items[number]);
        if (list[-1] == count && !memcmp(list, words, count * sizeof *words)) {
            if (is_new)
                *is_new = false;
            return number;
        }
    }
    // Numbers leave the top bit free.
    if (pool->entries.count >= INT32_MAX - 1)
        work_give_up(pool->work, "there are too many words to tell apart");
    work_spend(pool->work, ENTRY_UNITS + pool->list_offset / sizeof *words);
    void *entry = arena_new(&pool->arena, 1, pool->list_offset + count * sizeof *words);
    uint32_t *list = list_of(pool, entry);
    list[-1] = (uint32_t)count;
    memcpy(list, words, count * sizeof *words);
    ARRAY_PUSH(pool->entries, entry);
    pool->buckets[at] = (PoolBucket){hash, (uint32_t)pool->entries.count};
    if (is_new)
        *is_new = true;
    return (uint32_t)pool->entries.count - 1;
}

void pool_free(Pool *pool) {
    arena_free(&pool->arena);
    ARRAY_FREE(pool->entries);
    memory_free(pool->buckets);
    *pool = (Pool){0};
}

int compare_first_words(const void *a, const void *b) {
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}
