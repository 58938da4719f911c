// Two ways to find the record of a group's last two rounds by a pick among records, and so with no
// arithmetic for an address.
//
// - A scattered record takes no gather. It is picked among all the records of the first level.
// - An early record is gathered a round sooner, together with its sibling and their parent, while
//   the address still has few enough bits for selects alone. It is then picked from the two.
#include "codegen/front/treewalk/builder.h"

enum { WIDTH = PICKED_RECORD_WORDS };

static Word mix_picked(WalkBuilder *builder, WalkerGroup *group, const PickSources *sources) {
    pick_store(builder->ir, &group->pick, sources);
    group->picked = ir_block(builder->ir, (VLEN + 1) * WIDTH);
    for (unsigned part = 0; part < WIDTH; part++)
        buffer_take(builder, builder->tables.record_buffer + part * VLEN,
                    group->picked + part * VLEN, ALL_LANES);
    Word mixed = ir_block(builder->ir, VLEN);
    for (unsigned slot = 0; slot < VLEN; slot++)
        mix_lane(builder, group, mixed, pick_lane_of_slot(WIDTH, slot),
                 group->picked + slot * WIDTH);
    return mixed;
}

Word mix_scattered_record(WalkBuilder *builder, WalkerGroup *group) {
    uint32_t depth = builder->plan->select_depths;
    records_build(builder, 0);
    ir_set_purpose(builder->ir, "pick");
    group->pick = pick_start(pick_buffer(builder, WIDTH), group->lanes);
    for (uint32_t d = 0; d < depth; d++)
        pick_add_bit(builder, group, d);
    PickSources sources;
    for (uint32_t choice = 0; choice < 1U << depth; choice++) {
        uint32_t position = 0;
        for (uint32_t d = 0; d < depth; d++)
            position = 2 * position + (choice >> d & 1);
        for (unsigned lane = 0; lane < VLEN; lane++)
            sources.runs[lane][choice] = builder->records[0][position] + FIELD_NODE;
    }
    return mix_picked(builder, group, &sources);
}

Word mix_parent_of_records(WalkBuilder *builder, WalkerGroup *group) {
    const RecordLevel *level = records_build_last(builder);
    ir_set_purpose(builder->ir, "address");
    Word address = select_address(builder, group, level->depth - 1, level->base, 2 * RECORD_WORDS);
    ir_set_purpose(builder->ir, "record");
    Word mixed = ir_block(builder->ir, VLEN);
    for (unsigned slot = 0; slot < VLEN; slot++) {
        unsigned lane = pick_lane_of_slot(WIDTH, slot);
        Word window = group->windows[lane] = ir_block(builder->ir, 2 * VLEN);
        load_window(builder, window, address + lane, ALL_LANES, level->range);
        mix_lane(builder, group, mixed, lane, window + FIELD_SPARE);
    }
    return mixed;
}

Word mix_early_record(WalkBuilder *builder, WalkerGroup *group) {
    ir_set_purpose(builder->ir, "pick");
    group->pick = pick_start(pick_buffer(builder, WIDTH), group->lanes);
    pick_add_bit(builder, group, builder->plan->select_depths - 1);
    PickSources sources;
    for (unsigned lane = 0; lane < VLEN; lane++)
        for (uint32_t choice = 0; choice < 2; choice++)
            sources.runs[lane][choice] = group->windows[lane] + choice * RECORD_WORDS + FIELD_NODE;
    return mix_picked(builder, group, &sources);
}

Word mix_child_of_picked(WalkBuilder *builder, WalkerGroup *group, uint32_t depth) {
    Word mixed = ir_block(builder->ir, VLEN);
    for (unsigned part = 0; part < WIDTH; part++) {
        LaneMask lanes = 0;
        for (unsigned slot = 0; slot < VLEN; slot++)
            lanes |= (slot * WIDTH / VLEN == part) << pick_lane_of_slot(WIDTH, slot);
        mix_chosen_children(builder, group, depth, mixed, group->picked + part * VLEN + 1, lanes);
    }
    return mixed;
}
