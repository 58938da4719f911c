#include "codegen/front/source/lower.h"

#include "codegen/front/source/lowering.h"
#include "isa/origin.h"

static void lower_main(void *context) {
    SourceLowering *self = context;
    for (const Stmt *table = self->module->tables; table; table = table->next) {
        interpret_table(self->interpreter, table);
        lower_declaration(self, table->variable);
    }
    lower_call(self, self->module->main, (ExprList){0});
}

static bool lower_once(SourceLowering *self, Contract contract, Error *error) {
    const Module *module = self->module;
    Flow *flow = self->emitter.flow;
    self->locations = NEW(Location, module->variable_count);
    self->interpreter = interpreter_new(module, &self->escape);
    flow->ir.origin = NO_ORIGIN;
    flow->memory.words = module->memory_words;
    ARRAY_EACH (const Variable *const, array, module->arrays) {
        Location location = location_in_memory(*array);
        self->locations[(*array)->id] = location;
        if ((*array)->required_by > contract)
            ARRAY_PUSH(flow->memory.discarded, location.range);
    }
    bool ok = escape_try(&self->escape, error, lower_main, self);
    interpreter_free(self->interpreter);
    emitter_free(&self->emitter);
    memory_free(self->locations);
    return ok;
}

// It starts again each time that it finds a loop which must be written out. All the attempts count
// toward one limit on work.
bool module_lower(const Module *module, Contract contract, Flow *flow, Error *error) {
    bool *is_written_out = NEW(bool, module->variable_count), ok = false;
    for (uint64_t work = 0;;) {
        SourceLowering self = {.module = module,
                               .emitter = {.flow = flow, .work = work},
                               .is_written_out = is_written_out};
        ok = lower_once(&self, contract, error);
        if (ok || !self.should_retry)
            break;
        work = self.emitter.work;
        flow_free(flow);
        *flow = (Flow){0};
    }
    memory_free(is_written_out);
    return ok;
}

static bool add_skipped_passes(const Module *module, PassSet *skipped, Error *error) {
    ARRAY_EACH (const SkipPragma, pragma, module->skips) {
        PassSet passes = 0;
        if (!pass_set_parse(pragma->passes, &passes, error))
            return error_at(error, pragma->place.source, pragma->place.offset, "%s",
                            error->message);
        *skipped |= pragma->is_imported ? 0 : passes;
    }
    return true;
}

bool module_compile(const Module *module, Contract contract, const Machine *machine,
                    const FlowOptions *options, Program *program, Error *error) {
    FlowOptions adjusted = *options;
    Flow flow = {0};
    bool ok = add_skipped_passes(module, &adjusted.passes.skip, error) &&
              module_lower(module, contract, &flow, error);
    if (ok && !flow_compile(&flow, machine, &adjusted, program, error))
        ok = error_prefix(error, "%s: ", module->source->path);
    flow_free(&flow);
    if (!ok)
        return false;
    program_add_source(program, module->source->path, module->source->text);
    program->is_compiled = true;
    program->has_contract = true;
    program->contract = contract;
    return true;
}
