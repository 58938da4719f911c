// What goes before and after a wide loop.
#include "codegen/passes/loops/wide_body.h"

DagId build_steps(DagBuilder *builder, DagId first, uint32_t stride) {
    DagId all = build_broadcast(builder, first), offsets[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++)
        offsets[lane] = build_constant(builder, lane * stride, false);
    return stride ? build_binary(builder, OP_ADD, all, build_pack(builder, offsets)) : all;
}

// In each lane, its iteration's place among the VLEN.
static DagId build_lane_numbers(DagBuilder *builder, const WideBody *wide) {
    DagId lanes[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++)
        lanes[lane] = build_constant(builder, wide_lane(wide, lane), false);
    return build_pack(builder, lanes);
}

DagId wide_iteration_stamps(Stitcher *code, const WideBody *wide) {
    DagBuilder *builder = &code->builder;
    DagId left = build_with_constant(builder, OP_MUL, stitch_read(code, wide->counter, false),
                                     -(uint32_t)VLEN);
    return build_binary(builder, OP_ADD, build_broadcast(builder, left),
                        build_lane_numbers(builder, wide));
}

// The weight of each lane of a sum that is multiplied.
static DagId build_weights(DagBuilder *builder, const WideBody *wide, uint32_t factor) {
    DagId lanes[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++)
        lanes[wide_lane(wide, lane)] =
            build_constant(builder, power(factor, VLEN - 1 - lane), false);
    return build_pack(builder, lanes);
}

static DagId build_first_lanes(Stitcher *code, const WideBody *wide,
                               const WideReduction *reduction) {
    DagBuilder *builder = &code->builder;
    DagId total = build_broadcast(builder, stitch_read(code, reduction->total, false));
    if (reduction->factor != 1)
        return build_binary(builder, OP_MUL, total, build_weights(builder, wide, 0));
    return !reduction->kind || reduction->stamps
               ? total
               : build_constant(builder, reduction_identity(reduction->kind), true);
}

static void write_copy(Stitcher *code, const VariableCopy *copy) {
    DagId value = stitch_read(code, copy->from, false);
    stitch_write(code, copy->to,
                 copy->is_broadcast ? build_broadcast(&code->builder, value) : value);
}

void wide_start_reductions(Stitcher *code, const WideBody *wide) {
    ARRAY_EACH (const WideReduction, reduction, wide->reductions) {
        stitch_write(code, reduction->lanes, build_first_lanes(code, wide, reduction));
        if (reduction->stamps)
            stitch_write(code, reduction->stamps, build_constant(&code->builder, 0, true));
    }
    ARRAY_EACH (const VariableCopy, copy, wide->starts)
        write_copy(code, copy);
}

static DagId build_is_result(DagBuilder *builder, Reduction kind, DagId vector, DagId *result) {
    *result = build_lane_reduction(builder, kind, vector);
    return build_binary(builder, OP_EQ, vector, build_broadcast(builder, *result));
}

// Returns which lane has the best term: of equal ones, the one that the scalar loop would keep.
static DagId finish_best(Stitcher *code, const WideReduction *reduction) {
    DagBuilder *builder = &code->builder;
    DagId best, unused;
    DagId is_best =
        build_is_result(builder, reduction->kind, stitch_read(code, reduction->lanes, true), &best);
    stitch_write(code, reduction->total, best);
    Reduction order = reduction->keeps_last ? REDUCE_MAX : REDUCE_MIN;
    DagId stamps = build_select(builder, is_best, stitch_read(code, reduction->stamps, true),
                                build_constant(builder, reduction_identity(order), true));
    return build_binary(builder, OP_AND, is_best, build_is_result(builder, order, stamps, &unused));
}

void wide_finish_reductions(Stitcher *code, const WideBody *wide) {
    DagBuilder *builder = &code->builder;
    DagId is_chosen = 0;
    ARRAY_EACH (const WideReduction, reduction, wide->reductions) {
        DagId lanes = stitch_read(code, reduction->lanes, true), terms[2], total;
        if (reduction->stamps && reduction->kind) {
            is_chosen = finish_best(code, reduction);
            continue;
        }
        if (reduction->stamps)
            is_chosen = build_is_result(builder, REDUCE_MAX,
                                        stitch_read(code, reduction->stamps, true), terms);
        if (!reduction->kind) {
            total = build_lane_reduction(builder, REDUCE_OR,
                                         build_binary(builder, OP_MUL, is_chosen, lanes));
        } else if (reduction->factor != 1) {
            total =
                build_lane_reduction(builder, REDUCE_ADD,
                                     build_binary(builder, OP_MUL, lanes,
                                                  build_weights(builder, wide, reduction->factor)));
        } else {
            terms[0] = stitch_read(code, reduction->total, false);
            terms[1] = build_lane_reduction(builder, reduction->kind, lanes);
            total = build_reduction(builder, reduction->kind, terms, 2);
        }
        stitch_write(code, reduction->total, total);
    }
}

