// Staggering. Independent chains of work are started at different times, so that one's loads meet
// another's arithmetic, and so that no more are under way than scratch can hold.
#ifndef VLIW_CODEGEN_PASSES_STAGGER_H
#define VLIW_CODEGEN_PASSES_STAGGER_H

#include "codegen/ir/dag.h"

typedef struct {
    uint32_t count;
    double most_at_once; // that scratch is likely to hold
    // By node, in units of work. Shared set-up belongs to no chain, and has no progress.
    uint64_t *before;   // in the chains that start before its own
    uint64_t *progress; // in its own chain, up to and with it
} Chains;

// If no node has a group in its origin, each chain becomes one.
Chains chains_find(Dag *dag);
void chains_free(Chains *chains);

// Sets the hints so that about `at_once` chains are under way together; 0 keeps the nodes' order.
void stagger(Dag *dag, const Chains *chains, double at_once);

// Where the work is in groups that go through rounds, a plan may give its own stagger. The groups
// then run in waves. Within one, each starts a little after the last; and each takes the place of a
// group of the wave before.

enum { TICKS_PER_ROUND = 100 }; // the unit of a plan's stagger

// The waves are as even as they can be.
static inline uint32_t wave_size(uint32_t groups, uint32_t most_in_flight) {
    return CEIL_DIV(groups, CEIL_DIV(groups, MIN(most_in_flight, groups)));
}

// One round of one group.
typedef struct {
    int32_t tick;
    uint32_t group, round;
} GroupRound;

// All the rounds of that many groups, as they fall due. Work that takes turns at a buffer should be
// built in this order. The caller frees the result. `starts` has each round's tick within a group,
// below TICKS_PER_ROUND times the rounds, or is null for an even pace.
GroupRound *rounds_in_order(const RegionFacts *facts, const uint32_t *starts, uint32_t groups,
                            uint32_t rounds);
// Sets the hints to that order. Loads and stores that belong to no round keep theirs.
void stagger_rounds(Dag *dag, const uint32_t *starts);

#endif
