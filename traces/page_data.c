#include "traces/page_data.h"

#include <math.h>

// Stalls and empty bundles take cycles without events.
enum { MAX_PAGE_CYCLES = 4 * MAX_PAGE_EVENTS };
// The page makes a colour for every group and round up to the highest, so it ignores any past this.
enum { MAX_TAG = 1 << 16 };

typedef struct {
    Json *json;
    const Trace *trace;
    const Recording *recording;
    const Program *program;
    const Event *events;
    uint32_t event_count, cycles; // as many as the page holds
    ARRAY(StringId) purposes;     // in order of first use
    uint32_t *purpose_numbers;    // by StringId: 0, or one more than its place among those
} Page;

// Adds an event's entries, however many it has, to a column.
typedef void ColumnWriter(const Page *page, EventId event);
// An event's entry in a column that has exactly one for each.
typedef int64_t ColumnEntry(const Page *page, EventId event);

static int64_t cycle_entry(const Page *page, EventId event) {
    return page->events[event].cycle - (event ? page->events[event - 1].cycle : 0);
}

static int64_t pc_entry(const Page *page, EventId event) {
    return (int64_t)page->events[event].pc - (event ? page->events[event - 1].pc : 0);
}

static int64_t op_entry(const Page *page, EventId event) {
    return page->events[event].op;
}

static int64_t tag_entry(int32_t number) {
    return number < MAX_TAG ? number + 1 : 0;
}

static int64_t group_entry(const Page *page, EventId event) {
    return tag_entry(trace_origin(page->trace, event).group);
}

static int64_t round_entry(const Page *page, EventId event) {
    return tag_entry(trace_origin(page->trace, event).round);
}

static int64_t purpose_entry(const Page *page, EventId event) {
    return page->purpose_numbers[trace_origin(page->trace, event).purpose];
}

static int64_t line_entry(const Page *page, EventId event) {
    return trace_origin(page->trace, event).line;
}

static int64_t wait_entry(const Page *page, EventId event) {
    return page->events[event].cycle - event_ready_cycle(page->recording, &page->events[event]);
}

static const Value *written_values(const Page *page, EventId event) {
    return page->recording->values.items + page->events[event].first_write;
}

static int64_t target_entry(const Page *page, EventId event) {
    return page->events[event].write_count ? written_values(page, event)->address : 0;
}

static void add_operands(const Page *page, EventId event) {
    const Slot *slot = &page->program->slots.items[page->events[event].slot];
    for (uint32_t i = 0; i < op_table[slot->op].operand_count; i++)
        json_integer(page->json, NULL, slot_number(slot, i));
}

static void add_values(const Page *page, EventId event) {
    for (uint32_t i = 0; i < page->events[event].write_count; i++)
        json_integer(page->json, NULL, written_values(page, event)[i].word);
}

static void add_lives(const Page *page, EventId event) {
    for (uint32_t i = 0; i < page->events[event].write_count; i++) {
        uint32_t last = written_values(page, event)[i].last_read;
        json_integer(page->json, NULL, last == NEVER ? 0 : last - page->events[event].cycle);
    }
}

static void add_links(const Page *page, EventId event) {
    Producers producers = trace_producers(page->trace, event);
    json_integer(page->json, NULL, producers.count);
    for (uint32_t i = 0; i < producers.count; i++)
        json_integer(page->json, NULL, event - producers.items[i]);
}

// Zeros at the end of the column are left out.
static void write_entries(const Page *page, const char *key, ColumnEntry *entry) {
    uint32_t count = page->event_count;
    while (count && !entry(page, count - 1))
        count--;
    json_open_array(page->json, key);
    for (EventId event = 0; event < count; event++)
        json_integer(page->json, NULL, entry(page, event));
    json_close_array(page->json);
}

static void write_lists(const Page *page, const char *key, ColumnWriter *add) {
    json_open_array(page->json, key);
    for (EventId event = 0; event < page->event_count; event++)
        add(page, event);
    json_close_array(page->json);
}

