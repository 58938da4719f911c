#include "judge/diagnosis/observation.h"

#include "judge/diagnosis/oddity.h"

enum { MAX_NEARBY = 128 }; // of a walker's values, after its last right one

typedef struct {
    Text *text;
    const History *history;
    const Lead *lead;
    const Mark *marks;
    Layout layout;
    ValueId front;         // the walker's last right value
    uint32_t step, word;   // that of the reference
    ARRAY(ValueId) nearby; // the walker's values that come next
} Observer;

static bool is_value(const Observer *self, uint32_t word) {
    return word == self->word || word == (self->word ^ HASH_MASK);
}

static bool is_node(const Observer *self, uint32_t word) {
    return history_node_of(self->history, word) != NO_NODE ||
           history_node_of(self->history, word ^ HASH_MASK) != NO_NODE;
}

// Of the words that were loaded, or stored, from `first` on: the nearest to an address.
static ValueId nearest_moved(const History *history, bool is_store, uint32_t first,
                             uint32_t address) {
    ValueId best = NO_VALUE;
    uint32_t nearest = UINT32_MAX;
    ARRAY_EACH (const Event, event, history->recording->events) {
        if (is_store ? !op_writes_memory(event->op) : !op_reads_memory(event->op))
            continue;
        for (uint32_t lane = 0; lane < event->write_count; lane++) {
            uint32_t at = history_address(history, event) + lane;
            uint32_t apart = MIN(at - address, address - at);
            if (at >= first && apart < nearest &&
                history->is_constant[event_reads(history->recording, event)[0]]) {
                best = event->first_write + lane;
                nearest = apart;
            }
        }
    }
    return best;
}

EventId observe_other_reader(Text *text, const History *history, ValueId value, bool must_store) {
    const Mark *marks = history->diagnosis->marks;
    for (EventId id = 0; id < history->recording->events.count; id++) {
        const Event *event = &history->events[id];
        for (uint32_t i = 0; (!must_store || op_writes_memory(event->op)) && i < event->read_count;
             i++) {
            ValueId read = event_reads(history->recording, event)[i];
            if (marks[read].step != marks[value].step ||
                marks[read].walker == marks[value].walker || !history_maker(history, read) ||
                !history_are_alike(history, history_maker(history, read)->slot,
                                   history_maker(history, value)->slot))
                continue;
            text_add(text, op_writes_memory(event->op) ? "it stores " : "it reads ");
            history_format_place(text, history, read);
            text_printf(text, " for walker %u, but no slot does the same with ",
                        marks[read].walker);
            history_format_place(text, history, value);
            text_printf(text, " for walker %u", marks[value].walker);
            return id;
        }
    }
    return NO_EVENT;
}

// If the line that loads the inputs loads enough words, its addresses are what is wrong. Returns a
// load that fetches a word again, or one that is no input; or NO_EVENT. It is the last of the first
// round, since the first ones' offsets are small, and other lines may have asked for those.
static EventId find_stray_load(const Observer *self, const Event *like) {
    const History *history = self->history;
    uint32_t walkers = history->walks.walkers, words = 0;
    bool *is_loaded = NEW(bool, walkers);
    EventId stray = NO_EVENT;
    for (EventId id = 0; id < history->recording->events.count; id++) {
        const Event *event = &history->events[id];
        if (!history_are_alike(history, event->slot, like->slot))
            continue;
        words += event->write_count;
        for (uint32_t lane = 0; lane < event->write_count && words <= walkers; lane++) {
            uint32_t walker = history_address(history, event) + lane - self->layout.values;
            if (walker >= walkers || is_loaded[walker])
                stray = id;
            else
                is_loaded[walker] = true;
        }
    }
    memory_free(is_loaded);
    return words == walkers || words == walkers * history->walks.rounds ? stray : NO_EVENT;
}

// The slot that made an address; or its offset, where that is a constant which a base is added to.
static EventId maker_of_address(const History *history, ValueId address) {
    const Event *sum = history_maker(history, address);
    if (!sum || sum->op != OP_ADD)
        return history->values[address].producer;
    ValueId offset = history_latest_cause(history, address);
    const Event *maker = history_maker(history, offset);
    return history->values[maker && maker->op == OP_CONST ? offset : address].producer;
}

