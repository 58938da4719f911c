#include "codegen/front/treewalk/plans.h"

#include "codegen/backend/search.h"
#include "codegen/front/treewalk/estimates.h"
#include "codegen/front/treewalk/methods.h"
#include "codegen/front/treewalk/walk.h"
#include "codegen/passes/selects.h"

#include <math.h>

enum {
    MOST_GROUPS = 96, // of a trial: a few waves tell as much as all of them
    // A dozen sweeps of a few hundred rounds, which gain most of what many do.
    BRIEF_EFFORT = 200000,
    TRIAL_ROUNDS = 1 << 14, // of groups, over all the lookups that are tried: about half a second
    MOST_LOOKUPS = 12,
    NEIGHBOUR_TRIALS = 14, // beyond those: enough for the neighbours of two winners
    OTHER_AREAS = 2,       // that are tried for the same records, as the estimates rank areas well
    PICKS_SPREAD = 5,  // groups that queue for the pick buffer start further apart, by this part
    SAVING_SPREAD = 4, // or by this, so that fewer hold wide records at once
    SAVED_PART = 40,   // of scratch, that a search under pressure can be trusted to save
    OPERATIONS_PER_ROUND = 24, // of a group, roughly
};

// Methods lower a bound by less than this. Choosing them takes longer than a trial, so a plan that
// they could not make the best goes without, until it has won.
static const double MOST_GAIN_OF_METHODS = 1.005;
// Neighbours are tried after every kind of lookup, and leftovers only if nothing else is promising.
static const double NEIGHBOURS_LAST = 1e12, LEFTOVERS_LAST = 2e12;

typedef struct {
    const Target *target;
    const Plan *given;
    PlanTrials estimated; // a trial's `draft` is its place among these
    uint32_t groups;      // of a trial
    bool is_long;         // the real search
    ARRAY(Plan) proposed;
    PlanTrial best; // so far
} WalkPlans;

static bool lacks_methods(const WalkPlans *plans, const PlanTrial *estimated) {
    return estimated->bound > plans->estimated.items[0].bound * MOST_GAIN_OF_METHODS;
}

// By scratch or latency, if it fits at all.
static bool is_held_up(const PlanTrial *trial) {
    return trial->cycles > trial->bound * (1 + CLOSABLE);
}

static double measure(void *context, PlanTrial *trial, const SearchOptions *search, Error *error) {
    const WalkPlans *plans = context;
    bool has_first_stagger =
        !plan_is_made(&trial->plan, PLAN_FOR_WALKS) && plans->given->stagger == OPEN &&
        trial->plan.stagger == plans->estimated.items[trial->draft].plan.stagger;
    choose_methods(&trial->plan, plans->target);
    if (has_first_stagger && trial->plan.picked_pointers)
        trial->plan.stagger +=
            trial->plan.stagger / (trial->plan.saves_scratch ? SAVING_SPREAD : PICKS_SPREAD);
    // A brief search cannot save scratch, so it is lent what the real one will save.
    Machine machine = plans->target->machine;
    if (trial->plan.saves_scratch && plans->is_long)
        machine.scratch_words += machine.scratch_words / SAVED_PART;
    Ir ir = {0};
    uint32_t cycles;
    double measured = INFINITY;
    if (walk_build_last(&ir, plans->target, &trial->plan, plans->groups, error) &&
        backend_measure(&ir, &machine, search, &cycles, error)) {
        double bound = work_bound(&ir, &machine).most;
        bool is_whole = plans->groups == shape_groups(plans->target->shape);
        measured = is_whole ? cycles : (cycles + 1) * (trial->bound + 1) / (bound + 1);
        trial->bound = is_whole ? bound : trial->bound;
    }
    ir_free(&ir);
    return measured;
}

static void propose(WalkPlans *plans, PlanTrials *trials, PlanTrial trial) {
    ARRAY_EACH (const Plan, earlier, plans->proposed)
        if (plans_equal(earlier, &trial.plan))
            return;
    ARRAY_PUSH(plans->proposed, trial.plan);
    ARRAY_PUSH(*trials, (PlanTrial){trial.plan, trial.bound, trial.estimate, trial.is_favoured,
                                    .draft = trial.draft});
}

static bool has_same_lookups(const Plan *a, const Plan *b) {
    return a->hash == b->hash && a->select_depths == b->select_depths &&
           a->record_levels == b->record_levels && a->address_shortcuts == b->address_shortcuts &&
           a->merged_lanes == b->merged_lanes;
}

