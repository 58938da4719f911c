// Which slots a repair is spread over. spread.c says how.
#include "judge/diagnosis/spread.h"
#include "support/sort.h"

static int by_line(const void *left, const void *right) {
    const SlotTraits *a = left, *b = right;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    if (a->serial != b->serial)
        return a->serial < b->serial ? -1 : 1;
    return a->slot < b->slot ? -1 : 1;
}

static uint32_t sources_of(const History *history, const Event *event) {
    uint32_t hash = 0;
    Inputs inputs = event_inputs(history->recording, event);
    for (uint32_t i = 0; i < inputs.count; i++) {
        const Event *maker = history_maker(history, inputs.items[i]);
        bool is_made = maker && !history->is_constant[inputs.items[i]];
        hash = hash * (OP_COUNT + 1) + (is_made ? 1U + op_scalar_form(maker->op) : 0);
    }
    return hash;
}

// Slots that work on a walker long after it went wrong are at no step.
static uint32_t step_of(const History *history, uint32_t slot) {
    const Event *event = history_first_run(history, slot);
    if (!history->diagnosis->marks)
        return 0;
    Inputs inputs = event_inputs(history->recording, event);
    uint32_t step = 0;
    for (uint32_t i = 0; i < inputs.count; i++) {
        Mark mark = history->diagnosis->marks[inputs.items[i]];
        if (mark.walker != NO_WALKER && mark.distance < PART_DISTANCE)
            step = MAX(step, 1U + mark.step * PART_DISTANCE + mark.distance);
    }
    return step;
}

static SlotTraits traits_of(const History *history, uint32_t slot) {
    Origin origin = history_origin(history, slot);
    return (SlotTraits){slot,
                        origin.line,
                        origin.caller,
                        origin.serial,
                        sources_of(history, history_first_run(history, slot)),
                        step_of(history, slot)};
}

Spreader spreader_make(const History *history) {
    return (Spreader){history, .lanes = NEW(uint8_t, history->recording->run.scratch_words)};
}

void spreader_free(Spreader *self) {
    ARRAY_FREE(self->by_line);
    memory_free(self->lanes);
    ARRAY_FREE(self->own.slots);
    ARRAY_FREE(self->others.slots);
    ARRAY_FREE(self->distinct);
}

void spreader_list_lines(Spreader *self) {
    const Program *program = self->history->program;
    if (self->by_line.count)
        return;
    for (uint32_t slot = 0; slot < program->slots.count; slot++)
        if (self->history->first_run[slot] != NO_EVENT)
            ARRAY_PUSH(self->by_line, traits_of(self->history, slot));
    if (program->origins.count && self->by_line.count)
        qsort(self->by_line.items, self->by_line.count, sizeof(SlotTraits), by_line);
}

static bool have_alike_operands(const Repair *repair, const Slot *own, const Slot *other) {
    if (own->op != other->op &&
        (repair->scope & SAME_OPERATION || !op_is_pure(own->op) || !op_is_pure(other->op) ||
         memcmp(op_table[own->op].roles, op_table[other->op].roles, MAX_OPERANDS) != 0))
        return false;
    for (unsigned i = 0; repair->scope & SAME_CONSTANTS && i < MAX_OPERANDS; i++)
        if (repair->constants >> i & 1 && own->operands[i] != other->operands[i])
            return false;
    return true;
}

static bool have_traits(Scope scope, const SlotTraits *own, const SlotTraits *other) {
    return (!(scope & SAME_CALLER) || own->caller == other->caller) &&
           (!(scope & SAME_SOURCES) || own->sources == other->sources) &&
           (!(scope & SAME_STEP) || own->step == other->step);
}

// In `by_line`, the first slot of that line or a later one.
static size_t line_start(const Spreader *self, uint32_t line) {
    return ARRAY_COUNT_BELOW(self->by_line, line, line);
}

static void list_other_width(Spreader *self, const Repair *repair, const SlotTraits *own,
                             SlotList *list) {
    const Slot *slots = self->history->program->slots.items;
    Op op = op_other_width(slots[repair->slot].op);
    if (!own->caller || !op_is_pure(op) || op == slots[repair->slot].op)
        return;
    ARRAY_EACH (const SlotTraits, other, self->by_line)
        if (have_traits(repair->scope, own, other) && slots[other->slot].op == op)
            ARRAY_PUSH(*list, other->slot);
    self->work += self->by_line.count;
}

static void list_slots(Spreader *self, const Repair *repair, SlotList *list) {
    const Slot *slots = self->history->program->slots.items;
    spreader_list_lines(self);
    SlotTraits own = traits_of(self->history, repair->slot);
    size_t start = line_start(self, own.line), end = line_start(self, own.line + 1);
    for (const SlotTraits *other = self->by_line.items + start; other < self->by_line.items + end;
         other++)
        if (have_traits(repair->scope, &own, other) &&
            have_alike_operands(repair, &slots[repair->slot], &slots[other->slot]))
            ARRAY_PUSH(*list, other->slot);
    self->work += end - start;
    if (repair->scope & EITHER_WIDTH)
        list_other_width(self, repair, &own, list);
}

static const SlotList *select_slots(Spreader *self, const Repair *repair, Selection *kept) {
    uint8_t constants = repair->scope & SAME_CONSTANTS ? repair->constants : 0;
    if (kept->slots.count && kept->slot == repair->slot && kept->scope == repair->scope &&
        kept->constants == constants)
        return &kept->slots;
    *kept = (Selection){kept->slots, repair->slot, repair->scope, .constants = constants};
    kept->slots.count = 0;
    if (repair->scope & SAME_SLOT)
        ARRAY_PUSH(kept->slots, repair->slot);
    else
        list_slots(self, repair, &kept->slots);
    return &kept->slots;
}

const SlotList *spreader_slots(Spreader *self, const Repair *repair) {
    return select_slots(self, repair, &self->own);
}

size_t spreader_needed(Spreader *self, Horizon horizon) {
    Selection *own = &self->own;
    if (horizon.cycle == UINT64_MAX || self->history->has_jumps)
        return own->slots.count;
    if (own->horizon.cycle == horizon.cycle && own->horizon.positions == horizon.positions)
        return own->needed;
    own->horizon = horizon;
    for (own->needed = own->slots.count; own->needed; own->needed--) {
        uint32_t slot = own->slots.items[own->needed - 1];
        if ((horizon.positions ? horizon.positions[slot]
                               : history_first_run(self->history, slot)->cycle) <= horizon.cycle)
            break;
    }
    return own->needed;
}

const SlotList *spreader_others(Spreader *self, EventId event) {
    Repair like = repair_of_event(self->history, event, REPAIR_REMOVAL, 0, 0);
    bool has_line = history_origin(self->history, like.slot).line;
    like.scope = SAME_OPERATION | (has_line ? SAME_CALLER : SAME_SOURCES);
    return select_slots(self, &like, &self->others);
}
