#include "codegen/front/treewalk/methods.h"

#include "codegen/backend/constants.h"
#include "codegen/backend/mix.h"
#include "codegen/backend/work.h"
#include "codegen/front/treewalk/layout.h"
#include "codegen/front/treewalk/walk.h"

#include <math.h>

enum {
    SAMPLE_GROUPS = 3,        // the last of which adds nothing to the set-up
    MOST_SAMPLED_GROUPS = 64, // of a whole walk; more are counted in proportion
    URGENT_BROADCASTS = 4, // after the opening's, that are needed before memory could supply them
    MOST_SELECT_BROADCASTS = 12, // more would hold up the first lookups
    // Of scratch: the most that tree words displaced by wide records may take, in a plan that does
    // not save scratch and in one that does.
    DISPLACED_PART = 6,
    SAVING_DISPLACED_PART = 4,
    // That the best schedules still leave idle, where two selects or loads are wanted at once.
    SPARE_LOAD_CYCLES = 2,
    SPARE_FLOW_CYCLES = 3,
    LEAST_FLOW_TAIL = 3, // cycles: later selects could only be for the very last groups' positions
    // For a quick start with no search for constants: the hash's are immediates, and the first
    // cycles' load slots take a few.
    QUICK_IMMEDIATES = 19,
    QUICK_LOAD_IMMEDIATES = 4,
};

typedef enum {
    METHOD_POINTERS,
    METHOD_CHILDREN,
    METHOD_SCATTERED,
    METHOD_EARLY,
    METHOD_POSITIONS,
    METHOD_MEMORY_BROADCAST,
    METHOD_SELECT_BROADCAST,
    METHOD_FLOW_IMMEDIATE,
    METHOD_LOAD_IMMEDIATE,
    METHOD_COUNT,
} WalkMethod;
enum { PLANNED_METHODS = METHOD_FLOW_IMMEDIATE }; // those that have a count of their own in a plan

enum { RIVALS_FOR_ENDINGS = 1, RIVALS_FOR_BROADCASTS, RIVALS_FOR_CONSTANTS };

typedef struct {
    const Target *target;
    Plan given;
    Plan base; // with none of the open methods
    uint32_t groups;
    Demand few, more; // of the base, for one group less than SAMPLE_GROUPS and for that many
    MixProblem problem;
    MixMethod methods[METHOD_COUNT];
    uint32_t needed_immediates;
    double cycles;
} WalkMix;

static uint32_t *count_in(Plan *plan, WalkMethod method) {
    uint32_t *counts[PLANNED_METHODS] = {&plan->picked_pointers,   &plan->picked_children,
                                         &plan->scattered_records, &plan->early_records,
                                         &plan->summed_positions,  &plan->memory_broadcasts,
                                         &plan->select_broadcasts};
    return counts[method];
}

// False if the plan's tables do not fit.
static bool sample(const WalkMix *mix, const Plan *plan, uint32_t groups, Demand *demand) {
    Ir ir = {0};
    Error ignored;
    bool is_built = walk_build(&ir, mix->target, plan, MIN(groups, mix->groups), &ignored);
    *demand = demand_of(&ir);
    demand->units[UNIT_CONSTANT] -= constants_after_gathers(&ir); // in slots of no other use
    ir_free(&ir);
    return is_built;
}

// Constants are counted as arithmetic, until the mix makes immediates of some.
static Demand with_derived_constants(Demand demand) {
    demand.units[UNIT_ALU] += demand.units[UNIT_CONSTANT];
    demand.units[UNIT_CONSTANT] = 0;
    return demand;
}

static Demand change_from(const Demand *before, Demand after) {
    return with_derived_constants(demand_plus(after, -1, before));
}

// Costs a method of `most` groups by giving it to `count`, which leaves `skipped` of the sample's.
static void cost_group_method(WalkMix *mix, WalkMethod which, uint32_t most, uint32_t count,
                              uint32_t skipped) {
    Plan plan = mix->base;
    *count_in(&plan, which) = count;
    Demand few, more;
    if (*count_in(&mix->given, which) != OPEN || most < SAMPLE_GROUPS ||
        !sample(mix, &plan, SAMPLE_GROUPS - 1, &few) || !sample(mix, &plan, SAMPLE_GROUPS, &more))
        return;
    few = change_from(&mix->few, few);
    more = change_from(&mix->more, more);
    MixMethod *method = &mix->methods[which];
    method->each = demand_plus(more, -1, &few);
    method->setup = demand_plus(more, (double)skipped - SAMPLE_GROUPS, &method->each);
    method->most = most;
}

