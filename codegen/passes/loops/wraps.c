#include "codegen/passes/loops/wraps.h"

bool find_gap(const Dag *dag, DagId low, DagId high, uint32_t *gap) {
    ScalarSum *forms = dag_scalar_sums(dag);
    bool has_gap = forms[low].term_count && !sums_compare_terms(&forms[low], &forms[high]);
    *gap = forms[high].offset - forms[low].offset;
    memory_free(forms);
    return has_gap;
}

bool has_room_for(const Dag *dag, DagId value, uint32_t gap) {
    return range_max(node_at(dag, value)->range) <= UINT32_MAX - gap;
}

// Whether a test is a constant, or compares a value with itself plus a constant in a known way.
static bool test_is_known(const Dag *dag, DagId test, bool *holds) {
    const DagNode *node = node_at(dag, test);
    DagId a = node->args[0], b = node->args[1];
    uint32_t k;
    if (node_constant(dag, test, &k)) {
        *holds = k != 0;
        return true;
    }
    bool negates = node->op == OP_XOR ? node_equals(dag, b, 1) && node_is_boolean(dag, a)
                                      : node->op == OP_EQ && node_equals(dag, b, 0);
    if (negates && test_is_known(dag, a, holds)) {
        *holds = !*holds;
        return true;
    }
    if ((node->op != OP_LT && node->op != OP_EQ && node->op != OP_XOR) || !find_gap(dag, a, b, &k))
        return false;
    *holds = node->op == OP_LT ? k && has_room_for(dag, a, k) : (node->op == OP_EQ) == !k;
    return node->op != OP_LT || *holds || has_room_for(dag, b, -k);
}

// Where a region with that test is certain to lead, or the region itself.
static CfgId certain_successor(const Stitcher *code, CfgId id, DagId test) {
    const CodeRegion *region = &code->compilation->regions.items[id];
    bool is_taken = false;
    if (region->branches && !test_is_known(&code->builder.dag, test, &is_taken))
        return id;
    return is_taken ? region->taken : region->next;
}

// The fewest iterations after which one of a graph's accesses has left its array, or UINT32_MAX.
static uint32_t iterations_in_memory(const LoopCounter *counter, const Dag *dag) {
    ScalarSum *forms = dag_scalar_sums(dag);
    bool *is_fixed = counter_mark_fixed(counter, dag);
    uint32_t most = UINT32_MAX;
    ARRAY_EACH (const DagNode, node, dag->nodes) {
        const ScalarSum *form = &forms[node->args[0]];
        uint32_t stride = 0;
        bool is_steady = node_accesses_memory(node);
        for (const AffineTerm *term = form->terms; term < form->terms + form->term_count; term++) {
            const DagNode *value = node_at(dag, term->node);
            if (value->op == NODE_INPUT && value->number == counter->variable)
                stride += term->factor * counter->stride;
            else
                is_steady &= is_fixed[term->node];
        }
        if (is_steady && stride)
            most = MIN(most, access_most_steps(node, stride));
    }
    memory_free(is_fixed);
    memory_free(forms);
    return most;
}

// Whether a region's test lets every iteration or none into an inner loop that holds `target`.
static bool always_enters(const LoopCounter *counter, const Stitcher *code, CfgId id, DagId test,
                          CfgId target) {
    const Cfg *regions = &code->compilation->regions;
    CfgLoop inner = {id + 1, target};
    while (inner.last < counter->loop.last &&
           !(regions->items[inner.last].branches && regions->items[inner.last].taken == inner.head))
        inner.last++;
    bool has_other_exits = false;
    if (id >= target || !loop_is_plain(regions, inner, &has_other_exits))
        return false;
    bool *is_fixed = counter_mark_fixed(counter, &code->builder.dag), enters = is_fixed[test];
    memory_free(is_fixed);
    return enters;
}

// The same for what every iteration does, if any reaches `target`: the last region, and those that
// follow from the head by tests that always go one way.
static uint32_t most_iterations(Compilation *compilation, const LoopCounter *counter,
                                CfgId target) {
    Stitcher code = stitch_start(compilation, counter->loop.head, true);
    for (CfgId at = counter->loop.head, from = 0; at > from && at <= counter->loop.last;) {
        from = at;
        DagId test = stitch_graph(&code, &compilation->regions.items[from].dag);
        at = certain_successor(&code, from, test);
        at += at == from && always_enters(counter, &code, from, test, target);
    }
    uint32_t most = iterations_in_memory(counter, &code.builder.dag);
    stitch_abandon(&code);
    return MIN(most, iterations_in_memory(counter, &counter->last.dag));
}

// Narrows the range of a rising counter to what it is in a region of its loop.
static void bound_counter(Compilation *compilation, const LoopCounter *counter, CfgId region) {
    const Dag *before = &counter->before.builder.dag;
    Range *range = &compilation->ranges.items[counter->variable], wide = *range;
    Range first = node_at(before, counter->first)->range;
    if ((int32_t)counter->stride < 0 || range_max(first) >= TOP_BIT)
        return;
    // By induction: for as long as it is below the top bit, each iteration takes a step through
    // memory, and memory ends first.
    *range = (Range){range_min(first), TOP_BIT - range_min(first)};
    uint64_t steps = most_iterations(compilation, counter, region);
    if (range_max(first) + steps * counter->stride <= TOP_BIT)
        return;
    uint32_t highest = MAX(range_max(node_at(before, counter->limit)->range), TOP_BIT) - 1;
    bool stays_short = counter->last.test.kind == TEST_SHORT_OF &&
                       counter->start == counter->first && highest <= UINT32_MAX - counter->stride;
    *range = stays_short ? (Range){range_min(first), highest - range_min(first)} : wide;
}

static void decide_branch(Compilation *compilation, CfgId id) {
    CodeRegion *region = &compilation->regions.items[id];
    Stitcher code = stitch_start(compilation, id, true);
    CfgId next = certain_successor(&code, id, stitch_graph(&code, &region->dag));
    if (next != id) {
        region->branches = false;
        region->next = next;
    }
    stitch_abandon(&code);
}

void drop_wrap_tests(Compilation *compilation, CfgLoop loop, const bool *is_wrap_test) {
    LoopCounter counter;
    if (!memchr(is_wrap_test + loop.head, true, loop.last - loop.head) ||
        !counter_find(compilation, loop, &counter))
        return;
    Range everywhere = compilation->ranges.items[counter.variable];
    for (CfgId id = loop.head; id < loop.last; id++) {
        if (!is_wrap_test[id] || !compilation->regions.items[id].branches)
            continue;
        bound_counter(compilation, &counter, id);
        decide_branch(compilation, id);
        compilation->ranges.items[counter.variable] = everywhere;
    }
    counter_free(&counter);
}
