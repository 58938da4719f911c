// Chrome's Trace Event format. A run is a process with a thread for each slot and a counter for
// each engine; its scratch is a second process. There is an event for every slot that ran, so they
// are put together as text and streamed out, with only users' strings going through the JSON
// writer.
#include "support/json.h"
#include "support/platform.h"
#include "traces/trace.h"

enum { FLUSH_BYTES = 1 << 16, RULER_MARKS = 100, COUNTER_POINTS = 4096 };
// Threads sort by number. The slots' follow these, at MAX_ENGINE_SLOTS to an engine.
enum { RULER_THREAD = 1, STALL_THREAD, FIRST_SLOT_THREAD };

typedef struct {
    FILE *stream;
    Text out;
    Text spare; // for a string that has yet to be quoted
    bool started;
    uint64_t flow_count;
    const Trace *trace;
    const Recording *recording;
    uint32_t process;
    size_t unsent; // bytes that the disk has not been given yet
} PerfettoWriter;

enum { SENT_BYTES = 1 << 19 }; // at a time, so that the disk works while the rest is formatted

static void flush(PerfettoWriter *writer) {
    fwrite(text_string(&writer->out), 1, writer->out.length, writer->stream);
    writer->unsent += writer->out.length;
    if (writer->unsent >= SENT_BYTES) {
        platform_start_writing_out(fileno(writer->stream));
        writer->unsent = 0;
    }
    text_truncate(&writer->out, 0);
}

// `prefix` is JSON up to and including the colon.
static inline void add_number(PerfettoWriter *writer, const char *prefix, int64_t number) {
    text_add(&writer->out, prefix);
    text_add_integer(&writer->out, number);
}

static void add_string(PerfettoWriter *writer, const char *prefix, const char *string) {
    text_add(&writer->out, prefix);
    json_quote(&writer->out, string);
}

static Text *clear_spare(PerfettoWriter *writer) {
    text_truncate(&writer->spare, 0);
    return &writer->spare;
}

// Leaves the event's object open. The name is one of ours, and needs no escaping.
static void open_event(PerfettoWriter *writer, char phase, const char *name, uint32_t thread,
                       uint32_t cycle) {
    if (writer->out.length >= FLUSH_BYTES)
        flush(writer);
    if (writer->started)
        text_add_char(&writer->out, ',');
    writer->started = true;
    text_add(&writer->out, "\n{\"ph\":\"");
    text_add_char(&writer->out, phase);
    text_add(&writer->out, "\",\"name\":\"");
    text_add(&writer->out, name);
    add_number(writer, "\",\"pid\":", writer->process);
    add_number(writer, ",\"tid\":", thread);
    add_number(writer, ",\"ts\":", (int64_t)(writer->recording->first_cycle + cycle));
}

static void write_slice(PerfettoWriter *writer, const char *name, uint32_t thread, uint32_t cycle,
                        uint32_t length) {
    open_event(writer, 'X', name, thread, cycle);
    add_number(writer, ",\"dur\":", length);
    text_add_char(&writer->out, '}');
}

// `kind` is "process_name" or "thread_name".
static void write_name(PerfettoWriter *writer, const char *kind, uint32_t thread,
                       const char *name) {
    open_event(writer, 'M', kind, thread, 0);
    add_string(writer, ",\"args\":{\"name\":", name);
    text_add(&writer->out, "}}");
}

static uint32_t slot_thread(Engine engine, uint32_t position) {
    return FIRST_SLOT_THREAD + engine * MAX_ENGINE_SLOTS + position;
}

static uint32_t event_thread(const Event *event) {
    return slot_thread(event_engine(event), event->position);
}

static void write_slot_tracks(PerfettoWriter *writer) {
    for (int engine = 0; engine < ENGINE_COUNT; engine++) {
        for (uint32_t i = 0; i < writer->recording->machine.slots[engine]; i++) {
            uint32_t thread = slot_thread((Engine)engine, i);
            text_printf(clear_spare(writer), "%s-%u", engine_names[engine], i);
            write_name(writer, "thread_name", thread, writer->spare.chars);
            // Perfetto hides a track with no events, but an unused slot is worth seeing.
            write_slice(writer, "start", thread, 0, 0);
        }
    }
}

// Perfetto's own axis counts time, so this track names the cycles.
static void write_ruler(PerfettoWriter *writer) {
    uint32_t cycles = writer->recording->cycles, step = 1;
    while (cycles / step > RULER_MARKS)
        step *= 10;
    write_name(writer, "thread_name", RULER_THREAD, "cycle");
    for (uint32_t cycle = 0; cycle < cycles; cycle += step)
        write_slice(writer, grouped(writer->recording->first_cycle + cycle).chars, RULER_THREAD,
                    cycle, MIN(step, cycles - cycle));
}

