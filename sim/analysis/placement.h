// How the start offset of the code changes a run's length under the fetch model.
#ifndef VLIW_SIM_ANALYSIS_PLACEMENT_H
#define VLIW_SIM_ANALYSIS_PLACEMENT_H

#include "sim/analysis/recording.h"

// The cycles at each offset below the machine's `block_bytes`. Release with memory_free().
uint64_t *placement_cycles(const Trial *trial, unsigned jobs);

#endif
