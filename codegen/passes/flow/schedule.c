// Each region goes through the back end by itself. It is first tried briefly in several orders:
// with its independent chains staggered, and if scratch is what holds it back, fitted to scratch.
// The best of them gets half of the effort.
#include "codegen/ir/verify.h"
#include "codegen/passes/demand.h"
#include "codegen/passes/fit/fit.h"
#include "codegen/passes/flow/trial.h"
#include "codegen/passes/stagger.h"
#include "support/platform.h"

#include <math.h>

enum {
    BRIEF_EFFORT = 30,       // about what the back end's fewest attempts cost for each node
    LEAST_FITTED_TRIALS = 4, // whatever the effort, since the first may well not fit
    // Deriving constants keeps up to a few hundred in scratch, which a small one may not repay.
    SMALL_SCRATCH_WORDS = 512,
    // Each fitting of so many takes a tenth of a second, so few are tried.
    LARGE_REGION_NODES = 250000,
    SMALL_REGION_NODES = 2048, // few enough to try every order after each pass
};
// A schedule within this of its bound has nothing to gain from another order.
#define CLOSE_TO_BOUND 1.04

typedef struct {
    double at_once;       // chains; 0 keeps the order of the nodes
    uint32_t waves;       // in place of that, if it is not 0
    uint32_t budget;      // of words to fit it to, or 0 to leave it as it is
    bool loads_constants; // and derives none
} Arrangement;

typedef struct {
    const Compilation *compilation;
    CodeRegion *region;
    Dag dag;
    Pins pins;
    Machine machine; // that the next trial is for
    Chains chains;
    bool has_code;
    bool has_misfit;
    bool is_hopeless; // it failed for some other reason than a lack of scratch
    Arrangement best;
    uint64_t effort_of_best;
    Error *error;
} RegionSearch;

static void set_hints(RegionSearch *search, Arrangement way) {
    if (way.waves)
        hint_waves(&search->dag, way.waves);
    else
        stagger(&search->dag, &search->chains, way.at_once);
}

static Dag arranged(RegionSearch *search, Arrangement way, FitOutcome *outcome) {
    set_hints(search, way);
    *outcome = (FitOutcome){0};
    Dag dag = way.budget ? fit_graph(&search->dag, way.budget, UINT32_MAX, outcome)
                         : dag_copy(&search->dag);
    dag_assert_valid(&dag, pass_name(PASS_FIT));
    return dag;
}

static Ir lowered(const RegionSearch *search, const Dag *dag) {
    return trial_lower(search->compilation, dag, &search->pins,
                       search->region == search->compilation->regions.items);
}

// Of two that are as fast, the one with fewer slots is the quicker to fetch.
static bool is_better(const Program *code, const Program *other) {
    if (code->bundles.count != other->bundles.count)
        return code->bundles.count < other->bundles.count;
    return code->slots.count < other->slots.count;
}

static bool needs_more_than(RegionSearch *search, Arrangement way, uint32_t words) {
    set_hints(search, way);
    return order_needs_more_than(&search->dag, words);
}

// Keeps the code if it is the best yet. Returns its cycles, or SIZE_MAX if it failed.
static size_t try_arrangement(RegionSearch *search, Arrangement way, uint64_t effort) {
    SearchOptions options = search->compilation->options->search;
    if (search->is_hopeless || (search->has_code && monitor_is_stopped(&options.monitor)))
        return SIZE_MAX;
    // The back end is slow to give up, so once it has, it is spared the orders that are too full.
    if (search->has_misfit && !way.budget && pass_runs(search->compilation, PASS_FIT) &&
        needs_more_than(search, way, search->machine.scratch_words))
        return SIZE_MAX;
    options.effort = effort;
    FitOutcome outcome;
    Dag dag = arranged(search, way, &outcome);
    Ir ir = lowered(search, &dag);
    if (!way.loads_constants)
        trial_derive_constants(search->compilation, &dag, &ir);
    dag_free(&dag);
    Program code = {0}, *best = &search->region->code;
    bool fits = backend_compile(&ir, &search->machine, &options, &code, search->error);
    size_t cycles = fits ? code.bundles.count : SIZE_MAX;
    search->has_misfit |= !fits;
    search->is_hopeless = !fits && search->error->kind != ERROR_NO_FIT;
    if (fits && (!search->has_code || is_better(&code, best))) {
        Program worse = *best;
        *best = code;
        code = worse;
        search->has_code = true;
        search->best = way;
        search->effort_of_best = effort;
    }
    program_free(&code);
    trial_free(&ir);
    return cycles;
}

