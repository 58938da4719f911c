#include "codegen/backend/emit.h"

typedef struct {
    Program *program;
    Claims *claims;
    const Ir *ir;
    const Allocation *allocation;
    StringId *strings; // the program's number for each of the IR's strings
    const Graph *graph;
    const Schedule *schedule;
} BundleEmitter;

// A cycle that follows a table's jump has a bundle for each case.
typedef struct {
    uint32_t pc;
    uint32_t which;        // case
    uint32_t first, end;   // its issues, in the order of execution
    uint32_t continuation; // the pc of the next cycle that is in no table
} PlacedBundle;
typedef ARRAY(PlacedBundle) PlacedBundles;

static Slot whole_slot(const BundleEmitter *emitter, const IrOp *op) {
    Slot slot = SLOT(op->op, 0);
    const OpInfo *info = &op_table[op->op];
    for (unsigned i = 0; i < info->operand_count; i++)
        slot.operands[i] =
            role_words(info->roles[i])
                ? allocation_address(emitter->allocation, emitter->ir, op->operands[i])
                : op->operands[i];
    return slot;
}

static Slot lane_slot(Slot whole, unsigned lane) {
    const uint32_t *operands = whole.operands;
    if (whole.op == OP_VBROADCAST)
        return SLOT(OP_OR, operands[0] + lane, operands[1], operands[1]);
    return SLOT(op_scalar_form(whole.op), operands[0] + lane, operands[1] + lane,
                operands[2] + lane);
}

static void add_slot(BundleEmitter *emitter, Slot slot, Claim claim) {
    Origin origin = emitter->ir->ops.items[claim.op].origin;
    origin.purpose = emitter->strings[origin.purpose];
    program_add_slot_from(emitter->program, slot, origin);
    ARRAY_PUSH(*emitter->claims, claim);
}

static void add_issue(BundleEmitter *emitter, const Issue *issue, const PlacedBundle *bundle) {
    OpId id = emitter->graph->nodes[issue->node].op;
    IrOp op = ir_in_case(emitter->ir, &emitter->ir->ops.items[id], bundle->which);
    if (op.is_in_table && op.op == OP_JUMP)
        op.operands[0] = bundle->continuation;
    Slot slot = whole_slot(emitter, &op);
    if (issue->engine == ENGINE_ALU) {
        EACH_LANE (lane, issue->lanes)
            add_slot(emitter, lane_slot(slot, lane), (Claim){id, lane});
        return;
    }
    if (slot.op == OP_CONST && issue->engine == ENGINE_FLOW)
        slot = SLOT(OP_ADD_IMM, slot.operands[0], emitter->allocation->zero, slot.operands[1]);
    add_slot(emitter, slot, (Claim){id, 0});
}

static StringId *import_strings(Program *program, const Strings *strings) {
    StringId *ids = NEW(StringId, strings->by_id.count + 1);
    for (StringId id = 1; id <= strings->by_id.count; id++)
        ids[id] = strings_intern(&program->strings, strings_get(strings, id));
    return ids;
}

// Those of the table's jump among the issues, or null.
static const CasePcs *targets_of(const BundleEmitter *emitter, uint32_t first, uint32_t end) {
    const Ir *ir = emitter->ir;
    for (uint32_t nth = first; ir->targets.count && nth < end; nth++) {
        OpId id = emitter->graph->nodes[schedule_issue(emitter->schedule, nth)->node].op;
        if (id != IR_NONE && ir->ops.items[id].op == OP_JUMP_INDIRECT && ir->ops.items[id].variant)
            return &ir->targets.items[ir->ops.items[id].variant - 1];
    }
    return NULL;
}

static uint32_t pc_after_tables(const Ir *ir) {
    uint32_t end = 0;
    ARRAY_EACH (const CasePcs, targets, ir->targets)
        for (uint32_t which = 0; which < JUMP_CASES; which++)
            end = MAX(end, targets->pcs[which] + 1);
    return end;
}

static int by_pc(const void *left, const void *right) {
    const PlacedBundle *a = left, *b = right;
    return (a->pc > b->pc) - (a->pc < b->pc);
}

// The cycles up to the first table come before all the targets, and the others after them, so that
// the program still ends by running off its end.
static PlacedBundles place_bundles(const BundleEmitter *emitter) {
    const Schedule *schedule = emitter->schedule;
    PlacedBundles placed = {0};
    const CasePcs *targets = NULL;
    uint32_t pc = (uint32_t)emitter->program->bundles.count,
             after_tables = pc_after_tables(emitter->ir);
    for (uint32_t cycle = 0, end = 0; cycle < schedule->cycles; cycle++) {
        uint32_t first = end;
        while (end < schedule->issues.count &&
               issue_cycle(schedule, schedule_issue(schedule, end)) == cycle)
            end++;
        if (targets)
            pc = MAX(pc, after_tables);
        for (uint32_t which = 0; which < (targets ? JUMP_CASES : 1); which++) {
            PlacedBundle bundle = {targets ? targets->pcs[which] : pc, which, first, end, pc};
            ARRAY_PUSH(placed, bundle);
        }
        pc += !targets;
        targets = targets_of(emitter, first, end);
    }
    if (after_tables && placed.count)
        qsort(placed.items, placed.count, sizeof *placed.items, by_pc);
    return placed;
}

static bool add_bundle(BundleEmitter *emitter, const PlacedBundle *bundle, Error *error) {
    if (emitter->program->bundles.count > bundle->pc)
        return error_raise(error, ERROR_NO_FIT,
                           "the bundles before the first jump table do not fit below its pc %u",
                           bundle->pc);
    while (emitter->program->bundles.count <= bundle->pc)
        program_add_bundle(emitter->program);
    for (unsigned engine = 0; engine < ENGINE_COUNT; engine++) {
        for (uint32_t nth = bundle->first; nth < bundle->end; nth++) {
            const Issue *issue = schedule_issue(emitter->schedule, nth);
            if (issue->engine == engine)
                add_issue(emitter, issue, bundle);
        }
    }
    return true;
}

bool emit(Program *program, Claims *claims, const Graph *graph, const Schedule *schedule,
          const Allocation *allocation, Error *error) {
    const Ir *ir = graph->ir;
    BundleEmitter emitter = {
        program, claims, ir, allocation, import_strings(program, &ir->strings), graph, schedule};
    PlacedBundles placed = place_bundles(&emitter);
    bool is_emitted = true;
    ARRAY_EACH (const PlacedBundle, bundle, placed)
        is_emitted = is_emitted && add_bundle(&emitter, bundle, error);
    ARRAY_FREE(placed);
    for (BlockId id = 0; id < ir->blocks.count; id++) {
        const Block *block = &ir->blocks.items[id];
        if (block->name && block->pinned_at != IR_NONE)
            program_add_name(program, strings_get(&ir->strings, block->name), block->pinned_at,
                             block->width);
    }
    memory_free(emitter.strings);
    return is_emitted;
}
