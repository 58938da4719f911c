#include "language/interpret.h"

#include "support/random.h"
#include "support/text.h"

#include <string.h>

// A word is the same in every lane.
typedef struct {
    uint32_t lanes[VLEN];
} Vector;

// Where a variable's words are.
typedef struct {
    uint32_t *words;
    Extent extent;
} Binding;

// What an access names: a word for each of its first `count` lanes.
typedef struct {
    uint32_t *words[VLEN];
    uint32_t count;
} AccessedWords;

typedef enum { GO_ON, GO_BREAK, GO_CONTINUE, GO_RETURN } StmtOutcome;

struct Interpreter {
    Escape *escape;
    const Module *module;
    Binding *bindings; // by variable; without recursion, one each is enough
    uint32_t *locals;
    uint32_t locals_used;
    Vector result; // of the latest return
    uint64_t steps;
    Random random;
    uint32_t binding_count;
    Text *printed; // or null
};

static Vector evaluate(Interpreter *self, const Expr *expr);
static StmtOutcome execute(Interpreter *self, const Stmt *stmt);

static Vector splat(uint32_t value) {
    Vector vector;
    for (uint32_t i = 0; i < VLEN; i++)
        vector.lanes[i] = value;
    return vector;
}

static uint32_t word_of(Interpreter *self, const Expr *expr) {
    return evaluate(self, expr).lanes[0];
}

static Vector operand(Interpreter *self, const Expr *expr, uint32_t index) {
    return evaluate(self, expr->operands.items[index]);
}

static Vector apply(Interpreter *self, Place place, Op op, Vector a, Vector b, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (op_divides(op) && !b.lanes[i])
            escape_at(self->escape, place, "division by zero");
        a.lanes[i] = op_evaluate(op, a.lanes[i], b.lanes[i], 0);
    }
    return count == 1 ? splat(a.lanes[0]) : a;
}

static AccessedWords locate(Interpreter *self, const Expr *access) {
    Binding binding = self->bindings[access->variable->id];
    uint32_t length = 1;
    if (access->length) {
        length = word_of(self, access->length);
        require_range(self->escape, access->length, "a slice's length", length, 1, VLEN);
    }
    AccessedWords cells = {.count = access->type == TYPE_VEC && !access->length ? VLEN : 1};
    for (uint32_t i = 0; i < cells.count; i++)
        cells.words[i] = binding.words;
    for (uint32_t d = 0; d < access->operands.count; d++) {
        Vector index = operand(self, access, d);
        size_t stride = extent_words(&binding.extent, d + 1);
        for (uint32_t i = 0; i < cells.count; i++) {
            require_index(self->escape, access, d, index.lanes[i],
                          d + 1 == access->operands.count ? length : 1, binding.extent.sizes[d]);
            cells.words[i] += index.lanes[i] * stride;
        }
    }
    for (; cells.count < length; cells.count++)
        cells.words[cells.count] = cells.words[0] + cells.count;
    return cells;
}

static Vector read_cells(const AccessedWords *cells, Type type) {
    Vector vector = splat(type == TYPE_VEC ? 0 : *cells->words[0]);
    for (uint32_t i = 0; i < cells->count; i++)
        vector.lanes[i] = *cells->words[i];
    return vector;
}

static Vector evaluate_select(Interpreter *self, const Expr *expr) {
    Vector condition = operand(self, expr, 0);
    if (expr->operands.items[0]->type != TYPE_VEC)
        return operand(self, expr, condition.lanes[0] ? 1 : 2);
    Vector then = operand(self, expr, 1);
    Vector result = operand(self, expr, 2);
    for (uint32_t i = 0; i < VLEN; i++)
        if (condition.lanes[i])
            result.lanes[i] = then.lanes[i];
    return result;
}

