// The order in which waiting paths go on, so that each waits for those that may still join it. It
// affects how much is proved, and never what is true.
#ifndef VLIW_JUDGE_PROOF_ORDER_H
#define VLIW_JUDGE_PROOF_ORDER_H

#include "isa/program.h"

// Both are by pc, up to and including the end, and lower goes first.
typedef struct {
    uint32_t *ahead; // for a path that came by a step forward
    uint32_t *again; // by a step back: after all of the loop that starts there
} PcOrder;

PcOrder pc_order(const Program *program);
void pc_order_free(PcOrder *order);

#endif