static EventId observe_stray_load(Observer *self, EventId id) {
    const History *history = self->history;
    const Event *load = &history->events[id];
    uint32_t address = history_address(history, load);
    EventId maker = maker_of_address(history, event_reads(history->recording, load)[0]);
    if (maker == NO_EVENT)
        return NO_EVENT;
    text_printf(self->text, "it leads to the address %u for ", address);
    history_format_slot(self->text, history, id);
    text_printf(self->text, ", which loads %s; no slot loads word %u, walker %u's input",
                address - self->layout.values < history->walks.walkers ? "an input a second time"
                                                                       : "no input there",
                self->lead->address, self->lead->walker);
    return maker;
}

static EventId observe_never_loaded(Observer *self) {
    const History *history = self->history;
    ValueId loaded = nearest_moved(history, false, self->layout.indices, self->lead->address);
    if (loaded == NO_VALUE)
        loaded = nearest_moved(history, false, self->layout.tree, self->lead->address);
    if (loaded == NO_VALUE)
        return NO_EVENT;
    EventId stray = find_stray_load(self, history_maker(history, loaded));
    EventId maker = stray == NO_EVENT ? NO_EVENT : observe_stray_load(self, stray);
    if (maker != NO_EVENT)
        return maker;
    text_printf(
        self->text, "it loads memory word %u, but no slot loads word %u, walker %u's input",
        (uint32_t)history->values[value_inputs(history->recording, loaded).items[1]].address,
        self->lead->address, self->lead->walker);
    return history->values[loaded].producer;
}

// The store of the walker's last right value, at its own address or at any other; or NO_VALUE.
static ValueId find_stored(const Observer *self, bool at_home) {
    ARRAY_EACH (const ValueId, id, self->nearby) {
        const Value *value = &self->history->values[*id];
        if (value->in_memory && is_value(self, value->word) &&
            (value->address == self->lead->address) == at_home)
            return *id;
    }
    return NO_VALUE;
}

static void add_whose(const Observer *self, ValueId value) {
    Mark mark = self->marks[value];
    word_format(self->text, self->history->values[value].word);
    if (mark.match < MATCH_MASKED)
        return;
    text_printf(self->text, " (walker %u, ", mark.walker);
    step_format(self->text, mark.step);
    text_add_char(self->text, ')');
}

static EventId observe_never_stored(Observer *self) {
    const History *history = self->history;
    const Lead *lead = self->lead;
    ValueId other = nearest_moved(history, true, self->layout.values, lead->address);
    if (other != NO_VALUE) {
        text_printf(self->text,
                    "it stores to memory word %u, but no slot stores walker %u's result to word %u",
                    (uint32_t)history->values[other].address, lead->walker, lead->address);
        return history->values[other].producer;
    }
    text_printf(self->text,
                "it makes walker %u's result, and no slot stores that to memory word %u",
                lead->walker, lead->address);
    return history->values[self->front].producer;
}

static bool reads_front(const Observer *self, ValueId value, ValueId *other) {
    Inputs inputs = value_inputs(self->history->recording, value);
    for (uint32_t i = 0; i < inputs.count; i++) {
        if (is_value(self, self->history->values[inputs.items[i]].word)) {
            *other = inputs.items[inputs.count > 1 && !i];
            return true;
        }
    }
    return false;
}

// The first slot that xors the last right value with a word of data, and that word.
static ValueId find_mix(const Observer *self, ValueId *other) {
    const History *history = self->history;
    ARRAY_EACH (const ValueId, id, self->nearby)
        if (op_scalar_form(history_maker(history, *id)->op) == OP_XOR &&
            reads_front(self, *id, other) &&
            (!history->is_constant[*other] || !history_maker(history, *other)))
            return *id;
    return NO_VALUE;
}

// The walker is right to the end, and its word of the result is not.
static EventId observe_result(Observer *self) {
    const History *history = self->history;
    const Lead *lead = self->lead;
    ValueId at_home = find_stored(self, true), elsewhere = find_stored(self, false), node;
    ValueId mix = find_mix(self, &node);
    if (mix != NO_VALUE && self->marks[lead->end].walker == lead->walker) {
        text_printf(self->text, "it starts one round too many: walker %u has had all %u",
                    lead->walker, history->walks.rounds);
        return history->values[mix].producer;
    }
    if (at_home == NO_VALUE && elsewhere != NO_VALUE) {
        text_printf(self->text, "it stores walker %u's result to memory word %u, not %u",
                    lead->walker, (uint32_t)history->values[elsewhere].address, lead->address);
        return history->values[elsewhere].producer;
    }
    if (!history_maker(history, lead->end))
        return observe_never_stored(self);
    text_add(self->text, "it stores ");
    add_whose(self, lead->end);
    text_printf(self->text, " to memory word %u, %s walker %u's result", lead->address,
                at_home != NO_VALUE && at_home != lead->end ? "over" : "in place of", lead->walker);
    if (at_home == NO_VALUE) {
        text_add(self->text, ", which was in ");
        history_format_place(self->text, history, self->front);
    }
    return history->values[lead->end].producer;
}

