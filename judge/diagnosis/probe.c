#include "judge/diagnosis/probe.h"

#include "judge/diagnosis/slips.h"

enum {
    NEAREST_LINES = 3,
    MAX_NEAR_LINES = 24,
    MAX_STEERING_LINES = 32,
    MAX_LINES = 96,
    MAKER_DEPTH = 4,
};

static bool is_listed(const Prober *self, const EventList *list, EventId id) {
    const History *history = self->history;
    uint32_t slot = history->events[id].slot;
    ARRAY_EACH (const EventId, listed, *list) {
        uint32_t other = history->events[*listed].slot;
        if (slot == other ||
            (history_are_alike(history, slot, other) && !slips_is_listed_constant(self, slot)))
            return true;
    }
    return false;
}

static void probe_value(Prober *self, ValueId value, bool steers) {
    EventId id = self->history->values[value].producer;
    if (is_listed(self, &self->probed, id))
        return;
    ARRAY_PUSH(self->probed, id);
    slips_of_value(self, value, steers);
}

// The rarer slips of some lines come after all their common ones, and before the next lines'.
static void end_lines(Prober *self) {
    ARRAY_EACH (const Repair, repair, self->rarer)
        ARRAY_PUSH(self->repairs, *repair);
    self->rarer.count = 0;
}

// A jump, or a load or store of what the walkers own. If one is never begun, its load may be
// anywhere.
static bool steers(const History *history, const Event *event, bool is_begun) {
    if (!op_reads_memory(event->op) && !op_writes_memory(event->op))
        return op_jumps(event->op);
    ValueId address = event_reads(history->recording, event)[0];
    return history->is_constant[address] &&
           (!history->walks.words ||
            history->values[address].word >= HEADER_WORDS + (is_begun ? history->walks.nodes : 0));
}

// Whether a loop stops working on the walker when it is part of the way.
static bool is_dropped(const History *history, const Lead *lead) {
    return history->has_jumps && lead->steps && lead->steps < history->walks.steps &&
           lead->deadline == NO_EVENT;
}

static void list_makers(Prober *self, EventList *list, const Event *event) {
    const History *history = self->history;
    for (uint32_t i = 0; i < event->read_count && list->count < MAX_STEERING_LINES; i++) {
        ValueId read = event_reads(history->recording, event)[i];
        EventId maker = history->values[read].producer;
        if (maker != NO_EVENT && history->is_constant[read] && !is_listed(self, list, maker))
            ARRAY_PUSH(*list, maker);
    }
}

// First the jumps, and then the other lines that steer, after those that they take their constants
// from.
static void probe_steering(Prober *self, bool jumps_only) {
    const History *history = self->history;
    EventList list = {0};
    for (EventId id = (EventId)history->recording->events.count;
         id-- && list.count < MAX_STEERING_LINES / 2;) {
        const Event *event = &history->events[id];
        if ((jumps_only ? op_jumps(event->op) : steers(history, event, self->lead->steps)) &&
            !is_listed(self, &list, id))
            ARRAY_PUSH(list, id);
    }
    size_t users = list.count;
    for (size_t at = 0; at < list.count; at++) {
        const Event *event = &history->events[list.items[at]];
        list_makers(self, &list, event);
        Repair first = slips_first_of_line(
            self, repair_of_event(history, list.items[at], REPAIR_REMOVAL, 0, 0));
        list_makers(self, &list, history_first_run(history, first.slot));
    }
    ARRAY_EACH (const EventId, id, list)
        if (!history->events[*id].write_count)
            slips_of_jump(self, *id);
    for (size_t i = 0; i < list.count; i++) {
        const Event *event = &history->events[list.items[(users + i) % list.count]];
        if (event->write_count)
            probe_value(self, event->first_write, true);
    }
    ARRAY_FREE(list);
    end_lines(self);
}

static void probe_suspects(Prober *self, size_t lines) {
    size_t most = self->probed.count + lines;
    for (size_t i = 0; i < self->lead->suspects.count && self->probed.count < most; i++)
        probe_value(self, self->lead->suspects.items[i], false);
}

// A line none of whose results is read may have put them in the wrong place, or be overlooked.
static void probe_lines(Prober *self, bool unread_only) {
    const History *history = self->history;
    if (!self->made.count)
        return;
    spreader_list_lines(self->spreader);
    const SlotTraits *start = self->spreader->by_line.items,
                     *last = start + self->spreader->by_line.count;
    for (const SlotTraits *end = start; start < last; start = end) {
        ptrdiff_t unread = 0;
        for (; end < last && end->line == start->line; end++)
            unread += event_is_unread(history->recording, history_first_run(history, end->slot));
        if (unread_only && 2 * unread <= end - start)
            continue;
        for (const SlotTraits *each = start;
             each < end && each - start < MAX_LINES && self->probed.count < MAX_LINES; each++) {
            const Event *event = history_first_run(history, each->slot);
            if (event->write_count)
                probe_value(self, event->first_write, false);
        }
    }
}

