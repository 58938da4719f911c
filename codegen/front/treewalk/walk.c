#include "codegen/front/treewalk/walk.h"

#include "codegen/front/treewalk/builder.h"
#include "codegen/ir/verify.h"
#include "codegen/passes/constants/broadcasts.h"
#include "codegen/passes/estimate.h"
#include "codegen/passes/list.h"
#include "codegen/passes/lower.h"
#include "codegen/passes/stagger.h"

enum {
    TRIAL_GROUPS = 12, // enough to meet every kind of ending
};

// A store that is added only after every load of what it overwrites.
typedef struct {
    uint32_t address;
    DagId vector;
    LaneMask lanes;
    Origin origin;
} ResultStore;
typedef ARRAY(ResultStore) ResultStores;

// The bits that only ever steer selects and picks. Any other would need its plain flag as well.
static bool bit_may_alternate(const WalkBuilder *builder, uint32_t round) {
    const Plan *plan = builder->plan;
    const RecordLevel *levels = builder->tables.levels;
    Shape shape = builder->target->shape;
    uint32_t depth = round % (shape.height + 1);
    if (!plan->paired_broadcasts)
        return false;
    if (depth == 0)
        return plan->select_depths > 1;
    // Each of these saves one vector, which is worth the slower parity only to a tight schedule.
    bool pairs_all = plan->constant_search;
    if (depth == 1 && plan->select_depths == 3)
        return pairs_all && plan->record_levels && level_takes_selected_seeds(builder, levels);
    if (plan_lookup(plan, depth) != LOOKUP_RECORD || depth + 2 > shape.height ||
        round + 2 >= shape.rounds)
        return false;
    const RecordLevel *level = &levels[(depth - plan->select_depths) / 2];
    return plan_lookup(plan, depth + 2) == LOOKUP_GATHER ||
           (pairs_all && (level[1].order == ORDER_SHIFTED || level->has_seeds));
}

// They are counted from the very last group's last round: then its round before, and then the same
// two rounds of each earlier group.
static bool bit_is_early(const WalkBuilder *builder, const WalkerGroup *group, uint32_t round) {
    enum { EARLY_ROUNDS = 2 };
    Shape shape = builder->target->shape;
    uint32_t rounds_after = shape.rounds - 1 - round;
    uint32_t groups_after = shape_groups(shape) - 1 - group->index;
    return rounds_after < EARLY_ROUNDS &&
           groups_after * EARLY_ROUNDS + rounds_after < builder->plan->early_parities;
}

static void walk_round(WalkBuilder *builder, WalkerGroup *group, uint32_t round) {
    const StatedRound *stated = &builder->statement.rounds[round];
    uint32_t depth = round % (builder->target->shape.height + 1);
    if (depth == 0)
        group->anchors[0].vector = group->anchors[1].vector = 0;
    load_value(builder, group);
    forget_copies(builder, round);
    builder->copies[stated->mixed] = mix_node(builder, group, round);
    group->value = copy_stated(builder, group, stated->hashed);
    group->bits[depth] =
        (PathBit){group->value, stated->is_inverted, bit_may_alternate(builder, round),
                  bit_is_early(builder, group, round)};
}

// Its pointers are made now, since constants are derived from those that come just before them.
static void add_result(WalkBuilder *builder, ResultStores *results, uint32_t address, DagId vector,
                       LaneMask lanes) {
    EACH_LANE (lane, lanes == ALL_LANES ? 1 : lanes)
        build_constant(&builder->graph, address + lane, false);
    set_purpose(builder, "store");
    ARRAY_PUSH(*results, (ResultStore){address, vector, lanes, builder->graph.origin});
}

// Whether the group has one of `count` things that are spread evenly over all but the last groups.
static bool has_share(const WalkBuilder *builder, uint32_t index, uint32_t count, uint32_t last) {
    uint32_t groups = shape_groups(builder->target->shape);
    uint32_t others = groups - MIN(groups, last);
    return index < others && even_share(MIN(count, others), index, others);
}

// By arithmetic alone. The very last groups must, as a chain of selects would take longer.
static bool sums_position(const WalkBuilder *builder, const WalkerGroup *group) {
    const Plan *plan = builder->plan;
    // A short search leaves arithmetic idle at the end. A long one wants it evenly spread.
    uint32_t spread = plan->constant_search ? plan->summed_positions : 0;
    uint32_t last = VERY_LAST_GROUPS + plan->summed_positions - spread;
    return group->index + last >= shape_groups(builder->target->shape) ||
           has_share(builder, group->index, spread, last);
}

