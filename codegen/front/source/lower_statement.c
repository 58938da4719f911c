// Statements and calls. A break, continue or return is handed up, as in the interpreter, and
// becomes a jump only if it meets a run-time branch or loop on the way; so what is decided at
// compile time leaves straight-line code.
#include "codegen/front/source/lowering.h"

// GO_NOWHERE: the code that follows cannot be reached.
typedef enum { GO_ON, GO_BREAK, GO_CONTINUE, GO_RETURN, GO_NOWHERE } Continuation;

static Continuation lower_statement(SourceLowering *self, const Stmt *stmt);

static Origin *origin_of(SourceLowering *self) {
    return &self->emitter.flow->ir.origin;
}

static JumpTarget *exit_for(SourceLowering *self, Continuation control) {
    if (control == GO_RETURN)
        return &self->call->end;
    return control == GO_BREAK ? &self->loop->after_loop : &self->loop->next_iteration;
}

// Makes the jump that `control` asks for, if any, and returns whether the code runs on instead.
static bool settle(SourceLowering *self, Continuation control) {
    if (control != GO_ON && control != GO_NOWHERE)
        emit_jump(&self->emitter, exit_for(self, control));
    return control == GO_ON;
}

// Reaches the place that `own` leads to.
static Continuation arrive(SourceLowering *self, Continuation control, Continuation own) {
    const JumpTarget *target = exit_for(self, own);
    if (control == own)
        control = GO_ON;
    if (!target->is_used)
        return control;
    emit_arrival(&self->emitter, target, settle(self, control));
    return GO_ON;
}

// What a branch does, if all it does is break, continue or return nothing.
static Continuation plain_exit(const Stmt *stmt) {
    while (stmt && stmt->kind == STMT_BLOCK && !stmt->next)
        stmt = stmt->body;
    if (!stmt)
        return GO_ON;
    if (stmt->kind == STMT_RETURN && !stmt->value)
        return GO_RETURN;
    return stmt->kind == STMT_BREAK ? GO_BREAK : stmt->kind == STMT_CONTINUE ? GO_CONTINUE : GO_ON;
}

static Continuation lower_if(SourceLowering *self, const Stmt *stmt) {
    SourceEmitter *emitter = &self->emitter;
    Continuation leaves = plain_exit(stmt->body);
    if (leaves != GO_ON)
        return lower_branch(self, stmt->value, true, exit_for(self, leaves))
                   ? leaves
                   : lower_statement(self, stmt->other);

    JumpTarget otherwise = {0};
    if (lower_branch(self, stmt->value, false, &otherwise)) {
        emit_arrival(emitter, &otherwise, true);
        return lower_statement(self, stmt->other);
    }
    Continuation control = lower_statement(self, stmt->body);
    if (!otherwise.is_used)
        return control;
    JumpTarget end = {0};
    bool runs_on = settle(self, control);
    if (runs_on && stmt->other)
        emit_jump(emitter, &end);
    emit_arrival(emitter, &otherwise, runs_on && !stmt->other);
    runs_on = settle(self, lower_statement(self, stmt->other));
    return emit_arrival(emitter, &end, runs_on) ? GO_ON : GO_NOWHERE;
}

// The test stands once before the loop and again at its foot, so that an iteration takes one jump.
static Continuation lower_loop(SourceLowering *self, const Stmt *loop) {
    if (lower_branch(self, loop->value, false, &self->loop->after_loop))
        return GO_BREAK;
    JumpTarget head = emit_loop_head(&self->emitter);
    Continuation control = arrive(self, lower_statement(self, loop->body), GO_CONTINUE);
    if (control != GO_ON)
        return control;
    lower_statement(self, loop->other);
    if (!lower_branch(self, loop->value, true, &head))
        return GO_ON;
    emit_jump(&self->emitter, &head);
    return GO_NOWHERE;
}

// False if the test is not known when compiling.
static bool test_is_known(SourceLowering *self, const Stmt *loop, bool *holds) {
    LaneValue test = lower_value(self, loop->value).lanes[0];
    *holds = test.at != 0;
    return test.is_known;
}