static void cost_broadcast_method(WalkMix *mix, WalkMethod which, uint32_t most) {
    Plan plan = mix->base;
    *count_in(&plan, which) = most;
    Demand all;
    if (*count_in(&mix->given, which) != OPEN || !most || !sample(mix, &plan, SAMPLE_GROUPS, &all))
        return;
    all = change_from(&mix->more, all);
    mix->methods[which] = (MixMethod){.each = demand_plus((Demand){{0}}, 1.0 / most, &all),
                                      .most = most,
                                      .rivalry = RIVALS_FOR_BROADCASTS};
}

// Through memory they come one after another, and only the first round can do without them.
static uint32_t broadcasts_in_first_round(const WalkMix *mix) {
    const Machine *machine = &mix->target->machine;
    double round =
        demand_bound(&mix->problem.demand, machine).arithmetic / mix->target->shape.rounds;
    return (uint32_t)(MAX(round, 2 * ROUND_CYCLES) * machine->slots[ENGINE_STORE] / VLEN);
}

static void cost_immediates(WalkMix *mix) {
    Plan plan = mix->base;
    plan.immediates = 0;
    Demand fewest;
    sample(mix, &plan, 1, &fewest);
    double needed = fewest.units[UNIT_CONSTANT];
    mix->needed_immediates = (uint32_t)needed;
    // One of them has a load slot of the first cycle to itself.
    double *units = mix->problem.demand.units;
    units[UNIT_ALU] -= needed;
    units[UNIT_LOAD] += 1;
    units[UNIT_FLOW] += needed - 1;
    // Those that stay immediates are the last. The groups' own are spread out, but more than a few
    // of the set-up's would come all at once.
    double own = mix->groups * (mix->more.units[UNIT_CONSTANT] - mix->few.units[UNIT_CONSTANT]);
    for (WalkMethod which = METHOD_FLOW_IMMEDIATE; which <= METHOD_LOAD_IMMEDIATE; which++) {
        MixMethod *method = &mix->methods[which];
        *method = (MixMethod){.most = (uint32_t)MAX(own, mix->groups) + ROUND_CYCLES,
                              .rivalry = RIVALS_FOR_CONSTANTS};
        method->each.units[UNIT_ALU] = -1;
        method->each.units[which == METHOD_FLOW_IMMEDIATE ? UNIT_FLOW : UNIT_LOAD] = 1;
    }
    if (!mix->base.constant_search) {
        uint32_t on_load = mix->methods[METHOD_LOAD_IMMEDIATE].least = QUICK_LOAD_IMMEDIATES - 1;
        mix->methods[METHOD_FLOW_IMMEDIATE].least =
            QUICK_IMMEDIATES - MIN(QUICK_IMMEDIATES, mix->needed_immediates + on_load);
    }
}

// An engine is of no use once its results could not be finished with. Stores can pick only from the
// round of the first pick on, though records fill half the wait; and the first group takes about
// twice its latency to get to its last round.
static void find_lost_cycles(WalkMix *mix, bool picks_pointers) {
    Plan plan = mix->base;
    plan.picked_children = 0;
    Ir ir = {0};
    Error ignored;
    walk_build_last(&ir, mix->target, &plan, 1, &ignored);
    Graph graph;
    graph_build(&graph, &ir);
    double *lost = mix->problem.lost;
    lost[ENGINE_ALU] = RAMP_CYCLES;
    lost[ENGINE_LOAD] = graph_least_tail(&graph, UNIT_LOAD) + SPARE_LOAD_CYCLES;
    lost[ENGINE_FLOW] =
        MAX(graph_least_tail(&graph, UNIT_FLOW), LEAST_FLOW_TAIL) + SPARE_FLOW_CYCLES;
    if (!mix->base.constant_search) { // a plain mix, for a search too short to fill every slot
        lost[ENGINE_LOAD] += RAMP_CYCLES;
        lost[ENGINE_FLOW] = MAX(lost[ENGINE_FLOW], 2 * ROUND_CYCLES);
    }
    graph_free(&graph);
    ir_free(&ir);
    uint32_t rounds_before_picks =
        picks_pointers ? mix->base.select_depths + 1 : 2 * mix->target->shape.rounds;
    lost[ENGINE_STORE] = MIN(ROUND_CYCLES * rounds_before_picks,
                             demand_bound(&mix->problem.demand, mix->problem.machine).most / 2);
}

