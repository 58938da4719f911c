// Reads assembly. Each parser function is named for its rule.
//
//   file      = { directive | NAME ":" | bundle }
//   bundle    = slot | "{" { slot } "}"
//   slot      = ENGINE [ (MNEMONIC { operand } | JSON) [ "@" { tag } ] ]    up to the end of a line
//   operand   = NUMBER | "s" NUMBER | NAME [ "[" NUMBER "]" ]
//
// A file that uses a label before defining it is read twice.
#include "isa/formats/assembly_scanner.h"
#include "isa/formats/formats.h"
#include "isa/formats/reader.h"
#include "isa/origin.h"

enum { MAX_ADDRESS = 1 << 30 };
enum { MAX_SHOWN_BYTES = 4 << 20 }; // of a file whose lines reports name, as it goes into pages

typedef struct {
    ProgramReader reader;
    Scanner scanner;
    Symbols scratch, labels;
    ARRAY(ScratchName) declared;
    bool second_pass, needs_second_pass;
    // For giving each slot the line on which it stands. That stops at a tag that names another.
    bool numbers_lines, has_line_tags;
    size_t line; // an index into the program's line starts
} AssemblyParser;

// Defines the word that was just taken.
static bool define(AssemblyParser *parser, Symbols *symbols, Span value) {
    Scanner *scanner = &parser->scanner;
    const char *name = text_string(&scanner->word);
    if (strings_find(&symbols->names, name))
        return fail_at(scanner, scanner->start, "'%.80s' is already defined", name);
    if (!reader_check_limit(&parser->reader, offset_of(scanner, scanner->start),
                            symbols->values.count, MAX_STRINGS, "names"))
        return false;
    add_symbol(symbols, name, scanner->word.length, value);
    return true;
}

static Integer integer_of(int64_t value) {
    return (Integer){value, (uint32_t)value};
}

static bool scratch_operand(AssemblyParser *parser, Integer *address) {
    Scanner *scanner = &parser->scanner;
    const char *start = scanner->next;
    if (name_is_numbered(start, 's') || ((*start == 's' || *start == 'S') && start[1] == '-'))
        return take_integer(scanner, 1, address);
    const char *name = take_name(scanner);
    if (!name)
        return take_integer(scanner, 0, address);
    const Span *span = look_up(&parser->scratch, name, scanner->word.length);
    if (!span)
        return fail_at(scanner, start, "'%.80s' has not been declared with .scratch", name);
    uint32_t lane = 0;
    if (take(scanner, '[') &&
        !(take_number(scanner, 0, 0, MAX(span->length, 1) - 1, &lane) &&
          (take(scanner, ']') || fail_at(scanner, scanner->next, "expected ']'"))))
        return false;
    *address = integer_of((int64_t)span->address + lane);
    return true;
}

static bool number_operand(AssemblyParser *parser, Role role, Integer *number) {
    Scanner *scanner = &parser->scanner;
    const char *name = take_name(scanner);
    if (!name)
        return take_integer(scanner, 0, number);
    const Span *label = look_up(&parser->labels, name, scanner->word.length);
    if (!label && parser->second_pass)
        return fail_at(scanner, scanner->start, "'%.80s' is not a number or a label", name);
    parser->needs_second_pass |= !label;
    int64_t base = role == ROLE_RELATIVE ? (int64_t)parser->reader.program->bundles.count : 0;
    *number = integer_of(label ? label->address - base : 0);
    return true;
}

// Reads the word that was just taken in any letter case, or says what was probably meant.
static Op choose_mnemonic(AssemblyParser *parser, Engine engine) {
    const char *names[OP_COUNT] = {0};
    Op ops[OP_COUNT];
    size_t count = 0;
    for (Op op = 0; op < OP_NOTE; op++) {
        if (op_table[op].engine == engine) {
            names[count] = op_table[op].name;
            ops[count++] = op;
        }
    }
    int index = choose_word(&parser->scanner, names, "operation");
    return index < 0 ? OP_INVALID : ops[index];
}

