#include "judge/proof/follower.h"

#include "judge/proof/forms/range.h"

// What an access names: a cell for each of its first `count` lanes.
typedef struct {
    CellReach reaches[VLEN];
    uint32_t count;
    bool is_slice; // they follow the first
} Located;

static Lanes spread(Lanes lanes, uint32_t count) {
    return count == 1 ? splat(lanes.lanes[0]) : lanes;
}

static Lanes operand(Follower *self, const Expr *expr, uint32_t index) {
    return follow_expression(self, expr->operands.items[index]);
}

uint32_t follow_number(Follower *self, const Expr *expr, uint32_t lowest, uint32_t highest) {
    const Forms *forms = self->terms->forms;
    Form form = word_form(self->terms, follow_expression(self, expr).lanes[0]);
    if (!form_is_constant(forms, form) || form_value(forms, form) - lowest > highest - lowest)
        work_give_up(work_of(self), "a size or a lane depends on the input, or is out of range");
    return form_value(forms, form);
}

static Lanes apply(Follower *self, Op op, Lanes a, Lanes b, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (op_divides(op))
            require_nonzero(self->symbolic, self->path, b.lanes[i], "the divisor may be zero");
        a.lanes[i] = word_apply(self->terms, op, a.lanes[i], b.lanes[i]);
    }
    return spread(a, count);
}

Lanes follow_indices(Follower *self, const Expr *access, const Cells *cells, uint32_t count,
                     uint32_t length) {
    Lanes address = splat(cells->start);
    for (uint32_t d = 0; d < access->operands.count; d++) {
        Lanes index = operand(self, access, d);
        uint32_t needed = d + 1 == access->operands.count ? length : 1;
        const char *reason = "the index may be out of range";
        *self->place = access->place;
        if (needed > cells->extent.sizes[d])
            symbolic_fault(self->symbolic, self->path, reason);
        for (uint32_t i = 0; i < count; i++)
            require_at_most(self->symbolic, self->path, index.lanes[i],
                            cells->extent.sizes[d] - needed, reason);
        Lanes stride = splat(constant(self, extent_words(&cells->extent, d + 1)));
        address = apply(self, OP_ADD, address, apply(self, OP_MUL, index, stride, count), count);
    }
    return address;
}

static void locate(Follower *self, const Expr *access, Located *target) {
    Cells cells = self->bindings[access->variable->id];
    uint32_t length = access->length ? follow_number(self, access->length, 1, VLEN) : 1;
    uint32_t count = access->length ? 1 : lane_count(access->type);
    Lanes address = follow_indices(self, access, &cells, count, length);
    for (uint32_t i = 0; i < count; i++)
        target->reaches[i] = reach_of(self->symbolic, self->path, address.lanes[i], cells.first,
                                      cells.last + 1 - length);
    target->count = MAX(count, length);
    target->is_slice = length > 1;
}

static Lanes load(Follower *self, const Located *target, Type type) {
    Lanes value = splat(FORM_0);
    for (uint32_t i = 0; i < target->count; i++)
        value.lanes[i] =
            reach_load(self->symbolic, self->path, &target->reaches[target->is_slice ? 0 : i],
                       target->is_slice ? i : 0);
    return spread(value, lane_count(type));
}

// Only the side that is taken may fail, draw or write.
static Lanes evaluate_branches(Follower *self, const Expr *expr, LazyWord condition) {
    uint32_t count = lane_count(expr->type), result = follower_take_cells(self, count);
    Parked *done = NULL;
    RunPath *otherwise = follower_split(self, condition);
    for (uint32_t side = 1; side <= 2; side++) {
        if (self->path)
            follower_put(self, result, operand(self, expr, side), count);
        follower_park(self, &done);
        self->path = side == 1 ? otherwise : NULL;
    }
    follower_rejoin(self, done);
    self->next_cell = result;
    return follower_get(self, result, count);
}

static Lanes evaluate_select(Follower *self, const Expr *expr) {
    Lanes condition = operand(self, expr, 0);
    Expr *const *operands = expr->operands.items;
    if (operands[0]->type != TYPE_VEC) {
        Form known = word_known_form(self->terms, condition.lanes[0]);
        if (known != NO_FORM && form_is_constant(self->terms->forms, known))
            return operand(self, expr, known == FORM_0 ? 2 : 1);
        if (!operands[1]->is_harmless || !operands[2]->is_harmless)
            return evaluate_branches(self, expr, condition.lanes[0]);
    }
    Lanes then = operand(self, expr, 1), result = operand(self, expr, 2);
    for (uint32_t i = 0; i < lane_count(expr->type); i++)
        result.lanes[i] =
            word_select(self->terms, condition.lanes[i], then.lanes[i], result.lanes[i]);
    return spread(result, lane_count(expr->type));
}

