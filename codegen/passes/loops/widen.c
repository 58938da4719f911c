// Loop vectorisation. A scalar loop that can be counted becomes
//
//     count the iterations; if there are fewer than 8, go to the remainder
//     a loop that does 8 at a time (wide_body.h)
//     gather each reduction from its lanes
//     remainder: one more vector if the iterations are independent, or else blocks of 4, 2 and 1
//
// A guarded access to adjacent words becomes a plain one, if a test before the loop finds that all
// of those words lie in its array. Where they do not, the loop runs as it was. So it does where a
// store may meet a later access, if only a test can tell (gaps.h).
#include "codegen/passes/loops/gaps.h"
#include "codegen/passes/loops/loops.h"
#include "codegen/passes/loops/wide_body.h"

#include <math.h>

// Of the cycles that the scalar loop is bound to, what the wide one may take and still repay its
// remainder.
#define WORTHWHILE_SHARE 0.9

enum {
    // A loop of so few vectors spends about as long on its start and end as on them.
    MAX_FLAT_VECTORS = 16,
    MAX_FLAT_NODES = 1024,
};

typedef struct {
    Compilation *compilation;
    CfgId id;
    uint32_t count;          // or 0 if it is known only at run time
    LoopBody original, body; // the second without the guards that can go
    bool *is_unguarded;      // by node of the original
} Widening;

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
    Dag dag = dag_copy(&self->compilation->regions.items[self->id].dag);
    dag_rewrite(&dag, drop_guard, self);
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

