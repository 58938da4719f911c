// A gather: the pack of eight loads whose addresses are the lanes of one vector.
#ifndef VLIW_CODEGEN_PASSES_LOOKUPS_GATHER_H
#define VLIW_CODEGEN_PASSES_LOOKUPS_GATHER_H

#include "codegen/ir/dag_builder.h"

typedef struct {
    DagId pack;
    DagId addresses; // but for the offset
    uint32_t offset;
    MemoryRange table; // all that it may read
} Gather;

bool gather_match(const Dag *dag, DagId id, Gather *gather);
// The same for a pack that takes one word, the same in each lane, from eight vloads.
bool gather_match_windows(const Dag *dag, DagId id, Gather *gather);

// A load for each lane of `addresses`, which is a new node.
DagId build_gather(DagBuilder *builder, DagId addresses, MemoryRange table);
// One word at a constant address. Neighbours come from one vload, if memory is long enough.
DagId build_table_word(DagBuilder *builder, uint32_t address);

#endif
