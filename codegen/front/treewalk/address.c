// From path bits to nodes and addresses. No index is kept: each address is made from the last one
// and the bits since, in one operation where selects can supply the rest.
#include "codegen/front/treewalk/builder.h"

// constant + the weight of each path bit whose flag is set.
typedef struct {
    uint32_t constant;
    struct {
        uint32_t depth, weight;
    } terms[MAX_HEIGHT + 1];
    uint32_t count;
} PathSum;

typedef enum { LEAF_NUMBER, LEAF_NODE, LEAF_ENCODED_NODE } LeafKind;

static Word parity_op(WalkBuilder *builder, const WalkerGroup *group, Op op, Word hashed, Word b,
                      Word c) {
    Origin user = builder->ir->origin;
    ir_set_purpose(builder->ir, "parity");
    Word flag = group_op(builder, group, op, hashed, b, c);
    builder->ir->origin = user;
    return flag;
}

Word bit_flag(WalkBuilder *builder, WalkerGroup *group, uint32_t depth) {
    PathBit *bit = &group->bits[depth];
    if (bit->flag == IR_NONE)
        bit->flag = parity_op(builder, group, OP_VAND, bit->hashed, splat(builder, 1), 0);
    return bit->flag;
}

Word bit_condition(WalkBuilder *builder, WalkerGroup *group, uint32_t depth) {
    PathBit *bit = &group->bits[depth];
    if (!bit->alternates)
        return bit_flag(builder, group, depth);
    if (bit->alternating_flag == IR_NONE) {
        Word top = splat(builder, TOP_BIT);
        bit->alternating_flag =
            parity_op(builder, group, OP_MULTIPLY_ADD, bit->hashed, top, odd_top_bits(builder));
    }
    return bit->alternating_flag;
}

void pick_add_bit(WalkBuilder *builder, WalkerGroup *group, uint32_t depth) {
    const PathBit *bit = &group->bits[depth];
    unsigned inverted = (bit->is_inverted ? ALL_LANES : 0) ^ (bit->alternates ? ODD_LANES : 0);
    pick_add_condition(builder->ir, &group->pick, bit_condition(builder, group, depth),
                       (LaneMask)inverted);
}

static void add_term(PathSum *sum, uint32_t depth, uint32_t weight, bool is_inverted) {
    sum->constant += is_inverted ? weight : 0;
    sum->terms[sum->count].depth = depth;
    sum->terms[sum->count++].weight = is_inverted ? -weight : weight;
}

// base + stride * (the bits from depth `from` up to `to`, read as a number).
static PathSum path_sum(const WalkerGroup *group, uint32_t from, uint32_t to, uint32_t base,
                        uint32_t stride) {
    PathSum sum = {.constant = base};
    for (uint32_t depth = from; depth < to; depth++)
        add_term(&sum, depth, stride << (to - 1 - depth), group->bits[depth].is_inverted);
    return sum;
}

static Word leaf_vector(WalkBuilder *builder, LeafKind leaf, uint32_t even, uint32_t odd) {
    bool is_encoded = leaf == LEAF_ENCODED_NODE;
    if (leaf == LEAF_NUMBER)
        return constant_pair(builder, even, odd);
    return even == odd ? node_splat(builder, even, is_encoded)
                       : node_pair(builder, even, odd, is_encoded);
}

// Chooses among the sum's values over its first `count` terms, which are added to `even` or `odd`
// by the lane. The last term is the root of the tree, since it is the last to be known.
static Word select_lanes(WalkBuilder *builder, WalkerGroup *group, const PathSum *sum,
                         uint32_t count, uint32_t even, uint32_t odd, LeafKind leaf) {
    if (!count)
        return leaf_vector(builder, leaf, even, odd);
    uint32_t depth = sum->terms[count - 1].depth;
    uint32_t weight = sum->terms[count - 1].weight;
    bool alternates = group->bits[depth].alternates;
    bool has_plain_leaves = count == 1 && !alternates && even == odd;
    Word flag = bit_condition(builder, group, depth);
    if (has_plain_leaves && leaf == LEAF_NUMBER && even == 0 && weight == 1)
        return flag;
    Word clear =
        select_lanes(builder, group, sum, count - 1, even, odd + (alternates ? weight : 0), leaf);
    if (has_plain_leaves && leaf != LEAF_NUMBER && group->select_trade >= TRADE_NODES) {
        Word difference =
            node_difference_splat(builder, even + weight, even, leaf == LEAF_ENCODED_NODE);
        return group_op(builder, group, OP_MULTIPLY_ADD, flag, difference, clear);
    }
    Word set = select_lanes(builder, group, sum, count - 1, even + weight,
                            odd + (alternates ? 0 : weight), leaf);
    return group_op(builder, group, OP_VSELECT, flag, set, clear);
}

