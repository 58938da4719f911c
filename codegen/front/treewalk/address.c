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

// Chooses among the sum's values over its first `count` terms. The last of them is the root of the
// tree, since it is the last to be known.
static Word select_tree(WalkBuilder *builder, WalkerGroup *group, const PathSum *sum,
                        uint32_t count, uint32_t value, LeafKind leaf) {
    bool is_encoded = leaf == LEAF_ENCODED_NODE;
    if (!count)
        return leaf == LEAF_NUMBER ? splat(builder, value) : node_splat(builder, value, is_encoded);
    uint32_t depth = sum->terms[count - 1].depth;
    uint32_t if_set = value + sum->terms[count - 1].weight;
    if (count == 1 && group->bits[depth].alternates) {
        Word condition = bit_condition(builder, group, depth);
        Word pair = leaf == LEAF_NUMBER ? constant_pair(builder, value, if_set)
                                        : node_pair(builder, value, if_set, is_encoded);
        return group_op(builder, group, OP_VSELECT, condition, pair + 1, pair);
    }
    Word flag = bit_flag(builder, group, depth);
    if (count == 1 && leaf == LEAF_NUMBER && value == 0 && if_set == 1)
        return flag;
    Word clear = select_tree(builder, group, sum, count - 1, value, leaf);
    if (count == 1 && leaf != LEAF_NUMBER && group->select_trade >= TRADE_NODES) {
        Word difference = node_difference_splat(builder, if_set, value, is_encoded);
        return group_op(builder, group, OP_MULTIPLY_ADD, flag, difference, clear);
    }
    Word set = select_tree(builder, group, sum, count - 1, if_set, leaf);
    return group_op(builder, group, OP_VSELECT, flag, set, clear);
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

// Two path bits in one operation and one select: (seed + hashed * 2^31) % modulus.
// - The multiply-add stands in for the last bit's parity. It flips the seed's top bit or not, and
//   2^31 leaves RECORD_WORDS under either modulus, so it steps to the neighbouring record.
// - The bit before selects the modulus, and the seed's two remainders are two records apart.
// This gives the seed for four records whose first window is at `address`.
static uint32_t remainder_seed(const WalkBuilder *builder, uint32_t depth, uint32_t address) {
    uint32_t pair = 2 * RECORD_WORDS;
    bool swaps_pairs = bit_is_inverted(builder, depth - 2);
    uint32_t seed = address + (swaps_pairs ? pair : 0);
    while (seed % MODULUS_1 != address + (swaps_pairs ? 0 : pair))
        seed += MODULUS_0;
    return seed + (bit_is_inverted(builder, depth - 1) ? TOP_BIT : 0);
}

static Word remainder_address(WalkBuilder *builder, WalkerGroup *group, const RecordLevel *level,
                              Word seed) {
    PathSum moduli = {0};
    add_term(&moduli, level->depth - 2, MODULUS_1 - MODULUS_0, false);
    Word modulus = select_tree(builder, group, &moduli, 1, MODULUS_0, LEAF_NUMBER);
    Word hashed = group->bits[level->depth - 1].hashed;
    Word dividend = scale_add(builder, group, hashed, TOP_BIT, seed);
    Word address = group_op(builder, group, OP_VMOD, dividend, modulus, 0);
    return set_anchor(
        group, (Anchor){address, level->depth, level->base - RECORD_IN_WINDOW, RECORD_WORDS});
}

// Two path bits in one operation and one select: `hashed | ~1` is the flag minus 2, which is never
// zero, so its product with either of two shifts gives four different offsets.
static Word shifted_address(WalkBuilder *builder, WalkerGroup *group, const RecordLevel *level) {
    PathSum shifts = {0};
    add_term(&shifts, level->depth - 2, (uint32_t)(level->shift[0] - level->shift[1]), false);
    Word shift = select_tree(builder, group, &shifts, 1, (uint32_t)-level->shift[0], LEAF_NUMBER);
    Word hashed = group->bits[level->depth - 1].hashed;
    Word steps = group_op(builder, group, OP_VOR, hashed, splat(builder, ~1U), 0);
    return group_op(builder, group, OP_MULTIPLY_ADD, shift, steps, group->record);
}

uint32_t record_pointer(const WalkBuilder *builder, uint32_t level, uint32_t position) {
    const RecordLevel *next = &builder->tables.levels[level + 1];
    return remainder_seed(builder, next->depth,
                          next->base - RECORD_IN_WINDOW + 4 * position * RECORD_WORDS);
}

Word record_address(WalkBuilder *builder, WalkerGroup *group, uint32_t index) {
    const RecordLevel *level = &builder->tables.levels[index];
    uint32_t first_window = level->base - RECORD_IN_WINDOW;
    if (level->order == ORDER_SHIFTED)
        return shifted_address(builder, group, level);
    if (index && level[-1].has_pointers)
        return remainder_address(builder, group, level, group->pointers);
    bool seeds_by_select = builder->plan->address_shortcuts && level->depth == 3 && !index &&
                           level_is_below_moduli(level) && group->select_trade < TRADE_ADDRESSES;
    if (!seeds_by_select)
        return position_address(builder, group, level->depth, first_window, RECORD_WORDS);
    PathSum seeds = path_sum(group, 0, 1, remainder_seed(builder, level->depth, first_window),
                             4 * RECORD_WORDS);
    return remainder_address(builder, group, level,
                             select_tree(builder, group, &seeds, 1, seeds.constant, LEAF_NUMBER));
}
