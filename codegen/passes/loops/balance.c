// The part of the pipeline pass that turns selects into arithmetic. Where iterations overlap, only
// the busiest engine counts, and not the length of the chains.
#include "codegen/passes/demand.h"
#include "codegen/passes/loops/dependences.h"
#include "codegen/passes/loops/loops.h"
#include "codegen/passes/selects.h"

enum { MAX_SELECTS_TRIED = 64 }; // each costs an analysis of the loop

// The context counts down the selects to pass over first.
static DagId select_to_arithmetic(Rewrite *rewrite, DagId id, void *context) {
    int *to_pass = context;
    const DagNode *old = node_at(rewrite->old, id);
    if (old->op != OP_SELECT || !node_is_boolean(rewrite->old, old->args[0]) || (*to_pass)--)
        return 0;
    DagNode node = rewrite_args(rewrite, id);
    return build_select_as_arithmetic(&rewrite->builder, &node);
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
