// A wrongly predicted branch costs as much as placing a node does, so the common path has few: the
// successors of all of a cycle's nodes are released together, when it ends.
#include "codegen/backend/schedule.h"

#include "codegen/backend/ready.h"

typedef struct {
    uint32_t waiting_for; // how many nodes
    Rank rank;
} NodeWait;

// What is left of a node to issue.
typedef struct {
    _Alignas(uint64_t) uint8_t unit; // Unit
    LaneMask lanes;
    uint8_t engines[2]; // the one that it prefers, and the one that it takes when that is full
    uint8_t needs[2];   // of the slots of each
    bool frees_at_once; // some successor may share its cycle
    bool is_gate;
} NodeWork;

typedef struct {
    NodeWait wait;
    NodeWork work;
} NodeStart;

// A byte for each engine, and one for ENGINE_COUNT that never runs out, so that all fit a register.
typedef uint64_t FreeSlots;
_Static_assert(ENGINE_COUNT < sizeof(FreeSlots) && MAX_ENGINE_SLOTS <= UINT8_MAX, "a byte each");

struct Scheduler {
    const Graph *graph;
    FreeSlots all_slots;
    NodeStart *starts[2]; // by Direction, and by node
    NodeWait *waits;      // by node
    NodeWork *work;       // by place
    ReadySet ready;

    // Of the sweep.
    const NodeId *order;
    Adjacency successors;
    Schedule *schedule;
    NodeId in_table; // the next node of the jump table that is under way, or IR_NONE

    // Of the cycle.
    uint32_t cycle;
    size_t first_issue;
    Edge *edges, *edges_end; // out of the nodes that it has completed
    Rank *next, *next_end;   // nodes that become ready when it ends
};

static inline uint32_t free_on(FreeSlots slots, Engine engine) {
    return (uint8_t)(slots >> 8 * engine);
}

static inline FreeSlots slots_on(Engine engine, uint32_t count) {
    return (FreeSlots)count << 8 * engine;
}

void schedule_copy(Schedule *to, const Schedule *from) {
    ARRAY_RESERVE(to->issues, from->issues.count + 1);
    if (from->issues.count)
        memcpy(to->issues.items, from->issues.items, from->issues.count * sizeof(Issue));
    to->issues.count = from->issues.count;
    to->cycles = from->cycles;
    to->direction = from->direction;
}

void schedule_free(Schedule *schedule) {
    ARRAY_FREE(schedule->issues);
}

static NodeWork work_of(Unit unit, LaneMask lanes) {
    uint8_t count = (uint8_t)lane_count(lanes);
    switch (unit) {
    case UNIT_ALU:
        return (NodeWork){unit, lanes, {ENGINE_ALU, ENGINE_ALU}, .needs = {count, count}};
    case UNIT_LANES:
        return (NodeWork){unit, lanes, {ENGINE_VALU, ENGINE_ALU}, .needs = {1, count}};
    case UNIT_CONSTANT:
        return (NodeWork){unit, lanes, {ENGINE_FLOW, ENGINE_LOAD}, .needs = {1, 1}};
    case UNIT_NONE:
        return (NodeWork){unit, lanes, {ENGINE_COUNT, ENGINE_COUNT}, .needs = {0, 0}};
    default:
        return (NodeWork){unit, lanes, {unit, unit}, .needs = {1, 1}};
    }
}

static NodeStart node_start(const Graph *graph, NodeId id, Direction direction) {
    const GraphNode *node = &graph->nodes[id];
    const uint32_t *first = graph->after[!direction].first;
    NodeStart start = {{first[id + 1] - first[id], node->unit}, work_of(node->unit, node->lanes)};
    start.work.is_gate = node_is_gate(node);
    EACH_EDGE (edge, graph->after[direction], id)
        start.work.frees_at_once |= !edge_latency(*edge);
    return start;
}

