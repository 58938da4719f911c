#include "codegen/passes/loops/entry.h"

#include "codegen/passes/flow/loops.h"
#include "codegen/passes/loops/count.h"

// A counter is set just before its loop, or before the test that skips the loop.
enum { MAX_REGIONS_BACK = 4 };
enum { MAX_REGIONS_READ = 32 }; // of a loop, so that a deep nest does not take quadratic time
#define MANY_WAYS_IN (PROGRAM_END - 1)

// By region: the one other region that leads to it, not counting the end of a loop that it heads.
static CfgId *find_sole_predecessors(const Cfg *regions, const CfgId *loop_ends) {
    CfgId *sole = NEW(CfgId, regions->count);
    for (CfgId id = 0; id < regions->count; id++)
        sole[id] = PROGRAM_END;
    for (CfgId id = 0; id < regions->count; id++) {
        CfgId successors[2];
        for (unsigned i = region_successors(&regions->items[id], successors); i--;)
            if (successors[i] != id && (!id || loop_ends[successors[i]] != id))
                sole[successors[i]] = sole[successors[i]] == PROGRAM_END ? id : MANY_WAYS_IN;
    }
    return sole;
}

// `wanted` has the value 1 for each variable whose last writer is still to be found.
static void take_constants(LoopNotes *notes, const Dag *before, VariableValues *wanted) {
    EACH_NODE (id, before) {
        const DagNode *node = node_at(before, id);
        for (unsigned lane = 0; node->op == NODE_OUTPUT && lane < node_width(node); lane++) {
            VariableConstant found = {.variable = node->number + lane};
            const VariableValue *entry = values_find(wanted, found.variable);
            if (!entry || !entry->value)
                continue;
            values_set(wanted, (VariableValue){.variable = found.variable});
            if (!node->is_vector && node_constant(before, node->args[0], &found.value))
                ARRAY_PUSH(notes->on_entry, found);
        }
    }
}

void find_entry_constants(Compilation *compilation) {
    Cfg *regions = &compilation->regions;
    CfgId *ends = find_loop_ends(regions), *sole = find_sole_predecessors(regions, ends);
    for (CfgId id = 0; id < regions->count; id++) {
        LoopNotes *notes = &regions->items[id].loop;
        notes->on_entry.count = 0;
        if (!ends[id] || (ends[id] > id && region_is_loop(regions, id)))
            continue;
        VariableValues wanted = {0};
        for (CfgId inside = id; inside <= ends[id] && inside < id + MAX_REGIONS_READ; inside++)
            ARRAY_EACH (const DagNode, node, regions->items[inside].dag.nodes)
                if (node->op == NODE_INPUT)
                    values_set(&wanted, (VariableValue){.variable = node->number, .value = 1});
        CfgId before = sole[id];
        notes->has_one_way_in = before < MANY_WAYS_IN;
        for (unsigned back = 0; back < MAX_REGIONS_BACK && before < MANY_WAYS_IN; back++) {
            take_constants(notes, &regions->items[before].dag, &wanted);
            before = ends[before] > before ? MANY_WAYS_IN : sole[before];
        }
        ARRAY_FREE(wanted);
    }
    memory_free(sole);
    memory_free(ends);
}

Stitcher stitch_before_loop(Compilation *compilation, CfgId loop) {
    Stitcher stitcher = stitch_start(compilation, loop, false);
    ARRAY_EACH (const VariableConstant, known, compilation->regions.items[loop].loop.on_entry)
        stitch_write(&stitcher, known->variable,
                     build_constant(&stitcher.builder, known->value, false));
    return stitcher;
}

// The most by which `high` can be above `low`, or UINT32_MAX.
static uint32_t widest_gap(const Dag *dag, const ScalarSum *forms, DagId low, DagId high) {
    DagId terms[2];
    uint32_t from = range_min(node_at(dag, low)->range), to = range_max(node_at(dag, high)->range);
    uint32_t gap = to - MIN(from, to);
    if (!sums_compare_terms(&forms[low], &forms[high]))
        gap = MIN(gap, forms[high].offset - forms[low].offset);
    for (unsigned i = 0; i < 2 && node_reduction(dag, high, terms) == REDUCE_MIN; i++)
        if (!sums_compare_terms(&forms[low], &forms[terms[i]]))
            gap = MIN(gap, forms[terms[i]].offset - forms[low].offset);
    return gap;
}

LoopEntry loop_entry(Compilation *compilation, CfgId head, const LoopBody *body, LoopTest test) {
    LoopEntry entry = {.most_iterations = UINT32_MAX};
    const CodeRegion *before = &compilation->regions.items[head - 1];
    uint32_t stride = body->nodes[test.counter].stride;
    if (!test.kind || !stride || before->next != head)
        return entry;
    Stitcher code = stitch_start(compilation, head - 1, false);
    DagId skips = stitch_graph(&code, &before->dag), *steady = stitch_steady_values(&code, body);
    DagId start = stitch_offset(&code, steady[test.counter], -stride);
    DagId limit = test.limit ? steady[test.limit] : build_constant(&code.builder, 0, false);
    bool falls = (int32_t)stride < 0;
    DagId low = falls ? limit : start, high = falls ? start : limit;
    if (skips && compilation->regions.items[head].loop.has_one_way_in && test.kind == TEST_SHORT_OF)
        entry.starts_short =
            skips == build_is_zero(&code.builder, build_binary(&code.builder, OP_LT, low, high));
    ScalarSum *forms = dag_scalar_sums(&code.builder.dag);
    uint32_t gap = widest_gap(&code.builder.dag, forms, low, high);
    if (gap < UINT32_MAX)
        entry.most_iterations =
            CEIL_DIV((uint64_t)gap + (test.kind == TEST_NOT_PAST), MIN(stride, -stride));
    memory_free(forms);
    memory_free(steady);
    stitch_abandon(&code);
    return entry;
}
