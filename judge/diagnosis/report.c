// A diagnosis in words: what is wrong, how far it was right, and where to look.
#include "judge/diagnosis/diagnosis.h"

#include "isa/origin.h"

#include <inttypes.h>

enum { MAX_RANGES = 6, MAX_STEP_ROWS = 3, MAX_READERS = 3, MAX_REGION_ROWS = 3 };

typedef ARRAY(uint32_t) Numbers;

// "3, 8-15, 40 and 12 more", from rising numbers.
static void add_ranges(Text *text, const Numbers *numbers) {
    size_t at = 0;
    for (int shown = 0; at < numbers->count && shown < MAX_RANGES; shown++) {
        size_t first = at++;
        while (at < numbers->count && numbers->items[at] == numbers->items[at - 1] + 1)
            at++;
        text_printf(text, "%s%u", shown ? ", " : "", numbers->items[first]);
        if (at - first > 1)
            text_printf(text, "-%u", numbers->items[at - 1]);
    }
    if (at < numbers->count)
        text_printf(text, " and %zu more", numbers->count - at);
}

static void add_event_line(Text *text, const Recording *recording, EventId event) {
    text_add(text, "  ");
    event_format(text, recording, event);
    text_add_char(text, '\n');
}

static const Region *region_at(const Workload *workload, uint32_t address) {
    const Region *region = workload->regions;
    while (address - region->start >= region->length)
        region++;
    return region;
}

static void add_wrong_regions(Text *text, const Diagnosis *diagnosis) {
    for (size_t at = 0, rows = 0; at < diagnosis->wrong.count && rows < MAX_REGION_ROWS; rows++) {
        const Region *region = region_at(diagnosis->workload, diagnosis->wrong.items[at]);
        Numbers offsets = {0};
        for (; at < diagnosis->wrong.count &&
               diagnosis->wrong.items[at] - region->start < region->length;
             at++)
            ARRAY_PUSH(offsets, diagnosis->wrong.items[at] - region->start);
        bool walkers = diagnosis_walker_at(diagnosis, region->start) != NO_WALKER;
        text_printf(text, "Wrong in %s, %zu of %u: %s%s ", region->name, offsets.count,
                    region->length, walkers ? "walker" : "word", plural(offsets.count));
        add_ranges(text, &offsets);
        text_add(text, ".\n");
        ARRAY_FREE(offsets);
    }
}

// One more than the step, or 0 for a walker whose input was never loaded.
static uint32_t steps_reached(const Diagnosis *diagnosis, uint32_t walker) {
    ValueId reached = diagnosis->reached[walker];
    return reached == NO_VALUE ? 0 : 1U + diagnosis->marks[reached].step;
}

static Numbers walkers_with_wrong_values(const Diagnosis *diagnosis) {
    Numbers walkers = {0};
    if (!diagnosis->reached)
        return walkers;
    uint32_t values = shape_layout(diagnosis->workload->shape).values;
    ARRAY_EACH (const uint32_t, address, diagnosis->wrong)
        if (*address >= values)
            ARRAY_PUSH(walkers, *address - values);
    return walkers;
}

// Moves the walkers that stopped soonest from `walkers` to `soonest`, and returns how far they got.
static uint32_t take_soonest(const Diagnosis *diagnosis, Numbers *walkers, Numbers *soonest) {
    uint32_t fewest = UINT32_MAX;
    ARRAY_EACH (const uint32_t, walker, *walkers)
        fewest = MIN(fewest, steps_reached(diagnosis, *walker));
    size_t kept = soonest->count = 0;
    ARRAY_EACH (const uint32_t, walker, *walkers) {
        if (steps_reached(diagnosis, *walker) == fewest)
            ARRAY_PUSH(*soonest, *walker);
        else
            walkers->items[kept++] = *walker;
    }
    walkers->count = kept;
    return fewest;
}

static void add_steps_reached(Text *text, const Diagnosis *diagnosis) {
    Numbers walkers = walkers_with_wrong_values(diagnosis), row = {0};
    for (int rows = 0; walkers.count && rows < MAX_STEP_ROWS; rows++) {
        uint32_t steps = take_soonest(diagnosis, &walkers, &row);
        text_add(text, steps ? "  right up to " : "  input never loaded");
        if (steps)
            step_format(text, steps - 1);
        text_printf(text, ": walker%s ", plural(row.count));
        add_ranges(text, &row);
        if (rows == MAX_STEP_ROWS - 1 && walkers.count)
            text_printf(text, " (%zu got further)", walkers.count);
        text_add_char(text, '\n');
    }
    ARRAY_FREE(walkers);
    ARRAY_FREE(row);
}

