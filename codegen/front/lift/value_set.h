// The values that a word may hold, as a short list.
#ifndef VLIW_CODEGEN_FRONT_LIFT_VALUE_SET_H
#define VLIW_CODEGEN_FRONT_LIFT_VALUE_SET_H

#include "isa/ops.h"
#include "support/arena.h"

enum { MAX_SET_VALUES = 1024 };

// A null pointer stands for any value. A set never changes, so words can share one.
typedef struct {
    uint32_t count;
    uint32_t values[]; // rising
} ValueSet;

// Owns the sets.
typedef struct {
    Arena arena;
    uint64_t work; // values gone through so far
} ValueSets;

const ValueSet *set_of_one(ValueSets *sets, uint32_t value);
// Returns `a` itself if `b` adds nothing.
const ValueSet *set_union(ValueSets *sets, const ValueSet *a, const ValueSet *b);
// The results of a scalar binary operation, where it does not fault.
const ValueSet *set_apply(ValueSets *sets, Op op, const ValueSet *a, const ValueSet *b);

#endif
