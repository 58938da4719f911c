#include "codegen/passes/loops/lookahead.h"

#include "codegen/passes/flow/harmless.h"
#include "codegen/passes/loops/writer.h"

// Strides and offsets up to this cannot wrap within a block.
enum { MAX_NEAR_DISTANCE = 1 << 16 };

static bool is_near(uint32_t distance) {
    return MIN(distance, -distance) <= MAX_NEAR_DISTANCE;
}

static bool is_steady(const LoopBody *body, DagId id) {
    return body->nodes[id].motion != MOTION_VARIES && is_near(body->nodes[id].stride);
}

// Whether a condition is on counters alone, so that its first and last iterations settle it.
static bool is_on_counters(const LoopBody *body, DagId id, bool holds) {
    const DagNode *node = node_at(&body->dag, id);
    if (is_steady(body, id))
        return holds || !body->nodes[id].stride;
    return (node->op == OP_LT || node->op == (holds ? OP_XOR : OP_EQ)) &&
           is_steady(body, node->args[0]) && is_steady(body, node->args[1]);
}

static DagId condition_node(const Lookahead *self, const PathCondition *condition) {
    return dag_output_value(&self->body.dag, condition->variable);
}

// By node: whether the conditions need it. Limits the block to what no store comes between.
static bool *find_needed(Lookahead *self, const LoopDependences *dependences) {
    const Dag *dag = &self->body.dag;
    bool *is_needed = NEW(bool, dag->nodes.count);
    ARRAY_EACH (const PathCondition, condition, self->path->conditions)
        is_needed[condition_node(self, condition)] = true;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = dependences->count; i--;) {
            const LoopDependence *edge = &dependences->items[i];
            if (!is_needed[edge->to] || is_needed[edge->from])
                continue;
            if (node_at(dag, edge->from)->op == OP_STORE)
                self->most = MIN(self->most, edge->distance);
            else
                has_grown = is_needed[edge->from] = true;
        }
    }
    return is_needed;
}

static DagId stream_address(Lookahead *self, Stitcher *code, const DagNode *load) {
    const ScalarSum *form = &self->body.forms[load->args[0]];
    LoadStream *stream = NULL;
    ARRAY_EACH (LoadStream, other, self->streams) {
        const ScalarSum *first = &self->body.forms[other->address];
        if (!sums_compare_terms(first, form) &&
            MIN(form->offset - first->offset, first->offset - form->offset) <= 2 * VLEN)
            stream = other;
    }
    if (!stream) {
        ARRAY_PUSH(self->streams,
                   (LoadStream){load->args[0], 0, 0, add_variables(code->compilation, 1)});
        stream = &ARRAY_LAST(self->streams);
    }
    int32_t offset = (int32_t)(form->offset - self->body.forms[stream->address].offset);
    stream->lowest = MIN(stream->lowest, offset);
    stream->end = MAX(stream->end, offset + (int32_t)node_width(load));
    return stitch_offset(code, stitch_read(code, stream->cursor, false), (uint32_t)offset);
}

static void gather_condition(const Lookahead *self, Stitcher *code, DagId value, bool holds) {
    DagBuilder *builder = &code->builder;
    DagNode node = *node_at(&builder->dag, value);
    bool is_one = holds && node_is_boolean(&builder->dag, value) && node.op != OP_XOR;
    if (holds && !is_one)
        value = node.op == OP_XOR ? build_binary(builder, OP_EQ, node.args[0], node.args[1])
                                  : build_is_zero(builder, value);
    VariableId total = is_one ? self->all : self->any;
    stitch_write(
        code, total,
        build_binary(builder, is_one ? OP_AND : OP_OR, stitch_read(code, total, false), value));
}