// The words that the variables leave.
static uint32_t room_of(const RegionSearch *search) {
    return search->machine.scratch_words -
           (uint32_t)MIN(search->pins.held_count, search->machine.scratch_words);
}

static size_t brief_trials(const RegionSearch *search, uint64_t effort) {
    return 1 + effort / (BRIEF_EFFORT * search->dag.nodes.count);
}

static double likely_at_once(const RegionSearch *search) {
    return fmax(1, fmin(search->chains.count, search->chains.most_at_once));
}

static bool is_staggered(const RegionSearch *search) {
    return search->chains.count > 1 && pass_runs(search->compilation, PASS_STAGGER) &&
           !search->region->loop.is_pipelined;
}

static void try_staggers(RegionSearch *search, uint64_t effort) {
    // Of the chains that scratch is likely to hold: coarse steps first, and then those between.
    static const double factors[] = {1, 2, 0.5, 0, 1.4, 0.7, 4, 1.2, 0.85, 1.7, 0.6, 2.8};
    double likely = likely_at_once(search);
    size_t trials = MIN(brief_trials(search, effort), COUNT_OF(factors));
    bool has_tried_one = false; // at once, which is what the smaller factors may all come to
    for (size_t i = 0; i < trials; i++) {
        double at_once = factors[i] ? fmax(1, likely * factors[i]) : 0;
        if (at_once != 1 || !has_tried_one)
            try_arrangement(search, (Arrangement){.at_once = at_once}, effort / trials);
        has_tried_one |= at_once == 1;
    }
    if (!search->has_code)
        try_arrangement(search, (Arrangement){0}, 0);
    for (double fewer = likely; !search->has_code && fewer > 1;) {
        fewer = fmax(1, fewer / 4);
        try_arrangement(search, (Arrangement){.at_once = fewer}, 0);
    }
}

typedef struct {
    Arrangement way;
    double cycles; // that it is expected to take
} FittedDraft;
typedef ARRAY(FittedDraft) FittedDrafts;

// Returns the words that it needs, or some number past the room that there is.
static uint32_t add_draft(RegionSearch *search, Arrangement way, uint32_t room,
                          FittedDrafts *drafts) {
    FitOutcome outcome;
    set_hints(search, way);
    Dag dag = fit_graph(&search->dag, way.budget, room, &outcome);
    if (outcome.peak_words <= room) {
        double latency = fitted_latency(&dag, room - MIN(way.budget, outcome.peak_words));
        ARRAY_PUSH(*drafts, (FittedDraft){way, fmax(dag_busy_cycles(&dag, NULL), latency)});
    }
    dag_free(&dag);
    return outcome.peak_words;
}

static int compare_drafts(const void *first, const void *second) {
    const FittedDraft *a = first, *b = second;
    if (a->cycles != b->cycles)
        return a->cycles < b->cycles ? -1 : 1;
    if (a->way.budget != b->way.budget)
        return a->way.budget < b->way.budget ? -1 : 1;
    if (a->way.waves != b->way.waves)
        return a->way.waves < b->way.waves ? -1 : 1;
    return (a->way.at_once < b->way.at_once) - (a->way.at_once > b->way.at_once);
}

// What is not budgeted lets the back end start work early, and makes up for gaps between values.
static FittedDrafts draft_fittings(RegionSearch *search, uint32_t room) {
    static const double shares[] = {0.8, 0.55};
    FittedDrafts drafts = {0};
    bool is_large = search->dag.nodes.count > LARGE_REGION_NODES;
    for (size_t i = 0; i < COUNT_OF(shares) && !(is_large && drafts.count); i++) {
        uint32_t budget = MAX((uint32_t)(shares[i] * room), 1);
        add_draft(search, (Arrangement){.budget = budget}, room, &drafts);
        for (double at_once = 2 * likely_at_once(search);
             is_staggered(search) && 2 * at_once >= likely_at_once(search); at_once /= 2)
            add_draft(search, (Arrangement){.at_once = fmax(at_once, 1), .budget = budget}, room,
                      &drafts);
        // More waves need less scratch, until they are too thin to keep the engines busy.
        unsigned roomy = 0;
        for (uint32_t waves = 1; waves <= most_waves(&search->dag) && roomy < 4;
             waves += is_large ? 3 * waves : CEIL_DIV(waves, 2))
            roomy += add_draft(search, (Arrangement){.waves = waves, .budget = budget}, room,
                               &drafts) <= budget;
    }
    if (drafts.count)
        qsort(drafts.items, drafts.count, sizeof(FittedDraft), compare_drafts);
    return drafts;
}

