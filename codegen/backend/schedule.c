#include "codegen/backend/schedule.h"

#include <string.h>

// A node's place in the priority order, times UNIT_COUNT, plus its unit: the smallest goes first.
typedef uint32_t Rank;
#define NO_RANK UINT32_MAX

// The ready nodes of one unit, as a bit for each place, under a bit for each word that is not zero.
typedef struct {
    uint64_t *places, *words;
    uint32_t count;
    Rank head;
    Rank closed;  // NO_RANK once the unit can take no more in this cycle, or else 0
    Rank offered; // the head, unless closed
} ReadyQueue;

typedef struct {
    uint32_t waiting_for; // how many nodes
    uint32_t earliest;    // cycle
    Rank rank;
    LaneMask lanes_left;
} NodeState;

struct Scheduler {
    const Graph *graph;
    Machine machine;
    NodeState *initial[2]; // by Direction
    NodeState *states;
    ReadyQueue queues[UNIT_COUNT];
    Rank *next_cycle; // nodes that become ready when the cycle ends
    uint32_t next_cycle_count;

    // Of the sweep.
    Adjacency successors;
    Schedule *schedule;

    // Of the cycle.
    uint32_t free_slots[ENGINE_COUNT + 1];
    // By engine, the issues that could move to their other engine to make room.
    uint32_t movable[ENGINE_COUNT][MAX_ENGINE_SLOTS];
    uint32_t movable_count[ENGINE_COUNT];
};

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

Scheduler *scheduler_new(const Graph *graph, const Machine *machine) {
    Scheduler *scheduler = NEW(Scheduler, 1);
    scheduler->graph = graph;
    scheduler->machine = *machine;
    scheduler->states = NEW(NodeState, graph->count);
    scheduler->next_cycle = NEW(Rank, graph->count + 1);
    for (Direction direction = FORWARD; direction <= BACKWARD; direction++) {
        const uint32_t *first = graph->after[!direction].first;
        scheduler->initial[direction] = NEW(NodeState, graph->count);
        for (NodeId node = 0; node < graph->count; node++)
            scheduler->initial[direction][node] =
                (NodeState){first[node + 1] - first[node], 0, graph->nodes[node].unit,
                            graph->nodes[node].lanes};
    }
    for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
        scheduler->queues[unit].places = NEW(uint64_t, graph->count / 64 + 1);
        scheduler->queues[unit].words = NEW(uint64_t, graph->count / 64 / 64 + 1);
        scheduler->queues[unit].head = NO_RANK;
    }
    return scheduler;
}

void scheduler_free(Scheduler *scheduler) {
    if (!scheduler)
        return;
    for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
        memory_free(scheduler->queues[unit].places);
        memory_free(scheduler->queues[unit].words);
    }
    memory_free(scheduler->initial[FORWARD]);
    memory_free(scheduler->initial[BACKWARD]);
    memory_free(scheduler->states);
    memory_free(scheduler->next_cycle);
    memory_free(scheduler);
}

static inline void enqueue(Scheduler *scheduler, Rank rank) {
    uint32_t place = rank / UNIT_COUNT;
    Unit unit = rank % UNIT_COUNT;
    ReadyQueue *queue = &scheduler->queues[unit];
    queue->places[place / 64] |= UINT64_C(1) << place % 64;
    queue->words[place / 64 / 64] |= UINT64_C(1) << place / 64 % 64;
    queue->count++;
    queue->head = MIN(queue->head, rank);
    queue->offered = queue->head | queue->closed;
}

// Takes the head off its unit's queue.
static inline void dequeue(Scheduler *scheduler, Rank head) {
    uint32_t word = head / UNIT_COUNT / 64;
    Unit unit = head % UNIT_COUNT;
    ReadyQueue *queue = &scheduler->queues[unit];
    queue->places[word] &= queue->places[word] - 1;
    uint32_t upper = word / 64;
    queue->words[upper] &= ~((uint64_t)!queue->places[word] << word % 64);
    if (!--queue->count) {
        queue->offered = queue->head = NO_RANK;
        return;
    }
    while (!queue->words[upper])
        upper++;
    word = upper * 64 + (uint32_t)__builtin_ctzll(queue->words[upper]);
    uint32_t place = word * 64 + (uint32_t)__builtin_ctzll(queue->places[word]);
    queue->offered = queue->head = place * UNIT_COUNT + unit;
}

// The most urgent ready node of a unit that is still open.
static inline Rank first_rank(const Scheduler *scheduler) {
    Rank first = NO_RANK;
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
        first = MIN(first, scheduler->queues[unit].offered);
    return first;
}

static inline uint32_t slots_taken(Engine engine, LaneMask lanes) {
    return engine == ENGINE_ALU ? lane_count(lanes) : 1;
}

// Frees a slot of a full engine by moving an issue of this cycle to its other engine.
static bool make_room(Scheduler *scheduler, Engine engine) {
    static const Engine other_engine[ENGINE_COUNT] = {
        [ENGINE_VALU] = ENGINE_ALU, [ENGINE_LOAD] = ENGINE_FLOW, [ENGINE_FLOW] = ENGINE_LOAD};
    uint32_t *count = &scheduler->movable_count[engine];
    if (!*count)
        return false;
    Issue *issue = &scheduler->schedule->issues.items[scheduler->movable[engine][*count - 1]];
    Engine other = other_engine[engine];
    uint32_t needed = slots_taken(other, issue->lanes);
    if (scheduler->free_slots[other] < needed)
        return false;
    scheduler->free_slots[other] -= needed;
    scheduler->free_slots[engine]++;
    issue->engine = other;
    --*count;
    return true;
}

