#include "api/pack/pack.h"

#include "api/pack/reorder.h"
#include "codegen/front/lift/lift.h"
#include "codegen/front/lift/targets.h"
#include "isa/origin.h"
#include "judge/score.h"
#include "sim/sim.h"

#include <string.h>

typedef struct {
    const Kernel *kernel;
    const PackOptions *options;
    Machine roomy; // that the original fits
    uint32_t inputs;
    Run originals[DEFAULT_RUNS]; // how it ended on each
} Packing;

void pack_options_stop_at(PackOptions *options, const PackOrder *order, PackStep step) {
    options->flow.passes.skip |= pack_passes_after(order, step);
    options->keeps_loops |= step < PACK_UNROLL;
    options->only_reorders = step == PACK_REORDER;
}

// The inputs are fixed, so that the same command writes the same file.
static void start_run(Run *run, const Packing *packing, const Machine *machine, uint32_t input) {
    const PackOptions *options = packing->options;
    if (options->image) {
        run_init(run, machine, options->image_words, options->max_cycles);
        run_start(run, options->image);
    } else {
        run_init_input(run, machine, packing->kernel->workload,
                       (Input){.seed = input + 1, .wide = input % 2}, options->max_cycles);
    }
}

static bool run_original(Packing *packing, Error *error) {
    const Program *program = &packing->kernel->program;
    Sim *sim = sim_new(program, &packing->roomy);
    const Run *faulted = NULL;
    for (uint32_t input = 0; input < packing->inputs && !faulted; input++) {
        Run *run = &packing->originals[input];
        start_run(run, packing, &packing->roomy, input);
        faulted = sim_run(sim, run) ? NULL : run;
        // Only memory and the trace are compared, and scratch may be very large.
        memory_free(run->scratch);
        run->scratch = NULL;
    }
    sim_free(sim);
    if (!faulted)
        return true;
    Text text = {0};
    fault_format(&text, program, &faulted->fault);
    error_raise(error, ERROR_WRONG, "it faults, so there is nothing to preserve: %s", text.chars);
    text_free(&text);
    if (packing->options->image || !packing->kernel->workload->is_tree_walk)
        return false;
    return error_remedy(error, "memory", "runs it on something other than a tree walk's memory");
}

static PackFigures measure(const Packing *packing, const Program *program, const Machine *machine,
                           uint32_t input, uint64_t cycles) {
    if (packing->options->is_trial)
        return (PackFigures){.cycles = cycles};
    Run run;
    start_run(&run, packing, machine, input);
    Trial trial = {program, *machine, run.memory, run.memory_words, packing->options->max_cycles};
    PackFigures figures = pack_figures(&trial, &packing->kernel->machine);
    run_free(&run);
    return figures;
}

static MemoryRange range_of(const Region *region) {
    return (MemoryRange){region->start, region->start + region->length};
}

static void add_header(MemoryFacts *facts, Shape shape) {
    uint32_t header[HEADER_WORDS];
    shape_header(shape, header);
    for (uint32_t i = 0; i < HEADER_WORDS; i++)
        ARRAY_PUSH(facts->known, (KnownMemory){{i, i + 1}, header[i]});
    Layout layout = shape_layout(shape);
    ARRAY_PUSH(facts->known, (KnownMemory){{layout.indices, layout.values}, 0});
}

static MemoryFacts memory_facts(const Packing *packing, bool knows_header) {
    const Workload *workload = packing->kernel->workload;
    MemoryFacts facts = {0};
    // An image is only a sample: the program may later be run on one of any size.
    if (!packing->options->image && (knows_header || !workload->is_tree_walk))
        facts.words = packing->originals[0].memory_words;
    if (knows_header)
        add_header(&facts, workload->shape);
    for (uint32_t r = 0; r < workload->region_count; r++)
        if (workload->regions[r].required_by > packing->options->contract)
            ARRAY_PUSH(facts.discarded, range_of(&workload->regions[r]));
    return facts;
}

