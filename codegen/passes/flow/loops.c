#include "codegen/passes/flow/loops.h"

#include <math.h>

CfgId *find_loop_ends(const Cfg *regions) {
    CfgId *ends = NEW(CfgId, regions->count);
    for (CfgId id = 0; id < regions->count; id++) {
        CfgId successors[2];
        unsigned count = region_successors(&regions->items[id], successors);
        for (unsigned i = 0; i < count; i++)
            if (successors[i] <= id)
                ends[successors[i]] = id;
    }
    return ends;
}

CfgLoops innermost_loops(const Cfg *regions) {
    CfgLoops loops = {0};
    CfgId *ends = find_loop_ends(regions);
    for (CfgId id = 0; id < regions->count; id++) {
        if (!ends[id])
            continue;
        if (loops.count && ARRAY_LAST(loops).last >= id)
            loops.count--;
        ARRAY_PUSH(loops, (CfgLoop){id, ends[id]});
    }
    memory_free(ends);
    return loops;
}

void set_loop_depths(Cfg *regions) {
    CfgId *ends = find_loop_ends(regions);
    uint32_t *closing = NEW(uint32_t, regions->count);
    uint32_t depth = 0;
    for (CfgId id = 0; id < regions->count; id++) {
        if (ends[id]) {
            depth++;
            closing[ends[id]]++;
        }
        regions->items[id].loop_depth = depth;
        depth -= closing[id];
    }
    memory_free(closing);
    memory_free(ends);
}

static void mark_exits(const Cfg *regions, CfgLoop loop, bool *is_exit) {
    for (CfgId id = loop.last; id > loop.head; id--) {
        CfgId successors[2];
        unsigned count = region_successors(&regions->items[id], successors);
        is_exit[id] = true;
        for (unsigned i = 0; i < count; i++)
            if (successors[i] >= loop.head && successors[i] <= loop.last && !is_exit[successors[i]])
                is_exit[id] = false;
    }
}

// Lists the loop's own regions, then its exits.
static void order_loop(const Cfg *regions, CfgLoop loop, bool *is_exit, CfgId *order) {
    mark_exits(regions, loop, is_exit);
    for (unsigned exits = 0; exits < 2; exits++)
        for (CfgId id = loop.head; id <= loop.last; id++)
            if (is_exit[id] == exits)
                *order++ = id;
}

void keep_loops_together(Cfg *regions) {
    CfgId *order = NEW(CfgId, regions->count);
    for (CfgId id = 0; id < regions->count; id++)
        order[id] = id;
    bool *is_exit = NEW(bool, regions->count);
    CfgLoops loops = innermost_loops(regions);
    ARRAY_EACH (const CfgLoop, loop, loops)
        order_loop(regions, *loop, is_exit, order + loop->head);
    cfg_arrange(regions, order, regions->count);
    memory_free(order);
    memory_free(is_exit);
    ARRAY_FREE(loops);
}

double region_weight(const CodeRegion *region) {
    return pow(ASSUMED_TRIPS, MIN(region->loop_depth, 8));
}

CfgSources *find_sources(const Cfg *regions) {
    CfgSources *sources = NEW(CfgSources, regions->count);
    for (CfgId id = (CfgId)regions->count; id--;) {
        CfgId successors[2];
        for (unsigned i = region_successors(&regions->items[id], successors); i--;)
            sources[successors[i]] = (CfgSources){id, MAX(id, sources[successors[i]].last)};
    }
    return sources;
}
