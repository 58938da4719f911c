#include "isa/formats/json_slot.h"

#include <string.h>

static void keep_name(char name[MAX_NAME + 1], const JsonToken *token) {
    size_t length = MIN(token->length, MAX_NAME);
    memcpy(name, token->chars, length);
    name[length] = '\0';
}

void json_add_on_one_line(Text *text, const char *source, size_t start, size_t end) {
    for (size_t i = start; i < end; i++) {
        if (source[i] == '\n' || source[i] == '\r')
            i += strspn(source + i, " \t\r\n") - 1;
        else
            text_add_char(text, source[i]);
    }
}

PRINTF_LIKE(2) static Slot invalid(const SlotParser *parser, const char *format, ...) {
    Text json = {0}, reason = {0};
    json_add_on_one_line(&json, parser->reader->source->text, parser->start, parser->end);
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

static Slot note(const SlotParser *parser) {
    Slot slot = invalid(parser, "%s", "");
    slot.op = OP_NOTE;
    return slot;
}

// Each take_ function moves past what it accepts. The last item is a JSON_NULL, which none does.
static bool take(const SlotItem **item, JsonKind kind) {
    bool found = (*item)->kind == kind;
    *item += found;
    return found;
}

static bool take_number(const SlotItem **item, uint32_t max, uint32_t *number) {
    Integer integer = (*item)->integer;
    *number = integer.word;
    return take(item, JSON_INTEGER) && integer.clamped >= 0 && integer.clamped <= max;
}

static bool take_key(const SlotItem **item, Program *program) {
    DebugKey key = {0};
    if (!take(item, JSON_ARRAY) || !take_number(item, UINT32_MAX, &key.round) ||
        !take_number(item, UINT32_MAX, &key.walker) || !take(item, JSON_STRING))
        return false;
    const SlotItem *name = *item - 1;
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

static Slot compare_slot(const SlotParser *parser, Op op) {
    Program *program = parser->reader->program;
    size_t first_key = program->keys.count;
    Slot slot = SLOT(op, 0, (uint32_t)first_key);
    const SlotItem *item = &parser->items[1];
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

static Slot unknown_slot(const SlotParser *parser, const SlotItem *name) {
    const char *engine = engine_names[parser->engine];
    for (Engine other = 0; other < ENGINE_DEBUG; other++)
        if (op_find(other, name->name, name->length) != OP_INVALID)
            return invalid(parser, "'%s' belongs to %s, not %s", name->name, engine_names[other],
                           engine);
    return invalid(parser, "unknown %s operation", engine);
}

Slot slot_parser_build(const SlotParser *parser) {
    const SlotItem *name = &parser->items[0];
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
        const SlotItem *item = &parser->items[i + 1];
        if (item->kind == JSON_INTEGER && slot_set_operand(&slot, i, item->integer))
            continue;
        bool is_side = (op == OP_SELECT || op == OP_VSELECT) && i >= 2;
        bool is_constant = item->kind == JSON_REAL && info->roles[i] == ROLE_IMMEDIATE;
        return invalid(parser, "operand %u is %s%s", i + 1,
                       item->kind == JSON_INTEGER ? "far outside scratch" : "not an integer",
                       is_side       ? " (upstream tolerates this while that side is not chosen)"
                       : is_constant ? " (upstream tolerates such a constant)"
                                     : "");
    }
    return slot;
}

bool slot_parser_take(SlotParser *parser, const JsonToken *token, unsigned depth) {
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
        SlotItem *item = &parser->items[parser->item_count++];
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
    slot_parser_take(parser, token, token->depth);
    return true;
}

bool reader_json_slot(ProgramReader *reader, Engine engine, size_t *offset, Slot *slot) {
    SlotParser parser = {.reader = reader, .engine = engine};
    if (!json_read_embedded(reader->source, offset, visit_slot, &parser, reader->error))
        return false;
    *slot = slot_parser_build(&parser);
    return true;
}
