#include "sim/fetch.h"

CodeLayout code_layout(const Program *program, const Fetch *fetch) {
    if (!fetch->block_bytes)
        return (CodeLayout){0};
    uint64_t *offsets = NEW(uint64_t, program->bundles.count + 1);
    for (size_t pc = 0; pc < program->bundles.count; pc++) {
        offsets[pc + 1] = offsets[pc];
        BUNDLE_EACH (slot, program, &program->bundles.items[pc])
            offsets[pc + 1] += slot->engine == ENGINE_DEBUG ? 0 : fetch->slot_bytes;
    }
    return (CodeLayout){*fetch, offsets};
}
