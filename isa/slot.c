// What one slot touches, and how it reads as text.
#include "isa/program.h"

bool slot_target(const Slot *slot, uint32_t pc, uint32_t *target) {
    switch (slot->op) {
    case OP_JUMP:
        *target = slot->operands[0];
        return true;
    case OP_COND_JUMP:
        *target = slot->operands[1];
        return true;
    case OP_COND_JUMP_REL:
        *target = pc + 1 + slot->operands[1];
        return true;
    default:
        return false;
    }
}

int64_t slot_number(const Slot *slot, unsigned index) {
    uint32_t word = slot->operands[index];
    return slot->op == OP_CONST && index == 1 ? (int64_t)word : (int32_t)word;
}

void scratch_format(Text *text, const Program *program, uint32_t address) {
    const ScratchName *name = program_name_at(program, address);
    if (!name) {
        text_add_char(text, 's');
        text_add_integer(text, (int32_t)address);
        return;
    }
    text_add(text, program_string(program, name->name));
    if (name->length > 1) {
        text_add_char(text, '[');
        text_add_integer(text, address - name->address);
        text_add_char(text, ']');
    }
}

void debug_key_format(Text *text, DebugKey key) {
    text_add_char(text, '[');
    text_add_integer(text, key.round);
    text_add(text, ", ");
    text_add_integer(text, key.walker);
    text_add(text, ", \"");
    text_add(text, walk_value_name(key.value));
    text_add_char(text, '"');
    if (walk_value_is_stage(key.value)) {
        text_add(text, ", ");
        text_add_integer(text, key.value - WALK_HASH_STAGE);
    }
    text_add_char(text, ']');
}

void operand_format(Text *text, const Program *program, const Slot *slot, unsigned index) {
    Role role = op_table[slot->op].roles[index];
    uint32_t operand = slot->operands[index];
    if (role_words(role)) {
        // A whole named vector needs no lane number.
        const ScratchName *name = program_name_at(program, operand);
        bool whole = name && name->address == operand && name->length == VLEN &&
                     (role_words(role) == VLEN || slot->op == OP_LOAD_OFFSET);
        if (whole)
            text_add(text, program_string(program, name->name));
        else
            scratch_format(text, program, operand);
    } else if (role == ROLE_KEY || role == ROLE_VKEY) {
        debug_key_format(text, program->keys.items[operand]);
        text_add(text, role == ROLE_VKEY ? "..." : "");
    } else if (role == ROLE_IMMEDIATE && llabs(slot_number(slot, index)) >= 1 << 20) {
        text_printf(text, "0x%08X", operand);
    } else {
        text_add_integer(text, slot_number(slot, index));
    }
}

void slot_format(Text *text, const Program *program, const Slot *slot) {
    if (slot->op == OP_NOTE || slot->op == OP_INVALID) {
        text_add(text, program_string(program, slot->operands[OPERAND_JSON]));
        return;
    }
    text_add(text, op_table[slot->op].name);
    for (unsigned i = 0; i < op_table[slot->op].operand_count; i++) {
        if (i)
            text_add_char(text, ',');
        text_add_char(text, ' ');
        operand_format(text, program, slot, i);
    }
}
