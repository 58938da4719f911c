#include "codegen/ir/ir.h"

void ir_free(Ir *ir) {
    ARRAY_FREE(ir->ops);
    ARRAY_FREE(ir->blocks);
    ARRAY_FREE(ir->block_of);
    ARRAY_FREE(ir->targets);
    ARRAY_FREE(ir->choices);
    strings_free(&ir->strings);
}

Word ir_pinned_block(Ir *ir, uint32_t width, uint32_t address) {
    Word first = (Word)ir->block_of.count;
    for (uint32_t i = 0; i < width; i++)
        ARRAY_PUSH(ir->block_of, (BlockId)ir->blocks.count);
    ARRAY_PUSH(ir->blocks, (Block){.first = first, .width = width, .pinned_at = address});
    return first;
}

Word ir_block(Ir *ir, uint32_t width) {
    return ir_pinned_block(ir, width, IR_NONE);
}

void ir_set_purpose(Ir *ir, const char *purpose) {
    ir->origin.purpose = strings_intern(&ir->strings, purpose);
}

IrOp *ir_add(Ir *ir, Op op, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    const uint8_t *roles = op_table[op].roles;
    bool is_vector = roles[0] == ROLE_VWRITE || roles[1] == ROLE_VREAD;
    IrOp added = {.op = op,
                  .lanes = is_vector ? ALL_LANES : 1,
                  .operands = {a, b, c, d},
                  .hint = ir->hint,
                  .origin = ir->origin};
    if (op_reads_memory(op) || op_writes_memory(op))
        added.memory = ANY_MEMORY;
    else if (op == OP_TRACE_WRITE)
        added.memory = TRACE_BUFFER;
    ARRAY_PUSH(ir->ops, added);
    return &ARRAY_LAST(ir->ops);
}

Word ir_value(Ir *ir, Op op, uint32_t a, uint32_t b, uint32_t c) {
    Word result = ir_block(ir, role_words(op_table[op].roles[0]));
    ir_add(ir, op, result, a, b, c);
    return result;
}

unsigned ir_reads(const IrOp *op, Word words[IR_MAX_READS]) {
    const OpInfo *info = &op_table[op->op];
    unsigned count = 0;
    for (unsigned i = 0; i < info->operand_count; i++) {
        if (info->roles[i] == ROLE_READ)
            words[count++] = op->operands[i];
        else if (info->roles[i] == ROLE_VREAD)
            EACH_LANE (lane, op->lanes)
                words[count++] = op->operands[i] + lane;
    }
    return count;
}

IrOp ir_in_case(const Ir *ir, const IrOp *op, uint32_t which) {
    IrOp form = *op;
    if (ir_has_choice(op)) {
        const OperandChoice *choice = &ir->choices.items[op->variant - 1];
        form.operands[choice->operand] =
            choice->words[(which >> choice->digit * CHOICE_BITS) % CHOICE_WORDS];
    }
    return form;
}
