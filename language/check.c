// The typing rules. Each builder gives its expression a type, and reduces C's operators to the
// machine's: there is no `>=`, `!=` or `&&` after this.
#include "language/parser.h"

#include <string.h>

#define LIST_OF(parser, ...)                                                                       \
    make_list(parser, (Expr *[]){__VA_ARGS__}, sizeof((Expr *[]){__VA_ARGS__}) / sizeof(Expr *))

const char *const type_names[] = {[TYPE_CONST] = "const", [TYPE_WORD] = "word", [TYPE_VEC] = "vec"};

void check_nesting(SourceParser *parser, Place place, uint32_t depth) {
    depth += parser->nesting;
    if (depth > MAX_NESTING)
        FAIL_AT(parser, place, "this nests more than %d deep, counting operators and calls",
                MAX_NESTING);
    parser->function->depth = MAX(parser->function->depth, depth);
}

Expr *check_type(SourceParser *parser, Expr *expr, Type type, const char *what) {
    if (expr->type <= type)
        return expr;
    if (expr->type == TYPE_VOID)
        FAIL_AT(parser, expr->place, "'%s' returns nothing", expr->function->name);
    if (expr->type == TYPE_ARRAY)
        FAIL_AT(parser, expr->place, "'%s' is an array: take a word with [i] or a vec with [i:8]",
                expr->variable->name);
    if (type == TYPE_CONST)
        FAIL_AT(parser, expr->place,
                "%s must be const: made of numbers, params, consts and unroll counters", what);
    FAIL_AT(parser, expr->place,
            "%s must be a word, not a vec: take a lane with [i], or use any(), all() or sum()",
            what);
}

static void note_preparation(SourceParser *parser, Place place, const char *name, const char *why) {
    if (parser->function->name && !strcmp(parser->function->name, "main"))
        FAIL_AT(parser, place, "'%s' %s", name, why);
    parser->function->prepares_input = true;
}

static void note_global(SourceParser *parser, const Variable *global) {
    if (global)
        parser->function->global = global;
}

void check_target(SourceParser *parser, const Expr *target) {
    if (target->type == TYPE_CONST ||
        (target->kind == EXPR_ACCESS && target->variable->type == TYPE_CONST))
        FAIL_AT(parser, target->place, "a const cannot be assigned to");
    if (target->kind != EXPR_ACCESS)
        FAIL_AT(parser, target->place, "only a variable or a part of one can be assigned to");
    if (target->variable->storage == STORAGE_INPUT)
        note_preparation(parser, target->place, target->variable->name,
                         "is an input, which only setup can write; declare it output or memory");
    target->variable->is_assigned = true;
    parser->function->has_effects |= target->variable->storage != STORAGE_LOCAL;
}

ExprList make_list(SourceParser *parser, Expr *const *items, size_t count) {
    ExprList list = {ARENA_NEW(&parser->module->arena, Expr *, count), (uint32_t)count};
    for (size_t i = 0; i < count; i++)
        list.items[i] = items[i];
    return list;
}

// As wide as its widest operand, and harmless if they all are.
Expr *make_expr(SourceParser *parser, ExprKind kind, Place place, ExprList operands) {
    Expr *expr = PARSER_NEW(parser, Expr);
    *expr = (Expr){.kind = kind, .place = place, .operands = operands, .is_harmless = true};
    for (uint32_t i = 0; i < operands.count; i++) {
        Expr *operand = operands.items[i];
        if (kind != EXPR_CALL)
            check_type(parser, operand, TYPE_VEC, "an operand");
        expr->type = MAX(expr->type, operand->type);
        expr->depth = MAX(expr->depth, operand->depth + 1);
        expr->is_harmless &= operand->is_harmless;
    }
    check_nesting(parser, place, expr->depth);
    return expr;
}

Expr *make_number(SourceParser *parser, Place place, uint32_t value) {
    Expr *expr = make_expr(parser, EXPR_NUMBER, place, (ExprList){0});
    expr->value = value;
    expr->is_boolean = value <= 1;
    return expr;
}

Expr *make_binary(SourceParser *parser, Place place, Op op, Expr *left, Expr *right) {
    Expr *expr = make_expr(parser, EXPR_BINARY, place, LIST_OF(parser, left, right));
    expr->op = op;
    if (op == OP_AND)
        expr->is_boolean = left->is_boolean || right->is_boolean;
    else if (op == OP_OR || op == OP_XOR)
        expr->is_boolean = left->is_boolean && right->is_boolean;
    else
        expr->is_boolean = op == OP_LT || op == OP_EQ;
    if (op_divides(op) && (right->kind != EXPR_NUMBER || !right->value))
        expr->is_harmless = false;
    return expr;
}