// One iteration of the test: the path with no store and no fault.
static Dag build_test(Lookahead *self, Compilation *compilation, const bool *is_needed) {
    const LoopBody *body = &self->body;
    Stitcher code = stitch_start(compilation, self->path->regions[0], true);
    DagId *ids = NEW(DagId, body->dag.nodes.count);
    EACH_NODE (id, &body->dag) {
        DagNode node = node_renamed(node_at(&body->dag, id), ids);
        DagId address = node_at(&body->dag, id)->args[0];
        code.builder.origin = node.origin;
        code.build_risky = build_harmless;
        if (node.op == OP_LOAD && is_needed[id] && body->nodes[address].stride &&
            is_steady(body, address)) {
            node.args[0] = stream_address(self, &code, node_at(&body->dag, id));
            ids[id] = build(&code.builder, node);
        } else if (!node_has_effect(&node)) {
            self->gathers |= node.op == OP_LOAD && is_needed[id] && !is_steady(body, address);
            ids[id] = stitch_copy(&code, node_at(&body->dag, id), ids);
        }
    }
    ARRAY_EACH (const PathCondition, condition, self->path->conditions)
        if (!is_on_counters(body, condition_node(self, condition), condition->holds))
            gather_condition(self, &code, ids[condition_node(self, condition)], condition->holds);
    ARRAY_EACH (const LoadStream, stream, self->streams)
        stitch_write(&code, stream->cursor,
                     stitch_offset(&code, stitch_read(&code, stream->cursor, false),
                                   body->nodes[stream->address].stride));
    DagId test = stitch_ending(&code, &body->dag, ids);
    memory_free(ids);
    return stitch_finish(&code, test);
}

// Takes the graph.
static WideBody build_unit(Compilation *compilation, const Lookahead *self, Dag dag) {
    if (self->unit == 1)
        return (WideBody){.dag = dag};
    LoopBody body = body_analyse(&dag);
    LoopDependences dependences;
    dependences_find(&body, &dependences); // the path is short
    WideBody wide = wide_body_build(compilation, self->path->regions[0], &body, &dependences);
    ARRAY_FREE(dependences);
    body_free(&body);
    dag_free(&dag);
    return wide;
}

static Dag without_conditions(const LoopPath *path) {
    Dag dag = dag_copy(&path->dag);
    ARRAY_EACH (DagNode, node, dag.nodes)
        if (node->op == NODE_OUTPUT && node->number >= path->first_added)
            node->op = OP_NOTE;
    dag_sweep(&dag);
    return dag;
}

// A block's loads must have room in memory.
static void limit_by_streams(Lookahead *self) {
    ARRAY_EACH (const LoadStream, stream, self->streams) {
        uint32_t stride = self->body.nodes[stream->address].stride;
        uint32_t span = (uint32_t)(stream->end - stream->lowest);
        uint32_t words = self->body.dag.facts.memory.words;
        self->most = MIN(self->most, (words - MIN(span, words)) / MIN(stride, -stride));
    }
}

bool lookahead_start(Compilation *compilation, const LoopPath *path, Lookahead *self) {
    *self = (Lookahead){.path = path, .body = body_analyse(&path->dag), .most = UINT32_MAX};
    LoopDependences dependences;
    bool is_possible = dependences_find(&self->body, &dependences);
    ARRAY_EACH (const DagNode, node, path->dag.nodes)
        is_possible &= node_has_effect(node) || node_can_be_harmless(&path->dag, node);
    if (is_possible) {
        bool *is_needed = find_needed(self, &dependences);
        self->unit = body_has_varying_vectors(&self->body) || !vectors_fit(compilation) ? 1 : VLEN;
        self->any = add_variables(compilation, 1);
        self->all = add_variables(compilation, 1);
        self->test = build_unit(compilation, self, build_test(self, compilation, is_needed));
        self->work = build_unit(compilation, self, without_conditions(path));
        limit_by_streams(self);
        memory_free(is_needed);
    }
    ARRAY_FREE(dependences);
    if (!is_possible)
        lookahead_free(self);
    return is_possible;
}

void lookahead_free(Lookahead *self) {
    body_free(&self->body);
    ARRAY_FREE(self->streams);
    wide_body_free(&self->test);
    wide_body_free(&self->work);
}

static void write_units(const WideBody *wide, Stitcher *code, uint32_t units) {
    if (wide->reductions.count)
        stitch_write(code, wide->counter, build_constant(&code->builder, units, false));
    wide_start_reductions(code, wide);
    for (uint32_t i = 0; i < units; i++)
        stitch_graph(code, &wide->dag);
    wide_finish_reductions(code, wide);
}

void lookahead_write_work(const Lookahead *self, Stitcher *code, uint32_t iterations) {
    write_units(&self->work, code, iterations / self->unit);
}

// The values that say why a block may leave the path.
typedef struct {
    const LoopBody *body;
    Stitcher *code;
    DagId *steady;
    uint32_t last; // iteration
    ARRAY(DagId) doubts;
} BlockTest;

