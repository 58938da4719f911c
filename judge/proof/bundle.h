// One bundle's effect on a path. The path's cells are memory, then these, then scratch.
#ifndef VLIW_JUDGE_PROOF_BUNDLE_H
#define VLIW_JUDGE_PROOF_BUNDLE_H

#include "isa/fault.h"
#include "judge/proof/symbolic.h"

typedef enum {
    CELL_TRACE,  // all that has been traced
    CELL_TARGET, // of a jump that has not been made yet
    CELL_DELAY,  // the cycles taken, beyond the fewest that the path may have taken
    CELL_SCRATCH,
} MachineCell;

// Stands for the target of a jump that is not taken.
#define NO_JUMP UINT32_MAX

typedef struct {
    LazyWord target; // a pc up to the end of the program, or NO_JUMP; NO_FORM if no slot jumps
    bool is_indirect, halts;
    uint32_t traced; // words
} BundleOutcome;

// The bundle must have passed bundle_check. Gives up if it may fault, and leaves the slot at which
// it did in the symbolic run's terms.
BundleOutcome bundle_follow(Symbolic *symbolic, RunPath *path, const Program *program, uint32_t pc);

#endif
