#include "isa/formats/reader.h"

#include "isa/formats/formats.h"

bool reader_check_limit(const ProgramReader *reader, size_t offset, size_t count, size_t limit,
                        const char *things) {
    if (count < limit)
        return true;
    error_at(reader->error, reader->source, offset, "more than the limit of %s %s",
             grouped(limit).chars, things);
    return error_kind(reader->error, ERROR_LIMIT);
}

bool reader_open_bundle(ProgramReader *reader, size_t offset) {
    if (!reader_check_limit(reader, offset, reader->program->bundles.count, MAX_BUNDLES, "bundles"))
        return false;
    program_add_bundle(reader->program);
    return true;
}

bool slot_set_operand(Slot *slot, unsigned index, Integer number) {
    const int64_t far = 1 << 30; // beyond any scratch or program, and safe to add to
    Role role = op_table[slot->op].roles[index];
    int64_t near = MAX(-far, MIN(number.clamped, far));
    slot->operands[index] = role == ROLE_IMMEDIATE ? number.word : (uint32_t)near;
    return near == number.clamped || role == ROLE_IMMEDIATE || role == ROLE_TARGET ||
           role == ROLE_RELATIVE;
}

Slot slot_invalid(Program *program, Engine engine, const char *json, const char *reason) {
    Slot slot = {.op = OP_INVALID, .engine = engine};
    slot.operands[OPERAND_JSON] = strings_intern(&program->strings, json);
    slot.operands[OPERAND_REASON] = strings_intern(&program->strings, reason);
    return slot;
}

// Upstream's scratch is a Python list, in which a negative address counts from the end.
static void wrap_addresses(Slot *slot, uint32_t scratch_words) {
    const OpInfo *info = &op_table[slot->op];
    for (unsigned i = 0; i < info->operand_count; i++) {
        int64_t first = (int32_t)slot_span(slot, i).address, length = role_words(info->roles[i]);
        if (length && first + length <= 0 && first + scratch_words >= 0) {
            slot->operands[i] += scratch_words;
            slot->wrapped |= 1U << i;
        }
    }
}

bool reader_add_slot(ProgramReader *reader, Slot slot, Origin origin, size_t offset) {
    Program *program = reader->program;
    size_t in_bundle = ARRAY_LAST(program->bundles).slot_count,
           strings = program->strings.by_id.count;
    if (!reader_check_limit(reader, offset, program->slots.count, MAX_SLOTS, "slots") ||
        !reader_check_limit(reader, offset, in_bundle, MAX_BUNDLE_SLOTS, "slots in a bundle") ||
        !reader_check_limit(reader, offset, program->keys.count, MAX_SLOTS, "debug keys") ||
        !reader_check_limit(reader, offset, strings, MAX_STRINGS, "names and notes"))
        return false;
    wrap_addresses(&slot, reader->machine->scratch_words);
    reader->wrapped |= slot.wrapped;
    program_add_slot_from(program, slot, origin);
    return true;
}

static bool writes_under_other_spelling(const Program *program, const Slot *wrapped) {
    Span ours = slot_access(wrapped).write;
    BUNDLE_EACH (other, program, &ARRAY_LAST(program->bundles))
        if (!(other->wrapped & 1) && spans_overlap(ours, slot_access(other).write))
            return true;
    return false;
}

static Slot refuse_spelling(const ProgramReader *reader, Slot slot) {
    for (unsigned i = 0; i < MAX_OPERANDS; i++)
        slot.operands[i] -= slot.wrapped >> i & 1 ? reader->machine->scratch_words : 0;
    Text json = {0};
    slot_print_json(&json, reader->program, &slot);
    slot = slot_invalid(reader->program, slot.engine, text_string(&json),
                        "one word is written under both its negative and its positive address "
                        "(upstream tolerates this)");
    text_free(&json);
    return slot;
}

void reader_close_bundle(ProgramReader *reader) {
    Program *program = reader->program;
    if (!reader->wrapped)
        return;
    reader->wrapped = false;
    for (size_t i = ARRAY_LAST(program->bundles).first_slot; i < program->slots.count; i++) {
        Slot *slot = &program->slots.items[i];
        if (slot->wrapped & 1 && writes_under_other_spelling(program, slot))
            *slot = refuse_spelling(reader, *slot);
    }
}
