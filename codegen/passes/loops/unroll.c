// Full unrolling. A loop whose count is known becomes straight code, which has no tests, knows its
// addresses, and lets the loop around it become one region in turn.
#include "codegen/passes/demand.h"
#include "codegen/passes/loops/gaps.h"
#include "codegen/passes/loops/loops.h"

#include <math.h>

enum {
    // In nodes, written out. So few that a loop's start and end would be most of its time.
    SHORT_LOOP_NODES = 256,
    // Beyond this a pipelined loop comes within a few percent, and compiles far sooner.
    LONG_LOOP_NODES = 1 << 15,
    // For a loop that reads the same values each time round, too many to keep: only straight code
    // can be reordered to use each while it has it. This many take about two seconds.
    MAX_PROGRAM_NODES = 500000,
    NEST_NODES = 1 << 17,          // once its tests and counters have vanished
    NEST_STEPS = 1 << 20,          // counting those; about a tenth of a second
    MAX_UNCOUNTED_ITERATIONS = 64, // a loop that halves or doubles a word has ended by then
    MAX_UNROLLING_ROUNDS = 8,      // one for each level of a nest
};

static uint32_t fixed_words_loaded(const LoopBody *body) {
    uint32_t words = 0;
    EACH_NODE (id, &body->dag)
        if (node_at(&body->dag, id)->op == OP_LOAD && body->nodes[id].motion == MOTION_FIXED)
            words += node_width(node_at(&body->dag, id));
    return words;
}

// The most nodes that the loop may become.
static size_t allowance(const Compilation *compilation, CfgId id, const LoopBody *body,
                        bool spares_outermost) {
    // Where fetch is modelled, the user cares how large the code is.
    if (compilation->machine->fetch.block_bytes)
        return SHORT_LOOP_NODES;
    if (fixed_words_loaded(body) > compilation->machine->scratch_words / 4)
        return MAX_PROGRAM_NODES;
    bool is_outermost = compilation->regions.items[id].loop_depth == 1;
    if (is_outermost && spares_outermost)
        return SHORT_LOOP_NODES;
    // Accesses that wait for each other in a loop may prove apart once their addresses are known.
    return body_has_unknown_gaps(body) && !body->dag.facts.has_tested_gaps ? NEST_NODES
                                                                           : LONG_LOOP_NODES;
}

static DagId fold_cancelled_sum(Rewrite *rewrite, DagId id, void *forms) {
    const ScalarSum *form = (const ScalarSum *)forms + id;
    return node_at(rewrite->old, id)->op == OP_SUB && !form->term_count
               ? build_constant(&rewrite->builder, form->offset, false)
               : 0;
}

// Where a counter started from `i`, an index such as `j - i` is now a constant.
static void fold_cancelled_sums(Dag *dag) {
    ScalarSum *forms = dag_scalar_sums(dag);
    bool has_any = false;
    EACH_NODE (id, dag)
        has_any |= node_at(dag, id)->op == OP_SUB && !forms[id].term_count;
    if (has_any)
        dag_rewrite(dag, fold_cancelled_sum, forms);
    memory_free(forms);
}

// It has no nodes unless the loop ends within that many iterations.
static Dag written_out(Compilation *compilation, CfgId id, size_t most_iterations) {
    Stitcher stitcher = stitch_before_loop(compilation, id);
    for (size_t i = 0; i < most_iterations; i++) {
        DagId test = stitch_graph(&stitcher, &compilation->regions.items[id].dag);
        uint32_t goes_on;
        if (!node_constant(&stitcher.builder.dag, test, &goes_on))
            break;
        if (!goes_on)
            return stitch_finish(&stitcher, 0);
    }
    stitch_abandon(&stitcher);
    return (Dag){0};
}

// The most iterations that may be written out, or 0. For a loop that is counted, it is the count.
static size_t iterations_allowed(Compilation *compilation, CfgId id, size_t room,
                                 bool spares_outermost, bool *is_too_long) {
    LoopBody body = body_analyse(&compilation->regions.items[id].dag);
    size_t repeated = 1;
    EACH_NODE (node, &body.dag)
        repeated +=
            body.nodes[node].motion != MOTION_FIXED && !node_is_view(node_at(&body.dag, node));
    size_t most = MIN(room, allowance(compilation, id, &body, spares_outermost)) / repeated;
    uint32_t count = constant_count(compilation, id, &body);
    bool is_counted = body.test.kind != TEST_UNKNOWN;
    body_free(&body);
    *is_too_long = count > most && count <= 2 * VLEN * most;
    return !is_counted ? MIN(most, MAX_UNCOUNTED_ITERATIONS) : count <= most ? count : 0;
}