static void doubt_zero(BlockTest *test, DagId first, uint32_t stride) {
    DagBuilder *builder = &test->code->builder;
    DagId lowest =
        (int32_t)stride > 0 ? stitch_offset(test->code, first, test->last * stride) : first;
    ARRAY_PUSH(test->doubts,
               build_with_constant(builder, OP_LT, lowest, test->last * MIN(stride, -stride) + 1));
}

// Where neither side wraps, a comparison that is the same at both ends is so throughout.
static void doubt_comparison(BlockTest *test, const DagNode *less, bool holds) {
    DagBuilder *builder = &test->code->builder;
    DagId ends[2][2];
    for (unsigned side = 0; side < 2; side++) {
        uint32_t stride = test->body->nodes[less->args[side]].stride;
        bool falls = (int32_t)stride < 0;
        ends[0][side] = test->steady[less->args[side]];
        ends[1][side] = stitch_offset(test->code, ends[0][side], test->last * stride);
        ARRAY_PUSH(test->doubts,
                   build_binary(builder, OP_LT, ends[!falls][side], ends[falls][side]));
    }
    for (unsigned end = 0; end < 2; end++) {
        DagId is_less = build_binary(builder, OP_LT, ends[end][0], ends[end][1]);
        ARRAY_PUSH(test->doubts, holds ? build_is_zero(builder, is_less) : is_less);
    }
}

static void doubt_counters(BlockTest *test, DagId id, bool holds) {
    const DagNode *node = node_at(&test->body->dag, id);
    const BodyNode *nodes = test->body->nodes;
    DagId a = node->args[0], b = node->args[1];
    if (is_steady(test->body, id) && !holds)
        ARRAY_PUSH(test->doubts, test->steady[id]);
    else if (is_steady(test->body, id))
        doubt_zero(test, test->steady[id], nodes[id].stride);
    else if (node->op == OP_LT)
        doubt_comparison(test, node, holds);
    else
        doubt_zero(test,
                   build_binary(&test->code->builder, OP_SUB, test->steady[a], test->steady[b]),
                   nodes[a].stride - nodes[b].stride);
}

static void start_stream(BlockTest *test, const LoadStream *stream) {
    Stitcher *code = test->code;
    int32_t travel = (int32_t)(test->last * test->body->nodes[stream->address].stride);
    int32_t lowest = stream->lowest + MIN(travel, 0), end = stream->end + MAX(travel, 0);
    DagId wanted = stitch_offset(code, test->steady[stream->address], (uint32_t)lowest);
    DagId start =
        build_with_constant(&code->builder, OP_MOD, wanted,
                            test->body->dag.facts.memory.words + 1 - (uint32_t)(end - lowest));
    ARRAY_PUSH(test->doubts, build_binary(&code->builder, OP_XOR, start, wanted));
    stitch_write(code, stream->cursor, stitch_offset(code, start, (uint32_t)-lowest));
}

DagId lookahead_write_test(const Lookahead *self, Stitcher *code, uint32_t iterations) {
    DagBuilder *builder = &code->builder;
    VariableValues discarded = {0};
    code->pending = &discarded;
    code->build_risky = build_harmless;
    BlockTest test = {
        &self->body, code, stitch_steady_values(code, &self->body), iterations - 1, {0}};
    code->build_risky = NULL;
    ARRAY_EACH (const PathCondition, condition, self->path->conditions)
        if (is_on_counters(&self->body, condition_node(self, condition), condition->holds))
            doubt_counters(&test, condition_node(self, condition), condition->holds);
    ARRAY_EACH (const LoadStream, stream, self->streams)
        start_stream(&test, stream);
    ARRAY_PUSH(test.doubts, build_constant(builder, 0, false));
    stitch_write(code, self->any,
                 build_reduction(builder, REDUCE_OR, test.doubts.items, test.doubts.count));
    stitch_write(code, self->all, build_constant(builder, 1, false));
    write_units(&self->test, code, iterations / self->unit);
    DagId fails = build_binary(builder, OP_OR, stitch_read(code, self->any, false),
                               build_is_zero(builder, stitch_read(code, self->all, false)));
    code->pending = NULL;
    ARRAY_FREE(discarded);
    ARRAY_FREE(test.doubts);
    memory_free(test.steady);
    return fails;
}
