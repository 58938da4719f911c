// Reading a node as an affine function of its arguments, modulo 2^32.
#ifndef VLIW_CODEGEN_PASSES_AFFINE_H
#define VLIW_CODEGEN_PASSES_AFFINE_H

#include "codegen/ir/dag.h"

typedef struct {
    DagId node;
    uint32_t factor;
} AffineTerm;

typedef struct {
    AffineTerm terms[2]; // none is constant
    unsigned term_count;
    uint32_t offset;
} AffineSum;

// False if it is not such a function.
bool node_as_sum(const Dag *dag, DagId id, AffineSum *sum);

#endif
