#include "codegen/passes/demand.h"
#include "codegen/passes/estimate.h"
#include "codegen/passes/flow/fork.h"

#include <math.h>

enum { MAX_SIDE_NODES = 256 }; // more could not be cheap enough, so they are not even costed
// The cycles lost to a branch besides those of its sides: the regions before and after it each
// start and end with idle slots.
#define BRANCH_CYCLES 2.0
// How much longer than expected of the branch a fork's chain may be, since other work overlaps it.
#define HIDDEN_CYCLES 4.0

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

bool fork_find(const Cfg *regions, CfgId head, const uint32_t *entries, bool memory_exists,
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
    return search.branches <= MAX_PATH_BRANCHES && work <= expected &&
           (search.open[0].latency <= expected + HIDDEN_CYCLES ||
            (completes_loop(regions, head, fork) && !is_recurrent));
}
