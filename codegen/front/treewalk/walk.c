#include "codegen/front/treewalk/walk.h"

#include "codegen/front/treewalk/builder.h"

enum {
    TICKS_PER_ROUND = 100, // the unit of hints and of a plan's stagger
    TRIAL_GROUPS = 12,     // enough to meet every kind of ending
    ENDINGS_APART = 6,     // groups, whose pointers leave the stores for one picked record
    LATER_ENDINGS = 4,     // groups; the picks of any later one would hold up the end
    VERY_LAST_GROUPS = 3,  // that finish in the last two cycles
    LAST_GROUPS = 6,       // that finish in the last few cycles
};

// One round of one group.
typedef struct {
    int32_t tick;
    uint32_t group, round;
} GroupRound;

typedef ARRAY(ResultStore) ResultStores;

static int by_tick(const void *left, const void *right) {
    const GroupRound *a = left;
    const GroupRound *b = right;
    if (a->tick != b->tick)
        return a->tick < b->tick ? -1 : 1;
    return a->group < b->group ? -1 : 1;
}

// Of the whole kernel, so that a part of it holds as much scratch.
static uint32_t wave_size(const WalkBuilder *builder) {
    uint32_t groups = shape_groups(builder->target->shape);
    return CEIL_DIV(groups, CEIL_DIV(groups, builder->plan->groups_in_flight));
}

// Groups run in waves. Within one, each starts `stagger` after the last, so that loads, selects and
// arithmetic are all in demand at once; and each takes the place of a group of the wave before.
static GroupRound *list_steps(const WalkBuilder *builder) {
    uint32_t rounds = builder->target->shape.rounds;
    uint32_t groups = builder->group_count;
    uint32_t wave = wave_size(builder);
    uint32_t stagger = MIN(builder->plan->stagger, rounds * TICKS_PER_ROUND);
    GroupRound *steps = NEW(GroupRound, (size_t)groups * rounds);
    for (uint32_t group = 0; group < groups; group++) {
        uint32_t start = group / wave * rounds * TICKS_PER_ROUND + group % wave * stagger;
        for (uint32_t round = 0; round < rounds; round++)
            steps[(size_t)group * rounds + round] =
                (GroupRound){(int32_t)(start + round * TICKS_PER_ROUND), group, round};
    }
    qsort(steps, (size_t)groups * rounds, sizeof *steps, by_tick);
    return steps;
}

// The depth at which the walkers end.
static uint32_t final_depth(Shape shape) {
    return shape.rounds % (shape.height + 1);
}

static bool needs_positions(const WalkBuilder *builder) {
    return builder->target->contract != CONTRACT_VALUES;
}

static bool is_among_last_groups(const WalkBuilder *builder, const WalkerGroup *group) {
    return group->index + LAST_GROUPS >= shape_groups(builder->target->shape);
}

// The last round keeps its encoding only so that the last path bit is as inverted as the others.
static bool round_ends_encoded(const WalkBuilder *builder, uint32_t round) {
    Shape shape = builder->target->shape;
    uint32_t depth = round % (shape.height + 1);
    if (round + 1 < shape.rounds)
        return depth_is_encoded(builder, depth == shape.height ? 0 : depth + 1);
    return needs_positions(builder) && final_depth(shape) && depth_is_encoded(builder, depth);
}

// The bits that only ever steer selects and picks. Any other would need its plain flag as well.
static bool bit_may_alternate(const WalkBuilder *builder, const WalkerGroup *group,
                              uint32_t round) {
    const Plan *plan = builder->plan;
    const RecordLevel *levels = builder->tables.levels;
    Shape shape = builder->target->shape;
    uint32_t depth = round % (shape.height + 1);
    if (!plan->paired_broadcasts || group->select_trade >= TRADE_ADDRESSES)
        return false;
    if (depth == 0)
        return plan->select_depths > 1;
    // Each of these saves one vector, which is worth the slower parity only to a tight schedule.
    bool pairs_all = plan->constant_search;
    if (depth == 1 && plan->select_depths == 3)
        return pairs_all && plan->record_levels &&
               level_takes_selected_seeds(builder, group, levels);
    if (plan_lookup(plan, depth) != LOOKUP_RECORD || depth + 2 > shape.height ||
        round + 2 >= shape.rounds)
        return false;
    const RecordLevel *level = &levels[(depth - plan->select_depths) / 2];
    return plan_lookup(plan, depth + 2) == LOOKUP_GATHER ||
           (pairs_all && (level[1].order == ORDER_SHIFTED || level->has_seeds));
}

