// The operations whose terms may be taken in any order and any grouping.
#ifndef VLIW_CODEGEN_PASSES_REDUCTION_H
#define VLIW_CODEGEN_PASSES_REDUCTION_H

#include "codegen/ir/dag_builder.h"

typedef enum {
    REDUCE_NONE,
    REDUCE_ADD,
    REDUCE_MUL,
    REDUCE_XOR,
    REDUCE_AND,
    REDUCE_OR,
    REDUCE_MIN,
    REDUCE_MAX,
} Reduction;

// Which of them a node is, and of which two terms. The least or the greatest is a select on a
// comparison, and so uses each term twice.
Reduction node_reduction(const Dag *dag, DagId id, DagId terms[2]);

static inline uint32_t reduction_steps(Reduction kind) {
    return kind >= REDUCE_MIN ? 2 : 1;
}

// The term that changes nothing.
uint32_t reduction_identity(Reduction kind);
// As a balanced tree.
DagId build_reduction(DagBuilder *builder, Reduction kind, const DagId *terms, size_t count);
// Of a vector's lanes.
DagId build_lane_reduction(DagBuilder *builder, Reduction kind, DagId vector);

#endif
