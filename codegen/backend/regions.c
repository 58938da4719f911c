#include "codegen/backend/regions.h"

static int by_range(const void *left, const void *right) {
    MemoryRange a = ((const Region *)left)->range;
    MemoryRange b = ((const Region *)right)->range;
    if (a.start != b.start)
        return a.start < b.start ? -1 : 1;
    return (a.end > b.end) - (a.end < b.end);
}

static void collect(Regions *regions, const Ir *ir) {
    ARRAY_EACH (const IrOp, op, ir->ops)
        if (op->memory.start < op->memory.end)
            ARRAY_PUSH(*regions, (Region){op->memory, !op_reads_memory(op->op), {0}});
    if (!regions->count)
        return;
    qsort(regions->items, regions->count, sizeof(Region), by_range);
    Region *kept = regions->items;
    ARRAY_EACH (const Region, region, *regions) {
        if (by_range(kept, region))
            *++kept = *region;
        kept->is_written |= region->is_written;
    }
    regions->count = (size_t)(kept - regions->items) + 1;
}

void regions_build(Regions *regions, const Ir *ir) {
    *regions = (Regions){0};
    collect(regions, ir);
    Region *all = regions->items;
    for (RegionId a = 0; a < regions->count; a++) {
        for (RegionId b = a; b < regions->count && all[b].range.start < all[a].range.end; b++) {
            if (all[a].is_written)
                ARRAY_PUSH(all[a].overlapping, b);
            if (all[b].is_written && b != a)
                ARRAY_PUSH(all[b].overlapping, a);
        }
    }
}

void regions_free(Regions *regions) {
    ARRAY_EACH (Region, region, *regions)
        ARRAY_FREE(region->overlapping);
    ARRAY_FREE(*regions);
}

RegionId regions_find(const Regions *regions, MemoryRange range) {
    if (range.start >= range.end)
        return IR_NONE;
    Region key = {.range = range};
    const Region *found = bsearch(&key, regions->items, regions->count, sizeof key, by_range);
    return (RegionId)(found - regions->items);
}