// Tables that do not fit in scratch, or are slow to, may do better where they displace less.
static void add_other_areas(WalkPlans *plans, const PlanTrial *trial, PlanTrials *trials) {
    uint32_t wanted = OTHER_AREAS;
    for (uint32_t draft = trial->draft + 1; draft < plans->estimated.count && wanted; draft++) {
        PlanTrial other = plans->estimated.items[draft];
        if (!has_same_lookups(&other.plan, &trial->plan))
            continue;
        wanted--;
        if (lacks_methods(plans, &other) || isinf(trial->cycles))
            choose_plain_methods(&other.plan, plans->target);
        // In a large kernel the area matters more than anything else, as displaced words wait long.
        other.estimate = is_held_up(trial) && plans->groups < shape_groups(plans->target->shape)
                             ? other.estimate
                             : NEIGHBOURS_LAST;
        propose(plans, trials, other);
    }
}

// A mix that fills every engine needs a long search, so the plainer ones are tried too.
static void add_other_methods(WalkPlans *plans, const PlanTrial *trial, bool has_won,
                              PlanTrials *trials) {
    PlanTrial open = plans->estimated.items[trial->draft];
    if (has_won) {
        open.plan.stagger = trial->plan.stagger;
        open.plan.groups_in_flight = trial->plan.groups_in_flight;
        open.plan.arithmetic_steps = trial->plan.arithmetic_steps;
    }
    open.estimate = NEIGHBOURS_LAST;
    Plan plain = open.plan;
    choose_plain_methods(&plain, plans->target);
    if (plans_equal(&plain, &trial->plan)) {
        if (has_won && lacks_methods(plans, &open)) {
            choose_methods(&open.plan, plans->target);
            propose(plans, trials, open);
        }
        return;
    }
    Plan bans[] = {plan_open(), plan_open(), plain};
    bans[0].picked_pointers = bans[0].scattered_records = bans[0].early_records = 0;
    bans[1] = bans[0];
    bans[1].picked_children = bans[1].select_broadcasts = 0;
    bans[1].constant_search = bans[1].scalar_constants = false;
    bool inherits = trial->is_favoured && is_held_up(trial);
    for (size_t i = 0; i < COUNT_OF(bans); i++) {
        PlanTrial plainer = open;
        plainer.plan = plan_merge(open.plan, &bans[i]);
        if (!plan_uses_any(&trial->plan, &bans[i], &open.plan))
            continue;
        // The first choice's place passes to its next boldest mix, if scratch holds it back.
        if (inherits) {
            plainer.estimate = trial->estimate;
            plainer.is_favoured = true;
        }
        inherits = false;
        propose(plans, trials, plainer);
    }
}

// The bound is an average. In a small kernel all groups begin and end in their selects, so that
// flow binds then and loads idle: more of the selects can go to arithmetic, and of the constants to
// loads.
static void add_quicker_ends(WalkPlans *plans, const PlanTrial *trial, PlanTrials *trials) {
    enum { TIMES = 3 };
    const Plan *given = plans->given, *was = &trial->plan;
    uint32_t groups = shape_groups(plans->target->shape);
    PlanTrial other = *trial;
    other.estimate = NEIGHBOURS_LAST;
    other.is_favoured = false;
    other.plan.arithmetic_steps =
        MIN(was->arithmetic_steps + groups, MOST_ARITHMETIC_STEPS * groups);
    if (given->arithmetic_steps == OPEN && was->arithmetic_steps)
        propose(plans, trials, other);
    other.plan = *was;
    other.plan.immediates = other.plan.load_immediates = MIN(TIMES * was->immediates, MAX_COUNT);
    if (given->immediates == OPEN && given->load_immediates == OPEN)
        propose(plans, trials, other);
}

static void add_other_staggers(WalkPlans *plans, const PlanTrial *trial, PlanTrials *trials) {
    uint32_t groups = shape_groups(plans->target->shape);
    PlanTrial other = *trial;
    other.estimate = NEIGHBOURS_LAST;
    other.is_favoured = false;
    // In steps wide enough for a brief search to tell apart.
    static const uint32_t percentages[] = {65, 140, 200};
    for (size_t i = 0; plans->given->stagger == OPEN && groups > 1 && i < COUNT_OF(percentages);
         i++) {
        other.plan.stagger = MIN(trial->plan.stagger * percentages[i] / 100, MAX_COUNT);
        propose(plans, trials, other);
    }
    // A third fewer at once, in case the estimate was too hopeful of scratch.
    other.plan = trial->plan;
    other.plan.groups_in_flight = MIN(trial->plan.groups_in_flight, groups) * 2 / 3 + 1;
    if (plans->given->groups_in_flight == OPEN && MIN(trial->plan.groups_in_flight, groups) > 3)
        propose(plans, trials, other);
    // One wave fewer or a quarter more groups, in case it was not hopeful enough. They start within
    // the same time.
    uint32_t in_flight = trial->plan.groups_in_flight, waves = CEIL_DIV(groups, in_flight);
    if (plans->given->groups_in_flight != OPEN || waves <= 1 || plans->groups != groups)
        return;
    uint32_t more = MAX(CEIL_DIV(groups, waves - 1), in_flight + CEIL_DIV(in_flight, 4));
    other.plan.groups_in_flight = more;
    if (plans->given->stagger == OPEN)
        other.plan.stagger = trial->plan.stagger * in_flight / MAX(more, 1);
    propose(plans, trials, other);
}