static void finish_group(WalkBuilder *builder, WalkerGroup *group, ResultStores *results) {
    Shape shape = builder->target->shape;
    uint32_t offset = group->index * VLEN;
    DagId result = copy_stated(builder, group, builder->statement.result);
    if (bit_is_early(builder, group, shape.rounds - 1))
        result = build_early_result(&builder->graph, result);
    add_result(builder, results, builder->layout.values + offset, result, group->lanes);

    uint32_t depth = shape_final_depth(shape);
    uint32_t indices = builder->layout.indices + offset;
    // Walkers that end at the root have their positions in memory already, unless those were lent.
    bool is_lent = table_layout_overlaps(
        &builder->tables, (MemoryRange){indices, indices + lane_count(group->lanes)});
    if (builder->target->contract != CONTRACT_VALUES && (depth || is_lent)) {
        set_purpose(builder, "position");
        bool is_urgent = sums_position(builder, group);
        DagId index = depth
                          ? position_address(builder, group, depth, (1U << depth) - 1, 1, is_urgent)
                          : build_constant(&builder->graph, 0, true);
        add_result(builder, results, indices, index, group->lanes);
    }
}

// Takes the group through the round, unless it has been there.
static void advance(WalkBuilder *builder, WalkerGroup *group, uint32_t round,
                    ResultStores *results) {
    uint32_t rounds = builder->target->shape.rounds;
    if (group->ending == ENDING_JUMPS && round + 2 == rounds)
        advance(builder, group + 1, round - 1, results);
    for (; group->rounds_done <= round; group->rounds_done++) {
        builder->graph.origin =
            (Origin){.group = (int32_t)group->index, .round = (int32_t)group->rounds_done};
        walk_round(builder, group, group->rounds_done);
        if (group->rounds_done + 1 == rounds)
            finish_group(builder, group, results);
    }
}

static void walk_all(WalkBuilder *builder) {
    DagBuilder *graph = &builder->graph;
    uint32_t rounds = builder->target->shape.rounds;
    ResultStores results = {0};
    GroupRound *steps =
        rounds_in_order(&graph->dag.facts, builder->round_starts, builder->group_count, rounds);
    for (const GroupRound *step = steps; step < steps + (size_t)builder->group_count * rounds;
         step++)
        advance(builder, &builder->groups[step->group], step->round, &results);
    ARRAY_EACH (const ResultStore, result, results) {
        graph->origin = result->origin;
        store_vector(builder, result->address, result->vector, result->lanes, 0);
    }
    return_borrowed_tree(builder);
    memory_free(steps);
    ARRAY_FREE(results);
}

static void start_groups(WalkBuilder *builder) {
    const Plan *plan = builder->plan;
    builder->groups = NEW(WalkerGroup, builder->group_count);
    uint32_t first = builder->first_group;
    // A pick takes longer than two selects, so the last groups go without if any do.
    uint32_t all = shape_groups(builder->target->shape);
    uint32_t hurried = MIN(all - MIN(all, plan->picked_children), LAST_GROUPS);
    for (uint32_t index = first; index < first + builder->group_count; index++)
        builder->groups[index - first] = (WalkerGroup){
            .index = index,
            .lanes = first_lanes(builder->target->shape.batch - index * VLEN),
            .picks_pointers = has_share(builder, index, plan->picked_pointers, 0),
            .shifts_pointers = has_share(builder, index, plan->shifted_pointers, 0),
            .picks_children = has_share(builder, index, plan->picked_children, hurried)};
    choose_endings(builder);
}

static void start_chunks(WalkBuilder *builder) {
    // No chunk is read or lent beyond twice the words of the depths that are not gathered.
    uint32_t depths = plan_first_gather(builder->plan);
    builder->chunk_count = MIN(CEIL_DIV(builder->layout.nodes, VLEN), (2U << depths) / VLEN + 2);
    builder->chunks = NEW(TreeChunk, builder->chunk_count);
}

// Shared values have the origin of whichever group needed them first.
static void label_setup(Dag *dag, Strings *strings) {
    StringId constant = strings_intern(strings, "constant"),
             encode = strings_intern(strings, "encode");
    StringId broadcast = strings_intern(strings, "broadcast");
    EACH_NODE (id, dag) {
        DagNode *node = &dag->nodes.items[id];
        bool is_shared = node->op != OP_LOAD && !node_has_effect(node);
        EACH_ARG (arg, node)
            is_shared &= node_at(dag, arg)->origin.group < 0;
        bool is_broadcast = node->op == OP_VBROADCAST || node->op == NODE_PAIR;
        if (is_shared && (node->origin.group >= 0 || is_broadcast || node->op == OP_CONST)) {
            node->origin = NO_ORIGIN;
            node->origin.purpose = is_broadcast           ? broadcast
                                   : node->op == OP_CONST ? constant
                                                          : encode;
        }
    }
}

