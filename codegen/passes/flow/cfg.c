#include "codegen/passes/flow/cfg.h"

static bool ends_region(const IrOp *op) {
    return op->op == OP_JUMP || op->op == OP_COND_JUMP || op->op == OP_HALT;
}

static OpId jump_target(const Flow *flow, const IrOp *op) {
    if (op->op == OP_HALT)
        return (OpId)flow->ir.ops.count;
    return flow->labels.items[op->operands[op->op == OP_COND_JUMP]];
}

// By operation, and for the end: the region that starts there, or 0.
static CfgId *number_starts(const Flow *flow) {
    size_t count = flow->ir.ops.count;
    CfgId *starts = NEW(CfgId, count + 1);
    starts[0] = 1;
    for (OpId id = 0; id < count; id++)
        if (ends_region(&flow->ir.ops.items[id]))
            starts[id + 1] = starts[jump_target(flow, &flow->ir.ops.items[id])] = 1;
    CfgId next = 1;
    for (OpId id = 0; id < count; id++)
        starts[id] = starts[id] ? next++ : 0;
    starts[count] = PROGRAM_END;
    return starts;
}

static Cfg cut(const Flow *flow) {
    CfgId *starts = number_starts(flow);
    Cfg regions = {0};
    ARRAY_PUSH(regions, (CodeRegion){.next = starts[0], .jump_origin = NO_ORIGIN});
    for (OpId id = 0; id < flow->ir.ops.count; id++) {
        if (starts[id])
            ARRAY_PUSH(regions, (CodeRegion){0});
        CodeRegion *region = &ARRAY_LAST(regions);
        const IrOp *op = &flow->ir.ops.items[id];
        region->next = starts[id + 1];
        region->jump_origin = op->origin;
        if (op->op == OP_COND_JUMP) {
            region->branches = true;
            region->condition = op->operands[0];
            region->taken = starts[jump_target(flow, op)];
        } else if (ends_region(op)) {
            region->next = starts[jump_target(flow, op)];
        } else {
            ARRAY_PUSH(region->ops, id);
        }
    }
    memory_free(starts);
    return regions;
}

static bool is_empty(const Cfg *regions, CfgId id) {
    return id != PROGRAM_END && !regions->items[id].ops.count && !regions->items[id].branches &&
           regions->items[id].dag.nodes.count <= 1;
}

// The first region with anything to do from here on, or one of an endless loop of empty ones.
static CfgId skip_empty(Cfg *regions, CfgId first) {
    CfgId last = first;
    for (size_t steps = 0;
         is_empty(regions, last) && regions->items[last].next != last && steps < regions->count;
         steps++)
        last = regions->items[last].next;
    for (CfgId id = first; id != last;) {
        CfgId next = regions->items[id].next;
        regions->items[id].next = last;
        id = next;
    }
    if (is_empty(regions, last))
        regions->items[last].next = last;
    return last;
}

void cfg_thread_jumps(Cfg *regions) {
    ARRAY_EACH (CodeRegion, region, *regions) {
        region->next = skip_empty(regions, region->next);
        if (region->branches)
            region->taken = skip_empty(regions, region->taken);
        region->branches &= region->taken != region->next;
    }
}

unsigned region_successors(const CodeRegion *region, CfgId successors[2]) {
    unsigned count = 0;
    if (region->next != PROGRAM_END)
        successors[count++] = region->next;
    if (region->branches && region->taken != PROGRAM_END)
        successors[count++] = region->taken;
    return count;
}

uint32_t *cfg_count_entries(const Cfg *regions) {
    uint32_t *entries = NEW(uint32_t, regions->count);
    CfgId *stack = NEW(CfgId, regions->count);
    entries[0] = 1;
    for (size_t height = 1; height;) {
        CfgId successors[2];
        unsigned count = region_successors(&regions->items[stack[--height]], successors);
        for (unsigned i = 0; i < count; i++)
            if (entries[successors[i]]++ == 0)
                stack[height++] = successors[i];
    }
    memory_free(stack);
    return entries;
}

DagId dag_jump(const Dag *dag) {
    EACH_NODE_BACKWARD (id, dag)
        if (node_at(dag, id)->op == OP_COND_JUMP)
            return id;
    return 0;
}

