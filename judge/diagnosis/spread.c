#include "judge/diagnosis/spread.h"

static void start_lanes(Spreader *self) {
    memset(self->lanes, 0, self->history->recording->run.scratch_words);
}

// For each slot of the scope in turn. A load_offset's lanes share their destination.
static uint32_t next_lane(Spreader *self, const Slot *slot, uint32_t index) {
    bool is_offset = op_table[slot->op].roles[index] == ROLE_OFFSET;
    uint32_t address = slot->operands[is_offset ? 0 : index];
    return self->lanes[address % self->history->recording->run.scratch_words]++ % VLEN;
}

static uint64_t time_made(const Program *program, uint32_t slot) {
    return (uint64_t)program_origin(program, slot).serial << 32 | slot;
}

// Of the fellows, the last before a slot or the first after it, as it is for the repair's own. A
// slot that is its own fellow follows another of its operands.
static size_t nearest_fellow(const Spreader *self, const Repair *repair, uint32_t slot,
                             size_t *passed) {
    const Program *program = self->history->program;
    while (*passed < self->others.slots.count &&
           time_made(program, self->others.slots.items[*passed]) < time_made(program, slot))
        ++*passed;
    return *passed - (time_made(program, repair->fellow) < time_made(program, repair->slot));
}

// Eight scalar slots may go with one vector slot. A slot with no fellow stays as it is.
static bool follow_fellows(Spreader *self, const Repair *repair, Patch *patch) {
    const Slot *slots = self->history->program->slots.items;
    const SlotList *fellows = spreader_others(self, self->history->first_run[repair->fellow]);
    size_t own = slot_list_find(&self->own.slots, repair->slot),
           fellow = slot_list_find(fellows, repair->fellow);
    size_t each = 2 * self->own.slots.count > VLEN * fellows->count ? VLEN : 1,
           stride = 2 * fellows->count > VLEN * self->own.slots.count ? VLEN : 1, passed = 0;
    uint32_t lanes = slots[repair->slot].op == OP_LOAD_OFFSET ? 1 : (uint32_t)each;
    uint32_t apart = repair->number - (uint32_t)own % lanes -
                     slots[repair->fellow].operands[repair->fellow_index];
    for (size_t i = 0; i < patch->edits.count; i++) {
        SlotEdit *edit = &patch->edits.items[i];
        size_t at = repair->rule == RULE_PAIR ? fellow + (i / each - own / each) * stride
                                              : nearest_fellow(self, repair, edit->index, &passed);
        if (at < fellows->count)
            edit->slot.operands[repair->index] =
                slots[fellows->items[at]].operands[repair->fellow_index] + apart +
                (uint32_t)i % lanes;
    }
    return true;
}

// As where each round goes through all the groups.
static bool cycle_through_fellows(Spreader *self, const Repair *repair, Patch *patch) {
    const Slot *slots = self->history->program->slots.items;
    const SlotList *fellows = spreader_others(self, self->history->first_run[repair->fellow]);
    size_t first = 0, own = slot_list_find(&self->own.slots, repair->slot);
    start_lanes(self);
    self->distinct.count = 0;
    ARRAY_EACH (const uint32_t, fellow, *fellows) {
        Span span = slot_span(&slots[*fellow], repair->fellow_index);
        if (self->lanes[span.address])
            continue;
        self->lanes[span.address] = 1;
        if (span.address == slot_span(&slots[repair->fellow], repair->fellow_index).address)
            first = self->distinct.count;
        ARRAY_PUSH(self->distinct, *fellow);
    }
    self->work += fellows->count;
    size_t count = self->distinct.count;
    if (!count)
        return false;
    const Slot *slot = &slots[repair->slot];
    size_t each = slot_span(&slots[repair->fellow], repair->fellow_index).length >
                              slot_span(slot, repair->index).length &&
                          slot->op != OP_VBROADCAST
                      ? VLEN
                      : 1;
    uint32_t lanes = slot->op == OP_LOAD_OFFSET ? 1 : (uint32_t)each;
    uint32_t apart = repair->number - (uint32_t)own % lanes -
                     slots[repair->fellow].operands[repair->fellow_index];
    for (size_t i = 0; i < patch->edits.count; i++) {
        size_t at = (first + i / each + count - own / each % count) % count;
        patch->edits.items[i].slot.operands[repair->index] =
            slots[self->distinct.items[at]].operands[repair->fellow_index] + apart +
            (uint32_t)i % lanes;
    }
    return true;
}