static Op mnemonic(AssemblyParser *parser, Engine engine) {
    size_t length = 0;
    while (!ends_word(parser->scanner.next[length]))
        length++;
    Op op = op_find(engine, take_bytes(&parser->scanner, length), length);
    return op == OP_INVALID ? choose_mnemonic(parser, engine) : op;
}

static bool operation(AssemblyParser *parser, Engine engine, Slot *slot) {
    Scanner *scanner = &parser->scanner;
    Op op = mnemonic(parser, engine);
    if (op == OP_INVALID)
        return false;
    const OpInfo *info = &op_table[op];
    *slot = SLOT(op, 0);
    unsigned count = 0;
    for (; count < info->operand_count && !at_line_end(scanner); count++) {
        const char *place = scanner->next;
        Role role = info->roles[count];
        Integer number = {0};
        if (role_words(role) ? !scratch_operand(parser, &number)
                             : !number_operand(parser, role, &number))
            return false;
        if (!slot_set_operand(slot, count, number))
            return fail_at(scanner, place, "this is far outside scratch");
    }
    return (count == info->operand_count && (at_line_end(scanner) || *scanner->next == '@')) ||
           fail_at(scanner, scanner->next, "'%s' takes %u operand%s", info->name,
                   info->operand_count, info->operand_count == 1 ? "" : "s");
}

static bool json_operation(AssemblyParser *parser, Engine engine, Slot *slot) {
    Scanner *scanner = &parser->scanner;
    size_t start = offset_of(scanner, scanner->next), end = start;
    if (*scanner->next != '[')
        return fail_at(scanner, scanner->next, "write a debug slot as JSON: [\"comment\", ...]");
    if (!reader_json_slot(&parser->reader, engine, &end, slot))
        return false;
    advance(scanner, end - start);
    return true;
}

static bool tag(AssemblyParser *parser, Origin *origin) {
    Scanner *scanner = &parser->scanner;
    switch (tolower((unsigned char)*scanner->next)) {
    case 'g':
        return take_number(scanner, 1, 0, INT32_MAX, (uint32_t *)&origin->group);
    case 'r':
        return take_number(scanner, 1, 0, INT32_MAX, (uint32_t *)&origin->round);
    case 'l':
        return take_number(scanner, 1, 1, UINT32_MAX, &origin->line);
    case '"':
        return take_string(scanner, &origin->purpose);
    default:
        return fail_at(scanner, scanner->next, "expected a tag: g3, r2, l40 or \"purpose\"");
    }
}

// Offsets must not fall from one call to the next.
static uint32_t line_at(AssemblyParser *parser, size_t offset) {
    const Program *program = parser->reader.program;
    while (parser->line < program->line_starts.count &&
           program->line_starts.items[parser->line] <= offset)
        parser->line++;
    return (uint32_t)parser->line;
}

static bool slot(AssemblyParser *parser) {
    Scanner *scanner = &parser->scanner;
    size_t offset = offset_of(scanner, scanner->next);
    int engine = take_choice(scanner, engine_names, "engine");
    if (engine < 0)
        return false;
    program_add_key(parser->reader.program, engine);
    if (at_line_end(scanner))
        return true;
    Slot result = {0};
    bool ok = *scanner->next == '[' || engine == ENGINE_DEBUG
                  ? json_operation(parser, engine, &result)
                  : operation(parser, engine, &result);
    Origin origin = NO_ORIGIN;
    if (ok && take(scanner, '@'))
        while (ok && !at_line_end(scanner))
            ok = tag(parser, &origin);
    if (parser->numbers_lines && origin.line) {
        parser->has_line_tags = true;
        return false;
    }
    if (parser->numbers_lines)
        origin.line = line_at(parser, offset);
    return ok && end_line(scanner) && reader_add_slot(&parser->reader, result, origin, offset);
}

