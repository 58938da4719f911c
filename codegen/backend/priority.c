#include "codegen/backend/priority.h"

#include <string.h>

enum {
    KEYS_PER_CYCLE = 4, // so that jitter can reorder within a cycle
    MOST_SHIFT = 75,    // cycles: a few rounds of a group, enough to change what it overlaps
    MOST_REACH = 200,   // cycles
    LEAST_REACH = 4,
    MOST_JITTER = 16,   // keys
    JITTER_ODDS = 4,    // one nudge in so many jitters, over an eighth of the reach; the rest shift
    ANYWHERE_ODDS = 10, // one in so many ignores where the idle cycles are
    MOST_LEAD = 200,    // issues, by which a nudge comes before an idle cycle
    // The cycles at the ends in which arithmetic, loads and selects are mostly of no use.
    FIRST_RAMP = 2,
    LAST_RAMP = 3,
    LOAD_RAMP = 24,
    FLOW_RAMP = 11,
    OPENING_GROUP = -2,
    MARGIN = MOST_SHIFT * KEYS_PER_CYCLE + MOST_JITTER + MOST_SQUEEZE * -INT8_MIN / VLEN,
};

// A gate moves with its table.
static OpId op_that_leads(const Graph *graph, NodeId node) {
    const GraphNode *at = &graph->nodes[node];
    if (!node_is_gate(at))
        return at->op;
    bool closes = node && at[-1].op != IR_NONE && graph->ir->ops.items[at[-1].op].is_in_table;
    return at[closes ? -1 : 1].op;
}

void ranker_init(Ranker *ranker, const Graph *graph, uint64_t seed) {
    *ranker = (Ranker){.groups = NEW(int32_t, graph->count),
                       .keys = NEW(uint32_t, graph->count),
                       .order = NEW(NodeId, graph->count),
                       .node_count = graph->count,
                       .random = {seed}};
    for (NodeId node = 0; node < graph->count; node++) {
        OpId op = op_that_leads(graph, node);
        ranker->groups[node] = op == IR_NONE ? -1 : graph->ir->ops.items[op].origin.group;
        if (op != IR_NONE && graph->ir->ops.items[op].hint == HINT_OPENING) {
            ranker->groups[node] = OPENING_GROUP;
            ARRAY_PUSH(ranker->opening, node);
        }
    }
}

void ranker_free(Ranker *ranker) {
    memory_free(ranker->groups);
    memory_free(ranker->keys);
    memory_free(ranker->order);
    ARRAY_FREE(ranker->counts);
    ARRAY_FREE(ranker->opening);
}

// What one cycle issues.
typedef struct {
    uint32_t lanes, slots[ENGINE_COUNT + 1];
} CycleUse;

static bool is_worth_filling(const Ranker *ranker, const Machine *machine, const CycleUse *use,
                             uint32_t cycle, uint32_t cycles) {
    bool is_idle = use->lanes < machine_lanes(machine);
    if (!ranker->minds_all_engines)
        return is_idle;
    uint32_t left = cycles - cycle;
    is_idle |= use->slots[ENGINE_LOAD] < machine->slots[ENGINE_LOAD] && left > LOAD_RAMP;
    is_idle |= use->slots[ENGINE_FLOW] < machine->slots[ENGINE_FLOW] && left > FLOW_RAMP;
    return is_idle && cycle >= FIRST_RAMP && left > LAST_RAMP;
}

// The issue that ends one of the cycles in which slots were left idle, or else any issue.
static uint32_t draw_idle_issue(Ranker *ranker, const Schedule *schedule, const Machine *machine) {
    const Issue *issues = schedule->issues.items;
    uint32_t chosen = random_below(&ranker->random, schedule->issues.count);
    uint32_t seen = 0;
    CycleUse use = {0};
    for (uint32_t i = 0; i + 1 < schedule->issues.count; i++) {
        use.lanes += issue_lanes(&issues[i]);
        use.slots[issues[i].engine]++;
        if (issues[i + 1].cycle == issues[i].cycle)
            continue;
        if (is_worth_filling(ranker, machine, &use, issues[i].cycle, schedule->cycles) &&
            random_one_in(&ranker->random, ++seen))
            chosen = i;
        use = (CycleUse){0};
    }
    return chosen;
}