static void add_readers(Text *text, const Recording *recording, ValueId value) {
    const Value *wanted = &recording->values.items[value];
    if (wanted->last_read == NEVER) {
        text_printf(text, "and nothing read it%s.\n",
                    recording->run.fault.kind ? " before the fault" : "");
        return;
    }
    text_add(text, "and read by\n");
    EventId id = wanted->producer;
    for (int i = 0;
         i < MAX_READERS && (id = recording_next_reader(recording, value, id)) != NO_EVENT; i++)
        add_event_line(text, recording, id);
}

static void add_last_right(Text *text, const Diagnosis *diagnosis, uint32_t walker) {
    if (!diagnosis->reached || !diagnosis_walker_failed(diagnosis, walker) ||
        diagnosis->reached[walker] == NO_VALUE ||
        diagnosis->reached[walker] == diagnosis_offender(diagnosis))
        return;
    ValueId reached = diagnosis->reached[walker];
    const Recording *recording = &diagnosis->recording;
    const Value *value = &recording->values.items[reached];
    Mark mark = diagnosis->marks[reached];
    text_printf(text, "Walker %u's last right value is 0x%08X (", walker, value->word);
    step_format(text, mark.step);
    if (mark.match == MATCH_MASKED)
        text_printf(text, ", xor 0x%08X", HASH_MASK);
    text_add(text, "), written to ");
    if (value->in_memory)
        text_printf(text, "memory word %u", (uint32_t)value->address);
    else
        scratch_format(text, recording->program, value->address);
    text_add(text, " by\n");
    add_event_line(text, recording, value->producer);
    add_readers(text, recording, reached);
}

// Ends a sentence about a word with the slot that wrote it.
static void add_writer(Text *text, const Recording *recording, ValueId value) {
    if (value != NO_VALUE && recording->values.items[value].producer != NO_EVENT) {
        text_add(text, "written by\n");
        add_event_line(text, recording, recording->values.items[value].producer);
    } else if (recording->first_cycle) {
        text_printf(text, "unchanged since cycle %s.\n", grouped(recording->first_cycle).chars);
    } else {
        text_add(text, "never written.\n");
    }
}

static void add_wrong_result(Text *text, const Diagnosis *diagnosis) {
    const Recording *recording = &diagnosis->recording;
    add_wrong_regions(text, diagnosis);
    add_steps_reached(text, diagnosis);

    uint32_t address = diagnosis->symptom, walker = diagnosis_walker_at(diagnosis, address);
    const Region *region = region_at(diagnosis->workload, address);
    text_printf(text, "%s[%u] should be 0x%08X but is 0x%08X", region->name,
                address - region->start, diagnosis->expected[address],
                recording->run.memory[address]);
    if (recording->truncated) {
        text_add(text, ".\nThe run is too long to trace that back; try a smaller input.\n");
        return;
    }
    text_add(text, ", ");
    add_writer(text, recording, recording_holds(recording, true, address));
    add_last_right(text, diagnosis, walker);
}

// The first jump from `pc` onwards that leads back to it.
static void add_enclosing_jump(Text *text, const Program *program, uint32_t pc) {
    for (uint32_t at = pc; at < program->bundles.count; at++) {
        BUNDLE_EACH (slot, program, &program->bundles.items[at]) {
            uint32_t target = 0;
            if (!slot_target(slot, at, &target) || target > pc)
                continue;
            text_printf(text, "It is in the loop that ends at pc %u: ", at);
            slot_format(text, program, slot);
            text_add_char(text, '\n');
            return;
        }
    }
}

static void add_fault(Text *text, const Diagnosis *diagnosis) {
    const Recording *recording = &diagnosis->recording;
    const Fault *fault = &recording->run.fault;
    text_add(text, "Fault at ");
    fault_format(text, recording->program, fault);
    if (text->chars[text->length - 1] != '\n')
        text_add_char(text, '\n');
    if (fault->kind == FAULT_LIMIT)
        add_enclosing_jump(text, recording->program, fault->pc);
    if (fault->scratch == NOWHERE || recording->truncated)
        return;
    scratch_format(text, recording->program, (uint32_t)fault->scratch);
    text_printf(text, " holds %u, ", recording->run.scratch[fault->scratch]);
    ValueId offender = diagnosis_offender(diagnosis);
    add_writer(text, recording, offender);
    if (offender != NO_VALUE && diagnosis->marks)
        add_last_right(text, diagnosis, diagnosis->marks[offender].walker);
}

