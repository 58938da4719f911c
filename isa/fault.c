#include "isa/fault.h"

#include "isa/origin.h"

#include <inttypes.h>
#include <stdio.h>

bool fault_set(Fault *fault, FaultKind kind, uint32_t pc, int32_t slot, const char *format, ...) {
    *fault = (Fault){.kind = kind, .pc = pc, .slot = slot, .lane = NOWHERE, .scratch = NOWHERE};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->message, sizeof fault->message, format, arguments);
    va_end(arguments);
    return false;
}

static bool check_operand(const Slot *slot, unsigned index, const Machine *machine, uint32_t pc,
                          int32_t slot_index, Fault *fault) {
    Span span = slot_span(slot, index);
    int64_t first = (int32_t)span.address, length = span.length, words = machine->scratch_words;
    if (!length || (first >= 0 && first + length <= words))
        return true;
    int64_t lane = first >= 0 && first < words ? words - first : 0;
    bool tolerated = first < 0 && first + length > 0;
    bool side = (slot->op == OP_SELECT || slot->op == OP_VSELECT) && index >= 2;
    fault_set(fault, FAULT_SCRATCH_RANGE, pc, slot_index,
              "scratch address %" PRId64 " is outside 0..%" PRId64 "%s", first + lane, words - 1,
              tolerated ? " (upstream tolerates a vector that straddles address 0)"
              : side    ? " (upstream tolerates this while that side is not chosen)"
                        : "");
    fault->lane = length > 1 ? (int32_t)lane : NOWHERE;
    return false;
}

bool bundle_check(const Program *program, uint32_t pc, const Machine *machine, Fault *fault) {
    const Bundle *bundle = &program->bundles.items[pc];
    uint32_t used[ENGINE_COUNT] = {0};
    for (uint32_t i = bundle->first_slot; i < bundle->first_slot + bundle->slot_count; i++) {
        const Slot *slot = &program->slots.items[i];
        if (slot->engine == ENGINE_DEBUG)
            continue;
        uint32_t limit = machine->slots[slot->engine];
        if (used[slot->engine]++ == limit) {
            uint32_t count = 0;
            BUNDLE_EACH (other, program, bundle)
                count += other->engine == slot->engine;
            return fault_set(fault, FAULT_TOO_MANY_SLOTS, pc, (int32_t)i,
                             "the bundle has %u %s slots, but the machine has %u", count,
                             engine_names[slot->engine], limit);
        }
        if (slot->op == OP_INVALID)
            return fault_set(fault, FAULT_INVALID_SLOT, pc, (int32_t)i, "%s",
                             program_string(program, slot->operands[OPERAND_REASON]));
        for (unsigned operand = 0; operand < op_table[slot->op].operand_count; operand++)
            if (!check_operand(slot, operand, machine, pc, (int32_t)i, fault))
                return false;
    }
    return true;
}

SlotBounds slot_bounds(const Machine *machine) {
    SlotBounds bounds;
    uint32_t past = machine->scratch_words + 1;
    for (Op op = 0; op < OP_COUNT; op++) {
        for (unsigned i = 0; i < MAX_OPERANDS; i++) {
            uint32_t words = role_words(op_table[op].roles[i]);
            bounds.masks[op][i] = words ? UINT32_MAX : 0;
            bounds.ends[op][i] = words ? past - MIN(words, past) : op != OP_INVALID;
        }
    }
    memcpy(bounds.slots, machine->slots, sizeof bounds.slots);
    return bounds;
}

bool bundle_is_within(const Program *program, const Bundle *bundle, const SlotBounds *bounds) {
    const Slot *slots = program->slots.items;
    uint32_t outside[MAX_OPERANDS] = {0};
    for (size_t i = bundle->first_slot, end = i + bundle->slot_count; i < end; i++) {
        const Slot *slot = &slots[i];
        if (slot->engine == ENGINE_DEBUG)
            continue;
        // An engine's slots stand together.
        size_t one_too_many = i + bounds->slots[slot->engine];
        if (one_too_many < end && slots[one_too_many].engine == slot->engine)
            return false;
        uint32_t offset = slot->op == OP_LOAD_OFFSET ? slot->operands[2] : 0;
        for (unsigned j = 0; j < MAX_OPERANDS; j++)
            outside[j] |= ((slot->operands[j] + offset) & bounds->masks[slot->op][j]) >=
                          bounds->ends[slot->op][j];
    }
    return !(outside[0] | outside[1] | outside[2] | outside[3]);
}

uint32_t slot_position(const Program *program, uint32_t pc, uint32_t slot_index) {
    const Slot *slots = program->slots.items;
    uint32_t position = 0;
    for (uint32_t i = program->bundles.items[pc].first_slot; i < slot_index; i++)
        position += slots[i].engine == slots[slot_index].engine;
    return position;
}

void fault_format(Text *text, const Program *program, const Fault *fault) {
    const Slot *slot = fault->slot == NOWHERE ? NULL : &program->slots.items[fault->slot];
    text_printf(text, "cycle %" PRIu64 ", pc %u", fault->cycle, fault->pc);
    if (slot)
        text_printf(text, ", %s slot %u", engine_names[slot->engine],
                    slot_position(program, fault->pc, (uint32_t)fault->slot));
    if (fault->lane != NOWHERE)
        text_printf(text, ", lane %d", fault->lane);
    text_printf(text, ": %s", fault->message);
    if (fault->scratch != NOWHERE) {
        text_add(text, " (from ");
        scratch_format(text, program, (uint32_t)fault->scratch);
        text_add_char(text, ')');
    }
    if (slot) {
        text_printf(text, "\n    %s ", engine_names[slot->engine]);
        slot_format(text, program, slot);
        origin_format_block(text, program, program_origin(program, (uint32_t)fault->slot), "    ");
    }
}
