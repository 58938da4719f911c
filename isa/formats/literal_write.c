// Writes programs as JSON and as Python, which differ only in how they bracket a sequence.
#include "isa/formats/formats.h"
#include "isa/formats/python.h"
#include "isa/formats/reader.h"
#include "support/json.h"

#include <string.h>

typedef struct {
    Text *text;
    const Program *program;
    bool python; // tuples for lists, since debug keys must be hashable
} LiteralWriter;

static void print_key(const LiteralWriter *writer, uint32_t index) {
    Text *text = writer->text;
    size_t start = text->length;
    debug_key_format(text, writer->program->keys.items[index]);
    if (writer->python) {
        text->chars[start] = '(';
        text->chars[text->length - 1] = ')';
    }
}

static void print_operand(const LiteralWriter *writer, const Slot *slot, unsigned index) {
    Role role = op_table[slot->op].roles[index];
    if (role == ROLE_KEY) {
        print_key(writer, slot->operands[index]);
    } else if (role == ROLE_VKEY) {
        for (uint32_t lane = 0; lane < VLEN; lane++) {
            text_add(writer->text, lane ? ", " : "[");
            print_key(writer, slot->operands[index] + lane);
        }
        text_add_char(writer->text, ']');
    } else {
        text_add_integer(writer->text, slot_number(slot, index));
    }
}

static void print_verbatim(const LiteralWriter *writer, const char *json) {
    if (!writer->python) {
        text_add(writer->text, json);
        return;
    }
    text_add(writer->text, "json.loads(");
    json_quote(writer->text, json);
    text_add_char(writer->text, ')');
}

static void print_slot(const LiteralWriter *writer, const Slot *slot) {
    if (slot->op == OP_NOTE || slot->op == OP_INVALID) {
        print_verbatim(writer, program_string(writer->program, slot->operands[OPERAND_JSON]));
        return;
    }
    const OpInfo *info = &op_table[slot->op];
    text_add(writer->text, writer->python ? "(\"" : "[\"");
    text_add(writer->text, info->name);
    text_add_char(writer->text, '"');
    for (unsigned i = 0; i < info->operand_count; i++) {
        text_add(writer->text, ", ");
        print_operand(writer, slot, i);
    }
    text_add(writer->text, !writer->python ? "]" : info->operand_count ? ")" : ",)");
}

// As debug slots, which upstream ignores.
static void print_directives(Text *text, const Directives *directives, bool is_first) {
    for (unsigned i = 0; i < directives->count; i++)
        text_printf(text, "%s[\"" DIRECTIVE_MARK "\", \"%s\"]", i || !is_first ? ", " : "",
                    directives->lines[i]);
}

static void print_bundle(const LiteralWriter *writer, const Bundle *bundle,
                         const Directives *directives) {
    Text *text = writer->text;
    const Slot *slots = writer->program->slots.items;
    uint32_t next = bundle->first_slot, end = next + bundle->slot_count;
    bool adds_key = directives->count && !memchr(bundle->keys, ENGINE_DEBUG, bundle->key_count);
    text_add_char(text, '{');
    for (unsigned key = 0; key < bundle->key_count + (unsigned)adds_key; key++) {
        Engine engine = key < bundle->key_count ? bundle->keys[key] : ENGINE_DEBUG;
        text_add(text, key ? ", \"" : "\"");
        text_add(text, engine_names[engine]);
        text_add(text, "\": [");
        uint32_t first = next;
        for (; next < end && slots[next].engine == engine; next++) {
            text_add(text, next > first ? ", " : "");
            print_slot(writer, &slots[next]);
        }
        if (engine == ENGINE_DEBUG)
            print_directives(text, directives, next == first);
        text_add_char(text, ']');
    }
    text_add_char(text, '}');
}

static void print_bundles(const LiteralWriter *writer) {
    const Program *program = writer->program;
    Directives directives = writer->python ? (Directives){0} : program_directives(program);
    text_add(writer->text, "[\n");
    for (size_t pc = 0; pc < program->bundles.count; pc++) {
        text_add(writer->text, writer->python ? "    " : "");
        print_bundle(writer, &program->bundles.items[pc], &directives);
        directives.count = 0;
        text_add(writer->text, pc + 1 < program->bundles.count ? ",\n" : "\n");
    }
    text_add(writer->text, "]\n");
}

void slot_print_json(Text *text, const Program *program, const Slot *slot) {
    print_slot(&(LiteralWriter){text, program, false}, slot);
}

void program_print_json(Text *text, const Program *program) {
    print_bundles(&(LiteralWriter){text, program, false});
}

void python_print_bundles(Text *text, const Program *program) {
    print_bundles(&(LiteralWriter){text, program, true});
}
