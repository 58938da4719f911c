#include "judge/diagnosis/repair.h"

#include "isa/origin.h"

Repair repair_of_event(const History *history, EventId event, RepairKind kind, uint32_t index,
                       uint32_t number) {
    return (Repair){kind,  SAME_SLOT, RULE_SAME, event,    history->events[event].slot,
                    index, number,    NO_VALUE,  NO_VALUE, .fellow = NO_SLOT};
}

// By all walkers, as a constant or a node that is loaded once is.
static bool is_shared(const History *history, ValueId value) {
    const Event *maker = history_maker(history, value);
    return history->is_constant[value] || (maker && maker->op == OP_VBROADCAST);
}

Repair repair_of(const History *history, ValueId value, RepairKind kind, uint32_t index,
                 uint32_t number) {
    Repair repair = repair_of_event(history, history->values[value].producer, kind, index, number);
    Inputs inputs = value_inputs(history->recording, value);
    for (uint32_t i = 0; i < inputs.count; i++) {
        uint32_t operand = operand_index(history->events[repair.event].op, i);
        if (operand == index &&
            (kind == REPAIR_ORDER || !history->values[inputs.items[i]].in_memory))
            repair.read = inputs.items[i];
        if (is_shared(history, inputs.items[i]) && !history->values[inputs.items[i]].in_memory)
            repair.constants |= 1U << operand;
    }
    // A constant belongs to the slots that share it.
    if (kind == REPAIR_CONSTANT)
        repair.constants = (uint8_t)(1U << index);
    return repair;
}

Repair repair_wanting(const History *history, Repair repair, ValueId wanted) {
    const Event *maker = history_maker(history, wanted);
    repair.wanted = wanted;
    repair.fellow = maker ? maker->slot : NO_SLOT;
    return repair;
}