static Word select_tree(WalkBuilder *builder, WalkerGroup *group, const PathSum *sum,
                        uint32_t count, uint32_t value, LeafKind leaf) {
    return select_lanes(builder, group, sum, count, value, value, leaf);
}

Word select_node(WalkBuilder *builder, WalkerGroup *group, uint32_t depth, bool is_encoded) {
    PathSum node = path_sum(group, 0, depth, (1U << depth) - 1, 1);
    return select_tree(builder, group, &node, depth, node.constant,
                       is_encoded ? LEAF_ENCODED_NODE : LEAF_NODE);
}

Word select_address(WalkBuilder *builder, WalkerGroup *group, uint32_t depth, uint32_t base,
                    uint32_t stride) {
    PathSum sum = path_sum(group, 0, depth, base, stride);
    return select_tree(builder, group, &sum, depth, sum.constant, LEAF_NUMBER);
}

// a * factor + b, off valu's multiplier where the factor allows.
static Word scale_add(WalkBuilder *builder, const WalkerGroup *group, Word a, uint32_t factor,
                      Word b) {
    if (factor == 1 || factor == UINT32_MAX)
        return group_op(builder, group, factor == 1 ? OP_VADD : OP_VSUB, b, a, 0);
    return group_op(builder, group, OP_MULTIPLY_ADD, a, splat(builder, factor), b);
}

// Adds `anchor * factor` to the sum of all the terms, all by selects.
static Word add_selected(WalkBuilder *builder, WalkerGroup *group, Word anchor, uint32_t factor,
                         PathSum sum) {
    uint32_t last = sum.count - 1;
    bool subtracts = factor == 1 && sum.terms[last].weight == UINT32_MAX;
    for (uint32_t i = 0; subtracts && i < sum.count; i++)
        sum.terms[i].weight = -sum.terms[i].weight;
    sum.constant = subtracts ? -sum.constant : sum.constant;
    if (!sum.constant && sum.terms[last].weight == 1) {
        // At the leaves, the last bit's flag is itself a choice between 0 and 1.
        PathSum forward = sum;
        sum.terms[0] = forward.terms[last];
        sum.terms[last] = forward.terms[0];
    }
    Word selected = select_tree(builder, group, &sum, sum.count, sum.constant, LEAF_NUMBER);
    return subtracts ? scale_add(builder, group, selected, UINT32_MAX, anchor)
                     : scale_add(builder, group, anchor, factor, selected);
}

// anchor * factor + sum. There need be no anchor.
static Word evaluate(WalkBuilder *builder, WalkerGroup *group, Word anchor, uint32_t factor,
                     const PathSum *sum) {
    uint32_t most =
        group->select_trade >= TRADE_ADDRESSES ? 0 : TRADE_ADDRESSES - group->select_trade;
    uint32_t selected = MIN(sum->count, most);
    bool is_one_flag = sum->count == 1 && !sum->constant && sum->terms[0].weight == 1;
    if (anchor != IR_NONE && (selected == sum->count || is_one_flag))
        return add_selected(builder, group, anchor, factor, *sum);

    Word total;
    if (anchor != IR_NONE && factor == 1 && !sum->constant) {
        selected = 0;
        total = anchor;
    } else {
        total = select_tree(builder, group, sum, selected, sum->constant, LEAF_NUMBER);
        if (anchor != IR_NONE)
            total = scale_add(builder, group, anchor, factor, total);
    }
    for (uint32_t i = selected; i < sum->count; i++) {
        Word flag = bit_flag(builder, group, sum->terms[i].depth);
        total = scale_add(builder, group, flag, sum->terms[i].weight, total);
    }
    return total;
}

static Word set_anchor(WalkerGroup *group, Anchor anchor) {
    group->anchors[1] = group->anchors[0];
    group->anchors[0] = anchor;
    return anchor.vector;
}

Word position_address(WalkBuilder *builder, WalkerGroup *group, uint32_t depth, uint32_t base,
                      uint32_t stride) {
    Anchor from = {.vector = IR_NONE};
    uint32_t factor = 0;
    for (size_t i = 0; !factor && i < COUNT_OF(group->anchors); i++) {
        const Anchor *anchor = &group->anchors[i];
        if (anchor->vector != IR_NONE)
            factor = (stride << (depth - anchor->depth)) / anchor->stride;
        from = factor ? *anchor : from;
    }
    PathSum sum = path_sum(group, from.depth, depth, base - factor * from.base, stride);
    Word vector = evaluate(builder, group, from.vector, factor, &sum);
    return set_anchor(group, (Anchor){vector, depth, base, stride});
}

