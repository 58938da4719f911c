// Constant folding and algebraic identities, on one node whose arguments are already folded.
// Guarantees: a constant stands second where the order is free; no lane is taken from a pack or a
// broadcast; no select tests a negation. A division that would fault is left to do so.
#include "codegen/ir/dag_builder.h"

static DagId fold_pack(DagBuilder *builder, const DagNode *pack) {
    const Dag *dag = &builder->dag;
    DagId whole = node_at(dag, pack->args[0])->args[0];
    bool is_whole = true, is_uniform = true;
    for (unsigned lane = 0; lane < VLEN; lane++) {
        const DagNode *word = node_at(dag, pack->args[lane]);
        is_whole &= word->op == NODE_LANE && word->number == lane && word->args[0] == whole;
        is_uniform &= pack->args[lane] == pack->args[0];
    }
    if (is_whole)
        return whole;
    return is_uniform ? build_broadcast(builder, pack->args[0]) : 0;
}

DagId fold_moves(DagBuilder *builder, DagNode *node) {
    if (node->op == NODE_PACK)
        return fold_pack(builder, node);
    if (node->op != NODE_LANE)
        return 0;
    const DagNode *vector = node_at(&builder->dag, node->args[0]);
    if (vector->op == NODE_PACK)
        return vector->args[node->number];
    return vector->op == OP_VBROADCAST ? vector->args[0] : 0;
}

static void swap_args(DagNode *node, unsigned first) {
    DagId held = node->args[first];
    node->args[first] = node->args[first + 1];
    node->args[first + 1] = held;
}

static DagId fold_constants(DagBuilder *builder, const DagNode *node) {
    uint32_t values[3] = {0};
    for (unsigned i = 0; i < node->arg_count; i++)
        if (!node_constant(&builder->dag, node->args[i], &values[i]))
            return 0;
    uint32_t value;
    return op_fold(node->op, values[0], values[1], values[2], &value)
               ? build_constant(builder, value, node->is_vector)
               : 0;
}

// Work on broadcasts is done once, before the broadcast.
static DagId fold_broadcasts(DagBuilder *builder, const DagNode *node) {
    DagNode scalar = *node;
    scalar.is_vector = false;
    for (unsigned i = 0; i < node->arg_count; i++) {
        const DagNode *arg = node_at(&builder->dag, node->args[i]);
        if (arg->op != OP_VBROADCAST)
            return 0;
        scalar.args[i] = arg->args[0];
    }
    DagId id = node->op == OP_MULTIPLY_ADD
                   ? build_multiply_add(builder, scalar.args[0], scalar.args[1], scalar.args[2])
                   : build(builder, scalar);
    return build_broadcast(builder, id);
}

static DagId fold_equal_args(DagBuilder *builder, const DagNode *node) {
    if (node->op == OP_AND || node->op == OP_OR)
        return node->args[0];
    if (node->op == OP_SUB || node->op == OP_XOR || node->op == OP_LT || node->op == OP_EQ)
        return build_constant(builder, node->op == OP_EQ, node->is_vector);
    return 0;
}

// Whether `x op k` is x, for every x up to `max`.
static bool is_identity(Op op, uint32_t max, uint32_t k) {
    switch (op) {
    case OP_MUL:
    case OP_DIV:
    case OP_CDIV:
        return k == 1;
    case OP_MOD:
        return max < k;
    case OP_AND:
        return max <= (k & ~(k + 1)); // the ones at the bottom of k
    case OP_EQ:
        return k == 1 && max <= 1;
    case OP_LT:
        return false;
    default:
        return k == 0;
    }
}

// The opposite of a comparison with a constant is another one.
static DagId fold_negated_less(DagBuilder *builder, const DagNode *less) {
    uint32_t k;
    if (node_constant(&builder->dag, less->args[0], &k) && k != UINT32_MAX)
        return build_with_constant(builder, OP_LT, less->args[1], k + 1);
    if (!node_constant(&builder->dag, less->args[1], &k) || k == 0)
        return 0;
    return build_binary(builder, OP_LT, build_constant(builder, k - 1, less->is_vector),
                        less->args[0]);
}

