// The recurrences of a wide body. Any can run one lane after another; these forms do better.
#include "codegen/passes/loops/widener.h"

enum { MAX_RUNNING_STEPS = 16 };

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
        widener_build_lane(self, nodes[0], lane);
    builder->origin = node_at(&self->body->dag, tally.sum)->origin;
    for (unsigned lane = 0; lane < VLEN; lane++) {
        DagId terms[VLEN];
        for (unsigned other = 0; other <= lane; other++) {
            DagId is_same = build_binary(builder, OP_EQ, widener_lane(self, tally.address, other),
                                         widener_lane(self, tally.address, lane));
            terms[other] =
                build_binary(builder, OP_MUL, is_same, widener_lane(self, tally.term, other));
        }
        DagId all = build_reduction(builder, tally.kind, terms, lane + 1);
        self->values[nodes[1]].lanes[lane] = build_reduction(
            builder, tally.kind, (DagId[]){widener_lane(self, nodes[0], lane), all}, 2);
    }
    for (unsigned lane = 0; lane < VLEN; lane++)
        for (size_t i = 2; i < count; i++)
            widener_build_lane(self, nodes[i], lane);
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
        lanes[lane] = widener_lane(self, terms[terms[0] == input], lane);
    DagId all = build_reduction(&self->code.builder, kind, lanes, VLEN);
    self->values[link].lanes[VLEN - 1] =
        build_reduction(&self->code.builder, kind, (DagId[]){self->values[input].lanes[0], all}, 2);
}

// From 1; or 0 if it is not among them.
static size_t place_among(const DagId *nodes, size_t count, DagId id) {
    while (count && nodes[count - 1] != id)
        count--;
    return count;
}

static bool is_among(const DagId *nodes, size_t count, DagId id) {
    return place_among(nodes, count, id) > 0;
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

// As if the variable, which is the first node, started with that value.
static void build_lanes_from(Widener *self, const DagId *nodes, size_t count, uint32_t start) {
    self->values[*nodes].lanes[0] = build_constant(&self->code.builder, start, false);
    for (unsigned lane = 0; lane < VLEN; lane++)
        for (size_t i = !lane; i < count; i++)
            widener_build_lane(self, nodes[i], lane);
}

// A running total of several steps is taken from nothing, lane by lane, and then joined to the
// total so far. The next iteration waits only for that. False for any other recurrence.
static bool build_running_total(Widener *self, const DagId *nodes, size_t count) {
    DagBuilder *builder = &self->code.builder;
    Reduction kind = count <= MAX_RUNNING_STEPS ? running_kind(self, nodes, count) : REDUCE_NONE;
    if (!kind)
        return false;
    build_lanes_from(self, nodes, count, reduction_identity(kind));
    DagId so_far = stitch_read(&self->code, node_at(&self->body->dag, *nodes)->number, false);
    for (size_t i = 0; i < count; i++) {
        WideValue *value = &self->values[nodes[i]];
        DagId last = build_reduction(builder, kind, (DagId[]){so_far, value->lanes[VLEN - 1]}, 2);
        DagId all = build_reduction(
            builder, kind,
            (DagId[]){build_broadcast(builder, so_far), widener_vector(self, nodes[i])}, 2);
        *value = (WideValue){.vector = all, .lanes[VLEN - 1] = last};
    }
    return true;
}

// Whether a recurrence only adds terms to one variable, and multiplies it by fixed values.
static bool is_linear(const LoopBody *body, const DagId *nodes, size_t count) {
    bool multiplies = false;
    for (size_t i = 1; i < count; i++) {
        const DagNode *node = node_at(&body->dag, nodes[i]);
        bool scales = ((node->op == OP_MUL || node->op == OP_SHL) &&
                       body->nodes[node->args[1]].motion == MOTION_FIXED) ||
                      (node->op == OP_MUL && body->nodes[node->args[0]].motion == MOTION_FIXED);
        if (!scales && node->op != OP_ADD && node->op != OP_SUB)
            return false;
        multiplies |= scales;
    }
    return multiplies && count <= MAX_RUNNING_STEPS &&
           node_at(&body->dag, *nodes)->op == NODE_INPUT;
}

// By iteration and node: how many times it holds the value that the variable had before them all.
static void build_factors(Widener *self, const DagId *nodes, size_t count, size_t source,
                          DagId factors[VLEN][MAX_RUNNING_STEPS]) {
    DagBuilder *builder = &self->code.builder;
    for (unsigned lane = 0; lane < VLEN; lane++) {
        factors[lane][0] = lane ? factors[lane - 1][source] : build_constant(builder, 1, false);
        for (size_t i = 1; i < count; i++) {
            DagNode node = *node_at(&self->body->dag, nodes[i]);
            for (unsigned at = 0; at < node.arg_count; at++) {
                size_t place = place_among(nodes, count, node.args[at]);
                node.args[at] = place ? factors[lane][place - 1]
                                : node.op == OP_ADD || node.op == OP_SUB
                                    ? build_constant(builder, 0, false)
                                    : self->steady[node.args[at]];
            }
            factors[lane][i] = build(builder, node);
        }
    }
}

// `seed = 69069 * seed + 1`, or a rolling hash. It is taken from zero, lane by lane, and each lane
// then adds its multiple of the value so far. That value is kept in all the lanes of a vector, so
// the next iteration waits for one multiply-add. False for any other recurrence.
static bool build_linear(Widener *self, const DagId *nodes, size_t count) {
    if (!is_linear(self->body, nodes, count))
        return false;
    DagBuilder *builder = &self->code.builder;
    unsigned unused;
    size_t source = place_among(nodes, count, body_source(self->body, *nodes, &unused)) - 1;
    DagId factors[VLEN][MAX_RUNNING_STEPS];
    build_lanes_from(self, nodes, count, 0);
    build_factors(self, nodes, count, source, factors);
    VariableCopy kept = {add_variables(self->code.compilation, VLEN),
                         node_at(&self->body->dag, *nodes)->number, true};
    ARRAY_PUSH(self->wide->starts, kept);
    DagId so_far = stitch_read(&self->code, kept.to, true);
    DagId factor = build_broadcast(builder, factors[VLEN - 1][source]);
    DagId term = build_broadcast(builder, self->values[nodes[source]].lanes[VLEN - 1]);
    stitch_write(&self->code, kept.to, build_multiply_add(builder, so_far, factor, term));
    for (size_t i = 0; i < count; i++) {
        DagId lanes[VLEN], from_zero = widener_vector(self, nodes[i]);
        for (unsigned lane = 0; lane < VLEN; lane++)
            lanes[wide_lane(self->wide, lane)] = factors[lane][i];
        self->values[nodes[i]] = (WideValue){
            .vector = build_multiply_add(builder, so_far, build_pack(builder, lanes), from_zero)};
    }
    return true;
}

bool widener_build_recurrence(Widener *self, const DagId *nodes, size_t count) {
    if (build_tally(self, nodes, count) || build_linear(self, nodes, count) ||
        (count > 2 && build_running_total(self, nodes, count)))
        return false;
    for (unsigned lane = 0; lane < VLEN; lane++)
        for (size_t i = 0; i < count; i++)
            widener_build_lane(self, nodes[i], lane);
    if (count == 2)
        shorten_scan(self, nodes[0], nodes[1]);
    return true;
}