static bool start_mix(WalkMix *mix, const Target *target, const Plan *given) {
    *mix = (WalkMix){target, *given, plan_or_least(*given), shape_groups(target->shape),
                     .cycles = INFINITY};
    mix->base.immediates = mix->base.load_immediates = MAX_COUNT;
    if (!sample(mix, &mix->base, SAMPLE_GROUPS - 1, &mix->few))
        return false;
    sample(mix, &mix->base, SAMPLE_GROUPS, &mix->more);
    // Counts are shared out over all the groups, so a sample of a few cannot stand for them.
    Demand whole;
    uint32_t built = MIN(mix->groups, MOST_SAMPLED_GROUPS);
    sample(mix, &mix->base, built, &whole);
    if (built < mix->groups) {
        Demand walks = demand_plus(whole, -1, &mix->more);
        whole = demand_plus(whole, (double)(mix->groups - built) / (built - SAMPLE_GROUPS), &walks);
    }
    mix->problem = (MixProblem){&target->machine, .demand = with_derived_constants(whole)};
    return true;
}

static void solve(WalkMix *mix, bool picks_pointers) {
    const Plan *base = &mix->base;
    uint32_t groups = mix->groups;
    if (picks_pointers)
        cost_group_method(mix, METHOD_POINTERS, groups - 1, groups - 1, 1);
    if (base->record_levels)
        cost_group_method(mix, METHOD_CHILDREN, groups, groups, 0);
    if (plan_may_pick_records(mix->target, base)) {
        uint32_t places = groups_that_may_pick_records(mix->target->shape);
        cost_group_method(mix, METHOD_SCATTERED, places, places, 0);
        if (!picks_pointers)
            cost_group_method(mix, METHOD_EARLY, places, places, 0);
    }
    if (mix->target->contract != CONTRACT_VALUES)
        cost_group_method(mix, METHOD_POSITIONS, groups - VERY_LAST_GROUPS, groups, 0);
    // A group whose record is picked has no use for picked children.
    for (WalkMethod which = METHOD_CHILDREN; which <= METHOD_EARLY; which++)
        mix->methods[which].rivalry = RIVALS_FOR_ENDINGS;
    uint32_t broadcasts = walk_broadcasts(mix->target, base);
    // The root's is in the opening. With no search, so are those of the first stages.
    broadcasts -= MIN(broadcasts, base->constant_search ? 1 : URGENT_BROADCASTS);
    uint32_t may_wait = broadcasts - MIN(broadcasts, URGENT_BROADCASTS);
    cost_broadcast_method(mix, METHOD_MEMORY_BROADCAST,
                          MIN(may_wait, broadcasts_in_first_round(mix)));
    cost_broadcast_method(mix, METHOD_SELECT_BROADCAST, MIN(broadcasts, MOST_SELECT_BROADCASTS));
    cost_immediates(mix);
    find_lost_cycles(mix, picks_pointers);
    mix->cycles = mix_choose(&mix->problem, mix->methods, METHOD_COUNT);
}

static Plan mixed_plan(const WalkMix *mix) {
    Plan chosen = plan_open();
    for (WalkMethod which = 0; which < (WalkMethod)PLANNED_METHODS; which++)
        *count_in(&chosen, which) = mix->methods[which].count;
    uint32_t on_load = mix->methods[METHOD_LOAD_IMMEDIATE].count;
    chosen.load_immediates = 1 + on_load;
    chosen.immediates =
        mix->needed_immediates + on_load + mix->methods[METHOD_FLOW_IMMEDIATE].count;
    return plan_merge(mix->given, &chosen);
}

// The costs come from samples, and are a few slots out. So the mix is built whole, and chosen again
// with the difference allowed for.
static void correct(WalkMix *mix) {
    Plan plan = plan_or_least(mixed_plan(mix));
    Demand built;
    if (!plan.constant_search || mix->groups > MOST_SAMPLED_GROUPS ||
        !sample(mix, &plan, mix->groups, &built))
        return;
    built.units[UNIT_LOAD] += built.units[UNIT_CONSTANT];
    built.units[UNIT_CONSTANT] = 0;
    Demand expected = mix_demand(&mix->problem, mix->methods, METHOD_COUNT);
    Demand error = demand_plus(built, -1, &expected);
    mix->problem.demand = demand_plus(mix->problem.demand, 1, &error);
    mix->cycles = mix_choose(&mix->problem, mix->methods, METHOD_COUNT);
}