Expr *make_not(SourceParser *parser, Place place, Expr *operand) {
    return make_binary(parser, place, OP_EQ, operand, make_number(parser, place, 0));
}

static Expr *make_truth(SourceParser *parser, Expr *operand) {
    if (operand->is_boolean)
        return operand;
    Place place = operand->place;
    return make_binary(parser, place, OP_LT, make_number(parser, place, 0), operand);
}

Expr *make_select(SourceParser *parser, Place place, Expr *condition, Expr *then, Expr *otherwise) {
    Expr *expr = make_expr(parser, EXPR_SELECT, place, LIST_OF(parser, condition, then, otherwise));
    expr->is_boolean = then->is_boolean && otherwise->is_boolean;
    return expr;
}

Expr *make_logical(SourceParser *parser, Place place, Op op, Expr *left, Expr *right) {
    right = make_truth(parser, right);
    if (left->type == TYPE_VEC || (left->type == TYPE_WORD && right->is_harmless))
        return make_binary(parser, place, op, make_truth(parser, left), right);
    if (op == OP_AND)
        return make_select(parser, place, left, right, make_number(parser, place, 0));
    return make_select(parser, place, left, make_number(parser, place, 1), right);
}

Expr *make_vector(SourceParser *parser, Place place, ExprList lanes) {
    if (lanes.count != VLEN)
        FAIL_AT(parser, place, "a vec has %d lanes, not %u", VLEN, lanes.count);
    for (uint32_t i = 0; i < VLEN; i++)
        check_type(parser, lanes.items[i], TYPE_WORD, "a lane");
    Expr *expr = make_expr(parser, EXPR_LIST, place, lanes);
    expr->type = TYPE_VEC;
    return expr;
}

static uint32_t rank_of(const Variable *variable) {
    return variable->sizes.count + (variable->type == TYPE_VEC);
}

static Type access_type(SourceParser *parser, const Expr *access) {
    const Variable *variable = access->variable;
    ExprList indices = access->operands;
    if (indices.count > rank_of(variable))
        FAIL_AT(parser, indices.items[rank_of(variable)]->place, "too many indices for '%s'",
                variable->name);
    if (access->length && indices.count < rank_of(variable))
        FAIL_AT(parser, access->length->place, "only the last index of '%s' can be a slice",
                variable->name);
    if (!access->length && indices.count == rank_of(variable))
        return MAX(access->type, MIN(variable->type, TYPE_WORD));
    for (uint32_t i = 0; i < indices.count; i++)
        check_type(parser, indices.items[i], TYPE_WORD, "the index of a row or slice");
    return access->length ? TYPE_VEC : TYPE_ARRAY;
}

Expr *make_access(SourceParser *parser, Place place, Variable *variable, ExprList indices,
                  Expr *length) {
    note_global(parser, variable_in_memory(variable) ? variable : variable->parameter);
    parser->function->uses_memory |= variable_in_memory(variable);
    if (variable->storage == STORAGE_NUMBER && !indices.count)
        return make_number(parser, place, variable->value);
    if (variable->type == TYPE_VEC && indices.count == variable->sizes.count && !length) {
        Expr *all[MAX_RANK];
        for (uint32_t i = 0; i < indices.count; i++)
            all[i] = indices.items[i];
        all[indices.count] = make_number(parser, place, 0);
        indices = make_list(parser, all, indices.count + 1);
        length = make_number(parser, place, VLEN);
    }
    Expr *expr = make_expr(parser, EXPR_ACCESS, place, indices);
    expr->variable = variable;
    expr->length = length;
    expr->is_harmless &= expr->type == TYPE_CONST; // the compiler checks such indices
    expr->type = access_type(parser, expr);
    if (length)
        expr->depth =
            MAX(expr->depth, check_type(parser, length, TYPE_CONST, "a length")->depth + 1);
    return expr;
}

