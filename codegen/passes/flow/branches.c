// Fewer and longer regions, since no work moves across a jump. Regions that always run together are
// joined. The `branches` pass also does if-conversion: the regions between a branch and the place
// where its paths meet again all run, under guards (guard.h), and selects choose their results.
#include "codegen/passes/demand.h"
#include "codegen/passes/estimate.h"
#include "codegen/passes/flow/guard.h"

#include <math.h>

enum {
    MAX_SIDES = 2 * MAX_GUARDED_BRANCHES,
    MAX_EDGES = 2 * (MAX_SIDES + 1),
    MAX_SIDE_NODES = 256, // more could not be cheap enough, so they are not even costed
    // A test at the top of a loop is copied to its foot if it is no larger than this.
    MAX_COPIED_TEST_NODES = 32,
    MAX_JOINING_ROUNDS = 8, // each undoes one level of branches that were too many to take at once
};
// The cycles lost to a branch besides those of its sides: the regions before and after it each
// start and end with idle slots.
#define BRANCH_CYCLES 2.0
// How much longer than expected of the branch a fork's chain may be, since other work overlaps it.
#define HIDDEN_CYCLES 4.0

// The regions between a branch and its meeting place, in an order in which they can run.
typedef struct {
    CfgId sides[MAX_SIDES];
    unsigned side_count;
    CfgId meeting;
    unsigned edges_to_meeting;
} Fork;

// The edges that lead to one region, while a fork is being found.
typedef struct {
    CfgId target;
    unsigned count;
    double chance;  // with every branch as likely to be taken as not
    double latency; // of the longest path so far
} Arrivals;

typedef struct {
    Arrivals open[MAX_EDGES];
    unsigned open_count, branches;
} ForkSearch;

static void add_arrival(ForkSearch *search, CfgId target, double chance, double latency) {
    Arrivals *to = search->open;
    while (to < search->open + search->open_count && to->target != target)
        to++;
    if (to == search->open + search->open_count)
        search->open[search->open_count++] = (Arrivals){.target = target};
    to->count++;
    to->chance += chance;
    to->latency = fmax(to->latency, latency);
}

static void add_exits(ForkSearch *search, const CodeRegion *region, double chance, double latency) {
    chance /= region->branches ? 2 : 1;
    add_arrival(search, region->next, chance, latency);
    if (region->branches)
        add_arrival(search, region->taken, chance, latency);
    search->branches += region->branches;
}

// Takes the first region in the layout that no other way leads into.
static bool take_side(ForkSearch *search, CfgId head, const uint32_t *entries, Arrivals *side) {
    Arrivals *first = NULL;
    for (Arrivals *to = search->open; to < search->open + search->open_count; to++)
        if (to->target != PROGRAM_END && to->target != head && to->count == entries[to->target] &&
            (!first || to->target < first->target))
            first = to;
    if (!first)
        return false;
    *side = *first;
    *first = search->open[--search->open_count];
    return true;
}

static bool touches_memory(const Dag *dag) {
    EACH_NODE (id, dag)
        if (node_at(dag, id)->op == OP_LOAD || node_at(dag, id)->op == OP_STORE)
            return true;
    return false;
}

// Whether it takes a variable through a long chain, which each iteration of a loop would wait for.
static bool updates_variable(const Dag *dag) {
    Reach *reaches = dag_reaches(dag);
    bool updates = false;
    EACH_NODE (id, dag) {
        const DagNode *input = node_at(dag, id);
        for (DagId other = id; input->op == NODE_INPUT && reaches[id].height > HIDDEN_CYCLES &&
                               other < dag->nodes.count;
             other++)
            updates |= node_at(dag, other)->op == NODE_OUTPUT &&
                       node_at(dag, other)->number == input->number;
    }
    memory_free(reaches);
    return updates;
}

// Whether the fork is all that keeps a loop from being one region, whose iterations can overlap.
static bool completes_loop(const Cfg *regions, CfgId head, const Fork *fork) {
    const CodeRegion *meeting =
        fork->meeting == PROGRAM_END ? NULL : &regions->items[fork->meeting];
    return meeting && meeting->branches && (meeting->taken == head || meeting->next == head);
}

