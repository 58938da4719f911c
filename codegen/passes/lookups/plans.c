// A region's candidates, as the planner needs them. Selects, records and anchored addresses pay
// only in the right mix, which depends on the program and the machine. So the passes that follow
// are run on copies of the region, or drafts, under several plans.
#include "codegen/passes/demand.h"
#include "codegen/passes/estimate.h"
#include "codegen/passes/fit/fit.h"
#include "codegen/passes/flow/trial.h"
#include "codegen/passes/lookups/records.h"
#include "codegen/passes/loops/dependences.h"
#include "codegen/passes/planner.h"
#include "codegen/passes/stagger.h"
#include "support/parallel.h"

#include <math.h>

enum {
    // What drafting or scheduling a copy costs for each node, in units of the search's effort. With
    // the default effort, a region the size of the take-home's has about twenty of each.
    EFFORT_PER_NODE = 30,
    LEAST_EFFORT = 3000000, // a tenth of a second, in which a small region can try everything
    // Whatever the effort and the size: the plain plan, and the table sizes for two and three steps
    // to a record.
    LEAST_DRAFTS = 9,
    NEIGHBOUR_DRAFTS = 4, // more, for variations on the best
    LEAST_SCHEDULES = 5,  // two drafts, at two or three staggers
    KEPT_NODES = 400000,  // of all drafts: thirty megabytes, which cost as much to get as to fill
    REORDERING_SAVES = 4, // one word of scratch in so many, at most
    AT_ONCE = 2, // drafts or schedules; fixed, so that the result does not depend on the threads
};

// The chains at once that are tried, as parts of those that scratch is likely to hold.
static const double stagger_factors[] = {1, 0.7, 0.45};

typedef struct RegionPlanner RegionPlanner;

typedef struct {
    const RegionPlanner *planner;
    Plan plan;
    bool is_wanted;
    Dag dag; // which may have been freed
    size_t nodes;
    double bound;
    bool arithmetic_binds; // then whatever shortens the start shortens it all
} Draft;

struct RegionPlanner {
    const Compilation *compilation;
    const Plan *given;
    const Dag *dag;
    Dag undone; // the same after the gathers pass, which most plans share
    ARRAY(Plan) tried;
    ARRAY(Draft) drafts;
    uint64_t drafts_left;
    unsigned jobs;
};

static void run_passes(const RegionPlanner *planner, Dag *dag, Pass first, Pass last) {
    Error ignored; // a pass that runs has what it needs
    for (Pass pass = first; pass <= last; pass++)
        if (pass_runs(planner->compilation, pass) && pass_table[pass].on_graph)
            pass_run(dag, pass, &ignored);
}

static void bound_region(Draft *draft) {
    const Machine *machine = draft->dag.facts.machine;
    Estimate work = estimate_work(&draft->dag);
    Demand demand = dag_demand(&draft->dag, NULL);
    WorkBound busy = demand_bound(&demand, machine);
    draft->bound = fmax(estimate_cycles(&work, machine), busy.most);
    draft->arithmetic_binds = busy.arithmetic >= busy.most;
}

// In all. Pipelining brings a loop close to its bound, as long as the values that it keeps leave a
// third of scratch for the iterations that are under way. Tables are built on alu.
static double loop_cycles(const Dag *dag) {
    const Machine *machine = dag->facts.machine;
    uint32_t table_words = VLEN * dag->facts.table_stores, kept_words = table_words;
    EACH_NODE (id, dag)
        kept_words += node_at(dag, id)->op == OP_VBROADCAST ? VLEN : 0;
    if (3 * kept_words > 2 * machine->scratch_words)
        return INFINITY;
    LoopBody body = body_analyse(dag);
    double cycles = dag->facts.iterations * body_bound(&body) +
                    cycles_at_rate(table_words, machine->slots[ENGINE_ALU]) +
                    cycles_at_rate(dag->facts.table_stores, machine->slots[ENGINE_STORE]);
    body_free(&body);
    return cycles;
}

