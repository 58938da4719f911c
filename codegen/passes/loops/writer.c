#include "codegen/passes/loops/writer.h"

uint32_t loop_scratch(const Compilation *compilation, CfgId loop) {
    const CodeRegion *region = &compilation->regions.items[loop];
    size_t passing = region->held.count;
    ARRAY_EACH (const DagNode, node, region->dag.nodes)
        passing -= passing && node->op == NODE_INPUT;
    uint32_t scratch = compilation->machine->scratch_words;
    return scratch - (uint32_t)MIN(passing, scratch - 1);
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

bool change_each_nest(Compilation *compilation, NestChange *change) {
    find_entry_constants(compilation);
    CfgId *ends = find_loop_ends(&compilation->regions);
    bool has_changed = false;
    for (CfgId head = (CfgId)compilation->regions.count; --head;)
        has_changed |= ends[head] && change(compilation, (CfgLoop){head, ends[head]}, ends);
    memory_free(ends);
    if (has_changed)
        join_regions(compilation, false);
    return has_changed;
}
