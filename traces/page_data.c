#include "traces/page_data.h"

#include "sim/analysis/advice.h"
#include "traces/page_events.h"

#include <math.h>
#include <string.h>

// A line's share of the cycles is written in hundredths, and so as a short whole number.
enum { CYCLE_PARTS = 100 };
// Stalls and empty bundles take cycles without events.
enum { MAX_PAGE_CYCLES = 4 * MAX_PAGE_EVENTS };

// A longer source was not written by hand, and would only slow the page.
enum { MAX_PAGE_SOURCE_BYTES = 1 << 24 };

// `runs` is false for the slot that faulted, which neither writes nor touches memory.
static void write_operation(Json *json, const char *name, Op op, Engine engine, bool runs) {
    const OpInfo *info = &op_table[op];
    uint32_t writes = op_writes_memory(op)          ? role_words(info->roles[1])
                      : role_writes(info->roles[0]) ? role_words(info->roles[0])
                                                    : 0;
    json_open_object(json, NULL);
    json_string(json, "name", name);
    json_integer(json, "engine", engine);
    json_integer(json, "writes", runs ? writes : 0);
    json_bool(json, "loads", runs && op_reads_memory(op));
    json_bool(json, "stores", runs && op_writes_memory(op));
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

static void write_operations(const PageEvents *page, Json *json) {
    json_open_array(json, "ops");
    for (int op = 0; op < PAGE_FAULT_OP; op++)
        write_operation(json, op_table[op].name, (Op)op, op_table[op].engine, true);
    if (page->has_fault) {
        const Slot *slot = &page->program->slots.items[page->fault.slot];
        const char *name = slot->op == OP_INVALID
                               ? program_string(page->program, slot->operands[OPERAND_JSON])
                               : op_table[slot->op].name;
        write_operation(json, name, slot->op, slot->engine, false);
    }
    json_close_array(json);
}

static void write_engines(const PageEvents *page, Json *json) {
    const Profile *profile = &page->trace->analysis->profile;
    uint64_t end = page->recording->first_cycle + page->cycles;
    bool goes_on[ENGINE_KEY_COUNT] = {0};
    for (uint32_t pc = 0; pc < page->program->bundles.count; pc++) {
        BUNDLE_EACH (slot, page->program, &page->program->bundles.items[pc])
            goes_on[slot->engine] |= profile->bundles[pc].last_cycle >= end;
    }
    json_open_array(json, "engines");
    for (int engine = 0; engine < ENGINE_COUNT; engine++) {
        json_open_object(json, NULL);
        json_string(json, "name", engine_names[engine]);
        json_integer(json, "slots", page->recording->machine.slots[engine]);
        json_bool(json, "goesOn", goes_on[engine]);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_block(Json *json, const char *name, uint32_t address, uint32_t length) {
    json_open_object(json, NULL);
    json_string(json, "name", name);
    json_integer(json, "address", address);
    json_integer(json, "length", length);
    json_close_object(json);
}

static void write_storage(const PageEvents *page, Json *json) {
    const Trace *trace = page->trace;
    uint32_t extent = 0;
    ARRAY_EACH (const Value, value, page->recording->values)
        if (!value->in_memory)
            extent = MAX(extent, value->address + 1U);
    json_integer(json, "extent", extent);
    json_integer(json, "scratchWords", page->recording->machine.scratch_words);
    json_open_array(json, "names");
    ARRAY_EACH (const ScratchName, name, page->program->names)
        write_block(json, program_string(page->program, name->name), name->address, name->length);
    json_close_array(json);
    json_open_array(json, "regions");
    for (size_t i = 0; i < trace->region_count; i++)
        write_block(json, trace->regions[i].name, trace->regions[i].start,
                    trace->regions[i].length);
    json_close_array(json);
}

static const char *without_folders(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

// With its folders only if another file has the same name.
static const char *file_name(const Program *program, const SourceFile *file) {
    const char *path = program_string(program, file->path), *name = without_folders(path);
    ARRAY_EACH (const SourceFile, other, program->files)
        if (other != file && !strcmp(name, without_folders(program_string(program, other->path))))
            return path;
    return name;
}

static bool shows_source(const Program *program) {
    return strlen(program_string(program, program->source)) <= MAX_PAGE_SOURCE_BYTES;
}

static void write_files(const Program *program, Json *json) {
    json_bool(json, "compiled", program->is_compiled);
    json_open_array(json, "files");
    size_t count = shows_source(program) ? program->files.count : 0;
    for (size_t i = 0; i < count; i++) {
        const SourceFile *file = &program->files.items[i];
        size_t end = i + 1 == count ? program->line_starts.count : file[1].lines_before;
        json_open_object(json, NULL);
        json_string(json, "name", file_name(program, file));
        json_integer(json, "lines", (int64_t)(end - file->lines_before));
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_source(const PageEvents *page, Json *json) {
    bool is_shown = shows_source(page->program);
    LineCosts lines = is_shown ? profile_lines(&page->trace->analysis->profile) : (LineCosts){0};
    size_t called = lines.count;
    while (called && !lines.items[called - 1].called_cycles)
        called--;
    json_string(json, "source",
                program_string(page->program, is_shown ? page->program->source : 0));
    json_open_array(json, "lineCycles");
    for (size_t line = 1; line < lines.count; line++)
        json_integer(json, NULL, llround(CYCLE_PARTS * lines.items[line].cycles));
    json_close_array(json);
    json_open_array(json, "callerCycles");
    for (size_t line = 1; line < called; line++)
        json_integer(json, NULL, llround(CYCLE_PARTS * lines.items[line].called_cycles));
    json_close_array(json);
    json_open_array(json, "lineSlots");
    for (size_t line = 1; line < lines.count; line++)
        json_integer(json, NULL, (int64_t)lines.items[line].slots);
    json_close_array(json);
    ARRAY_FREE(lines);
}

static void write_fault(const PageEvents *page, Json *json) {
    const Program *program = page->program;
    Text text = {0};
    json_open_object(json, "fault");
    json_string(json, "message", page->recording->run.fault.message);
    json_integer(json, "position", slot_position(program, page->fault.pc, page->fault.slot));
    json_open_array(json, "bundle");
    BUNDLE_EACH (slot, program, &program->bundles.items[page->fault.pc]) {
        text_truncate(&text, 0);
        text_printf(&text, "%s ", engine_names[slot->engine]);
        slot_format(&text, program, slot);
        json_string(json, NULL, text.chars);
    }
    json_close_array(json);
    json_close_object(json);
    text_free(&text);
}

// Of a run that never ends, the slot to look at is the jump that keeps it going.
static EventId last_jump(const PageEvents *page) {
    for (EventId event = page->ran; event--;)
        if (op_jumps(page->recording->events.items[event].op))
            return event;
    return NO_EVENT;
}

static void write_trouble(const PageEvents *page, Json *json) {
    const Recording *recording = page->recording;
    const Fault *fault = &recording->run.fault;
    bool ends_in_fault =
        fault->kind != FAULT_NONE && fault->cycle == recording->first_cycle + page->cycles;
    EventId event = ends_in_fault ? last_jump(page) : page->trace->trouble;
    if (page->has_fault)
        write_fault(page, json);
    bool has_ran = !page->has_fault && event < page->ran;
    if (!has_ran && !ends_in_fault)
        return;
    json_open_object(json, "trouble");
    json_integer(json, "cycle", has_ran ? recording->events.items[event].cycle : page->cycles);
    json_integer(json, "event", has_ran ? event : page->has_fault ? (int64_t)page->ran : -1);
    json_close_object(json);
}

static void write_verdict(const PageEvents *page, Json *json) {
    const Trace *trace = page->trace;
    json_string(json, "name", trace->name);
    json_string(json, "workload", trace->workload);
    json_string(json, "contract", trace->contract);
    json_string(json, "verdict", trace->verdict);
    json_string(json, "grounds", trace->grounds);
    json_string(json, "report", trace->report);
    json_bool(json, "inferred", trace->inferred);
    json_integer(json, "cycles", (int64_t)page->recording->run.cycles);
    json_integer(json, "firstCycle", (int64_t)page->recording->first_cycle);
    json_integer(json, "shown", page->cycles);
    json_integer(json, "recorded", page->recording->cycles);
}

static void write_figure(Json *json, const char *name, int64_t cycles) {
    json_open_object(json, NULL);
    json_string(json, "name", name);
    json_integer(json, "cycles", cycles);
    json_close_object(json);
}

static void write_summary(const PageEvents *page, Json *json) {
    const Analysis *analysis = page->trace->analysis;
    json_string(json, "bottleneck", analysis->bottleneck);
    json_integer(json, "peakLive", analysis->peak_live_words);
    json_integer(json, "stallCycles", (int64_t)analysis->stall_cycles);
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
    AdviceList list = advice_from_bounds(analysis, page->trace->recording);
    ARRAY_EACH (const Advice, advice, list)
        write_figure(json, advice->text, (int64_t)advice->worth);
    ARRAY_FREE(list);
    json_close_array(json);
}

// Adds a number to a series as its difference from the one before.
static void add_difference(Json *json, uint32_t number, uint32_t *previous) {
    json_integer(json, NULL, (int64_t)number - *previous);
    *previous = number;
}

static void write_stalls(const PageEvents *page, Json *json) {
    uint32_t previous = 0;
    json_open_array(json, "stalls");
    ARRAY_EACH (const Stall, stall, page->recording->stalls) {
        uint32_t end = MIN(stall->cycle + stall->length, page->cycles);
        for (uint32_t cycle = stall->cycle; cycle < end; cycle++)
            add_difference(json, cycle, &previous);
    }
    json_close_array(json);
}

static void write_series(const PageEvents *page, Json *json) {
    const Analysis *analysis = page->trace->analysis;
    uint32_t last_live = 0, last_event = 0;
    json_open_array(json, "live");
    for (uint32_t cycle = 0; cycle < page->cycles; cycle++)
        add_difference(json, analysis->live_words[cycle], &last_live);
    json_close_array(json);
    json_open_array(json, "critical");
    ARRAY_EACH (const EventId, event, analysis->critical_path)
        if (*event < page->ran)
            add_difference(json, *event, &last_event);
    json_close_array(json);
}

uint32_t page_lead_cycles(const Machine *machine) {
    uint32_t slots = 0;
    for (int engine = 0; engine < ENGINE_COUNT; engine++)
        slots += machine->slots[engine];
    return MAX_PAGE_EVENTS / 2 / MAX(slots, 1);
}

uint32_t page_cycles(const Recording *recording) {
    bool fits = recording->events.count <= MAX_PAGE_EVENTS;
    return MIN(fits ? recording->cycles : recording->events.items[MAX_PAGE_EVENTS].cycle,
               MAX_PAGE_CYCLES);
}

void page_data_write_kernel(Json *kernel, const Trace *trace) {
    PageEvents page;
    page_events_init(&page, trace);
    json_open_object(kernel, NULL);
    write_verdict(&page, kernel);
    write_trouble(&page, kernel);
    write_summary(&page, kernel);
    write_engines(&page, kernel);
    write_operations(&page, kernel);
    write_storage(&page, kernel);
    write_files(page.program, kernel);
    write_stalls(&page, kernel);
    page_events_write_outline(&page, kernel);
    json_close_object(kernel);
    page_events_free(&page);
}

void page_data_write_details(Json *details, const Trace *trace) {
    PageEvents page;
    page_events_init(&page, trace);
    json_open_object(details, NULL);
    page_events_write_details(&page, details);
    write_series(&page, details);
    write_source(&page, details);
    json_close_object(details);
    page_events_free(&page);
}