uint32_t ranker_draw_idle_cycle(Ranker *ranker, const Schedule *schedule, const Machine *machine) {
    uint32_t *lanes = NEW(uint32_t, schedule->cycles + 1);
    ARRAY_EACH (const Issue, issue, schedule->issues)
        lanes[issue->cycle] += issue_lanes(issue);
    uint32_t chosen = schedule->cycles, seen = 0;
    for (uint32_t cycle = FIRST_RAMP; cycle + LAST_RAMP < schedule->cycles; cycle++) {
        uint32_t idle = machine_lanes(machine) - lanes[cycle];
        if (idle && random_below(&ranker->random, seen += idle) < idle)
            chosen = cycle;
    }
    memory_free(lanes);
    return chosen;
}

Nudge ranker_draw_nudge(Ranker *ranker, const Schedule *schedule, const Machine *machine) {
    Random *random = &ranker->random;
    uint32_t count = (uint32_t)schedule->issues.count;
    uint32_t index = random_below(random, count);
    if (!random_one_in(random, ANYWHERE_ODDS)) {
        index = draw_idle_issue(ranker, schedule, machine);
        index -= random_below(random, MIN(index, MOST_LEAD));
    }
    const Issue *issue = &schedule->issues.items[index];
    Nudge nudge = {.centre = issue_cycle(schedule, issue),
                   .reach =
                       LEAST_REACH + (random_below(random, MOST_REACH) >> random_below(random, 2)),
                   .group = ranker->groups[issue->node]};
    uint32_t most = MIN(MOST_SHIFT, nudge.reach);
    if (random_one_in(random, JITTER_ODDS)) {
        nudge.jitter = 1 + random_below(random, MOST_JITTER);
        nudge.reach = 3 + nudge.reach / 8;
    } else {
        nudge.shift = (int32_t)random_below(random, 2 * most + 1) - (int32_t)most;
    }
    return nudge;
}

static uint32_t key_of(Ranker *ranker, const Schedule *schedule, const Issue *issue, Nudge nudge) {
    uint32_t key = (schedule->cycles - 1 - issue->cycle) * KEYS_PER_CYCLE + MARGIN;
    int32_t nearness =
        (int32_t)nudge.reach - abs((int32_t)issue_cycle(schedule, issue) - (int32_t)nudge.centre);
    if (nudge.squeeze)
        key -= (uint32_t)(nudge.growth[issue->node] * nudge.squeeze / VLEN);
    if (nearness <= 0)
        return key;
    if (nudge.jitter)
        key += random_below(&ranker->random, nudge.jitter + 1) - nudge.jitter / 2;
    if (ranker->groups[issue->node] == nudge.group)
        key += (uint32_t)(nudge.shift * KEYS_PER_CYCLE * nearness / (int32_t)nudge.reach);
    return key;
}

// A counting sort, stable, so that equal times keep the order of the dependences.
static void sort_by_nudged_time(Ranker *ranker, const Schedule *schedule, Nudge nudge) {
    size_t key_count = (size_t)schedule->cycles * KEYS_PER_CYCLE + 2 * (size_t)MARGIN;
    ARRAY_RESERVE(ranker->counts, key_count + 1);
    uint32_t *first = memset(ranker->counts.items, 0, (key_count + 1) * sizeof *first);
    const Issue *issues = schedule->issues.items;
    for (size_t i = 0; i < schedule->issues.count; i++) {
        uint32_t key = key_of(ranker, schedule, &issues[i], nudge);
        ranker->keys[issues[i].node] = key;
        first[key + 1] += issues[i].completes;
    }
    for (size_t key = 0; key < key_count; key++)
        first[key + 1] += first[key];
    for (size_t i = schedule->issues.count; i--;)
        if (issues[i].completes)
            ranker->order[first[ranker->keys[issues[i].node]]++] = issues[i].node;
}

static void put_opening_first(Ranker *ranker, NodeId *end) {
    for (const NodeId *from = end; from > ranker->order;)
        if (ranker->groups[*--from] != OPENING_GROUP)
            *--end = *from;
    memcpy(ranker->order, ranker->opening.items, ranker->opening.count * sizeof(NodeId));
}

const NodeId *ranker_reverse(Ranker *ranker, const Schedule *schedule, Nudge nudge) {
    if (nudge.reach || nudge.squeeze) {
        sort_by_nudged_time(ranker, schedule, nudge);
    } else {
        NodeId *next = ranker->order;
        for (size_t i = schedule->issues.count; i--;)
            if (schedule->issues.items[i].completes)
                *next++ = schedule->issues.items[i].node;
    }
    if (ranker->opening.count && schedule->direction == BACKWARD)
        put_opening_first(ranker, ranker->order + ranker->node_count);
    return ranker->order;
}
