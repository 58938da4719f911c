// The three ways to find each walker's node, and to xor it into the walker's value.
#include "codegen/front/treewalk/builder.h"

enum { EVEN_LANES = 0x55 };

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

// Where in its buffer a lane's window lands: lanes of one parity share a buffer.
static uint32_t landing(unsigned lane) {
    return lane & ~1U;
}

// Windows land from the last lane down. Each overwrites all of the one before but its children,
// which so end up side by side.
static Word mix_record(WalkBuilder *builder, WalkerGroup *group, uint32_t index, bool goes_deeper) {
    const RecordLevel *level = &builder->tables.levels[index];
    bool takes_pointers = level->has_pointers && goes_deeper;
    records_build(builder, index);
    ir_set_purpose(builder->ir, "address");
    group->record = record_address(builder, group, index);

    ir_set_purpose(builder->ir, "record");
    Word mixed = ir_block(builder->ir, VLEN);
    for (unsigned parity = 0; parity < 2; parity++)
        group->children[parity] = ir_block(builder->ir, 2 * VLEN - 1);
    for (unsigned lane = lane_count(group->lanes); lane--;) {
        Word window = group->children[lane % 2] + landing(lane);
        Word record = window + RECORD_IN_WINDOW;
        load_window(builder, window, group->record + lane,
                    (LaneMask)(ALL_LANES << RECORD_IN_WINDOW), level->range);
        mix_lane(builder, group, mixed, lane, record + FIELD_NODE);
        if (takes_pointers)
            buffer_put(builder, lane, record + FIELD_SPARE);
    }
    if (takes_pointers) {
        group->pointers = ir_block(builder->ir, VLEN);
        buffer_take(builder, group->pointers, group->lanes);
    }
    return mixed;
}

void mix_chosen_children(WalkBuilder *builder, WalkerGroup *group, uint32_t depth, Word mixed,
                         Word left, LaneMask lanes) {
    if (!lanes)
        return;
    ir_set_purpose(builder->ir, "child");
    const PathBit *bit = &group->bits[depth - 1];
    Word flag = bit_condition(builder, group, depth - 1);
    // A bit alternates only if the lanes that it picks for are all even or all odd.
    bool is_inverted = bit->is_inverted != (bit->alternates && lanes & ~EVEN_LANES);
    Word chosen = ir_value(builder->ir, OP_VSELECT, flag, left + !is_inverted, left + is_inverted);
    ARRAY_LAST(builder->ir->ops).lanes = lanes;
    EACH_LANE (lane, lanes)
        mix_lane(builder, group, mixed, lane, chosen + lane);
}

static Word mix_child(WalkBuilder *builder, WalkerGroup *group, uint32_t depth) {
    Word mixed = ir_block(builder->ir, VLEN);
    for (unsigned parity = 0; parity < 2; parity++)
        mix_chosen_children(builder, group, depth, mixed,
                            group->children[parity] + RECORD_IN_WINDOW + FIELD_LEFT - parity,
                            group->lanes & (EVEN_LANES << parity));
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
        return mix_picked_child(builder, group, depth);
    switch (plan_lookup(builder->plan, depth)) {
    case LOOKUP_SELECT:
        ir_set_purpose(builder->ir, "select");
        // The input values are not encoded.
        return mix_vector(
            builder, group,
            select_node(builder, group, depth, round && depth_is_encoded(builder, depth)));
    case LOOKUP_RECORD:
        return mix_record(builder, group, (depth - builder->plan->select_depths) / 2,
                          rounds_left > 2);
    case LOOKUP_CHILD:
        return mix_child(builder, group, depth);
    default:
        return mix_gather(builder, group, depth);
    }
}
