#include "judge/workloads/source.h"

#include "language/interpret.h"
#include "support/file.h"

#include <pthread.h>

_Static_assert((int)MAX_ARRAYS <= (int)MAX_REGIONS, "each array is a region");

// Drawing cannot report a failure. One that did not show when the source was loaded is kept here,
// and the reference reports it.
typedef struct {
    pthread_mutex_t lock;
    bool failed;
    Error error;
} DrawFailure;

typedef struct {
    Workload base;
    Source source;
    Module module;
    DrawFailure *failure;
} SourceWorkload;

static void draw(const Workload *workload, Input input, uint32_t *memory) {
    const SourceWorkload *self = (const SourceWorkload *)workload;
    Error error;
    if (interpret_setup(&self->module, input.seed, memory, &error))
        return;
    pthread_mutex_lock(&self->failure->lock);
    if (!self->failure->failed) {
        self->failure->failed = true;
        self->failure->error = error;
    }
    pthread_mutex_unlock(&self->failure->lock);
}

static bool reference(const Workload *workload, uint32_t *memory, Error *error) {
    const SourceWorkload *self = (const SourceWorkload *)workload;
    pthread_mutex_lock(&self->failure->lock);
    bool failed = self->failure->failed;
    if (failed)
        *error = self->failure->error;
    pthread_mutex_unlock(&self->failure->lock);
    return !failed && interpret_main(&self->module, memory, error);
}

static void destroy(Workload *workload) {
    SourceWorkload *self = (SourceWorkload *)workload;
    pthread_mutex_destroy(&self->failure->lock);
    memory_free(self->failure);
    module_free(&self->module);
    source_free(&self->source);
    memory_free(self);
}

static void describe_memory(Workload *workload, const Module *module) {
    workload->memory_words = module->memory_words;
    ARRAY_EACH (const Variable *const, entry, module->arrays) {
        const Variable *array = *entry;
        workload->regions[workload->region_count++] = (Region){
            array->name, array->address, extent_words(&array->extent, 0), array->required_by};
    }
}

static bool try_setup(const Module *module, Error *error) {
    uint32_t *memory = NEW(uint32_t, module->memory_words);
    bool ok = interpret_setup(module, 0, memory, error);
    memory_free(memory);
    return ok;
}

Workload *source_workload(const Source *source, const ParameterValue *parameters,
                          size_t parameter_count, Error *error) {
    SourceWorkload *self = NEW(SourceWorkload, 1);
    self->source = source_copy(source);
    self->base = (Workload){
        .name = self->source.path, .draw = draw, .reference = reference, .destroy = destroy};
    self->failure = NEW(DrawFailure, 1);
    pthread_mutex_init(&self->failure->lock, NULL);
    if (!module_parse(&self->module, &self->source, parameters, parameter_count, error) ||
        !try_setup(&self->module, error)) {
        destroy(&self->base);
        return NULL;
    }
    describe_memory(&self->base, &self->module);
    return &self->base;
}

const Module *workload_module(const Workload *workload) {
    return workload->destroy == destroy ? &((const SourceWorkload *)workload)->module : NULL;
}