static LazyWord pick_lane(Follower *self, Lanes lanes, LazyWord index) {
    require_at_most(self->symbolic, self->path, index, VLEN - 1, "the lane may be out of range");
    LazyWord word = lanes.lanes[0];
    for (uint32_t i = 1; i < VLEN; i++)
        word = word_select(self->terms, word_apply(self->terms, OP_EQ, index, constant(self, i)),
                           lanes.lanes[i], word);
    return word;
}

// The expressions that need both of their first two operands.
static Lanes evaluate_pair(Follower *self, const Expr *expr) {
    Lanes a = operand(self, expr, 0), b = operand(self, expr, 1);
    uint32_t count = lane_count(expr->type);
    *self->place = expr->place;
    if (expr->kind == EXPR_BINARY)
        return apply(self, expr->op, expr->swapped ? b : a, expr->swapped ? a : b, count);
    if (expr->kind == EXPR_LANE)
        return splat(pick_lane(self, a, b.lanes[0]));
    if (expr->kind == EXPR_MIN) {
        Lanes is_less = apply(self, OP_LT, a, b, count);
        for (uint32_t i = 0; i < count; i++)
            a.lanes[i] =
                word_select(self->terms, is_less.lanes[i], (expr->swapped ? b : a).lanes[i],
                            (expr->swapped ? a : b).lanes[i]);
        return spread(a, count);
    }
    uint32_t by = follow_number(self, expr->operands.items[2], 0, VLEN);
    for (uint32_t i = 0; i < VLEN; i++)
        a.lanes[i] = i + by < VLEN ? a.lanes[i + by] : b.lanes[i + by - VLEN];
    return a;
}

static LazyWord draw(Follower *self, const Expr *expr) {
    if (!expr->operands.count)
        return symbolic_input(self->symbolic, UINT32_MAX);
    LazyWord limit = operand(self, expr, 0).lanes[0];
    require_nonzero(self->symbolic, self->path, limit, "the limit may be zero");
    FormRange range = form_range(self->terms->forms, word_form(self->terms, limit));
    LazyWord word = symbolic_input(self->symbolic, MAX(range_highest(range), 1) - 1);
    return range.span ? word_apply(self->terms, OP_MOD, word, limit) : word;
}

static Lanes evaluate_access(Follower *self, const Expr *expr) {
    Located target;
    locate(self, expr, &target);
    return load(self, &target, expr->type);
}

Lanes follow_expression(Follower *self, const Expr *expr) {
    work_spend(work_of(self), STEP_UNITS);
    switch (expr->kind) {
    case EXPR_NUMBER:
        return splat(constant(self, expr->value));
    case EXPR_ACCESS:
        return evaluate_access(self, expr);
    case EXPR_LIST: {
        Lanes list;
        for (uint32_t i = 0; i < VLEN; i++)
            list.lanes[i] = operand(self, expr, i).lanes[0];
        return list;
    }
    case EXPR_SELECT:
        return evaluate_select(self, expr);
    case EXPR_LENGTH:
        return splat(constant(self, self->bindings[expr->variable->id].extent.sizes[expr->value]));
    case EXPR_RANDOM:
        return splat(draw(self, expr));
    case EXPR_CALL:
        return follow_call(self, expr);
    case EXPR_BINARY:
    case EXPR_LANE:
    case EXPR_MIN:
    case EXPR_SHIFT:
        return evaluate_pair(self, expr);
    default:
        work_give_up(work_of(self), "this kind of expression cannot be followed");
    }
}

void follow_assignment(Follower *self, const Stmt *stmt) {
    Located target;
    locate(self, stmt->target, &target);
    Lanes value = follow_expression(self, stmt->value);
    *self->place = stmt->place;
    if (stmt->op != OP_INVALID)
        value = apply(self, stmt->op, load(self, &target, stmt->target->type), value, target.count);
    for (uint32_t i = 0; i < target.count; i++)
        reach_store(self->symbolic, self->path, &target.reaches[target.is_slice ? 0 : i],
                    target.is_slice ? i : 0, value.lanes[i]);
}
