// The nodes that are ready to issue, by their places in the priority order. A sweep spends most of
// its time here, so it takes them 64 places at a time, from all the units that still have slots.
#ifndef VLIW_CODEGEN_BACKEND_READY_H
#define VLIW_CODEGEN_BACKEND_READY_H

#include "isa/cost.h"
#include "support/memory.h"

#include <string.h>

// A node's place in the priority order, times UNIT_COUNT, plus its unit: the smallest goes first.
typedef uint32_t Rank;

enum { WORD_BITS = 64 };
#define NO_WORD UINT32_MAX

typedef struct {
    uint64_t of_unit[UNIT_COUNT];
} UnitBits;

typedef struct {
    UnitBits *words;     // a bit for each place
    UnitBits *summaries; // a bit for each word that is not zero
    uint32_t summary_count;
    uint32_t first_summary; // those before it are zero
    UnitBits open;          // all ones, or zero once the unit can take no more in this cycle
} ReadySet;

static inline ReadySet ready_new(uint32_t places) {
    uint32_t words = places / WORD_BITS + 1, summaries = words / WORD_BITS + 1;
    return (ReadySet){NEW(UnitBits, words), NEW(UnitBits, summaries), .summary_count = summaries};
}

static inline void ready_free(ReadySet *set) {
    memory_free(set->words);
    memory_free(set->summaries);
}

static inline void ready_add(ReadySet *set, Rank rank) {
    uint32_t place = rank / UNIT_COUNT, word = place / WORD_BITS;
    set->words[word].of_unit[rank % UNIT_COUNT] |= UINT64_C(1) << place % WORD_BITS;
    set->summaries[word / WORD_BITS].of_unit[rank % UNIT_COUNT] |= UINT64_C(1) << word % WORD_BITS;
    set->first_summary = MIN(set->first_summary, word / WORD_BITS);
}

// Of that unit's nodes in that word.
static inline void ready_remove_first(ReadySet *set, uint32_t word, Unit unit) {
    uint64_t *bits = &set->words[word].of_unit[unit];
    *bits &= *bits - 1;
    set->summaries[word / WORD_BITS].of_unit[unit] ^= (uint64_t) !*bits << word % WORD_BITS;
}

static inline uint64_t ready_open_bits(const ReadySet *set, const UnitBits *bits) {
    uint64_t open = 0;
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
        open |= bits->of_unit[unit] & set->open.of_unit[unit];
    return open;
}

// The first that has a node of an open unit, or NO_WORD. It need not look past the last place
// given.
static inline uint32_t ready_first_word(const ReadySet *set, uint32_t last_place) {
    uint32_t end = MIN(last_place / WORD_BITS / WORD_BITS + 1, set->summary_count);
    for (uint32_t summary = set->first_summary; summary < end; summary++) {
        uint64_t words = ready_open_bits(set, &set->summaries[summary]);
        if (words)
            return summary * WORD_BITS + (uint32_t)__builtin_ctzll(words);
    }
    return NO_WORD;
}

// Opens every unit, and returns the first word as above.
static inline uint32_t ready_open_all(ReadySet *set) {
    memset(&set->open, 0xFF, sizeof set->open);
    uint32_t word = ready_first_word(set, UINT32_MAX);
    set->first_summary = MIN(word / WORD_BITS, set->summary_count);
    return word;
}

static inline void ready_close(ReadySet *set, Unit unit) {
    set->open.of_unit[unit] = 0;
}

#endif
