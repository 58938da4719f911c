// Values in terms of the words that memory held when the region began, once a few bits are assumed.
// This is how a tree of selects, multiply-adds or masks is found to be a table's entry.
#ifndef VLIW_CODEGEN_PASSES_LOOKUPS_SYMBOLIC_H
#define VLIW_CODEGEN_PASSES_LOOKUPS_SYMBOLIC_H

#include "codegen/ir/dag.h"

enum { MAX_ASSUMED_BITS = 6 };

// `memory[address] ^ mask`.
typedef struct {
    uint32_t address, mask;
} MaskedWord;

typedef struct {
    DagId sources[MAX_ASSUMED_BITS]; // nodes, whose lowest bits are the ones assumed; oldest first
    unsigned count;
} BitSources;

// The argument whose lowest bit is all that the node takes from it, or 0.
DagId lowest_bit_source(const Dag *dag, const DagNode *node);

// Whether a lane of the node is one masked word, if source i's lowest bit is bit i of `values`.
bool evaluate_to_word(const Dag *dag, DagId id, unsigned lane, const BitSources *bits,
                      uint32_t values, MaskedWord *word);

#endif
