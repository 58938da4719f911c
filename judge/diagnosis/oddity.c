#include "judge/diagnosis/oddity.h"

enum { NEAREST = 6 }; // of the lead's suspects

// For a value that `reader` read.
static bool was_read_before(const History *history, ValueId value, const Event *reader) {
    EventId maker = history->values[value].producer;
    return maker == NO_EVENT ||
           history->events[recording_next_reader(history->recording, value, maker)].cycle <
               reader->cycle;
}

// A slot that filled a lane near the stale one since, and for a walker that got further.
static EventId neighbour_of_gap(const History *history, const Event *reader, const ValueId *lanes,
                                uint32_t gap) {
    const Mark *marks = history->diagnosis->marks;
    if (!was_read_before(history, lanes[gap], reader))
        return NO_EVENT;
    for (uint32_t apart = 1; apart < VLEN; apart++) {
        uint32_t lane = (gap + VLEN - apart) % VLEN;
        const Event *maker = history_maker(history, lanes[lane]);
        if (maker && maker->write_count == 1 && !was_read_before(history, lanes[lane], reader) &&
            (!marks || marks[reader->first_write + lane].match != MATCH_NONE))
            return history->values[lanes[lane]].producer;
    }
    return NO_EVENT;
}

EventId observe_gap(Text *text, const History *history, const Lead *lead) {
    for (size_t i = 0; i < MIN(lead->suspects.count, NEAREST); i++) {
        const Event *event = history_maker(history, lead->suspects.items[i]);
        uint32_t lane = lead->suspects.items[i] - event->first_write;
        for (uint32_t at = 0; event_engine(event) == ENGINE_VALU && at + VLEN <= event->read_count;
             at += VLEN) {
            const ValueId *lanes = event_reads(history->recording, event) + at;
            EventId neighbour = neighbour_of_gap(history, event, lanes, lane);
            if (neighbour == NO_EVENT)
                continue;
            text_add(text, "slots like it fill other lanes of a vector, but none fills ");
            history_format_place(text, history, lanes[lane]);
            text_add(text, " before it is read");
            return neighbour;
        }
    }
    return NO_EVENT;
}

// The array in which an operand of a line starts, if the line also has the word after its end.
static const ScratchName *array_overrun(const History *history, uint32_t slot, uint32_t index) {
    const Program *program = history->program;
    uint32_t lowest = UINT32_MAX;
    for (uint32_t other = 0; other < program->slots.count; other++)
        if (history_are_alike(history, slot, other))
            lowest = MIN(lowest, program->slots.items[other].operands[index]);
    const ScratchName *array = program_name_at(program, lowest);
    Span span = slot_span(&program->slots.items[slot], index);
    if (!array || array->length <= VLEN || span.address < array->address + array->length)
        return NULL;
    for (uint32_t other = 0; other < program->slots.count; other++)
        if (program->slots.items[other].operands[index] == array->address + array->length &&
            history_are_alike(history, slot, other))
            return array;
    return NULL;
}

// The input that is of another walker than that one, or `inputs.count`.
static uint32_t foreign_input(const Mark *marks, Inputs inputs, uint32_t walker) {
    uint32_t at = 0;
    while (at < inputs.count && (marks[inputs.items[at]].walker == NO_WALKER ||
                                 marks[inputs.items[at]].walker == walker))
        at++;
    return at;
}

static bool mixes_in_other_walker(const History *history, ValueId value, uint32_t walker) {
    const Mark *marks = history->diagnosis->marks;
    Inputs causes = value_causes(history->recording, value);
    bool has_own = false;
    for (uint32_t i = 0; i < causes.count; i++)
        has_own |= marks[causes.items[i]].walker == walker;
    return has_own && op_is_pure(history_maker(history, value)->op) &&
           foreign_input(marks, causes, walker) < causes.count;
}

static bool tell_overrun(Text *text, const History *history, ValueId value) {
    const Event *event = history_maker(history, value);
    Inputs inputs = value_inputs(history->recording, value);
    for (uint32_t at = 0; at < inputs.count; at++) {
        uint32_t walker = history->diagnosis->marks[inputs.items[at]].walker;
        const ScratchName *array =
            array_overrun(history, event->slot, operand_index(event->op, at));
        if (!array || walker == NO_WALKER)
            continue;
        history_format_size(text, history, array);
        text_add(text, ", so it reads ");
        history_format_place(text, history, inputs.items[at]);
        text_printf(text, ", which is walker %u's", walker);
        return true;
    }
    return false;
}

