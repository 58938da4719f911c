// What a graph will be once the later passes have had their turn, for a loop pass to choose by.
#include "codegen/passes/loops/dependences.h"
#include "codegen/passes/loops/loops.h"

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
