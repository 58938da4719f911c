// The three ways to find each walker's node, and to xor it into the walker's value.
#include "codegen/front/treewalk/builder.h"

void load_window(WalkBuilder *builder, Word window, Word address, LaneMask useful,
                 MemoryRange range) {
    IrOp *load = ir_add(builder->ir, OP_VLOAD, window, address, 0, 0);
    load->lanes = useful;
    load->memory = range;
}

void mix_lane(WalkBuilder *builder, const WalkerGroup *group, Word mixed, unsigned lane,
              Word node) {
    ir_add(builder->ir, OP_XOR, mixed + lane, group->value + lane, node, 0);
}

static Word mix_vector(WalkBuilder *builder, const WalkerGroup *group, Word nodes) {
    return group_op(builder, group, OP_VXOR, group->value, nodes, 0);
}

// Whether no later round of the walk loads a record and goes on to its children.
static bool is_last_record(const WalkBuilder *builder, uint32_t round) {
    Shape shape = builder->target->shape;
    for (uint32_t later = round + 1; later + 1 < shape.rounds; later++)
        if (plan_lookup(builder->plan, later % (shape.height + 1)) == LOOKUP_RECORD)
            return false;
    return true;
}

// Windows land from the last lane down. Each overwrites all of the one before but its children,
// which so end up side by side. Windows that are kept for picks land apart.
static Word mix_record(WalkBuilder *builder, WalkerGroup *group, uint32_t round) {
    Shape shape = builder->target->shape;
    uint32_t index = (round % (shape.height + 1) - builder->plan->select_depths) / 2;
    bool goes_deeper = shape.rounds - round > 2;
    records_build(builder, index);
    const RecordLevel *level =
        index || goes_deeper ? &builder->tables.levels[index] : records_build_last(builder);
    ir_set_purpose(builder->ir, "address");
    group->record = record_address(builder, group, level);

    bool picks_pointers = level->has_pointers && group->picks_pointers;
    bool takes_seeds = level->has_seeds && !picks_pointers && goes_deeper;
    group->keeps_windows = (picks_pointers && goes_deeper) ||
                           (group->picks_children && is_last_record(builder, round));
    ir_set_purpose(builder->ir, "record");
    Word mixed = ir_block(builder->ir, VLEN);
    uint32_t kept = 2 + (group->keeps_windows && picks_pointers ? POINTERS : 0);
    for (unsigned parity = 0; parity < 2; parity++) {
        group->children[parity] =
            ir_block(builder->ir, 3 * kept + (group->keeps_windows ? 2 * VLEN : VLEN + 1));
    }
    for (unsigned lane = lane_count(group->lanes); lane--;) {
        Word window = group->windows[lane] = group->children[lane % 2] + lane / 2 * kept;
        load_window(builder, window, group->record + lane,
                    level->has_pointers ? ALL_LANES : (LaneMask)(ALL_LANES << RECORD_IN_WINDOW),
                    level->range);
        mix_lane(builder, group, mixed, lane, window + field_in_window(level, FIELD_NODE));
        if (takes_seeds)
            buffer_put(builder, lane, window + field_in_window(level, FIELD_SPARE));
    }
    if (takes_seeds) {
        group->seeds = ir_block(builder->ir, VLEN);
        buffer_take(builder, builder->tables.word_buffer, group->seeds, group->lanes);
    }
    return mixed;
}

Word pick_from_windows(WalkBuilder *builder, WalkerGroup *group, uint32_t first) {
    PickSources sources;
    EACH_LANE (lane, group->lanes)
        for (uint32_t choice = 0; choice < 1U << group->pick.conditions; choice++)
            sources.runs[lane][choice] = group->windows[lane] + first + choice;
    pick_store(builder->ir, &group->pick, &sources);
    Word picked = ir_block(builder->ir, VLEN);
    buffer_take(builder, builder->tables.word_buffer, picked, group->lanes);
    return picked;
}

void mix_chosen_children(WalkBuilder *builder, WalkerGroup *group, uint32_t depth, Word mixed,
                         Word left, LaneMask lanes) {
    if (!lanes)
        return;
    ir_set_purpose(builder->ir, "child");
    const PathBit *bit = &group->bits[depth - 1];
    Word flag = bit_condition(builder, group, depth - 1);
    // A bit alternates only if the lanes that it picks for are all even or all odd.
    bool is_inverted = bit->is_inverted != (bit->alternates && lanes & ODD_LANES);
    Word chosen = ir_value(builder->ir, OP_VSELECT, flag, left + !is_inverted, left + is_inverted);
    ARRAY_LAST(builder->ir->ops).lanes = lanes;
    EACH_LANE (lane, lanes)
        mix_lane(builder, group, mixed, lane, chosen + lane);
}

