#include "sim/analysis/reuse.h"

enum { CLEARLY_LONGER = 20 }; // by one part in this many

// The earliest cycles in which the events could run, on a machine with no limit on slots.
typedef struct {
    const Recording *recording;
    uint32_t *starts; // by event
    bool *has_waited; // by event, for its destination
    // By scratch address.
    uint32_t *homes;    // the first word of what it is part of
    uint32_t *free_at;  // when it may next be written
    uint32_t *waits;    // for a home
    bool *is_set_aside; // a home, as if each value had a new one
} ReuseTiming;

static Access access_of(const Recording *recording, EventId id) {
    return slot_access(&recording->program->slots.items[recording->events.items[id].slot]);
}

static void find_homes(const ReuseTiming *timing) {
    const Recording *recording = timing->recording;
    uint32_t words = recording->machine.scratch_words;
    for (uint32_t address = 0; address < words; address++)
        timing->homes[address] = address;
    for (EventId id = 0; id < recording->events.count; id++) {
        Span written = access_of(recording, id).write;
        for (uint32_t lane = 1; lane < written.length; lane++)
            timing->homes[written.address + lane] = written.address;
    }
    for (uint32_t address = 0; address < words; address++) {
        const ScratchName *name = program_name_at(recording->program, address);
        if (name)
            timing->homes[address] = name->address;
    }
}

static uint32_t inputs_ready_at(const ReuseTiming *timing, const Event *event) {
    const ValueId *reads = event_reads(timing->recording, event);
    uint32_t ready = 0;
    for (uint32_t i = 0; i < event->read_count; i++) {
        EventId producer = timing->recording->values.items[reads[i]].producer;
        if (producer != NO_EVENT)
            ready = MAX(ready, timing->starts[producer] + 1);
    }
    return ready;
}

static void hold_until(const ReuseTiming *timing, Span span, uint32_t cycle) {
    for (uint32_t address = span.address; address < span.address + span.length; address++)
        timing->free_at[address] = MAX(timing->free_at[address], cycle);
}

static void time_event(const ReuseTiming *timing, EventId id) {
    Access access = access_of(timing->recording, id);
    Span written = access.write;
    uint32_t ready = inputs_ready_at(timing, &timing->recording->events.items[id]), start = ready;
    uint32_t home = timing->homes[written.address];
    for (uint32_t i = 0; i < written.length && !timing->is_set_aside[home]; i++)
        start = MAX(start, timing->free_at[written.address + i]);
    timing->starts[id] = start;
    timing->has_waited[id] = start > ready;
    timing->waits[home] += start > ready;
    for (uint32_t i = 0; i < access.read_count; i++)
        hold_until(timing, access.reads[i], start);
    hold_until(timing, written, start + 1);
}

// Returns the length of the path.
static uint32_t time_run(const ReuseTiming *timing) {
    size_t bytes = timing->recording->machine.scratch_words * sizeof(uint32_t);
    memset(timing->free_at, 0, bytes);
    memset(timing->waits, 0, bytes);
    uint32_t path = 0;
    for (EventId id = 0; id < timing->recording->events.count; id++) {
        time_event(timing, id);
        path = MAX(path, timing->starts[id] + 1);
    }
    return path;
}

static uint32_t most_awaited(const ReuseTiming *timing) {
    uint32_t worst = 0;
    for (uint32_t address = 0; address < timing->recording->machine.scratch_words; address++)
        worst = timing->waits[address] > timing->waits[worst] ? address : worst;
    return worst;
}

static void set_aside(Reuse *reuse, const ReuseTiming *timing, uint32_t home) {
    const Recording *recording = timing->recording;
    for (EventId id = 0; id < recording->events.count; id++)
        if (timing->has_waited[id] && timing->homes[access_of(recording, id).write.address] == home)
            reuse->waits[recording->events.items[id].slot]++;
    reuse->addresses[reuse->address_count++] = home;
    timing->is_set_aside[home] = true;
}

void reuse_find(Reuse *reuse, const Recording *recording, uint64_t enough) {
    size_t words = recording->machine.scratch_words + 1, events = recording->events.count;
    ReuseTiming timing = {.recording = recording,
                          .starts = NEW(uint32_t, events),
                          .has_waited = NEW(bool, events),
                          .homes = NEW(uint32_t, words),
                          .free_at = NEW(uint32_t, words),
                          .waits = NEW(uint32_t, words),
                          .is_set_aside = NEW(bool, words)};
    find_homes(&timing);
    *reuse =
        (Reuse){.path = time_run(&timing), .waits = NEW(uint32_t, recording->program->slots.count)};
    reuse->is_binding = reuse->path > enough + enough / CLEARLY_LONGER;
    for (uint32_t home; timing.waits[home = most_awaited(&timing)];) {
        reuse->has_others = reuse->address_count == MAX_REUSED;
        if (reuse->has_others)
            break;
        set_aside(reuse, &timing, home);
        if (time_run(&timing) <= enough)
            break;
    }
    memory_free(timing.starts);
    memory_free(timing.has_waited);
    memory_free(timing.homes);
    memory_free(timing.free_at);
    memory_free(timing.waits);
    memory_free(timing.is_set_aside);
}

void reuse_free(Reuse *reuse) {
    memory_free(reuse->waits);
}

void reuse_format_name(Text *text, const Program *program, uint32_t address) {
    const ScratchName *name = program_name_at(program, address);
    if (name)
        text_add(text, program_string(program, name->name));
    else
        scratch_format(text, program, address);
}

void reuse_format_advice(Text *text, const Reuse *reuse, const Program *program) {
    text_add(text, "Give independent work scratch of its own: it queues for ");
    for (uint32_t i = 0; i < reuse->address_count; i++) {
        bool is_last = i + 1 == reuse->address_count && !reuse->has_others;
        text_add(text, !i ? "" : is_last ? " and " : ", ");
        reuse_format_name(text, program, reuse->addresses[i]);
    }
    text_add(text, reuse->has_others ? " and others." : ".");
}