static void write_stalls(PerfettoWriter *writer) {
    if (writer->recording->stalls.count)
        write_name(writer, "thread_name", STALL_THREAD, "fetch");
    ARRAY_EACH (const Stall, stall, writer->recording->stalls) {
        write_slice(writer, "stall", STALL_THREAD, stall->cycle, stall->length);
    }
}

static void write_trouble(PerfettoWriter *writer) {
    const Trace *trace = writer->trace;
    const Recording *recording = writer->recording;
    if (!*trace->report)
        return;
    bool at_slot = trace->trouble != NO_EVENT && recording->run.fault.kind == FAULT_NONE;
    open_event(writer, 'i', trace->verdict, RULER_THREAD,
               at_slot ? recording->events.items[trace->trouble].cycle : recording->cycles);
    add_string(writer, ",\"s\":\"p\",\"args\":{\"report\":", trace->report);
    text_add(&writer->out, "}}");
}

// The program with its strings escaped, so that a slot's text can go straight between quotes.
// Only the strings are its own.
static Program escape_strings(PerfettoWriter *writer, const Program *program) {
    Program escaped = *program;
    escaped.strings = (Strings){0};
    ARRAY_EACH (const char *const, string, program->strings.by_id) {
        Text *quoted = clear_spare(writer);
        json_quote(quoted, *string);
        ARRAY_PUSH(escaped.strings.by_id,
                   arena_string(&escaped.strings.arena, quoted->chars + 1, quoted->length - 2));
    }
    return escaped;
}

static void write_slot(PerfettoWriter *writer, const Program *escaped, EventId id) {
    const Event *event = &writer->recording->events.items[id];
    Origin origin = trace_origin(writer->trace, id);
    open_event(writer, 'X', op_table[event->op].name, event_thread(event), event->cycle);
    text_add(&writer->out, ",\"dur\":1,\"args\":{\"slot\":\"");
    slot_format(&writer->out, escaped, &escaped->slots.items[event->slot]);
    add_number(writer, "\",\"pc\":", event->pc);
    if (origin.group >= 0)
        add_number(writer, ",\"group\":", origin.group);
    if (origin.round >= 0)
        add_number(writer, ",\"round\":", origin.round);
    if (origin.purpose) {
        text_add(&writer->out, ",\"purpose\":\"");
        text_add(&writer->out, program_string(escaped, origin.purpose));
        text_add_char(&writer->out, '"');
    }
    if (origin.line)
        add_number(writer, ",\"line\":", origin.line);
    text_add(&writer->out, "}}");
}

static void write_flow_end(PerfettoWriter *writer, char phase, EventId id) {
    const Event *event = &writer->recording->events.items[id];
    open_event(writer, phase, "feeds", event_thread(event), event->cycle);
    add_number(writer, ",\"cat\":\"data\",\"bp\":\"e\",\"id\":", (int64_t)writer->flow_count);
    text_add_char(&writer->out, '}');
}

static void write_flows_into(PerfettoWriter *writer, EventId id) {
    Producers producers = trace_producers(writer->trace, id);
    for (uint32_t i = 0; i < producers.count; i++) {
        writer->flow_count++;
        write_flow_end(writer, 's', producers.items[i]);
        write_flow_end(writer, 'f', id);
    }
}

static void write_slots(PerfettoWriter *writer, bool flows) {
    Program escaped = escape_strings(writer, writer->recording->program);
    for (EventId event = 0; event < writer->recording->events.count; event++) {
        write_slot(writer, &escaped, event);
        if (flows)
            write_flows_into(writer, event);
    }
    strings_free(&escaped.strings);
}

// The slots that each engine uses in a cycle, written where they change. A long run is averaged
// over spans of cycles, or its counters would outweigh its slots.
static void write_counters(PerfettoWriter *writer) {
    const Recording *recording = writer->recording;
    uint32_t span = recording->cycles / COUNTER_POINTS + 1;
    double before[ENGINE_COUNT] = {0};
    for (uint32_t cycle = 0, next = 0; cycle < recording->cycles + span; cycle += span) {
        uint32_t used[ENGINE_COUNT] = {0}, start = MIN(cycle, recording->cycles);
        while (next < recording->events.count && recording->events.items[next].cycle < cycle + span)
            used[event_engine(&recording->events.items[next++])]++;
        for (int engine = 0; engine < ENGINE_COUNT; engine++) {
            double mean =
                used[engine] ? (double)used[engine] / MIN(span, recording->cycles - start) : 0;
            if (cycle && mean == before[engine])
                continue;
            before[engine] = mean;
            open_event(writer, 'C', engine_names[engine], 0, start);
            add_number(writer, ",\"args\":{\"slots\":", (int64_t)mean);
            if (span > 1)
                text_printf(&writer->out, ".%03d", (int)(1000 * mean) % 1000);
            text_add(&writer->out, "}}");
        }
    }
}