// Finds the fork after a region, and whether it is better run whole.
static bool find_fork(const Cfg *regions, CfgId head, const uint32_t *entries, bool memory_exists,
                      Fork *fork) {
    ForkSearch search = {0};
    double expected = BRANCH_CYCLES, work = 0;
    bool is_recurrent = false;
    fork->side_count = 0;
    add_exits(&search, &regions->items[head], 1, 0);
    while (search.open_count > 1) {
        Arrivals side;
        if (fork->side_count == MAX_SIDES || !take_side(&search, head, entries, &side))
            return false;
        const CodeRegion *region = &regions->items[side.target];
        if (region->dag.nodes.count > MAX_SIDE_NODES ||
            !graph_can_be_guarded(&region->dag, memory_exists))
            return false;
        double busy = dag_busy_cycles(&region->dag, NULL), latency = dag_latency(&region->dag);
        expected += side.chance * fmax(1, fmax(busy, latency));
        work += busy;
        is_recurrent |= updates_variable(&region->dag);
        fork->sides[fork->side_count++] = side.target;
        add_exits(&search, region, side.chance, side.latency + latency);
    }
    fork->meeting = search.open[0].target;
    fork->edges_to_meeting = search.open[0].count;
    return search.branches <= MAX_GUARDED_BRANCHES && work <= expected &&
           (search.open[0].latency <= expected + HIDDEN_CYCLES ||
            (completes_loop(regions, head, fork) && !is_recurrent));
}

// A way from one region of a fork to another, and what has been written along it.
typedef struct {
    CfgId target;
    PathGuard guard;
    VariableValues written;
} ForkEdge;

typedef struct {
    GuardedStitcher *guarded;
    ForkEdge edges[MAX_EDGES];
    unsigned edge_count, branches;
    VariableValues written; // by any side
} ForkWalk;

static void add_edge(ForkWalk *walk, CfgId target, PathGuard guard, const VariableValues *written) {
    ForkEdge *edge = &walk->edges[walk->edge_count++];
    *edge = (ForkEdge){.target = target, .guard = guard};
    ARRAY_EACH (const VariableValue, value, *written)
        ARRAY_PUSH(edge->written, *value);
}

static PathGuard guard_both(DagBuilder *builder, PathGuard outer, PathSet paths, DagId test) {
    return (PathGuard){outer.paths & paths, outer.paths == EVERY_PATH
                                                ? test
                                                : build_binary(builder, OP_AND, outer.node, test)};
}

// A flag that a branch tests and a side sets is known on each way from that branch. Then a state
// that only the last input decides is no recurrence.
static void note_flag(ForkWalk *walk, DagId test) {
    Stitcher *stitcher = &walk->guarded->stitcher;
    const Dag *dag = &stitcher->builder.dag;
    bool is_negated =
        node_at(dag, test)->op == OP_XOR && node_equals(dag, node_at(dag, test)->args[1], 1);
    DagId flag = is_negated ? node_at(dag, test)->args[0] : test;
    VariableId variable = node_at(dag, flag)->number;
    ForkEdge *edges = &walk->edges[walk->edge_count - 2]; // taken, and not
    if (node_at(dag, flag)->op != NODE_INPUT || !node_is_boolean(dag, flag) ||
        !values_find(&walk->written, variable) || values_find(&stitcher->values, variable) ||
        values_find(&edges->written, variable))
        return;
    for (unsigned i = 0; i < 2; i++)
        values_set(
            &edges[i].written,
            (VariableValue){.variable = variable,
                            .value = build_constant(&stitcher->builder, i == is_negated, false)});
}

static void leave_region(ForkWalk *walk, const CodeRegion *region, DagId test, const ForkEdge *in) {
    static const PathSet where_taken[MAX_GUARDED_BRANCHES] = {
        0xAAAAAAAAAAAAAAAA, 0xCCCCCCCCCCCCCCCC, 0xF0F0F0F0F0F0F0F0,
        0xFF00FF00FF00FF00, 0xFFFF0000FFFF0000, 0xFFFFFFFF00000000};
    if (!region->branches) {
        add_edge(walk, region->next, in->guard, &in->written);
        return;
    }
    DagBuilder *builder = &walk->guarded->stitcher.builder;
    PathSet taken = where_taken[walk->branches++];
    DagId holds = build_binary(builder, OP_LT, build_constant(builder, 0, false), test);
    DagId fails = build_is_zero(builder, test);
    add_edge(walk, region->taken, guard_both(builder, in->guard, taken, holds), &in->written);
    add_edge(walk, region->next, guard_both(builder, in->guard, ~taken, fails), &in->written);
    note_flag(walk, test);
}

