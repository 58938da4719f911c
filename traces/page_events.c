#include "traces/page_events.h"

// The page makes a colour for every group and round up to the highest, so it ignores any past this.
enum { MAX_TAG = 1 << 16 };

// An event's entry in a column that has exactly one for each.
typedef int64_t ColumnEntry(const PageEvents *page, EventId event);
// Adds an event's entries, however many it has, to a column.
typedef void ColumnWriter(const PageEvents *page, Json *json, EventId event);

static uint32_t event_count(const PageEvents *page) {
    return page->ran + page->has_fault;
}

static const Event *event_at(const PageEvents *page, EventId event) {
    return event < page->ran ? &page->recording->events.items[event] : &page->fault;
}

static Origin origin_at(const PageEvents *page, EventId event) {
    return event < page->ran ? trace_origin(page->trace, event)
                             : program_origin(page->program, page->fault.slot);
}

static const Value *written_values(const PageEvents *page, EventId event) {
    return page->recording->values.items + event_at(page, event)->first_write;
}

// The values in scratch that the faulting slot would have read, as far as they were recorded.
static uint32_t fault_reads(const PageEvents *page, ValueId reads[MAX_OPERANDS * VLEN]) {
    uint32_t count = 0;
    Access access = slot_access(&page->program->slots.items[page->fault.slot]);
    for (uint32_t i = 0; i < access.read_count; i++) {
        for (uint32_t lane = 0; lane < access.reads[i].length; lane++) {
            uint32_t address = access.reads[i].address + lane;
            if (address >= page->recording->machine.scratch_words)
                continue;
            reads[count] = recording_holds(page->recording, false, address);
            count += reads[count] != NO_VALUE;
        }
    }
    return count;
}

static bool fault_reads_address(const PageEvents *page, uint32_t address) {
    Access access = slot_access(&page->program->slots.items[page->fault.slot]);
    bool reads = false;
    for (uint32_t i = 0; i < access.read_count; i++)
        reads |= spans_overlap(access.reads[i], (Span){address, 1});
    return reads;
}

static uint32_t last_read(const PageEvents *page, const Value *value) {
    const Recording *recording = page->recording;
    bool is_read_by_fault =
        page->has_fault && !value->in_memory && fault_reads_address(page, value->address) &&
        recording_holds(recording, false, value->address) == value - recording->values.items;
    return is_read_by_fault ? page->fault.cycle : value->last_read;
}

static int64_t cycle_entry(const PageEvents *page, EventId event) {
    return event_at(page, event)->cycle - (event ? event_at(page, event - 1)->cycle : 0);
}

static int64_t pc_entry(const PageEvents *page, EventId event) {
    return (int64_t)event_at(page, event)->pc - (event ? event_at(page, event - 1)->pc : 0);
}

static int64_t op_entry(const PageEvents *page, EventId event) {
    return event < page->ran ? event_at(page, event)->op : PAGE_FAULT_OP;
}

static int64_t tag_entry(int32_t number) {
    return number < MAX_TAG ? number + 1 : 0;
}

static int64_t group_entry(const PageEvents *page, EventId event) {
    return tag_entry(origin_at(page, event).group);
}

static int64_t round_entry(const PageEvents *page, EventId event) {
    return tag_entry(origin_at(page, event).round);
}

static int64_t purpose_entry(const PageEvents *page, EventId event) {
    return page->purpose_numbers[origin_at(page, event).purpose];
}

static int64_t line_entry(const PageEvents *page, EventId event) {
    return origin_at(page, event).line;
}

static int64_t caller_entry(const PageEvents *page, EventId event) {
    return origin_at(page, event).caller;
}

static int64_t wait_entry(const PageEvents *page, EventId id) {
    const Event *event = event_at(page, id);
    return id < page->ran ? event->cycle - event_ready_cycle(page->recording, event) : 0;
}

static int64_t memory_entry(const PageEvents *page, EventId id) {
    const Event *event = event_at(page, id);
    if (id == page->ran || !(op_reads_memory(event->op) || op_writes_memory(event->op)))
        return 0;
    return page->recording->values.items[event_reads(page->recording, event)[0]].word;
}

static void add_operands(const PageEvents *page, Json *json, EventId event) {
    const Slot *slot = &page->program->slots.items[event_at(page, event)->slot];
    for (uint32_t i = 0; i < op_table[slot->op].operand_count; i++)
        json_integer(json, NULL, slot_number(slot, i));
}

static void add_values(const PageEvents *page, Json *json, EventId event) {
    for (uint32_t i = 0; i < event_at(page, event)->write_count; i++)
        json_integer(json, NULL, written_values(page, event)[i].word);
}

static void add_lives(const PageEvents *page, Json *json, EventId event) {
    for (uint32_t i = 0; i < event_at(page, event)->write_count; i++) {
        uint32_t last = last_read(page, &written_values(page, event)[i]);
        json_integer(json, NULL, last == NEVER ? 0 : last - event_at(page, event)->cycle);
    }
}