// The caller frees their memory facts.
static RegionFacts walk_facts(const WalkBuilder *builder) {
    const Target *target = builder->target;
    const Plan *plan = builder->plan;
    const TableLayout *tables = &builder->tables;
    RegionFacts facts = {.machine = &target->machine,
                         .memory.words = builder->layout.words,
                         .buffers.all = tables->buffers,
                         .plan = *plan,
                         .groups = shape_groups(target->shape),
                         .is_laid_tightly = true};
    facts.plan.select_entries = 1U << MAX(plan->select_depths, 1) >> 1;
    facts.plan.anchored_addresses = true; // by the front end
    if (tables->word_buffer != IR_NONE)
        facts.buffers.lanes = (MemoryRange){tables->word_buffer, tables->word_buffer + VLEN};
    if (tables->dump != IR_NONE)
        facts.buffers.dump = (MemoryRange){tables->dump, tables->dump + VLEN};
    uint32_t header[HEADER_WORDS];
    shape_header(target->shape, header);
    for (uint32_t address = 0; address < HEADER_WORDS; address++)
        ARRAY_PUSH(facts.memory.known, (KnownMemory){one_word(address), header[address]});
    return facts;
}

static Dag build_groups(WalkBuilder *builder, RegionFacts facts) {
    DagBuilder *graph = &builder->graph;
    builder->statement = state_walk(builder->target, builder->plan, facts, builder->strings);
    builder->copies = NEW(DagId, builder->statement.dag.nodes.count);
    *graph = builder_start(facts, WALK_NODE_RULES);
    start_groups(builder);
    start_chunks(builder);
    setup_begin(builder, "constant");
    builder->root = build_lane(graph, build_load_at(graph, 0, true), HEADER_WORDS);
    borrow_buffers(builder);
    walk_all(builder);
    walk_statement_free(&builder->statement);
    memory_free(builder->copies);
    memory_free(builder->groups);
    memory_free(builder->chunks);
    ARRAY_FREE(builder->is_target);
    return builder_finish(graph);
}

// All but the making of its broadcasts.
static Dag build_graph(WalkBuilder *builder) {
    builder->round_starts = builder->plan->saves_scratch ? pace_rounds(builder) : NULL;
    Dag dag = build_groups(builder, walk_facts(builder));
    merge_lanes(&dag);
    balance_selects(&dag);
    pair_broadcasts(&dag);
    label_setup(&dag, builder->strings);
    stagger_rounds(&dag, builder->round_starts);
    memory_free(builder->round_starts);
    dag_assert_valid(&dag, pass_name(PASS_STAGGER));
    return dag;
}

static void free_graph(Dag *dag) {
    memory_facts_free(&dag->facts.memory);
    dag_free(dag);
}

static bool has_work(const WalkBuilder *builder) {
    return builder->target->shape.rounds && builder->group_count;
}

static void build_ir(WalkBuilder *builder, Ir *ir) {
    if (!has_work(builder))
        return;
    builder->strings = &ir->strings;
    Dag dag = build_graph(builder);
    make_broadcasts(&dag);
    ir->vectors_stay_whole = !builder->plan->scalar_offload;
    ir->saves_scratch = builder->plan->saves_scratch;
    dag_lower(&dag, &(Pins){0}, ir);
    ARRAY_EACH (const CasePcs, targets, builder->targets)
        ARRAY_PUSH(ir->targets, *targets);
    ARRAY_FREE(builder->targets);
    settle_constants(ir, &dag.facts);
    ir_assert_valid(ir, pass_name(PASS_CONSTANTS));
    free_graph(&dag);
}

static bool prepare(WalkBuilder *builder, const Target *target, const Plan *plan, uint32_t groups,
                    Error *error) {
    *builder = (WalkBuilder){.target = target,
                             .plan = plan,
                             .layout = shape_layout(target->shape),
                             .group_count = groups};
    return table_layout_find(&builder->tables, target, plan, error);
}

uint32_t walk_broadcasts(const Target *target, const Plan *plan) {
    WalkBuilder builder;
    Error ignored;
    if (!prepare(&builder, target, plan, MIN(shape_groups(target->shape), TRIAL_GROUPS),
                 &ignored) ||
        !has_work(&builder))
        return 0;
    Strings strings = {0};
    builder.strings = &strings;
    Dag dag = build_graph(&builder);
    uint32_t count = count_movable_broadcasts(&dag);
    free_graph(&dag);
    strings_free(&strings);
    ARRAY_FREE(builder.targets);
    return count;
}

bool walk_build(Ir *ir, const Target *target, const Plan *plan, uint32_t groups, Error *error) {
    WalkBuilder builder;
    if (!prepare(&builder, target, plan, groups, error))
        return false;
    build_ir(&builder, ir);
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
    if (!prepare(&builder, target, plan, groups, error))
        return false;
    uint32_t all = shape_groups(target->shape);
    uint32_t wanted = MAX(groups, lending_groups(&builder) + groups / 2);
    uint32_t wave = all ? wave_size(all, plan->groups_in_flight) : 1;
    builder.group_count = MIN(all, CEIL_DIV(wanted, wave) * wave);
    builder.first_group = all - builder.group_count;
    build_ir(&builder, ir);
    return true;
}
