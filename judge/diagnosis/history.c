#include "judge/diagnosis/history.h"

static bool is_right_result(const Diagnosis *diagnosis, ValueId id) {
    const Value *value = &diagnosis->recording.values.items[id];
    // A failed walker's final index is often right by chance.
    return diagnosis->expected && value->in_memory &&
           value->word == diagnosis->expected[value->address] &&
           value->word != diagnosis->start[value->address] &&
           recording_holds(&diagnosis->recording, true, value->address) == id &&
           !diagnosis_walker_failed(diagnosis, diagnosis_walker_at(diagnosis, value->address));
}

static bool starts_constant(const Diagnosis *diagnosis, const Value *value) {
    return !value->in_memory || (diagnosis->workload && diagnosis->workload->is_tree_walk &&
                                 value->address < HEADER_WORDS);
}

static void link_values(History *history) {
    const Recording *recording = history->recording;
    uint32_t *holders[2] = {NEW(uint32_t, recording->run.scratch_words), // the value plus one
                            NEW(uint32_t, recording->run.memory_words)};
    for (ValueId id = 0; id < recording->values.count; id++) {
        const Value *value = &history->values[id];
        uint32_t *holder = &holders[value->in_memory][value->address];
        history->earlier[id] = *holder - 1;
        history->later[id] = NO_VALUE;
        if (*holder)
            history->later[*holder - 1] = id;
        *holder = id + 1;
        Inputs inputs = value_inputs(recording, id);
        history->is_constant[id] =
            value->producer != NO_EVENT || starts_constant(history->diagnosis, value);
        for (uint32_t i = 0; i < inputs.count; i++) {
            if (history->is_constant[inputs.items[i]])
                continue;
            const Event *event = &history->events[value->producer];
            history->is_constant[id] = false;
            history->varying[event->slot] |= 1U << operand_index(event->op, i);
        }
    }
    memory_free(holders[0]);
    memory_free(holders[1]);
}

static void clear_values(History *history) {
    for (ValueId id = (ValueId)history->recording->values.count; id--;) {
        history->is_cleared[id] |= is_right_result(history->diagnosis, id);
        Inputs causes =
            history->is_cleared[id] ? value_causes(history->recording, id) : (Inputs){0};
        for (uint32_t i = 0; i < causes.count; i++)
            history->is_cleared[causes.items[i]] = true;
    }
}

static bool has_lines(const Program *program) {
    uint32_t last = 0;
    ARRAY_EACH (const Origin, origin, program->origins) {
        if (origin->serial)
            return true;
        last = MAX(last, origin->line);
    }
    return last && 2 * (size_t)last < program->bundles.count;
}

// With lines, even a mistake that seldom shows is a line's.
static bool is_lone_slip(const History *history) {
    const Diagnosis *diagnosis = history->diagnosis;
    size_t count = diagnosis->wrong.count;
    const uint32_t *wrong = diagnosis->wrong.items;
    return !history->has_lines && !history->has_jumps &&
           (count <= 2 ||
            (wrong[count - 1] - wrong[0] < VLEN && diagnosis->workload->shape.batch > VLEN));
}

History history_make(const Diagnosis *diagnosis) {
    const Recording *recording = &diagnosis->recording;
    size_t count = recording->values.count, slots = recording->program->slots.count;
    History history = {.diagnosis = diagnosis,
                       .recording = recording,
                       .program = recording->program,
                       .values = recording->values.items,
                       .events = recording->events.items,
                       .earlier = NEW(ValueId, count),
                       .later = NEW(ValueId, count),
                       .is_constant = NEW(bool, count),
                       .is_cleared = NEW(bool, count),
                       .varying = NEW(uint8_t, slots),
                       .first_run = NEW(EventId, slots)};
    link_values(&history);
    clear_values(&history);
    memset(history.first_run, 0xFF, slots * sizeof(EventId));
    for (EventId id = (EventId)recording->events.count; id--;) {
        history.first_run[history.events[id].slot] = id;
        history.has_jumps |= op_jumps(history.events[id].op);
    }
    history.has_lines = has_lines(history.program);
    history.is_lone_slip = is_lone_slip(&history);
    if (diagnosis->reached)
        history.walks = walks_follow(diagnosis->workload->shape, diagnosis->start);
    return history;
}

void history_free(History *history) {
    memory_free(history->earlier);
    memory_free(history->later);
    memory_free(history->is_constant);
    memory_free(history->is_cleared);
    memory_free(history->first_run);
    memory_free(history->varying);
    walks_free(&history->walks);
}

bool history_are_alike(const History *history, uint32_t slot, uint32_t other) {
    const Program *program = history->program;
    Origin a = history_origin(history, slot), b = history_origin(history, other);
    return slot == other || (a.line && a.line == b.line && a.caller == b.caller &&
                             program->slots.items[slot].op == program->slots.items[other].op);
}

Origin history_asker(const History *history, uint32_t slot, uint32_t *asked) {
    Origin origin = program_origin(history->program, slot);
    uint32_t of_line = *asked = 0;
    ARRAY_EACH (const Origin, other, history->program->origins) {
        of_line += other->line == origin.line;
        *asked += other->line == origin.line && other->caller == origin.caller;
    }
    if (*asked < of_line && origin.caller) {
        origin.line = origin.caller;
        origin.caller = 0;
    }
    return origin;
}

uint32_t history_asking_line(const History *history, uint32_t slot) {
    uint32_t asked, line = history_asker(history, slot, &asked).line;
    return asked <= MAX_LISTED_CONSTANTS ? line : 0;
}

uint32_t history_node_of(const History *history, uint32_t word) {
    for (uint32_t node = 0; node < history->walks.nodes; node++)
        if (history->diagnosis->start[HEADER_WORDS + node] == word)
            return node;
    return NO_NODE;
}

ValueId history_latest_cause(const History *history, ValueId value) {
    Inputs causes = value_causes(history->recording, value);
    ValueId latest = causes.count ? causes.items[0] : NO_VALUE;
    for (uint32_t i = 1; i < causes.count; i++)
        latest = MAX(latest, causes.items[i]);
    return latest;
}

uint32_t history_memory_at(const History *history, uint32_t address, uint32_t cycle) {
    ValueId held = recording_holds(history->recording, true, address);
    for (; held != NO_VALUE; held = history->earlier[held]) {
        const Event *maker = history_maker(history, held);
        if (!maker || maker->cycle < cycle)
            return history->values[held].word;
    }
    return history->diagnosis->start[address];
}

void history_format_place(Text *text, const History *history, ValueId value) {
    const Value *word = &history->values[value];
    if (word->in_memory)
        text_printf(text, "memory word %u", (uint32_t)word->address);
    else
        scratch_format(text, history->program, word->address);
}

void history_format_size(Text *text, const History *history, const ScratchName *name) {
    text_printf(text, "%s has only %u word%s", program_string(history->program, name->name),
                name->length, plural(name->length));
}

void history_format_slot(Text *text, const History *history, EventId id) {
    const Event *event = &history->events[id];
    text_printf(text, "pc %u, %s slot %u", event->pc, engine_names[event_engine(event)],
                event->position);
}

void word_format(Text *text, uint32_t word) {
    enum { MAX_DECIMAL = 1 << 20 };
    if (word < MAX_DECIMAL || -word < MAX_DECIMAL)
        text_printf(text, "%d", (int32_t)word);
    else
        text_printf(text, "0x%08X", word);
}
