// Scalars as sums of multiples of other values, modulo 2^32. Two addresses with the same terms lie
// a known distance apart, which is how the passes tell neighbours and rule out overlaps.
#ifndef VLIW_CODEGEN_PASSES_SUMS_H
#define VLIW_CODEGEN_PASSES_SUMS_H

#include "codegen/passes/affine.h"

enum { MAX_SUM_TERMS = 4 }; // a base and three indices

typedef struct {
    AffineTerm terms[MAX_SUM_TERMS]; // by rising node
    uint32_t term_count;
    uint32_t offset;
} ScalarSum;

// By node. One that is no such sum is its own only term. The caller frees the result.
ScalarSum *dag_scalar_sums(const Dag *dag);
// Orders forms by their terms alone.
int sums_compare_terms(const ScalarSum *a, const ScalarSum *b);

// And then by their offsets.
int sums_compare(const ScalarSum *a, const ScalarSum *b);

// Whether `b` is `a` plus that distance.
static inline bool sum_is_at(const ScalarSum *a, const ScalarSum *b, uint32_t distance) {
    return b->offset - a->offset == distance && sums_compare_terms(a, b) == 0;
}

// Variables of one family, other than 0, differ by their offsets wherever they are read.
typedef struct {
    uint32_t family, offset;
} VariableKin;
#define CONSTANT_FAMILY UINT32_MAX // of variables that hold their offsets

// By node: ranges that overlap wherever two memory operations may touch one word. Where all that
// touch an array have the same terms, each gets its exact words in a space beyond memory. `kin` is
// by variable, or null. The caller frees the result.
MemoryRange *dag_footprints(const Dag *dag, const VariableKin *kin);

// How many words are certain to exist after the last that a load reads.
uint32_t words_after_load(const Dag *dag, const DagNode *load);

static inline bool node_touches_memory(const DagNode *node) {
    return node_accesses_memory(node) || node->op == OP_TRACE_WRITE;
}

// A guarded access is one at `condition ? address : k`, or the other way round, where k lies
// outside the memory that it claims: there it changes nothing, and what it reads is not used.
// Returns which argument of that select is the real address, or 0 for any other access.
unsigned access_guarded_arm(const Dag *dag, const DagNode *access);
// That address, or 0 for any other node.
DagId access_behind_guard(const Dag *dag, const DagNode *node);

// With no sink (flow/guard.h), a guarded store chooses its address and its value by one test, and
// the other address is a constant. Returns the arm of the real ones, or 0 if it has no such form.
unsigned store_choice_arm(const Dag *dag, const DagNode *node);

// Where an access really goes, whether it is guarded or not.
static inline DagId access_address(const Dag *dag, const DagNode *access) {
    DagId real = access_behind_guard(dag, access);
    return real ? real : access->args[0];
}

#endif