static DagId fold_with_constant(DagBuilder *builder, Op op, DagId x, uint32_t k) {
    DagNode inner = *node_at(&builder->dag, x);
    bool is_power_of_two = k && !(k & (k - 1));
    uint32_t inner_k;
    if (is_identity(op, range_max(inner.range), k))
        return x;
    if (((op == OP_MUL || op == OP_AND) && k == 0) || ((op == OP_SHL || op == OP_SHR) && k >= 32))
        return build_constant(builder, 0, inner.is_vector);
    if (op == OP_MOD && is_power_of_two)
        return build_with_constant(builder, OP_AND, x, k - 1);
    if (op == OP_DIV && is_power_of_two)
        return build_with_constant(builder, OP_SHR, x, (uint32_t)__builtin_ctz(k));
    if (op == OP_EQ && k == 0 && node_is_boolean(&builder->dag, x))
        return build_with_constant(builder, OP_XOR, x, 1);
    if (op == OP_XOR && k == 1 && inner.op == OP_LT)
        return fold_negated_less(builder, &inner);
    if (op == OP_LT && k == TOP_BIT && inner.op == OP_ADD &&
        node_equals(&builder->dag, inner.args[1], TOP_BIT))
        return build_binary(builder, OP_LT, build_constant(builder, TOP_BIT - 1, inner.is_vector),
                            inner.args[0]);
    // So that no copy of a loop's body waits for the counters of the one before.
    if (op == OP_SUB && !inner.is_vector)
        return build_with_constant(builder, OP_ADD, x, -k);
    if ((op == OP_XOR || op == OP_AND || op == OP_OR || (op == OP_ADD && !inner.is_vector)) &&
        inner.op == op && node_constant(&builder->dag, inner.args[1], &inner_k))
        return build_with_constant(builder, op, inner.args[0], op_evaluate(op, inner_k, k, 0));
    return 0;
}

// The values from `low` up to `end` of one node.
typedef struct {
    DagId node;
    uint64_t low, end;
} TestedValues;

// Where a comparison with a constant holds, or fails. With no node for anything else.
static TestedValues interval_of(const Dag *dag, DagId test, bool holds) {
    const DagNode *less = node_at(dag, test);
    uint32_t k;
    for (unsigned side = 0; side < 2 && less->op == OP_LT; side++)
        if (node_constant(dag, less->args[!side], &k))
            return side == holds
                       ? (TestedValues){less->args[side], (uint64_t)k + side, UINT64_C(1) << 32}
                       : (TestedValues){less->args[side], 0, (uint64_t)k + side};
    return (TestedValues){0};
}

// Two bounds on one value, as `a & b`, `a | b` or `a < b`. Of two on one side the stricter will do,
// and `low <= x && x < end` is `x - low < end - low`. Scalars keep that pair, for peeling to find.
static DagId fold_two_bounds(DagBuilder *builder, const DagNode *node) {
    bool is_negated = node->op == OP_OR;
    TestedValues a = interval_of(&builder->dag, node->args[0], node->op == OP_AND);
    TestedValues b = interval_of(&builder->dag, node->args[1], !is_negated);
    uint64_t low = MAX(a.low, b.low), end = MIN(a.end, b.end);
    if (!a.node || a.node != b.node || low >= end)
        return 0;
    if (low == b.low && end == b.end)
        return node->args[1];
    if (low == a.low && end == a.end)
        return node->op == OP_LT ? 0 : node->args[0];
    if (!node->is_vector)
        return 0;
    DagId above = build_with_constant(builder, OP_SUB, a.node, (uint32_t)low);
    return is_negated
               ? build_binary(builder, OP_LT,
                              build_constant(builder, (uint32_t)(end - low - 1), true), above)
               : build_with_constant(builder, OP_LT, above, (uint32_t)(end - low));
}

// How many of a value's lowest bits are certain to be zero.
static unsigned low_zero_bits(const Dag *dag, DagId id, unsigned depth) {
    const DagNode *node = node_at(dag, id);
    uint32_t k;
    if (node_constant(dag, id, &k))
        return k ? (unsigned)__builtin_ctz(k) : 32;
    if (!depth || !op_is_scalar_binary(node->op))
        return 0;
    unsigned a = low_zero_bits(dag, node->args[0], depth - 1);
    if (node->op == OP_SHL)
        return MIN(a + MIN(range_min(node_at(dag, node->args[1])->range), 32), 32);
    unsigned b = low_zero_bits(dag, node->args[1], depth - 1);
    if (node->op == OP_MUL || node->op == OP_AND)
        return node->op == OP_MUL ? MIN(a + b, 32) : MAX(a, b);
    return node->op == OP_ADD || node->op == OP_OR || node->op == OP_XOR ? MIN(a, b) : 0;
}

// An or or xor of values with no bit in common is their sum. If one is a shift or a multiple, the
// affine pass then makes one multiply-add of the two steps: a rotation takes two and not three.
static DagId fold_disjoint_bits(DagBuilder *builder, const DagNode *node) {
    enum { FOLLOWED_STEPS = 3 }; // as far as a field that is masked and then shifted
    const Dag *dag = &builder->dag;
    for (unsigned high = 0; high < 2; high++) {
        unsigned op = node_at(dag, node->args[high])->op;
        if (op != OP_SHL && op != OP_MUL && op != OP_ADD)
            continue;
        uint64_t lowest_bit = UINT64_C(1) << low_zero_bits(dag, node->args[high], FOLLOWED_STEPS);
        if (range_max(node_at(dag, node->args[1 - high])->range) < lowest_bit)
            return build_binary(builder, OP_ADD, node->args[0], node->args[1]);
    }
    return 0;
}

