// The tree walk's hash, as the take-home defines it.
#ifndef VLIW_JUDGE_WORKLOADS_HASH_H
#define VLIW_JUDGE_WORKLOADS_HASH_H

#include "isa/shape.h"

// A stage turns a into `(a mix constant) combine (a shift amount)`.
typedef struct {
    Op mix;
    uint32_t constant;
    Op combine, shift;
    uint32_t amount;
} HashStage;

static const HashStage hash_stages[HASH_STAGE_COUNT] = {
    {OP_ADD, 0x7ED55D16, OP_ADD, OP_SHL, 12}, {OP_XOR, 0xC761C23C, OP_XOR, OP_SHR, 19},
    {OP_ADD, 0x165667B1, OP_ADD, OP_SHL, 5},  {OP_ADD, 0xD3A2646C, OP_XOR, OP_SHL, 9},
    {OP_ADD, 0xFD7046C5, OP_ADD, OP_SHL, 3},  {OP_XOR, 0xB55A4F09, OP_XOR, OP_SHR, 16},
};

static inline __attribute__((always_inline)) uint32_t hash_stage(unsigned index, uint32_t a) {
    const HashStage *stage = &hash_stages[index];
    return op_evaluate(stage->combine, op_evaluate(stage->mix, a, stage->constant, 0),
                       op_evaluate(stage->shift, a, stage->amount, 0), 0);
}

#endif
