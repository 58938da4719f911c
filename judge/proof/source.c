#include "judge/proof/source.h"

#include "judge/proof/forms/algebra.h"
#include "judge/proof/forms/range.h"

#include <string.h>

enum { STEP_UNITS = 4 };

// A word is the same in every lane.
typedef struct {
    LazyWord lanes[VLEN];
} Lanes;

// Where a variable's cells start, which for a row of an array may depend on the input.
typedef struct {
    LazyWord start;
    Extent extent;
    uint32_t first, last; // of all the cells that it may have
} Cells;

// What an access names: a cell for each of its first `count` lanes.
typedef struct {
    CellReach reaches[VLEN];
    uint32_t count;
    bool is_slice; // they follow the first
} Located;

// Paths that have left early, and wait for the rest.
typedef struct Parked Parked;
struct Parked {
    RunPath *path;
    Parked *next;
};

typedef struct {
    Parked *broken, *continued, *returned;
    uint32_t result; // the cells for what the function returns
} Exits;

typedef struct {
    Symbolic *symbolic;
    Terms *terms;
    RunPath *path; // null where no input comes
    Place *place;
    Cells *bindings; // by variable
    uint32_t next_cell;
    Exits exits;
} Follower;

static Lanes evaluate(Follower *self, const Expr *expr);
static void execute(Follower *self, const Stmt *stmt);

static ProofWork *work_of(const Follower *self) {
    return self->terms->forms->work;
}

static LazyWord constant(const Follower *self, uint32_t value) {
    return form_constant(self->terms->forms, value);
}

static Lanes splat(LazyWord word) {
    Lanes lanes;
    for (uint32_t i = 0; i < VLEN; i++)
        lanes.lanes[i] = word;
    return lanes;
}

static uint32_t lane_count(Type type) {
    return type == TYPE_VEC ? VLEN : 1;
}

static Lanes spread(Lanes lanes, uint32_t count) {
    return count == 1 ? splat(lanes.lanes[0]) : lanes;
}

static Lanes operand(Follower *self, const Expr *expr, uint32_t index) {
    return evaluate(self, expr->operands.items[index]);
}

static uint32_t number(Follower *self, const Expr *expr, uint32_t lowest, uint32_t highest) {
    const Forms *forms = self->terms->forms;
    Form form = word_form(self->terms, evaluate(self, expr).lanes[0]);
    if (!form_is_constant(forms, form) || form_value(forms, form) - lowest > highest - lowest)
        work_give_up(work_of(self), "a size or a lane depends on the input, or is out of range");
    return form_value(forms, form);
}

static uint32_t take_cells(Follower *self, uint32_t count) {
    if (count > 2 * MAX_LOCAL_WORDS - (self->next_cell - self->symbolic->memory_words))
        work_give_up(work_of(self), "there are too many variables");
    self->next_cell += count;
    return self->next_cell - count;
}

static void put(Follower *self, uint32_t cell, Lanes value, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        path_set(&self->symbolic->paths, self->path, cell + i, value.lanes[i]);
}

static Lanes get(const Follower *self, uint32_t cell, uint32_t count) {
    Lanes value = splat(path_get(self->path, cell));
    for (uint32_t i = 1; i < count; i++)
        value.lanes[i] = path_get(self->path, cell + i);
    return value;
}

static void park(Follower *self, Parked **list) {
    if (!self->path)
        return;
    Parked *parked = ARENA_NEW(&self->symbolic->paths.arena, Parked, 1);
    *parked = (Parked){self->path, *list};
    *list = parked;
    self->path = NULL;
}

// Merges the parked paths with the present one.
static void rejoin(Follower *self, Parked *list) {
    if (!list)
        return;
    park(self, &list);
    size_t count = 0;
    for (const Parked *parked = list; parked; parked = parked->next)
        count++;
    WorkMark top = work_of(self)->top;
    RunPath **paths = BORROW(work_of(self), RunPath *, count);
    for (size_t i = 0; i < count; i++, list = list->next)
        paths[i] = list->path;
    self->path = paths_merge(&self->symbolic->paths, paths, count);
    work_of(self)->top = top;
}

