// Conditions as jumps: `!`, `&&` and `||` steer the jump instead of making a 0 or 1 for it to test.
#include "codegen/front/source/lowering.h"

static bool is_number(const Expr *expr, uint32_t value) {
    return expr->kind == EXPR_NUMBER && expr->value == value;
}

static bool is_binary(const Expr *expr, Op op) {
    return expr->kind == EXPR_BINARY && expr->op == op && !expr->swapped;
}

// `left || right` if `decisive` is true, and `left && right` if it is false.
static bool branch_on_either(SourceLowering *self, const Expr *left, const Expr *right,
                             bool decisive, bool sense, JumpTarget *target) {
    JumpTarget past = {0};
    bool is_decided = lower_branch(self, left, decisive, decisive == sense ? target : &past);
    bool is_taken = is_decided ? decisive == sense : lower_branch(self, right, sense, target);
    if (!past.is_used)
        return is_taken;
    if (is_taken)
        emit_jump(&self->emitter, target);
    emit_arrival(&self->emitter, &past, !is_taken);
    return false;
}

bool lower_branch(SourceLowering *self, const Expr *condition, bool sense, JumpTarget *target) {
    Expr *const *operands = condition->operands.items;
    lower_step(self, condition->place);
    if (is_binary(condition, OP_EQ) && is_number(operands[1], 0))
        return lower_branch(self, operands[0], !sense, target);
    if (is_binary(condition, OP_LT) && is_number(operands[0], 0))
        return lower_branch(self, operands[1], sense, target);
    if (condition->kind == EXPR_SELECT && is_number(operands[2], 0))
        return branch_on_either(self, operands[0], operands[1], false, sense, target);
    if (condition->kind == EXPR_SELECT && is_number(operands[1], 1))
        return branch_on_either(self, operands[0], operands[2], true, sense, target);

    LaneValues value = lower_value(self, condition);
    if (!sense)
        value = emit_binary(&self->emitter, OP_EQ, value, value_number(0));
    if (value.lanes[0].is_known)
        return value.lanes[0].at;
    emit_jump_if(&self->emitter, value.lanes[0].at, target);
    return false;
}
