#include "isa/formats/assembly.h"
#include "isa/formats/formats.h"
#include "isa/formats/reader.h"
#include "support/json.h"

enum { ORIGIN_COLUMN = 44, SHORTEST_SKIP = 3 };

typedef struct {
    Text *text;
    const Program *program;
    bool *labelled;            // by pc, up to and including the end
    const ScratchName **owner; // by StringId: the words that this name means as an operand
} AssemblyWriter;

static void print_names(const AssemblyWriter *writer) {
    ARRAY_EACH (const ScratchName, name, writer->program->names) {
        const char *spelling = program_string(writer->program, name->name);
        text_add(writer->text, ".scratch ");
        if (*spelling && !spelling[name_length(spelling)] && !name_is_numbered(spelling, 's') &&
            !writer->owner[name->name]) {
            writer->owner[name->name] = name;
            text_add(writer->text, spelling);
        } else {
            json_quote(writer->text, spelling);
        }
        text_printf(writer->text, ", %u, %u\n", name->address, name->length);
    }
}

Directives program_directives(const Program *program) {
    Directives directives = {0};
    Shape shape = program->shape;
    if (program->has_shape)
        snprintf(directives.lines[directives.count++], MAX_DIRECTIVE_BYTES,
                 ".shape height=%u rounds=%u batch=%u%s", shape.height, shape.rounds, shape.batch,
                 program->assumes_start ? "" : " start=any");
    if (program->has_contract)
        snprintf(directives.lines[directives.count++], MAX_DIRECTIVE_BYTES, ".contract %s",
                 contract_names[program->contract]);
    return directives;
}

static void print_header(const AssemblyWriter *writer) {
    const Program *program = writer->program;
    Text *text = writer->text;
    size_t start = text->length;
    ARRAY_EACH (const StringId, comment, program->comments)
        text_printf(text, "#%s%s\n", *comment ? " " : "", program_string(program, *comment));
    Directives directives = program_directives(program);
    for (unsigned i = 0; i < directives.count; i++)
        text_printf(text, "%s\n", directives.lines[i]);
    print_names(writer);
    if (text->length > start)
        text_add_char(text, '\n');
}

static void print_operand(const AssemblyWriter *writer, const Slot *slot, unsigned index,
                          uint32_t pc) {
    Role role = op_table[slot->op].roles[index];
    const ScratchName *name =
        role_words(role) ? program_name_at(writer->program, slot->operands[index]) : NULL;
    uint32_t target;
    if ((role == ROLE_TARGET || role == ROLE_RELATIVE) && slot_target(slot, pc, &target) &&
        target <= writer->program->bundles.count)
        text_printf(writer->text, "L%u", target);
    else if (name && writer->owner[name->name] != name)
        text_printf(writer->text, "s%u", slot->operands[index]);
    else
        operand_format(writer->text, writer->program, slot, index);
}

static void print_tag(Text *text, const char *prefix, int64_t number, bool known) {
    if (known) {
        text_add(text, prefix);
        text_add_integer(text, number);
    }
}

static void print_origin(const AssemblyWriter *writer, Origin origin, size_t width) {
    Text *text = writer->text;
    text_add_repeated(text, " ", ORIGIN_COLUMN - MIN(width, ORIGIN_COLUMN - 1));
    text_add_char(text, '@');
    print_tag(text, " g", origin.group, origin.group >= 0);
    print_tag(text, " r", origin.round, origin.round >= 0);
    print_tag(text, " l", origin.line, origin.line);
    if (origin.purpose) {
        text_add_char(text, ' ');
        json_quote(text, program_string(writer->program, origin.purpose));
    }
}

static void print_slot(const AssemblyWriter *writer, uint32_t index, uint32_t pc) {
    const Slot *slot = &writer->program->slots.items[index];
    Text *text = writer->text;
    size_t start = text->length;
    text_add(text, engine_names[slot->engine]);
    text_add_char(text, ' ');
    if (slot->engine == ENGINE_DEBUG || slot->op == OP_INVALID) {
        slot_print_json(text, writer->program, slot);
    } else {
        text_add(text, op_table[slot->op].name);
        for (unsigned i = 0; i < op_table[slot->op].operand_count; i++) {
            text_add(text, i ? ", " : " ");
            print_operand(writer, slot, i, pc);
        }
    }
    Origin origin = program_origin(writer->program, index);
    if (origin_is_known(origin))
        print_origin(writer, origin, text->length - start);
    text_add_char(text, '\n');
}

static void print_bundle(const AssemblyWriter *writer, uint32_t pc) {
    const Bundle *bundle = &writer->program->bundles.items[pc];
    const Slot *slots = writer->program->slots.items;
    bool braces = bundle->key_count > 1 || bundle->slot_count > 1;
    const char *indent = braces ? "    " : "";
    uint32_t next = bundle->first_slot, end = next + bundle->slot_count;
    text_add(writer->text, braces ? "{\n" : bundle->key_count ? "" : "{}\n");
    for (unsigned key = 0; key < bundle->key_count; key++) {
        if (next == end || slots[next].engine != bundle->keys[key])
            text_printf(writer->text, "%s%s\n", indent, engine_names[bundle->keys[key]]);
        for (; next < end && slots[next].engine == bundle->keys[key]; next++) {
            text_add(writer->text, indent);
            print_slot(writer, next, pc);
        }
    }
    text_add(writer->text, braces ? "}\n" : "");
}

// How many bundles from `pc` on are empty, up to the next label.
static uint32_t count_empty(const AssemblyWriter *writer, uint32_t pc) {
    const Program *program = writer->program;
    uint32_t end = pc;
    while (end < program->bundles.count && !program->bundles.items[end].key_count &&
           (end == pc || !writer->labelled[end]))
        end++;
    return end - pc;
}

static void find_labels(const AssemblyWriter *writer) {
    const Program *program = writer->program;
    for (uint32_t pc = 0, target; pc < program->bundles.count; pc++)
        BUNDLE_EACH (slot, program, &program->bundles.items[pc])
            if (slot_target(slot, pc, &target) && target <= program->bundles.count)
                writer->labelled[target] = true;
}

void program_print_assembly(Text *text, const Program *program) {
    AssemblyWriter writer = {text, program, NEW(bool, program->bundles.count + 1),
                             NEW(const ScratchName *, program->strings.by_id.count + 1)};
    find_labels(&writer);
    print_header(&writer);
    for (uint32_t pc = 0; pc <= program->bundles.count;) {
        if (writer.labelled[pc])
            text_printf(text, "L%u:\n", pc);
        uint32_t empty = count_empty(&writer, pc);
        if (empty >= SHORTEST_SKIP)
            text_printf(text, ".skip %u\n", empty);
        else if (pc < program->bundles.count)
            print_bundle(&writer, pc);
        pc += empty >= SHORTEST_SKIP ? empty : 1;
    }
    memory_free(writer.labelled);
    memory_free(writer.owner);
}