static DagId read_along(Stitcher *stitcher, ForkEdge *edge, VariableId variable, bool is_vector) {
    stitcher->pending = &edge->written;
    return stitch_read(stitcher, variable, is_vector);
}

// Makes one edge of two to the same place.
static void merge_edges(Stitcher *stitcher, ForkEdge *into, ForkEdge *other) {
    DagBuilder *builder = &stitcher->builder;
    VariableValues either = {0}, merged = {0};
    ARRAY_EACH (const VariableValue, value, into->written)
        values_set(&either, *value);
    ARRAY_EACH (const VariableValue, value, other->written)
        values_set(&either, *value);
    for (size_t at = 0; at < either.count;) {
        VariableId variable = either.items[at].variable;
        bool is_vector = values_hold_vector(&either, at);
        DagId test = is_vector ? build_broadcast(builder, other->guard.node) : other->guard.node;
        DagId a = read_along(stitcher, other, variable, is_vector);
        DagId b = read_along(stitcher, into, variable, is_vector);
        stitcher->pending = &merged;
        stitch_write(stitcher, variable, a == b ? a : build_select(builder, test, a, b));
        at += is_vector ? VLEN : 1;
    }
    stitcher->pending = NULL;
    ARRAY_FREE(either);
    ARRAY_FREE(into->written);
    ARRAY_FREE(other->written);
    into->written = merged;
    into->guard = guard_either(builder, into->guard, other->guard);
}

// Takes all the edges that lead to a region, as one.
static ForkEdge enter_region(ForkWalk *walk, CfgId target) {
    ForkEdge joined = {0};
    for (unsigned i = walk->edge_count; i--;) {
        if (walk->edges[i].target != target)
            continue;
        if (joined.guard.paths)
            merge_edges(&walk->guarded->stitcher, &joined, &walk->edges[i]);
        else
            joined = walk->edges[i];
        walk->edges[i] = walk->edges[--walk->edge_count];
    }
    return joined;
}

static void stitch_fork(GuardedStitcher *guarded, const CodeRegion *head, DagId test,
                        const Fork *fork) {
    Stitcher *stitcher = &guarded->stitcher;
    ForkWalk walk = {.guarded = guarded};
    Stamps stored = {0};
    for (const CfgId *id = fork->sides; id < fork->sides + fork->side_count; id++)
        note_writes(&stitcher->compilation->regions.items[*id].dag, &walk.written, &stored);
    stamps_free(&stored);
    leave_region(&walk, head, test, &(ForkEdge){.guard = NO_GUARD});
    for (const CfgId *id = fork->sides; id < fork->sides + fork->side_count; id++) {
        const CodeRegion *side = &stitcher->compilation->regions.items[*id];
        ForkEdge in = enter_region(&walk, *id);
        guarded->guard = in.guard;
        stitcher->pending = &in.written;
        test = stitch_graph(stitcher, &side->dag);
        stitcher->pending = NULL;
        leave_region(&walk, side, test, &in);
        ARRAY_FREE(in.written);
    }
    stitcher->builder.origin = head->jump_origin;
    ForkEdge out = enter_region(&walk, fork->meeting);
    ARRAY_EACH (const VariableValue, value, out.written)
        values_set(&stitcher->values, *value);
    ARRAY_FREE(out.written);
    ARRAY_FREE(walk.written);
    guarded->guard = NO_GUARD;
    guarded_release(guarded);
}

// One region, as it takes in those that follow it.
typedef struct {
    Compilation *compilation;
    uint32_t *entries;
    CfgId id;
    bool has_grown, memory_exists;
    GuardedStitcher guarded; // once it has
    DagId test;
} Growth;