// Goes on where the condition holds, and returns the path where it does not. Either may be null.
static RunPath *split(Follower *self, LazyWord condition) {
    Form flag = form_truth(self->terms->forms, word_form(self->terms, condition));
    RunPath *sides[2] = {NULL, NULL};
    WorkMark top = work_of(self)->top;
    Branch *branches;
    for (size_t i = path_fork(&self->symbolic->paths, self->path, flag, &branches); i--;)
        sides[branches[i].value] = branches[i].path;
    work_of(self)->top = top;
    self->path = sides[1];
    return sides[0];
}

static Lanes apply(Follower *self, Op op, Lanes a, Lanes b, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (op_divides(op))
            require_nonzero(self->symbolic, self->path, b.lanes[i], "the divisor may be zero");
        a.lanes[i] = word_apply(self->terms, op, a.lanes[i], b.lanes[i]);
    }
    return spread(a, count);
}

// The cell that the indices lead to, in each of `count` lanes. `length` cells must fit there.
static Lanes address_of(Follower *self, const Expr *access, const Cells *cells, uint32_t count,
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
    uint32_t length = access->length ? number(self, access->length, 1, VLEN) : 1;
    uint32_t count = access->length ? 1 : lane_count(access->type);
    Lanes address = address_of(self, access, &cells, count, length);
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
    uint32_t count = lane_count(expr->type), result = take_cells(self, count);
    Parked *done = NULL;
    RunPath *otherwise = split(self, condition);
    for (uint32_t side = 1; side <= 2; side++) {
        if (self->path)
            put(self, result, operand(self, expr, side), count);
        park(self, &done);
        self->path = side == 1 ? otherwise : NULL;
    }
    rejoin(self, done);
    self->next_cell = result;
    return get(self, result, count);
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
    uint32_t by = number(self, expr->operands.items[2], 0, VLEN);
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

static Cells cells_at(const Follower *self, uint32_t first, Extent extent) {
    return (Cells){constant(self, first), extent, first, first + extent_words(&extent, 0) - 1};
}

static Cells allocate(Follower *self, const Variable *variable) {
    Extent extent = {0};
    for (; extent.rank < variable->sizes.count; extent.rank++)
        extent.sizes[extent.rank] =
            number(self, variable->sizes.items[extent.rank], 1, MAX_LOCAL_WORDS);
    if (variable->type == TYPE_VEC)
        extent.sizes[extent.rank++] = VLEN;
    return cells_at(self, take_cells(self, extent_words(&extent, 0)), extent);
}

static void initialise(Follower *self, const Variable *variable, Cells cells) {
    const Expr *initial = variable->initial;
    uint32_t words = cells.last + 1 - cells.first, width = lane_count(variable->type);
    work_spend(work_of(self), words);
    for (uint32_t i = 0; i < words; i++)
        put(self, cells.first + i, splat(FORM_0), 1);
    bool is_list = initial && initial->type == TYPE_ARRAY;
    uint32_t count = is_list ? initial->operands.count : initial ? words / width : 0;
    for (uint32_t i = 0; i < count; i++)
        put(self, cells.first + i * width,
            evaluate(self, is_list ? initial->operands.items[i] : initial), width);
}

static Cells bind_argument(Follower *self, const Variable *parameter, const Expr *argument) {
    if (parameter->storage == STORAGE_REFERENCE) {
        Cells cells = self->bindings[argument->variable->id];
        cells.start = address_of(self, argument, &cells, 1, 1).lanes[0];
        cells.extent = extent_inner(&cells.extent, argument->operands.count);
        return cells;
    }
    Cells cells = allocate(self, parameter);
    put(self, cells.first, evaluate(self, argument), lane_count(parameter->type));
    return cells;
}

// Runs a body to its end, on all paths.
static Lanes run_body(Follower *self, const Function *function) {
    Exits outer = self->exits;
    uint32_t result = take_cells(self, VLEN);
    self->exits = (Exits){.result = result};
    execute(self, function->body);
    rejoin(self, self->exits.returned);
    self->exits = outer;
    return get(self, result, VLEN);
}

static Lanes call(Follower *self, const Expr *expr) {
    const Function *function = expr->function;
    uint32_t next_cell = self->next_cell;
    // Bound only once all are known, since an argument may call the same function.
    Cells arguments[MAX_ARGUMENTS];
    for (uint32_t i = 0; i < function->parameter_count; i++)
        arguments[i] = bind_argument(self, function->parameters[i], expr->operands.items[i]);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        self->bindings[function->parameters[i]->id] = arguments[i];
    Lanes result = run_body(self, function);
    self->next_cell = next_cell;
    return result;
}

static Lanes evaluate_access(Follower *self, const Expr *expr) {
    Located target;
    locate(self, expr, &target);
    return load(self, &target, expr->type);
}

static Lanes evaluate(Follower *self, const Expr *expr) {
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
        return call(self, expr);
    case EXPR_BINARY:
    case EXPR_LANE:
    case EXPR_MIN:
    case EXPR_SHIFT:
        return evaluate_pair(self, expr);
    default:
        work_give_up(work_of(self), "this kind of expression cannot be followed");
    }
}

