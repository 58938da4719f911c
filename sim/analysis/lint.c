#include "sim/analysis/lint.h"

#include <stdio.h>

const char *const lint_names[LINT_KIND_COUNT] = {
    "colliding-write",
    "unread-result",
    "negative-address",
    "bad-bundle",
};

// Counts a finding, and keeps it as an example if there is room. `slot` may be NOWHERE.
static void report(Lint *lint, LintKind kind, const Program *program, uint32_t pc, int32_t slot,
                   const char *detail) {
    if (lint->counts[kind]++ >= MAX_LINT_EXAMPLES)
        return;
    Text text = {0};
    text_printf(&text, "pc %u", pc);
    if (slot != NOWHERE) {
        const Slot *at = &program->slots.items[slot];
        text_printf(&text, ", %s slot %u (", engine_names[at->engine],
                    slot_position(program, pc, (uint32_t)slot));
        slot_format(&text, program, at);
        text_add_char(&text, ')');
    }
    const Bundle *bundle = &program->bundles.items[pc];
    Finding finding = {.pc = pc, .origin = NO_ORIGIN};
    if (bundle->slot_count)
        finding.origin =
            program_origin(program, slot == NOWHERE ? bundle->first_slot : (uint32_t)slot);
    snprintf(finding.message, sizeof finding.message, "%.160s: %s", text_string(&text), detail);
    ARRAY_PUSH(lint->examples[kind], finding);
    text_free(&text);
}

static void report_collision(Lint *lint, const Program *program, uint32_t pc, uint32_t loser,
                             uint32_t winner, bool in_memory, uint32_t address) {
    Text detail = {0};
    text_printf(&detail, "%s slot %u also writes ",
                engine_names[program->slots.items[winner].engine],
                slot_position(program, pc, winner));
    if (in_memory)
        text_printf(&detail, "memory word %u", address);
    else
        scratch_format(&detail, program, address);
    text_add(&detail, ", and wins");
    report(lint, LINT_COLLISION, program, pc, (int32_t)loser, text_string(&detail));
    text_free(&detail);
}

// The bundle must be sound, which bounds its slots apart from the debug ones.
static void check_scratch_writes(Lint *lint, const Program *program, uint32_t pc) {
    struct {
        Span span;
        uint32_t slot;
    } writes[ENGINE_COUNT * MAX_ENGINE_SLOTS];
    uint32_t count = 0;
    BUNDLE_EACH (slot, program, &program->bundles.items[pc]) {
        if (slot->engine == ENGINE_DEBUG)
            continue;
        Span span = slot_access(slot).write;
        uint32_t index = (uint32_t)(slot - program->slots.items);
        for (uint32_t i = 0; i < count; i++)
            if (spans_overlap(writes[i].span, span))
                report_collision(lint, program, pc, writes[i].slot, index, false,
                                 MAX(span.address, writes[i].span.address));
        writes[count].span = span;
        writes[count++].slot = index;
    }
}

static void check_bundles(Lint *lint, const Recording *recording) {
    const Program *program = recording->program;
    const Fault *ended = &recording->run.fault;
    for (uint32_t pc = 0; pc < program->bundles.count; pc++) {
        Fault fault;
        if (bundle_check(program, pc, &recording->machine, &fault))
            check_scratch_writes(lint, program, pc);
        else if (ended->kind == FAULT_NONE || ended->pc != pc)
            report(lint, LINT_BAD_BUNDLE, program, pc, fault.slot, fault.message);
        BUNDLE_EACH (slot, program, &program->bundles.items[pc])
            if (slot->wrapped)
                report(lint, LINT_NEGATIVE, program, pc, (int32_t)(slot - program->slots.items),
                       "a negative address counts back from the top of scratch");
    }
}

static Span stored_span(const Recording *recording, const Event *store) {
    return (Span){recording->values.items[store->first_write].address, store->write_count};
}

// A bundle's stores are adjacent events.
static void check_memory_writes(Lint *lint, const Recording *recording) {
    bool *reported = NEW(bool, recording->program->slots.count);
    const Event *events = recording->events.items;
    for (size_t i = 0; i < recording->events.count; i++) {
        if (!op_writes_memory(events[i].op))
            continue;
        Span span = stored_span(recording, &events[i]);
        for (size_t later = i + 1; later < recording->events.count; later++) {
            if (!op_writes_memory(events[later].op) || events[later].cycle != events[i].cycle)
                break;
            Span other = stored_span(recording, &events[later]);
            if (!spans_overlap(span, other) || reported[events[i].slot])
                continue;
            reported[events[i].slot] = true;
            report_collision(lint, recording->program, events[i].pc, events[i].slot,
                             events[later].slot, true, MAX(span.address, other.address));
        }
    }
    memory_free(reported);
}

// A slot in a loop is reported once, and only if no iteration's result was read.
static void check_unread(Lint *lint, const Recording *recording) {
    bool *settled = NEW(bool, recording->program->slots.count);
    ARRAY_EACH (const Event, event, recording->events)
        settled[event->slot] |= !event_is_unread(recording, event);
    ARRAY_EACH (const Event, event, recording->events) {
        if (!settled[event->slot])
            report(lint, LINT_UNREAD, recording->program, event->pc, (int32_t)event->slot,
                   "its result is never read");
        settled[event->slot] = true;
    }
    memory_free(settled);
}

void lint_make(Lint *lint, const Recording *recording) {
    *lint = (Lint){0};
    check_bundles(lint, recording);
    check_memory_writes(lint, recording);
    // A compiler computes values for branches that this run did not take.
    if (!recording->truncated && recording->run.fault.kind == FAULT_NONE &&
        !recording->program->is_compiled)
        check_unread(lint, recording);
}

void lint_free(Lint *lint) {
    for (int kind = 0; kind < LINT_KIND_COUNT; kind++)
        ARRAY_FREE(lint->examples[kind]);
}
