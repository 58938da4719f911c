// From path bits to addresses. No index is kept: each address is made from the last one and the
// bits since. Their part is stated as a sum, which the selects pass can take over.
#include "codegen/front/treewalk/builder.h"
#include "codegen/passes/estimate.h"
#include "codegen/passes/selects.h"

// constant + the weight of each path bit whose flag is set.
typedef struct {
    uint32_t constant;
    struct {
        uint32_t depth, weight;
    } terms[MAX_HEIGHT + 1];
    uint32_t count;
} PathSum;

DagId bit_flag(WalkBuilder *builder, const WalkerGroup *group, uint32_t depth) {
    const PathBit *bit = &group->bits[depth];
    Origin user = builder->graph.origin;
    set_purpose(builder, "parity");
    DagId flag = bit->is_early ? build_early_parity(&builder->graph, bit->hashed)
                               : build_parity(&builder->graph, bit->hashed, bit->may_alternate);
    builder->graph.origin = user;
    return flag;
}

DagId bit_condition(WalkBuilder *builder, const WalkerGroup *group, uint32_t depth) {
    const PathBit *bit = &group->bits[depth];
    set_purpose(builder, "parity");
    return bit->may_alternate ? build_alternating_parity(&builder->graph, bit->hashed)
                              : bit_flag(builder, group, depth);
}

