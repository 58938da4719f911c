// Each node becomes one vector operation, unless it is part of a recurrence. The nodes of a
// recurrence run for one lane after another, on the lanes of the vectors around them, which costs
// nothing on this machine. So a loop that is partly serial still gains in its other parts.
#include "codegen/passes/loops/wide_body.h"

#include "codegen/passes/loops/writer.h"
#include "support/platform.h"

typedef struct {
    DagId vector, lanes[VLEN]; // as far as they have been made
    bool is_total;             // of a reduction
} WideValue;

typedef struct {
    const LoopBody *body;
    Stitcher code;
    DagId *steady;
    WideValue *values;          // by node
    VariableId *gathers_in;     // by the output of a reduction: its lanes
    ARRAY(DagId) stamped_tests; // of the reductions that have companions
} Widener;

static DagId lane_value(Widener *self, DagId id, unsigned lane) {
    const BodyNode *info = &self->body->nodes[id];
    const WideValue *value = &self->values[id];
    if (info->motion != MOTION_VARIES)
        return stitch_offset(&self->code, self->steady[id], lane * info->stride);
    return value->lanes[lane] ? value->lanes[lane]
                              : build_lane(&self->code.builder, value->vector, lane);
}

static DagId vector_value(Widener *self, DagId id) {
    DagBuilder *builder = &self->code.builder;
    const BodyNode *info = &self->body->nodes[id];
    WideValue *value = &self->values[id];
    if (value->vector)
        return value->vector;
    if (info->motion == MOTION_VARIES)
        return value->vector = build_pack(builder, value->lanes);
    DagId first = build_broadcast(builder, self->steady[id]), offsets[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++)
        offsets[lane] = build_constant(builder, lane * info->stride, false);
    return value->vector = info->stride
                               ? build_binary(builder, OP_ADD, first, build_pack(builder, offsets))
                               : first;
}

static void build_one_lane(Widener *self, DagId id, unsigned lane) {
    DagNode node = *node_at(&self->body->dag, id);
    DagId *result = &self->values[id].lanes[lane];
    self->code.builder.origin = node.origin;
    unsigned unused;
    if (node.op == NODE_INPUT) {
        *result = lane ? lane_value(self, body_source(self->body, id, &unused), lane - 1)
                       : stitch_read(&self->code, node.number, false);
        return;
    }
    for (unsigned i = 0; i < node.arg_count; i++)
        node.args[i] = lane_value(self, node.args[i], lane);
    *result = stitch_node(&self->code, node);
}

// False if the node has no vector form.
static bool build_all_lanes(Widener *self, DagId id) {
    DagNode node = *node_at(&self->body->dag, id);
    bool is_access = node.op == OP_LOAD || node.op == OP_STORE;
    if (is_access ? self->body->nodes[node.args[0]].stride != 1 : !node_is_lanewise(&node))
        return false;
    self->code.builder.origin = node.origin;
    node.is_vector = true;
    for (unsigned i = 0; i < node.arg_count; i++)
        node.args[i] =
            is_access && i == 0 ? self->steady[node.args[0]] : vector_value(self, node.args[i]);
    self->values[id].vector = build(&self->code.builder, node);
    return true;
}

// A running total that others read still takes a step for each lane. But the last lane, which the
// next iteration waits for, takes one step, on the total of all the terms.
static void shorten_scan(Widener *self, DagId a, DagId b) {
    const Dag *dag = &self->body->dag;
    DagId input = node_at(dag, a)->op == NODE_INPUT ? a : b, link = a + b - input, terms[2],
          lanes[VLEN];
    Reduction kind = node_reduction(dag, link, terms);
    if (node_at(dag, input)->op != NODE_INPUT || !kind ||
        (terms[0] == input) == (terms[1] == input))
        return;
    for (unsigned lane = 0; lane < VLEN; lane++)
        lanes[lane] = lane_value(self, terms[terms[0] == input], lane);
    DagId all = build_reduction(&self->code.builder, kind, lanes, VLEN);
    self->values[link].lanes[VLEN - 1] =
        build_reduction(&self->code.builder, kind, (DagId[]){self->values[input].lanes[0], all}, 2);
}

