#include "sim/analysis/analysis.h"

#include "isa/chains.h"

#include <stdio.h>
#include <string.h>

// A stretch counts as idle while it uses less than this share of what the whole run uses, and is
// worth naming if it loses at least half a cycle.
static const double CLEARLY_IDLER = 0.9, LEAST_LOST_CYCLES = 0.5;
// The bottleneck's sentence turns on these: an engine within 1/20 of the bound is a rival, fetch
// binds from 1/10 of the run, and packing is loose from 1/4 above the bound.
enum { RIVAL_PARTS = 20, FETCH_PARTS = 10, LOOSE_PARTS = 4 };

static void count_slot(void *context, uint32_t index, const BundleCost *bundle, double cycles) {
    (void)cycles;
    Analysis *analysis = context;
    const Slot *slot = &analysis->profile.program->slots.items[index];
    analysis->work.slots[slot->engine] += bundle->runs;
    analysis->op_counts[slot->op] += (uint32_t)bundle->runs;
}

static void count_work(Analysis *analysis) {
    memset(analysis->work.slots, 0, sizeof analysis->work.slots);
    memset(analysis->op_counts, 0, sizeof analysis->op_counts);
    profile_visit(&analysis->profile, count_slot, analysis);
    analysis->stall_cycles = analysis->profile.stall_cycles;
}

static void find_bounds(Analysis *analysis, const Machine *machine) {
    for (Bound bound = 0; bound < BOUND_COUNT; bound++)
        analysis->bounds[bound] = bound_cycles(bound, &analysis->work, machine);
    analysis->binding = bound_binding(&analysis->work, machine);
    analysis->watched = analysis->binding == BOUND_PATH ? BOUND_ARITHMETIC : analysis->binding;
    analysis->floor = analysis->bounds[analysis->binding];
    if (analysis->binding != (Bound)ENGINE_VALU)
        return;
    SlotCounts unsplittable = analysis->work;
    unsplittable.slots[ENGINE_VALU] = analysis->op_counts[OP_MULTIPLY_ADD];
    analysis->floor =
        MAX(analysis->bounds[BOUND_ARITHMETIC],
            bound_cycles(bound_binding(&unsplittable, machine), &unsplittable, machine));
}

static bool is_computed(const Recording *recording, ValueId value) {
    return recording->values.items[value].producer != NO_EVENT;
}

static void list_waits(const void *recording, ValueId value, ChainWalk *walk) {
    Inputs inputs = value_inputs(recording, value);
    for (uint32_t i = 0; i < inputs.count; i++)
        chain_wait(walk, inputs.items[i], is_computed(recording, inputs.items[i]));
}

// The one that keeps the value waiting longest, or NO_VALUE.
static ValueId latest_input(const Recording *recording, const uint32_t *starts, ValueId value) {
    Inputs inputs = value_inputs(recording, value);
    for (uint32_t i = 0; i < inputs.count; i++)
        if (is_computed(recording, inputs.items[i]) && starts[inputs.items[i]] + 1 == starts[value])
            return inputs.items[i];
    return NO_VALUE;
}

// Chains run from word to word, so the bound holds however the lanes are regrouped.
static void find_critical_path(Analysis *analysis, const Recording *recording) {
    uint32_t *starts = chains_before(recording, recording->values.count, list_waits);
    uint32_t length = 0;
    ValueId last = NO_VALUE;
    for (ValueId value = 0; value < recording->values.count; value++) {
        if (starts[value] + 1 >= length && is_computed(recording, value)) {
            length = starts[value] + 1;
            last = value;
        }
    }
    ARRAY_RESERVE(analysis->critical_path, length);
    analysis->work.path = analysis->critical_path.count = length;
    for (; length; last = latest_input(recording, starts, last))
        analysis->critical_path.items[--length] = recording->values.items[last].producer;
    memory_free(starts);
}

