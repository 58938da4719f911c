// Repairs that no replay of one lane can bear out, and that are run on their looks alone.
#include "judge/diagnosis/guesser.h"

// If the value was made by a slot that writes that many words.
static void guess_other_width(Guesser *self, ValueId value, uint32_t words) {
    EventId maker = value == NO_VALUE ? NO_EVENT : value_at(self, value)->producer;
    const Event *event = maker == NO_EVENT ? NULL : &self->recording->events.items[maker];
    if (event && event->write_count == words && op_other_width(event->op) != event->op)
        guess_keep(self,
                   repair_of(self->history, value, REPAIR_OPERATION, 0, op_other_width(event->op)),
                   PLAUSIBLE);
}

void hunch_near_destinations(Guesser *self, ValueId written) {
    guess_other_width(self, written, VLEN);
    for (size_t i = 0; i < COUNT_OF(common_slips) && !value_at(self, written)->in_memory; i++) {
        Repair repair = repair_of(self->history, written, REPAIR_DESTINATION, 0, 0);
        repair.number = slot_of(self, &repair)->operands[0] + (uint32_t)common_slips[i];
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
    for (uint32_t at = 0; at < self->recording->run.scratch_words && found < MAX_POINTERS; at++) {
        const Value *held =
            self->scratch[at] == NO_VALUE ? NULL : value_at(self, self->scratch[at]);
        if (!held || held->last_read != NEVER || held->word < HEADER_WORDS ||
            held->word >= self->recording->run.memory_words)
            continue;
        Repair repair = repair_of(self->history, self->value, REPAIR_OPERAND, 0, at);
        guess_keep(self, repair_wanting(self->history, repair, self->scratch[at]), LIKELY);
        found++;
    }
    found = 0;
    for (EventId id = value_at(self, self->value)->producer; id-- && found < MAX_POINTERS;) {
        const Event *event = &self->recording->events.items[id];
        if (!op_reads_memory(event->op) || event->write_count != self->event->write_count)
            continue;
        guess_keep(self,
                   repair_of(self->history, self->value, REPAIR_OPERAND, 0,
                             value_at(self, event_reads(self->recording, event)[0])->address),
                   PLAUSIBLE);
        found++;
    }
}
