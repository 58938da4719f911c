#include "codegen/ir/dag_builder.h"

#include <string.h>

DagBuilder builder_start(RegionFacts facts, PassSet done) {
    DagBuilder builder = {.dag = {.facts = facts, .done = done}, .origin = NO_ORIGIN};
    ARRAY_PUSH(builder.dag.nodes, (DagNode){.op = OP_NOTE, .range = ANY_VALUE});
    return builder;
}

Dag builder_finish(DagBuilder *builder) {
    shared_nodes_free(&builder->shared);
    stamps_free(&builder->stores);
    dag_sweep(&builder->dag);
    return builder->dag;
}

static DagId add_node(DagBuilder *builder, const DagNode *node) {
    DagId id = (DagId)builder->dag.nodes.count;
    ARRAY_PUSH(builder->dag.nodes, *node);
    builder->dag.nodes.items[id].origin = builder->origin;
    if (node->op == OP_STORE) {
        stamps_raise(&builder->stores, node->memory, id);
        builder->last_asked = (MemoryRange){0};
        builder->last_answer = 0;
    }
    return id;
}

DagId build_verbatim(DagBuilder *builder, DagNode node) {
    return add_node(builder, &node);
}

DagId last_store_to(DagBuilder *builder, MemoryRange range) {
    if (range.start != builder->last_asked.start || range.end != builder->last_asked.end) {
        builder->last_asked = range;
        builder->last_answer = stamps_highest(&builder->stores, range);
    }
    return builder->last_answer;
}

// The node is changed on the way.
static DagId simplify_and_add(DagBuilder *builder, DagNode *node) {
    const Dag *dag = &builder->dag;
    DagId id = fold_moves(builder, node);
    if (!id && dag_has_had(dag, PASS_FOLD))
        id = fold_arithmetic(builder, node);
    if (!id)
        id = narrow_ranges(builder, node);
    if (!id && node->op == OP_LOAD) {
        // Two loads are the same only if the same store came last before them.
        node->number = last_store_to(builder, node->memory);
        id = forward_store(builder, node);
    }
    if (!id && dag_has_had(dag, PASS_SHARE) && !node_has_effect(node))
        id = share_or_note(&builder->shared, dag, node);
    return id ? id : add_node(builder, node);
}

DagId build(DagBuilder *builder, DagNode node) {
    return simplify_and_add(builder, &node);
}

DagId build_constant(DagBuilder *builder, uint32_t value, bool is_vector) {
    DagId scalar = build(builder, (DagNode){.op = OP_CONST, .number = value});
    return is_vector ? build_broadcast(builder, scalar) : scalar;
}

DagId build_broadcast(DagBuilder *builder, DagId scalar) {
    return build(
        builder,
        (DagNode){.op = OP_VBROADCAST, .is_vector = true, .arg_count = 1, .args = {scalar}});
}

DagId build_lane(DagBuilder *builder, DagId vector, unsigned lane) {
    return build(builder,
                 (DagNode){.op = NODE_LANE, .arg_count = 1, .args = {vector}, .number = lane});
}

DagId build_pack(DagBuilder *builder, const DagId lanes[VLEN]) {
    DagNode pack = {.op = NODE_PACK, .is_vector = true, .arg_count = VLEN};
    memcpy(pack.args, lanes, sizeof pack.args);
    return build(builder, pack);
}

DagId build_partial_pack(DagBuilder *builder, const DagId *scalars, LaneMask lanes) {
    DagId any = lanes == ALL_LANES ? 0 : build(builder, (DagNode){.op = NODE_ANY});
    DagId all[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++)
        all[lane] = lanes >> lane & 1 ? scalars[lane] : any;
    return build_pack(builder, all);
}

DagId build_pair(DagBuilder *builder, DagId even, DagId odd) {
    if (even == odd)
        return build_broadcast(builder, even);
    return build(
        builder,
        (DagNode){.op = NODE_PAIR, .is_vector = true, .arg_count = 2, .args = {even, odd}});
}

static DagId build_lanewise(DagBuilder *builder, Op op, DagId a, DagId b, DagId c) {
    return build(builder, (DagNode){.op = op,
                                    .is_vector = node_at(&builder->dag, a)->is_vector,
                                    .arg_count = c ? 3 : 2,
                                    .args = {a, b, c}});
}

DagId build_binary(DagBuilder *builder, Op op, DagId a, DagId b) {
    return build_lanewise(builder, op, a, b, 0);
}

DagId build_with_constant(DagBuilder *builder, Op op, DagId a, uint32_t b) {
    bool is_vector = node_at(&builder->dag, a)->is_vector;
    return build_binary(builder, op, a, build_constant(builder, b, is_vector));
}

