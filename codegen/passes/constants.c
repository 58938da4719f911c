// Constants by arithmetic. Each constant takes a load or flow slot, and a kernel may need hundreds
// of addresses. Where loads are scarce, a constant that lies a common step beyond a
// recent one is made from it on alu instead.
// Guarantees nothing to later passes, which would fold such sums back: it must come last.
#include "codegen/passes/builder.h"
#include "codegen/passes/estimate.h"
#include "codegen/passes/list.h"

// The oldest recent constant is tried first, so several chains of additions run side by side.
enum { RECENT = 8, SIGHTINGS_OF_A_STEP = 4, STEP_TABLE = 1024 };

typedef struct {
    uint32_t size, sightings;
    DagId node;
} Step;

typedef struct {
    DagId recent[RECENT]; // a ring
    size_t seen;
    Step steps[STEP_TABLE]; // a cache, by size
} Derivation;

static Step *sight_step(Derivation *derivation, uint32_t size) {
    Step *step = &derivation->steps[(size * 0x9E3779B1U >> 16) % STEP_TABLE];
    if (step->size != size && !step->node)
        *step = (Step){.size = size};
    step->sightings += step->size == size;
    return step->size == size && step->sightings >= SIGHTINGS_OF_A_STEP ? step : NULL;
}

static DagId build_from_recent(Builder *builder, Derivation *derivation, uint32_t value) {
    for (size_t i = 0; i < RECENT; i++) {
        DagId base = derivation->recent[(derivation->seen + i) % RECENT];
        if (!base)
            continue;
        Step *step = sight_step(derivation, value - node_at(&builder->dag, base)->range.low);
        if (!step)
            continue;
        if (!step->node)
            step->node = build_constant(builder, step->size, false);
        return build_verbatim(builder, (DagNode){.op = OP_ADD,
                                                 .arg_count = 2,
                                                 .args = {base, step->node},
                                                 .range = {value, 0}});
    }
    return 0;
}

static DagId derive(Rewrite *rewrite, DagId id, void *context) {
    Derivation *derivation = context;
    const DagNode *node = node_at(rewrite->old, id);
    if (node->op != OP_CONST)
        return 0;
    DagId made = build_from_recent(&rewrite->builder, derivation, node->number);
    if (!made)
        made = rewrite_copy(rewrite, id);
    derivation->recent[derivation->seen++ % RECENT] = made;
    return made;
}

// Constants are wanted in bursts, so a load engine that is nearly full has no room for them.
static bool loads_are_scarce(const Dag *dag) {
    const Machine *machine = dag->setting.machine;
    Estimate work = estimate_work(dag);
    double loads = work.loads;
    EACH_NODE (id, dag)
        loads += node_at(dag, id)->op == OP_CONST;
    return loads > 0.9 * estimate_cycles(&work, machine) * machine->slots[ENGINE_LOAD];
}

void derive_constants(Dag *dag) {
    if (dag->setting.is_frugal || !loads_are_scarce(dag))
        return;
    Derivation *derivation = NEW(Derivation, 1);
    dag_rewrite(dag, derive, derivation);
    free(derivation);
}