static void measure_liveness(Analysis *analysis, const Recording *recording) {
    uint32_t *live = analysis->live_words = NEW(uint32_t, recording->cycles + 1);
    ARRAY_EACH (const Value, value, recording->values) {
        if (value->in_memory || value->last_read == NEVER)
            continue;
        EventId producer = value->producer;
        live[producer == NO_EVENT ? 0 : recording->events.items[producer].cycle + 1]++;
        live[value->last_read + 1]--;
    }
    for (uint32_t cycle = 0; cycle < recording->cycles; cycle++) {
        live[cycle + 1] += live[cycle];
        if (live[cycle] > analysis->peak_live_words) {
            analysis->peak_live_words = live[cycle];
            analysis->peak_cycle = cycle;
        }
    }
}

static void keep_if_idlest(Analysis *analysis, IdleStretch stretch) {
    if (stretch.lost < LEAST_LOST_CYCLES)
        return;
    for (uint32_t i = 0; i < analysis->idle_count; i++) {
        if (stretch.lost > analysis->idle[i].lost) {
            IdleStretch displaced = analysis->idle[i];
            analysis->idle[i] = stretch;
            stretch = displaced;
        }
    }
    if (analysis->idle_count < MAX_IDLE_STRETCHES)
        analysis->idle[analysis->idle_count++] = stretch;
}

// Kadane's scan for stretches that are clearly idler than the run as a whole.
static void find_idle_stretches(Analysis *analysis, const Recording *recording) {
    Bound watched = analysis->watched;
    double supply = bound_supply(watched, &recording->machine);
    if (!supply || !recording->cycles)
        return;
    double usual =
        CLEARLY_IDLER * (double)bound_demand(watched, &analysis->work) / recording->cycles;
    double excess = 0, best_excess = 0;
    IdleStretch open = {0}, best = {0};
    const Event *events = recording->events.items;
    for (uint32_t cycle = 0, next = 0; cycle < recording->cycles; cycle++) {
        SlotCounts work = {0};
        for (; next < recording->events.count && events[next].cycle == cycle; next++)
            work.slots[event_engine(&events[next])]++;
        double used = (double)bound_demand(watched, &work);
        excess += usual - used;
        open.last_cycle = cycle;
        open.lost += 1 - used / supply;
        if (excess > best_excess) {
            best_excess = excess;
            best = open;
        } else if (excess <= 0) {
            keep_if_idlest(analysis, best);
            excess = best_excess = 0;
            best = open = (IdleStretch){.first_cycle = cycle + 1};
        }
    }
    keep_if_idlest(analysis, best);
}

typedef struct {
    Analysis *analysis;
    uint32_t *numbers; // by purpose: one more than its stage's place, or 0
} StageTally;

static void add_to_stage(void *context, uint32_t slot, const BundleCost *bundle, double cycles) {
    StageTally *tally = context;
    Analysis *analysis = tally->analysis;
    StringId purpose = program_origin(analysis->profile.program, slot).purpose;
    if (!tally->numbers[purpose]) {
        Stage stage = {.purpose = purpose, .first_cycle = UINT32_MAX};
        ARRAY_PUSH(analysis->stages, stage);
        tally->numbers[purpose] = (uint32_t)analysis->stages.count;
    }
    Stage *stage = &analysis->stages.items[tally->numbers[purpose] - 1];
    stage->cycles += cycles;
    stage->slots += bundle->runs;
    stage->first_cycle = (uint32_t)MIN(stage->first_cycle, bundle->first_cycle);
    stage->last_cycle = (uint32_t)MAX(stage->last_cycle, bundle->last_cycle);
}

static int by_first_use(const void *left, const void *right) {
    const Stage *a = left, *b = right;
    if (a->first_cycle != b->first_cycle)
        return a->first_cycle < b->first_cycle ? -1 : 1;
    return a->purpose < b->purpose ? -1 : 1;
}

static void measure_stages(Analysis *analysis) {
    const Program *program = analysis->profile.program;
    ARRAY_FREE(analysis->stages);
    if (!program->origins.count)
        return;
    StageTally tally = {analysis, NEW(uint32_t, program->strings.by_id.count + 1)};
    profile_visit(&analysis->profile, add_to_stage, &tally);
    if (analysis->stages.count > 1)
        qsort(analysis->stages.items, analysis->stages.count, sizeof(Stage), by_first_use);
    else if (tally.numbers[0])
        ARRAY_FREE(analysis->stages);
    memory_free(tally.numbers);
}

