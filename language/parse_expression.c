// Expressions, with C's operators and precedence.
#include "language/parser.h"

#include <string.h>

enum { SWAPPED = 1, NEGATED = 2, LOGICAL = 4 };

typedef struct {
    const char *text;
    unsigned precedence;
    Op op;
    unsigned form;
} Operator;

static const Operator operators[] = {
    {"||", 1, OP_OR, LOGICAL},
    {"&&", 2, OP_AND, LOGICAL},
    {"|", 3, OP_OR, 0},
    {"^", 4, OP_XOR, 0},
    {"&", 5, OP_AND, 0},
    {"==", 6, OP_EQ, 0},
    {"!=", 6, OP_EQ, NEGATED},
    {"<", 7, OP_LT, 0},
    {">", 7, OP_LT, SWAPPED},
    {">=", 7, OP_LT, NEGATED},
    {"<=", 7, OP_LT, SWAPPED | NEGATED},
    {"<<", 8, OP_SHL, 0},
    {">>", 8, OP_SHR, 0},
    {"+", 9, OP_ADD, 0},
    {"-", 9, OP_SUB, 0},
    {"*", 10, OP_MUL, 0},
    {"/", 10, OP_DIV, 0},
    {"%", 10, OP_MOD, 0},
};

static const Operator *find_operator(const Token *token) {
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (token_is(token, operators[i].text))
            return &operators[i];
    return NULL;
}

Op assignment_op(const Token *token) {
    if (token->length < 2 || token->chars[token->length - 1] != '=' || find_operator(token))
        return OP_INVALID;
    const Operator *found =
        find_operator(&(Token){.chars = token->chars, .length = token->length - 1});
    return found ? found->op : OP_INVALID;
}

static void push_pending(SourceParser *parser) {
    Expr *expr = parse_expression(parser);
    ARRAY_PUSH(parser->pending, expr);
}

static ExprList take_pending(SourceParser *parser, size_t first) {
    size_t count = parser->pending.count - first;
    parser->pending.count = first;
    return count ? make_list(parser, parser->pending.items + first, count) : (ExprList){0};
}

// list = (expression ("," expression)* ","?)?
ExprList parse_list(SourceParser *parser, const char *closer) {
    size_t first = parser->pending.count;
    while (!lexer_sees(&parser->lexer, closer)) {
        push_pending(parser);
        if (!lexer_accept(&parser->lexer, ","))
            break;
    }
    lexer_expect(&parser->lexer, closer);
    return take_pending(parser, first);
}

// call = name "(" list ")"
static Expr *parse_call(SourceParser *parser, const Token *name) {
    ExprList arguments = parse_list(parser, ")");
    const Symbol *symbol = scope_find(parser, token_text(parser, name));
    Expr *builtin = symbol && symbol->function ? NULL : make_builtin(parser, name, arguments);
    if (builtin)
        return builtin;
    const Function *function = scope_resolve(parser, name).function;
    if (!function)
        FAIL_AT(parser, name->place, "'%s' is not a function", token_text(parser, name));
    return make_call(parser, name->place, scope_function_for(parser, symbol, arguments), arguments);
}

// access = name ("[" expression "]")* ("[" expression ":" expression "]")?
static Expr *parse_access(SourceParser *parser, const Token *name) {
    Variable *variable = scope_resolve(parser, name).variable;
    if (!variable)
        FAIL_AT(parser, name->place, "'%s' is a function: call it", token_text(parser, name));
    size_t first = parser->pending.count;
    Expr *length = NULL;
    while (!length && lexer_accept(&parser->lexer, "[")) {
        push_pending(parser);
        if (lexer_accept(&parser->lexer, ":"))
            length = parse_expression(parser);
        lexer_expect(&parser->lexer, "]");
    }
    return make_access(parser, name->place, variable, take_pending(parser, first), length);
}

