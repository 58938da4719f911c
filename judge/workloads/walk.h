// The tree walk as a workload. A narrow input is the take-home's after `random.seed(seed)`.
#ifndef VLIW_JUDGE_WORKLOADS_WALK_H
#define VLIW_JUDGE_WORKLOADS_WALK_H

#include "judge/workloads/workload.h"

// The shape must have passed shape_check.
Workload *walk_workload(Shape shape);

// Every value that one walker passes through, from a start image: `values[round][WalkValue]`, for
// each of the shape's rounds. These are the values that debug keys name.
typedef uint32_t WalkRound[WALK_VALUE_COUNT];
void walk_follow(Shape shape, const uint32_t *start, uint32_t walker, WalkRound *values);

// The value for one debug key. False if its round or walker is outside the shape.
bool walk_value(Shape shape, const uint32_t *start, DebugKey key, uint32_t *value);

#endif