// " The load and flow engines are nearly as full.", or nothing.
static void add_rivals(Text *text, const Analysis *analysis) {
    Engine rivals[ENGINE_COUNT];
    int count = 0;
    for (Bound engine = 0; engine < BOUND_ARITHMETIC; engine++) {
        bool included = analysis->binding == BOUND_ARITHMETIC && engine <= (Bound)ENGINE_VALU;
        if (engine != analysis->binding && !included &&
            RIVAL_PARTS * analysis->bounds[engine] >=
                (RIVAL_PARTS - 1) * analysis->bounds[analysis->binding])
            rivals[count++] = (Engine)engine;
    }
    for (int i = 0; i < count; i++)
        text_printf(text, "%s%s",
                    i == 0          ? " The "
                    : i + 1 < count ? ", "
                                    : " and ",
                    engine_names[rivals[i]]);
    if (count)
        text_add(text, count > 1 ? " engines are nearly as full." : " engine is nearly as full.");
}

static void name_bottleneck(Analysis *analysis) {
    static const char *const subjects[BOUND_COUNT] = {
        "the alu engine",  "the valu engine", "the load engine",  "the store engine",
        "the flow engine", "arithmetic",      "the critical path"};
    uint64_t cycles = analysis->profile.cycles;
    char *out = analysis->bottleneck;
    size_t size = sizeof analysis->bottleneck;
    const char *subject = subjects[analysis->binding];
    uint64_t bound = analysis->bounds[analysis->binding];
    uint64_t slack = cycles - analysis->stall_cycles - bound;
    Text rivals = {0};
    if (analysis->floor < bound)
        text_printf(&rivals, " Shared with alu, its work needs %s.",
                    grouped(analysis->floor).chars);
    add_rivals(&rivals, analysis);
    if (!bound)
        snprintf(out, size, "No slot ran.");
    else if (analysis->stall_cycles > slack && analysis->stall_cycles > cycles / FETCH_PARTS)
        snprintf(out, size, "Bound by fetch: %s of the %s cycles wait for code.",
                 grouped(analysis->stall_cycles).chars, grouped(cycles).chars);
    else if (slack > bound / LOOSE_PARTS)
        snprintf(out, size, "%s: %s, the tightest limit, needs only %s of the %s cycles.",
                 slack > bound ? "Bundles are mostly empty" : "Bundles are loosely packed", subject,
                 grouped(bound).chars, grouped(cycles).chars);
    else
        snprintf(out, size, "Bound by %s, which needs %s of the %s cycles.%s", subject,
                 grouped(bound).chars, grouped(cycles).chars, text_string(&rivals));
    text_free(&rivals);
}

SlotCounts analysis_work(const Recording *recording) {
    Analysis analysis = {0};
    profile_of_recording(&analysis.profile, recording);
    count_work(&analysis);
    find_critical_path(&analysis, recording);
    analysis_free(&analysis);
    return analysis.work;
}

static void sum_up_profile(Analysis *analysis, const Machine *machine) {
    count_work(analysis);
    find_bounds(analysis, machine);
    measure_stages(analysis);
    name_bottleneck(analysis);
}

void analysis_make(Analysis *analysis, const Recording *recording) {
    *analysis = (Analysis){0};
    profile_of_recording(&analysis->profile, recording);
    find_critical_path(analysis, recording);
    sum_up_profile(analysis, &recording->machine);
    measure_liveness(analysis, recording);
    find_idle_stretches(analysis, recording);
}

void analysis_cover_run(Analysis *analysis, const Recording *recording, const Trial *trial) {
    if (recording->cycles == recording->run.cycles)
        return;
    profile_free(&analysis->profile);
    profile_of_trial(&analysis->profile, trial);
    sum_up_profile(analysis, &trial->machine);
}

void analysis_free(Analysis *analysis) {
    profile_free(&analysis->profile);
    ARRAY_FREE(analysis->critical_path);
    ARRAY_FREE(analysis->stages);
    memory_free(analysis->live_words);
}
