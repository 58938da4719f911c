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
    OPENING_GROUP = -2,
    MARGIN = MOST_SHIFT * KEYS_PER_CYCLE + MOST_JITTER,
};

void ranker_init(Ranker *ranker, const Graph *graph, uint64_t seed) {
    *ranker = (Ranker){.groups = NEW(int32_t, graph->count),
                       .keys = NEW(uint32_t, graph->count),
                       .order = NEW(NodeId, graph->count),
                       .node_count = graph->count,
                       .random = {seed}};
    for (NodeId node = 0; node < graph->count; node++) {
        OpId op = graph->nodes[node].op;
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

// The issue that ends one of the cycles in which arithmetic was left idle, or else any issue.
static uint32_t draw_idle_issue(Ranker *ranker, const Schedule *schedule,
                                uint32_t lanes_per_cycle) {
    const Issue *issues = schedule->issues.items;
    uint32_t chosen = random_below(&ranker->random, schedule->issues.count);
    uint32_t seen = 0;
    uint32_t lanes = 0;
    for (uint32_t i = 0; i + 1 < schedule->issues.count; i++) {
        lanes += issue_lanes(&issues[i]);
        if (issues[i + 1].cycle == issues[i].cycle)
            continue;
        if (lanes < lanes_per_cycle && random_one_in(&ranker->random, ++seen))
            chosen = i;
        lanes = 0;
    }
    return chosen;
}

Nudge ranker_draw_nudge(Ranker *ranker, const Schedule *schedule, uint32_t lanes_per_cycle) {
    Random *random = &ranker->random;
    uint32_t count = (uint32_t)schedule->issues.count;
    uint32_t index = random_below(random, count);
    if (!random_one_in(random, ANYWHERE_ODDS)) {
        index = draw_idle_issue(ranker, schedule, lanes_per_cycle);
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
    if (nudge.reach) {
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