// The expressions that need both of their first two operands.
static Vector evaluate_pair(Interpreter *self, const Expr *expr) {
    Vector a = operand(self, expr, 0);
    Vector b = operand(self, expr, 1);
    if (expr->kind == EXPR_BINARY)
        return apply(self, expr->place, expr->op, expr->swapped ? b : a, expr->swapped ? a : b,
                     expr->type == TYPE_VEC ? VLEN : 1);
    if (expr->kind == EXPR_LANE) {
        require_range(self->escape, expr->operands.items[1], "a lane", b.lanes[0], 0, VLEN - 1);
        return splat(a.lanes[b.lanes[0]]);
    }
    if (expr->kind == EXPR_MIN) {
        for (uint32_t i = 0; i < VLEN; i++)
            a.lanes[i] = expr->swapped ? MAX(a.lanes[i], b.lanes[i]) : MIN(a.lanes[i], b.lanes[i]);
        return a;
    }
    uint32_t count = operand(self, expr, 2).lanes[0];
    require_range(self->escape, expr->operands.items[2], "a shift", count, 0, VLEN);
    for (uint32_t i = 0; i < VLEN; i++)
        a.lanes[i] = i + count < VLEN ? a.lanes[i + count] : b.lanes[i + count - VLEN];
    return a;
}

static uint32_t draw(Interpreter *self, const Expr *expr) {
    if (!expr->operands.count)
        return random_word(&self->random);
    uint32_t limit = operand(self, expr, 0).lanes[0];
    require_range(self->escape, expr->operands.items[0], "the limit", limit, 1, UINT32_MAX);
    return random_below(&self->random, limit);
}

static Binding allocate(Interpreter *self, const Variable *variable) {
    uint32_t sizes[MAX_RANK] = {0};
    for (uint32_t i = 0; i < variable->sizes.count; i++)
        sizes[i] = word_of(self, variable->sizes.items[i]);
    uint32_t used = self->locals_used;
    Extent extent = require_extent(self->escape, variable, sizes, used);
    self->locals_used += extent_words(&extent, 0);
    return (Binding){self->locals + used, extent};
}

static void set_element(const Variable *variable, uint32_t *words, size_t element, Vector value) {
    size_t width = variable->type == TYPE_VEC ? VLEN : 1;
    memcpy(words + element * width, value.lanes, width * sizeof *words);
}

static void initialise(Interpreter *self, const Variable *variable, Binding binding) {
    const Expr *initial = variable->initial;
    uint32_t words = extent_words(&binding.extent, 0);
    memset(binding.words, 0, words * sizeof *binding.words);
    self->steps += words / VLEN;
    if (!initial)
        return;
    bool is_list = initial->type == TYPE_ARRAY;
    uint32_t count =
        is_list ? initial->operands.count : words / (variable->type == TYPE_VEC ? VLEN : 1);
    for (uint32_t i = 0; i < count; i++)
        set_element(variable, binding.words, i,
                    evaluate(self, is_list ? initial->operands.items[i] : initial));
}

static Binding bind_argument(Interpreter *self, const Variable *parameter, const Expr *argument) {
    if (parameter->storage == STORAGE_REFERENCE) {
        Extent whole = self->bindings[argument->variable->id].extent;
        return (Binding){locate(self, argument).words[0],
                         extent_inner(&whole, argument->operands.count)};
    }
    Binding binding = allocate(self, parameter);
    set_element(parameter, binding.words, 0, evaluate(self, argument));
    return binding;
}

static Vector call(Interpreter *self, const Expr *expr) {
    const Function *function = expr->function;
    uint32_t locals_used = self->locals_used;
    // Bound only once all are known, since an argument may call the same function.
    Binding arguments[MAX_ARGUMENTS];
    for (uint32_t i = 0; i < function->parameter_count; i++)
        arguments[i] = bind_argument(self, function->parameters[i], expr->operands.items[i]);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        self->bindings[function->parameters[i]->id] = arguments[i];
    execute(self, function->body);
    self->locals_used = locals_used;
    return self->result;
}

