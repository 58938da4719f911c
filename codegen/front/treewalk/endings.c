// Two ways to find the record of a group's last two rounds by a pick among records, and so with no
// arithmetic for an address.
//
// - A scattered record takes no gather. It is picked among all the records of the first level.
// - An early record is gathered a round sooner, together with its sibling and their parent, while
//   the address still has few enough bits for selects alone. It is then picked from the two.
#include "codegen/front/treewalk/builder.h"

enum { WIDTH = PICKED_RECORD_WORDS };

// A field of the record that has been picked for a slot.
static DagId picked_field(WalkBuilder *builder, const WalkerGroup *group, unsigned slot,
                          unsigned field) {
    unsigned word = slot * WIDTH + field - FIELD_NODE;
    return build_lane(&builder->graph, group->picked[word / VLEN], word % VLEN);
}

static DagId mix_picked(WalkBuilder *builder, WalkerGroup *group, const PickSources *sources) {
    pick_store(&builder->graph, &group->pick, sources);
    for (unsigned part = 0; part < WIDTH; part++)
        group->picked[part] =
            buffer_take(builder, builder->tables.record_buffer + part * VLEN, ALL_LANES);
    DagId mixed[VLEN];
    for (unsigned slot = 0; slot < VLEN; slot++) {
        unsigned lane = pick_lane_of_slot(WIDTH, slot);
        mixed[lane] = mix_lane(builder, group, lane, group->picked[slot * WIDTH / VLEN], lane);
    }
    return build_pack(&builder->graph, mixed);
}

DagId mix_scattered_record(WalkBuilder *builder, WalkerGroup *group) {
    uint32_t depth = builder->plan->select_depths;
    records_build(builder, 0);
    set_purpose(builder, "pick");
    group->pick = pick_start(pick_buffer(builder, WIDTH), group->lanes);
    for (uint32_t d = 0; d < depth; d++)
        pick_add_bit(builder, group, d);
    PickSources sources;
    for (uint32_t choice = 0; choice < 1U << depth; choice++) {
        uint32_t position = 0;
        for (uint32_t d = 0; d < depth; d++)
            position = 2 * position + (choice >> d & 1);
        for (unsigned word = 0; word < WIDTH; word++) {
            DagId field = record_field(builder, depth, position, FIELD_NODE + word);
            for (unsigned lane = 0; lane < VLEN; lane++)
                sources.runs[lane][choice][word] = field;
        }
    }
    return mix_picked(builder, group, &sources);
}

DagId mix_parent_of_records(WalkBuilder *builder, WalkerGroup *group) {
    const RecordLevel *level = records_build_last(builder);
    set_purpose(builder, "address");
    DagId addresses =
        position_address(builder, group, level->depth - 1, level->base, 2 * RECORD_WORDS, false);
    set_purpose(builder, "record");
    DagId mixed[VLEN];
    for (unsigned slot = 0; slot < VLEN; slot++) {
        unsigned lane = pick_lane_of_slot(WIDTH, slot);
        DagId window = load_window(builder, group, addresses, lane, level->range);
        mixed[lane] = mix_lane(builder, group, lane, window, FIELD_SPARE);
    }
    return build_pack(&builder->graph, mixed);
}

DagId mix_early_record(WalkBuilder *builder, WalkerGroup *group) {
    set_purpose(builder, "pick");
    group->pick = pick_start(pick_buffer(builder, WIDTH), group->lanes);
    pick_add_bit(builder, group, builder->plan->select_depths - 1);
    PickSources sources;
    for (unsigned lane = 0; lane < VLEN; lane++)
        for (unsigned choice = 0; choice < 2; choice++)
            for (unsigned word = 0; word < WIDTH; word++)
                sources.runs[lane][choice][word] =
                    build_lane(&builder->graph, group->windows[lane],
                               choice * RECORD_WORDS + FIELD_NODE + word);
    return mix_picked(builder, group, &sources);
}

DagId mix_child_of_picked(WalkBuilder *builder, WalkerGroup *group, uint32_t depth) {
    Children children;
    LaneMask lanes[WIDTH] = {0}; // by the part of the buffer in which their records start
    for (unsigned slot = 0; slot < VLEN; slot++) {
        unsigned lane = pick_lane_of_slot(WIDTH, slot);
        children.left[lane] = picked_field(builder, group, slot, FIELD_LEFT);
        children.right[lane] = picked_field(builder, group, slot, FIELD_RIGHT);
        lanes[slot * WIDTH / VLEN] |= 1U << lane;
    }
    DagId mixed[VLEN];
    for (unsigned part = 0; part < WIDTH; part++)
        mix_chosen_children(builder, group, depth, &children, lanes[part], mixed);
    return build_pack(&builder->graph, mixed);
}
