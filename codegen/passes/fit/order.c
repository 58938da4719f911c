#include "codegen/ir/stamps.h"
#include "codegen/passes/fit/fit.h"
#include "codegen/passes/sums.h"
#include "support/sort.h"

#include <string.h>

// The highest mark on the accesses that one must keep its order with, and its own mark for others.
typedef struct {
    Stamps stored, touched;
} AccessMarks;

static uint32_t mark_of_conflicts(const AccessMarks *marks, const DagNode *node) {
    if (!node_touches_memory(node))
        return 0;
    return stamps_highest(node->op == OP_LOAD ? &marks->stored : &marks->touched, node->memory);
}

static void mark_access(AccessMarks *marks, const DagNode *node, uint32_t mark) {
    if (node_touches_memory(node))
        stamps_raise(&marks->touched, node->memory, mark);
    if (node_touches_memory(node) && node->op != OP_LOAD)
        stamps_raise(&marks->stored, node->memory, mark);
}

static void marks_free(AccessMarks *marks) {
    stamps_free(&marks->stored);
    stamps_free(&marks->touched);
}

uint32_t most_waves(const Dag *dag) {
    uint32_t effects = 0;
    EACH_NODE (id, dag)
        effects += node_at(dag, id)->op == OP_STORE;
    return MAX(effects, 1);
}

// By node: its wave. Each ends at a store, and all have about as much arithmetic.
static uint32_t *cut_waves(const Dag *dag, uint32_t waves) {
    uint32_t *wave_of = NEW(uint32_t, dag->nodes.count), wave = 0;
    uint64_t all = 0, done = 0;
    EACH_NODE (id, dag)
        all += node_is_lanewise(node_at(dag, id)) || node_at(dag, id)->op == OP_STORE;
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        wave_of[id] = wave;
        done += node_is_lanewise(node) || node->op == OP_STORE;
        if (node->op == OP_STORE)
            wave = (uint32_t)(done * waves / all);
    }
    return wave_of;
}

// Each node goes as late in its wave as those that wait for it allow. Times count back from the
// end.
void hint_waves(Dag *dag, uint32_t waves) {
    uint32_t *wave_of = cut_waves(dag, waves), *before_end = NEW(uint32_t, dag->nodes.count);
    uint32_t wave_ends = 1, earliest = 0;
    AccessMarks later = {0};
    EACH_NODE_BACKWARD (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (id + 1 < dag->nodes.count && wave_of[id] != wave_of[id + 1])
            wave_ends = earliest + 1;
        uint32_t conflict = mark_of_conflicts(&later, node);
        before_end[id] = MAX(before_end[id], conflict + (node->op != OP_LOAD));
        // What is only read from memory can wait for the wave that needs it.
        if (node_has_effect(node) || node_is_lanewise(node))
            before_end[id] = MAX(before_end[id], wave_ends);
        earliest = MAX(earliest, before_end[id]);
        mark_access(&later, node, before_end[id]);
        EACH_ARG (arg, node)
            before_end[arg] = MAX(before_end[arg], before_end[id] + !node_is_view(node));
    }
    EACH_NODE (id, dag)
        dag->nodes.items[id].hint = (int32_t)(earliest - before_end[id]);
    marks_free(&later);
    memory_free(before_end);
    memory_free(wave_of);
}

// A node that goes when it is needed takes the time of the first that needs it.
static void time_by_need(const Dag *dag, uint32_t *times) {
    AccessMarks later = {0}; // counted down from IR_WHEN_NEEDED
    EACH_NODE (id, dag)
        times[id] = IR_WHEN_NEEDED;
    EACH_NODE_BACKWARD (id, dag) {
        const DagNode *node = node_at(dag, id);
        uint32_t conflict = IR_WHEN_NEEDED - mark_of_conflicts(&later, node);
        times[id] = node->hint == IR_WHEN_NEEDED ? MIN(times[id], conflict) : (uint32_t)node->hint;
        mark_access(&later, node, IR_WHEN_NEEDED - times[id]);
        EACH_ARG (arg, node)
            times[arg] = MIN(times[arg], times[id]);
    }
    marks_free(&later);
}

DagId *hinted_nodes(const Dag *dag) {
    uint32_t *times = NEW(uint32_t, dag->nodes.count);
    AccessMarks earlier = {0};
    time_by_need(dag, times);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        uint32_t conflict = mark_of_conflicts(&earlier, node);
        times[id] = node->op == NODE_OUTPUT || node->op == OP_COND_JUMP ? UINT32_MAX
                                                                        : MAX(times[id], conflict);
        EACH_ARG (arg, node)
            times[id] = MAX(times[id], times[arg]);
        mark_access(&earlier, node, times[id]);
    }
    // Node 0 comes first, and is wanted last, to end the list.
    DagId *order = order_by_keys(times, dag->nodes.count);
    memmove(order, order + 1, (dag->nodes.count - 1) * sizeof *order);
    order[dag->nodes.count - 1] = 0;
    marks_free(&earlier);
    memory_free(times);
    return order;
}

uint32_t fitted_latency(const Dag *dag, uint32_t spare_words) {
    // A result mostly takes the place of an argument, so only some of the work ahead holds more.
    enum { WORK_PER_SPARE_WORD = 4 };
    uint32_t *done = NEW(uint32_t, dag->nodes.count), *all_done = NEW(uint32_t, dag->nodes.count);
    uint32_t ahead = 0; // the words of the nodes after `oldest`
    DagId oldest = 0;
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        ahead += node_is_view(node) ? 0 : node_width(node);
        while (oldest + 1 < id && ahead > WORK_PER_SPARE_WORD * spare_words) {
            const DagNode *passed = node_at(dag, ++oldest);
            ahead -= node_is_view(passed) ? 0 : node_width(passed);
        }
        done[id] = all_done[oldest] - MIN(all_done[oldest], 1);
        EACH_ARG (arg, node)
            done[id] = MAX(done[id], done[arg]);
        done[id] += !node_is_view(node);
        all_done[id] = MAX(all_done[id - 1], done[id]);
    }
    uint32_t cycles = all_done[dag->nodes.count - 1];
    memory_free(done);
    memory_free(all_done);
    return cycles;
}
