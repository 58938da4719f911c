// A whole file: its parameters, arrays in memory, functions and imports.
#include "language/parser.h"
#include "support/file.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

static void parse_file(SourceParser *parser, const Source *source);

static uint32_t constant_value(SourceParser *parser, const Expr *expr) {
    return interpret_constant(parser->interpreter, expr);
}

static void apply_settings(SourceParser *parser, Variable *parameter) {
    for (size_t i = 0; i < parser->setting_count; i++) {
        const ParameterValue *setting = &parser->settings[i];
        if (strcmp(setting->name, parameter->name) != 0)
            continue;
        if (setting->value < 0 || setting->value > UINT32_MAX)
            FAIL_AT(parser, parameter->place, "'%s' must be from 0 to %u, not %" PRId64,
                    parameter->name, UINT32_MAX, setting->value);
        parameter->value = (uint32_t)setting->value;
    }
    ARRAY_PUSH(parser->module->parameters, parameter);
}

static void add_table(SourceParser *parser, Variable *table) {
    Stmt *declaration = *parser->next_table = make_stmt(parser, STMT_DECLARE, table->place);
    parser->next_table = &declaration->next;
    declaration->variable = table;
    table->storage = STORAGE_LOCAL;
    interpret_table(parser->interpreter, declaration);
}

// numbers = ("param" | "const") declarator ("," declarator)* ";"
static void parse_numbers(SourceParser *parser, Token name, bool are_parameters) {
    for (;;) {
        Variable *number = parse_declarator(parser, &name, STORAGE_NUMBER, TYPE_CONST);
        if (number->sizes.count && are_parameters)
            FAIL_AT(parser, name.place, "a param cannot be an array: make it const");
        if (number->sizes.count)
            add_table(parser, number);
        else
            number->value = constant_value(parser, number->initial);
        number->parameter = are_parameters ? number : parser->function->global;
        if (are_parameters && !parser->in_import)
            apply_settings(parser, number);
        if (!lexer_accept(&parser->lexer, ","))
            break;
        name = lexer_expect_kind(&parser->lexer, TOKEN_NAME, "a name with no type");
    }
    lexer_expect(&parser->lexer, ";");
}

static void lay_out(SourceParser *parser, Variable *array) {
    Module *module = parser->module;
    uint32_t sizes[MAX_RANK] = {0};
    for (uint32_t i = 0; i < array->sizes.count; i++)
        sizes[i] = constant_value(parser, array->sizes.items[i]);
    uint32_t used = parser->in_import ? 0 : module->memory_words;
    array->extent = require_extent(&parser->escape, array, sizes, used);
    if (parser->in_import)
        return;
    if (module->arrays.count == MAX_ARRAYS)
        FAIL_AT(parser, array->place, "a kernel has at most %d arrays in memory", MAX_ARRAYS);
    array->address = used;
    module->memory_words += extent_words(&array->extent, 0);
    ARRAY_PUSH(module->arrays, array);
}

// arrays = ("input" | "memory" | output) "word" declarator ("," declarator)* ";"
static void parse_arrays(SourceParser *parser, Storage storage, Contract required_by) {
    if (!lexer_accept(&parser->lexer, "word"))
        lexer_expected(&parser->lexer, "'word', which is what memory holds");
    do {
        Token name = lexer_expect_kind(&parser->lexer, TOKEN_NAME, "a name");
        Variable *array = parse_declarator(parser, &name, storage, TYPE_WORD);
        array->required_by = required_by;
        lay_out(parser, array);
    } while (lexer_accept(&parser->lexer, ","));
    lexer_expect(&parser->lexer, ";");
}

// output = "output" ("(" contract ")")?
static Contract parse_output(SourceParser *parser) {
    if (!lexer_accept(&parser->lexer, "("))
        return CONTRACT_VALUES;
    for (Contract contract = CONTRACT_VALUES; contract <= CONTRACT_EXACT; contract++) {
        if (lexer_accept(&parser->lexer, contract_names[contract])) {
            lexer_expect(&parser->lexer, ")");
            return contract;
        }
    }
    lexer_expected(&parser->lexer, "values, indices or exact");
}

// parameters = "(" ("void" | type declarator ("," type declarator)*)? ")"
static void parse_parameters(SourceParser *parser, Function *function) {
    Lexer *lexer = &parser->lexer;
    if (!lexer_accept(lexer, "("))
        FAIL_AT(parser, function->place,
                "a variable outside a function lies in memory: put input, output or memory first");
    if (!lexer_accept(lexer, "void") && !lexer_sees(lexer, ")")) {
        do {
            Type type;
            if (!accept_type(parser, &type))
                lexer_expected(lexer, "word, vec or const");
            Token name = lexer_expect_kind(lexer, TOKEN_NAME, "a name");
            if (function->parameter_count == MAX_ARGUMENTS)
                FAIL_AT(parser, name.place, "a function takes at most %d arguments", MAX_ARGUMENTS);
            function->parameters[function->parameter_count++] =
                parse_declarator(parser, &name, STORAGE_REFERENCE, type);
        } while (lexer_accept(lexer, ","));
    }
    lexer_expect(lexer, ")");
}