static void make_draft(void *drafts, size_t index, unsigned worker) {
    (void)worker;
    Draft *draft = (Draft *)drafts + index;
    if (!draft->is_wanted)
        return;
    const RegionPlanner *planner = draft->planner;
    Dag *dag = &draft->dag;
    *dag = dag_copy(draft->plan.undo_lookups ? &planner->undone : planner->dag);
    dag->facts.plan = draft->plan;
    run_passes(planner, dag, PASS_GATHERS + 1, PASS_RECORDS);
    drop_table_stores(dag);
    run_passes(planner, dag, PASS_RECORDS + 1, PASS_SELECTS);
    draft->nodes = dag->nodes.count;
    if (dag->facts.iterations)
        draft->bound = loop_cycles(dag);
    else
        bound_region(draft);
}

// Whether the plan is new, and can be afforded.
static bool take_turn(RegionPlanner *planner, const Plan *plan) {
    ARRAY_EACH (const Plan, tried, planner->tried)
        if (plans_equal(tried, plan))
            return false;
    if (!planner->drafts_left)
        return false;
    planner->drafts_left--;
    ARRAY_PUSH(planner->tried, *plan);
    return true;
}

static void add_trial(RegionPlanner *planner, PlanTrials *trials, const Draft *draft) {
    // The passes have left the plan saying what they did. Any must gain to be preferred to none.
    PlanTrial trial = {draft->dag.facts.plan, draft->bound, draft->bound,
                       .is_favoured = !trials->count, .draft = (uint32_t)planner->drafts.count};
    // A choice that the region has no use for gives the same graph again.
    ARRAY_EACH (const PlanTrial, other, *trials)
        trial.is_settled |= other->bound == draft->bound &&
                            planner->drafts.items[other->draft].nodes == draft->nodes;
    ARRAY_PUSH(planner->drafts, *draft);
    ARRAY_PUSH(*trials, trial);
}

// Keeps the most promising drafts. Any other is made again if it is needed.
static void free_unpromising_drafts(RegionPlanner *planner) {
    for (;;) {
        size_t nodes = 0;
        Draft *worst = NULL;
        ARRAY_EACH (Draft, draft, planner->drafts) {
            nodes += draft->dag.nodes.count;
            if (draft->dag.nodes.count && (!worst || draft->bound >= worst->bound))
                worst = draft;
        }
        if (nodes <= KEPT_NODES || nodes == worst->nodes)
            return;
        dag_free(&worst->dag);
    }
}

static Dag *graph_of(RegionPlanner *planner, const PlanTrial *trial) {
    Draft *draft = &planner->drafts.items[trial->draft];
    if (!draft->dag.nodes.count)
        make_draft(draft, 0, 0);
    return &draft->dag;
}

// Those that it does not make are no longer wanted.
static void add_drafts(RegionPlanner *planner, PlanTrials *trials, Draft *drafts, size_t count) {
    for (Draft *draft = drafts; draft < drafts + count; draft++) {
        draft->planner = planner;
        draft->plan = plan_merge(*planner->given, &draft->plan);
        draft->is_wanted = draft->is_wanted && take_turn(planner, &draft->plan);
    }
    free_unpromising_drafts(planner);
    parallel_for(count, planner->jobs, make_draft, drafts);
    for (const Draft *draft = drafts; draft < drafts + count; draft++)
        if (draft->is_wanted)
            add_trial(planner, trials, draft);
}

// Whether the work beside its loads takes no longer than that.
static bool has_time_for_selects(const Draft *draft, double cycles) {
    Estimate work = estimate_work(&draft->dag);
    work.loads = 0;
    const RegionFacts *facts = &draft->planner->dag->facts;
    return MAX(facts->iterations, 1) * estimate_cycles(&work, facts->machine) <= cycles;
}

// For up to AT_ONCE numbers of steps to a record, side by side.
// Selects grow with the size of their tables and loads shrink, so the bound falls and then rises.
// A record serves several steps, which lets it stand still for as many sizes on the way down.
static void draft_table_sizes(RegionPlanner *planner, PlanTrials *trials, uint32_t fewest_steps,
                              uint32_t most_steps) {
    size_t count = most_steps - fewest_steps + 1;
    Draft drafts[AT_ONCE];
    double lowest[AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        drafts[i] = (Draft){.plan = plan_plain(), .is_wanted = true};
        Plan *plan = &drafts[i].plan;
        plan->undo_lookups = plan->anchored_addresses = true;
        plan->record_steps = fewest_steps + (uint32_t)i;
        plan->largest_table = plan->record_steps ? MAX_MEMORY_WORDS : 0;
        plan->paired_picks = plan->record_steps > 0;
        lowest[i] = INFINITY;
    }
    for (uint32_t entries = 2; entries <= MAX_SELECT_ENTRIES; entries *= 2) {
        for (size_t i = 0; i < count; i++)
            drafts[i].plan.select_entries = entries;
        add_drafts(planner, trials, drafts, count);
        for (size_t i = 0; i < count; i++) {
            lowest[i] = fmin(lowest[i], drafts[i].bound);
            drafts[i].is_wanted =
                drafts[i].is_wanted && has_time_for_selects(&drafts[i], lowest[i]);
        }
    }
}

