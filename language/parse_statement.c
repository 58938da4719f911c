// Statements and the declarations of variables.
#include "language/parser.h"

static Stmt *parse_statement(SourceParser *parser);

Stmt *make_stmt(SourceParser *parser, StmtKind kind, Place place) {
    Stmt *stmt = PARSER_NEW(parser, Stmt);
    *stmt = (Stmt){.kind = kind, .place = place, .op = OP_INVALID};
    return stmt;
}

// type = "const" | "word" | "vec"
bool accept_type(SourceParser *parser, Type *type) {

    for (*type = TYPE_CONST; *type <= TYPE_VEC; (*type)++)
        if (lexer_accept(&parser->lexer, type_names[*type]))
            return true;
    return false;
}

// sizes = ("[" expression "]")*, with nothing between the brackets of a reference
static ExprList parse_sizes(SourceParser *parser, const Variable *variable) {
    Lexer *lexer = &parser->lexer;
    Expr *sizes[MAX_RANK] = {0};
    size_t count = 0;
    for (; lexer_accept(lexer, "["); count++) {
        if (count == MAX_RANK - 1)
            FAIL_AT(parser, variable->place, "an array has at most %d dimensions", MAX_RANK - 1);
        if (variable->storage != STORAGE_REFERENCE)
            sizes[count] = check_type(parser, parse_expression(parser), TYPE_CONST, "a size");
        else if (!lexer_sees(lexer, "]"))
            FAIL_AT(parser, lexer->token.place, "leave the size out: len() gives the argument's");
        lexer_expect(lexer, "]");
    }
    return make_list(parser, sizes, count);
}

// initial = expression | "{" list "}"
static Expr *parse_initial(SourceParser *parser, const Variable *variable) {
    Place place = parser->lexer.token.place;
    if (!variable->sizes.count || !lexer_accept(&parser->lexer, "{"))
        return check_type(parser, parse_expression(parser), variable->type, "this value");
    Expr *list = make_expr(parser, EXPR_LIST, place, parse_list(parser, "}"));
    for (uint32_t i = 0; i < list->operands.count; i++)
        check_type(parser, list->operands.items[i], variable->type, "this value");
    list->type = TYPE_ARRAY;
    return list;
}

// declarator = name sizes ("=" initial)?
Variable *parse_declarator(SourceParser *parser, const Token *name, Storage storage, Type type) {
    Variable *variable = PARSER_NEW(parser, Variable);
    *variable = (Variable){.name = token_text(parser, name),
                           .place = name->place,
                           .id = parser->module->variable_count++,
                           .storage = storage,
                           .type = type};
    variable->sizes = parse_sizes(parser, variable);
    if (storage == STORAGE_REFERENCE) {
        if (!variable->sizes.count)
            variable->storage = STORAGE_LOCAL;
    } else if (lexer_accept(&parser->lexer, "=")) {
        variable->initial = parse_initial(parser, variable);
    } else if (type == TYPE_CONST) {
        FAIL_AT(parser, name->place, "'%s' needs a value, as in `%s = 8`", variable->name,
                variable->name);
    }
    scope_add(parser, name, variable, NULL);
    return variable;
}

// declaration = type declarator ("," declarator)*
static Stmt *parse_declaration(SourceParser *parser, Type type) {
    Stmt *first = NULL;
    Stmt **link = &first;
    do {
        Token name = lexer_expect_kind(&parser->lexer, TOKEN_NAME, "a name");
        *link = make_stmt(parser, STMT_DECLARE, name.place);
        (*link)->variable = parse_declarator(parser, &name, STORAGE_LOCAL, type);
        link = &(*link)->next;
    } while (lexer_accept(&parser->lexer, ","));
    return first;
}

