#include "api/public/context.h"
#include "isa/formats/formats.h"
#include "judge/workloads/walk.h"
#include "sim/sim.h"
#include "support/random.h"

#include <inttypes.h>
#include <string.h>

struct VliwKernel {
    Kernel inner;
    Sim *sim; // decoded once, for any number of runs
};

static VliwKernel *adopt(Kernel inner) {
    VliwKernel *kernel = NEW(VliwKernel, 1);
    kernel->inner = inner;
    kernel->sim = sim_new(&kernel->inner.program, &kernel->inner.machine);
    return kernel;
}

VliwKernel *vliw_load(VliwContext *context, const char *path) {
    Kernel inner;
    return kernel_load(&inner, path, &context->load, &context->error) ? adopt(inner) : NULL;
}

static bool parse_plan(Plan *plan, const char *text, Error *error) {
    YamlFile file;
    if (!yaml_parse(&file, (Source){"plan", text, strlen(text)}, error))
        return false;
    bool is_read = plan_from_yaml(plan, file.root, error);
    yaml_close(&file);
    return is_read;
}

VliwKernel *vliw_generate(VliwContext *context, const char *plan) {
    Target target = {context->load.shape, context->load.contract, context->load.machine};
    Plan given = plan_open();
    Generated generated;
    if ((plan && !parse_plan(&given, plan, &context->error)) ||
        !generate_kernel(&generated, &target, &given, &context->search, &context->error))
        return NULL;
    return adopt((Kernel){generated.program, target.machine, walk_workload(target.shape)});
}

bool vliw_save(VliwContext *context, const VliwKernel *kernel, const char *path) {
    return program_write(&kernel->inner.program, path, false, &context->error);
}

void vliw_kernel_free(VliwKernel *kernel) {
    if (!kernel)
        return;
    sim_free(kernel->sim);
    kernel_free(&kernel->inner);
    memory_free(kernel);
}

size_t vliw_memory_words(const VliwKernel *kernel) {
    return kernel->inner.workload->memory_words;
}

void vliw_draw(const VliwContext *context, const VliwKernel *kernel, uint64_t seed,
               uint32_t *memory) {
    const Workload *workload = kernel->inner.workload;
    workload->draw(workload, (Input){.seed = seed, .wide = context->score.inputs == INPUTS_WIDE},
                   memory);
}

// Frees the reason.
static VliwStatus wrong(VliwContext *context, Text *reason) {
    error_set(&context->error, "%s", text_string(reason));
    text_free(reason);
    return VLIW_WRONG;
}

VliwStatus vliw_run(VliwContext *context, const VliwKernel *kernel, uint32_t *memory, size_t words,
                    uint64_t *cycles) {
    if (words > MAX_MEMORY_WORDS) {
        error_set(&context->error, "memory has at most %s words", grouped(MAX_MEMORY_WORDS).chars);
        return VLIW_ERROR;
    }
    Run run;
    run_init(&run, &kernel->inner.machine, (uint32_t)words, context->score.max_cycles);
    run_start(&run, memory);
    bool has_finished = sim_run(kernel->sim, &run);
    Text reason = {0};
    if (!has_finished)
        fault_format(&reason, &kernel->inner.program, &run.fault);
    else if (words)
        memcpy(memory, run.memory, words * sizeof *memory);
    if (cycles)
        *cycles = run.cycles;
    run_free(&run);
    return has_finished ? VLIW_OK : wrong(context, &reason);
}

VliwStatus vliw_score(VliwContext *context, const VliwKernel *kernel, uint64_t *cycles) {
    const Kernel *inner = &kernel->inner;
    ScoreOptions options = context->score;
    if (!context->has_seed)
        options.seed = random_fresh_seed();
    Score score;
    if (!score_program(&inner->program, &inner->machine, inner->workload, &options, &score,
                       &context->error))
        return VLIW_ERROR;
    if (cycles)
        *cycles = score.cycles;
    if (score.correct)
        return VLIW_OK;
    Text reason = {0};
    text_printf(&reason, "with seed %" PRIu64 ": ", score.worst.seed);
    score_format_failure(&reason, &inner->program, inner->workload, &score);
    return wrong(context, &reason);
}
