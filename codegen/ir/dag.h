// What the passes work on: one straight-line region as a graph of values. Unlike the IR it has no
// scratch, so that moving a value is free until lowering decides where each one lies.
#ifndef VLIW_CODEGEN_IR_DAG_H
#define VLIW_CODEGEN_IR_DAG_H

#include "codegen/passes/passes.h"
#include "codegen/passes/plan.h"

typedef uint32_t DagId;      // from 1; 0 is none
typedef uint32_t VariableId; // a word that lives across regions

// A node's `op` is one of these, or else the scalar form of a binary operation, multiply_add,
// vbroadcast, const, load, store, select, trace_write or cond_jump. A jump table is written as in
// ir.h, with jump and jump_indirect; the `number` of that is its `variant`.
enum {
    NODE_LANE = OP_COUNT, // lane `number` of a vector
    NODE_PACK,            // a vector of VLEN scalars
    NODE_INPUT,           // variable `number`, as the region finds it
    NODE_OUTPUT,          // leaves its argument in the variables from `number` on
    NODE_ANY,             // a scalar that may be anything: a lane of a pack that does not matter
    NODE_PAIR,            // a vector of two scalars in turn, which the broadcasts pass must make
    NODE_CHOICE,          // the argument that digit `number` of a jump table's case names
    NODE_OP_COUNT,
};

// The values from `low` to `low + span`, which may wrap past zero.
typedef struct {
    uint32_t low, span;
} Range;
#define ANY_VALUE ((Range){0, UINT32_MAX})
#define TOP_BIT (UINT32_C(1) << 31)

typedef struct {
    uint8_t op, arg_count;
    bool is_vector;   // its result is, or what it stores
    DagId args[VLEN]; // earlier nodes
    uint32_t number;  // also a constant's value
    Range range;      // of every lane
    MemoryRange memory;
    int32_t hint;
    Origin origin;
} DagNode;

// Borrowed memory through which scalars become vectors. All zeros is none.
typedef struct {
    MemoryRange lanes; // VLEN words, or none
    // Where a conditional store lands if its condition fails. Such a store claims only the words
    // that it is for, so any other access to the dump keeps its order with all the buffers.
    MemoryRange dump;
    MemoryRange all;
} StoreBuffers;

// What is known around a region.
typedef struct {
    const Machine *machine;
    MemoryFacts memory;  // borrowed; at the region's own start and end
    const Range *inputs; // by VariableId
    MemoryRange sink;    // guarded stores write these words back as they were, so none may be lent
    StoreBuffers buffers;
    Plan plan;
    // Among which the plan's counts are shared out. A sample of the region may hold only a few.
    uint32_t groups;
    // Whether lowering should save every operation and word that it can, at some cost to the
    // scheduler's freedom: constants lie in the vectors that hold them, and windows take turns.
    bool is_laid_tightly;
    bool has_tested_gaps; // as in LoopNotes
    // Of a loop whose iterations will overlap, and otherwise 0.
    uint32_t iterations;   // at most
    uint32_t table_stores; // that records has put at its start, and as many at its end
} RegionFacts;

// Memory operations whose ranges overlap take effect in the order of the nodes. Outputs take effect
// together, after all else.
typedef struct {
    ARRAY(DagNode) nodes;
    RegionFacts facts;
    PassSet done; // fold, share, ranges and forward go on acting on each node that is added
} Dag;

#define EACH_NODE(id, dag) for (DagId id = 1; id < (dag)->nodes.count; id++)
#define EACH_NODE_BACKWARD(id, dag) for (DagId id = (DagId)(dag)->nodes.count; id-- > 1;)
#define EACH_ARG(arg, node)                                                                        \
    for (DagId arg##_at = 0, arg = 0;                                                              \
         arg##_at < (node)->arg_count && (arg = (node)->args[arg##_at], true); arg##_at++)

// The pointer lasts until the next node is added.
static inline const DagNode *node_at(const Dag *dag, DagId id) {
    return &dag->nodes.items[id];
}

static inline bool dag_has_had(const Dag *dag, Pass pass) {
    return dag->done >> pass & 1;
}

static inline uint32_t node_width(const DagNode *node) {
    return node->is_vector ? VLEN : 1;
}

static inline bool node_accesses_memory(const DagNode *node) {
    return node->op == OP_LOAD || node->op == OP_STORE;
}

static inline bool node_has_effect(const DagNode *node) {
    return node->op == OP_STORE || node->op == OP_TRACE_WRITE || op_jumps(node->op) ||
           node->op == NODE_OUTPUT;
}

// Whether each lane follows from the same lane of the arguments.
static inline bool node_is_lanewise(const DagNode *node) {
    return op_is_scalar_binary(node->op) || node->op == OP_MULTIPLY_ADD || node->op == OP_SELECT;
}

// Whether it only names words that other nodes have made.
static inline bool node_is_view(const DagNode *node) {
    return node->op == NODE_LANE || node->op == NODE_PACK || node->op == NODE_INPUT ||
           node->op == NODE_ANY || node->op == NODE_CHOICE;
}

static inline bool op_commutes(unsigned op) {
    return op == OP_ADD || op == OP_MUL || op == OP_XOR || op == OP_AND || op == OP_OR ||
           op == OP_EQ;
}

static inline bool op_associates(unsigned op) {
    return op_commutes(op) && op != OP_EQ;
}

// Whether every lane holds one known value.
static inline bool node_constant(const Dag *dag, DagId id, uint32_t *value) {
    *value = node_at(dag, id)->range.low;
    return node_at(dag, id)->range.span == 0;
}

static inline bool node_equals(const Dag *dag, DagId id, uint32_t value) {
    uint32_t actual;
    return node_constant(dag, id, &actual) && actual == value;
}

static inline bool node_is_boolean(const Dag *dag, DagId id) {
    Range range = node_at(dag, id)->range;
    return range.low == 0 && range.span == 1;
}

static inline uint32_t range_min(Range range) {
    return range.span > UINT32_MAX - range.low ? 0 : range.low;
}

static inline uint32_t range_max(Range range) {
    return range.span > UINT32_MAX - range.low ? UINT32_MAX : range.low + range.span;
}

Range range_union(Range a, Range b);

// Whether what these words hold at the end does not matter.
bool memory_is_discarded(const MemoryFacts *facts, MemoryRange range);

// Whether a pack is of VLEN consecutive variables, and so needs no words of its own.
bool node_is_input_window(const Dag *dag, const DagNode *node);

// By node: how often it is an argument. The caller frees the result.
uint32_t *dag_count_uses(const Dag *dag);
// Drops all but the marked nodes, whose arguments must be marked too.
void dag_keep(Dag *dag, const bool *is_kept);
// Drops the nodes that no effect needs, and the effects whose `op` was set to OP_NOTE.
void dag_sweep(Dag *dag);
// Whether they do the same work, node for node.
bool dags_match(const Dag *first, const Dag *second);
Dag dag_copy(const Dag *dag);
void dag_free(Dag *dag);
// Leaves `other` in the graph's place if it `wins`, and frees the one that has lost.
void dag_keep_one(Dag *dag, Dag other, bool wins);

void dag_format(Text *text, const Dag *dag);
// Reads that back, into a graph that has no nodes yet. Free it even after a failure.
bool dag_parse(Dag *dag, const Source *source, Error *error);

#endif
