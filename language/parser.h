// What the parts of the parser share. Names are declared before they are used, so one pass parses,
// resolves and checks. Each parse_ function stands under its grammar rule.
#ifndef VLIW_LANGUAGE_PARSER_H
#define VLIW_LANGUAGE_PARSER_H

#include "language/interpret.h"
#include "language/lexer.h"
#include "support/intern.h"

// A name in scope: a variable or a function.
typedef struct {
    StringId name;
    uint32_t hidden; // 1 + the index of the symbol that this one hides, or 0
    Variable *variable;
    const Function *function;
} Symbol;

typedef struct {
    Escape escape;
    Module *module;
    const ParameterValue *settings;
    size_t setting_count;
    Lexer lexer;
    bool in_import;
    Interpreter *interpreter; // for consts
    Stmt **next_table;        // where the module's list ends

    Strings names;
    ARRAY(Symbol) symbols;
    ARRAY(uint32_t) symbol_by_name; // 1 + the index of the innermost, or 0
    size_t scope;                   // the first symbol of the innermost scope
    size_t file_scope;              // symbols before it are an importing file's, and out of sight
    size_t prelude_symbols;         // but for these first ones, which every file sees

    Function *function; // being read; outside one, a stand-in that notes what is used
    uint32_t nesting, loops;
    ARRAY(Expr *) pending; // the items of lists that are still being read
} SourceParser;

#define PARSER_NEW(parser, type) ARENA_NEW(&(parser)->module->arena, type, 1)
#define FAIL_AT(parser, place, ...) escape_at(&(parser)->escape, place, __VA_ARGS__)

// prelude.c: the built-in functions that are written in the language itself. Those of one name
// stand in different sources, from the widest type to the narrowest.
enum { PRELUDE_SOURCES = 3 };
extern const Source prelude_sources[PRELUDE_SOURCES];

// scope.c
// A name's text, or a string's without its quotes.
const char *token_text(SourceParser *parser, const Token *token);
size_t scope_open(SourceParser *parser);
void scope_close(SourceParser *parser, size_t outer);
void scope_add(SourceParser *parser, const Token *name, Variable *variable,
               const Function *function);
// Null if there is none.
const Symbol *scope_find(SourceParser *parser, const char *name);
// A built-in function has a form for each type: this is the narrowest that takes such arguments.
const Function *scope_function_for(const SourceParser *parser, const Symbol *symbol,
                                   ExprList arguments);
// Fails, with a suggestion, if there is none.
Symbol scope_resolve(SourceParser *parser, const Token *name);

// check.c: these build expressions, and fail if the operands do not suit.
extern const char *const type_names[TYPE_VEC + 1];
void check_nesting(SourceParser *parser, Place place, uint32_t depth);
// Fails unless the expression converts to `type`. `what` is what it is for.
Expr *check_type(SourceParser *parser, Expr *expr, Type type, const char *what);
// Notes that an access is written to, and fails if it cannot be.
void check_target(SourceParser *parser, const Expr *target);
ExprList make_list(SourceParser *parser, Expr *const *items, size_t count);
Expr *make_expr(SourceParser *parser, ExprKind kind, Place place, ExprList operands);
Expr *make_number(SourceParser *parser, Place place, uint32_t value);
Expr *make_binary(SourceParser *parser, Place place, Op op, Expr *left, Expr *right);
Expr *make_not(SourceParser *parser, Place place, Expr *operand);
Expr *make_logical(SourceParser *parser, Place place, Op op, Expr *left, Expr *right);
Expr *make_select(SourceParser *parser, Place place, Expr *condition, Expr *then, Expr *otherwise);
Expr *make_vector(SourceParser *parser, Place place, ExprList lanes);
Expr *make_access(SourceParser *parser, Place place, Variable *variable, ExprList indices,
                  Expr *length);
Expr *make_call(SourceParser *parser, Place place, const Function *function, ExprList arguments);
// Null if the name is not that of a built-in function.
Expr *make_builtin(SourceParser *parser, const Token *name, ExprList arguments);

// parse_expression.c
Expr *parse_expression(SourceParser *parser);
// Expressions between commas, up to and including `closer`.
ExprList parse_list(SourceParser *parser, const char *closer);
// The operation of an assignment such as `+=`, or OP_INVALID.
Op assignment_op(const Token *token);

// parse_statement.c
Stmt *make_stmt(SourceParser *parser, StmtKind kind, Place place);
bool accept_type(SourceParser *parser, Type *type);
// What follows a variable's name: its sizes and its initial value. Brings it into scope.
Variable *parse_declarator(SourceParser *parser, const Token *name, Storage storage, Type type);
Stmt *parse_assert(SourceParser *parser, Place place);
// The statements after `{`, and the `}`, in the current scope.
Stmt *parse_block(SourceParser *parser, Place place);
// Whether running the statement can lead to the one after it.
bool stmt_can_complete(const Stmt *stmt);

#endif
