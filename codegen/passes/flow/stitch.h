// Making one graph out of several that run one after another. What each leaves in a variable is
// what the next reads there, so the variables between them vanish.
#ifndef VLIW_CODEGEN_PASSES_FLOW_STITCH_H
#define VLIW_CODEGEN_PASSES_FLOW_STITCH_H

#include "codegen/ir/dag_builder.h"
#include "codegen/passes/flow/stages.h"

typedef struct {
    VariableId variable;
    DagId value;        // a scalar
    bool starts_vector; // it was written together with the next VLEN - 1
} VariableValue;
typedef ARRAY(VariableValue) VariableValues; // by rising variable

typedef struct Stitcher Stitcher;
// Builds a load, a store or a division, whose arguments are already in the new graph.
typedef DagId RiskyBuild(Stitcher *stitcher, DagNode node);

struct Stitcher {
    Compilation *compilation;
    DagBuilder builder;
    VariableValues values;   // that have been written
    VariableValues *pending; // takes the writes instead, and is read first; or null
    RiskyBuild *build_risky; // or null for build()
    bool is_entry;           // so variables start as zeros
};

// Starts a graph that runs where the region does, or some time after if `is_later`.
Stitcher stitch_start(Compilation *compilation, CfgId region, bool is_later);
// Ends it with a jump if `test` is not 0, and leaves all that was written in its variables.
Dag stitch_finish(Stitcher *stitcher, DagId test);
void stitch_abandon(Stitcher *stitcher);

DagId stitch_read(Stitcher *stitcher, VariableId variable, bool is_vector);
void stitch_write(Stitcher *stitcher, VariableId variable, DagId value);
// Writes a new variable, which is known to have the value's range, and returns it.
VariableId stitch_keep(Stitcher *stitcher, DagId value);

// Like build(), but through `build_risky` where that applies.
DagId stitch_node(Stitcher *stitcher, DagNode node);
DagId stitch_offset(Stitcher *stitcher, DagId value, uint32_t offset);
// Adds all that a graph does but its jump, and returns that jump's test, or 0.
DagId stitch_graph(Stitcher *stitcher, const Dag *dag);
// Its two steps. The first adds one node, unless that is an output or the jump, and the second adds
// those. `new_ids` is by the graph's node.
DagId stitch_copy(Stitcher *stitcher, const DagNode *node, const DagId *new_ids);
DagId stitch_ending(Stitcher *stitcher, const Dag *dag, const DagId *new_ids);

// Null if it has none.
const VariableValue *values_find(const VariableValues *values, VariableId variable);
void values_set(VariableValues *values, VariableValue value);
// Whether a vector starts at that index, with all its lanes.
bool values_hold_vector(const VariableValues *values, size_t at);

// Stamps the memory that a graph may store to.
void note_stores(const Dag *dag, Stamps *stored);
// Adds the variables that it writes.
void note_outputs(const Dag *dag, VariableValues *written);
// Whether the address lies in what the access claims, whichever path is taken.
bool access_is_in_range(const Dag *dag, const DagNode *access);
// What a store leaves in its word, if it had a guard with that test and arm (sums.h).
DagId build_guarded_value(DagBuilder *builder, DagId test, unsigned arm, DagId value,
                          DagId present);

// A node with the arguments that `new_ids` gives for its own.
static inline DagNode node_renamed(const DagNode *old, const DagId *new_ids) {
    DagNode node = *old;
    for (unsigned i = 0; i < node.arg_count; i++)
        node.args[i] = new_ids[node.args[i]];
    return node;
}

static inline DagId build_is_zero(DagBuilder *builder, DagId value) {
    return build_with_constant(builder, OP_EQ, value, 0);
}

#endif
