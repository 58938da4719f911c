#include "codegen/passes/loops/path.h"

#define NO_WAY UINT32_MAX

typedef struct {
    uint32_t nodes; // from the region's start back to the head
    CfgId next;
} WayBack;

bool loop_path_choose(const Cfg *regions, CfgLoop loop, const CfgId *loop_ends, PathChoice choice,
                      LoopPath *path) {
    WayBack *ways = NEW(WayBack, loop.last - loop.head + 1);
    for (CfgId id = loop.last + 1; id-- > loop.head;) {
        WayBack *way = &ways[id - loop.head];
        way->nodes = NO_WAY;
        CfgId successors[2];
        unsigned count = region_successors(&regions->items[id], successors);
        bool is_open =
            id == loop.head ||
            (!loop_ends[id] && (id == loop.last || !regions->items[id].loop.is_fallback));
        for (unsigned i = 0; i < count && is_open; i++) {
            CfgId to = successors[i];
            uint32_t rest = to == loop.head              ? 0
                            : to > id && to <= loop.last ? ways[to - loop.head].nodes
                                                         : NO_WAY;
            uint32_t nodes = rest + (uint32_t)regions->items[id].dag.nodes.count;
            if (rest != NO_WAY &&
                (way->nodes == NO_WAY || (nodes < way->nodes) == (choice == PATH_SHORTEST)))
                *way = (WayBack){nodes, to};
        }
    }
    CfgId id = loop.head;
    bool exists = ways[0].nodes != NO_WAY;
    while (exists && path->count < MAX_PATH_REGIONS && (!path->count || id != loop.head)) {
        path->regions[path->count++] = id;
        id = ways[id - loop.head].next;
    }
    memory_free(ways);
    return exists && id == loop.head;
}

DagId dag_output_value(const Dag *dag, VariableId variable) {
    ARRAY_EACH (const DagNode, node, dag->nodes)
        if (node->op == NODE_OUTPUT && node->number == variable)
            return node->args[0];
    return 0;
}

Dag loop_path_join(Compilation *compilation, const LoopPath *path, PathConditions *tests) {
    Stitcher code = stitch_start(compilation, path->regions[0], true);
    for (unsigned i = 0; i < path->count; i++) {
        const CodeRegion *region = &compilation->regions.items[path->regions[i]];
        DagId test = stitch_graph(&code, &region->dag);
        if (test)
            ARRAY_PUSH(*tests,
                       (PathCondition){stitch_keep(&code, test),
                                       region->taken == path->regions[(i + 1) % path->count]});
    }
    return stitch_finish(&code, build_constant(&code.builder, 1, false));
}

typedef struct {
    bool is_known, holds;
    bool is_tested; // since it does not follow from others that are
} Assumption;

// Has the value's parts tested in its place, where it is made of several. False if it cannot be so.
static bool assume(const Dag *dag, Assumption *assumed, DagId id, bool holds) {
    const DagNode *node = node_at(dag, id);
    if (assumed[id].is_known)
        return assumed[id].holds == holds;
    assumed[id] = (Assumption){true, holds, false};
    DagId a = node->args[0], b = node->args[1];
    if (range_min(node->range) || !range_max(node->range))
        return holds == (range_min(node->range) != 0);
    if ((node->op == OP_EQ && node_equals(dag, b, 0)) ||
        (node->op == OP_XOR && node_equals(dag, b, 1) && node_is_boolean(dag, a)))
        return assume(dag, assumed, a, !holds);
    if (node->op == OP_LT && node_equals(dag, a, 0))
        return assume(dag, assumed, b, holds);
    if (holds ? node->op == OP_AND && node_is_boolean(dag, a) && node_is_boolean(dag, b)
              : node->op == OP_OR)
        return assume(dag, assumed, a, holds) && assume(dag, assumed, b, holds);
    uint32_t k;
    for (unsigned arm = 1; arm <= 2 && node->op == OP_SELECT; arm++)
        if (node_constant(dag, node->args[3 - arm], &k) && (k != 0) != holds)
            return assume(dag, assumed, a, arm == 1) &&
                   assume(dag, assumed, node->args[arm], holds);
    assumed[id].is_tested = true;
    return true;
}

static Dag simplify(Compilation *compilation, const Dag *dag, const Assumption *assumed,
                    LoopPath *path) {
    Stitcher code = stitch_start(compilation, path->regions[0], true);
    DagId *ids = NEW(DagId, dag->nodes.count);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        const Assumption *test = &assumed[node->args[0]];
        ids[id] = node->op == OP_SELECT && test->is_known ? ids[node->args[test->holds ? 1 : 2]]
                                                          : stitch_copy(&code, node, ids);
        if (assumed[id].is_tested)
            ARRAY_PUSH(path->conditions,
                       (PathCondition){stitch_keep(&code, ids[id]), assumed[id].holds});
        if (assumed[id].is_known && (!assumed[id].holds || node_is_boolean(dag, id)))
            ids[id] = build_constant(&code.builder, assumed[id].holds, false);
    }
    stitch_ending(&code, dag, ids);
    memory_free(ids);
    return stitch_finish(&code, build_constant(&code.builder, 1, false));
}

bool loop_path_find(Compilation *compilation, CfgLoop loop, const CfgId *loop_ends,
                    LoopPath *path) {
    enum { MAX_PATH_NODES = 256 }; // a longer iteration loses little to its jumps
    *path = (LoopPath){.first_added = (VariableId)compilation->ranges.count};
    if (!loop_path_choose(&compilation->regions, loop, loop_ends, PATH_SHORTEST, path))
        return false;
    size_t nodes = 0;
    for (unsigned i = 0; i < path->count; i++)
        nodes += compilation->regions.items[path->regions[i]].dag.nodes.count;
    if (nodes > MAX_PATH_NODES)
        return false;
    PathConditions tests = {0};
    Dag joined = loop_path_join(compilation, path, &tests);
    Assumption *assumed = NEW(Assumption, joined.nodes.count);
    bool is_possible = true;
    ARRAY_EACH (const PathCondition, test, tests)
        is_possible &=
            assume(&joined, assumed, dag_output_value(&joined, test->variable), test->holds);
    if (is_possible)
        path->dag = simplify(compilation, &joined, assumed, path);
    memory_free(assumed);
    dag_free(&joined);
    ARRAY_FREE(tests);
    return is_possible;
}

void loop_path_free(LoopPath *path) {
    dag_free(&path->dag);
    ARRAY_FREE(path->conditions);
}
