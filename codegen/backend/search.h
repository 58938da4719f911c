// The search for a short schedule that fits in scratch. Sweeps run alternately forward and
// backward, each taking its priorities from the last, so that work which was early enough gives way
// to work which was not (forward-backward improvement). Each pair of sweeps tries one random nudge,
// which is kept unless it leaves more work to the last cycles. The result depends on the seed and
// the effort, and never on the number of threads.
//
// A schedule that does not fit makes the scheduler's window narrower, which costs cycles. For an IR
// that nearly fits, a long search can instead work under pressure (pressure.h): live words beyond a
// limit then count as late work does.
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

// Whether there is time to search the last cycles alone, and to heed an IR's `saves_scratch`.
bool search_is_long(uint64_t effort, uint64_t operations);

#endif