static Expr *make_lane_numbers(SourceParser *parser, Place place) {
    Expr *lanes[VLEN];
    for (uint32_t i = 0; i < VLEN; i++)
        lanes[i] = make_number(parser, place, i);
    return make_vector(parser, place, make_list(parser, lanes, VLEN));
}

// primary = number | "lane" | call | access | "(" expression ")" | "{" list "}"
static Expr *parse_primary(SourceParser *parser) {
    Lexer *lexer = &parser->lexer;
    Place place = lexer->token.place;
    if (lexer->token.kind == TOKEN_NUMBER)
        return make_number(parser, place, lexer_take(lexer).value);
    if (lexer_accept(lexer, "{"))
        return make_vector(parser, place, parse_list(parser, "}"));
    if (lexer_accept(lexer, "(")) {
        Expr *inner = parse_expression(parser);
        lexer_expect(lexer, ")");
        return inner;
    }
    Token name = lexer_expect_kind(lexer, TOKEN_NAME, "a value");
    if (lexer_accept(lexer, "("))
        return parse_call(parser, &name);
    if (token_is(&name, "lane") && !scope_find(parser, "lane"))
        return make_lane_numbers(parser, place);
    return parse_access(parser, &name);
}

// postfix = primary ("[" expression "]")?
static Expr *parse_postfix(SourceParser *parser) {
    Expr *vector = parse_primary(parser);
    Place place = parser->lexer.token.place;
    if (!lexer_accept(&parser->lexer, "["))
        return vector;
    if (vector->type != TYPE_VEC)
        FAIL_AT(parser, place, "only a vec has lanes");
    Expr *operands[] = {vector, check_type(parser, parse_expression(parser), TYPE_CONST, "a lane")};
    lexer_expect(&parser->lexer, "]");
    Expr *expr = make_expr(parser, EXPR_LANE, place, make_list(parser, operands, 2));
    expr->type = TYPE_WORD;
    return expr;
}

// unary = ("+" | "-" | "~" | "!") unary | postfix
static Expr *parse_unary(SourceParser *parser) {
    const Token *next = &parser->lexer.token;
    if (next->length != 1 || !strchr("+-~!", next->chars[0]))
        return parse_postfix(parser);
    Token sign = lexer_take(&parser->lexer);
    Place place = sign.place;
    parser->nesting++;
    check_nesting(parser, place, 0);
    Expr *operand = parse_unary(parser);
    parser->nesting--;
    if (token_is(&sign, "!"))
        return make_not(parser, place, operand);
    if (token_is(&sign, "~"))
        return make_binary(parser, place, OP_XOR, operand, make_number(parser, place, UINT32_MAX));
    Op op = token_is(&sign, "-") ? OP_SUB : OP_ADD;
    return make_binary(parser, place, op, make_number(parser, place, 0), operand);
}

// binary = unary (operator unary)*
static Expr *parse_binary(SourceParser *parser, unsigned above) {
    Expr *left = parse_unary(parser);
    for (;;) {
        const Operator *found = find_operator(&parser->lexer.token);
        if (!found || found->precedence <= above)
            return left;
        Place place = lexer_take(&parser->lexer).place;
        Expr *right = parse_binary(parser, found->precedence);
        if (found->form & LOGICAL) {
            left = make_logical(parser, place, found->op, left, right);
            continue;
        }
        left = make_binary(parser, place, found->op, left, right);
        left->swapped = found->form & SWAPPED;
        if (found->form & NEGATED)
            left = make_not(parser, place, left);
    }
}

// expression = binary ("?" expression ":" expression)?
Expr *parse_expression(SourceParser *parser) {
    parser->nesting++;
    check_nesting(parser, parser->lexer.token.place, 0);
    Expr *expr = parse_binary(parser, 0);
    Place place = parser->lexer.token.place;
    if (lexer_accept(&parser->lexer, "?")) {
        Expr *then = parse_expression(parser);
        lexer_expect(&parser->lexer, ":");
        expr = make_select(parser, place, expr, then, parse_expression(parser));
    }
    parser->nesting--;
    return expr;
}
