#include "codegen/front/treewalk/trials.h"

#include "codegen/front/treewalk/methods.h"
#include "codegen/front/treewalk/walk.h"
#include "support/parallel.h"

#include <math.h>

enum {
    MOST_GROUPS = 96,       // of a trial: a few waves tell as much as all of them
    MOST_PLANS = 12,        // from the planner, in a round of trials
    TRIAL_EFFORT = 200000,  // a dozen sweeps of the scored shape, which gain most of what many do
    OTHER_AREAS = 2,        // tried for the winner's records: the planner ranks areas well
    AREAS_AFTER_MISFIT = 3, // tried for records that did not fit where the planner liked best
    PICKS_STAGGER_PERCENT = 119, // groups that come any closer queue for the pick buffer
    LONG_SEARCH_SWEEPS = 600,    // about what it takes to close the gap on a mixed plan
    TRIAL_STEPS = 1 << 14,       // rounds of groups, in a round of trials: about half a second
};
// A brief search is noisy, so only a gain of more than this overrules the planner's first choice,
// unless that is far from its bound.
static const double FIRST_CHOICE_FAVOUR = 0.985;
// For the same reason, a plainer mix of methods wins unless it loses by more than this.
static const double PLAINER_FAVOUR = 1.005;
// Of the cycles by which a brief search misses the bound, the share that the real one wins back. It
// is most of them if the search is long, and the plan was mixed to leave each engine a little room.
static const double SHORT_GAIN = 0.25, LONG_GAIN = 0.85;
// Choosing methods takes longer than a trial, so a plan that they could not make the best goes
// without.
static const double MOST_GAIN_OF_METHODS = 1.005;
// A brief search that takes more than this times the bound is held up by scratch or latency.
static const double MOST_RATIO_THAT_CLOSES = 1.03;

typedef struct {
    const Target *target;
    const Plan *given;
    const SearchOptions *search;
    uint32_t groups;         // of a trial
    double most_for_methods; // of a plan's bound, above which it is tried without
    RankedPlans trials;
    Error *errors; // by trial
} TrialRound;

// What a brief search says of a plan.
typedef struct {
    double ratio;   // of its cycles to its bound; infinite if it does not compile
    bool will_gain; // whether the real search will be long enough to fill every engine
} TrialOutcome;

// Sets the trial's cycles, or leaves them at 0 if it does not compile.
static TrialOutcome measure(const TrialRound *round, RankedPlan *trial, Error *error) {
    const Machine *machine = &round->target->machine;
    SearchOptions brief = {.effort = TRIAL_EFFORT, .jobs = 1};
    Ir ir = {0};
    uint32_t cycles = 0;
    TrialOutcome outcome = {INFINITY, false};
    trial->cycles = 0;
    if (walk_build_last(&ir, round->target, &trial->plan, round->groups, error) &&
        backend_measure(&ir, machine, &brief, &cycles, error)) {
        double bound = work_bound(&ir, machine).most + 1;
        bool is_whole = round->groups == shape_groups(round->target->shape);
        outcome.ratio = cycles / bound;
        outcome.will_gain = is_whole && outcome.ratio <= MOST_RATIO_THAT_CLOSES &&
                            round->search->effort / LONG_SEARCH_SWEEPS > ir.ops.count;
        double gain = outcome.will_gain && trial->plan.constant_search ? LONG_GAIN : SHORT_GAIN;
        trial->cycles = (1 - gain) * (cycles + 1) + gain * bound;
        if (!is_whole)
            trial->cycles *= (trial->bound + 1) / bound;
    }
    ir_free(&ir);
    return outcome;
}

// The boldest mix of methods that the real search is likely to schedule well.
static void try_methods(const TrialRound *round, RankedPlan *trial, Error *error) {
    const RankedPlan planned = *trial;
    Plan bans[] = {plan_open(), plan_open(), plan_open()};
    bans[1].picked_pointers = bans[2].picked_pointers = 0;
    bans[2].picked_children = bans[2].select_broadcasts = 0;
    bans[2].constant_search = bans[2].scalar_constants = false;
    trial->cycles = 0;
    RankedPlan last = planned;
    for (size_t i = 0; i < COUNT_OF(bans); i++) {
        if (i && !plan_uses_any(&last.plan, &bans[i], &planned.plan))
            continue;
        last.plan = plan_merge(planned.plan, &bans[i]);
        choose_methods(&last.plan, round->target);
        if (last.plan.picked_pointers && round->given->stagger == OPEN)
            last.plan.stagger = last.plan.stagger * PICKS_STAGGER_PERCENT / 100;
        TrialOutcome outcome = measure(round, &last, error);
        if (last.cycles > 0 && (trial->cycles <= 0 || last.cycles < trial->cycles * PLAINER_FAVOUR))
            *trial = last;
        if (outcome.will_gain)
            return;
    }
}