static DagId fold_binary(DagBuilder *builder, const DagNode *node) {
    const Dag *dag = &builder->dag;
    uint32_t k;
    if (node->args[0] == node->args[1])
        return fold_equal_args(builder, node);
    if (node_constant(dag, node->args[1], &k))
        return fold_with_constant(builder, node->op, node->args[0], k);
    if (node->op == OP_LT && node_equals(dag, node->args[0], 0) &&
        node_is_boolean(dag, node->args[1]))
        return node->args[1];
    DagId id = node->op == OP_OR || node->op == OP_XOR ? fold_disjoint_bits(builder, node) : 0;
    bool joins_tests = node->op == OP_AND || node->op == OP_OR || node->op == OP_LT;
    return !id && joins_tests ? fold_two_bounds(builder, node) : id;
}

static DagId fold_multiply_add(DagBuilder *builder, const DagNode *node) {
    const Dag *dag = &builder->dag;
    if (node_equals(dag, node->args[1], 0))
        return node->args[2];
    if (node_equals(dag, node->args[1], 1))
        return build_binary(builder, OP_ADD, node->args[0], node->args[2]);
    if (node_equals(dag, node->args[2], 0))
        return build_binary(builder, OP_MUL, node->args[0], node->args[1]);
    return 0;
}

// The simplest value that is zero just where the test is, or just where it is not.
static DagId strip_test(const Dag *dag, DagId test, bool *is_negated) {
    for (*is_negated = false;;) {
        const DagNode *node = node_at(dag, test);
        if (node->op == OP_LT && node_equals(dag, node->args[0], 0)) {
            test = node->args[1];
        } else if ((node->op == OP_EQ && node_equals(dag, node->args[1], 0)) ||
                   (node->op == OP_XOR && node_equals(dag, node->args[1], 1) &&
                    node_is_boolean(dag, node->args[0]))) {
            test = node->args[0];
            *is_negated = !*is_negated;
        } else {
            return test;
        }
    }
}

// `c ? t + y : t` is `t + (c ? y : 0)`, so that a running total waits for one operation and not
// two. `changed` is the side with the operation.
static DagId fold_accumulation(DagBuilder *builder, const DagNode *select, unsigned changed) {
    DagId total = select->args[3 - changed];
    DagNode step = *node_at(&builder->dag, select->args[changed]);
    bool ignores_zero =
        step.op == OP_ADD || step.op == OP_SUB || step.op == OP_XOR || step.op == OP_OR;
    if (op_commutes(step.op) && step.args[1] == total)
        swap_args(&step, 0);
    if (!ignores_zero || step.args[0] != total)
        return 0;
    DagNode term = *select;
    term.args[changed] = step.args[1];
    term.args[3 - changed] = build_constant(builder, 0, select->is_vector);
    return build_binary(builder, step.op, total, build(builder, term));
}

// `c ? t + x : t + y` is `t + (c ? x : y)`, for the same reason. One side may subtract.
static DagId fold_common_total(DagBuilder *builder, const DagNode *select) {
    const Dag *dag = &builder->dag;
    DagNode set = *node_at(dag, select->args[1]), clear = *node_at(dag, select->args[2]);
    bool both_add =
        (set.op == OP_ADD || set.op == OP_SUB) && (clear.op == OP_ADD || clear.op == OP_SUB);
    if (!both_add && (set.op != clear.op || set.op != OP_XOR))
        return 0;
    if (set.args[0] != clear.args[0] || !node_at(dag, set.args[0])->range.span)
        return 0;
    // The choice of a node's child keeps its form, for the passes that follow descents.
    if (!node_at(dag, set.args[1])->range.span && !node_at(dag, clear.args[1])->range.span &&
        node_at(dag, set.args[0])->op != NODE_INPUT)
        return 0;
    if (set.op != clear.op) {
        DagNode *odd = set.op == OP_SUB ? &set : &clear;
        odd->op = OP_ADD;
        odd->args[1] =
            build_binary(builder, OP_SUB, build_constant(builder, 0, odd->is_vector), odd->args[1]);
    }
    return build_binary(builder, set.op, set.args[0],
                        build_select(builder, select->args[0], set.args[1], clear.args[1]));
}