// At the very end alu alone would be too slow for the last constant.
static HashEnd hash_end(const WalkBuilder *builder, const WalkerGroup *group, uint32_t round) {
    Shape shape = builder->target->shape;
    if (round_ends_encoded(builder, round))
        return HASH_END_ENCODED;
    bool is_at_end =
        round + 1 == shape.rounds && group->index + VERY_LAST_GROUPS >= shape_groups(shape);
    return builder->plan->deferred_constant && !is_at_end ? HASH_END_RARE : HASH_END_PLAIN;
}

static void walk_round(WalkBuilder *builder, WalkerGroup *group, uint32_t round) {
    uint32_t depth = round % (builder->target->shape.height + 1);
    if (depth == 0)
        group->anchors[0].vector = group->anchors[1].vector = IR_NONE;
    load_value(builder, group);
    Word mixed = mix_node(builder, group, round);
    ir_set_purpose(builder->ir, "hash");
    bool is_encoded = round_ends_encoded(builder, round);
    group->value = hash(builder, group, mixed, hash_end(builder, group, round));
    group->bits[depth] = (PathBit){.hashed = group->value,
                                   .flag = IR_NONE,
                                   .is_inverted = is_encoded && LAST_CONSTANT % 2,
                                   .alternates = bit_may_alternate(builder, group, round),
                                   .alternating_flag = IR_NONE};
}

static void finish_group(WalkBuilder *builder, WalkerGroup *group, ResultStores *results) {
    Shape shape = builder->target->shape;
    uint32_t offset = group->index * VLEN;
    Word value = group->value;
    if (round_ends_encoded(builder, shape.rounds - 1))
        value = is_among_last_groups(builder, group)
                    ? group_op(builder, group, OP_VXOR, value, splat(builder, LAST_CONSTANT), 0)
                    : rare_constant_op(builder, group, OP_XOR, value, LAST_CONSTANT);
    ARRAY_PUSH(*results,
               result_prepare(builder, builder->layout.values + offset, value, group->lanes));

    uint32_t depth = final_depth(shape);
    uint32_t indices = builder->layout.indices + offset;
    // Walkers that end at the root have their positions in memory already, unless those were lent.
    bool is_lent = table_layout_overlaps(
        &builder->tables, (MemoryRange){indices, indices + lane_count(group->lanes)});
    if (needs_positions(builder) && (depth || is_lent)) {
        ir_set_purpose(builder->ir, "position");
        // At the very end, arithmetic idles and a chain of selects would take longer.
        if (is_among_last_groups(builder, group))
            group->select_trade = MAX(group->select_trade, TRADE_ADDRESSES);
        Word index = depth ? position_address(builder, group, depth, (1U << depth) - 1, 1)
                           : splat(builder, 0);
        ARRAY_PUSH(*results, result_prepare(builder, indices, index, group->lanes));
    }
}

static void walk_all(WalkBuilder *builder) {
    Ir *ir = builder->ir;
    uint32_t rounds = builder->target->shape.rounds;
    ResultStores results = {0};
    GroupRound *steps = list_steps(builder);
    for (const GroupRound *step = steps; step < steps + (size_t)builder->group_count * rounds;
         step++) {
        ir->hint = step->tick;
        ir->origin = (Origin){.group = (int32_t)builder->groups[step->group].index,
                              .round = (int32_t)step->round};
        walk_round(builder, &builder->groups[step->group], step->round);
        if (step->round + 1 == rounds)
            finish_group(builder, &builder->groups[step->group], &results);
    }
    ARRAY_EACH (const ResultStore, result, results)
        result_store(builder, result);
    return_borrowed_tree(builder);
    memory_free(steps);
    ARRAY_FREE(results);
}

// How many of `count` things fall to the nth of `places`, when they are spread evenly. The last
// place is the first to get one.
static uint32_t share(uint64_t count, uint64_t nth, uint64_t places) {
    return (uint32_t)(count * (nth + 1) / places - count * nth / places);
}

// Endings take turns at the pick buffer and are slow, so the last groups keep to the plain one.
static void choose_endings(WalkBuilder *builder) {
    const Plan *plan = builder->plan;
    uint32_t places = groups_that_may_pick_records(builder->target->shape);
    uint32_t wanted = plan->scattered_records + plan->early_records;
    // Picked pointers fill the stores until near the end, so further records must go later.
    if (places && builder->tables.levels[1].has_pointers)
        places = MIN(MAX(places, wanted * ENDINGS_APART), places + LATER_ENDINGS);
    uint32_t chosen = 0;
    for (uint32_t i = 0; i < builder->group_count; i++) {
        WalkerGroup *group = &builder->groups[i];
        if (group->index < places && share(MIN(places, wanted), group->index, places))
            group->ending =
                share(plan->early_records, chosen++, wanted) ? ENDING_EARLY : ENDING_SCATTERED;
    }
}

