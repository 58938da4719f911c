#include "codegen/passes/loops/gaps.h"

#include "codegen/passes/loops/writer.h"

enum {
    MAX_TESTED_PAIRS = 32,   // each takes about five operations
    MAX_COMPARED_STORES = 8, // of a long body, the first few show what the rest are like
};

static bool may_meet(const DagNode *store, const DagNode *other) {
    return store->op == OP_STORE && (other->op == OP_LOAD || other->op == OP_STORE) &&
           memory_overlaps(store->memory, other->memory);
}

static bool is_steady(const LoopBody *body, const DagNode *access) {
    return body->nodes[access->args[0]].motion != MOTION_VARIES;
}

static bool creeps(const LoopBody *body, const DagNode *store) {
    DagId step;
    return !is_steady(body, store) &&
           body_creeping_input(body, access_address(&body->dag, store), &step);
}

// Whether a load goes up at least as fast as a store that creeps, as in a filter that works in
// place.
static bool outruns(const LoopBody *body, const DagNode *load, const DagNode *store) {
    DagId step;
    body_creeping_input(body, access_address(&body->dag, store), &step);
    int32_t stride = (int32_t)body->nodes[load->args[0]].stride;
    return load->op == OP_LOAD && stride > 0 &&
           (uint32_t)stride >= range_max(node_at(&body->dag, step)->range);
}

bool body_has_unknown_gaps(const LoopBody *body) {
    unsigned stores = 0;
    ARRAY_EACH (const DagNode, store, body->dag.nodes) {
        if (store->op != OP_STORE || !is_steady(body, store) || stores++ >= MAX_COMPARED_STORES)
            continue;
        ARRAY_EACH (const DagNode, other, body->dag.nodes)
            if (may_meet(store, other) && is_steady(body, other) &&
                sums_compare_terms(&body->forms[store->args[0]], &body->forms[other->args[0]]))
                return true;
    }
    return false;
}

bool gaps_can_be_tested(const LoopBody *body) {
    unsigned pairs = 0;
    bool has_creeping_pair = false;
    ARRAY_EACH (const DagNode, store, body->dag.nodes) {
        if (store->op != OP_STORE)
            continue;
        bool is_creeping = creeps(body, store);
        if (!is_creeping && !body->nodes[store->args[0]].stride)
            return false;
        ARRAY_EACH (const DagNode, other, body->dag.nodes) {
            if (!may_meet(store, other) || (is_creeping && other == store))
                continue;
            if (other->is_vector || ++pairs > MAX_TESTED_PAIRS ||
                !(is_creeping ? outruns(body, other, store) : is_steady(body, other)))
                return false;
            has_creeping_pair |= is_creeping;
        }
    }
    return has_creeping_pair || body_has_unknown_gaps(body);
}

// The words that an access goes through.
typedef struct {
    DagId first;
    uint32_t stride;
} AccessSweep;

// For equal strides: whether `later` comes to a word of `store` from `least` iterations after it.
static DagId build_catches_up(Stitcher *code, AccessSweep store, AccessSweep later, uint32_t least,
                              DagId iterations) {
    DagBuilder *builder = &code->builder;
    bool falls = (int32_t)store.stride < 0;
    uint32_t step = falls ? -store.stride : store.stride;
    DagId gap = build_binary(builder, OP_SUB, falls ? later.first : store.first,
                             falls ? store.first : later.first);
    DagId distance = build_with_constant(builder, OP_DIV, gap, step);
    DagId is_near = build_binary(builder, OP_LT, stitch_offset(code, distance, -least),
                                 stitch_offset(code, iterations, -least));
    return build_binary(builder, OP_AND, is_near,
                        build_is_zero(builder, build_with_constant(builder, OP_MOD, gap, step)));
}

static DagId build_end(Stitcher *code, AccessSweep sweep, bool is_highest, DagId iterations) {
    return ((int32_t)sweep.stride < 0) == is_highest
               ? sweep.first
               : build_scaled_sum(&code->builder, stitch_offset(code, iterations, -1U),
                                  sweep.stride, sweep.first);
}

static DagId build_is_below(Stitcher *code, AccessSweep a, AccessSweep b, DagId iterations) {
    DagId highest = build_end(code, a, true, iterations);
    return build_binary(&code->builder, OP_LT, highest, build_end(code, b, false, iterations));
}

static DagId build_meets(Stitcher *code, const LoopBody *body, const DagId *steady,
                         const DagNode *store, const DagNode *other, DagId iterations) {
    DagBuilder *builder = &code->builder;
    AccessSweep a = {steady[store->args[0]], body->nodes[store->args[0]].stride};
    AccessSweep b = {steady[other->args[0]], body->nodes[other->args[0]].stride};
    const ScalarSum *x = &body->forms[store->args[0]], *y = &body->forms[other->args[0]];
    if (!sums_compare_terms(x, y)) { // so that the gap is a constant
        a.first = build_constant(builder, x->offset, false);
        b.first = build_constant(builder, y->offset, false);
    }
    if (a.stride == b.stride)
        return build_catches_up(code, a, b, other <= store, iterations);
    DagId is_below = build_is_below(code, a, b, iterations);
    return build_is_zero(
        builder, build_binary(builder, OP_OR, is_below, build_is_below(code, b, a, iterations)));
}

// Whether a store that creeps starts ahead of a load that outruns it.
static DagId build_starts_ahead(Stitcher *code, const LoopBody *body, const DagId *steady,
                                const DagNode *store, const DagNode *load) {
    const ScalarSum *form = &body->forms[access_address(&body->dag, store)];
    DagId first = build_constant(&code->builder, form->offset, false);
    for (const AffineTerm *term = form->terms; term < form->terms + form->term_count; term++) {
        DagId value = steady[term->node]
                          ? steady[term->node]
                          : stitch_read(code, node_at(&body->dag, term->node)->number, false);
        first = build_scaled_sum(&code->builder, value, term->factor, first);
    }
    DagId next_read = stitch_offset(code, steady[load->args[0]],
                                    load < store ? body->nodes[load->args[0]].stride : 0);
    return build_is_zero(&code->builder, build_binary(&code->builder, OP_LT, first, next_read));
}

DagId stitch_stores_meet(Stitcher *code, const LoopBody *body, DagId iterations) {
    DagId *steady = stitch_steady_values(code, body);
    DagId any = build_constant(&code->builder, 0, false);
    ARRAY_EACH (const DagNode, store, body->dag.nodes) {
        ARRAY_EACH (const DagNode, other, body->dag.nodes) {
            if (!may_meet(store, other) || !is_steady(body, other))
                continue;
            DagId meets = is_steady(body, store)
                              ? build_meets(code, body, steady, store, other, iterations)
                              : build_starts_ahead(code, body, steady, store, other);
            any = build_binary(&code->builder, OP_OR, any, meets);
        }
    }
    memory_free(steady);
    return any;
}
