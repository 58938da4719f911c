#include "api/advice/trials.h"

#include "api/pack/job.h"
#include "sim/analysis/advice.h"
#include "support/parallel.h"

// Above it, a step that seldom saves anything by itself is not worth the time.
enum { LARGE_RUN_SLOTS = 50000 };
#define HOPELESS 1.05 // times the original's cycles

typedef struct {
    StepTrials *trials;
    const AdviceSubject *subject;
    const Sites *sites;
    Kernel marked;
    PackOptions options;
    bool has_jumps, has_loop;
    atomic_bool is_hopeless; // the compiler does much worse than the user, even with all its passes
    Error *error;
} TrialRunner;

static bool has_jumps(const Program *program) {
    ARRAY_EACH (const Slot, slot, program->slots)
        if (op_jumps(slot->op))
            return true;
    return false;
}

// The later a step, the faster its time grows with the program. Scalar code shrinks eightfold
// before those, and vector code does not. Each size is where one step takes about two seconds. A
// program that fills both alu and valu is short of scratch, which makes even the first steps that
// slow.
static PackStep last_affordable_step(const AdviceSubject *subject) {
    enum { MOST_FOR_ALL = 24576, MOST_FOR_OFFLOAD = 65536 };
    const Analysis *analysis = subject->analysis;
    size_t vector_slots = 0;
    ARRAY_EACH (const Slot, slot, subject->trial.program->slots)
        vector_slots += slot->engine == ENGINE_VALU;
    if (vector_slots <= MOST_FOR_ALL)
        return PACK_SEARCH;
    if (2 * analysis->bounds[(Bound)ENGINE_ALU] > subject->recording->run.cycles)
        return PACK_REORDER;
    return vector_slots <= MOST_FOR_OFFLOAD ? PACK_OFFLOAD : PACK_FUSE;
}

// What a step that is left out does shows in the next.
static bool is_worth_trying(const TrialRunner *runner, PackStep step) {
    const SlotCounts *counts = &runner->subject->analysis->work;
    if (step > runner->trials->last_tried)
        return false;
    switch (step) {
    case PACK_BRANCHES:
        return runner->has_jumps;
    case PACK_UNROLL:
        return runner->has_loop;
    case PACK_STAGGER:
        return counts->slots[ENGINE_ALU] + counts->slots[ENGINE_VALU] <= LARGE_RUN_SLOTS;
    default:
        return true;
    }
}

static void take_footprint(const TrialRunner *runner, Footprint *footprint,
                           const Program *program) {
    Trial trial = runner->subject->trial;
    trial.program = program;
    footprint_take(footprint, &trial, runner->sites);
}

static StepTrial try_step(const TrialRunner *runner, PackStep step) {
    StepTrial trial = {0};
    PackOptions options = runner->options;
    pack_options_stop_at(&options, &runner->trials->order, step);
    options.flow.search.effort = pack_step_effort(step) * EFFORT_UNIT;
    options.flow.passes.chosen = &trial.plan;
    Packed packed;
    Error ignored, *error = step == runner->trials->last_tried ? runner->error : &ignored;
    // One that does not fit leaves no program, and is no failure.
    trial.is_made = pack_kernel(&runner->marked, &options, &packed, error) && packed.has_program;
    if (trial.is_made) {
        trial.start_cycles = packed.before.cycles;
        trial.cycles = packed.after.cycles;
        take_footprint(runner, &trial.footprint, &packed.program);
    }
    program_free(&packed.program);
    return trial;
}

// The last two steps do the same, and are one trial. With a plan, it dwarfs the step before them.
static void try_last_steps(TrialRunner *runner) {
    if (runner->trials->last_tried != PACK_SEARCH)
        return;
    StepTrial *steps = runner->trials->steps, last = try_step(runner, PACK_SEARCH);
    bool has_plan = !plan_is_plain(&last.plan);
    steps[has_plan ? PACK_RECORDS : PACK_SEARCH] = last;
    runner->is_hopeless =
        last.is_made && (double)last.footprint.cycles > HOPELESS * (double)last.start_cycles;
    if (!has_plan && !runner->is_hopeless)
        steps[PACK_ALGEBRA] = try_step(runner, PACK_ALGEBRA);
}

// The last steps take longest, so they start first. The others follow in their order.
enum {
    TASK_LAST_STEPS,
    TASK_ORIGINAL,
    TASK_FIRST_STEP,
    TASK_COUNT = TASK_FIRST_STEP + PACK_ALGEBRA
};

static void run_task(void *context, size_t task, unsigned worker) {
    (void)worker;
    TrialRunner *runner = context;
    StepTrials *trials = runner->trials;
    if (monitor_is_stopped(&runner->options.flow.search.monitor))
        return;
    if (task == TASK_LAST_STEPS) {
        try_last_steps(runner);
    } else if (task == TASK_ORIGINAL) {
        take_footprint(runner, &trials->original, &runner->marked.program);
    } else {
        PackStep step = trials->order.steps[task - TASK_FIRST_STEP];
        if (step == PACK_REORDER || (!runner->is_hopeless && is_worth_trying(runner, step)))
            trials->steps[step] = try_step(runner, step);
    }
}

// As from `pack --contract CONTRACT --up-to STEP`, for the last step.
static Settings pack_settings(const AdviceSubject *subject, const Settings *settings) {
    Settings own = settings_default();
    own.given = GIVEN(CONTRACT) | GIVEN(UP_TO);
    own.contract = subject->terms.contract;
    own.up_to = PACK_SEARCH;
    own.max_cycles = subject->trial.max_cycles;
    own.jobs = 1;
    own.monitor.stop = settings->monitor.stop;
    return own;
}

bool step_trials_make(StepTrials *trials, const AdviceSubject *subject, const Sites *sites,
                      const Settings *settings, Error *error) {
    *trials = (StepTrials){.order = pack_order(sites->program),
                           .last_tried = last_affordable_step(subject)};
    TrialRunner runner = {.trials = trials,
                          .subject = subject,
                          .sites = sites,
                          .marked = subject->loaded->kernel,
                          .has_jumps = has_jumps(sites->program),
                          .has_loop = profile_has_loop(&subject->analysis->profile),
                          .error = error};
    runner.marked.program = sites->marked;
    Settings own = pack_settings(subject, settings);
    if (!pack_job_options(&runner.options, subject->loaded, &own, error))
        return false;
    runner.options.is_trial = true;
    parallel_for(TASK_COUNT, settings->jobs, run_task, &runner);
    // Which of these were begun in time is a matter of chance.
    for (PackStep step = PACK_REORDER + 1; runner.is_hopeless && step < PACK_ALGEBRA; step++)
        trials->steps[step].is_made = false;
    for (PackStep step = 0; step < PACK_STEP_COUNT; step++)
        if (trials->steps[step].is_made)
            return true;
    return false;
}

void step_trials_free(StepTrials *trials) {
    footprint_free(&trials->original);
    for (PackStep step = 0; step < PACK_STEP_COUNT; step++)
        footprint_free(&trials->steps[step].footprint);
}
