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
    WideValue *values; // by node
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

static void build_nodes(Widener *self, const Dependences *dependences, WideBody *wide) {
    const Dag *dag = &self->body->dag;
    Dependences binding = {0};
    bool *waits_for_itself = NEW(bool, dag->nodes.count);
    ARRAY_EACH (const Dependence, edge, *dependences) {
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

WideBody wide_body_build(Compilation *compilation, CfgId loop, const LoopBody *body,
                         const Dependences *dependences) {
    const Dag *dag = &body->dag;
    WideBody wide = {.counter = add_variables(compilation, 1)};
    Widener self = {body, stitch_start(compilation, loop, true), NULL,
                    NEW(WideValue, dag->nodes.count)};
    self.steady = stitch_steady_values(&self.code, body);
    VariableId *gathers_in = NEW(VariableId, dag->nodes.count); // by the output of a reduction
    EACH_NODE (id, dag) {
        BodyReduction found =
            node_at(dag, id)->op == NODE_OUTPUT ? body_reduction(body, id) : (BodyReduction){0};
        if (!found.kind)
            continue;
        gathers_in[id] = add_variables(compilation, VLEN);
        ARRAY_PUSH(wide.reductions,
                   (WideReduction){found.kind, node_at(dag, id)->number, gathers_in[id]});
        self.values[found.total] =
            (WideValue){.vector = stitch_read(&self.code, gathers_in[id], true), .is_total = true};
    }
    build_nodes(&self, dependences, &wide);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (gathers_in[id])
            stitch_write(&self.code, gathers_in[id], vector_value(&self, node->args[0]));
        else if (node->op == NODE_OUTPUT)
            stitch_write(&self.code, node->number, lane_value(&self, node->args[0], VLEN - 1));
    }
    self.code.builder.origin = node_at(dag, dag_jump(dag))->origin;
    wide.dag = stitch_finish(&self.code, stitch_count_down(&self.code, wide.counter));
    memory_free(gathers_in);
    memory_free(self.steady);
    memory_free(self.values);
    return wide;
}