DagId build_partial_division(DagBuilder *builder, Op op, DagId a, DagId b, LaneMask lanes) {
    if (lanes == ALL_LANES)
        return build_binary(builder, op, a, b);
    DagId results[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++) {
        results[lane] = build_lane(builder, a, lane);
        if (lanes >> lane & 1)
            results[lane] = build_binary(builder, op, results[lane], build_lane(builder, b, lane));
    }
    return build_pack(builder, results);
}

DagId build_multiply_add(DagBuilder *builder, DagId a, DagId b, DagId c) {
    if (node_at(&builder->dag, a)->is_vector && builder->dag.facts.machine->slots[ENGINE_VALU])
        return build_lanewise(builder, OP_MULTIPLY_ADD, a, b, c);
    return build_binary(builder, OP_ADD, build_binary(builder, OP_MUL, a, b), c);
}

DagId build_select(DagBuilder *builder, DagId condition, DagId a, DagId b) {
    return build_lanewise(builder, OP_SELECT, condition, a, b);
}

DagId build_scaled_sum(DagBuilder *builder, DagId a, uint32_t factor, DagId b) {
    if (factor == 1)
        return build_binary(builder, OP_ADD, a, b);
    if (factor == -1U)
        return build_binary(builder, OP_SUB, b, a);
    bool is_vector = node_at(&builder->dag, a)->is_vector;
    return build_multiply_add(builder, a, build_constant(builder, factor, is_vector), b);
}

DagId build_load(DagBuilder *builder, DagId address, bool is_vector, MemoryRange memory) {
    DagNode load = {.op = OP_LOAD, .is_vector = is_vector, .arg_count = 1, .memory = memory};
    load.args[0] = address;
    return build(builder, load);
}

DagId build_load_at(DagBuilder *builder, uint32_t address, bool is_vector) {
    MemoryRange words = {address, address + (is_vector ? VLEN : 1)};
    return build_load(builder, build_constant(builder, address, false), is_vector, words);
}

DagId build_store(DagBuilder *builder, DagId address, DagId value, MemoryRange memory) {
    return build(builder, (DagNode){.op = OP_STORE,
                                    .is_vector = node_at(&builder->dag, value)->is_vector,
                                    .arg_count = 2,
                                    .args = {address, value},
                                    .memory = memory});
}

void build_store_at(DagBuilder *builder, uint32_t address, DagId value) {
    MemoryRange words = {address, address + node_width(node_at(&builder->dag, value))};
    build_store(builder, build_constant(builder, address, false), value, words);
}

Rewrite rewrite_start(const Dag *old) {
    Rewrite rewrite = {.old = old,
                       .builder = builder_start(old->facts, old->done),
                       .new_ids = NEW(DagId, old->nodes.count)};
    // Room for what most passes add, as an array reserves twice what it is asked for.
    ARRAY_RESERVE(rewrite.builder.dag.nodes, old->nodes.count - old->nodes.count / 4);
    return rewrite;
}

static inline void take_new_args(Rewrite *rewrite, DagId old_id, DagNode *node) {
    const DagNode *old = node_at(rewrite->old, old_id);
    *node = *old;
    rewrite->builder.origin = old->origin;
    for (unsigned i = 0; i < old->arg_count; i++)
        node->args[i] = rewritten(rewrite, old->args[i]);
}

DagNode rewrite_args(Rewrite *rewrite, DagId old_id) {
    DagNode node;
    take_new_args(rewrite, old_id, &node);
    return node;
}

DagId rewrite_copy(Rewrite *rewrite, DagId old_id) {
    DagNode node;
    take_new_args(rewrite, old_id, &node);
    return simplify_and_add(&rewrite->builder, &node);
}

void rewrite_finish(Rewrite *rewrite, Dag *dag) {
    memory_free(rewrite->new_ids);
    dag_free(dag);
    *dag = builder_finish(&rewrite->builder);
}

Dag dag_rewritten(const Dag *dag, Visit *visit, void *context) {
    Rewrite rewrite = rewrite_start(dag);
    EACH_NODE (id, dag) {
        rewrite.builder.origin = node_at(dag, id)->origin;
        DagId replacement = visit ? visit(&rewrite, id, context) : 0;
        rewrite.new_ids[id] = replacement ? replacement : rewrite_copy(&rewrite, id);
    }
    Dag result = {0};
    rewrite_finish(&rewrite, &result);
    return result;
}

void dag_rewrite(Dag *dag, Visit *visit, void *context) {
    Dag result = dag_rewritten(dag, visit, context);
    dag_free(dag);
    *dag = result;
}
