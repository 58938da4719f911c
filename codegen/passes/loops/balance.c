// Two ways in which a loop whose iterations will overlap gains from work that straight code would
// not want, since only its busiest engine counts and not the length of its chains.
#include "codegen/passes/demand.h"
#include "codegen/passes/loops/dependences.h"
#include "codegen/passes/loops/loops.h"

enum {
    MAX_SELECTS_TRIED = 64, // each costs an analysis of the loop
    // Iterations taken as one, so that they share their overlapping loads. With four, a filter
    // loads a quarter of a vector more than it must.
    GROUPED_ITERATIONS = 4,
    MAX_GROUPED_NODES = 2048,
};
// Of the bound, what a grouped loop may keep and still repay its remainder.
#define WORTHWHILE_SHARE 0.85

Dag graph_after_passes(const Compilation *compilation, const Dag *dag) {
    static const Pass passes[] = {PASS_VECTORISE, PASS_AFFINE, PASS_WINDOWS, PASS_TREES};
    Dag copy = dag_copy(dag);
    copy.facts.inputs = compilation->ranges.items;
    for (size_t i = 0; i < COUNT_OF(passes); i++)
        if (pass_runs(compilation, passes[i]))
            pass_table[passes[i]].on_graph(&copy);
    return copy;
}

double bound_after_passes(const Compilation *compilation, const Dag *dag) {
    Dag later = graph_after_passes(compilation, dag);
    double bound = graph_loop_bound(&later);
    dag_free(&later);
    return bound;
}

// `c ? a : b` is `c * (a - b) + b`. The context counts down the selects to pass over first.
static DagId select_to_arithmetic(Rewrite *rewrite, DagId id, void *context) {
    int *to_pass = context;
    const DagNode *old = node_at(rewrite->old, id);
    if (old->op != OP_SELECT || !node_is_boolean(rewrite->old, old->args[0]) || (*to_pass)--)
        return 0;
    DagNode node = rewrite_args(rewrite, id);
    DagId difference = build_binary(&rewrite->builder, OP_SUB, node.args[1], node.args[2]);
    return build_multiply_add(&rewrite->builder, node.args[0], difference, node.args[2]);
}

static bool flow_binds(const Dag *dag, double bound) {
    Demand demand = dag_demand(dag, NULL);
    return demand.units[UNIT_FLOW] >= bound * dag->facts.machine->slots[ENGINE_FLOW];
}

// The jump takes a slot of flow now and then, so a select also goes where that makes no difference
// to the bound.
bool relieve_flow(Compilation *compilation, CfgId loop) {
    Dag *dag = &compilation->regions.items[loop].dag;
    LoopBody body = body_analyse(dag);
    bool is_counted = body.test.kind != TEST_UNKNOWN;
    double bound = body_bound(&body);
    body_free(&body);
    for (int tried = 0, kept = 0;
         is_counted && tried < MAX_SELECTS_TRIED && flow_binds(dag, bound + 1); tried++) {
        Dag changed = dag_copy(dag);
        int to_pass = kept;
        dag_rewrite(&changed, select_to_arithmetic, &to_pass);
        is_counted = to_pass < 0; // or else there are no more
        double changed_bound = is_counted ? graph_loop_bound(&changed) : bound;
        bool gains = is_counted && changed_bound <= bound;
        dag_keep_one(dag, changed, gains);
        bound = gains ? changed_bound : bound;
        kept += !gains;
    }
    return false;
}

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
