// Each node becomes one vector operation, unless it is part of a recurrence. The nodes of a
// recurrence run for one lane after another, on the lanes of the vectors around them, which costs
// nothing on this machine. So a loop that is partly serial still gains in its other parts.
#include "codegen/passes/loops/count.h"
#include "codegen/passes/loops/widener.h"
#include "support/platform.h"

DagId widener_lane(Widener *self, DagId id, unsigned lane) {
    const BodyNode *info = &self->body->nodes[id];
    const WideValue *value = &self->values[id];
    if (info->motion != MOTION_VARIES)
        return stitch_offset(&self->code, self->steady[id], lane * info->stride);
    return value->lanes[lane]
               ? value->lanes[lane]
               : build_lane(&self->code.builder, value->vector, wide_lane(self->wide, lane));
}

DagId widener_vector(Widener *self, DagId id) {
    DagBuilder *builder = &self->code.builder;
    const BodyNode *info = &self->body->nodes[id];
    WideValue *value = &self->values[id];
    if (value->vector)
        return value->vector;
    if (info->motion != MOTION_VARIES)
        return value->vector =
                   build_steps(builder, widener_lane(self, id, wide_lane(self->wide, 0)),
                               self->wide->is_reversed ? -info->stride : info->stride);
    DagId lanes[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++)
        lanes[wide_lane(self->wide, lane)] = value->lanes[lane];
    return value->vector = build_pack(builder, lanes);
}

void widener_build_lane(Widener *self, DagId id, unsigned lane) {
    DagNode node = *node_at(&self->body->dag, id);
    DagId *result = &self->values[id].lanes[lane];
    self->code.builder.origin = node.origin;
    unsigned unused;
    if (node.op == NODE_INPUT) {
        *result = lane ? widener_lane(self, body_source(self->body, id, &unused), lane - 1)
                       : stitch_read(&self->code, node.number, false);
        return;
    }
    for (unsigned i = 0; i < node.arg_count; i++)
        node.args[i] = widener_lane(self, node.args[i], lane);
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
                          node_at(dag, form->terms[0].node)->number, false};
    ARRAY_PUSH(self->wide->starts, phase);
    DagId first = stitch_offset(&self->code, stitch_read(&self->code, phase.to, false),
                                form->offset + wide_lane(self->wide, 0) * stride);
    DagId all = build_steps(&self->code.builder, first, self->wide->is_reversed ? -stride : stride);
    self->values[id].vector = build_with_constant(&self->code.builder, OP_AND, all, mask);
    return true;
}

static DagId build_reversed(DagBuilder *builder, DagId vector) {
    DagId lanes[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++)
        lanes[lane] = build_lane(builder, vector, VLEN - 1 - lane);
    return build_pack(builder, lanes);
}

// Of adjacent words, which may lie the other way round from the lanes. False for any other access.
static bool build_vector_access(Widener *self, DagId id) {
    DagBuilder *builder = &self->code.builder;
    DagNode node = *node_at(&self->body->dag, id);
    uint32_t stride = self->body->nodes[node.args[0]].stride;
    if (stride != 1 && stride != -1U)
        return false;
    bool is_opposed = (stride == 1) == self->wide->is_reversed;
    node.is_vector = true;
    node.args[0] = widener_lane(self, node.args[0], stride == 1 ? 0 : VLEN - 1);
    if (node.op == OP_STORE) {
        DagId value = widener_vector(self, node.args[1]);
        node.args[1] = is_opposed ? build_reversed(builder, value) : value;
    }
    DagId made = build(builder, node);
    self->values[id].vector =
        is_opposed && node.op == OP_LOAD ? build_reversed(builder, made) : made;
    return true;
}

// False if the node has no vector form.
static bool build_all_lanes(Widener *self, DagId id) {
    DagNode node = *node_at(&self->body->dag, id);
    self->code.builder.origin = node.origin;
    if (!node_is_lanewise(&node))
        return node_accesses_memory(&node) && build_vector_access(self, id);
    if (build_phase(self, id))
        return true;
    node.is_vector = true;
    for (unsigned i = 0; i < node.arg_count; i++)
        node.args[i] = widener_vector(self, node.args[i]);
    self->values[id].vector = build(&self->code.builder, node);
    return true;
}

// Returns whether it runs lane by lane because it is a recurrence.
static bool build_component(Widener *self, const DagId *nodes, size_t count, bool is_cyclic) {
    const DagNode *first = node_at(&self->body->dag, *nodes);
    if (self->body->nodes[*nodes].motion != MOTION_VARIES || self->values[*nodes].is_total ||
        first->op == NODE_OUTPUT || first->op == OP_COND_JUMP ||
        (!is_cyclic && build_all_lanes(self, *nodes)))
        return false;
    return widener_build_recurrence(self, nodes, count) && is_cyclic;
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
                     build_select(&self->code.builder, widener_vector(self, reduction->test),
                                  reduction->keeps_last ? old : now,
                                  reduction->keeps_last ? now : old));
    }
}

// Whether more of its accesses go down through adjacent words than up.
static bool goes_down(const LoopBody *body) {
    int balance = 0;
    ARRAY_EACH (const DagNode, node, body->dag.nodes) {
        uint32_t stride = body->nodes[node->args[0]].stride;
        if (node_accesses_memory(node))
            balance += (stride == -1U) - (stride == 1);
    }
    return balance > 0;
}

static bool is_independent(const Widener *self, const LoopDependences *dependences) {
    const Dag *dag = &self->body->dag;
    ARRAY_EACH (const LoopDependence, edge, *dependences) {
        // A store that waits for a load does no harm, since vectors that overlap store last.
        bool only_reads =
            node_at(dag, edge->from)->op == OP_LOAD && node_at(dag, edge->to)->op == OP_STORE;
        if ((edge->distance && !only_reads && !self->values[edge->to].is_total) ||
            (node_has_effect(node_at(dag, edge->from)) && edge->latency))
            return false;
    }
    EACH_NODE (id, dag)
        if (node_at(dag, id)->op == NODE_INPUT && self->body->nodes[id].motion == MOTION_VARIES &&
            !self->values[id].is_total)
            return false;
    ARRAY_EACH (const WideReduction, reduction, self->wide->reductions)
        if (reduction->stamps || reduction->factor != 1)
            return false;
    return !self->wide->starts.count;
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
            stitch_write(&self.code, self.gathers_in[id], widener_vector(&self, node->args[0]));
        else if (node->op == NODE_OUTPUT)
            stitch_write(&self.code, node->number, widener_lane(&self, node->args[0], VLEN - 1));
    }
    self.code.builder.origin = node_at(dag, dag_jump(dag))->origin;
    wide.dag = stitch_finish(&self.code, stitch_count_down(&self.code, wide.counter));
    wide.dag.facts.has_tested_gaps = dag->facts.has_tested_gaps;
    memory_free(self.gathers_in);
    memory_free(self.steady);
    memory_free(self.values);
    return wide;
}

void wide_body_free(WideBody *wide) {
    dag_free(&wide->dag);
    ARRAY_FREE(wide->reductions);
    ARRAY_FREE(wide->starts);
}
