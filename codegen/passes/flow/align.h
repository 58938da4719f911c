// Under a fetch model, how far to move a loop so that it touches the fewest blocks.
#ifndef VLIW_CODEGEN_PASSES_FLOW_ALIGN_H
#define VLIW_CODEGEN_PASSES_FLOW_ALIGN_H

#include "codegen/passes/flow/loops.h"

// A region as it will be laid out, its jump included.
typedef struct {
    uint32_t bundles, slots;
    bool jumps; // always, at its end
} CodeExtent;

// The slots of padding to put before a loop that would otherwise start at slot `start`.
// `extents` is by region. More padding than `free_padding` costs a cycle on entering the loop.
uint32_t loop_padding(const Fetch *fetch, const Cfg *regions, const CodeExtent *extents,
                      CfgLoop loop, uint64_t start, uint32_t free_padding);

#endif
