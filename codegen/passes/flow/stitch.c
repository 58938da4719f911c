#include "codegen/passes/flow/stitch.h"

#include "support/sort.h"

// The index of the first that is not below the variable.
static size_t lower_bound(const VariableValues *values, VariableId variable) {
    return ARRAY_COUNT_BELOW(*values, variable, variable);
}

const VariableValue *values_find(const VariableValues *values, VariableId variable) {
    size_t at = lower_bound(values, variable);
    return at < values->count && values->items[at].variable == variable ? &values->items[at] : NULL;
}

void values_set(VariableValues *values, VariableValue value) {
    size_t at = lower_bound(values, value.variable);
    if (at == values->count || values->items[at].variable != value.variable) {
        ARRAY_PUSH(*values, value);
        memmove(values->items + at + 1, values->items + at,
                (values->count - 1 - at) * sizeof value);
    } else {
        value.starts_vector |= values->items[at].starts_vector;
    }
    values->items[at] = value;
}

bool values_hold_vector(const VariableValues *values, size_t at) {
    return values->items[at].starts_vector && at + VLEN <= values->count &&
           values->items[at + VLEN - 1].variable == values->items[at].variable + VLEN - 1;
}

Stitcher stitch_start(Compilation *compilation, CfgId region, bool is_later) {
    const CodeRegion *model = &compilation->regions.items[region];
    bool is_entry = region == 0 && !is_later;
    RegionFacts facts = region_facts(compilation, is_entry, false);
    Stitcher stitcher = {.compilation = compilation,
                         .builder = builder_start(facts, compilation->done),
                         .is_entry = is_entry};
    stitcher.builder.origin = model->jump_origin;
    return stitcher;
}

static DagId read_word(Stitcher *stitcher, VariableId variable) {
    const VariableValue *known =
        stitcher->pending ? values_find(stitcher->pending, variable) : NULL;
    known = known ? known : values_find(&stitcher->values, variable);
    if (known)
        return known->value;
    if (stitcher->is_entry)
        return build_constant(&stitcher->builder, 0, false);
    stitcher->builder.dag.facts.inputs = stitcher->compilation->ranges.items; // they may have moved
    return build(&stitcher->builder, (DagNode){.op = NODE_INPUT, .number = variable});
}

DagId stitch_read(Stitcher *stitcher, VariableId variable, bool is_vector) {
    if (!is_vector)
        return read_word(stitcher, variable);
    DagId lanes[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++)
        lanes[lane] = read_word(stitcher, variable + lane);
    return build_pack(&stitcher->builder, lanes);
}

void stitch_write(Stitcher *stitcher, VariableId variable, DagId value) {
    VariableValues *values = stitcher->pending ? stitcher->pending : &stitcher->values;
    bool is_vector = node_at(&stitcher->builder.dag, value)->is_vector;
    for (unsigned lane = 0; lane < (is_vector ? VLEN : 1); lane++) {
        DagId word = is_vector ? build_lane(&stitcher->builder, value, lane) : value;
        values_set(values, (VariableValue){variable + lane, word, is_vector && lane == 0});
    }
}

VariableId stitch_keep(Stitcher *stitcher, DagId value) {
    VariableId variable =
        add_variables_like(stitcher->compilation, node_at(&stitcher->builder.dag, value));
    stitch_write(stitcher, variable, value);
    return variable;
}

bool access_is_in_range(const Dag *dag, const DagNode *access) {
    Range address = node_at(dag, access->args[0])->range;
    return range_min(address) >= access->memory.start &&
           (uint64_t)range_max(address) + node_width(access) <=
               MIN(access->memory.end, dag->facts.memory.words);
}

DagId build_guarded_value(DagBuilder *builder, DagId test, unsigned arm, DagId value,
                          DagId present) {
    if (node_at(&builder->dag, value)->is_vector)
        test = build_broadcast(builder, test);
    return build_select(builder, test, arm == 1 ? value : present, arm == 1 ? present : value);
}

// Returns the arm of a store's real address, if at the other it puts back what is there; or 0.
static unsigned arm_without_sink(DagBuilder *builder, const DagNode *store) {
    unsigned arm = store_choice_arm(&builder->dag, store);
    if (!arm || store->memory.start >= builder->dag.facts.memory.words)
        return 0;
    DagId present = build_load_at(builder, store->memory.start, false);
    return node_at(&builder->dag, store->args[1])->args[3 - arm] == present ? arm : 0;
}