void pick_add_bit(WalkBuilder *builder, WalkerGroup *group, uint32_t depth) {
    const PathBit *bit = &group->bits[depth];
    DagId flag = bit_condition(builder, group, depth);
    set_purpose(builder, "pick");
    unsigned inverted = (bit->is_inverted ? ALL_LANES : 0) ^ (bit->may_alternate ? ODD_LANES : 0);
    pick_add_condition(&builder->graph, &group->pick, flag, (LaneMask)inverted);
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

// Adds the terms from `first` up to `end`.
static DagId add_terms(WalkBuilder *builder, const WalkerGroup *group, const PathSum *sum,
                       uint32_t first, uint32_t end, DagId total) {
    for (uint32_t i = first; i < end; i++)
        total = build_scaled_sum(&builder->graph, bit_flag(builder, group, sum->terms[i].depth),
                                 sum->terms[i].weight, total);
    return total;
}

// The constant and the first terms.
static DagId build_sum(WalkBuilder *builder, const WalkerGroup *group, const PathSum *sum,
                       uint32_t count) {
    return add_terms(builder, group, sum, 0, count,
                     build_constant(&builder->graph, sum->constant, true));
}

// `if_clear`, or `if_set` where the bit's flag is.
static DagId choose_by_bit(WalkBuilder *builder, const WalkerGroup *group, uint32_t depth,
                           uint32_t if_clear, uint32_t if_set) {
    PathSum sum = {.constant = if_clear};
    add_term(&sum, depth, if_set - if_clear, false);
    return build_sum(builder, group, &sum, 1);
}

// anchor * factor + sum, where the sum is short enough to be all selects.
static DagId add_short_sum(WalkBuilder *builder, const WalkerGroup *group, DagId anchor,
                           uint32_t factor, PathSum sum) {
    uint32_t last = sum.count - 1;
    bool subtracts = factor == 1 && sum.terms[last].weight == UINT32_MAX;
    for (uint32_t i = 0; subtracts && i < sum.count; i++)
        sum.terms[i].weight = -sum.terms[i].weight;
    sum.constant = subtracts ? -sum.constant : sum.constant;
    if (!sum.constant && sum.terms[last].weight == 1) {
        // The last bit's flag starts the sum for nothing.
        PathSum forward = sum;
        sum.terms[0] = forward.terms[last];
        sum.terms[last] = forward.terms[0];
    }
    DagId newer = build_sum(builder, group, &sum, sum.count);
    if (group->shifts_pointers && factor == 1)
        return op_in_place(builder, group, subtracts ? OP_SUB : OP_ADD, anchor, newer);
    return subtracts ? build_binary(&builder->graph, OP_SUB, anchor, newer)
                     : build_scaled_sum(&builder->graph, anchor, factor, newer);
}

// anchor * factor + sum. There need be no anchor.
static DagId evaluate(WalkBuilder *builder, const WalkerGroup *group, DagId anchor, uint32_t factor,
                      const PathSum *sum, bool is_urgent) {
    enum { SHORT_SUM = 2 }; // terms
    if (!anchor)
        return build_sum(builder, group, sum, sum->count);
    // A sum that will stay arithmetic may as well be quick.
    const RegionFacts *facts = &builder->graph.dag.facts;
    is_urgent |=
        even_share(facts->plan.arithmetic_steps, group->index, facts->groups) >= STEP_NO_SUMS;
    bool is_one_flag = sum->count == 1 && !sum->constant && sum->terms[0].weight == 1;
    if (is_one_flag || (sum->count <= SHORT_SUM && !is_urgent))
        return add_short_sum(builder, group, anchor, factor, *sum);
    uint32_t first = is_urgent || (factor == 1 && !sum->constant) ? 0 : SHORT_SUM;
    DagId total =
        build_scaled_sum(&builder->graph, anchor, factor, build_sum(builder, group, sum, first));
    return add_terms(builder, group, sum, first, sum->count, total);
}

static DagId set_anchor(WalkerGroup *group, Anchor anchor) {
    group->anchors[1] = group->anchors[0];
    group->anchors[0] = anchor;
    return anchor.vector;
}

DagId position_address(WalkBuilder *builder, WalkerGroup *group, uint32_t depth, uint32_t base,
                       uint32_t stride, bool is_urgent) {
    Anchor from = {0};
    uint32_t factor = 0;
    for (size_t i = 0; !factor && i < COUNT_OF(group->anchors); i++) {
        const Anchor *anchor = &group->anchors[i];
        if (anchor->vector)
            factor = (stride << (depth - anchor->depth)) / anchor->stride;
        from = factor ? *anchor : from;
    }
    PathSum sum = path_sum(group, from.depth, depth, base - factor * from.base, stride);
    DagId vector = evaluate(builder, group, from.vector, factor, &sum, is_urgent);
    return set_anchor(group, (Anchor){vector, depth, base, stride});
}

static DagId set_record_anchor(WalkerGroup *group, const RecordLevel *level, DagId address) {
    return set_anchor(
        group, (Anchor){address, level->depth, level->base - RECORD_IN_WINDOW, level->stride});
}

// All the numbers that leave some remainders: `least`, and every `period` from there on.
typedef struct {
    int64_t least, period;
} Seeds;

// A multiple of the period, by what it leaves under a modulus.
typedef struct {
    int64_t remainder, periods;
} SeedStep;

// Some of the seeds must leave it. Euclid's algorithm finds the finest step between remainders.
static void keep_remainder(Seeds *seeds, uint32_t modulus, uint32_t remainder) {
    SeedStep step = {modulus, 0}, next = {seeds->period % modulus, 1};
    while (next.remainder) {
        int64_t times = step.remainder / next.remainder;
        SeedStep rest = {step.remainder - times * next.remainder,
                         step.periods - times * next.periods};
        step = next;
        next = rest;
    }
    int64_t cycle = modulus / step.remainder;
    int64_t periods = (remainder - seeds->least % modulus) / step.remainder * step.periods % cycle;
    seeds->least += (periods + cycle) % cycle * seeds->period;
    seeds->period *= cycle;
}

// Keeps those that lead to the two left records below `position`, each under its modulus.
static void narrow_seeds(Seeds *seeds, const WalkBuilder *builder, const RecordLevel *level,
                         uint32_t position) {
    Moduli moduli = level_moduli(level);
    for (unsigned flag = 0; flag < 2; flag++) {
        uint32_t left = 4 * position + 2 * (flag ^ bit_is_inverted(builder, level->depth - 2));
        uint32_t address = level->base - RECORD_IN_WINDOW + record_offset(level, left);
        keep_remainder(seeds, moduli.of[flag], address);
    }
}

// Two path bits in one operation and one select: (seed + hashed * 2^31) % modulus.
// - The multiply-add stands in for the last bit's parity. It flips the seed's top bit or not, and
//   under either modulus 2^31 is the step to the neighbouring record.
// - The bit before selects the modulus, and the seed's two remainders are two records apart.
// The moduli of a split level and of its narrow half are so small that one seed serves both.
uint32_t record_seed(const WalkBuilder *builder, const RecordLevel *level, uint32_t position) {
    const RecordLevel *wide = builder->tables.levels, *narrow = &builder->tables.last_level;
    Seeds seeds = {0, 1};
    narrow_seeds(&seeds, builder, level, position);
    if (level->depth == wide->depth && wide->order == ORDER_SPLIT) {
        Seeds shared = seeds;
        narrow_seeds(&shared, builder, level->order == ORDER_SPLIT ? narrow : wide, position);
        seeds = shared.least < TOP_BIT ? shared : seeds;
    }
    return (uint32_t)seeds.least + (bit_is_inverted(builder, level->depth - 1) ? TOP_BIT : 0);
}

static DagId remainder_address(WalkBuilder *builder, WalkerGroup *group, const RecordLevel *level,
                               DagId seed) {
    DagBuilder *graph = &builder->graph;
    Moduli moduli = level_moduli(level);
    DagId modulus = choose_by_bit(builder, group, level->depth - 2, moduli.of[0], moduli.of[1]);
    DagId dividend = build_scaled_sum(graph, group->bits[level->depth - 1].hashed, TOP_BIT, seed);
    return set_record_anchor(
        group, level, build_partial_division(graph, OP_MOD, dividend, modulus, group->lanes));
}

// Two path bits in one operation and one select: `hashed | ~1` is the flag minus 2, which is never
// zero, so its product with either of two shifts gives four different offsets.
static DagId shifted_address(WalkBuilder *builder, WalkerGroup *group, const RecordLevel *level) {
    DagId shift = choose_by_bit(builder, group, level->depth - 2, (uint32_t)-level->shift[0],
                                (uint32_t)-level->shift[1]);
    DagId steps =
        rare_constant_op(builder, group, OP_OR, group->bits[level->depth - 1].hashed, ~1U);
    return build_multiply_add(&builder->graph, shift, steps, group->record);
}

// Two path bits in no operation. The pick of the child has the first of them already.
static DagId picked_address(WalkBuilder *builder, WalkerGroup *group, const RecordLevel *level) {
    pick_add_bit(builder, group, level->depth - 1);
    return set_record_anchor(group, level, pick_from_windows(builder, group, FIRST_POINTER));
}

bool level_takes_selected_seeds(const WalkBuilder *builder, const RecordLevel *level) {
    return builder->plan->address_shortcuts && level->depth == REMAINDER_DEPTH &&
           builder->plan->select_depths == REMAINDER_DEPTH && level_is_below_moduli(level);
}

DagId record_address(WalkBuilder *builder, WalkerGroup *group, const RecordLevel *level) {
    bool is_first = level->depth == builder->plan->select_depths;
    if (level->order == ORDER_SHIFTED)
        return shifted_address(builder, group, level);
    if (!is_first && level[-1].has_pointers && group->picks_pointers)
        return picked_address(builder, group, level);
    if (!is_first && level[-1].has_seeds)
        return remainder_address(builder, group, level, group->seeds);
    if (!level_takes_selected_seeds(builder, level))
        return position_address(builder, group, level->depth, level->base - RECORD_IN_WINDOW,
                                level->stride, false);
    bool is_inverted = bit_is_inverted(builder, 0);
    return remainder_address(builder, group, level,
                             choose_by_bit(builder, group, 0,
                                           record_seed(builder, level, is_inverted),
                                           record_seed(builder, level, !is_inverted)));
}
