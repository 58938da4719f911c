#include "codegen/passes/loops/counter.h"

#include "codegen/passes/loops/count.h"

enum { MAX_COUNTED_REGIONS = 32 }; // so that a deep nest does not take quadratic time

static bool may_be_stored(const LoopCounter *self, MemoryRange memory) {
    const CodeRegion *all = self->before.compilation->regions.items;
    for (CfgId id = self->loop.head; id <= self->loop.last; id++)
        ARRAY_EACH (const DagNode, node, all[id].dag.nodes)
            if (node->op == OP_STORE && ranges_meet(node->memory, memory))
                return true;
    return false;
}

bool *counter_mark_fixed(const LoopCounter *counter, const Dag *dag) {
    bool *is_fixed = NEW(bool, dag->nodes.count);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        is_fixed[id] = !node->is_vector;
        EACH_ARG (arg, node)
            is_fixed[id] &= is_fixed[arg];
        if (node->op == NODE_INPUT)
            is_fixed[id] &= !values_find(&counter->written, node->number);
        if (node->op == OP_LOAD && is_fixed[id])
            is_fixed[id] = !may_be_stored(counter, node->memory);
    }
    return is_fixed;
}

bool loop_is_plain(const Cfg *regions, CfgLoop loop, bool *has_other_exits) {
    const CodeRegion *all = regions->items, *before = &all[loop.head - 1];
    if (loop.last - loop.head >= MAX_COUNTED_REGIONS || !all[loop.last].branches ||
        all[loop.last].taken != loop.head || before->next != loop.head ||
        (before->branches && before->taken == loop.head))
        return false;
    for (CfgId id = 0; id < regions->count; id++) {
        CfgId successors[2];
        bool is_inside = id >= loop.head && id <= loop.last;
        unsigned count = region_successors(&all[id], successors);
        *has_other_exits |= is_inside && id != loop.last && count < 1U + all[id].branches;
        for (CfgId *to = successors; to < successors + count; to++) {
            bool leads_inside = *to >= loop.head && *to <= loop.last;
            if (*to == loop.head ? id != loop.last && id != loop.head - 1
                                 : leads_inside && (!is_inside || id == loop.last))
                return false;
            *has_other_exits |= is_inside && id != loop.last && !leads_inside;
        }
    }
    return true;
}

// The test must compare one variable, plus a constant, with a limit that the whole loop leaves
// alone.
static bool find_variable(LoopCounter *self) {
    const LoopBody *last = &self->last;
    const ScalarSum *form = &last->forms[last->test.counter];
    const DagNode *input = node_at(&last->dag, form->terms[0].node);
    if (!last->test.kind || last->test.step || form->term_count != 1 ||
        form->terms[0].factor != 1 || input->op != NODE_INPUT)
        return false;
    self->variable = input->number;
    self->stride = last->nodes[last->test.counter].stride;
    const CodeRegion *all = self->before.compilation->regions.items;
    for (CfgId id = self->loop.head; id < self->loop.last; id++)
        note_outputs(&all[id].dag, &self->written);
    if (!self->stride || values_find(&self->written, self->variable))
        return false;
    note_outputs(&last->dag, &self->written);
    bool *is_fixed = counter_mark_fixed(self, &last->dag);
    bool has_limit = !last->test.limit || is_fixed[last->test.limit];
    memory_free(is_fixed);
    return has_limit;
}

static void find_ends(LoopCounter *self) {
    Stitcher *code = &self->before;
    LoopTest test = self->last.test;
    self->skips = stitch_graph(code, &code->compilation->regions.items[self->loop.head - 1].dag);
    self->first = stitch_read(code, self->variable, false);
    self->start =
        stitch_offset(code, self->first, self->last.forms[test.counter].offset - self->stride);
    DagId *steady = stitch_steady_values(code, &self->last);
    self->limit = test.limit ? steady[test.limit] : build_constant(&code->builder, 0, false);
    memory_free(steady);
}

bool counter_find(Compilation *compilation, CfgLoop loop, LoopCounter *counter) {
    *counter = (LoopCounter){.loop = loop};
    if (!loop_is_plain(&compilation->regions, loop, &counter->has_other_exits))
        return false;
    counter->last = body_analyse(&compilation->regions.items[loop.last].dag);
    counter->before = stitch_start(compilation, loop.head - 1, false);
    if (!find_variable(counter)) {
        counter_free(counter);
        return false;
    }
    find_ends(counter);
    return true;
}

void counter_free(LoopCounter *counter) {
    body_free(&counter->last);
    stitch_abandon(&counter->before);
    ARRAY_FREE(counter->written);
}