static void assign(Follower *self, const Stmt *stmt) {
    Located target;
    locate(self, stmt->target, &target);
    Lanes value = evaluate(self, stmt->value);
    *self->place = stmt->place;
    if (stmt->op != OP_INVALID)
        value = apply(self, stmt->op, load(self, &target, stmt->target->type), value, target.count);
    for (uint32_t i = 0; i < target.count; i++)
        reach_store(self->symbolic, self->path, &target.reaches[target.is_slice ? 0 : i],
                    target.is_slice ? i : 0, value.lanes[i]);
}

static void execute_if(Follower *self, const Stmt *stmt) {
    Parked *done = NULL;
    RunPath *otherwise = split(self, evaluate(self, stmt->value).lanes[0]);
    execute(self, stmt->body);
    if (!otherwise)
        return;
    park(self, &done);
    self->path = otherwise;
    execute(self, stmt->other);
    rejoin(self, done);
}

static void execute_loop(Follower *self, const Stmt *loop) {
    Parked *broken = self->exits.broken, *continued = self->exits.continued;
    self->exits.broken = NULL;
    while (self->path) {
        LazyWord condition = evaluate(self, loop->value).lanes[0];
        *self->place = loop->place;
        RunPath *ended = split(self, condition), *going = self->path;
        self->path = ended;
        park(self, &self->exits.broken);
        self->path = going;
        self->exits.continued = NULL;
        execute(self, loop->body);
        rejoin(self, self->exits.continued);
        execute(self, loop->other);
    }
    rejoin(self, self->exits.broken);
    self->exits.broken = broken;
    self->exits.continued = continued;
}

static void execute(Follower *self, const Stmt *stmt) {
    if (!stmt || !self->path)
        return;
    work_spend(work_of(self), STEP_UNITS);
    *self->place = stmt->place;
    uint32_t next_cell = self->next_cell;
    switch (stmt->kind) {
    case STMT_BLOCK:
        for (const Stmt *inner = stmt->body; inner; inner = inner->next)
            execute(self, inner);
        self->next_cell = next_cell;
        break;
    case STMT_DECLARE: {
        Cells cells = allocate(self, stmt->variable);
        initialise(self, stmt->variable, cells);
        self->bindings[stmt->variable->id] = cells;
        break;
    }
    case STMT_ASSIGN:
        assign(self, stmt);
        break;
    case STMT_CALL:
    case STMT_ASSERT:
        evaluate(self, stmt->value);
        break;
    case STMT_IF:
        execute_if(self, stmt);
        break;
    case STMT_LOOP:
    case STMT_UNROLL:
        execute_loop(self, stmt);
        break;
    case STMT_BREAK:
        park(self, &self->exits.broken);
        break;
    case STMT_CONTINUE:
        park(self, &self->exits.continued);
        break;
    case STMT_RETURN:
        if (stmt->value)
            put(self, self->exits.result, evaluate(self, stmt->value), VLEN);
        park(self, &self->exits.returned);
        break;
    case STMT_PRINT:
        for (uint32_t i = 0; i < stmt->value->operands.count; i++)
            evaluate(self, stmt->value->operands.items[i]);
        break;
    case STMT_STAGE:
        break;
    default:
        work_give_up(work_of(self), "this kind of statement cannot be followed");
    }
}

