// Which words of scratch are taken when. A row is a bitmap of scratch, and there are rows for spans
// of 1, 16 and 256 cycles, so that a long lifetime takes few of them.
#ifndef VLIW_CODEGEN_BACKEND_OCCUPANCY_H
#define VLIW_CODEGEN_BACKEND_OCCUPANCY_H

#include "codegen/backend/lifetimes.h"

// Neighbouring words of a block that live at much the same time, and are placed as one.
typedef struct {
    uint32_t offset, width; // at most VLEN wide
    Lifetime lifetime;
} WordRun;

enum { SPAN_LEVELS = 3 };
typedef struct {
    uint64_t *sometime;   // by span, the words that are taken in any of its cycles
    uint64_t *throughout; // those that were taken for the whole span, and not noted in shorter ones
} SpanRows;

typedef struct {
    uint32_t row_size;
    SpanRows levels[SPAN_LEVELS];
    const uint64_t **listed; // rows
    uint64_t *taken;         // the last answer
} Occupancy;

void occupancy_init(Occupancy *occupancy, uint32_t words, uint32_t cycles);
void occupancy_free(Occupancy *occupancy);

// The run's block starts at `address`.
void occupancy_take(Occupancy *occupancy, const WordRun *run, uint32_t address);
// The row of the words that are taken at some time in the lifetime, with zeros after it. It holds
// until the next question.
const uint64_t *occupancy_find_taken(Occupancy *occupancy, Lifetime lifetime);
// Marks in a row the addresses at which the run's block cannot start because of it.
void occupancy_mark_blocked(Occupancy *occupancy, const WordRun *run, uint64_t *blocked);

// The 64 bits from `shift` on, of one word of a row followed by another.
static inline uint64_t bits_from(uint64_t low, uint64_t high, uint32_t shift) {
    return low >> shift | high << 1 << (63 - shift);
}

#endif
