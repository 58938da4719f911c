// Scratch as a cost. The back end never drops a value, so where a region needs more scratch than
// there is, these passes choose an order that uses each value while it is there, and then choose
// which values to give up and get again.
#ifndef VLIW_CODEGEN_PASSES_FIT_FIT_H
#define VLIW_CODEGEN_PASSES_FIT_FIT_H

#include "codegen/ir/dag.h"

// Sets the hints so that the work is done in that many waves, one after another. Within a wave all
// results advance in step, so that what they share is needed at one time: a matrix product is
// tiled.
void hint_waves(Dag *dag, uint32_t waves);
// The most waves that differ from fewer.
uint32_t most_waves(const Dag *dag);

// The nodes in the order of their hints, as far as values and memory allow, with the outputs and
// the jump last. It ends with 0. The caller frees it.
DagId *hinted_nodes(const Dag *dag);

typedef struct {
    uint32_t peak_words; // in use at once, which is over the budget if no more could be given up
    uint32_t remade, spilled;
} FitOutcome;

// A graph that does the same in that order, with about `budget` words in use at most. A value that
// is given up is loaded or worked out again, or waits in memory that the region will overwrite.
// The result is only for lowering: any rewrite would share the copies again. It is cut short, and
// of no use, once the peak passes `most_words`.
Dag fit_graph(const Dag *dag, uint32_t budget, uint32_t most_words, FitOutcome *outcome);

// Whether that order, with no value given up, ever has more than that many words in use.
bool order_needs_more_than(const Dag *dag, uint32_t words);

// A quick guess at the most words that it cannot give up, in the order of the nodes.
uint32_t words_that_must_stay(const Dag *dag);

// About the cycles that its chains take, if work can start early only as far as `spare_words` hold
// it.
uint32_t fitted_latency(const Dag *dag, uint32_t spare_words);

#endif
