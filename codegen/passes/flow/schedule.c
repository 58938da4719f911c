// Each region goes through the back end by itself. One with independent chains is first tried
// briefly at several staggers, and the best of them gets half of the effort.
#include "codegen/backend/constants.h"
#include "codegen/passes/estimate.h"
#include "codegen/passes/flow/stages.h"
#include "codegen/passes/list.h"
#include "codegen/passes/lower.h"
#include "codegen/passes/stagger.h"

#include <math.h>

typedef struct {
    const Compilation *compilation;
    CodeRegion *region;
    Pins pins;
    Machine machine; // that the next trial is for
    Chains chains;
    bool has_code;
    bool is_hopeless; // it failed for some other reason than a lack of scratch
    double best_at_once;
    Error *error;
} RegionSearch;

// The IR borrows the flow's strings.
static Ir lower(const RegionSearch *search, double at_once) {
    const Compilation *compilation = search->compilation;
    Ir ir = {.strings = compilation->flow->ir.strings,
             .scratch_is_dirty = search->region != compilation->regions.items};
    stagger(&search->region->dag, &search->chains, at_once);
    dag_lower(&search->region->dag, &search->pins, &ir);
    return ir;
}

static void derive_constants(const RegionSearch *search, Ir *ir) {
    const Compilation *compilation = search->compilation;
    if (!pass_runs(compilation, PASS_CONSTANTS))
        return;
    Estimate work = estimate_work(&search->region->dag);
    constants_derive(ir, NULL, 0, estimate_spare_loads(&work, compilation->machine));
}

static void dump_ir(const PassOptions *options, Pass pass, const Ir *ir) {
    Text *text = pass_dump(options, pass);
    if (text)
        ir_format(text, ir);
}

static void free_lowered(Ir *ir) {
    ir->strings = (Strings){0};
    ir_free(ir);
}

// Of two that are as fast, the one with fewer slots is the quicker to fetch.
static bool is_better(const Program *code, const Program *other) {
    if (code->bundles.count != other->bundles.count)
        return code->bundles.count < other->bundles.count;
    return code->slots.count < other->slots.count;
}

// Keeps the code if it is the best yet. Returns its cycles, or SIZE_MAX if it failed.
static size_t try_stagger(RegionSearch *search, double at_once, uint64_t effort) {
    if (search->is_hopeless)
        return SIZE_MAX;
    SearchOptions options = search->compilation->options->search;
    options.effort = effort;
    Ir ir = lower(search, at_once);
    derive_constants(search, &ir);
    Program code = {0}, *best = &search->region->code;
    bool fits = backend_compile(&ir, &search->machine, &options, &code, search->error);
    size_t cycles = fits ? code.bundles.count : SIZE_MAX;
    search->is_hopeless = !fits && search->error->kind != ERROR_NO_FIT;
    if (fits && (!search->has_code || is_better(&code, best))) {
        Program worse = *best;
        *best = code;
        code = worse;
        search->has_code = true;
        search->best_at_once = at_once;
    }
    program_free(&code);
    free_lowered(&ir);
    return cycles;
}

// About what the back end's fewest attempts cost for each node, in units of its effort.
enum { BRIEF_EFFORT = 30 };

static void try_staggers(RegionSearch *search, uint64_t all_effort) {
    static const double factors[] = {1, 2, 0.5, 0, 1.4, 0.7, 4, 1.2, 0.85, 1.7, 0.6, 2.8};
    double likely = fmax(1, fmin(search->chains.count, search->chains.most_at_once));
    uint64_t effort = all_effort / 2;
    size_t trials = 1 + effort / (BRIEF_EFFORT * search->region->dag.nodes.count);
    trials = MIN(trials, COUNT_OF(factors));
    for (size_t i = 0; i < trials; i++)
        try_stagger(search, factors[i] ? fmax(1, likely * factors[i]) : 0, effort / trials);
    if (!search->has_code)
        try_stagger(search, 0, 0);
    // The thriftiest comes last, so that a failure says how little would do.
    for (double fewer = likely; !search->has_code && fewer > 1;) {
        fewer = fmax(1, fewer / 4);
        try_stagger(search, fewer, 0);
    }
    if (search->has_code)
        try_stagger(search, search->best_at_once, effort);
}

// A vector operation that is split over alu takes eight times the room. Under a fetch model, a loop
// is tried with less and less of alu, for as long as that makes it hardly longer.
static void try_thinner(RegionSearch *search) {
    while (search->has_code && search->machine.slots[ENGINE_ALU] > 1) {
        search->machine.slots[ENGINE_ALU] = search->machine.slots[ENGINE_ALU] * 7 / 8;
        if (try_stagger(search, search->best_at_once, 0) > search->region->code.bundles.count + 1)
            return;
    }
}

static void dump_choice(const RegionSearch *search) {
    const PassOptions *options = &search->compilation->options->passes;
    if (!(options->dump >> PASS_STAGGER))
        return;
    Ir ir = lower(search, search->best_at_once);
    pass_dump_dag(options, PASS_STAGGER, &search->region->dag);
    dump_ir(options, PASS_LOWER, &ir);
    derive_constants(search, &ir);
    dump_ir(options, PASS_CONSTANTS, &ir);
    free_lowered(&ir);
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

static bool schedule_region(const Compilation *compilation, CodeRegion *region, uint64_t effort,
                            Error *error) {
    VariableList held = region->held;
    if (held.count)
        qsort_r(held.items, held.count, sizeof(VariableId), compare_addresses,
                compilation->addresses);
    RegionSearch search = {.compilation = compilation,
                           .region = region,
                           .pins = {compilation->addresses, held.items, held.count},
                           .machine = *compilation->machine,
                           .chains = chains_find(&region->dag),
                           .error = error};
    if (search.chains.count > 1 && pass_runs(compilation, PASS_STAGGER))
        try_staggers(&search, effort);
    else
        try_stagger(&search, 0, effort);
    if (region->loop_depth && compilation->machine->fetch.block_bytes)
        try_thinner(&search);
    share_purposes(&region->code, &compilation->flow->ir.strings);
    dump_choice(&search);
    chains_free(&search.chains);
    return search.has_code && !search.is_hopeless;
}

bool schedule_regions(Compilation *compilation, Error *error) {
    double all_nodes = 0;
    ARRAY_EACH (const CodeRegion, region, compilation->regions)
        all_nodes += (double)region->dag.nodes.count;
    double effort_per_node = (double)compilation->options->search.effort / all_nodes;
    for (CfgId id = 0; id < compilation->regions.count; id++) {
        CodeRegion *region = &compilation->regions.items[id];
        if (region->is_unreachable)
            continue;
        // A small region has few schedules to search.
        double nodes = (double)region->dag.nodes.count;
        uint64_t effort = (uint64_t)(nodes * fmin(effort_per_node, 4 * nodes));
        if (compilation->options->passes.dump >> PASS_STAGGER)
            dump_region_heading(compilation, id);
        if (!schedule_region(compilation, region, effort, error))
            return false;
        dag_free(&region->dag);
    }
    return true;
}
