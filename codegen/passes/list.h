// The passes over a whole graph. Each takes a swept graph and leaves one with the same effects.
#ifndef VLIW_CODEGEN_PASSES_LIST_H
#define VLIW_CODEGEN_PASSES_LIST_H

#include "codegen/ir/dag.h"

void remove_dead_code(Dag *dag);
void vectorise(Dag *dag);
void combine_affine(Dag *dag);
void lookups_to_selects(Dag *dag);
void defer_xor_constants(Dag *dag);
void chains_to_trees(Dag *dag);
void balance_selects(Dag *dag);

// Runs the passes from fold to selects, which need no other region, as the options allow.
void passes_run(Dag *dag, const PassOptions *options);

static inline bool pass_is_skipped(const PassOptions *options, Pass pass) {
    return options->skip >> pass & 1;
}

// If the pass is to be dumped, adds a heading and returns the text to go on with.
Text *pass_dump(const PassOptions *options, Pass pass);
void pass_dump_dag(const PassOptions *options, Pass pass, const Dag *dag);

#endif