static void add_links(const PageEvents *page, Json *json, EventId event) {
    ValueId reads[MAX_OPERANDS * VLEN];
    Producers producers = event < page->ran
                              ? trace_producers(page->trace, event)
                              : values_producers(page->recording, reads, fault_reads(page, reads));
    json_integer(json, NULL, producers.count);
    for (uint32_t i = 0; i < producers.count; i++)
        json_integer(json, NULL, event - producers.items[i]);
}

// Zeros at the end of the column are left out.
static void write_entries(const PageEvents *page, Json *json, const char *key, ColumnEntry *entry) {
    uint32_t count = event_count(page);
    while (count && !entry(page, count - 1))
        count--;
    json_open_array(json, key);
    for (EventId event = 0; event < count; event++)
        json_integer(json, NULL, entry(page, event));
    json_close_array(json);
}

static void write_lists(const PageEvents *page, Json *json, const char *key, ColumnWriter *add) {
    json_open_array(json, key);
    for (EventId event = 0; event < event_count(page); event++)
        add(page, json, event);
    json_close_array(json);
}

static void write_walkers(const PageEvents *page, Json *json) {
    const uint32_t *walkers = page->trace->walkers;
    int64_t previous = 0;
    json_open_array(json, "walkers");
    for (EventId id = 0; walkers && id < page->ran; id++) {
        const Event *event = event_at(page, id);
        for (uint32_t i = 0; i < event->write_count; i++) {
            json_integer(json, NULL, walkers[event->first_write + i] - previous);
            previous = walkers[event->first_write + i];
        }
    }
    json_close_array(json);
}

static void add_initial(Json *json, uint32_t address, uint32_t word, uint32_t read_cycle) {
    json_words(json, NULL, (const uint32_t[]){address, word, read_cycle}, 3);
}

// The words that are read before they are written: zeros, unless the recording starts late.
static void write_initial(const PageEvents *page, Json *json) {
    const Recording *recording = page->recording;
    json_open_array(json, "initial");
    ARRAY_EACH (const Value, value, recording->values)
        if (value->producer == NO_EVENT && !value->in_memory)
            add_initial(json, value->address, value->word, last_read(page, value));
    for (uint32_t at = 0; page->has_fault && at < recording->machine.scratch_words; at++)
        if (fault_reads_address(page, at) && recording_holds(recording, false, at) == NO_VALUE)
            add_initial(json, at, recording->run.scratch[at], page->fault.cycle);
    json_close_array(json);
}

void page_events_write_outline(const PageEvents *page, Json *json) {
    json_open_object(json, "events");
    json_integer(json, "count", event_count(page));
    write_entries(page, json, "cycle", cycle_entry);
    write_entries(page, json, "op", op_entry);
    write_entries(page, json, "group", group_entry);
    write_entries(page, json, "round", round_entry);
    write_entries(page, json, "purpose", purpose_entry);
    json_close_object(json);
    json_open_array(json, "purposes");
    ARRAY_EACH (const StringId, purpose, page->purposes)
        json_string(json, NULL, program_string(page->program, *purpose));
    json_close_array(json);
}

void page_events_write_details(const PageEvents *page, Json *json) {
    write_entries(page, json, "pc", pc_entry);
    write_entries(page, json, "line", line_entry);
    write_entries(page, json, "caller", caller_entry);
    write_entries(page, json, "wait", wait_entry);
    write_entries(page, json, "memory", memory_entry);
    write_lists(page, json, "operands", add_operands);
    write_lists(page, json, "values", add_values);
    write_lists(page, json, "lives", add_lives);
    write_lists(page, json, "links", add_links);
    write_walkers(page, json);
    write_initial(page, json);
}

static void find_fault(PageEvents *page) {
    const Fault *fault = &page->recording->run.fault;
    page->has_fault = fault->kind != FAULT_NONE && fault->slot != NOWHERE &&
                      fault->cycle == page->recording->first_cycle + page->cycles;
    if (page->has_fault)
        page->fault = (Event){.cycle = page->cycles,
                              .pc = fault->pc,
                              .slot = (uint32_t)fault->slot,
                              .op = page->program->slots.items[fault->slot].op};
}

static void number_purposes(PageEvents *page) {
    page->purpose_numbers = NEW(uint32_t, page->program->strings.by_id.count + 1);
    for (EventId event = 0; event < event_count(page); event++) {
        StringId purpose = origin_at(page, event).purpose;
        if (!purpose || page->purpose_numbers[purpose])
            continue;
        ARRAY_PUSH(page->purposes, purpose);
        page->purpose_numbers[purpose] = (uint32_t)page->purposes.count;
    }
}

void page_events_init(PageEvents *page, const Trace *trace) {
    *page = (PageEvents){.trace = trace,
                         .recording = trace->recording,
                         .program = trace->recording->program,
                         .cycles = page_cycles(trace->recording)};
    page->ran = recording_first_event(page->recording, page->cycles);
    find_fault(page);
    number_purposes(page);
}

void page_events_free(PageEvents *page) {
    ARRAY_FREE(page->purposes);
    memory_free(page->purpose_numbers);
}