// The first has its line of code below it, and the others only its number.
static void add_suspect(Text *text, const Program *program, const Suspect *suspect, bool is_first) {
    const Slot *slot = &program->slots.items[suspect->slot];
    text_printf(text, "  cycle %" PRIu64 ", pc %u, %s slot %u: ", suspect->cycle, suspect->pc,
                engine_names[slot->engine], slot_position(program, suspect->pc, suspect->slot));
    slot_format(text, program, slot);
    Origin origin = suspect->origin;
    if (is_first) {
        origin_format_block(text, program, origin, "    ");
    } else if (origin_is_known(origin)) {
        text_add(text, "  (");
        origin_format(text, program, origin);
        text_add_char(text, ')');
    }
    if (suspect->clue)
        text_printf(text, "\n    %s", suspect->clue);
    text_add_char(text, '\n');
}

static void add_suspects(Text *text, const Diagnosis *diagnosis) {
    if (diagnosis->suspects.count)
        text_add(text, "Where to look, likeliest first:\n");
    ARRAY_EACH (const Suspect, suspect, diagnosis->suspects)
        add_suspect(text, diagnosis->recording.program, suspect,
                    suspect == diagnosis->suspects.items);
}

void diagnosis_format(Text *text, const Diagnosis *diagnosis) {
    if (diagnosis->verdict == VERDICT_FAULT)
        add_fault(text, diagnosis);
    else if (diagnosis->verdict == VERDICT_WRONG)
        add_wrong_result(text, diagnosis);
    add_suspects(text, diagnosis);
}

static void json_event(Json *json, const Recording *recording, EventId id) {
    const Event *event = &recording->events.items[id];
    json_integer(json, "cycle", (int64_t)(recording->first_cycle + event->cycle));
    json_integer(json, "pc", event->pc);
    json_string(json, "engine", engine_names[event_engine(event)]);
    json_integer(json, "slot", event->position);
}

static void json_suspect(Json *json, const Program *program, const Suspect *suspect) {
    json_open_object(json, NULL);
    json_integer(json, "cycle", (int64_t)suspect->cycle);
    json_integer(json, "pc", suspect->pc);
    json_string(json, "engine", engine_names[program->slots.items[suspect->slot].engine]);
    json_integer(json, "slot", slot_position(program, suspect->pc, suspect->slot));
    origin_print_json(json, program, suspect->origin);
    json_string(json, "clue", suspect->clue);
    json_integer(json, "slots", MAX(suspect->slots, 1));
    json_bool(json, "mends", suspect->mends);
    json_close_object(json);
}

static void json_wrong_walkers(Json *json, const Diagnosis *diagnosis) {
    Numbers walkers = walkers_with_wrong_values(diagnosis);
    Text step = {0};
    json_open_array(json, "wrong_walkers");
    ARRAY_EACH (const uint32_t, walker, walkers) {
        ValueId reached = diagnosis->reached[*walker];
        json_open_object(json, NULL);
        json_integer(json, "walker", *walker);
        text_truncate(&step, 0);
        if (reached != NO_VALUE) {
            step_format(&step, diagnosis->marks[reached].step);
            json_event(json, &diagnosis->recording,
                       diagnosis->recording.values.items[reached].producer);
        }
        json_string(json, "last_right", step.length ? step.chars : NULL);
        json_close_object(json);
    }
    json_close_array(json);
    text_free(&step);
    ARRAY_FREE(walkers);
}

void diagnosis_json(Json *json, const Diagnosis *diagnosis) {
    Text text = {0};
    diagnosis_format(&text, diagnosis);
    json_string(json, "report", text_string(&text));
    json_open_array(json, "suspects");
    ARRAY_EACH (const Suspect, suspect, diagnosis->suspects)
        json_suspect(json, diagnosis->recording.program, suspect);
    json_close_array(json);
    json_wrong_walkers(json, diagnosis);
    text_free(&text);
}
