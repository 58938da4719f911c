// A step may save little in its turn, as when it relieves valu while loads bind. It then waits, and
// is told with the first later step that saves cycles and could not have done so without it.
#include "api/advice/advice.h"

#include "api/advice/trials.h"

// As parts of the cycles. Two brief schedules of the same work differ by up to LUCK, so a smaller
// gain is believed only if there is less work to explain it.
#define LEAST_GAIN 0.003
#define LUCK 0.02
// A step that saves less than this part of the cycles' worth of work that it removes is held back
// by another engine.
#define HELD_BACK 0.25
// Of one kind of work. Its removal may save far more than its own cycles, by breaking chains.
#define LARGE_SHARE 0.25
// Of alu's slots, which must fill or empty for work to count as moved to it or from it.
#define ALU_SHIFT 0.1
// A resource that is busier than this is what limits the program.
#define BUSY 0.85
// If loads follow stores as often as this, the order of memory is what leaves engines idle.
enum { CYCLES_PER_TURNABOUT = 8 };

typedef struct {
    PricedAdvice *advice;
    const Machine *machine;
    const Footprint *told; // the program as the lines so far leave it
    uint64_t cycles;       // and its time
    ARRAY(AdviceChange) waiting;
} LineWriter;

// Packing gathers what the user spread over alu into vectors, and then spreads it again. Neither is
// advice, unless alu ends up emptier or fuller than the user had it.
static bool is_news(const LineWriter *writer, PackStep step, const Footprint *now) {
    double rise = footprint_busy(now, WORK_ALU, writer->machine) -
                  footprint_busy(writer->told, WORK_ALU, writer->machine);
    double least = ALU_SHIFT * (double)now->cycles;
    return step == PACK_VECTORISE ? rise < -least : step != PACK_OFFLOAD || rise > least;
}

// Whether the program would be slower than it now is, if it had the work that the change removed.
static bool is_needed(const LineWriter *writer, const AdviceChange *change, const Footprint *now) {
    const Reuse *reuse = &writer->advice->reuse;
    if (!now->cycles)
        return false;
    if (change->measure == MEASURE_WAITS)
        return reuse->is_binding && reuse->path > now->cycles && !now->has_loop;
    double added = footprint_cost(now, change->kind, change->removed, writer->machine);
    return added >= LUCK * (double)now->cycles &&
           footprint_busy(now, change->kind, writer->machine) + added >
               (1 + LUCK) * (double)now->cycles;
}

bool advice_line_has(const AdviceLine *line, SiteMeasure measure) {
    ARRAY_EACH (const AdviceChange, change, line->changes)
        if (change->measure == measure)
            return true;
    return false;
}

static void add_own_changes(const LineWriter *writer, AdviceLine *line, const StepEffect *effect,
                            const AdviceChange *of_work) {
    const Reuse *reuse = &writer->advice->reuse;
    bool is_beyond_luck = (double)line->worth >= LUCK * (double)writer->cycles;
    bool has_less_work = 2 * MAX(of_work->relief, of_work->occupied) >= (double)line->worth ||
                         (is_beyond_luck && of_work->share >= LARGE_SHARE) ||
                         is_needed(writer, of_work, effect->after);
    bool ends_waits = effect->step == PACK_RENAME && reuse->address_count &&
                      (reuse->path > line->cycles || (is_beyond_luck && !has_less_work));
    if (ends_waits)
        ARRAY_PUSH(line->changes, change_of_reuse(effect, reuse));
    if (has_less_work)
        ARRAY_PUSH(line->changes, *of_work);
    if (!line->changes.count && (is_beyond_luck || effect->step == PACK_REORDER))
        ARRAY_PUSH(line->changes, change_of_order(effect));
}

static void take_needed(LineWriter *writer, AdviceLine *line, const Footprint *now) {
    size_t kept = 0;
    ARRAY_EACH (const AdviceChange, earlier, writer->waiting) {
        if (is_news(writer, earlier->step, now) && is_needed(writer, earlier, now))
            ARRAY_PUSH(line->changes, *earlier);
        else
            writer->waiting.items[kept++] = *earlier;
    }
    writer->waiting.count = kept;
}

