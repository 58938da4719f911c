// Scalar constants. As an immediate each takes a load or flow slot; made from two others it takes
// one alu slot, which is the cheaper where those engines are full, and while the program starts.
//
// A program that has an opening (opening.h) is short of arithmetic, and after its last gather it
// has loads to spare. So the functions here leave the constants after that as loads, and count
// none.
#ifndef VLIW_CODEGEN_BACKEND_CONSTANTS_H
#define VLIW_CODEGEN_BACKEND_CONSTANTS_H

#include "codegen/backend/graph.h"

// A word that holds a known value from cycle `ready` on, and is never written again.
typedef struct {
    uint32_t value;
    Word word;
    uint32_t ready;
} KnownWord;

// A pinned word may be read before it is written, so its const cannot move up or serve as a source.
// One of the opening is settled already.
static inline bool is_free_constant(const Ir *ir, const IrOp *op) {
    return op->op == OP_CONST && op->hint != HINT_OPENING &&
           ir_block_of(ir, op->operands[0])->pinned_at == IR_NONE;
}

// Rewrites const operations as alu operations on other constants and on the `given` words, each by
// the derivation that is ready soonest, until at most `immediates` are left or no more can be
// derived. Those that stay by choice are the last, since they can fill any idle slot. It needs the
// given words to be written before the first const, and nothing else to touch a const's word before
// it or to write that word again, unless it is pinned.
void constants_derive(Ir *ir, const KnownWord *given, size_t given_count, uint32_t immediates);

// How many stay loads for coming after the last gather.
uint32_t constants_after_gathers(const Ir *ir);

// Turns all but the first `allowed` const operations into add_imm on `zero`.
void constants_keep_off_load(Ir *ir, Word zero, uint32_t allowed);

#endif
