// A walker goes wrong in a slot that reads its last right value, in one that feeds such a slot, or
// in one that should have read it and did not. The last kind stands at the far end of the longest
// way back from the wrong word.
#include "judge/diagnosis/lead.h"

enum {
    MAX_STARTS = 16,         // of each of the two kinds
    MAX_LEAD_SUSPECTS = 160, // with all that feeds them
    MAX_OWN_VALUES = 64,     // of the walker, after its last right one
};

void lead_free(Lead *lead) {
    ARRAY_FREE(lead->members);
    ARRAY_FREE(lead->suspects);
}

// The arrays are by value.
typedef struct {
    const History *history;
    const Recording *recording;
    Lead *lead;
    ValueId last_right; // or NO_VALUE
    uint32_t *heights;  // one more than its longest way to the lead's end, or 0 if it has none
    bool *is_member, *is_suspect;
    bool *is_cleared;    // by a right result, or by this walker's last right value
    bool *is_on_the_way; // to the lead's end, from the walker's right values
    bool *is_passed_on;  // a right part of the walker's next step was made from it
} Tracer;

static bool is_own(const Tracer *self, ValueId value) {
    return self->last_right != NO_VALUE &&
           self->history->diagnosis->marks[value].walker == self->lead->walker;
}

static bool is_right(const Tracer *self, ValueId value) {
    return is_own(self, value) && self->history->diagnosis->marks[value].match >= MATCH_MASKED;
}

// The last right value, or a right part of the next one.
static bool is_at_front(const Tracer *self, ValueId value) {
    const Mark *marks = self->history->diagnosis->marks;
    return is_own(self, value) && marks[value].match != MATCH_NONE &&
           marks[value].step + 1U >= self->lead->steps;
}

// A right index or node clears what it was made from, unless it is small enough to be chance.
static bool is_sound(const Tracer *self, ValueId value) {
    enum { MAX_CHANCE_WORD = 2 };
    return is_right(self, value) || (is_at_front(self, value) &&
                                     self->recording->values.items[value].word > MAX_CHANCE_WORD);
}

static void trace_step(Tracer *self, ValueId id) {
    uint32_t height = self->heights[id] && !is_sound(self, id) ? self->heights[id] + 1 : 0;
    bool leads_on = self->is_on_the_way[id] && !is_right(self, id);
    // A store says nothing for its address until it is loaded.
    bool passes_on = self->is_passed_on[id] || (is_sound(self, id) && is_at_front(self, id));
    passes_on &= self->is_passed_on[id] || !self->recording->values.items[id].in_memory;
    Inputs causes = value_causes(self->recording, id);
    for (uint32_t i = 0; i < causes.count; i++) {
        self->is_cleared[causes.items[i]] |= self->is_cleared[id];
        self->is_on_the_way[causes.items[i]] |= leads_on;
        self->is_passed_on[causes.items[i]] |= passes_on;
        self->heights[causes.items[i]] = MAX(self->heights[causes.items[i]], height);
    }
}

static void trace_back(Tracer *self) {
    if (self->lead->end != NO_VALUE)
        self->heights[self->lead->end] = 1;
    for (ValueId id = (ValueId)self->recording->values.count; id--;) {
        self->is_cleared[id] |= self->history->is_cleared[id] || id == self->last_right;
        self->is_member[id] = self->is_on_the_way[id] |= id == self->lead->end;
        if (self->is_member[id] || self->is_cleared[id] || self->is_passed_on[id] ||
            is_at_front(self, id))
            trace_step(self, id);
    }
}

static void suspect(Tracer *self, ValueId value) {
    self->is_member[value] = true;
    if (self->is_suspect[value] || self->recording->values.items[value].producer == NO_EVENT ||
        self->lead->suspects.count == MAX_LEAD_SUSPECTS)
        return;
    self->is_suspect[value] = true;
    ARRAY_PUSH(self->lead->suspects, value);
}

static bool reads_front(const Tracer *self, ValueId value) {
    Inputs inputs = value_inputs(self->recording, value);
    for (uint32_t i = 0; i < inputs.count; i++)
        if (is_at_front(self, inputs.items[i]))
            return true;
    return false;
}

// Those on the way to the wrong word, or the others. A store is a suspect even if it is right, as
// it may be in the wrong place.
static void suspect_readers(Tracer *self, bool on_the_way) {
    uint32_t own = 0, found = 0;
    for (ValueId id = self->last_right; id < self->recording->values.count; id++) {
        if (is_own(self, id) && own++ < MAX_OWN_VALUES)
            self->is_member[id] = true;
        const Value *value = &self->recording->values.items[id];
        bool is_candidate =
            on_the_way ? self->heights[id] && !self->is_passed_on[id] : is_own(self, id);
        if (is_candidate && (value->in_memory || !is_at_front(self, id)) && reads_front(self, id) &&
            found++ < MAX_STARTS)
            suspect(self, id);
    }
}