typedef struct {
    const Compilation *compilation;
    const Dag *dag;
    Chains chains;
    uint64_t effort;
    double at_once[COUNT_OF(stagger_factors)];
    uint32_t cycles[COUNT_OF(stagger_factors)];
} StaggerTrials;

static void try_stagger(void *context, size_t index, unsigned worker) {
    (void)worker;
    StaggerTrials *trials = context;
    Dag dag = dag_copy(trials->dag);
    stagger(&dag, &trials->chains, trials->at_once[index]);
    uint32_t words = dag.facts.machine->scratch_words;
    // The back end is much slower to give up, but can save a little by changing the order.
    bool is_too_full = order_needs_more_than(&dag, words + words / REORDERING_SAVES);
    trials->cycles[index] =
        is_too_full ? UINT32_MAX
                    : region_trial_cycles(trials->compilation, &dag, words, trials->effort);
    dag_free(&dag);
}

// Fewer chains at once are tried for as long as that helps. A loop is judged by its bound alone.
static double measure(void *context, PlanTrial *trial, const SearchOptions *search, Error *error) {
    RegionPlanner *planner = context;
    Dag *dag = graph_of(planner, trial);
    error_raise(error, ERROR_NO_FIT, "scratch is too small");
    if (dag->facts.iterations)
        return trial->bound;
    StaggerTrials tried = {planner->compilation, dag, chains_find(dag), .effort = search->effort};
    double likely = fmax(1, fmin(tried.chains.count, tried.chains.most_at_once));
    uint32_t given = dag->facts.plan.chains_at_once;
    for (size_t i = 0; i < COUNT_OF(stagger_factors); i++)
        tried.at_once[i] = given ? given : fmax(1, likely * stagger_factors[i]);
    uint32_t count = given || likely == 1 ? 1 : AT_ONCE;
    parallel_for(count, planner->jobs, try_stagger, &tried);
    while (count > 1 && count < COUNT_OF(stagger_factors) &&
           (tried.cycles[count - 1] < tried.cycles[count - 2] ||
            tried.cycles[count - 1] == UINT32_MAX))
        try_stagger(&tried, count++, 0);
    chains_free(&tried.chains);
    trial->schedules = count;
    uint32_t shortest = UINT32_MAX;
    for (uint32_t i = 0; i < count; i++)
        shortest = MIN(shortest, tried.cycles[i]);
    return shortest == UINT32_MAX ? INFINITY : (double)shortest;
}

// Smaller tables take less scratch and less copying, and unpaired picks less of flow.
static void add_neighbours(void *planner, PlanTrial trial, bool has_won, PlanTrials *trials) {
    Draft smaller = {.plan = trial.plan,
                     .is_wanted = (has_won || isinf(trial.cycles)) && trial.plan.largest_table};
    Draft unpaired = {.plan = trial.plan, .is_wanted = has_won && trial.plan.paired_picks};
    smaller.plan.largest_table--;
    unpaired.plan.paired_picks = false;
    add_drafts(planner, trials, (Draft[]){smaller, unpaired}, 2);
}

static bool has_descent(Dag *dag) {
    dag->facts.plan.record_steps = MAX_RECORD_STEPS;
    dag->facts.plan.largest_table = MAX_MEMORY_WORDS;
    RecordChoice choice = records_choose(dag);
    bool has_any = choice.loads.count || choice.tables.count;
    record_choice_free(&choice);
    return has_any;
}