static Word mix_child(WalkBuilder *builder, WalkerGroup *group, uint32_t depth) {
    if (group->keeps_windows) {
        ir_set_purpose(builder->ir, "pick");
        group->pick = pick_start(pick_buffer(builder, 1), group->lanes);
        pick_add_bit(builder, group, depth - 1);
        Word children = pick_from_windows(builder, group, RECORD_IN_WINDOW + FIELD_LEFT);
        ir_set_purpose(builder->ir, "child");
        return mix_vector(builder, group, children);
    }
    Word mixed = ir_block(builder->ir, VLEN);
    for (unsigned parity = 0; parity < 2; parity++)
        mix_chosen_children(builder, group, depth, mixed,
                            group->children[parity] + RECORD_IN_WINDOW + FIELD_LEFT - parity,
                            group->lanes & (ODD_LANES >> !parity));
    return mixed;
}

// How far before its node a gather's address points. The next address is plain twice this one plus
// the flag if the next offset is twice this one minus 6; at 0 the load is of one word.
static uint32_t gather_offset(const WalkBuilder *builder, uint32_t depth) {
    const Plan *plan = builder->plan;
    uint32_t first = plan_first_gather(plan);
    uint32_t count = shape_depths(builder->target->shape) - first;
    if (!plan->address_shortcuts || count == 1)
        return 0;
    if (count == 2)
        return depth == first ? FIRST_CHUNK / 2 : 0;
    return FIRST_CHUNK;
}

static Word mix_gather(WalkBuilder *builder, WalkerGroup *group, uint32_t depth) {
    uint32_t start = builder->layout.tree + (1U << depth) - 1;
    MemoryRange range = {start, start + (1U << depth)};
    uint32_t offset = gather_offset(builder, depth);
    ir_set_purpose(builder->ir, "address");
    Word address = position_address(builder, group, depth, start - offset, 1);

    ir_set_purpose(builder->ir, "gather");
    Word vector = ir_block(builder->ir, VLEN);
    // Lanes take turns in two windows, so that no node can linger among seven words of junk.
    Word windows[2] = {ir_block(builder->ir, VLEN), ir_block(builder->ir, VLEN)};
    EACH_LANE (lane, group->lanes) {
        if (offset) {
            Word window = windows[lane % 2];
            load_window(builder, window, address + lane, (LaneMask)(1 << offset), range);
            mix_lane(builder, group, vector, lane, window + offset);
        } else {
            ir_add(builder->ir, OP_LOAD, vector + lane, address + lane, 0, 0)->memory = range;
        }
    }
    return offset ? vector : mix_vector(builder, group, vector);
}

Word mix_node(WalkBuilder *builder, WalkerGroup *group, uint32_t round) {
    Shape shape = builder->target->shape;
    uint32_t depth = round % (shape.height + 1);
    uint32_t rounds_left = shape.rounds - round;
    if (group->ending == ENDING_EARLY && rounds_left == 3)
        return mix_parent_of_records(builder, group);
    if (group->ending != ENDING_PLAIN && rounds_left == 2)
        return (group->ending == ENDING_EARLY ? mix_early_record : mix_scattered_record)(builder,
                                                                                         group);
    if (group->ending != ENDING_PLAIN && rounds_left == 1)
        return mix_child_of_picked(builder, group, depth);
    switch (plan_lookup(builder->plan, depth)) {
    case LOOKUP_SELECT:
        ir_set_purpose(builder->ir, "select");
        // The input values are not encoded.
        if (round && !depth && builder->plan->scalar_constants)
            return scalar_op(builder, group, OP_XOR, group->value,
                             node_scalar(builder, 0, depth_is_encoded(builder, 0)));
        return mix_vector(
            builder, group,
            select_node(builder, group, depth, round && depth_is_encoded(builder, depth)));
    case LOOKUP_RECORD:
        return mix_record(builder, group, round);
    case LOOKUP_CHILD:
        return mix_child(builder, group, depth);
    default:
        return mix_gather(builder, group, depth);
    }
}
