// Fewer and longer regions, since no work moves across a jump. Regions that always run together are
// joined. The `branches` pass also joins those of a fork (fork.h).
#include "codegen/passes/flow/fork.h"

enum {
    // A test at the top of a loop is copied to its foot if it is no larger than this.
    MAX_COPIED_TEST_NODES = 32,
    MAX_JOINING_ROUNDS = 8, // each undoes one level of branches that were too many to take at once
};

static bool touches_memory(const Dag *dag) {
    EACH_NODE (id, dag)
        if (node_accesses_memory(node_at(dag, id)))
            return true;
    return false;
}

// One region, as it takes in those that follow it.
typedef struct {
    Compilation *compilation;
    uint32_t *entries;
    CfgId id;
    bool has_grown, memory_exists;
    GuardedStitcher guarded; // once it has
    DagId test;
} Growth;

static void start_growing(Growth *growth) {
    if (growth->has_grown)
        return;
    growth->has_grown = true;
    growth->guarded = guarded_start(growth->compilation, growth->id);
    growth->test = stitch_graph(&growth->guarded.stitcher,
                                &growth->compilation->regions.items[growth->id].dag);
}

static void count_entry(Growth *growth, CfgId id, int change) {
    if (id != PROGRAM_END)
        growth->entries[id] += (uint32_t)change;
}

// Takes in a copy of the next region, which is left with one entry fewer.
static void take_next(Growth *growth, CodeRegion *region) {
    const CodeRegion *next = &growth->compilation->regions.items[region->next];
    start_growing(growth);
    growth->test = stitch_graph(&growth->guarded.stitcher, &next->dag);
    growth->memory_exists |= touches_memory(&next->dag);
    if (--growth->entries[region->next]) {
        count_entry(growth, next->next, 1);
        count_entry(growth, next->branches ? next->taken : PROGRAM_END, 1);
    }
    region->branches = next->branches;
    region->taken = next->taken;
    region->next = next->next;
    region->jump_origin = next->jump_origin;
    uint32_t outcome;
    if (region->branches &&
        node_constant(&growth->guarded.stitcher.builder.dag, growth->test, &outcome)) {
        count_entry(growth, outcome ? region->next : region->taken, -1);
        region->next = outcome ? region->taken : region->next;
        region->branches = false;
        growth->test = 0;
    }
}

// Whether the region ends a loop by jumping back to a test that comes just before it.
static bool returns_to_test(const Cfg *regions, CfgId id) {
    CfgId top = regions->items[id].next;
    const CodeRegion *test = &regions->items[top];
    return top < id && test->branches && (test->next == id) != (test->taken == id) &&
           test->next != top && test->taken != top &&
           test->dag.nodes.count <= MAX_COPIED_TEST_NODES;
}

static bool grow_once(Growth *growth, bool converts) {
    const Cfg *regions = &growth->compilation->regions;
    CodeRegion *region = &regions->items[growth->id];
    if (!region->branches) {
        if (region->next == PROGRAM_END || region->next == growth->id)
            return false;
        bool is_last_step = growth->entries[region->next] > 1;
        if (is_last_step && !(converts && returns_to_test(regions, growth->id)))
            return false;
        take_next(growth, region);
        return !is_last_step;
    }
    Fork fork;
    if (!converts || !fork_find(regions, growth->id, growth->entries, growth->memory_exists, &fork))
        return false;
    start_growing(growth);
    fork_stitch(&growth->guarded, region, growth->test, &fork);
    for (unsigned i = 0; i < fork.side_count; i++)
        growth->entries[fork.sides[i]] = 0;
    count_entry(growth, fork.meeting, 1 - (int)fork.edges_to_meeting);
    region->branches = false;
    region->next = fork.meeting;
    growth->test = 0;
    return true;
}

// Returns whether any region has grown.
static bool join_once(Compilation *compilation, bool converts) {
    uint32_t *entries = cfg_count_entries(&compilation->regions);
    bool has_changed = false;
    for (CfgId id = 0; id < compilation->regions.count; id++) {
        CodeRegion *region = &compilation->regions.items[id];
        Growth growth = {.compilation = compilation,
                         .entries = entries,
                         .id = id,
                         .memory_exists = touches_memory(&region->dag)};
        while (entries[id] && grow_once(&growth, converts))
            continue;
        if (!growth.has_grown)
            continue;
        dag_free(&region->dag);
        region->dag = stitch_finish(&growth.guarded.stitcher, growth.test);
        has_changed = true;
    }
    memory_free(entries);
    return has_changed;
}

void join_regions(Compilation *compilation, bool converts) {
    converts &= compilation->machine->slots[ENGINE_FLOW] && pass_runs(compilation, PASS_BRANCHES);
    settle_regions(compilation);
    for (unsigned round = 0; round < MAX_JOINING_ROUNDS && join_once(compilation, converts);
         round++)
        settle_regions(compilation);
}

void branches_to_selects(Compilation *compilation) {
    join_regions(compilation, true);
}
