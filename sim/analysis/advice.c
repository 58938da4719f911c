// Each line starts from the cycles that the one before leaves, so the worths add up.
#include "sim/analysis/advice.h"

#include "sim/analysis/reuse.h"

#include <stdio.h>

enum {
    SHORT_BLOCK_CYCLES = 100, // idle for each jump, up to which the jumps are the likely cause
    NEARLY_FULL = 20,         // a schedule within one part in this many of its bound
};

typedef struct {
    const Analysis *analysis;
    const Recording *recording;
    uint64_t cycles; // that the advice so far leaves
    AdviceList list;
} Adviser;

bool profile_has_loop(const Profile *profile) {
    for (size_t pc = 0; pc < profile->program->bundles.count; pc++)
        if (profile->bundles[pc].runs > 1)
            return true;
    return false;
}

const char *advice_on_stalls(bool has_loop) {
    return has_loop ? "Keep hot loops within fewer fetch blocks, by aligning or shortening them."
                    : "Use fewer slots, such as one of valu for eight of alu: fetch falls behind.";
}

const char *advice_on_chains(bool has_loop) {
    return has_loop ? "Give each pass of a hot loop more independent work: none crosses a jump."
                    : "Shorten the critical path, or work on more independent items at once.";
}

// Says nothing unless it would leave fewer cycles.
static void advise(Adviser *adviser, uint64_t cycles_left, const char *text) {
    if (cycles_left >= adviser->cycles)
        return;
    Advice advice = {.worth = adviser->cycles - cycles_left};
    snprintf(advice.text, sizeof advice.text, "%s", text);
    ARRAY_PUSH(adviser->list, advice);
    adviser->cycles = cycles_left;
}

static uint64_t highest_bound(const SlotCounts *work, const Machine *machine) {
    return bound_cycles(bound_binding(work, machine), work, machine);
}

static void advise_on_packing(Adviser *adviser, uint64_t bound) {
    Reuse reuse;
    reuse_find(&reuse, adviser->recording, bound);
    advise(adviser, reuse.is_binding ? reuse.path : bound,
           "Put independent slots in the same bundle.");
    Text text = {0};
    reuse_format_advice(&text, &reuse, adviser->recording->program);
    advise(adviser, bound, text.chars);
    text_free(&text);
    reuse_free(&reuse);
}

static void advise_on_idle_slots(Adviser *adviser, bool has_loop) {
    const Analysis *analysis = adviser->analysis;
    uint64_t bound = analysis->bounds[analysis->binding], slack = adviser->cycles - bound;
    uint64_t jumps = 0;
    for (Op op = 0; op < OP_COUNT; op++)
        jumps += op_jumps(op) ? analysis->op_counts[op] : 0;
    if (slack <= bound / NEARLY_FULL)
        advise(adviser, bound, "Fill the last idle slots. Beyond that, only less work helps.");
    else if (has_loop && jumps >= slack / SHORT_BLOCK_CYCLES)
        advise(adviser, bound, advice_on_chains(true));
    else if (adviser->recording->program->is_compiled)
        advise(adviser, bound,
               "Give the compiler more independent work to overlap, or fewer values to hold.");
    else
        advise_on_packing(adviser, bound);
}

// Only a whole run shows that a result is never read.
static void advise_on_unread(Adviser *adviser, SlotCounts *work) {
    const Recording *recording = adviser->recording;
    if (recording->cycles != recording->run.cycles || recording->run.fault.kind != FAULT_NONE)
        return;
    uint64_t unread = 0;
    ARRAY_EACH (const Event, event, recording->events) {
        bool is_unread = event_is_unread(recording, event);
        work->slots[event_engine(event)] -= is_unread;
        unread += is_unread;
    }
    char text[sizeof(Advice){0}.text];
    snprintf(text, sizeof text, "Drop the %s slot%s whose results this run never reads.",
             grouped(unread).chars, plural(unread));
    advise(adviser, highest_bound(work, &recording->machine), text);
}

AdviceList advice_from_bounds(const Analysis *analysis, const Recording *recording) {
    const Machine *machine = &recording->machine;
    Adviser adviser = {analysis, recording, analysis->profile.cycles, {0}};
    bool has_loop = profile_has_loop(&analysis->profile);
    advise(&adviser, adviser.cycles - analysis->stall_cycles, advice_on_stalls(has_loop));
    advise_on_idle_slots(&adviser, has_loop);

    SlotCounts work = analysis->work;
    if (!recording->program->is_compiled) {
        advise_on_unread(&adviser, &work);
        advise(&adviser, analysis->floor, "Split some valu slots into eight alu slots each.");
    }
    if (adviser.cycles == work.path) {
        work.path = 0;
        advise(&adviser, highest_bound(&work, machine), advice_on_chains(false));
    }
    return adviser.list;
}
