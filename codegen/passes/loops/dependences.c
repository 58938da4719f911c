#include "codegen/passes/loops/dependences.h"

#include "codegen/passes/demand.h"
#include "codegen/passes/loops/gaps.h"

#include <math.h>

enum {
    // Each store is compared with each access.
    MAX_ACCESS_PAIRS = 1 << 18,
    MAX_DEPENDENCES = 1 << 15,
    // No pass moves work across this many iterations, and strides up to the limit cannot wrap in
    // them.
    FAR_ITERATIONS = 1 << 14,
    MAX_EXACT_STRIDE = 1 << 16,
    // A round follows each chain through one more iteration, and few chains go through many.
    MAX_SETTLING_ROUNDS = 40,
};

#define NO_CONFLICT UINT32_MAX

// The fewest iterations, from `least` on, after which `later` may touch a word that `earlier` did.
static uint32_t first_conflict(const LoopBody *body, const DagNode *earlier, const DagNode *later,
                               uint32_t least) {
    if (earlier->op == OP_TRACE_WRITE)
        return least;
    DagId a = access_address(&body->dag, earlier), b = access_address(&body->dag, later);
    if (sums_compare_terms(&body->forms[a], &body->forms[b]))
        return least;
    // They conflict while the gap lies strictly between these.
    int64_t low = -(int64_t)node_width(later), high = node_width(earlier);
    int64_t gap = (int32_t)(body->forms[b].offset - body->forms[a].offset);
    int64_t stride = (int32_t)body->nodes[a].stride;
    if (body->nodes[a].motion == MOTION_VARIES || llabs(stride) > MAX_EXACT_STRIDE)
        return low < gap && gap < high ? least : 1;
    int64_t distance = least;
    if (stride > 0 && gap + stride * distance <= low)
        distance = (low - gap) / stride + 1;
    if (stride < 0 && gap + stride * distance >= high)
        distance = (gap - high) / -stride + 1;
    gap += stride * distance;
    if (low < gap && gap < high)
        return (uint32_t)MIN(distance, FAR_ITERATIONS);
    // An address that is guarded need not stay in memory, so at long last it may wrap.
    bool may_wrap = llabs(stride) > 1 && (a != earlier->args[0] || b != later->args[0]);
    return may_wrap ? FAR_ITERATIONS : NO_CONFLICT;
}

static void add_memory_dependence(const LoopBody *body, LoopDependences *dependences, DagId from,
                                  DagId to) {
    const DagNode *earlier = node_at(&body->dag, from), *later = node_at(&body->dag, to);
    if (!ranges_meet(earlier->memory, later->memory) ||
        (body->dag.facts.has_tested_gaps && gap_is_covered(body, earlier, later)))
        return;
    uint32_t distance = first_conflict(body, earlier, later, from >= to);
    // A store may share a cycle with an earlier access.
    if (distance != NO_CONFLICT)
        ARRAY_PUSH(*dependences, (LoopDependence){from, to, distance, later->op != OP_STORE});
}

static void add_value_dependences(const LoopBody *body, LoopDependences *dependences, DagId id) {
    const DagNode *node = node_at(&body->dag, id);
    unsigned lane;
    if (node->op == NODE_OUTPUT || node->op == OP_COND_JUMP)
        return;
    EACH_ARG (arg, node)
        if (body->nodes[arg].motion == MOTION_VARIES)
            ARRAY_PUSH(*dependences, (LoopDependence){arg, id, 0, !node_is_view(node)});
    if (node->op == NODE_INPUT && body->nodes[body_source(body, id, &lane)].motion == MOTION_VARIES)
        ARRAY_PUSH(*dependences, (LoopDependence){body_source(body, id, &lane), id, 1, 0});
}

bool dependences_find(const LoopBody *body, LoopDependences *dependences) {
    const Dag *dag = &body->dag;
    ARRAY(DagId) accesses[2] = {0}; // all, and those that write
    EACH_NODE (id, dag) {
        if (!node_touches_memory(node_at(dag, id)) || body->nodes[id].motion != MOTION_VARIES)
            continue;
        ARRAY_PUSH(accesses[0], id);
        if (node_has_effect(node_at(dag, id)))
            ARRAY_PUSH(accesses[1], id);
    }
    *dependences = (LoopDependences){0};
    bool is_short = accesses[0].count * accesses[1].count <= MAX_ACCESS_PAIRS;
    for (DagId id = 1; id < dag->nodes.count && is_short; id++) {
        if (body->nodes[id].motion != MOTION_VARIES)
            continue;
        add_value_dependences(body, dependences, id);
        if (node_touches_memory(node_at(dag, id)))
            ARRAY_EACH (const DagId, other, accesses[node_at(dag, id)->op == OP_LOAD])
                add_memory_dependence(body, dependences, *other, id);
        is_short = dependences->count <= MAX_DEPENDENCES;
    }
    ARRAY_FREE(accesses[0]);
    ARRAY_FREE(accesses[1]);
    if (!is_short)
        ARRAY_FREE(*dependences);
    return is_short;
}

