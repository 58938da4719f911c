// Interned lists of words: equal lists get one number, counted from 0 in order of arrival.
//
// An entry is a struct of the user's. It starts with whatever is known about the list, at first all
// zeros, and ends with POOL_ENTRY and the list. Entries never move.
//
// Most lists name an operand that was made just before. The first few with one operand hang in a
// chain from it, where they are found without the cache miss that a large hash table costs.
#ifndef VLIW_JUDGE_PROOF_FORMS_POOL_H
#define VLIW_JUDGE_PROOF_FORMS_POOL_H

#include "judge/proof/forms/work.h"
#include "support/arena.h"

// The number plus one of a chain's first entry, or 0.
typedef uint32_t Chain;

#define POOL_ENTRY                                                                                 \
    Chain rest;                                                                                    \
    uint32_t length

typedef struct {
    uint32_t hash, number; // the number plus one, or 0 for an empty bucket
} PoolBucket;

typedef struct {
    ProofWork *work;
    size_t list_offset;
    Arena arena;
    ARRAY(void *) entries;
    PoolBucket *buckets;
    size_t bucket_count, hashed;
} Pool;

// `member` is the first word of the list in `type`.
#define POOL(work_, type, member) ((Pool){.work = (work_), .list_offset = offsetof(type, member)})

// Gives up, if it must, before it adds anything. Equal lists must come with the same chain, or all
// with null. `is_new` may be null.
uint32_t pool_intern(Pool *pool, Chain *chain, const uint32_t *words, size_t count, bool *is_new);
void pool_free(Pool *pool);

// A pool of questions, with room for their answers.
typedef struct {
    bool is_known;
    uint32_t answer[2];
    POOL_ENTRY;
    uint32_t question[];
} Memo;

static inline Memo *memo_find(Pool *memos, Chain *chain, const uint32_t *question, size_t count) {
    uint32_t number = pool_intern(memos, chain, question, count, NULL);
    return memos->entries.items[number];
}

// MEMO(&memos, ASK_PRODUCT, a, b)
#define MEMO(memos, ...) MEMO_IN(memos, NULL, __VA_ARGS__)
#define MEMO_IN(memos, chain, ...)                                                                 \
    memo_find(memos, chain, (const uint32_t[]){__VA_ARGS__},                                       \
              sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

static inline uint32_t memo_keep(Memo *memo, uint32_t answer) {
    memo->is_known = true;
    return memo->answer[0] = answer;
}

// For qsort and bsearch, on anything that starts with a uint32_t.
int compare_first_words(const void *a, const void *b);

#endif