static void start_growing(Growth *growth) {
    if (growth->has_grown)
        return;
    growth->has_grown = true;
    growth->guarded = guarded_start(growth->compilation, growth->id);
    growth->test = stitch_graph(&growth->guarded.stitcher,
                                &growth->compilation->regions.items[growth->id].dag);
}

static void count_entry(Growth *growth, CfgId id, int change) {
    if (id != PROGRAM_END)
        growth->entries[id] += (uint32_t)change;
}

// Takes in a copy of the next region, which is left with one entry fewer.
static void take_next(Growth *growth, CodeRegion *region) {
    const CodeRegion *next = &growth->compilation->regions.items[region->next];
    start_growing(growth);
    growth->test = stitch_graph(&growth->guarded.stitcher, &next->dag);
    growth->memory_exists |= touches_memory(&next->dag);
    if (--growth->entries[region->next]) {
        count_entry(growth, next->next, 1);
        count_entry(growth, next->branches ? next->taken : PROGRAM_END, 1);
    }
    region->branches = next->branches;
    region->taken = next->taken;
    region->next = next->next;
    region->jump_origin = next->jump_origin;
    uint32_t outcome;
    if (region->branches &&
        node_constant(&growth->guarded.stitcher.builder.dag, growth->test, &outcome)) {
        count_entry(growth, outcome ? region->next : region->taken, -1);
        region->next = outcome ? region->taken : region->next;
        region->branches = false;
        growth->test = 0;
    }
}

// Whether the region ends a loop by jumping back to a test that comes just before it.
static bool returns_to_test(const Cfg *regions, CfgId id) {
    CfgId top = regions->items[id].next;
    const CodeRegion *test = &regions->items[top];
    return top < id && test->branches && (test->next == id) != (test->taken == id) &&
           test->next != top && test->taken != top &&
           test->dag.nodes.count <= MAX_COPIED_TEST_NODES;
}

static bool grow_once(Growth *growth, bool converts) {
    const Cfg *regions = &growth->compilation->regions;
    CodeRegion *region = &regions->items[growth->id];
    if (!region->branches) {
        if (region->next == PROGRAM_END || region->next == growth->id)
            return false;
        bool is_last_step = growth->entries[region->next] > 1;
        if (is_last_step && !(converts && returns_to_test(regions, growth->id)))
            return false;
        take_next(growth, region);
        return !is_last_step;
    }
    Fork fork;
    if (!converts || !find_fork(regions, growth->id, growth->entries, growth->memory_exists, &fork))
        return false;
    start_growing(growth);
    stitch_fork(&growth->guarded, region, growth->test, &fork);
    for (unsigned i = 0; i < fork.side_count; i++)
        growth->entries[fork.sides[i]] = 0;
    count_entry(growth, fork.meeting, 1 - (int)fork.edges_to_meeting);
    region->branches = false;
    region->next = fork.meeting;
    growth->test = 0;
    return true;
}

// Returns whether any region has grown.
static bool join_once(Compilation *compilation, bool converts) {
    uint32_t *entries = cfg_count_entries(&compilation->regions);
    bool has_changed = false;
    for (CfgId id = 0; id < compilation->regions.count; id++) {
        CodeRegion *region = &compilation->regions.items[id];
        Growth growth = {.compilation = compilation,
                         .entries = entries,
                         .id = id,
                         .memory_exists = touches_memory(&region->dag)};
        while (entries[id] && grow_once(&growth, converts))
            continue;
        if (!growth.has_grown)
            continue;
        dag_free(&region->dag);
        region->dag = stitch_finish(&growth.guarded.stitcher, growth.test);
        has_changed = true;
    }
    memory_free(entries);
    return has_changed;
}

void join_regions(Compilation *compilation, bool converts) {
    converts &= compilation->machine->slots[ENGINE_FLOW] && pass_runs(compilation, PASS_BRANCHES);
    settle_regions(compilation);
    for (unsigned round = 0; round < MAX_JOINING_ROUNDS && join_once(compilation, converts);
         round++)
        settle_regions(compilation);
}

void branches_to_selects(Compilation *compilation) {
    join_regions(compilation, true);
}
