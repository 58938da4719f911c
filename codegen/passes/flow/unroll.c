// Work does not move across a jump, so one iteration of a loop cannot overlap the next. Where a
// loop is one region and its tests can be worked out ahead, a copy that does several iterations
// goes before it:
//
//     guard:  unless n iterations are certain, go to loop
//     copy:   n iterations; if n more are certain, go to copy
//     exit:   if that was the last, go past the loop
//     loop:   as it was, for the iterations that are left
#include "codegen/passes/estimate.h"
#include "codegen/passes/flow/stages.h"
#include "codegen/passes/list.h"
#include "codegen/passes/repeat.h"

enum { GUARD, COPY, EXIT, ADDED_REGIONS };

// A longer copy leaves more iterations over, so only short loops get the longest.
enum { SHORT_LOOP_CYCLES = 12, MAX_COPY_NODES = 4096 };
// Of the cycles of the iterations one by one, what the copy may take and still be worth its guard.
#define WORTHWHILE 0.85

typedef struct {
    CfgId loop;
    CodeRegion added[ADDED_REGIONS];
} Unrolling;
typedef ARRAY(Unrolling) Unrollings;

static double cycles_of(const Dag *dag) {
    Estimate work = estimate_work(dag);
    return estimate_cycles(&work, dag->facts.machine);
}

static bool is_candidate(const CodeRegion *region, CfgId id) {
    return !region->is_unreachable && region->branches && region->taken == id &&
           2 * region->dag.nodes.count <= MAX_COPY_NODES && loop_is_foreseeable(&region->dag);
}

static unsigned choose_iterations(const Dag *loop) {
    unsigned iterations = cycles_of(loop) <= SHORT_LOOP_CYCLES ? MAX_REPEATS : MAX_REPEATS / 2;
    while (iterations * loop->nodes.count > MAX_COPY_NODES)
        iterations /= 2;
    return iterations;
}

// Its targets are as if the added regions were numbered from 0, with the loop after them.
static CodeRegion region_of(Dag dag, const CodeRegion *loop, CfgId id, CfgId taken) {
    CodeRegion region = {.dag = dag,
                         .branches = true,
                         .taken = taken,
                         .next = id + 1,
                         .jump_origin = loop->jump_origin,
                         .loop_depth = loop->loop_depth - (taken != id)};
    region_decide_branch(&region);
    return region;
}

// `entry` is the only other region that leads to the loop, or null.
static bool plan_unrolling(Compilation *compilation, const Dag *entry, Unrolling *unrolling) {
    const CodeRegion *loop = &compilation->regions.items[unrolling->loop];
    CodeRegion *added = unrolling->added;
    VariableId is_done = add_variables(compilation, 1);
    unsigned iterations = choose_iterations(&loop->dag);
    added[GUARD] = region_of(loop_guard(&loop->dag, iterations, entry), loop, GUARD, ADDED_REGIONS);
    added[COPY] = region_of(loop_repeated(&loop->dag, iterations, is_done), loop, COPY, COPY);
    added[EXIT] = region_of(loop_exit(&loop->dag, is_done), loop, EXIT, PROGRAM_END);
    if (added[GUARD].next == COPY &&
        cycles_of(&added[COPY].dag) <= WORTHWHILE * iterations * cycles_of(&loop->dag))
        return true;
    for (unsigned i = 0; i < ADDED_REGIONS; i++)
        dag_free(&added[i].dag);
    return false;
}

static Unrollings plan_unrollings(Compilation *compilation) {
    const Cfg *regions = &compilation->regions;
    uint32_t *entries = cfg_count_entries(regions);
    Unrollings unrollings = {0};
    for (CfgId id = 1; id < regions->count; id++) {
        if (!is_candidate(&regions->items[id], id))
            continue;
        const CodeRegion *before = &regions->items[id - 1];
        bool has_one_way_in = entries[id] == 2 && !before->is_unreachable && before->next == id;
        Unrolling unrolling = {.loop = id};
        if (plan_unrolling(compilation, has_one_way_in ? &before->dag : NULL, &unrolling))
            ARRAY_PUSH(unrollings, unrolling);
    }
    memory_free(entries);
    return unrollings;
}

// `starts` is by old region: where it, or else its guard, now stands.
static CfgId moved(const CfgId *starts, CfgId id) {
    return id == PROGRAM_END ? id : starts[id];
}

static void add_unrolled(Cfg *regions, const Unrolling *unrolling, CodeRegion *loop) {
    CfgId first = (CfgId)regions->count;
    for (unsigned i = 0; i < ADDED_REGIONS; i++) {
        CodeRegion region = unrolling->added[i];
        region.taken = i == EXIT ? loop->next : first + region.taken;
        region.next += first;
        region.dag.facts = loop->dag.facts; // later variables may have moved the ranges
        ARRAY_PUSH(*regions, region);
    }
    loop->taken = first + ADDED_REGIONS;
}

static void insert_unrollings(Cfg *regions, const Unrollings *unrollings) {
    CfgId *starts = NEW(CfgId, regions->count + 1);
    ARRAY_EACH (const Unrolling, unrolling, *unrollings)
        starts[unrolling->loop + 1] = ADDED_REGIONS;
    for (CfgId id = 0; id < regions->count; id++)
        starts[id + 1] += starts[id] + 1;
    Cfg grown = {0};
    for (CfgId id = 0, next = 0; id < regions->count; id++) {
        CodeRegion region = regions->items[id];
        region.next = moved(starts, region.next);
        if (region.branches)
            region.taken = moved(starts, region.taken);
        if (next < unrollings->count && unrollings->items[next].loop == id)
            add_unrolled(&grown, &unrollings->items[next++], &region);
        ARRAY_PUSH(grown, region);
    }
    memory_free(starts);
    ARRAY_FREE(*regions);
    *regions = grown;
}

void unroll_loops(Compilation *compilation) {
    Unrollings unrollings = plan_unrollings(compilation);
    insert_unrollings(&compilation->regions, &unrollings);
    ARRAY_FREE(unrollings);
}
