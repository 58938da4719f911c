#include "codegen/passes/constants/broadcasts.h"

enum { START_OPS = 2 }; // that make_broadcasts puts first, unless nothing needs them

static bool loads_header(const IrOp *op) {
    return op->op == OP_VLOAD && op->memory.start == 0;
}

// All of its lanes are now of use, as sources.
static Word claim(IrOp *op) {
    op->lanes = ALL_LANES;
    return op->operands[0];
}

KnownScratch start_program(Ir *ir, const RegionFacts *facts) {
    Word header = IR_NONE, ones = IR_NONE, zeros = IR_NONE, zero = IR_NONE;
    for (IrOp *op = ir->ops.items; op < ir->ops.items + MIN(ir->ops.count, START_OPS); op++) {
        if (op == ir->ops.items && loads_header(op)) {
            header = claim(op);
            zero = op->operands[1];
        } else if (op->op == OP_VEQ && op->operands[1] == op->operands[2]) {
            zeros = op->operands[1];
            ones = claim(op);
        }
    }
    KnownScratch known = {0};
    ARRAY_PUSH(known.words, (KnownWord){0, zero == IR_NONE ? ir_block(ir, 1) : zero, 0});
    if (ones != IR_NONE) {
        ARRAY_PUSH(known.vectors, (KnownWord){1, ones, 1});
        ARRAY_PUSH(known.vectors, (KnownWord){0, zeros, 0});
        ARRAY_PUSH(known.words, (KnownWord){1, ones, 1});
    }
    for (uint32_t address = 0; header != IR_NONE && address < VLEN; address++) {
        const KnownMemory *word = memory_facts_at(&facts->memory, address);
        if (word)
            ARRAY_PUSH(known.words, (KnownWord){word->value, header + address, 1});
    }
    if (facts->plan.constant_search)
        opening_fill(ir, facts->machine, &known);
    return known;
}

void settle_constants(Ir *ir, const RegionFacts *facts) {
    KnownScratch known = start_program(ir, facts);
    constants_derive(ir, known.words.items, known.words.count, facts->plan.immediates);
    constants_keep_off_load(ir, known.words.items[0].word, facts->plan.load_immediates);
    known_scratch_free(&known);
}
