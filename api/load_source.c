#include "api/load_source.h"

#include "codegen/front/source/lower.h"
#include "language/interpret.h"
#include "support/file.h"

#include <pthread.h>
#include <string.h>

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
    char *path;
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
    memory_free(self->path);
    memory_free(self);
}

static SourceWorkload *workload_new(const char *path) {
    SourceWorkload *self = NEW(SourceWorkload, 1);
    self->path = memory_copy(path, strlen(path) + 1, 1);
    self->base =
        (Workload){.name = self->path, .draw = draw, .reference = reference, .destroy = destroy};
    self->failure = NEW(DrawFailure, 1);
    pthread_mutex_init(&self->failure->lock, NULL);
    return self;
}

static bool parse(SourceWorkload *self, const LoadOptions *options, Error *error) {
    ARRAY(Setting) settings = {0};
    if (options->given & GIVEN_HEIGHT)
        ARRAY_PUSH(settings, (Setting){"height", options->shape.height});
    if (options->given & GIVEN_ROUNDS)
        ARRAY_PUSH(settings, (Setting){"rounds", options->shape.rounds});
    if (options->given & GIVEN_BATCH)
        ARRAY_PUSH(settings, (Setting){"batch", options->shape.batch});
    for (size_t i = 0; i < options->define_count; i++)
        ARRAY_PUSH(settings, (Setting){options->defines[i].name, options->defines[i].value});
    bool ok = module_parse(&self->module, &self->source, settings.items, settings.count, error);
    ARRAY_FREE(settings);
    return ok;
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
    SourceWorkload *self = workload_new(path);
    *kernel = (Kernel){.machine = options->machine, .workload = &self->base};
    if (!source_read(&self->source, self->path, MAX_SOURCE_BYTES, error) ||
        !parse(self, options, error) || !try_setup(&self->module, error))
        return false;
    describe_memory(&self->base, &self->module);

    FlowOptions defaults = {.search = DEFAULT_SEARCH};
    defaults.search.jobs = options->jobs;
    Contract contract = options->given & GIVEN_CONTRACT ? options->contract : CONTRACT_EXACT;
    if (!module_compile(&self->module, contract, &kernel->machine, compile ? compile : &defaults,
                        &kernel->program, error))
        return false;
    describe_program(&kernel->program, &self->base, &self->module);
    return true;
}