// Returns whether it runs lane by lane because it is a recurrence.
static bool build_component(Widener *self, const DagId *nodes, size_t count, bool is_cyclic) {
    const DagNode *first = node_at(&self->body->dag, *nodes);
    if (self->body->nodes[*nodes].motion != MOTION_VARIES || self->values[*nodes].is_total ||
        first->op == NODE_OUTPUT || first->op == OP_COND_JUMP ||
        (!is_cyclic && build_all_lanes(self, *nodes)))
        return false;
    for (unsigned lane = 0; lane < VLEN; lane++)
        for (size_t i = 0; i < count; i++)
            build_one_lane(self, nodes[i], lane);
    if (count == 2)
        shorten_scan(self, nodes[0], nodes[1]);
    return is_cyclic;
}

static int compare_components(const void *first, const void *second, void *components) {
    DagId a = *(const DagId *)first, b = *(const DagId *)second;
    uint32_t x = ((const uint32_t *)components)[a], y = ((const uint32_t *)components)[b];
    return x != y ? (x > y) - (x < y) : (a > b) - (a < b);
}

static void build_nodes(Widener *self, const LoopDependences *dependences, WideBody *wide) {
    const Dag *dag = &self->body->dag;
    LoopDependences binding = {0};
    bool *waits_for_itself = NEW(bool, dag->nodes.count);
    ARRAY_EACH (const LoopDependence, edge, *dependences) {
        if (!self->values[edge->to].is_total)
            ARRAY_PUSH(binding, *edge);
        waits_for_itself[edge->to] |= edge->from == edge->to && edge->distance < VLEN;
    }
    uint32_t *components = dependences_components(&binding, dag->nodes.count, VLEN);
    DagId *order = NEW(DagId, dag->nodes.count);
    EACH_NODE (id, dag)
        order[id] = id;
    platform_sort(order, dag->nodes.count, sizeof *order, compare_components, components);
    for (size_t first = 1, end = 1; first < dag->nodes.count; first = end) {
        while (end < dag->nodes.count && components[order[end]] == components[order[first]])
            end++;
        if (build_component(self, order + first, end - first,
                            end - first > 1 || waits_for_itself[order[first]]) &&
            (!wide->serial || end - first > 1))
            wide->serial = node_at(dag, order[end - 1]);
    }
    memory_free(order);
    memory_free(components);
    memory_free(waits_for_itself);
    ARRAY_FREE(binding);
}

static void add_reduction(Widener *self, WideBody *wide, Reduction kind, DagId total) {
    VariableId lanes = add_variables(self->code.compilation, VLEN);
    ARRAY_PUSH(wide->reductions, (WideReduction){.kind = kind,
                                                 .total = node_at(&self->body->dag, total)->number,
                                                 .lanes = lanes});
    self->values[total] =
        (WideValue){.vector = stitch_read(&self->code, lanes, true), .is_total = true};
    self->gathers_in[self->body->nodes[total].writer] = lanes;
}

// The input of a variable that only a select changes, and that nothing else needs; or 0. That
// select keeps the old value on that side, and the test may use it `other_uses` times.
static DagId input_kept_by(const LoopBody *body, DagId select, unsigned side, uint32_t other_uses) {
    DagId input = node_at(&body->dag, select)->args[side];
    unsigned lane;
    return node_at(&body->dag, select)->op == OP_SELECT && body->nodes[input].writer &&
                   body_source(body, input, &lane) == select && body->nodes[select].uses == 1 &&
                   body->nodes[input].uses == 1 + other_uses
               ? input
               : 0;
}