static void check_argument(SourceParser *parser, const Variable *parameter, Expr *argument) {
    if (parameter->storage != STORAGE_REFERENCE) {
        check_type(parser, argument, parameter->type, "this argument");
        return;
    }
    // A table of consts serves as one of words.
    if (argument->type != TYPE_ARRAY ||
        (argument->variable->type != parameter->type &&
         (argument->variable->type != TYPE_CONST || parameter->type != TYPE_WORD)) ||
        rank_of(argument->variable) - argument->operands.count != rank_of(parameter))
        FAIL_AT(parser, argument->place, "'%s' needs a %u-dimensional array of %s", parameter->name,
                parameter->sizes.count, type_names[parameter->type]);
    if (parameter->is_assigned)
        check_target(parser, argument);
}

static void check_count(SourceParser *parser, Place place, const char *name, ExprList arguments,
                        uint32_t fewest, uint32_t most) {
    if (arguments.count < fewest || arguments.count > most)
        FAIL_AT(parser, place, "too %s arguments: '%s' takes %u",
                arguments.count < fewest ? "few" : "many", name,
                arguments.count < fewest ? fewest : most);
}

Expr *make_call(SourceParser *parser, Place place, const Function *function, ExprList arguments) {
    uint32_t count = function->parameter_count;
    check_count(parser, place, function->name, arguments, count, count);
    for (uint32_t i = 0; i < count; i++)
        check_argument(parser, function->parameters[i], arguments.items[i]);
    if (function->prepares_input)
        note_preparation(parser, place, function->name,
                         "draws random numbers or writes an input, so only setup can call it");
    note_global(parser, function->global);
    parser->function->uses_memory |= function->uses_memory;
    parser->function->has_effects |= function->has_effects;
    Expr *expr = make_expr(parser, EXPR_CALL, place, arguments);
    expr->function = function;
    expr->type = function->result;
    expr->is_harmless &= function->result == TYPE_CONST;
    expr->depth = MAX(expr->depth, function->depth + 1);
    check_nesting(parser, place, expr->depth);
    return expr;
}

static Expr *make_min(SourceParser *parser, Place place, ExprList arguments) {
    return make_expr(parser, EXPR_MIN, place, arguments);
}

static Expr *make_max(SourceParser *parser, Place place, ExprList arguments) {
    Expr *expr = make_min(parser, place, arguments);
    expr->swapped = true;
    return expr;
}

static Expr *make_cdiv(SourceParser *parser, Place place, ExprList arguments) {
    return make_binary(parser, place, OP_CDIV, arguments.items[0], arguments.items[1]);
}

static Expr *make_shift(SourceParser *parser, Place place, ExprList arguments) {
    Expr *next = arguments.count == 3 ? arguments.items[1] : make_number(parser, place, 0);
    Expr *count = check_type(parser, arguments.items[arguments.count - 1], TYPE_CONST, "a shift");
    Expr *expr =
        make_expr(parser, EXPR_SHIFT, place, LIST_OF(parser, arguments.items[0], next, count));
    expr->type = TYPE_VEC;
    return expr;
}

static Expr *make_length(SourceParser *parser, Place place, ExprList arguments) {
    const Expr *array = arguments.items[0];
    if (array->type != TYPE_ARRAY)
        FAIL_AT(parser, array->place, "len() takes an array");
    Expr *expr = make_expr(parser, EXPR_LENGTH, place, (ExprList){0});
    expr->variable = array->variable;
    expr->value = array->operands.count;
    return expr;
}

static Expr *make_random(SourceParser *parser, Place place, ExprList arguments) {
    if (arguments.count)
        check_type(parser, arguments.items[0], TYPE_WORD, "the limit");
    note_preparation(parser, place, "random", "is for drawing inputs: the machine has none");
    Expr *expr = make_expr(parser, EXPR_RANDOM, place, arguments);
    expr->type = TYPE_WORD;
    expr->is_harmless = false;
    return expr;
}

static const struct {
    const char *name;
    uint32_t fewest, most;
    Expr *(*make)(SourceParser *parser, Place place, ExprList arguments);
} builtins[] = {
    {"min", 2, 2, make_min},     {"max", 2, 2, make_max},    {"cdiv", 2, 2, make_cdiv},
    {"shift", 2, 3, make_shift}, {"len", 1, 1, make_length}, {"random", 0, 1, make_random},
};

Expr *make_builtin(SourceParser *parser, const Token *name, ExprList arguments) {
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        if (!token_is(name, builtins[i].name))
            continue;
        check_count(parser, name->place, builtins[i].name, arguments, builtins[i].fewest,
                    builtins[i].most);
        return builtins[i].make(parser, name->place, arguments);
    }
    return NULL;
}
