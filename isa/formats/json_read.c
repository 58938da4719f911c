// Reads `[{"engine": [["op", ...], ...], ...}, ...]`, and memory images. A file of another form
// is an error. A slot that makes no sense is not: it is kept, and faults if it is reached.
#include "isa/formats/formats.h"
#include "isa/formats/reader.h"
#include "support/json.h"
#include "support/suggest.h"

#include <string.h>

enum { DEPTH_PROGRAM, DEPTH_BUNDLE, DEPTH_ENGINE, DEPTH_SLOT };
enum { MAX_NAME = 23, MAX_ITEMS = 6 + VLEN * 6 }; // enough for a vcompare

typedef struct {
    JsonKind kind;
    Integer integer;
    size_t length; // of a string, of which only the start is kept
    char name[MAX_NAME + 1];
} Item;

typedef struct {
    Reader *reader;
    Engine engine;
    // The tokens after the open slot's bracket, and where it lies in the source.
    Item items[MAX_ITEMS + 1];
    size_t item_count, field_count, start, end;
} Parser;

static void keep_name(char name[MAX_NAME + 1], const JsonToken *token) {
    size_t length = MIN(token->length, MAX_NAME);
    memcpy(name, token->chars, length);
    name[length] = '\0';
}

// The open slot as it stands in the file, on one line.
static void slot_json(const Parser *parser, Text *text) {
    const char *source = parser->reader->source->text;
    for (size_t i = parser->start; i < parser->end; i++) {
        if (source[i] == '\n' || source[i] == '\r')
            i += strspn(source + i, " \t\r\n") - 1;
        else
            text_add_char(text, source[i]);
    }
}

PRINTF_LIKE(2) static Slot invalid(const Parser *parser, const char *format, ...) {
    Text json = {0}, reason = {0};
    slot_json(parser, &json);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&reason, format, arguments);
    va_end(arguments);
    Slot slot = slot_invalid(parser->reader->program, parser->engine, text_string(&json),
                             text_string(&reason));
    text_free(&json);
    text_free(&reason);
    return slot;
}

static Slot note(const Parser *parser) {
    Slot slot = invalid(parser, "%s", "");
    slot.op = OP_NOTE;
    return slot;
}

// Each take_ function moves past what it accepts. The last item is a JSON_NULL, which none does.
static bool take(const Item **item, JsonKind kind) {
    bool found = (*item)->kind == kind;
    *item += found;
    return found;
}

static bool take_number(const Item **item, uint32_t max, uint32_t *number) {
    Integer integer = (*item)->integer;
    *number = integer.word;
    return take(item, JSON_INTEGER) && integer.clamped >= 0 && integer.clamped <= max;
}

static bool take_key(const Item **item, Program *program) {
    DebugKey key = {0};
    if (!take(item, JSON_ARRAY) || !take_number(item, UINT32_MAX, &key.round) ||
        !take_number(item, UINT32_MAX, &key.walker) || !take(item, JSON_STRING))
        return false;
    const Item *name = *item - 1;
    while (!chars_equal(name->name, name->length, walk_value_name(key.value)))
        if (++key.value == WALK_VALUE_COUNT)
            return false;
    uint32_t stage = 0;
    if (key.value == WALK_HASH_STAGE && !take_number(item, HASH_STAGE_COUNT - 1, &stage))
        return false;
    key.value += stage;
    ARRAY_PUSH(program->keys, key);
    return take(item, JSON_END);
}

static Slot compare_slot(const Parser *parser, Op op) {
    Program *program = parser->reader->program;
    size_t first_key = program->keys.count;
    Slot slot = SLOT(op, 0, (uint32_t)first_key);
    const Item *item = &parser->items[1];
    bool ok = take(&item, JSON_INTEGER) && slot_set_operand(&slot, 0, item[-1].integer) &&
              (op == OP_COMPARE || take(&item, JSON_ARRAY));
    for (uint32_t lane = 0; ok && lane < role_words(op_table[op].roles[0]); lane++)
        ok = take_key(&item, program);
    if (ok && (op == OP_COMPARE || take(&item, JSON_END)))
        return slot;
    program->keys.count = first_key;
    return invalid(parser, "%s needs an address and %s of the reference's keys", op_table[op].name,
                   op == OP_COMPARE ? "one" : "eight");
}

