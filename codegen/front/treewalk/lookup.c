// The three ways to find each walker's node, and to xor it into the walker's value.
#include "codegen/front/treewalk/builder.h"

DagId load_window(WalkBuilder *builder, WalkerGroup *group, DagId addresses, unsigned lane,
                  MemoryRange range) {
    DagBuilder *graph = &builder->graph;
    return group->windows[lane] =
               build_load(graph, build_lane(graph, addresses, lane), true, range);
}

DagId mix_lane(WalkBuilder *builder, const WalkerGroup *group, unsigned lane, DagId vector,
               unsigned word) {
    DagBuilder *graph = &builder->graph;
    DagId value = build_lane(graph, group->value, lane);
    return build_binary(graph, OP_XOR, value, build_lane(graph, vector, word));
}

DagId mix_vector(WalkBuilder *builder, const WalkerGroup *group, DagId nodes) {
    return build_binary(&builder->graph, OP_XOR, group->value, nodes);
}

// Whether no later round of the walk loads a record and goes on to its children.
static bool is_last_record(const WalkBuilder *builder, uint32_t round) {
    Shape shape = builder->target->shape;
    for (uint32_t later = round + 1; later + 1 < shape.rounds; later++)
        if (plan_lookup(builder->plan, later % (shape.height + 1)) == LOOKUP_RECORD)
            return false;
    return true;
}

// Windows are loaded from the last lane down. Each can then overwrite all of the one two before but
// its children, which so end up side by side.
static DagId mix_record(WalkBuilder *builder, WalkerGroup *group, uint32_t round) {
    DagBuilder *graph = &builder->graph;
    Shape shape = builder->target->shape;
    uint32_t index = (round % (shape.height + 1) - builder->plan->select_depths) / 2;
    bool goes_deeper = shape.rounds - round > 2;
    records_build(builder, index);
    const RecordLevel *level =
        index || goes_deeper ? &builder->tables.levels[index] : records_build_last(builder);
    set_purpose(builder, "address");
    group->record = record_address(builder, group, level);

    bool picks_pointers = level->has_pointers && group->picks_pointers;
    bool takes_seeds = level->has_seeds && !picks_pointers && goes_deeper;
    group->picks_pointer = picks_pointers && goes_deeper;
    group->picks_child =
        group->picks_pointer || (group->picks_children && is_last_record(builder, round));
    set_purpose(builder, "record");
    DagId mixed[VLEN];
    for (unsigned lane = lane_count(group->lanes); lane--;) {
        DagId window = load_window(builder, group, group->record, lane, level->range);
        mixed[lane] = mix_lane(builder, group, lane, window, field_in_window(level, FIELD_NODE));
        if (takes_seeds)
            build_store_at(graph, builder->tables.word_buffer + lane,
                           build_lane(graph, window, field_in_window(level, FIELD_SPARE)));
    }
    if (takes_seeds)
        group->seeds = buffer_take(builder, builder->tables.word_buffer, group->lanes);
    return build_partial_pack(graph, mixed, group->lanes);
}

DagId pick_from_windows(WalkBuilder *builder, WalkerGroup *group, uint32_t first) {
    PickSources sources;
    EACH_LANE (lane, group->lanes)
        for (uint32_t choice = 0; choice < 1U << group->pick.conditions; choice++)
            sources.runs[lane][choice][0] =
                build_lane(&builder->graph, group->windows[lane], first + choice);
    return pick_words(&builder->graph, &group->pick, &sources);
}

void mix_chosen_children(WalkBuilder *builder, WalkerGroup *group, uint32_t depth,
                         const Children *children, LaneMask lanes, DagId mixed[VLEN]) {
    if (!lanes)
        return;
    DagBuilder *graph = &builder->graph;
    set_purpose(builder, "child");
    DagId sides[] = {build_partial_pack(graph, children->left, lanes),
                     build_partial_pack(graph, children->right, lanes)};
    bool is_inverted = group->bits[depth - 1].is_inverted;
    DagId chosen = build_select(graph, bit_flag(builder, group, depth - 1), sides[!is_inverted],
                                sides[is_inverted]);
    EACH_LANE (lane, lanes)
        mixed[lane] = mix_lane(builder, group, lane, chosen, lane);
}

