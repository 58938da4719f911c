#include "codegen/passes/loops/wide_loop.h"

#include "codegen/passes/loops/gaps.h"
#include "codegen/passes/loops/loops.h"

enum {
    // A loop of so few vectors spends about as long on its start and end as on them.
    MAX_FLAT_VECTORS = 16,
    MAX_FLAT_NODES = 1024,
};

// The real address of a guarded access, if it steps through adjacent words; or else 0.
static DagId stepping_address(const LoopBody *body, const DagNode *node) {
    DagId address = access_behind_guard(&body->dag, node);
    return body->nodes[address].stride == 1 && node->memory.end <= body->dag.facts.memory.words
               ? address
               : 0;
}

// Not zero if the access would leave its array in that many iterations.
static DagId build_overruns(DagBuilder *builder, const DagNode *access, DagId first,
                            DagId iterations) {
    DagId size = build_constant(builder, access->memory.end - access->memory.start, false);
    DagId room =
        build_binary(builder, OP_SUB, build_constant(builder, access->memory.end, false), first);
    return build_binary(builder, OP_OR, build_binary(builder, OP_LT, size, room),
                        build_binary(builder, OP_LT, room, iterations));
}

// Counts the iterations, and has `is_wrong` cover the guards that go. If `chooses`, those are all
// but the ones that are certain to be needed.
static LoopCount count_iterations(Widening *self, Stitcher *code, bool chooses) {
    const LoopBody *body = &self->original;
    DagId *steady = stitch_steady_values(code, body);
    LoopCount count = stitch_count(code, body, steady);
    EACH_NODE (id, &body->dag) {
        const DagNode *node = node_at(&body->dag, id);
        DagId address = stepping_address(body, node);
        if (!address)
            continue;
        DagId overruns = build_overruns(&code->builder, node, steady[address], count.iterations);
        if (chooses)
            self->is_unguarded[id] = !range_min(node_at(&code->builder.dag, overruns)->range);
        if (self->is_unguarded[id])
            count.is_wrong = build_binary(&code->builder, OP_OR, count.is_wrong, overruns);
    }
    memory_free(steady);
    if (self->body.dag.facts.has_tested_gaps)
        count.is_wrong = build_binary(&code->builder, OP_OR, count.is_wrong,
                                      stitch_stores_meet(code, &self->body, count.iterations));
    return count;
}

static DagId drop_guard(Rewrite *rewrite, DagId id, void *context) {
    const Widening *self = context;
    DagId address = access_behind_guard(rewrite->old, node_at(rewrite->old, id));
    return self->is_unguarded[id] ? rewrite_unguarded(rewrite, id, rewritten(rewrite, address)) : 0;
}

static void drop_guards(Widening *self) {
    Stitcher trial = stitch_before_loop(self->compilation, self->id);
    count_iterations(self, &trial, true);
    stitch_abandon(&trial);
    Dag dag = dag_rewritten(&self->compilation->regions.items[self->id].dag, drop_guard, self);
    self->body = body_analyse(&dag);
    dag_free(&dag);
}

// Unless the test is certain to fail.
static void assume_gaps_tested(Widening *self) {
    if (!gaps_can_be_tested(&self->body))
        return;
    self->body.dag.facts.has_tested_gaps = true;
    Stitcher trial = stitch_before_loop(self->compilation, self->id);
    DagId is_wrong = count_iterations(self, &trial, false).is_wrong;
    self->body.dag.facts.has_tested_gaps = !range_min(node_at(&trial.builder.dag, is_wrong)->range);
    stitch_abandon(&trial);
}

void widening_prepare(Widening *self) {
    self->is_unguarded = NEW(bool, self->original.dag.nodes.count);
    drop_guards(self);
    assume_gaps_tested(self);
}

void widening_free(Widening *self) {
    body_free(&self->original);
    body_free(&self->body);
    memory_free(self->is_unguarded);
}

static void write_wide_loop(LoopWriter *writer, const WideBody *wide) {
    writer_end_region(writer, 0);
    LoopNotes *notes = writer_end_loop(writer, stitch_graph(&writer->code, &wide->dag));
    notes->iterations = VLEN;
    notes->is_widened = true;
    notes->starts_short = false;
    notes->has_tested_gaps = wide->dag.facts.has_tested_gaps;
    wide_finish_reductions(&writer->code, wide);
}