static bool try_unrolling(Compilation *compilation, CfgId id, size_t room, bool spares_outermost) {
    bool is_too_long;
    size_t iterations = iterations_allowed(compilation, id, room, spares_outermost, &is_too_long);
    // Once no loop is left to be widened, a body may as well shrink to its vectors first.
    if (is_too_long && !spares_outermost && pass_runs(compilation, PASS_VECTORISE)) {
        vectorise(&compilation->regions.items[id].dag);
        iterations = iterations_allowed(compilation, id, room, spares_outermost, &is_too_long);
    }
    Dag dag = written_out(compilation, id, iterations);
    if (!dag.nodes.count)
        return false;
    set_region(compilation, id, dag, 0, compilation->regions.items[id].next);
    LOOP_REMARK(compilation, id, PASS_UNROLL, "written out in full");
    return true;
}

double written_out_cycles(Compilation *compilation, CfgId loop) {
    bool is_too_long;
    Dag dag =
        written_out(compilation, loop,
                    iterations_allowed(compilation, loop, LONG_LOOP_NODES, false, &is_too_long));
    if (!dag.nodes.count)
        return INFINITY;
    Dag later = graph_after_passes(compilation, &dag);
    double cycles = dag_cost(&later);
    dag_free(&later);
    dag_free(&dag);
    return cycles;
}

// Follows a nest from its head for as long as its tests are known, as when the bounds of the inner
// loops follow from the outer counters. Returns whether it has ended within the limit, and is gone.
static bool write_out_nest(Compilation *compilation, CfgLoop loop, const CfgId *ends) {
    (void)ends;
    const CodeRegion *all = compilation->regions.items;
    if (loop.head == loop.last || all[loop.head].loop_depth > 1)
        return false;
    size_t room = compilation->machine->fetch.block_bytes ? SHORT_LOOP_NODES : NEST_STEPS;
    Stitcher code = stitch_before_loop(compilation, loop.head);
    CfgId at = loop.head;
    while (at >= loop.head && at <= loop.last && all[at].dag.nodes.count < room &&
           code.builder.dag.nodes.count < NEST_NODES) {
        room -= all[at].dag.nodes.count;
        DagId test = stitch_graph(&code, &all[at].dag);
        uint32_t is_taken = 0;
        if (test && !node_constant(&code.builder.dag, test, &is_taken))
            break;
        at = is_taken ? all[at].taken : all[at].next;
    }
    bool has_ended = at < loop.head || at > loop.last;
    if (!has_ended) {
        stitch_abandon(&code);
        return false;
    }
    LOOP_REMARK(compilation, loop.last, PASS_UNROLL,
                "written out in full, with the loops that it holds");
    vacate_head(compilation, loop);
    set_region(compilation, loop.head, stitch_finish(&code, 0), 0, at);
    return true;
}

void unroll_known_loops(Compilation *compilation, bool spares_outermost) {
    Cfg *regions = &compilation->regions;
    for (unsigned round = 0; round < MAX_UNROLLING_ROUNDS; round++) {
        size_t nodes = 0;
        ARRAY_EACH (const CodeRegion, region, *regions)
            nodes += region->dag.nodes.count;
        bool has_changed = false;
        find_entry_constants(compilation);
        for (CfgId id = 0; id < regions->count && nodes < MAX_PROGRAM_NODES; id++) {
            if (region_is_loop(regions, id) &&
                try_unrolling(compilation, id, MAX_PROGRAM_NODES - nodes, spares_outermost)) {
                nodes += regions->items[id].dag.nodes.count;
                has_changed = true;
            }
        }
        if (!has_changed)
            return;
        join_regions(compilation, true);
        ARRAY_EACH (CodeRegion, region, *regions)
            if (region->loop_depth)
                fold_cancelled_sums(&region->dag);
        if (pass_runs(compilation, PASS_RANGES) && regions->count > 1)
            propagate_ranges(compilation);
        settle_regions(compilation);
        if (pass_runs(compilation, PASS_CARRY))
            carry_in_variables(compilation);
    }
}

static void unroll_counted_loops(Compilation *compilation) {
    count_spans(compilation);
    unroll_known_loops(compilation, pass_runs(compilation, PASS_WIDEN));
}

void unroll_loops(Compilation *compilation) {
    unroll_counted_loops(compilation);
    change_each_nest(compilation, write_out_nest);
    if (copy_doubling_loops(compilation))
        unroll_counted_loops(compilation);
}
