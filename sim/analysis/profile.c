#include "sim/analysis/profile.h"

#include "sim/step.h"

typedef struct {
    Profile *profile;
    BundleCost *latest; // it has yet to be charged
    uint64_t charged;   // cycles so far
} BundleTally;

static BundleTally tally_start(Profile *profile, const Program *program) {
    *profile = (Profile){.program = program, .bundles = NEW(BundleCost, program->bundles.count)};
    return (BundleTally){.profile = profile};
}

static void charge_until(BundleTally *tally, uint64_t cycle) {
    if (!tally->latest)
        return;
    tally->latest->cycles += cycle - tally->charged;
    tally->charged = cycle;
}

static void tally_bundle(BundleTally *tally, uint32_t pc, uint64_t cycle) {
    charge_until(tally, cycle);
    BundleCost *cost = tally->latest = &tally->profile->bundles[pc];
    if (!cost->runs++)
        cost->first_cycle = cycle;
    cost->last_cycle = cycle;
}

static void tally_finish(BundleTally *tally, uint64_t cycles, uint64_t stall_cycles) {
    charge_until(tally, cycles);
    tally->profile->cycles = cycles;
    tally->profile->stall_cycles = stall_cycles;
}

static uint32_t working_slots(const Program *program, uint32_t pc) {
    uint32_t count = 0;
    BUNDLE_EACH (slot, program, &program->bundles.items[pc])
        count += slot->engine != ENGINE_DEBUG;
    return count;
}

void profile_of_recording(Profile *profile, const Recording *recording) {
    BundleTally tally = tally_start(profile, recording->program);
    const Event *events = recording->events.items;
    for (size_t i = 0; i < recording->events.count; i++)
        if (i == 0 || events[i].cycle != events[i - 1].cycle)
            tally_bundle(&tally, events[i].pc, events[i].cycle);
    uint64_t stall_cycles = 0;
    ARRAY_EACH (const Stall, stall, recording->stalls)
        stall_cycles += stall->length;
    tally_finish(&tally, recording->cycles, stall_cycles);
}

void profile_of_trial(Profile *profile, const Trial *trial) {
    BundleTally tally = tally_start(profile, trial->program);
    Run run;
    run_init(&run, &trial->machine, trial->memory_words, trial->max_cycles);
    run_start(&run, trial->memory);
    Stepper stepper = stepper_start(trial->program, &trial->machine, &run);
    for (const Step *step; (step = stepper_next(&stepper));)
        if (profile->bundles[step->pc].runs || working_slots(trial->program, step->pc))
            tally_bundle(&tally, step->pc, step->cycle);
    tally_finish(&tally, run.cycles, run.stalls);
    stepper_free(&stepper);
    run_free(&run);
}

void profile_free(Profile *profile) {
    memory_free(profile->bundles);
    profile->bundles = NULL;
}

void profile_visit(const Profile *profile, SlotCostVisitor *visit, void *context) {
    const Program *program = profile->program;
    for (uint32_t pc = 0; pc < program->bundles.count; pc++) {
        const BundleCost *cost = &profile->bundles[pc];
        if (!cost->runs)
            continue;
        double share = (double)cost->cycles / working_slots(program, pc);
        BUNDLE_EACH (slot, program, &program->bundles.items[pc])
            if (slot->engine != ENGINE_DEBUG)
                visit(context, (uint32_t)(slot - program->slots.items), cost, share);
    }
}

typedef struct {
    const Program *program;
    LineCosts lines;
} LineTally;

static void add_to_line(void *context, uint32_t slot, const BundleCost *bundle, double cycles) {
    LineTally *tally = context;
    Origin origin = program_origin(tally->program, slot);
    // A line past the source's end, which a file may claim, counts as none.
    size_t known = tally->program->line_starts.count;
    uint32_t line = origin.line <= known ? origin.line : 0;
    uint32_t caller = origin.caller <= known ? origin.caller : 0;
    while (tally->lines.count <= MAX(line, caller))
        ARRAY_PUSH(tally->lines, (LineCost){0});
    tally->lines.items[line].slots += bundle->runs;
    tally->lines.items[line].cycles += cycles;
    if (caller)
        tally->lines.items[caller].called_cycles += cycles;
}

LineCosts profile_lines(const Profile *profile) {
    LineTally tally = {.program = profile->program};
    profile_visit(profile, add_to_line, &tally);
    return tally.lines;
}
