// What the region just before a loop says of its count.
#include "codegen/passes/loops/writer.h"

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