DagId mix_selected_children(WalkBuilder *builder, WalkerGroup *group, uint32_t depth,
                            const Children *children) {
    DagId mixed[VLEN];
    for (unsigned parity = 0; parity < 2; parity++)
        mix_chosen_children(builder, group, depth, children, group->lanes & (ODD_LANES >> !parity),
                            mixed);
    return build_partial_pack(&builder->graph, mixed, group->lanes);
}

static DagId mix_child(WalkBuilder *builder, WalkerGroup *group, uint32_t depth) {
    enum { LEFT = RECORD_IN_WINDOW + FIELD_LEFT };
    if (group->picks_child) {
        set_purpose(builder, "pick");
        bool shifts_all =
            group->picks_pointer && group->shifts_pointers && !group->bits[depth - 1].may_alternate;
        group->pick = pick_start(pick_buffer(builder, 1), group->lanes,
                                 shifts_all ? SHIFT_ALL_LANES : SHIFT_EVEN_LANES);
        pick_add_bit(builder, group, depth - 1);
        DagId picked = pick_from_windows(builder, group, LEFT);
        set_purpose(builder, "child");
        return mix_vector(builder, group, picked);
    }
    Children children;
    EACH_LANE (lane, group->lanes) {
        children.left[lane] = build_lane(&builder->graph, group->windows[lane], LEFT);
        children.right[lane] = build_lane(&builder->graph, group->windows[lane], LEFT + 1);
    }
    return mix_selected_children(builder, group, depth, &children);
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

static DagId mix_gather(WalkBuilder *builder, WalkerGroup *group, uint32_t depth) {
    DagBuilder *graph = &builder->graph;
    uint32_t start = builder->layout.tree + (1U << depth) - 1;
    MemoryRange range = {start, start + (1U << depth)};
    uint32_t offset = gather_offset(builder, depth);
    set_purpose(builder, "address");
    DagId addresses = position_address(builder, group, depth, start - offset, 1, false);

    set_purpose(builder, "gather");
    DagId words[VLEN];
    EACH_LANE (lane, group->lanes)
        words[lane] = offset ? mix_lane(builder, group, lane,
                                        load_window(builder, group, addresses, lane, range), offset)
                             : build_load(graph, build_lane(graph, addresses, lane), false, range);
    DagId vector = build_partial_pack(graph, words, group->lanes);
    return offset ? vector : mix_vector(builder, group, vector);
}

// The lookup pass has made the tree of selects.
static DagId mix_selected(WalkBuilder *builder, WalkerGroup *group, uint32_t round) {
    DagId nodes = copy_stated(builder, group, builder->statement.rounds[round].nodes);
    set_purpose(builder, "select");
    const DagNode *root = node_at(&builder->graph.dag, nodes);
    if (round && root->op == OP_VBROADCAST && builder->plan->scalar_constants)
        return scalar_op(builder, group, OP_XOR, group->value, root->args[0]);
    return mix_vector(builder, group, nodes);
}

DagId mix_node(WalkBuilder *builder, WalkerGroup *group, uint32_t round) {
    Shape shape = builder->target->shape;
    uint32_t depth = round % (shape.height + 1);
    uint32_t rounds_left = shape.rounds - round;
    if (group->ending >= ENDING_JUMPS && rounds_left <= 2)
        return rounds_left == 2 ? mix_jumped_record(builder, group)
                                : mix_child_of_jumped(builder, group, depth);
    if (group->ending == ENDING_EARLY && rounds_left <= 3)
        return rounds_left == 3 ? mix_parent_of_records(builder, group)
                                : mix_from_early_records(builder, group, depth);
    if (group->ending == ENDING_SCATTERED && rounds_left <= 2)
        return rounds_left == 2 ? mix_scattered_record(builder, group)
                                : mix_child_of_scattered(builder, group, depth);
    switch (plan_lookup(builder->plan, depth)) {
    case LOOKUP_SELECT:
        return mix_selected(builder, group, round);
    case LOOKUP_RECORD:
        return mix_record(builder, group, round);
    case LOOKUP_CHILD:
        return mix_child(builder, group, depth);
    default:
        return mix_gather(builder, group, depth);
    }
}
