// The order that a loop's values and memory impose, within an iteration and from one to a later.
// Only nodes that vary take part: the others can be made for any iteration at any time.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_DEPENDENCES_H
#define VLIW_CODEGEN_PASSES_LOOPS_DEPENDENCES_H

#include "codegen/passes/loops/body.h"

// `to` comes at least `latency` cycles after `from` of `distance` iterations before.
typedef struct {
    DagId from, to;
    uint32_t distance, latency;
} LoopDependence;
typedef ARRAY(LoopDependence) LoopDependences;

// Lists them by rising `to`. False, with nothing to free, if the body is too long for that to be
// quick.
bool dependences_find(const LoopBody *body, LoopDependences *dependences);

// By node: the number of its recurrence, which is all the nodes that depend on each other through
// dependences of less than `reach` iterations. Those lead only to equal or higher numbers. The
// caller frees the result.
uint32_t *dependences_components(const LoopDependences *dependences, size_t node_count,
                                 uint32_t reach);

// Raises the times until all dependences hold, where a cycle is `cycle` units of time and an
// iteration starts every `interval`. False if a recurrence takes longer than that allows.
bool dependences_settle(const LoopDependences *dependences, int64_t *times, uint32_t cycle,
                        uint32_t interval);

// The fewest cycles from one iteration to the next that the recurrences allow.
double dependences_bound(const LoopDependences *dependences, size_t node_count);

// The same for the engines, with the fixed values made elsewhere.
double body_busy_cycles(const LoopBody *body);
// The greater of the two.
double body_bound(const LoopBody *body);
double graph_loop_bound(const Dag *dag);

#endif
