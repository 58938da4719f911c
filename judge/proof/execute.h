// The symbolic run of a program, along all its paths.
#ifndef VLIW_JUDGE_PROOF_EXECUTE_H
#define VLIW_JUDGE_PROOF_EXECUTE_H

#include "judge/proof/bundle.h"
#include "judge/proof/order.h"
#include "sim/fetch.h"

// A bound on a path's time. Under a fetch model, a region ends no sooner than `fetch_base` plus the
// blocks from the start of the code to its end.
typedef struct {
    int64_t cycles, fetch_base;
    uint64_t region_start; // in bytes
} Clock;

// A path, and where it stands in the program.
typedef struct {
    RunPath *path;
    uint32_t pc, turn;    // the lowest turn goes first
    uint32_t table_depth; // of its conditions, just after a jump through a table that is still open
    Clock fewest, most;
} Cursor;

typedef struct {
    // The caller sets these, and leaves the rest zero.
    Symbolic *symbolic;
    const Program *program;
    const Machine *machine;
    uint64_t max_cycles;

    uint32_t pc; // where it gave up
    uint64_t fewest_cycles, most_cycles;

    CodeLayout layout;
    PcOrder order;
    bool *is_checked;      // by pc
    ARRAY(Cursor) waiting; // a heap by turn
    ARRAY(Cursor) jumping; // at the indirect jumps that end the entries of a table
    ARRAY(Cursor) merging;
    uint64_t free_bundles, traced; // on all paths together
    LazyWord delay;
} Execution;

// Takes a path with memory filled in and the rest zero, and returns it at the program's end.
RunPath *execution_run(Execution *self, RunPath *start);
// Brings the fewest and the most cycles together where branches depend on each other.
void execution_narrow_cycles(Execution *self);
void execution_free(Execution *execution);

#endif