// The walker lives in memory, and a round starts from what an earlier one left there.
static EventId observe_lost_round(Observer *self) {
    const History *history = self->history;
    for (ValueId id = self->front + 1; id < history->recording->values.count; id++) {
        const Event *load = history_maker(history, id);
        Mark mark = self->marks[id];
        if (mark.walker != self->lead->walker || mark.match != MATCH_EXACT ||
            mark.step >= self->step || !load || !op_reads_memory(load->op) ||
            !history->is_constant[event_reads(history->recording, load)[0]])
            continue;
        EventId store = observe_other_reader(self->text, history, self->front, true);
        if (store != NO_EVENT)
            return store;
        text_printf(self->text,
                    "it makes walker %u's value after round %u, which is not stored: ", mark.walker,
                    self->step / STEPS_PER_ROUND - 1);
        history_format_slot(self->text, history, history->values[id].producer);
        text_add(self->text, " loads the old one again");
        return history->values[self->front].producer;
    }
    return NO_EVENT;
}

static EventId observe_buried(Observer *self, ValueId stored) {
    const History *history = self->history;
    ValueId later = history->later[stored];
    if (history->values[stored].last_read != NEVER || later == NO_VALUE ||
        history->values[later].last_read == NEVER)
        return NO_EVENT;
    text_add(self->text, "it stores ");
    add_whose(self, later);
    text_printf(self->text,
                " over walker %u's value in memory word %u, before that is loaded again",
                self->lead->walker, self->lead->address);
    return history->values[later].producer;
}

// The walker's value goes on to a stage that is not the next.
static EventId observe_skipped_stage(Observer *self) {
    uint32_t phase = self->step % STEPS_PER_ROUND;
    ARRAY_EACH (const ValueId, id, self->nearby) {
        for (uint32_t stage = 0; stage < HASH_STAGE_COUNT; stage++) {
            if (stage + 1 == phase ||
                self->history->values[*id].word != hash_stage(stage, self->word))
                continue;
            ValueId first = *id, other;
            ARRAY_EACH (const ValueId, term, self->nearby)
                if (*term < first && reads_front(self, *term, &other) &&
                    !self->history->values[*term].in_memory &&
                    word_is_large(self->history->values[*term].word) &&
                    !is_value(self, self->history->values[*term].word))
                    first = *term;
            text_printf(self->text, "it starts hash stage %u for walker %u, which has not had ",
                        stage, self->lead->walker);
            step_format(self->text, self->step + 1);
            return self->history->values[first].producer;
        }
    }
    return NO_EVENT;
}

static EventId observe_short_hash(Observer *self) {
    ValueId node = NO_VALUE, mix = find_mix(self, &node);
    if (find_stored(self, true) == NO_VALUE &&
        (mix == NO_VALUE || !is_node(self, self->history->values[node].word)))
        return NO_EVENT;
    text_printf(self->text, "it takes walker %u to ", self->lead->walker);
    step_format(self->text, self->step);
    text_add(self->text, ", and that is then used as if the hash were done");
    return self->history->values[self->front].producer;
}

static EventId observe_unread_term(Observer *self) {
    const History *history = self->history;
    ValueId other;
    ARRAY_EACH (const ValueId, id, self->nearby) {
        if (!reads_front(self, *id, &other) ||
            !event_is_unread(history->recording, history_maker(history, *id)))
            continue;
        text_printf(self->text,
                    "it works on walker %u's last right value, and nothing reads its result",
                    self->lead->walker);
        return history->values[*id].producer;
    }
    return NO_EVENT;
}

static bool is_loop_end(const History *history, const Event *event) {
    uint32_t target = 0;
    return event->op != OP_JUMP &&
           slot_target(&history->program->slots.items[event->slot], event->pc, &target) &&
           target <= event->pc;
}

