// When each word of the IR needs a place in scratch, under one schedule.
#ifndef VLIW_CODEGEN_BACKEND_LIFETIMES_H
#define VLIW_CODEGEN_BACKEND_LIFETIMES_H

#include "codegen/backend/schedule.h"

// The cycles at whose start a word must be ours, from `start` up to `end`. A result that nobody
// reads still takes the cycle after its write.
typedef struct {
    uint32_t start, end;
} Lifetime;

static inline uint32_t lifetime_length(Lifetime lifetime) {
    return lifetime.end - lifetime.start;
}

// By word, and one more for the zero that constants on flow add to. The caller frees the result.
Lifetime *lifetimes_find(const Graph *graph, const Schedule *schedule);
// The most words that are live at once.
uint32_t lifetimes_peak(const Lifetime *lifetimes, size_t count, uint32_t cycles);

#endif
