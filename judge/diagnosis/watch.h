// Sees how far walkers get in a rerun, by looking up each word that is written among the values of
// the reference.
#ifndef VLIW_JUDGE_DIAGNOSIS_WATCH_H
#define VLIW_JUDGE_DIAGNOSIS_WATCH_H

#include "judge/diagnosis/progress.h"

enum { WATCH_FILTER_SIZE = 1 << 14 };

typedef struct WalkWord WalkWord;

typedef struct {
    uint32_t walker_count;
    uint32_t *steps;             // by walker: how many were right
    const uint32_t *first_steps; // what those are when a run starts; null for none
    bool *may_be_watched;        // by the low bits of a word
    WalkWord *table;
    uint32_t table_shift;
    uint64_t lookups; // so far
} Watch;

// Of every step of every walker.
Watch watch_of_all(const Walks *walks);
// Of a few steps of a few walkers, which is several times as fast. `first_steps` is borrowed.
Watch watch_of_some(const Walks *walks, const uint32_t *walkers, size_t count,
                    const uint32_t *first_steps, uint32_t further_steps);
void watch_free(Watch *self); // accepts all zeros

void watch_look_up(Watch *self, uint32_t word);

static inline void watch_word(Watch *self, uint32_t word) {
    if (self->may_be_watched[word % WATCH_FILTER_SIZE])
        watch_look_up(self, word);
}

#endif
