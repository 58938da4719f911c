#include "codegen/passes/flow/trial.h"

#include "codegen/backend/constants.h"
#include "codegen/ir/verify.h"
#include "codegen/passes/estimate.h"
#include "codegen/passes/flow/stitch.h"
#include "codegen/passes/whole.h"

#include <math.h>

Dag graph_for_trials(const Compilation *compilation, const Dag *dag) {
    Dag copy = dag_copy(dag);
    MemoryRange *footprints = dag_footprints(dag, compilation->kin.items);
    EACH_NODE (id, dag)
        copy.nodes.items[id].memory = footprints[id];
    memory_free(footprints);
    return copy;
}

Ir trial_lower(const Compilation *compilation, const Dag *dag, const Pins *pins, bool is_entry) {
    Ir ir = {.strings = compilation->flow->ir.strings,
             .scratch_is_dirty = !is_entry,
             .vectors_stay_whole =
                 !pass_runs(compilation, PASS_OFFLOAD) && compilation->machine->slots[ENGINE_VALU]};
    if (is_entry && is_lowered_whole(dag))
        lower_whole(dag, pass_runs(compilation, PASS_CONSTANTS), &ir);
    else
        dag_lower(dag, pins, &ir);
    ir_assert_valid(&ir, pass_name(PASS_LOWER));
    return ir;
}

void trial_derive_constants(const Compilation *compilation, const Dag *dag, Ir *ir) {
    if (!pass_runs(compilation, PASS_CONSTANTS) || (!ir->scratch_is_dirty && is_lowered_whole(dag)))
        return;
    Estimate work = estimate_work(dag);
    constants_derive(ir, NULL, 0, estimate_spare_loads(&work, compilation->machine));
    ir_assert_valid(ir, pass_name(PASS_CONSTANTS));
}

void trial_free(Ir *ir) {
    ir->strings = (Strings){0};
    ir_free(ir);
}

// With the variables that it names side by side at the start of scratch.
static Ir lower_alone(const Compilation *compilation, const Dag *dag) {
    VariableValues named = {0};
    bool is_entry = true; // as a graph that reads no variable nearly always is
    ARRAY_EACH (const DagNode, node, dag->nodes)
        is_entry &= node->op != NODE_INPUT;
    ARRAY_EACH (const DagNode, node, dag->nodes)
        for (unsigned i = 0;
             (node->op == NODE_INPUT || node->op == NODE_OUTPUT) && i < node_width(node); i++)
            values_set(&named, (VariableValue){.variable = node->number + i});
    uint32_t *addresses = memory_resize(NULL, compilation->ranges.count + 1, sizeof *addresses);
    VariableId *held = NEW(VariableId, named.count);
    for (uint32_t i = 0; i < named.count; i++) {
        held[i] = named.items[i].variable;
        addresses[held[i]] = i;
    }
    Ir ir = trial_lower(compilation, dag, &(Pins){addresses, held, named.count}, is_entry);
    memory_free(held);
    memory_free(addresses);
    ARRAY_FREE(named);
    return ir;
}

uint32_t region_trial_cycles(const Compilation *compilation, const Dag *dag, uint32_t scratch_words,
                             uint64_t effort) {
    Dag copy = graph_for_trials(compilation, dag);
    Ir ir = lower_alone(compilation, &copy);
    trial_derive_constants(compilation, &copy, &ir);
    Machine machine = *compilation->machine;
    machine.scratch_words = scratch_words;
    SearchOptions options = {
        .effort = effort, .seed = compilation->options->search.seed, .jobs = 1};
    uint32_t cycles;
    Error ignored;
    if (!backend_measure(&ir, &machine, &options, &cycles, &ignored))
        cycles = UINT32_MAX;
    trial_free(&ir);
    dag_free(&copy);
    return cycles;
}

double measure_loop(Compilation *compilation, const Dag *dag, uint32_t scratch_words) {
    VariableId first_new = (VariableId)compilation->ranges.count;
    Dag copy = dag_copy(dag);
    if (pass_runs(compilation, PASS_HOIST))
        assume_constants_hoisted(compilation, &copy);
    uint64_t effort =
        MIN(LOOP_EFFORT_PER_NODE * copy.nodes.count, compilation->options->search.effort);
    uint32_t cycles = region_trial_cycles(compilation, &copy, scratch_words, effort);
    dag_free(&copy);
    drop_variables_from(compilation, first_new);
    return cycles == UINT32_MAX ? INFINITY : (double)cycles;
}

int64_t region_cycles_with(const Compilation *compilation, CfgId id, const Dag *dag) {
    const CodeRegion *region = &compilation->regions.items[id];
    Dag copy = dag_copy(dag);
    copy.facts.inputs = compilation->ranges.items;
    if (!region->branches && region->next != id + 1 && region->next != PROGRAM_END &&
        compilation->ranges.count) {
        DagId input = (DagId)copy.nodes.count;
        ARRAY_PUSH(copy.nodes, (DagNode){.op = NODE_INPUT, .range = ANY_VALUE});
        ARRAY_PUSH(copy.nodes, (DagNode){.op = OP_COND_JUMP, .arg_count = 1, .args = {input}});
    }
    int64_t cycles =
        region_trial_cycles(compilation, &copy, compilation->machine->scratch_words, 0);
    dag_free(&copy);
    return cycles;
}