static void write_events(const Page *page) {
    json_open_object(page->json, "events");
    json_integer(page->json, "count", page->event_count);
    write_entries(page, "cycle", cycle_entry);
    write_entries(page, "pc", pc_entry);
    write_entries(page, "op", op_entry);
    write_entries(page, "group", group_entry);
    write_entries(page, "round", round_entry);
    write_entries(page, "purpose", purpose_entry);
    write_entries(page, "line", line_entry);
    write_entries(page, "wait", wait_entry);
    write_entries(page, "target", target_entry);
    write_lists(page, "operands", add_operands);
    write_lists(page, "values", add_values);
    write_lists(page, "lives", add_lives);
    write_lists(page, "links", add_links);
    json_close_object(page->json);
}

static void write_operation(Json *json, Op op) {
    const OpInfo *info = &op_table[op];
    uint32_t writes = op_writes_memory(op)          ? role_words(info->roles[1])
                      : role_writes(info->roles[0]) ? role_words(info->roles[0])
                                                    : 0;
    json_open_object(json, NULL);
    json_string(json, "name", info->name);
    json_integer(json, "engine", info->engine);
    json_integer(json, "writes", writes);
    json_bool(json, "stores", op_writes_memory(op));
    json_bool(json, "shifted", op == OP_LOAD_OFFSET);
    json_open_array(json, "operands");
    for (uint32_t i = 0; i < info->operand_count; i++) {
        Role role = info->roles[i];
        json_open_object(json, NULL);
        json_string(json, "role", role_reads(role) ? "in" : role_writes(role) ? "out" : "number");
        json_integer(json, "width", role_words(role));
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static void write_machine(const Page *page) {
    Json *json = page->json;
    const Machine *machine = &page->recording->machine;
    json_open_array(json, "engines");
    for (int engine = 0; engine < ENGINE_COUNT; engine++) {
        json_open_object(json, NULL);
        json_string(json, "name", engine_names[engine]);
        json_integer(json, "slots", machine->slots[engine]);
        json_close_object(json);
    }
    json_close_array(json);
    json_open_array(json, "ops");
    for (int op = 0; op_table[op].engine != ENGINE_DEBUG; op++)
        write_operation(json, (Op)op);
    json_close_array(json);
}

// A recording that starts late finds words in scratch already.
static void write_scratch(const Page *page) {
    Json *json = page->json;
    uint32_t extent = 0;
    json_integer(json, "scratchWords", page->recording->machine.scratch_words);
    json_open_array(json, "initial");
    ARRAY_EACH (const Value, value, page->recording->values) {
        if (value->in_memory)
            continue;
        extent = MAX(extent, value->address + 1U);
        if (value->producer == NO_EVENT && value->word)
            json_words(json, NULL, (const uint32_t[]){value->address, value->word}, 2);
    }
    json_close_array(json);
    json_integer(json, "extent", extent);
}

static void write_program(const Page *page) {
    Json *json = page->json;
    const Program *program = page->program;
    json_string(json, "source", program->source ? program_string(program, program->source) : "");
    json_open_array(json, "purposes");
    ARRAY_EACH (StringId, purpose, page->purposes) {
        json_string(json, NULL, program_string(program, *purpose));
    }
    json_close_array(json);
    json_open_array(json, "names");
    ARRAY_EACH (const ScratchName, name, program->names) {
        json_open_object(json, NULL);
        json_string(json, "name", program_string(program, name->name));
        json_integer(json, "address", name->address);
        json_integer(json, "length", name->length);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_verdict(const Page *page) {
    Json *json = page->json;
    const Trace *trace = page->trace;
    const Run *run = &page->recording->run;
    json_string(json, "name", trace->name);
    json_string(json, "workload", trace->workload);
    json_string(json, "contract", trace->contract);
    json_string(json, "verdict", trace->verdict);
    json_string(json, "report", trace->report);
    json_bool(json, "inferred", trace->inferred);
    json_integer(json, "cycles", (int64_t)run->cycles);
    json_integer(json, "firstCycle", (int64_t)page->recording->first_cycle);
    json_integer(json, "shown", page->cycles);
    json_integer(json, "analysed", page->recording->cycles);

    bool has_slot = trace->trouble < page->event_count;
    uint64_t fault_cycle = run->fault.cycle - page->recording->first_cycle;
    bool has_fault = run->fault.kind != FAULT_NONE && fault_cycle <= page->cycles;
    if (!has_slot && !has_fault)
        return;
    json_open_object(json, "trouble");
    json_integer(json, "cycle",
                 has_fault ? (int64_t)fault_cycle : page->events[trace->trouble].cycle);
    json_integer(json, "event", has_slot ? (int64_t)trace->trouble : -1);
    json_close_object(json);
}

static void write_figure(Json *json, const char *name, int64_t cycles) {
    json_open_object(json, NULL);
    json_string(json, "name", name);
    json_integer(json, "cycles", cycles);
    json_close_object(json);
}

static void write_summary(const Page *page) {
    Json *json = page->json;
    const Analysis *analysis = page->trace->analysis;
    json_string(json, "bottleneck", analysis->bottleneck);
    json_integer(json, "peakLive", analysis->peak_live_words);
    json_string(json, "binding", bound_name(analysis->binding));
    json_open_array(json, "bounds");
    for (int bound = 0; bound < BOUND_COUNT; bound++)
        write_figure(json, bound_name((Bound)bound), (int64_t)analysis->bounds[bound]);
    json_close_array(json);
    json_open_array(json, "stages");
    ARRAY_EACH (const Stage, stage, analysis->stages) {
        const char *name = stage->purpose ? program_string(page->program, stage->purpose) : "other";
        write_figure(json, name, llround(stage->cycles));
    }
    json_close_array(json);
    json_open_array(json, "advice");
    ARRAY_EACH (const Advice, advice, analysis->advice) {
        write_figure(json, advice->text, (int64_t)advice->worth);
    }
    json_close_array(json);
}

// Adds a number to a series as its difference from the one before.
static void add_difference(Json *json, uint32_t number, uint32_t *previous) {
    json_integer(json, NULL, (int64_t)number - *previous);
    *previous = number;
}

static void write_series(const Page *page) {
    Json *json = page->json;
    const Analysis *analysis = page->trace->analysis;
    uint32_t last_live = 0, last_stall = 0, last_event = 0;
    json_open_array(json, "live");
    for (uint32_t cycle = 0; cycle < page->cycles; cycle++)
        add_difference(json, analysis->live_words[cycle], &last_live);
    json_close_array(json);
    json_open_array(json, "stalls");
    ARRAY_EACH (const Stall, stall, page->recording->stalls) {
        uint32_t end = MIN(stall->cycle + stall->length, page->cycles);
        for (uint32_t cycle = stall->cycle; cycle < end; cycle++)
            add_difference(json, cycle, &last_stall);
    }
    json_close_array(json);
    json_open_array(json, "critical");
    ARRAY_EACH (const EventId, event, analysis->critical_path) {
        if (*event < page->event_count)
            add_difference(json, *event, &last_event);
    }
    json_close_array(json);
}

static void number_purposes(Page *page) {
    StringId highest = 0;
    for (EventId event = 0; event < page->event_count; event++)
        highest = MAX(highest, trace_origin(page->trace, event).purpose);
    page->purpose_numbers = NEW(uint32_t, (size_t)highest + 1);
    for (EventId event = 0; event < page->event_count; event++) {
        StringId purpose = trace_origin(page->trace, event).purpose;
        if (!purpose || page->purpose_numbers[purpose])
            continue;
        ARRAY_PUSH(page->purposes, purpose);
        page->purpose_numbers[purpose] = (uint32_t)page->purposes.count;
    }
}

uint32_t trace_page_cycles(const Trace *trace) {
    const Recording *recording = trace->recording;
    bool fits = recording->events.count <= MAX_PAGE_EVENTS;
    return MIN(fits ? recording->cycles : recording->events.items[MAX_PAGE_EVENTS].cycle,
               MAX_PAGE_CYCLES);
}

void page_data_write(Json *json, const Trace *trace) {
    const Recording *recording = trace->recording;
    Page page = {.json = json,
                 .trace = trace,
                 .recording = recording,
                 .program = recording->program,
                 .events = recording->events.items,
                 .cycles = trace_page_cycles(trace)};
    page.event_count = recording_first_event(recording, page.cycles);
    number_purposes(&page);

    json_open_object(json, NULL);
    write_verdict(&page);
    write_summary(&page);
    write_machine(&page);
    write_scratch(&page);
    write_program(&page);
    write_series(&page);
    write_events(&page);
    json_close_object(json);
    ARRAY_FREE(page.purposes);
    memory_free(page.purpose_numbers);
}