static bool is_reduction_lane(const WideBody *wide, VariableId variable) {
    ARRAY_EACH (const WideReduction, reduction, wide->reductions)
        if (variable - reduction->lanes < VLEN)
            return true;
    return false;
}

// Only the lanes after the first `done` count toward a reduction.
static void keep_new_terms(Stitcher *code, const WideBody *wide, VariableValues *results,
                           DagId done) {
    DagBuilder *builder = &code->builder;
    DagId is_new =
        build_binary(builder, OP_LT, build_broadcast(builder, done),
                     build_with_constant(builder, OP_ADD, build_lane_numbers(builder, wide), 1));
    ARRAY_EACH (const WideReduction, reduction, wide->reductions) {
        code->pending = results;
        DagId terms = stitch_read(code, reduction->lanes, true);
        code->pending = NULL;
        stitch_write(
            code, reduction->lanes,
            build_select(builder, is_new, terms, stitch_read(code, reduction->lanes, true)));
    }
}

// The vector that starts `before` iterations on, of which `done` are done elsewhere too. Only the
// reductions take effect. Its stores are added to the list, and it returns what else it writes.
static VariableValues build_vector_at(Stitcher *code, const LoopBody *scalar, const WideBody *wide,
                                      DagId before, DagId done, DagNodes *stores) {
    VariableValues results = {0};
    code->pending = &results;
    EACH_NODE (id, &scalar->dag) {
        const DagNode *node = node_at(&scalar->dag, id);
        if (node->op == NODE_INPUT && scalar->nodes[id].stride)
            stitch_write(code, node->number,
                         build_scaled_sum(&code->builder, before, scalar->nodes[id].stride,
                                          stitch_read(code, node->number, false)));
    }
    DagId *ids = NEW(DagId, wide->dag.nodes.count);
    EACH_NODE (id, &wide->dag) {
        const DagNode *node = node_at(&wide->dag, id);
        if (node->op == OP_STORE)
            ARRAY_PUSH(*stores, node_renamed(node, ids));
        else
            ids[id] = stitch_copy(code, node, ids);
    }
    stitch_ending(code, &wide->dag, ids);
    keep_new_terms(code, wide, &results, done);
    code->pending = NULL;
    memory_free(ids);
    return results;
}

void wide_write_flat(Stitcher *code, const LoopBody *scalar, const WideBody *wide, DagId iterations,
                     uint32_t vectors) {
    DagBuilder *builder = &code->builder;
    DagNodes stores = {0};
    VariableValues results = {0};
    DagId last = stitch_offset(code, iterations, -(uint32_t)VLEN);
    wide_start_reductions(code, wide);
    for (uint32_t vector = 0; vector < vectors; vector++) {
        DagId own = build_constant(builder, vector * VLEN, false);
        DagId before = !vector ? own
                       : vector + 1 == vectors
                           ? last
                           : build_reduction(builder, REDUCE_MIN, (DagId[]){last, own}, 2);
        ARRAY_FREE(results);
        results = build_vector_at(code, scalar, wide, before,
                                  build_binary(builder, OP_SUB, own, before), &stores);
    }
    ARRAY_EACH (const DagNode, store, stores) {
        builder->origin = store->origin;
        build(builder, *store);
    }
    ARRAY_EACH (const VariableValue, result, results)
        if (!is_reduction_lane(wide, result->variable))
            stitch_write(code, result->variable, result->value);
    wide_finish_reductions(code, wide);
    ARRAY_FREE(results);
    ARRAY_FREE(stores);
}

LastVector wide_start_last_vector(Stitcher *code, const LoopBody *scalar, const WideBody *wide,
                                  DagId iterations) {
    LastVector last = {0};
    DagBuilder *builder = &code->builder;
    DagId done = build_binary(builder, OP_SUB, build_constant(builder, VLEN, false),
                              build_with_constant(builder, OP_AND, iterations, VLEN - 1));
    VariableValues results = build_vector_at(
        code, scalar, wide, stitch_offset(code, iterations, -(uint32_t)VLEN), done, &last.stores);
    ARRAY_EACH (DagNode, store, last.stores)
        for (unsigned i = 0; i < store->arg_count; i++)
            store->args[i] = stitch_keep(code, store->args[i]);
    ARRAY_EACH (const VariableValue, result, results)
        if (result->variable != wide->counter && !is_reduction_lane(wide, result->variable))
            ARRAY_PUSH(last.results,
                       (VariableCopy){result->variable, stitch_keep(code, result->value), false});
    ARRAY_FREE(results);
    return last;
}

void wide_finish_last_vector(Stitcher *code, LastVector *last) {
    ARRAY_EACH (DagNode, store, last->stores) {
        code->builder.origin = store->origin;
        store->args[0] = stitch_read(code, store->args[0], false);
        store->args[1] = stitch_read(code, store->args[1], store->is_vector);
        build(&code->builder, *store);
    }
    ARRAY_EACH (const VariableCopy, result, last->results)
        write_copy(code, result);
    ARRAY_FREE(last->stores);
    ARRAY_FREE(last->results);
}
