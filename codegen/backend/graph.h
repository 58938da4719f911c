// The dependences between an IR's operations, through scratch and memory, and the slots that each
// operation can take. Nodes are numbered so that every edge points to a higher one.
#ifndef VLIW_CODEGEN_BACKEND_GRAPH_H
#define VLIW_CODEGEN_BACKEND_GRAPH_H

#include "codegen/ir/ir.h"
#include "isa/cost.h"

typedef uint32_t NodeId;

// The hint of work that was planned for a program's first cycles. It goes first in every schedule,
// however late it is needed.
enum { HINT_OPENING = INT32_MIN };

// One of UNIT_NONE has no operation: it stands for many, so that m before n takes m + n edges.
//
// Nor have the two gates that a jump table's nodes lie between. They have all its dependences, and
// wait their turn for flow, but take no slot.
typedef struct {
    OpId op;      // or IR_NONE
    uint8_t unit; // Unit
    LaneMask lanes;
} GraphNode;

static inline bool node_is_gate(const GraphNode *node) {
    return node->op == IR_NONE && node->unit == UNIT_FLOW;
}

// The other node times two, plus one if the two may not share a cycle.
typedef uint32_t Edge;

static inline NodeId edge_node(Edge edge) {
    return edge >> 1;
}

static inline uint32_t edge_latency(Edge edge) {
    return edge & 1;
}

// GraphNode n has the edges from first[n] up to first[n + 1].
typedef struct {
    uint32_t *first;
    Edge *edges;
} Adjacency;

// May be read past the last, so that the edges of most nodes are copied in one move.
enum { SPARE_EDGES = 8 };

typedef enum { FORWARD, BACKWARD } Direction;

typedef struct {
    const Ir *ir;
    GraphNode *nodes;
    uint32_t count;
    Adjacency after[2]; // by Direction: a node's successors, and its predecessors
} Graph;

#define EACH_EDGE(edge, adjacency, node)                                                           \
    for (const Edge *edge = (adjacency).edges + (adjacency).first[node],                           \
                    *edge##_end = (adjacency).edges + (adjacency).first[(node) + 1];               \
         edge < edge##_end; edge++)

// Borrows the IR.
void graph_build(Graph *graph, const Ir *ir);
// Of some of a graph's nodes, and the edges among them. `part_ids` numbers those in their order,
// and is IR_NONE for the others.
void graph_build_part(Graph *part, const Graph *whole, const NodeId *part_ids);
void graph_free(Graph *graph);

Unit op_unit(const Ir *ir, const IrOp *op);

// The cycles that the longest chain of dependences takes.
uint32_t graph_critical_path(const Graph *graph);

// The fewest cycles that must follow an operation of the unit, set-up aside; 0 if there is none.
uint32_t graph_least_tail(const Graph *graph, Unit unit);

// The nodes in the order of their hints, as far as the dependences allow. Release with
// memory_free().
NodeId *graph_hinted_order(const Graph *graph);

#endif
