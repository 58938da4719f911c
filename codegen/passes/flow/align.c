// Fetch is charged on each run of code from one taken jump to the next. With no profile, a branch
// within the loop is taken half the time, and one that leaves it seldom.
#include "codegen/passes/flow/align.h"

#define SELDOM (1.0 / ASSUMED_TRIPS)
#define NEGLIGIBLE 1e-3

typedef struct {
    uint64_t start, end; // in slots from the head
    uint64_t bundles;
    double frequency; // for each time round
} CodeRun;
typedef ARRAY(CodeRun) CodeRuns;

static bool is_inside(CfgLoop loop, CfgId id) {
    return id >= loop.head && id <= loop.last;
}

static double chance_of_jump(const CodeRegion *region, CodeExtent extent, CfgLoop loop) {
    if (!region->branches)
        return extent.jumps;
    if (!is_inside(loop, region->taken))
        return SELDOM;
    return is_inside(loop, region->next) ? 0.5 : 1 - SELDOM;
}

// `landings` is by region from the head: how often a jump lands there.
static void add_runs_from(CodeRuns *runs, const Cfg *regions, const CodeExtent *extents,
                          CfgLoop loop, CfgId first, uint64_t start, double *landings) {
    CodeRun run = {.start = start, .end = start};
    double going = landings[first - loop.head];
    for (CfgId id = first; id <= loop.last && going > NEGLIGIBLE; id++) {
        const CodeRegion *region = &regions->items[id];
        run.end += extents[id].slots;
        run.bundles += extents[id].bundles;
        run.frequency = going * chance_of_jump(region, extents[id], loop);
        going -= run.frequency;
        CfgId target = region->branches ? region->taken : region->next;
        if (target > id && target <= loop.last)
            landings[target - loop.head] += run.frequency;
        if (run.frequency > 0)
            ARRAY_PUSH(*runs, run);
    }
}

static double cycles_at(const Fetch *fetch, const CodeRuns *runs, uint64_t head) {
    double cycles = 0;
    ARRAY_EACH (const CodeRun, run, *runs) {
        uint64_t blocks = fetch_blocks(fetch, (head + run->start) * fetch->slot_bytes,
                                       (head + run->end) * fetch->slot_bytes);
        cycles += run->frequency * (double)MAX(blocks, run->bundles);
    }
    return cycles;
}

uint32_t loop_padding(const Fetch *fetch, const Cfg *regions, const CodeExtent *extents,
                      CfgLoop loop, uint64_t start, uint32_t free_padding) {
    CodeRuns runs = {0};
    double *landings = NEW(double, loop.last - loop.head + 1);
    landings[0] = 1;
    uint64_t offset = 0;
    for (CfgId id = loop.head; id <= loop.last; offset += extents[id++].slots)
        add_runs_from(&runs, regions, extents, loop, id, offset, landings);

    uint32_t best = 0;
    double fewest = cycles_at(fetch, &runs, start);
    for (uint32_t padding = 1; padding * fetch->slot_bytes < fetch->block_bytes + fetch->slot_bytes;
         padding++) {
        double cycles =
            cycles_at(fetch, &runs, start + padding) + (padding > free_padding) * SELDOM;
        if (cycles < fewest - NEGLIGIBLE) {
            fewest = cycles;
            best = padding;
        }
    }
    memory_free(landings);
    ARRAY_FREE(runs);
    return best;
}
