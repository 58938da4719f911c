// Each node becomes one vector operation, unless it is part of a recurrence. The nodes of a
// recurrence run for one lane after another, on the lanes of the vectors around them, which costs
// nothing on this machine. So a loop that is partly serial still gains in its other parts.
#include "codegen/passes/loops/wide_body.h"

#include "codegen/passes/loops/writer.h"
#include "support/platform.h"

typedef struct {
    DagId vector, lanes[VLEN]; // as far as they have been made; the second by iteration
    bool is_total;             // of a reduction
} WideValue;

typedef struct {
    const LoopBody *body;
    Stitcher code;
    WideBody *wide;
    DagId *steady;
    WideValue *values;      // by node
    VariableId *gathers_in; // by the output of a reduction: its lanes
} Widener;

static DagId lane_value(Widener *self, DagId id, unsigned lane) {
    const BodyNode *info = &self->body->nodes[id];
    const WideValue *value = &self->values[id];
    if (info->motion != MOTION_VARIES)
        return stitch_offset(&self->code, self->steady[id], lane * info->stride);
    return value->lanes[lane]
               ? value->lanes[lane]
               : build_lane(&self->code.builder, value->vector, wide_lane(self->wide, lane));
}

static DagId vector_value(Widener *self, DagId id) {
    DagBuilder *builder = &self->code.builder;
    const BodyNode *info = &self->body->nodes[id];
    WideValue *value = &self->values[id];
    if (value->vector)
        return value->vector;
    if (info->motion != MOTION_VARIES)
        return value->vector = build_steps(builder, lane_value(self, id, wide_lane(self->wide, 0)),
                                           self->wide->is_reversed ? -info->stride : info->stride);
    DagId lanes[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++)
        lanes[wide_lane(self->wide, lane)] = value->lanes[lane];
    return value->vector = build_pack(builder, lanes);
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

// `counter & 7` is the same vector every time round. Taken from the counter as it started, it and
// what is looked up by it can be made once. False for any other node.
static bool build_phase(Widener *self, DagId id) {
    const Dag *dag = &self->body->dag;
    const DagNode *node = node_at(dag, id);
    const ScalarSum *form = &self->body->forms[node->args[0]];
    uint32_t stride = self->body->nodes[node->args[0]].stride, mask;
    if (node->op != OP_AND || !stride || !node_constant(dag, node->args[1], &mask) ||
        mask >= VLEN || form->term_count != 1 || form->terms[0].factor != 1 ||
        node_at(dag, form->terms[0].node)->op != NODE_INPUT)
        return false;
    VariableCopy phase = {add_variables(self->code.compilation, 1),
                          node_at(dag, form->terms[0].node)->number};
    ARRAY_PUSH(self->wide->phases, phase);
    DagId first = stitch_offset(&self->code, stitch_read(&self->code, phase.to, false),
                                form->offset + wide_lane(self->wide, 0) * stride);
    DagId all = build_steps(&self->code.builder, first, self->wide->is_reversed ? -stride : stride);
    self->values[id].vector = build_with_constant(&self->code.builder, OP_AND, all, mask);
    return true;
}

// False if the node has no vector form.
static bool build_all_lanes(Widener *self, DagId id) {
    DagNode node = *node_at(&self->body->dag, id);
    bool is_access = node.op == OP_LOAD || node.op == OP_STORE;
    if (is_access ? self->body->nodes[node.args[0]].stride != (self->wide->is_reversed ? -1U : 1)
                  : !node_is_lanewise(&node))
        return false;
    self->code.builder.origin = node.origin;
    if (build_phase(self, id))
        return true;
    node.is_vector = true;
    for (unsigned i = 0; i < node.arg_count; i++)
        node.args[i] = is_access && i == 0
                           ? lane_value(self, node.args[0], wide_lane(self->wide, 0))
                           : vector_value(self, node.args[i]);
    self->values[id].vector = build(&self->code.builder, node);
    return true;
}

// `bins[x] += term`, as a load, a sum and a store. All the loads come first, and each lane adds the
// terms of those before it that have the same bin. False for any other recurrence.
static bool build_tally(Widener *self, const DagId *nodes, size_t count) {
    DagBuilder *builder = &self->code.builder;
    Tally tally;
    if (!body_is_tally(self->body, nodes[count - 1], &tally) || count != 3U + tally.is_guarded ||
        tally.load != nodes[0] || tally.sum != nodes[1] ||
        (tally.is_guarded && nodes[2] != node_at(&self->body->dag, tally.store)->args[1]))
        return false;
    for (unsigned lane = 0; lane < VLEN; lane++)
        build_one_lane(self, nodes[0], lane);
    builder->origin = node_at(&self->body->dag, tally.sum)->origin;
    for (unsigned lane = 0; lane < VLEN; lane++) {
        DagId terms[VLEN];
        for (unsigned other = 0; other <= lane; other++) {
            DagId is_same = build_binary(builder, OP_EQ, lane_value(self, tally.address, other),
                                         lane_value(self, tally.address, lane));
            terms[other] =
                build_binary(builder, OP_MUL, is_same, lane_value(self, tally.term, other));
        }
        self->values[nodes[1]].lanes[lane] =
            build_binary(builder, OP_ADD, lane_value(self, nodes[0], lane),
                         build_reduction(builder, REDUCE_ADD, terms, lane + 1));
    }
    for (unsigned lane = 0; lane < VLEN; lane++)
        for (size_t i = 2; i < count; i++)
            build_one_lane(self, nodes[i], lane);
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

static bool is_among(const DagId *nodes, size_t count, DagId id) {
    while (count && nodes[count - 1] != id)
        count--;
    return count > 0;
}

// The one kind of all the steps of a recurrence, if it is a running total of one variable.
static Reduction running_kind(const Widener *self, const DagId *nodes, size_t count) {
    const Dag *dag = &self->body->dag;
    Reduction all = REDUCE_NONE;
    for (size_t i = 1; i < count; i++) {
        const DagNode *node = node_at(dag, nodes[i]);
        DagId terms[2], user = self->body->nodes[nodes[i]].users[0];
        if (node->op == OP_LT && self->body->nodes[nodes[i]].uses == 1 &&
            node_reduction(dag, user, terms) >= REDUCE_MIN &&
            node_at(dag, user)->args[0] == nodes[i])
            continue;
        Reduction kind = node_reduction(dag, nodes[i], terms);
        kind = node->op == OP_SUB && is_among(nodes, count, terms[0]) ? REDUCE_ADD : kind;
        if (!kind || (all && kind != all) ||
            is_among(nodes, count, terms[0]) == is_among(nodes, count, terms[1]))
            return REDUCE_NONE;
        all = kind;
    }
    return node_at(dag, *nodes)->op == NODE_INPUT ? all : REDUCE_NONE;
}

// A running total of several steps is taken from nothing, lane by lane, and then joined to the
// total so far. The next iteration waits only for that. False for any other recurrence.
static bool build_running_total(Widener *self, const DagId *nodes, size_t count) {
    enum { MAX_RUNNING_STEPS = 16 };
    DagBuilder *builder = &self->code.builder;
    Reduction kind = count <= MAX_RUNNING_STEPS ? running_kind(self, nodes, count) : REDUCE_NONE;
    if (!kind)
        return false;
    self->values[*nodes].lanes[0] = build_constant(builder, reduction_identity(kind), false);
    for (unsigned lane = 0; lane < VLEN; lane++)
        for (size_t i = !lane; i < count; i++)
            build_one_lane(self, nodes[i], lane);
    DagId so_far = stitch_read(&self->code, node_at(&self->body->dag, *nodes)->number, false);
    for (size_t i = 0; i < count; i++) {
        WideValue *value = &self->values[nodes[i]];
        DagId last = build_reduction(builder, kind, (DagId[]){so_far, value->lanes[VLEN - 1]}, 2);
        DagId all = build_reduction(
            builder, kind,
            (DagId[]){build_broadcast(builder, so_far), vector_value(self, nodes[i])}, 2);
        *value = (WideValue){.vector = all, .lanes[VLEN - 1] = last};
    }
    return true;
}

// Returns whether it runs lane by lane because it is a recurrence.
static bool build_component(Widener *self, const DagId *nodes, size_t count, bool is_cyclic) {
    const DagNode *first = node_at(&self->body->dag, *nodes);
    if (self->body->nodes[*nodes].motion != MOTION_VARIES || self->values[*nodes].is_total ||
        first->op == NODE_OUTPUT || first->op == OP_COND_JUMP ||
        (!is_cyclic && build_all_lanes(self, *nodes)) || build_tally(self, nodes, count) ||
        (count > 2 && build_running_total(self, nodes, count)))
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

static void build_nodes(Widener *self, const LoopDependences *dependences) {
    WideBody *wide = self->wide;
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

static void read_totals(Widener *self) {
    ARRAY_EACH (const WideReduction, reduction, self->wide->reductions) {
        // A sum that is multiplied is so once more by the body itself.
        DagId lanes = build_with_constant(&self->code.builder, OP_MUL,
                                          stitch_read(&self->code, reduction->lanes, true),
                                          power(reduction->factor, VLEN - 1));
        self->values[reduction->input] = (WideValue){.vector = lanes, .is_total = true};
        self->gathers_in[self->body->nodes[reduction->input].writer] = reduction->lanes;
    }
}

static void write_stamps(Widener *self) {
    ARRAY_EACH (const WideReduction, reduction, self->wide->reductions) {
        if (!reduction->stamps)
            continue;
        DagId old = stitch_read(&self->code, reduction->stamps, true),
              now = wide_iteration_stamps(&self->code, self->wide);
        stitch_write(&self->code, reduction->stamps,
                     build_select(&self->code.builder, vector_value(self, reduction->test),
                                  reduction->keeps_last ? old : now,
                                  reduction->keeps_last ? now : old));
    }
}

// Whether more of its accesses go down through adjacent words than up.
static bool goes_down(const LoopBody *body) {
    int balance = 0;
    ARRAY_EACH (const DagNode, node, body->dag.nodes) {
        uint32_t stride = body->nodes[node->args[0]].stride;
        if (node->op == OP_LOAD || node->op == OP_STORE)
            balance += (stride == -1U) - (stride == 1);
    }
    return balance > 0;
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
    ARRAY_EACH (const WideReduction, reduction, self->wide->reductions)
        if (reduction->stamps || reduction->factor != 1)
            return false;
    return !self->wide->phases.count;
}

WideBody wide_body_build(Compilation *compilation, CfgId loop, const LoopBody *body,
                         const LoopDependences *dependences) {
    const Dag *dag = &body->dag;
    WideBody wide = {.counter = add_variables(compilation, 1), .is_reversed = goes_down(body)};
    Widener self = {.body = body,
                    .wide = &wide,
                    .code = stitch_start(compilation, loop, true),
                    .values = NEW(WideValue, dag->nodes.count),
                    .gathers_in = NEW(VariableId, dag->nodes.count)};
    self.steady = stitch_steady_values(&self.code, body);
    wide_find_reductions(compilation, body, &wide);
    read_totals(&self);
    build_nodes(&self, dependences);
    write_stamps(&self);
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
    memory_free(self.gathers_in);
    memory_free(self.steady);
    memory_free(self.values);
    return wide;
}

void wide_body_free(WideBody *wide) {
    dag_free(&wide->dag);
    ARRAY_FREE(wide->reductions);
    ARRAY_FREE(wide->phases);
}