static bool change_addresses(Spreader *self, const Repair *repair, Patch *patch) {
    const Slot *slots = self->history->program->slots.items;
    uint32_t shift = repair->number - slots[repair->slot].operands[repair->index],
             first = slots[self->own.slots.items[0]].operands[repair->index];
    if (repair->rule == RULE_FOLLOW || repair->rule == RULE_PAIR)
        return follow_fellows(self, repair, patch);
    if (repair->rule == RULE_CYCLE)
        return cycle_through_fellows(self, repair, patch);
    start_lanes(self);
    ARRAY_EACH (SlotEdit, edit, patch->edits) {
        uint32_t *operand = &edit->slot.operands[repair->index];
        if (repair->rule == RULE_SAME)
            *operand = repair->number;
        else if (repair->rule == RULE_SHIFT)
            *operand += shift;
        else if (repair->rule == RULE_SCALE)
            *operand = first + VLEN * (*operand - first);
        else if (repair->rule == RULE_LANE)
            *operand += next_lane(self, &edit->slot, repair->index);
        else
            *operand -= (uint32_t)(edit - patch->edits.items) % VLEN;
    }
    return true;
}

// In the slot's first run.
static uint32_t constant_of(const History *history, uint32_t slot, uint32_t index) {
    const Event *event = history_first_run(history, slot);
    const uint8_t *roles = op_table[event->op].roles;
    if (!role_reads(roles[index]))
        return history->program->slots.items[slot].operands[index];
    uint32_t at = 0;
    for (uint32_t i = 0; i < index; i++)
        at += role_reads(roles[i]) ? role_words(roles[i]) : 0;
    return history->values[event_reads(history->recording, event)[at]].word;
}

uint32_t spreader_first_constant(Spreader *self, const Repair *repair) {
    return constant_of(self->history, spreader_slots(self, repair)->items[0], repair->index);
}

static bool change_constants(const Spreader *self, const Repair *repair, Patch *patch) {
    const History *history = self->history;
    const Slot *own = &history->program->slots.items[repair->slot];
    uint32_t old = repair->read == NO_VALUE ? own->operands[repair->index]
                                            : history->values[repair->read].word;
    uint32_t first = constant_of(history, self->own.slots.items[0], repair->index);
    uint32_t factor = repair->rule == RULE_SHIFT;
    if (repair->rule == RULE_SCALE) {
        int64_t had = (int32_t)(old - first), needs = (int32_t)(repair->number - first);
        if (!had || needs % had)
            return false;
        factor = (uint32_t)(needs / had);
    }
    // An index is a constant only until the first hash is done.
    for (size_t i = 0; repair->read != NO_VALUE && i < patch->edits.count; i++)
        if (history->varying[patch->edits.items[i].index] >> repair->index & 1)
            return false;
    patch->formula = (Formula){factor, repair->number - old * factor, 0};
    patch->twist = repair->read == NO_VALUE ? TWIST_NONE : TWIST_INPUT;
    for (size_t i = 0; !patch->twist && i < patch->edits.count; i++) {
        uint32_t *operand = &patch->edits.items[i].slot.operands[repair->index];
        *operand = formula_apply(patch->formula, *operand);
    }
    return true;
}

// The lanes that were written with the wanted value go with it.
static void give_recorded_lanes(const History *history, const Repair *repair, Patch *patch) {
    const Event *event = &history->events[repair->event];
    const Value *wanted = &history->values[repair->wanted];
    Span span = slot_span(&history->program->slots.items[repair->slot], repair->index);
    if (wanted->in_memory)
        span = (Span){history_address(history, event), event->write_count};
    patch->twist = TWIST_RECORDED;
    for (uint32_t lane = 0; lane < span.length; lane++) {
        ValueId other = repair->wanted + span.address + lane - wanted->address;
        if (other == repair->wanted ||
            (other < history->recording->values.count && wanted->producer != NO_EVENT &&
             history->values[other].producer == wanted->producer)) {
            patch->lanes |= 1U << lane;
            patch->words[lane] = history->values[other].word;
        }
    }
    for (EventId id = history->first_run[repair->slot]; id < repair->event; id++)
        patch->earlier_runs += history->events[id].slot == repair->slot;
}