// Right values of the walker from which neither the wrong word nor another right value was made.
// They were put in the wrong place, or not fetched from the right one.
static void suspect_dead_ends(Tracer *self) {
    ValueId last = NO_VALUE, before_last = NO_VALUE;
    uint32_t own = 0;
    for (ValueId id = self->last_right; id < self->recording->values.count && own < MAX_OWN_VALUES;
         id++) {
        own += is_own(self, id);
        if (is_own(self, id) && !self->is_on_the_way[id] && !self->is_passed_on[id] &&
            (is_at_front(self, id) || reads_front(self, id))) {
            before_last = last;
            last = id;
        }
    }
    if (last != NO_VALUE)
        suspect(self, last);
    if (before_last != NO_VALUE)
        suspect(self, before_last);
}

static bool is_in_doubt(const Tracer *self, ValueId value) {
    return !self->is_cleared[value] && !self->is_passed_on[value] && !is_sound(self, value);
}

// Whether it was made after the last right value, and nothing speaks for it. The address of the
// walker's own index or value speaks for itself.
static bool is_new_doubt(const Tracer *self, ValueId value) {
    const Value *made = &self->recording->values.items[value];
    return value > self->last_right && made->producer != NO_EVENT && is_in_doubt(self, value) &&
           !is_at_front(self, value) &&
           !(self->history->is_constant[value] && made->word < self->recording->run.memory_words &&
             diagnosis_walker_at(self->history->diagnosis, made->word) == self->lead->walker);
}

static bool is_root(const Tracer *self, ValueId value) {
    Inputs causes = value_causes(self->recording, value);
    for (uint32_t i = 0; i < causes.count; i++)
        if (is_new_doubt(self, causes.items[i]))
            return false;
    return is_new_doubt(self, value);
}

// Where the doubtful values after the last right one begin, the furthest from the wrong word first.
static void suspect_roots(Tracer *self) {
    enum { MAX_ROOTS = 3 };
    for (unsigned i = 0; i < MAX_ROOTS && self->last_right != NO_VALUE; i++) {
        ValueId best = NO_VALUE;
        ARRAY_EACH (const ValueId, id, self->lead->members)
            if (*id > self->last_right && !self->is_suspect[*id] &&
                self->heights[*id] > (best == NO_VALUE ? 0 : self->heights[best]) &&
                is_root(self, *id))
                best = *id;
        if (best != NO_VALUE)
            suspect(self, best);
    }
}

// The values after the last right one that are furthest from the wrong word. Constants are left to
// be found as what feeds them.
static void suspect_far_end(Tracer *self, uint32_t count, bool even_cleared) {
    ValueId first = self->last_right == NO_VALUE ? 0 : self->last_right + 1;
    while (count--) {
        ValueId best = NO_VALUE;
        ARRAY_EACH (const ValueId, id, self->lead->members)
            if (*id >= first && self->heights[*id] && !self->is_suspect[*id] &&
                (even_cleared || !self->is_cleared[*id]) && !is_at_front(self, *id) &&
                (!self->history->is_constant[*id] || *id == self->lead->end) &&
                self->recording->values.items[*id].producer != NO_EVENT &&
                (best == NO_VALUE || self->heights[*id] > self->heights[best]))
                best = *id;
        if (best != NO_VALUE)
            suspect(self, best);
    }
}

// What the suspects so far were made from, a step at a time.
static void suspect_feeders(Tracer *self, size_t most, bool even_cleared) {
    Lead *lead = self->lead;
    for (size_t at = 0; at < lead->suspects.count && lead->suspects.count < most; at++) {
        ValueId value = lead->suspects.items[at];
        // A right value may yet have been stored or loaded at the wrong address.
        Op op = self->recording->events.items[self->recording->values.items[value].producer].op;
        if (is_right(self, value) && !op_writes_memory(op) && !op_reads_memory(op))
            continue;
        Inputs causes = value_causes(self->recording, value);
        for (uint32_t i = 0; i < causes.count; i++)
            if (even_cleared || is_in_doubt(self, causes.items[i]))
                suspect(self, causes.items[i]);
    }
}

// A bad address, and the last few values that it was made from.
static void suspect_address(Tracer *self, ValueId address) {
    enum { MAX_MAKERS = 3 };
    for (unsigned i = 0; i < MAX_MAKERS && address != NO_VALUE; i++) {
        suspect(self, address);
        address = history_latest_cause(self->history, address);
    }
}

// Whether a store put a word of one walker in a place that is not that walker's.
static bool is_astray(const Tracer *self, ValueId value) {
    const Diagnosis *diagnosis = self->history->diagnosis;
    const Value *stored = &self->history->values[value];
    if (!stored->in_memory || stored->producer == NO_EVENT || !diagnosis->marks)
        return false;
    uint32_t owner = diagnosis->marks[value_inputs(self->recording, value).items[1]].walker;
    return owner != NO_WALKER && diagnosis_walker_at(diagnosis, stored->address) != owner;
}