static bool is_held_back_by_scratch(RegionSearch *search, uint32_t room) {
    if (!search->has_code)
        return !search->is_hopeless;
    size_t words = 0;
    ARRAY_EACH (const DagNode, node, search->dag.nodes)
        words += node_is_view(node) ? 0 : node_width(node);
    if (words <= room ||
        (double)search->region->code.bundles.count <=
            CLOSE_TO_BOUND * fmax(dag_busy_cycles(&search->dag, NULL), dag_latency(&search->dag)))
        return false;
    return needs_more_than(search, search->best, room / 2);
}

// The orders that need least scratch: that of the nodes, and a chain at a time, each with as much
// and with as little given up as can be. If it `must_explain`, the last is tried even if
// it is too full, so that the failure says how little would do.
static bool try_thriftiest(RegionSearch *search, bool must_explain) {
    uint32_t room = room_of(search);
    for (unsigned i = 4; i-- && !search->has_code;) {
        Arrangement way = {.at_once = i >= 2, .budget = i % 2 == 0, .loads_constants = true};
        if ((way.at_once && !is_staggered(search)) ||
            (way.budget && !pass_runs(search->compilation, PASS_FIT)))
            continue;
        FitOutcome outcome;
        set_hints(search, way);
        Dag dag = fit_graph(&search->dag, way.budget ? way.budget : UINT32_MAX, room, &outcome);
        dag_free(&dag);
        if (outcome.peak_words <= room || (must_explain && !i))
            try_arrangement(search, way, 0);
    }
    return search->has_code;
}

static void try_fittings(RegionSearch *search, uint64_t effort) {
    uint32_t room = room_of(search);
    if (!pass_runs(search->compilation, PASS_FIT) || !is_held_back_by_scratch(search, room))
        return;
    FittedDrafts drafts = draft_fittings(search, room);
    size_t trials = MAX(brief_trials(search, effort), LEAST_FITTED_TRIALS);
    for (size_t i = 0; i < drafts.count && (i < trials || !search->has_code); i++) {
        Arrangement way = drafts.items[i].way;
        if (search->has_code &&
            drafts.items[i].cycles >= (double)search->region->code.bundles.count)
            break;
        way.loads_constants =
            try_arrangement(search, way, 0) == SIZE_MAX || room <= SMALL_SCRATCH_WORDS;
        if (way.loads_constants)
            try_arrangement(search, way, 0);
    }
    ARRAY_FREE(drafts);
}

// A vector operation that is split over alu takes eight times the room. Under a fetch model, a loop
// is tried with less and less of alu, for as long as that makes it hardly longer.
static void try_thinner(RegionSearch *search) {
    while (search->has_code && search->machine.slots[ENGINE_ALU] > 1) {
        search->machine.slots[ENGINE_ALU] = search->machine.slots[ENGINE_ALU] * 7 / 8;
        if (try_arrangement(search, search->best, 0) > search->region->code.bundles.count + 1)
            return;
    }
}

static void dump_ir(const PassOptions *options, Pass pass, const Ir *ir) {
    Text *text = pass_dump(options, pass);
    if (text)
        ir_format(text, ir);
}

static void report_choice(RegionSearch *search) {
    const Compilation *compilation = search->compilation;
    const PassOptions *options = &compilation->options->passes;
    if (!(options->dump >> PASS_STAGGER) && !search->best.budget)
        return;
    FitOutcome outcome;
    Dag dag = arranged(search, search->best, &outcome);
    if (outcome.remade || outcome.spilled)
        remark_add(
            options->remarks, 0, pass_name(PASS_FIT),
            "scratch is short, so %s values are loaded or worked out again, and %s wait in memory",
            grouped(outcome.remade).chars, grouped(outcome.spilled).chars);
    pass_dump_dag(options, PASS_STAGGER, &search->dag);
    pass_dump_dag(options, PASS_FIT, &dag);
    Ir ir = lowered(search, &dag);
    dump_ir(options, PASS_LOWER, &ir);
    if (!search->best.loads_constants)
        trial_derive_constants(compilation, &dag, &ir);
    dump_ir(options, PASS_CONSTANTS, &ir);
    dump_ir(options, PASS_OFFLOAD, &ir);
    trial_free(&ir);
    dag_free(&dag);
}

// A table of strings for each region would outweigh the code of a small one.
static void share_purposes(Program *code, const Strings *shared) {
    ARRAY_EACH (Origin, origin, code->origins)
        origin->purpose = strings_find(shared, program_string(code, origin->purpose));
    strings_free(&code->strings);
}

