// Reads the Python files that need not be run: a bare literal, and what python_write.c wrote.
//
// Anyone can compute the checksum, so the second kind is known by every byte of its text. A file
// that would do something else when run is never taken for one.
#include "isa/formats/assembly.h"
#include "isa/formats/formats.h"
#include "isa/formats/python.h"
#include "isa/formats/reader.h"
#include "support/json.h"
#include "support/json_literal.h"

typedef struct {
    Program *program;
    const Source *source;
    const char *next;
    Text string; // the last that was taken
} HeadParser;

// Each take_ function moves past what it accepts. A line may end in CRLF.
static bool take(HeadParser *parser, const char *expected) {
    const char *next = parser->next;
    for (; *expected; expected++, next++) {
        next += *expected == '\n' && *next == '\r';
        if (*next != *expected)
            return false;
    }
    parser->next = next;
    return true;
}

static bool take_number(HeadParser *parser, uint32_t *number) {
    Integer integer;
    size_t length = scan_integer(parser->next, SIZE_MAX, &integer);
    parser->next += length;
    *number = integer.word;
    return length && integer.clamped == integer.word;
}

static bool take_string(HeadParser *parser) {
    size_t offset = (size_t)(parser->next - parser->source->text);
    Error ignored;
    text_truncate(&parser->string, 0);
    bool ok = *parser->next == '"' &&
              json_read_string(parser->source, &offset, &parser->string, &ignored);
    parser->next = parser->source->text + offset;
    return ok;
}

static bool take_contract(HeadParser *parser) {
    const char *start = parser->next;
    for (Contract contract = 0; contract_names[contract]; contract++, parser->next = start) {
        if (take(parser, "# " PYTHON_CONTRACT) && take(parser, contract_names[contract]) &&
            take(parser, "\n") && *parser->next != '#') {
            parser->program->has_contract = true;
            parser->program->contract = contract;
            return true;
        }
    }
    return false;
}

static bool take_comments(HeadParser *parser) {
    while (!take_contract(parser) && (take(parser, "# ") || take(parser, "#"))) {
        size_t length = strcspn(parser->next, "\r\n");
        if (parser->program->comments.count < MAX_COMMENT_LINES)
            program_add_comment(parser->program, "%.*s", (int)length, parser->next);
        parser->next += length;
        if (!take(parser, "\n"))
            return false;
    }
    return true;
}

static bool take_directives(HeadParser *parser) {
    if (!take(parser, PYTHON_DIRECTIVES_START))
        return true;
    parser->program->has_contract = false; // the comment is for people
    while (take(parser, PYTHON_DIRECTIVE))
        if (!take_string(parser) || !take(parser, ",\n") ||
            !program_apply_directive(parser->program, text_string(&parser->string)))
            return false;
    return take(parser, PYTHON_DIRECTIVES_END);
}

static bool take_shape_test(HeadParser *parser) {
    Program *program = parser->program;
    if (!take(parser, PYTHON_SHAPE_TEST))
        return true;
    const char *start = parser->next;
    Shape shape;
    Error ignored;
    if (!take_number(parser, &shape.height) || !take(parser, ", ") ||
        !take_number(parser, &shape.rounds) || !take(parser, ", ") ||
        !take_number(parser, &shape.batch) || !shape_check(shape, &ignored))
        return false;
    program->assumes_start |= !program->has_shape;
    program->has_shape = true;
    program->shape = shape;
    parser->next = start;
    text_truncate(&parser->string, 0);
    python_print_refusal(&parser->string, shape);
    return take(parser, parser->string.chars);
}

static bool take_names(HeadParser *parser) {
    const Program *program = parser->program;
    for (uint32_t address, length; take(parser, "    ");) {
        if (!take_number(parser, &address) || !take(parser, ": (") || !take_string(parser) ||
            !take(parser, ", ") || !take_number(parser, &length) || !take(parser, "),\n") ||
            (program->names.count && address <= ARRAY_LAST(program->names).address))
            return false;
        program_add_name(parser->program, text_string(&parser->string), address, length);
    }
    return true;
}

// Takes all that stands before the bundles.
static bool take_head(HeadParser *parser) {
    if (!python_is_ours(parser->next))
        return false;
    parser->next += SIGNATURE_LENGTH;
    return take(parser, "\n#\n") && take_comments(parser) && take(parser, PYTHON_CLASS) &&
           take_directives(parser) && take(parser, PYTHON_METHODS) && take_shape_test(parser) &&
           take(parser, PYTHON_NAMES_START) && take_names(parser) && take(parser, PYTHON_NAMES_END);
}

// Where the literal would start, after any `instrs =`.
static size_t literal_start(const Source *source) {
    size_t start = literal_skip(source, 0);
    size_t sign = literal_skip(source, start + name_length(source->text + start));
    return sign > start && source->text[sign] == '=' ? literal_skip(source, sign + 1) : start;
}

static bool parse_converted(Program *program, const Source *source, Text *json,
                            const Machine *machine, Error *error) {
    Source converted = {source->path, json->chars, json->length};
    return program_parse_strict_json(program, &converted, machine, error);
}

bool program_parse_python(Program *program, const Source *source, const Machine *machine,
                          PythonKind *kind, Error *error) {
    HeadParser parser = {.program = program, .source = source, .next = source->text};
    bool is_ours = take_head(&parser);
    text_free(&parser.string);
    size_t start = is_ours ? (size_t)(parser.next - source->text) : literal_start(source);
    // No take-home file opens with a bracket, so a fault in such a file is reported and not run.
    bool is_bare = source->text[start] == '[' && start == literal_skip(source, 0);
    Text json = {0};
    bool is_literal = (source->text[start] == '[' || source->text[start] == '(') &&
                      literal_to_json(source, start, &json, error);
    *kind = !is_literal && !is_bare ? PYTHON_CODE : is_ours ? PYTHON_WRITTEN : PYTHON_LITERAL;
    if (*kind != PYTHON_WRITTEN)
        program_free(program);
    bool ok = *kind == PYTHON_CODE ||
              (is_literal && parse_converted(program, source, &json, machine, error));
    text_free(&json);
    return ok;
}

static bool is_later(const Error *a, const Error *b) {
    return a->line != b->line ? a->line > b->line : a->column > b->column;
}

bool program_parse_json(Program *program, const Source *source, const Machine *machine,
                        Error *error) {
    if (program_parse_strict_json(program, source, machine, error))
        return true;
    if (error->kind == ERROR_LIMIT)
        return false;
    program_free(program);
    Text json = {0};
    Error as_python;
    bool ok = literal_to_json(source, literal_start(source), &json, &as_python);
    if (ok)
        ok = parse_converted(program, source, &json, machine, error);
    else if (is_later(&as_python, error) &&
             strpbrk(source->text, "'(")) // so it was not meant as JSON
        *error = as_python;
    text_free(&json);
    return ok;
}
