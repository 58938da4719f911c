// Repairs that no replay of one lane can bear out, and that are run on their looks alone.
#include "judge/diagnosis/guesser.h"

enum { MAX_STEERING_JUMPS = 4, MAX_UNUSED_ADDRESSES = 24 };

// The same operation on one word for a vector, or on a vector for one word; or the one given.
static Op other_width(Op op) {
    static const Op pairs[][2] = {
        {OP_LOAD, OP_VLOAD}, {OP_STORE, OP_VSTORE}, {OP_SELECT, OP_VSELECT}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (op == pairs[i][0] || op == pairs[i][1])
            return pairs[i][op == pairs[i][0]];
    return op_is_scalar_binary(op) ? op_vector_form(op) : op_scalar_form(op);
}

// If the value was made by a slot that writes that many words.
static void guess_other_width(Guesser *self, ValueId value, uint32_t words) {
    EventId maker = value == NO_VALUE ? NO_EVENT : value_at(self, value)->producer;
    const Event *event = maker == NO_EVENT ? NULL : &self->recording->events.items[maker];
    if (event && event->write_count == words && other_width(event->op) != event->op)
        guess_keep(self, guess_repair(self, value, REPAIR_OPERATION, 0, other_width(event->op)),
                   PLAUSIBLE);
}

void hunch_near_destinations(Guesser *self, ValueId written) {
    guess_other_width(self, written, VLEN);
    for (size_t i = 0; i < COUNT_OF(slips) && !value_at(self, written)->in_memory; i++) {
        Repair repair = guess_repair(self, written, REPAIR_DESTINATION, 0, 0);
        repair.number = slot_of(self, &repair)->operands[0] + (uint32_t)slips[i];
        guess_keep(self, repair, PLAUSIBLE);
    }
}

void hunch_widening(Guesser *self, bool in_memory, uint32_t address, ValueId stale) {
    ValueId latest = NO_VALUE;
    for (uint32_t back = 1; back < VLEN && back <= address; back++) {
        ValueId below = in_memory ? recording_holds(self->recording, true, address - back)
                                  : self->scratch[address - back];
        if (below != NO_VALUE && (latest == NO_VALUE || below > latest))
            latest = below;
    }
    if (stale == NO_VALUE || value_at(self, stale)->producer == NO_EVENT || latest > stale)
        guess_other_width(self, latest, 1);
}

void hunch_other_pointers(Guesser *self) {
    enum { MAX_POINTERS = 6 };
    ValueId buried = self->history->earlier[self->value];
    if (buried == NO_VALUE || value_at(self, buried)->last_read != NEVER)
        return;
    uint32_t found = 0;
    for (EventId id = value_at(self, self->value)->producer; id-- && found < MAX_POINTERS;) {
        const Event *event = &self->recording->events.items[id];
        if (!op_reads_memory(event->op) || event->write_count != self->event->write_count)
            continue;
        guess_keep(self,
                   guess_repair(self, self->value, REPAIR_OPERAND, 0,
                                value_at(self, event_reads(self->recording, event)[0])->address),
                   PLAUSIBLE);
        found++;
    }
}

// The operand of the fault may be stale, because the slot that made the address put it elsewhere.
static void guess_misplaced_addresses(Guesser *self) {
    ValueId stale = self->lead->end;
    ValueId first = value_at(self, stale)->producer == NO_EVENT ? 0 : stale + 1;
    uint32_t found[2] = {0};
    for (ValueId id = (ValueId)self->recording->values.count; id-- > first;) {
        const Value *made = value_at(self, id);
        bool is_read = made->last_read != NEVER, is_near = false;
        for (size_t i = 0; i < COUNT_OF(slips); i++)
            is_near |= made->address + (uint32_t)slips[i] == value_at(self, stale)->address;
        if (made->in_memory || made->producer == NO_EVENT || made->word < HEADER_WORDS ||
            made->word >= self->recording->run.memory_words ||
            (!is_near && found[is_read]++ >= MAX_UNUSED_ADDRESSES))
            continue;
        Repair repair = guess_repair(self, id, REPAIR_DESTINATION, 0, 0);
        repair.number =
            slot_of(self, &repair)->operands[0] + value_at(self, stale)->address - made->address;
        repair.must_mend = true;
        guess_keep(self, repair, is_near ? PLAUSIBLE : is_read ? FITTED : FAR_FETCHED);
    }
}

void hunch_for_fault(Guesser *self) {
    guess_misplaced_addresses(self);
    const Fault *fault = &self->recording->run.fault;
    Repair repair = {REPAIR_SWAP, SCOPE_SLOT,       (uint32_t)fault->slot, fault->pc,
                     NO_EVENT,    .read = NO_VALUE, .wanted = NO_VALUE,    .must_mend = true};
    const Slot *slot = slot_of(self, &repair);
    uint32_t last = op_divides(slot->op) ? 2 : 1;
    repair.index = last - 1;
    repair.number = last;
    guess_keep(self, repair, LIKELY);
    repair.kind = REPAIR_OPERAND;
    repair.index = op_writes_memory(slot->op) ? 0 : last;
    guess_wind_scratch(self, self->recording->cycles);
    uint32_t found = 0, offset = (uint32_t)fault->scratch - slot->operands[repair.index];
    for (uint32_t address = 0; address < self->recording->run.scratch_words; address++) {
        ValueId held = self->scratch[address];
        if (held != NO_VALUE && value_at(self, held)->last_read == NEVER &&
            value_at(self, held)->word - 1 < self->recording->run.memory_words &&
            found++ < MAX_UNUSED_ADDRESSES) {
            repair.number = address - offset;
            guess_keep(self, repair, FAR_FETCHED);
        }
    }
}

void hunch_loop_bounds(Guesser *self) {
    const Recording *recording = self->recording;
    uint32_t seen[MAX_STEERING_JUMPS], count = 0;
    for (EventId id = (EventId)recording->events.count; id-- && count < MAX_STEERING_JUMPS;) {
        const Event *jump = &recording->events.items[id];
        bool is_new = op_jumps(jump->op) && jump->read_count;
        for (uint32_t i = 0; is_new && i < count; i++)
            is_new = seen[i] != jump->slot;
        if (!is_new)
            continue;
        seen[count++] = jump->slot;
        ValueId condition = event_reads(recording, jump)[0];
        Inputs inputs = value_inputs(recording, condition);
        for (uint32_t i = 0; i < inputs.count && self->history->is_constant[condition]; i++) {
            Op op = recording->events.items[value_at(self, condition)->producer].op;
            const Value *bound = value_at(self, inputs.items[i]);
            for (size_t slip = 0; !bound->in_memory && slip < COUNT_OF(slips); slip++) {
                Repair repair = guess_repair(self, condition, REPAIR_CONSTANT, operand_index(op, i),
                                             bound->word + (uint32_t)slips[slip]);
                // With its counter held still, a loop runs on over all of memory.
                repair.must_mend = self->history->earlier[inputs.items[i]] != NO_VALUE;
                guess_keep(self, repair, FAR_FETCHED);
            }
        }
    }
}