// An access needs its guard no more once its address is known to be sound, as in a loop written
// out. A store must then load its word first, which is only cheap if it knows which word that is.
static void drop_idle_guard(Stitcher *stitcher, DagNode *access) {
    const Dag *dag = &stitcher->builder.dag;
    unsigned arm = access_guarded_arm(dag, access);
    if (!arm && !stitcher->build_risky) // which may be holding stores back
        arm = arm_without_sink(&stitcher->builder, access);
    DagNode plain = *access, guard = *node_at(dag, access->args[0]);
    plain.args[0] = guard.args[arm];
    if (!arm || !access_is_in_range(dag, &plain) ||
        (plain.op == OP_STORE && node_at(dag, plain.args[0])->range.span))
        return;
    if (plain.op == OP_STORE) {
        DagNode load = {
            .op = OP_LOAD, .is_vector = plain.is_vector, .arg_count = 1, .memory = plain.memory};
        load.args[0] = plain.args[0];
        DagId present = stitch_node(stitcher, load);
        plain.args[1] =
            build_guarded_value(&stitcher->builder, guard.args[0], arm, plain.args[1], present);
    }
    *access = plain;
}

// Whether it is a store whose guard is known to fail.
static bool only_reaches_sink(const Stitcher *stitcher, const DagNode *node) {
    MemoryRange sink = stitcher->compilation->sink;
    return node->op == OP_STORE && sink.start < sink.end && !ranges_meet(sink, node->memory) &&
           node_equals(&stitcher->builder.dag, node->args[0], sink.start);
}

DagId stitch_node(Stitcher *stitcher, DagNode node) {
    if (only_reaches_sink(stitcher, &node))
        return 0;
    if (node_accesses_memory(&node))
        drop_idle_guard(stitcher, &node);
    if (stitcher->build_risky && (node_accesses_memory(&node) || op_divides(node.op)))
        return stitcher->build_risky(stitcher, node);
    return build(&stitcher->builder, node);
}

DagId stitch_offset(Stitcher *stitcher, DagId value, uint32_t offset) {
    return offset ? build_with_constant(&stitcher->builder, OP_ADD, value, offset) : value;
}

DagId stitch_copy(Stitcher *stitcher, const DagNode *node, const DagId *new_ids) {
    stitcher->builder.origin = node->origin;
    if (node->op == NODE_INPUT)
        return read_word(stitcher, node->number);
    if (node->op == NODE_OUTPUT || node->op == OP_COND_JUMP)
        return 0;
    return stitch_node(stitcher, node_renamed(node, new_ids));
}

DagId stitch_ending(Stitcher *stitcher, const Dag *dag, const DagId *new_ids) {
    DagId test = 0;
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (node->op == NODE_OUTPUT)
            stitch_write(stitcher, node->number, new_ids[node->args[0]]);
        if (node->op == OP_COND_JUMP) {
            test = new_ids[node->args[0]];
            stitcher->builder.origin = node->origin;
        }
    }
    return test;
}

DagId stitch_graph(Stitcher *stitcher, const Dag *dag) {
    DagId *new_ids = NEW(DagId, dag->nodes.count);
    EACH_NODE (id, dag)
        new_ids[id] = stitch_copy(stitcher, node_at(dag, id), new_ids);
    DagId test = stitch_ending(stitcher, dag, new_ids);
    memory_free(new_ids);
    return test;
}

void stitch_abandon(Stitcher *stitcher) {
    ARRAY_FREE(stitcher->values);
    Dag dag = builder_finish(&stitcher->builder);
    dag_free(&dag);
}

static bool is_unchanged(const Dag *dag, const VariableValue *values, unsigned count) {
    for (const VariableValue *at = values; at < values + count; at++)
        if (node_at(dag, at->value)->op != NODE_INPUT ||
            node_at(dag, at->value)->number != at->variable)
            return false;
    return true;
}

Dag stitch_finish(Stitcher *stitcher, DagId test) {
    DagBuilder *builder = &stitcher->builder;
    if (test)
        build(builder, (DagNode){.op = OP_COND_JUMP, .arg_count = 1, .args = {test}});
    for (size_t at = 0; at < stitcher->values.count;) {
        const VariableValue *first = &stitcher->values.items[at];
        DagNode output = {.op = NODE_OUTPUT,
                          .is_vector = values_hold_vector(&stitcher->values, at),
                          .arg_count = 1,
                          .number = first->variable};
        at += node_width(&output);
        if (is_unchanged(&builder->dag, first, node_width(&output)))
            continue;
        output.args[0] = stitch_read(stitcher, first->variable, output.is_vector);
        builder->origin = node_at(&builder->dag, output.args[0])->origin;
        build(builder, output);
    }
    ARRAY_FREE(stitcher->values);
    builder->dag.facts.inputs = stitcher->compilation->ranges.items;
    return builder_finish(builder);
}

void note_stores(const Dag *dag, Stamps *stored) {
    ARRAY_EACH (const DagNode, node, dag->nodes)
        if (node->op == OP_STORE)
            stamps_raise(stored, node->memory, 1);
}

void note_outputs(const Dag *dag, VariableValues *written) {
    ARRAY_EACH (const DagNode, node, dag->nodes)
        for (unsigned lane = 0; node->op == NODE_OUTPUT && lane < node_width(node); lane++)
            values_set(written, (VariableValue){.variable = node->number + lane});
}
