// One way of taking a region's graph through the passes that each trial repeats, to the back end.
#ifndef VLIW_CODEGEN_PASSES_FLOW_TRIAL_H
#define VLIW_CODEGEN_PASSES_FLOW_TRIAL_H

#include "codegen/passes/flow/stages.h"
#include "codegen/passes/lower.h"

// A copy in which each access claims only its footprint (sums.h), so that the back end keeps in
// order only those that may meet. It is only for lowering.
Dag graph_for_trials(const Compilation *compilation, const Dag *dag);

// The IR borrows the flow's strings: release it with trial_free().
Ir trial_lower(const Compilation *compilation, const Dag *dag, const Pins *pins, bool is_entry);
void trial_derive_constants(const Compilation *compilation, const Dag *dag, Ir *ir);
void trial_free(Ir *ir);

// For a pass that weighs its choices, before variables have addresses: the cycles that the back end
// finds for a graph with the hints that it has. UINT32_MAX if it does not fit in the words given.
uint32_t region_trial_cycles(const Compilation *compilation, const Dag *dag, uint32_t scratch_words,
                             uint64_t effort);
// The same, briefly, for a loop whose constants will be made elsewhere. Infinite if it does not
// fit.
double measure_loop(Compilation *compilation, const Dag *dag, uint32_t scratch_words);
// The same, if the graph took a region's place. A plain jump at its end needs a slot too.
int64_t region_cycles_with(const Compilation *compilation, CfgId id, const Dag *dag);
// In hoist.c: has the graph read its constants from new variables, which nothing writes.
void assume_constants_hoisted(Compilation *compilation, Dag *dag);

// What a brief search of a loop's kernel may spend on each node: a few dozen sweeps.
enum { LOOP_EFFORT_PER_NODE = 48 };

#endif
