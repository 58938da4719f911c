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

#endif
