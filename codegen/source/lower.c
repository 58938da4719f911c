#include "codegen/source/lower.h"

#include "codegen/source/lowering.h"

static void lower_main(void *context) {
    Lowering *self = context;
    lower_call(self, self->module->main, (ExprList){0});
}

bool module_lower(const Module *module, Contract contract, Flow *flow, Error *error) {
    Lowering self = {
        .module = module, .emitter.flow = flow, .locations = NEW(Location, module->variable_count)};
    flow->ir.origin = NO_ORIGIN;
    flow->memory.words = module->memory_words;
    ARRAY_EACH (const Variable *const, array, module->arrays) {
        Location location = location_in_memory(*array);
        self.locations[(*array)->id] = location;
        if ((*array)->required_by > contract)
            ARRAY_PUSH(flow->memory.discarded, location.range);
    }
    bool ok = escape_try(&self.escape, error, lower_main, &self);
    ARRAY_FREE(self.emitter.cells);
    free(self.locations);
    return ok;
}

bool module_compile(const Module *module, Contract contract, const Machine *machine,
                    const FlowOptions *options, Program *program, Error *error) {
    FlowOptions adjusted = *options;
    adjusted.passes.skip |= module->skipped_passes;
    Flow flow = {0};
    bool ok = module_lower(module, contract, &flow, error);
    if (ok && !flow_compile(&flow, machine, &adjusted, program, error))
        ok = error_prefix(error, "%s: ", module->source->path);
    flow_free(&flow);
    if (!ok)
        return false;
    program->source = strings_intern(&program->strings, module->source->text);
    program->has_contract = true;
    program->contract = contract;
    return true;
}