static inline Engine choose_engine(const Scheduler *scheduler, Unit unit) {
    switch (unit) {
    case UNIT_LANES:
        return scheduler->free_slots[ENGINE_VALU] ? ENGINE_VALU : ENGINE_ALU;
    case UNIT_CONSTANT:
        return scheduler->free_slots[ENGINE_FLOW] ? ENGINE_FLOW : ENGINE_LOAD;
    case UNIT_NONE:
        return (Engine)ENGINE_COUNT;
    default:
        return (Engine)unit;
    }
}

static inline void release_successors(Scheduler *scheduler, NodeId node, uint32_t cycle) {
    EACH_EDGE (edge, scheduler->successors, node) {
        NodeState *state = &scheduler->states[edge_node(*edge)];
        state->earliest = MAX(state->earliest, cycle + edge_latency(*edge));
        bool is_ready = !--state->waiting_for;
        // Written whether or not it is kept, which spares an unpredictable branch.
        scheduler->next_cycle[scheduler->next_cycle_count] = state->rank;
        scheduler->next_cycle_count += is_ready & (state->earliest > cycle);
        if (is_ready & (state->earliest <= cycle))
            enqueue(scheduler, state->rank);
    }
}

static LaneMask lowest_lanes(LaneMask lanes, uint32_t count) {
    unsigned rest = lanes;
    while (count--)
        rest &= rest - 1;
    return (LaneMask)(lanes ^ rest);
}

// Issues as much of the node as fits in this cycle, or closes its unit.
static inline void try_issue(Scheduler *scheduler, Rank rank, NodeId node, uint32_t cycle) {
    Unit unit = rank % UNIT_COUNT;
    Engine engine = choose_engine(scheduler, unit);
    uint32_t *free_slots = &scheduler->free_slots[engine];
    if (!*free_slots && !make_room(scheduler, engine)) {
        scheduler->queues[unit].offered = scheduler->queues[unit].closed = NO_RANK;
        return;
    }
    dequeue(scheduler, rank);

    Schedule *schedule = scheduler->schedule;
    if (unit == UNIT_CONSTANT || (unit == UNIT_LANES && engine == ENGINE_VALU))
        scheduler->movable[engine][scheduler->movable_count[engine]++] = schedule->issues.count;
    NodeState *state = &scheduler->states[node];
    LaneMask lanes = state->lanes_left;
    uint32_t needed = slots_taken(engine, lanes);
    bool completes = needed <= *free_slots;
    if (completes) {
        *free_slots -= needed;
        release_successors(scheduler, node, cycle);
    } else {
        lanes = lowest_lanes(lanes, *free_slots);
        *free_slots = 0;
        state->lanes_left ^= lanes;
        scheduler->next_cycle[scheduler->next_cycle_count++] = rank - unit + UNIT_ALU;
    }
    ARRAY_PUSH(schedule->issues, (Issue){node, cycle, lanes, engine, completes});
}

static void start_cycle(Scheduler *scheduler) {
    for (uint32_t i = 0; i < scheduler->next_cycle_count; i++)
        enqueue(scheduler, scheduler->next_cycle[i]);
    scheduler->next_cycle_count = 0;
    for (ReadyQueue *queue = scheduler->queues; queue < scheduler->queues + UNIT_COUNT; queue++) {
        queue->closed = 0;
        queue->offered = queue->head;
    }
    memset(scheduler->movable_count, 0, sizeof scheduler->movable_count);
    memcpy(scheduler->free_slots, scheduler->machine.slots, sizeof scheduler->machine.slots);
    scheduler->free_slots[ENGINE_COUNT] = UINT32_MAX;
}

static void start_sweep(Scheduler *scheduler, const NodeId *order, Direction direction) {
    const Graph *graph = scheduler->graph;
    scheduler->successors = graph->after[direction];
    for (uint32_t place = 0; place < graph->count; place++) {
        NodeState state = scheduler->initial[direction][order[place]];
        state.rank += place * UNIT_COUNT;
        scheduler->states[order[place]] = state;
        if (!state.waiting_for)
            enqueue(scheduler, state.rank);
    }
}

void scheduler_run(Scheduler *scheduler, const NodeId *order, Direction direction, uint32_t window,
                   Schedule *schedule) {
    schedule->issues.count = 0;
    schedule->direction = direction;
    scheduler->schedule = schedule;
    start_sweep(scheduler, order, direction);
    for (uint32_t cycle = 0;; cycle++) {
        start_cycle(scheduler);
        Rank rank = first_rank(scheduler);
        if (rank == NO_RANK) {
            schedule->cycles = cycle;
            return;
        }
        uint64_t limit = MIN(rank + (uint64_t)window * UNIT_COUNT, NO_RANK);
        for (; rank < limit; rank = first_rank(scheduler))
            try_issue(scheduler, rank, order[rank / UNIT_COUNT], cycle);
    }
}