static Vector evaluate(Interpreter *self, const Expr *expr) {
    if (++self->steps > MAX_INTERPRETED_STEPS)
        escape_at(self->escape, expr->place, "still running after %s steps: is a loop endless?",
                  grouped(MAX_INTERPRETED_STEPS).chars);
    switch (expr->kind) {
    case EXPR_NUMBER:
        return splat(expr->value);
    case EXPR_ACCESS: {
        AccessedWords cells = locate(self, expr);
        return read_cells(&cells, expr->type);
    }
    case EXPR_LIST: {
        Vector vector;
        for (uint32_t i = 0; i < VLEN; i++)
            vector.lanes[i] = operand(self, expr, i).lanes[0];
        return vector;
    }
    case EXPR_SELECT:
        return evaluate_select(self, expr);
    case EXPR_LENGTH:
        if (variable_in_memory(expr->variable))
            return splat(expr->variable->extent.sizes[expr->value]);
        return splat(self->bindings[expr->variable->id].extent.sizes[expr->value]);
    case EXPR_RANDOM:
        return splat(draw(self, expr));
    case EXPR_CALL:
        return call(self, expr);
    default:
        return evaluate_pair(self, expr);
    }
}

static void assign(Interpreter *self, const Stmt *stmt) {
    AccessedWords cells = locate(self, stmt->target);
    Vector value = evaluate(self, stmt->value);
    if (stmt->op != OP_INVALID)
        value = apply(self, stmt->place, stmt->op, read_cells(&cells, stmt->target->type), value,
                      cells.count);
    for (uint32_t i = 0; i < cells.count; i++)
        *cells.words[i] = value.lanes[i];
}

static void print(Interpreter *self, const Stmt *stmt) {
    ExprList values = stmt->value->operands;
    Vector results[MAX_ARGUMENTS];
    for (uint32_t i = 0; i < values.count; i++)
        results[i] = evaluate(self, values.items[i]);
    Text *text = self->printed;
    if (!text)
        return;
    text_printf(text, "%s:%u:%s%s", stmt->place.source->path, stmt->place.line,
                *stmt->text ? " " : "", stmt->text);
    for (uint32_t i = 0; i < values.count; i++) {
        bool is_vector = values.items[i]->type == TYPE_VEC;
        for (uint32_t lane = 0; lane < (is_vector ? VLEN : 1); lane++)
            text_printf(text, "%s%u", lane ? ", " : is_vector ? " {" : " ", results[i].lanes[lane]);
        text_add(text, is_vector ? "}" : "");
    }
    text_add_char(text, '\n');
    if (text->length >= MAX_PRINTED_BYTES) {
        text_printf(text, "(printing stops at %s bytes)\n", grouped(MAX_PRINTED_BYTES).chars);
        self->printed = NULL;
    }
}

static StmtOutcome execute_block(Interpreter *self, const Stmt *block) {
    uint32_t locals_used = self->locals_used;
    StmtOutcome control = GO_ON;
    for (const Stmt *stmt = block->body; stmt && control == GO_ON; stmt = stmt->next)
        control = execute(self, stmt);
    self->locals_used = locals_used;
    return control;
}

static StmtOutcome execute_loop(Interpreter *self, const Stmt *loop) {
    while (word_of(self, loop->value)) {
        StmtOutcome control = execute(self, loop->body);
        if (control == GO_BREAK)
            break;
        if (control == GO_RETURN)
            return control;
        if (loop->other)
            execute(self, loop->other);
    }
    return GO_ON;
}