// After a step that recasts the whole program, earlier counts of slots mean nothing.
static void forget_waiting_work(LineWriter *writer) {
    ARRAY_EACH (AdviceChange, earlier, writer->waiting)
        earlier->removed = 0;
}

// If it says the same; or if it was held back, since apart, it would seem to matter little and this
// line to be enough.
static void absorb_last_line(const LineWriter *writer, AdviceLine *line, const Footprint *now) {
    PricedAdvice *advice = writer->advice;
    AdviceLine *last = advice->lines.count ? &ARRAY_LAST(advice->lines) : NULL;
    if (!last)
        return;
    const AdviceChange *first = last->changes.items;
    bool is_repeated = first->sentence && line->changes.items->sentence &&
                       strcmp(first->sentence, line->changes.items->sentence) == 0;
    if (!is_repeated &&
        ((double)last->worth >= HELD_BACK * first->relief || !is_needed(writer, first, now)))
        return;
    line->worth += last->worth;
    for (int engine = 0; engine < ENGINE_COUNT; engine++)
        line->slots[engine] += last->slots[engine];
    ARRAY_EACH (const AdviceChange, change, last->changes)
        if (change != first || !is_repeated)
            ARRAY_PUSH(line->changes, *change);
    ARRAY_FREE(last->changes);
    advice->lines.count--;
}

static void consider_step(LineWriter *writer, const StepEffect *effect, uint64_t cycles) {
    const Footprint *now = effect->after;
    AdviceChange of_work = change_of_work(effect);
    AdviceLine line = {
        effect->step, cycles, writer->cycles - MIN(cycles, writer->cycles), {0}, {0}};
    if (line.worth && (double)line.worth >= LEAST_GAIN * (double)writer->cycles) {
        if (is_news(writer, effect->step, now))
            add_own_changes(writer, &line, effect, &of_work);
        take_needed(writer, &line, now);
    }
    if (effect->step == PACK_RENAME && !advice_line_has(&line, MEASURE_WAITS))
        ARRAY_PUSH(writer->waiting, change_of_reuse(effect, &writer->advice->reuse));
    if (!line.changes.count) {
        ARRAY_PUSH(writer->waiting, of_work);
        return;
    }
    if (effect->step == PACK_UNROLL || effect->step == PACK_VECTORISE)
        forget_waiting_work(writer);
    for (int engine = 0; engine < ENGINE_COUNT; engine++)
        line.slots[engine] =
            (int64_t)(now->counts.slots[engine] - writer->told->counts.slots[engine]);
    absorb_last_line(writer, &line, now);
    ARRAY_PUSH(writer->advice->lines, line);
    writer->told = now;
    writer->cycles = cycles;
}

// `path` is the original's critical path, which no step makes much longer.
static const char *advice_on_idleness(const Footprint *left, uint64_t path) {
    if (left->has_loop || 2 * path >= left->cycles)
        return advice_on_chains(left->has_loop);
    return left->turnabouts > left->cycles / CYCLES_PER_TURNABOUT
               ? "Loads wait for stores that might be to the same word."
               : "They are busy at different times: give the phases work that can overlap.";
}

