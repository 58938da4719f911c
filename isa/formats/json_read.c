// Reads `[{"engine": [["op", ...], ...], ...}, ...]`.
//
// Upstream never looks at a bundle that it does not reach, or under "debug", so any value may stand
// there. Such a stray value is kept inside a slot that does what upstream would do with it: nothing
// under "debug", and elsewhere a fault. Before the first jump or halt every bundle is reached, and
// there it is an error in the file.
#include "isa/formats/formats.h"
#include "isa/formats/json_slot.h"
#include "support/suggest.h"

#include <string.h>

enum { DEPTH_PROGRAM, DEPTH_BUNDLE, DEPTH_ENGINE, DEPTH_SLOT };

static const struct {
    JsonKind kind;
    const char *description;
    const char *stray; // heads the slot that keeps anything else
} expected[] = {
    [DEPTH_PROGRAM] = {JSON_ARRAY, "a list of bundles, as json.dump(kb.instrs) writes", NULL},
    [DEPTH_BUNDLE] = {JSON_OBJECT, "a bundle, such as {\"alu\": [[\"+\", 2, 0, 1]]}",
                      "not a bundle"},
    [DEPTH_ENGINE] = {JSON_ARRAY, "a list of slots, such as [[\"+\", 2, 0, 1]]",
                      "not a list of slots"},
    [DEPTH_SLOT] = {JSON_ARRAY, "a slot, such as [\"+\", 2, 0, 1], inside the engine's list",
                    "not a slot"},
};

typedef struct {
    ProgramReader *reader;
    SlotParser slot;
    size_t after_token; // the offset after the token before this one
    unsigned keys;      // of the open bundle, a bit for each engine
    bool can_skip;      // a bundle from here on may never be reached
    bool has_directive; // among the open bundle's debug slots
    char directive[MAX_DIRECTIVE_BYTES];
    // The open stray value, if its depth is not DEPTH_PROGRAM.
    unsigned stray_depth;
    size_t stray_start;
    Text bad_key; // why the key before it was not taken, if so
} BundleParser;

// A builder's JSON is one long line that its author never sees, so the pc is the useful place.
static bool refuse_form(const ProgramReader *reader, size_t offset, unsigned depth) {
    const char *description = expected[depth].description;
    if (depth == DEPTH_PROGRAM)
        return error_at(reader->error, reader->source, offset, "expected %s", description);
    size_t pc = reader->program->bundles.count - (depth > DEPTH_BUNDLE);
    return error_at(reader->error, reader->source, offset, "in instrs[%zu], expected %s", pc,
                    description);
}

static bool open_stray(BundleParser *parser, const JsonToken *token, unsigned depth) {
    ProgramReader *reader = parser->reader;
    bool is_debug = depth > DEPTH_BUNDLE && parser->slot.engine == ENGINE_DEBUG;
    if (depth == DEPTH_PROGRAM || !(parser->can_skip || is_debug))
        return refuse_form(reader, token->offset, depth);
    parser->stray_depth = depth;
    parser->stray_start =
        parser->after_token + strspn(reader->source->text + parser->after_token, " \t\r\n\f\v,:");
    if (depth > DEPTH_BUNDLE)
        return true;
    parser->slot.engine = ENGINE_ALU;
    return reader_open_bundle(reader, token->offset);
}

static bool close_stray(BundleParser *parser, const JsonToken *token) {
    ProgramReader *reader = parser->reader;
    Engine engine = parser->slot.engine;
    Text json = {0}, *reason = &parser->bad_key;
    text_printf(&json, "[\"%s\", ",
                engine == ENGINE_DEBUG ? "comment"
                : reason->length       ? "under no engine"
                                       : expected[parser->stray_depth].stray);
    json_add_on_one_line(&json, reader->source->text, parser->stray_start, token->offset + 1);
    text_add_char(&json, ']');
    if (!reason->length && engine != ENGINE_DEBUG)
        text_printf(reason, "expected %s", expected[parser->stray_depth].description);
    Slot slot = slot_invalid(reader->program, engine, json.chars, text_string(reason));
    slot.op = engine == ENGINE_DEBUG ? OP_NOTE : OP_INVALID;
    text_free(&json);
    text_truncate(reason, 0);
    parser->stray_depth = DEPTH_PROGRAM;
    return reader_add_slot(reader, slot, NO_ORIGIN, token->offset);
}