static bool goes_round(SourceLowering *self, const Stmt *loop) {
    bool holds;
    if (!test_is_known(self, loop, &holds))
        escape_at(
            &self->escape, loop->value->place,
            "this test must be known when compiling, since the loop indexes an array in scratch");
    return holds;
}

// Whether a `for` is to be written out, and can be. If so its counter is a const from here on.
static bool starts_writing_out(SourceLowering *self, const Stmt *loop) {
    bool holds;
    if (!loop->variable || !self->is_written_out[loop->variable->id] || !loop->value->is_harmless)
        return false;
    uint32_t cell = self->locations[loop->variable->id].start;
    if (!cell_read(&self->emitter, cell).is_known || !test_is_known(self, loop, &holds))
        return false;
    self->emitter.cells.items[cell].state = CELL_FIXED;
    return true;
}

// The two outermost unrolled loops number the groups and the rounds that the viewer shows.
static Continuation lower_unroll(SourceLowering *self, const Stmt *loop) {
    Origin *origin = origin_of(self);
    int32_t unseen = 0;
    int32_t *number = self->unrolls == 0   ? &origin->group
                      : self->unrolls == 1 ? &origin->round
                                           : &unseen;
    if (!self->unrolls++)
        self->outermost_unroll = loop;
    Continuation control = GO_ON;
    for (*number = 0; control == GO_ON && goes_round(self, loop); ++*number) {
        self->loop->next_iteration = (JumpTarget){0};
        control = arrive(self, lower_statement(self, loop->body), GO_CONTINUE);
        if (control == GO_ON)
            lower_statement(self, loop->other);
    }
    *number = -1;
    if (!--self->unrolls)
        self->outermost_unroll = NULL;
    return control;
}

static Continuation lower_either_loop(SourceLowering *self, const Stmt *loop) {
    LoopExits exits = {.loop = loop, .outer = self->loop};
    bool is_unrolled = loop->kind == STMT_UNROLL || starts_writing_out(self, loop);
    self->loop = &exits;
    Continuation control = is_unrolled ? lower_unroll(self, loop) : lower_loop(self, loop);
    control = arrive(self, control, GO_BREAK);
    self->loop = exits.outer;
    return control;
}

static Continuation lower_block(SourceLowering *self, const Stmt *block) {
    size_t cells = self->emitter.cells.count;
    StringId purpose = origin_of(self)->purpose;
    bool in_stage = self->in_stage;
    Continuation control = GO_ON;
    for (const Stmt *stmt = block->body; stmt && control == GO_ON; stmt = stmt->next)
        control = lower_statement(self, stmt);
    self->emitter.cells.count = cells;
    origin_of(self)->purpose = purpose;
    self->in_stage = in_stage;
    return control;
}

void lower_declaration(SourceLowering *self, const Variable *variable) {
    Location location = lower_variable(self, variable);
    const Expr *initial = variable->initial;
    uint32_t width = type_width(variable->type);
    bool is_list = initial && initial->type == TYPE_ARRAY;
    uint32_t count = is_list ? initial->operands.count : extent_words(&location.extent, 0) / width;
    for (uint32_t i = 0; initial && i < count; i++)
        write_element(self, location.start + i * width, width,
                      lower_value(self, is_list ? initial->operands.items[i] : initial));
    self->locations[variable->id] = location;
}

static void lower_assignment(SourceLowering *self, const Stmt *stmt) {
    Location location = lower_location(self, stmt->target);
    LaneValues value = lower_value(self, stmt->value);
    lower_step(self, stmt->place);
    if (stmt->op != OP_INVALID) {
        if (op_divides(stmt->op) && stmt->value->type == TYPE_CONST && !value.lanes[0].at)
            escape_at(&self->escape, stmt->place, "division by zero");
        // The lanes past a short slice are not stored, and must not divide by zero.
        for (uint32_t i = location.lanes; location.is_slice && op_divides(stmt->op) && i < VLEN;
             i++)
            value.lanes[i] = (LaneValue){.is_known = true, .at = 1};
        value = emit_binary(&self->emitter, stmt->op, lower_read(self, &location), value);
    }
    lower_write(self, &location, value);
}

