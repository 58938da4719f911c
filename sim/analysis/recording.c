#include "sim/analysis/recording.h"

#include "sim/sim.h"
#include "sim/step.h"
#include "support/sort.h"

// The tables of holders store a value's number plus one, so that untouched pages stay unmapped.
static uint32_t *holder(const Recording *recording, bool in_memory, uint32_t address) {
    return (in_memory ? recording->memory_holds : recording->scratch_holds) + address;
}

ValueId recording_holds(const Recording *recording, bool in_memory, uint32_t address) {
    return *holder(recording, in_memory, address) - 1;
}

static void add_value(Recording *recording, bool in_memory, uint32_t address, uint32_t word,
                      EventId producer) {
    Value value = {word, address, in_memory, producer, NEVER};
    ARRAY_PUSH(recording->values, value);
    *holder(recording, in_memory, address) = (uint32_t)recording->values.count;
}

static void add_reads(Recording *recording, bool in_memory, Span span, const uint32_t *words,
                      uint32_t cycle) {
    ARRAY_RESERVE(recording->reads, recording->reads.count + span.length);
    for (uint32_t i = 0; i < span.length; i++) {
        if (!*holder(recording, in_memory, span.address + i))
            add_value(recording, in_memory, span.address + i, words[i], NO_EVENT);
        ValueId value = recording_holds(recording, in_memory, span.address + i);
        recording->values.items[value].last_read = cycle;
        recording->reads.items[recording->reads.count++] = value;
    }
}

static void add_event(Recording *recording, const Step *step, const Effect *effect) {
    Event event = {
        .cycle = (uint32_t)(step->cycle - recording->first_cycle),
        .pc = step->pc,
        .slot = effect->index,
        .first_read = (uint32_t)recording->reads.count,
        .op = effect->slot->op,
        .position = (uint8_t)effect->position,
    };
    for (uint32_t i = 0; i < effect->access.read_count; i++)
        add_reads(recording, false, effect->access.reads[i], effect->inputs[i], event.cycle);
    if (op_reads_memory(event.op))
        add_reads(recording, true, effect->memory, effect->output, event.cycle);
    event.read_count = (uint8_t)(recording->reads.count - event.first_read);
    ARRAY_PUSH(recording->events, event);
}

static void add_writes(Recording *recording, EventId id, const Effect *effect) {
    Event *event = &recording->events.items[id];
    bool in_memory = op_writes_memory(event->op);
    Span span = in_memory ? effect->memory : effect->access.write;
    event->first_write = (ValueId)recording->values.count;
    event->write_count = (uint8_t)span.length;
    for (uint32_t i = 0; i < span.length; i++)
        add_value(recording, in_memory, span.address + i, effect->output[i], id);
}

// All of a bundle's reads come before any of its writes.
static void add_step(Recording *recording, const Step *step) {
    EventId next = (EventId)recording->events.count;
    for (uint32_t i = 0; i < step->effect_count; i++)
        if (step->effects[i].slot->engine != ENGINE_DEBUG)
            add_event(recording, step, &step->effects[i]);
    for (uint32_t i = 0; i < step->effect_count; i++)
        if (step->effects[i].slot->engine != ENGINE_DEBUG)
            add_writes(recording, next++, &step->effects[i]);
    recording->cycles = (uint32_t)(step->cycle - recording->first_cycle) + step->costs_cycle;
    if (step->stalls) {
        Stall stall = {recording->cycles, (uint32_t)step->stalls, step->pc};
        ARRAY_PUSH(recording->stalls, stall);
        recording->cycles += stall.length;
    }
}

static bool is_full(const Recording *recording) {
    return recording->events.count >= MAX_RECORDED_EVENTS ||
           recording->values.count >= MAX_RECORDED_VALUES ||
           recording->cycles >= MAX_RECORDED_CYCLE;
}