static void run_trial(void *context, size_t index, unsigned worker) {
    (void)worker;
    const TrialRound *round = context;
    RankedPlan *trial = &round->trials.items[index];
    if (monitor_is_stopped(&round->search->monitor)) {
        trial->cycles = 0;
    } else if (!plan_is_made(&trial->plan) && trial->bound <= round->most_for_methods) {
        try_methods(round, trial, &round->errors[index]);
    } else {
        choose_plain_methods(&trial->plan, round->target);
        measure(round, trial, &round->errors[index]);
    }
}

// Moves the trials that compile to `ranked`.
static void run_trials(TrialRound *round, RankedPlans *ranked, Error *error) {
    monitor_report(&round->search->monitor, "planning", 0);
    round->errors = NEW(Error, round->trials.count);
    parallel_for(round->trials.count, round->search->jobs, run_trial, round);
    for (size_t i = 0; i < round->trials.count; i++) {
        RankedPlan *trial = &round->trials.items[i];
        if (!ranked->count)
            trial->cycles *= trial->cycles < trial->bound * MOST_RATIO_THAT_CLOSES
                                 ? FIRST_CHOICE_FAVOUR
                                 : 1 / PLAINER_FAVOUR;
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
static void add_other_areas(TrialRound *round, const Plan *best, const RankedPlans *planned,
                            bool retries_best) {
    ARRAY_EACH (const RankedPlan, other, *planned)
        if (round->trials.count < (size_t)OTHER_AREAS + retries_best &&
            has_same_lookups(&other->plan, best) &&
            (retries_best || other->plan.deepest_records_in != best->deepest_records_in ||
             other->plan.other_records_in != best->other_records_in))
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
        // A third fewer, in case the planner was too hopeful of scratch.
        best.plan.groups_in_flight = MIN(was.groups_in_flight, groups) * 2 / 3 + 1;
        ARRAY_PUSH(round->trials, best);
        best.plan = was;
    }
    // Of the planner's stagger, in steps wide enough for a brief search to tell apart.
    static const uint32_t percentages[] = {35, 65, 140, 200};
    for (size_t i = 0; given->stagger == OPEN && groups > 1 && i < COUNT_OF(percentages); i++) {
        best.plan.stagger = was.stagger * percentages[i] / 100;
        ARRAY_PUSH(round->trials, best);
    }
}

// Not if its favour puts it below anything that a variation with the same work could take.
static bool may_be_overruled(const RankedPlan *best) {
    return best->cycles * MOST_GAIN_OF_METHODS * MOST_GAIN_OF_METHODS >= best->bound;
}

bool rank_by_trials(RankedPlans *ranked, const Target *target, const Plan *given,
                    const SearchOptions *search, Error *error) {
    RankedPlans planned = {0};
    if (!planner_rank(&planned, target, given, error))
        return false;
    if (planned.count == 1 && given->stagger != OPEN && given->groups_in_flight != OPEN) {
        choose_methods(&planned.items[0].plan, target);
        *ranked = planned;
        return true;
    }
    TrialRound round = {target, given, search,
                        .groups = MIN(shape_groups(target->shape), MOST_GROUPS)};
    round.most_for_methods = planned.items[0].bound * MOST_GAIN_OF_METHODS;
    size_t wanted = MIN(MOST_PLANS, 2 + TRIAL_STEPS / (round.groups * target->shape.rounds + 1));
    for (size_t next = 0; next < planned.count && !ranked->count;) {
        for (; next < planned.count && round.trials.count < wanted; next++) {
            const RankedPlan *candidate = &planned.items[next];
            if (adds_variety(&round.trials, &candidate->plan))
                ARRAY_PUSH(round.trials, *candidate);
        }
        run_trials(&round, ranked, error);
    }
    if (ranked->count && round.groups < shape_groups(target->shape)) {
        add_untried_areas(&round, ranked, &planned);
        run_trials(&round, ranked, error);
    }
    if (ranked->count && may_be_overruled(&ranked->items[0])) {
        bool lacks_methods = ranked->items[0].bound > round.most_for_methods;
        round.most_for_methods = INFINITY;
        add_other_areas(&round, &ranked->items[0].plan, &planned, lacks_methods);
        add_variations(&round, ranked->items[0], given);
        run_trials(&round, ranked, error);
    }
    ARRAY_FREE(round.trials);
    ARRAY_FREE(planned);
    return monitor_goes_on(&search->monitor, error) && ranked->count;
}
