#include "codegen/passes/loops/writer.h"

// A counter is set just before its loop, or before the test that skips the loop.
enum { MAX_REGIONS_BACK = 4 };
enum { MAX_REGIONS_READ = 32 }; // of a loop, so that a deep nest does not take quadratic time
#define MANY_WAYS_IN (PROGRAM_END - 1)

// By region: the one other region that leads to it, not counting the end of a loop that it heads.
static CfgId *find_sole_predecessors(const Cfg *regions, const CfgId *loop_ends) {
    CfgId *sole = NEW(CfgId, regions->count);
    for (CfgId id = 0; id < regions->count; id++)
        sole[id] = PROGRAM_END;
    for (CfgId id = 0; id < regions->count; id++) {
        CfgId successors[2];
        for (unsigned i = region_successors(&regions->items[id], successors); i--;)
            if (successors[i] != id && (!id || loop_ends[successors[i]] != id))
                sole[successors[i]] = sole[successors[i]] == PROGRAM_END ? id : MANY_WAYS_IN;
    }
    return sole;
}

// `wanted` has the value 1 for each variable whose last writer is still to be found.
static void take_constants(LoopNotes *notes, const Dag *before, VariableValues *wanted) {
    EACH_NODE (id, before) {
        const DagNode *node = node_at(before, id);
        for (unsigned lane = 0; node->op == NODE_OUTPUT && lane < node_width(node); lane++) {
            VariableConstant found = {.variable = node->number + lane};
            const VariableValue *entry = values_find(wanted, found.variable);
            if (!entry || !entry->value)
                continue;
            values_set(wanted, (VariableValue){.variable = found.variable});
            if (!node->is_vector && node_constant(before, node->args[0], &found.value))
                ARRAY_PUSH(notes->on_entry, found);
        }
    }
}

void find_entry_constants(Compilation *compilation) {
    Cfg *regions = &compilation->regions;
    CfgId *ends = find_loop_ends(regions), *sole = find_sole_predecessors(regions, ends);
    for (CfgId id = 0; id < regions->count; id++) {
        LoopNotes *notes = &regions->items[id].loop;
        notes->on_entry.count = 0;
        if (!ends[id] || (ends[id] > id && region_is_loop(regions, id)))
            continue;
        VariableValues wanted = {0};
        for (CfgId inside = id; inside <= ends[id] && inside < id + MAX_REGIONS_READ; inside++)
            ARRAY_EACH (const DagNode, node, regions->items[inside].dag.nodes)
                if (node->op == NODE_INPUT)
                    values_set(&wanted, (VariableValue){.variable = node->number, .value = 1});
        CfgId before = sole[id];
        notes->has_one_way_in = before < MANY_WAYS_IN;
        for (unsigned back = 0; back < MAX_REGIONS_BACK && before < MANY_WAYS_IN; back++) {
            take_constants(notes, &regions->items[before].dag, &wanted);
            before = ends[before] > before ? MANY_WAYS_IN : sole[before];
        }
        ARRAY_FREE(wanted);
    }
    memory_free(sole);
    memory_free(ends);
}

Stitcher stitch_before_loop(Compilation *compilation, CfgId loop) {
    Stitcher stitcher = stitch_start(compilation, loop, false);
    ARRAY_EACH (const VariableConstant, known, compilation->regions.items[loop].loop.on_entry)
        stitch_write(&stitcher, known->variable,
                     build_constant(&stitcher.builder, known->value, false));
    return stitcher;
}

uint32_t loop_scratch(const Compilation *compilation, CfgId loop) {
    const CodeRegion *region = &compilation->regions.items[loop];
    size_t passing = region->held.count;
    ARRAY_EACH (const DagNode, node, region->dag.nodes)
        passing -= passing && node->op == NODE_INPUT;
    uint32_t scratch = compilation->budget;
    return scratch - (uint32_t)MIN(passing, scratch - 1);
}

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

CfgId vacate_head(Compilation *compilation, CfgLoop loop) {
    CfgId moved = add_region(compilation, loop.head);
    CodeRegion *all = compilation->regions.items, spare = all[moved];
    all[moved] = all[loop.head];
    all[moved].laid_out_after = loop.head;
    all[loop.head] = spare;
    all[loop.head].laid_out_after = 0;
    for (CfgId id = loop.head; id <= loop.last; id++) {
        CodeRegion *region = &all[id == loop.head ? moved : id];
        region->next = region->next == loop.head ? moved : region->next;
        region->taken = region->taken == loop.head ? moved : region->taken;
    }
    return moved;
}

