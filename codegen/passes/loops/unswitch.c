// Unswitching. Where the branches of a loop go the same way in every iteration, they are tested
// once, and lead to a copy of the loop that has none and so can be pipelined. The way that gets the
// copy is the one with the most work.
#include "codegen/passes/flow/harmless.h"
#include "codegen/passes/loops/loops.h"
#include "codegen/passes/loops/path.h"

// Returns the graph that jumps unless the loop will keep to its path. It has no nodes if that
// cannot be known.
static Dag build_choice(Compilation *compilation, const LoopPath *path) {
    PathConditions tests = {0};
    Dag joined = loop_path_join(compilation, path, &tests);
    LoopBody body = body_analyse(&joined);
    Stitcher code = stitch_start(compilation, path->regions[0], true);
    code.build_risky = build_harmless;
    DagId *steady = stitch_steady_values(&code, &body);
    DagId strays = build_constant(&code.builder, 0, false);
    bool is_fixed = true;
    for (size_t i = 0; i + 1 < tests.count && is_fixed; i++) {
        DagId test = dag_output_value(&joined, tests.items[i].variable);
        is_fixed = body.nodes[test].motion == MOTION_FIXED;
        if (is_fixed)
            strays = build_binary(&code.builder, OP_OR, strays,
                                  tests.items[i].holds ? build_is_zero(&code.builder, steady[test])
                                                       : steady[test]);
    }
    Dag choice = stitch_finish(&code, strays);
    if (!is_fixed || tests.count < 2)
        dag_free(&choice);
    memory_free(steady);
    body_free(&body);
    dag_free(&joined);
    ARRAY_FREE(tests);
    return choice;
}

static void write_copy(Compilation *compilation, CfgLoop loop, const LoopPath *path, Dag choice) {
    Stitcher code = stitch_start(compilation, loop.head, true);
    DagId test = 0;
    for (unsigned i = 0; i < path->count; i++)
        test = stitch_graph(&code, &compilation->regions.items[path->regions[i]].dag);
    CfgId copy = add_region(compilation, loop.head), old_head = vacate_head(compilation, loop);
    CodeRegion *all = compilation->regions.items;
    set_region(compilation, copy, stitch_finish(&code, test), copy, all[loop.last].next);
    all[copy].jump_origin = all[loop.last].jump_origin;
    set_region(compilation, loop.head, choice, old_head, copy);
    for (CfgId id = loop.head; id <= loop.last; id++)
        all[id == loop.head ? old_head : id].loop.is_fallback = true;
}

// A path that goes round an inner loop is the rare one, unless that loop is only a fallback.
static bool holds_loop(const Cfg *regions, CfgLoop loop, const CfgId *ends) {
    for (CfgId id = loop.head + 1; id <= loop.last; id++)
        if (ends[id] && !regions->items[id].loop.is_fallback)
            return true;
    return false;
}

static bool unswitch_loop(Compilation *compilation, CfgLoop loop, const CfgId *ends) {
    const CodeRegion *last = &compilation->regions.items[loop.last];
    LoopPath path = {0};
    if (last->dag.facts.memory.words < VLEN || last->loop.is_fallback || !last->branches ||
        last->taken != loop.head || holds_loop(&compilation->regions, loop, ends) ||
        !loop_path_choose(&compilation->regions, loop, ends, PATH_LONGEST, &path) ||
        path.regions[path.count - 1] != loop.last)
        return false;
    VariableId first_new = (VariableId)compilation->ranges.count;
    Dag choice = build_choice(compilation, &path);
    drop_variables_from(compilation, first_new);
    if (choice.nodes.count)
        write_copy(compilation, loop, &path, choice);
    return choice.nodes.count > 0;
}

void unswitch_loops(Compilation *compilation) {
    change_each_nest(compilation, unswitch_loop);
}
