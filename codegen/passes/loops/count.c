#include "codegen/passes/loops/count.h"

#include "codegen/passes/loops/entry.h"

DagId *stitch_steady_values(Stitcher *stitcher, const LoopBody *body) {
    DagId *steady = NEW(DagId, body->dag.nodes.count);
    Origin origin = stitcher->builder.origin;
    EACH_NODE (id, &body->dag) {
        const DagNode *node = node_at(&body->dag, id);
        stitcher->builder.origin = node->origin;
        if (body->nodes[id].motion == MOTION_VARIES)
            continue;
        steady[id] = node->op == NODE_INPUT ? stitch_read(stitcher, node->number, false)
                                            : stitch_node(stitcher, node_renamed(node, steady));
    }
    stitcher->builder.origin = origin;
    return steady;
}

// The count is wrong only for a loop that goes round the whole range of its counter. One with an
// access that steps nearly as fast would run off memory first, and so need not be kept.
static bool cannot_wrap(const LoopBody *body) {
    uint32_t stride = body->nodes[body->test.counter].stride;
    return stride && body_most_iterations(body) < UINT32_MAX / MIN(stride, -stride) - 1;
}

static DagId first_counter(Stitcher *stitcher, const LoopBody *body, const DagId *steady) {
    LoopTest test = body->test;
    if (!test.step)
        return steady[test.counter];
    const DagNode *sum = node_at(&body->dag, test.counter);
    VariableId variable = node_at(&body->dag, sum->args[sum->args[0] == test.step])->number;
    return build_binary(&stitcher->builder, OP_ADD, stitch_read(stitcher, variable, false),
                        steady[test.step]);
}

static DagId build_goes_on(DagBuilder *builder, TestKind kind, DagId low, DagId high) {
    if (kind == TEST_NOT_PAST)
        return build_is_zero(builder, build_binary(builder, OP_LT, high, low));
    return build_binary(builder, kind == TEST_DIFFERS ? OP_XOR : OP_LT, low, high);
}

LoopCount stitch_count(Stitcher *stitcher, const LoopBody *body, const DagId *steady) {
    DagBuilder *builder = &stitcher->builder;
    LoopTest test = body->test;
    uint32_t stride = body->nodes[test.counter].stride;
    bool falls = (int32_t)stride < 0;
    DagId counter = first_counter(stitcher, body, steady);
    DagId limit = test.limit ? steady[test.limit] : build_constant(builder, 0, false);
    DagId step =
        test.step ? steady[test.step] : build_constant(builder, falls ? -stride : stride, false);
    DagId divisor = build_binary(builder, OP_OR, step, build_is_zero(builder, step));
    DagId low = falls ? limit : counter, high = falls ? counter : limit;

    if (test.starts_short && cannot_wrap(body)) {
        DagId start = stitch_offset(stitcher, counter, -stride);
        DagId all = build_binary(builder, OP_SUB, falls ? start : limit, falls ? limit : start);
        if (node_at(&builder->dag, all)->range.span)
            return (LoopCount){build_binary(builder, OP_CDIV, all, step),
                               build_constant(builder, 0, false)};
    }

    // How often the test holds.
    DagId gap = build_binary(builder, OP_SUB, high, low);
    DagId repeats =
        build_binary(builder, test.kind == TEST_SHORT_OF ? OP_CDIV : OP_DIV, gap, divisor);
    if (test.kind == TEST_NOT_PAST)
        repeats = stitch_offset(stitcher, repeats, 1);
    if (test.kind != TEST_DIFFERS)
        repeats =
            build_binary(builder, OP_MUL, repeats, build_goes_on(builder, test.kind, low, high));
    LoopCount count = {stitch_offset(stitcher, repeats, 1), build_constant(builder, 0, false)};
    if (cannot_wrap(body) && node_at(&builder->dag, repeats)->range.span)
        return count;

    count.is_wrong = build_with_constant(builder, OP_EQ, repeats, UINT32_MAX);
    if (test.kind != TEST_NOT_PAST && node_equals(&builder->dag, step, 1))
        return count;
    DagId last = build_binary(builder, falls ? OP_SUB : OP_ADD, counter,
                              build_binary(builder, OP_MUL, repeats, step));
    DagId goes_on = build_goes_on(builder, test.kind, falls ? limit : last, falls ? last : limit);
    count.is_wrong = build_binary(builder, OP_OR, goes_on, count.is_wrong);
    return count;
}

uint32_t constant_count(Compilation *compilation, CfgId loop, const LoopBody *body) {
    if (!body->test.kind)
        return 0;
    Stitcher stitcher = stitch_before_loop(compilation, loop);
    DagId *steady = stitch_steady_values(&stitcher, body);
    LoopCount count = stitch_count(&stitcher, body, steady);
    uint32_t iterations;
    bool is_known = node_constant(&stitcher.builder.dag, count.iterations, &iterations) &&
                    node_equals(&stitcher.builder.dag, count.is_wrong, 0);
    memory_free(steady);
    stitch_abandon(&stitcher);
    return is_known ? iterations : 0;
}

DagId stitch_count_down(Stitcher *stitcher, VariableId counter) {
    DagId left = stitch_offset(stitcher, stitch_read(stitcher, counter, false), -1U);
    stitch_write(stitcher, counter, left);
    return left;
}
