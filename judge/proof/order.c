// A reverse post-order over the direct jumps. The entries of a jump table are further roots, which
// puts them ahead of the code that they lead back to.
#include "judge/proof/order.h"

// Where control can go next, as far as the bundle says: the higher pc first, so that the way out of
// a loop comes after its body. Only its last jump counts.
static unsigned successors(const Program *program, uint32_t pc, uint32_t next[2]) {
    uint32_t end = (uint32_t)program->bundles.count, target = pc + 1;
    bool goes_on = true;
    BUNDLE_EACH (slot, program, &program->bundles.items[pc]) {
        if (slot->op == OP_HALT || slot->op == OP_JUMP_INDIRECT)
            return 0;
        if (slot_target(slot, pc, &target))
            goes_on = slot->op != OP_JUMP;
    }
    uint32_t other = goes_on ? pc + 1 : target;
    unsigned count = 0;
    if (MAX(target, other) < end)
        next[count++] = MAX(target, other);
    if (target != other && MIN(target, other) < end)
        next[count++] = MIN(target, other);
    return count;
}

PcOrder pc_order(const Program *program) {
    uint32_t end = (uint32_t)program->bundles.count, places_left = end, next[2];
    PcOrder order = {NEW(uint32_t, end + 1), NEW(uint32_t, end + 1)};
    uint8_t *tried = NEW(uint8_t, end + 1); // 0 until it is reached, then 1 and the edges followed
    ARRAY(uint32_t) stack = {0};
    for (uint32_t root = 0; root < end; root++) {
        if (!tried[root]) {
            tried[root] = 1;
            ARRAY_PUSH(stack, root);
        }
        while (stack.count) {
            uint32_t pc = ARRAY_LAST(stack);
            if (tried[pc] > successors(program, pc, next)) {
                order.ahead[pc] = 2 * --places_left;
                stack.count--;
                continue;
            }
            uint32_t successor = next[tried[pc]++ - 1];
            if (!tried[successor]) {
                tried[successor] = 1;
                ARRAY_PUSH(stack, successor);
            }
        }
    }
    order.ahead[end] = order.again[end] = 2 * end;
    for (uint32_t pc = 0; pc < end; pc++)
        for (unsigned i = successors(program, pc, next); i--;)
            order.again[next[i]] = MAX(order.again[next[i]], order.ahead[pc] + 1);
    ARRAY_FREE(stack);
    memory_free(tried);
    return order;
}

void pc_order_free(PcOrder *order) {
    memory_free(order->ahead);
    memory_free(order->again);
    *order = (PcOrder){0};
}