static void add_neighbours(void *context, PlanTrial trial, bool has_won, PlanTrials *trials) {
    WalkPlans *plans = context;
    ARRAY_PUSH(plans->proposed, trial.plan);
    if (has_won) {
        plans->best = trial;
        // Those of an earlier winner give way.
        ARRAY_EACH (PlanTrial, other, *trials)
            other->estimate += other->estimate >= NEIGHBOURS_LAST;
    }
    if (has_won && is_held_up(&trial) && plans->groups == shape_groups(plans->target->shape))
        add_quicker_ends(plans, &trial, trials);
    bool promised_as_much = trial.bound <= plans->best.bound * MOST_GAIN_OF_METHODS;
    if (has_won || (promised_as_much && trial.bound < plans->best.bound))
        add_other_methods(plans, &trial, has_won, trials);
    if (has_won)
        add_other_staggers(plans, &trial, trials);
    if (has_won || (promised_as_much && is_held_up(&trial)))
        add_other_areas(plans, &trial, trials);
}

// The best place for each kind of lookup.
static void add_lookups(WalkPlans *plans, PlanTrials *trials, size_t wanted) {
    const PlanTrial *first = plans->estimated.items;
    ARRAY_EACH (PlanTrial, estimated, plans->estimated) {
        estimated->draft = (uint32_t)(estimated - first);
        bool is_new = true;
        ARRAY_EACH (const PlanTrial, other, *trials)
            is_new &= !has_same_lookups(&other->plan, &estimated->plan);
        if (!is_new)
            continue;
        PlanTrial trial = *estimated;
        trial.is_favoured = estimated == first;
        if (lacks_methods(plans, &trial))
            choose_plain_methods(&trial.plan, plans->target);
        if (trials->count >= wanted) {
            trial.bound = trial.estimate;
            trial.estimate += LEFTOVERS_LAST;
        }
        propose(plans, trials, trial);
    }
}

bool rank_walk_plans(PlanTrials *ranked, const Target *target, const Plan *given,
                     const SearchOptions *search, Error *error) {
    uint32_t groups = shape_groups(target->shape), rounds = target->shape.rounds;
    uint64_t operations = (uint64_t)OPERATIONS_PER_ROUND * groups * rounds;
    WalkPlans plans = {target, given, .groups = MIN(groups, MOST_GROUPS),
                       .is_long = search_is_long(search->effort, operations),
                       .best = {.bound = INFINITY, .cycles = INFINITY}};
    monitor_report(&search->monitor, "planning", 0);
    Plan allowed = *given;
    if (!plans.is_long && given->saves_scratch == OPEN)
        allowed.saves_scratch = false;
    if (!estimate_walk_plans(&plans.estimated, target, &allowed, search->jobs, error))
        return false;
    if (plans.estimated.count == 1 && given->stagger != OPEN && given->groups_in_flight != OPEN) {
        *ranked = plans.estimated;
        choose_methods(&ranked->items[0].plan, target);
        return true;
    }
    uint32_t lookups = MIN(MOST_LOOKUPS, 2 + TRIAL_ROUNDS / (plans.groups * rounds + 1));
    add_lookups(&plans, ranked, lookups);
    PlanSpace space = {&plans,
                       measure,
                       add_neighbours,
                       .most_schedules = lookups + MIN(NEIGHBOUR_TRIALS, 3 * lookups / 2),
                       .brief_effort = BRIEF_EFFORT,
                       .operations = (double)operations,
                       .share_tried = groups > MOST_GROUPS ? (double)MOST_GROUPS / groups : 1};
    bool is_ranked = planner_rank(ranked, &space, search, error);
    ARRAY_FREE(plans.estimated);
    ARRAY_FREE(plans.proposed);
    return monitor_goes_on(&search->monitor, error) && is_ranked;
}
