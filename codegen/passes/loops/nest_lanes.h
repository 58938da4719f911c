// The regions of a nest for several groups of VLEN iterations at once, each iteration in a lane.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_NEST_LANES_H
#define VLIW_CODEGEN_PASSES_LOOPS_NEST_LANES_H

#include "codegen/passes/loops/nest.h"

typedef struct {
    Dag dag;
    unsigned taken, next; // counted from the head
} LaneRegion;

typedef struct {
    LaneRegion regions[MAX_NEST_REGIONS]; // the last goes round while enough iterations are left
    unsigned groups;
    // So that they take any number of iterations from VLEN up, and some are done twice. Otherwise
    // they take only their full number.
    bool groups_overlap;
    VariableId left; // iterations
} NestLanes;

NestLanes nest_lanes_build(Compilation *compilation, const Nest *nest, unsigned groups,
                           bool groups_overlap);
void nest_lanes_free(NestLanes *lanes);

// The fewest iterations that may be left when a turn starts.
static inline uint32_t nest_lanes_fewest(const NestLanes *lanes) {
    return lanes->groups_overlap ? VLEN : lanes->groups * VLEN;
}

#endif
