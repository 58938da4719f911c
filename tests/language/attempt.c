#include "tests/language/attempt.h"

#include "api/load_source.h"
#include "tests/suite.h"

enum { MAX_DEFINES = 8 };

Attempt attempt_compile(const char *path, const char *defines, const Machine *machine,
                        uint64_t effort) {
    Define list[MAX_DEFINES];
    Settings options = settings_default();
    options.defines = list;
    if (machine)
        options.machine = *machine;
    char *words = strdup(defines);
    char *rest = NULL;
    for (char *name = strtok_r(words, "= ", &rest); name; name = strtok_r(NULL, "= ", &rest))
        list[options.define_count++] = (Define){name, strtol(strtok_r(NULL, "= ", &rest), NULL, 0)};

    FlowOptions compile = {.search = {.effort = effort, .jobs = 1}};
    Kernel *kernel = NEW(Kernel, 1);
    Error error;
    Source source;
    ASSERT_OK(load_read(&source, test_path(path), FORMAT_SOURCE, &options, &error) &&
                  source_compile(kernel, &source, &options, &compile, &error),
              error);
    source_free(&source);
    free(words);
    Attempt attempt = {.kernel = kernel, .sim = sim_new(&kernel->program, &kernel->machine)};
    run_init(&attempt.run, &kernel->machine, kernel->workload->memory_words, 0);
    return attempt;
}

void attempt_draw(Attempt *attempt, uint64_t seed) {
    const Workload *workload = attempt->kernel->workload;
    uint32_t *memory = NEW(uint32_t, workload->memory_words);
    workload->draw(workload, (Input){.seed = seed}, memory);
    run_start(&attempt->run, memory);
    memory_free(memory);
}

uint64_t attempt_run(Attempt *attempt) {
    ck_assert_msg(sim_run(attempt->sim, &attempt->run), "%s", attempt->run.fault.message);
    return attempt->run.cycles;
}

uint32_t *attempt_array(const Attempt *attempt, const char *name) {
    const Workload *workload = attempt->kernel->workload;
    for (uint32_t i = 0; i < workload->region_count; i++)
        if (!strcmp(workload->regions[i].name, name))
            return attempt->run.memory + workload->regions[i].start;
    ck_abort_msg("there is no array %s", name);
}

void attempt_free(Attempt *attempt) {
    run_free(&attempt->run);
    sim_free(attempt->sim);
    kernel_free(attempt->kernel);
    memory_free(attempt->kernel);
}
