#include "judge/diagnosis/repair.h"

#include "judge/diagnosis/progress.h"

bool repair_covers(const Repair *repair, const Program *program, uint32_t slot) {
    const Slot *own = &program->slots.items[repair->slot], *other = &program->slots.items[slot];
    if (repair->scope == SCOPE_SLOT || own->op != other->op)
        return slot == repair->slot;
    Origin a = program_origin(program, repair->slot), b = program_origin(program, slot);
    if (a.line != b.line || a.caller != b.caller)
        return false;
    // With neither a line nor a constant to go by, only copies are alike.
    uint8_t compared = a.line || repair->constants ? repair->constants : UINT8_MAX;
    for (unsigned i = 0; repair->scope == SCOPE_ALIKE && i < op_table[own->op].operand_count; i++)
        if (compared >> i & 1 && own->operands[i] != other->operands[i])
            return false;
    return true;
}

EventId repair_partner(const Recording *recording, const Repair *repair) {
    if (repair->kind != REPAIR_ORDER)
        return NO_EVENT;
    if (repair->wanted > repair->read)
        return recording->values.items[repair->wanted].producer;
    // The first to write over the wanted value.
    const Value *values = recording->values.items, *wanted = &values[repair->wanted];
    ValueId next = repair->wanted + 1;
    while (values[next].address != wanted->address || values[next].in_memory != wanted->in_memory)
        next++;
    return values[next].producer;
}

void value_format_place(Text *text, const Recording *recording, ValueId value) {
    const Value *word = &recording->values.items[value];
    if (word->in_memory)
        text_printf(text, "memory word %u", (uint32_t)word->address);
    else
        scratch_format(text, recording->program, word->address);
}

static void add_number(Text *text, uint32_t number) {
    enum { MAX_DECIMAL = 1 << 20 };
    if (number < MAX_DECIMAL || -number < MAX_DECIMAL)
        text_printf(text, "%d", (int32_t)number);
    else
        text_printf(text, "0x%08X", number);
}

static void add_order(Text *text, const Recording *recording, const Repair *repair) {
    const Event *reader = &recording->events.items[repair->event];
    const Event *writer = &recording->events.items[repair_partner(recording, repair)];
    const char *engine = engine_names[event_engine(writer)];
    text_add(text, "it reads ");
    value_format_place(text, recording, repair->read);
    if (writer->cycle == reader->cycle)
        text_printf(text, " in the same cycle as %s slot %u writes it, so it gets the old value",
                    engine, writer->position);
    else if (repair->wanted > repair->read)
        text_printf(text, " too early, before pc %u, %s slot %u writes it", writer->pc, engine,
                    writer->position);
    else
        text_printf(text, " too late, after pc %u, %s slot %u has overwritten it", writer->pc,
                    engine, writer->position);
    text_add(text, repair->wanted > repair->read ? "; the new value" : "; the earlier value");
}

static const char *use_of_constant(Op op, uint32_t index) {
    if (op_reads_memory(op) || op_writes_memory(op))
        return op_reads_memory(op) ? "loads from address" : index ? "stores" : "stores to address";
    switch (op_scalar_form(op)) {
    case OP_CONST:
        return "makes";
    case OP_ADD:
    case OP_ADD_IMM:
        return "adds";
    case OP_MULTIPLY_ADD:
        return index == 3 ? "adds" : "multiplies by";
    case OP_MUL:
        return "multiplies by";
    case OP_SHL:
    case OP_SHR:
        return index == 2 ? "shifts by" : "shifts";
    case OP_LT:
    case OP_EQ:
        return "compares with";
    default:
        return "uses";
    }
}

static void add_constant(Text *text, const Recording *recording, const Repair *repair) {
    const Slot *slot = &recording->program->slots.items[repair->slot];
    text_printf(text, "it %s ", use_of_constant(slot->op, repair->index));
    if (repair->read == NO_VALUE) {
        add_number(text, slot->operands[repair->index]);
    } else {
        add_number(text, recording->values.items[repair->read].word);
        text_add(text, " (");
        value_format_place(text, recording, repair->read);
        text_add(text, recording->values.items[repair->read].producer == NO_EVENT
                           ? ", which nothing has written)"
                           : ")");
    }
    text_add(text, "; ");
    add_number(text, repair->number);
}

static void add_change(Text *text, const Recording *recording, const Repair *repair) {
    const Program *program = recording->program;
    const Slot *slot = &program->slots.items[repair->slot];
    Slot changed = *slot;
    switch (repair->kind) {
    case REPAIR_ORDER:
        add_order(text, recording, repair);
        break;
    case REPAIR_CONSTANT:
        add_constant(text, recording, repair);
        break;
    case REPAIR_SWAP:
        text_add(text, "swapping ");
        operand_format(text, program, slot, repair->index);
        text_add(text, " and ");
        operand_format(text, program, slot, repair->number);
        break;
    case REPAIR_OPERATION:
        text_printf(text, "%s %s in place of %s %s", engine_names[op_table[repair->number].engine],
                    op_table[repair->number].name, engine_names[slot->engine],
                    op_table[slot->op].name);
        break;
    default:
        changed.operands[repair->index] = repair->number;
        text_add(text, repair->kind == REPAIR_OPERAND ? "reading " : "writing ");
        operand_format(text, program, &changed, repair->index);
        text_add(text, " in place of ");
        operand_format(text, program, slot, repair->index);
    }
}

void repair_format(Text *text, const Recording *recording, const Repair *repair, Benefit benefit) {
    if (repair->kind == REPAIR_MISSING) {
        text_add(text, "slots like it fill the other lanes of a vector, but none fills ");
        value_format_place(text, recording, repair->read);
        text_add(text, " before it is read");
        return;
    }
    add_change(text, recording, repair);
    if (benefit.slots > 1)
        text_printf(text, ", in all %s slots %s,", grouped(benefit.slots).chars,
                    repair->scope == SCOPE_LINE ? "of its line" : "like it");
    if (benefit.help >= MENDS_THIS_INPUT) {
        text_add(text, benefit.help == MENDS_ALL_INPUTS
                           ? " makes the kernel right on the inputs tried"
                           : " makes this run right");
    } else if (benefit.words) {
        text_printf(text, " makes %s more word%s right", grouped(benefit.words).chars,
                    plural(benefit.words));
    } else {
        text_printf(text, " takes %s walker%s further (walker %u to ",
                    grouped(benefit.walkers).chars, plural(benefit.walkers), benefit.walker);
        step_format(text, benefit.step);
        text_add_char(text, ')');
    }
}