static Follower follower_new(Symbolic *symbolic, const Module *module, RunPath *path,
                             Place *place) {
    Follower self = {symbolic,
                     &symbolic->terms,
                     path,
                     place,
                     ARENA_NEW(&symbolic->paths.arena, Cells, module->variable_count + 1),
                     .next_cell = symbolic->memory_words};
    ARRAY_EACH (const Variable *const, array, module->arrays)
        self.bindings[(*array)->id] = cells_at(&self, (*array)->address, (*array)->extent);
    for (const Stmt *table = module->tables; table; table = table->next)
        execute(&self, table);
    return self;
}

static Follower initialise_arrays(Symbolic *symbolic, const Module *module, Place *place) {
    Follower self = follower_new(symbolic, module, path_new(&symbolic->paths), place);
    ARRAY_EACH (const Variable *const, array, module->arrays) {
        *place = (*array)->place;
        initialise(&self, *array, self.bindings[(*array)->id]);
    }
    return self;
}

// Memory alone, with no condition: whatever the input, it has come this way.
static RunPath *memory_of(Follower *self) {
    RunPath *memory = path_new(&self->symbolic->paths);
    work_spend(work_of(self), self->symbolic->memory_words);
    for (uint32_t at = 0; at < self->symbolic->memory_words; at++)
        path_set(&self->symbolic->paths, memory, at, path_get(self->path, at));
    path_drop(&self->symbolic->paths, self->path);
    return memory;
}

RunPath *symbolic_setup(Symbolic *symbolic, const Module *module, Place *place) {
    Follower self = initialise_arrays(symbolic, module, place);
    if (module->setup)
        run_body(&self, module->setup);
    return memory_of(&self);
}

static void note_statements(ProofWork *work, const Stmt *stmt, bool *is_named);

static void note_expression(ProofWork *work, const Expr *expr, bool *is_named) {
    if (!expr)
        return;
    work_spend(work, STEP_UNITS);
    if (expr->kind == EXPR_ACCESS)
        is_named[expr->variable->id] = true;
    if (expr->kind == EXPR_CALL)
        note_statements(work, expr->function->body, is_named);
    note_expression(work, expr->length, is_named);
    for (uint32_t i = 0; i < expr->operands.count; i++)
        note_expression(work, expr->operands.items[i], is_named);
}

// Notes, by id, each variable that they or the functions that they call may read or write.
static void note_statements(ProofWork *work, const Stmt *stmt, bool *is_named) {
    for (; stmt; stmt = stmt->next) {
        note_expression(work, stmt->target, is_named);
        note_expression(work, stmt->value, is_named);
        if (stmt->kind == STMT_DECLARE)
            note_expression(work, stmt->variable->initial, is_named);
        note_statements(work, stmt->body, is_named);
        note_statements(work, stmt->other, is_named);
    }
}

RunPath *symbolic_loose_setup(Symbolic *symbolic, const Module *module, Place *place) {
    Follower self = initialise_arrays(symbolic, module, place);
    bool *is_named = ARENA_NEW(&symbolic->paths.arena, bool, module->variable_count + 1);
    if (module->setup)
        note_statements(work_of(&self), module->setup->body, is_named);
    ARRAY_EACH (const Variable *const, array, module->arrays) {
        Cells cells = self.bindings[(*array)->id];
        for (uint32_t at = cells.first; is_named[(*array)->id] && at <= cells.last; at++)
            put(&self, at, splat(symbolic_input(symbolic, UINT32_MAX)), 1);
    }
    return memory_of(&self);
}

RunPath *symbolic_main(Symbolic *symbolic, const Module *module, RunPath *path, Place *place) {
    Follower self = follower_new(symbolic, module, path, place);
    run_body(&self, module->main);
    return self.path;
}