// simple = call | access ("=" | "+=" | ...) expression | access ("++" | "--") | ("++" | "--")
// access Only the step of an unrolled loop assigns to a const, which is its `counter`.
static Stmt *parse_simple(SourceParser *parser, const Variable *counter) {
    Lexer *lexer = &parser->lexer;
    Stmt *stmt = make_stmt(parser, STMT_ASSIGN, lexer->token.place);
    bool is_prefix = lexer_sees(lexer, "++") || lexer_sees(lexer, "--");
    Token sign = is_prefix ? lexer_take(lexer) : (Token){0};
    Expr *target = parse_expression(parser);
    if (target->kind == EXPR_CALL && !is_prefix && !counter && !lexer_sees(lexer, "=")) {
        stmt->kind = STMT_CALL;
        stmt->value = target;
        return stmt;
    }
    sign = is_prefix ? sign : lexer->token;
    bool is_step = token_is(&sign, "++") || token_is(&sign, "--");
    stmt->op = is_step ? (token_is(&sign, "++") ? OP_ADD : OP_SUB) : assignment_op(&sign);
    if (stmt->op == OP_INVALID && !token_is(&sign, "="))
        lexer_expected(lexer, "an assignment");
    if (!is_prefix)
        lexer_take(lexer);
    if (!counter)
        check_target(parser, target);
    else if (target->kind != EXPR_ACCESS || target->variable != counter)
        FAIL_AT(parser, target->place, "the step must change '%s'", counter->name);
    stmt->target = check_type(parser, target, TYPE_VEC, "a target");
    stmt->value = is_step ? make_number(parser, sign.place, 1) : parse_expression(parser);
    check_type(parser, stmt->value, target->type, "this value");
    return stmt;
}

static Expr *parse_condition(SourceParser *parser) {
    return check_type(parser, parse_expression(parser), TYPE_WORD, "a condition");
}

// A branch or the body of a loop, as a block with a scope of its own.
static Stmt *parse_body(SourceParser *parser) {
    Stmt *block = make_stmt(parser, STMT_BLOCK, parser->lexer.token.place);
    size_t outer = scope_open(parser);
    block->body = parse_statement(parser);
    scope_close(parser, outer);
    return block;
}

static Stmt *parse_loop_body(SourceParser *parser) {
    lexer_expect(&parser->lexer, ")");
    parser->loops++;
    Stmt *body = parse_body(parser);
    parser->loops--;
    return body;
}

// if = "if" "(" expression ")" statement ("else" statement)?
static Stmt *parse_if(SourceParser *parser, Place place) {
    Stmt *stmt = make_stmt(parser, STMT_IF, place);
    lexer_expect(&parser->lexer, "(");
    stmt->value = parse_condition(parser);
    lexer_expect(&parser->lexer, ")");
    stmt->body = parse_body(parser);
    if (lexer_accept(&parser->lexer, "else"))
        stmt->other = parse_body(parser);
    return stmt;
}

// while = "while" "(" expression ")" statement
static Stmt *parse_while(SourceParser *parser, Place place) {
    Stmt *loop = make_stmt(parser, STMT_LOOP, place);
    lexer_expect(&parser->lexer, "(");
    loop->value = parse_condition(parser);
    loop->body = parse_loop_body(parser);
    return loop;
}

// A block of the statements from `start` on, and then the loop.
static Stmt *make_started_loop(SourceParser *parser, Stmt *start, Stmt *loop) {
    Stmt *block = make_stmt(parser, STMT_BLOCK, loop->place);
    block->body = start;
    Stmt **link = &block->body;
    while (*link)
        link = &(*link)->next;
    *link = loop;
    return block;
}

// The word that a loop declares and its step changes, or null.
static Variable *own_counter(const Stmt *start, const Stmt *step) {
    Variable *changed = step && step->kind == STMT_ASSIGN ? step->target->variable : NULL;
    for (; start && changed; start = start->next)
        if (start->kind == STMT_DECLARE && start->variable == changed)
            return changed->type == TYPE_WORD && !changed->sizes.count ? changed : NULL;
    return NULL;
}

