// Packing: a program goes through the lifter, the passes and the back end, and the result is run
// beside the original before it is believed.
#ifndef VLIW_API_PACK_PACK_H
#define VLIW_API_PACK_PACK_H

#include "api/pack/figures.h"
#include "api/pack/steps.h"
#include "codegen/passes/flow/flow.h"
#include "judge/kernel.h"

typedef struct {
    Contract contract;     // which regions of memory must end as the original leaves them
    const uint32_t *image; // the one input to check on, in place of the workload; or null
    uint32_t image_words;
    uint64_t max_cycles; // 0 for the default
    bool walks_the_tree; // rightly, so that the header and zero indices may be assumed
    bool keeps_loops;
    bool only_reorders;
    bool is_trial; // its figures are only cycles, and a program that loses is given all the same
    FlowOptions flow;
} PackOptions;

// Leaves out the steps after this one.
void pack_options_stop_at(PackOptions *options, const PackOrder *order, PackStep step);

typedef struct {
    Program program;           // empty if the original is kept
    PackFigures before, after; // each on its slowest input
    uint32_t inputs;           // on which the two were compared
    bool original_fits;        // the machine, and was not only run on a larger one
    bool keeps_original;       // as nothing faster was found
    bool knows_header; // it walks the tree correctly, so the header and zero indices were assumed
    bool is_unrolled;
    Plan plan;
    uint64_t best_cycles; // that any packed form took, or 0 if none was made
    bool has_program;     // that was compiled, if only in a trial
} Packed;

// The kernel's program may need more slots and scratch than its machine has. Free the packed
// program whatever the result. Fails with ERROR_WRONG if the original faults.
bool pack_kernel(const Kernel *kernel, const PackOptions *options, Packed *packed, Error *error);

#endif
