// Three ways to fill a vector with one value, or with two in turn: eight lanes of arithmetic; two
// or three lanes and a select; or eight stores and a load.
#include "codegen/front/treewalk/builder.h"

enum { HALF = VLEN / 2 };

// The first broadcasts find valu idle. Memory is the slowest way, so it gets the last.
BroadcastMethod broadcast_method(WalkBuilder *builder) {
    const Plan *plan = builder->plan;
    uint32_t nth = builder->broadcasts++;
    uint32_t total = builder->counted.broadcasts;
    if (builder->census || (!nth && plan->constant_search)) // the first is of the root
        return BY_ARITHMETIC;
    // One that the census did not meet is for the last groups alone, when loads are idle.
    if (nth + plan->memory_broadcasts >= total && builder->tables.word_buffer != IR_NONE &&
        (plan->memory_broadcasts || plan->scalar_constants))
        return BY_MEMORY;
    return plan->select_broadcasts &&
                   nth + plan->memory_broadcasts + plan->select_broadcasts >= total
               ? BY_SELECT
               : BY_ARITHMETIC;
}

Word broadcast_block(WalkBuilder *builder) {
    return ir_block(builder->ir, 2 * VLEN);
}

void copy_word(WalkBuilder *builder, Word to, Word from) {
    if (to != from)
        ir_add(builder->ir, OP_OR, to, from, from, 0);
}

void broadcast_fill(WalkBuilder *builder, BroadcastMethod method, Word vector, Word even,
                    Word odd) {
    ir_set_purpose(builder->ir, "broadcast");
    if (method == BY_MEMORY) {
        for (unsigned lane = 0; lane < VLEN; lane++)
            buffer_put(builder, lane, lane % 2 ? odd : even);
        buffer_take(builder, builder->tables.word_buffer, vector, ALL_LANES);
    } else if (method == BY_SELECT) {
        // Half a vector is doubled under a mask that the ones and the zeros after them make.
        Word half = vector + VLEN;
        for (unsigned lane = 0; lane < HALF; lane++)
            copy_word(builder, half + lane, lane % 2 ? odd : even);
        ir_add(builder->ir, OP_VSELECT, vector, splat(builder, 1) + HALF, half, half - HALF);
    } else if (even == odd) {
        ir_add(builder->ir, OP_VBROADCAST, vector, even, 0, 0);
    } else {
        for (unsigned lane = 0; lane < VLEN; lane++)
            copy_word(builder, vector + lane, lane % 2 ? odd : even);
    }
}
