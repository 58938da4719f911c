#include "judge/proof/source.h"

#include "judge/proof/follower.h"
#include "judge/proof/forms/algebra.h"

static void execute(Follower *self, const Stmt *stmt);

uint32_t follower_take_cells(Follower *self, uint32_t count) {
    if (count > 2 * MAX_LOCAL_WORDS - (self->next_cell - self->symbolic->memory_words))
        work_give_up(work_of(self), "there are too many variables");
    self->next_cell += count;
    return self->next_cell - count;
}

void follower_put(Follower *self, uint32_t cell, Lanes value, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        path_set(&self->symbolic->paths, self->path, cell + i, value.lanes[i]);
}

Lanes follower_get(const Follower *self, uint32_t cell, uint32_t count) {
    Lanes value = splat(path_get(self->path, cell));
    for (uint32_t i = 1; i < count; i++)
        value.lanes[i] = path_get(self->path, cell + i);
    return value;
}

void follower_park(Follower *self, Parked **list) {
    if (!self->path)
        return;
    Parked *parked = ARENA_NEW(&self->symbolic->paths.arena, Parked, 1);
    *parked = (Parked){self->path, *list};
    *list = parked;
    self->path = NULL;
}

void follower_rejoin(Follower *self, Parked *list) {
    if (!list)
        return;
    follower_park(self, &list);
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

RunPath *follower_split(Follower *self, LazyWord condition) {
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

static Cells cells_at(const Follower *self, uint32_t first, Extent extent) {
    return (Cells){constant(self, first), extent, first, first + extent_words(&extent, 0) - 1};
}

static Cells allocate(Follower *self, const Variable *variable) {
    Extent extent = {0};
    for (; extent.rank < variable->sizes.count; extent.rank++)
        extent.sizes[extent.rank] =
            follow_number(self, variable->sizes.items[extent.rank], 1, MAX_LOCAL_WORDS);
    if (variable->type == TYPE_VEC)
        extent.sizes[extent.rank++] = VLEN;
    return cells_at(self, follower_take_cells(self, extent_words(&extent, 0)), extent);
}

static void initialise(Follower *self, const Variable *variable, Cells cells) {
    const Expr *initial = variable->initial;
    uint32_t words = cells.last + 1 - cells.first, width = lane_count(variable->type);
    work_spend(work_of(self), words);
    for (uint32_t i = 0; i < words; i++)
        follower_put(self, cells.first + i, splat(FORM_0), 1);
    bool is_list = initial && initial->type == TYPE_ARRAY;
    uint32_t count = is_list ? initial->operands.count : initial ? words / width : 0;
    for (uint32_t i = 0; i < count; i++)
        follower_put(self, cells.first + i * width,
                     follow_expression(self, is_list ? initial->operands.items[i] : initial),
                     width);
}

static Cells bind_argument(Follower *self, const Variable *parameter, const Expr *argument) {
    if (parameter->storage == STORAGE_REFERENCE) {
        Cells cells = self->bindings[argument->variable->id];
        cells.start = follow_indices(self, argument, &cells, 1, 1).lanes[0];
        cells.extent = extent_inner(&cells.extent, argument->operands.count);
        return cells;
    }
    Cells cells = allocate(self, parameter);
    follower_put(self, cells.first, follow_expression(self, argument), lane_count(parameter->type));
    return cells;
}

// Runs a body to its end, on all paths.
static Lanes run_body(Follower *self, const Function *function) {
    Exits outer = self->exits;
    uint32_t result = follower_take_cells(self, VLEN);
    self->exits = (Exits){.result = result};
    execute(self, function->body);
    follower_rejoin(self, self->exits.returned);
    self->exits = outer;
    return follower_get(self, result, VLEN);
}

Lanes follow_call(Follower *self, const Expr *expr) {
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

static void execute_if(Follower *self, const Stmt *stmt) {
    Parked *done = NULL;
    RunPath *otherwise = follower_split(self, follow_expression(self, stmt->value).lanes[0]);
    execute(self, stmt->body);
    if (!otherwise)
        return;
    follower_park(self, &done);
    self->path = otherwise;
    execute(self, stmt->other);
    follower_rejoin(self, done);
}

static void execute_loop(Follower *self, const Stmt *loop) {
    Parked *broken = self->exits.broken, *continued = self->exits.continued;
    self->exits.broken = NULL;
    while (self->path) {
        LazyWord condition = follow_expression(self, loop->value).lanes[0];
        *self->place = loop->place;
        RunPath *ended = follower_split(self, condition), *going = self->path;
        self->path = ended;
        follower_park(self, &self->exits.broken);
        self->path = going;
        self->exits.continued = NULL;
        execute(self, loop->body);
        follower_rejoin(self, self->exits.continued);
        execute(self, loop->other);
    }
    follower_rejoin(self, self->exits.broken);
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
        follow_assignment(self, stmt);
        break;
    case STMT_CALL:
    case STMT_ASSERT:
        follow_expression(self, stmt->value);
        break;
    case STMT_IF:
        execute_if(self, stmt);
        break;
    case STMT_LOOP:
    case STMT_UNROLL:
        execute_loop(self, stmt);
        break;
    case STMT_BREAK:
        follower_park(self, &self->exits.broken);
        break;
    case STMT_CONTINUE:
        follower_park(self, &self->exits.continued);
        break;
    case STMT_RETURN:
        if (stmt->value)
            follower_put(self, self->exits.result, follow_expression(self, stmt->value), VLEN);
        follower_park(self, &self->exits.returned);
        break;
    case STMT_PRINT:
        for (uint32_t i = 0; i < stmt->value->operands.count; i++)
            follow_expression(self, stmt->value->operands.items[i]);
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
            follower_put(&self, at, splat(symbolic_input(symbolic, UINT32_MAX)), 1);
    }
    return memory_of(&self);
}

RunPath *symbolic_main(Symbolic *symbolic, const Module *module, RunPath *path, Place *place) {
    Follower self = follower_new(symbolic, module, path, place);
    run_body(&self, module->main);
    return self.path;
}
