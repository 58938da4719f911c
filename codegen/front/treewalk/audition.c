#include "codegen/front/treewalk/audition.h"

#include "codegen/front/treewalk/walk.h"
#include "support/parallel.h"

#include <string.h>

enum {
    MOST_GROUPS = 96, // of a trial: a few waves tell as much as all of them
    MOST_PLANS = 12,  // from the planner, in a round of trials
    TRIAL_EFFORT = 200000,
    OTHER_ROOMS = 2,
    TRIAL_STEPS = 1 << 14, // rounds of groups, in a round of trials
};

typedef struct {
    const Target *target;
    uint32_t groups; // of a trial
    Candidates trials;
    Error *errors; // by trial
} Stage;

// Sets the trial's cycles, or leaves them at 0 if it does not compile.
static void run_trial(void *context, size_t index, unsigned worker) {
    (void)worker;
    const Stage *stage = context;
    const Machine *machine = &stage->target->machine;
    Candidate *trial = &stage->trials.items[index];
    SearchOptions brief = {.effort = TRIAL_EFFORT, .jobs = 1};
    Ir ir = {0};
    uint32_t cycles = 0;
    trial->cycles = 0;
    if (walk_build(&ir, stage->target, &trial->plan, stage->groups, &stage->errors[index]) &&
        backend_measure(&ir, machine, &brief, &cycles, &stage->errors[index])) {
        // A longer search wins back about a quarter of what a brief one loses to the bound.
        double bound = work_bound(&ir, machine).most + 1;
        trial->cycles = (3.0 * (cycles + 1) + bound) / 4;
        if (stage->groups < shape_groups(stage->target->shape))
            trial->cycles *= (trial->bound + 1) / bound;
    }
    ir_free(&ir);
}

// Moves the trials that compile to `ranked`.
static void run_trials(Stage *stage, Candidates *ranked, unsigned jobs, Error *error) {
    stage->errors = NEW(Error, stage->trials.count);
    parallel_for(stage->trials.count, jobs, run_trial, stage);
    for (size_t i = 0; i < stage->trials.count; i++) {
        // A brief search is noisy, so only a clear gain overrules the planner's first choice.
        if (!ranked->count)
            stage->trials.items[i].cycles *= 0.985;
        if (stage->trials.items[i].cycles > 0)
            ARRAY_PUSH(*ranked, stage->trials.items[i]);
        else
            *error = stage->errors[i];
    }
    candidates_sort(ranked);
    memory_free(stage->errors);
    stage->trials.count = 0;
}

static bool has_same_lookups(const Plan *a, const Plan *b) {
    return a->hash == b->hash && a->select_depths == b->select_depths &&
           a->record_levels == b->record_levels && a->address_shortcuts == b->address_shortcuts;
}

static bool adds_variety(const Candidates *trials, const Plan *plan) {
    ARRAY_EACH (const Candidate, trial, *trials)
        if (has_same_lookups(&trial->plan, plan))
            return false;
    return true;
}

// The next few places for the same records.
static void add_other_rooms(Stage *stage, const Plan *best, const Candidates *planned) {
    ARRAY_EACH (const Candidate, other, *planned)
        if (stage->trials.count < OTHER_ROOMS && has_same_lookups(&other->plan, best) &&
            memcmp(&other->plan, best, sizeof *best) != 0)
            ARRAY_PUSH(stage->trials, *other);
}

static void add_variations(Stage *stage, Candidate best, const Plan *given) {
    uint32_t groups = shape_groups(stage->target->shape);
    const Plan was = best.plan;
    if (given->groups_in_flight == OPEN && was.groups_in_flight > 2) {
        best.plan.groups_in_flight = MIN(was.groups_in_flight, groups) * 2 / 3 + 1;
        ARRAY_PUSH(stage->trials, best);
        best.plan = was;
    }
    static const uint32_t percentages[] = {35, 65, 140, 200};
    for (size_t i = 0; given->stagger == OPEN && groups > 1 && i < COUNT_OF(percentages); i++) {
        best.plan.stagger = was.stagger * percentages[i] / 100;
        ARRAY_PUSH(stage->trials, best);
    }
}

bool audition(Candidates *ranked, const Target *target, const Plan *given, unsigned jobs,
              Error *error) {
    Candidates planned = {0};
    if (!planner_rank(&planned, target, given, error))
        return false;
    if (planned.count == 1 && given->stagger != OPEN && given->groups_in_flight != OPEN) {
        *ranked = planned;
        return true;
    }
    Stage stage = {.target = target, .groups = MIN(shape_groups(target->shape), MOST_GROUPS)};
    size_t wanted = MIN(MOST_PLANS, 2 + TRIAL_STEPS / (stage.groups * target->shape.rounds + 1));
    for (size_t next = 0; next < planned.count && !ranked->count;) {
        for (; next < planned.count && stage.trials.count < wanted; next++) {
            const Candidate *candidate = &planned.items[next];
            if (adds_variety(&stage.trials, &candidate->plan))
                ARRAY_PUSH(stage.trials, *candidate);
        }
        run_trials(&stage, ranked, jobs, error);
    }
    if (ranked->count) {
        add_other_rooms(&stage, &ranked->items[0].plan, &planned);
        add_variations(&stage, ranked->items[0], given);
        run_trials(&stage, ranked, jobs, error);
    }
    ARRAY_FREE(stage.trials);
    ARRAY_FREE(planned);
    return ranked->count;
}
