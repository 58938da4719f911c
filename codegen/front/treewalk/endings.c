// Lookups that run on the store engine, which is otherwise idle. A store to an address that a
// select has chosen is a conditional move: it lands in the lane's slot of the pick buffer, or among
// junk. The pick buffer then loads as three vectors. Neither lookup spends arithmetic on an
// address.
//
// - A scattered record takes no gather. Every record of the first level is stored for every lane,
//   in an order that leaves the right one last.
// - An early record is gathered a round sooner, together with its sibling and their parent, while
//   the address still has few enough bits for selects alone. One conditional store then chooses.
#include "codegen/front/treewalk/builder.h"

// A slot is a node and its two children. Slot n belongs to the lane in which it starts.
static unsigned lane_of_slot(unsigned slot) {
    return slot * PICK_SLOT_WORDS % VLEN;
}

static uint32_t slot_address(const WalkBuilder *builder, unsigned slot) {
    return builder->tables.pick_buffer + slot * PICK_SLOT_WORDS;
}

static Word slot_addresses(WalkBuilder *builder) {
    if (builder->pick_slots == IR_NONE) {
        OpLabels outer = setup_begin(builder, "constant");
        builder->pick_slots = ir_block(builder->ir, VLEN);
        for (unsigned slot = 0; slot < VLEN; slot++)
            ir_add(builder->ir, OP_CONST, builder->pick_slots + lane_of_slot(slot),
                   slot_address(builder, slot), 0, 0);
        setup_end(builder, outer);
    }
    return builder->pick_slots;
}

// `addresses` where the flag of that depth is set, and junk's elsewhere.
static Word only_if(WalkBuilder *builder, WalkerGroup *group, uint32_t depth, Word addresses) {
    Word junk = splat(builder, slot_address(builder, VLEN));
    return group_op(builder, group, OP_VSELECT, bit_condition(builder, group, depth), addresses,
                    junk);
}

// The rest of the vector spills into the slots above, so slots are filled from the lowest up.
static void fill_slot(WalkBuilder *builder, unsigned slot, Word addresses, Word record) {
    IrOp *store =
        ir_add(builder->ir, OP_VSTORE, addresses + lane_of_slot(slot), record + FIELD_NODE, 0, 0);
    store->lanes = first_lanes(PICK_SLOT_WORDS);
    store->memory = (MemoryRange){slot_address(builder, slot), slot_address(builder, slot) + VLEN};
}

static Word mix_picked(WalkBuilder *builder, WalkerGroup *group) {
    group->picked = ir_block(builder->ir, (VLEN + 1) * PICK_SLOT_WORDS);
    for (unsigned part = 0; part < PICK_SLOT_WORDS; part++)
        load_vector(builder, builder->tables.pick_buffer + part * VLEN, group->picked + part * VLEN,
                    ALL_LANES);
    Word mixed = ir_block(builder->ir, VLEN);
    for (unsigned slot = 0; slot < VLEN; slot++)
        mix_lane(builder, group, mixed, lane_of_slot(slot), group->picked + slot * PICK_SLOT_WORDS);
    return mixed;
}

// The record that each setting of a lane's conditions leads to. Bit d of `flags` is for depth d.
static uint32_t position_of_flags(const WalkerGroup *group, unsigned lane, uint32_t depth,
                                  uint32_t flags) {
    uint32_t position = 0;
    for (uint32_t d = 0; d < depth; d++) {
        const PathBit *bit = &group->bits[d];
        position =
            2 * position + ((flags >> d & 1) ^ bit->is_inverted ^ (bit->alternates && lane % 2));
    }
    return position;
}

// A record is stored if all the flags that lead to it are set. The right one needs the most.
Word mix_scattered_record(WalkBuilder *builder, WalkerGroup *group) {
    uint32_t depth = builder->tables.levels[0].depth;
    records_build(builder, 0);
    ir_set_purpose(builder->ir, "scatter");
    Word addresses[1 << MAX_SCATTER_DEPTH] = {slot_addresses(builder)};
    for (uint32_t d = 0; d < depth; d++)
        for (uint32_t flags = 0; flags < 1U << d; flags++)
            addresses[flags | 1U << d] = only_if(builder, group, d, addresses[flags]);
    for (unsigned slot = 0; slot < VLEN; slot++)
        for (uint32_t flags = 0; flags < 1U << depth; flags++)
            fill_slot(
                builder, slot, addresses[flags],
                builder->first_records[position_of_flags(group, lane_of_slot(slot), depth, flags)]);
    return mix_picked(builder, group);
}

Word mix_parent_of_records(WalkBuilder *builder, WalkerGroup *group) {
    const RecordLevel *level = &builder->tables.levels[0];
    records_build(builder, 0);
    ir_set_purpose(builder->ir, "address");
    Word address = select_address(builder, group, level->depth - 1, level->base, 2 * RECORD_WORDS);
    ir_set_purpose(builder->ir, "record");
    Word mixed = ir_block(builder->ir, VLEN);
    for (unsigned slot = 0; slot < VLEN; slot++) {
        unsigned lane = lane_of_slot(slot);
        Word siblings = group->siblings[lane] = ir_block(builder->ir, RECORD_BLOCK_WORDS);
        load_window(builder, siblings, address + lane, ALL_LANES, level->range);
        mix_lane(builder, group, mixed, lane, siblings + FIELD_SPARE);
    }
    return mixed;
}

Word mix_early_record(WalkBuilder *builder, WalkerGroup *group) {
    uint32_t depth = builder->tables.levels[0].depth - 1;
    bool is_inverted = group->bits[depth].is_inverted;
    ir_set_purpose(builder->ir, "scatter");
    Word always = slot_addresses(builder);
    Word if_set = only_if(builder, group, depth, always);
    for (unsigned slot = 0; slot < VLEN; slot++) {
        Word siblings = group->siblings[lane_of_slot(slot)];
        fill_slot(builder, slot, always, siblings + is_inverted * RECORD_WORDS);
        fill_slot(builder, slot, if_set, siblings + !is_inverted * RECORD_WORDS);
    }
    return mix_picked(builder, group);
}

Word mix_picked_child(WalkBuilder *builder, WalkerGroup *group, uint32_t depth) {
    Word mixed = ir_block(builder->ir, VLEN);
    for (unsigned part = 0; part < PICK_SLOT_WORDS; part++) {
        LaneMask lanes = 0;
        for (unsigned slot = 0; slot < VLEN; slot++)
            lanes |= (slot * PICK_SLOT_WORDS / VLEN == part) << lane_of_slot(slot);
        mix_chosen_children(builder, group, depth, mixed, group->picked + part * VLEN + 1, lanes);
    }
    return mixed;
}