static bool ends_alike(const Run *original, Run *run, const MemoryFacts *facts) {
    ARRAY_EACH (const MemoryRange, discarded, facts->discarded)
        for (uint32_t at = discarded->start; at < MIN(discarded->end, run->memory_words); at++)
            run->memory[at] = original->memory[at];
    size_t traced = original->trace.count;
    return memcmp(run->memory, original->memory, run->memory_words * sizeof(uint32_t)) == 0 &&
           run->trace.count == traced &&
           (!traced || !memcmp(run->trace.items, original->trace.items, traced * sizeof(uint32_t)));
}

// A packed program, and how it did beside the original.
typedef struct {
    Program program;
    uint64_t cycles; // at worst
    uint32_t slowest_input;
    bool is_ever_slower, is_ever_faster;
    bool ran_too_long;
} Candidate;

static bool check_candidate(const Packing *packing, const MemoryFacts *facts, Candidate *candidate,
                            Error *error) {
    const Machine *machine = &packing->kernel->machine;
    Sim *sim = sim_new(&candidate->program, machine);
    bool is_same = true;
    for (uint32_t input = 0; input < packing->inputs && is_same; input++) {
        const Run *original = &packing->originals[input];
        Run run;
        start_run(&run, packing, machine, input);
        is_same = sim_run(sim, &run) && ends_alike(original, &run, facts);
        candidate->ran_too_long = run.fault.kind == FAULT_LIMIT;
        candidate->is_ever_slower |= run.cycles > original->cycles;
        candidate->is_ever_faster |= run.cycles < original->cycles;
        if (run.cycles > candidate->cycles) {
            candidate->cycles = run.cycles;
            candidate->slowest_input = input;
        }
        run_free(&run);
    }
    sim_free(sim);
    if (candidate->ran_too_long) {
        error_raise(error, ERROR_LIMIT, "the packed program runs past the limit on cycles");
        return error_remedy(error, "max-cycles", "raises it");
    }
    return is_same || error_raise(error, ERROR_INTERNAL,
                                  "internal error: the packed program ends differently");
}

typedef enum { ATTEMPT_MADE, ATTEMPT_DOES_NOT_FIT, ATTEMPT_FAILED } PackAttempt;

static bool compile(const Packing *packing, const Flow *flow, const FlowOptions *options,
                    Program *program, Error *error) {
    const Kernel *kernel = packing->kernel;
    return packing->options->only_reorders
               ? reorder_program(program, &kernel->program, &kernel->machine, &options->search,
                                 error)
               : flow_compile(flow, &kernel->machine, options, program, error);
}

// Keeps the result if it is the best so far.
static PackAttempt attempt(const Packing *packing, const Flow *flow, Packed *packed, Error *error) {
    const Machine *machine = &packing->kernel->machine;
    Candidate candidate = {0};
    PackAttempt outcome = ATTEMPT_MADE;
    Plan plan = plan_plain();
    FlowOptions options = packing->options->flow;
    options.passes.chosen = &plan;
    if (!compile(packing, flow, &options, &candidate.program, error))
        outcome = error->kind == ERROR_NO_FIT ? ATTEMPT_DOES_NOT_FIT : ATTEMPT_FAILED;
    else if (!check_candidate(packing, &flow->memory, &candidate, error))
        outcome = candidate.ran_too_long ? ATTEMPT_DOES_NOT_FIT : ATTEMPT_FAILED;
    if (outcome == ATTEMPT_MADE &&
        (!packed->best_cycles || candidate.cycles < packed->best_cycles)) {
        packed->best_cycles = candidate.cycles;
        packed->plan = packed->keeps_original ? plan : packed->plan;
    }
    bool beats_original =
        !packed->original_fits || (candidate.is_ever_faster && !candidate.is_ever_slower);
    if (outcome == ATTEMPT_MADE && beats_original &&
        (packed->keeps_original || candidate.cycles < packed->after.cycles)) {
        program_free(&packed->program);
        packed->program = candidate.program;
        packed->after =
            measure(packing, &packed->program, machine, candidate.slowest_input, candidate.cycles);
        packed->keeps_original = false;
        packed->plan = plan;
        packed->has_program = true;
    } else if (outcome == ATTEMPT_MADE && packed->keeps_original && packing->options->is_trial) {
        program_free(&packed->program);
        packed->program = candidate.program;
        packed->has_program = true;
    } else {
        program_free(&candidate.program);
    }
    return outcome;
}

