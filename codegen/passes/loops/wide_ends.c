// What goes before and after a wide loop.
#include "codegen/passes/loops/wide_body.h"

static DagId build_lane_numbers(DagBuilder *builder) {
    DagId lanes[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++)
        lanes[lane] = build_constant(builder, lane, false);
    return build_pack(builder, lanes);
}

DagId wide_iteration_stamps(Stitcher *code, VariableId counter) {
    DagBuilder *builder = &code->builder;
    DagId left =
        build_with_constant(builder, OP_MUL, stitch_read(code, counter, false), -(uint32_t)VLEN);
    return build_binary(builder, OP_ADD, build_broadcast(builder, left),
                        build_lane_numbers(builder));
}

void wide_start_reductions(Stitcher *code, const WideBody *wide) {
    DagBuilder *builder = &code->builder;
    ARRAY_EACH (const WideReduction, reduction, wide->reductions) {
        bool starts_as_is = !reduction->kind || reduction->stamps;
        stitch_write(code, reduction->lanes,
                     starts_as_is
                         ? build_broadcast(builder, stitch_read(code, reduction->total, false))
                         : build_constant(builder, reduction_identity(reduction->kind), true));
        if (reduction->stamps)
            stitch_write(code, reduction->stamps, build_constant(builder, 0, true));
    }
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
        DagId lanes = stitch_read(code, reduction->lanes, true), terms[2];
        if (reduction->stamps) {
            is_chosen = finish_best(code, reduction);
        } else if (!reduction->kind) {
            stitch_write(code, reduction->total,
                         build_lane_reduction(builder, REDUCE_OR,
                                              build_binary(builder, OP_MUL, is_chosen, lanes)));
        } else {
            terms[0] = stitch_read(code, reduction->total, false);
            terms[1] = build_lane_reduction(builder, reduction->kind, lanes);
            stitch_write(code, reduction->total,
                         build_reduction(builder, reduction->kind, terms, 2));
        }
    }
}

static bool is_reduction_lane(const WideBody *wide, VariableId variable) {
    ARRAY_EACH (const WideReduction, reduction, wide->reductions)
        if (variable - reduction->lanes < VLEN)
            return true;
    return false;
}

// Only the lanes that the loop will not reach count toward a reduction.
static void keep_new_terms(Stitcher *code, const WideBody *wide, VariableValues *results,
                           DagId iterations) {
    DagBuilder *builder = &code->builder;
    DagId last_old = build_with_constant(
        builder, OP_XOR, build_with_constant(builder, OP_AND, iterations, VLEN - 1), VLEN - 1);
    DagId is_new = build_binary(builder, OP_LT, build_broadcast(builder, last_old),
                                build_lane_numbers(builder));
    ARRAY_EACH (const WideReduction, reduction, wide->reductions) {
        code->pending = results;
        DagId terms = stitch_read(code, reduction->lanes, true);
        code->pending = NULL;
        stitch_write(
            code, reduction->lanes,
            build_select(builder, is_new, terms, stitch_read(code, reduction->lanes, true)));
    }
}

LastVector wide_start_last_vector(Stitcher *code, const LoopBody *scalar, const WideBody *wide,
                                  DagId iterations) {
    LastVector last = {0};
    VariableValues results = {0};
    DagId before = stitch_offset(code, iterations, -(uint32_t)VLEN);
    code->pending = &results;
    EACH_NODE (id, &scalar->dag) {
        const DagNode *node = node_at(&scalar->dag, id);
        if (node->op == NODE_INPUT && scalar->nodes[id].stride)
            stitch_write(code, node->number,
                         build_binary(&code->builder, OP_ADD,
                                      stitch_read(code, node->number, false),
                                      build_with_constant(&code->builder, OP_MUL, before,
                                                          scalar->nodes[id].stride)));
    }
    DagId *ids = NEW(DagId, wide->dag.nodes.count);
    EACH_NODE (id, &wide->dag) {
        const DagNode *node = node_at(&wide->dag, id);
        if (node->op == OP_STORE)
            ARRAY_PUSH(last.stores, node_renamed(node, ids));
        else
            ids[id] = stitch_copy(code, node, ids);
    }
    stitch_ending(code, &wide->dag, ids);
    keep_new_terms(code, wide, &results, iterations);
    code->pending = NULL;
    ARRAY_EACH (DagNode, store, last.stores)
        for (unsigned i = 0; i < store->arg_count; i++)
            store->args[i] = stitch_keep(code, store->args[i]);
    ARRAY_EACH (const VariableValue, result, results)
        if (result->variable != wide->counter && !is_reduction_lane(wide, result->variable))
            ARRAY_PUSH(last.results,
                       (VariableCopy){result->variable, stitch_keep(code, result->value)});
    ARRAY_FREE(results);
    memory_free(ids);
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
        stitch_write(code, result->to, stitch_read(code, result->from, false));
    ARRAY_FREE(last->stores);
    ARRAY_FREE(last->results);
}