// `if (x > best) { best = x; at = i; }`. Adds its variables if all that use the test are of that
// form, and then returns which side of the selects keeps the old values; or else 0.
static unsigned add_best_with_companions(Widener *self, WideBody *wide, DagId select) {
    const LoopBody *body = self->body;
    DagId terms[2], test = node_at(&body->dag, select)->args[0];
    Reduction kind = node_reduction(&body->dag, select, terms);
    unsigned side = kind < REDUCE_MIN ? 0 : input_kept_by(body, select, 1, 1) ? 1 : 2;
    DagId best = side ? input_kept_by(body, select, side, 1) : 0;
    uint32_t companions = 0;
    for (DagId id = test; best && id < body->dag.nodes.count; id++)
        companions += node_at(&body->dag, id)->args[0] == test && input_kept_by(body, id, side, 0);
    if (!companions || companions + 1 != body->nodes[test].uses)
        return 0;
    add_reduction(self, wide, kind, best);
    ARRAY_LAST(wide->reductions).stamps = add_variables(self->code.compilation, VLEN);
    ARRAY_LAST(wide->reductions).keeps_last = side == 1;
    for (DagId id = test; id < body->dag.nodes.count; id++)
        if (node_at(&body->dag, id)->args[0] == test && input_kept_by(body, id, side, 0))
            add_reduction(self, wide, REDUCE_NONE, node_at(&body->dag, id)->args[side]);
    return side;
}

static void find_reductions(Widener *self, WideBody *wide) {
    EACH_NODE (id, &self->body->dag) {
        const DagNode *node = node_at(&self->body->dag, id);
        BodyReduction found =
            node->op == NODE_OUTPUT ? body_reduction(self->body, id) : (BodyReduction){0};
        if (found.kind)
            add_reduction(self, wide, found.kind, found.total);
        else if (node->op == OP_SELECT && add_best_with_companions(self, wide, id))
            ARRAY_PUSH(self->stamped_tests, node->args[0]);
    }
}

static void write_stamps(Widener *self, const WideBody *wide) {
    const DagId *test = self->stamped_tests.items;
    ARRAY_EACH (const WideReduction, reduction, wide->reductions) {
        if (!reduction->stamps)
            continue;
        DagId old = stitch_read(&self->code, reduction->stamps, true),
              now = wide_iteration_stamps(&self->code, wide->counter);
        stitch_write(&self->code, reduction->stamps,
                     build_select(&self->code.builder, vector_value(self, *test++),
                                  reduction->keeps_last ? old : now,
                                  reduction->keeps_last ? now : old));
    }
}

static bool is_independent(const Widener *self, const LoopDependences *dependences) {
    const Dag *dag = &self->body->dag;
    ARRAY_EACH (const LoopDependence, edge, *dependences)
        if ((edge->distance && !self->values[edge->to].is_total) ||
            (node_has_effect(node_at(dag, edge->from)) && edge->latency))
            return false;
    EACH_NODE (id, dag)
        if (node_at(dag, id)->op == NODE_INPUT && self->body->nodes[id].motion == MOTION_VARIES &&
            !self->values[id].is_total)
            return false;
    return !self->stamped_tests.count;
}

WideBody wide_body_build(Compilation *compilation, CfgId loop, const LoopBody *body,
                         const LoopDependences *dependences) {
    const Dag *dag = &body->dag;
    WideBody wide = {.counter = add_variables(compilation, 1)};
    Widener self = {.body = body,
                    .code = stitch_start(compilation, loop, true),
                    .values = NEW(WideValue, dag->nodes.count),
                    .gathers_in = NEW(VariableId, dag->nodes.count)};
    self.steady = stitch_steady_values(&self.code, body);
    find_reductions(&self, &wide);
    build_nodes(&self, dependences, &wide);
    write_stamps(&self, &wide);
    wide.is_independent = is_independent(&self, dependences);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (self.gathers_in[id])
            stitch_write(&self.code, self.gathers_in[id], vector_value(&self, node->args[0]));
        else if (node->op == NODE_OUTPUT)
            stitch_write(&self.code, node->number, lane_value(&self, node->args[0], VLEN - 1));
    }
    self.code.builder.origin = node_at(dag, dag_jump(dag))->origin;
    wide.dag = stitch_finish(&self.code, stitch_count_down(&self.code, wide.counter));
    ARRAY_FREE(self.stamped_tests);
    memory_free(self.gathers_in);
    memory_free(self.steady);
    memory_free(self.values);
    return wide;
}
