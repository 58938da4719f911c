#include "codegen/passes/loops/gaps.h"

#include "codegen/passes/loops/count.h"

enum {
    MAX_TESTED_PAIRS = 32,   // each takes about five operations
    MAX_COMPARED_STORES = 8, // of a long body, the first few show what the rest are like
    // Within these, the words that an access goes through can be counted without wrapping.
    MAX_TESTED_STEP = 1 << 16,
    MAX_TESTED_SPAN = 1 << 28,
};

static bool may_meet(const DagNode *store, const DagNode *other) {
    return store->op == OP_STORE && node_accesses_memory(other) &&
           ranges_meet(store->memory, other->memory);
}

static bool is_steady(const LoopBody *body, const DagNode *access) {
    return body->nodes[access->args[0]].motion != MOTION_VARIES;
}

// A store at a fixed address is never covered, since a later pass may add one to build a table.
bool gap_is_covered(const LoopBody *body, const DagNode *store, const DagNode *later) {
    return may_meet(store, later) &&
           (is_steady(body, store) ? body->nodes[store->args[0]].stride != 0
                                   : later->op == OP_LOAD && is_steady(body, later));
}

// More are tested than are covered, since a later pass may find that an address is steady. Only the
// updates of one word, as in a histogram, are left to wait for each other.
static bool is_tested(const LoopBody *body, const DagNode *store, const DagNode *later) {
    bool is_update = later == store ||
                     (later->op == OP_LOAD && later < store && later->args[0] == store->args[0]);
    return may_meet(store, later) && (is_steady(body, store) || !is_update);
}

// Where an access goes when it is wanted. With no sink, a store that is not wanted puts back a word
// that the loop loads from a constant address, so that the test covers that word too.
static DagId wanted_address(const Dag *dag, const DagNode *access) {
    unsigned arm = store_choice_arm(dag, access);
    const DagId *addresses = node_at(dag, access->args[0])->args;
    const DagNode *old = node_at(dag, arm ? node_at(dag, access->args[1])->args[3 - arm] : 0);
    return old->op == OP_LOAD && old->args[0] == addresses[3 - arm] ? addresses[arm]
                                                                    : access_address(dag, access);
}

// The words that an access goes through.
typedef struct {
    const ScalarSum *address;
    uint32_t stride; // or the most that it may rise by, if it creeps
    uint32_t span;   // that the terms which vary within a small range add up to
    DagId creeper;   // the input by which it creeps, or 0
} AccessSweep;

static uint32_t step_of(AccessSweep sweep) {
    return MIN(sweep.stride, -sweep.stride);
}

// False if they cannot be known before the loop.
static bool find_sweep(const LoopBody *body, const DagNode *access, AccessSweep *sweep) {
    DagId address = wanted_address(&body->dag, access), step = 0;
    const ScalarSum *form = &body->forms[address];
    *sweep = (AccessSweep){.address = form};
    if (body->nodes[address].motion == MOTION_VARIES)
        sweep->creeper = body_creeping_input(body, address, &step);
    uint64_t span = 0;
    for (const AffineTerm *term = form->terms; term < form->terms + form->term_count; term++) {
        if (body->nodes[term->node].motion != MOTION_VARIES)
            sweep->stride += term->factor * body->nodes[term->node].stride;
        else if (term->node == sweep->creeper)
            sweep->stride = MIN(range_max(node_at(&body->dag, step)->range), INT32_MAX);
        else
            span += MIN((uint64_t)term->factor * node_at(&body->dag, term->node)->range.span,
                        UINT32_MAX);
    }
    sweep->span = (uint32_t)span;
    return !access->is_vector && span <= MAX_TESTED_SPAN && step_of(*sweep) <= MAX_TESTED_STEP;
}

static bool have_unknown_gap(const LoopBody *body, const DagNode *a, const DagNode *b) {
    return sums_compare_terms(&body->forms[a->args[0]], &body->forms[b->args[0]]) != 0;
}

bool body_has_unknown_gaps(const LoopBody *body) {
    unsigned stores = 0;
    ARRAY_EACH (const DagNode, store, body->dag.nodes) {
        if (store->op != OP_STORE || !is_steady(body, store) || stores++ >= MAX_COMPARED_STORES)
            continue;
        ARRAY_EACH (const DagNode, other, body->dag.nodes)
            if (may_meet(store, other) && is_steady(body, other) &&
                have_unknown_gap(body, store, other))
                return true;
    }
    return false;
}

bool gaps_can_be_tested(const LoopBody *body) {
    unsigned pairs = 0;
    bool tells_more = false;
    AccessSweep unused;
    ARRAY_EACH (const DagNode, store, body->dag.nodes) {
        if (store->op != OP_STORE)
            continue;
        if (body->nodes[store->args[0]].motion == MOTION_FIXED)
            return false;
        ARRAY_EACH (const DagNode, later, body->dag.nodes) {
            if (!is_tested(body, store, later))
                continue;
            if (++pairs > MAX_TESTED_PAIRS || !find_sweep(body, store, &unused) ||
                !find_sweep(body, later, &unused))
                return false;
            tells_more |= have_unknown_gap(body, store, later);
        }
    }
    return tells_more;
}

