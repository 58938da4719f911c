// The planner. Selects, records and anchored addresses pay only in the right mix, which depends on
// the program and the machine. So the passes that follow are run on copies of a region under
// several plans. The cost model gives each copy a bound, and the copies are scheduled briefly,
// lowest bound first, until none is left that could beat the best.
#include "codegen/passes/demand.h"
#include "codegen/passes/estimate.h"
#include "codegen/passes/flow/trial.h"
#include "codegen/passes/lookups/records.h"
#include "codegen/passes/loops/dependences.h"
#include "codegen/passes/stagger.h"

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
};

// A brief schedule is about this much longer than a full search makes it, by chance. A plan must
// gain more than that to be preferred to none.
#define LEAST_GAIN 0.99
// The chains at once that are tried, as parts of those that scratch is likely to hold.
static const double stagger_factors[] = {1, 0.7, 0.45};

typedef struct {
    PassPlan plan; // as the passes left it, saying what they did
    Dag dag;
    double bound;
    bool is_settled; // it has been scheduled, or need not be
} PlanDraft;

typedef struct {
    const Compilation *compilation;
    const PassChoices *given;
    const Dag *dag;
    Dag undone; // the same after the gathers pass, which most plans share
    ARRAY(PassPlan) tried;
    ARRAY(PlanDraft) drafts;
    uint64_t drafts_left;
    int64_t schedules_left;
} RegionPlanner;

static void run_passes(const RegionPlanner *planner, Dag *dag, Pass first, Pass last) {
    Error ignored; // a pass that runs has what it needs
    for (Pass pass = first; pass <= last; pass++)
        if (pass_runs(planner->compilation, pass) && pass_table[pass].on_graph)
            pass_run(dag, pass, &ignored);
}

