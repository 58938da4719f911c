// Writes programs as JSON and as Python, which differ only in how they bracket a sequence.
#include "isa/formats/formats.h"
#include "support/json.h"

#include <string.h>

typedef struct {
    Text *text;
    const Program *program;
    bool python; // tuples for lists, since debug keys must be hashable
} Writer;

static void print_key(const Writer *writer, uint32_t index) {
    Text *text = writer->text;
    size_t start = text->length;
    debug_key_format(text, writer->program->keys.items[index]);
    if (writer->python) {
        text->chars[start] = '(';
        text->chars[text->length - 1] = ')';
    }
}

static void print_operand(const Writer *writer, const Slot *slot, unsigned index) {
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

static void print_verbatim(const Writer *writer, const char *json) {
    if (!writer->python) {
        text_add(writer->text, json);
        return;
    }
    text_add(writer->text, "json.loads(");
    json_quote(writer->text, json);
    text_add_char(writer->text, ')');
}

static void print_slot(const Writer *writer, const Slot *slot) {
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

static void print_bundle(const Writer *writer, const Bundle *bundle) {
    Text *text = writer->text;
    const Slot *slots = writer->program->slots.items;
    uint32_t next = bundle->first_slot, end = next + bundle->slot_count;
    text_add_char(text, '{');
    for (unsigned key = 0; key < bundle->key_count; key++) {
        text_add(text, key ? ", \"" : "\"");
        text_add(text, engine_names[bundle->keys[key]]);
        text_add(text, "\": [");
        for (uint32_t first = next; next < end && slots[next].engine == bundle->keys[key]; next++) {
            text_add(text, next > first ? ", " : "");
            print_slot(writer, &slots[next]);
        }
        text_add_char(text, ']');
    }
    text_add_char(text, '}');
}

static void print_bundles(const Writer *writer) {
    const Program *program = writer->program;
    text_add(writer->text, "[\n");
    for (size_t pc = 0; pc < program->bundles.count; pc++) {
        text_add(writer->text, writer->python ? "    " : "");
        print_bundle(writer, &program->bundles.items[pc]);
        text_add(writer->text, pc + 1 < program->bundles.count ? ",\n" : "\n");
    }
    text_add(writer->text, "]\n");
}

void slot_print_json(Text *text, const Program *program, const Slot *slot) {
    print_slot(&(Writer){text, program, false}, slot);
}

void program_print_json(Text *text, const Program *program) {
    print_bundles(&(Writer){text, program, false});
}

static void print_builder(Text *text, const Program *program) {
    text_add(text, "import json\n"
                   "from types import SimpleNamespace\n\n\n"
                   "class KernelBuilder:\n"
                   "    def __init__(self):\n"
                   "        self.instrs = []\n\n"
                   "    def debug_info(self):\n"
                   "        return SimpleNamespace(scratch_map=SCRATCH_MAP)\n\n"
                   "    def build_kernel(self, forest_height, n_nodes, batch_size, rounds):\n");
    Shape shape = program->shape;
    if (program->has_shape)
        text_printf(text,
                    "        if (forest_height, rounds, batch_size) != (%u, %u, %u):\n"
                    "            raise ValueError(\"this kernel is for --height %u --rounds %u "
                    "--batch %u\")\n",
                    shape.height, shape.rounds, shape.batch, shape.height, shape.rounds,
                    shape.batch);
    text_add(text, "        self.instrs = list(INSTRS)\n\n\n");
}

// The first line signs the rest, so that later edits show.
#define SIGNATURE "# Written by vliw, checksum %08x"
enum { SIGNATURE_SIZE = sizeof SIGNATURE + 4 };

static void sign(char signature[SIGNATURE_SIZE], const char *rest) {
    uint32_t hash = 0x811C9DC5; // FNV-1a
    for (; *rest; rest++)
        if (*rest != '\r')
            hash = (hash ^ (unsigned char)*rest) * 0x01000193;
    snprintf(signature, SIGNATURE_SIZE, SIGNATURE, hash);
}

bool python_is_ours(const char *text) {
    char signature[SIGNATURE_SIZE];
    sign(signature, text + strnlen(text, SIGNATURE_SIZE - 1));
    return strncmp(text, signature, SIGNATURE_SIZE - 1) == 0;
}

void program_print_python(Text *text, const Program *program) {
    size_t start = text->length;
    text_add_repeated(text, " ", SIGNATURE_SIZE - 1);
    text_add(text, "\n#\n"); // Python would take a comment on line 2 for an encoding
    ARRAY_EACH (const StringId, comment, program->comments)
        text_printf(text, "#%s%s\n", *comment ? " " : "", program_string(program, *comment));
    if (program->has_contract)
        text_printf(text, "# Contract: %s\n", contract_names[program->contract]);
    print_builder(text, program);
    text_add(text, "SCRATCH_MAP = {\n");
    ARRAY_EACH (const ScratchName, name, program->names) {
        text_printf(text, "    %u: (", name->address);
        json_quote(text, program_string(program, name->name));
        text_printf(text, ", %u),\n", name->length);
    }
    text_add(text, "}\n\nINSTRS = ");
    print_bundles(&(Writer){text, program, true});
    char signature[SIGNATURE_SIZE];
    sign(signature, text->chars + start + SIGNATURE_SIZE - 1);
    memcpy(text->chars + start, signature, SIGNATURE_SIZE - 1);
}