// The first such store of the walker's own, and the first that it reads. Some kernels use memory
// for other things, and those stores are known by the right words that come of them.
static void suspect_stores_astray(Tracer *self) {
    bool is_found[2] = {false, false};
    for (ValueId id = 0; id < self->recording->values.count; id++) {
        if (!self->history->values[id].in_memory || self->is_cleared[id])
            continue;
        bool is_read = self->heights[id];
        if (is_found[is_read] || !(is_read || (is_own(self, id) && id > self->last_right)) ||
            !is_astray(self, id))
            continue;
        is_found[is_read] = true;
        suspect(self, id);
        suspect_address(self, value_inputs(self->recording, id).items[0]);
    }
}

// A word that was never touched was probably mistaken for another.
static void suspect_stray_stores(Tracer *self) {
    const Diagnosis *diagnosis = self->history->diagnosis;
    uint32_t found = 0;
    for (ValueId id = (ValueId)self->recording->values.count; id-- && found < MAX_STARTS;) {
        const Value *value = &self->recording->values.items[id];
        if (value->in_memory && value->producer != NO_EVENT &&
            value->address != self->lead->address &&
            value->word == diagnosis->expected[self->lead->address]) {
            suspect(self, id);
            found++;
        }
    }
}

static void list_members(Tracer *self) {
    self->lead->members.count = 0;
    for (ValueId id = 0; id < self->recording->values.count; id++)
        if (self->is_member[id])
            ARRAY_PUSH(self->lead->members, id);
}

static void find_suspects(Tracer *self) {
    Lead *lead = self->lead;
    trace_back(self);
    list_members(self);
    if (lead->address != NO_ADDRESS && (lead->walker == NO_WALKER || self->last_right == NO_VALUE ||
                                        lead->steps == self->history->walks.steps))
        suspect_stray_stores(self);
    if (lead->address == NO_ADDRESS)
        suspect_address(self, lead->end);
    suspect_readers(self, true);
    bool is_read = lead->suspects.count;
    // It may look right only by being masked, when nothing after it expects that.
    if (self->last_right != NO_VALUE &&
        self->history->diagnosis->marks[self->last_right].match == MATCH_MASKED)
        suspect(self, self->last_right);
    suspect_stores_astray(self);
    suspect_dead_ends(self);
    suspect_roots(self);
    suspect_far_end(self, 2, false);
    if (!is_read && self->last_right != NO_VALUE)
        suspect(self, self->last_right);
    suspect_feeders(self, MAX_STARTS, false);
    suspect_readers(self, false);
    suspect_far_end(self, MAX_STARTS, false);
    if (lead->end != NO_VALUE)
        suspect(self, lead->end);
    suspect_feeders(self, MAX_LEAD_SUSPECTS / 2, false);
    suspect_far_end(self, MAX_STARTS / 2, true);
    suspect_feeders(self, MAX_LEAD_SUSPECTS, true);
    list_members(self);
}

static EventId find_deadline(const Tracer *self) {
    const History *history = self->history;
    uint32_t own = 0;
    if (self->last_right == NO_VALUE || self->lead->steps == history->walks.steps)
        return NO_EVENT;
    ARRAY_EACH (const ValueId, id, self->lead->members)
        if (*id > self->last_right && self->heights[*id] && is_own(self, *id) &&
            history_maker(history, *id) && ++own == MAX_OWN_VALUES)
            return history->values[*id].producer;
    return NO_EVENT;
}

Lead lead_follow(const History *history, uint32_t address) {
    const Diagnosis *diagnosis = history->diagnosis;
    const Recording *recording = history->recording;
    Lead lead = {address, .walker = NO_WALKER};
    lead.end = address == NO_ADDRESS ? diagnosis_offender(diagnosis)
                                     : recording_holds(recording, true, address);
    if (diagnosis->reached && address != NO_ADDRESS &&
        address >= shape_layout(diagnosis->workload->shape).values)
        lead.walker = diagnosis_walker_at(diagnosis, address);

    size_t count = recording->values.count;
    Tracer tracer = {history,
                     recording,
                     &lead,
                     NO_VALUE,
                     NEW(uint32_t, count),
                     NEW(bool, count),
                     NEW(bool, count),
                     NEW(bool, count),
                     NEW(bool, count),
                     NEW(bool, count)};
    if (lead.walker != NO_WALKER)
        tracer.last_right = diagnosis->reached[lead.walker];
    if (tracer.last_right != NO_VALUE)
        lead.steps = 1U + diagnosis->marks[tracer.last_right].step;
    find_suspects(&tracer);
    lead.deadline = find_deadline(&tracer);
    memory_free(tracer.heights);
    memory_free(tracer.is_member);
    memory_free(tracer.is_suspect);
    memory_free(tracer.is_cleared);
    memory_free(tracer.is_on_the_way);
    memory_free(tracer.is_passed_on);
    return lead;
}
