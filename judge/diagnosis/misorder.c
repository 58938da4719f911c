#include "judge/diagnosis/misorder.h"

// For each event of one recording, the same run of the same slot in another, or NO_EVENT.
static EventId *match_events(const SlotSequence *sequence, const Recording *ordered,
                             const Recording *scheduled) {
    EventId *first = NEW(EventId, scheduled->program->slots.count),
            *next = NEW(EventId, scheduled->events.count),
            *match = NEW(EventId, ordered->events.count);
    memset(first, 0xFF, scheduled->program->slots.count * sizeof *first);
    for (EventId id = (EventId)scheduled->events.count; id--;) {
        next[id] = first[scheduled->events.items[id].slot];
        first[scheduled->events.items[id].slot] = id;
    }
    for (EventId id = 0; id < ordered->events.count; id++) {
        EventId *same = &first[sequence->turns.items[ordered->events.items[id].slot].slot];
        match[id] = *same;
        *same = *same == NO_EVENT ? NO_EVENT : next[*same];
    }
    memory_free(first);
    memory_free(next);
    return match;
}

typedef struct {
    const History *history;
    const Recording *ordered;
    const EventId *match;
    const bool *is_member; // by value, of the lead
    MissedDependency *missed;
    bool is_found, is_on_the_way;
} OrderComparison;

// The scheduled run's counterpart of a value that was meant to be read where `read` was.
static ValueId value_meant(const OrderComparison *self, ValueId meant, ValueId read) {
    const History *history = self->history;
    const Value *value = &self->ordered->values.items[meant];
    if (value->producer == NO_EVENT) {
        while (history->earlier[read] != NO_VALUE)
            read = history->earlier[read];
        return history_maker(history, read) ? NO_VALUE : read;
    }
    EventId maker = self->match[value->producer];
    if (maker == NO_EVENT)
        return NO_VALUE;
    ValueId same = history->events[maker].first_write + meant -
                   self->ordered->events.items[value->producer].first_write;
    return history->values[same].address == history->values[read].address ? same : NO_VALUE;
}

// Whether the slot reads from another than it should.
static bool compare_lane(OrderComparison *self, ValueId in_order, ValueId scheduled) {
    const History *history = self->history;
    Inputs meant = value_inputs(self->ordered, in_order),
           got = value_inputs(history->recording, scheduled);
    for (uint32_t i = 0; i < got.count; i++) {
        ValueId read = got.items[i], wanted = value_meant(self, meant.items[i], read);
        if (wanted == read || wanted == NO_VALUE ||
            history->values[wanted].word == history->values[read].word)
            continue;
        bool is_on_the_way = self->is_member[scheduled];
        EventId event = history->values[scheduled].producer;
        if (!self->is_found || is_on_the_way > self->is_on_the_way ||
            (is_on_the_way == self->is_on_the_way && event < self->missed->order.event)) {
            self->missed->order = repair_of(history, scheduled, REPAIR_ORDER,
                                            operand_index(history->events[event].op, i), 0);
            self->missed->order.wanted = wanted;
            self->is_found = true;
            self->is_on_the_way = is_on_the_way;
        }
        return true;
    }
    return false;
}

static bool compare(const SlotSequence *sequence, const History *history, const Lead *lead,
                    MissedDependency *missed) {
    const Recording *scheduled = history->recording;
    Recording ordered;
    Trial trial = {&sequence->program, scheduled->machine, history->diagnosis->start,
                   scheduled->run.memory_words, scheduled->events.count + sequence->turns.count};
    recording_make(&ordered, &trial, 0);
    EventId *match = match_events(sequence, &ordered, scheduled);
    bool *is_member = NEW(bool, scheduled->values.count);
    ARRAY_EACH (const ValueId, member, lead->members)
        is_member[*member] = true;
    OrderComparison self = {history, &ordered, match, is_member, missed, .is_found = false};
    for (EventId id = 0; id < ordered.events.count; id++) {
        const Event *event = &ordered.events.items[id];
        bool differs = false;
        for (uint32_t lane = 0; match[id] != NO_EVENT && lane < event->write_count; lane++)
            differs |= compare_lane(&self, event->first_write + lane,
                                    history->events[match[id]].first_write + lane);
        missed->reads += differs;
    }
    memory_free(is_member);
    memory_free(match);
    recording_free(&ordered);
    return self.is_found;
}

bool missed_dependency_find(MissedDependency *missed, Experiments *experiments, const Lead *lead) {
    *missed = (MissedDependency){.benefit = experiments_try_builders_order(experiments, lead)};
    return missed->benefit.help >= HELPS_ALL &&
           compare(&experiments->sequence, experiments->history, lead, missed);
}

void missed_dependency_format(Text *text, const History *history, const MissedDependency *missed) {
    repair_format_order(text, history, &missed->order);
    if (missed->reads > 1)
        text_printf(text, ", one of %s slots that are out of turn", grouped(missed->reads).chars);
    text_add(text, "; running the slots in the order in which the builder made them ");
    benefit_format(text, missed->benefit);
}
