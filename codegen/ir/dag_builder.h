// Building a graph node by node. A pass builds a new graph from the old, and each node is
// simplified as it is added, so one rewrite exposes the next without any search for a fixed point.
#ifndef VLIW_CODEGEN_IR_DAG_BUILDER_H
#define VLIW_CODEGEN_IR_DAG_BUILDER_H

#include "codegen/ir/dag.h"
#include "codegen/ir/stamps.h"
#include "codegen/passes/share.h"

typedef struct {
    Dag dag;
    Origin origin;          // given to the nodes that are added
    Stamps stores;          // the last store that may have changed each word
    MemoryRange last_asked; // of those, which the loads of a gather all ask again
    DagId last_answer;
    SharedNodes shared;
} DagBuilder;

DagBuilder builder_start(RegionFacts facts, PassSet done);
// Returns the graph, swept.
Dag builder_finish(DagBuilder *builder);

// These return a node of the same value, which need not be new.
DagId build(DagBuilder *builder, DagNode node);
DagId build_constant(DagBuilder *builder, uint32_t value, bool is_vector);
DagId build_broadcast(DagBuilder *builder, DagId scalar);
DagId build_lane(DagBuilder *builder, DagId vector, unsigned lane);
DagId build_pack(DagBuilder *builder, const DagId lanes[VLEN]);
// The same with only some of the lanes; the others may be anything.
DagId build_partial_pack(DagBuilder *builder, const DagId *scalars, LaneMask lanes);
DagId build_pair(DagBuilder *builder, DagId even, DagId odd);
DagId build_binary(DagBuilder *builder, Op op, DagId a, DagId b);
DagId build_with_constant(DagBuilder *builder, Op op, DagId a, uint32_t b);
// Of vectors, in only some lanes, since a junk divisor could fault.
DagId build_partial_division(DagBuilder *builder, Op op, DagId a, DagId b, LaneMask lanes);
DagId build_multiply_add(DagBuilder *builder, DagId a, DagId b, DagId c); // two, unless on valu
DagId build_select(DagBuilder *builder, DagId condition, DagId a, DagId b);
// `a * factor + b`, with no multiplication if the factor is 1 or -1.
DagId build_scaled_sum(DagBuilder *builder, DagId a, uint32_t factor, DagId b);
DagId build_load(DagBuilder *builder, DagId address, bool is_vector, MemoryRange memory);
DagId build_load_at(DagBuilder *builder, uint32_t address, bool is_vector);
DagId build_store(DagBuilder *builder, DagId address, DagId value, MemoryRange memory);
void build_store_at(DagBuilder *builder, uint32_t address, DagId value);
// Adds the node as it is.
DagId build_verbatim(DagBuilder *builder, DagNode node);

// The steps of build(). Each may change the node, or return one to use in its place.
DagId fold_moves(DagBuilder *builder, DagNode *node);
DagId fold_arithmetic(DagBuilder *builder, DagNode *node);
DagId narrow_ranges(DagBuilder *builder, DagNode *node);
DagId forward_store(DagBuilder *builder, const DagNode *load);
// The last that may have changed any of those words, or 0.
DagId last_store_to(DagBuilder *builder, MemoryRange range);

typedef struct {
    const Dag *old;
    DagBuilder builder;
    DagId *new_ids; // by old node
} Rewrite;

// A pass visits old nodes, arguments before their users, and sets `new_ids` of those still needed.
Rewrite rewrite_start(const Dag *old);
// The new node that stands for an old one.
static inline DagId rewritten(const Rewrite *rewrite, DagId old_id) {
    return rewrite->new_ids[old_id];
}

// The old node on new arguments; and the same, built.
DagNode rewrite_args(Rewrite *rewrite, DagId old_id);
DagId rewrite_copy(Rewrite *rewrite, DagId old_id);
// Replaces the old graph.
void rewrite_finish(Rewrite *rewrite, Dag *dag);

// All of that, in the old order. `visit` returns the new node, or 0 to have the old one copied.
typedef DagId Visit(Rewrite *rewrite, DagId old_id, void *context);
void dag_rewrite(Dag *dag, Visit *visit, void *context);
// The same, as a new graph.
Dag dag_rewritten(const Dag *dag, Visit *visit, void *context);

#endif