static bool plans_equal(const PassPlan *a, const PassPlan *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static double region_bound(const Dag *dag) {
    Estimate work = estimate_work(dag);
    return fmax(estimate_cycles(&work, dag->facts.machine), dag_busy_cycles(dag, NULL));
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

// Returns its bound, or infinity if it was not drafted.
static double add_draft(RegionPlanner *planner, PassPlan plan) {
    plan = pass_plan_with(plan, planner->given);
    ARRAY_EACH (const PassPlan, tried, planner->tried)
        if (plans_equal(tried, &plan))
            return INFINITY;
    if (!planner->drafts_left)
        return INFINITY;
    planner->drafts_left--;
    ARRAY_PUSH(planner->tried, plan);
    Dag dag = dag_copy(plan.undo_lookups ? &planner->undone : planner->dag);
    dag.facts.plan = plan;
    run_passes(planner, &dag, PASS_GATHERS + 1, PASS_RECORDS);
    drop_table_stores(&dag);
    run_passes(planner, &dag, PASS_RECORDS + 1, PASS_SELECTS);
    PlanDraft draft = {dag.facts.plan, dag,
                       dag.facts.iterations ? loop_cycles(&dag) : region_bound(&dag), false};
    // A choice that the region has no use for gives the same graph again.
    ARRAY_EACH (const PlanDraft, other, planner->drafts)
        draft.is_settled |=
            other->bound == draft.bound && other->dag.nodes.count == dag.nodes.count;
    ARRAY_PUSH(planner->drafts, draft);
    return draft.bound;
}

// Selects grow with the size of their tables and loads shrink, so the bound falls and then rises.
// A record serves several steps, which lets it stand still for as many sizes on the way down.
static void draft_table_sizes(RegionPlanner *planner, uint32_t record_steps) {
    PassPlan plan = {.undo_lookups = true,
                     .record_steps = record_steps,
                     .largest_table = record_steps ? MAX_MEMORY_WORDS : 0,
                     .paired_picks = record_steps > 0,
                     .anchored_addresses = true};
    double lowest = INFINITY;
    for (plan.select_entries = 2; plan.select_entries <= MAX_SELECT_ENTRIES;
         plan.select_entries *= 2) {
        double bound = add_draft(planner, plan);
        if (isinf(bound))
            return;
        Estimate work = estimate_work(&ARRAY_LAST(planner->drafts).dag);
        work.loads = 0;
        lowest = fmin(lowest, bound);
        const RegionFacts *facts = &planner->dag->facts;
        if (MAX(facts->iterations, 1) * estimate_cycles(&work, facts->machine) > lowest)
            return;
    }
}

// UINT32_MAX if it does not fit. Fewer chains at once are tried for as long as that helps.
static uint32_t schedule_briefly(RegionPlanner *planner, Dag *dag) {
    Chains chains = chains_find(dag);
    double likely = fmax(1, fmin(chains.count, chains.most_at_once));
    uint32_t shortest = UINT32_MAX;
    for (size_t i = 0; i < COUNT_OF(stagger_factors); i++) {
        uint32_t given = dag->facts.plan.chains_at_once;
        stagger(dag, &chains, given ? given : fmax(1, likely * stagger_factors[i]));
        uint32_t cycles =
            region_trial_cycles(planner->compilation, dag, dag->facts.machine->scratch_words, 0);
        planner->schedules_left--;
        bool has_helped = cycles < shortest || cycles == UINT32_MAX;
        shortest = MIN(shortest, cycles);
        if (!has_helped || given || likely == 1)
            break;
    }
    chains_free(&chains);
    return shortest;
}

static PlanDraft *most_promising(const RegionPlanner *planner, double to_beat) {
    PlanDraft *best = NULL;
    ARRAY_EACH (PlanDraft, draft, planner->drafts)
        if (!draft->is_settled && draft->bound < (best ? best->bound : to_beat))
            best = draft;
    return best;
}

// Smaller tables take less scratch and less copying, and unpaired picks less of flow.
static void draft_neighbours(RegionPlanner *planner, PassPlan plan, bool fits) {
    PassPlan smaller = plan, unpaired = plan;
    smaller.largest_table--;
    unpaired.paired_picks = false;
    if (plan.largest_table)
        add_draft(planner, smaller);
    if (fits && plan.paired_picks)
        add_draft(planner, unpaired);
}

static PassPlan best_of_drafts(RegionPlanner *planner) {
    PassPlan best = planner->drafts.items[0].plan;
    double shortest = INFINITY;
    for (PlanDraft *draft; (draft = most_promising(planner, shortest));) {
        double cycles =
            draft->dag.facts.iterations ? draft->bound : schedule_briefly(planner, &draft->dag);
        double score = draft == planner->drafts.items ? cycles * LEAST_GAIN : cycles;
        bool fits = cycles != UINT32_MAX, is_best = fits && score < shortest;
        draft->is_settled = true;
        if (is_best) {
            shortest = score;
            best = draft->plan;
        }
        if (is_best || !fits)
            draft_neighbours(planner, draft->plan, fits);
        if ((planner->schedules_left <= 0 && isfinite(shortest)) ||
            monitor_is_stopped(&planner->compilation->options->search.monitor))
            break;
    }
    return best;
}

static bool has_descent(Dag *dag) {
    dag->facts.plan.record_steps = MAX_RECORD_STEPS;
    dag->facts.plan.largest_table = MAX_MEMORY_WORDS;
    RecordChoice choice = records_choose(dag);
    bool has_any = choice.loads.count || choice.tables.count;
    record_choice_free(&choice);
    return has_any;
}

static PassPlan plan_region(const Compilation *compilation, const Dag *dag) {
    const PassChoices *given = &compilation->options->passes.choices;
    PassPlan plan = pass_plan_with((PassPlan){0}, given);
    PassChoices all = pass_choices_of(plan);
    if (plans_equal(&given->is_given, &all.is_given) || !dag->facts.memory.words)
        return plan;
    uint64_t trials =
        MAX(compilation->options->search.effort, LEAST_EFFORT) / EFFORT_PER_NODE / dag->nodes.count;
    RegionPlanner planner = {.compilation = compilation,
                             .given = given,
                             .dag = dag,
                             .undone = dag_copy(dag),
                             .drafts_left = MAX(trials, LEAST_DRAFTS),
                             .schedules_left = (int64_t)MAX(trials, LEAST_SCHEDULES)};
    planner.undone.facts.plan.undo_lookups = true;
    run_passes(&planner, &planner.undone, PASS_GATHERS, PASS_GATHERS);
    if (has_descent(&planner.undone)) {
        add_draft(&planner, plan);
        draft_table_sizes(&planner, 2);
        draft_table_sizes(&planner, MAX_RECORD_STEPS);
        draft_table_sizes(&planner, 0);
        planner.drafts_left += NEIGHBOUR_DRAFTS;
        plan = best_of_drafts(&planner);
    }
    ARRAY_EACH (PlanDraft, draft, planner.drafts)
        dag_free(&draft->dag);
    ARRAY_FREE(planner.drafts);
    ARRAY_FREE(planner.tried);
    dag_free(&planner.undone);
    return plan;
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
        dag->facts.plan = plan_region(compilation, dag);
        if (compilation->options->passes.chosen && dag->nodes.count > most_nodes)
            *compilation->options->passes.chosen = dag->facts.plan;
        most_nodes = MAX(most_nodes, dag->nodes.count);
    }
}