static void start_groups(WalkBuilder *builder) {
    builder->groups = ARENA_NEW(&builder->arena, WalkerGroup, builder->group_count);
    uint32_t first = builder->first_group;
    uint32_t all = shape_groups(builder->target->shape);
    for (uint32_t index = first; index < first + builder->group_count; index++)
        builder->groups[index - first] = (WalkerGroup){
            .index = index,
            .lanes = first_lanes(builder->target->shape.batch - index * VLEN),
            .select_trade =
                MIN(share(builder->plan->flow_relief, index, shape_groups(builder->target->shape)),
                    TRADE_MOST),
            .picks_pointers = share(MIN(builder->plan->picked_pointers, all), index, all),
            .picks_children = share(MIN(builder->plan->picked_children, all), index, all),
            .value = IR_NONE};
    if (builder->tables.record_buffer != IR_NONE)
        choose_endings(builder);
}

static void start_chunks(WalkBuilder *builder) {
    // No chunk is read or lent beyond twice the words of the depths that are not gathered.
    uint32_t depths = plan_first_gather(builder->plan);
    builder->chunk_count = MIN(CEIL_DIV(builder->layout.nodes, VLEN), (2U << depths) / VLEN + 2);
    builder->chunks = ARENA_NEW(&builder->arena, TreeChunk, builder->chunk_count);
    for (uint32_t index = 0; index < builder->chunk_count; index++)
        builder->chunks[index].words = IR_NONE;
}

static void build(WalkBuilder *builder) {
    if (!builder->target->shape.rounds || !builder->group_count)
        return;
    builder->ir->vectors_stay_whole = !builder->plan->scalar_offload;
    start_groups(builder);
    start_chunks(builder);
    shared_start(builder);
    records_start(builder);
    buffers_start(builder);
    walk_all(builder);
    shared_finish(builder);
    arena_free(&builder->arena);
}

static bool prepare(WalkBuilder *builder, Ir *ir, const Target *target, const Plan *plan,
                    uint32_t groups, Error *error) {
    *builder = (WalkBuilder){.ir = ir,
                             .target = target,
                             .plan = plan,
                             .layout = shape_layout(target->shape),
                             .group_count = groups};
    return table_layout_find(&builder->tables, target, plan, error);
}

// The first groups meet every kind of lookup but the rarest.
static BroadcastCensus take_census(const Target *target, const Plan *plan) {
    WalkBuilder builder;
    BroadcastCensus census = {0};
    Ir ir = {0};
    Error ignored;
    if (prepare(&builder, &ir, target, plan, MIN(shape_groups(target->shape), TRIAL_GROUPS),
                &ignored)) {
        builder.census = &census;
        build(&builder);
    }
    ir_free(&ir);
    // The vector of ones is in the opening too, but is never counted.
    census.broadcasts = builder.broadcasts - (census.opening_count ? census.opening_count - 1 : 0);
    return census;
}

uint32_t walk_broadcasts(const Target *target, const Plan *plan) {
    return take_census(target, plan).broadcasts;
}

static void build_counted(WalkBuilder *builder) {
    const Plan *plan = builder->plan;
    if (plan->memory_broadcasts || plan->select_broadcasts || plan->scalar_constants)
        builder->counted = take_census(builder->target, plan);
    build(builder);
}

bool walk_build(Ir *ir, const Target *target, const Plan *plan, uint32_t groups, Error *error) {
    WalkBuilder builder;
    if (!prepare(&builder, ir, target, plan, groups, error))
        return false;
    build_counted(&builder);
    return true;
}

// How many groups, from the last back, lend their values or indices.
static uint32_t lending_groups(const WalkBuilder *builder) {
    const Layout *layout = &builder->layout;
    uint32_t words = 0;
    for (uint32_t i = 0; i < builder->plan->record_levels; i++) {
        uint32_t start = builder->tables.levels[i].range.start;
        if (start >= layout->indices)
            words = MAX(words, (start < layout->values ? layout->values : layout->words) - start);
    }
    return MIN(words, builder->target->machine.scratch_words) / VLEN;
}

bool walk_build_last(Ir *ir, const Target *target, const Plan *plan, uint32_t groups,
                     Error *error) {
    WalkBuilder builder;
    if (!prepare(&builder, ir, target, plan, groups, error))
        return false;
    uint32_t all = shape_groups(target->shape);
    uint32_t wanted = MAX(groups, lending_groups(&builder) + groups / 2);
    uint32_t wave = all ? wave_size(&builder) : 1;
    builder.group_count = MIN(all, CEIL_DIV(wanted, wave) * wave);
    builder.first_group = all - builder.group_count;
    build_counted(&builder);
    return true;
}