static void note_entry(SourceParser *parser, const Function *function, const char *name,
                       const Function **entry) {
    if (parser->in_import || strcmp(function->name, name) != 0)
        return;
    if (function->result != TYPE_VOID || function->parameter_count)
        FAIL_AT(parser, function->place, "this must be `void %s()`", name);
    *entry = function;
}

static void check_const_function(SourceParser *parser, const Function *function) {
    for (uint32_t i = 0; i < function->parameter_count; i++)
        if (function->parameters[i]->type != TYPE_CONST || function->parameters[i]->sizes.count)
            FAIL_AT(parser, function->parameters[i]->place,
                    "a const function takes only const numbers");
    if (function->uses_memory || function->prepares_input)
        FAIL_AT(parser, function->place, "'%s' is const, so it cannot use memory or random()",
                function->name);
}

// function = ("void" | "const" | "word" | "vec") name parameters block
static void parse_function(SourceParser *parser, Token name, Type result) {
    Function *function = parser->function;
    *function =
        (Function){.name = token_text(parser, &name), .place = name.place, .result = result};
    size_t outer = scope_open(parser);
    parse_parameters(parser, function);
    Place brace = parser->lexer.token.place;
    lexer_expect(&parser->lexer, "{");
    function->body = parse_block(parser, brace);
    scope_close(parser, outer);
    if (result != TYPE_VOID && stmt_can_complete(function->body))
        FAIL_AT(parser, name.place, "'%s' can reach its end with no return", function->name);
    if (result == TYPE_CONST)
        check_const_function(parser, function);
    scope_add(parser, &name, NULL, function);
    note_entry(parser, function, "main", &parser->module->main);
    note_entry(parser, function, "setup", &parser->module->setup);
}

static const Source *read_import(SourceParser *parser, const Token *file) {
    const char *name = token_text(parser, file);
    if (!path_has_extension(name, ".vk"))
        FAIL_AT(parser, file->place, "only a .vk file can be imported");
    if (parser->module->imports.count == MAX_IMPORTS)
        FAIL_AT(parser, file->place, "more than %d imports: do they go round in a circle?",
                MAX_IMPORTS);
    char *beside = path_beside(file->place.source->path, name);
    const char *path = arena_string(&parser->module->arena, beside, strlen(beside));
    memory_free(beside);
    Source *source = PARSER_NEW(parser, Source);
    if (!source_read(source, path, MAX_SOURCE_BYTES, parser->escape.error))
        FAIL_AT(parser, file->place, "%s", parser->escape.error->message);
    ARRAY_PUSH(parser->module->imports, source);
    return source;
}

static const Function *find_export(SourceParser *parser, const Token *name, const Source *source) {
    const char *text = token_text(parser, name);
    const Symbol *symbol = scope_find(parser, text);
    if (!symbol || !symbol->function)
        FAIL_AT(parser, name->place, "%s has no function '%s'", source->path, text);
    if (symbol->function->global)
        FAIL_AT(parser, name->place, "'%s' uses '%s' of its own file; make that an argument", text,
                symbol->function->global->name);
    return symbol->function;
}

// import = "import" name ("," name)* "from" string ";"
static void parse_import(SourceParser *parser) {
    Token names[MAX_ARGUMENTS];
    size_t count = 0;
    do {
        if (count == COUNT_OF(names))
            FAIL_AT(parser, parser->lexer.token.place, "too many names: start another import");
        names[count++] = lexer_expect_kind(&parser->lexer, TOKEN_NAME, "the name of a function");
    } while (lexer_accept(&parser->lexer, ","));
    lexer_expect(&parser->lexer, "from");
    Token file = lexer_expect_kind(&parser->lexer, TOKEN_STRING, "a file name in quotes");
    lexer_expect(&parser->lexer, ";");
    const Source *source = read_import(parser, &file);

    Lexer lexer = parser->lexer;
    bool in_import = parser->in_import;
    size_t outer = scope_open(parser);
    parser->in_import = true;
    parse_file(parser, source);
    const Function *functions[COUNT_OF(names)];
    for (size_t i = 0; i < count; i++)
        functions[i] = find_export(parser, &names[i], source);
    scope_close(parser, outer);
    parser->file_scope = outer;
    parser->in_import = in_import;
    parser->lexer = lexer;
    for (size_t i = 0; i < count; i++)
        scope_add(parser, &names[i], NULL, functions[i]);
}

static void parse_static_assert(SourceParser *parser, Place place) {
    const Stmt *stmt = parse_assert(parser, place);
    lexer_expect(&parser->lexer, ";");
    if (!constant_value(parser, check_type(parser, stmt->value, TYPE_CONST, "this condition")))
        FAIL_AT(parser, place, "%s", stmt->text);
}

