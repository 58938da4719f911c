#include "codegen/front/treewalk/trials.h"

#include "codegen/front/treewalk/walk.h"
#include "support/parallel.h"

#include <string.h>

enum {
    MOST_GROUPS = 96,       // of a trial: a few waves tell as much as all of them
    MOST_PLANS = 12,        // from the planner, in a round of trials
    TRIAL_EFFORT = 200000,  // a dozen sweeps of the scored shape, which gain most of what many do
    OTHER_AREAS = 2,        // tried for the winner's records: the planner ranks areas well
    AREAS_AFTER_MISFIT = 3, // tried for records that did not fit where the planner liked best
    TRIAL_STEPS = 1 << 14,  // rounds of groups, in a round of trials: about half a second
};
// A brief search is noisy, so only a gain of more than this overrules the planner's first choice.
static const double FIRST_CHOICE_FAVOUR = 0.985;
// Of the cycles by which a brief search misses the bound, the share that a long one wins back.
static const double LONG_SEARCH_GAIN = 0.25;

typedef struct {
    const Target *target;
    uint32_t groups; // of a trial
    RankedPlans trials;
    Error *errors; // by trial
} TrialRound;

// Sets the trial's cycles, or leaves them at 0 if it does not compile.
static void run_trial(void *context, size_t index, unsigned worker) {
    (void)worker;
    const TrialRound *round = context;
    const Machine *machine = &round->target->machine;
    RankedPlan *trial = &round->trials.items[index];
    SearchOptions brief = {.effort = TRIAL_EFFORT, .jobs = 1};
    Ir ir = {0};
    uint32_t cycles = 0;
    trial->cycles = 0;
    if (walk_build_last(&ir, round->target, &trial->plan, round->groups, &round->errors[index]) &&
        backend_measure(&ir, machine, &brief, &cycles, &round->errors[index])) {
        double bound = work_bound(&ir, machine).most + 1;
        trial->cycles = (1 - LONG_SEARCH_GAIN) * (cycles + 1) + LONG_SEARCH_GAIN * bound;
        if (round->groups < shape_groups(round->target->shape))
            trial->cycles *= (trial->bound + 1) / bound;
    }
    ir_free(&ir);
}

// Moves the trials that compile to `ranked`.
static void run_trials(TrialRound *round, RankedPlans *ranked, unsigned jobs, Error *error) {
    round->errors = NEW(Error, round->trials.count);
    parallel_for(round->trials.count, jobs, run_trial, round);
    for (size_t i = 0; i < round->trials.count; i++) {
        if (!ranked->count)
            round->trials.items[i].cycles *= FIRST_CHOICE_FAVOUR;
        if (round->trials.items[i].cycles > 0)
            ARRAY_PUSH(*ranked, round->trials.items[i]);
        else
            *error = round->errors[i];
    }
    ranked_plans_sort(ranked);
    memory_free(round->errors);
    round->trials.count = 0;
}

static bool has_same_lookups(const Plan *a, const Plan *b) {
    return a->hash == b->hash && a->select_depths == b->select_depths &&
           a->record_levels == b->record_levels && a->address_shortcuts == b->address_shortcuts;
}

static bool adds_variety(const RankedPlans *trials, const Plan *plan) {
    ARRAY_EACH (const RankedPlan, trial, *trials)
        if (has_same_lookups(&trial->plan, plan))
            return false;
    return true;
}

// The next few places for the same records.
static void add_other_areas(TrialRound *round, const Plan *best, const RankedPlans *planned) {
    ARRAY_EACH (const RankedPlan, other, *planned)
        if (round->trials.count < OTHER_AREAS && has_same_lookups(&other->plan, best) &&
            memcmp(&other->plan, best, sizeof *best) != 0)
            ARRAY_PUSH(round->trials, *other);
}

// Tables that did not fit in a large kernel's scratch may do so where they displace less.
static void add_untried_areas(TrialRound *round, const RankedPlans *ranked,
                              const RankedPlans *planned) {
    RankedPlans *trials = &round->trials;
    ARRAY_EACH (const RankedPlan, other, *planned) {
        size_t earlier = 0;
        for (const RankedPlan *before = planned->items; before < other; before++)
            earlier += has_same_lookups(&before->plan, &other->plan);
        if (trials->count < MOST_PLANS / 2 && earlier && earlier <= AREAS_AFTER_MISFIT &&
            other->bound < ranked->items[0].bound && adds_variety(ranked, &other->plan))
            ARRAY_PUSH(*trials, *other);
    }
}

static void add_variations(TrialRound *round, RankedPlan best, const Plan *given) {
    uint32_t groups = shape_groups(round->target->shape);
    const Plan was = best.plan;
    if (given->groups_in_flight == OPEN && was.groups_in_flight > 2) {
        best.plan.groups_in_flight = MIN(was.groups_in_flight, groups) * 2 / 3 + 1;
        ARRAY_PUSH(round->trials, best);
        best.plan = was;
    }
    static const uint32_t percentages[] = {35, 65, 140, 200};
    for (size_t i = 0; given->stagger == OPEN && groups > 1 && i < COUNT_OF(percentages); i++) {
        best.plan.stagger = was.stagger * percentages[i] / 100;
        ARRAY_PUSH(round->trials, best);
    }
}

bool rank_by_trials(RankedPlans *ranked, const Target *target, const Plan *given, unsigned jobs,
                    Error *error) {
    RankedPlans planned = {0};
    if (!planner_rank(&planned, target, given, error))
        return false;
    if (planned.count == 1 && given->stagger != OPEN && given->groups_in_flight != OPEN) {
        *ranked = planned;
        return true;
    }
    TrialRound round = {.target = target, .groups = MIN(shape_groups(target->shape), MOST_GROUPS)};
    size_t wanted = MIN(MOST_PLANS, 2 + TRIAL_STEPS / (round.groups * target->shape.rounds + 1));
    for (size_t next = 0; next < planned.count && !ranked->count;) {
        for (; next < planned.count && round.trials.count < wanted; next++) {
            const RankedPlan *candidate = &planned.items[next];
            if (adds_variety(&round.trials, &candidate->plan))
                ARRAY_PUSH(round.trials, *candidate);
        }
        run_trials(&round, ranked, jobs, error);
    }
    if (ranked->count && round.groups < shape_groups(target->shape)) {
        add_untried_areas(&round, ranked, &planned);
        run_trials(&round, ranked, jobs, error);
    }
    if (ranked->count) {
        add_other_areas(&round, &ranked->items[0].plan, &planned);
        add_variations(&round, ranked->items[0], given);
        run_trials(&round, ranked, jobs, error);
    }
    ARRAY_FREE(round.trials);
    ARRAY_FREE(planned);
    return ranked->count;
}
