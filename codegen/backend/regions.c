#include "codegen/backend/regions.h"

static int by_range(const void *left, const void *right) {
    MemoryRange a = ((const MemoryRegion *)left)->range;
    MemoryRange b = ((const MemoryRegion *)right)->range;
    if (a.start != b.start)
        return a.start < b.start ? -1 : 1;
    return (a.end > b.end) - (a.end < b.end);
}

static void collect(MemoryRegions *regions, const Ir *ir) {
    ARRAY_EACH (const IrOp, op, ir->ops)
        if (op->memory.start < op->memory.end)
            ARRAY_PUSH(*regions, (MemoryRegion){op->memory, !op_reads_memory(op->op), {0}});
    if (!regions->count)
        return;
    qsort(regions->items, regions->count, sizeof(MemoryRegion), by_range);
    MemoryRegion *kept = regions->items;
    ARRAY_EACH (const MemoryRegion, region, *regions) {
        if (by_range(kept, region))
            *++kept = *region;
        kept->is_written |= region->is_written;
    }
    regions->count = (size_t)(kept - regions->items) + 1;
}

void regions_build(MemoryRegions *regions, const Ir *ir) {
    *regions = (MemoryRegions){0};
    collect(regions, ir);
    MemoryRegion *all = regions->items;
    for (RegionId a = 0; a < regions->count; a++) {
        for (RegionId b = a; b < regions->count && all[b].range.start < all[a].range.end; b++) {
            if (all[a].is_written)
                ARRAY_PUSH(all[a].overlapping, b);
            if (all[b].is_written && b != a)
                ARRAY_PUSH(all[b].overlapping, a);
        }
    }
}

void regions_free(MemoryRegions *regions) {
    ARRAY_EACH (MemoryRegion, region, *regions)
        ARRAY_FREE(region->overlapping);
    ARRAY_FREE(*regions);
}

RegionId regions_find(const MemoryRegions *regions, MemoryRange range) {
    if (range.start >= range.end)
        return IR_NONE;
    MemoryRegion key = {.range = range};
    const MemoryRegion *found = bsearch(&key, regions->items, regions->count, sizeof key, by_range);
    return (RegionId)(found - regions->items);
}