// for = "for" "(" (declaration | simple)? ";" expression? ";" simple? ")" statement
static Stmt *parse_for(SourceParser *parser, Place place) {
    Lexer *lexer = &parser->lexer;
    Stmt *loop = make_stmt(parser, STMT_LOOP, place);
    Stmt *start = NULL;
    size_t outer = scope_open(parser);
    lexer_expect(lexer, "(");
    Type type;
    if (accept_type(parser, &type))
        start = parse_declaration(parser, type);
    else if (!lexer_sees(lexer, ";"))
        start = parse_simple(parser, NULL);
    lexer_expect(lexer, ";");
    loop->value = lexer_sees(lexer, ";") ? make_number(parser, place, 1) : parse_condition(parser);
    lexer_expect(lexer, ";");
    if (!lexer_sees(lexer, ")"))
        loop->other = parse_simple(parser, NULL);
    Variable *counter = own_counter(start, loop->other);
    if (counter)
        counter->is_assigned = false;
    loop->body = parse_loop_body(parser);
    if (counter) {
        loop->variable = counter->is_assigned ? NULL : counter;
        counter->is_assigned = true;
    }
    scope_close(parser, outer);
    return make_started_loop(parser, start, loop);
}

// unroll = "unroll" "(" name "=" expression ";" expression ";" simple ")" statement
static Stmt *parse_unroll(SourceParser *parser, Place place) {
    Lexer *lexer = &parser->lexer;
    Stmt *loop = make_stmt(parser, STMT_UNROLL, place);
    size_t outer = scope_open(parser);
    lexer_expect(lexer, "(");
    if (lexer->token.kind != TOKEN_NAME)
        lexer_expected(lexer, "a counter with no type, as in `unroll (i = 0; i < 8; i++)`");
    Stmt *start = parse_declaration(parser, TYPE_CONST);
    lexer_expect(lexer, ";");
    loop->value = check_type(parser, parse_expression(parser), TYPE_CONST, "an unroll condition");
    lexer_expect(lexer, ";");
    loop->other = parse_simple(parser, start->variable);
    loop->body = parse_loop_body(parser);
    scope_close(parser, outer);
    return make_started_loop(parser, start, loop);
}

// block = "{" statement* "}"
Stmt *parse_block(SourceParser *parser, Place place) {
    Stmt *block = make_stmt(parser, STMT_BLOCK, place);
    Stmt **link = &block->body;
    while (!lexer_accept(&parser->lexer, "}")) {
        if (parser->lexer.token.kind == TOKEN_END)
            FAIL_AT(parser, place, "this '{' is never closed");
        *link = parse_statement(parser);
        while (*link)
            link = &(*link)->next;
    }
    return block;
}

static Stmt *parse_inner_block(SourceParser *parser, Place place) {
    size_t outer = scope_open(parser);
    Stmt *block = parse_block(parser, place);
    scope_close(parser, outer);
    return block;
}

static Stmt *parse_leave(SourceParser *parser, StmtKind kind, Place place) {
    if (!parser->loops)
        FAIL_AT(parser, place, "there is no loop around this");
    return make_stmt(parser, kind, place);
}

static Stmt *parse_break(SourceParser *parser, Place place) {
    return parse_leave(parser, STMT_BREAK, place);
}

static Stmt *parse_continue(SourceParser *parser, Place place) {
    return parse_leave(parser, STMT_CONTINUE, place);
}

// return = "return" expression?
static Stmt *parse_return(SourceParser *parser, Place place) {
    Stmt *stmt = make_stmt(parser, STMT_RETURN, place);
    const Function *function = parser->function;
    if (function->result != TYPE_VOID)
        stmt->value = check_type(parser, parse_expression(parser), MAX(function->result, TYPE_WORD),
                                 "the result");
    else if (!lexer_sees(&parser->lexer, ";"))
        FAIL_AT(parser, place, "'%s' is void, so it returns no value", function->name);
    return stmt;
}

// stage = "stage" name
static Stmt *parse_stage(SourceParser *parser, Place place) {
    Stmt *stmt = make_stmt(parser, STMT_STAGE, place);
    Token name = lexer_expect_kind(&parser->lexer, TOKEN_NAME, "the stage's name");
    stmt->text = token_text(parser, &name);
    return stmt;
}