// Whether it calls a function that may write to memory or to an array that it is given.
static bool has_effects(const Expr *expr) {
    bool found = expr->kind == EXPR_CALL && expr->function->has_effects;
    for (uint32_t i = 0; i < expr->operands.count && !found; i++)
        found = has_effects(expr->operands.items[i]);
    return found;
}

static Continuation lower_statement(SourceLowering *self, const Stmt *stmt) {
    if (!stmt)
        return GO_ON;
    lower_step(self, stmt->place);
    switch (stmt->kind) {
    case STMT_BLOCK:
        return lower_block(self, stmt);
    case STMT_DECLARE:
        lower_declaration(self, stmt->variable);
        break;
    case STMT_ASSIGN:
        lower_assignment(self, stmt);
        break;
    case STMT_CALL:
        lower_value(self, stmt->value);
        break;
    case STMT_IF:
        return lower_if(self, stmt);
    case STMT_LOOP:
    case STMT_UNROLL:
        return lower_either_loop(self, stmt);
    case STMT_BREAK:
        return GO_BREAK;
    case STMT_CONTINUE:
        return GO_CONTINUE;
    case STMT_RETURN:
        if (stmt->value)
            write_element(self, self->call->result, self->call->width,
                          lower_value(self, stmt->value));
        return GO_RETURN;
    case STMT_STAGE:
        if (stmt->place.source == self->module->source) {
            ir_set_purpose(&self->emitter.flow->ir, stmt->text);
            self->in_stage = true;
        }
        break;
    case STMT_PRINT: // only what its values do on the way is compiled
        for (uint32_t i = 0; i < stmt->value->operands.count; i++)
            if (has_effects(stmt->value->operands.items[i]))
                lower_value(self, stmt->value->operands.items[i]);
        break;
    case STMT_ASSERT: // one that is not const is for the interpreter alone
        if (stmt->value->type == TYPE_CONST && !lower_constant(self, stmt->value))
            escape_at(&self->escape, stmt->place, "%s", stmt->text);
        if (stmt->value->type != TYPE_CONST && has_effects(stmt->value))
            lower_value(self, stmt->value);
        break;
    }
    return GO_ON;
}

static void pass_arguments(SourceLowering *self, const Function *function, ExprList arguments) {
    // Bound only once all are known, since an argument may call the same function.
    Location passed[MAX_ARGUMENTS];
    for (uint32_t i = 0; i < arguments.count; i++) {
        const Variable *parameter = function->parameters[i];
        if (parameter->storage == STORAGE_REFERENCE) {
            passed[i] = lower_location(self, arguments.items[i]);
        } else {
            LaneValues value = lower_value(self, arguments.items[i]);
            passed[i] = lower_variable(self, parameter);
            write_element(self, passed[i].start, type_width(parameter->type), value);
        }
    }
    for (uint32_t i = 0; i < arguments.count; i++)
        self->locations[function->parameters[i]->id] = passed[i];
}

// Outside any stage, work is named after the function of the kernel's own that main called.
static void name_work(SourceLowering *self, const Function *function) {
    if (!self->in_stage && self->calls <= 1 && function->place.source == self->module->source)
        ir_set_purpose(&self->emitter.flow->ir, function->name);
}

LaneValues lower_call(SourceLowering *self, const Function *function, ExprList arguments) {
    CallExit exit = {.width = type_width(function->result)};
    exit.result = cells_push(&self->emitter, exit.width, exit.width, function->result != TYPE_VOID);
    pass_arguments(self, function, arguments);

    CallExit *outer = self->call;
    Origin origin = *origin_of(self);
    name_work(self, function);
    self->call = &exit;
    self->calls++;
    arrive(self, lower_statement(self, function->body), GO_RETURN);
    self->calls--;
    self->call = outer;
    *origin_of(self) = origin;

    LaneValues result = read_element(self, exit.result, exit.width);
    self->emitter.cells.count = exit.result;
    return result;
}
