// The part of the widen pass that takes several iterations as one, so that the windows pass can
// share their overlapping loads.
#include "codegen/passes/loops/loops.h"

enum {
    GROUPED_ITERATIONS = 4, // with which a filter loads a quarter of a vector more than it must
    MAX_GROUPED_NODES = 2048,
};
// Of the bound, what a grouped loop may keep and still repay its remainder.
#define WORTHWHILE_SHARE 0.85

static Dag build_group(Compilation *compilation, CfgId loop, const Dag *body, VariableId counter) {
    Stitcher code = stitch_start(compilation, loop, true);
    for (unsigned i = 0; i < GROUPED_ITERATIONS; i++)
        stitch_graph(&code, body);
    code.builder.dag.facts.has_tested_gaps = body->facts.has_tested_gaps;
    return stitch_finish(&code, stitch_count_down(&code, counter));
}

static void write_grouped_loop(Compilation *compilation, CfgId id, const LoopBody *body,
                               const Dag *group, VariableId counter) {
    LoopWriter writer = writer_start(compilation, id);
    DagId iterations = writer_count(&writer, body);
    Remainder remainder = remainder_new(compilation, GROUPED_ITERATIONS - 1);
    remainder_choose(&writer.code, remainder, remainder.blocks, iterations);
    stitch_write(&writer.code, counter,
                 build_with_constant(&writer.code.builder, OP_DIV, iterations, GROUPED_ITERATIONS));
    CfgId too_few = writer_end_region(
        &writer, build_with_constant(&writer.code.builder, OP_LT, iterations, GROUPED_ITERATIONS));
    LoopNotes *notes = writer_end_loop(&writer, stitch_graph(&writer.code, group));
    notes->starts_short = false;
    notes->iterations = MAX(notes->iterations, 1) * GROUPED_ITERATIONS;
    writer_land(&writer, too_few);
    for (unsigned block = remainder.blocks; block--;)
        writer_add_block(&writer, remainder, block, &body->dag);
    writer_finish(&writer);
}

static bool has_stepping_vector_loads(const LoopBody *body) {
    unsigned count = 0;
    ARRAY_EACH (const DagNode, node, body->dag.nodes)
        count += node->op == OP_LOAD && node->is_vector && body->nodes[node->args[0]].stride;
    return count > 1;
}

bool group_iterations(Compilation *compilation, CfgId loop) {
    LoopBody body = body_analyse(&compilation->regions.items[loop].dag);
    bool gains = false;
    if (body.test.kind && has_stepping_vector_loads(&body) &&
        pass_runs(compilation, PASS_WINDOWS) &&
        GROUPED_ITERATIONS * body.dag.nodes.count <= MAX_GROUPED_NODES) {
        VariableId counter = add_variables(compilation, 1);
        Dag group = build_group(compilation, loop, &body.dag, counter);
        gains = bound_after_passes(compilation, &group) <
                WORTHWHILE_SHARE * GROUPED_ITERATIONS * bound_after_passes(compilation, &body.dag);
        if (gains)
            write_grouped_loop(compilation, loop, &body, &group, counter);
        dag_free(&group);
    }
    body_free(&body);
    return gains;
}