static void add_outlook(const LineWriter *writer, uint64_t path, PackStep last_tried) {
    const Footprint *left = writer->told;
    Text *text = &writer->advice->outlook;
    if (last_tried != PACK_SEARCH) {
        text_printf(text,
                    "The steps after `%s` would take too long to try on so large a program; `vliw "
                    "pack` takes them all.",
                    pack_step_name(last_tried));
        return;
    }
    Bound binding = bound_binding(&left->counts, writer->machine);
    uint64_t bound = bound_cycles(binding, &left->counts, writer->machine);
    text_add(text,
             writer->advice->lines.count ? "After that, " : "No step of `pack` saves much, and ");
    if (!bound)
        text_add(text, "no slot is left to run.");
    else if ((double)bound >= BUSY * (double)left->cycles)
        text_printf(text, "%s needs %s of the %s cycles: only less of that work can save much.",
                    bound_name(binding), grouped(bound).chars, grouped(left->cycles).chars);
    else if (left->stall_cycles > (left->cycles - bound) / 2)
        text_printf(text, "%s of the %s cycles wait for code. %s",
                    grouped(left->stall_cycles).chars, grouped(left->cycles).chars,
                    advice_on_stalls(left->has_loop));
    else
        text_printf(text, "the engines need only %s of the %s cycles. %s", grouped(bound).chars,
                    grouped(left->cycles).chars, advice_on_idleness(left, path));
}

static void write_lines(PricedAdvice *advice, const StepTrials *trials,
                        const AdviceSubject *subject) {
    const Machine *machine = &subject->trial.machine;
    LineWriter writer = {.advice = advice, .machine = machine, .told = &trials->original};
    StepEffect effect = {.original = &trials->original,
                         .after = &trials->original,
                         .sites = &advice->sites,
                         .machine = machine};
    for (size_t i = 0; i < PACK_STEP_COUNT; i++) {
        PackStep step = trials->order.steps[i];
        const StepTrial *trial = &trials->steps[step];
        if (!trial->is_made)
            continue;
        if (effect.after == &trials->original)
            writer.cycles = advice->start_cycles = trial->start_cycles;
        effect.step = step;
        effect.has_records = trial->plan.record_steps > 0;
        effect.told = writer.told;
        effect.before = effect.after;
        effect.after = &trial->footprint;
        consider_step(&writer, &effect, trial->cycles);
    }
    add_outlook(&writer, subject->analysis->work.path, trials->last_tried);
    ARRAY_FREE(writer.waiting);
}

static bool can_be_tried(const AdviceSubject *subject, Error *error) {
    const Recording *recording = subject->recording;
    size_t slots = 0;
    ARRAY_EACH (const Slot, slot, recording->program->slots)
        slots += slot->engine != ENGINE_DEBUG;
    if (recording->run.fault.kind != FAULT_NONE)
        return error_set(error, "it faults");
    if (slots > MAX_ADVISED_SLOTS)
        return error_set(error, "it has over %s slots; `vliw pack` may still speed it up",
                         grouped(MAX_ADVISED_SLOTS).chars);
    return recording->cycles == recording->run.cycles ||
           error_set(error, "its run is too long; `vliw pack` may still speed it up");
}

bool priced_advice_make(PricedAdvice *advice, const AdviceSubject *subject,
                        const Settings *settings, Error *error) {
    *advice = (PricedAdvice){.terms = subject->terms,
                             .is_wrong = subject->is_wrong,
                             .run_cycles = subject->recording->run.cycles};
    const Analysis *analysis = subject->analysis;
    Error reason = {0};
    StepTrials trials = {0};
    if (can_be_tried(subject, &reason)) {
        sites_find(&advice->sites, subject->trial.program);
        reuse_find(&advice->reuse, subject->recording, analysis->bounds[analysis->binding]);
        advice->is_tried = step_trials_make(&trials, subject, &advice->sites, settings, &reason);
    }
    if (advice->is_tried) {
        write_lines(advice, &trials, subject);
    } else {
        text_printf(&advice->outlook, "Nothing could be tried: %s.", reason.message);
        advice->ceilings = advice_from_bounds(analysis, subject->recording);
    }
    step_trials_free(&trials);
    if (monitor_goes_on(&settings->monitor, error))
        return true;
    priced_advice_free(advice);
    return false;
}

void priced_advice_free(PricedAdvice *advice) {
    ARRAY_EACH (AdviceLine, line, advice->lines)
        ARRAY_FREE(line->changes);
    ARRAY_FREE(advice->lines);
    ARRAY_FREE(advice->ceilings);
    text_free(&advice->outlook);
    sites_free(&advice->sites);
    reuse_free(&advice->reuse);
}
