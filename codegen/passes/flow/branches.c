// If-conversion. A branch around a little scalar arithmetic costs more than doing it, and stops all
// other work from moving across. Both sides join the region before them, which then selects.
// Needs: each region's outputs.
#include "codegen/passes/flow/stages.h"

// Beside constants and copies, which cost nothing, and the limit on those.
enum { MAX_SIDE_WORK = 4, MAX_SIDE_OPS = 32, MAX_SIDE_OUTPUTS = 3 };

static bool is_cheap_and_safe(const Ir *ir, const CodeRegion *side) {
    unsigned work = 0;
    ARRAY_EACH (const OpId, id, side->ops) {
        const IrOp *op = &ir->ops.items[*id];
        if (!op_is_pure(op->op) || op_divides(op->op) || ir_write_width(op) != 1)
            return false;
        work += op->op != OP_CONST && (op->op != OP_OR || op->operands[1] != op->operands[2]);
    }
    return work <= MAX_SIDE_WORK;
}

static bool is_side(const Compilation *compilation, const uint32_t *entries, CfgId id) {
    if (id == PROGRAM_END || entries[id] != 1)
        return false;
    const CodeRegion *side = &compilation->regions.items[id];
    return !side->branches && !side->short_branches.count && side->ops.count <= MAX_SIDE_OPS &&
           side->outputs.count <= MAX_SIDE_OUTPUTS &&
           is_cheap_and_safe(&compilation->flow->ir, side);
}

// Returns whether the region's branch is gone.
static bool convert(Compilation *compilation, CodeRegion *region, uint32_t *entries) {
    CodeRegion *all = compilation->regions.items;
    if (!region->branches)
        return false;
    // Where the condition leads if it is not zero, and if it is; and where each goes on.
    CfgId sides[2] = {region->is_inverted ? region->next : region->taken,
                      region->is_inverted ? region->taken : region->next};
    CfgId joins[2];
    for (unsigned i = 0; i < 2; i++)
        joins[i] = is_side(compilation, entries, sides[i]) ? all[sides[i]].next : sides[i];
    if (joins[0] != joins[1])
        return false;
    ShortBranch branch = {.condition = region->condition, .origin = region->jump_origin};
    for (unsigned i = 0; i < 2; i++) {
        branch.bounds[i] = region->ops.count;
        if (sides[i] != joins[i]) {
            region_take_work(region, &all[sides[i]]);
            entries[sides[i]] = 0;
        }
    }
    branch.bounds[2] = region->ops.count;
    ARRAY_PUSH(region->short_branches, branch);
    region->branches = false;
    region->next = joins[0];
    if (region->next != PROGRAM_END)
        entries[region->next]--;
    return true;
}

static int compare_variables(const void *first, const void *second) {
    VariableId a = *(const VariableId *)first, b = *(const VariableId *)second;
    return (a > b) - (a < b);
}

// Some are now read only within the region. They go with the other unread outputs, later.
static void tidy_outputs(VariableList *outputs) {
    if (!outputs->count)
        return;
    qsort(outputs->items, outputs->count, sizeof(VariableId), compare_variables);
    size_t count = 1;
    ARRAY_EACH (const VariableId, variable, *outputs)
        if (*variable != outputs->items[count - 1])
            outputs->items[count++] = *variable;
    outputs->count = count;
}

void branches_to_selects(Compilation *compilation) {
    Cfg *regions = &compilation->regions;
    uint32_t *entries = cfg_count_entries(regions);
    for (CfgId id = 0; id < regions->count; id++) {
        CodeRegion *region = &regions->items[id];
        while (entries[id] && convert(compilation, region, entries))
            cfg_absorb_successors(regions, region, entries);
        tidy_outputs(&region->outputs);
    }
    cfg_keep_entered(regions, entries);
    memory_free(entries);
}