static int compare_addresses(const void *first, const void *second, void *addresses) {
    uint32_t a = ((const uint32_t *)addresses)[*(const VariableId *)first];
    uint32_t b = ((const uint32_t *)addresses)[*(const VariableId *)second];
    return (a > b) - (a < b);
}

static void search_region(RegionSearch *search, uint64_t effort) {
    uint32_t given = search->dag.facts.plan.chains_at_once;
    bool tries_several = is_staggered(search) && !given;
    if (tries_several)
        try_staggers(search, effort / 2);
    else
        try_arrangement(search, (Arrangement){.at_once = is_staggered(search) ? given : 0}, effort);
    try_fittings(search, effort / 2);
    try_thriftiest(search, true);
    if (search->has_code && search->effort_of_best < effort / 2)
        try_arrangement(search, search->best, effort / 2);
    if (search->region->loop_depth && search->machine.fetch.block_bytes)
        try_thinner(search);
}

static RegionSearch search_start(const Compilation *compilation, CodeRegion *region, Error *error) {
    VariableList held = region->held;
    if (held.count)
        platform_sort(held.items, held.count, sizeof(VariableId), compare_addresses,
                      compilation->addresses);
    RegionSearch search = {.compilation = compilation,
                           .region = region,
                           .dag = graph_for_trials(compilation, &region->dag),
                           .pins = {compilation->addresses, held.items, held.count},
                           .machine = *compilation->machine,
                           .error = error};
    search.chains = chains_find(&search.dag);
    return search;
}

static void search_free(RegionSearch *search) {
    chains_free(&search->chains);
    dag_free(&search->dag);
}

static bool schedule_region(const Compilation *compilation, CodeRegion *region, uint64_t effort,
                            Error *error) {
    RegionSearch search = search_start(compilation, region, error);
    search_region(&search, effort);
    share_purposes(&region->code, &compilation->flow->ir.strings);
    if (search.has_code)
        report_choice(&search);
    search_free(&search);
    return search.has_code && !search.is_hopeless;
}

// With a third to spare for gaps between values, and some vectors for those that are made again.
static bool is_ample(size_t words, size_t room) {
    return words + words / 2 + 16 * VLEN <= room;
}

// Only where quick counts leave a doubt does it ask the back end.
static bool region_fits(const Compilation *compilation, CodeRegion *region) {
    size_t room = compilation->machine->scratch_words - region->held.count;
    if (VLEN * region->dag.nodes.count <= room ||
        (pass_runs(compilation, PASS_FIT) && is_ample(words_that_must_stay(&region->dag), room)))
        return true;
    Error error;
    RegionSearch search = search_start(compilation, region, &error);
    bool fits = is_staggered(&search) && is_ample(room / 2, room) &&
                !needs_more_than(&search, (Arrangement){.at_once = 1}, (uint32_t)room / 2);
    if (!fits && !try_thriftiest(&search, false) && region->dag.nodes.count <= SMALL_REGION_NODES)
        search_region(&search, 0);
    program_free(&region->code);
    region->code = (Program){0};
    search_free(&search);
    return fits || search.has_code || search.is_hopeless;
}

bool program_fits(Compilation *compilation) {
    Error ignored;
    if (!allocate_variables(compilation, &ignored))
        return false;
    ARRAY_EACH (CodeRegion, region, compilation->regions)
        if (!region_fits(compilation, region))
            return false;
    return true;
}

bool schedule_regions(Compilation *compilation, Error *error) {
    enum { SWEEPS_PER_NODE = 4 }; // a small region has few schedules to search
    double all_nodes = 0;
    ARRAY_EACH (const CodeRegion, region, compilation->regions)
        all_nodes += (double)region->dag.nodes.count;
    double effort_per_node = (double)compilation->options->search.effort / all_nodes;
    for (CfgId id = 0; id < compilation->regions.count; id++) {
        CodeRegion *region = &compilation->regions.items[id];
        double nodes = (double)region->dag.nodes.count;
        double sweeps =
            fmax(SWEEPS_PER_NODE * nodes, region->loop.is_pipelined * LOOP_EFFORT_PER_NODE);
        if (compilation->options->passes.dump >> PASS_STAGGER)
            dump_region_heading(compilation, id);
        if (!schedule_region(compilation, region, (uint64_t)(nodes * fmin(effort_per_node, sweeps)),
                             error))
            return false;
    }
    return true;
}