// Sets the error, without its place, and returns false if the key cannot open an engine.
static bool find_engine(const BundleParser *parser, const JsonToken *token, Engine *engine,
                        Error *error) {
    for (*engine = 0; engine_names[*engine]; ++*engine)
        if (chars_equal(token->chars, token->length, engine_names[*engine]))
            return !(parser->keys >> *engine & 1) ||
                   error_set(error, "'%s' is given twice", engine_names[*engine]);
    char name[MAX_NAME + 1];
    snprintf(name, sizeof name, "%.*s", (int)MIN(token->length, MAX_NAME), token->chars);
    int meant = choose(name, engine_names, "engine", error);
    return meant >= 0 &&
           error_set(error, "upstream knows this engine only as '%s'", engine_names[meant]);
}

static bool open_engine(BundleParser *parser, const JsonToken *token, Error *error) {
    ProgramReader *reader = parser->reader;
    if (find_engine(parser, token, &parser->slot.engine, error)) {
        parser->keys |= 1U << parser->slot.engine;
        program_add_key(reader->program, parser->slot.engine);
        return true;
    }
    if (!parser->can_skip)
        return error_at(error, reader->source, token->offset, "%s", error->message);
    parser->slot.engine = ENGINE_ALU;
    text_add(&parser->bad_key, error->message);
    return true;
}

// A key that held only directives was added for them.
static void close_engine(BundleParser *parser) {
    Program *program = parser->reader->program;
    Bundle *bundle = &ARRAY_LAST(program->bundles);
    if (parser->has_directive &&
        (!bundle->slot_count || ARRAY_LAST(program->slots).engine != ENGINE_DEBUG))
        bundle->key_count--;
    parser->has_directive = false;
}

// Whether the open slot is ["vliw", STRING] so far.
static bool is_directive(const BundleParser *parser) {
    const SlotParser *slot = &parser->slot;
    return slot->engine == ENGINE_DEBUG && parser->reader->program->bundles.count == 1 &&
           slot->item_count == 2 && slot->items[0].kind == JSON_STRING &&
           chars_equal(slot->items[0].name, slot->items[0].length, DIRECTIVE_MARK) &&
           slot->items[1].kind == JSON_STRING && slot->items[1].length < MAX_DIRECTIVE_BYTES;
}

static bool visit_slot(BundleParser *parser, const JsonToken *token, unsigned depth) {
    ProgramReader *reader = parser->reader;
    if (!slot_parser_take(&parser->slot, token, depth - DEPTH_SLOT)) {
        if (token->kind == JSON_STRING && is_directive(parser))
            snprintf(parser->directive, MAX_DIRECTIVE_BYTES, "%.*s", (int)token->length,
                     token->chars);
        return true;
    }
    if (is_directive(parser) && program_apply_directive(reader->program, parser->directive))
        return parser->has_directive = true;
    Slot slot = slot_parser_build(&parser->slot);
    parser->can_skip |= op_jumps(slot.op) || slot.op == OP_HALT;
    return reader_add_slot(reader, slot, NO_ORIGIN, parser->slot.start);
}

static bool visit_token(BundleParser *parser, const JsonToken *token, Error *error) {
    unsigned depth = token->depth;
    bool is_end = token->kind == JSON_END;
    if (parser->stray_depth != DEPTH_PROGRAM)
        return depth > parser->stray_depth || close_stray(parser, token);
    if (depth > DEPTH_SLOT)
        return visit_slot(parser, token, depth);
    if (token->kind == JSON_KEY)
        return open_engine(parser, token, error);
    if (!is_end && (token->kind != expected[depth].kind || parser->bad_key.length))
        return open_stray(parser, token, depth) &&
               (token->kind == JSON_ARRAY || token->kind == JSON_OBJECT ||
                close_stray(parser, token));
    if (depth == DEPTH_SLOT)
        return visit_slot(parser, token, depth);
    if (depth == DEPTH_BUNDLE && !is_end) {
        parser->keys = 0;
        return reader_open_bundle(parser->reader, token->offset);
    }
    if (depth == DEPTH_BUNDLE)
        reader_close_bundle(parser->reader);
    else if (depth == DEPTH_ENGINE && is_end)
        close_engine(parser);
    return true;
}

static bool visit(void *context, const JsonToken *token, Error *error) {
    BundleParser *parser = context;
    bool ok = visit_token(parser, token, error);
    parser->after_token = token->offset + 1;
    return ok;
}

static bool parse(ProgramReader *reader, bool can_skip) {
    BundleParser parser = {.reader = reader, .slot.reader = reader, .can_skip = can_skip};
    bool ok = json_read(reader->source, visit, &parser, reader->error);
    text_free(&parser.bad_key);
    return ok;
}

bool reader_json_bundles(ProgramReader *reader) {
    return parse(reader, true);
}

bool program_parse_strict_json(Program *program, const Source *source, const Machine *machine,
                               Error *error) {
    ProgramReader reader = {
        .program = program, .source = source, .machine = machine, .error = error};
    return parse(&reader, false);
}
