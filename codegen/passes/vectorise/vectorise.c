// Vectorises scalar work of one form, in straight code. A table of sums can be taken a row at a
// time, from its stores, or a sum at a time; the cost model says which, if either.
#include "codegen/passes/demand.h"
#include "codegen/passes/list.h"
#include "codegen/passes/vectorise/groups.h"

#include <math.h>

typedef struct {
    Dag dag;
    double cost;
} CostedDag;

// Costed as it will be once products have joined their sums, and neighbouring words share a load.
static CostedDag costed(Dag dag) {
    if (!dag.nodes.count)
        return (CostedDag){dag, INFINITY};
    Dag later = dag_copy(&dag);
    combine_affine(&later);
    loads_to_windows(&later);
    CostedDag result = {dag, dag_cost(&later)};
    dag_free(&later);
    return result;
}

static CostedDag cheaper(CostedDag kept, CostedDag other) {
    bool wins = other.cost < kept.cost;
    dag_free(wins ? &kept.dag : &other.dag);
    return wins ? other : kept;
}

// Takes the second step too, if that gains.
static CostedDag try_order(const Dag *dag, Dag first(const Dag *), Dag second(const Dag *)) {
    CostedDag result = costed(first(dag));
    return result.dag.nodes.count ? cheaper(result, costed(second(&result.dag))) : result;
}

// Whether so little is left to scalars and copies that no other order could do much better.
static bool is_all_vectors(const Dag *dag) {
    enum { SCALAR_WORK_PARTS = 8 };
    size_t scalars = 0, vectors = 0;
    ARRAY_EACH (const DagNode, node, dag->nodes) {
        scalars += node->op == NODE_PACK ? VLEN : !node->is_vector && node_is_lanewise(node);
        vectors += node->is_vector && node_is_lanewise(node);
    }
    return scalars * SCALAR_WORK_PARTS < vectors;
}

void vectorise(Dag *dag) {
    CostedDag best = try_order(dag, vectorise_from_stores, vectorise_from_reductions);
    bool is_certain = is_all_vectors(&best.dag) && 2 * best.dag.nodes.count < dag->nodes.count;
    if (!is_certain)
        best = cheaper(best, try_order(dag, vectorise_from_reductions, vectorise_from_stores));
    if (is_certain)
        dag_free(dag);
    if (best.dag.nodes.count)
        *dag = (is_certain ? best : cheaper(costed(*dag), best)).dag;
}
