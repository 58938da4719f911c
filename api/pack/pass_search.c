#include "api/pack/pass_search.h"

#include "api/pack/pack.h"
#include "codegen/front/lift/lift.h"
#include "codegen/front/source/lower.h"
#include "isa/formats/formats.h"
#include "judge/score.h"
#include "judge/workloads/source.h"
#include "support/random.h"

#include <inttypes.h>

static bool is_source(const Loaded *loaded) {
    return !loaded->has_reference && path_has_extension(loaded->name, ".vk");
}

// Gives an empty program the kernel's bundles, and nothing else of it.
static bool copy_bundles(Program *program, const Kernel *kernel, Error *error) {
    Text json = {0};
    Program copy = {0};
    program_print_json(&json, &kernel->program);
    bool is_copied =
        program_parse_json(&copy, &(Source){"", json.chars, json.length}, &kernel->machine, error);
    copy.has_shape = program->has_shape;
    copy.assumes_start = program->assumes_start;
    copy.shape = program->shape;
    program_free(program);
    *program = copy;
    text_free(&json);
    return is_copied;
}

static bool compile(const PassSearch *search, Program *program, const FlowOptions *options,
                    Error *error) {
    const Kernel *kernel = &search->loaded->kernel;
    if (is_source(search->loaded))
        return module_compile(workload_module(kernel->workload), search->contract, &kernel->machine,
                              options, program, error);
    PackOptions packing = {.contract = search->contract,
                           .walks_the_tree = kernel->workload->is_tree_walk,
                           .flow = *options};
    Packed packed;
    bool is_packed = pack_kernel(kernel, &packing, &packed, error);
    *program = packed.program;
    if (is_packed && packed.keeps_original)
        is_packed = copy_bundles(program, kernel, error);
    program->has_contract = true;
    program->contract = search->contract;
    return is_packed;
}

// The flags that say what the kernel is for.
static void format_target(Text *text, const PassSearch *search) {
    const Settings *settings = search->settings;
    text_printf(text, "--contract %s", contract_names[search->contract]);
    if (settings->given & GIVEN(HEIGHT))
        text_printf(text, " --height %u", settings->shape.height);
    if (settings->given & GIVEN(ROUNDS))
        text_printf(text, " --rounds %u", settings->shape.rounds);
    if (settings->given & GIVEN(BATCH))
        text_printf(text, " --batch %u", settings->shape.batch);
    for (size_t i = 0; i < settings->define_count; i++)
        text_printf(text, " -D %s=%" PRId64, settings->defines[i].name, settings->defines[i].value);
}

// Heads the program with the command that makes it again, and then what a source says of itself.
static void describe(const PassSearch *search, Generated *generated, const Plan *plan,
                     const SearchOptions *options) {
    const Settings *settings = search->settings;
    Text command = {0};
    text_add(&command,
             is_source(search->loaded) ? "vliw gen SOURCE " : "vliw pack PROGRAM -o FILE ");
    format_target(&command, search);
    text_printf(&command, "%s%s%s --seed %" PRIu64 " --effort %" PRIu64 " --plan '{",
                machine_is_default(&settings->machine) ? "" : " --machine FILE",
                search->loaded->has_reference ? " --reference FILE" : "",
                settings->builder ? " --builder NAME" : "", options->seed,
                options->effort / EFFORT_UNIT);
    plan_format(&command, plan, ", ");
    program_add_comment(&generated->program, "%s}'", command.chars);
    text_free(&command);
    const Program *original = &search->loaded->kernel.program;
    for (size_t i = 0; is_source(search->loaded) && i < original->comments.count; i++)
        program_add_comment(&generated->program, "%s",
                            program_string(original, original->comments.items[i]));
}

static uint32_t bound_of(const Program *program, const Kernel *kernel) {
    Run run;
    run_init_input(&run, &kernel->machine, kernel->workload, (Input){0}, 0);
    Trial trial = {program, kernel->machine, run.memory, run.memory_words, 0};
    uint64_t bound = pack_figures(&trial, &kernel->machine).bound;
    run_free(&run);
    return (uint32_t)bound;
}

bool pass_search_make(const PassSearch *search, Generated *generated, const Plan *plan,
                      const SearchOptions *options, Error *error) {
    const Kernel *kernel = &search->loaded->kernel;
    *generated = (Generated){.plan = *plan};
    FlowOptions flow = {.search = *options, .passes.given = plan};
    if (!compile(search, &generated->program, &flow, error) ||
        !score_verify(&generated->program, &kernel->machine, kernel->workload, search->contract,
                      &generated->cycles, error)) {
        program_free(&generated->program);
        return false;
    }
    generated->bound.cycles = MIN(bound_of(&generated->program, kernel), generated->cycles);
    describe(search, generated, plan, options);
    return true;
}

bool pass_search_start(PassSearch *search, const Loaded *loaded, const Settings *settings,
                       Error *error) {
    const Kernel *kernel = &loaded->kernel;
    *search =
        (PassSearch){loaded, settings, settings_contract(settings, CONTRACT_EXACT), plan_plain()};
    Machine roomy = machine_for_program(&kernel->program, kernel->machine);
    if (!score_verify(&kernel->program, &roomy, kernel->workload, search->contract, NULL, error)) {
        error_prefix(error, "%s is not right under contract %s, so there is nothing to tune: ",
                     loaded->name, contract_names[search->contract]);
        return error_kind(error, ERROR_WRONG);
    }
    FlowOptions options = {.search = DEFAULT_SEARCH,
                           .passes = {.given = &settings->plan, .chosen = &search->base}};
    options.search.jobs = settings->jobs;
    Program program = {0};
    bool is_planned = compile(search, &program, &options, error);
    program_free(&program);
    return is_planned;
}

// Of the slots alone, as a changed comment makes no other kernel.
static uint64_t fingerprint(const Program *program) {
    uint64_t sum = program->bundles.count;
    ARRAY_EACH (const Slot, slot, program->slots) {
        for (unsigned i = 0; slot->engine != ENGINE_DEBUG && i < MAX_OPERANDS; i++) {
            Random mixer = {sum ^ (uint64_t)slot->op << 32 ^ slot->operands[i]};
            sum = random_next(&mixer);
        }
    }
    return sum;
}

void pass_search_format(Text *text, const PassSearch *search) {
    text_printf(text, "kernel %016" PRIx64 " ", fingerprint(&search->loaded->kernel.program));
    format_target(text, search);
    text_add(text, ", ");
}