// Scratch is shown a vector at a time: within a named block from its start, and elsewhere at
// multiples of VLEN. Returns the first address of the track that shows a word.
static uint32_t find_track(const Program *program, uint32_t address) {
    const ScratchName *name = program_name_at(program, address);
    if (name)
        return address - (address - name->address) % VLEN;
    while (address % VLEN && !program_name_at(program, address - 1))
        address--;
    return address;
}

typedef struct {
    uint32_t word;
    uint32_t thread;      // one more than its track's first address, or 0 until that is needed
    uint32_t shown_until; // on a track's first word: the end of its last slice, or 0
} ScratchWord;

static uint32_t scratch_thread(const PerfettoWriter *writer, ScratchWord *scratch,
                               uint32_t address) {
    if (!scratch[address].thread)
        scratch[address].thread = find_track(writer->recording->program, address) + 1;
    return scratch[address].thread;
}

// Shows the track that holds a word, unless this cycle has shown it already.
static void write_scratch_slice(PerfettoWriter *writer, ScratchWord *scratch, uint32_t address,
                                uint32_t cycle) {
    uint32_t thread = scratch_thread(writer, scratch, address), first = thread - 1;
    if (scratch[first].shown_until > cycle)
        return;
    if (!scratch[first].shown_until) {
        scratch_format(clear_spare(writer), writer->recording->program, first);
        write_name(writer, "thread_name", thread, writer->spare.chars);
    }
    scratch[first].shown_until = cycle + 1;
    Text *words = clear_spare(writer);
    uint32_t end = MIN(first + VLEN, writer->recording->machine.scratch_words);
    for (uint32_t at = first; at < end; at++) {
        if (at > address && scratch_thread(writer, scratch, at) != thread)
            break;
        if (at > first)
            text_add_bytes(words, ", ", 2);
        text_add_integer(words, scratch[at].word);
    }
    write_slice(writer, text_string(words), thread, cycle, 1);
}

static bool is_scratch_write(const Value *value) {
    return value->producer != NO_EVENT && !value->in_memory;
}

// A slice for each cycle that writes to a track, named for the words that it leaves there.
static void write_scratch(PerfettoWriter *writer) {
    const Recording *recording = writer->recording;
    ScratchWord *scratch = NEW(ScratchWord, recording->machine.scratch_words);
    const Value *values = recording->values.items;
    const Event *events = recording->events.items;
    for (size_t event = 0, first = 0, end; event < recording->events.count; first = end) {
        uint32_t cycle = events[event].cycle;
        event = recording_first_event(recording, cycle + 1);
        end = events[event - 1].first_write + events[event - 1].write_count;
        // All of a cycle's writes land before any is shown.
        for (size_t i = first; i < end; i++)
            if (!values[i].in_memory)
                scratch[values[i].address].word = values[i].word;
        for (size_t i = first; i < end; i++)
            if (is_scratch_write(&values[i]))
                write_scratch_slice(writer, scratch, values[i].address, cycle);
    }
    memory_free(scratch);
}

static void write_run(PerfettoWriter *writer, PerfettoOptions options) {
    const Trace *trace = writer->trace;
    writer->process++;
    write_name(writer, "process_name", 0, trace->name);
    write_ruler(writer);
    write_slot_tracks(writer);
    write_stalls(writer);
    write_trouble(writer);
    write_slots(writer, options.flows);
    write_counters(writer);
    if (!options.scratch)
        return;
    writer->process++;
    text_printf(clear_spare(writer), "%s scratch", trace->name);
    write_name(writer, "process_name", 0, writer->spare.chars);
    write_scratch(writer);
}

void trace_write_perfetto(FILE *stream, const Trace *traces, size_t count,
                          PerfettoOptions options) {
    PerfettoWriter writer = {.stream = stream};
    text_add(&writer.out, "{\"traceEvents\":[");
    for (size_t i = 0; i < count; i++) {
        writer.trace = &traces[i];
        writer.recording = traces[i].recording;
        write_run(&writer, options);
    }
    text_add(&writer.out, "\n]}\n");
    flush(&writer);
    text_free(&writer.out);
    text_free(&writer.spare);
}
