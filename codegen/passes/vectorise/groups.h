// Building one vector for up to VLEN scalars of the old graph, by following them back through their
// arguments for as long as all do the same thing.
//
// The scalars are copied as usual, and those that nothing needs are swept afterwards. So a vector
// depends only on what came before it, and no choice of groups can make a cycle.
#ifndef VLIW_CODEGEN_PASSES_VECTORISE_GROUPS_H
#define VLIW_CODEGEN_PASSES_VECTORISE_GROUPS_H

#include "codegen/ir/dag_builder.h"
#include "codegen/passes/sums.h"

// Old nodes, from the first lane on; then zeros, for lanes that do not matter.
typedef struct {
    DagId lanes[VLEN];
} ScalarGroup;

typedef struct {
    ScalarGroup group;
    DagId vector;
} BuiltGroup;

typedef struct {
    Rewrite rewrite;
    ScalarSum *forms; // by old node, as are the next four
    MemoryRange *footprints;
    uint32_t *depths;
    uint32_t *uses;
    bool *is_grouped;
    Stamps stored;     // the last old store to each word that has been built
    BuiltGroup *table; // open-addressed
    size_t table_size, table_count;
} Vectoriser;

Vectoriser vectoriser_start(const Dag *dag);
Dag vectoriser_finish(Vectoriser *self);

// All of the group must have been copied.
DagId vectoriser_build(Vectoriser *self, ScalarGroup group);
void vectoriser_copy(Vectoriser *self, DagId id);

// These each return a new graph, or one with no nodes if they find nothing to start from. The first
// starts from packs too.
Dag vectorise_from_stores(const Dag *dag);
Dag vectorise_from_reductions(const Dag *dag);
Dag vectorise_from_loads(const Dag *dag);

#endif
