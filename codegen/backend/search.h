// The search for a short schedule that fits in scratch. Sweeps run alternately forward and
// backward, each taking its priorities from the last, so that work which was early enough gives way
// to work which was not (forward-backward improvement). Each pair of sweeps tries one random nudge,
// which is kept unless it leaves more work to the last cycles. The result depends on the seed and
// the effort, and never on the number of threads.
#ifndef VLIW_CODEGEN_BACKEND_SEARCH_H
#define VLIW_CODEGEN_BACKEND_SEARCH_H

#include "codegen/backend/allocate.h"
#include "codegen/backend/backend.h"

typedef struct {
    Schedule schedule;
    Allocation allocation;
} Solution;

// Stops early at `bound` cycles. Free the solution even after a failure.
bool search(Solution *best, const Graph *graph, const Machine *machine,
            const SearchOptions *options, uint32_t bound, Error *error);
void solution_free(Solution *solution);

#endif
