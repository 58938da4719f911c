// Vectorises scalar work of one form, in straight code. A table of sums can be taken a row at a
// time, from its stores, or a sum at a time; the cost model says which, if either.
#include "codegen/passes/demand.h"
#include "codegen/passes/list.h"
#include "codegen/passes/place.h"
#include "codegen/passes/vectorise/groups.h"

#include <math.h>

typedef struct {
    Dag dag;
    double cost;
    bool is_crowded; // by vectors that have to be copied together
} CostedDag;

// Vectors that are copied together and read many times may be too many to keep. Returns the cycles
// that alu would then need to make them again, for every second reader.
static double recopying_cycles(const Dag *dag) {
    NodePlace *places = dag_place(dag);
    bool *is_live = NEW(bool, dag->nodes.count);
    double copies = 0;
    uint32_t words = 0, most = 0;
    EACH_NODE_BACKWARD (id, dag) {
        words -= is_live[id] * VLEN;
        EACH_ARG (arg, node_at(dag, id)) {
            if (!places[arg].copied)
                continue;
            copies += is_live[arg] * lane_count(places[arg].copied) / 2.0;
            words += !is_live[arg] * VLEN;
            is_live[arg] = true;
        }
        most = MAX(most, words);
    }
    memory_free(is_live);
    memory_free(places);
    const Machine *machine = dag->facts.machine;
    return most > machine->scratch_words ? cycles_at_rate(copies, machine->slots[ENGINE_ALU]) : 0;
}

// Costed as it will be once products have joined their sums, and neighbouring words share a load.
static CostedDag costed(Dag dag) {
    if (!dag.nodes.count)
        return (CostedDag){dag, INFINITY, false};
    Dag later = dag_copy(&dag);
    combine_affine(&later);
    loads_to_windows(&later);
    double recopying = recopying_cycles(&later);
    CostedDag result = {dag, fmax(dag_cost(&later), recopying), recopying > 0};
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

// Whether the scalars are not worth costing, which for a large graph is the peak of memory.
static bool is_far_cheaper(const CostedDag *vectors, const Dag *scalars) {
    enum { TIMES = 3 }; // more than products and sums could save by joining
    if (!vectors->dag.nodes.count || vectors->is_crowded ||
        2 * vectors->dag.nodes.count >= scalars->nodes.count)
        return false;
    Demand demand = dag_demand(scalars, NULL);
    return TIMES * vectors->cost <
           demand_bound(&demand, scalars->facts.machine).engines[ENGINE_ALU];
}

void vectorise(Dag *dag) {
    CostedDag best = try_order(dag, vectorise_from_stores, vectorise_from_reductions);
    bool is_certain = !best.is_crowded && is_all_vectors(&best.dag) &&
                      2 * best.dag.nodes.count < dag->nodes.count;
    if (!is_certain)
        best = cheaper(best, try_order(dag, vectorise_from_reductions, vectorise_from_stores));
    if (is_certain || is_far_cheaper(&best, dag))
        dag_free(dag);
    else if (best.dag.nodes.count)
        best = cheaper(costed(*dag), best);
    if (!best.dag.nodes.count)
        return;
    if (!is_all_vectors(&best.dag))
        best = cheaper(best, costed(vectorise_from_loads(&best.dag)));
    *dag = best.dag;
}
