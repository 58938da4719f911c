#include "judge/proof/forms/pool.h"

enum {
    FIRST_BUCKETS = 256,
    MAX_CHAIN = 12,
    LOOKUP_UNITS = 4,  // beside the words
    ENTRY_UNITS = 6,   // for its place among the entries, and padding
    BUCKET_UNITS = 24, // mostly for misses in the cache
};
enum { REST = -2, LENGTH = -1 }; // POOL_ENTRY, from the list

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

// Of the entry with that number plus one.
static uint32_t *list_of(const Pool *pool, uint32_t number) {
    return (uint32_t *)pool->entries.items[number - 1] + pool->list_offset / sizeof(uint32_t);
}

static bool holds(const uint32_t *list, const uint32_t *words, size_t count) {
    if (list[LENGTH] != count)
        return false;
    for (size_t i = 0; i < count; i++)
        if (list[i] != words[i])
            return false;
    return true;
}

// Returns its number plus one.
static uint32_t add(Pool *pool, const uint32_t *words, size_t count) {
    // Numbers leave the top bit free.
    if (pool->entries.count >= INT32_MAX - 1)
        work_give_up(pool->work, "there are too many words to tell apart");
    work_spend(pool->work, ENTRY_UNITS + pool->list_offset / sizeof *words);
    ARRAY_RESERVE(pool->entries, pool->entries.count + 1);
    pool->entries.items[pool->entries.count++] =
        arena_new(&pool->arena, 1, pool->list_offset + count * sizeof *words);
    uint32_t *list = list_of(pool, (uint32_t)pool->entries.count);
    list[LENGTH] = (uint32_t)count;
    for (size_t i = 0; i < count; i++)
        list[i] = words[i];
    return (uint32_t)pool->entries.count;
}

// Where the list's number is, or belongs. Null if the chain is full without it.
static uint32_t *find_in_chain(const Pool *pool, Chain *chain, const uint32_t *words,
                               size_t count) {
    for (unsigned i = 0; i < MAX_CHAIN; i++) {
        if (!*chain || holds(list_of(pool, *chain), words, count))
            return chain;
        chain = &list_of(pool, *chain)[REST];
    }
    return NULL;
}

static uint32_t *find_by_hash(Pool *pool, const uint32_t *words, size_t count) {
    if (2 * pool->hashed >= pool->bucket_count)
        grow(pool);
    uint32_t hash = hash_words(words, count);
    for (size_t at = hash;; at++) {
        PoolBucket *bucket = &pool->buckets[at & (pool->bucket_count - 1)];
        if (!bucket->number) {
            work_spend(pool->work, BUCKET_UNITS);
            pool->hashed++;
            bucket->hash = hash;
            return &bucket->number;
        }
        if (bucket->hash == hash && holds(list_of(pool, bucket->number), words, count))
            return &bucket->number;
    }
}

uint32_t pool_intern(Pool *pool, Chain *chain, const uint32_t *words, size_t count, bool *is_new) {
    work_spend(pool->work, LOOKUP_UNITS + count);
    uint32_t *place = chain ? find_in_chain(pool, chain, words, count) : NULL;
    if (!place)
        place = find_by_hash(pool, words, count);
    if (is_new)
        *is_new = !*place;
    if (!*place)
        *place = add(pool, words, count);
    return *place - 1;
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
