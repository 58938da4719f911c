// Changing the control-flow graph once its regions have their graphs.
#include "codegen/ir/dag_builder.h"
#include "codegen/passes/flow/loops.h"
#include "codegen/passes/flow/stages.h"
#include "support/platform.h"

VariableId add_variables(Compilation *compilation, uint32_t count) {
    VariableId first = (VariableId)compilation->ranges.count;
    const Range *before = compilation->ranges.items;
    while (count--) {
        ARRAY_PUSH(compilation->ranges, ANY_VALUE);
        ARRAY_PUSH(compilation->kin, (VariableKin){0});
    }
    for (CfgId id = 0; compilation->ranges.items != before && id < compilation->regions.count; id++)
        compilation->regions.items[id].dag.facts.inputs = compilation->ranges.items;
    return first;
}

VariableId add_variables_like(Compilation *compilation, const DagNode *node) {
    VariableId first = add_variables(compilation, node_width(node));
    for (unsigned lane = 0; lane < node_width(node); lane++)
        compilation->ranges.items[first + lane] = node->range;
    return first;
}

void drop_variables_from(Compilation *compilation, VariableId first) {
    compilation->ranges.count = compilation->kin.count = first;
}

RegionFacts region_facts(const Compilation *compilation, bool is_entry, bool is_last) {
    RegionFacts facts = {.machine = compilation->machine,
                         .memory = compilation->flow->memory,
                         .inputs = compilation->ranges.items,
                         .sink = compilation->sink};
    if (!is_entry)
        facts.memory.known.count = 0;
    if (!is_last)
        facts.memory.discarded.count = 0;
    return facts;
}

static Dag empty_graph(const Compilation *compilation) {
    DagBuilder builder = builder_start(region_facts(compilation, false, false), compilation->done);
    return builder_finish(&builder);
}

CfgId add_region(Compilation *compilation, CfgId beside) {
    const CodeRegion *other = &compilation->regions.items[beside];
    CodeRegion region = {.dag = empty_graph(compilation),
                         .next = PROGRAM_END,
                         .jump_origin = other->jump_origin,
                         .loop_depth = other->loop_depth,
                         .loop.is_fallback = other->loop.is_fallback,
                         .laid_out_after = other->laid_out_after ? other->laid_out_after : beside};
    ARRAY_PUSH(compilation->regions, region);
    return (CfgId)compilation->regions.count - 1;
}

void set_region(Compilation *compilation, CfgId id, Dag dag, CfgId taken, CfgId next) {
    CodeRegion *region = &compilation->regions.items[id];
    dag_free(&region->dag);
    region->dag = dag;
    region->dag.facts.inputs = compilation->ranges.items;
    region->branches = dag_jump(&dag) != 0;
    region->taken = taken;
    region->next = next;
}

static DagId negate_jump(Rewrite *rewrite, DagId id, void *context) {
    (void)context;
    if (node_at(rewrite->old, id)->op != OP_COND_JUMP)
        return 0;
    DagNode jump = rewrite_args(rewrite, id);
    jump.args[0] = build_with_constant(&rewrite->builder, OP_EQ, jump.args[0], 0);
    return build(&rewrite->builder, jump);
}

// Brings a region's graph into line with its place in the control-flow graph.
static void update_graph(Compilation *compilation, CfgId id) {
    CodeRegion *region = &compilation->regions.items[id];
    if (!region->dag.nodes.count)
        region->dag = empty_graph(compilation);
    RegionFacts facts =
        region_facts(compilation, id == 0, !region->branches && region->next == PROGRAM_END);
    region->dag.facts.memory = facts.memory;
    region->dag.facts.inputs = facts.inputs;
    region->dag.facts.sink = facts.sink;
    // One that has stopped being a loop may yet head another.
    if (!region->branches || region->taken != id)
        region->loop.starts_short = region->loop.has_tested_gaps = false;
    region->dag.facts.has_tested_gaps = region->loop.has_tested_gaps;
    DagId jump = dag_jump(&region->dag);
    if (jump && !region->branches) {
        region->dag.nodes.items[jump].op = OP_NOTE;
        dag_sweep(&region->dag);
    } else if (jump && region->is_inverted) {
        dag_rewrite(&region->dag, negate_jump, NULL);
    }
    region->is_inverted = false;
}

static int compare_places(const void *first, const void *second, void *regions) {
    CfgId ids[2] = {*(const CfgId *)first, *(const CfgId *)second};
    uint64_t places[2];
    for (unsigned i = 0; i < 2; i++) {
        CfgId after = ((const CodeRegion *)regions)[ids[i]].laid_out_after;
        places[i] = (uint64_t)(after ? after : ids[i]) << 32 | ids[i];
    }
    return (places[0] > places[1]) - (places[0] < places[1]);
}

void settle_regions(Compilation *compilation) {
    Cfg *regions = &compilation->regions;
    for (CfgId id = 0; id < regions->count; id++) {
        CodeRegion *region = &regions->items[id];
        region_decide_branch(region);
        if (region->branches && region->next == id)
            region_invert_branch(region);
    }
    cfg_thread_jumps(regions);
    uint32_t *entries = cfg_count_entries(regions);
    CfgId *order = NEW(CfgId, regions->count);
    size_t count = 0;
    for (CfgId id = 0; id < regions->count; id++)
        if (entries[id])
            order[count++] = id;
    platform_sort(order, count, sizeof *order, compare_places, regions->items);
    cfg_arrange(regions, order, count);
    memory_free(order);
    memory_free(entries);
    for (CfgId id = 0; id < regions->count; id++) {
        regions->items[id].laid_out_after = 0;
        update_graph(compilation, id);
    }
    set_loop_depths(regions);
    drop_unread_outputs(compilation);
}