void region_decide_branch(CodeRegion *region) {
    if (!region->branches)
        return;
    const Dag *dag = &region->dag;
    Range test = node_at(dag, node_at(dag, dag_jump(dag))->args[0])->range;
    if (range_min(test) == 0 && range_max(test) != 0)
        return;
    region->next = range_min(test) ? region->taken : region->next;
    region->branches = false;
}

void region_invert_branch(CodeRegion *region) {
    CfgId taken = region->taken;
    region->taken = region->next;
    region->next = taken;
    region->is_inverted = !region->is_inverted;
}

// Joins to a region those that always follow it and only it. They are left with no entries.
static void absorb_successors(Cfg *regions, CodeRegion *region, uint32_t *entries) {
    while (!region->branches && region->next != PROGRAM_END && entries[region->next] == 1) {
        const CodeRegion *next = &regions->items[region->next];
        entries[region->next] = 0;
        ARRAY_EACH (const OpId, op, next->ops)
            ARRAY_PUSH(region->ops, *op);
        region->branches = next->branches;
        region->is_inverted = next->is_inverted;
        region->condition = next->condition;
        region->taken = next->taken;
        region->next = next->next;
        region->jump_origin = next->jump_origin;
    }
}

static void keep_entered(Cfg *regions, const uint32_t *entries) {
    CfgId *order = NEW(CfgId, regions->count);
    size_t count = 0;
    for (CfgId id = 0; id < regions->count; id++)
        if (entries[id])
            order[count++] = id;
    cfg_arrange(regions, order, count);
    memory_free(order);
}

Cfg cfg_find(const Flow *flow) {
    Cfg regions = cut(flow);
    cfg_thread_jumps(&regions);
    uint32_t *entries = cfg_count_entries(&regions);
    for (CfgId id = 0; id < regions.count; id++)
        if (entries[id])
            absorb_successors(&regions, &regions.items[id], entries);
    keep_entered(&regions, entries);
    memory_free(entries);
    return regions;
}

// Adds the region, and after it a lone jump if neither of its targets follows.
static void append(Cfg *regions, CodeRegion region, CfgId following) {
    if (region.branches && region.next != following && region.taken == following &&
        !region.keeps_test)
        region_invert_branch(&region);
    ARRAY_PUSH(*regions, region);
    if (region.branches && region.next != following)
        ARRAY_PUSH(*regions, (CodeRegion){.next = region.next, .jump_origin = region.jump_origin});
}

void cfg_arrange(Cfg *regions, const CfgId *order, size_t count) {
    Cfg arranged = {0};
    CfgId *moved_to = NEW(CfgId, regions->count);
    for (size_t i = 0; i < count; i++) {
        moved_to[order[i]] = (CfgId)arranged.count;
        append(&arranged, regions->items[order[i]], i + 1 < count ? order[i + 1] : PROGRAM_END);
        regions->items[order[i]] = (CodeRegion){0};
    }
    for (CfgId id = 0; id < arranged.count; id++) {
        CodeRegion *region = &arranged.items[id];
        if (region->branches && region->taken != PROGRAM_END)
            region->taken = moved_to[region->taken];
        if (region->branches)
            region->next = id + 1 < arranged.count ? id + 1 : PROGRAM_END;
        else if (region->next != PROGRAM_END)
            region->next = moved_to[region->next];
    }
    memory_free(moved_to);
    cfg_free(regions);
    *regions = arranged;
}

Cfg cfg_copy(const Cfg *regions) {
    Cfg copy = {0};
    ARRAY_EACH (const CodeRegion, region, *regions) {
        ARRAY_PUSH(copy, *region);
        CodeRegion *same = &ARRAY_LAST(copy);
        same->dag = dag_copy(&region->dag);
        same->outputs = same->held = (VariableList){0};
        memset(&same->loop.on_entry, 0, sizeof same->loop.on_entry);
    }
    return copy;
}

void cfg_free(Cfg *regions) {
    ARRAY_EACH (CodeRegion, region, *regions) {
        ARRAY_FREE(region->ops);
        ARRAY_FREE(region->loop.on_entry);
        ARRAY_FREE(region->outputs);
        ARRAY_FREE(region->held);
        dag_free(&region->dag);
        program_free(&region->code);
    }
    ARRAY_FREE(*regions);
}