// pragma = "pragma" "skip" string ";"
static void parse_pragma(SourceParser *parser) {
    lexer_expect(&parser->lexer, "skip");
    Token list = lexer_expect_kind(&parser->lexer, TOKEN_STRING, "names of passes in quotes");
    lexer_expect(&parser->lexer, ";");
    ARRAY_PUSH(parser->module->skips,
               (SkipPragma){list.place, token_text(parser, &list), parser->in_import});
}

static void parse_const_item(SourceParser *parser) {
    Token name = lexer_expect_kind(&parser->lexer, TOKEN_NAME, "a name with no type");
    if (lexer_sees(&parser->lexer, "("))
        parse_function(parser, name, TYPE_CONST);
    else
        parse_numbers(parser, name, false);
}

// item = numbers | arrays | function | import | pragma | assert ";"
static void parse_item(SourceParser *parser) {
    Lexer *lexer = &parser->lexer;
    Place place = lexer->token.place;
    Type type;
    parser->function = PARSER_NEW(parser, Function);
    if (lexer_accept(lexer, "param"))
        parse_numbers(parser, lexer_expect_kind(lexer, TOKEN_NAME, "a name with no type"), true);
    else if (lexer_accept(lexer, "const"))
        parse_const_item(parser);
    else if (lexer_accept(lexer, "input"))
        parse_arrays(parser, STORAGE_INPUT, CONTRACT_EXACT);
    else if (lexer_accept(lexer, "memory"))
        parse_arrays(parser, STORAGE_MEMORY, CONTRACT_EXACT);
    else if (lexer_accept(lexer, "output"))
        parse_arrays(parser, STORAGE_MEMORY, parse_output(parser));
    else if (lexer_accept(lexer, "import"))
        parse_import(parser);
    else if (lexer_accept(lexer, "pragma"))
        parse_pragma(parser);
    else if (lexer_accept(lexer, "assert"))
        parse_static_assert(parser, place);
    else if (lexer_accept(lexer, "void"))
        parse_function(parser, lexer_expect_kind(lexer, TOKEN_NAME, "a name"), TYPE_VOID);
    else if (accept_type(parser, &type))
        parse_function(parser, lexer_expect_kind(lexer, TOKEN_NAME, "a name"), type);
    else
        lexer_expected(lexer, "param, const, input, output, memory, import, assert or a function");
}

// file = item*
static void parse_file(SourceParser *parser, const Source *source) {
    parser->file_scope = parser->scope;
    lexer_start(&parser->lexer, source, &parser->escape);
    while (parser->lexer.token.kind != TOKEN_END)
        parse_item(parser);
}

static void parse_kernel(void *context) {
    SourceParser *parser = context;
    for (unsigned i = 0; i < PRELUDE_SOURCES; i++) {
        parse_file(parser, &prelude_sources[i]);
        scope_open(parser);
    }
    parser->prelude_symbols = parser->symbols.count;
    parse_file(parser, parser->module->source);
    Place end = parser->lexer.previous_end;
    if (!parser->module->main)
        FAIL_AT(parser, end, "there is no `void main()`");
    if (!parser->module->arrays.count)
        FAIL_AT(parser, end, "there is no memory: declare an output, as in `output word out[8];`");
}

static bool check_setting(const Module *module, const ParameterValue *setting, Error *error) {
    Text known = {0};
    bool found = false;
    ARRAY_EACH (const Variable *const, parameter, module->parameters) {
        found |= !strcmp((*parameter)->name, setting->name);
        text_printf(&known, "%s%s", known.length ? ", " : "", (*parameter)->name);
    }
    if (!found)
        error_set(error, "%s has no param '%s'; it has %s", module->source->path, setting->name,
                  known.length ? text_string(&known) : "none");
    text_free(&known);
    return found;
}

bool module_parse(Module *module, const Source *source, const ParameterValue *settings,
                  size_t setting_count, Error *error) {
    *module = (Module){.source = source};
    SourceParser parser = {.module = module, .settings = settings, .setting_count = setting_count};
    parser.interpreter = interpreter_new(module, &parser.escape);
    parser.next_table = &module->tables;
    bool ok = escape_try(&parser.escape, error, parse_kernel, &parser);
    interpreter_free(parser.interpreter);
    for (size_t i = 0; ok && i < setting_count; i++)
        ok = check_setting(module, &settings[i], error);
    strings_free(&parser.names);
    ARRAY_FREE(parser.symbols);
    ARRAY_FREE(parser.symbol_by_name);
    ARRAY_FREE(parser.pending);
    if (!ok)
        module_free(module);
    return ok;
}

void module_free(Module *module) {
    ARRAY_EACH (Source *, source, module->imports)
        source_free(*source);
    ARRAY_FREE(module->imports);
    ARRAY_FREE(module->skips);
    ARRAY_FREE(module->parameters);
    ARRAY_FREE(module->arrays);
    arena_free(&module->arena);
}