static StmtOutcome execute(Interpreter *self, const Stmt *stmt) {
    self->steps++;
    switch (stmt->kind) {
    case STMT_BLOCK:
        return execute_block(self, stmt);
    case STMT_DECLARE: {
        Binding binding = allocate(self, stmt->variable);
        initialise(self, stmt->variable, binding);
        self->bindings[stmt->variable->id] = binding;
        break;
    }
    case STMT_ASSIGN:
        assign(self, stmt);
        break;
    case STMT_CALL:
        evaluate(self, stmt->value);
        break;
    case STMT_IF: {
        const Stmt *branch = word_of(self, stmt->value) ? stmt->body : stmt->other;
        return branch ? execute(self, branch) : GO_ON;
    }
    case STMT_LOOP:
    case STMT_UNROLL:
        return execute_loop(self, stmt);
    case STMT_BREAK:
        return GO_BREAK;
    case STMT_CONTINUE:
        return GO_CONTINUE;
    case STMT_RETURN:
        if (stmt->value)
            self->result = evaluate(self, stmt->value);
        return GO_RETURN;
    case STMT_ASSERT:
        if (!word_of(self, stmt->value))
            escape_at(self->escape, stmt->place, "%s", stmt->text);
        break;
    case STMT_PRINT:
        print(self, stmt);
        break;
    case STMT_STAGE:
        break;
    }
    return GO_ON;
}

Interpreter *interpreter_new(const Module *module, Escape *escape) {
    Interpreter *self = NEW(Interpreter, 1);
    self->escape = escape;
    self->module = module;
    self->locals = memory_resize(NULL, MAX_LOCAL_WORDS, sizeof(uint32_t));
    return self;
}

void interpreter_free(Interpreter *self) {
    memory_free(self->bindings);
    memory_free(self->locals);
    memory_free(self);
}

// Makes room for the variables that the module has so far.
static Interpreter *ready(Interpreter *self) {
    if (self->binding_count <= self->module->variable_count) {
        self->binding_count = 2 * self->module->variable_count + 1;
        self->bindings = memory_resize(self->bindings, self->binding_count, sizeof(Binding));
    }
    return self;
}

void interpret_table(Interpreter *self, const Stmt *declaration) {
    execute(ready(self), declaration);
}

uint32_t interpret_constant(Interpreter *self, const Expr *expr) {
    return word_of(ready(self), expr);
}

uint32_t interpret_const_call(Interpreter *self, const Function *function,
                              const uint32_t *arguments) {
    uint32_t locals_used = ready(self)->locals_used;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        Binding binding = allocate(self, function->parameters[i]);
        *binding.words = arguments[i];
        self->bindings[function->parameters[i]->id] = binding;
    }
    execute(self, function->body);
    self->locals_used = locals_used;
    return self->result.lanes[0];
}

static void declare_tables(Interpreter *self) {
    for (const Stmt *table = self->module->tables; table; table = table->next)
        execute(self, table);
}

static void run_setup(void *context) {
    Interpreter *self = context;
    declare_tables(self);
    ARRAY_EACH (const Variable *const, array, self->module->arrays)
        initialise(self, *array, self->bindings[(*array)->id]);
    if (self->module->setup)
        execute(self, self->module->setup->body);
}

static void run_main(void *context) {
    Interpreter *self = context;
    declare_tables(self);
    execute(self, self->module->main->body);
}

static bool run(const Module *module, void (*work)(void *context), uint64_t seed, uint32_t *memory,
                Text *printed, Error *error) {
    Escape escape;
    Interpreter *self = ready(interpreter_new(module, &escape));
    self->random = (Random){seed};
    self->printed = printed;
    ARRAY_EACH (const Variable *const, array, module->arrays)
        self->bindings[(*array)->id] = (Binding){memory + (*array)->address, (*array)->extent};
    bool ok = escape_try(&escape, error, work, self);
    interpreter_free(self);
    return ok;
}

bool interpret_setup(const Module *module, uint64_t seed, uint32_t *memory, Error *error) {
    memset(memory, 0, module->memory_words * sizeof *memory);
    return run(module, run_setup, seed, memory, NULL, error);
}

bool interpret_main(const Module *module, uint32_t *memory, Error *error) {
    return run(module, run_main, 0, memory, NULL, error);
}

bool interpret_main_printing(const Module *module, uint32_t *memory, Text *printed, Error *error) {
    return run(module, run_main, 0, memory, printed, error);
}