Op op_other_width(Op op) {
    static const Op pairs[][2] = {
        {OP_LOAD, OP_VLOAD}, {OP_STORE, OP_VSTORE}, {OP_SELECT, OP_VSELECT}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (op == pairs[i][0] || op == pairs[i][1])
            return pairs[i][op == pairs[i][0]];
    return op_is_scalar_binary(op) ? op_vector_form(op) : op_scalar_form(op);
}

EventId repair_partner(const History *history, const Repair *repair) {
    // The slot that makes the wanted value, or else the first to write over it.
    bool is_early = repair->wanted > repair->read;
    return history->values[is_early ? repair->wanted : history->later[repair->wanted]].producer;
}

bool repair_is_same_cycle(const History *history, const Repair *repair) {
    return history->events[repair_partner(history, repair)].cycle ==
           history->events[repair->event].cycle;
}

bool repair_is_overwrite(const History *history, const Repair *repair) {
    const Event *partner = &history->events[repair_partner(history, repair)];
    uint32_t writer = program_origin(history->program, partner->slot).serial;
    return repair->wanted < repair->read && writer &&
           writer < program_origin(history->program, repair->slot).serial;
}

void repair_format_order(Text *text, const History *history, const Repair *repair) {
    EventId partner = repair_partner(history, repair);
    const Event *writer = &history->events[partner];
    text_add(text, "it reads ");
    history_format_place(text, history, repair->read);
    if (repair_is_same_cycle(history, repair)) {
        text_printf(text, " in the same cycle as %s slot %u writes it, so it gets the old value",
                    engine_names[event_engine(writer)], writer->position);
        return;
    }
    bool is_early = repair->wanted > repair->read;
    text_add(text, is_early ? " too early, before " : " too late, after ");
    history_format_slot(text, history, partner);
    text_add(text, is_early ? " writes it" : " has overwritten it");
}

// Told of the writer.
static void add_overwrite(Text *text, const History *history, const Repair *repair) {
    const Event *writer = &history->events[repair_partner(history, repair)];
    const Value *first = &history->values[writer->first_write];
    const ScratchName *name =
        first->in_memory ? NULL : program_name_at(history->program, first->address);
    if (name && history->values[repair->read].address >= name->address + name->length) {
        history_format_size(text, history, name);
        text_add(text, ", so ");
    }
    text_add(text, "it overwrites ");
    history_format_place(text, history, repair->read);
    text_add(text, " too early, before ");
    history_format_slot(text, history, repair->event);
    text_add(text, " has read it");
}

static const char *use_of_constant(Op op, uint32_t index) {
    if (op == OP_LOAD_OFFSET && index == 2)
        return "has the offset";
    if (op_reads_memory(op) || op_writes_memory(op))
        return op_reads_memory(op) ? "loads from address" : index ? "stores" : "stores to address";
    switch (op_scalar_form(op)) {
    case OP_JUMP:
    case OP_COND_JUMP:
        return "jumps to pc";
    case OP_COND_JUMP_REL:
        return "jumps by";
    case OP_VBROADCAST:
        return "broadcasts";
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

// A word of the input is no constant, and is told by where it comes from.
static void add_new_constant(Text *text, const History *history, uint32_t word) {
    uint32_t node = word_is_large(word) ? history_node_of(history, word) : NO_NODE;
    if (node == NO_NODE)
        word_format(text, word);
    else
        text_printf(text, "the value of node %u", node);
}

// The line that asked for a constant, if that is another.
static void add_maker_line(Text *text, const History *history, const Repair *repair) {
    const Program *program = history->program;
    const Event *maker = history_maker(history, repair->read);
    if (!maker) {
        text_add(text, ", which nothing has written");
        return;
    }
    Origin user = program_origin(program, repair->slot);
    uint32_t line = history_asking_line(history, maker->slot);
    if (!line || line == user.line || line == user.caller)
        return;
    text_add(text, ", set at ");
    line_format(text, program, line);
}

static void add_constant(Text *text, const History *history, const Repair *repair) {
    const Slot *slot = &history->program->slots.items[repair->slot];
    text_printf(text, "it %s ", use_of_constant(slot->op, repair->index));
    if (repair->read == NO_VALUE) {
        word_format(text, slot->operands[repair->index]);
    } else {
        word_format(text, history->values[repair->read].word);
        text_add(text, " (");
        history_format_place(text, history, repair->read);
        add_maker_line(text, history, repair);
        text_add_char(text, ')');
    }
    text_add(text, "; ");
    add_new_constant(text, history, repair->number);
}

static void add_result(Text *text, const Repair *repair) {
    bool subtracts = repair->index == OP_ADD && -repair->number <= UINT16_MAX;
    text_add(text, subtracts                 ? "its result minus "
                   : repair->index == OP_ADD ? "its result plus "
                   : repair->index == OP_XOR ? "its result xor "
                                             : "its result times ");
    word_format(text, subtracts ? -repair->number : repair->number);
}

static void add_change(Text *text, const History *history, const Repair *repair) {
    const Program *program = history->program;
    const Slot *slot = &program->slots.items[repair->slot];
    Slot changed = *slot;
    switch (repair->kind) {
    case REPAIR_ORDER:
        (repair_is_overwrite(history, repair) ? add_overwrite : repair_format_order)(text, history,
                                                                                     repair);
        text_add(text, repair->wanted > repair->read ? "; the new value" : "; the earlier value");
        break;
    case REPAIR_CONSTANT:
        add_constant(text, history, repair);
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
    case REPAIR_REMOVAL:
        text_add(text, "leaving it out");
        break;
    case REPAIR_RESULT:
        add_result(text, repair);
        break;
    default:
        changed.operands[repair->index] = repair->number;
        text_add(text, op_table[slot->op].roles[repair->index] == ROLE_OFFSET ? "offset "
                       : repair->kind == REPAIR_OPERAND                       ? "reading "
                                                                              : "writing ");
        operand_format(text, program, &changed, repair->index);
        text_add(text, " in place of ");
        operand_format(text, program, slot, repair->index);
    }
}

void benefit_format(Text *text, Benefit benefit) {
    if (benefit.help >= MENDS_THIS_INPUT) {
        text_add(text, benefit.help == MENDS_ALL_INPUTS
                           ? "makes the kernel right on the inputs tried"
                           : "makes this run right");
    } else if (benefit.words) {
        text_printf(text, "makes %s more word%s right", grouped(benefit.words).chars,
                    plural(benefit.words));
    } else {
        text_printf(text, "takes %s walker%s further (walker %u to ",
                    grouped(benefit.walkers).chars, plural(benefit.walkers), benefit.walker);
        step_format(text, benefit.step);
        text_add_char(text, ')');
    }
}

void repair_format(Text *text, const History *history, const Repair *repair, Benefit benefit) {
    add_change(text, history, repair);
    if (benefit.slots > 1)
        text_printf(text, ", %s all %s slots like it,",
                    repair->rule == RULE_SAME    ? "in"
                    : repair->rule == RULE_LANE  ? "and so on by lane in"
                    : repair->rule == RULE_SCALE ? "and steps of that size in"
                                                 : "and likewise in",
                    grouped(benefit.slots).chars);
    text_add_char(text, ' ');
    benefit_format(text, benefit);
}