// Most programs run each slot once. Arrays that grew to that size would take twice the pages.
static void reserve_for_one_pass(Recording *recording) {
    size_t slots = MIN(recording->program->slots.count, MAX_RECORDED_EVENTS), words = 0;
    for (size_t i = 0; i < slots; i++)
        words += role_words(op_table[recording->program->slots.items[i].op].roles[0]);
    words = MIN(words, MAX_RECORDED_VALUES / 2);
    // Each takes room for twice that, which covers the two or three reads behind a value.
    ARRAY_RESERVE(recording->events, slots / 2 + 1);
    ARRAY_RESERVE(recording->values, words);
    ARRAY_RESERVE(recording->reads, words + words / 2);
}

static void record(Recording *recording, const Trial *trial, uint64_t first_cycle,
                   bool is_lenient) {
    *recording = (Recording){
        .program = trial->program,
        .machine = trial->machine,
        .first_cycle = first_cycle,
        .scratch_holds = NEW(uint32_t, trial->machine.scratch_words),
        .memory_holds = NEW(uint32_t, trial->memory_words),
    };
    reserve_for_one_pass(recording);
    run_init(&recording->run, &trial->machine, trial->memory_words, trial->max_cycles);
    run_start(&recording->run, trial->memory);
    recording->run.is_lenient = is_lenient;
    Stepper stepper = stepper_start(trial->program, &trial->machine, &recording->run);
    for (const Step *step; !recording->truncated && (step = stepper_next(&stepper));) {
        recording->truncated = is_full(recording);
        if (step->cycle >= first_cycle && !recording->truncated)
            add_step(recording, step);
    }
    stepper_free(&stepper);
}

void recording_make_lenient(Recording *recording, const Trial *trial) {
    record(recording, trial, 0, true);
}

void recording_make(Recording *recording, const Trial *trial, uint64_t first_cycle) {
    record(recording, trial, first_cycle, false);
    if (recording->truncated) {
        Sim *sim = sim_new(trial->program, &trial->machine);
        run_start(&recording->run, trial->memory);
        sim_run(sim, &recording->run);
        sim_free(sim);
    }
}

void recording_free(Recording *recording) {
    run_free(&recording->run);
    ARRAY_FREE(recording->events);
    ARRAY_FREE(recording->values);
    ARRAY_FREE(recording->reads);
    ARRAY_FREE(recording->stalls);
    memory_free(recording->scratch_holds);
    memory_free(recording->memory_holds);
}

EventId recording_first_event(const Recording *recording, uint32_t cycle) {
    return (EventId)ARRAY_COUNT_BELOW(recording->events, cycle, cycle);
}

EventId recording_next_reader(const Recording *recording, ValueId value, EventId after) {
    uint32_t last = recording->values.items[value].last_read;
    for (EventId id = after + 1; last != NEVER && id < recording->events.count; id++) {
        const Event *event = &recording->events.items[id];
        if (event->cycle > last)
            break;
        for (uint32_t i = 0; i < event->read_count; i++)
            if (event_reads(recording, event)[i] == value)
                return id;
    }
    return NO_EVENT;
}

uint32_t event_ready_cycle(const Recording *recording, const Event *event) {
    uint32_t ready = 0;
    for (uint32_t i = 0; i < event->read_count; i++) {
        EventId producer = recording->values.items[event_reads(recording, event)[i]].producer;
        if (producer != NO_EVENT)
            ready = MAX(ready, recording->events.items[producer].cycle + 1);
    }
    return ready;
}

bool event_is_unread(const Recording *recording, const Event *event) {
    for (uint32_t i = 0; i < event->write_count; i++)
        if (recording->values.items[event->first_write + i].last_read != NEVER)
            return false;
    return event->write_count && !op_writes_memory(event->op);
}

void event_format(Text *text, const Recording *recording, EventId id) {
    const Event *event = &recording->events.items[id];
    text_add(text, "cycle ");
    text_add_integer(text, (int64_t)(recording->first_cycle + event->cycle));
    text_printf(text, ", pc %u, %s slot %u: ", event->pc, engine_names[event_engine(event)],
                event->position);
    slot_format(text, recording->program, &recording->program->slots.items[event->slot]);
}