// A value that many tests may set to one constant, such as a flag, waits for one select and not for
// each: `a ? k : (b ? k : t)` tests `a | b`, and `a ? (b ? k : t) : t` tests `a & b`.
static DagId fold_flag(DagBuilder *builder, const DagNode *select) {
    const Dag *dag = &builder->dag;
    for (unsigned side = 1; side <= 2; side++) {
        DagNode inner = *node_at(dag, select->args[side]);
        if (inner.op != OP_SELECT || inner.args[3 - side] != select->args[3 - side] ||
            node_at(dag, inner.args[1])->range.span || !node_is_boolean(dag, select->args[0]) ||
            !node_is_boolean(dag, inner.args[0]))
            continue;
        inner.args[0] =
            build_binary(builder, side == 1 ? OP_AND : OP_OR, inner.args[0], select->args[0]);
        return build(builder, inner);
    }
    return 0;
}

static DagId fold_select(DagBuilder *builder, DagNode *node) {
    const Dag *dag = &builder->dag;
    bool is_negated;
    node->args[0] = strip_test(dag, node->args[0], &is_negated);
    if (is_negated)
        swap_args(node, 1);
    for (unsigned side = 1; side <= 2; side++) {
        const DagNode *inner = node_at(dag, node->args[side]);
        if (inner->op == OP_SELECT && inner->args[0] == node->args[0])
            node->args[side] = inner->args[side];
    }
    Range test = node_at(dag, node->args[0])->range;
    if (range_min(test) > 0 || node->args[1] == node->args[2])
        return node->args[1];
    if (range_max(test) == 0)
        return node->args[2];
    if (range_max(test) == 1 && node_equals(dag, node->args[1], 1) &&
        node_equals(dag, node->args[2], 0))
        return node->args[0];
    // Where the two sides are equal, either will do.
    const DagNode *same = node_at(dag, node->args[0]);
    if ((same->op == OP_EQ || same->op == OP_XOR) &&
        MIN(same->args[0], same->args[1]) == MIN(node->args[1], node->args[2]) &&
        MAX(same->args[0], same->args[1]) == MAX(node->args[1], node->args[2]))
        return node->args[same->op == OP_EQ ? 2 : 1];
    DagId folded = fold_accumulation(builder, node, 1);
    folded = folded ? folded : fold_accumulation(builder, node, 2);
    folded = folded ? folded : fold_flag(builder, node);
    return folded ? folded : fold_common_total(builder, node);
}

// A jump cannot swap its targets here, but it tests `a != b` as well by an xor.
static void fold_branch(DagBuilder *builder, DagNode *node) {
    bool is_negated;
    DagId test = strip_test(&builder->dag, node->args[0], &is_negated);
    const DagNode *inner = node_at(&builder->dag, test);
    if (!is_negated)
        node->args[0] = test;
    else if (inner->op == OP_EQ)
        node->args[0] = build_binary(builder, OP_XOR, inner->args[0], inner->args[1]);
}

// False unless that lane follows from constants within a few steps.
static bool find_lane_value(const Dag *dag, DagId id, unsigned lane, unsigned steps,
                            uint32_t *value) {
    const DagNode *node = node_at(dag, id);
    if (node_constant(dag, node->op == NODE_PACK ? node->args[lane] : id, value))
        return true;
    uint32_t args[3] = {0};
    bool is_known = steps && node_is_lanewise(node);
    for (unsigned i = 0; i < node->arg_count && is_known; i++)
        is_known = find_lane_value(dag, node->args[i], lane, steps - 1, &args[i]);
    return is_known && op_fold(node->op, args[0], args[1], args[2], value);
}

// Vectors of unlike constants are not folded, since each would take eight more. But a gather by
// one, as in a wide loop that is written out, should know its words.
static void fold_address(DagBuilder *builder, DagNode *access) {
    enum { FOLLOWED_STEPS = 5 }; // a counter, an offset, a wrap and a base
    const DagNode *lane = node_at(&builder->dag, access->args[0]);
    uint32_t address;
    if (lane->op == NODE_LANE &&
        find_lane_value(&builder->dag, lane->args[0], lane->number, FOLLOWED_STEPS, &address))
        access->args[0] = build_constant(builder, address, false);
}

DagId fold_arithmetic(DagBuilder *builder, DagNode *node) {
    if (node->op == OP_COND_JUMP)
        fold_branch(builder, node);
    if (node_accesses_memory(node))
        fold_address(builder, node);
    if (!node_is_lanewise(node))
        return 0;
    DagId id = fold_constants(builder, node);
    if (!id)
        id = fold_broadcasts(builder, node);
    if (id)
        return id;
    if (node->op == OP_SELECT)
        return fold_select(builder, node);
    if ((op_commutes(node->op) || node->op == OP_MULTIPLY_ADD) &&
        node_at(&builder->dag, node->args[0])->range.span == 0)
        swap_args(node, 0);
    return node->op == OP_MULTIPLY_ADD ? fold_multiply_add(builder, node)
                                       : fold_binary(builder, node);
}
