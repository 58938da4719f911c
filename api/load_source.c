#include "api/load_source.h"

#include "codegen/front/source/lower.h"
#include "judge/workloads/source.h"

Workload *source_parse(const Source *source, const Settings *settings, Error *error) {
    ARRAY(ParameterValue) parameters = {0};
    if (settings->given & GIVEN(HEIGHT))
        ARRAY_PUSH(parameters, (ParameterValue){"height", settings->shape.height});
    if (settings->given & GIVEN(ROUNDS))
        ARRAY_PUSH(parameters, (ParameterValue){"rounds", settings->shape.rounds});
    if (settings->given & GIVEN(BATCH))
        ARRAY_PUSH(parameters, (ParameterValue){"batch", settings->shape.batch});
    for (size_t i = 0; i < settings->define_count; i++)
        ARRAY_PUSH(parameters,
                   (ParameterValue){settings->defines[i].name, settings->defines[i].value});
    Workload *workload = source_workload(source, parameters.items, parameters.count, error);
    ARRAY_FREE(parameters);
    if (workload)
        ARRAY_EACH (Source *const, import, workload_module(workload)->imports)
            settings_note_input(settings, (*import)->path);
    else if (*error->path) // it may be an import's
        settings_note_input(settings, error->path);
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

bool source_compile(Kernel *kernel, const Source *source, const Settings *settings,
                    const FlowOptions *options, Error *error) {
    *kernel =
        (Kernel){.machine = settings->machine, .workload = source_parse(source, settings, error)};
    if (!kernel->workload)
        return false;
    const Module *module = workload_module(kernel->workload);
    if (!module_compile(module, settings_contract(settings, CONTRACT_EXACT), &kernel->machine,
                        options, &kernel->program, error))
        return false;
    describe_program(&kernel->program, kernel->workload, module);
    return true;
}
