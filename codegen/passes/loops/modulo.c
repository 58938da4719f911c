// Time is counted in units of 1/steps of a cycle, so an iteration starts every `cycles` units.
#include "codegen/passes/loops/modulo.h"

#include "support/platform.h"

#include <math.h>

enum {
    MAX_FILL = 64,      // the remainder is written out for up to this many iterations more
    MAX_LOOK_BACK = 16, // through variables that only pass a value on; a ring of them has no end
};

bool modulo_is_name(const Dag *dag, const DagNode *node) {
    bool is_name = node_is_view(node);
    EACH_ARG (arg, node)
        is_name &= node->op != NODE_PACK || node_is_view(node_at(dag, arg));
    return is_name;
}

// The dependences, stretched as the timing asks. A gather's loads are tied to its pack, so that
// they can land in its lanes.
static LoopDependences timed_dependences(const LoopBody *body, const LoopDependences *dependences,
                                         Timing timing) {
    const Dag *dag = &body->dag;
    uint32_t *components = dependences_components(dependences, dag->nodes.count, UINT32_MAX);
    uint32_t *followers = NEW(uint32_t, dag->nodes.count);
    ARRAY_EACH (const LoopDependence, edge, *dependences)
        followers[edge->from]++;
    LoopDependences timed = {0};
    ARRAY_EACH (const LoopDependence, edge, *dependences) {
        ARRAY_PUSH(timed, *edge);
        if (timing == TIMING_LOOSE && components[edge->from] != components[edge->to])
            ARRAY_LAST(timed).latency *= 2;
        if (node_at(dag, edge->to)->op == NODE_PACK && followers[edge->from] == 1 &&
            !node_is_view(node_at(dag, edge->from)))
            ARRAY_PUSH(timed, (LoopDependence){edge->to, edge->from, 0, 0});
    }
    memory_free(followers);
    memory_free(components);
    return timed;
}

// How much of a cycle of its engine a node takes. alu and valu count as one.
static double share_of_engine(const DagNode *node, const Machine *machine, Engine *engine) {
    *engine = node->op < OP_COUNT ? op_table[node->op].engine : ENGINE_ALU;
    if (node->op >= OP_COUNT)
        return 0;
    if (*engine != ENGINE_ALU && *engine != ENGINE_VALU)
        return 1.0 / MAX(machine->slots[*engine], 1);
    *engine = ENGINE_ALU;
    return node->is_vector ? (double)VLEN / machine_lanes(machine)
                           : 1.0 / MAX(machine->slots[ENGINE_ALU], 1);
}

// Puts each node in the first cycle that has room, counting all iterations that are under way.
static void place_by_slot(const LoopBody *body, const LoopDependences *dependences, uint32_t steps,
                          uint32_t cycles, int64_t *times) {
    uint32_t rows = MAX(CEIL_DIV(cycles, steps), 1);
    double(*taken)[ENGINE_COUNT] = memory_new(rows, sizeof *taken);
    const LoopDependence *edge = dependences->items, *end = edge + dependences->count;
    EACH_NODE (id, &body->dag) {
        for (; edge < end && edge->to == id; edge++)
            if (!edge->distance)
                times[id] = MAX(times[id], times[edge->from] + (int64_t)edge->latency * steps);
        Engine engine;
        double share = share_of_engine(node_at(&body->dag, id), body->dag.facts.machine, &engine);
        if (!share || body->nodes[id].motion != MOTION_VARIES)
            continue;
        uint32_t cycle = (uint32_t)(times[id] / steps), wait = 0;
        while (wait < rows && taken[(cycle + wait) % rows][engine] + share / 2 > 1)
            wait++;
        taken[(cycle + wait) % rows][engine] += share;
        times[id] += (int64_t)(wait % rows) * steps;
    }
    memory_free(taken);
}

// Moves each node that only feeds others of its iteration up to them, so that its value is held for
// less time.
static void delay_to_users(const Dag *dag, const LoopDependences *timed, uint32_t steps,
                           uint32_t cycles, int64_t *times) {
    int64_t *latest = NEW(int64_t, dag->nodes.count);
    bool *has_user = NEW(bool, dag->nodes.count);
    EACH_NODE (id, dag)
        latest[id] = INT64_MAX;
    // Those that lead back are taken first, at times that can only rise.
    for (unsigned leads_on = 0; leads_on < 2; leads_on++) {
        for (size_t i = timed->count; i--;) {
            const LoopDependence *edge = &timed->items[i];
            if ((edge->from < edge->to) != leads_on)
                continue;
            if (leads_on && has_user[edge->to])
                times[edge->to] = latest[edge->to];
            int64_t time =
                times[edge->to] + (int64_t)edge->distance * cycles - (int64_t)edge->latency * steps;
            latest[edge->from] = MIN(latest[edge->from], time);
            has_user[edge->from] |=
                leads_on && !edge->distance && !node_has_effect(node_at(dag, edge->from));
        }
    }
    EACH_NODE (id, dag)
        times[id] = has_user[id] ? latest[id] : times[id];
    memory_free(has_user);
    memory_free(latest);
}

