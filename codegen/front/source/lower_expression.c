// Expressions, with their operands in the order in which the interpreter takes them.
#include "codegen/front/source/lower.h"
#include "codegen/front/source/lowering.h"

void lower_step(SourceLowering *self, Place place) {
    Ir *ir = &self->emitter.flow->ir;
    if (place.source == self->module->source)
        ir->origin.line = place.line;
    if (++self->emitter.work <= MAX_LOWERING_WORK && ir->ops.count <= MAX_UNROLLED_OPS)
        return;
    bool has_too_many_ops = ir->ops.count > MAX_UNROLLED_OPS;
    Grouped limit = grouped(has_too_many_ops ? MAX_UNROLLED_OPS : MAX_LOWERING_WORK);
    const char *unit = has_too_many_ops ? "operations" : "statements, operators and declared words";
    if (self->outermost_unroll)
        escape_at(&self->escape, self->outermost_unroll->place,
                  "this unrolls too far (the limit is %s %s): make it a `for` loop", limit.chars,
                  unit);
    escape_at(&self->escape, place, "with its calls inlined, the kernel passes %s %s here",
              limit.chars, unit);
}

uint32_t lower_constant(SourceLowering *self, const Expr *expr) {
    return lower_value(self, expr).lanes[0].at;
}

static LaneValues operand(SourceLowering *self, const Expr *expr, uint32_t index) {
    return lower_value(self, expr->operands.items[index]);
}

static LaneValues lower_branching_select(SourceLowering *self, const Expr *expr, Word condition) {
    SourceEmitter *emitter = &self->emitter;
    uint32_t width = type_width(expr->type);
    uint32_t result = cells_push(emitter, width, width, true);
    JumpTarget then = {0};
    JumpTarget end = {0};
    emit_jump_if(emitter, condition, &then);
    write_element(self, result, width, operand(self, expr, 2));
    emit_jump(emitter, &end);
    emit_arrival(emitter, &then, false);
    write_element(self, result, width, operand(self, expr, 1));
    emit_arrival(emitter, &end, true);
    LaneValues value = read_element(self, result, width);
    emitter->cells.count = result;
    return value;
}

static LaneValues lower_select(SourceLowering *self, const Expr *expr) {
    Expr *const *operands = expr->operands.items;
    LaneValues condition = operand(self, expr, 0);
    if (operands[0]->type != TYPE_VEC) {
        if (condition.lanes[0].is_known)
            return operand(self, expr, condition.lanes[0].at ? 1 : 2);
        if (!operands[1]->is_harmless || !operands[2]->is_harmless)
            return lower_branching_select(self, expr, condition.lanes[0].at);
    }
    LaneValues then = operand(self, expr, 1);
    LaneValues otherwise = operand(self, expr, 2);
    lower_step(self, expr->place);
    return emit_select(&self->emitter, condition, then, otherwise);
}

// The expressions that need both of their first two operands.
static LaneValues lower_pair(SourceLowering *self, const Expr *expr) {
    LaneValues a = operand(self, expr, 0);
    LaneValues b = operand(self, expr, 1);
    LaneValues left = expr->swapped ? b : a;
    LaneValues right = expr->swapped ? a : b;
    lower_step(self, expr->place);
    if (expr->kind == EXPR_BINARY) {
        if (op_divides(expr->op) && expr->operands.items[1]->type == TYPE_CONST && !b.lanes[0].at)
            escape_at(&self->escape, expr->place, "division by zero");
        return emit_binary(&self->emitter, expr->op, left, right);
    }
    if (expr->kind == EXPR_MIN)
        return emit_select(&self->emitter, emit_binary(&self->emitter, OP_LT, left, right), a, b);
    if (expr->kind == EXPR_LANE) {
        require_range(&self->escape, expr->operands.items[1], "a lane", b.lanes[0].at, 0, VLEN - 1);
        return value_splat(a.lanes[b.lanes[0].at]);
    }
    uint32_t count = lower_constant(self, expr->operands.items[2]);
    require_range(&self->escape, expr->operands.items[2], "a shift", count, 0, VLEN);
    for (uint32_t i = 0; i < VLEN; i++)
        a.lanes[i] = i + count < VLEN ? a.lanes[i + count] : b.lanes[i + count - VLEN];
    return a;
}

static LaneValues lower_const_call(SourceLowering *self, const Expr *call) {
    uint32_t arguments[MAX_ARGUMENTS];
    for (uint32_t i = 0; i < call->operands.count; i++)
        arguments[i] = lower_constant(self, call->operands.items[i]);
    return value_number(interpret_const_call(self->interpreter, call->function, arguments));
}

LaneValues lower_value(SourceLowering *self, const Expr *expr) {
    lower_step(self, expr->place);
    switch (expr->kind) {
    case EXPR_NUMBER:
        return value_number(expr->value);
    case EXPR_ACCESS: {
        Location location = lower_location(self, expr);
        return lower_read(self, &location);
    }
    case EXPR_LIST: {
        LaneValues value;
        for (uint32_t i = 0; i < VLEN; i++)
            value.lanes[i] = operand(self, expr, i).lanes[0];
        return value;
    }
    case EXPR_SELECT:
        return lower_select(self, expr);
    case EXPR_LENGTH:
        return value_number(self->locations[expr->variable->id].extent.sizes[expr->value]);
    case EXPR_CALL:
        return expr->type == TYPE_CONST ? lower_const_call(self, expr)
                                        : lower_call(self, expr->function, expr->operands);
    default:
        return lower_pair(self, expr); // main cannot reach random()
    }
}
