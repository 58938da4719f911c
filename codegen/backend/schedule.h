// One sweep of list scheduling, from either end. It needs a priority order of the graph's nodes,
// and guarantees a schedule that keeps every dependence and slot limit. Scratch is not its concern.
#ifndef VLIW_CODEGEN_BACKEND_SCHEDULE_H
#define VLIW_CODEGEN_BACKEND_SCHEDULE_H

#include "codegen/backend/graph.h"

// Some lanes of a node, issued in one cycle. Only on alu is a node ever split.
typedef struct {
    NodeId node;
    uint32_t cycle;
    LaneMask lanes;
    uint8_t engine; // Engine; ENGINE_COUNT for UNIT_NONE
    bool completes; // the node, in the direction of the sweep
} Issue;

// Of arithmetic, that it takes up.
static inline uint32_t issue_lanes(const Issue *issue) {
    if (issue->engine == ENGINE_ALU)
        return lane_count(issue->lanes);
    return issue->engine == ENGINE_VALU ? VLEN : 0;
}

// Issues stand in the order the sweep made them, and their cycles count from its starting end.
typedef struct {
    ARRAY(Issue) issues;
    uint32_t cycles;
    Direction direction;
} Schedule;

static inline uint32_t issue_cycle(const Schedule *schedule, const Issue *issue) {
    return schedule->direction == FORWARD ? issue->cycle : schedule->cycles - 1 - issue->cycle;
}

// Which issue is the nth in the order of execution.
static inline const Issue *schedule_issue(const Schedule *schedule, size_t nth) {
    size_t index = schedule->direction == FORWARD ? nth : schedule->issues.count - 1 - nth;
    return &schedule->issues.items[index];
}

void schedule_copy(Schedule *to, const Schedule *from);
void schedule_free(Schedule *schedule);

// Working memory for any number of sweeps. The machine must have slots for every node.
typedef struct Scheduler Scheduler;
Scheduler *scheduler_new(const Graph *graph, const Machine *machine);
void scheduler_free(Scheduler *scheduler);

// A node is only issued if it is less than `window` places behind the first ready one in `order`.
// That bounds how far work runs ahead of its turn, and so the scratch that it holds.
void scheduler_run(Scheduler *scheduler, const NodeId *order, Direction direction, uint32_t window,
                   Schedule *schedule);

#endif