// One read can be given any value. All the reads of a line can only be moved past one write.
static bool change_order(Spreader *self, const Repair *repair, Patch *patch) {
    const History *history = self->history;
    if (repair->scope & SAME_SLOT) {
        give_recorded_lanes(history, repair, patch);
        return true;
    }
    if (repair_is_same_cycle(history, repair)) {
        patch->twist = TWIST_NEWER;
        return true;
    }
    patch->twist = TWIST_OLDER;
    const SlotList *writers = spreader_others(self, repair_partner(history, repair));
    ARRAY_EACH (const uint32_t, writer, *writers)
        ARRAY_PUSH(patch->writers, *writer);
    return history->earlier[repair->read] == repair->wanted;
}

static void change_slots(const Repair *repair, Op own, Patch *patch) {
    ARRAY_EACH (SlotEdit, edit, patch->edits) {
        Slot *slot = &edit->slot;
        if (repair->kind == REPAIR_SWAP) {
            uint32_t first = slot->operands[repair->index];
            slot->operands[repair->index] = slot->operands[repair->number];
            slot->operands[repair->number] = first;
        } else if (repair->kind == REPAIR_REMOVAL) {
            slot->op = OP_NOTE;
        } else {
            bool is_other_width = op_table[slot->op].engine != op_table[own].engine;
            slot->op = (uint8_t)(is_other_width ? op_other_width(repair->number) : repair->number);
        }
    }
}

static bool change(Spreader *self, const Repair *repair, Patch *patch) {
    switch (repair->kind) {
    case REPAIR_DESTINATION:
    case REPAIR_OPERAND:
        return change_addresses(self, repair, patch);
    case REPAIR_CONSTANT:
        return change_constants(self, repair, patch);
    case REPAIR_ORDER:
        return change_order(self, repair, patch);
    case REPAIR_RESULT:
        patch->twist = TWIST_OUTPUT;
        patch->formula = (Formula){repair->index == OP_MUL ? repair->number : 1,
                                   repair->index == OP_ADD ? repair->number : 0,
                                   repair->index == OP_XOR ? repair->number : 0};
        return true;
    default:
        change_slots(repair, self->history->program->slots.items[repair->slot].op, patch);
        return true;
    }
}

static bool has_rule(const Repair *repair) {
    if (repair->kind == REPAIR_CONSTANT)
        return repair->rule <= RULE_SCALE;
    if (!repair_is_of_address(repair))
        return repair->rule == RULE_SAME;
    if (repair->scope & EITHER_WIDTH) // the slots are then not in the order of their making
        return repair->rule == RULE_SHIFT;
    return repair->rule < RULE_FOLLOW || repair->fellow != NO_SLOT;
}

static bool is_within(const Slot *slot, uint32_t scratch_words) {
    for (unsigned i = 0; i < MAX_OPERANDS; i++) {
        Span span = slot_span(slot, i);
        if (span.length && (uint64_t)span.address + span.length > scratch_words)
            return false;
    }
    return true;
}

bool spreader_patch(Spreader *self, Repair *repair, Horizon horizon, Patch *patch) {
    enum { WORK_PER_EDIT = 4 };
    const Slot *slots = self->history->program->slots.items;
    if (!has_rule(repair))
        return false;
    *patch = (Patch){.edits = patch->edits, .writers = patch->writers, .operand = repair->index};
    patch->edits.count = patch->writers.count = 0;
    const uint32_t *scope = spreader_slots(self, repair)->items;
    size_t needed = spreader_needed(self, horizon);
    for (size_t i = 0; i < needed; i++)
        ARRAY_PUSH(patch->edits, (SlotEdit){scope[i], slots[scope[i]]});
    self->work += WORK_PER_EDIT * needed;
    if (!change(self, repair, patch))
        return false;
    bool is_address = repair_is_of_address(repair);
    size_t kept = 0;
    ARRAY_EACH (const SlotEdit, edit, patch->edits) {
        const Slot *slot = &edit->slot, *old = &slots[edit->index];
        if (!is_within(slot, self->history->recording->run.scratch_words) ||
            (is_address && edit->index == repair->slot &&
             slot->operands[repair->index] != repair->number))
            return false;
        if (patch->twist || slot->op != old->op ||
            memcmp(slot->operands, old->operands, sizeof old->operands) != 0)
            patch->edits.items[kept++] = *edit;
    }
    patch->edits.count = kept;
    bool is_immediate = repair->kind == REPAIR_CONSTANT && !patch->twist;
    if (kept && (is_address || is_immediate) &&
        slots[repair->slot].operands[repair->index] == repair->number) {
        repair->slot = patch->edits.items[0].index;
        repair->event = self->history->first_run[repair->slot];
        repair->number = patch->edits.items[0].slot.operands[repair->index];
        repair->read = repair->wanted = NO_VALUE;
    }
    return kept;
}
