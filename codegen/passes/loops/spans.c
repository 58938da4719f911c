// A loop such as `for (j = i; j < i + 5; j++)` spans a constant, so its count is known although its
// ends are not. It gets a counter of its own, which the other passes can read.
//
// The test that skips such a loop asks only whether `i + 5` wraps. It often goes too (wraps.h).
#include "codegen/passes/loops/loops.h"
#include "codegen/passes/loops/wraps.h"

// Beyond this a loop hardly notices its start, and is better left to find its own count.
enum { MAX_SPANNED_ITERATIONS = 64 };

// Whether `low` is known not to be past `high`, which is `gap` more, on entering the loop.
static bool starts_in_order(LoopCounter *counter, DagId low, DagId high, uint32_t gap) {
    DagBuilder *builder = &counter->before.builder;
    return has_room_for(&builder->dag, low, gap) ||
           counter->skips == build_binary(builder, OP_LT, high, low) ||
           counter->skips == build_is_zero(builder, build_binary(builder, OP_LT, low, high));
}

// Or 0 if the loop does not span a constant.
static uint32_t spanned_iterations(LoopCounter *counter) {
    const Dag *dag = &counter->before.builder.dag;
    bool falls = (int32_t)counter->stride < 0;
    DagId low = falls ? counter->limit : counter->start;
    DagId high = falls ? counter->start : counter->limit;
    uint32_t gap, step = falls ? -counter->stride : counter->stride;
    TestKind kind = counter->last.test.kind;
    if (!find_gap(dag, low, high, &gap) || gap % step || gap / step > MAX_SPANNED_ITERATIONS ||
        (kind != TEST_DIFFERS && !starts_in_order(counter, low, high, gap)))
        return 0;
    if (kind != TEST_NOT_PAST)
        return gap / step;
    // If this counter wraps instead of passing its limit, it does so for ever.
    return step == 1 && !counter->has_other_exits ? gap + 1 : 0;
}

static void count_down_from(Compilation *compilation, CfgLoop loop, uint32_t iterations) {
    VariableId left = add_variables(compilation, 1);
    const CodeRegion *before = &compilation->regions.items[loop.head - 1];
    const CodeRegion *last = &compilation->regions.items[loop.last];
    Stitcher code = stitch_start(compilation, loop.head - 1, false);
    DagId skips = stitch_graph(&code, &before->dag);
    stitch_write(&code, left, build_constant(&code.builder, iterations, false));
    set_region(compilation, loop.head - 1, stitch_finish(&code, skips), before->taken, loop.head);

    code = stitch_start(compilation, loop.last, false);
    stitch_graph(&code, &last->dag);
    code.builder.origin = last->jump_origin;
    DagId goes_on = stitch_count_down(&code, left);
    set_region(compilation, loop.last, stitch_finish(&code, goes_on), loop.head, last->next);
}

static bool count_span(Compilation *compilation, CfgLoop loop) {
    LoopCounter counter;
    if (!counter_find(compilation, loop, &counter))
        return false;
    uint32_t iterations = spanned_iterations(&counter);
    counter_free(&counter);
    if (iterations)
        count_down_from(compilation, loop, iterations);
    return iterations > 0;
}

void count_spans(Compilation *compilation) {
    CfgId *ends = find_loop_ends(&compilation->regions), count = (CfgId)compilation->regions.count;
    bool *precedes_span = NEW(bool, count), has_changed = false;
    for (CfgId head = count; --head;) {
        if (!ends[head])
            continue;
        drop_wrap_tests(compilation, (CfgLoop){head, ends[head]}, precedes_span);
        precedes_span[head - 1] = count_span(compilation, (CfgLoop){head, ends[head]});
        has_changed |= precedes_span[head - 1];
    }
    if (has_changed)
        join_regions(compilation, false);
    memory_free(precedes_span);
    memory_free(ends);
}