static bool bundle(AssemblyParser *parser) {
    Scanner *scanner = &parser->scanner;
    const char *start = scanner->next;
    if (!reader_open_bundle(&parser->reader, offset_of(scanner, start)))
        return false;
    bool ok = true;
    if (!take(scanner, '{'))
        ok = slot(parser);
    else
        while (ok && (skip_blank_lines(scanner), !take(scanner, '}')))
            ok = *scanner->next && *scanner->next != '{'
                     ? slot(parser)
                     : fail_at(scanner, start, "this bundle has no closing '}'");
    reader_close_bundle(&parser->reader);
    return ok;
}

// .shape { ("height" | "rounds" | "batch") "=" NUMBER | "start" "=" ("fixed" | "any") }
static bool shape_directive(AssemblyParser *parser) {
    Scanner *scanner = &parser->scanner;
    Program *program = parser->reader.program;
    program->has_shape = program->assumes_start = true;
    program->shape = SCORED_SHAPE;
    uint32_t *parts[] = {&program->shape.height, &program->shape.rounds, &program->shape.batch};
    while (!at_line_end(scanner)) {
        const char *place = scanner->next;
        int part = take_choice(scanner, YAML_NAMES("height", "rounds", "batch", "start"),
                               "part of a shape");
        take(scanner, '=');
        if (part == COUNT_OF(parts)) {
            int start = take_choice(scanner, YAML_NAMES("fixed", "any"), "start");
            program->assumes_start = start == 0;
            if (start < 0)
                return false;
            continue;
        }
        if (part < 0 || !take_number(scanner, 0, 0, UINT32_MAX, parts[part]))
            return false;
        if (!shape_check(program->shape, parser->reader.error))
            return fail_at(scanner, place, "%s", parser->reader.error->message);
    }
    return true;
}

// .contract NAME
static bool contract_directive(AssemblyParser *parser) {
    int contract = take_choice(&parser->scanner, contract_names, "contract");
    parser->reader.program->has_contract = contract >= 0;
    parser->reader.program->contract = MAX(contract, 0);
    return contract >= 0;
}

// .scratch (NAME | STRING) ADDRESS [ LENGTH ]. A quoted name is for reports, not for operands.
static bool scratch_directive(AssemblyParser *parser) {
    Scanner *scanner = &parser->scanner;
    ScratchName declared = {.length = 1};
    const char *name = take_name(scanner);
    if (name ? name_is_numbered(name, 's') : *scanner->next != '"')
        return fail_at(scanner, name ? scanner->start : scanner->next,
                       "expected a name that does not look like an address");
    if (name)
        declared.name = strings_intern(&parser->reader.program->strings, name);
    bool ok =
        reader_check_limit(&parser->reader, offset_of(scanner, scanner->next),
                           parser->declared.count, MAX_STRINGS, "names") &&
        (name || take_string(scanner, &declared.name)) &&
        take_number(scanner, 0, 0, MAX_ADDRESS, &declared.address) &&
        (at_line_end(scanner) || take_number(scanner, 0, 0, MAX_ADDRESS, &declared.length)) &&
        (!name || define(parser, &parser->scratch, (Span){declared.address, declared.length}));
    ARRAY_PUSH(parser->declared, declared);
    return ok;
}

// .skip COUNT
static bool skip_directive(AssemblyParser *parser) {
    Scanner *scanner = &parser->scanner;
    size_t offset = offset_of(scanner, scanner->next);
    uint32_t count = 0;
    bool ok = take_number(scanner, 0, 0, MAX_BUNDLES, &count);
    while (ok && count--)
        ok = reader_open_bundle(&parser->reader, offset);
    return ok;
}

static bool directive(AssemblyParser *parser) {
    static bool (*const rules[])(AssemblyParser *) = {shape_directive, contract_directive,
                                                      scratch_directive, skip_directive};
    int index = take_choice(&parser->scanner, YAML_NAMES("shape", "contract", "scratch", "skip"),
                            "directive");
    return index >= 0 && rules[index](parser) && end_line(&parser->scanner);
}