// Of the first slot since the walker's last right value that the foreign word went through. One
// that was loaded is mostly a wrong node, which wrong_node.c explains.
static EventId tell_foreign_word(Text *text, const History *history, const Lead *lead,
                                 ValueId value) {
    const Mark *marks = history->diagnosis->marks;
    Inputs inputs = value_inputs(history->recording, value);
    ValueId read = inputs.items[foreign_input(marks, inputs, lead->walker)];
    if (op_reads_memory(history_maker(history, read)->op))
        return NO_EVENT;
    if (marks[read].match == MATCH_NONE && read > history->diagnosis->reached[lead->walker])
        return tell_foreign_word(text, history, lead, read);
    text_add(text, "it reads ");
    history_format_place(text, history, read);
    text_printf(text, " for walker %u, but that holds a word of walker %u", lead->walker,
                marks[read].walker);
    return history->values[value].producer;
}

EventId observe_foreign_word(Text *text, const History *history, const Lead *lead) {
    for (size_t i = 0; lead->steps && i < MIN(lead->suspects.count, NEAREST); i++) {
        ValueId value = lead->suspects.items[i];
        if (mixes_in_other_walker(history, value, lead->walker))
            return tell_overrun(text, history, value)
                       ? history->values[value].producer
                       : tell_foreign_word(text, history, lead, value);
    }
    return NO_EVENT;
}

static bool read_the_same(const History *history, const Event *a, const Event *b) {
    const Slot *slots = history->program->slots.items;
    return history_are_alike(history, a->slot, b->slot) ||
           (a->op == b->op &&
            memcmp(slots[a->slot].operands, slots[b->slot].operands, sizeof slots->operands) == 0);
}

// Whether the word is written again. It may then be a variable, such as an index that starts at
// zero.
static bool is_updated(const History *history, ValueId value) {
    return history->later[value] != NO_VALUE;
}

// Whether a value stands where a constant did, which a slot made for that word alone.
static bool buries_constant(const History *history, ValueId value) {
    ValueId earlier = history->earlier[value];
    const Event *maker = earlier == NO_VALUE ? NULL : history_maker(history, earlier);
    return maker && !history->is_constant[value] && history->is_constant[earlier] &&
           history->earlier[earlier] == NO_VALUE && !history->values[value].in_memory;
}

EventId observe_buried_constant(Text *text, const History *history) {
    const Recording *recording = history->recording;
    EventId *readers = NEW(EventId, recording->run.scratch_words), found = NO_EVENT; // plus one
    for (EventId id = 0; id < recording->events.count && found == NO_EVENT; id++) {
        const Event *event = &history->events[id];
        for (uint32_t i = 0; i < event->read_count && found == NO_EVENT; i++) {
            ValueId read = event_reads(recording, event)[i];
            const Value *value = &history->values[read];
            if (!value->in_memory && history->is_constant[read])
                readers[value->address] = id + 1;
            if (!buries_constant(history, read) || !readers[value->address] ||
                is_updated(history, read) ||
                !read_the_same(history, event, &history->events[readers[value->address] - 1]))
                continue;
            text_add(text, "it overwrites the constant in ");
            history_format_place(text, history, read);
            text_add(text, ", which ");
            history_format_slot(text, history, id);
            text_add(text, " still reads");
            found = value->producer;
        }
    }
    memory_free(readers);
    return found;
}

EventId observe_endless_loop(Text *text, const History *history) {
    const Recording *recording = history->recording;
    uint32_t *runs = NEW(uint32_t, history->program->slots.count), most = 0;
    bool *was_taken = NEW(bool, history->program->slots.count);
    EventId found = NO_EVENT;
    for (EventId id = 0; id < recording->events.count; id++) {
        const Event *event = &history->events[id];
        if (event->op != OP_COND_JUMP && event->op != OP_COND_JUMP_REL)
            continue;
        bool is_taken = history->values[event_reads(recording, event)[0]].word;
        runs[event->slot] = is_taken == was_taken[event->slot] ? runs[event->slot] + 1 : 1;
        was_taken[event->slot] = is_taken;
        if (2 * event->cycle > recording->cycles && runs[event->slot] > most) {
            most = runs[event->slot];
            found = id;
        }
    }
    if (found != NO_EVENT)
        text_printf(text, "the loop does not end: this jump is %s %s times in a row",
                    was_taken[history->events[found].slot] ? "taken" : "passed by",
                    grouped(most).chars);
    memory_free(runs);
    memory_free(was_taken);
    return found;
}