static Slot unknown_slot(const Parser *parser, const Item *name) {
    const char *engine = engine_names[parser->engine];
    for (Engine other = 0; other < ENGINE_DEBUG; other++)
        if (op_find(other, name->name, name->length) != OP_INVALID)
            return invalid(parser, "'%s' belongs to %s, not %s", name->name, engine_names[other],
                           engine);
    return invalid(parser, "unknown %s operation", engine);
}

static Slot build_slot(const Parser *parser) {
    const Item *name = &parser->items[0];
    bool named = name->kind == JSON_STRING && name->length <= MAX_NAME;
    Op op = named ? op_find(parser->engine, name->name, name->length) : OP_INVALID;
    if (parser->engine == ENGINE_DEBUG)
        return op == OP_INVALID ? note(parser) : compare_slot(parser, op);
    if (op == OP_INVALID)
        return named ? unknown_slot(parser, name)
                     : invalid(parser, "a slot must start with the name of an operation");
    const OpInfo *info = &op_table[op];
    if (parser->field_count - 1 != info->operand_count)
        return invalid(parser, "'%s' takes %u operand%s, not %zu", info->name, info->operand_count,
                       info->operand_count == 1 ? "" : "s", parser->field_count - 1);
    Slot slot = SLOT(op, 0);
    for (unsigned i = 0; i < info->operand_count; i++) {
        const Item *item = &parser->items[i + 1];
        if (item->kind != JSON_INTEGER)
            return invalid(parser, "operand %u is not an integer%s", i + 1,
                           item->kind == JSON_REAL && info->roles[i] == ROLE_IMMEDIATE
                               ? " (upstream tolerates such a constant)"
                               : "");
        if (!slot_set_operand(&slot, i, item->integer))
            return invalid(parser, "operand %u is far outside scratch", i + 1);
    }
    return slot;
}

// Takes a token of a slot, whose own brackets are at `depth` 0. True once the slot is complete.
static bool collect(Parser *parser, const JsonToken *token, unsigned depth) {
    if (depth == 0 && token->kind == JSON_END) {
        parser->end = token->offset + 1;
        parser->items[parser->item_count].kind = JSON_NULL;
        return true;
    }
    if (depth == 0) {
        parser->start = token->offset;
        parser->item_count = parser->field_count = 0;
        return false;
    }
    parser->field_count += depth == 1 && token->kind != JSON_END;
    if (parser->item_count < MAX_ITEMS) {
        Item *item = &parser->items[parser->item_count++];
        item->kind = token->kind;
        item->integer = token->integer;
        item->length = token->length;
        if (token->kind == JSON_STRING)
            keep_name(item->name, token);
    }
    return false;
}

static bool visit_slot(void *parser, const JsonToken *token, Error *error) {
    (void)error;
    collect(parser, token, token->depth);
    return true;
}

bool reader_json_slot(Reader *reader, Engine engine, size_t *offset, Slot *slot) {
    Parser parser = {.reader = reader, .engine = engine};
    if (!json_read_embedded(reader->source, offset, visit_slot, &parser, reader->error))
        return false;
    *slot = build_slot(&parser);
    return true;
}

static bool refuse_engine(const Reader *reader, const JsonToken *token, Error *error) {
    char name[MAX_NAME + 1];
    keep_name(name, token);
    int engine = choose(name, engine_names, "engine", error);
    if (engine >= 0)
        error_set(error, "upstream knows this engine only as '%s'", engine_names[engine]);
    return error_at(error, reader->source, token->offset, "%s", error->message);
}