bool program_apply_directive(Program *program, const char *line) {
    Source source = {"", line, strlen(line)};
    Program said = {0};
    Error ignored;
    AssemblyParser parser = {.reader = {.program = &said, .source = &source, .error = &ignored},
                             .scanner = {&source, &ignored, .next = line}};
    const char *name = take(&parser.scanner, '.') ? take_name(&parser.scanner) : NULL;
    bool ok = name &&
              (strcmp(name, "shape") == 0
                   ? shape_directive(&parser)
                   : strcmp(name, "contract") == 0 && contract_directive(&parser)) &&
              !*parser.scanner.next;
    text_free(&parser.scanner.word);
    if (ok && said.has_shape) {
        program->has_shape = true;
        program->shape = said.shape;
        program->assumes_start = said.assumes_start;
    } else if (ok) {
        program->has_contract = true;
        program->contract = said.contract;
    }
    return ok;
}

static bool label(AssemblyParser *parser) {
    take_name(&parser->scanner);
    take(&parser->scanner, ':');
    uint32_t pc = (uint32_t)parser->reader.program->bundles.count;
    return parser->second_pass || define(parser, &parser->labels, (Span){.address = pc});
}

// The comment lines that open the file belong to the program.
static void header(AssemblyParser *parser) {
    Scanner *scanner = &parser->scanner;
    const char *line = scanner->next + strspn(scanner->next, " \t\r\n");
    for (int count = 0; *line == '#' && count < MAX_COMMENT_LINES; count++) {
        line += line[1] == ' ' ? 2 : 1;
        size_t length = strcspn(line, "\r\n");
        program_add_comment(parser->reader.program, "%.*s", (int)length, line);
        line += length + strspn(line + length, " \t\r\n");
    }
    advance(scanner, 0);
}

// Of two names for one address, the later was interned later, and wins.
static int compare_names(const void *first, const void *second) {
    const ScratchName *a = first, *b = second;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return (a->name > b->name) - (a->name < b->name);
}

static void add_names(AssemblyParser *parser) {
    Program *program = parser->reader.program;
    if (parser->declared.count)
        qsort(parser->declared.items, parser->declared.count, sizeof(ScratchName), compare_names);
    ARRAY_EACH (const ScratchName, name, parser->declared)
        program_add_name(program, program_string(program, name->name), name->address, name->length);
}

static bool file(AssemblyParser *parser) {
    Scanner *scanner = &parser->scanner;
    const Source *source = parser->reader.source;
    if (parser->numbers_lines)
        program_add_source(parser->reader.program, source->path, source->text);
    parser->line = 0;
    scanner->next = source->text;
    header(parser);
    bool ok = true;
    while (ok && (skip_blank_lines(scanner), *scanner->next)) {
        size_t length = name_length(scanner->next);
        if (length && scanner->next[length] == ':')
            ok = label(parser);
        else if (take(scanner, '.'))
            ok = directive(parser);
        else if (length || *scanner->next == '{')
            ok = bundle(parser);
        else
            ok = fail_at(scanner, scanner->next,
                         "expected a slot, a bundle, a label or a directive");
    }
    add_names(parser);
    ARRAY_FREE(parser->declared);
    free_symbols(&parser->scratch);
    free_symbols(&scanner->literals);
    return ok;
}

static bool parse(Program *program, const Source *source, const Machine *machine, bool wants_lines,
                  Error *error) {
    AssemblyParser parser = {
        .reader = {.program = program, .source = source, .machine = machine, .error = error},
        .scanner = {source, error, .strings = &program->strings},
        .numbers_lines = wants_lines && source->size <= MAX_SHOWN_BYTES};
    bool ok = file(&parser);
    if (ok && parser.needs_second_pass) {
        program_free(program);
        parser.second_pass = true;
        ok = file(&parser);
    }
    free_symbols(&parser.labels);
    text_free(&parser.scanner.word);
    if (!parser.has_line_tags)
        return ok;
    program_free(program);
    return parse(program, source, machine, false, error);
}

bool program_parse_assembly(Program *program, const Source *source, const Machine *machine,
                            Error *error) {
    return parse(program, source, machine, false, error);
}

bool program_parse_assembly_with_lines(Program *program, const Source *source,
                                       const Machine *machine, Error *error) {
    return parse(program, source, machine, true, error);
}
