// How far along the reference's tree walk each value of a run stands.
//
// A walker's input word is at step 0, and every round adds seven steps: the xor with the node, then
// the six hash stages. A value is compared only with the next few steps of the walkers that its
// inputs belong to, so a match is never a coincidence, and a kernel may skip steps by fusing them,
// hold values xor the hash's last constant, and use any engine or lane.
#ifndef VLIW_JUDGE_DIAGNOSIS_PROGRESS_H
#define VLIW_JUDGE_DIAGNOSIS_PROGRESS_H

#include "judge/workloads/hash.h"
#include "sim/analysis/recording.h"

enum {
    STEPS_PER_ROUND = 1 + HASH_STAGE_COUNT,
    PART_DISTANCE = 20, // in slots; further on, a walker that went astray meets its node by chance
};
#define NO_WALKER UINT32_MAX
#define HASH_MASK (hash_stages[HASH_STAGE_COUNT - 1].constant)

// Like a node or a hash, and unlike an index, an address or a flag.
static inline bool word_is_large(uint32_t word) {
    return word > UINT16_MAX;
}

typedef enum {
    MATCH_NONE,   // merely computed from the step's value
    MATCH_PART,   // a right ingredient of a coming step: an index, a node or one term of a stage
    MATCH_MASKED, // the step's value xor HASH_MASK
    MATCH_EXACT,
} Match;

typedef struct {
    uint32_t walker; // NO_WALKER for a value that owes nothing to any walker
    uint16_t step;
    uint8_t match;    // Match
    uint8_t distance; // in slots from the step's value, up to PART_DISTANCE
} Mark;

// The reference's value at every step of every walker.
typedef struct {
    uint32_t *words;
    uint32_t steps;     // for each walker
    uint32_t *children; // by walker and round: the index that led there, before it wraps
    uint32_t walkers, rounds, nodes;
} Walks;

Walks walks_follow(Shape shape, const uint32_t *start);
void walks_free(Walks *walks); // accepts all zeros

static inline uint32_t walks_word(const Walks *walks, uint32_t walker, uint32_t step) {
    return walks->words[(size_t)walker * walks->steps + step];
}

// Whether `a` is the better evidence of where its walker stands.
bool mark_says_more(Mark a, Mark b);

// One mark for each value, or null if the shape is too large to follow. Release with memory_free().
Mark *progress_mark(const Recording *recording, Shape shape, const uint32_t *start);

// "its input", "round 3, value ^ node" or "round 3, hash stage 2"
void step_format(Text *text, uint32_t step);

#endif