Scheduler *scheduler_new(const Graph *graph, const Machine *machine) {
    Scheduler *scheduler = NEW(Scheduler, 1);
    *scheduler =
        (Scheduler){.graph = graph,
                    .all_slots = slots_on((Engine)ENGINE_COUNT, 1),
                    .starts = {NEW(NodeStart, graph->count), NEW(NodeStart, graph->count)},
                    .waits = NEW(NodeWait, graph->count),
                    .work = NEW(NodeWork, graph->count),
                    .ready = ready_new(graph->count),
                    .edges = NEW(Edge, graph->after[FORWARD].first[graph->count] + SPARE_EDGES),
                    .next = NEW(Rank, graph->count + 1)};
    for (unsigned engine = 0; engine < ENGINE_COUNT; engine++)
        scheduler->all_slots += slots_on(engine, machine->slots[engine]);
    for (Direction direction = FORWARD; direction <= BACKWARD; direction++)
        for (NodeId node = 0; node < graph->count; node++)
            scheduler->starts[direction][node] = node_start(graph, node, direction);
    return scheduler;
}

void scheduler_free(Scheduler *scheduler) {
    if (!scheduler)
        return;
    memory_free(scheduler->starts[FORWARD]);
    memory_free(scheduler->starts[BACKWARD]);
    memory_free(scheduler->waits);
    memory_free(scheduler->work);
    ready_free(&scheduler->ready);
    memory_free(scheduler->edges);
    memory_free(scheduler->next);
    memory_free(scheduler);
}

// Frees a slot of a full engine, if it can, by moving an issue of this cycle to its other engine.
static inline FreeSlots make_room(Scheduler *scheduler, FreeSlots slots, Engine engine) {
    // Alu and store have no other, and are given as their own.
    static const Engine other_engine[ENGINE_COUNT] = {[ENGINE_ALU] = ENGINE_ALU,
                                                      [ENGINE_VALU] = ENGINE_ALU,
                                                      [ENGINE_LOAD] = ENGINE_FLOW,
                                                      [ENGINE_STORE] = ENGINE_STORE,
                                                      [ENGINE_FLOW] = ENGINE_LOAD};
    Engine other = other_engine[engine];
    if (!free_on(slots, other))
        return slots;
    Issue *issues = scheduler->schedule->issues.items;
    for (size_t i = scheduler->schedule->issues.count; i-- > scheduler->first_issue;) {
        Unit unit = scheduler->graph->nodes[issues[i].node].unit;
        if (issues[i].engine != engine || (unit != UNIT_LANES && unit != UNIT_CONSTANT))
            continue;
        uint32_t needed = other == ENGINE_ALU ? lane_count(issues[i].lanes) : 1;
        if (free_on(slots, other) < needed)
            break;
        issues[i].engine = other;
        return slots - slots_on(other, needed) + slots_on(engine, 1);
    }
    return slots;
}

// Leaves its edges for the end of the cycle.
static inline void note_edges(Scheduler *scheduler, NodeId node) {
    const Edge *edges = scheduler->successors.edges + scheduler->successors.first[node];
    uint32_t count = scheduler->successors.first[node + 1] - scheduler->successors.first[node];
    if (count <= SPARE_EDGES)
        memcpy(scheduler->edges_end, edges, SPARE_EDGES * sizeof(Edge));
    else
        memcpy(scheduler->edges_end, edges, count * sizeof(Edge));
    scheduler->edges_end += count;
}

// Whether that has made any successor ready in this cycle.
static inline bool release_at_once(Scheduler *scheduler, NodeId node) {
    bool has_any = false;
    EACH_EDGE (edge, scheduler->successors, node) {
        NodeWait *wait = &scheduler->waits[edge_node(*edge)];
        wait->waiting_for -= !edge_latency(*edge);
        if (!wait->waiting_for) {
            ready_add(&scheduler->ready, wait->rank);
            has_any = true;
        }
    }
    return has_any;
}

static LaneMask lowest_lanes(LaneMask lanes, uint32_t count) {
    unsigned rest = lanes;
    while (count--)
        rest &= rest - 1;
    return (LaneMask)(lanes ^ rest);
}