static void replace_loop(Widening *self, const WideBody *wide) {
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

static void remark_on(const Widening *self, const WideBody *wide, bool pays) {
    if (pays && wide->dag.facts.has_tested_gaps)
        LOOP_REMARK(
            self->compilation, self->id, PASS_WIDEN,
            "it runs as written if a store would meet a later access, which is tested first");
    const char *outcome = pays ? "vectorised in part" : "not vectorised";
    if (wide->serial)
        LOOP_REMARK(self->compilation, self->id, PASS_WIDEN, "%s: %s", outcome,
                    node_touches_memory(wide->serial)
                        ? "an iteration may touch a word that one just before it has stored"
                        : "an iteration needs a value from the one before");
    else if (!pays)
        LOOP_REMARK(self->compilation, self->id, PASS_WIDEN,
                    "not vectorised: vectors would not relieve the engine that binds it");
}

// Where lanes would be serial or go down columns, straight code may find better ones.
static bool is_better_written_out(const Widening *self, const WideBody *wide, double bound) {
    bool is_awkward = wide->serial;
    ARRAY_EACH (const DagNode, node, self->body.dag.nodes) {
        uint32_t stride = self->body.nodes[node->args[0]].stride;
        is_awkward |= node_touches_memory(node) && MIN(stride, -stride) >= VLEN;
    }
    return is_awkward && self->count &&
           written_out_cycles(self->compilation, self->id) < WORTHWHILE_SHARE * bound * self->count;
}

static bool widen_if_it_pays(Widening *self) {
    Compilation *compilation = self->compilation;
    LoopDependences dependences;
    if (!dependences_find(&self->body, &dependences)) {
        LOOP_REMARK(compilation, self->id, PASS_WIDEN, "not vectorised: its body is too long");
        return false;
    }
    VariableId first_new = (VariableId)compilation->ranges.count;
    WideBody wide = wide_body_build(compilation, self->id, &self->body, &dependences);
    double bound = bound_after_passes(compilation, &wide.dag) / VLEN;
    bool pays = bound < WORTHWHILE_SHARE * bound_after_passes(compilation, &self->original.dag);
    if (pays && is_better_written_out(self, &wide, bound))
        pays = false;
    else
        remark_on(self, &wide, pays);
    if (pays)
        replace_loop(self, &wide);
    else
        drop_variables_from(compilation, first_new);
    wide_body_free(&wide);
    ARRAY_FREE(dependences);
    return pays;
}

static bool widen_loop(Compilation *compilation, CfgId id) {
    Widening self = {.compilation = compilation,
                     .id = id,
                     .original = body_analyse(&compilation->regions.items[id].dag)};
    const LoopBody *body = &self.original;
    self.count = constant_count(compilation, id, body);
    bool is_widened = false;
    LoopNotes *notes = &compilation->regions.items[id].loop;
    LoopEntry entry = loop_entry(compilation, id, body, body->test);
    notes->likely_iterations = MIN(body_likely_iterations(body), entry.most_iterations);
    notes->starts_short =
        body->test.kind == TEST_SHORT_OF && (notes->starts_short || entry.starts_short);
    self.original.test.starts_short = notes->starts_short;
    if (body->test.kind && !body_has_varying_vectors(body) && vectors_fit(compilation) &&
        (self.count ? self.count : MIN(body_most_iterations(body), entry.most_iterations)) >=
            VLEN) {
        self.is_unguarded = NEW(bool, body->dag.nodes.count);
        drop_guards(&self);
        assume_gaps_tested(&self);
        is_widened = widen_if_it_pays(&self);
        body_free(&self.body);
        memory_free(self.is_unguarded);
    }
    body_free(&self.original);
    return is_widened;
}

double widened_bound(Compilation *compilation, CfgId loop) {
    if (!region_is_loop(&compilation->regions, loop))
        return INFINITY;
    LoopBody body = body_analyse(&compilation->regions.items[loop].dag);
    LoopDependences dependences;
    double bound = INFINITY;
    if (body.test.kind && dependences_find(&body, &dependences)) {
        VariableId first_new = (VariableId)compilation->ranges.count;
        WideBody wide = wide_body_build(compilation, loop, &body, &dependences);
        bound = bound_after_passes(compilation, &wide.dag) / VLEN;
        wide_body_free(&wide);
        drop_variables_from(compilation, first_new);
        ARRAY_FREE(dependences);
    }
    body_free(&body);
    return bound;
}

// Has each VLEN neighbouring variables that are made alike written as a vector.
static DagId pack_outputs(Rewrite *rewrite, DagId id, void *context) {
    DagId *packed_until = context;
    const DagNode *first = node_at(rewrite->old, id);
    if (first->op != NODE_OUTPUT || id < *packed_until)
        return first->op == NODE_OUTPUT ? rewritten(rewrite, first->args[0]) : 0;
    DagId lanes[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++) {
        const DagNode *output = first + lane;
        if (id + lane == rewrite->old->nodes.count || output->op != NODE_OUTPUT ||
            output->is_vector || output->number != first->number + lane ||
            node_at(rewrite->old, output->args[0])->op != node_at(rewrite->old, first->args[0])->op)
            return 0;
        lanes[lane] = rewritten(rewrite, output->args[0]);
    }
    *packed_until = id + VLEN;
    DagNode output = rewrite_args(rewrite, id);
    output.is_vector = true;
    output.args[0] = build_pack(&rewrite->builder, lanes);
    return build(&rewrite->builder, output);
}

// A loop that steps many variables alike has its lanes already. It changes no jumps.
static bool vectorise_variables(Compilation *compilation, CfgId loop) {
    Dag *dag = &compilation->regions.items[loop].dag, packed = dag_copy(dag);
    DagId packed_until = 0;
    dag_rewrite(&packed, pack_outputs, &packed_until);
    bool gains = packed_until && bound_after_passes(compilation, &packed) <
                                     WORTHWHILE_SHARE * bound_after_passes(compilation, dag);
    dag_keep_one(dag, packed, gains);
    return false;
}

void widen_loops(Compilation *compilation) {
    change_each_loop(compilation, peel_edges);
    if (pass_runs(compilation, PASS_VECTORISE) && vectors_fit(compilation))
        change_each_loop(compilation, vectorise_variables);
    change_each_loop(compilation, widen_loop);
    unswitch_loops(compilation);
    if (pass_runs(compilation, PASS_PIPELINE))
        change_each_loop(compilation, split_extremes);
    unroll_known_loops(compilation, false);
    change_each_loop(compilation, group_iterations);
}