static bool open_engine(Parser *parser, const JsonToken *token, Error *error) {
    Reader *reader = parser->reader;
    Engine engine = 0;
    while (!chars_equal(token->chars, token->length, engine_names[engine]))
        if (!engine_names[++engine])
            return refuse_engine(reader, token, error);
    const Bundle *bundle = &ARRAY_LAST(reader->program->bundles);
    if (memchr(bundle->keys, engine, bundle->key_count))
        return error_at(error, reader->source, token->offset, "'%s' is given twice",
                        engine_names[engine]);
    parser->engine = engine;
    program_add_key(reader->program, engine);
    return true;
}

// A builder's JSON is one long line that its author never sees, so the pc is the useful place.
static bool refuse_form(const Reader *reader, const JsonToken *token, const char *expected) {
    if (token->depth == DEPTH_PROGRAM)
        return error_at(reader->error, reader->source, token->offset, "expected %s", expected);
    size_t pc = reader->program->bundles.count - (token->depth > DEPTH_BUNDLE);
    return error_at(reader->error, reader->source, token->offset, "in instrs[%zu], expected %s", pc,
                    expected);
}

static bool visit_program(void *context, const JsonToken *token, Error *error) {
    static const struct {
        JsonKind kind;
        const char *description;
    } expected[] = {
        [DEPTH_PROGRAM] = {JSON_ARRAY, "a list of bundles, as json.dump(kb.instrs) writes"},
        [DEPTH_BUNDLE] = {JSON_OBJECT, "a bundle, such as {\"alu\": [[\"+\", 2, 0, 1]]}"},
        [DEPTH_ENGINE] = {JSON_ARRAY, "a list of slots, such as [[\"+\", 2, 0, 1]]"},
        [DEPTH_SLOT] = {JSON_ARRAY, "a slot, such as [\"+\", 2, 0, 1], inside the engine's list"},
    };
    Parser *parser = context;
    Reader *reader = parser->reader;
    unsigned depth = token->depth;
    if (depth == DEPTH_ENGINE && token->kind == JSON_KEY)
        return open_engine(parser, token, error);
    if (depth <= DEPTH_SLOT && token->kind != JSON_END && token->kind != expected[depth].kind)
        return refuse_form(reader, token, expected[depth].description);
    if (depth >= DEPTH_SLOT)
        return !collect(parser, token, depth - DEPTH_SLOT) ||
               reader_add_slot(reader, build_slot(parser), NO_ORIGIN, parser->start);
    if (depth == DEPTH_BUNDLE && token->kind == JSON_OBJECT)
        return reader_open_bundle(reader, token->offset);
    if (depth == DEPTH_BUNDLE)
        reader_close_bundle(reader);
    return true;
}

bool program_parse_json(Program *program, const Source *source, const Machine *machine,
                        Error *error) {
    Reader reader = {.program = program, .source = source, .machine = machine, .error = error};
    Parser parser = {.reader = &reader};
    return json_read(source, visit_program, &parser, error);
}

typedef struct {
    Image *image;
    const Source *source;
} ImageParser;

static bool visit_image(void *context, const JsonToken *token, Error *error) {
    const ImageParser *parser = context;
    if (token->depth == 0 && (token->kind == JSON_ARRAY || token->kind == JSON_END))
        return true;
    if (token->depth == 0 || token->kind != JSON_INTEGER)
        return error_at(error, parser->source, token->offset,
                        "a memory image is one array of integers");
    if (token->integer.clamped != token->integer.word)
        return error_at(error, parser->source, token->offset,
                        "word %zu is outside 0..4294967295 (upstream tolerates this)",
                        parser->image->count);
    if (parser->image->count == MAX_MEMORY_WORDS)
        return error_at(error, parser->source, token->offset, "more than the limit of %s words",
                        grouped(MAX_MEMORY_WORDS).chars);
    ARRAY_PUSH(*parser->image, token->integer.word);
    return true;
}

bool image_parse(Image *image, const Source *source, Error *error) {
    ImageParser parser = {image, source};
    return json_read(source, visit_image, &parser, error);
}