static Plan best_plan(RegionPlanner *planner, uint32_t most_schedules) {
    PlanTrials trials = {0};
    add_drafts(planner, &trials, &(Draft){.plan = plan_plain(), .is_wanted = true}, 1);
    Plan best = trials.items[0].plan;
    draft_table_sizes(planner, &trials, 2, MAX_RECORD_STEPS);
    draft_table_sizes(planner, &trials, 0, 0);
    planner->drafts_left += NEIGHBOUR_DRAFTS;
    PlanSpace space = {planner, measure, add_neighbours, .most_schedules = most_schedules};
    Error ignored; // the fit pass may yet make room
    if (planner_rank(&trials, &space, &planner->compilation->options->search, &ignored)) {
        best = trials.items[0].plan;
        if (planner->given->constant_search == OPEN && planner->compilation->regions.count == 1)
            best.constant_search = planner->drafts.items[trials.items->draft].arithmetic_binds;
    }
    ARRAY_FREE(trials);
    return best;
}

static Plan plan_region(const Compilation *compilation, const Dag *dag) {
    Plan open = plan_open(), plain = plan_plain();
    const Plan *given =
        compilation->options->passes.given ? compilation->options->passes.given : &open;
    Plan plan = plan_merge(*given, &plain);
    if (plan_is_made(given, PLAN_FOR_PROGRAMS) || !dag->facts.memory.words)
        return plan;
    uint64_t trials =
        MAX(compilation->options->search.effort, LEAST_EFFORT) / EFFORT_PER_NODE / dag->nodes.count;
    RegionPlanner planner = {.compilation = compilation,
                             .given = given,
                             .dag = dag,
                             .undone = dag_copy(dag),
                             .drafts_left = MAX(trials, LEAST_DRAFTS),
                             .jobs = compilation->options->search.jobs};
    planner.undone.facts.plan.undo_lookups = true;
    run_passes(&planner, &planner.undone, PASS_GATHERS, PASS_GATHERS);
    if (has_descent(&planner.undone))
        plan = best_plan(&planner, (uint32_t)MIN(MAX(trials, LEAST_SCHEDULES), MAX_COUNT));
    ARRAY_EACH (Draft, draft, planner.drafts)
        dag_free(&draft->dag);
    ARRAY_FREE(planner.drafts);
    ARRAY_FREE(planner.tried);
    dag_free(&planner.undone);
    return plan;
}

// Of those that go through rounds, as its origins number them.
static uint32_t count_groups(const Dag *dag) {
    int32_t last = 0;
    ARRAY_EACH (const DagNode, node, dag->nodes)
        last = MAX(last, node->origin.round >= 0 ? node->origin.group : 0);
    return (uint32_t)last + 1;
}

// The most iterations of an outermost loop that will overlap them, or 0 for any other region.
static uint32_t overlapped_iterations(const Compilation *compilation, CfgId id) {
    const CodeRegion *region = &compilation->regions.items[id];
    if (!region_is_loop(&compilation->regions, id) || region->loop_depth > 1 ||
        region->loop.is_fallback || !pass_runs(compilation, PASS_TABLES) ||
        !pass_runs(compilation, PASS_INVARIANTS) || !pass_runs(compilation, PASS_PIPELINE))
        return 0;
    LoopBody body = body_analyse(&region->dag);
    uint32_t most = body.test.kind == TEST_UNKNOWN ? UINT32_MAX : body_most_iterations(&body);
    body_free(&body);
    return most == UINT32_MAX ? 0 : most;
}

void choose_plans(Compilation *compilation) {
    size_t most_nodes = 0;
    ARRAY_EACH (CodeRegion, region, compilation->regions) {
        Dag *dag = &region->dag;
        dag->facts.iterations =
            overlapped_iterations(compilation, (CfgId)(region - compilation->regions.items));
        dag->facts.groups = count_groups(dag);
        dag->facts.plan = plan_region(compilation, dag);
        // With a stagger that is given, there are no others to try.
        Plan *plan = &dag->facts.plan;
        if (!plan->chains_at_once && plan->groups_in_flight != OPEN)
            plan->chains_at_once = MIN(plan->groups_in_flight, MAX_CHAINS_AT_ONCE);
        else if (!plan->chains_at_once && plan->stagger != OPEN && dag->facts.groups > 1)
            plan->chains_at_once = MIN(dag->facts.groups, MAX_CHAINS_AT_ONCE);
        if (compilation->options->passes.chosen && dag->nodes.count > most_nodes)
            *compilation->options->passes.chosen = dag->facts.plan;
        most_nodes = MAX(most_nodes, dag->nodes.count);
    }
}