LoopWriter writer_start(Compilation *compilation, CfgId loop) {
    LoopWriter writer = {.code = stitch_before_loop(compilation, loop), .open = loop};
    CodeRegion *region = &compilation->regions.items[loop];
    ARRAY_FREE(region->loop.on_entry);
    writer.exit = region->next;
    writer.original = (CodeRegion){.dag = region->dag, .loop = region->loop};
    region->dag = (Dag){0};
    region->loop = (LoopNotes){.is_fallback = region->loop.is_fallback};
    return writer;
}

CfgId writer_end_region(LoopWriter *writer, DagId test) {
    Compilation *compilation = writer->code.compilation;
    CfgId ended = writer->open;
    writer->code.builder.origin = compilation->regions.items[ended].jump_origin;
    writer->open = add_region(compilation, ended);
    set_region(compilation, ended, stitch_finish(&writer->code, test), ended, writer->open);
    writer->code = stitch_start(compilation, writer->open, false);
    return ended;
}

LoopNotes *writer_end_loop(LoopWriter *writer, DagId test) {
    CfgId loop = writer_end_region(writer, test);
    LoopNotes *notes = &writer->code.compilation->regions.items[loop].loop;
    *notes = writer->original.loop;
    return notes;
}

void writer_land(LoopWriter *writer, CfgId jump) {
    writer_end_region(writer, 0);
    writer->code.compilation->regions.items[jump].taken = writer->open;
}

DagId writer_fall_back_if(LoopWriter *writer, DagId test, DagId value) {
    if (node_equals(&writer->code.builder.dag, test, 0))
        return value;
    VariableId kept = stitch_keep(&writer->code, value);
    writer->to_original = writer_end_region(writer, test);
    return stitch_read(&writer->code, kept, false);
}

DagId writer_count(LoopWriter *writer, const LoopBody *body) {
    DagId *steady = stitch_steady_values(&writer->code, body);
    LoopCount count = stitch_count(&writer->code, body, steady);
    memory_free(steady);
    return writer_fall_back_if(writer, count.is_wrong, count.iterations);
}

void writer_finish(LoopWriter *writer) {
    Compilation *compilation = writer->code.compilation;
    set_region(compilation, writer->open, stitch_finish(&writer->code, 0), 0, writer->exit);
    if (!writer->to_original) {
        dag_free(&writer->original.dag);
        return;
    }
    CfgId copy = add_region(compilation, writer->open);
    set_region(compilation, copy, writer->original.dag, copy, writer->exit);
    compilation->regions.items[copy].loop = writer->original.loop;
    compilation->regions.items[copy].loop.is_fallback = true;
    compilation->regions.items[writer->to_original].taken = copy;
}

DagId stitch_count_down(Stitcher *stitcher, VariableId counter) {
    DagId left = stitch_offset(stitcher, stitch_read(stitcher, counter, false), -1U);
    stitch_write(stitcher, counter, left);
    return left;
}

Remainder remainder_new(Compilation *compilation, uint32_t most) {
    unsigned blocks = remainder_blocks(most);
    return (Remainder){add_variables(compilation, blocks), blocks};
}

void remainder_choose(Stitcher *stitcher, Remainder remainder, unsigned blocks, DagId count) {
    DagBuilder *builder = &stitcher->builder;
    for (unsigned block = 0; block < blocks; block++)
        stitch_write(
            stitcher, remainder.first_skip + block,
            build_is_zero(builder, build_with_constant(builder, OP_AND, count, 1U << block)));
}

void writer_add_block(LoopWriter *writer, Remainder remainder, unsigned block, const Dag *body) {
    CfgId skip =
        writer_end_region(writer, stitch_read(&writer->code, remainder.first_skip + block, false));
    for (uint32_t i = 0; i < 1U << block; i++)
        stitch_graph(&writer->code, body);
    writer_land(writer, skip);
}

void change_each_loop(Compilation *compilation, bool (*change)(Compilation *, CfgId)) {
    bool has_changed = false;
    find_entry_constants(compilation);
    for (CfgId id = 0, count = (CfgId)compilation->regions.count; id < count; id++)
        has_changed |= region_is_loop(&compilation->regions, id) && change(compilation, id);
    if (has_changed)
        join_regions(compilation, false);
}

void change_each_nest(Compilation *compilation, NestChange *change) {
    find_entry_constants(compilation);
    CfgId *ends = find_loop_ends(&compilation->regions);
    bool has_changed = false;
    for (CfgId head = (CfgId)compilation->regions.count; --head;)
        has_changed |= ends[head] && change(compilation, (CfgLoop){head, ends[head]}, ends);
    memory_free(ends);
    if (has_changed)
        join_regions(compilation, false);
}