// assert = "assert" "(" expression ("," string)? ")"
Stmt *parse_assert(SourceParser *parser, Place place) {
    Stmt *stmt = make_stmt(parser, STMT_ASSERT, place);
    lexer_expect(&parser->lexer, "(");
    stmt->value = parse_condition(parser);
    stmt->text = "this assertion does not hold";
    if (lexer_accept(&parser->lexer, ",")) {
        Token message = lexer_expect_kind(&parser->lexer, TOKEN_STRING, "a message in quotes");
        stmt->text = token_text(parser, &message);
    }
    lexer_expect(&parser->lexer, ")");
    return stmt;
}

// print = "print" "(" (string ","?)? list ")"
static Stmt *parse_print(SourceParser *parser, Place place) {
    Lexer *lexer = &parser->lexer;
    Stmt *stmt = make_stmt(parser, STMT_PRINT, place);
    lexer_expect(lexer, "(");
    stmt->text = "";
    if (lexer->token.kind == TOKEN_STRING) {
        Token label = lexer_take(lexer);
        stmt->text = token_text(parser, &label);
        if (!lexer_sees(lexer, ")"))
            lexer_expect(lexer, ",");
    }
    stmt->value = make_expr(parser, EXPR_LIST, place, parse_list(parser, ")"));
    if (stmt->value->operands.count > MAX_ARGUMENTS)
        FAIL_AT(parser, place, "print takes at most %d values", MAX_ARGUMENTS);
    return stmt;
}

static const struct {
    const char *start;
    Stmt *(*parse)(SourceParser *parser, Place place);
    bool needs_semicolon;
} statement_rules[] = {
    {"{", parse_inner_block, false},    {"if", parse_if, false},
    {"while", parse_while, false},      {"for", parse_for, false},
    {"unroll", parse_unroll, false},    {"break", parse_break, true},
    {"continue", parse_continue, true}, {"return", parse_return, true},
    {"stage", parse_stage, true},       {"assert", parse_assert, true},
};

static Stmt *parse_by_rule(SourceParser *parser, Place place, bool *needs_semicolon) {
    for (size_t i = 0; i < COUNT_OF(statement_rules); i++) {
        if (lexer_accept(&parser->lexer, statement_rules[i].start)) {
            *needs_semicolon = statement_rules[i].needs_semicolon;
            return statement_rules[i].parse(parser, place);
        }
    }
    if (!scope_find(parser, "print") && lexer_accept(&parser->lexer, "print")) // it is no keyword
        return parse_print(parser, place);
    Type type;
    if (accept_type(parser, &type))
        return parse_declaration(parser, type);
    return lexer_sees(&parser->lexer, ";") ? NULL : parse_simple(parser, NULL);
}

// statement = block | if | while | for | unroll
//           | (declaration | simple | "break" | "continue" | return | stage | assert | print)? ";"
// The result is a chain, since a declaration may name several variables.
static Stmt *parse_statement(SourceParser *parser) {
    Place place = parser->lexer.token.place;
    parser->nesting++;
    check_nesting(parser, place, 0);
    bool needs_semicolon = true;
    Stmt *stmt = parse_by_rule(parser, place, &needs_semicolon);
    if (needs_semicolon)
        lexer_expect(&parser->lexer, ";");
    parser->nesting--;
    return stmt;
}

static bool breaks_out(const Stmt *stmt) {
    for (; stmt; stmt = stmt->next) {
        bool is_loop = stmt->kind == STMT_LOOP || stmt->kind == STMT_UNROLL;
        if (stmt->kind == STMT_BREAK ||
            (!is_loop && (breaks_out(stmt->body) || breaks_out(stmt->other))))
            return true;
    }
    return false;
}

bool stmt_can_complete(const Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_BLOCK:
        for (const Stmt *inner = stmt->body; inner; inner = inner->next)
            if (!stmt_can_complete(inner))
                return false;
        return true;
    case STMT_IF:
        return !stmt->other || stmt_can_complete(stmt->body) || stmt_can_complete(stmt->other);
    case STMT_LOOP:
        return stmt->value->kind != EXPR_NUMBER || !stmt->value->value || breaks_out(stmt->body);
    default:
        return stmt->kind != STMT_RETURN;
    }
}