// Gives it the last slots of alu, and leaves its other lanes for the next cycle.
static void issue_part(Scheduler *scheduler, uint32_t place, uint32_t slots) {
    NodeWork whole = scheduler->work[place];
    LaneMask lanes = lowest_lanes(whole.lanes, slots);
    scheduler->work[place] = work_of(UNIT_ALU, whole.lanes ^ lanes);
    scheduler->work[place].frees_at_once = whole.frees_at_once;
    *scheduler->next_end++ = place * UNIT_COUNT + UNIT_ALU;
    ARRAY_PUSH(scheduler->schedule->issues,
               (Issue){scheduler->order[place], scheduler->cycle, lanes, ENGINE_ALU, false});
}

static NodeId node_after(const Scheduler *scheduler, NodeId node) {
    return scheduler->schedule->direction == FORWARD ? node + 1 : node - 1;
}

// A table starts in the next cycle, when it can have the first call on every slot.
static void pass_gate(Scheduler *scheduler, uint32_t place) {
    if (scheduler->in_table != IR_NONE) {
        ready_close(&scheduler->ready, UNIT_FLOW);
        return;
    }
    NodeId gate = scheduler->order[place];
    ready_remove_first(&scheduler->ready, place / WORD_BITS, UNIT_FLOW);
    ARRAY_PUSH(scheduler->schedule->issues, (Issue){gate, scheduler->cycle, 0, ENGINE_COUNT, true});
    scheduler->in_table = node_after(scheduler, gate);
}

// Issues the table's nodes of one cycle, and after the last of them its other gate. Returns the
// slots that they leave.
static FreeSlots continue_table(Scheduler *scheduler) {
    const GraphNode *nodes = scheduler->graph->nodes;
    FreeSlots slots = scheduler->all_slots;
    NodeId node = scheduler->in_table;
    for (bool is_same_cycle = true; is_same_cycle && !node_is_gate(&nodes[node]);
         node = node_after(scheduler, node)) {
        Engine engine = op_table[scheduler->graph->ir->ops.items[nodes[node].op].op].engine;
        slots -= slots_on(engine, free_on(slots, engine) > 0);
        ARRAY_PUSH(scheduler->schedule->issues,
                   (Issue){node, scheduler->cycle, nodes[node].lanes, engine, true});
        is_same_cycle =
            !edge_latency(scheduler->successors.edges[scheduler->successors.first[node]]);
    }
    scheduler->in_table = node;
    if (node_is_gate(&nodes[node])) {
        ARRAY_PUSH(scheduler->schedule->issues,
                   (Issue){node, scheduler->cycle, 0, ENGINE_COUNT, true});
        note_edges(scheduler, node);
        release_at_once(scheduler, node);
        scheduler->in_table = IR_NONE;
    }
    return slots;
}

// Issues as much of the node as fits in this cycle, or closes its unit. Returns those of the places
// in its word that may still be tried, which is none if another node has become ready.
static inline uint64_t try_issue(Scheduler *scheduler, uint32_t place, uint64_t places,
                                 FreeSlots *slots) {
    const NodeWork work = scheduler->work[place];
    if (work.is_gate) {
        pass_gate(scheduler, place);
        return 0;
    }
    unsigned choice = !free_on(*slots, work.engines[0]);
    Engine engine = scheduler->work[place].engines[choice];
    uint32_t needed = scheduler->work[place].needs[choice];
    if (!free_on(*slots, engine))
        *slots = make_room(scheduler, *slots, engine);
    if (!free_on(*slots, engine)) {
        ready_close(&scheduler->ready, work.unit);
        return places & ~scheduler->ready.words[place / WORD_BITS].of_unit[work.unit];
    }
    ready_remove_first(&scheduler->ready, place / WORD_BITS, work.unit);
    if (needed > free_on(*slots, engine)) {
        issue_part(scheduler, place, free_on(*slots, engine));
        *slots -= slots_on(engine, free_on(*slots, engine));
        return places & (places - 1);
    }
    *slots -= slots_on(engine, needed);
    NodeId node = scheduler->order[place];
    ARRAY_PUSH(scheduler->schedule->issues,
               (Issue){node, scheduler->cycle, work.lanes, engine, true});
    note_edges(scheduler, node);
    return work.frees_at_once && release_at_once(scheduler, node) ? 0 : places & (places - 1);
}