// Tarjan's search, backward along the dependences, so that a component is numbered after all that
// it depends on.
typedef struct {
    size_t next_edge;
    uint32_t found_at, lowest; // from 1
    DagId came_from;
} SearchMark;

typedef struct {
    const LoopDependences *dependences;
    uint32_t reach, found, numbered;
    SearchMark *marks;
    uint32_t *components;
    ARRAY(DagId) open;
} ComponentSearch;

static void open_node(ComponentSearch *search, DagId id, DagId came_from) {
    SearchMark *mark = &search->marks[id];
    mark->found_at = mark->lowest = ++search->found;
    mark->came_from = came_from;
    ARRAY_PUSH(search->open, id);
}

static void close_node(ComponentSearch *search, DagId id) {
    const SearchMark *mark = &search->marks[id];
    SearchMark *before = &search->marks[mark->came_from];
    before->lowest = MIN(before->lowest, mark->lowest);
    if (mark->lowest != mark->found_at)
        return;
    search->numbered++;
    while (!search->components[id])
        search->components[search->open.items[--search->open.count]] = search->numbered;
}

static void search_from(ComponentSearch *search, DagId id) {
    const LoopDependences *all = search->dependences;
    for (open_node(search, id, 0); id;) {
        SearchMark *mark = &search->marks[id];
        if (mark->next_edge == all->count || all->items[mark->next_edge].to != id) {
            close_node(search, id);
            id = mark->came_from;
            continue;
        }
        const LoopDependence *edge = &all->items[mark->next_edge++];
        if (edge->distance >= search->reach || search->components[edge->from])
            continue;
        if (search->marks[edge->from].found_at) {
            mark->lowest = MIN(mark->lowest, search->marks[edge->from].found_at);
        } else {
            open_node(search, edge->from, id);
            id = edge->from;
        }
    }
}

uint32_t *dependences_components(const LoopDependences *dependences, size_t node_count,
                                 uint32_t reach) {
    ComponentSearch search = {.dependences = dependences,
                              .reach = reach,
                              .marks = NEW(SearchMark, node_count),
                              .components = NEW(uint32_t, node_count)};
    for (size_t edge = dependences->count; edge--;)
        search.marks[dependences->items[edge].to].next_edge = edge;
    for (DagId id = 1; id < node_count; id++)
        if (!search.components[id])
            search_from(&search, id);
    memory_free(search.marks);
    ARRAY_FREE(search.open);
    return search.components;
}

bool dependences_settle(const LoopDependences *dependences, int64_t *times, uint32_t cycle,
                        uint32_t interval) {
    for (unsigned round = 0; round < MAX_SETTLING_ROUNDS; round++) {
        bool has_moved = false;
        ARRAY_EACH (const LoopDependence, edge, *dependences) {
            int64_t earliest = times[edge->from] + (int64_t)edge->latency * cycle -
                               (int64_t)edge->distance * interval;
            has_moved |= times[edge->to] < earliest;
            times[edge->to] = MAX(times[edge->to], earliest);
        }
        if (!has_moved)
            return true;
    }
    return false;
}

double dependences_bound(const LoopDependences *dependences, size_t node_count) {
    enum { PARTS = 24 }; // of a cycle, so that halves, thirds and eighths are exact
    int64_t *times = NEW(int64_t, node_count);
    uint32_t low = 0, high = PARTS * (uint32_t)node_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        memset(times, 0, node_count * sizeof *times);
        if (dependences_settle(dependences, times, PARTS, middle))
            high = middle;
        else
            low = middle + 1;
    }
    memory_free(times);
    return (double)low / PARTS;
}

double body_busy_cycles(const LoopBody *body) {
    bool *is_free = body_mark_fixed(body);
    // The test is made once for several iterations.
    DagId jump = dag_jump(&body->dag);
    is_free[jump] = is_free[node_at(&body->dag, jump)->args[0]] = body->test.kind != TEST_UNKNOWN;
    double cycles = dag_busy_cycles(&body->dag, is_free);
    memory_free(is_free);
    return cycles;
}

double body_bound(const LoopBody *body) {
    LoopDependences dependences;
    double bound = body_busy_cycles(body);
    if (dependences_find(body, &dependences))
        bound = fmax(bound, dependences_bound(&dependences, body->dag.nodes.count));
    ARRAY_FREE(dependences);
    return bound;
}

double graph_loop_bound(const Dag *dag) {
    LoopBody body = body_analyse(dag);
    double bound = body_bound(&body);
    body_free(&body);
    return bound;
}