static Word set_record_anchor(WalkerGroup *group, const RecordLevel *level, Word address) {
    return set_anchor(
        group, (Anchor){address, level->depth, level->base - RECORD_IN_WINDOW, level->stride});
}

// Two path bits in one operation and one select: (seed + hashed * 2^31) % modulus.
// - The multiply-add stands in for the last bit's parity. It flips the seed's top bit or not, and
//   2^31 leaves the stride under either modulus, so it steps to the neighbouring record.
// - The bit before selects the modulus, and the seed's two remainders are two records apart.
uint32_t record_seed(const WalkBuilder *builder, const RecordLevel *level, uint32_t position) {
    uint32_t address = level->base - RECORD_IN_WINDOW + 4 * position * level->stride;
    uint32_t pair = 2 * level->stride;
    bool swaps_pairs = bit_is_inverted(builder, level->depth - 2);
    uint32_t seed = address + (swaps_pairs ? pair : 0);
    while (seed % level_modulus(level, 1) != address + (swaps_pairs ? 0 : pair))
        seed += level_modulus(level, 0);
    return seed + (bit_is_inverted(builder, level->depth - 1) ? TOP_BIT : 0);
}

static Word remainder_address(WalkBuilder *builder, WalkerGroup *group, const RecordLevel *level,
                              Word seed) {
    uint32_t first = level_modulus(level, 0);
    PathSum moduli = {0};
    add_term(&moduli, level->depth - 2, level_modulus(level, 1) - first, false);
    Word modulus = select_tree(builder, group, &moduli, 1, first, LEAF_NUMBER);
    Word hashed = group->bits[level->depth - 1].hashed;
    Word dividend = scale_add(builder, group, hashed, TOP_BIT, seed);
    return set_record_anchor(group, level, group_op(builder, group, OP_VMOD, dividend, modulus, 0));
}

// Two path bits in one operation and one select: `hashed | ~1` is the flag minus 2, which is never
// zero, so its product with either of two shifts gives four different offsets.
static Word shifted_address(WalkBuilder *builder, WalkerGroup *group, const RecordLevel *level) {
    PathSum shifts = {0};
    add_term(&shifts, level->depth - 2, (uint32_t)(level->shift[0] - level->shift[1]), false);
    Word shift = select_tree(builder, group, &shifts, 1, (uint32_t)-level->shift[0], LEAF_NUMBER);
    Word steps = rare_constant_op(builder, group, OP_OR, group->bits[level->depth - 1].hashed, ~1U);
    return group_op(builder, group, OP_MULTIPLY_ADD, shift, steps, group->record);
}

// Two path bits in no operation. The pick of the child has the first of them already.
static Word picked_address(WalkBuilder *builder, WalkerGroup *group, const RecordLevel *level) {
    ir_set_purpose(builder->ir, "pick");
    pick_add_bit(builder, group, level->depth - 1);
    return set_record_anchor(group, level, pick_from_windows(builder, group, FIRST_POINTER));
}

bool level_takes_selected_seeds(const WalkBuilder *builder, const WalkerGroup *group,
                                const RecordLevel *level) {
    return builder->plan->address_shortcuts && level->depth == 3 &&
           builder->plan->select_depths == 3 && level_is_below_moduli(level) &&
           group->select_trade < TRADE_ADDRESSES;
}

Word record_address(WalkBuilder *builder, WalkerGroup *group, const RecordLevel *level) {
    bool is_first = level->depth == builder->plan->select_depths;
    if (level->order == ORDER_SHIFTED)
        return shifted_address(builder, group, level);
    if (!is_first && level[-1].has_pointers && group->picks_pointers)
        return picked_address(builder, group, level);
    if (!is_first && level[-1].has_seeds)
        return remainder_address(builder, group, level, group->seeds);
    if (!level_takes_selected_seeds(builder, group, level))
        return position_address(builder, group, level->depth, level->base - RECORD_IN_WINDOW,
                                level->stride);
    PathSum seeds = path_sum(group, 0, 1, record_seed(builder, level, 0), 4 * level->stride);
    return remainder_address(builder, group, level,
                             select_tree(builder, group, &seeds, 1, seeds.constant, LEAF_NUMBER));
}