typedef struct {
    Stitcher *code;
    const LoopBody *body;
    DagId *steady;
    DagId iterations;
    uint32_t longest_step;
} GapTest;

// The lowest address that it may have in the first iteration.
static DagId build_first(const GapTest *self, AccessSweep sweep) {
    DagBuilder *builder = &self->code->builder;
    const ScalarSum *form = sweep.address;
    DagId sum = build_constant(builder, 0, false);
    for (const AffineTerm *term = form->terms; term < form->terms + form->term_count; term++) {
        const DagNode *node = node_at(&self->body->dag, term->node);
        DagId value = self->steady[term->node] ? self->steady[term->node]
                      : term->node == sweep.creeper
                          ? stitch_read(self->code, node->number, false)
                          : build_constant(builder, node->range.low, false);
        sum = build_scaled_sum(builder, value, term->factor, sum);
    }
    return stitch_offset(self->code, sum, form->offset);
}

static DagId build_first_gap(const GapTest *self, AccessSweep high, AccessSweep low) {
    if (!high.span && !high.creeper && !sums_compare_terms(high.address, low.address))
        return build_constant(&self->code->builder, high.address->offset - low.address->offset,
                              false);
    DagId first = build_first(self, high);
    return build_binary(&self->code->builder, OP_SUB, first, build_first(self, low));
}

// For equal strides: whether `later` comes to a word of `store` from `least` iterations after it.
static DagId build_catches_up(const GapTest *self, AccessSweep store, AccessSweep later,
                              uint32_t least) {
    DagBuilder *builder = &self->code->builder;
    bool falls = (int32_t)store.stride < 0;
    DagId gap = build_first_gap(self, falls ? later : store, falls ? store : later);
    DagId distance = build_with_constant(builder, OP_DIV, gap, step_of(store));
    distance = stitch_offset(self->code, distance, -least);
    DagId is_near =
        build_binary(builder, OP_LT, distance, stitch_offset(self->code, self->iterations, -least));
    return build_binary(
        builder, OP_AND, is_near,
        build_is_zero(builder, build_with_constant(builder, OP_MOD, gap, step_of(store))));
}

// Whether the gap between them can be zero, with each in any iteration.
static DagId build_overlaps(const GapTest *self, AccessSweep a, AccessSweep b) {
    DagBuilder *builder = &self->code->builder;
    DagId repeats = stitch_offset(self->code, self->iterations, -1U);
    uint32_t widening = (uint32_t)(MAX((int32_t)a.stride, 0) + MAX(-(int32_t)b.stride, 0));
    DagId widest = build_scaled_sum(builder, repeats, widening,
                                    stitch_offset(self->code, build_first_gap(self, a, b), a.span));
    DagId gaps = build_scaled_sum(builder, repeats, step_of(a) + step_of(b),
                                  build_constant(builder, a.span + b.span + 1, false));
    return build_binary(builder, OP_LT, widest, gaps);
}

static DagId build_meets(GapTest *self, const DagNode *store, const DagNode *later) {
    DagBuilder *builder = &self->code->builder;
    AccessSweep a, b;
    find_sweep(self->body, store, &a);
    find_sweep(self->body, later, &b);
    self->longest_step = MAX(self->longest_step, MAX(step_of(a), step_of(b)));
    bool comes_first = later <= store, is_exact = !a.span && !b.span && !b.creeper;
    if (is_exact && !a.creeper && a.stride && a.stride == b.stride)
        return build_catches_up(self, a, b, comes_first);
    DagId overlaps = build_overlaps(self, a, b);
    if (!is_exact || !a.creeper || (int32_t)b.stride < (int32_t)a.stride)
        return overlaps;
    // A store that starts behind only falls further behind, as in a filter that works in place.
    DagId lead =
        stitch_offset(self->code, build_first_gap(self, a, b), comes_first ? -b.stride : 0);
    return build_binary(builder, OP_AND, overlaps,
                        build_with_constant(builder, OP_LT, lead, TOP_BIT));
}

DagId stitch_stores_meet(Stitcher *code, const LoopBody *body, DagId iterations) {
    GapTest self = {code, body, stitch_steady_values(code, body), iterations, 1};
    DagId tests[MAX_TESTED_PAIRS + 1];
    size_t count = 0;
    ARRAY_EACH (const DagNode, store, body->dag.nodes)
        ARRAY_EACH (const DagNode, later, body->dag.nodes)
            if (is_tested(body, store, later))
                tests[count++] = build_meets(&self, store, later);
    uint32_t most = MAX_TESTED_SPAN / self.longest_step;
    if (body_most_iterations(body) > most)
        tests[count++] = build_binary(&code->builder, OP_LT,
                                      build_constant(&code->builder, most, false), iterations);
    memory_free(self.steady);
    return build_reduction(&code->builder, REDUCE_OR, tests, count);
}
