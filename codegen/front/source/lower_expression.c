// Expressions, with their operands in the order in which the interpreter takes them.
#include "codegen/front/source/lower.h"
#include "codegen/front/source/lowering.h"

void lower_step(Lowering *self, Place place) {
    Ir *ir = &self->emitter.flow->ir;
    if (place.source == self->module->source)
        ir->origin.line = place.line;
    if (++self->emitter.work <= MAX_LOWERING_WORK && ir->ops.count <= MAX_UNROLLED_OPS)
        return;
    if (self->outermost_unroll)
        escape_at(&self->escape, self->outermost_unroll->place,
                  "this unrolls too far (the limit is %s operations): make it a `for` loop",
                  grouped(MAX_UNROLLED_OPS).chars);
    escape_at(&self->escape, place, "with its calls inlined, the kernel passes %s operations here",
              grouped(MAX_UNROLLED_OPS).chars);
}

uint32_t lower_constant(Lowering *self, const Expr *expr) {
    return lower_value(self, expr).lanes[0].at;
}

static Value operand(Lowering *self, const Expr *expr, uint32_t index) {
    return lower_value(self, expr->operands.items[index]);
}

static Value lower_branching_select(Lowering *self, const Expr *expr, Word condition) {
    Emitter *emitter = &self->emitter;
    uint32_t width = type_width(expr->type);
    uint32_t result = cells_push(emitter, width, width, true);
    Target then = {0};
    Target end = {0};
    emit_jump_if(emitter, condition, &then);
    write_element(self, result, width, operand(self, expr, 2));
    emit_jump(emitter, &end);
    emit_arrival(emitter, &then, false);
    write_element(self, result, width, operand(self, expr, 1));
    emit_arrival(emitter, &end, true);
    Value value = read_element(self, result, width);
    emitter->cells.count = result;
    return value;
}

static Value lower_select(Lowering *self, const Expr *expr) {
    Expr *const *operands = expr->operands.items;
    Value condition = operand(self, expr, 0);
    if (operands[0]->type != TYPE_VEC) {
        if (condition.lanes[0].is_known)
            return operand(self, expr, condition.lanes[0].at ? 1 : 2);
        if (!operands[1]->is_harmless || !operands[2]->is_harmless)
            return lower_branching_select(self, expr, condition.lanes[0].at);
    }
    Value then = operand(self, expr, 1);
    Value otherwise = operand(self, expr, 2);
    lower_step(self, expr->place);
    return emit_select(&self->emitter, condition, then, otherwise);
}

// The expressions that need both of their first two operands.
static Value lower_pair(Lowering *self, const Expr *expr) {
    Value a = operand(self, expr, 0);
    Value b = operand(self, expr, 1);
    Value left = expr->swapped ? b : a;
    Value right = expr->swapped ? a : b;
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

Value lower_value(Lowering *self, const Expr *expr) {
    lower_step(self, expr->place);
    switch (expr->kind) {
    case EXPR_NUMBER:
        return value_number(expr->value);
    case EXPR_ACCESS: {
        Location location = lower_location(self, expr);
        return lower_read(self, &location);
    }
    case EXPR_LIST: {
        Value value;
        for (uint32_t i = 0; i < VLEN; i++)
            value.lanes[i] = operand(self, expr, i).lanes[0];
        return value;
    }
    case EXPR_SELECT:
        return lower_select(self, expr);
    case EXPR_LENGTH:
        return value_number(self->locations[expr->variable->id].extent.sizes[expr->value]);
    case EXPR_CALL:
        return lower_call(self, expr->function, expr->operands);
    default:
        return lower_pair(self, expr); // main cannot reach random()
    }
}
