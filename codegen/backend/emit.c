#include "codegen/backend/emit.h"

typedef struct {
    Program *program;
    Claims *claims;
    const Ir *ir;
    const Allocation *allocation;
    StringId *strings; // the program's number for each of the IR's strings
} BundleEmitter;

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

static void add_issue(BundleEmitter *emitter, OpId id, const Issue *issue) {
    Slot slot = whole_slot(emitter, &emitter->ir->ops.items[id]);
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

void emit(Program *program, Claims *claims, const Graph *graph, const Schedule *schedule,
          const Allocation *allocation) {
    const Ir *ir = graph->ir;
    BundleEmitter emitter = {program, claims, ir, allocation,
                             import_strings(program, &ir->strings)};
    size_t end = 0;
    for (uint32_t cycle = 0; cycle < schedule->cycles; cycle++) {
        size_t start = end;
        while (end < schedule->issues.count &&
               issue_cycle(schedule, schedule_issue(schedule, end)) == cycle)
            end++;
        program_add_bundle(program);
        for (unsigned engine = 0; engine < ENGINE_COUNT; engine++) {
            for (size_t nth = start; nth < end; nth++) {
                const Issue *issue = schedule_issue(schedule, nth);
                if (issue->engine == engine)
                    add_issue(&emitter, graph->nodes[issue->node].op, issue);
            }
        }
    }
    for (BlockId id = 0; id < ir->blocks.count; id++) {
        const Block *block = &ir->blocks.items[id];
        if (block->name && block->pinned_at != IR_NONE)
            program_add_name(program, strings_get(&ir->strings, block->name), block->pinned_at,
                             block->width);
    }
    memory_free(emitter.strings);
}
