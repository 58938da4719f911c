// The distinct memory ranges that an IR's operations name, and which of them overlap.
#ifndef VLIW_CODEGEN_BACKEND_REGIONS_H
#define VLIW_CODEGEN_BACKEND_REGIONS_H

#include "codegen/ir/ir.h"

typedef uint32_t RegionId;

typedef struct {
    MemoryRange range;
    bool is_written;
    ARRAY(RegionId) overlapping; // itself included; listed only for a region that is written
} MemoryRegion;

typedef ARRAY(MemoryRegion) MemoryRegions;

void regions_build(MemoryRegions *regions, const Ir *ir);
void regions_free(MemoryRegions *regions);
// IR_NONE for an empty range.
RegionId regions_find(const MemoryRegions *regions, MemoryRange range);

#endif