// The walker's value is stored as its result before all the rounds are done.
static EventId observe_early_end(Observer *self) {
    const History *history = self->history;
    EventId store = history->values[self->lead->end].producer, jump = store;
    while (jump && !is_loop_end(history, &history->events[jump]))
        jump--;
    bool is_left =
        jump && !history->values[event_reads(history->recording, &history->events[jump])[0]].word;
    text_printf(self->text,
                is_left
                    ? "it is not taken, so walker %u's value is stored after %u of its %u rounds"
                    : "it stores walker %u's value after %u of its %u rounds, and no more are done",
                self->lead->walker, self->step / STEPS_PER_ROUND, history->walks.rounds);
    return is_left ? jump : store;
}

static EventId observe_between_rounds(Observer *self) {
    const History *history = self->history;
    const Lead *lead = self->lead;
    if (self->step && lead->end != NO_VALUE && is_value(self, history->values[lead->end].word))
        return observe_early_end(self);
    ValueId stored = find_stored(self, true);
    EventId event = stored == NO_VALUE ? observe_lost_round(self) : observe_buried(self, stored);
    ValueId node = NO_VALUE, mix = find_mix(self, &node);
    if (event == NO_EVENT && mix != NO_VALUE)
        event = observe_wrong_node(self->text, history, lead, mix, node);
    return event;
}

// What it makes with another walker's word may be marked as that one's.
static bool is_from_walker(const Observer *self, ValueId value) {
    Inputs causes = value_causes(self->history->recording, value);
    for (uint32_t i = 0; i < causes.count; i++)
        if (self->marks[causes.items[i]].walker == self->lead->walker)
            return true;
    return false;
}

static EventId observe_walker(Observer *self) {
    const History *history = self->history;
    for (ValueId id = self->front + 1;
         id < history->recording->values.count && self->nearby.count < MAX_NEARBY; id++)
        if (is_from_walker(self, id))
            ARRAY_PUSH(self->nearby, id);
    if (self->lead->steps == history->walks.steps)
        return self->lead->end == NO_VALUE ? observe_never_stored(self) : observe_result(self);
    bool is_hashing = self->step % STEPS_PER_ROUND;
    EventId event = is_hashing ? NO_EVENT : observe_between_rounds(self);
    if (event == NO_EVENT)
        event = observe_skipped_stage(self);
    if (event == NO_EVENT && is_hashing)
        event = observe_short_hash(self);
    if (event == NO_EVENT && is_hashing)
        event = observe_unread_term(self);
    return event;
}

EventId observe(Text *text, const History *history, const Lead *lead) {
    if (history->recording->run.fault.kind == FAULT_LIMIT)
        return observe_endless_loop(text, history);
    EventId burier = observe_buried_constant(text, history);
    if (burier != NO_EVENT || lead->walker == NO_WALKER)
        return burier;
    const Diagnosis *diagnosis = history->diagnosis;
    Observer self = {text,
                     history,
                     lead,
                     diagnosis->marks,
                     shape_layout(diagnosis->workload->shape),
                     diagnosis->reached[lead->walker],
                     .step = lead->steps - 1};
    if (!lead->steps)
        return observe_never_loaded(&self);
    self.word = walks_word(&history->walks, lead->walker, self.step);
    // A xor with a word that is zero leaves a later value that looks as right as the first.
    for (ValueId id = 0; id < self.front; id++)
        if (self.marks[id].walker == lead->walker && self.marks[id].step == self.step &&
            self.marks[id].match >= MATCH_MASKED && history_maker(history, id))
            self.front = id;
    EventId event = observe_walker(&self);
    ARRAY_FREE(self.nearby);
    return event;
}

void observe_departure(Text *text, const History *history, const Lead *lead, ValueId suspect) {
    if (lead->walker == NO_WALKER || !lead->steps || lead->steps == history->walks.steps ||
        history->diagnosis->marks[suspect].walker != lead->walker)
        return;
    text_printf(text, "it gives walker %u ", lead->walker);
    word_format(text, history->values[suspect].word);
    text_add(text, ", and ");
    step_format(text, lead->steps);
    text_add(text, " then never comes to ");
    word_format(text, walks_word(&history->walks, lead->walker, lead->steps));
    uint32_t phase = (lead->steps - 1) % STEPS_PER_ROUND;
    if (!phase)
        return;
    const HashStage *stage = &hash_stages[phase - 1];
    text_printf(text, ", which is (a %s 0x%08X) %s (a %s %u)", op_table[stage->mix].name,
                stage->constant, op_table[stage->combine].name, op_table[stage->shift].name,
                stage->amount);
}
