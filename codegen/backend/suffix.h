// The last cycles of a forward schedule, as a graph and a schedule of their own. Whether a cycle
// can be saved is mostly settled there, and a sweep of them alone is many times quicker.
#ifndef VLIW_CODEGEN_BACKEND_SUFFIX_H
#define VLIW_CODEGEN_BACKEND_SUFFIX_H

#include "codegen/backend/schedule.h"

typedef struct {
    Graph graph;
    NodeId *whole_ids; // by node of that graph
    Schedule prefix;   // of the whole graph: all that comes before
} Suffix;

// Takes at least the last `cycles`, and more if that would split an operation or a jump table.
// Leaves their present schedule in `part`.
void suffix_cut(Suffix *suffix, const Graph *graph, const Schedule *whole, uint32_t cycles,
                Schedule *part);
// The prefix and then `part`. If that ran backward, the result will not do for further sweeps.
void suffix_join(const Suffix *suffix, const Schedule *part, Schedule *whole);
void suffix_free(Suffix *suffix);

#endif
