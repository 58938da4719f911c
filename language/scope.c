// Names in scope: a stack of symbols, with the innermost of each name found at once.
#include "language/parser.h"
#include "support/suggest.h"

#include <string.h>

const char *token_text(SourceParser *parser, const Token *token) {
    size_t quote = token->kind == TOKEN_STRING;
    return arena_string(&parser->module->arena, token->chars + quote, token->length - 2 * quote);
}

size_t scope_open(SourceParser *parser) {
    size_t outer = parser->scope;
    parser->scope = parser->symbols.count;
    return outer;
}

void scope_close(SourceParser *parser, size_t outer) {
    for (; parser->symbols.count > parser->scope; parser->symbols.count--) {
        const Symbol *symbol = &ARRAY_LAST(parser->symbols);
        parser->symbol_by_name.items[symbol->name] = symbol->hidden;
    }
    parser->scope = outer;
}

void scope_add(SourceParser *parser, const Token *name, Variable *variable,
               const Function *function) {
    const char *text = token_text(parser, name);
    StringId id = strings_intern(&parser->names, text);
    while (parser->symbol_by_name.count <= id)
        ARRAY_PUSH(parser->symbol_by_name, 0);
    uint32_t hidden = parser->symbol_by_name.items[id];
    if (hidden > parser->scope)
        FAIL_AT(parser, name->place, "'%s' is already declared", text);
    ARRAY_PUSH(parser->symbols, (Symbol){id, hidden, variable, function});
    parser->symbol_by_name.items[id] = (uint32_t)parser->symbols.count;
}

static bool is_in_sight(const SourceParser *parser, size_t index) {
    return index >= parser->file_scope || index < parser->prelude_symbols;
}

const Symbol *scope_find(SourceParser *parser, const char *name) {
    StringId id = strings_find(&parser->names, name);
    uint32_t found = id ? parser->symbol_by_name.items[id] : 0;
    while (found && !is_in_sight(parser, found - 1))
        found = parser->symbols.items[found - 1].hidden;
    return found ? &parser->symbols.items[found - 1] : NULL;
}

const Function *scope_function_for(const SourceParser *parser, const Symbol *symbol,
                                   ExprList arguments) {
    Type widest = TYPE_CONST;
    for (uint32_t i = 0; i < arguments.count; i++)
        widest = MAX(widest, arguments.items[i]->type);
    while (symbol < parser->symbols.items + parser->prelude_symbols && symbol->hidden &&
           symbol->function->result < widest)
        symbol = &parser->symbols.items[symbol->hidden - 1];
    return symbol->function;
}

static const char *likely_name(SourceParser *parser, const char *typed) {
    const char **names = ARENA_NEW(&parser->module->arena, const char *, parser->symbols.count + 1);
    size_t count = 0;
    for (size_t i = 0; i < parser->symbols.count; i++)
        if (is_in_sight(parser, i))
            names[count++] = strings_get(&parser->names, parser->symbols.items[i].name);
    return suggest(typed, names);
}

Symbol scope_resolve(SourceParser *parser, const Token *name) {
    const char *text = token_text(parser, name);
    const Symbol *symbol = scope_find(parser, text);
    if (symbol)
        return *symbol;
    if (parser->lexer.token.kind == TOKEN_NAME)
        FAIL_AT(parser, name->place, "unknown type '%s': there are word, vec and const", text);
    if (parser->function->name && !strcmp(text, parser->function->name))
        FAIL_AT(parser, name->place, "'%s' cannot call itself, since calls are inlined", text);
    const char *likely = likely_name(parser, text);
    if (likely)
        FAIL_AT(parser, name->place, "unknown name '%s'; did you mean '%s'?", text, likely);
    FAIL_AT(parser, name->place, "unknown name '%s'; declare it above this line", text);
}
