#include "api/load_source.h"

#include "codegen/front/source/lower.h"
#include "judge/workloads/source.h"
#include "support/file.h"

static Workload *parse(const Source *source, const LoadOptions *options, Error *error) {
    ARRAY(Setting) settings = {0};
    if (options->given & GIVEN_HEIGHT)
        ARRAY_PUSH(settings, (Setting){"height", options->shape.height});
    if (options->given & GIVEN_ROUNDS)
        ARRAY_PUSH(settings, (Setting){"rounds", options->shape.rounds});
    if (options->given & GIVEN_BATCH)
        ARRAY_PUSH(settings, (Setting){"batch", options->shape.batch});
    for (size_t i = 0; i < options->define_count; i++)
        ARRAY_PUSH(settings, (Setting){options->defines[i].name, options->defines[i].value});
    Workload *workload = source_workload(source, settings.items, settings.count, error);
    ARRAY_FREE(settings);
    return workload;
}

// Whoever runs the compiled program elsewhere needs its parameters and the layout of its memory.
static void describe_program(Program *program, const Workload *workload, const Module *module) {
    ARRAY_EACH (const Variable *const, parameter, module->parameters)
        program_add_comment(program, "param %s = %u", (*parameter)->name, (*parameter)->value);
    for (uint32_t i = 0; i < workload->region_count; i++) {
        const Region *region = &workload->regions[i];
        program_add_comment(program, "memory %u..%u: %s", region->start,
                            region->start + region->length - 1, region->name);
    }
}

bool source_kernel_load(Kernel *kernel, const char *path, const LoadOptions *options,
                        const FlowOptions *compile, Error *error) {
    *kernel = (Kernel){.machine = options->machine};
    Source source;
    if (source_read(&source, path, MAX_SOURCE_BYTES, error))
        kernel->workload = parse(&source, options, error);
    source_free(&source);
    if (!kernel->workload)
        return false;
    const Module *module = workload_module(kernel->workload);

    FlowOptions defaults = {.search = DEFAULT_SEARCH};
    defaults.search.jobs = options->jobs;
    Contract contract = options->given & GIVEN_CONTRACT ? options->contract : CONTRACT_EXACT;
    if (!module_compile(module, contract, &kernel->machine, compile ? compile : &defaults,
                        &kernel->program, error))
        return false;
    describe_program(&kernel->program, kernel->workload, module);
    return true;
}
