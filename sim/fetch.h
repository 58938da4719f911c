// The fetch model's charge. A region runs from the start, or from where a taken jump lands, to the
// next taken jump or the end; it takes the larger of its bundles and the blocks that it touches.
#ifndef VLIW_SIM_FETCH_H
#define VLIW_SIM_FETCH_H

#include "isa/program.h"

typedef struct {
    Fetch fetch;
    uint64_t *offsets; // in bytes, by pc, up to and including the end; null with no fetch model
} CodeLayout;

CodeLayout code_layout(const Program *program, const Fetch *fetch);

// The stalls of the region from `first_pc` up to, but not including, `end_pc`.
static inline uint64_t region_stalls(const CodeLayout *layout, uint32_t first_pc, uint32_t end_pc,
                                     uint64_t cycles) {
    if (!layout->offsets)
        return 0;
    uint64_t blocks =
        fetch_blocks(&layout->fetch, layout->offsets[first_pc], layout->offsets[end_pc]);
    return blocks > cycles ? blocks - cycles : 0;
}

#endif
