// What a tree-walk kernel is for, and what a plan means for each of its depths.
#ifndef VLIW_CODEGEN_FRONT_TREEWALK_PLAN_H
#define VLIW_CODEGEN_FRONT_TREEWALK_PLAN_H

#include "codegen/passes/plan.h"
#include "isa/shape.h"
#include "support/memory.h"

// What a kernel is for.
typedef struct {
    Shape shape;
    Contract contract;
    Machine machine;
} Target;

_Static_assert(2 * MAX_RECORD_LEVELS >= MAX_HEIGHT, "records can serve every depth");

typedef enum { LOOKUP_SELECT, LOOKUP_RECORD, LOOKUP_CHILD, LOOKUP_GATHER } LookupMethod;

// The depth at which the selects and the records end.
static inline uint32_t plan_first_gather(const Plan *plan) {
    return MAX(plan->select_depths, 1) + 2 * plan->record_levels;
}

// How the nodes of a depth are found: selects come first, then pairs of depths, then gathers.
static inline LookupMethod plan_lookup(const Plan *plan, uint32_t depth) {
    if (!depth || depth < plan->select_depths)
        return LOOKUP_SELECT;
    if (depth >= plan_first_gather(plan))
        return LOOKUP_GATHER;
    return (depth - plan->select_depths) % 2 ? LOOKUP_CHILD : LOOKUP_RECORD;
}

// How many depths the walkers reach.
static inline uint32_t shape_depths(Shape shape) {
    return shape.rounds < shape.height + 1 ? shape.rounds : shape.height + 1;
}

// The depth at which the walkers end.
static inline uint32_t shape_final_depth(Shape shape) {
    return shape.rounds % (shape.height + 1);
}

static inline uint32_t shape_groups(Shape shape) {
    return (shape.batch + VLEN - 1) / VLEN;
}

#endif