static inline uint32_t first_place(uint32_t word, uint64_t places) {
    return word * WORD_BITS + (uint32_t)__builtin_ctzll(places);
}

static inline Rank rank_at(const Scheduler *scheduler, uint32_t place) {
    return place * UNIT_COUNT + scheduler->work[place].unit;
}

// Issues what it can from that word on, which has the first ready node.
static inline void fill_cycle(Scheduler *scheduler, uint32_t word, uint32_t window,
                              FreeSlots slots) {
    ReadySet *ready = &scheduler->ready;
    Rank first = rank_at(scheduler, first_place(word, ready_open_bits(ready, &ready->words[word])));
    Rank limit = MIN(first + (uint64_t)window * UNIT_COUNT, UINT32_MAX);
    for (; word != NO_WORD; word = ready_first_word(ready, limit / UNIT_COUNT)) {
        for (uint64_t places = ready_open_bits(ready, &ready->words[word]); places;) {
            uint32_t place = first_place(word, places);
            if (rank_at(scheduler, place) >= limit)
                return;
            places = try_issue(scheduler, place, places, &slots);
        }
    }
}

static void start_cycle(Scheduler *scheduler) {
    Rank *next = scheduler->next_end;
    for (const Edge *edge = scheduler->edges; edge < scheduler->edges_end; edge++) {
        NodeWait *wait = &scheduler->waits[edge_node(*edge)];
        uint32_t latency = edge_latency(*edge), waiting_for = wait->waiting_for;
        wait->waiting_for = waiting_for - latency;
        *next = wait->rank; // whether or not it is kept
        next += latency & (waiting_for == 1);
    }
    for (const Rank *rank = scheduler->next; rank < next; rank++)
        ready_add(&scheduler->ready, *rank);
    scheduler->edges_end = scheduler->edges;
    scheduler->next_end = scheduler->next;
    scheduler->first_issue = scheduler->schedule->issues.count;
}

static void start_sweep(Scheduler *scheduler, const NodeId *order, Direction direction) {
    const NodeStart *starts = scheduler->starts[direction];
    scheduler->order = order;
    scheduler->in_table = IR_NONE;
    scheduler->successors = scheduler->graph->after[direction];
    scheduler->edges_end = scheduler->edges;
    Rank *next = scheduler->next;
    for (uint32_t place = 0, count = scheduler->graph->count; place < count; place++) {
        NodeStart start = starts[order[place]];
        start.wait.rank += place * UNIT_COUNT;
        scheduler->waits[order[place]] = start.wait;
        scheduler->work[place] = start.work;
        *next = start.wait.rank;
        next += !start.wait.waiting_for;
    }
    scheduler->next_end = next;
}

void scheduler_run(Scheduler *scheduler, const NodeId *order, Direction direction, uint32_t window,
                   Schedule *schedule) {
    schedule->issues.count = 0;
    schedule->direction = direction;
    scheduler->schedule = schedule;
    start_sweep(scheduler, order, direction);
    for (scheduler->cycle = 0;; scheduler->cycle++) {
        start_cycle(scheduler);
        bool is_in_table = scheduler->in_table != IR_NONE;
        FreeSlots slots = is_in_table ? continue_table(scheduler) : scheduler->all_slots;
        uint32_t word = ready_open_all(&scheduler->ready);
        if (word != NO_WORD)
            fill_cycle(scheduler, word, window, slots);
        else if (!is_in_table)
            break;
    }
    schedule->cycles = scheduler->cycle;
}
