// Two ways to find the record of a group's last two rounds by a pick among records, and so with no
// arithmetic for an address.
//
// - A scattered record takes no gather. It is picked among all the records of the first level.
// - An early record is gathered a round sooner, together with its sibling and their parent, while
//   the address still has few enough bits for selects alone. Its node and then the child are
//   picked from that window.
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
    group->pick = pick_start(pick_buffer(builder, WIDTH), group->lanes, SHIFT_NO_LANES);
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

DagId mix_child_of_scattered(WalkBuilder *builder, WalkerGroup *group, uint32_t depth) {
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

DagId mix_parent_of_records(WalkBuilder *builder, WalkerGroup *group) {
    const RecordLevel *level = records_build_last(builder);
    set_purpose(builder, "address");
    // The right record's window has the left one in its lower half.
    uint32_t first_window = level->base + level->stride - RECORD_IN_WINDOW;
    DagId addresses =
        position_address(builder, group, level->depth - 1, first_window, 2 * level->stride, false);
    set_purpose(builder, "record");
    DagId mixed[VLEN];
    for (unsigned lane = VLEN; lane--;) {
        DagId window = load_window(builder, group, addresses, lane, level->range);
        mixed[lane] = mix_lane(builder, group, lane, window, FIELD_SPARE);
    }
    return build_pack(&builder->graph, mixed);
}

// Children are neighbours, so their bit is the first condition. The other is the same for both
// picks, and so is its select.
DagId mix_from_early_records(WalkBuilder *builder, WalkerGroup *group, uint32_t depth) {
    uint32_t record_depth = builder->plan->select_depths;
    bool is_child = depth > record_depth;
    set_purpose(builder, "pick");
    group->pick = pick_start(pick_buffer(builder, 1), group->lanes,
                             is_child ? SHIFT_EVEN_LANES : SHIFT_NO_LANES);
    if (is_child)
        pick_add_bit(builder, group, record_depth);
    pick_add_bit(builder, group, record_depth - 1);
    PickSources sources;
    for (unsigned lane = 0; lane < VLEN; lane++) {
        for (unsigned choice = 0; choice < 1U << group->pick.conditions; choice++) {
            unsigned field = is_child ? FIELD_LEFT + choice % 2 : FIELD_NODE;
            sources.runs[lane][choice][0] = build_lane(&builder->graph, group->windows[lane],
                                                       (choice >> is_child) * RECORD_WORDS + field);
        }
    }
    DagId nodes = pick_words(&builder->graph, &group->pick, &sources);
    set_purpose(builder, is_child ? "child" : "record");
    return mix_vector(builder, group, nodes);
}