static bool arithmetic_binds(const WalkMix *mix) {
    const uint32_t *slots = mix->target->machine.slots;
    WorkBound bound = demand_bound(&mix->problem.demand, mix->problem.machine);
    return bound.arithmetic + RAMP_CYCLES >= bound.most && slots[ENGINE_ALU] &&
           slots[ENGINE_FLOW] && mix->groups > SAMPLE_GROUPS && mix->target->shape.rounds;
}

static bool has_pointers_to_pick(const Target *target, Plan plan) {
    TableLayout tables;
    Error ignored;
    plan.picked_pointers = MAX_COUNT;
    plan = plan_or_least(plan);
    if (!table_layout_find(&tables, target, &plan, &ignored) || !tables.levels[1].has_pointers)
        return false;
    MemoryRange wide = tables.levels[1].range;
    bool displaces_tree = target->contract == CONTRACT_EXACT && plan.other_records_in == AREA_TREE;
    uint32_t part = plan.saves_scratch ? SAVING_DISPLACED_PART : DISPLACED_PART;
    return !displaces_tree || (wide.end - wide.start) * part <= target->machine.scratch_words;
}

// The choices that go with picked pointers. Where positions are stored too, the last load holds up
// the end.
static Plan picking_plan(const Target *target, Plan given) {
    Plan choices = plan_open();
    choices.saves_scratch = !has_pointers_to_pick(target, given);
    choices.early_parities = target->contract != CONTRACT_VALUES && given.constant_search;
    return plan_merge(given, &choices);
}

// Pointers take a wider table, which changes what all else costs, and which needs no seeds if every
// group picks. So none, some and all are three problems.
static Plan best_mix(const Target *target, Plan given) {
    Plan picking = picking_plan(target, given);
    bool may_pick = given.picked_pointers == OPEN && has_pointers_to_pick(target, picking);
    const uint32_t pointers[] = {0, OPEN, shape_groups(target->shape)};
    WalkMix best = {.cycles = INFINITY};
    for (size_t i = 0; i < (may_pick ? COUNT_OF(pointers) : 1); i++) {
        Plan plan = i ? picking : given;
        if (given.picked_pointers == OPEN)
            plan.picked_pointers = pointers[i];
        WalkMix mix;
        start_mix(&mix, target, &plan);
        solve(&mix, plan.picked_pointers);
        if (!i || mix.cycles < best.cycles)
            best = mix;
    }
    correct(&best);
    return mixed_plan(&best);
}

// For a short search: the groups near the end, where selects would hold it up.
static uint32_t plain_summed_positions(const Target *target) {
    return target->contract == CONTRACT_VALUES ? 0 : LAST_GROUPS - VERY_LAST_GROUPS;
}

void choose_methods(Plan *plan, const Target *target) {
    WalkMix plain;
    if (plan_is_made(plan, PLAN_FOR_WALKS))
        return;
    if (start_mix(&plain, target, plan) && arithmetic_binds(&plain)) {
        Plan switches = plan_open();
        switches.constant_search = true;
        if (!plan->constant_search)
            switches.summed_positions = plain_summed_positions(target);
        // Alu must have room for the constants' uses, beside what only it can do.
        WorkBound bound = demand_bound(&plain.problem.demand, &target->machine);
        switches.scalar_constants = plan->scalar_offload && plan->paired_broadcasts &&
                                    2 * bound.engines[ENGINE_ALU] < bound.arithmetic;
        *plan = best_mix(target, plan_merge(*plan, &switches));
    }
    choose_plain_methods(plan, target);
}

void choose_plain_methods(Plan *plan, const Target *target) {
    const uint32_t *slots = target->machine.slots;
    Plan quick = plan_open();
    quick.summed_positions = plain_summed_positions(target);
    quick.immediates = slots[ENGINE_ALU] ? QUICK_IMMEDIATES : MAX_COUNT;
    quick.load_immediates = slots[ENGINE_FLOW] ? QUICK_LOAD_IMMEDIATES : MAX_COUNT;
    *plan = plan_or_least(plan_merge(*plan, &quick));
}