// How many iterations back the words that a name stands for were made.
static uint32_t look_back(const LoopBody *body, DagId id, uint32_t *known, uint32_t depth) {
    const DagNode *node = node_at(&body->dag, id);
    if (body->nodes[id].motion != MOTION_VARIES || !modulo_is_name(&body->dag, node))
        return 0;
    if (known[id] || depth > MAX_LOOK_BACK)
        return known[id] ? known[id] - 1 : MAX_FILL + 1;
    unsigned lane;
    uint32_t most = node->op == NODE_INPUT
                        ? 1 + look_back(body, body_source(body, id, &lane), known, depth + 1)
                        : 0;
    EACH_ARG (arg, node) {
        uint32_t back = most > MAX_FILL ? 0 : look_back(body, arg, known, depth);
        most = MAX(most, back);
    }
    known[id] = most + 1;
    return most;
}

typedef struct {
    const int64_t *times;
    uint32_t interval;
} StepOrder;

// By time within the step, and of two at one time the older iteration first.
static int compare_in_step(const void *first, const void *second, void *context) {
    const StepOrder *order = context;
    DagId a = *(const DagId *)first, b = *(const DagId *)second;
    int64_t x = order->times[a], y = order->times[b];
    if (x % order->interval != y % order->interval)
        return x % order->interval < y % order->interval ? -1 : 1;
    return x != y ? (x < y) - (x > y) : (a > b) - (a < b);
}

static bool is_step_work(const LoopBody *body, DagId id) {
    const DagNode *node = node_at(&body->dag, id);
    return body->nodes[id].motion == MOTION_VARIES && node->op != NODE_OUTPUT &&
           node->op != OP_COND_JUMP && !modulo_is_name(&body->dag, node);
}

static void take_times(const LoopBody *body, int64_t *times, uint32_t cycles,
                       ModuloSchedule *schedule) {
    const Dag *dag = &body->dag;
    int64_t first = INT64_MAX;
    EACH_NODE (id, dag) {
        if (is_step_work(body, id)) {
            ARRAY_PUSH(schedule->order, id);
            first = MIN(first, times[id]);
        }
    }
    schedule->lags = NEW(uint32_t, dag->nodes.count);
    ARRAY_EACH (const DagId, id, schedule->order) {
        times[*id] -= first;
        schedule->lags[*id] = (uint32_t)(times[*id] / cycles);
    }
    uint32_t *known = NEW(uint32_t, dag->nodes.count);
    EACH_NODE (id, dag) {
        if (!is_step_work(body, id) && node_at(dag, id)->op != NODE_OUTPUT)
            continue;
        EACH_ARG (arg, node_at(dag, id)) {
            uint32_t back = look_back(body, arg, known, 0);
            schedule->fill = MAX(schedule->fill, schedule->lags[id] + back);
        }
    }
    memory_free(known);
    if (schedule->order.count)
        platform_sort(schedule->order.items, schedule->order.count, sizeof(DagId), compare_in_step,
                      &(StepOrder){times, cycles});
}

bool modulo_schedule(const LoopBody *body, const LoopDependences *dependences, uint32_t steps,
                     uint32_t cycles, Timing timing, ModuloSchedule *schedule) {
    *schedule = (ModuloSchedule){.steps = steps};
    LoopDependences timed = timed_dependences(body, dependences, timing);
    int64_t *times = NEW(int64_t, body->dag.nodes.count);
    if (timing == TIMING_BY_SLOT && dependences->count)
        place_by_slot(body, dependences, steps, cycles, times);
    bool exists = dependences_settle(&timed, times, steps, cycles);
    if (exists && timing != TIMING_BY_SLOT) {
        delay_to_users(&body->dag, &timed, steps, cycles, times);
        exists = dependences_settle(&timed, times, steps, cycles);
    }
    if (exists)
        take_times(body, times, cycles, schedule);
    exists &= schedule->fill <= MAX_FILL;
    if (!exists)
        modulo_free(schedule);
    memory_free(times);
    ARRAY_FREE(timed);
    return exists;
}

void modulo_free(ModuloSchedule *schedule) {
    memory_free(schedule->lags);
    ARRAY_FREE(schedule->order);
    schedule->lags = NULL;
}