static void write_for_any_count(const Widening *self, LoopWriter *writer, const WideBody *wide,
                                DagId iterations) {
    Stitcher *code = &writer->code;
    Remainder remainder = remainder_new(self->compilation, VLEN - 1);
    if (!wide->is_independent)
        remainder_choose(code, remainder, remainder.blocks, iterations);
    VariableId count = stitch_keep(code, iterations);
    CfgId too_few =
        writer_end_region(writer, build_with_constant(&code->builder, OP_LT, iterations, VLEN));
    wide_start_reductions(code, wide);
    LastVector last = {0};
    if (wide->is_independent)
        last = wide_start_last_vector(code, &self->body, wide, stitch_read(code, count, false));
    write_wide_loop(writer, wide);
    wide_finish_last_vector(code, &last);
    CfgId after = writer_end_region(writer, 0);
    writer_land(writer, too_few);
    if (wide->is_independent) {
        self->compilation->regions.items[after].next = writer->exit;
        remainder_choose(code, remainder, remainder.blocks, stitch_read(code, count, false));
    }
    for (unsigned block = remainder.blocks; block--;)
        writer_add_block(writer, remainder, block, &self->body.dag);
}

// How many vectors a loop is likely to need at most, if it is short and is started again and again.
// Otherwise 0.
static uint32_t flat_vectors(const Widening *self, const WideBody *wide) {
    const CodeRegion *region = &self->compilation->regions.items[self->id];
    uint32_t vectors = CEIL_DIV(MIN(region->loop.likely_iterations, UINT16_MAX), VLEN);
    bool is_short = vectors <= MAX_FLAT_VECTORS &&
                    vectors * wide->dag.nodes.count <= MAX_FLAT_NODES &&
                    4 * vectors * VLEN <= loop_scratch(self->compilation, self->id);
    return is_short && vectors > 1 && wide->is_independent && region->loop_depth > 1 &&
                   !region->loop.is_fallback
               ? vectors
               : 0;
}

// Goes on to what is written next only if the count is out of range.
static DagId write_flat(const Widening *self, LoopWriter *writer, const WideBody *wide,
                        DagId iterations, uint32_t vectors) {
    Stitcher *code = &writer->code;
    VariableId count = stitch_keep(code, iterations);
    CfgId unfit = writer_end_region(
        writer, build_binary(&code->builder, OP_LT,
                             build_constant(&code->builder, (vectors - 1) * VLEN, false),
                             stitch_offset(code, iterations, -(uint32_t)VLEN)));
    wide_write_flat(code, &self->body, wide, stitch_read(code, count, false), vectors);
    CfgId flat = writer_end_region(writer, 0);
    self->compilation->regions.items[flat].next = writer->exit;
    self->compilation->regions.items[unfit].taken = writer->open;
    remark_add(self->compilation->options->passes.remarks,
               self->compilation->regions.items[flat].jump_origin.line, pass_name(PASS_WIDEN),
               "written out as %u vectors, for any count from %d to %u", vectors, VLEN,
               vectors * VLEN);
    writer->original.loop.is_fallback = true;
    self->compilation->regions.items[writer->open].loop.is_fallback = true;
    return stitch_read(code, count, false);
}

void widening_write(Widening *self, const WideBody *wide) {
    uint32_t known, vectors = flat_vectors(self, wide);
    LoopWriter writer = writer_start(self->compilation, self->id);
    Stitcher *code = &writer.code;
    LoopCount count = count_iterations(self, code, false);
    DagId iterations = writer_fall_back_if(&writer, count.is_wrong, count.iterations);
    if (vectors && !node_constant(&code->builder.dag, iterations, &known))
        iterations = write_flat(self, &writer, wide, iterations, vectors);
    stitch_write(code, wide->counter,
                 build_with_constant(&code->builder, OP_DIV, iterations, VLEN));
    if (node_constant(&code->builder.dag, iterations, &known) && known >= VLEN) {
        wide_start_reductions(code, wide);
        write_wide_loop(&writer, wide);
        for (uint32_t i = 0; i < known % VLEN; i++)
            stitch_graph(code, &self->body.dag);
    } else {
        write_for_any_count(self, &writer, wide, iterations);
    }
    writer_finish(&writer);
}