static SlotList list_as_made(const History *history) {
    const Program *program = history->program;
    uint32_t last = 0;
    ARRAY_EACH (const Origin, origin, program->origins)
        last = MAX(last, origin->serial);
    uint32_t *by_serial = NEW(uint32_t, (size_t)last + 1); // the slot plus one
    for (uint32_t slot = 0; slot < program->origins.count; slot++)
        if (history->first_run[slot] != NO_EVENT)
            by_serial[program->origins.items[slot].serial] = slot + 1;
    SlotList made = {0};
    for (size_t serial = 1; serial <= last; serial++)
        if (by_serial[serial])
            ARRAY_PUSH(made, by_serial[serial] - 1);
    memory_free(by_serial);
    return made;
}

static Repairs finish(Prober *self) {
    end_lines(self);
    ARRAY_FREE(self->rarer);
    ARRAY_FREE(self->probed);
    ARRAY_FREE(self->made);
    return self->repairs;
}

// Of the value's inputs, and further back of those that are constants.
static void probe_makers(Prober *self, ValueId value, unsigned depth) {
    const History *history = self->history;
    Inputs inputs = depth < MAKER_DEPTH ? value_inputs(history->recording, value) : (Inputs){0};
    for (uint32_t i = inputs.count; i--;) {
        ValueId input = inputs.items[i];
        if (!history_maker(history, input) || (depth && !history->is_constant[input]))
            continue;
        probe_value(self, input, history->is_constant[input]);
        probe_makers(self, input, depth + 1);
    }
}

static void probe_readers(Prober *self, const Event *maker) {
    enum { MAX_READERS = 3 };
    const History *history = self->history;
    ValueId value = maker->first_write;
    size_t most = self->probed.count + MAX_READERS;
    for (EventId id =
             recording_next_reader(history->recording, value, history->values[value].producer);
         id != NO_EVENT && self->probed.count < most;
         id = recording_next_reader(history->recording, value, id))
        if (history->events[id].write_count)
            probe_value(self, history->events[id].first_write, false);
}

// The slot that finds a result in its new place might have looked in the old.
static void probe_next_reader(Prober *self, const Repair *repair) {
    const History *history = self->history;
    for (size_t at = slot_list_find(&self->made, repair->slot) + 1; at < self->made.count; at++) {
        const Event *event = history_first_run(history, self->made.items[at]);
        Inputs inputs = event_inputs(history->recording, event);
        for (uint32_t i = 0; i < inputs.count; i++) {
            const Value *read = &history->values[inputs.items[i]];
            if (!read->in_memory && read->address == repair->number) {
                probe_value(self, event->first_write, false);
                end_lines(self);
                return;
            }
        }
    }
}

// The slots that it reads, itself, those that read it, those that write the same word, and those
// that are nearest to the trouble.
Repairs probe_neighbours(Spreader *spreader, const Lead *lead, const Repair *repair) {
    const History *history = spreader->history;
    const Event *event = &history->events[repair->event];
    Prober self = {history, spreader, lead, .made = list_as_made(history)};
    if (!event->write_count)
        return finish(&self);
    if (repair->kind == REPAIR_DESTINATION)
        probe_next_reader(&self, repair);
    if (repair->kind == REPAIR_CONSTANT && repair->read != NO_VALUE &&
        history_maker(history, repair->read)) {
        probe_value(&self, repair->read, true);
        probe_makers(&self, repair->read, 1);
    }
    probe_value(&self, event->first_write, false);
    probe_makers(&self, event->first_write, 0);
    probe_readers(&self, event);
    const ValueId versions[] = {history->later[event->first_write],
                                history->earlier[event->first_write]};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        if (versions[i] == NO_VALUE || !history_maker(history, versions[i]))
            continue;
        probe_value(&self, versions[i], false);
        probe_readers(&self, history_maker(history, versions[i]));
    }
    probe_suspects(&self, NEAREST_LINES);
    if (history->has_jumps && history->is_constant[event->first_write])
        probe_steering(&self, is_dropped(history, lead));
    return finish(&self);
}

Repairs probe_repairs(Spreader *spreader, const Lead *lead) {
    const History *history = spreader->history;
    Prober self = {history, spreader, lead, .made = list_as_made(history)};
    // A walker that is never begun, or that is right to the end, was wrongly steered.
    if (!lead->steps || lead->steps == history->walks.steps)
        probe_steering(&self, false);
    else if (is_dropped(history, lead))
        probe_steering(&self, true);
    probe_lines(&self, true);
    end_lines(&self);
    probe_suspects(&self, MAX_NEAR_LINES);
    end_lines(&self);
    probe_steering(&self, false);
    probe_lines(&self, false);
    return finish(&self);
}
