// A value as a constant plus multiples of other values, modulo 2^32. However an index was kept, an
// address in a descent comes down to the choices that were made on the way.
#ifndef VLIW_CODEGEN_PASSES_LOOKUPS_LINEAR_H
#define VLIW_CODEGEN_PASSES_LOOKUPS_LINEAR_H

#include "codegen/ir/dag_builder.h"
#include "codegen/passes/affine.h"

enum { MAX_TERMS = 24 }; // a bit for each step down a table as large as memory

typedef struct {
    AffineTerm terms[MAX_TERMS]; // oldest first; no factor is zero
    unsigned count;
    uint32_t offset;
} LinearForm;

// Follows sums as far as they go. A node that is none is its own only term.
LinearForm linear_form_of(const Dag *dag, DagId id);

// False, leaving junk, if there would be too many terms.
bool linear_add_term(LinearForm *form, DagId node, uint32_t factor);
bool linear_add(LinearForm *form, const LinearForm *other, uint32_t factor);
// 0 if the node is no term.
uint32_t linear_factor(const LinearForm *form, DagId node);

// The vector for a form over old nodes, at one operation a term.
DagId build_linear(Rewrite *rewrite, const LinearForm *form);

#endif