static void describe(Packed *packed, const Kernel *kernel, Contract contract) {
    Program *program = &packed->program;
    const Program *original = &kernel->program;
    program_copy_source(program, original);
    program->has_shape = original->has_shape || packed->knows_header;
    program->assumes_start = original->assumes_start || packed->knows_header;
    program->shape = packed->knows_header ? kernel->workload->shape : original->shape;
    program->has_contract = original->has_contract;
    program->contract = MIN(original->contract, contract);
}

static bool fits(const Machine *machine, const Machine *roomy) {
    return machine->scratch_words == roomy->scratch_words &&
           memcmp(machine->slots, roomy->slots, sizeof machine->slots) == 0;
}

// With its jumps, if they could be lifted, and with none, if its path is known.
static bool try_forms(const Packing *packing, const Flow *flow, Packed *packed, Error *error) {
    PackAttempt outcome = flow ? attempt(packing, flow, packed, error) : ATTEMPT_DOES_NOT_FIT;
    Flow unrolled = {.memory = memory_facts(packing, packed->knows_header)};
    bool is_tried = flow;
    if (outcome != ATTEMPT_FAILED && !packing->options->keeps_loops &&
        lift_unrolled(&unrolled, &packing->kernel->program, &packing->roomy)) {
        uint64_t with_loops = packed->keeps_original ? UINT64_MAX : packed->after.cycles;
        outcome = attempt(packing, &unrolled, packed, error);
        packed->is_unrolled = !packed->keeps_original && packed->after.cycles < with_loops;
        is_tried = true;
    }
    flow_free(&unrolled);
    return is_tried && outcome != ATTEMPT_FAILED &&
           (packed->original_fits || !packed->keeps_original);
}

static bool pack(Packing *packing, Flow *flow, Packed *packed, Error *error) {
    const Kernel *kernel = packing->kernel;
    // Targets that cannot be listed, such as those of a loop's counter, may yet be followed.
    bool is_lifted = packing->options->only_reorders ||
                     lift_program(flow, &kernel->program, &packing->roomy, error);
    if (!is_lifted && !program_jumps_indirectly(&kernel->program))
        return false;
    if (!run_original(packing, error))
        return false;
    uint32_t slowest = 0;
    for (uint32_t input = 0; input < packing->inputs; input++)
        if (packing->originals[input].cycles > packing->originals[slowest].cycles)
            slowest = input;
    packed->after = packed->before = measure(packing, &kernel->program, &packing->roomy, slowest,
                                             packing->originals[slowest].cycles);
    packed->knows_header = packing->options->walks_the_tree;
    flow->memory = memory_facts(packing, packed->knows_header);
    if (!try_forms(packing, is_lifted ? flow : NULL, packed, error))
        return false;
    describe(packed, kernel, packing->options->contract);
    if (packing->options->flow.passes.chosen)
        *packing->options->flow.passes.chosen = packed->plan;
    return true;
}

bool pack_kernel(const Kernel *kernel, const PackOptions *options, Packed *packed, Error *error) {
    Packing packing = {.kernel = kernel,
                       .options = options,
                       .roomy = machine_for_program(&kernel->program, kernel->machine),
                       .inputs = options->image ? 1 : DEFAULT_RUNS};
    *packed = (Packed){.inputs = packing.inputs,
                       .original_fits = fits(&kernel->machine, &packing.roomy),
                       .keeps_original = true,
                       .plan = plan_plain()};
    Flow flow = {0};
    bool is_packed = pack(&packing, &flow, packed, error);
    flow_free(&flow);
    for (uint32_t input = 0; input < packing.inputs; input++)
        run_free(&packing.originals[input]);
    return is_packed;
}
